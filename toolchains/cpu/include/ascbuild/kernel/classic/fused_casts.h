// Arithmetic whose result has another dtype than its sources.
#pragma once

#include <ascbuild/kernel/classic/arithmetic.h>
#include <ascbuild/kernel/classic/cast.h>
#include <ascbuild/kernel/classic/interleave.h>

namespace ascbuild::classic {

template <class Instruction, class To, class From>
void calculateThenCast(const Lanes& lanes, Site site, Typed<To> dst, Typed<From> src0, Typed<From> src1) {
    constexpr bool fromInt64 = kIs950 && isSame<From, int64_t> && isOneOf<To, float, int32_t>;
    static_assert(
        fromInt64 || (isSame<Instruction, instruction::Mul>
                          ? isSame<From, half> && isOneOf<To, int8_t, uint8_t>
                          : ((isSame<From, half> || (isSame<From, int16_t> && !kIs310b)) && isSame<To, int8_t>) ||
                                (isSame<From, float> && isSame<To, half>)),
        "this call does not take this pair of dtypes on this SoC");
    classic::calculate(
        lanes, site,
        [](From a, From b) { return convert<To>(Instruction{}(a, b), Rounding::NearestEven, isInteger<To>); }, dst,
        src0, src1);
}

template <class To, class From>
void addThenDequantize(const Lanes& lanes, Site site, Typed<To> dst, Typed<From> src0, Typed<From> src1) {
    static_assert(isSame<To, half> && isSame<From, int32_t>, "AddDeqRelu makes half from int32_t");
    const float scale = coreState<DequantScale>().value;
    if constexpr (!kIs950) {
        spoilSharedUb((lanes.solidCount() ? lanes.solidCount() : lanes.repeats() * lanes.width) * sizeof(From), site);
    }
    classic::calculate(
        lanes, site, [=](From a, From b) { return instruction::Relu{}(To(static_cast<float>(a + b) * scale)); }, dst,
        src0, src1);
}

}  // namespace ascbuild::classic

namespace AscendC {

#define ASCBUILD_THEN_CAST(Name, Instruction)                                                                    \
    template <class T, class U>                                                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count, \
              ascbuild::Site site = ascbuild::Site::here()) {                                                    \
        namespace classic = ascbuild::classic;                                                                   \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                      \
        classic::calculateThenCast<classic::fused::Instruction>(                                                 \
            classic::Lanes::counted(classic::widthOf<T, U>(), count, site), site, classic::operand(dst),         \
            classic::operand(src0), classic::operand(src1));                                                     \
    }                                                                                                            \
    template <class T, class U, bool isSetMask = true>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,                 \
              ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params, \
              ascbuild::Site site = ascbuild::Site::here()) {                                                    \
        namespace classic = ascbuild::classic;                                                                   \
        const auto lanes = classic::maskedLanes<T, U>(mask, repeats, isSetMask, params);                         \
        ASCBUILD_CONSTRAINTS(Name, masked)                                                                       \
        classic::calculateThenCast<classic::fused::Instruction>(                                                 \
            lanes, site, classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),                      \
            classic::operand(src0, {params.src0BlkStride, params.src0RepStride}),                                \
            classic::operand(src1, {params.src1BlkStride, params.src1RepStride}));                               \
    }
ASCBUILD_THEN_CAST(AddReluCast, AddRelu)
ASCBUILD_THEN_CAST(SubReluCast, SubRelu)
ASCBUILD_THEN_CAST(MulCast, Mul)
#undef ASCBUILD_THEN_CAST

template <class T, class U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count,
                ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CONSTRAINTS(AddDeqRelu, counted)
    classic::addThenDequantize(classic::Lanes::counted(classic::widthOf<U>(), count, site), site, classic::operand(dst),
                               classic::operand(src0), classic::operand(src1));
}

template <class T, class U, bool isSetMask = true>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,
                ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    const auto lanes = classic::maskedLanes<U>(mask, repeats, isSetMask, params);
    ASCBUILD_CONSTRAINTS(AddDeqRelu, masked)
    classic::addThenDequantize(lanes, site, classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),
                               classic::operand(src0, {params.src0BlkStride, params.src0RepStride}),
                               classic::operand(src1, {params.src1BlkStride, params.src1RepStride}));
}

template <bool isSetMask, class T, class U>
void AddDeqRelu(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,
                ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,
                ascbuild::Site site = ascbuild::Site::here()) {
    AddDeqRelu<T, U, isSetMask>(dst, src0, src1, mask, repeats, params, site);
}

#if __NPU_ARCH__ == 3510
#define ASCBUILD_FUSED_CASTS(ExpSub, MulsCast)                                                                     \
    template <class T, class U>                                                                                    \
    void ExpSub(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, uint32_t count, \
                ascbuild::Site site = ascbuild::Site::here()) {                                                    \
        ASCBUILD_TAKES(ExpSub, U, Floats, None)                                                                    \
        ASCBUILD_CONSTRAINTS_ExpSub_counted classic::calculate(                                                    \
            classic::Lanes::counted(classic::widthOf<T, U>(), count, site), site,                                  \
            [](float a, float b) { return T(ascbuild::instruction::Exp{}(a - b)); }, classic::operand(dst),        \
            classic::operand(src0), classic::operand(src1));                                                       \
    }                                                                                                              \
    template <class = BinaryDefaultType, class = BinaryDefaultType,                                                \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, class A, class B>                                \
    void MulsCast(const LocalTensor<half>& dst, const A& src0, const B& src1, uint32_t count,                      \
                  ascbuild::Site site = ascbuild::Site::here()) {                                                  \
        using namespace ascbuild;                                                                                  \
        ASCBUILD_CONSTRAINTS_MulsCast_counted if constexpr (classic::scalarIsFirst<A, B, config>()) {              \
            MulsCast(dst, src1, src0, count, site);                                                                \
        }                                                                                                          \
        else {                                                                                                     \
            const float scalar = classic::scalarOf<float>(src1, site);                                             \
            classic::calculate(                                                                                    \
                classic::Lanes::counted(classic::widthOf<float>(), count, site), site,                             \
                [=](float value) { return convert<half>(value * scalar, Rounding::NearestAway, false); },          \
                classic::operand(dst), classic::operand<float>(src0));                                             \
        }                                                                                                          \
    }
ASCBUILD_FUSED_CASTS(ExpSub, MulsCast)
ASCBUILD_FUSED_CASTS(FusedExpSub, FusedMulsCast)
#undef ASCBUILD_FUSED_CASTS

// The two halves of each whole product.
template <class T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
          uint32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Mull, T, Int32s, None)
    const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), count, site);
    ASCBUILD_CONSTRAINTS(Mull, counted)
    const T* const a = classic::vectorSource(src0, count, site);
    const T* const b = classic::vectorSource(src1, count, site);
    T* const halves[] = {classic::vectorDestination(low, count, site), classic::vectorDestination(high, count, site)};
    for (uint32_t i = 0; i < lanes.solidCount(); ++i) {
        const uint64_t product = static_cast<uint64_t>(a[i]) * static_cast<uint64_t>(b[i]);
        halves[0][i] = static_cast<T>(product);
        halves[1][i] = static_cast<T>(product >> 32);
    }
}
#endif

}  // namespace AscendC
