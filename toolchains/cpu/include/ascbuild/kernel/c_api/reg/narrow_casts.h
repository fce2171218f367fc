// Conversions to and from the dtypes that a register only stores: pairs of 4-bit numbers, and hifloat8_t.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api {

// The 4-bit floats have a sign, and then three bits that number their magnitudes.
template <class Pair>
constexpr float magnitudeOf(uint32_t code) {
    return isSame<Pair, fp4x2_e1m2_t> ? code / 4.0f : code < 4 ? code / 2.0f : (2 + code % 2) << (code / 2 - 2);
}

template <class Pair>
float fromHalfByte(uint32_t bits) {
    if constexpr (isSame<Pair, int4x2_t>) {
        return static_cast<int8_t>(bits << 4) >> 4;
    } else {
        return bits & 8 ? -magnitudeOf<Pair>(bits & 7) : magnitudeOf<Pair>(bits & 7);
    }
}

// A 4-bit float always saturates, and makes zero of NaN.
template <class Pair>
uint32_t toHalfByte(float value, Rounding rounding, bool saturates) {
    if constexpr (isSame<Pair, int4x2_t>) {
        const int32_t whole = convert<int32_t>(value, rounding, true);
        return (saturates || __builtin_isinf(value) ? smaller(larger(whole, -8), 7) : whole) & 15;
    } else {
        if (isNan(value)) {
            return 0;
        }
        const float magnitude = smaller(__builtin_fabsf(value), magnitudeOf<Pair>(7));
        uint32_t below = 0;
        while (below < 6 && magnitudeOf<Pair>(below + 1) <= magnitude) {
            ++below;
        }
        const float low = magnitudeOf<Pair>(below), high = magnitudeOf<Pair>(below + 1);
        const double code = below + double{magnitude - low} / (high - low);
        const int32_t rounded = convert<int32_t>(signBit(value) ? -code : code, rounding, false);
        return signBit(value) ? 8 | -rounded : rounded;
    }
}

// Two lanes of 16 bits go with one byte, which has the first in its low half.
template <Reg::RegLayout part, class To, class From>
void castPairs(RegTensor<To>& dst, const RegTensor<From>& src, const MaskReg& mask, Rounding rounding,
               Reg::SatMode saturation) {
    using Bytes = RegTensor<uint8_t>;
    using Pairs = RegTensor<uint32_t>;
    if constexpr (isStoredOnly<To>) {
        const bool saturates = reg::castSaturates<int8_t, From>(saturation);
        reg::convertLanes<part, MaskMergeMode::ZEROING, Bytes, Pairs>(bitsOf(dst), mask, [&](uint32_t pair) {
            return toHalfByte<To>(reg::get(src, 2 * pair), rounding, saturates) |
                   toHalfByte<To>(reg::get(src, 2 * pair + 1), rounding, saturates) << 4;
        });
    } else {
        reg::convertLanes<part, MaskMergeMode::ZEROING, Pairs, Bytes>(
            reinterpret_cast<Pairs&>(dst), mask, [&](uint32_t lane) {
                const uint8_t byte = reg::get(src, lane).bits;
                const To both[] = {To(fromHalfByte<From>(byte & 15)), To(fromHalfByte<From>(byte >> 4))};
                return bitCast<uint32_t>(both);
            });
    }
}

template <Reg::RegLayout part, class To, class From>
void castHiFloats(RegTensor<To>& dst, const RegTensor<From>& src, const MaskReg& mask, bool isHybrid,
                  Reg::SatMode saturation) {
    reg::convertLanes<part, MaskMergeMode::ZEROING, RegTensor<To>, RegTensor<From>>(dst, mask, [&](uint32_t lane) {
        if constexpr (isStoredOnly<To>) {
            return simt::toHiFloat8(reg::get(src, lane), isHybrid, saturation == Reg::SatMode::SAT);
        } else if constexpr (isSame<To, half>) {
            return simt::limited<half>(simt::HiFloat8::decode(reg::get(src, lane).bits));
        } else {
            return simt::HiFloat8::decode(reg::get(src, lane).bits);
        }
    });
}

}  // namespace ascbuild::c_api
