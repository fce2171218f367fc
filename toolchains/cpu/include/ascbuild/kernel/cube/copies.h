// Into L1 with a change of layout, from L1 into the bias table with a change of dtype, and filling with a constant.
#pragma once

#include <ascbuild/kernel/classic/copy.h>
#include <ascbuild/kernel/constraints/cube.h>
#include <ascbuild/kernel/cube/params.h>
#include <ascbuild/kernel/cube/transfers.h>

namespace ascbuild::cube {

// Matrices that are to be cut into strips of one block's width. Steps are in bytes in the source, and blocks in L1.
struct Strips {
    uint32_t elementBytes;
    uint64_t matrices, rows, columns;
    // A line is a row, or a column if `isColumnMajor`.
    uint64_t srcMatrixStep, srcLineStep;
    uint64_t dstMatrixStep, dstStripStep, dstRowStep;
    bool isColumnMajor;
    // Rows of four elements follow each other, with no strips.
    bool isNarrow;
};

// The rest of a row's last block is filled with zeros.
[[gnu::flatten]] inline void cutMatrix(uint8_t* dst, Space from, const uint8_t* src, const Strips& s, Site site) {
    const Pipe pipe = from == Space::Global ? Pipe::Mte2 : Pipe::Mte3;
    const uint64_t lines = s.isColumnMajor ? s.columns : s.rows, rowBytes = s.columns * s.elementBytes;
    for (uint64_t line = 0; line < lines; ++line) {
        readIn(from, src + line * s.srcLineStep, s.isColumnMajor ? s.rows * s.elementBytes : rowBytes, pipe, site);
    }
    const uint64_t width = s.isNarrow ? 4 * s.elementBytes : kBlockBytes;
    const uint64_t rowStep = s.isNarrow ? width : s.dstRowStep * kBlockBytes;
    for (uint64_t first = 0; first < rowBytes; first += width) {
        uint8_t* const strip = dst + first * s.dstStripStep;
        if (rowStep == width) {
            const uint64_t whole = alignUp(s.rows * width, kBlockBytes);
            writeIn(Space::L1, strip, whole, pipe, site);
            __builtin_memset(strip + s.rows * width, 0, whole - s.rows * width);
        }
        const uint64_t bytes = smaller(width, rowBytes - first);
        for (uint64_t row = 0; row < s.rows; ++row) {
            uint8_t* const to =
                rowStep == width ? strip + row * width : writeIn(Space::L1, strip + row * rowStep, width, pipe, site);
            if (!s.isColumnMajor && bytes == kBlockBytes) {
                __builtin_memcpy(to, src + row * s.srcLineStep + first, kBlockBytes);
                continue;
            }
            __builtin_memset(to, 0, width);
            for (uint64_t at = 0; at < bytes; at += s.elementBytes) {
                const uint64_t column = (first + at) / s.elementBytes;
                const uint64_t offset =
                    s.isColumnMajor ? column * s.srcLineStep + row * s.elementBytes : row * s.srcLineStep + first + at;
                __builtin_memcpy(to + at, src + offset, s.elementBytes);
            }
        }
    }
}

inline void cutIntoStrips(uint8_t* dst, Space from, const uint8_t* src, const Strips& strips, Site site) {
    if (strips.matrices == 0 || strips.rows == 0 || strips.columns == 0) {
        return;
    }
    expectIn(Space::L1, dst, kBlockBytes, "the destination", site);
    expectIn(from, src, kBlockBytes, "the source", site);
    ASCBUILD_CONSTRAINTS(DataCopy, cut)
    for (uint64_t matrix = 0; matrix < strips.matrices; ++matrix) {
        cutMatrix(dst + matrix * strips.dstMatrixStep * kBlockBytes, from, src + matrix * strips.srcMatrixStep, strips,
                  site);
    }
}

// Four-bit elements go in pairs, as bytes.
template <class T, class Params>
Strips stripsOf(const Params& params, uint64_t matrices, uint64_t srcMatrixStride, bool isColumnMajor, bool isNarrow) {
    return {sizeof(T),
            matrices,
            params.nValue,
            params.dValue,
            srcMatrixStride * sizeof(T),
            params.srcDValue * sizeof(T),
            params.dstNzMatrixStride * sizeof(T) / kBlockBytes,
            params.dstNzC0Stride,
            params.dstNzNStride,
            isColumnMajor,
            isNarrow};
}

// The toolkit makes this of plain copies, which do what its page says only in the usual case.
inline void cutIntoUb(uint8_t* dst, const uint8_t* src, const Strips& strips, bool isFloat, Site site) {
    constexpr uint32_t rowsAtOnce = 255;
    const uint64_t rowBytes = strips.columns * strips.elementBytes;
    if (onCube() || strips.matrices == 0 || strips.rows == 0 || rowBytes == 0) {
        return;
    }
    if (strips.matrices != 1 || strips.srcMatrixStep != 0 || strips.dstMatrixStep != 0 || strips.dstRowStep != 1 ||
        rowBytes % kBlockBytes != 0 || (strips.rows > rowsAtOnce && strips.srcLineStep != rowBytes) || isFloat ||
        strips.isColumnMajor || strips.isNarrow) {
        unsupported(
            "DataCopy from ND to NZ into UB, but for one matrix that is not of float, with rows of whole blocks, "
            "matrix strides of 0 and a dstNzNStride of 1, which is dense if it has over 255 rows",
            site);
    }
    ASCBUILD_CONSTRAINTS(DataCopy, cut)
    for (uint64_t first = 0; first < rowBytes; first += kBlockBytes) {
        uint8_t* const strip = aligned(dst + first * strips.dstStripStep, site);
        writeUb(strip, strips.rows * kBlockBytes, Pipe::Mte2, site);
        for (uint64_t row = 0; row < strips.rows; ++row) {
            const uint8_t* const from =
                readGlobal(src + row * strips.srcLineStep + first, kBlockBytes, Pipe::Mte2, site);
            __builtin_memcpy(strip + row * kBlockBytes, from, kBlockBytes);
        }
    }
}

template <class T>
void cutFromGlobal(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src, const Strips& strips,
                   Site site) {
    if (spaceOf(dst) == Space::Ub) {
        cutIntoUb(bytesOf(dst), bytesOf(src), strips, isSame<T, float>, site);
    } else if (positionOf(dst) == TPosition::TSCM || cubeWorks(site)) {
        cutIntoStrips(bytesOf(dst), Space::Global, bytesOf(src), strips, site);
    }
}

// The table holds floats, so each burst takes twice its length there.
template <class Narrow>
void widenBias(uint8_t* dst, const uint8_t* src, uint32_t count, uint32_t length, uint32_t srcGap, uint32_t dstGap,
               Site site) {
    constexpr uint32_t unit = burstUnit(Space::Bias, kIs950);
    expectIn(Space::L1, src, kBlockBytes, "the source", site);
    expectIn(Space::Bias, dst, 64, "the destination", site);
    const uint64_t bytes = uint64_t{length} * unit, values = bytes / sizeof(Narrow);
    for (uint64_t burst = 0; burst < count; ++burst) {
        const auto* from = reinterpret_cast<const Narrow*>(src + burst * (bytes + srcGap * kBlockBytes));
        auto* to = reinterpret_cast<float*>(dst + burst * (2 * bytes + dstGap * unit));
        readIn(Space::L1, from, values, Pipe::Mte1, site);
        writeIn(Space::Bias, to, values, Pipe::Mte1, site);
        for (uint64_t i = 0; i < values; ++i) {
            to[i] = from[i];
        }
    }
}

template <class T>
uint32_t patternOf(T value) {
    const uint32_t bits = bitCast<Unsigned<sizeof(T)>>(value);
    return bits * (sizeof(T) == 1 ? 0x01010101 : sizeof(T) == 2 ? 0x00010001 : 1);
}

inline void fill(Space space, uint8_t* dst, uint32_t pattern, uint32_t repeats, uint32_t blocks, uint32_t gap,
                 Site site) {
    if (!cubeWorks(site) || repeats == 0 || blocks == 0) {
        return;
    }
    ASCBUILD_CONSTRAINTS(InitConstValue, any)
    const uint64_t unit = space == Space::L1 ? kBlockBytes : kFractalBytes, words = blocks * unit / 4;
    expectIn(space, dst, unit, "the destination", site);
    for (uint64_t repeat = 0; repeat < repeats; ++repeat) {
        auto* const to = reinterpret_cast<uint32_t*>(dst + repeat * (blocks + gap) * unit);
        writeIn(space, to, words, space == Space::L1 ? Pipe::Mte2 : Pipe::Mte1, site);
        for (uint64_t i = 0; i < words; ++i) {
            to[i] = pattern;
        }
    }
}

}  // namespace ascbuild::cube

