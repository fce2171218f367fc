// LoadData and LoadDataWithTranspose on whole fractals, with the scales of MX and the indices of sparse weights.
#pragma once

#include <ascbuild/kernel/constraints/cube.h>
#include <ascbuild/kernel/cube/operands.h>
#include <ascbuild/kernel/cube/params.h>

namespace ascbuild::cube {

// The two ends of a load. Indices count fractals.
struct Load {
    Space to;
    uint8_t* dst;
    Space from;
    const uint8_t* src;
    uint32_t bits;
    Site site;

    Pipe pipe() const { return from == Space::Global ? Pipe::Mte2 : Pipe::Mte1; }
    const uint8_t* read(int64_t index, uint64_t count = 1) const {
        return readIn(from, src + index * kFractalBytes, count * kFractalBytes, pipe(), site);
    }
    uint8_t* write(int64_t index, uint64_t count = 1) const {
        return writeIn(to, dst + index * kFractalBytes, count * kFractalBytes, pipe(), site);
    }

    // False where the call does nothing.
    bool begins(bool isEmpty) const {
        if (!cubeWorks(site) || isEmpty) {
            return false;
        }
        ASCBUILD_CONSTRAINTS(LoadData, route)
        expectIn(from, src, kBlockBytes, "the source", site);
        expectIn(to, dst, to == Space::L1 ? kBlockBytes : kFractalBytes, "the destination", site);
        return true;
    }
};

template <class T>
Load loadOf(const AscendC::LocalTensor<T>& dst, const AscendC::GlobalTensor<T>& src, Site site) {
    return {spaceOf(dst), bytesOf(dst), Space::Global, bytesOf(src), kBits<T>, site};
}

template <class T, class U>
Load loadOf(const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<U>& src, Site site) {
    return {spaceOf(dst), bytesOf(dst), spaceOf(src), bytesOf(src), kBits<U>, site};
}

// What is transposed is a square, of one to four fractals. Those of 32-bit elements lie side by side, and others one
// below the other.
struct Square {
    static constexpr uint32_t kMostParts = 4;
    uint32_t down, across;

