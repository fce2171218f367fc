// Vector calls that move elements to other places: gathers and transposes.
#pragma once

#include <ascbuild/kernel/classic/dtypes.h>
#include <ascbuild/kernel/classic/engine.h>

namespace AscendC {

struct GatherMaskParams {
    GatherMaskParams() {}
    GatherMaskParams(ascbuild::Fitted<uint8_t> srcBlock, ascbuild::Fitted<uint16_t> repeats,
                     ascbuild::Fitted<uint16_t> srcRepeat, ascbuild::Fitted<uint8_t> patternRepeat)
        : src0BlockStride(srcBlock),
          repeatTimes(repeats),
          src0RepeatStride(srcRepeat),
          src1RepeatStride(patternRepeat) {}

    uint8_t src0BlockStride = 1;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = 8;
    uint8_t src1RepeatStride = 8;
};

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
constexpr GatherMaskMode defaultGatherMaskMode =
    ascbuild::classic::kIs910 ? GatherMaskMode::VERSION_V2 : GatherMaskMode::VERSION_V1;

struct GatherRepeatParams {
    GatherRepeatParams() {}
    GatherRepeatParams(ascbuild::Fitted<uint8_t> dstBlock, ascbuild::Fitted<uint8_t> dstRepeat)
        : dstRepStride(dstRepeat), dstBlkStride(dstBlock) {}

    uint16_t dstRepStride = 8;
    uint8_t dstBlkStride = 1;
    // No call reads these.
    uint32_t blockNumber = DEFAULT_BLK_NUM;
    uint8_t src0BlkStride = 1, src1BlkStride = 1, src0RepStride = 8, src1RepStride = 8;
    bool repeatStrideMode = false, strideSizeMode = false;
};

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() = default;
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, ascbuild::classic::GivenNumber repeats,
                                   ascbuild::Fitted<uint16_t> dstRepeat, ascbuild::Fitted<uint16_t> srcRepeat)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstRepeat),
          srcRepStride(srcRepeat) {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    ascbuild::classic::NarrowField<uint8_t> repeatTimes{1};
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace ascbuild::classic {

template <class T>
void gather(const Lanes& lanes, Site site, Typed<T> dst, const T* src, const uint32_t* offsets, uint32_t base) {
    announce(dst, lanes, Use::Write, site);
    aligned(src, site);
    aligned(offsets, site);
    const Span result = dst.span(lanes);
    Vector vector;
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        for (uint32_t lane = 0; lane < lanes.end(repeat); ++lane) {
            if (lanes.has(repeat, lane)) {
                const uint32_t offset = *readUb(offsets + repeat * lanes.width + lane, 1, Pipe::Vector, site);
                const T* element = reinterpret_cast<const T*>(reinterpret_cast<const uint8_t*>(src) + (base + offset));
                ASCBUILD_CONSTRAINTS(Gather, element)
                vector.as<T>()[lane] = *readUb(aligned(element, site, sizeof(T)), 1, Pipe::Vector, site);
            }
        }
        classic::move(dst, lanes, repeat, Use::Write, &vector, site);
    }
}

// Two lanes that store different values in one element leave it undefined.
template <class T>
class ScatterTargets {
public:
    void store(T* element, T value, Site site) {
#ifndef ASCBUILD_INTERPRETED
        const uint64_t index = ubOffset(element) / sizeof(T);
        const bool isTaken = taken_[index / 64] >> index % 64 & 1;
        taken_[index / 64] |= uint64_t{1} << index % 64;
        if (isTaken && __builtin_memcmp(element, &value, sizeof(T)) != 0) {
            leave(element, 1, Left::Spoiled,
                  "Scatter's result is undefined where two offsets are equal; give each element an offset of its own",
                  site);
            return;
        }
#endif
        *element = value;
    }

private:
    static constexpr uint32_t kLargestUb = 256 * 1024;
    uint64_t taken_[kLargestUb / sizeof(T) / 64] = {};
};

template <class T>
void scatter(const Lanes& lanes, Site site, T* dst, Typed<T> src, const uint32_t* offsets, uint32_t base) {
    announce(src, lanes, Use::Read, site);
    aligned(dst, site);
    aligned(offsets, site);
    const Span source = src.span(lanes);
    ScatterTargets<T> targets;
    Vector vector;
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        classic::move(src, lanes, repeat, Use::Read, &vector, site);
        for (uint32_t lane = 0; lane < lanes.end(repeat); ++lane) {
            if (lanes.has(repeat, lane)) {
                const uint32_t offset = *readUb(offsets + repeat * lanes.width + lane, 1, Pipe::Vector, site);
                T* element = reinterpret_cast<T*>(reinterpret_cast<uint8_t*>(dst) + (base + offset));
                ASCBUILD_CONSTRAINTS(Scatter, element)
                targets.store(writeUb(aligned(element, site, sizeof(T)), 1, Pipe::Vector, site), vector.as<T>()[lane],
                              site);
            }
        }
    }
}

