// Filling registers, and moving lanes within and between them.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api::exported {

template <class T>
void asc_duplicate_scalar(RegTensor<T>& dst, NoDeduce<T> value) {
    ASCBUILD_CONSTRAINTS(asc_duplicate_scalar, registers)
    reg::noteComputation();
    dst = reg::broadcast<RegTensor<T>>(value);
}

template <class T>
void asc_duplicate_scalar(RegTensor<T>& dst, NoDeduce<T> value, const MaskReg& mask) {
    ASCBUILD_CONSTRAINTS(asc_duplicate_scalar, registers)
    reg::merge<MaskMergeMode::ZEROING>(dst, reg::broadcast<RegTensor<T>>(value), mask);
}

template <class T>
void asc_duplicate(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask) {
    ASCBUILD_CONSTRAINTS(asc_duplicate, registers)
    Reg::Duplicate(bitsOf(dst), bitsOf(src), lvalue(mask));
}

// The value is the lowest in either order.
template <class T>
void asc_arange(RegTensor<T>& dst, NoDeduce<T> value) {
    ASCBUILD_CONSTRAINTS(asc_arange, registers)
    Reg::Arange<T, Reg::IndexOrder::INCREASE_ORDER>(dst, value);
}
template <class T>
void asc_arange_descend(RegTensor<T>& dst, NoDeduce<T> value) {
    ASCBUILD_CONSTRAINTS(asc_arange, registers)
    Reg::Arange<T, Reg::IndexOrder::DECREASE_ORDER>(dst, value);
}

// Unlike any other call, it keeps the lanes that the mask leaves out.
template <class T>
void asc_copy(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask) {
    ASCBUILD_CONSTRAINTS(asc_copy, registers)
    reg::merge<MaskMergeMode::MERGING>(dst, src, mask);
}

#define ASCBUILD_HALF(name, page, Call, PART)                 \
    template <class T, class U>                               \
    void name(RegTensor<T>& dst, const RegTensor<U>& src) {   \
        ASCBUILD_CONSTRAINTS(page, registers)                 \
        Reg::Call<T, U, HighLowPart::PART>(dst, lvalue(src)); \
    }
ASCBUILD_HALF(asc_pack_to_low, asc_pack_to_low, Pack, LOWEST)
ASCBUILD_HALF(asc_pack_to_high, asc_pack_to_high, Pack, HIGHEST)
ASCBUILD_HALF(asc_pack, asc_pack, Pack, LOWEST)
ASCBUILD_HALF(asc_pack_v2, asc_pack, Pack, HIGHEST)
ASCBUILD_HALF(asc_unpack_lower, asc_unpack, UnPack, LOWEST)
ASCBUILD_HALF(asc_unpack_upper, asc_unpack, UnPack, HIGHEST)
#undef ASCBUILD_HALF

#define ASCBUILD_PAIRS(name, Call)                                                                        \
    template <class T>                                                                                    \
    void name(RegTensor<T>& dst0, RegTensor<T>& dst1, const RegTensor<T>& src0, const RegTensor<T>& src1, \
              ASCBUILD_C_SITE) {                                                                          \
        ASCBUILD_CONSTRAINTS(name, registers)                                                             \
        Reg::Call(bitsOf(dst0), bitsOf(dst1), bitsOf(src0), bitsOf(src1), site);                          \
    }
ASCBUILD_PAIRS(asc_intlv, Interleave)
ASCBUILD_PAIRS(asc_deintlv, DeInterleave)
#undef ASCBUILD_PAIRS

// An index past the last lane wraps around.
template <class T, class Index>
void asc_gather(RegTensor<T>& dst, const RegTensor<T>& src, const RegTensor<Index>& indices) {
    ASCBUILD_CONSTRAINTS(asc_gather, lanes)
    Reg::Gather(bitsOf(dst), bitsOf(src), lvalue(indices));
}

#define ASCBUILD_SQUEEZE(name, page, MODE)                                                                  \
    template <class T>                                                                                      \
    void name(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask, ASCBUILD_C_SITE) {           \
        const Call call(#name, site);                                                                       \
        ASCBUILD_CONSTRAINTS(page, registers)                                                               \
        Reg::Squeeze<DefaultType, Reg::GatherMaskMode::MODE>(bitsOf(dst), bitsOf(src), lvalue(mask), site); \
    }
ASCBUILD_SQUEEZE(asc_squeeze, asc_squeeze, NO_STORE_REG)
ASCBUILD_SQUEEZE(asc_squeeze_with_status, asc_squeeze_with_status, STORE_REG)
ASCBUILD_SQUEEZE(asc_squeeze_v2, asc_squeeze_with_status, STORE_REG)
#undef ASCBUILD_SQUEEZE

template <class T>
void asc_unsqueeze(RegTensor<T>& dst, const MaskReg& mask) {
    ASCBUILD_CONSTRAINTS(asc_unsqueeze, registers)
    Reg::Unsqueeze(dst, lvalue(mask));
}

}  // namespace ascbuild::c_api::exported
