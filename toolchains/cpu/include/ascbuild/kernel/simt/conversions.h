// Scalar conversions between floats, 16-bit floats and integers.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/instructions.h>

namespace ascbuild::simt {

// A conversion's request to saturate counts only once the kernel has cleared CTRL[60].
inline bool callsChooseSaturation() { return !classic::control().get(classic::Control::Global); }

}  // namespace ascbuild::simt

// The source type is a template parameter only so that a conversion which is never called is never compiled.
#define ASCBUILD_CONVERSION(name, From, To, rounding, saturate)                  \
    template <class T = From>                                                    \
    To name(ascbuild::NoDeduce<T> x) {                                           \
        return ascbuild::convert<To>(x, ascbuild::Rounding::rounding, saturate); \
    }
#define ASCBUILD_ROUNDINGS(name, suffix, From, To, saturate)                 \
    ASCBUILD_CONVERSION(name##_rn##suffix, From, To, NearestEven, saturate)  \
    ASCBUILD_CONVERSION(name##_rna##suffix, From, To, NearestAway, saturate) \
    ASCBUILD_CONVERSION(name##_rd##suffix, From, To, Floor, saturate)        \
    ASCBUILD_CONVERSION(name##_ru##suffix, From, To, Ceil, saturate)         \
    ASCBUILD_CONVERSION(name##_rz##suffix, From, To, Truncate, saturate)
#define ASCBUILD_INTEGER_CONVERSIONS(floatName, Float, integerName, Integer)  \
    ASCBUILD_ROUNDINGS(__##floatName##2##integerName, , Float, Integer, true) \
    ASCBUILD_ROUNDINGS(__##integerName##2##floatName, , Integer, Float, false)
#define ASCBUILD_FLOAT_CONVERSIONS(name, Float)               \
    ASCBUILD_INTEGER_CONVERSIONS(name, Float, int, int32_t)   \
    ASCBUILD_INTEGER_CONVERSIONS(name, Float, uint, uint32_t) \
    ASCBUILD_INTEGER_CONVERSIONS(name, Float, ll, int64_t)    \
    ASCBUILD_INTEGER_CONVERSIONS(name, Float, ull, uint64_t)
#define ASCBUILD_FLOAT16_CONVERSIONS(name, Float)                                                   \
    ASCBUILD_FLOAT_CONVERSIONS(name, Float)                                                         \
    ASCBUILD_CONVERSION(__##name##2float, Float, float, NearestEven, false)                         \
    ASCBUILD_CONVERSION(__float2##name, float, Float, NearestEven, false)                           \
    ASCBUILD_ROUNDINGS(__float2##name, , float, Float, false)                                       \
    ASCBUILD_ROUNDINGS(__float2##name, _sat, float, Float, ascbuild::simt::callsChooseSaturation()) \
    constexpr Float __ushort_as_##name(uint16_t bits) { return Float::fromBits(bits); }

ASCBUILD_FLOAT_CONVERSIONS(float, float)
ASCBUILD_FLOAT16_CONVERSIONS(half, half)
ASCBUILD_FLOAT16_CONVERSIONS(bfloat16, bfloat16_t)
ASCBUILD_CONVERSION(__float2half_ro, float, half, Odd, false)
ASCBUILD_ROUNDINGS(__half2bfloat16, , half, bfloat16_t, false)
ASCBUILD_ROUNDINGS(__bfloat162half, , bfloat16_t, half, false)

#undef ASCBUILD_FLOAT16_CONVERSIONS
#undef ASCBUILD_FLOAT_CONVERSIONS
#undef ASCBUILD_INTEGER_CONVERSIONS
#undef ASCBUILD_ROUNDINGS
#undef ASCBUILD_CONVERSION

constexpr float __int_as_float(int32_t x) { return ascbuild::bitCast<float>(x); }
constexpr float __uint_as_float(uint32_t x) { return ascbuild::bitCast<float>(x); }
constexpr int32_t __float_as_int(float x) { return ascbuild::bitCast<int32_t>(x); }
constexpr uint32_t __float_as_uint(float x) { return ascbuild::bitCast<uint32_t>(x); }

namespace AscendC::Simt {

enum class SatMode { NO_SAT, SAT };

template <class T, class U, RoundMode roundMode, SatMode satMode = SatMode::NO_SAT>
T Cast(U x) {
    return ascbuild::convert<T>(
        x, ascbuild::roundingOf(roundMode),
        ascbuild::isInteger<T> || (satMode == SatMode::SAT && ascbuild::simt::callsChooseSaturation()));
}

}  // namespace AscendC::Simt
