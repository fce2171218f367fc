// LoadData in its 3D form. It unfolds an NC1HWC0 image into a matrix with a row for each place of a window, whose
// columns go by C1, the window's height, its width and C0, and loads a rectangle of that.
#pragma once

#include <ascbuild/kernel/cube/copies.h>
#include <ascbuild/kernel/cube/loads.h>

namespace ascbuild::cube {

struct Image {
    int32_t height = 0, width = 0;
    int32_t left = 0, right = 0, top = 0, bottom = 0;
};

struct ImageRegisters {
    // By FmatrixMode.
    Image images[2];
    uint32_t padding = 0;
    // If not zero, the offset in L1 at which addresses wrap.
    uint32_t boundary = 0;
    AscendC::LoadDataRepeatParamWithStride repeat;
};

// The parameters but for those that go into the registers.
struct Window {
    uint32_t channels, columns, rows, firstColumn, firstRow;
    int32_t strideW, strideH, width, height, dilationW, dilationH;
    bool transposes, usesRight;
};

class Unfolding {
public:
    Unfolding(const Load& load, const Window& window, const ImageRegisters& registers)
        : load_(load),
          window_(window),
          registers_(registers),
          image_(registers.images[window.usesRight]),
          pixelBytes_(smaller(window.channels * load.bits / 8, kBlockBytes)),
          across_(places(image_.left + image_.width + image_.right, window.width, window.dilationW, window.strideW)),
          down_(places(image_.top + image_.height + image_.bottom, window.height, window.dilationH, window.strideH)) {}

    // One fractal of the matrix, from that row and that block of a row on. What is beyond the matrix is zero.
    void gather(uint8_t* fractal, uint32_t firstRow, uint32_t block) const {
        __builtin_memset(fractal, 0, kFractalBytes);
        const uint32_t pixels = kBlockBytes / pixelBytes_, taps = window_.width * window_.height;
        const uint32_t planes = window_.channels * load_.bits / 8 / pixelBytes_;
        for (uint32_t i = 0, column = block * pixels; i < pixels && column < planes * taps; ++i, ++column) {
            gatherTap(fractal + i * pixelBytes_, firstRow, column / taps, column % taps);
        }
    }

private:
    static uint32_t places(int32_t length, int32_t size, int32_t dilation, int32_t stride) {
        const int32_t room = length - (size - 1) * dilation - 1;
        return room < 0 ? 0 : room / stride + 1;
    }

    // Null in the padding.
    const uint8_t* pixel(uint32_t place, uint32_t plane, int32_t tap) const {
        const int64_t y =
            int64_t{place / across_} * window_.strideH + tap / window_.width * window_.dilationH - image_.top;
        const int64_t x =
            int64_t{place % across_} * window_.strideW + tap % window_.width * window_.dilationW - image_.left;
        if (y < 0 || y >= image_.height || x < 0 || x >= image_.width) {
            return nullptr;
        }
        const uint8_t* const address =
            load_.src + ((int64_t{plane} * image_.height + y) * image_.width + x) * pixelBytes_;
        return registers_.boundary == 0 ? address
                                        : memoryStart(Space::L1) + offsetIn(Space::L1, address) % registers_.boundary;
    }

    [[gnu::flatten]] void gatherTap(uint8_t* to, uint32_t firstRow, uint32_t plane, uint32_t tap) const {
        const uint64_t places = uint64_t{across_} * down_;
        const uint32_t rows = firstRow < places ? smaller<uint64_t>(kRows, places - firstRow) : 0;
        const uint8_t* from[kRows];
        for (uint32_t row = 0; row < rows; ++row) {
            from[row] = pixel(firstRow + row, plane, tap);
        }
        for (uint32_t row = 0, end = 1; row < rows; row = end++) {
            while (end < rows && from[row] && from[end] == from[end - 1] + pixelBytes_) {
                ++end;
            }
            if (from[row]) {
                readIn(Space::L1, from[row], (end - row) * pixelBytes_, Pipe::Mte1, load_.site);
            }
        }
        for (uint32_t row = 0; row < rows; ++row) {
            for (uint32_t at = 0; at < pixelBytes_; at += 4) {
                const void* const word = from[row] ? static_cast<const void*>(from[row] + at) : &registers_.padding;
                __builtin_memcpy(to + row * kBlockBytes + at, word, 4);
            }
        }
    }

