// Scratch sizes and tilings for the normalisations. Our calls read only the shape and the reciprocals from a tiling, so
// the fields that plan the device's passes stay zero. With too little scratch a tiling stays empty, as in the toolkit.
#pragma once

#include <ascbuild/common/row_scratch.h>
#include <ascbuild/host/call_tilings.h>

namespace ascbuild::host {

// A shape [B, S, H], which may have H without its padding as a fourth axis.
struct Sequences {
    uint32_t batch;
    uint32_t count;
    uint32_t length;

    Sequences(const ge::Shape& shape, const char* function)
        : batch(axisOf(shape, 0, function)), count(axisOf(shape, 1, function)), length(axisOf(shape, 2, function)) {}

    scratch::Rows rows(uint32_t typeSize) const { return {arch(), batch * count, length, std::max(typeSize, 1u)}; }
    bool isBasicBlock() const { return length % 64 == 0 && length != 0 && batch * count % 8 == 0; }

    // Whether these are `original` with its rows padded to whole blocks.
    bool pad(const Sequences& original, uint32_t typeSize) const {
        return batch == original.batch && count == original.count && original.length != 0 &&
               original.length <= length && length * typeSize % scratch::kBlock == 0;
    }

    template <class Plain>
    Plain tiling(uint32_t originalLength) const {
        Plain plain;
        plain.bLength = batch;
        plain.sLength = count;
        plain.hLength = length;
        plain.originalHLength = originalLength;
        return plain;
    }

    // LayerNorm and DeepNorm have the same fields.
    template <class Plain>
    Plain tilingOfMoments(uint32_t originalLength) const {
        Plain plain = tiling<Plain>(originalLength);
        plain.meanVarSize = batch * count;
        plain.inputXSize = batch * count * length;
        plain.lastDimValueBack = 1.0f / originalLength;
        return plain;
    }
};

// The toolkit's figure has room for the statistics, which for floats go straight to their tensors.
inline bool holdsOnePass(scratch::Rows rows, bool reusesSource, uint32_t scratchBytes) {
    const uint32_t spared = rows.typeSize == sizeof(float) ? 8 * alignUp(rows.count, 8) : 0;
    return scratchBytes + spared >= scratch::ofMoments(rows, reusesSource).least;
}

// A group of [N, C, H, W] as one row, in which each channel is padded to whole blocks.
inline scratch::Rows groupsOf(const ge::Shape& shape, uint32_t typeSize, uint32_t groups) {
    const uint32_t area = axisOf(shape, 3, "GroupNorm's tiling") * shape.GetDim(2);
    if (groups == 0 || typeSize == 0) {
        Fault("GroupNorm's tiling was given no groups, or a dtype of no size");
    }
    const uint32_t batch = shape.GetDim(0), channels = shape.GetDim(1);
    return {arch(), batch * groups, channels / groups * alignUp(area, scratch::kBlock / typeSize), typeSize};
}

// A row for each sample of the batch, without its padding.
inline scratch::Rows samplesOf(const ge::Shape& shape, const ge::Shape& original, uint32_t typeSize) {
    const Sequences padded(shape, "BatchNorm's tiling");
    return {arch(), axisOf(original, 0, "BatchNorm's tiling"), padded.count * padded.length, std::max(typeSize, 1u)};
}

}  // namespace ascbuild::host

namespace AscendC {

inline void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gammaSize, uint32_t typeSize, bool, bool, bool,
                                      uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofNormalize(host::rowsOf(shape, typeSize), gammaSize), most, least);
}

inline void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t, bool isReuseSource, bool,
                                          uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofWelfordUpdate(host::workOf(shape, typeSize, isReuseSource)), most, least);
}

inline void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most,
                                            uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofWelfordFinalize(host::arch(), host::rowsOf(shape, typeSize).length), most, least);
}

inline void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, bool isComputeRstd, bool,
                                      uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofLayerNorm(host::rowsOf(shape, typeSize), isComputeRstd), most, least);
}

