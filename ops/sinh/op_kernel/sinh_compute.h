// sinh on a float32 tile, in classic vector calls. The kernels of both SoCs use it.
//
// Away from zero, sinh(x) = e^(x - ln2) - e^(-x - ln2). Halving inside the exponent keeps e^x from overflowing
// while sinh(x) still fits. Near zero the two terms cancel, so the series x + x^3/3! + x^5/5! is used there.
// Both are good to a few parts in a million for 0.35 < |x| < 0.5, where a weight fades from one to the other.
// Compare and Select could switch instead, but on ascend910b Compare takes only whole multiples of 256 bytes.
#ifndef SINH_COMPUTE_H
#define SINH_COMPUTE_H

#include "kernel_operator.h"

namespace sinh_op {

using namespace AscendC;

constexpr float kLn2 = 0.6931471806f;
constexpr float kSeriesLimit = 0.5f;
// The scratch buffer is cut into this many rows, each as long as a chunk.
constexpr uint32_t kScratchRows = 3;
constexpr uint32_t kFloatsPerVector = 64;

// Every call below has isSetMask = false, so its length comes from the counter that SinhOfFloats sets, and its mask and
// repeat arguments are ignored. Vector calls can overlap: a barrier stands before each that needs an earlier one.

// y = x (1 + x^2 (1/3! + x^2/5!)), and the weight that the exponentials get. `bounded` is scratch.
__aicore__ inline void Series(const LocalTensor<float>& y, const LocalTensor<float>& weight,
                              const LocalTensor<float>& x, const LocalTensor<float>& bounded) {
    const UnaryRepeatParams unary;
    const BinaryRepeatParams binary;
    const LocalTensor<float>& square = weight;

    // Unbounded, the series could reach infinity, which a weight of zero would turn into NaN.
    Mins<float, false>(bounded, x, kSeriesLimit, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Maxs<float, false>(bounded, bounded, -kSeriesLimit, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Mul<float, false>(square, bounded, bounded, MASK_PLACEHOLDER, 1, binary);
    PipeBarrier<PIPE_V>();

    Muls<float, false>(y, square, 1.0f / 120, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Adds<float, false>(y, y, 1.0f / 6, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Mul<float, false>(y, y, square, MASK_PLACEHOLDER, 1, binary);
    PipeBarrier<PIPE_V>();
    Adds<float, false>(y, y, 1.0f, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Mul<float, false>(y, y, bounded, MASK_PLACEHOLDER, 1, binary);

    // max(2 (x / limit)^2 - 1, 0) is 0 up to |x| = 0.35, and exactly 1 from the limit on.
    Muls<float, false>(weight, square, 2 / (kSeriesLimit * kSeriesLimit), MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Adds<float, false>(weight, weight, -1.0f, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Maxs<float, false>(weight, weight, 0.0f, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
}

// falling = e^(-x - ln2) - e^(x - ln2), which is -sinh(x). `rising` is scratch.
__aicore__ inline void Exponentials(const LocalTensor<float>& falling, const LocalTensor<float>& x,
                                    const LocalTensor<float>& rising) {
    const UnaryRepeatParams unary;
    const BinaryRepeatParams binary;

    Muls<float, false>(falling, x, -1.0f, MASK_PLACEHOLDER, 1, unary);
    Adds<float, false>(rising, x, -kLn2, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Adds<float, false>(falling, falling, -kLn2, MASK_PLACEHOLDER, 1, unary);
    Exp<float, false>(rising, rising, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Exp<float, false>(falling, falling, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Sub<float, false>(falling, falling, rising, MASK_PLACEHOLDER, 1, binary);
    PipeBarrier<PIPE_V>();
}

// y = (1 - weight) y - weight negated. Subtracting, where adding would do, keeps the sign of -0.
__aicore__ inline void Blend(const LocalTensor<float>& y, const LocalTensor<float>& negated,
                             const LocalTensor<float>& weight) {
    const UnaryRepeatParams unary;
    const BinaryRepeatParams binary;

    Mul<float, false>(negated, negated, weight, MASK_PLACEHOLDER, 1, binary);
    PipeBarrier<PIPE_V>();
    Muls<float, false>(weight, weight, -1.0f, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Adds<float, false>(weight, weight, 1.0f, MASK_PLACEHOLDER, 1, unary);
    PipeBarrier<PIPE_V>();
    Mul<float, false>(y, y, weight, MASK_PLACEHOLDER, 1, binary);
    PipeBarrier<PIPE_V>();
    Sub<float, false>(y, y, negated, MASK_PLACEHOLDER, 1, binary);
    PipeBarrier<PIPE_V>();
}

// y and x must not overlap. `scratch` needs a vector per row at least; the larger it is, the fewer the chunks.
__aicore__ inline void SinhOfFloats(const LocalTensor<float>& y, const LocalTensor<float>& x,
                                    const LocalTensor<float>& scratch, uint32_t count) {
    const uint32_t chunk = scratch.GetSize() / kScratchRows / kFloatsPerVector * kFloatsPerVector;
    const LocalTensor<float> weight = scratch;
    const LocalTensor<float> negated = scratch[chunk];
    const LocalTensor<float> spare = scratch[2 * chunk];

    // In counter mode the mask register holds a number of elements, so a tail needs no code of its own.
    SetMaskCount();
    for (uint32_t done = 0; done < count; done += chunk) {
        SetVectorMask<float, MaskMode::COUNTER>(count - done < chunk ? count - done : chunk);
        Series(y[done], weight, x[done], spare);
        Exponentials(negated, x[done], spare);
        Blend(y[done], negated, weight);
    }
    // Other code expects the normal mode and a full mask.
    SetMaskNorm();
    ResetMask();
}

}  // namespace sinh_op

#endif  // SINH_COMPUTE_H