    const Load& load_;
    const Window& window_;
    const ImageRegisters& registers_;
    const Image& image_;
    const uint32_t pixelBytes_, across_, down_;
};

// On ascend950, `dstStride` fractals lie between two columns of the result.
inline void loadImage(const Load& load, const Window& window, uint32_t dstStride) {
    const ImageRegisters& registers = coreState<ImageRegisters>();
    const Image& image = registers.images[window.usesRight];
    const auto& repeat = registers.repeat;
    if (!load.begins(image.height == 0 || image.width == 0 || window.channels == 0 || window.columns == 0 ||
                     window.rows == 0 || window.width == 0 || window.height == 0 || repeat.repeatTime == 0)) {
        return;
    }
    const Site site = load.site;
    const uint32_t width = widthOf(load.bits);
    const bool transposes = window.transposes || load.to == Space::L0B;
    ASCBUILD_CONSTRAINTS(LoadData, image)
    if (window.channels % width != 0 && (window.channels != 4 || load.bits == 4)) {
        unsupported("LoadData of an image whose channels are neither 4 nor whole blocks", site);
    }
    if (window.strideW == 0 || window.strideH == 0) {
        unsupported("LoadData of an image with a stride of 0", site);
    }
    if (!kIs950 && !transposes && repeat.repeatMode != 0 && repeat.repeatTime > 1 && window.rows > kRows) {
        unsupported("LoadData of an image that repeats along K, over more than 16 rows, into L0A", site);
    }
    // Repeats make one larger matrix.
    const uint32_t down = divideUp(window.rows, kRows), across = divideUp(window.columns, width);
    const uint32_t allDown = down * (repeat.repeatMode == 0 ? repeat.repeatTime : 1);
    const uint32_t allAcross = across * (repeat.repeatMode == 0 ? 1 : repeat.repeatTime);
    const Unfolding unfolding(load, window, registers);
    const auto gather = [&](uint8_t* fractal, uint32_t row, uint32_t column) {
        if (row >= allDown || column >= allAcross) {
            return static_cast<void>(__builtin_memset(fractal, 0, kFractalBytes));
        }
        unfolding.gather(fractal, window.firstRow + (row / down * repeat.repeatStride + row % down) * kRows,
                         window.firstColumn / width + column / across * repeat.repeatStride + column % across);
    };

    const Square square(transposes ? load.bits : 16);
    const uint32_t resultDown = transposes ? divideUp(allAcross * width, kRows) : allDown;
    const uint32_t resultAcross = transposes ? divideUp(allDown, square.down) * square.across : allAcross;
    const uint32_t usedAcross = transposes ? divideUp((allDown - down) * kRows + window.rows, width) : allAcross;
    const auto store = [&](const uint8_t* fractal, uint32_t row, uint32_t column) {
        const bool isByRow = !kIs950 && load.to == Space::L0A;
        const uint32_t index = isByRow ? row * resultAcross + column : column * (kIs950 ? dstStride : resultDown) + row;
        if (column < usedAcross) {
            __builtin_memcpy(load.write(index), fractal, kFractalBytes);
        }
    };

    alignas(4) uint8_t gathered[2][kFractalBytes], turned[2][kFractalBytes];
    const uint8_t* const from[] = {gathered[0], gathered[1]};
    uint8_t* const to[] = {turned[0], turned[1]};
    for (uint32_t column = 0; column < allAcross; column += square.across) {
        for (uint32_t row = 0; row < allDown; row += square.down) {
            for (uint32_t part = 0; part < square.parts(); ++part) {
                gather(gathered[part], row + part % square.down, column + part % square.across);
            }
            if (!transposes) {
                store(gathered[0], row, column);
                continue;
            }
            transposeSquare(to, from, load.bits);
            for (uint32_t part = 0; part < square.parts(); ++part) {
                store(turned[part], column / square.across * square.down + part % square.down,
                      row / square.down * square.across + part % square.across);
            }
        }
    }
}

inline void setImage(bool isRight, uint16_t height, uint16_t width, const uint8_t pads[4], Site site) {
    ASCBUILD_CONSTRAINTS(SetFmatrix, any)
    coreState<ImageRegisters>().images[isRight] = {height, width, pads[0], pads[1], pads[2], pads[3]};
}

template <class T>
Window windowOf(const AscendC::LoadData3DParamsV2<T>& params, AscendC::IsResetLoad3dConfig config, Site site) {
    if (config.isSetFMatrix) {
        setImage(false, params.l1H, params.l1W, params.padList, site);
    }
    if (config.isSetPadding) {
        coreState<ImageRegisters>().padding = patternOf(params.padValue);
    }
    return {params.channelSize,
            params.kExtension,
            params.mExtension,
            params.kStartPt,
            params.mStartPt,
            params.strideW,
            params.strideH,
            params.filterW + 256 * params.filterSizeW,
            params.filterH + 256 * params.filterSizeH,
            params.dilationFilterW,
            params.dilationFilterH,
            params.enTranspose,
            params.fMatrixCtrl};
}

}  // namespace ascbuild::cube

