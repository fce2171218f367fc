// What each instruction does to one element. Tensor-level, register-level and DAG calls all come here.
#pragma once

#include <ascbuild/common/types.h>

namespace AscendC {

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    CAST_EVEN,
    CAST_ZERO,
    UNKNOWN = 0xFF,
};

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class ReduceType { SUM, MAX, MIN };

}  // namespace AscendC

namespace ascbuild {

constexpr Rounding roundingOf(AscendC::RoundMode mode) {
    switch (mode) {
        case AscendC::RoundMode::CAST_FLOOR:
            return Rounding::Floor;
        case AscendC::RoundMode::CAST_CEIL:
            return Rounding::Ceil;
        case AscendC::RoundMode::CAST_ROUND:
            return Rounding::NearestAway;
        case AscendC::RoundMode::CAST_TRUNC:
        case AscendC::RoundMode::CAST_ZERO:
            return Rounding::Truncate;
        case AscendC::RoundMode::CAST_ODD:
            return Rounding::Odd;
        default:
            return Rounding::NearestEven;
    }
}

// The type that arithmetic on T is done in before one rounding back to T.
template <class T>
using Wide = Conditional<isFloat16<T>, float, T>;

template <class T>
constexpr bool isNan(T value) {
    return Wide<T>(value) != Wide<T>(value);
}

template <class T>
constexpr bool signBit(T value) {
    return bitCast<Unsigned<sizeof(T)>>(value) >> (8 * sizeof(T) - 1);
}

template <class To, class From>
constexpr To convert(From value, Rounding mode, bool saturate) {
    if constexpr (isSame<To, bool>) {
        return Wide<From>(value) != 0;
    } else if constexpr (isInteger<To>) {
        return toInteger<To>(toExact(value), mode, saturate);
    } else {
        constexpr bool widens = isFloating<From> && sizeof(To) > sizeof(From);
        if (!saturate && (widens || mode == Rounding::NearestEven)) {
            return static_cast<To>(value);
        }
        return bitCast<To>(FormatOf<To>::type::encode(toExact(value), mode, saturate));
    }
}

// A whole number in the same floating-point type.
template <class T>
constexpr T roundToWhole(T value, Rounding mode) {
    return bitCast<T>(FormatOf<T>::type::encode(toWhole(toExact(value), mode), mode));
}

template <class T>
constexpr bool compare(AscendC::CMPMODE mode, T left, T right) {
    const Wide<T> a = left;
    const Wide<T> b = right;
    switch (mode) {
        case AscendC::CMPMODE::LT:
            return a < b;
        case AscendC::CMPMODE::GT:
            return a > b;
        case AscendC::CMPMODE::EQ:
            return a == b;
        case AscendC::CMPMODE::LE:
            return a <= b;
        case AscendC::CMPMODE::GE:
            return a >= b;
        default:
            return a != b;
    }
}

template <class T>
ASCBUILD_NATIVE(flushed)
T flushed(T value) {
    using Format = typename FormatOf<T>::type;
    using Bits = typename Format::Bits;
    const Bits bits = bitCast<Bits>(value);
    return bitCast<T>(
        static_cast<Bits>(bits & (bits & Bits{Format::kInfinity} ? Bits(~Bits{0}) : Bits{Format::kSign})));
}

// Division, roots, exponentials and logarithms treat subnormal operands and results as zero unless told otherwise.
template <class Instruction>
struct Flushing {
    template <class T, class... Rest>
    T operator()(T first, Rest... rest) const {
        if constexpr (isFloating<T>) {
            return flushed(Instruction{}(flushed(first), flushed(rest)...));
        } else {
            return Instruction{}(first, rest...);
        }
    }
};

// Within one last place. Unlike the C library's, compilers vectorise it, and every CPU gives the same bits.
ASCBUILD_NATIVE(exponential) inline float exponential(float x) {
    // The result is zero or infinite well inside this limit. As a minimum of integers, it needs no branch.
    const int32_t bits = bitCast<int32_t>(x);
    const float near = bitCast<float>(smaller(bits & 0x7FFFFFFF, bitCast<int32_t>(128.0f)) | (bits & ~0x7FFFFFFF));
    // x = k ln 2 + r. Adding this rounds to a whole number and leaves it in the low bits.
    constexpr float kRounder = 0x1.8p23f;
    const float rounded = near * 1.442695f + kRounder;
    const float k = rounded - kRounder;
    // The first part of ln 2 is short enough for this to be exact.
    const float head = near - k * 0x1.63p-1f;
    const float tail = k * 2.1219444e-4f;
    const float r = head + tail;
    // The terms of Taylor's series after 1 + r, in pairs that do not wait for each other.
    const float r2 = r * r;
    const float rest =
        1.0f / 2 + r * (1.0f / 6) + r2 * (1.0f / 24 + r * (1.0f / 120) + r2 * (1.0f / 720 + r * (1.0f / 5040)));
    const float power = 1 + (head + (tail + r2 * rest));
    // 2^k may be no float, so it comes in two halves.
    const int32_t exponents = bitCast<int32_t>(rounded) - bitCast<int32_t>(kRounder) + 2 * 127;
    const int32_t first = exponents >> 1;
    const float result = power * bitCast<float>(first << 23) * bitCast<float>((exponents - first) << 23);
    return isNan(x) ? x : result;
}

namespace instruction {

#define ASCBUILD_UNARY(Name, result)       \
    struct Name {                          \
        template <class T>                 \
        T operator()(T a) const {          \
            return static_cast<T>(result); \
        }                                  \
    };
#define ASCBUILD_BINARY(Name, result)      \
    struct Name {                          \
        template <class T>                 \
        T operator()(T a, T b) const {     \
            return static_cast<T>(result); \
        }                                  \
    };

// Integers wrap around. Sums and products of 16-bit floats round once, since float has over twice their digits.
ASCBUILD_BINARY(Add, a + b)
ASCBUILD_BINARY(Sub, a - b)
ASCBUILD_BINARY(Mul, a* b)
ASCBUILD_BINARY(And, a& b)
ASCBUILD_BINARY(Or, a | b)
ASCBUILD_BINARY(Xor, a ^ b)
// NaN wins, and +0 is above -0. With no short circuit, these vectorise.
ASCBUILD_BINARY(Max, isNan(a) | (a > b) | ((a == b) & signBit(b)) ? a : b)
ASCBUILD_BINARY(Min, isNan(a) | (a < b) | ((a == b) & signBit(a)) ? a : b)
ASCBUILD_BINARY(LeakyRelu, a > T(0) ? a : T(a * b))

ASCBUILD_UNARY(Neg, -a)
ASCBUILD_UNARY(Not, ~a)
ASCBUILD_UNARY(Abs, !isUnsignedInteger<T> && signBit(a) ? T(-a) : a)
ASCBUILD_UNARY(Relu, Max{}(a, T(0)))
// The last bit of these may differ from the device's.
ASCBUILD_UNARY(Exp, exponential(a))
ASCBUILD_UNARY(Ln, __builtin_logf(a))
ASCBUILD_UNARY(Log2, __builtin_log2f(a))
ASCBUILD_UNARY(Log10, __builtin_log10f(a))
ASCBUILD_UNARY(Sqrt, __builtin_sqrtf(a))
ASCBUILD_UNARY(Rsqrt, 1.0f / __builtin_sqrtf(a))
ASCBUILD_UNARY(Reciprocal, 1.0f / static_cast<float>(a))
ASCBUILD_UNARY(Sin, __builtin_sinf(a))
ASCBUILD_UNARY(Cos, __builtin_cosf(a))
ASCBUILD_UNARY(Atan, __builtin_atanf(a))
ASCBUILD_UNARY(Erf, __builtin_erff(a))
ASCBUILD_UNARY(Erfc, __builtin_erfcf(a))

#undef ASCBUILD_UNARY
#undef ASCBUILD_BINARY

// A vector unit never traps: an integer divided by zero gives all ones, and the lowest value over -1 wraps.
struct Div {
    template <class T>
    T operator()(T a, T b) const {
        if constexpr (isInteger<T>) {
            if (b == 0) {
                return static_cast<T>(-1);
            }
            if (isSignedInteger<T> && b == static_cast<T>(-1)) {
                return Neg{}(a);
            }
        }
        return static_cast<T>(a / b);
    }
};

// A shift by the whole width or more leaves only zeros, or copies of the sign.
struct ShiftLeft {
    template <class T, class Count>
    T operator()(T a, Count count) const {
        return static_cast<uint64_t>(count) < 8 * sizeof(T) ? static_cast<T>(static_cast<uint64_t>(a) << count) : T(0);
    }
};

struct ShiftRight {
    template <class T, class Count>
    T operator()(T a, Count count) const {
        return static_cast<T>(static_cast<uint64_t>(count) < 8 * sizeof(T) ? a >> count : a < T(0) ? -1 : 0);
    }
};

// The remainder with the sign of the dividend.
struct Fmod {
    template <class T>
    T operator()(T a, T b) const {
        static_assert(isFloating<T>, "ascbuild does not implement Fmod on integers");
        return T(__builtin_fmodf(a, b));
    }
};

// Integer powers wrap around, and a negative exponent truncates towards zero.
struct Power {
    template <class T>
    T operator()(T base, T exponent) const {
        if constexpr (isFloating<T>) {
            return T(__builtin_powf(base, exponent));
        } else {
            T result = exponent >= 0 || base == 1 || base == static_cast<T>(-1);
            for (Unsigned<sizeof(T)> bits = exponent; bits != 0; bits >>= 1, base = Mul{}(base, base)) {
                result = bits & 1 ? Mul{}(result, base) : result;
            }
            return result;
        }
    }
};

// a * b + c with one rounding.
struct MultiplyAdd {
    template <class T>
    T operator()(T a, T b, T c) const {
        if constexpr (isSame<T, float>) {
            return __builtin_fmaf(a, b, c);
        } else if constexpr (isFloating<T>) {
            return T(__builtin_fma(a, b, c));
        } else {
            return static_cast<T>(a * b + c);
        }
    }
};

}  // namespace instruction
}  // namespace ascbuild
