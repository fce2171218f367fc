// What becomes of a sum on its way out of L0C.
#pragma once

#include <ascbuild/kernel/cube/params.h>
#include <ascbuild/kernel/math/small_floats.h>

namespace ascbuild::cube {

constexpr bool isByColumn(QuantMode_t mode) {
    return mode == VREQ8 || mode == VDEQF16 || mode == VQF322B8_PRE || mode == VQF322HIF8_PRE ||
           mode == VQF322HIF8_PRE_HYBRID || mode == VQF322FP8_PRE || mode == VQF322F32_PRE || mode == VQF322F16_PRE ||
           mode == VQF322BF16_PRE || mode == VQS322BF16_PRE;
}

constexpr bool isScaled(QuantMode_t mode) { return mode != NoQuant && mode != F322F16 && mode != F322BF16; }

// Whether this SoC has the mode, and it leads from `Sum` to `To`.
template <class To, class Sum>
constexpr bool converts(QuantMode_t mode) {
    constexpr bool isByte = isOneOf<To, int8_t, uint8_t>, is950 = classic::kIs950;
    constexpr bool isFloat = isSame<Sum, float>, isInt = isSame<Sum, int32_t>;
    // Each mode with one parameter follows its twin.
    switch (mode + isByColumn(mode)) {
        case NoQuant:
            return isSame<To, Sum> && (isFloat || isInt);
        case F322F16:
            return isFloat && isSame<To, half>;
        case F322BF16:
            return isFloat && isSame<To, bfloat16_t>;
        case DEQF16:
            return isInt && isSame<To, half>;
        case REQ8:
            return isInt && isByte;
        case QF322B8_PRE:
            return isFloat && isByte;
        case QS322BF16_PRE:
            return is950 && isInt && isSame<To, bfloat16_t>;
        case QF322F16_PRE:
            return is950 && isFloat && isSame<To, half>;
        case QF322BF16_PRE:
            return is950 && isFloat && isSame<To, bfloat16_t>;
        case QF322F32_PRE:
            return is950 && isFloat && isSame<To, float>;
        case QF322FP8_PRE:
            return is950 && isFloat && isSame<To, Float8<FloatFormat<4, 3, false>>>;
        case QF322HIF8_PRE:
        case QF322HIF8_PRE_HYBRID:
            return is950 && isFloat && math::isHiFloat8<To>;
        default:
            return false;
    }
}

template <class To>
To narrowed(float value, bool saturates, [[maybe_unused]] bool isHybrid = false) {
    if constexpr (math::isHiFloat8<To>) {
#if __NPU_ARCH__ == 3510
        return bitCast<To>(static_cast<uint8_t>(
            simt::HiFloat8::encode(value, isHybrid ? simt::hybridThreshold(value) : 0.5f, saturates)));
#endif
    } else {
        return saturates ? bitCast<To>(FormatOf<To>::type::encode(toExact(value), Rounding::NearestEven, true))
                         : To(value);
    }
}

// The parameter has a factor in bits 13 to 31, a shift in 32 to 35 that bit 36 turns on, an offset in 37 to 45, and in
// bit 46 whether a byte is signed.
template <class To, class Sum>
To quantized(Sum sum, uint64_t parameter, bool relu, bool saturates = false, bool isHybrid = false) {
    if constexpr (isSame<Sum, int32_t> && !classic::kIs950) {
        if (parameter >> 36 & 1) {
            sum = smaller(larger(sum >> ((parameter >> 32 & 0xF) + 1), -32768), 32767);
        }
    }
    const float factor = bitCast<float>(static_cast<uint32_t>(parameter & 0xFFFFE000));
    const float value = relu && sum < 0 ? 0.0f : static_cast<float>(sum) * factor;
    if constexpr (isInteger<To>) {
        const int32_t offset = static_cast<int32_t>(parameter >> 37 << 23) >> 23;
        const int32_t whole = value == value ? __builtin_rintf(smaller(larger(value, -256.0f), 255.0f)) : 0;
        const int32_t lowest = parameter >> 46 & 1 ? -128 : 0;
        return static_cast<To>(smaller(larger(whole + offset, lowest), lowest + 255));
    } else {
        // From integers, half has no infinity.
        return narrowed<To>(value, saturates || (isSame<Sum, int32_t> && isSame<To, half>), isHybrid);
    }
}

struct Conversion {
    QuantMode_t mode = NoQuant;
    bool relu = false;
    uint64_t parameter = 0;
    // One for each column, if the mode says so.
    const uint64_t* parameters = nullptr;
    bool saturates = false;
};

// So many sums of one row, from that column on.
template <class To, class Sum>
[[gnu::flatten]] void convert(uint8_t* to, const uint8_t* from, uint32_t count, uint32_t column,
                              const Conversion& how) {
    const bool scales = isScaled(how.mode), isHybrid = how.mode + isByColumn(how.mode) == QF322HIF8_PRE_HYBRID;
    for (uint32_t i = 0; i < count; ++i) {
        const Sum sum = reinterpret_cast<const Sum*>(from)[i], kept = how.relu && sum < 0 ? 0 : sum;
        To& result = reinterpret_cast<To*>(to)[i];
        if (scales) {
            const uint64_t parameter = how.parameters ? how.parameters[column + i] : how.parameter;
            result = quantized<To>(sum, parameter, how.relu, how.saturates, isHybrid);
        } else if constexpr (isSame<To, Sum>) {
            result = kept;
        } else if constexpr (isFloat16<To>) {
            result = narrowed<To>(kept, how.saturates);
        }
    }
}

}  // namespace ascbuild::cube
