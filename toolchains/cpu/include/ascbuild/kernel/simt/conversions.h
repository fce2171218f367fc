// Conversions between floats, 16-bit floats, their pairs and integers.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/instructions.h>
#include <ascbuild/kernel/simt/address_spaces.h>
#include <ascbuild/kernel/simt/vectors.h>

namespace ascbuild::simt {

// A conversion's request to saturate counts only once the kernel has cleared CTRL[60]. Until then CTRL[48] decides.
inline bool saturates(bool isAsked) {
    return classic::control().get(classic::Control::Global) ? classic::control().floatsSaturate() : isAsked;
}

// A result for which CTRL[48] alone decides.
template <class T>
T limited(T result) {
    return __builtin_isfinite(float{result}) || !classic::control().floatsSaturate()
               ? result
               : convert<T>(result, Rounding::NearestEven, true);
}

template <class To, class From>
To narrowed(From x, Rounding rounding, bool isAsked = false) {
    const To result = convert<To>(x, rounding, false);
    return __builtin_isfinite(float{result}) || !saturates(isAsked) ? result : convert<To>(x, rounding, true);
}

ASCBUILD_NATIVE(checks_only)
inline void warnIfUnsaturated(float given, float result, Site site) {
    if (__builtin_isinf(result) && !__builtin_isinf(given)) {
        warn(
            "discouraged",
            isPure<0>
                ? "this conversion overflows, since a pure SIMT kernel cannot turn saturation on; clamp the value first"
                : "this conversion overflows, since it saturates only once CTRL[60] is clear; call "
                  "SetCtrlSpr<60, 60>(0) before asc_vf_call",
            site);
    }
}

template <class To, class From>
To saturated(From x, Rounding rounding, Site site) {
    const To result = narrowed<To>(x, rounding, true);
    warnIfUnsaturated(x, result, site);
    return result;
}

}  // namespace ascbuild::simt

// The result's type is a template parameter only so that a conversion which is never called is never compiled.
#define ASCBUILD_DEFINE(To, signature, ...) \
    template <class T = To>                 \
    T signature {                           \
        using namespace ascbuild;           \
        return __VA_ARGS__;                 \
    }
#define ASCBUILD_CONVERSION(name, mode, From, To) \
    ASCBUILD_DEFINE(To, name(From x), convert<T>(x, Rounding::mode, isInteger<T>))
#define ASCBUILD_NARROWING(name, mode, From, To) ASCBUILD_DEFINE(To, name(From x), simt::narrowed<T>(x, Rounding::mode))
#define ASCBUILD_WHOLE(name, mode, To) ASCBUILD_DEFINE(To, name(To x), roundToWhole<T>(x, Rounding::mode))
// With its twin that saturates.
#define ASCBUILD_SATURATION(name, mode, From, To)                                         \
    ASCBUILD_NARROWING(name, mode, From, To)                                              \
    ASCBUILD_DEFINE(To, name##_sat(From x, ascbuild::Site site = ascbuild::Site::here()), \
                    simt::saturated<T>(x, Rounding::mode, site))
#define ASCBUILD_PAIR_SATURATION(name, mode, Pair)                                                                  \
    ASCBUILD_DEFINE(                                                                                                \
        Pair, name(float2 x),                                                                                       \
        {simt::narrowed<decltype(T::x)>(x.x, Rounding::mode), simt::narrowed<decltype(T::x)>(x.y, Rounding::mode)}) \
    ASCBUILD_DEFINE(Pair, name##_sat(float2 x, ascbuild::Site site = ascbuild::Site::here()),                       \
                    {simt::saturated<decltype(T::x)>(x.x, Rounding::mode, site),                                    \
                     simt::saturated<decltype(T::x)>(x.y, Rounding::mode, site)})
