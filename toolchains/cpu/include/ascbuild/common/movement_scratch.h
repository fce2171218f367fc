// How much scratch the calls that pick, move or quantise elements take on the device.
#pragma once

#include <ascbuild/common/algorithms.h>
#include <ascbuild/common/scratch.h>

namespace ascbuild::scratch {

// Each element becomes a block, twice, at least 16 at a time.
constexpr Need ofPad(uint32_t elements) { return {2 * 16 * kBlock, 2 * alignUp(larger(elements, 1), 16) * kBlock}; }

constexpr Need ofUnPad(Arch arch, uint32_t elements) { return arch == Arch::Of310p ? ofPad(elements) : Need{}; }

// The forms that start from NZ go through fractals of 16 by 16. `rows` is their S.
constexpr Need ofTranspose(AscendC::TransposeType type, uint32_t rows, uint32_t typeSize) {
    using AscendC::TransposeType;
    const uint32_t fractal = 16 * 16 * typeSize;
    return type == TransposeType::TRANSPOSE_TYPE_NONE || type >= TransposeType::TRANSPOSE_ND2ND_ONLY ? Need{}
           : type <= TransposeType::TRANSPOSE_NZ2NZ_0213 ? Need{fractal, divideUp(larger(rows, 1), 16) * fractal}
                                                         : Need{2 * fractal};
}

// The axes of NCDHW, with the last two as one.
struct Volume {
    uint32_t batch;
    uint32_t channels;
    uint32_t depth;
    uint32_t area;
};

constexpr bool isConvertible(AscendC::TransDataConfig config) {
    using AscendC::DataFormat;
    const DataFormat other = config.srcFormat == DataFormat::NCDHW ? config.dstFormat : config.srcFormat;
    return (config.srcFormat == DataFormat::NCDHW || config.dstFormat == DataFormat::NCDHW) &&
           (other == DataFormat::NDC1HWC0 || other == DataFormat::FRACTAL_Z_3D);
}

constexpr Need ofTransData(AscendC::TransDataConfig config, Volume volume) {
    using AscendC::DataFormat;
    const uint32_t batch = alignUp(volume.batch, 16), channels = alignUp(volume.channels, 16);
    const uint32_t channelBytes = 2 * volume.depth * alignUp(volume.area, 16), sampleBytes = channels * channelBytes;
    if (config.dstFormat == DataFormat::NDC1HWC0) {
        return {sampleBytes + channelBytes};
    }
    if (config.srcFormat == DataFormat::NDC1HWC0) {
        return {sampleBytes + 2 * kRepeat};
    }
    if (config.dstFormat == DataFormat::FRACTAL_Z_3D) {
        return {batch * sampleBytes + larger(volume.channels * channelBytes, 2 * volume.depth * volume.area * batch)};
    }
    return {batch * sampleBytes * (batch == volume.batch && channels == volume.channels ? 1 : 2)};
}

// A mask of bytes becomes halves, and then floats.
constexpr Need ofDropOut(uint32_t elements) { return {2 * kRepeat, larger(2 * kRepeat, 8 * elements)}; }

// What TopK is asked to do.
struct Choosing {
    Rows rows;
    AscendC::TopKMode mode;
    bool isGivenIndices;
    bool takesLargest;

    // The small mode takes all its rows at once.
    constexpr bool isSmall() const { return mode == AscendC::TopKMode::TOPK_NSMALL; }
    constexpr uint32_t atOnce() const { return isSmall() ? rows.count * rows.length : rows.length; }
    constexpr uint32_t indexBytes() const { return isGivenIndices ? 0 : 4 * atOnce(); }
};

// Records of 8 bytes, twice if they must be merged. On ascend310p a record is 8 elements.
constexpr Need ofTopKByMerging(Choosing choosing) {
    const uint32_t count = choosing.atOnce();
    if (choosing.rows.arch == Arch::Of310p) {
        return {count * (16 * choosing.rows.typeSize + (choosing.isSmall() ? 0 : 4))};
    }
    const uint32_t negatedAndMasks = choosing.rows.isOn950() ? 0 : !choosing.takesLargest * 4 * count + 2 * kBlock;
    return {choosing.indexBytes() + (choosing.isSmall() ? 8 * count + negatedAndMasks : 16 * count)};
}

// A working row and its buckets, the row made unsigned if `copiesRow`, and the sort of the `sorted` results.
constexpr Need ofTopKByRadix(Choosing choosing, bool copiesRow, uint32_t sorted) {
    const uint32_t length = choosing.rows.length, size = choosing.rows.typeSize;
    const uint32_t working = size * (size == 8 ? larger(length, 256) : length) + larger(4 * length, 512);
    const uint32_t sorting = sorted == 0 ? 0 : ofRadixSort({Arch::Of950, sorted, size}, 4, false).least;
    return {working + copiesRow * size * length + choosing.indexBytes() + sorting};
}

constexpr Need ofQuant(uint32_t elements) { return {2 * kRepeat, alignUp(larger(2 * elements, 2 * kRepeat), kBlock)}; }

// As floats: the scales, and one row or all.
constexpr Need ofDequant(uint32_t rows, uint32_t length) {
    const uint32_t scales = kRepeat + kBlock + 4 * length;
    return {scales + 4 * length, scales + 4 * larger(rows, 1) * length};
}

// Only bfloat16 goes through floats. `rows` are those of the source as it lies.
constexpr Need ofAntiQuant(uint32_t rows, uint32_t elements, uint32_t scales, bool isTransposed) {
    return scales == 1 ? Need{4 * kRepeat, larger(4 * kRepeat, 4 * elements)}
                       : Need{isTransposed ? 320 * scales : 8 * scales + kRepeat * rows};
}

}  // namespace ascbuild::scratch