namespace AscendC {

template <class T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    cutFromGlobal(dst, src, stripsOf<T>(params, params.ndNum, params.srcNdMatrixStride, false, enableSmallC0), site);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    // The toolkit takes the rows for dense, whatever its page says of srcDValue.
    if (params.ndNum != 1 || params.srcDValue != params.dValue || params.dValue * sizeof(T) % ONE_BLK_SIZE != 0) {
        ascbuild::unsupported("DataCopy from ND in UB to NZ, but for one dense matrix with rows of whole blocks", site);
    }
    if (!ascbuild::onCube()) {
        cutIntoStrips(bytesOf(dst), ascbuild::Space::Ub, bytesOf(src), stripsOf<T>(params, 1, 0, false, false), site);
    }
}

template <class T, class Params>
void DataCopyPad(const LocalTensor<T>&, const LocalTensor<T>&, const Params&, const Nd2NzParams&,
                 ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::unsupported("DataCopyPad from UB to L1", site);
}

template <class T, class U, ascbuild::EnableIf<!ascbuild::isSame<T, U>> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (!cubeWorks(site)) {
        return;
    }
    ASCBUILD_CONSTRAINTS(DataCopy, widened)
    if constexpr (isFloat16<U>) {
        cube::widenBias<U>(cube::bytesOf(dst), cube::bytesOf(src), params.blockCount, params.blockLen, params.srcStride,
                           params.dstStride, site);
    }
}

