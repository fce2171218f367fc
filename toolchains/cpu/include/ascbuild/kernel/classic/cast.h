// Cast: the dtype pairs and rounding modes of each SoC.
#pragma once

#include <ascbuild/kernel/classic/dtypes.h>
#include <ascbuild/kernel/classic/engine.h>
#include <ascbuild/kernel/narrow_numbers.h>

namespace ascbuild::classic {

using AscendC::RoundMode;

namespace casts {

using namespace dtypes;

// Sets of rounding modes, with a bit for each value of RoundMode.
enum : uint32_t {
    Plain = 1,
    Rint = 2,
    Directed = 0x3C,
    TowardZero = 0x20,
    Odd = 0x40,
    AwayOrHybrid = 0x90,
    Rounded = Rint | Directed,
    All = 0x7F
};

struct Rule {
    uint32_t from;
    uint32_t to;
    uint32_t modes;
};

constexpr Rule kRules[] = {
#if __NPU_ARCH__ == 3510
    {I8, I16 | F16 | I32, Plain},
    {U8, U16 | F16 | U32, Plain},
    {I16, U8 | Int32s | F32, Plain},
    {I16, F16, Plain | Rounded},
    {U16, U8 | U32, Plain},
    {F16, Int8s, Plain | Rounded},
    {F16, I16 | BF16 | I32, Rounded},
    {F16 | BF16, F32, Plain},
    {BF16, F16 | I32, Rounded},
    {Int32s, U8 | Int16s, Plain},
    {I32, I64, Plain},
    {I32, F16, All},
    {I32, F32, Plain | Rounded},
    {F32, I16 | BF16 | I32 | F32 | I64, Rounded},
    {F32, F16, All},
    {I64, I32, Plain},
    {I64, F32 | F64, Rounded},
    {F64, BF16 | F32, Rounded},
    {F64, I32 | I64, TowardZero},
#elif __NPU_ARCH__ == 2002
    {Int8s | I16, F16, Plain}, {F16, Int8s, Plain | Directed}, {F16, I16, Rint}, {F16 | F32, I32, Rounded},
    {F16, F32, Plain},         {I32, I16 | F32, Plain},        {I32, F16, All},  {F32, F16, Plain | Odd},
    {F32, I64, Rounded},
#else
    {Int8s, F16, Plain},
    {I16, F16, Plain | Rounded},
    {I16 | F16 | BF16, F32, Plain},
    {F16, Int8s, Plain | Rounded},
    {F16, I16 | I32, Rounded},
    {BF16, I32, Rounded},
    {I32, I16 | I64, Plain},
    {I32, F16, All},
    {I32, F32, Plain | Rounded},
    {F32, I16 | BF16 | I32 | F32 | I64, Rounded},
    {F32, F16, All},
    {I64, I32, Plain},
    {I64, F32, Rounded},
#endif
};

template <class To, class From>
constexpr uint32_t modesOf() {
    if (isSame<From, int4b_t>) {
        return !kIs310p && (isSame<To, half> || (kIs950 && isOneOf<To, int16_t, bfloat16_t>)) ? uint32_t{Plain} : 0;
    }
    if (isSame<To, int4b_t>) {
        const uint32_t ofHalf = kIs950 ? uint32_t{Rounded} : kIs310p ? uint32_t{Plain} : Plain | Rounded;
        return isSame<From, half> ? ofHalf : kIs950 && isSame<From, int16_t> ? uint32_t{Plain} : 0;
    }
    if (isStoredOnly<To> || isStoredOnly<From>) {
        const bool exists = narrow::converts<To, From> && !narrow::isExponent<To> && !narrow::isExponent<From>;
        return !exists ? 0 : narrow::isHiFloat8<To> ? AwayOrHybrid : narrow::isFloat4<To> ? Rounded : Plain;
    }
    if (isFloat8<To> || isFloat8<From>) {
        return isSame<From, float> ? uint32_t{Rint} : isSame<To, float> ? uint32_t{Plain} : 0;
    }
    for (const Rule& rule : kRules) {
        if ((rule.from & of<From>()) && (rule.to & of<To>())) {
            return rule.modes;
        }
    }
    return 0;
}

template <class To, class From>
inline constexpr bool kExists = modesOf<To, From>() != 0;

}  // namespace casts

struct DequantScale {
    half value = 1.0f;
    bool isSet = false;
};

// An operand of a cast, the one call that takes 4-bit elements.
template <class T>
Typed<T> castOperand(const LocalTensor<T>& tensor, Strides strides = {}) {
    if constexpr (kPacking<T>) {
        return {classic::operand(tensor.template ReinterpretCast<uint8_t>(), strides)};
    } else {
        return classic::operand(tensor, strides);
    }
}

template <class To, class From>
void castPairs(const Lanes& lanes, Site site, Rounding rounding, const Operand& dst, const Operand& src) {
    using Pair = narrow::Pair<Conditional<narrow::isPaired<To>, From, To>>;
    ASCBUILD_CONSTRAINTS(Cast, packed)
    if constexpr (narrow::isPaired<To>) {
        const bool saturate = control().integerCastsSaturate();
        classic::map(
            lanes.inPairs(), site, [=](Pair pair) { return narrow::pack<To>(pair, rounding, saturate); },
            Typed<uint8_t>{dst}, Typed<Pair>{{src.base, sizeof(Pair), src.strides}});
    } else {
        classic::map(
            lanes.inPairs(), site, [](uint8_t byte) { return narrow::unpack<To, From>(byte); },
            Typed<Pair>{{dst.base, sizeof(Pair), dst.strides}}, Typed<uint8_t>{src});
    }
}

template <class To, class From>
void cast(const Lanes& lanes, Site site, RoundMode mode, Typed<To> dst, Typed<From> src) {
    constexpr uint32_t modes = casts::modesOf<To, From>();
    // The toolkit compiles any pair, and kernels rely on that in branches that they never take. The others have
    // stopped at Cast's constraints.
    if constexpr (modes != 0) {
        static constexpr const char* names[] = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD", "HYBRID"};
        const uint32_t index = smaller<uint32_t>(static_cast<uint32_t>(mode), 7);
        if (!(modes >> index & 1)) {
            fault("bad-argument", site, "Cast does not take CAST_%s for this pair of dtypes on this SoC", names[index]);
        }
        const Rounding rounding = roundingOf(mode);
        const bool saturate = isInteger<To> ? control().integerCastsSaturate()
                                            : (isFloat16<To> || isFloat8<To>) && control().floatsSaturate();
        if constexpr (narrow::isPaired<To> || narrow::isPaired<From>) {
            classic::castPairs<To, From>(lanes, site, rounding, dst, src);
        } else if constexpr (isStoredOnly<To> || isStoredOnly<From>) {
            const bool limits = control().floatsSaturate();
            classic::map(
                lanes, site, [=](From value) { return narrow::convertByte<To>(value, mode, limits); }, dst, src);
        } else if constexpr (isSame<To, From>) {
            classic::map(lanes, site, [=](From value) { return roundToWhole(value, rounding); }, dst, src);
        } else if constexpr (isSame<From, int32_t> && isSame<To, half> && !kIs310b) {
            const float scale = coreState<DequantScale>().value;
            classic::map(
                lanes, site,
                [=](From value) {
                    return convert<To>(static_cast<float>(value) * scale, Rounding::NearestEven, saturate);
                },
                dst, src);
        } else if constexpr (isSame<To, float> && isFloat16<From>) {
            classic::map(lanes, site, NearestCast<To>{}, dst, src);
        } else {
            if constexpr (isFloating<To>) {
                // The usual case gets a loop of its own, which vectorises.
                if (rounding == Rounding::NearestEven && !saturate) {
                    return classic::map(lanes, site, NearestCast<To>{}, dst, src);
                }
            }
            classic::map(lanes, site, RoundedCast<To>{rounding, saturate}, dst, src);
        }
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T, class U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, uint32_t count,
          ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CONSTRAINTS(Cast, counted)
    classic::cast(classic::Lanes::counted(classic::widthOf<T, U>(), count, site), site, mode, classic::castOperand(dst),
                  classic::castOperand(src));
}

template <class T, class U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, ascbuild::classic::Mask mask,
          ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,
          ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    const auto lanes = classic::maskedLanes<T, U>(mask, repeats, isSetMask, params);
    ASCBUILD_CONSTRAINTS(Cast, masked)
    classic::cast(lanes, site, mode, classic::castOperand(dst, {params.dstBlkStride, params.dstRepStride}),
                  classic::castOperand(src, {params.srcBlkStride, params.srcRepStride}));
}

// The factor of a cast from int32 to float16.
inline void SetDeqScale(half scale) { ascbuild::coreState<ascbuild::classic::DequantScale>() = {scale, true}; }

template <class T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
              ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Truncate, T, Floats | BF16, None)
    ASCBUILD_CONSTRAINTS(Truncate, counted)
    classic::map(
        classic::Lanes::counted(classic::widthOf<T>(), count, site), site,
        [](T value) { return ascbuild::roundToWhole(value, ascbuild::roundingOf(mode)); }, classic::operand(dst),
        classic::operand(src));
}

}  // namespace AscendC
