// The cube core's half: a tile's sums, by way of L1, L0A and L0B, and L0C. The queues order the four pipes.
#pragma once

#include "matmul_silu_tile.h"

namespace matmul_silu_op {

template <typename T>
class Multiplier {
public:
    __aicore__ inline Multiplier(TPipe& pipe, GM_ADDR x, GM_ADDR w, uint32_t k) : k_(k) {
        x_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
        w_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(w));
        pipe.InitBuffer(xInL1_, 2, kPanelBytes);
        pipe.InitBuffer(wInL1_, 2, kPanelBytes);
        pipe.InitBuffer(xInL0_, 2, kPanelBytes);
        pipe.InitBuffer(wInL0_, 2, kPanelBytes);
        pipe.InitBuffer(sums_, 1, kTile * kTile * sizeof(float));
    }

    __aicore__ inline void Multiply(const Tile& tile) {
        LocalTensor<float> sums = sums_.AllocTensor<float>();
        for (uint32_t first = 0; first < k_; first += kDepth) {
            const uint32_t depth = Smaller(kDepth, k_ - first);
            CopyIn(xInL1_, x_[tile.top * k_ + first], tile.rows, depth);
            CopyIn(wInL1_, w_[tile.left * k_ + first], tile.columns, depth);
            LoadX(DivideUp(tile.rows, kFractalRows), DivideUp(depth, kFractalColumns));
            LoadW(DivideUp(tile.columns, kFractalRows), DivideUp(depth, kFractalColumns));
            Accumulate(sums, tile, depth, first == 0);
        }
        sums_.EnQue(sums);
    }

    // As plain rows, kTile apart.
    __aicore__ inline void CopyOut(const GlobalTensor<float>& slot, const Tile& tile) {
        LocalTensor<float> sums = sums_.DeQue<float>();
        const uint32_t stripRows = DivideUp(tile.rows, kFractalRows) * kFractalRows;
        Fixpipe(slot, sums, FixpipeParamsV220(tile.columns, tile.rows, stripRows, kTile, false));
        sums_.FreeTensor(sums);
    }

private:
    static constexpr uint32_t kFractalColumns = 32 / sizeof(T);
    static constexpr uint32_t kFractal = kFractalRows * kFractalColumns;
    // How much of K a step takes. Two such panels fill L0A, and two fill L0B.
    static constexpr uint32_t kDepth = 256 / sizeof(T);
    static constexpr uint32_t kPanelBytes = kTile * kDepth * sizeof(T);

    // In L1 the fractals lie column by column.
    template <typename Queue>
    __aicore__ inline void CopyIn(Queue& queue, const GlobalTensor<T>& from, uint32_t rows, uint32_t depth) {
        LocalTensor<T> panel = queue.template AllocTensor<T>();
        const uint32_t stripRows = DivideUp(rows, kFractalRows) * kFractalRows;
        DataCopy(panel, from, Nd2NzParams(1, rows, depth, 0, k_, stripRows, 1, 0));
        queue.EnQue(panel);
    }

    // The panel has `down` by `across` fractals. L0A wants them row by row, but on ascend950 as L1 has them.
    __aicore__ inline void LoadX(uint32_t down, uint32_t across) {
        LocalTensor<T> from = xInL1_.DeQue<T>();
        LocalTensor<T> to = xInL0_.AllocTensor<T>();
#if __NPU_ARCH__ == 3510
        LoadData(to, from, LoadData2DParamsV2(0, 0, down, across, down, down, false, 0));
#else
        for (uint32_t row = 0; row < down; ++row) {
            const LoadData2DParams series(0, across, down, 0, 0, false, 0);
            LoadData(to[row * across * kFractal], from[row * kFractal], series);
        }
#endif
        xInL0_.EnQue(to);
        xInL1_.FreeTensor(from);
    }

    // w is stored transposed, which is how L0B wants it.
    __aicore__ inline void LoadW(uint32_t down, uint32_t across) {
        LocalTensor<T> from = wInL1_.DeQue<T>();
        LocalTensor<T> to = wInL0_.AllocTensor<T>();
#if __NPU_ARCH__ == 3510
        LoadData(to, from, LoadData2DParamsV2(0, 0, down, across, down, down, false, 0));
#else
        LoadData(to, from, LoadData2DParams(0, down * across, 1, 0, 0, false, 0));
#endif
        wInL0_.EnQue(to);
        wInL1_.FreeTensor(from);
    }

    __aicore__ inline void Accumulate(const LocalTensor<float>& sums, const Tile& tile, uint32_t depth, bool isFirst) {
        LocalTensor<T> x = xInL0_.DeQue<T>();
        LocalTensor<T> w = wInL0_.DeQue<T>();
        // For one row, Mmad would read L0A in another layout.
        const uint32_t rows = tile.rows == 1 ? 2 : tile.rows;
        Mmad(sums, x, w, MmadParams(rows, tile.columns, depth, 0, false, isFirst));
        // A small product may not be done when the next one starts.
        PipeBarrier<PIPE_M>();
        xInL0_.FreeTensor(x);
        wInL0_.FreeTensor(w);
    }

    uint32_t k_;
    GlobalTensor<T> x_;
    GlobalTensor<T> w_;
    TQue<TPosition::A1, 1> xInL1_;
    TQue<TPosition::B1, 1> wInL1_;
    TQue<TPosition::A2, 1> xInL0_;
    TQue<TPosition::B2, 1> wInL0_;
    TQue<TPosition::CO1, 1> sums_;
};

}  // namespace matmul_silu_op