template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t typeSize, bool, bool, Tiling& tiling) {
    const ascbuild::scratch::Rows rows = ascbuild::host::rowsOf(shape, typeSize);
    ascbuild::host::store(::LayerNormSeparateTiling{rows.count, rows.length}, tiling);
}

#define ASCBUILD_SEQUENCES(Name, need)                                                             \
    ASCBUILD_BOTH_BOUNDS(Name, ascbuild::scratch::need, const ge::Shape& shape, uint32_t typeSize, \
                         [[maybe_unused]] bool isReuseSource)
#define ASCBUILD_ROWS ascbuild::host::Sequences(shape, __func__).rows(typeSize)
ASCBUILD_SEQUENCES(LayerNorm, ofMoments(ASCBUILD_ROWS, isReuseSource))
ASCBUILD_SEQUENCES(LayerNormGrad, ofLayerNormGrad(ASCBUILD_ROWS, isReuseSource))
ASCBUILD_SEQUENCES(LayerNormGradBeta, ofLayerNormGradBeta(ASCBUILD_ROWS))
#undef ASCBUILD_ROWS
#undef ASCBUILD_SEQUENCES

template <class Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                              Tiling& tiling) {
    namespace host = ascbuild::host;
    const host::Sequences sequences(shape, "GetLayerNormNDTilingInfo");
    const uint32_t originalLength = host::axisOf(shape, 3, "GetLayerNormNDTilingInfo");
    if (host::holdsOnePass(sequences.rows(typeSize), isReuseSource, scratchBytes)) {
        host::store(sequences.tilingOfMoments<::LayerNormTiling>(originalLength), tiling);
    }
}

// Its earlier name.
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize,
                                      bool isReuseSource, optiling::LayerNormTiling& tiling) {
    GetLayerNormNDTilingInfo(shape, scratchBytes, typeSize, isReuseSource, tiling);
}

template <class Tiling>
void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t, bool, Tiling& tiling) {
    namespace host = ascbuild::host;
    const uint32_t originalLength = host::axisOf(shape, 3, "GetLayerNormGradNDTilingInfo");
    auto plain = host::Sequences(shape, "GetLayerNormGradNDTilingInfo").tiling<::LayerNormGradTiling>(originalLength);
    plain.stackBufferSize = scratchBytes;
    plain.lastDimValueBack = ascbuild::bitCast<uint32_t>(1.0f / originalLength);
    plain.lastDimValueBackMulTwo = ascbuild::bitCast<uint32_t>(2.0f / originalLength);
    host::store(plain, tiling);
}

template <class Tiling>
void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t, bool, Tiling& tiling) {
    namespace host = ascbuild::host;
    const uint32_t originalLength = host::axisOf(shape, 3, "GetLayerNormGradBetaNDTilingInfo");
    auto plain =
        host::Sequences(shape, "GetLayerNormGradBetaNDTilingInfo").tiling<::LayerNormGradBetaTiling>(originalLength);
    plain.stackBufferSize = scratchBytes / sizeof(float);
    plain.bsLength = plain.bLength * plain.sLength;
    plain.bshLength = plain.bsLength * plain.hLength;
    host::store(plain, tiling);
}

inline bool GetDeepNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, bool isBasicBlock,
                                     uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    const host::Sequences sequences(shape, "DeepNorm's tiling");
    host::answer(scratch::ofMoments(sequences.rows(typeSize), isReuseSource), most, least);
    return !isBasicBlock || sequences.isBasicBlock();
}

template <class Tiling>
bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& originalShape, uint32_t scratchBytes,
                           uint32_t typeSize, bool isReuseSource, bool isBasicBlock, Tiling& tiling) {
    namespace host = ascbuild::host;
    const host::Sequences padded(shape, "DeepNorm's tiling"), original(originalShape, "DeepNorm's tiling");
    uint32_t most = 0, least = 0;
    if (!GetDeepNormMaxMinTmpSize(shape, typeSize, isReuseSource, isBasicBlock, most, least) || scratchBytes < least ||
        !padded.pad(original, typeSize) || padded.length > 2040 || (isBasicBlock && original.length != padded.length)) {
        return false;
    }
    host::store(padded.tilingOfMoments<::DeepNormTiling>(original.length), tiling);
    return true;
}