#define ASCBUILD_EACH_ROUNDING(DEFINE, name, ...) \
    DEFINE(name##_rn, NearestEven, __VA_ARGS__)   \
    DEFINE(name##_rna, NearestAway, __VA_ARGS__)  \
    DEFINE(name##_rd, Floor, __VA_ARGS__)         \
    DEFINE(name##_ru, Ceil, __VA_ARGS__)          \
    DEFINE(name##_rz, Truncate, __VA_ARGS__)
#define ASCBUILD_INTEGER_CONVERSIONS(FROM_INTEGER, floatName, Float, integerName, Integer)     \
    ASCBUILD_EACH_ROUNDING(ASCBUILD_CONVERSION, __##floatName##2##integerName, Float, Integer) \
    ASCBUILD_EACH_ROUNDING(FROM_INTEGER, __##integerName##2##floatName, Integer, Float)
#define ASCBUILD_FLOAT_CONVERSIONS(name, Float, FROM_32_BITS)                   \
    ASCBUILD_EACH_ROUNDING(ASCBUILD_WHOLE, __##name##2##name, Float)            \
    ASCBUILD_INTEGER_CONVERSIONS(FROM_32_BITS, name, Float, int, int32_t)       \
    ASCBUILD_INTEGER_CONVERSIONS(FROM_32_BITS, name, Float, uint, uint32_t)     \
    ASCBUILD_INTEGER_CONVERSIONS(ASCBUILD_CONVERSION, name, Float, ll, int64_t) \
    ASCBUILD_INTEGER_CONVERSIONS(ASCBUILD_CONVERSION, name, Float, ull, uint64_t)
#define ASCBUILD_FLOAT16_CONVERSIONS(name, Float, Pair)                        \
    ASCBUILD_CONVERSION(__##name##2float, NearestEven, Float, float)           \
    ASCBUILD_NARROWING(__float2##name, NearestEven, float, Float)              \
    ASCBUILD_EACH_ROUNDING(ASCBUILD_SATURATION, __float2##name, float, Float)  \
    ASCBUILD_EACH_ROUNDING(ASCBUILD_PAIR_SATURATION, __float22##name##2, Pair) \
    constexpr Float __ushort_as_##name(uint16_t bits) { return Float::fromBits(bits); }

ASCBUILD_FLOAT_CONVERSIONS(float, float, ASCBUILD_CONVERSION)
ASCBUILD_FLOAT_CONVERSIONS(half, half, ASCBUILD_SATURATION)
ASCBUILD_FLOAT_CONVERSIONS(bfloat16, bfloat16_t, ASCBUILD_CONVERSION)
ASCBUILD_FLOAT16_CONVERSIONS(half, half, half2)
ASCBUILD_FLOAT16_CONVERSIONS(bfloat16, bfloat16_t, bfloat16x2_t)
ASCBUILD_SATURATION(__float2half_ro, Odd, float, half)
ASCBUILD_PAIR_SATURATION(__float22half2_ro, Odd, half2)
ASCBUILD_EACH_ROUNDING(ASCBUILD_CONVERSION, __half2bfloat16, half, bfloat16_t)
ASCBUILD_EACH_ROUNDING(ASCBUILD_SATURATION, __bfloat162half, bfloat16_t, half)

#undef ASCBUILD_FLOAT16_CONVERSIONS
#undef ASCBUILD_FLOAT_CONVERSIONS
#undef ASCBUILD_INTEGER_CONVERSIONS
#undef ASCBUILD_EACH_ROUNDING
#undef ASCBUILD_PAIR_SATURATION
#undef ASCBUILD_SATURATION
#undef ASCBUILD_WHOLE
#undef ASCBUILD_NARROWING
#undef ASCBUILD_CONVERSION
#undef ASCBUILD_DEFINE

constexpr float __int_as_float(int32_t x) { return ascbuild::bitCast<float>(x); }
constexpr float __uint_as_float(uint32_t x) { return ascbuild::bitCast<float>(x); }
constexpr int32_t __float_as_int(float x) { return ascbuild::bitCast<int32_t>(x); }
constexpr uint32_t __float_as_uint(float x) { return ascbuild::bitCast<uint32_t>(x); }

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

template <class T, class U, RoundMode roundMode, SatMode satMode = SatMode::NO_SAT>
T Cast(U x) {
    return ascbuild::convert<T>(x, ascbuild::roundingOf(roundMode),
                                ascbuild::isInteger<T> || (satMode == SatMode::SAT && ascbuild::simt::saturates(true)));
}

}  // namespace AscendC::Simt