    explicit constexpr Square(uint32_t bits) : down(bits < 16 ? 16 / bits : 1), across(bits > 16 ? bits / 16 : 1) {}
    constexpr uint32_t parts() const { return down * across; }
};

template <class T>
void transposeAs(uint8_t* const* to, const uint8_t* const* from) {
    constexpr uint32_t width = kBlockBytes / sizeof(T), side = larger(width, kRows);
    for (uint32_t row = 0; row < side; ++row) {
        for (uint32_t first = 0; first < side; first += width) {
            const T* const line = reinterpret_cast<const T*>(from[row / kRows + first / width]) + row % kRows * width;
            for (uint32_t top = first; top < first + width; top += kRows) {
                T* const column =
                    reinterpret_cast<T*>(to[top / kRows + row / width]) + top % kRows * width + row % width;
#pragma GCC unroll 16
                for (uint32_t i = 0; i < smaller(width, kRows); ++i) {
                    column[i * width] = line[top - first + i];
                }
            }
        }
    }
}

[[gnu::flatten]] inline void transposeSquare(uint8_t* const* to, const uint8_t* const* from, uint32_t bits) {
    if (bits != 4) {
        return (bits == 8    ? transposeAs<uint8_t>
                : bits == 16 ? transposeAs<uint16_t>
                             : transposeAs<uint32_t>)(to, from);
    }
    const auto at = [=](uint32_t row, uint32_t column) {
        return from[row / kRows][row % kRows * kBlockBytes + column / 2] >> column % 2 * 4 & 0xF;
    };
    for (uint32_t row = 0; row < 64; ++row) {
        for (uint32_t pair = 0; pair < kBlockBytes; ++pair) {
            to[row / kRows][row % kRows * kBlockBytes + pair] = at(2 * pair, row) | at(2 * pair + 1, row) << 4;
        }
    }
}

inline void loadSquare(const Load& load, int64_t dst, int64_t dstStep, int64_t src, int64_t srcStep) {
    const uint8_t* from[Square::kMostParts];
    uint8_t* to[Square::kMostParts];
    for (uint32_t part = 0; part < Square(load.bits).parts(); ++part) {
        from[part] = load.read(src + part * srcStep);
        to[part] = load.write(dst + part * dstStep);
    }
    transposeSquare(to, from, load.bits);
}

// A rectangle of a matrix whose fractals lie column by column, as they do in the result.
inline void loadRectangle(const Load& load, const AscendC::LoadData2DParamsV2& params) {
    if (!load.begins(params.mStep == 0 || params.kStep == 0)) {
        return;
    }
    const Site site = load.site;
    const bool transposes = params.ifTranspose && load.from != Space::Global;
    const Square square(transposes ? load.bits : 16);
    ASCBUILD_CONSTRAINTS(LoadData, rectangle)
    const int64_t srcStride = params.srcStride, dstStride = params.dstStride;
    const int64_t first = params.kStartPosition * __builtin_labs(srcStride) + params.mStartPosition;
    for (int64_t column = 0; column < params.kStep; column += square.across) {
        const int64_t top = first + column * srcStride;
        if (!transposes) {
            const uint8_t* const from = load.read(top, params.mStep);
            __builtin_memcpy(load.write(column * dstStride, params.mStep), from, params.mStep * kFractalBytes);
        }
        for (int64_t row = 0; transposes && row < params.mStep; row += square.down) {
            const int64_t target = row / square.down * square.across * dstStride + column / square.across * square.down;
            loadSquare(load, target, square.across > 1 ? dstStride : 1, top + row, square.across > 1 ? srcStride : 1);
        }
    }
}

inline void loadSeries(const Load& load, const AscendC::LoadData2DParams& params) {
    if (!load.begins(params.repeatTimes == 0)) {
        return;
    }
    const Site site = load.site;
    const bool transposes = params.ifTranspose && load.from != Space::Global;
    ASCBUILD_CONSTRAINTS(LoadData, series)
    int64_t first = params.startIndex, srcStep = params.srcStride, dstStep = params.dstGap + 1;
    if constexpr (kIs950) {
        // There the toolkit makes a rectangle of the series, which gives some fields other meanings than the page's.
        if (load.from == Space::Global) {
            return loadRectangle(load, {0, params.startIndex, static_cast<uint8_t>(srcStep), params.repeatTimes,
                                        params.srcStride, static_cast<uint16_t>(dstStep), false, 0});
        }
        first = transposes && load.to == Space::L0B ? 0 : first * srcStep;
        dstStep = transposes && load.to == Space::L0A ? 1 : dstStep;
    } else if (params.addrMode != 0 && load.to == Space::L1) {
        srcStep = -srcStep;
    }
    for (int64_t i = 0; i < params.repeatTimes; ++i) {
        if (transposes) {
            loadSquare(load, i * dstStep, 0, first + i * srcStep, 0);
        } else {
            const uint8_t* const from = load.read(first + i * srcStep);
            __builtin_memcpy(load.write(i * dstStep), from, kFractalBytes);
        }
    }
}

// The start and the stride count `unit` fractals.
inline void loadSquares(const Load& load, const AscendC::LoadData2dTransposeParamsV2& params, int64_t unit) {
    if (!load.begins(params.repeatTimes == 0)) {
        return;
    }
    const Site site = load.site;
    ASCBUILD_CONSTRAINTS(LoadDataWithTranspose, any)
    if (kIs950 && load.bits == 32) {
        // Its page gives each repeat two fractals in one place, and four in another.
        unsupported("LoadDataWithTranspose of 32-bit elements on this SoC", site);
    }
    const int64_t srcStep = params.addrMode != 0 && !kIs950 ? -params.srcStride : params.srcStride;
    for (int64_t i = 0; i < params.repeatTimes; ++i) {
        loadSquare(load, i * (params.dstGap + 1), params.dstFracGap + 1, (params.startIndex + i * srcStep) * unit,
                   params.srcFracGap + 1);
    }
}

// For each 16 bytes of L0A or L0B, one scale. They are kept inverted, so that one which was never loaded is NaN.
struct Scales {
    static constexpr uint32_t kShare = 16, kBytes = 4096;
    uint8_t inverted[2][kBytes];

