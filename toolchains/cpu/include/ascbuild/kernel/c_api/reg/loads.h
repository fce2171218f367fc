// Loads from UB into registers.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api::exported {

// `page` has the constraints. The rest is the statement that loads from `address`.
#define ASCBUILD_LOADING(name, updating, page, targets, ...)                             \
    template <class T, class U>                                                          \
    void name(ASCBUILD_C_LIST targets, U* src, Offset offset = {}, ASCBUILD_C_SITE) {    \
        const Call call(#name, site);                                                    \
        ASCBUILD_CONSTRAINTS(page, registers)                                            \
        const uint8_t* const address = offset.from(src, sizeof(U));                      \
        __VA_ARGS__;                                                                     \
    }                                                                                    \
    template <class T, class U>                                                          \
    void updating(ASCBUILD_C_LIST targets, U*& src, int32_t offset, ASCBUILD_C_SITE) {   \
        const Call call(#updating, site);                                                \
        ASCBUILD_CONSTRAINTS(page, registers)                                            \
        const uint8_t* const address = c_api::advance(src, offset * int64_t{sizeof(U)}); \
        __VA_ARGS__;                                                                     \
    }
#define ASCBUILD_MODE(b8, b16, b32) \
    byWidth<T>(Reg::LoadDist::DIST_##b8, Reg::LoadDist::DIST_##b16, Reg::LoadDist::DIST_##b32)
#define ASCBUILD_LOADS_AS(name, updating, page, ...)             \
    ASCBUILD_LOADING(name, updating, page, (RegTensor<T> & dst), \
                     reg::load<ASCBUILD_MODE(__VA_ARGS__)>(bitsOf(dst), address, site))
#define ASCBUILD_LOADS(name, ...) ASCBUILD_LOADS_AS(name, name##_postupdate, name, __VA_ARGS__)
// Where an instruction lacks a width, the constraints refuse it, and NORM stands in.
ASCBUILD_LOADS(asc_loadalign, NORM, NORM, NORM)
ASCBUILD_LOADS(asc_loadalign_brc_elem, BRC_B8, BRC_B16, BRC_B32)
ASCBUILD_LOADS(asc_loadalign_brc_datablock, BLK, BLK, BLK)
ASCBUILD_LOADS(asc_loadalign_brc_elem2datablock, NORM, E2B_B16, E2B_B32)
ASCBUILD_LOADS(asc_loadalign_upsample, US_B8, US_B16, NORM)
ASCBUILD_LOADS(asc_loadalign_downsample, DS_B8, DS_B16, NORM)
ASCBUILD_LOADS(asc_loadalign_unpack, UNPACK_B8, UNPACK_B16, UNPACK_B32)
ASCBUILD_LOADS(asc_loadalign_unpack4, UNPACK4_B8, NORM, NORM)
// Their earlier names.
ASCBUILD_LOADS_AS(asc_loadalign_brc, asc_loadalign_brc_postupdate, asc_loadalign_brc_elem, BRC_B8, BRC_B16, BRC_B32)
ASCBUILD_LOADS_AS(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, asc_loadalign_brc_datablock, BLK, BLK, BLK)
ASCBUILD_LOADS_AS(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, asc_loadalign_brc_elem2datablock, NORM,
                  E2B_B16, E2B_B32)
ASCBUILD_LOADS_AS(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, asc_loadalign_unpack4, UNPACK4_B8, NORM,
                  NORM)

ASCBUILD_LOADING(asc_loadalign_deintlv, asc_loadalign_deintlv_postupdate, asc_loadalign_deintlv,
                 (RegTensor<T> & even, RegTensor<T>& odd),
                 reg::loadPair<ASCBUILD_MODE(DINTLV_B8, DINTLV_B16, DINTLV_B32)>(bitsOf(even), bitsOf(odd), address,
                                                                                 site))
#undef ASCBUILD_LOADS
#undef ASCBUILD_LOADS_AS
#undef ASCBUILD_MODE
#undef ASCBUILD_LOADING

// Strides are in blocks. Without an update, the repeat stride is an offset.
template <class T, class U>
void asc_loadalign(RegTensor<T>& dst, U* src, uint16_t blockStride, uint16_t repeatStride, const MaskReg& mask,
                   ASCBUILD_C_SITE) {
    const Call call("asc_loadalign", site);
    ASCBUILD_CONSTRAINTS(asc_loadalign, registers)
    reg::loadBlocks(bitsOf(dst), reg::bytesAt(src, repeatStride * kBlockBytes), blockStride, mask, site);
}

template <class T, class U>
void asc_loadalign_postupdate(RegTensor<T>& dst, U*& src, uint16_t blockStride, uint16_t repeatStride,
                              const MaskReg& mask, ASCBUILD_C_SITE) {
    const Call call("asc_loadalign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_loadalign, registers)
    reg::loadBlocks(bitsOf(dst), c_api::advance(src, repeatStride * kBlockBytes), blockStride, mask, site);
}

// A mask's offset is in bytes.
#define ASCBUILD_MASK_LOADS(name, DIST)                                                     \
    template <Reg::MaskDist dist = Reg::MaskDist::DIST>                                     \
    void name(MaskReg& dst, uint32_t* src, Offset offset = {}, ASCBUILD_C_SITE) {           \
        const Call call(#name, site);                                                       \
        reg::loadMask<dist>(dst, offset.from(src, 1), site);                                \
    }                                                                                       \
    template <Reg::MaskDist dist = Reg::MaskDist::DIST>                                     \
    void name##_postupdate(MaskReg& dst, uint32_t*& src, int32_t offset, ASCBUILD_C_SITE) { \
        const Call call(#name "_postupdate", site);                                         \
        reg::loadMask<dist>(dst, c_api::advance(src, offset), site);                        \
    }
ASCBUILD_MASK_LOADS(asc_loadalign, DIST_NORM)
ASCBUILD_MASK_LOADS(asc_loadalign_upsample, DIST_US)
ASCBUILD_MASK_LOADS(asc_loadalign_downsample, DIST_DS)
#undef ASCBUILD_MASK_LOADS

template <class T, class U>
void asc_load(RegTensor<T>& dst, U* src, ASCBUILD_C_SITE) {
    const Call call("asc_load", site);
    ASCBUILD_CONSTRAINTS(asc_load, registers)
    reg::loadUnaligned(bitsOf(dst), reg::bytesAt(src), site);
}

template <class U>
void asc_loadunalign_pre(UnalignReg& carry, U* src, AddrReg offset = {}) {
    reg::prepare(carry, reg::bytesAt(src, offset.bytes));
}

template <class T, class U>
void asc_loadunalign(RegTensor<T>& dst, UnalignReg& carry, U* src, ASCBUILD_C_SITE) {
    const Call call("asc_loadunalign", site);
    ASCBUILD_CONSTRAINTS(asc_loadunalign, registers)
    reg::goOnLoading(carry, reg::bytesAt(src), kVectorBytes, true, site);
    reg::loadUnaligned(bitsOf(dst), reg::bytesAt(src), site);
}

template <class T, class U>
void asc_loadunalign_postupdate(RegTensor<T>& dst, UnalignReg& carry, U*& src, uint32_t count, ASCBUILD_C_SITE) {
    const Call call("asc_loadunalign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_loadunalign_postupdate, registers)
    reg::goOnLoading(carry, reg::bytesAt(src), count * int64_t{sizeof(U)}, true, site);
    reg::loadUnaligned(bitsOf(dst), c_api::advance(src, count * int64_t{sizeof(U)}), site);
}

template <class T, class U>
void asc_loadunalign_postupdate(RegTensor<T>& dst, UnalignReg& carry, U* src, AddrReg& offset, uint32_t increment,
                                ASCBUILD_C_SITE) {
    const Call call("asc_loadunalign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_loadunalign_postupdate, registers)
    if (increment != 0) {
        unsupported("an increment other than 0 for an address register", site);
    }
    reg::goOnLoading(carry, reg::bytesAt(src, offset.bytes), kVectorBytes, false, site);
    reg::loadUnaligned(bitsOf(dst), reg::bytesAt(src, offset.bytes), site);
}

// Indices are in elements.
template <class T, class U, class Index>
void asc_gather(RegTensor<T>& dst, U* src, const RegTensor<Index>& indices, const MaskReg& mask, ASCBUILD_C_SITE) {
    const Call call("asc_gather", site);
    ASCBUILD_CONSTRAINTS(asc_gather, registers)
    reg::gather(bitsOf(dst), reinterpret_cast<Unsigned<sizeof(U)>*>(src), indices, mask, site);
}

// Offsets are in bytes.
template <class T, class U>
void asc_gather_datablock(RegTensor<T>& dst, U* src, const RegTensor<uint32_t>& offsets,
                          const MaskReg& mask = Reg::CreateMask<uint8_t>(), ASCBUILD_C_SITE) {
    const Call call("asc_gather_datablock", site);
    ASCBUILD_CONSTRAINTS(asc_gather_datablock, registers)
    reg::gatherBlocks(bitsOf(dst), reg::bytesAt(src), offsets, mask, site);
}

}  // namespace ascbuild::c_api::exported
