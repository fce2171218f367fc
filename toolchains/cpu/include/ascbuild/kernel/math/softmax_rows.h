// What the SoftMaxes share. They compute in float, take the shape from SoftMaxShapeInfo or else from the source, and do
// not read the tiling.
#pragma once

#include <ascbuild/common/softmax_plan.h>
#include <ascbuild/kernel/math/rows.h>

namespace AscendC {

// The first two are the sizes with padding.
struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

// The sizes only repeat those of the call, for the device compiler to fold.
struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
    ASCBUILD_SETTINGS(mode)
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

}  // namespace AscendC

namespace ascbuild::math {

template <class T>
inline constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);

template <class T>
AscendC::SoftMaxShapeInfo softmaxShape(const AscendC::SoftMaxShapeInfo& given, const LocalTensor<T>& src) {
    if (given.srcM != 0 && given.srcK != 0) {
        return given;
    }
    const AscendC::ShapeInfo info = src.GetShapeInfo();
    if (info.shapeDim == 0 || info.originalShapeDim == 0) {
        return {};
    }
    AscendC::SoftMaxShapeInfo shape{1, info.shape[info.shapeDim - 1], 1, info.originalShape[info.originalShapeDim - 1]};
    for (int axis = 0; axis < AscendC::K_MAX_DIM; ++axis) {
        shape.srcM *= axis < info.shapeDim - 1 ? info.shape[axis] : 1;
        shape.oriSrcM *= axis < info.originalShapeDim - 1 ? info.originalShape[axis] : 1;
    }
    return shape;
}

// Where the elements of a SoftMax's operands lie.
template <bool isNz>
struct Plane {
    AscendC::SoftMaxShapeInfo shape;

    uint32_t rows() const { return shape.oriSrcM; }
    uint32_t columns() const { return shape.oriSrcK; }
    uint64_t count() const { return uint64_t{isNz ? shape.srcM : shape.oriSrcM} * shape.srcK; }
    uint64_t place(uint32_t row, uint32_t column) const {
        return isNz ? placeInNz(shape.srcM, row, column) : uint64_t{row} * shape.srcK + column;
    }
    // How many elements of a row follow each other.
    uint32_t run() const { return isNz ? kFractal : shape.srcK; }

    template <class T>
    scratch::Rows work() const {
        return {kArch, shape.oriSrcM, shape.srcK, sizeof(T)};
    }

    // Gives a function from a column to its value.
    template <class T>
    auto read(const LocalTensor<T>& tensor, uint32_t row, Site site) const {
        const T* const all = aligned(tensor.data(), site);
        for (uint32_t first = 0; first < columns(); first += run()) {
            readUb(all + place(row, first), smaller(run(), columns() - first), Pipe::Vector, site);
        }
        const Plane plane = *this;
        return [=](uint32_t column) -> float { return all[plane.place(row, column)]; };
    }

    // The device overwrites the padding too, with values that mean nothing.
    template <class T, class Value>
    void write(const LocalTensor<T>& tensor, uint32_t row, const Value& value, Site site) const {
        for (uint32_t first = 0; first < shape.srcK; first += run()) {
            T* const out = writeUb(aligned(tensor.data(), site) + place(row, first), run(), Pipe::Vector, site);
            for (uint32_t i = 0; i < run(); ++i) {
                out[i] = static_cast<T>(first + i < columns() ? value(first + i) : 0.0f);
            }
        }
    }
};

template <class Term>
float maximumOf(uint32_t count, const Term& term) {
    float most = term(0);
    for (uint32_t i = 1; i < count; ++i) {
        most = instruction::Max{}(most, term(i));
    }
    return most;
}

}  // namespace ascbuild::math

// Opens a call's body, which has `given` and `src`, and defines `shape` and `plane`.
#define ASCBUILD_PLANE(Name)                                                \
    ASCBUILD_TAKES(Name, T, Floats, Floats)                                 \
    const math::BetweenBarriers barriers(site);                             \
    const AscendC::SoftMaxShapeInfo shape = math::softmaxShape(given, src); \
    const math::Plane<isNz> plane{shape};
