// Get*TmpSize: the figures of common/scratch.h, in the forms that tiling asks for them.
#pragma once

#include <algorithm>

#include <ascbuild/common/algorithms.h>
#include <ascbuild/common/scratch.h>
#include <ascbuild/host/graph.h>
#include <ascbuild/host/platform.h>

namespace ascbuild::host {

inline scratch::Arch arch() {
    return static_cast<scratch::Arch>(platform_ascendc::PlatformAscendC(&Platform()).GetCurNpuArch());
}

inline uint32_t elementsOf(const ge::Shape& shape) { return shape.GetDimNum() == 0 ? 1 : shape.GetShapeSize(); }

inline scratch::Work workOf(const ge::Shape& shape, uint32_t typeSize, bool reusesSource = false) {
    return {arch(), elementsOf(shape), typeSize, reusesSource};
}

// A shape as rows along its last axis.
inline scratch::Rows rowsOf(const ge::Shape& shape, uint32_t typeSize) {
    const uint32_t length = shape.GetDimNum() == 0 ? 1 : shape.GetDim(shape.GetDimNum() - 1);
    return {arch(), length == 0 ? 0 : elementsOf(shape) / length, length, std::max(typeSize, 1u)};
}

inline void answer(scratch::Need need, uint32_t& most, uint32_t& least) {
    most = need.most;
    least = need.least;
}

// Of the two sources, one is a scalar.
inline scratch::Need ofSelect(const ge::Shape& src0, const ge::Shape& src1, uint32_t typeSize, const ge::Shape& mask,
                              uint32_t maskTypeSize, bool isReuseMask) {
    const scratch::Rows rows = rowsOf(elementsOf(src0) == 1 ? src1 : src0, typeSize);
    const bool copiesMask = !isReuseMask && rowsOf(mask, maskTypeSize).length != rows.length;
    const uint32_t elements = rows.count * rows.length;
    return scratch::ofSelect(elements, copiesMask * elements * maskTypeSize);
}

}  // namespace ascbuild::host

// The functions that give a call's bounds, singly or together. `need` is an expression in the parameters that follow.
#define ASCBUILD_SINGLE_BOUNDS(Name, need, ...)                                 \
    inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return (need).least; } \
    inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return (need).most; }
#define ASCBUILD_BOTH_BOUNDS(Name, need, ...)                                            \
    inline void Get##Name##MaxMinTmpSize(__VA_ARGS__, uint32_t& most, uint32_t& least) { \
        ascbuild::host::answer(need, most, least);                                       \
    }
#define ASCBUILD_EACH_BOUND(Name, need, ...) \
    ASCBUILD_SINGLE_BOUNDS(Name, need, __VA_ARGS__) ASCBUILD_BOTH_BOUNDS(Name, need, __VA_ARGS__)

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

#define ASCBUILD_BOUNDS(Name)                                                                           \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, \
                                         uint32_t& most, uint32_t& least) {                             \
        using namespace ascbuild;                                                                       \
        host::answer(scratch::of##Name(host::workOf(shape, typeSize, isReuseSource)), most, least);     \
    }
#define ASCBUILD_FACTORS(Name, ...)                                                                                \
    inline void Get##Name##TmpBufferFactorSize(uint32_t typeSize, uint32_t& intermediates, uint32_t& extraBytes) { \
        intermediates = ascbuild::scratch::Intermediates{__VA_ARGS__}.count(typeSize);                             \
        extraBytes = 0;                                                                                            \
    }
#define ASCBUILD_ELEMENTWISE(Name, ...) ASCBUILD_BOUNDS(Name) ASCBUILD_FACTORS(Name, __VA_ARGS__)
ASCBUILD_INTERMEDIATES(ASCBUILD_ELEMENTWISE)
// The toolkit's factors for these do not lead to its sizes.
ASCBUILD_ELEMENTWISE(Axpy, 4, 1)
ASCBUILD_ELEMENTWISE(Digamma, 16, 7)
ASCBUILD_ELEMENTWISE(Lgamma, 13, 8)
ASCBUILD_ELEMENTWISE(Log2, 2, 0)
ASCBUILD_ELEMENTWISE(Clamp, 1, 1)
ASCBUILD_BOUNDS(ReduceXorSum)
ASCBUILD_FACTORS(Exp, 8, 3)
ASCBUILD_FACTORS(Hypot, 0, 0)
ASCBUILD_FACTORS(Mean, 1, 1)
ASCBUILD_FACTORS(SwiGLU, 6, 0)
#undef ASCBUILD_ELEMENTWISE
#undef ASCBUILD_FACTORS
#undef ASCBUILD_BOUNDS

// The calls that need none.
#define ASCBUILD_NONE(Function, ...) \
    inline void Function(__VA_ARGS__ uint32_t& first, uint32_t& second) { first = second = 0; }
