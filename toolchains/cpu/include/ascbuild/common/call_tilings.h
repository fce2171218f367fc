// The tiling structs of the high-level calls, which an operator nests in its own. Host code has them twice: as they
// are here, and with setters in `optiling`. So each list of fields is a macro.
#pragma once

#include <ascbuild/common/types.h>

// clang-format off
#define ASCBUILD_SOFTMAX_FIELDS(F)                                                                                \
    F(uint32_t, srcM) F(uint32_t, srcK) F(uint32_t, srcSize) F(uint32_t, outMaxM) F(uint32_t, outMaxK)            \
    F(uint32_t, outMaxSize) F(uint32_t, splitM) F(uint32_t, splitK) F(uint32_t, splitSize) F(uint32_t, reduceM)   \
    F(uint32_t, reduceK) F(uint32_t, reduceSize) F(uint32_t, rangeM) F(uint32_t, tailM)                           \
    F(uint32_t, tailSplitSize) F(uint32_t, tailReduceSize)
#define ASCBUILD_LAYER_NORM_FIELDS(F)                                                                             \
    F(uint32_t, aLength) F(uint32_t, rLength) F(uint32_t, halfAddRepeatTimes) F(uint32_t, rHeadLength)            \
    F(float, k2Rec) F(float, k2RRec) F(uint32_t, inputXSize) F(uint32_t, meanVarSize) F(uint32_t, numberOfTmpBuf) \
    F(uint32_t, varianceTmpTensorPos) F(uint32_t, varianceTmpTensorSize) F(uint32_t, tmpBufSize)                  \
    F(uint32_t, oneTmpSize) F(uint32_t, firstTmpStartPos) F(uint32_t, secondTmpStartPos)                          \
    F(uint32_t, thirdTmpStartPos) F(uint32_t, loopRound) F(uint32_t, inputRoundSize) F(uint32_t, inputTailSize)   \
    F(uint32_t, inputTailPos) F(uint32_t, meanVarRoundSize) F(uint32_t, meanVarTailSize)                          \
    F(uint32_t, meanVarTailPos) F(uint32_t, arCurLength) F(uint32_t, aCurLength) F(float, rValueBack)
// clang-format on

namespace AscendC::tiling {

#define ASCBUILD_FIELD(Type, name) Type name = 0;
struct alignas(8) SoftMaxTiling {
    ASCBUILD_SOFTMAX_FIELDS(ASCBUILD_FIELD)
};
struct alignas(8) LayerNormSeparateTiling {
    ASCBUILD_LAYER_NORM_FIELDS(ASCBUILD_FIELD)
};
#undef ASCBUILD_FIELD

}  // namespace AscendC::tiling

using AscendC::tiling::LayerNormSeparateTiling;
using AscendC::tiling::SoftMaxTiling;
