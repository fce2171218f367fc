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

namespace ascbuild::classic {

// Kernels copy tensors all the time and seldom give one a shape, so a tensor holds only its shape's number in here.
// A template, so that only a kernel that uses shapes has it.
template <class Shape = AscendC::ShapeInfo>
class Shapes {
public:
    static uint32_t numberOf(const Shape& shape, Site site) {
        Shapes& known = coreState<Shapes>();
        uint32_t number = 0;
        while (number <= known.last_ && !areEqual(known.all_[number], shape)) {
            ++number;
        }
        if (number == kMost) {
            unsupported("over 1024 different shapes of tensors on one core", site);
        }
        known.all_[number] = shape;
        known.last_ = larger(known.last_, number);
        return number;
    }

    static Shape at(uint32_t number) { return number == 0 ? Shape{} : coreState<Shapes>().all_[number]; }

private:
    static constexpr uint32_t kMost = 1024;

    static bool areEqual(const Shape& a, const Shape& b) {
        return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim && a.dataFormat == b.dataFormat &&
               __builtin_memcmp(a.shape, b.shape, sizeof a.shape) == 0 &&
               __builtin_memcmp(a.originalShape, b.originalShape, sizeof a.shape) == 0;
    }

    uint32_t last_ = 0;
    // The first is that of a tensor which was never given one.
    Shape all_[kMost];
};

}  // namespace ascbuild::classic
