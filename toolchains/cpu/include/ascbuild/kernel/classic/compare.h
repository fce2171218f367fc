// Compare, which gives a bit for each element, and Select, which takes one.
#pragma once

#include <ascbuild/kernel/classic/dtypes.h>
#include <ascbuild/kernel/classic/engine.h>

namespace AscendC {

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace ascbuild::classic {

using AscendC::CMPMODE;
using AscendC::SELMODE;

// Elsewhere a comparison covers whole repeats: it ignores its mask, and leaves out a last partial repeat.
constexpr bool kComparesPartly = kIs950 || kIs310b;

template <class T>
Lanes comparedLanes(void* dst, uint32_t count, Site site) {
    const uint32_t compared = kComparesPartly ? count : count - count % widthOf<T>();
    if (compared != count) {
        leave(static_cast<uint8_t*>(dst) + compared / 8, divideUp(count - compared, 8), Left::Dropped,
              "on this SoC a comparison rounds its count down to 256 bytes of source, and leaves out the last "
              "elements; round the count up",
              site);
    }
    return Lanes::first(widthOf<T>(), compared);
}

template <class T, class Params>
Lanes comparedLanes(Mask mask, uint32_t repeats, bool setsMask, const Params& params) {
    if constexpr (kComparesPartly) {
        return classic::maskedLanes<T>(mask, repeats, setsMask, params);
    } else {
        return Lanes::first(widthOf<T>(), classic::requireFit(repeats, params) * widthOf<T>());
    }
}

template <class T>
void compareVectors(const Lanes& lanes, Site site, CMPMODE mode, void* dst, Typed<T> a, Typed<T> b) {
    classic::map(lanes, site, [=](T x, T y) { return compare(mode, x, y); }, bitOperand(dst), a, b);
}

template <class T>
void compareWithScalar(const Lanes& lanes, Site site, CMPMODE mode, void* dst, Typed<T> vector, T scalar,
                       bool scalarFirst) {
    classic::map(
        lanes, site, [=](T x) { return compare(mode, scalarFirst ? scalar : x, scalarFirst ? x : scalar); },
        bitOperand(dst), vector);
}

// The vector of two operands of which the other is a scalar, and that scalar.
template <const AscendC::BinaryConfig& config, class A, class B>
const auto& vectorOf(const A& a, const B& b) {
    if constexpr (scalarIsFirst<A, B, config>()) {
        return b;
    } else {
        return a;
    }
}

template <class T, const AscendC::BinaryConfig& config, class A, class B>
T scalarOf(const A& a, const B& b, Site site) {
    if constexpr (scalarIsFirst<A, B, config>()) {
        return classic::scalarOf<T>(a, site);
    } else {
        return classic::scalarOf<T>(b, site);
    }
}

template <class A, class B>
using ElementOf = typename Conditional<isTensor<A>, A, B>::PrimType;

// In mode 0 every repeat uses the same bits.
template <const AscendC::BinaryConfig& config, class T, class A, class B>
void select(const Lanes& lanes, Site site, SELMODE mode, Typed<T> dst, void* bits, const A& a, const B& b,
            Strides aStrides = {}, Strides bStrides = {}) {
    const auto choices = bitOperand(bits, mode == SELMODE::VSEL_CMPMASK_SPR ? Strides{1, 0} : Strides{});
    if constexpr (isTensor<A> && isTensor<B>) {
        if (mode != SELMODE::VSEL_TENSOR_SCALAR_MODE) {
            return classic::map(
                lanes, site, [](bool first, T x, T y) { return first ? x : y; }, dst, choices, operand<T>(a, aStrides),
                operand<T>(b, bStrides));
        }
    }
    constexpr bool scalarFirst = !isTensor<A> || (isTensor<B> && config.scalarTensorIndex == 0);
    if constexpr (scalarFirst) {
        static_assert(scalarIsFirst<A, B, config>());
        const T scalar = classic::scalarOf<T>(a, site);
        classic::map(
            lanes, site, [=](bool first, T y) { return first ? scalar : y; }, dst, choices, operand<T>(b, bStrides));
    } else {
        const T scalar = classic::scalarOf<T>(b, site);
        classic::map(
            lanes, site, [=](bool first, T x) { return first ? x : scalar; }, dst, choices, operand<T>(a, aStrides));
    }
}

// The bits of one repeat.
struct RepeatBits {
    uint8_t bytes[16] = {};

    bool get(uint32_t lane) const { return bytes[lane / 8] >> lane % 8 & 1; }
};

struct CompareRegister {
    RepeatBits bits;
    bool isSet = false;
};

inline CompareRegister& compareRegister() { return coreState<CompareRegister>(); }

// Here a Select that is given its bits still goes through the compare register: with them in mode 0, and otherwise
// with their address or the scalar, which it first stores in UB.
inline void prepareSelect(SELMODE mode, const void* bits, Site site) {
    if constexpr (kIs910 || kIs310p) {
        if (mode != SELMODE::VSEL_CMPMASK_SPR) {
            compareRegister().isSet = false;
            spoilSharedUb(kSharedUbBytes, site);
        } else {
            compareRegister() = {*peekUb(static_cast<const RepeatBits*>(bits), 1, site), true};
        }
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

// The result goes to the compare register.
template <class T, bool isSetMask = true>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, ascbuild::classic::Mask mask,
             const BinaryRepeatParams& params, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Compare, T, Floats, Floats)
    const auto lanes = classic::maskedLanes<T>(mask, 1, isSetMask, params);
    ASCBUILD_CONSTRAINTS(Compare, register)
    const classic::Operand sources[] = {classic::operand(src0, {params.src0BlkStride}),
                                        classic::operand(src1, {params.src1BlkStride})};
    classic::Vector values[2];
    classic::compareRegister() = {{}, true};
    for (int i = 0; i < 2; ++i) {
        classic::announce(sources[i], lanes, ascbuild::Use::Read, site);
        classic::move(sources[i], lanes, 0, ascbuild::Use::Read, &values[i], site);
    }
    auto& result = classic::compareRegister().bits;
    for (uint32_t lane = 0; lane < lanes.end(0); ++lane) {
        const bool holds =
            lanes.has(0, lane) && ascbuild::compare(mode, values[0].as<T>()[lane], values[1].as<T>()[lane]);
        result.bytes[lane / 8] |= holds << lane % 8;
    }
}

template <class T>
void GetCmpMask(const LocalTensor<T>& dst, ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CONSTRAINTS(GetCmpMask, register)
    using Bits = classic::RepeatBits;
    auto* bits = ascbuild::aligned(reinterpret_cast<Bits*>(dst.data()), site, sizeof(Bits));
    *ascbuild::writeUb(bits, 1, ascbuild::Pipe::Vector, site) = classic::compareRegister().bits;
}

template <class T>
void SetCmpMask(const LocalTensor<T>& src, ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    using Bits = classic::RepeatBits;
    const auto* bits = ascbuild::aligned(reinterpret_cast<const Bits*>(src.data()), site, sizeof(Bits));
    classic::compareRegister() = {*ascbuild::peekUb(bits, 1, site), true};
}

// Every repeat selects by the compare register, unless in mode 2 that holds the address of the bits.
template <class T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
            ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,
            ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Select, T, Words, Floats)
    static_assert(mode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "to select a scalar, give Select its bits and one source");
    const auto lanes = classic::maskedLanes<T>(MASK_PLACEHOLDER, repeats, false, params);
    ASCBUILD_CONSTRAINTS(Select, registerBits)
    if constexpr (mode == SELMODE::VSEL_TENSOR_TENSOR_MODE) {
        uint32_t address;
        __builtin_memcpy(&address, &classic::compareRegister().bits, sizeof address);
        return classic::select<DEFAULT_BINARY_CONFIG>(
            lanes, site, mode, classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),
            ascbuild::ubFrom<uint8_t>(address).data(), src0, src1, {params.src0BlkStride, params.src0RepStride},
            {params.src1BlkStride, params.src1RepStride});
    }
    const classic::Operand operands[] = {classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),
                                         classic::operand(src0, {params.src0BlkStride, params.src0RepStride}),
                                         classic::operand(src1, {params.src1BlkStride, params.src1RepStride})};
    const ascbuild::Compute choose = [](const void* bits, void* const* vectors, uint32_t count) {
        for (uint32_t lane = 0; lane < count; ++lane) {
            const bool first = static_cast<const classic::RepeatBits*>(bits)->get(lane % classic::widthOf<T>());
            static_cast<T*>(vectors[0])[lane] = static_cast<const T*>(vectors[first ? 1 : 2])[lane];
        }
    };
    classic::execute(lanes, operands, 3, choose, &classic::compareRegister().bits, site);
}

