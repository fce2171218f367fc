// Filling operands in UB, and moving their elements to other places.
#pragma once

#include <ascbuild/kernel/c_api/memory/vector_call.h>

namespace ascbuild::c_api {

// Each repeat spreads eight elements over a block each. It ignores the mask, as does the next.
template <class T>
void spread(T* dst, T* src, int64_t dstBlock, int64_t dstRepeat, int64_t repeat, Site site) {
    const Tensors at;
    AscendC::Brcb(at(dst), at(src), {repeat, site}, {{dstBlock, site}, {dstRepeat, site}}, site);
}

// Each repeat takes eight offsets, in bytes.
template <class T>
void gatherBlocks(T* dst, T* src, uint32_t* offsets, uint16_t dstRepeat, uint8_t dstBlock, uint8_t repeat, Site site) {
    const Tensors at;
    AscendC::GatherRepeatParams params;
    params.dstBlkStride = dstBlock;
    params.dstRepStride = dstRepeat;
    AscendC::Gatherb(at(dst), at(src), at(offsets), repeat, params, site);
}

// Keeps the elements of one of the seven fixed patterns, or with pattern 0 those whose bits are set. In counter mode
// each repeat has as many elements as the mask says.
template <class T>
void keep(T* dst, T* src, T* bits, int64_t pattern, const AscendC::GatherMaskParams& params, Site site) {
    ASCBUILD_CONSTRAINTS(asc_reduce, memory)
    const classic::MaskRegister mask = classic::maskRegister();
    const Tensors at;
    uint64_t kept;
    if (mask.counts && mask.low == 0) {
        coreState<classic::KeptCount>() = {};
    } else if (pattern == 0) {
        AscendC::GatherMask(at(dst), at(src), at(bits), mask.counts, mask.low, params, kept, site);
    } else {
        AscendC::GatherMask(at(dst), at(src), pattern, mask.counts, mask.low, params, kept, site);
    }
}

namespace exported {

ASCBUILD_C_FORMS(asc_duplicate, FILLING, (class T), (T * dst, NoDeduce<T> value),
                 ASCBUILD_CONSTRAINTS(asc_duplicate, memory)
                     classic::map(call.lanes(classic::widthOf<T>()), site, [=] { return value; }, call.operand(0, dst)))

ASCBUILD_C_FORMS(asc_copy, UNARY, (class T), (T * dst, T* src),
                 ASCBUILD_CONSTRAINTS(asc_copy, memory) classic::map(
                     call.lanes(classic::widthOf<T>()), site, [](T value) { return value; }, call.operand(0, dst),
                     call.operand(1, src)))

ASCBUILD_C_WITH_SYNC(asc_brcb, (class T), (T * dst, T* src, int64_t dstBlock, int64_t dstRepeat, int64_t repeat),
                     ASCBUILD_CONSTRAINTS(asc_brcb, memory) c_api::spread(dst, src, dstBlock, dstRepeat, repeat, site))

// Offsets are in bytes.
ASCBUILD_C_FORMS(asc_gather, GATHERING, (class T), (T * dst, T* src, uint32_t* offsets),
                 ASCBUILD_CONSTRAINTS(asc_gather, memory)
                     classic::gather(call.lanes(classic::widthOf<T>()), site, call.operand(0, dst), src, offsets, 0))

ASCBUILD_C_WITH_SYNC(asc_gather_datablock, (class T),
                     (T * dst, T* src, uint32_t* offsets, Fitted<uint16_t> dstRepeat, Fitted<uint8_t> dstBlock,
                      Fitted<uint8_t> repeat),
                     ASCBUILD_CONSTRAINTS(asc_gather_datablock, memory)
                         c_api::gatherBlocks(dst, src, offsets, dstRepeat, dstBlock, repeat, site))

#define ASCBUILD_KEEPING(name, syncs)                                          \
    ASCBUILD_C_COUNTED(name, syncs, (class T), (T * dst, T * src, T * bits), { \
        asc_set_mask_count();                                                  \
        c_api::keep(dst, src, bits, 0, {1, 1, 8, 8}, site);                    \
        asc_set_mask_norm();                                                   \
    })
ASCBUILD_KEEPING(asc_reduce, false)
ASCBUILD_KEEPING(asc_reduce_sync, true)
#undef ASCBUILD_KEEPING

template <class T>
void asc_reduce(T* dst, T* src, NoDeduce<T*> bits, Fitted<uint16_t> repeat, Fitted<uint8_t> srcBlock, int64_t pattern,
                Fitted<uint16_t> srcRepeat, Fitted<uint8_t> bitsRepeat, ASCBUILD_C_SITE) {
    const Call call("asc_reduce", site);
    c_api::keep(dst, src, bits, pattern, {srcBlock, repeat, srcRepeat, bitsRepeat}, site);
}

inline int64_t asc_get_rsvd_count() { return ::get_rsvd_cnt(); }

// Its page does not say what the strides mean to this instruction.
template <class T, class... Strides>
void asc_squeeze(T*, T*, T*, Strides...) {
    static_assert(never<T>, "ascbuild does not implement asc_squeeze on operands in UB; asc_reduce does the same");
}

}  // namespace exported
}  // namespace ascbuild::c_api
