// How much scratch the high-level calls ask for on the device. Ours need none, but tiling divides UB by these answers.
#pragma once

#include <algorithm>

#include <ascbuild/common/algorithms.h>
#include <ascbuild/common/traits.h>
#include <ascbuild/host/graph.h>
#include <ascbuild/host/platform.h>

namespace ascbuild::host {

constexpr uint32_t kRepeatBytes = 256;

inline bool isArch(NpuArch arch) { return platform_ascendc::PlatformAscendC(&Platform()).GetCurNpuArch() == arch; }

inline uint32_t elementsOf(const ge::Shape& shape) { return shape.GetDimNum() == 0 ? 1 : shape.GetShapeSize(); }

// An elementwise call holds so many intermediates of its source's size, and works on at least one repeat at a time.
struct Intermediates {
    uint32_t ofHalf;
    uint32_t ofFloat;
    // How many of a float's the source can stand in for.
    uint32_t reusable = 0;

    uint32_t count(uint32_t typeSize, bool reusesSource = false) const {
        return typeSize == sizeof(float) ? ofFloat - reusesSource * reusable : ofHalf;
    }
    void bounds(const ge::Shape& shape, uint32_t typeSize, bool reusesSource, uint32_t& most, uint32_t& least) const {
        least = count(typeSize, reusesSource) * kRepeatBytes;
        most = std::max(least, count(typeSize, reusesSource) * elementsOf(shape) * typeSize);
    }
};

inline Intermediates powerIntermediates(bool bothTensors, bool integers) {
    if (isArch(NpuArch::DAV_3510)) {
        return integers ? Intermediates{0, 0} : Intermediates{6, 3};
    }
    const uint32_t older = isArch(NpuArch::DAV_2002);
    return {14 + 2 * older, (integers ? 6 : 4) + older + !bothTensors};
}

}  // namespace ascbuild::host

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

#define ASCBUILD_ELEMENTWISE(Name, ...)                                                                            \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource,            \
                                         uint32_t& most, uint32_t& least) {                                        \
        ascbuild::host::Intermediates{__VA_ARGS__}.bounds(shape, typeSize, isReuseSource, most, least);            \
    }                                                                                                              \
    inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& intermediates, uint32_t& extraBytes) { \
        intermediates = ascbuild::host::Intermediates{__VA_ARGS__}.count(typeSize);                                \
        extraBytes = 0;                                                                                            \
    }
ASCBUILD_ELEMENTWISE(Acos, 6, 2)
ASCBUILD_ELEMENTWISE(Acosh, 2, 1)
ASCBUILD_ELEMENTWISE(Asin, 6, 2)
ASCBUILD_ELEMENTWISE(Asinh, 3, 3)
ASCBUILD_ELEMENTWISE(Atan, 12, 5)
ASCBUILD_ELEMENTWISE(Atanh, 4, 1)
ASCBUILD_ELEMENTWISE(Axpy, 4, 1)
ASCBUILD_ELEMENTWISE(Ceil, 2, 1)
ASCBUILD_ELEMENTWISE(Cos, 8, 3, 1)
ASCBUILD_ELEMENTWISE(Cosh, 6, 2)
ASCBUILD_ELEMENTWISE(Digamma, 16, 7, 1)
ASCBUILD_ELEMENTWISE(Erf, 8, 3)
ASCBUILD_ELEMENTWISE(Erfc, 16, 7)
ASCBUILD_ELEMENTWISE(Floor, 2, 0)
ASCBUILD_ELEMENTWISE(Fmod, 8, 1)
ASCBUILD_ELEMENTWISE(Frac, 4, 0)
ASCBUILD_ELEMENTWISE(Lgamma, 13, 8, 1)
ASCBUILD_ELEMENTWISE(Log, 0, 0)
ASCBUILD_ELEMENTWISE(Log10, 0, 0)
ASCBUILD_ELEMENTWISE(Log2, 2, 0)
ASCBUILD_ELEMENTWISE(Sigmoid, 1, 1)
ASCBUILD_ELEMENTWISE(Sign, 3, 3)
ASCBUILD_ELEMENTWISE(Sin, 8, 3, 1)
ASCBUILD_ELEMENTWISE(Sinh, 4, 1)
ASCBUILD_ELEMENTWISE(Tan, 10, 4)
ASCBUILD_ELEMENTWISE(Tanh, 4, 1)
ASCBUILD_ELEMENTWISE(Trunc, 2, 1)
ASCBUILD_ELEMENTWISE(Xor, 1, 1)
#undef ASCBUILD_ELEMENTWISE

inline bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                                uint32_t& least) {
    const uint32_t floats = ascbuild::host::Intermediates{4, 3, 1}.count(typeSize, isReuseSource);
    ascbuild::host::Intermediates{0, floats}.bounds(shape, sizeof(float), false, most, least);
    return true;
}

// A byte for each element.
inline void GetClampMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    least = ascbuild::host::kRepeatBytes / typeSize;
    most = std::max(least, ascbuild::host::elementsOf(shape));
}

inline void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t, uint32_t& most, uint32_t& least) {
    ascbuild::host::Intermediates{0, 3}.bounds(shape, sizeof(float), false, most, least);
}