inline bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least,
                                    bool isBasicBlock = false) {
    using namespace ascbuild;
    const host::Sequences sequences(shape, "RmsNorm's tiling");
    host::answer(scratch::ofRmsNorm(sequences.rows(typeSize)), most, least);
    return !isBasicBlock || (sequences.isBasicBlock() && sequences.length < 2048);
}

template <class Tiling>
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& originalShape, uint32_t scratchBytes,
                          uint32_t typeSize, Tiling& tiling, bool isBasicBlock = false) {
    namespace host = ascbuild::host;
    uint32_t most = 0, least = 0;
    if (shape.GetDimNum() != 3 || originalShape.GetDimNum() != 3 ||
        !GetRmsNormMaxMinTmpSize(shape, typeSize, most, least, isBasicBlock) || scratchBytes < least) {
        return false;
    }
    const host::Sequences padded(shape, "RmsNorm's tiling"), original(originalShape, "RmsNorm's tiling");
    if (!padded.pad(original, typeSize)) {
        return false;
    }
    auto plain = padded.tiling<::RmsNormTiling>(original.length);
    plain.reciprocalOfHLength = 1.0f / original.length;
    host::store(plain, tiling);
    return true;
}

inline bool GetBatchNormMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& originalShape, uint32_t typeSize, bool,
                                      uint32_t& most, uint32_t& least, bool isBasicBlock = false) {
    using namespace ascbuild;
    const scratch::Rows rows = host::samplesOf(shape, originalShape, typeSize);
    host::answer(scratch::ofBatchNorm(rows, isBasicBlock), most, least);
    return !isBasicBlock || (rows.count % 8 == 0 && rows.length % 64 == 0);
}

template <class Tiling>
bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& originalShape, uint32_t scratchBytes,
                              uint32_t typeSize, bool isReuseSource, Tiling& tiling, bool isBasicBlock = false) {
    using namespace ascbuild;
    uint32_t most = 0, least = 0;
    if (shape.GetDimNum() != 3 || originalShape.GetDimNum() != 3 ||
        !GetBatchNormMaxMinTmpSize(shape, originalShape, typeSize, isReuseSource, most, least, isBasicBlock)) {
        return false;
    }
    const scratch::Rows rows = host::samplesOf(shape, originalShape, typeSize);
    if (scratchBytes < least || rows.length * typeSize % scratch::kBlock != 0) {
        return false;
    }
    ::BatchNormTiling plain{rows.count, rows.length};
    plain.firstDimValueBack = 1.0f / rows.count;
    host::store(plain, tiling);
    return true;
}

ASCBUILD_BOTH_BOUNDS(GroupNorm,
                     ascbuild::scratch::ofMoments(ascbuild::host::groupsOf(shape, typeSize, groups), isReuseSource),
                     const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t groups)

template <class Tiling>
void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t scratchBytes, uint32_t typeSize, bool isReuseSource,
                              uint32_t groups, Tiling& tiling) {
    using namespace ascbuild;
    const scratch::Rows rows = host::groupsOf(shape, typeSize, groups);
    ::GroupNormTiling plain;
    plain.n = shape.GetDim(0);
    plain.c = shape.GetDim(1);
    plain.hw = shape.GetDim(2) * shape.GetDim(3);
    plain.g = groups;
    plain.d = plain.c / groups;
    plain.hwAlignSize = alignUp(plain.hw, scratch::kBlock / typeSize);
    plain.dhwAlignSize = rows.length;
    plain.inputXSize = rows.count * rows.length;
    plain.meanVarSize = rows.count;
    plain.factor = 1.0f / (plain.d * plain.hw);
    if (host::holdsOnePass(rows, isReuseSource, scratchBytes)) {
        host::store(plain, tiling);
    }
}

}  // namespace AscendC