// How many elements the last GatherMask kept.
struct KeptCount {
    uint64_t value = 0;
};

// Packs the elements that `keeps(repeat, index)` picks, and returns how many there were.
template <class T, class Keeps>
uint64_t compress(T* dst, const T* src, bool counts, uint32_t count, const AscendC::GatherMaskParams& params,
                  Keeps keeps, Site site) {
    constexpr uint32_t perBlock = kBlockBytes / sizeof(T);
    // On ascend310p the count is of the whole call, and elsewhere of each repeat.
    const bool countsAll = counts && kIs310p;
    const uint64_t perRepeat = counts && !countsAll ? count : widthOf<T>();
    const uint64_t total = countsAll ? count : perRepeat * params.repeatTimes;
    aligned(dst, site);
    aligned(src, site);
    uint64_t kept = 0;
    for (uint64_t i = 0; i < total; ++i) {
        const uint64_t repeat = i / perRepeat;
        const uint64_t index = i % perRepeat;
        if (keeps(repeat, index)) {
            const uint64_t block = repeat * params.src0RepeatStride + index / perBlock * params.src0BlockStride;
            const T* const element = src + block * perBlock + index % perBlock;
            ASCBUILD_CONSTRAINTS(GatherMask, element)
            const T value = *readUb(element, 1, Pipe::Vector, site);
            *writeUb(dst + kept++, 1, Pipe::Vector, site) = value;
        }
    }
    maskRegister().counts = false;
    return coreState<KeptCount>().value = kept;
}

// Sixteen source blocks are the rows of a matrix, whose columns fill the destination blocks in turn.
template <class T>
void transposeBlocks(const uint64_t* dsts, const uint64_t* srcs, const AscendC::TransDataTo5HDParams& params,
                     Site site) {
    constexpr uint32_t rows = AscendC::NCHW_CONV_ADDR_LIST_SIZE;
    // Bytes use only half of each block.
    constexpr uint32_t columns = smaller<uint32_t>(kBlockBytes / sizeof(T), rows);
    const auto block = [&](uint64_t address, uint32_t blocks, bool highHalf) {
        return aligned(reinterpret_cast<T*>(address + blocks * kBlockBytes), site) +
               (sizeof(T) == 1 && highHalf) * columns;
    };
    params.repeatTimes.requireFit();
    for (uint32_t repeat = 0; repeat < params.repeatTimes; ++repeat) {
        // A lone repeat starts one stride on.
        const uint32_t steps = params.repeatTimes == 1 ? 1 : repeat;
        T transposed[rows * columns];
        for (uint32_t row = 0; row < rows; ++row) {
            // Kernels fill up the sixteen rows with whatever lies there.
            const T* values = peekUb(block(srcs[row], steps * params.srcRepStride, params.srcHighHalf), columns, site);
            for (uint32_t column = 0; column < columns; ++column) {
                transposed[column * rows + row] = values[column];
            }
        }
        for (uint32_t i = 0; i < rows; ++i) {
            T* values =
                writeUb(block(dsts[i], steps * params.dstRepStride, params.dstHighHalf), columns, Pipe::Vector, site);
            __builtin_memcpy(values, transposed + i * columns, columns * sizeof(T));
        }
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

// Offsets are in bytes.
template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            uint32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Gather, T, Numbers, Words | (classic::kIs310b ? Int8s : None))
    ASCBUILD_CONSTRAINTS(Gather, counted)
    classic::gather(classic::Lanes::counted(classic::widthOf<T>(), count, site), site, classic::operand(dst),
                    src.data(), offsets.data(), base);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, ascbuild::Fitted<uint16_t> dstRepStride,
            ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Gather, T, Words | Int64s, Words)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats);
    ASCBUILD_CONSTRAINTS(Gather, masked)
    classic::gather(lanes, site, classic::operand(dst, {1, dstRepStride}), src.data(), offsets.data(), base);
}

// Each repeat gathers eight blocks. Offsets are in bytes.
template <class T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             ascbuild::Fitted<uint8_t> repeats, const GatherRepeatParams& params,
             ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Gatherb, T, Numbers, classic::kIs910 ? Words : classic::kIs310b ? Numbers : None)
    using namespace ascbuild;
    const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), repeats * classic::widthOf<T>(), site);
    const auto result =
        classic::operand(dst, {larger<uint32_t>(params.dstBlkStride, classic::kIs910), params.dstRepStride});
    const auto* const base = reinterpret_cast<const uint8_t*>(aligned(src.data(), site));
    const uint32_t* const starts = readUb(aligned(offsets.data(), site), repeats * DEFAULT_BLK_NUM, Pipe::Vector, site);
    classic::announce(result, lanes, Use::Write, site);
    classic::Vector vector;
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        for (uint32_t index = 0; index < DEFAULT_BLK_NUM; ++index) {
            const uint8_t* const block = aligned(base + starts[repeat * DEFAULT_BLK_NUM + index], site);
            ASCBUILD_CONSTRAINTS(Gatherb, block)
            __builtin_memcpy(vector.bytes + index * kBlockBytes, readUb(block, kBlockBytes, Pipe::Vector, site),
                             kBlockBytes);
        }
        classic::move(result, lanes, repeat, Use::Write, &vector, site);
    }
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             uint32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Scatter, T, Numbers, classic::kIs910 ? None : Words | Int8s)
    ASCBUILD_CONSTRAINTS(Scatter, counted)
    classic::scatter(classic::Lanes::counted(classic::widthOf<T>(), count, site), site, dst.data(),
                     classic::operand(src), offsets.data(), base);
}

