// What every vector call is built on: its operands, and the function that it applies to their lanes.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/classic/repeats.h>
#include <ascbuild/kernel/loops.h>
#include <ascbuild/kernel/tensor.h>

namespace AscendC {

// Strides are in blocks, from one start to the next.
struct UnaryRepeatParams {
    UnaryRepeatParams() {}
    UnaryRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint8_t dstRepeat, uint8_t srcRepeat)
        : dstBlkStride(dstBlock), srcBlkStride(srcBlock), dstRepStride(dstRepeat), srcRepStride(srcRepeat) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint16_t dstBlkStride = 1;
    uint16_t srcBlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t srcRepStride = 8;
};

struct BinaryRepeatParams {
    BinaryRepeatParams() {}
    BinaryRepeatParams(uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat,
                       uint8_t src1Repeat)
        : dstBlkStride(dstBlock),
          src0BlkStride(src0Block),
          src1BlkStride(src1Block),
          dstRepStride(dstRepeat),
          src0RepStride(src0Repeat),
          src1RepStride(src1Repeat) {}

    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t dstBlkStride = 1;
    uint8_t src0BlkStride = 1;
    uint8_t src1BlkStride = 1;
    uint8_t dstRepStride = 8;
    uint8_t src0RepStride = 8;
    uint8_t src1RepStride = 8;
};

// Which of two tensors stands for a scalar, its first element.
struct BinaryConfig {
    int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG{1};
struct BinaryDefaultType {};

}  // namespace AscendC

namespace ascbuild::classic {

using AscendC::LocalTensor;

template <class T>
struct Typed : Operand {};

template <class T>
Typed<T> operand(const LocalTensor<T>& tensor, Strides strides = {}) {
    return {{reinterpret_cast<uint8_t*>(tensor.data()), sizeof(T), strides}};
}

inline Typed<bool> bitOperand(void* base, Strides strides = {}) { return {{static_cast<uint8_t*>(base), 0, strides}}; }

// dst = function(sources...) in each lane. The function also sees unused lanes, so it must be harmless on any value.
template <class Function, class Out, class... In>
void map(const Lanes& lanes, Site site, Function function, const Typed<Out>& dst, const Typed<In>&... sources) {
    static_assert(sizeof...(In) < kMostOperands);
    const Operand operands[] = {dst, sources...};
    execute(lanes, operands, 1 + sizeof...(In), computeOf<Loop<Function, Out, In...>>(), &function, site);
}

// In saturating mode a float16 result is never infinite or NaN.
template <class T>
T saturated(T value, bool saturate) {
    if constexpr (isSame<T, half>) {
        const uint16_t magnitude = value.bits & 0x7FFF;
        const uint16_t clamped =
            magnitude > HalfFormat::kInfinity ? 0 : value.bits - (magnitude == HalfFormat::kInfinity);
        return half::fromBits(saturate ? clamped : value.bits);
    } else {
        return value;
    }
}

// `map` for arithmetic, which obeys the saturation mode.
template <class Function, class Out, class... In>
void calculate(const Lanes& lanes, Site site, Function function, const Typed<Out>& dst, const Typed<In>&... sources) {
    if constexpr (isSame<Out, half>) {
        const bool saturate = control().floatsSaturate();
        classic::map(
            lanes, site, [=](In... values) { return saturated<Out>(function(values...), saturate); }, dst, sources...);
    } else {
        classic::map(lanes, site, function, dst, sources...);
    }
}

template <class T>
inline constexpr bool isTensor = false;
template <class T>
inline constexpr bool isTensor<LocalTensor<T>> = true;

// Of two operands that are a vector and a scalar in either order, whether the scalar comes first.
template <class A, class B, const AscendC::BinaryConfig& config>
constexpr bool scalarIsFirst() {
    constexpr bool first = !isTensor<A> || (isTensor<B> && config.scalarTensorIndex == 0);
    static_assert(isTensor<A> || isTensor<B>, "one of the two sources must be a LocalTensor");
    static_assert(kIs950 || (!first && !isTensor<B>), "on this SoC the scalar comes second, and is not a tensor");
    return first;
}

template <class T, class Scalar>
T scalarOf(const Scalar& scalar, Site site) {
    if constexpr (isTensor<Scalar>) {
        return *readUb(scalar.data(), 1, Pipe::Vector, site);
    } else {
        return static_cast<T>(scalar);
    }
}

}  // namespace ascbuild::classic