#define ASCBUILD_NONE_ON_950(Name)                                                                                \
    ASCBUILD_NONE(Get##Name##MaxMinTmpSize, const platform_ascendc::PlatformAscendC&, const ge::Shape&, uint32_t, \
                  bool, )                                                                                         \
    ASCBUILD_NONE(Get##Name##TmpBufferFactorSize, const platform_ascendc::PlatformAscendC&, uint32_t, )
ASCBUILD_NONE(GetSiluTmpSize, const ge::Shape&, uint32_t, bool, )
ASCBUILD_NONE(GetSwishTmpSize, const ge::Shape&, uint32_t, bool, )
ASCBUILD_NONE(GetHypotMaxMinTmpSize, const ge::Shape&, uint32_t, bool, )
ASCBUILD_NONE(GetArangeMaxMinTmpSize, )
ASCBUILD_NONE(GetArithProgressionMaxMinTmpSize, )
ASCBUILD_NONE(GetAntiQuantizeMaxMinTmpSize, const ge::Shape&, const ge::Shape&, bool, ge::DataType, ge::DataType, )
ASCBUILD_NONE(GetAntiQuantizeTmpBufferFactorSize, const ge::Shape&, const ge::Shape&, ge::DataType, ge::DataType, )
ASCBUILD_NONE_ON_950(BitwiseAnd)
ASCBUILD_NONE_ON_950(BitwiseNot)
ASCBUILD_NONE_ON_950(BitwiseOr)
ASCBUILD_NONE_ON_950(BitwiseXor)
ASCBUILD_NONE_ON_950(Fma)
ASCBUILD_NONE_ON_950(IsInf)
ASCBUILD_NONE_ON_950(IsNan)
ASCBUILD_NONE_ON_950(LogicalAnd)
ASCBUILD_NONE_ON_950(LogicalAnds)
ASCBUILD_NONE_ON_950(LogicalNot)
ASCBUILD_NONE_ON_950(LogicalOr)
ASCBUILD_NONE_ON_950(LogicalOrs)
ASCBUILD_NONE_ON_950(LogicalXor)
ASCBUILD_NONE_ON_950(Rint)
ASCBUILD_NONE_ON_950(Where)
#undef ASCBUILD_NONE_ON_950
#undef ASCBUILD_NONE

inline void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least, bool) {
    using namespace ascbuild;
    host::answer(scratch::ofSwiGLU(host::workOf(shape, typeSize)), most, least);
}

// For floats the toolkit asks for a repeat, which the call does not use.
inline void GetReGluMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    const scratch::Work work = host::workOf(shape, typeSize);
    host::answer(work.isFloat() ? scratch::Need{scratch::kRepeat} : scratch::ofReGlu(work), most, least);
}

inline bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isReuseSource, uint32_t& most,
                                uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofExp(host::workOf(shape, typeSize, isReuseSource)), most, least);
    return true;
}

ASCBUILD_EACH_BOUND(Gelu, ascbuild::scratch::ofGelu(ascbuild::host::workOf(shape, typeSize)), const ge::Shape& shape,
                    uint32_t typeSize)

inline void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t typeSize,
                                  bool, uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofRound(host::workOf(shape, typeSize)), most, least);
}

inline void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t typeSize,
                                        uint32_t& intermediates, uint32_t& extraBytes) {
    using namespace ascbuild;
    intermediates = scratch::ofRound({host::arch(), 0, typeSize}).least / scratch::kRepeat;
    extraBytes = 0;
}

inline void GetSinCosTmpBufferFactorSize(const platform_ascendc::PlatformAscendC&, uint32_t typeSize,
                                         uint32_t& intermediates, uint32_t& extraBytes) {
    intermediates = typeSize == sizeof(float) ? 2 : 4;
    extraBytes = typeSize == sizeof(float) ? ascbuild::scratch::kBlock : 0;
}

inline void GetSinCosMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& shape, uint32_t, bool,
                                   uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofAngles(host::elementsOf(shape)), most, least);
}

#define ASCBUILD_BY_ALGORITHM(Name)                                                                                    \
    inline void Get##Name##MaxMinTmpSize(const Name##Config& config, const ge::Shape& shape, uint32_t, bool,           \
                                         uint32_t& most, uint32_t& least) {                                            \
        using namespace ascbuild;                                                                                      \
        const bool isExact = config.algo == Name##Algo::RADIAN_REDUCTION;                                              \
        host::answer(isExact ? scratch::ofAngles(host::elementsOf(shape)) : scratch::Need{}, most, least);             \
    }                                                                                                                  \
    inline void Get##Name##TmpBufferFactorSize(const Name##Config& config, uint32_t typeSize, uint32_t& intermediates, \
                                               uint32_t& extraBytes) {                                                 \
        intermediates = extraBytes = 0;                                                                                \
        if (config.algo == Name##Algo::RADIAN_REDUCTION) {                                                             \
            GetSinCosTmpBufferFactorSize(*platform_ascendc::PlatformAscendCManager::GetInstance(), typeSize,           \
                                         intermediates, extraBytes);                                                   \
        }                                                                                                              \
    }
