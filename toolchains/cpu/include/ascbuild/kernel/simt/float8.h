// Conversions of pairs of 8-bit floats.
#pragma once

#include <ascbuild/kernel/simt/address_spaces.h>
#include <ascbuild/kernel/simt/conversions.h>

enum __asc_fp8_interpretation_t { __ASC_E4M3, __ASC_E5M2 };
enum __asc_saturation_t { __ASC_NOSAT, __ASC_SATFINITE };
using __asc_fp8x2_storage_t = unsigned short;

namespace ascbuild::simt {

// hifloat8_t has a sign, a prefix that gives the exponent's width, the exponent as a sign and a magnitude without its
// leading one, and a fraction in what is left. Below 2^-15 it has only powers of two.
struct HiFloat8 {
    static constexpr uint8_t kSign = 0x80, kNotANumber = 0x80, kInfinity = 0x6F;
    static constexpr int kLowestExponent = -22, kLowestNormal = -15, kHighestExponent = 15;

    static constexpr int widthOf(int exponent) {
        return exponent == 0 ? 0 : 32 - __builtin_clz(exponent < 0 ? -exponent : exponent);
    }
    static constexpr int fractionBitsOf(int exponent) { return smaller(3, 5 - widthOf(exponent)); }

    // Of 2^exponent, without a sign.
    static constexpr uint8_t codeOf(int exponent) {
        if (exponent < kLowestNormal) {
            return exponent - kLowestExponent + 1;
        }
        constexpr uint8_t prefixes[] = {0x08, 0x10, 0x20, 0x40, 0x60};
        const int width = widthOf(exponent), leadingOne = 1 << width >> 1;
        const int field = exponent < 0 ? -exponent : exponent - leadingOne;
        return prefixes[width] | field << fractionBitsOf(exponent);
    }

    static float decode(uint8_t bits) {
        const uint8_t code = bits & ~kSign;
        float value = bits == kNotANumber ? __builtin_nanf("") : code == kInfinity ? __builtin_inff() : 0;
        for (int exponent = kLowestExponent; exponent <= kHighestExponent && code != kInfinity; ++exponent) {
            const int steps = 1 << fractionBitsOf(exponent), fraction = code - codeOf(exponent);
            if (fraction >= 0 && fraction < steps) {
                value = __builtin_ldexpf(1 + static_cast<float>(fraction) / steps, exponent);
            }
        }
        return bits & kSign ? -value : value;
    }

    // Away from 1, hybrid rounding goes up if what it drops reaches `threshold`, a fraction of a step. Otherwise a tie
    // goes away from zero.
    static uint8_t encode(float x, float threshold, bool saturates) {
        const uint8_t sign = signBit(x) ? kSign : 0, overflow = sign | (kInfinity - saturates);
        if (!__builtin_isfinite(x)) {
            return isNan(x) ? (saturates ? 0 : kNotANumber) : overflow;
        }
        int exponent = x == 0 ? kLowestExponent - 2 : __builtin_ilogbf(x);
        const float significand = __builtin_ldexpf(__builtin_fabsf(x), -exponent);
        if (exponent < kLowestExponent) {
            return exponent == kLowestExponent - 1 && significand / 2 >= threshold ? sign | 1 : 0;
        }
        if (exponent > kHighestExponent) {
            return overflow;
        }
        const int steps = 1 << fractionBitsOf(exponent);
        const float exact = (significand - 1) * steps;
        int fraction = static_cast<int>(exact);
        fraction += exact - fraction >= (widthOf(exponent) <= 2 ? 0.5f : threshold);
        exponent += fraction == steps;
        const uint8_t code = exponent > kHighestExponent ? kInfinity : codeOf(exponent) + fraction % steps;
        return code == kInfinity ? overflow : sign | code;
    }
};

// Hybrid rounding takes its threshold from the lowest bits of the source.
inline float hybridThreshold(float x) { return (bitCast<uint32_t>(x) & 0x3FFF) * 0x1p-14f; }
inline float hybridThreshold(half x) { return x.bits & 1 ? 0.75f : 0.25f; }

template <class T>
hifloat8_t toHiFloat8(T x, bool isHybrid, bool isAskedToSaturate) {
    return bitCast<hifloat8_t>(HiFloat8::encode(x, isHybrid ? hybridThreshold(x) : 0.5f, saturates(isAskedToSaturate)));
}

template <class T>
__asc_fp8x2_storage_t packed(float2 x, __asc_saturation_t saturation) {
    const bool isAsked = saturation == __ASC_SATFINITE;
    return narrowed<T>(x.x, Rounding::NearestEven, isAsked).bits | narrowed<T>(x.y, Rounding::NearestEven, isAsked).bits
                                                                       << 8;
}

}  // namespace ascbuild::simt

#define ASCBUILD_FLOAT8_CALL(Result, name, parameters, ...) \
    template <int unused = 0>                               \
    Result name parameters {                                \
        using namespace ascbuild::simt;                     \
        ASCBUILD_CONSTRAINTS(name, any)                     \
        return __VA_ARGS__;                                 \
    }
#define ASCBUILD_TO_HIFLOAT8(Pair, suffix, isHybrid, isAsked)               \
    ASCBUILD_FLOAT8_CALL(hifloat8x2_t, __##Pair##2hif82_##suffix, (Pair x), \
                         {toHiFloat8(x.x, isHybrid, isAsked), toHiFloat8(x.y, isHybrid, isAsked)})
#define ASCBUILD_TO_HIFLOAT8_FROM(Pair)              \
    ASCBUILD_TO_HIFLOAT8(Pair, rna, false, false)    \
    ASCBUILD_TO_HIFLOAT8(Pair, rh, true, false)      \
    ASCBUILD_TO_HIFLOAT8(Pair, rna_sat, false, true) \
    ASCBUILD_TO_HIFLOAT8(Pair, rh_sat, true, true)
ASCBUILD_TO_HIFLOAT8_FROM(float2)
ASCBUILD_TO_HIFLOAT8_FROM(half2)
ASCBUILD_FLOAT8_CALL(float2, __hif822float2, (hifloat8x2_t x), {HiFloat8::decode(x.x.bits), HiFloat8::decode(x.y.bits)})
ASCBUILD_FLOAT8_CALL(half2, __hif822half2, (hifloat8x2_t x),
                     {limited<half>(HiFloat8::decode(x.x.bits)), limited<half>(HiFloat8::decode(x.y.bits))})
ASCBUILD_FLOAT8_CALL(float2, __e4m3x22float2, (float8_e4m3x2_t x), {x.x, x.y})
ASCBUILD_FLOAT8_CALL(float2, __e5m2x22float2, (float8_e5m2x2_t x), {x.x, x.y})
ASCBUILD_FLOAT8_CALL(__asc_fp8x2_storage_t, __asc_cvt_float2_to_fp8x2,
                     (float2 x, __asc_saturation_t saturation, __asc_fp8_interpretation_t format),
                     format == __ASC_E4M3 ? packed<float8_e4m3_t>(x, saturation) : packed<float8_e5m2_t>(x, saturation))
#undef ASCBUILD_TO_HIFLOAT8_FROM
#undef ASCBUILD_TO_HIFLOAT8
#undef ASCBUILD_FLOAT8_CALL
