// Making masks, and computing with them.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api::exported {

#define ASCBUILD_PAIRS(name, Call, bits)                                                                           \
    template <class T = uint##bits##_t>                                                                            \
    void name##_b##bits(MaskReg& dst0, MaskReg& dst1, const MaskReg& src0, const MaskReg& src1, ASCBUILD_C_SITE) { \
        ASCBUILD_CONSTRAINTS(name, masks)                                                                          \
        Reg::Call<T>(dst0, dst1, lvalue(src0), lvalue(src1));                                                      \
    }
#define ASCBUILD_MASKS(bits)                                    \
    template <Reg::MaskPattern pattern>                         \
    MaskReg asc_create_mask_b##bits(reg::PatternTag<pattern>) { \
        return Reg::CreateMask<uint##bits##_t, pattern>();      \
    }                                                           \
    template <class T = uint##bits##_t>                         \
    MaskReg asc_update_mask_b##bits(uint32_t& remaining) {      \
        return Reg::UpdateMask<T>(remaining);                   \
    }                                                           \
    ASCBUILD_PAIRS(asc_intlv, Interleave, bits)                 \
    ASCBUILD_PAIRS(asc_deintlv, DeInterleave, bits)
ASCBUILD_MASKS(8)
ASCBUILD_MASKS(16)
ASCBUILD_MASKS(32)
#undef ASCBUILD_MASKS
#undef ASCBUILD_PAIRS

template <class T = uint16_t>
MaskReg asc_get_mask_spr_b16() {
    return Reg::MoveMask<T>();
}
template <class T = uint32_t>
MaskReg asc_get_mask_spr_b32() {
    return Reg::MoveMask<T>();
}

#define ASCBUILD_LOGIC(name, Call)                                                                  \
    inline void name(MaskReg& dst, const MaskReg& src0, const MaskReg& src1, const MaskReg& mask) { \
        Reg::Call(dst, lvalue(src0), lvalue(src1), lvalue(mask));                                   \
    }
ASCBUILD_LOGIC(asc_and, And)
ASCBUILD_LOGIC(asc_or, Or)
ASCBUILD_LOGIC(asc_xor, Xor)
ASCBUILD_LOGIC(asc_select, Select)
#undef ASCBUILD_LOGIC

inline void asc_not(MaskReg& dst, const MaskReg& src, const MaskReg& mask) { Reg::Not(dst, lvalue(src), lvalue(mask)); }
inline void asc_copy(MaskReg& dst, const MaskReg& src, const MaskReg& mask) {
    Reg::Move(dst, lvalue(src), lvalue(mask));
}
inline void asc_copy(MaskReg& dst, const MaskReg& src) { dst = src; }

// The register's bits, with one for each of its own lanes, make so many masks. `part` chooses among them.
template <class T>
void asc_copy(MaskReg& dst, const RegTensor<T>& src, int16_t part, ASCBUILD_C_SITE) {
    ASCBUILD_CONSTRAINTS(asc_copy, part)
    reg::noteComputation();
    dst = reg::spreadBits<sizeof(T)>(src.reg[0].bytes + part * (kVectorBytes / sizeof(T) / 8));
}

#define ASCBUILD_HALF(name, Call, PART)             \
    template <HighLowPart part = HighLowPart::PART> \
    void name(MaskReg& dst, const MaskReg& src) {   \
        Reg::Call<part>(dst, lvalue(src));          \
    }
ASCBUILD_HALF(asc_pack_to_low, Pack, LOWEST)
ASCBUILD_HALF(asc_pack_to_high, Pack, HIGHEST)
ASCBUILD_HALF(asc_pack, Pack, LOWEST)
ASCBUILD_HALF(asc_pack_v2, Pack, HIGHEST)
ASCBUILD_HALF(asc_unpack_lower, UnPack, LOWEST)
ASCBUILD_HALF(asc_unpack_upper, UnPack, HIGHEST)
#undef ASCBUILD_HALF

}  // namespace ascbuild::c_api::exported
