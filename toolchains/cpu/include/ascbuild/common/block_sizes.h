// The sizes that the toolkit gives to kernels and to host code, which a program has in one source.
#pragma once

#include <ascbuild/common/traits.h>

namespace AscendC {

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;

}  // namespace AscendC
