// Exact conversion between binary floating-point formats and integers, in every rounding mode.
#pragma once

#include <ascbuild/common/traits.h>

namespace ascbuild {

enum class Rounding { NearestEven, NearestAway, Floor, Ceil, Truncate, Odd };

// A value of any format, held exactly: magnitude * 2^exponent.
struct Exact {
    enum Kind { Finite, Infinite, NotANumber };
    Kind kind;
    bool negative;
    uint64_t magnitude;
    int exponent;
};

// magnitude / 2^shift, rounded to a whole number.
constexpr uint64_t shiftRounded(uint64_t magnitude, int shift, bool negative, Rounding mode) {
    if (shift <= 0) {
        return magnitude << -shift;
    }
    const uint64_t kept = shift < 64 ? magnitude >> shift : 0;
    const uint64_t dropped = shift < 64 ? magnitude - (kept << shift) : magnitude;
    const bool tie = shift <= 64 && dropped == uint64_t{1} << (shift - 1);
    const bool aboveTie = shift <= 64 && dropped > uint64_t{1} << (shift - 1);
    switch (mode) {
        case Rounding::NearestEven:
            return kept + (aboveTie || (tie && (kept & 1)));
        case Rounding::NearestAway:
            return kept + (aboveTie || tie);
        case Rounding::Floor:
            return kept + (negative && dropped != 0);
        case Rounding::Ceil:
            return kept + (!negative && dropped != 0);
        case Rounding::Odd:
            return kept | (dropped != 0);
        default:
            return kept;
    }
}

// An IEEE 754 style layout. Without an infinity the top binade holds numbers too, and an overflow gives the one NaN.
template <int exponentBits, int fractionBits, bool hasInfinity = true>
struct FloatFormat {
    using Bits = Unsigned<(1 + exponentBits + fractionBits) / 8>;
    static constexpr int kFractionBits = fractionBits;
    static constexpr uint64_t kUnit = uint64_t{1} << fractionBits;
    static constexpr uint64_t kSign = kUnit << exponentBits;
    static constexpr uint64_t kInfinity = kSign - (hasInfinity ? kUnit : 1);
    static constexpr uint64_t kNotANumber = kInfinity | kUnit >> 1;
    // The weight of a subnormal's last place.
    static constexpr int kLowestExponent = 2 - (1 << (exponentBits - 1)) - fractionBits;

    static constexpr Exact decode(uint64_t bits) {
        const bool negative = bits & kSign;
        const uint64_t absolute = bits & (kSign - 1);
        if (absolute >= kInfinity) {
            return {hasInfinity && absolute == kInfinity ? Exact::Infinite : Exact::NotANumber, negative, 0, 0};
        }
        const int binade = larger(static_cast<int>(absolute >> fractionBits) - 1, 0);
        return {Exact::Finite, negative, absolute - binade * kUnit, kLowestExponent + binade};
    }

    // Saturating turns an overflow or an infinity into the largest finite value, and NaN into zero.
    static constexpr Bits encode(Exact value, Rounding mode, bool saturate = false) {
        const uint64_t sign = value.negative ? kSign : 0;
        if (value.kind == Exact::NotANumber) {
            return saturate ? 0 : sign | kNotANumber;
        }
        if (value.kind == Exact::Infinite) {
            return sign | (kInfinity - saturate);
        }
        if (value.magnitude == 0) {
            return sign;
        }
        const int leading = 63 - __builtin_clzll(value.magnitude) + value.exponent;
        const int lastPlace = larger(leading - fractionBits, kLowestExponent);
        // A carry out of the fraction moves on to the next binade by itself.
        const uint64_t absolute = (lastPlace - kLowestExponent) * kUnit +
                                  shiftRounded(value.magnitude, lastPlace - value.exponent, value.negative, mode);
        if (absolute < kInfinity) {
            return sign | absolute;
        }
        const bool towardZero = mode == Rounding::Truncate || mode == Rounding::Odd ||
                                mode == (value.negative ? Rounding::Ceil : Rounding::Floor);
        return sign | (kInfinity - (saturate || towardZero));
    }
};

using HalfFormat = FloatFormat<5, 10>;
using BFloat16Format = FloatFormat<8, 7>;
using SingleFormat = FloatFormat<8, 23>;
using DoubleFormat = FloatFormat<11, 52>;

template <class T>
struct FormatOf {
    using type = typename T::Format;
};
template <>
struct FormatOf<float> {
    using type = SingleFormat;
};
template <>
struct FormatOf<double> {
    using type = DoubleFormat;
};

template <class T>
constexpr Exact toExact(T value) {
    if constexpr (isInteger<T>) {
        const bool negative = value < T{0};
        return {Exact::Finite, negative, negative ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value), 0};
    } else {
        return FormatOf<T>::type::decode(bitCast<Unsigned<sizeof(T)>>(value));
    }
}

constexpr Exact toWhole(Exact value, Rounding mode) {
    if (value.kind != Exact::Finite || value.exponent >= 0) {
        return value;
    }
    return {Exact::Finite, value.negative, shiftRounded(value.magnitude, -value.exponent, value.negative, mode), 0};
}

// NaN gives zero and an infinity the nearest limit. Without `saturate`, a finite value out of range keeps its low bits.
template <class T>
constexpr T toInteger(Exact value, Rounding mode, bool saturate) {
    constexpr uint64_t highest = ~uint64_t{0} >> (64 - 8 * sizeof(T) + isSignedInteger<T>);
    const Exact whole = toWhole(value, mode);
    const uint64_t limit = whole.negative ? (isSignedInteger<T> ? highest + 1 : 0) : highest;
    const bool huge = whole.magnitude != 0 && whole.exponent > __builtin_clzll(whole.magnitude);
    uint64_t magnitude = whole.exponent < 64 ? whole.magnitude << whole.exponent : 0;
    if (whole.kind == Exact::Infinite || (saturate && (huge || magnitude > limit))) {
        magnitude = limit;
    }
    return static_cast<T>(whole.negative ? 0 - magnitude : magnitude);
}

}  // namespace ascbuild
