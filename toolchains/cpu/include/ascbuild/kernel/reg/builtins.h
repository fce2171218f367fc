// The device compiler's own spellings of a few calls, which kernels mix with AscendC::Reg.
#pragma once

#include <ascbuild/kernel/reg/arrange.h>
#include <ascbuild/kernel/reg/masks.h>
#include <ascbuild/kernel/reg/transfer.h>

namespace ascbuild::reg {

// A cast between two of these keeps the bits.
template <class T>
struct Register : AscendC::Reg::RegTensor<T> {
    Register() {}
    Register(const AscendC::Reg::RegTensor<T>& other) : AscendC::Reg::RegTensor<T>(other) {}
    template <class Other>
    explicit Register(const AscendC::Reg::RegTensor<Other>& other) {
        this->reg[0] = other.reg[0];
    }
};

struct PostUpdate {};
template <MaskPattern>
struct PatternTag {};
template <AscendC::Reg::MemType, AscendC::Reg::MemType>
struct BarrierTag {};
template <AscendC::Reg::MaskMergeMode>
struct MergeTag {};

}  // namespace ascbuild::reg

namespace AscendC::Reg {
template <class Element>
struct TypeGet {
    using T = ascbuild::reg::Register<Element>;
};
}  // namespace AscendC::Reg

using vector_bool = AscendC::Reg::MaskReg;
using vector_s8 = ascbuild::reg::Register<int8_t>;
using vector_s16 = ascbuild::reg::Register<int16_t>;
using vector_s32 = ascbuild::reg::Register<int32_t>;
using vector_s64 = ascbuild::reg::Register<int64_t>;
using vector_u8 = ascbuild::reg::Register<uint8_t>;
using vector_u16 = ascbuild::reg::Register<uint16_t>;
using vector_u32 = ascbuild::reg::Register<uint32_t>;
using vector_u64 = ascbuild::reg::Register<uint64_t>;
using vector_f16 = ascbuild::reg::Register<half>;
using vector_bf16 = ascbuild::reg::Register<bfloat16_t>;
using vector_f32 = ascbuild::reg::Register<float>;
using vector_hif8 = ascbuild::reg::Register<hifloat8_t>;
using vector_f8e4m3 = ascbuild::reg::Register<fp8_e4m3fn_t>;
using vector_f8e5m2 = ascbuild::reg::Register<fp8_e5m2_t>;
using vector_f8e8m0 = ascbuild::reg::Register<fp8_e8m0_t>;
using vector_s4x2 = ascbuild::reg::Register<int4x2_t>;
using vector_f4e2m1x2 = ascbuild::reg::Register<fp4x2_e2m1_t>;
using vector_f4e1m2x2 = ascbuild::reg::Register<fp4x2_e1m2_t>;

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