// The compare register holds the scalar.
template <class T, class U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src,
            ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,
            ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Select, T, Words, Floats)
    const auto lanes = classic::maskedLanes<T>(MASK_PLACEHOLDER, repeats, false, params);
    ASCBUILD_CONSTRAINTS(Select, registerScalar)
    T scalar;
    __builtin_memcpy(&scalar, &classic::compareRegister().bits, sizeof(T));
    classic::select<DEFAULT_BINARY_CONFIG>(lanes, site, SELMODE::VSEL_TENSOR_SCALAR_MODE,
                                           classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),
                                           bits.data(), src, scalar, {params.src0BlkStride, params.src0RepStride});
}

#define ASCBUILD_COMPARES(Name, T, on950) \
    ASCBUILD_TAKES(Name, T, on950, classic::kIs310b ? Words & ~BF16 : Floats | I32)

template <class T, class U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_COMPARES(Compare, T, Numbers | F64)
    ASCBUILD_CONSTRAINTS(Compare, counted)
    classic::compareVectors(classic::comparedLanes<T>(dst.data(), count, site), site, mode, dst.data(),
                            classic::operand(src0), classic::operand(src1));
}

template <class T, class U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,
             ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_COMPARES(Compare, T, Words)
    const auto lanes = classic::comparedLanes<T>(mask, repeats, isSetMask, params);
    ASCBUILD_CONSTRAINTS(Compare, masked)
    classic::compareVectors(lanes, site, mode, dst.data(),
                            classic::operand(src0, {params.src0BlkStride, params.src0RepStride}),
                            classic::operand(src1, {params.src1BlkStride, params.src1RepStride}));
}

