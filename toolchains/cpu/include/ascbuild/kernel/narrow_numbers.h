// What a conversion does to the dtypes that are otherwise only stored: 4-bit numbers, hifloat8_t and fp8_e8m0_t.
#pragma once

#include <ascbuild/kernel/instructions.h>
#include <ascbuild/kernel/special_types.h>
#if __NPU_ARCH__ == 3510
#include <ascbuild/kernel/simt/float8.h>
#endif

namespace ascbuild::narrow {

template <class T>
inline constexpr bool isHiFloat8 = isSame<T, Stored<Encoding::HiFloat8>>;
template <class T>
inline constexpr bool isExponent = isSame<T, Stored<Encoding::E8M0>>;
template <class T>
inline constexpr bool isFloat4 = isOneOf<T, Stored<Encoding::E2M1Pair>, Stored<Encoding::E1M2Pair>>;
template <class T>
inline constexpr bool isInt4 = isOneOf<T, Stored<Encoding::Int4>, Stored<Encoding::Int4Pair>>;
template <class T>
inline constexpr bool isPaired = isFloat4<T> || isInt4<T>;

// Whether an instruction of ascend950 converts between the two, as it then does in both directions but one.
template <class Narrow, class Wide>
inline constexpr bool goesWith = isInt4<Narrow>       ? isOneOf<Wide, int16_t, half, bfloat16_t>
                                 : isHiFloat8<Narrow> ? isOneOf<Wide, half, float>
                                                      : isStoredOnly<Narrow> && isSame<Wide, bfloat16_t>;
template <class To, class From>
inline constexpr bool converts =
    goesWith<From, To> || (goesWith<To, From> && !(isInt4<To> && isSame<From, bfloat16_t>));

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

// `code` is one value, in the low four bits.
template <class T>
float fromHalfByte(uint8_t code) {
    if constexpr (isFloat4<T>) {
        return Float4<T>::decode(code);
    } else {
        return static_cast<int8_t>(code << 4) >> 4;
    }
}

// A 4-bit float always saturates, and makes zero of NaN.
template <class T>
uint8_t toHalfByte(float value, Rounding rounding, bool saturates) {
    if constexpr (isFloat4<T>) {
        return Float4<T>::encode(value, rounding);
    } else {
        const int32_t whole = convert<int32_t>(value, rounding, true);
        return (saturates || __builtin_isinf(value) ? smaller(larger(whole, -8), 7) : whole) & 15;
    }
}

// The values of one byte, which has the earlier in its low half.
template <class T>
struct Pair {
    T low, high;
};

template <class Wide, class Narrow>
Pair<Wide> unpack(uint8_t byte) {
    return {Wide(fromHalfByte<Narrow>(byte & 15)), Wide(fromHalfByte<Narrow>(byte >> 4))};
}

template <class Narrow, class Wide>
uint8_t pack(Pair<Wide> pair, Rounding rounding, bool saturates) {
    return toHalfByte<Narrow>(pair.low, rounding, saturates) | toHalfByte<Narrow>(pair.high, rounding, saturates) << 4;
}

// To or from a float of one byte. As in the toolkit, fp8_e8m0_t is the exponent field of a bfloat16_t.
template <class To, class From>
To convertByte(From value, AscendC::RoundMode mode, bool saturates) {
    if constexpr (isExponent<To>) {
        return bitCast<To>(static_cast<uint8_t>(value.bits >> 7));
    } else if constexpr (isExponent<From>) {
        return bitCast<To>(static_cast<uint16_t>(value.bits == 0xFF ? 0x7FC0 : value.bits << 7));
#if __NPU_ARCH__ == 3510
    } else if constexpr (isHiFloat8<To>) {
        const bool isHybrid = mode == AscendC::RoundMode::CAST_HYBRID;
        return bitCast<To>(simt::HiFloat8::encode(value, isHybrid ? simt::hybridThreshold(value) : 0.5f, saturates));
    } else if constexpr (isSame<To, half>) {
        return simt::limited<half>(simt::HiFloat8::decode(value.bits));
    } else {
        return simt::HiFloat8::decode(value.bits);
#endif
    }
}

}  // namespace ascbuild::narrow
