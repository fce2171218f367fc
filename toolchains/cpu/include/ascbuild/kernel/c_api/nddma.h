// The copy of ascend950 that strides, repeats and pads along five dimensions, and the registers that set it up.
#pragma once

#include <ascbuild/kernel/c_api/copies.h>

namespace ascbuild::c_api {

struct Dimensions {
    static constexpr uint8_t kRank = 5;
    // Sizes, and the padding of the innermost dimension, come with each copy.
    AscendC::MultiCopyLoopInfo<kRank> loops;
    uint32_t padValue = 0;
};

template <class Word>
void copyDimensions(Word* dst, const Word* src, const Dimensions& dimensions, bool padsConstant, Site site) {
    const auto& loops = dimensions.loops;
    classic::Nesting nesting;
    for (int axis = 0; axis < Dimensions::kRank; ++axis) {
        nesting.add(axis, loops.loopSize[axis], loops.loopLpSize[axis] + loops.loopRpSize[axis],
                    loops.loopSrcStride[axis], loops.loopDstStride[axis], true, site);
    }
    nesting.finish(site);
    const AscendC::MultiCopyParams<Word, Dimensions::kRank> params{loops, static_cast<Word>(dimensions.padValue)};
    classic::copyDimension(Dimensions::kRank - 1, dst, src, params, AscendC::NdDmaConfig{!padsConstant}, site);
}

namespace exported {

#define ASCBUILD_STRIDES(axis)                                                                              \
    inline void asc_set_ndim_loop##axis##_stride(uint64_t dstStride, uint64_t srcStride, ASCBUILD_C_SITE) { \
        const Call call("asc_set_ndim_loop" #axis "_stride", site);                                         \
        ASCBUILD_CONSTRAINTS(asc_set_ndim_loop_stride, any)                                                 \
        coreState<Dimensions>().loops.loopDstStride[axis] = dstStride;                                      \
        coreState<Dimensions>().loops.loopSrcStride[axis] = srcStride;                                      \
    }
ASCBUILD_STRIDES(0)
ASCBUILD_STRIDES(1)
ASCBUILD_STRIDES(2)
ASCBUILD_STRIDES(3)
ASCBUILD_STRIDES(4)
#undef ASCBUILD_STRIDES

inline void asc_set_ndim_pad_count(const asc_ndim_pad_count_config& counts) {
    auto& loops = coreState<Dimensions>().loops;
    for (int axis = 1; axis < Dimensions::kRank; ++axis) {
        loops.loopLpSize[axis] = counts.config >> 16 * (axis - 1);
        loops.loopRpSize[axis] = counts.config >> (16 * (axis - 1) + 8);
    }
}

template <class T>
void asc_set_ndim_pad_value(T value) {
    ASCBUILD_CONSTRAINTS(asc_set_ndim_pad_value, any)
    coreState<Dimensions>().padValue = bitCast<Unsigned<sizeof(T)>>(value);
}

template <class T>
void asc_ndim_copy_gm2ub(T* dst, T* src, uint32_t size0, uint32_t size1, uint32_t size2, uint32_t size3, uint32_t size4,
                         Fitted<uint8_t> left, Fitted<uint8_t> right, bool padsConstant,
                         CacheHint<asc_load_l2_cache_mode>, ASCBUILD_C_SITE) {
    const Call call("asc_ndim_copy_gm2ub", site);
    ASCBUILD_CONSTRAINTS(asc_ndim_copy_gm2ub, any)
    Dimensions dimensions = coreState<Dimensions>();
    const uint32_t sizes[] = {size0, size1, size2, size3, size4};
    __builtin_memcpy(dimensions.loops.loopSize, sizes, sizeof sizes);
    dimensions.loops.loopLpSize[0] = left;
    dimensions.loops.loopRpSize[0] = right;
    using Word = Unsigned<sizeof(T)>;
    c_api::copyDimensions(reinterpret_cast<Word*>(dst), reinterpret_cast<Word*>(src), dimensions, padsConstant, site);
}

inline void asc_ndim_copy_dci() { AscendC::NdDmaDci(); }

}  // namespace exported
}  // namespace ascbuild::c_api