#define ASCBUILD_COMPARE_SCALAR(Name)                                                                              \
    template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,                         \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>                       \
    void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode, uint32_t count,               \
              ascbuild::Site site = ascbuild::Site::here()) {                                                      \
        using T = ascbuild::classic::ElementOf<A, B>;                                                              \
        ASCBUILD_COMPARES(Name, T, Numbers | F64)                                                                  \
        const auto lanes = classic::comparedLanes<T>(dst.data(), count, site);                                     \
        ASCBUILD_CONSTRAINTS(Compares, counted)                                                                    \
        classic::compareWithScalar(                                                                                \
            lanes, site, mode, dst.data(), classic::operand(classic::vectorOf<config>(src0, src1)),                \
            classic::scalarOf<T, config>(src0, src1, site), classic::scalarIsFirst<A, B, config>());               \
    }                                                                                                              \
    template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,                         \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class U, class A, class B>                       \
    void Name(const LocalTensor<U>& dst, const A& src0, const B& src1, CMPMODE mode, ascbuild::classic::Mask mask, \
              ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,                                  \
              ascbuild::Site site = ascbuild::Site::here()) {                                                      \
        using T = ascbuild::classic::ElementOf<A, B>;                                                              \
        ASCBUILD_COMPARES(Name, T, Words)                                                                          \
        const auto lanes = classic::comparedLanes<T>(mask, repeats, isSetMask, params);                            \
        ASCBUILD_CONSTRAINTS(Compares, masked)                                                                     \
        classic::compareWithScalar(                                                                                \
            lanes, site, mode, dst.data(),                                                                         \
            classic::operand(classic::vectorOf<config>(src0, src1), {params.srcBlkStride, params.srcRepStride}),   \
            classic::scalarOf<T, config>(src0, src1, site), classic::scalarIsFirst<A, B, config>());               \
    }
ASCBUILD_COMPARE_SCALAR(Compares)
ASCBUILD_COMPARE_SCALAR(CompareScalar)
#undef ASCBUILD_COMPARE_SCALAR
#undef ASCBUILD_COMPARES

template <class = BinaryDefaultType, class = BinaryDefaultType, const BinaryConfig& config = DEFAULT_BINARY_CONFIG,
          class T, class U, class A, class B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& src0, const B& src1, SELMODE mode,
            uint32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Select, T, Numbers, Floats)
    const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), count, site);
    const auto result = classic::operand(dst);
    ASCBUILD_CONSTRAINTS(Select, counted)
    classic::prepareSelect(mode, bits.data(), site);
    classic::select<config>(lanes, site, mode, result, bits.data(), src0, src1);
}

template <class = BinaryDefaultType, class = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class T, class U, class A, class B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const A& src0, const B& src1, SELMODE mode,
            ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,
            ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Select, T, Words, Floats)
    const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);
    const auto result = classic::operand(dst, {params.dstBlkStride, params.dstRepStride});
    ASCBUILD_CONSTRAINTS(Select, masked)
    classic::prepareSelect(mode, bits.data(), site);
    classic::select<config>(lanes, site, mode, result, bits.data(), src0, src1,
                            {params.src0BlkStride, params.src0RepStride}, {params.src1BlkStride, params.src1RepStride});
}

}  // namespace AscendC
