// Scratch sizes and tilings for the SoftMaxes.
#pragma once

#include <ascbuild/common/softmax_plan.h>
#include <ascbuild/host/call_tilings.h>

namespace ascbuild::host {

// As planSoftMax takes them.
inline scratch::Rows plannedRows(const ge::Shape& shape, uint32_t typeSize) {
    scratch::Rows rows = rowsOf(shape, typeSize);
    rows.arch = scratch::Arch::Of910;
    return rows;
}

// A basic block takes 8 rows at a time, and results that are not spread over blocks must fill one.
inline scratch::Need ofSoftmaxFlashV2(const ge::Shape& shape, uint32_t typeSize, uint32_t sumSize, bool updates,
                                      bool isBasicBlock, bool isUnspread) {
    const scratch::Rows rows = rowsOf(shape, typeSize);
    const uint32_t fewest = isUnspread ? std::min(scratch::kBlock / rows.typeSize, rows.count)
                            : isBasicBlock && rows.length % 64 == 0 ? 8
                                                                    : 1;
    return scratch::ofSoftmaxFlashV2(rows, std::max(sumSize, 1u), updates, fewest);
}

inline bool isBasicBlock(uint32_t length, uint32_t tailRows, uint32_t typeSize) {
    return tailRows == 0 && length * typeSize >= scratch::kRepeat && length < 2048 && length % 64 == 0;
}

}  // namespace ascbuild::host

namespace AscendC {

#define ASCBUILD_ROWS ascbuild::host::rowsOf(shape, typeSize)
ASCBUILD_SINGLE_BOUNDS(SoftMax, ascbuild::scratch::ofSoftMax(ASCBUILD_ROWS), const ge::Shape& shape, uint32_t typeSize,
                       bool)
ASCBUILD_SINGLE_BOUNDS(LogSoftMax, ascbuild::scratch::ofSoftMax(ASCBUILD_ROWS), const ge::Shape& shape,
                       uint32_t typeSize, bool)
ASCBUILD_SINGLE_BOUNDS(SoftMaxGrad, ascbuild::scratch::ofSoftmaxGrad(ASCBUILD_ROWS, isFront), const ge::Shape& shape,
                       uint32_t typeSize, bool isFront, bool)
ASCBUILD_SINGLE_BOUNDS(SoftMaxFlash, ascbuild::scratch::ofSoftmaxFlash(ASCBUILD_ROWS, isUpdate), const ge::Shape& shape,
                       uint32_t typeSize, bool isUpdate, bool)
ASCBUILD_SINGLE_BOUNDS(SoftMaxFlashV2,
                       ascbuild::host::ofSoftmaxFlashV2(shape, typeSize, sumSize, isUpdate, isBasicBlock,
                                                        isFlashOutputBrc),
                       const ge::Shape& shape, uint32_t typeSize, uint32_t sumSize, bool isUpdate,
                       bool isBasicBlock = false, bool isFlashOutputBrc = false)

inline void GetSoftMaxFlashV3MaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t, uint32_t& most,
                                           uint32_t& least, bool isUpdate, bool = false) {
    ascbuild::host::answer(ascbuild::scratch::ofSoftmaxFlashV3(ASCBUILD_ROWS, isUpdate), most, least);
}
#undef ASCBUILD_ROWS

// `need` is an expression in `rows` and the parameters after the shape, which follow it.
#define ASCBUILD_PLAN(Name, Plain, sumSize, need, ...)                                                       \
    template <class Tiling>                                                                                  \
    void Name##TilingFunc(const ge::Shape& shape, uint32_t typeSize, __VA_ARGS__) {                          \
        using namespace ascbuild;                                                                            \
        const scratch::Rows rows = host::plannedRows(shape, typeSize);                                       \
        host::store(planSoftMax<::Plain>(rows, std::max(sumSize, 1u), scratchBytes, scratch::need), tiling); \
    }
ASCBUILD_PLAN(SoftMax, SoftMaxTiling, typeSize, ofSoftMax(rows), uint32_t scratchBytes, Tiling& tiling)
ASCBUILD_PLAN(LogSoftMax, LogSoftMaxTiling, typeSize, ofSoftMax(rows), uint32_t scratchBytes, Tiling& tiling)
ASCBUILD_PLAN(SoftMaxGrad, SoftMaxTiling, typeSize, ofSoftmaxGrad(rows, isFront), uint32_t scratchBytes, Tiling& tiling,
              bool isFront = false)
ASCBUILD_PLAN(SoftMaxFlash, SoftMaxTiling, typeSize, ofSoftmaxFlash(rows, isUpdate), uint32_t scratchBytes,
              Tiling& tiling, bool isUpdate = false)
ASCBUILD_PLAN(SoftMaxFlashV2, SoftMaxTiling, sumSize, ofSoftmaxFlashV2(rows, std::max(sumSize, 1u), isUpdate),
              uint32_t sumSize, uint32_t scratchBytes, Tiling& tiling, bool isUpdate, bool = false, bool = false)
ASCBUILD_PLAN(SoftMaxFlashV3, SoftMaxTiling, sumSize, ofSoftmaxFlashV3(rows, isUpdate), uint32_t sumSize,
              uint32_t scratchBytes, Tiling& tiling, bool isUpdate, bool = false)
#undef ASCBUILD_PLAN

inline bool IsBasicBlockInSoftMax(const ::SoftMaxTiling& tiling, uint32_t typeSize = 2) {
    return ascbuild::host::isBasicBlock(tiling.srcK, tiling.tailM, typeSize);
}
inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& tiling, uint32_t typeSize = 2) {
    return ascbuild::host::isBasicBlock(tiling.get_srcK(), tiling.get_tailM(), typeSize);
}

}  // namespace AscendC
