// The device compiler's own spellings of a few calls, which kernels mix with AscendC::Reg.
#pragma once

#include <ascbuild/kernel/reg/arrange.h>
#include <ascbuild/kernel/reg/masks.h>
#include <ascbuild/kernel/reg/transfer.h>

namespace ascbuild::reg {

struct PostUpdate {};
template <MaskPattern>
struct PatternTag {};
template <AscendC::Reg::MemType, AscendC::Reg::MemType>
struct BarrierTag {};
template <AscendC::Reg::MaskMergeMode>
struct MergeTag {};

}  // namespace ascbuild::reg

using vector_bool = AscendC::Reg::MaskReg;

inline constexpr ascbuild::reg::PostUpdate POST_UPDATE;

#define ASCBUILD_PATTERN(name) inline constexpr ascbuild::reg::PatternTag<AscendC::Reg::MaskPattern::name> PAT_##name;
ASCBUILD_PATTERN(ALL)
ASCBUILD_PATTERN(ALLF)
ASCBUILD_PATTERN(VL1)
ASCBUILD_PATTERN(VL2)
ASCBUILD_PATTERN(VL3)
ASCBUILD_PATTERN(VL4)
ASCBUILD_PATTERN(VL8)
ASCBUILD_PATTERN(VL16)
ASCBUILD_PATTERN(VL32)
ASCBUILD_PATTERN(VL64)
ASCBUILD_PATTERN(VL128)
ASCBUILD_PATTERN(M3)
ASCBUILD_PATTERN(M4)
ASCBUILD_PATTERN(H)
ASCBUILD_PATTERN(Q)
#undef ASCBUILD_PATTERN

#define ASCBUILD_MASKS(bits)                                                  \
    template <class T = uint##bits##_t>                                       \
    vector_bool plt_b##bits(uint32_t& remaining, ascbuild::reg::PostUpdate) { \
        return AscendC::Reg::UpdateMask<T>(remaining);                        \
    }                                                                         \
    template <AscendC::Reg::MaskPattern pattern>                              \
    vector_bool pset_b##bits(ascbuild::reg::PatternTag<pattern>) {            \
        return AscendC::Reg::CreateMask<uint##bits##_t, pattern>();           \
    }
ASCBUILD_MASKS(8)
ASCBUILD_MASKS(16)
ASCBUILD_MASKS(32)
#undef ASCBUILD_MASKS

inline constexpr ascbuild::reg::MergeTag<AscendC::Reg::MaskMergeMode::ZEROING> MODE_ZEROING;
inline constexpr ascbuild::reg::MergeTag<AscendC::Reg::MaskMergeMode::MERGING> MODE_MERGING;

template <class S, class U, AscendC::Reg::MaskMergeMode mode>
void vdup(S& dst, U scalar, vector_bool mask, ascbuild::reg::MergeTag<mode>) {
    AscendC::Reg::Duplicate<typename S::ActualT, mode>(dst, scalar, mask);
}

#define ASCBUILD_BARRIER(name, first, then) \
    inline constexpr ascbuild::reg::BarrierTag<AscendC::Reg::MemType::first, AscendC::Reg::MemType::then> name;
ASCBUILD_BARRIER(VST_VLD, VEC_STORE, VEC_LOAD)
ASCBUILD_BARRIER(VLD_VST, VEC_LOAD, VEC_STORE)
ASCBUILD_BARRIER(VST_VST, VEC_STORE, VEC_STORE)
ASCBUILD_BARRIER(VV_ALL, VEC_ALL, VEC_ALL)
#undef ASCBUILD_BARRIER

template <AscendC::Reg::MemType first, AscendC::Reg::MemType then>
void mem_bar(ascbuild::reg::BarrierTag<first, then>) {
    AscendC::Reg::LocalMemBar<first, then>();
}

// Traits of the toolkit's own casts, which operators borrow: lane zero, and zeros where the mask is off.
namespace AscendC {
#define ASCBUILD_TRAIT(name, saturation, rounding)                                                                    \
    inline constexpr Reg::CastTrait name{Reg::RegLayout::ZERO, Reg::SatMode::saturation, Reg::MaskMergeMode::ZEROING, \
                                         RoundMode::rounding};
ASCBUILD_TRAIT(layoutZMrgZ, UNKNOWN, UNKNOWN)
ASCBUILD_TRAIT(layoutZMrgZRndR, UNKNOWN, CAST_RINT)
ASCBUILD_TRAIT(layoutZMrgZRndA, UNKNOWN, CAST_ROUND)
ASCBUILD_TRAIT(layoutZMrgZRndC, UNKNOWN, CAST_CEIL)
ASCBUILD_TRAIT(layoutZMrgZRndF, UNKNOWN, CAST_FLOOR)
ASCBUILD_TRAIT(layoutZMrgZRndZ, UNKNOWN, CAST_TRUNC)
ASCBUILD_TRAIT(layoutZSatSMrgZ, SAT, UNKNOWN)
ASCBUILD_TRAIT(layoutZSatSMrgZRndA, SAT, CAST_ROUND)
ASCBUILD_TRAIT(layoutZSatSMrgZRndR, SAT, CAST_RINT)
ASCBUILD_TRAIT(LayoutZMrgZRndASatS, SAT, CAST_ROUND)
ASCBUILD_TRAIT(LayoutZMrgZRndRSatS, SAT, CAST_RINT)
ASCBUILD_TRAIT(LayoutZMrgZRndASatNS, NO_SAT, CAST_ROUND)
ASCBUILD_TRAIT(LayoutZMrgZRndRSatNS, NO_SAT, CAST_RINT)
#undef ASCBUILD_TRAIT
}  // namespace AscendC
