// How every vector call walks its operands. As on the device, a repeat reads all its sources before it writes.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/classic/mask.h>
#include <ascbuild/kernel/instructions.h>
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

// In blocks. By default each repeat follows on from the last.
struct Strides {
    static constexpr uint32_t kDense = ~0u;
    uint32_t block = 1;
    uint32_t repeat = kDense;
};

// Where an operand's lanes lie in UB.
struct Operand {
    uint8_t* base;
    // Zero for one bit per lane, which is unpacked to a bool.
    uint32_t laneBytes;
    Strides strides;

    uint64_t repeatBytes(const Lanes& lanes) const {
        const uint32_t dense = laneBytes ? lanes.width * laneBytes : lanes.width / 8;
        return strides.repeat == Strides::kDense ? dense : uint64_t{strides.repeat} * kBlockBytes;
    }
    bool isOneRange(const Lanes& lanes) const {
        return lanes.solidCount() && strides.block == 1 && laneBytes && repeatBytes(lanes) == lanes.width * laneBytes;
    }
};

template <class T>
struct Typed : Operand {};

template <class T>
Typed<T> operand(const LocalTensor<T>& tensor, Strides strides = {}) {
    return {{reinterpret_cast<uint8_t*>(tensor.data()), sizeof(T), strides}};
}

inline Typed<bool> bitOperand(void* base, Strides strides = {}) { return {{static_cast<uint8_t*>(base), 0, strides}}; }

// Comes before an operand's first `move`. Most operands are one range, announced here once.
inline void announce(const Operand& operand, const Lanes& lanes, Use use, Site site) {
    if (lanes.repeats() != 0) {
        aligned(operand.base, site);
    }
    if (operand.isOneRange(lanes)) {
        launch->access(Space::Ub, use, Pipe::Vector, operand.base, lanes.solidCount() * operand.laneBytes, site);
    }
}

// Copies the lanes that one repeat uses from UB to `vector`, or back.
[[gnu::noinline]] inline void move(const Operand& operand, const Lanes& lanes, uint64_t repeat, Use use, void* vector,
                                   Site site) {
    uint8_t* const start = operand.base + repeat * operand.repeatBytes(lanes);
    auto* const staged = static_cast<uint8_t*>(vector);
    const uint32_t end = lanes.end(repeat);
    if (operand.laneBytes == 0) {
        launch->access(Space::Ub, use, Pipe::Vector, start, divideUp(end, 8), site);
        if (use == Use::Write) {
            __builtin_memset(start, 0, divideUp(end, 8));
        }
        for (uint32_t lane = 0; lane < end; ++lane) {
            if (use == Use::Write) {
                start[lane / 8] |= (staged[lane] && lanes.has(repeat, lane)) << lane % 8;
            } else {
                staged[lane] = start[lane / 8] >> lane % 8 & 1;
            }
        }
        return;
    }
    const bool announced = operand.isOneRange(lanes);
    for (uint32_t lane = 0; lane < end;) {
        const uint32_t runEnd = lanes.runEnd(repeat, lane);
        for (uint32_t at = lane * operand.laneBytes, stop = runEnd * operand.laneBytes; at < stop;) {
            const uint32_t bytes =
                (operand.strides.block == 1 ? stop : smaller(stop, alignUp(at + 1, kBlockBytes))) - at;
            uint8_t* address = start + at / kBlockBytes * operand.strides.block * kBlockBytes + at % kBlockBytes;
            if (!announced) {
                launch->access(Space::Ub, use, Pipe::Vector, address, bytes, site);
            }
            __builtin_memmove(use == Use::Write ? address : staged + at, use == Use::Write ? staged + at : address,
                              bytes);
            at += bytes;
        }
        lane = runEnd + 1;
    }
}

// One repeat of one operand.
struct alignas(kBlockBytes) Vector {
    uint8_t bytes[kVectorBytes];

    template <class T>
    T* as() {
        return reinterpret_cast<T*>(bytes);
    }
};

// vectors[0] is the result, and the sources follow.
using Compute = void (*)(const void* function, Vector* vectors, uint32_t lanes);

// Not a template, so that a kernel compiles it once.
[[gnu::noinline]] inline void execute(const Lanes& lanes, const Operand* operands, uint32_t count, Compute compute,
                                      const void* function, Site site) {
    Vector vectors[4] = {};
    for (uint32_t i = count; i-- > 0;) {
        announce(operands[i], lanes, i == 0 ? Use::Write : Use::Read, site);
    }
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        for (uint32_t i = 1; i < count; ++i) {
            move(operands[i], lanes, repeat, Use::Read, &vectors[i], site);
        }
        compute(function, vectors, lanes.end(repeat));
        move(operands[0], lanes, repeat, Use::Write, &vectors[0], site);
    }
}

template <class Function, class Out, class... In>
void computeLanes(Function function, uint32_t count, Out* __restrict out, const In* __restrict... in) {
    // A trip count that is a known multiple needs no scalar tail, so g++ vectorises it at -O2.
    for (uint32_t lane = 0, end = alignUp(count, 16) & ~15u; lane < end; ++lane) {
        out[lane] = function(in[lane]...);
    }
}

// dst = function(sources...) in each lane. The function also sees unused lanes, so it must be harmless on any value.
template <class Function, class Out, class... In>
void map(const Lanes& lanes, Site site, Function function, Typed<Out> dst, Typed<In>... sources) {
    static_assert(sizeof...(In) <= 3);
    const Operand operands[] = {dst, sources...};
    const Compute compute = [](const void* erased, Vector* vectors, uint32_t count) {
        // Braces evaluate in order, which a call's arguments do not.
        struct Call {
            Call(const Function& function, uint32_t count, Out* out, const In*... in) {
                classic::computeLanes(function, count, out, in...);
            }
        };
        Call{*static_cast<const Function*>(erased), count, vectors->as<Out>(), (++vectors)->as<In>()...};
    };
    execute(lanes, operands, 1 + sizeof...(In), compute, &function, site);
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
void calculate(const Lanes& lanes, Site site, Function function, Typed<Out> dst, Typed<In>... sources) {
    const bool saturate = isSame<Out, half> && control().floatsSaturate();
    classic::map(
        lanes, site, [=](In... values) { return saturated<Out>(function(values...), saturate); }, dst, sources...);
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
