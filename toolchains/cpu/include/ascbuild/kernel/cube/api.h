// The basic API of the cube cores.
#pragma once

#include <ascbuild/kernel/cube/internals.h>
#if __NPU_ARCH__ == 3510
#include <ascbuild/kernel/cube/bit_modes.h>
#endif
