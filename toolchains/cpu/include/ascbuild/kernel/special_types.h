// The element types beyond integers and 16-bit floats: 8-bit floats, 4-bit values and complex numbers.
#pragma once

#include <ascbuild/kernel/core.h>

namespace ascbuild {

template <class Layout>
struct Float8 {
    using Format = Layout;
    uint8_t bits;

    Float8() = default;
    template <class T, EnableIf<isInteger<T> || isFloating<T>> = 0>
    constexpr Float8(T value) : bits(Layout::encode(toExact(value), Rounding::NearestEven)) {}

    constexpr operator float() const {
        return bitCast<float>(SingleFormat::encode(Layout::decode(bits), Rounding::NearestEven));
    }
};

template <class T>
inline constexpr bool isFloat8 = false;
template <class Layout>
inline constexpr bool isFloat8<Float8<Layout>> = true;

enum class Encoding { HiFloat8, E8M0, E2M1Pair, E1M2Pair, Int4, Int4Pair };

// A byte that can be moved but not computed with. Zero converts, as a byte of zeros, because copies pad with it.
// Other conversions are refused when they run, since kernels mention them in branches that they never take.
template <Encoding encoding>
struct Stored {
    uint8_t bits;

    Stored() = default;
    template <class T, EnableIf<isInteger<T> || isFloating<T>> = 0>
    constexpr Stored(T value, Site site = Site::here()) : bits(0) {
        if (value != 0) {
            refuse(site);
        }
    }

    template <class T, EnableIf<isInteger<T> || isFloating<T>> = 0>
    explicit operator T() const {
        refuse(Site::here());
    }

    [[noreturn]] static void refuse(Site site) {
        constexpr const char* names[] = {"hifloat8_t",   "fp8_e8m0_t", "fp4x2_e2m1_t",
                                         "fp4x2_e1m2_t", "int4b_t",    "int4x2_t"};
        fault("unsupported", site, "values of type %s", names[static_cast<int>(encoding)]);
    }
};

template <class T>
inline constexpr bool isStoredOnly = false;
template <Encoding encoding>
inline constexpr bool isStoredOnly<Stored<encoding>> = true;

// A tensor of these counts in half bytes, which no call here does.
template <class T>
constexpr void refuseHalfBytes() {
    if constexpr (isOneOf<T, Stored<Encoding::Int4>, Stored<Encoding::E2M1Pair>, Stored<Encoding::E1M2Pair>>) {
        T::refuse(Site::here());
    }
}

}  // namespace ascbuild

using int4b_t = ascbuild::Stored<ascbuild::Encoding::Int4>;

namespace AscendC {
using ::int4b_t;
}

#if __NPU_ARCH__ == 3510
using fp8_e5m2_t = ascbuild::Float8<ascbuild::FloatFormat<5, 2>>;
using fp8_e4m3fn_t = ascbuild::Float8<ascbuild::FloatFormat<4, 3, false>>;
using fp8_e8m0_t = ascbuild::Stored<ascbuild::Encoding::E8M0>;
using hifloat8_t = ascbuild::Stored<ascbuild::Encoding::HiFloat8>;
using fp4x2_e2m1_t = ascbuild::Stored<ascbuild::Encoding::E2M1Pair>;
using fp4x2_e1m2_t = ascbuild::Stored<ascbuild::Encoding::E1M2Pair>;
using int4x2_t = ascbuild::Stored<ascbuild::Encoding::Int4Pair>;
using float8_e5m2_t = fp8_e5m2_t;
using float8_e4m3_t = fp8_e4m3fn_t;
using float8_e8m0_t = fp8_e8m0_t;
using float4_e2m1x2_t = fp4x2_e2m1_t;
using float4_e1m2x2_t = fp4x2_e1m2_t;

namespace AscendC {

using ::fp8_e8m0_t;

template <class T>
struct Complex {
    using EleType = T;
    T real = 0;
    T imag = 0;

    Complex() = default;
    constexpr Complex(T real, T imag) : real(real), imag(imag) {}
    template <class U, ascbuild::EnableIf<ascbuild::isInteger<U> || ascbuild::isFloating<U>> = 0>
    constexpr Complex(U real) : real(static_cast<T>(real)) {}

    constexpr bool operator==(const Complex& other) const { return real == other.real && imag == other.imag; }
};

}  // namespace AscendC

using complex32 = AscendC::Complex<half>;
using complex64 = AscendC::Complex<float>;
#else
// Where the chip lacks them, the toolkit makes these plain bytes.
using fp8_e5m2_t = uint8_t;
using fp8_e4m3fn_t = uint8_t;
using fp8_e8m0_t = uint8_t;
using fp4x2_e2m1_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;
#endif
