// The sizes that the toolkit gives to kernels and to host code, which a program has in one source.
#pragma once

#include <ascbuild/common/traits.h>

namespace AscendC {

// Templates deduce from these types, which differ by side.
#ifdef __NPU_ARCH__
constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
#else
constexpr uint32_t ONE_BLK_SIZE = 32, BLOCK_CUBE = 16;
#endif

}  // namespace AscendC
