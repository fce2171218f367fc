// The Ascend C kernel API, as `kernel_operator.h` gives it.
#pragma once

#include <ascbuild/kernel/core_variables.h>
#include <ascbuild/kernel/entry.h>
#include <ascbuild/kernel/instructions.h>
#include <ascbuild/kernel/tensor.h>

#include <ascbuild/kernel/classic/api.h>
#include <ascbuild/kernel/math/api.h>
#ifndef ASCBUILD_INTERPRETED
#include <ascbuild/kernel/cube/api.h>
#endif
#if __NPU_ARCH__ == 3510
#include <ascbuild/kernel/reg/api.h>
#include <ascbuild/kernel/simt/api.h>
#elif __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 2002
#include <ascbuild/kernel/lacking.h>
#endif
