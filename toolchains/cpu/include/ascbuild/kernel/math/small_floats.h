// The values of the dtypes that only the quantising calls compute with: hifloat8_t, fp8_e8m0_t and floats of four bits.
#pragma once

#include <ascbuild/kernel/math/rows.h>
#include <ascbuild/kernel/special_types.h>
#if __NPU_ARCH__ == 3510
#include <ascbuild/kernel/simt/float8.h>
#endif

namespace ascbuild::math {

template <class T>
inline constexpr bool isHiFloat8 = isSame<T, Stored<Encoding::HiFloat8>>;
template <class T>
inline constexpr bool isExponent = isSame<T, Stored<Encoding::E8M0>>;
template <class T>
inline constexpr bool isFloat4 = isOneOf<T, Stored<Encoding::E2M1Pair>, Stored<Encoding::E1M2Pair>>;

// Its eight magnitudes are the eight lowest of a float of one byte with the same fraction, scaled up.
template <class T>
struct Float4 {
    using Wide = Conditional<isSame<T, Stored<Encoding::E2M1Pair>>, FloatFormat<6, 1>, FloatFormat<5, 2>>;
    static constexpr int kShift = Wide::kLowestExponent + Wide::kFractionBits;

    static float decode(uint8_t code) {
        Exact value = Wide::decode((code & 8) << 4 | (code & 7));
        value.exponent -= kShift;
        return bitCast<float>(SingleFormat::encode(value, Rounding::NearestEven));
    }
    static uint8_t encode(float x, Rounding mode) {
        Exact value = toExact(x);
        value.exponent += kShift;
        const uint8_t wide = Wide::encode(value, mode, true);
        return (wide >> 4 & 8) | smaller(wide & 0x7F, 7);
    }
};

// `code` is one value of `T`, in the low bits.
template <class T>
float decodeSmall(uint8_t code) {
    if constexpr (isFloat4<T>) {
        return Float4<T>::decode(code);
    } else if constexpr (isExponent<T>) {
        return code == 0xFF ? __builtin_nanf("") : __builtin_ldexpf(1, code - 127);
    } else if constexpr (isHiFloat8<T>) {
#if __NPU_ARCH__ == 3510
        return simt::HiFloat8::decode(code);
#endif
    } else {
        static_assert(isSame<T, int4b_t>);
        return static_cast<int8_t>(code << 4) >> 4;
    }
}

// Saturates. Floats of four bits are reached by way of bfloat16_t.
template <class T, class Step>
uint8_t encodeSmall(float x, AscendC::RoundMode mode) {
    using AscendC::RoundMode;
    if constexpr (isFloat4<T>) {
        return Float4<T>::encode(convert<bfloat16_t>(x, Rounding::NearestEven, true),
                                 mode <= RoundMode::CAST_TRUNC ? roundingOf(mode) : Rounding::NearestEven);
    } else {
#if __NPU_ARCH__ == 3510
        const auto exact = static_cast<Conditional<isSame<Step, half>, half, float>>(x);
        return simt::HiFloat8::encode(x, mode == RoundMode::CAST_HYBRID ? simt::hybridThreshold(exact) : 0.5f, true);
#endif
    }
}

}  // namespace ascbuild::math
