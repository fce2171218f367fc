// The shape that a kernel can describe a tensor with.
#pragma once

#include <ascbuild/common/algorithms.h>
#include <ascbuild/kernel/constraints/scalar.h>

namespace AscendC {

constexpr int32_t K_MAX_DIM = 8;

struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t sizes[], uint8_t originalRank, const uint32_t originalSizes[],
              DataFormat format, ascbuild::Site site = ascbuild::Site::here())
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
        ASCBUILD_CONSTRAINTS(ShapeInfo, any)
        __builtin_memcpy(shape, sizes, rank * sizeof(uint32_t));
        __builtin_memcpy(originalShape, originalSizes, originalRank * sizeof(uint32_t));
    }
    ShapeInfo(uint8_t rank, const uint32_t sizes[], DataFormat format = DataFormat::ND,
              ascbuild::Site site = ascbuild::Site::here())
        : ShapeInfo(rank, sizes, rank, sizes, format, site) {}

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[K_MAX_DIM] = {};
    uint32_t originalShape[K_MAX_DIM] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& info) {
    int size = info.shapeDim != 0;
    for (int axis = 0; axis < ascbuild::smaller<int>(info.shapeDim, K_MAX_DIM); ++axis) {
        size *= info.shape[axis];
    }
    return size;
}

}  // namespace AscendC