    static uint8_t* of(Space space, const uint8_t* operand, uint64_t bytes, Site site) {
        const uint64_t first = offsetIn(space, operand) / kShare;
        if (first > kBytes || first + bytes > kBytes) {
            fault("bad-argument", site, "%lu bytes of scales from byte %lu do not fit the %u that go with %s", bytes,
                  first, kBytes, nameOf(space));
        }
        return coreState<Scales>().inverted[space == Space::L0B] + first;
    }
};

// Their fractals are blocks, of 16 rows of two scales, and lie row by row.
inline void loadScales(Space to, const uint8_t* operand, const uint8_t* src, const AscendC::LoadData2DMxParams& params,
                       Site site) {
    if (!cubeWorks(site) || params.xStep == 0 || params.yStep == 0) {
        return;
    }
    expectIn(Space::L1, src, kBlockBytes, "the tensor of scales", site);
    const uint64_t bytes = params.yStep * kBlockBytes, dstStep = params.dstStride * kBlockBytes;
    uint8_t* const dst = Scales::of(to, operand, (params.xStep - 1) * dstStep + bytes, site);
    for (uint64_t row = 0; row < params.xStep; ++row) {
        const uint64_t block = (params.xStartPosition + row) * params.srcStride + params.yStartPosition;
        const uint8_t* const from = readIn(Space::L1, src + block * kBlockBytes, bytes, Pipe::Mte1, site);
        for (uint64_t i = 0; i < bytes; ++i) {
            dst[row * dstStep + i] = ~from[i];
        }
    }
}

// For each byte of L0B, two bits.
struct SparseIndices {
    static constexpr uint32_t kShare = 4;
    uint8_t all[64 * 1024 / kShare];

    static uint8_t* of(const uint8_t* weights) {
        return coreState<SparseIndices>().all + offsetIn(Space::L0B, weights) / kShare;
    }
};

inline void loadSparse(const Load& load, const uint8_t* indices, uint32_t first, uint32_t count) {
    if (!load.begins(count == 0)) {
        return;
    }
    constexpr uint32_t share = kFractalBytes / SparseIndices::kShare;
    expectIn(Space::L0B, load.dst, kFractalBytes, "the destination", load.site);
    expectIn(Space::L1, indices, kBlockBytes, "the tensor of indices", load.site);
    const uint8_t* const weights = load.read(first, count);
    indices = readIn(Space::L1, indices + first * share, count * share, Pipe::Mte1, load.site);
    __builtin_memcpy(load.write(0, count), weights, count * kFractalBytes);
    __builtin_memcpy(SparseIndices::of(load.dst), indices, count * share);
}

}  // namespace ascbuild::cube

namespace AscendC {

#define ASCBUILD_LOAD_DATA(Tensor, Params, instruction)                                  \
    template <class T>                                                                   \
    void LoadData(const LocalTensor<T>& dst, const Tensor<T>& src, const Params& params, \
                  ascbuild::Site site = ascbuild::Site::here()) {                        \
        ascbuild::cube::instruction(ascbuild::cube::loadOf(dst, src, site), params);     \
    }
ASCBUILD_LOAD_DATA(LocalTensor, LoadData2DParams, loadSeries)
ASCBUILD_LOAD_DATA(GlobalTensor, LoadData2DParams, loadSeries)
ASCBUILD_LOAD_DATA(LocalTensor, LoadData2DParamsV2, loadRectangle)
ASCBUILD_LOAD_DATA(GlobalTensor, LoadData2DParamsV2, loadRectangle)
#undef ASCBUILD_LOAD_DATA

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    loadSquares(
        loadOf(dst, src, site),
        {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap, params.dstFracGap, 0, params.addrMode},
        Square(kBits<T>).parts());
}

#if __NPU_ARCH__ == 3510
template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParamsV2& params, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::cube::loadSquares(ascbuild::cube::loadOf(dst, src, site), params, 1);
}

template <class T, class U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& scales,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& scaleParams,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    const Load load = loadOf(dst, src, site);
    loadRectangle(load, params);
    loadScales(load.to, load.dst, bytesOf(scales), scaleParams, site);
}
#else
inline void LoadDataWithSparse(const LocalTensor<int8_t>& dst, const LocalTensor<int8_t>& src,
                               const LocalTensor<uint8_t>& indices, const LoadData2DParams& params,
                               ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    loadSparse(loadOf(dst, src, site), indices.data(), params.startIndex, params.repeatTimes);
}
#endif

}  // namespace AscendC