namespace AscendC {

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    uint16_t& dstStride = ascbuild::coreState<ImageRegisters>().repeat.dstStride;
    dstStride = ascbuild::divideUp<uint32_t>(params.enTranspose ? params.kExtension : params.mExtension, kRows);
    loadImage(loadOf(dst, src, site), windowOf(params, config, site), dstStride);
}

template <class T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    const auto extent = [&](int field) { return static_cast<uint16_t>(params.extConfig >> 16 * field); };
    const auto filter = [&](int field) { return static_cast<uint8_t>(params.filterConfig >> 8 * field); };
    loadImage(loadOf(dst, src, site),
              {params.channelSize, extent(0), extent(1), extent(2), extent(3), filter(0), filter(1),
               filter(2) + 256 * params.filterSizeW, filter(3) + 256 * params.filterSizeH, filter(4), filter(5),
               params.enTranspose, params.fMatrixCtrl},
              ascbuild::coreState<ImageRegisters>().repeat.dstStride);
}

inline void SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], FmatrixMode mode,
                       ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::cube::setImage(mode == FmatrixMode::FMATRIX_RIGHT, l1H, l1W, padList, site);
}

template <class T>
void SetLoadDataPaddingValue(T value) {
    ascbuild::coreState<ascbuild::cube::ImageRegisters>().padding = ascbuild::cube::patternOf(value);
}

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
    auto& repeat = ascbuild::coreState<ascbuild::cube::ImageRegisters>().repeat;
    repeat = {params.repeatStride, params.repeatTime, params.repeatMode, repeat.dstStride};
}

inline void SetLoadDataBoundary(uint32_t boundary, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(SetLoadDataBoundary, any)
    ascbuild::coreState<ascbuild::cube::ImageRegisters>().boundary = boundary;
}

#if __NPU_ARCH__ == 3510
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
    ascbuild::coreState<ascbuild::cube::ImageRegisters>().repeat = params;
}

template <class T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, class U = T>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params,
                        ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::cube;
    loadImage(loadOf(dst, src, site), windowOf(params, config, site),
              ascbuild::coreState<ImageRegisters>().repeat.dstStride);
}
#endif

}  // namespace AscendC
