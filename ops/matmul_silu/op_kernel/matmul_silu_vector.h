// A vector core's half: the activation, in float32, of the upper or the lower rows of a tile's sums.
#pragma once

#include "matmul_silu_tile.h"

namespace matmul_silu_op {

template <typename T>
class Activator {
public:
    __aicore__ inline Activator(TPipe& pipe, GM_ADDR y, uint64_t n) : n_(n), firstRow_(GetSubBlockIdx() * kRows) {
        y_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
        pipe.InitBuffer(sums_, 1, kRows * kTile * sizeof(float));
        pipe.InitBuffer(results_, 2, kRows * kTile * sizeof(T));
        pipe.InitBuffer(scratch_, kRows * kTile * sizeof(float));
    }

    __aicore__ inline bool HasShareOf(const Tile& tile) const { return firstRow_ < tile.rows; }

    __aicore__ inline void CopyIn(const GlobalTensor<float>& slot, const Tile& tile) {
        LocalTensor<float> sums = sums_.AllocTensor<float>();
        const uint32_t bytes = tile.columns * sizeof(float);
        DataCopyExtParams rows(RowsOf(tile), bytes, kTile * sizeof(float) - bytes, GapAfter<float>(tile), 0);
        DataCopyPad(sums, slot[firstRow_ * kTile], rows, DataCopyPadExtParams<float>{false, 0, 0, 0});
        sums_.EnQue(sums);
    }

    // s / (1 + exp(-s))
    __aicore__ inline void Activate(const Tile& tile) {
        LocalTensor<float> sums = sums_.DeQue<float>();
        LocalTensor<float> divisors = scratch_.Get<float>();
        LocalTensor<T> results = results_.AllocTensor<T>();
        const uint32_t count = RowsOf(tile) * PitchOf(tile);
        Muls(divisors, sums, -1.0f, count);
        PipeBarrier<PIPE_V>();
        Exp(divisors, divisors, count);
        PipeBarrier<PIPE_V>();
        Adds(divisors, divisors, 1.0f, count);
        PipeBarrier<PIPE_V>();
        if constexpr (sizeof(T) == sizeof(float)) {
            Div(results, sums, divisors, count);
        } else {
            Div(sums, sums, divisors, count);
            PipeBarrier<PIPE_V>();
            Cast(results, sums, RoundMode::CAST_RINT, count);
        }
        PipeBarrier<PIPE_V>();
        results_.EnQue(results);
        sums_.FreeTensor(sums);
    }

    __aicore__ inline void CopyOut(const Tile& tile) {
        LocalTensor<T> results = results_.DeQue<T>();
        const uint32_t bytes = tile.columns * sizeof(T);
        DataCopyExtParams rows(RowsOf(tile), bytes, GapAfter<T>(tile), n_ * sizeof(T) - bytes, 0);
        DataCopyPad(y_[(tile.top + firstRow_) * n_ + tile.left], results, rows);
        results_.FreeTensor(results);
    }

private:
    static constexpr uint32_t kRows = kTile / 2;

    __aicore__ inline uint32_t RowsOf(const Tile& tile) const { return Smaller(kRows, tile.rows - firstRow_); }

    // In UB a row starts on a 32-byte block, in every dtype.
    __aicore__ static inline uint32_t PitchOf(const Tile& tile) { return DivideUp(tile.columns, 16) * 16; }

    // The whole blocks from the end of one row in UB to the start of the next.
    template <typename Element>
    __aicore__ static inline uint32_t GapAfter(const Tile& tile) {
        return (PitchOf(tile) - tile.columns) * sizeof(Element) / 32;
    }

    uint64_t n_;
    uint32_t firstRow_;
    GlobalTensor<T> y_;
    TQue<TPosition::VECIN, 1> sums_;
    TQue<TPosition::VECOUT, 1> results_;
    TBuf<TPosition::VECCALC> scratch_;
};

}  // namespace matmul_silu_op
