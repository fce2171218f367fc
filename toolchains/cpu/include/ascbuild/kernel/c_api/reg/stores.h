// Stores from registers to UB, and the barrier between loads and stores.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api {

using Reg::StoreDist;

template <class T>
inline constexpr StoreDist kPacking = sizeof(T) == 2   ? StoreDist::DIST_PACK_B16
                                      : sizeof(T) == 4 ? StoreDist::DIST_PACK_B32
                                                       : StoreDist::DIST_PACK_B64;
template <class T>
inline constexpr StoreDist kFirstOnly =
    byWidth<T>(StoreDist::DIST_FIRST_ELEMENT_B8, StoreDist::DIST_FIRST_ELEMENT_B16, StoreDist::DIST_FIRST_ELEMENT_B32);
template <class T>
inline constexpr StoreDist kInterleaving =
    byWidth<T>(StoreDist::DIST_INTLV_B8, StoreDist::DIST_INTLV_B16, StoreDist::DIST_INTLV_B32);

namespace exported {

// `page` has the constraints.
#define ASCBUILD_STORES_AS(name, updating, page, mode)                                                      \
    template <class U, class T>                                                                             \
    void name(U* dst, const RegTensor<T>& src, Offset offset, const MaskReg& mask, ASCBUILD_C_SITE) {       \
        const Call call(#name, site);                                                                       \
        ASCBUILD_CONSTRAINTS(page, registers)                                                               \
        reg::store<mode>(offset.from(dst, sizeof(U)), bitsOf(src), mask, site);                             \
    }                                                                                                       \
    template <class U, class T>                                                                             \
    void name(U* dst, const RegTensor<T>& src, const MaskReg& mask, ASCBUILD_C_SITE) {                      \
        exported::name(dst, src, Offset{}, mask, site);                                                     \
    }                                                                                                       \
    template <class U, class T>                                                                             \
    void updating(U*& dst, const RegTensor<T>& src, int32_t offset, const MaskReg& mask, ASCBUILD_C_SITE) { \
        const Call call(#updating, site);                                                                   \
        ASCBUILD_CONSTRAINTS(page, registers)                                                               \
        reg::store<mode>(c_api::advance(dst, offset * int64_t{sizeof(U)}), bitsOf(src), mask, site);        \
    }
#define ASCBUILD_STORES(name, mode) ASCBUILD_STORES_AS(name, name##_postupdate, name, mode)
ASCBUILD_STORES(asc_storealign, StoreDist::DIST_NORM)
ASCBUILD_STORES(asc_storealign_pack, kPacking<T>)
ASCBUILD_STORES(asc_storealign_pack_quarter, StoreDist::DIST_PACK4_B32)
// Its earlier names.
ASCBUILD_STORES_AS(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, asc_storealign_pack_quarter,
                   StoreDist::DIST_PACK4_B32)
#undef ASCBUILD_STORES
#undef ASCBUILD_STORES_AS

template <class U, class T>
void asc_storealign_1st(U* dst, const RegTensor<T>& src, Offset offset = {}, ASCBUILD_C_SITE) {
    const Call call("asc_storealign_1st", site);
    ASCBUILD_CONSTRAINTS(asc_storealign_1st, registers)
    reg::store<kFirstOnly<T>>(offset.from(dst, sizeof(U)), bitsOf(src), {}, site);
}

template <class U, class T>
void asc_storealign_1st_postupdate(U*& dst, const RegTensor<T>& src, int32_t offset, ASCBUILD_C_SITE) {
    const Call call("asc_storealign_1st_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_storealign_1st, registers)
    reg::store<kFirstOnly<T>>(c_api::advance(dst, offset * int64_t{sizeof(U)}), bitsOf(src), {}, site);
}

template <class U, class T>
void asc_storealign_intlv(U* dst, const RegTensor<T>& even, const RegTensor<T>& odd, Offset offset = {},
                          ASCBUILD_C_SITE) {
    const Call call("asc_storealign_intlv", site);
    ASCBUILD_CONSTRAINTS(asc_storealign_intlv, registers)
    reg::storePair<kInterleaving<T>>(offset.from(dst, sizeof(U)), bitsOf(even), bitsOf(odd), site);
}

// Strides are in blocks. Without an update, the repeat stride is an offset.
template <class U, class T>
void asc_storealign(U* dst, const RegTensor<T>& src, uint16_t blockStride, uint16_t repeatStride, const MaskReg& mask,
                    ASCBUILD_C_SITE) {
    const Call call("asc_storealign", site);
    ASCBUILD_CONSTRAINTS(asc_storealign, registers)
    reg::storeBlocks(reg::bytesAt(dst, repeatStride * kBlockBytes), bitsOf(src), blockStride, mask, site);
}

template <class U, class T>
void asc_storealign_postupdate(U*& dst, const RegTensor<T>& src, uint16_t blockStride, uint16_t repeatStride,
                               const MaskReg& mask, ASCBUILD_C_SITE) {
    const Call call("asc_storealign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_storealign, registers)
    reg::storeBlocks(c_api::advance(dst, repeatStride * kBlockBytes), bitsOf(src), blockStride, mask, site);
}

// A mask's offset is in bytes.
#define ASCBUILD_MASK_STORES(name, DIST)                                                   \
    template <class U>                                                                     \
    void name(U* dst, const MaskReg& src, Offset offset = {}, ASCBUILD_C_SITE) {           \
        const Call call(#name, site);                                                      \
        ASCBUILD_CONSTRAINTS(name, masks)                                                  \
        reg::storeMask<Reg::MaskDist::DIST>(offset.from(dst, 1), src, site);               \
    }                                                                                      \
    template <class U>                                                                     \
    void name##_postupdate(U*& dst, const MaskReg& src, int32_t offset, ASCBUILD_C_SITE) { \
        const Call call(#name "_postupdate", site);                                        \
        ASCBUILD_CONSTRAINTS(name, masks)                                                  \
        reg::storeMask<Reg::MaskDist::DIST>(c_api::advance(dst, offset), src, site);       \
    }
ASCBUILD_MASK_STORES(asc_storealign, DIST_NORM)
ASCBUILD_MASK_STORES(asc_storealign_pack, DIST_PACK)
#undef ASCBUILD_MASK_STORES

template <class U, class T>
void asc_store(U* dst, const RegTensor<T>& src, uint32_t count = kVectorBytes / sizeof(T), ASCBUILD_C_SITE) {
    const Call call("asc_store", site);
    ASCBUILD_CONSTRAINTS(asc_store, registers)
    Reg::Store(reinterpret_cast<Unsigned<sizeof(U)>*>(dst), bitsOf(src), count, site);
}

template <class U, class T>
void asc_storeunalign(U* dst, UnalignReg& carry, const RegTensor<T>& src, uint32_t count, ASCBUILD_C_SITE) {
    const Call call("asc_storeunalign", site);
    ASCBUILD_CONSTRAINTS(asc_storeunalign, registers)
    reg::storeUnaligned(reg::bytesAt(dst), bitsOf(src), count * sizeof(U), carry, site);
}

template <class U, class T>
void asc_storeunalign_postupdate(U*& dst, UnalignReg& carry, const RegTensor<T>& src, uint32_t count, ASCBUILD_C_SITE) {
    const Call call("asc_storeunalign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_storeunalign_postupdate, registers)
    reg::storeUnaligned(c_api::advance(dst, count * sizeof(U)), bitsOf(src), count * sizeof(U), carry, site);
}

template <class U, class T>
void asc_storeunalign_postupdate(U* dst, UnalignReg& carry, const RegTensor<T>& src, AddrReg& offset, ASCBUILD_C_SITE) {
    const Call call("asc_storeunalign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_storeunalign_postupdate, registers)
    auto* words = reinterpret_cast<Unsigned<sizeof(U)>*>(dst);
    Reg::StoreUnAlign(words, bitsOf(src), carry, offset, site);
}

// Appends what asc_squeeze_with_status has kept.
template <class U, class T>
void asc_storeunalign_postupdate(U* dst, UnalignReg& carry, const RegTensor<T>& src, ASCBUILD_C_SITE) {
    const Call call("asc_storeunalign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_storeunalign_postupdate, registers)
    Reg::StoreUnAlign(reinterpret_cast<Unsigned<sizeof(U)>*>(dst), bitsOf(src), carry, site);
}

// One bit for each lane of U.
template <class U>
void asc_storeunalign_postupdate(U*& dst, UnalignReg& carry, const MaskReg& src, ASCBUILD_C_SITE) {
    const Call call("asc_storeunalign_postupdate", site);
    ASCBUILD_CONSTRAINTS(asc_storeunalign_postupdate, masks)
    // The instruction has no form for bytes, so the toolkit gives it their pointer as one to words.
    using Word = Conditional<sizeof(U) == 1, uint32_t, U>;
    Reg::StoreUnAlign(reinterpret_cast<Word*&>(dst), lvalue(src), carry, site);
}

template <class U>
void asc_storeunalign_post(U*, const UnalignReg& carry, Offset = {}, ASCBUILD_C_SITE) {
    const Call call("asc_storeunalign_post", site);
    reg::finishStores(lvalue(carry), site);
}

template <class U>
void asc_storeunalign_post_postupdate(U*& dst, const UnalignReg& carry, int32_t offset, ASCBUILD_C_SITE) {
    const Call call("asc_storeunalign_post_postupdate", site);
    reg::finishStores(lvalue(carry), site);
    c_api::advance(dst, offset * int64_t{sizeof(U)});
}

template <class T, class Index>
void asc_scatter(T* dst, const RegTensor<T>& src, const RegTensor<Index>& indices, const MaskReg& mask,
                 ASCBUILD_C_SITE) {
    const Call call("asc_scatter", site);
    ASCBUILD_CONSTRAINTS(asc_scatter, registers)
    reg::scatter(reinterpret_cast<Unsigned<sizeof(T)>*>(dst), bitsOf(src), indices, mask, site);
}

// Its earlier order of parameters.
template <class T, class Index>
void asc_scatter(const RegTensor<T>& src, T* dst, const RegTensor<Index>& indices, const MaskReg& mask,
                 ASCBUILD_C_SITE) {
    exported::asc_scatter(dst, src, indices, mask, site);
}

// Scalar accesses in a vector function are in order here, so a barrier between two of them tells the checker nothing.
template <Reg::MemType first, Reg::MemType then>
void asc_mem_bar(reg::BarrierTag<first, then>) {
    if constexpr (reg::isBarrier(first, then)) {
        Reg::LocalMemBar<first, then>();
    }
}

#define ASCBUILD_BARRIER(name, first, then) \
    inline constexpr reg::BarrierTag<Reg::MemType::first, Reg::MemType::then> name;
ASCBUILD_BARRIER(VS_ALL, VEC_ALL, SCALAR_ALL)
ASCBUILD_BARRIER(VST_LD, VEC_STORE, SCALAR_LOAD)
ASCBUILD_BARRIER(VLD_ST, VEC_LOAD, SCALAR_STORE)
ASCBUILD_BARRIER(VST_ST, VEC_STORE, SCALAR_STORE)
ASCBUILD_BARRIER(SV_ALL, SCALAR_ALL, VEC_ALL)
ASCBUILD_BARRIER(ST_VLD, SCALAR_STORE, VEC_LOAD)
ASCBUILD_BARRIER(LD_VST, SCALAR_LOAD, VEC_STORE)
ASCBUILD_BARRIER(ST_VST, SCALAR_STORE, VEC_STORE)
ASCBUILD_BARRIER(SS_ALL, SCALAR_ALL, SCALAR_ALL)
ASCBUILD_BARRIER(ST_LD, SCALAR_STORE, SCALAR_LOAD)
ASCBUILD_BARRIER(LD_ST, SCALAR_LOAD, SCALAR_STORE)
ASCBUILD_BARRIER(ST_ST, SCALAR_STORE, SCALAR_STORE)
#undef ASCBUILD_BARRIER

}  // namespace exported
}  // namespace ascbuild::c_api
