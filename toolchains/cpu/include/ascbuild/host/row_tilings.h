// Scratch sizes and tilings for SoftMax and the normalisations. Our calls need no scratch and read only the shape from
// a tiling, so the sizes are estimates, and the fields that plan the device's passes stay zero.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/host/scratch_sizes.h>
#include <ascbuild/host/tiling_data.h>

namespace optiling {

BEGIN_TILING_DATA_DEF(SoftMaxTiling)
ASCBUILD_SOFTMAX_FIELDS(TILING_DATA_FIELD_DEF)
END_TILING_DATA_DEF

BEGIN_TILING_DATA_DEF(LayerNormSeparateTiling)
ASCBUILD_LAYER_NORM_FIELDS(TILING_DATA_FIELD_DEF)
END_TILING_DATA_DEF

}  // namespace optiling

namespace ascbuild::host {

// A shape as rows along its last axis.
struct Rows {
    explicit Rows(const ge::Shape& shape)
        : length(shape.GetDimNum() == 0 ? 1 : shape.GetDim(shape.GetDimNum() - 1)),
          count(length == 0 ? 0 : elementsOf(shape) / length) {}

    // Of `copies` of one row in float, and a repeat for its sum.
    uint32_t bytesEach(uint32_t copies) const {
        return copies * alignUp(length, 8u) * sizeof(float) + kRepeatBytes + 32;
    }

    uint32_t length;
    uint32_t count;
};

template <class Plain>
void store(const Plain& plain, Plain& tiling) {
    tiling = plain;
}

#define ASCBUILD_SET(Type, name) tiling.set_##name(plain.name);
inline void store(const ::SoftMaxTiling& plain, optiling::SoftMaxTiling& tiling) {
    ASCBUILD_SOFTMAX_FIELDS(ASCBUILD_SET)
}
inline void store(const ::LayerNormSeparateTiling& plain, optiling::LayerNormSeparateTiling& tiling) {
    ASCBUILD_LAYER_NORM_FIELDS(ASCBUILD_SET)
}
#undef ASCBUILD_SET

// ascend950 keeps intermediates in registers, and needs only a value for each row and partial sums.
inline void normalisationBounds(const ge::Shape& shape, uint32_t on950, uint32_t& most, uint32_t& least) {
    const Rows rows(shape);
    least = isArch(NpuArch::DAV_3510) ? on950 : rows.bytesEach(2);
    most = isArch(NpuArch::DAV_3510) ? on950 : least * std::max(rows.count, 1u);
}

inline uint32_t partialSumBytes(const ge::Shape& shape) {
    return alignUp(Rows(shape).length / 64 + 1, 128u) * sizeof(float);
}

}  // namespace ascbuild::host

namespace AscendC {

inline uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool) {
    return ascbuild::host::Rows(shape).bytesEach(1);
}
inline uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource) {
    return ascbuild::host::Rows(shape).count * GetSoftMaxMinTmpSize(shape, typeSize, isReuseSource);
}
inline uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool) {
    return ascbuild::host::Rows(shape).bytesEach(typeSize == sizeof(float) ? 1 : 3);
}
inline uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isFront, bool isReuseSource) {
    return ascbuild::host::Rows(shape).count * GetSoftMaxGradMinTmpSize(shape, typeSize, isFront, isReuseSource);
}

template <class Tiling>
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t /* scratchBytes */, Tiling& tiling) {
    const ascbuild::host::Rows rows(shape);
    const uint32_t block = 32 / typeSize;
    ascbuild::host::store(
        ::SoftMaxTiling{rows.count, rows.length, rows.count * rows.length, rows.count, block, rows.count * block},
        tiling);
}

template <class Tiling>
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t typeSize, uint32_t scratchBytes, Tiling& tiling,
                           bool /* isFront */ = false) {
    SoftMaxTilingFunc(shape, typeSize, scratchBytes, tiling);
}

inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, bool, uint32_t& most,
                                      uint32_t& least) {
    ascbuild::host::normalisationBounds(shape, 0, most, least);
}

inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, uint32_t& most,
                                          uint32_t& least) {
    using namespace ascbuild::host;
    (isArch(NpuArch::DAV_3510) ? Intermediates{0, 0} : Intermediates{3, 3})
        .bounds(shape, sizeof(float), false, most, least);
}

inline void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, uint32_t& most, uint32_t& least) {
    using namespace ascbuild::host;
    normalisationBounds(shape, Rows(shape).length * sizeof(float) + partialSumBytes(shape), most, least);
}

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t, bool, bool isComputeRstd, bool, uint32_t& most,
                                      uint32_t& least) {
    using namespace ascbuild::host;
    normalisationBounds(shape, Rows(shape).count * (isComputeRstd ? 1 : 2) * sizeof(float) + partialSumBytes(shape),
                        most, least);
}

template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, bool, Tiling& tiling) {
    const ascbuild::host::Rows rows(shape);
    ascbuild::host::store(::LayerNormSeparateTiling{rows.count, rows.length}, tiling);
}

}  // namespace AscendC