// Generic code names both dtypes even where they are one.
template <class T, class U, ascbuild::EnableIf<ascbuild::isSame<T, U>> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    DataCopy(dst, src, params, site);
}

#if __NPU_ARCH__ == 3510
template <class T, bool enableSmallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Dn2NzParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    if (kBits<T> == 4) {
        ascbuild::unsupported("DataCopy from DN to NZ for four-bit elements", site);
    }
    cutFromGlobal(dst, src, stripsOf<T>(params, params.dnNum, params.srcDnMatrixStride, true, enableSmallC0), site);
}

template <class T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                    ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (cubeWorks(site)) {
        cube::copyBlocks({Space::Ub, ubOfVector(cube::bytesOf(dst), subBlockId, site), Space::L1, cube::bytesOf(src),
                          params.blockCount, params.blockLen, params.srcStride, params.dstStride},
                         site);
    }
}

template <class T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
                    ascbuild::Site site = ascbuild::Site::here()) {
    DataCopyL1ToUB<T, subBlockId>(dst, src, DataCopyParams(1, count * sizeof(T) / ONE_BLK_SIZE, 0, 0, site), site);
}
#endif

#define ASCBUILD_FILL(Name)                                                                                 \
    template <class T, class U = T>                                                                         \
    void Name(const LocalTensor<T>& dst, const InitConstValueParams<U>& params,                             \
              ascbuild::Site site = ascbuild::Site::here()) {                                               \
        using namespace ascbuild;                                                                           \
        ASCBUILD_CONSTRAINTS(Name, typed)                                                                   \
        cube::fill(spaceOf(dst), cube::bytesOf(dst), cube::patternOf(params.initValue), params.repeatTimes, \
                   params.blockNum, params.dstGap, site);                                                   \
    }
ASCBUILD_FILL(Fill)
ASCBUILD_FILL(InitConstValue)
#undef ASCBUILD_FILL

}  // namespace AscendC
