// The high-level calls.
#pragma once

#include <ascbuild/kernel/math/antiquant.h>
#include <ascbuild/kernel/math/broadcast.h>
#include <ascbuild/kernel/math/dequant.h>
#include <ascbuild/kernel/math/dropout.h>
#include <ascbuild/kernel/math/functions.h>
#include <ascbuild/kernel/math/moments.h>
#include <ascbuild/kernel/math/norm_gradients.h>
#include <ascbuild/kernel/math/normalize.h>
#include <ascbuild/kernel/math/pad.h>
#include <ascbuild/kernel/math/quant.h>
#include <ascbuild/kernel/math/reduce.h>
#include <ascbuild/kernel/math/select.h>
#include <ascbuild/kernel/math/softmax.h>
#include <ascbuild/kernel/math/softmax_flash.h>
#include <ascbuild/kernel/math/sort.h>
#include <ascbuild/kernel/math/topk.h>
#include <ascbuild/kernel/math/transpose.h>
#include <ascbuild/kernel/math/welford.h>
#if __NPU_ARCH__ == 3510
#include <ascbuild/kernel/math/logic.h>
#include <ascbuild/kernel/math/philox.h>
#endif
