// The parameters that the cube's calls take. Their fields keep the toolkit's types.
#pragma once

#include <ascbuild/kernel/classic/constants.h>

// A V in front means one parameter for each column.
enum QuantMode_t {
    NoQuant,
    F322F16,
    VQF322HIF8_PRE,
    QF322HIF8_PRE,
    VQF322HIF8_PRE_HYBRID,
    QF322HIF8_PRE_HYBRID,
    VREQ8 = 8,
    REQ8,
    VDEQF16,
    DEQF16,
    VQF322FP8_PRE,
    QF322FP8_PRE,
    VQF322F32_PRE,
    QF322F32_PRE,
    F322BF16,
    VQF322B8_PRE = 23,
    QF322B8_PRE,
    VQF322F16_PRE = 31,
    QF322F16_PRE,
    VQF322BF16_PRE,
    QF322BF16_PRE,
    VQS322BF16_PRE,
    QS322BF16_PRE,
};

namespace ascbuild::cube {
// A field that ascend950 has widened.
template <class Wide>
using Widened = Conditional<classic::kIs950, Wide, uint16_t>;
}  // namespace ascbuild::cube

namespace AscendC {

constexpr uint8_t PAD_SIZE = 4;

struct Nd2NzParams {
    using Length = ascbuild::cube::Widened<uint32_t>;
    using Stride = ascbuild::cube::Widened<uint64_t>;

    Nd2NzParams() {}
    Nd2NzParams(uint16_t matrices, uint16_t rows, Length columns, Stride srcMatrix, Stride srcRow, uint16_t dstStrip,
                uint16_t dstRow, Length dstMatrix)
        : ndNum(matrices),
          nValue(rows),
          dValue(columns),
          srcNdMatrixStride(srcMatrix),
          srcDValue(srcRow),
          dstNzC0Stride(dstStrip),
          dstNzNStride(dstRow),
          dstNzMatrixStride(dstMatrix) {}

    uint16_t ndNum = 0, nValue = 0;
    Length dValue = 0;
    Stride srcNdMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    Length dstNzMatrixStride = 0;
};

struct Dn2NzParams {
    Dn2NzParams() {}
    Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t srcMatrix, uint64_t srcColumn,
                uint16_t dstStrip, uint16_t dstRow, uint32_t dstMatrix)
        : dnNum(matrices),
          nValue(rows),
          dValue(columns),
          srcDnMatrixStride(srcMatrix),
          srcDValue(srcColumn),
          dstNzC0Stride(dstStrip),
          dstNzNStride(dstRow),
          dstNzMatrixStride(dstMatrix) {}

    uint16_t dnNum = 0, nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0, srcDValue = 0;
    uint16_t dstNzC0Stride = 0, dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

template <class T>
struct InitConstValueParams {
    InitConstValueParams() {}
    InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
    InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

    uint16_t repeatTimes = 0, blockNum = 0, dstGap = 0;
    T initValue{};
};

struct LoadData2DParams {
    LoadData2DParams() {}
    LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t stride, uint8_t id, uint16_t gap, bool transposes,
                     uint8_t descends)
        : startIndex(start),
          dstGap(gap),
          srcStride(stride),
          ifTranspose(transposes),
          repeatTimes(repeats),
          sid(id),
          addrMode(descends) {}

    uint16_t startIndex = 0, dstGap = 0, srcStride = 0;
    bool ifTranspose = false;
    uint8_t repeatTimes = 0, sid = 0, addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
    LoadData2DParamsV2() {}
    LoadData2DParamsV2(uint32_t firstRow, uint32_t firstColumn, uint16_t rows, uint16_t columns, int32_t srcColumn,
                       uint16_t dstColumn, bool transposes, uint8_t id)
        : mStartPosition(firstRow),
          kStartPosition(firstColumn),
          mStep(rows),
          kStep(columns),
          srcStride(srcColumn),
          dstStride(dstColumn),
          ifTranspose(transposes),
          sid(id) {}

    uint32_t mStartPosition = 0, kStartPosition = 0;
    uint16_t mStep = 0, kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

struct LoadData2DMxParams {
    LoadData2DMxParams() {}
    LoadData2DMxParams(uint16_t firstRow, uint16_t firstColumn, uint8_t rows, uint8_t columns, uint16_t srcRow,
                       uint16_t dstRow)
        : xStartPosition(firstRow),
          yStartPosition(firstColumn),
          xStep(rows),
          yStep(columns),
          srcStride(srcRow),
          dstStride(dstRow) {}

