// Conversion between element types, and the fused calls that convert.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/narrow_numbers.h>
#include <ascbuild/kernel/reg/registers.h>

namespace ascbuild::reg {

// Where lanes differ in width, each wide lane pairs with one of the narrow lanes that share its bytes, chosen by
// `layout`. The mask selects by the source's lanes.
template <RegLayout layout, MaskMergeMode mode, class To, class From, class Convert>
ASCBUILD_LANE_LOOP void convertLanes(To& target, const MaskReg& mask, Convert convertLane) {
    constexpr uint32_t pairs = smaller(kLanes<To>, kLanes<From>);
    constexpr uint32_t targetGroup = kLanes<To> / pairs;
    constexpr uint32_t sourceGroup = kLanes<From> / pairs;
    constexpr uint32_t chosen = layout == RegLayout::UNKNOWN ? 0 : static_cast<uint32_t>(layout);
    To result = zeros<To>();
    MaskReg active;
    for (ASCBUILD_TURNS(lanes) uint32_t pair = 0; pair < pairs; ++pair) {
        const uint32_t sourceLane = pair * sourceGroup + chosen % sourceGroup;
        set(result, pair * targetGroup + chosen % targetGroup, convertLane(sourceLane));
        words<kVectorBytes / pairs>(active)[pair] = isActive<From>(mask, sourceLane);
    }
    for (int part = 0; part < To::REG_NUM; ++part) {
        blend<kVectorBytes / pairs>(target.reg[part], result.reg[part],
                                    mode == MaskMergeMode::MERGING ? target.reg[part] : kZeros, active);
    }
}

// A call's own SatMode counts only once the kernel has cleared CTRL[60].
template <class To, class From>
bool castSaturates(SatMode mode) {
    const classic::Control& control = classic::control();
    const bool byCall = !control.get(classic::Control::Global);
    if constexpr (isSame<To, float> || (isSame<To, bfloat16_t> && isSame<From, half>)) {
        return false;
    } else if constexpr (isFloating<To> || isFloat8<To> || narrow::isHiFloat8<To>) {
        return byCall ? mode == SatMode::SAT : control.floatsSaturate();
    } else if constexpr (sizeof(To) > sizeof(From) && !isOneOf<From, float, bfloat16_t>) {
        return true;
    } else {
        return byCall ? mode == SatMode::SAT : control.integerCastsSaturate();
    }
}

template <RegLayout layout, MaskMergeMode mode, Rounding rounding, bool saturate, class To, class From>
void castLanes(To& target, const From& source, const MaskReg& mask) {
    convertLanes<layout, mode, To, From>(
        target, mask, [&](uint32_t lane) { return convert<Element<To>>(get(source, lane), rounding, saturate); });
}

// Two lanes of 16 bits go with one byte of 4-bit numbers.
template <RegLayout layout, MaskMergeMode mode, class To, class From>
void castNarrow(To& target, const From& source, const MaskReg& mask, AscendC::RoundMode rounding, bool saturates) {
    using E = Element<To>;
    using F = Element<From>;
    using Pairs = RegTensor<uint32_t>;
    if constexpr (narrow::isPaired<E>) {
        convertLanes<layout, mode, To, Pairs>(target, mask, [&](uint32_t lane) {
            const narrow::Pair<F> pair{get(source, 2 * lane), get(source, 2 * lane + 1)};
            return bitCast<E>(narrow::pack<E>(pair, roundingOf(rounding), saturates));
        });
    } else if constexpr (narrow::isPaired<F>) {
        convertLanes<layout, mode, Pairs, From>(reinterpret_cast<Pairs&>(target), mask, [&](uint32_t lane) {
            return bitCast<uint32_t>(narrow::unpack<E, F>(get(source, lane).bits));
        });
    } else {
        convertLanes<layout, mode, To, From>(target, mask, [&](uint32_t lane) {
            return narrow::convertByte<E>(get(source, lane), rounding, saturates);
        });
    }
}

}  // namespace ascbuild::reg

namespace AscendC::Reg {

template <class T = DefaultType, class U = DefaultType, ascbuild::Settings<CastTrait> given = castTrait, class S,
          class V>
void Cast(S& dst, V& src, MaskReg& mask, ascbuild::Site site = ascbuild::Site::here()) {
    using F = typename V::ActualT;
    constexpr CastTrait trait = ascbuild::settingsOf<CastTrait, given>;
    ASCBUILD_REGISTER_CALL(Cast, any, S)
    constexpr Rounding rounding = roundingOf(trait.roundMode);
    if constexpr (isStoredOnly<E> || isStoredOnly<F>) {
        // Kernels name any other pair in branches that they never take. One that is taken has stopped above.
        if constexpr (narrow::converts<E, F>) {
            reg::castNarrow<trait.layoutMode, trait.mrgMode>(dst, src, mask, trait.roundMode,
                                                             reg::castSaturates<E, F>(trait.satMode));
        }
    } else if (reg::castSaturates<E, F>(trait.satMode)) {
        reg::castLanes<trait.layoutMode, trait.mrgMode, rounding, true>(dst, src, mask);
    } else {
        reg::castLanes<trait.layoutMode, trait.mrgMode, rounding, false>(dst, src, mask);
    }
}

template <class T = DefaultType, RoundMode roundMode = RoundMode::CAST_NONE,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S>
void Truncate(S& dst, S& src, MaskReg& mask) {
    ASCBUILD_REGISTER_CALL(Truncate, any, S)
    reg::apply<mode>(dst, mask, [](auto value) { return roundToWhole(value, roundingOf(roundMode)); }, src);
}

#define ASCBUILD_FUSED_CASTS(Difference, Product)                                                                      \
    template <class T = DefaultType, class U = DefaultType, RegLayout layout = RegLayout::ZERO,                        \
              MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>                                           \
    void Difference(S& dst, V& src0, V& src1, MaskReg& mask, ascbuild::Site site = ascbuild::Site::here()) {           \
        using F = typename V::ActualT;                                                                                 \
        ASCBUILD_REGISTER_CALL(ExpSub, any, S)                                                                         \
        reg::convertLanes<layout, mode, S, V>(dst, mask, [&](uint32_t lane) {                                          \
            return instruction::Exp{}(static_cast<float>(reg::get(src0, lane)) -                                       \
                                      static_cast<float>(reg::get(src1, lane)));                                       \
        });                                                                                                            \
    }                                                                                                                  \
    template <class T = DefaultType, class U = DefaultType, class Scalar, RegLayout layout = RegLayout::ZERO, class S, \
              class V>                                                                                                 \
    void Product(S& dst, V& src0, Scalar src1, MaskReg& mask, ascbuild::Site site = ascbuild::Site::here()) {          \
        using F = typename V::ActualT;                                                                                 \
        ASCBUILD_REGISTER_CALL(MulsCast, any, S)                                                                       \
        reg::convertLanes<layout, MaskMergeMode::ZEROING, S, V>(dst, mask, [&](uint32_t lane) {                        \
            return convert<half>(reg::get(src0, lane) * src1, Rounding::NearestAway, false);                           \
        });                                                                                                            \
    }
ASCBUILD_FUSED_CASTS(ExpSub, MulsCast)
ASCBUILD_FUSED_CASTS(FusedExpSub, FusedMulsCast)
#undef ASCBUILD_FUSED_CASTS

}  // namespace AscendC::Reg