template <class T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats,
             ascbuild::classic::GivenNumber srcRepStride, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Scatter, T, Words | Int64s, classic::kIs910 ? None : Words)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats);
    ASCBUILD_CONSTRAINTS(Scatter, masked)
    classic::scatter(lanes, site, dst.data(), classic::operand(src, {1, classic::fitted<uint8_t>(srcRepStride, lanes)}),
                     offsets.data(), base);
}

template <class T, class U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern, bool counts,
                uint32_t count, const GatherMaskParams& params, uint64_t& kept,
                ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(GatherMask, T, Words | Int8s, Words)
    ASCBUILD_CONSTRAINTS(GatherMask, custom)
    const auto* bits = reinterpret_cast<const uint8_t*>(ascbuild::aligned(pattern.data(), site));
    const auto keeps = [&](uint64_t repeat, uint64_t index) {
        const uint8_t* byte = bits + repeat * params.src1RepeatStride * ONE_BLK_SIZE + index / 8;
        return *ascbuild::readUb(byte, 1, ascbuild::Pipe::Vector, site) >> index % 8 & 1;
    };
    kept = classic::compress(dst.data(), src.data(), counts, count, params, keeps, site);
}

// Patterns 1 and 2 keep one element of each two, 3 to 6 one of each four, and 7 all.
template <class T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts, uint32_t count,
                const GatherMaskParams& params, uint64_t& kept, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(GatherMask, T, Words | Int8s, Words)
    ASCBUILD_CONSTRAINTS(GatherMask, fixed)
    const auto keeps = [=](uint64_t, uint64_t index) {
        return pattern <= 2 ? index % 2 + 1 == pattern : pattern == 7 || index % 4 + 3 == pattern;
    };
    kept = classic::compress(dst.data(), src.data(), counts, count, params, keeps, site);
}

template <class T>
void TransDataTo5HD(const uint64_t* dsts, const uint64_t* srcs, const TransDataTo5HDParams& params,
                    ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(TransDataTo5HD, T, Words | Int8s, Words | Int8s)
    ASCBUILD_CONSTRAINTS(TransDataTo5HD, any)
    classic::transposeBlocks<T>(dsts, srcs, params, site);
}

template <class T>
void TransDataTo5HD(const LocalTensor<T> (&dsts)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&srcs)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params,
                    ascbuild::Site site = ascbuild::Site::here()) {
    uint64_t to[NCHW_CONV_ADDR_LIST_SIZE];
    uint64_t from[NCHW_CONV_ADDR_LIST_SIZE];
    for (uint32_t i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
        to[i] = dsts[i].GetPhyAddr();
        from[i] = srcs[i].GetPhyAddr();
    }
    AscendC::TransDataTo5HD<T>(to, from, params, site);
}

template <class T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dsts, const LocalTensor<uint64_t>& srcs,
                    const TransDataTo5HDParams& params, ascbuild::Site site = ascbuild::Site::here()) {
    const auto list = [=](const LocalTensor<uint64_t>& addresses) {
        return ascbuild::readUb(ascbuild::aligned(addresses.data(), site), NCHW_CONV_ADDR_LIST_SIZE,
                                ascbuild::Pipe::Vector, site);
    };
    AscendC::TransDataTo5HD<T>(list(dsts), list(srcs), params, site);
}

// One matrix of 16 by 16.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Transpose, T, Int16s | F16, Int16s | F16)
    ASCBUILD_CONSTRAINTS(Transpose, any)
    LocalTensor<T> to[NCHW_CONV_ADDR_LIST_SIZE];
    LocalTensor<T> from[NCHW_CONV_ADDR_LIST_SIZE];
    for (uint32_t row = 0; row < NCHW_CONV_ADDR_LIST_SIZE; ++row) {
        to[row] = dst[row * B16_DATA_NUM_PER_BLOCK];
        from[row] = src[row * B16_DATA_NUM_PER_BLOCK];
    }
    AscendC::TransDataTo5HD(to, from, {}, site);
}

}  // namespace AscendC