    uint16_t xStartPosition = 0, yStartPosition = 0;
    uint8_t xStep = 0, yStep = 0;
    uint16_t srcStride = 0, dstStride = 0;
};

struct LoadData2dTransposeParams {
    LoadData2dTransposeParams() {}
    LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t partGap,
                              uint8_t descends = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(partGap),
          addrMode(descends) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0;
    uint8_t addrMode = 0;
};

struct LoadData2dTransposeParamsV2 {
    LoadData2dTransposeParamsV2() {}
    LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap, uint16_t dstPartGap,
                                uint16_t srcPartGap, uint8_t descends = 0)
        : startIndex(start),
          repeatTimes(repeats),
          srcStride(stride),
          dstGap(gap),
          dstFracGap(dstPartGap),
          srcFracGap(srcPartGap),
          addrMode(descends) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0, dstGap = 0, dstFracGap = 0, srcFracGap = 0;
    uint8_t addrMode = 0;
};

template <class T>
struct LoadData3DParamsV2 {
    LoadData3DParamsV2() {}
    LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                       uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow, uint8_t stepW,
                       uint8_t stepH, uint8_t windowW, uint8_t windowH, uint8_t spreadW, uint8_t spreadH,
                       bool transposes, bool isSmallK, T value, bool isWide = false, bool isTall = false,
                       bool isRight = false)
        : padList{pads[0], pads[1], pads[2], pads[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(columns),
          mExtension(rows),
          kStartPt(firstColumn),
          mStartPt(firstRow),
          strideW(stepW),
          strideH(stepH),
          filterW(windowW),
          filterH(windowH),
          dilationFilterW(spreadW),
          dilationFilterH(spreadH),
          enTranspose(transposes),
          enSmallK(isSmallK),
          padValue(value),
          filterSizeW(isWide),
          filterSizeH(isTall),
          fMatrixCtrl(isRight) {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false, enSmallK = false;
    T padValue{};
    bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
    LoadData3DParamsV2Pro() {}
    LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool isSmallK, bool isWide, bool isTall, bool isRight,
                          uint64_t extents, uint64_t filter)
        : channelSize(channels),
          enTranspose(transposes),
          enSmallK(isSmallK),
          filterSizeW(isWide),
          filterSizeH(isTall),
          fMatrixCtrl(isRight),
          extConfig(extents),
          filterConfig(filter) {}

    uint16_t channelSize = 0;
    bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
    uint64_t extConfig = 0, filterConfig = 0x010101010101;
};

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true, isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG{};

enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct LoadDataRepeatParam {
    LoadDataRepeatParam() {}
    LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0, reserved = 0;
};

struct LoadDataRepeatParamWithStride {
    constexpr LoadDataRepeatParamWithStride() {}
    LoadDataRepeatParamWithStride(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t dstColumn)
        : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(dstColumn) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1, repeatMode = 0;
    uint16_t dstStride = 0;
};

struct MmadParams {
    MmadParams() {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t terms, bool accumulates, int32_t offset, bool isSparse,
               bool winogradA, bool winogradB)
        : m(rows),
          n(columns),
          k(terms),
          isBias(accumulates),
          fmOffset(offset),
          enSsparse(isSparse),
          enWinogradA(winogradA),
          enWinogradB(winogradB) {}
    MmadParams(uint16_t rows, uint16_t columns, uint16_t terms, uint8_t flag, bool startsFromBias, bool startsFromZero)
        : m(rows),
          n(columns),
          k(terms),
          unitFlag(flag),
          cmatrixSource(startsFromBias),
          cmatrixInitVal(startsFromZero) {}

    uint16_t m = 0, n = 0, k = 0;
    bool isBias = false;
    int32_t fmOffset = 0;
    bool enSsparse = false, enWinogradA = false, enWinogradB = false;
    uint8_t unitFlag = 0;
    bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true;
#if __NPU_ARCH__ == 3510
    bool disableGemv = false;
#endif
};

enum class HF32Mode { ENABLE, DISABLE };
enum class HF32TransMode { NEAREST_ZERO, NEAREST_EVEN };

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
    constexpr FixpipeConfig(CO2Layout layout, bool goesToUb = false) : format(layout), isToUB(goesToUb) {}

    CO2Layout format;
    bool isToUB;
};
inline constexpr FixpipeConfig CFG_NZ{CO2Layout::NZ}, CFG_ROW_MAJOR{CO2Layout::ROW_MAJOR},
    CFG_COLUMN_MAJOR{CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
    FixpipeParamsV220() {}
    FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t srcStrip, uint32_t dstLine, bool relu,
                      QuantMode_t mode = NoQuant, int64_t scalar = 0, uint16_t matrices = 1, uint16_t srcMatrix = 0,
                      uint16_t dstMatrix = 0, uint8_t flag = 0, bool splits = false)
        : nSize(columns),
          mSize(rows),
          srcStride(srcStrip),
          dstStride(dstLine),
          quantPre(mode),
          deqScalar(scalar),
          ndNum(matrices),
          srcNdStride(srcMatrix),
          dstNdStride(dstMatrix),
          reluEn(relu),
          unitFlag(flag),
          isChannelSplit(splits) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0;
    bool isChannelSplit = false;
};
using FixpipeParamsM300 = FixpipeParamsV220;
using FixpipeParamsM310 = FixpipeParamsV220;

