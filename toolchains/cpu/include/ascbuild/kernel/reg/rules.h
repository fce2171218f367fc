// The terms in which toolchains/cpu/constraints/registers.toml states its conditions.
#pragma once

#include <ascbuild/kernel/constraints/registers.h>
#include <ascbuild/kernel/narrow_numbers.h>
#include <ascbuild/kernel/reg/modes.h>

// Opens a register-level call whose destination has the type `Register`.
#define ASCBUILD_REGISTER_CALL(Name, form, Register) \
    using namespace ascbuild;                        \
    using namespace ascbuild::reg;                   \
    using E = typename Register::ActualT;            \
    ASCBUILD_CONSTRAINTS(Reg_##Name, form)

namespace ascbuild::reg {

using namespace AscendC::Reg;

template <class Named, class T>
inline constexpr bool names = isOneOf<Named, DefaultType, T, const T, volatile T>;

template <class T>
inline constexpr bool isNumber = isSignedInteger<T> || isUnsignedInteger<T> || isOneOf<T, half, bfloat16_t, float>;
template <class T>
inline constexpr bool isWideNumber = isNumber<T> && sizeof(T) >= 2;
template <class T>
inline constexpr bool isComplex = isOneOf<T, complex32, complex64>;

template <class T>
using SumOf = Conditional<isSame<T, int16_t>, int32_t, Conditional<isSame<T, uint16_t>, uint32_t, T>>;

template <class Index, class T>
inline constexpr bool indexes = sizeof(T) <= 2   ? isSame<Index, uint16_t>
                                : sizeof(T) == 4 ? isSame<Index, uint32_t>
                                                 : isOneOf<Index, uint32_t, uint64_t>;

// The numpy backend has no addresses to compare.
template <class A, class B>
bool areDistinct([[maybe_unused]] const A& a, [[maybe_unused]] const B& b) {
#ifdef ASCBUILD_INTERPRETED
    return true;
#else
    return static_cast<const void*>(&a) != &b;
#endif
}

// A `mode` argument is a MaskMergeMode, or points at one of the *SpecificMode structs.
constexpr MaskMergeMode mergeModeOf(MaskMergeMode mode) { return mode; }
template <class Specific>
constexpr MaskMergeMode mergeModeOf(const Specific* mode) {
    return mode->mrgMode;
}

template <class T>
constexpr bool hasAlgorithm(MaskMergeMode) {
    return true;
}
template <class T>
constexpr bool hasAlgorithm(const DivSpecificMode* mode) {
    using AscendC::DivAlgo;
    const bool isExact = mode->precisionMode || mode->algo == DivAlgo::PRECISION_0ULP_FTZ_TRUE;
    return mode->algo == DivAlgo::PRECISION_0ULP_FTZ_FALSE ? isSame<T, float>
           : isExact                                       ? isOneOf<T, float, complex64>
                     : mode->algo != DivAlgo::PRECISION_1ULP_FTZ_FALSE || isOneOf<T, half, float>;
}
template <class T>
constexpr bool hasAlgorithm(const SqrtSpecificMode* mode) {
    return isSame<T, float> || !(mode->precisionMode || mode->algo == AscendC::SqrtAlgo::PRECISION_0ULP_FTZ_FALSE);
}

constexpr bool isForPair(LoadDist dist) { return dist >= LoadDist::DIST_DINTLV_B8; }
constexpr bool isForPair(StoreDist dist) { return dist >= StoreDist::DIST_INTLV_B8; }

constexpr bool isBarrier(MemType first, MemType then) {
    const auto either = [=](MemType type) { return first == type || then == type; };
    if (either(MemType::VEC_ALL) || either(MemType::SCALAR_ALL)) {
        return either(MemType::VEC_ALL) && first >= MemType::VEC_ALL && then >= MemType::VEC_ALL;
    }
    return either(MemType::VEC_STORE) || (either(MemType::VEC_LOAD) && either(MemType::SCALAR_STORE));
}

template <class To, class From>
inline constexpr bool converts =
    narrow::converts<To, From> || (isSame<From, int8_t> && isOneOf<To, int16_t, int32_t, half>) ||
    (isSame<From, uint8_t> && isOneOf<To, uint16_t, uint32_t, half>) || (isFloat8<From> && isSame<To, float>) ||
    (isSame<From, int16_t> && isOneOf<To, uint8_t, int32_t, uint32_t, half, float>) ||
    (isSame<From, uint16_t> && isOneOf<To, uint8_t, uint32_t>) ||
    (isSame<From, half> && isOneOf<To, int8_t, uint8_t, int16_t, int32_t, bfloat16_t, float>) ||
    (isSame<From, bfloat16_t> && isOneOf<To, int32_t, half, float>) ||
    (isSame<From, int32_t> && isOneOf<To, uint8_t, int16_t, uint16_t, int64_t, float>) ||
    (isSame<From, uint32_t> && isOneOf<To, uint8_t, int16_t, uint16_t>) ||
    (isSame<From, float> && (isFloat8<To> || isOneOf<To, int16_t, int32_t, int64_t, half, bfloat16_t>)) ||
    (isSame<From, int64_t> && isOneOf<To, int32_t, float>);

template <class To, class From>
constexpr bool hasLayout(RegLayout layout) {
    using T = typename To::ActualT;
    using U = typename From::ActualT;
    constexpr int to = sizeof(T) / To::REG_NUM << narrow::isPaired<U>;
    constexpr int from = sizeof(U) / From::REG_NUM << narrow::isPaired<T>;
    if (to == from || ((isStoredOnly<T> || isStoredOnly<U>) && !converts<T, U>)) {
        return true;
    }
    return static_cast<int>(layout) < larger(to, from) / smaller(to, from) &&
           (layout != RegLayout::UNKNOWN || !converts<T, U>);
}

constexpr bool isPlainRounding(AscendC::RoundMode mode) {
    using Mode = AscendC::RoundMode;
    return mode == Mode::CAST_RINT || mode == Mode::CAST_ROUND || mode == Mode::CAST_FLOOR || mode == Mode::CAST_CEIL ||
           mode == Mode::CAST_TRUNC;
}

// A conversion that is always exact ignores the mode. For a few others, the toolkit takes CAST_NONE as CAST_RINT.
template <class To, class From>
constexpr bool hasRounding(AscendC::RoundMode mode) {
    using Mode = AscendC::RoundMode;
    constexpr bool isExact = isInteger<To> ? isInteger<From> : sizeof(To) > sizeof(From);
    if (isExact || isStoredOnly<From> || narrow::isExponent<To> || (narrow::isInt4<To> && isInteger<From>)) {
        return true;
    }
    if (narrow::isHiFloat8<To>) {
        return mode == Mode::CAST_ROUND || mode == Mode::CAST_HYBRID;
    }
    if (isFloat8<To>) {
        return mode == Mode::CAST_RINT;
    }
    constexpr bool narrowsFloat = isSame<To, half> && isSame<From, float>;
    constexpr bool takesNone = narrowsFloat || sizeof(To) == 1 || (isInteger<From> && sizeof(To) == sizeof(From));
    return isPlainRounding(mode) || (mode == Mode::CAST_ODD && narrowsFloat) || (mode == Mode::CAST_NONE && takesNone);
}

}  // namespace ascbuild::reg