// Only reducing the argument exactly takes scratch: two floats for each element, and a block.
#define ASCBUILD_BY_ALGORITHM(Name)                                                                               \
    inline void Get##Name##MaxMinTmpSize(const Name##Config& config, const ge::Shape& shape, uint32_t, bool,      \
                                         uint32_t& most, uint32_t& least) {                                       \
        const uint32_t bytes = 2 * sizeof(float) * ascbuild::alignUp(ascbuild::host::elementsOf(shape), 32) + 32; \
        most = least = config.algo == Name##Algo::RADIAN_REDUCTION ? bytes : 0;                                   \
    }
ASCBUILD_BY_ALGORITHM(Sin)
ASCBUILD_BY_ALGORITHM(Cos)
#undef ASCBUILD_BY_ALGORITHM

inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool exponentIsTensor, bool integers, uint32_t typeSize,
                                        uint32_t& intermediates, uint32_t& extraBytes) {
    using namespace ascbuild::host;
    intermediates = powerIntermediates(baseIsTensor && exponentIsTensor, integers).count(typeSize);
    extraBytes = integers || isArch(NpuArch::DAV_3510) ? 0 : kRepeatBytes;
}

// The shape [1] stands for a scalar.
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool integers, uint32_t typeSize,
                                  bool, uint32_t& most, uint32_t& least) {
    using namespace ascbuild::host;
    const std::vector<int64_t> scalar{1};
    uint32_t intermediates, extraBytes;
    GetPowerTmpBufferFactorSize(base.GetDims() != scalar, exponent.GetDims() != scalar, integers, typeSize,
                                intermediates, extraBytes);
    const uint32_t elements = std::max(elementsOf(base), elementsOf(exponent));
    const uint32_t fewest = isArch(NpuArch::DAV_3510) ? elements : kRepeatBytes / sizeof(float);
    least = intermediates * fewest * typeSize + extraBytes;
    most = intermediates * std::max(elements, fewest) * typeSize + extraBytes;
}

enum class ReducePattern : uint32_t { AR, RA, R };

// An estimate: a reduction first folds its axis to the power of two below its length, in place if it may.
inline void GetReduceSumMaxMinTmpSize(const ge::Shape& shape, ge::DataType, ReducePattern pattern, bool,
                                      bool isReuseSource, uint32_t& most, uint32_t& least) {
    const bool alongRows = pattern != ReducePattern::RA;
    const uint32_t length = shape.GetDim(alongRows ? shape.GetDimNum() - 1 : 0);
    const uint32_t rows = shape.GetDimNum() > 1 ? shape.GetDim(0) : 1;
    const uint32_t lines = alongRows ? rows : ascbuild::alignUp(shape.GetDim(1), 8);
    const uint32_t folded = length < 2 ? 1 : 1u << (31 - __builtin_clz(length - 1));
    const bool fitsOneRepeat = alongRows && length * sizeof(float) <= ascbuild::host::kRepeatBytes;
    most = least = isReuseSource || fitsOneRepeat ? 0 : lines * folded * sizeof(float);
}
inline constexpr auto& GetReduceMeanMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceMaxMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceMinMaxMinTmpSize = GetReduceSumMaxMinTmpSize;

// One partial sum for each repeat.
inline void GetSumMaxMinTmpSize(uint32_t length, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    most = least =
        ascbuild::alignUp(ascbuild::divideUp(length * typeSize, ascbuild::host::kRepeatBytes) * typeSize, 32);
}

// An estimate: before ascend950, a column becomes a block for each row, and then padded rows. Bytes go through half.
inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& src,
                                      const ge::Shape& dst, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    most = least = 0;
    if (platform.GetCurNpuArch() == NpuArch::DAV_3510) {
        return;
    }
    const uint32_t width = std::max(typeSize, 2u);
    const uint32_t widened = width * (alignUp(host::elementsOf(src), 16) + alignUp(host::elementsOf(dst), 16));
    most = least = 32 + (typeSize == 1 ? widened : 0);
    if (src.GetDim(1) == 1) {
        const uint32_t rowBytes = dst.GetDim(1) * width;
        const uint32_t perRow = 32 + (rowBytes % 32 == 0 ? 0 : alignUp(rowBytes, 32));
        least += 32 / width * perRow;
        most = std::max<uint32_t>(least, most + alignUp(dst.GetDim(0), 8) * perRow);
    }
}

struct SortConfig {
    SortType type = SortType::RADIX_SORT;
    bool isDescend = false;
    bool hasSrcIndex = false;
    bool hasDstIndex = false;
};

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t typeSize) {
    return platform.GetCurNpuArch() == NpuArch::DAV_2002 ? 8 * count * typeSize : 0;
}

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t typeSize) {
    return 8 * count * (platform.GetCurNpuArch() == NpuArch::DAV_2002 ? typeSize : 1);
}

// A merge holds 8 bytes for each element. A radix sort holds its buckets and 7, and between passes a second copy.
inline void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType valueType, ge::DataType indexType,
                                 bool isReuseSource, const SortConfig& config, uint32_t& most, uint32_t& least) {
    const uint32_t count = ascbuild::host::elementsOf(shape);
    const uint32_t valueBytes = ge::GetSizeByDataType(valueType);
    const bool makesIndices = config.hasDstIndex && !config.hasSrcIndex;
    const uint32_t sourceBytes = valueBytes + (config.hasSrcIndex ? ge::GetSizeByDataType(indexType) : 0);
    const uint32_t each = valueBytes == 1 ? 7 - 2 * makesIndices : 7 + 4 * makesIndices + !isReuseSource * sourceBytes;
    most = least = config.type == SortType::MERGE_SORT ? 8 * count : 512 + each * ascbuild::alignUp(count, 32);
}

}  // namespace AscendC
