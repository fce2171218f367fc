// The 16-bit floats of the aclnn library, in which host code keeps its data and computes its goldens.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>

#include <ascbuild/common/types.h>

namespace op {

using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

struct bfloat16 {
    uint16_t value = 0;

    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    template <class T>
    bfloat16(const std::complex<T>& number) : bfloat16(number.real()) {}
    template <class T, class = decltype(static_cast<float>(std::declval<const T&>()))>
    bfloat16(const T& number) : value(::bfloat16_t(static_cast<float>(number)).bits) {}

    operator float() const { return ::bfloat16_t::fromBits(value); }
    bool IsZero() const { return *this == 0.0f; }

    static bfloat16 round_to_bfloat16(float number) { return number; }
    static constexpr bfloat16 epsilon() { return {0x3C00, from_bits()}; }
    static constexpr bfloat16 highest() { return {0x7F7F, from_bits()}; }
    static constexpr bfloat16 lowest() { return {0xFF7F, from_bits()}; }
    static constexpr bfloat16 min_positive_normal() { return {0x0080, from_bits()}; }
};

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    // Only here is a uint16_t taken as the bits.
    constexpr fp16_t(const uint16_t& bits) : val(bits) {}
    template <class T, class = decltype(static_cast<float>(std::declval<const T&>()))>
    fp16_t(const T& number) {
        *this = number;
    }
    template <class T, class = decltype(static_cast<float>(std::declval<const T&>()))>
    fp16_t& operator=(const T& number) {
        using Exact = std::conditional_t<std::is_same_v<T, double>, double, float>;
        val = ::half(static_cast<Exact>(number)).bits;
        return *this;
    }

    operator float() const { return ::half::fromBits(val); }
    // It rounds to the nearest, and saturates.
    template <class T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool>, int> = 0>
    explicit operator T() const {
        using Limits = std::numeric_limits<std::conditional_t<(sizeof(T) > 4), int32_t, T>>;
        const double least = std::is_signed_v<T> ? Limits::lowest() : 0, number = std::nearbyint(toDouble());
        return static_cast<T>(number >= least ? std::min<double>(number, Limits::max()) : least);
    }

    int IsInf() const { return (val == 0x7C00) - (val == 0xFC00); }
    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }
    int8_t toInt8() const { return static_cast<int8_t>(*this); }
    uint8_t toUInt8() const { return static_cast<uint8_t>(*this); }
    int16_t toInt16() const { return static_cast<int16_t>(*this); }
    uint16_t toUInt16() const { return static_cast<uint16_t>(*this); }
    int32_t toInt32() const { return static_cast<int32_t>(*this); }
    uint32_t toUInt32() const { return static_cast<uint32_t>(*this); }
};
using tagFp16 = fp16_t;

// Two of a kind give a third, rounded.
#define ASCBUILD_OP_FLOAT_OPERATOR(sign)                                                           \
    template <class T, std::enable_if_t<ascbuild::isOneOf<T, fp16_t, bfloat16>, int> = 0>          \
    T operator sign(T a, T b) {                                                                    \
        return static_cast<float>(a) sign static_cast<float>(b);                                   \
    }                                                                                              \
    template <class T, class U, std::enable_if_t<ascbuild::isOneOf<T, fp16_t, bfloat16>, int> = 0> \
    T& operator sign##=(T & a, const U & b) {                                                      \
        return a = a sign T(b);                                                                    \
    }
ASCBUILD_OP_FLOAT_OPERATOR(+)
ASCBUILD_OP_FLOAT_OPERATOR(-)
ASCBUILD_OP_FLOAT_OPERATOR(*)
ASCBUILD_OP_FLOAT_OPERATOR(/)
#undef ASCBUILD_OP_FLOAT_OPERATOR

}  // namespace op

template <>
struct std::numeric_limits<op::bfloat16> : std::numeric_limits<float> {
    static constexpr bool is_iec559 = false;
    static constexpr int digits = 8, digits10 = 2, max_digits10 = 4;

    static constexpr op::bfloat16 min() { return op::bfloat16::min_positive_normal(); }
    static constexpr op::bfloat16 max() { return op::bfloat16::highest(); }
    static constexpr op::bfloat16 lowest() { return op::bfloat16::lowest(); }
    static constexpr op::bfloat16 epsilon() { return op::bfloat16::epsilon(); }
    static constexpr op::bfloat16 denorm_min() { return {1, op::bfloat16::from_bits()}; }
};

namespace std {
inline bool isnan(op::fp16_t value) { return isnan(value.toFloat()); }
inline float abs(op::fp16_t value) { return abs(value.toFloat()); }
}  // namespace std
