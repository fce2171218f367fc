// The forms of DataCopy that the toolkit makes out of many copies: slices of tensors, and matrices in the NZ format.
#pragma once

#include <ascbuild/kernel/classic/copy.h>

namespace AscendC {

// One axis, from the innermost on. `endIndex` is included, and `stride` is the gap between two pieces. A piece of the
// first axis has `burstLen` blocks, and of the others one index.
struct SliceInfo {
    SliceInfo() {}
    SliceInfo(uint32_t start, uint32_t end, uint32_t gap, uint32_t blocks, uint32_t length = 0)
        : startIndex(start), endIndex(end), stride(gap), burstLen(blocks), shapeValue(length) {}

    uint32_t startIndex = 0;
    uint32_t endIndex = ONE_BLK_SIZE - 1;
    uint32_t stride = 0;
    uint32_t burstLen = ONE_BLK_SIZE;
    uint32_t shapeValue = 0;
};

struct Nz2NdParamsFull {
    using Field = ascbuild::Fitted<uint16_t>;

    Nz2NdParamsFull() {}
    Nz2NdParamsFull(Field matrices, Field rows, Field columns, Field srcMatrix, Field srcStrip, Field dstRow,
                    Field dstMatrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrix),
          srcNStride(srcStrip),
          dstDStride(dstRow),
          dstNdMatrixStride(dstMatrix) {}

    uint16_t ndNum = 1;
    uint16_t nValue = 0;
    uint16_t dValue = 0;
    uint16_t srcNdMatrixStride = 1;
    uint16_t srcNStride = 0;
    uint16_t dstDStride = 0;
    uint16_t dstNdMatrixStride = 1;
};

}  // namespace AscendC

namespace ascbuild::classic {

// One side of a copy of slices, as rows of pieces along the first axis.
class Slice {
public:
    // Without lengths of their own, the axes have those of `shape`.
    Slice(const AscendC::SliceInfo* axes, uint32_t rank, bool hasLengths, const AscendC::ShapeInfo& shape,
          uint32_t elementBytes, Site site)
        : rank_(rank) {
        uint64_t unit = elementBytes;
        for (uint32_t axis = 0; axis < rank; ++axis) {
            const AscendC::SliceInfo& given = axes[axis];
            const uint64_t length = hasLengths ? given.shapeValue : shape.shape[axis];
            const uint64_t piece = axis == 0 ? given.burstLen * (kBlockBytes / elementBytes) : 1;
            const uint64_t reach = uint64_t{given.endIndex} - given.startIndex + 1 + given.stride;
            ASCBUILD_CONSTRAINTS(DataCopy, slice)
            start_ += given.startIndex * unit;
            counts_[axis] = reach / (piece + given.stride);
            steps_[axis] = (piece + given.stride) * unit;
            rows_ *= axis == 0 ? 1 : counts_[axis];
            unit *= length;
        }
    }

    uint64_t rows() const { return rows_; }
    uint32_t pieces() const { return counts_[0]; }
    // These two are in bytes.
    int64_t pieceStep() const { return steps_[0]; }
    uint64_t offsetOf(uint64_t row) const {
        uint64_t offset = start_;
        for (uint32_t axis = 1; axis < rank_; row /= counts_[axis++]) {
            offset += row % counts_[axis] * steps_[axis];
        }
        return offset;
    }

private:
    uint32_t rank_;
    uint64_t start_ = 0, rows_ = 1;
    uint64_t counts_[AscendC::K_MAX_DIM], steps_[AscendC::K_MAX_DIM];
};

template <bool isIn, class Dst, class Src>
void copySlices(const Dst& dst, const Src& src, const AscendC::SliceInfo* dstAxes, const AscendC::SliceInfo* srcAxes,
                uint32_t rank, Site site) {
    constexpr uint32_t elementBytes = sizeof(typename Dst::PrimType);
    checkElements(elementBytes, site);
    ASCBUILD_CONSTRAINTS(DataCopy, sliced)
    const bool hasLengths = srcAxes[0].shapeValue != 0;
    const Slice to(dstAxes, rank, hasLengths, dst.GetShapeInfo(), elementBytes, site);
    const Slice from(srcAxes, rank, hasLengths, src.GetShapeInfo(), elementBytes, site);
    const int64_t ubStep = (isIn ? to : from).pieceStep();
    ASCBUILD_CONSTRAINTS(DataCopy, slices)
    const Rows pieces{from.pieces(), srcAxes[0].burstLen * kBlockBytes, from.pieceStep(), to.pieceStep()};
    auto* const target = reinterpret_cast<uint8_t*>(dst.data());
    const auto* const source = reinterpret_cast<const uint8_t*>(src.data());
    for (uint64_t row = 0; row < from.rows(); ++row) {
        if constexpr (isIn) {
            copyIn(target + to.offsetOf(row), source + from.offsetOf(row), pieces, {}, site);
        } else {
            copyOut(target + to.offsetOf(row), source + from.offsetOf(row), pieces, site);
        }
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dstAxes[],
              const SliceInfo srcAxes[], uint32_t rank = 1, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::copySlices<true>(dst, src, dstAxes, srcAxes, rank, site);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dstAxes[],
              const SliceInfo srcAxes[], uint32_t rank = 1, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::copySlices<false>(dst, src, dstAxes, srcAxes, rank, site);
}

// In UB a matrix lies in strips of sixteen columns, each row after row.
template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    constexpr int64_t stripBytes = BLOCK_CUBE * sizeof(T);
    ASCBUILD_CONSTRAINTS(DataCopy, strips)
    const Rows rows{params.nValue, stripBytes, ubStep(stripBytes, 0, false), params.dstDStride * int64_t{sizeof(T)}};
    T* const target = dst.data();
    const T* const source = src.data();
    for (uint64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (uint64_t strip = 0; strip < params.dValue / BLOCK_CUBE; ++strip) {
            copyOut(target + matrix * params.dstNdMatrixStride + strip * BLOCK_CUBE,
                    source + (matrix * params.srcNdMatrixStride * BLOCK_CUBE + strip * params.srcNStride) * BLOCK_CUBE,
                    rows, site);
        }
    }
}

}  // namespace AscendC