ASCBUILD_BY_ALGORITHM(Sin)
ASCBUILD_BY_ALGORITHM(Cos)
#undef ASCBUILD_BY_ALGORITHM

inline void GetPowerTmpBufferFactorSize(bool baseIsTensor, bool exponentIsTensor, bool integers, uint32_t typeSize,
                                        uint32_t& intermediates, uint32_t& extraBytes) {
    using namespace ascbuild;
    intermediates =
        scratch::powerIntermediates(host::arch(), baseIsTensor && exponentIsTensor, integers).count(typeSize);
    extraBytes = scratch::powerExtraBytes(host::arch(), integers);
}

// The shape [1] stands for a scalar.
inline void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool integers, uint32_t typeSize,
                                  bool, uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    const std::vector<int64_t> scalar{1};
    const scratch::Work work{host::arch(), std::max(host::elementsOf(base), host::elementsOf(exponent)), typeSize};
    host::answer(scratch::ofPower(work, base.GetDims() != scalar && exponent.GetDims() != scalar, integers), most,
                 least);
}

#define ASCBUILD_REDUCTION(Name, kind)                                                                               \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType dtype, ReducePattern pattern, bool,    \
                                         bool isReuseSource, uint32_t& most, uint32_t& least) {                      \
        using namespace ascbuild;                                                                                    \
        const scratch::Rows rows = host::rowsOf(shape, ge::GetSizeByDataType(dtype));                                \
        host::answer(                                                                                                \
            scratch::ofReduction(scratch::Reduction::kind, rows, pattern != ReducePattern::RA, isReuseSource), most, \
            least);                                                                                                  \
    }
ASCBUILD_REDUCTION(ReduceSum, Sum)
ASCBUILD_REDUCTION(ReduceMean, Sum)
ASCBUILD_REDUCTION(ReduceProd, Product)
ASCBUILD_REDUCTION(ReduceMax, Extreme)
ASCBUILD_REDUCTION(ReduceMin, Extreme)
ASCBUILD_REDUCTION(ReduceAny, Logic)
ASCBUILD_REDUCTION(ReduceAll, Logic)
#undef ASCBUILD_REDUCTION

inline void GetSumMaxMinTmpSize(uint32_t length, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    ascbuild::host::answer(ascbuild::scratch::ofSum(length, typeSize), most, least);
}

inline void GetMeanMaxMinTmpSize(uint32_t length, uint32_t typeSize, uint32_t totalSize, bool, uint32_t& most,
                                 uint32_t& least) {
    ascbuild::host::answer(ascbuild::scratch::ofMean(length, typeSize, totalSize), most, least);
}

inline void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, bool isLastAxis, bool, uint32_t& most,
                                   uint32_t& least) {
    using namespace ascbuild;
    host::answer(scratch::ofCumSum(host::rowsOf(shape, typeSize), isLastAxis), most, least);
}

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC&, const ge::Shape& src,
                                      const ge::Shape& dst, uint32_t typeSize, bool, uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    const bool spreadsColumn = host::rowsOf(src, typeSize).length == 1;
    host::answer(scratch::ofBroadcast(host::rowsOf(dst, typeSize), host::elementsOf(src), spreadsColumn), most, least);
}

#define ASCBUILD_SELECT(Name)                                                                                   \
    ASCBUILD_EACH_BOUND(Name, ascbuild::host::ofSelect(src0, src1, typeSize, mask, maskTypeSize, isReuseMask),  \
                        const ge::Shape& src0, const ge::Shape& src1, uint32_t typeSize, const ge::Shape& mask, \
                        uint32_t maskTypeSize, bool isReuseMask)
ASCBUILD_SELECT(Select)
ASCBUILD_SELECT(SelectWithBytesMask)
#undef ASCBUILD_SELECT

inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t typeSize) {
    return platform.GetCurNpuArch() == NpuArch::DAV_2002 ? 8 * count * typeSize : 0;
}

inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count, uint32_t typeSize) {
    return ascbuild::scratch::ofMergeSort(count).least * (platform.GetCurNpuArch() == NpuArch::DAV_2002 ? typeSize : 1);
}

inline void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType valueType, ge::DataType indexType,
                                 bool isReuseSource, const SortConfig& config, uint32_t& most, uint32_t& least) {
    using namespace ascbuild;
    const scratch::Work work = host::workOf(shape, ge::GetSizeByDataType(valueType), isReuseSource);
    const uint32_t indexSize = config.hasSrcIndex ? ge::GetSizeByDataType(indexType) : 0;
    host::answer(config.type == SortType::MERGE_SORT
                     ? scratch::ofMergeSort(work.elements)
                     : scratch::ofRadixSort(work, indexSize, config.hasDstIndex && !config.hasSrcIndex),
                 most, least);
}

}  // namespace AscendC
