// A tile of y, which both kinds of core work on.
#pragma once

#include "kernel_operator.h"

#include "matmul_silu_tiling_data.h"

namespace matmul_silu_op {

using namespace AscendC;

// A fractal has this many rows, of 32 bytes each.
constexpr uint32_t kFractalRows = 16;

__aicore__ inline uint32_t DivideUp(uint32_t value, uint32_t step) { return (value + step - 1) / step; }
__aicore__ inline uint32_t Smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }

struct Tile {
    __aicore__ inline Tile(const MatmulSiluTilingData& shape, uint64_t index)
        : top(index / shape.tilesAcross * kTile),
          left(index % shape.tilesAcross * kTile),
          rows(Smaller(kTile, shape.m - top)),
          columns(Smaller(kTile, shape.n - left)) {}

    uint64_t top;
    uint64_t left;
    uint32_t rows;
    uint32_t columns;
};

}  // namespace matmul_silu_op