struct Nz2NdParams {
    constexpr Nz2NdParams() {}
    Nz2NdParams(uint16_t matrices, uint16_t srcMatrix, uint32_t dstMatrix)
        : ndNum(matrices), srcNdStride(srcMatrix), dstNdStride(dstMatrix) {}

    uint16_t ndNum = 1, srcNdStride = 0;
    uint32_t dstNdStride = 0;
#if __NPU_ARCH__ != 3510
    // For FixpipeParams.
    Nz2NdParams(bool isOn, uint16_t matrices, uint16_t srcMatrix, uint16_t dstMatrix, uint16_t columns)
        : ndNum(matrices), srcNdStride(srcMatrix), dstNdStride(dstMatrix), nz2ndEn(isOn), originalNSize(columns) {}

    bool nz2ndEn = false;
    uint16_t originalNSize = 0;
#endif
};

struct Nz2DnParams {
    Nz2DnParams() {}
    Nz2DnParams(uint16_t matrices, uint16_t srcMatrix, uint32_t dstMatrix, uint16_t srcRow)
        : dnNum(matrices), srcNzMatrixStride(srcMatrix), dstDnMatrixStride(dstMatrix), srcNzC0Stride(srcRow) {}

    uint16_t dnNum = 1, srcNzMatrixStride = 0;
    uint32_t dstDnMatrixStride = 0;
    uint16_t srcNzC0Stride = 0;
};

enum class ReluMode { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode { NOCLIP_RELU, CLIP_RELU };

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
    FixpipeParamsArch3510() {}
    FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t srcStrip, uint32_t dstLine)
        : nSize(columns), mSize(rows), srcStride(srcStrip), dstStride(dstLine) {}

    uint16_t nSize = 0, mSize = 0, srcStride = 0;
    uint32_t dstStride = 0;
    QuantMode_t quantPre = NoQuant;
    uint64_t deqScalar = 0;
    bool reluEn = false;
    uint8_t unitFlag = 0, dualDstCtl = 0;
    bool subBlockId = false;
    ascbuild::Conditional<format == CO2Layout::NZ, uint8_t,
                          ascbuild::Conditional<format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>
        params{};
    bool isChannelSplit = false;
    // The toolkit reads these only for a later SoC.
    ReluMode preReluMode = ReluMode::NO_RELU;
    ClipReluMode preClipReluMode = ClipReluMode::NOCLIP_RELU;
    uint64_t reluScalar = 0, vectorRelu = 0;
};

template <CO2Layout format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<format> {
    using FixpipeParamsArch3510<format>::FixpipeParamsArch3510;
};

struct DataCopyCO12DstParams {
    DataCopyCO12DstParams() {}
    DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t dstLine, uint16_t srcStrip, QuantMode_t mode,
                          uint8_t relu, bool splits, bool isRowMajor)
        : nSize(columns),
          mSize(rows),
          dstStride(dstLine),
          srcStride(srcStrip),
          quantPre(mode),
          reluPre(relu),
          channelSplit(splits),
          nz2ndEn(isRowMajor) {}

    uint8_t sid = 0;
    uint16_t nSize = 0, mSize = 0;
    uint32_t dstStride = 0;
    uint16_t srcStride = 0;
    uint8_t unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
    QuantMode_t quantPre = NoQuant;
    uint8_t reluPre = 0;
    bool channelSplit = false, nz2ndEn = false;
};

}  // namespace AscendC
