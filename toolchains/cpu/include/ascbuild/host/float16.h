// The 16-bit floats of host code, which reads constant inputs and packs scalars with them.
#pragma once

#include <type_traits>

#include <ascbuild/common/types.h>

namespace Ops::Base {

struct fp16_t {
    uint16_t val = 0;

    fp16_t() = default;
    // A uint16_t is taken as the bits; any other number is converted.
    fp16_t(uint16_t bits) : val(bits) {}
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    fp16_t(T number) {
        *this = number;
    }

    // Saturates at the largest finite value.
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    fp16_t& operator=(T number) {
        constexpr uint16_t infinity = 0x7C00;
        val = ::half(static_cast<double>(number)).bits;
        val -= (val & 0x7FFF) == infinity;
        return *this;
    }

    operator float() const { return ::half::fromBits(val); }
    float toFloat() const { return *this; }
    double toDouble() const { return toFloat(); }
};

struct bfloat16 {
    uint16_t value = 0;

    struct from_bits_t {};
    static constexpr from_bits_t from_bits() { return {}; }

    bfloat16() = default;
    constexpr bfloat16(uint16_t bits, from_bits_t) : value(bits) {}
    template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
    bfloat16(T number) : value(::bfloat16_t(static_cast<float>(number)).bits) {}
    operator float() const { return ::bfloat16_t::fromBits(value); }
};

}  // namespace Ops::Base
