// Scratch sizes and tilings for the calls that pick or move elements. Our calls read only the shape from a tiling, so
// the fields that plan the device's passes stay zero.
#pragma once

#include <ascbuild/common/block_sizes.h>
#include <ascbuild/common/movement_scratch.h>
#include <ascbuild/host/call_tilings.h>

namespace ascbuild::host {

// Kernels also fill these by hand, so each size is in the field where the toolkit has it.
inline ::ConfusionTransposeTiling transposeTiling(const ge::Shape& shape, AscendC::TransposeType type) {
    using AscendC::TransposeType;
    const auto axis = [&](size_t index) { return axisOf(shape, index, "Transpose's tiling"); };
    ::ConfusionTransposeTiling plain;
    if (type >= TransposeType::TRANSPOSE_ND2ND_ONLY) {
        const bool isBatch = shape.GetDimNum() > 2 || type == TransposeType::TRANSPOSE_ND2ND_102 ||
                             type == TransposeType::TRANSPOSE_ND2ND_210;
        plain.param0 = isBatch ? axis(0) : 1;
        plain.param1 = axis(isBatch);
        plain.param2 = axis(isBatch + 1);
        return plain;
    }
    plain.param1 = axis(0);
    plain.param2 = axis(1);
    plain.param3 = axis(3);
    if (type <= TransposeType::TRANSPOSE_NZ2NZ_0213) {
        plain.param3 = alignUp(axis(3), 16);
        plain.param4 = alignUp(axis(2), 16);
    } else if (type == TransposeType::TRANSPOSE_NZ2NZ_012_WITH_N) {
        plain.param7 = divideUp(axis(2), 16);
    } else {
        plain.param6 = divideUp(axis(2), 16);
    }
    return plain;
}

}  // namespace ascbuild::host

namespace AscendC {

// The toolkit's header for Transpose leaves this to host code.
constexpr int32_t CUBE_MAX_SIZE = 256;

ASCBUILD_EACH_BOUND(DropOut, ascbuild::scratch::ofDropOut(ascbuild::host::elementsOf(shape)), const ge::Shape& shape,
                    uint32_t, bool)
ASCBUILD_BOTH_BOUNDS(Pad, ascbuild::scratch::ofPad(ascbuild::host::elementsOf(shape)), const ge::Shape& shape, uint32_t)
ASCBUILD_BOTH_BOUNDS(UnPad, ascbuild::scratch::ofUnPad(ascbuild::host::arch(), ascbuild::host::elementsOf(shape)),
                     const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t)

template <class Tiling>
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& originalShape, uint32_t, uint32_t, Tiling& tiling) {
    namespace host = ascbuild::host;
    host::store(::PadTiling{host::axisOf(shape, 0, "PadTilingFunc"), host::axisOf(shape, 1, "PadTilingFunc"),
                            host::axisOf(originalShape, 1, "PadTilingFunc")},
                tiling);
}

template <class Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, Tiling& tiling) {
    namespace host = ascbuild::host;
    host::store(::UnPadTiling{host::axisOf(shape, 0, "UnPadTilingFunc"), host::axisOf(shape, 1, "UnPadTilingFunc")},
                tiling);
}

#define ASCBUILD_TRANSPOSE(Name)                                                                                      \
    ASCBUILD_BOTH_BOUNDS(Name,                                                                                        \
                         ascbuild::scratch::ofTranspose(static_cast<TransposeType>(type), shape.GetDim(2), typeSize), \
                         const ge::Shape& shape, uint32_t typeSize, uint32_t type)                                    \
    template <class Tiling>                                                                                           \
    void Get##Name##TilingInfo(const ge::Shape& shape, uint32_t, uint32_t, uint32_t type, Tiling& tiling) {           \
        ascbuild::host::store(ascbuild::host::transposeTiling(shape, static_cast<TransposeType>(type)), tiling);      \
    }
ASCBUILD_TRANSPOSE(Transpose)
ASCBUILD_TRANSPOSE(ConfusionTranspose)
#undef ASCBUILD_TRANSPOSE

template <class Tiling>
void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, Tiling& tiling) {
    ascbuild::host::store(ascbuild::host::transposeTiling(shape, TransposeType::TRANSPOSE_ND2ND_ONLY), tiling);
}

inline bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& src,
                                      const ge::Shape& dst, ge::DataType, const TransDataConfig& config, uint32_t& most,
                                      uint32_t& least) {
    using namespace ascbuild;
    const ge::Shape& plain = config.srcFormat == DataFormat::NCDHW ? src : dst;
    if (!scratch::isConvertible(config) || plain.GetDimNum() != 5) {
        return false;
    }
    const auto axis = [&](size_t index) { return static_cast<uint32_t>(plain.GetDim(index)); };
    host::answer(scratch::ofTransData(config, {axis(0), axis(1), axis(2), axis(3) * axis(4)}), most, least);
    return true;
}

inline bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t outter, bool,
                                 bool isInitIndex, TopKMode mode, bool isLargest, uint32_t typeSize, uint32_t& most,
                                 uint32_t& least) {
    using namespace ascbuild;
    const scratch::Rows rows{host::arch(), static_cast<uint32_t>(outter), static_cast<uint32_t>(inner), typeSize};
    host::answer(scratch::ofTopKByMerging({rows, mode, isInitIndex, isLargest}), most, least);
    return true;
}

inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t outter, int32_t k, bool isReuseSource, bool isInitIndex,
                                 TopKMode mode, bool isLargest, ge::DataType dtype, const TopKConfig& config,
                                 uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    const scratch::Rows rows{host::arch(), static_cast<uint32_t>(outter), static_cast<uint32_t>(inner),
                             static_cast<uint32_t>(ge::GetSizeByDataType(dtype))};
    const bool isUnsigned =
        dtype == ge::DT_UINT8 || dtype == ge::DT_UINT16 || dtype == ge::DT_UINT32 || dtype == ge::DT_UINT64;
    const bool copiesRow = !isReuseSource && !(isUnsigned && isLargest);
    host::answer(scratch::ofTopKByRadix({rows, mode, isInitIndex, isLargest}, copiesRow, config.sorted ? k : 0), most,
                 least);
    return true;
}

template <class Tiling>
bool TopKTilingFunc(const platform_ascendc::PlatformAscendC& platform, int32_t inner, int32_t outter, int32_t k,
                    uint32_t typeSize, bool isInitIndex, TopKMode mode, bool isLargest, Tiling& tiling) {
    if (typeSize == 0) {
        return false;
    }
    uint32_t most = 0, least = 0;
    GetTopKMaxMinTmpSize(platform, inner, outter, false, isInitIndex, mode, isLargest, typeSize, most, least);
    ::TopkTiling plain;
    plain.tmpLocalSize = least / typeSize;
    plain.allDataSize = inner * outter;
    plain.sortRepeat = inner / 32;
    plain.kAlignFourBytes = ascbuild::alignUp(k, 8);
    plain.kAlignTwoBytes = ascbuild::alignUp(k, 16);
    ascbuild::host::store(plain, tiling);
    return true;
}

}  // namespace AscendC
