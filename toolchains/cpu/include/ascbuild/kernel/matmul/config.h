// What a kernel says about a Matmul at compile time. Most of it only tunes the device's schedule.
#pragma once

#include <ascbuild/common/call_tilings.h>

// clang-format off
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
enum class LayoutMode { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT };
enum IterateMode : uint8_t {
    ITERATE_MODE_NORMAL = 1, ITERATE_MODE_ALL = 2, ITERATE_MODE_BATCH = 4, ITERATE_MODE_N_BATCH = 8,
    ITERATE_MODE_DEFAULT = 255
};
enum class DecompressionMode { DECOMP_NONE };
enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
// clang-format on

constexpr uint32_t SHARED_CO1_BUFFER_SIZE = 64 * 1024;

// Kernels fill these by position, so the order of the fields is part of the API.
struct MatmulConfig {
    bool doNorm, doBasicBlock, doMultiDataLoad;
    uint32_t basicM, basicN, basicK;
    bool intrinsicsCheck, isNBatch, enVecND2NZ, doSpecialBasicBlock;
    uint32_t doMTE2Preload, singleCoreM, singleCoreN, singleCoreK, stepM, stepN, baseMN, singleCoreMN;
    bool enUnitFlag = true, isPerTensor, hasAntiQuantOffset, doIBShareNorm, doSpecialMDL, enableInit = true;
    BatchMode batchMode;
    bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
    bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
    uint8_t iterateMode = ITERATE_MODE_DEFAULT;
    bool enableReuse = true, enableUBReuse, enableL1CacheUB, intraBlockPartSum = false;
    IterateOrder iterateOrder = IterateOrder::UNDEF;
    ScheduleType scheduleType;
    bool enableDoubleCache, isBiasBatch = true, enableStaticPadZeros = false, isPartialOutput = false;
    bool enableMixDualMaster = false, isA2B2Shared = false, isEnableChannelSplit = false;
    bool enableKdimReorderLoad = false, isCO1Shared = false;
    uint32_t sharedCO1BufferSize = SHARED_CO1_BUFFER_SIZE;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
    bool enableL1BankConflictOptimise = false, enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
};

struct MatmulShapeParams {
    uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
};

struct MatmulQuantParams {
    bool isPerTensor, hasAntiQuantOffset;
};

struct MatmulBatchParams {
    bool isNBatch;
    BatchMode batchMode;
    bool isBiasBatch = true;
    BatchOutMode bmmOutMode = SINGLE_BATCH;
};

struct MatmulFuncParams {
    bool intrinsicsCheck, enVecND2NZ, enableDoubleCache, enableL1CacheUB;
    uint32_t doMTE2Preload;
    IterateOrder iterateOrder;
    ScheduleType scheduleType;
    bool enableReuse = true, enableUBReuse, isPartialOutput = false, isA2B2Shared = false;
    bool isEnableChannelSplit = false, enableKdimReorderLoad = false, enableL1BankConflictOptimise = false;
    bool enableRelu = false;
    DecompressionMode decompMode = DecompressionMode::DECOMP_NONE;
};

struct MatmulBiasParams {
    bool enableSetBias = true;
};

namespace ascbuild::matmul {

// What every template has. `kind` is the flag that names one.
constexpr MatmulConfig configOf(bool MatmulConfig::* kind, bool loopsOverLongRows, bool isNBatch, bool isVecND2NZ,
                                BatchMode batchMode, bool hasUnitFlag) {
    MatmulConfig config{};
    config.*kind = true;
    config.intrinsicsCheck = loopsOverLongRows;
    config.isNBatch = isNBatch;
    config.enVecND2NZ = isVecND2NZ;
    config.batchMode = batchMode;
    config.enUnitFlag = hasUnitFlag;
    config.enableUBReuse = true;
    return config;
}

// clang-format off
#define ASCBUILD_TAKE(name) config.name = part.name;
#define ASCBUILD_PART(Part, fields) constexpr void amend(MatmulConfig& config, const Part& part) { fields }
ASCBUILD_PART(MatmulShapeParams,
    ASCBUILD_TAKE(singleCoreM) ASCBUILD_TAKE(singleCoreN) ASCBUILD_TAKE(singleCoreK) ASCBUILD_TAKE(basicM)
    ASCBUILD_TAKE(basicN) ASCBUILD_TAKE(basicK))
ASCBUILD_PART(MatmulQuantParams, ASCBUILD_TAKE(isPerTensor) ASCBUILD_TAKE(hasAntiQuantOffset))
ASCBUILD_PART(MatmulBatchParams,
    ASCBUILD_TAKE(isNBatch) ASCBUILD_TAKE(batchMode) ASCBUILD_TAKE(isBiasBatch) ASCBUILD_TAKE(bmmOutMode))
ASCBUILD_PART(MatmulFuncParams,
    ASCBUILD_TAKE(intrinsicsCheck) ASCBUILD_TAKE(enVecND2NZ) ASCBUILD_TAKE(enableDoubleCache)
    ASCBUILD_TAKE(enableL1CacheUB) ASCBUILD_TAKE(doMTE2Preload) ASCBUILD_TAKE(iterateOrder) ASCBUILD_TAKE(scheduleType)
    ASCBUILD_TAKE(enableReuse) ASCBUILD_TAKE(enableUBReuse) ASCBUILD_TAKE(isPartialOutput) ASCBUILD_TAKE(isA2B2Shared)
    ASCBUILD_TAKE(isEnableChannelSplit) ASCBUILD_TAKE(enableKdimReorderLoad)
    ASCBUILD_TAKE(enableL1BankConflictOptimise) ASCBUILD_TAKE(enableRelu))
ASCBUILD_PART(MatmulBiasParams, ASCBUILD_TAKE(enableSetBias))
#undef ASCBUILD_PART
#undef ASCBUILD_TAKE
// clang-format on

}  // namespace ascbuild::matmul

constexpr MatmulConfig GetNormalConfig(bool intrinsicsLimit = false, bool batchLoop = false, bool isVecND2NZ = false,
                                       BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1, bool isMsgReuse = true,
                                       IterateOrder iterateOrder = IterateOrder::UNDEF,
                                       ScheduleType scheduleType = ScheduleType::INNER_PRODUCT, bool enUnitFlag = true,
                                       bool enableMixDualMaster = false, BatchOutMode bmmOutMode = SINGLE_BATCH) {
    auto config =
        ascbuild::matmul::configOf(&MatmulConfig::doNorm, intrinsicsLimit, batchLoop, isVecND2NZ, bmmMode, enUnitFlag);
    config.enableReuse = isMsgReuse;
    config.iterateOrder = iterateOrder;
    config.scheduleType = scheduleType;
    config.enableMixDualMaster = enableMixDualMaster;
    config.bmmOutMode = bmmOutMode;
    return config;
}

constexpr MatmulConfig GetMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false, uint32_t doMTE2Preload = 0,
                                    bool isVecND2NZ = false, bool isPerTensor = false, bool hasAntiQuantOffset = false,
                                    bool enUnitFlag = false, bool isMsgReuse = true, bool enableUBReuse = true,
                                    bool enableL1CacheUB = false, bool enableMixDualMaster = false,
                                    bool enableKdimReorderLoad = false, bool enableL1BankConflictOptimise = false) {
    auto config = ascbuild::matmul::configOf(&MatmulConfig::doMultiDataLoad, intrinsicsLimit, batchLoop, isVecND2NZ,
                                             BatchMode::NONE, enUnitFlag);
    ascbuild::matmul::amend(config, MatmulQuantParams{isPerTensor, hasAntiQuantOffset});
    config.doMTE2Preload = doMTE2Preload;
    config.enableReuse = isMsgReuse;
    config.enableUBReuse = enableUBReuse;
    config.enableL1CacheUB = enableL1CacheUB;
    config.enableMixDualMaster = enableMixDualMaster;
    config.enableKdimReorderLoad = enableKdimReorderLoad;
    config.enableL1BankConflictOptimise = enableL1BankConflictOptimise;
    return config;
}

constexpr MatmulConfig GetSpecialMDLConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                           uint32_t doMTE2Preload = 0, bool isVecND2NZ = false,
                                           bool isPerTensor = false, bool hasAntiQuantOffset = false) {
    auto config = GetMDLConfig(intrinsicsLimit, batchLoop, doMTE2Preload, isVecND2NZ, isPerTensor, hasAntiQuantOffset);
    config.doMultiDataLoad = false;
    config.doSpecialMDL = true;
    return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t basicM, uint32_t basicN, uint32_t basicK, bool intrinsicsLimit = false,
                                      bool batchLoop = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1) {
    auto config =
        ascbuild::matmul::configOf(&MatmulConfig::doBasicBlock, intrinsicsLimit, batchLoop, false, bmmMode, false);
    ascbuild::matmul::amend(config, MatmulShapeParams{0, 0, 0, basicM, basicN, basicK});
    return config;
}

constexpr MatmulConfig GetIBShareNormConfig(bool intrinsicsLimit = false, bool batchLoop = false,
                                            bool isVecND2NZ = false, BatchMode bmmMode = BatchMode::BATCH_LESS_THAN_L1,
                                            bool isDoubleCache = false, bool enUnitFlag = true) {
    auto config = ascbuild::matmul::configOf(&MatmulConfig::doIBShareNorm, intrinsicsLimit, batchLoop, isVecND2NZ,
                                             bmmMode, enUnitFlag);
    config.enableDoubleCache = isDoubleCache;
    return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig(), CFG_MDL = GetMDLConfig(),
                              MM_CFG_BB = GetBasicConfig(128, 128, 128), CFG_IBSHARE_NORM = GetIBShareNormConfig();

template <MatmulConfigMode mode, class... Parts>
constexpr MatmulConfig GetMMConfig(const Parts&... parts) {
    constexpr MatmulConfig ofMode[] = {CFG_NORM, CFG_MDL, GetSpecialMDLConfig(), CFG_IBSHARE_NORM};
    MatmulConfig config = ofMode[static_cast<int>(mode)];
    (ascbuild::matmul::amend(config, parts), ...);
    return config;
}

// A field that is -1 is taken from the TCubeTiling.
struct MatmulApiStaticTiling {
#define ASCBUILD_FIELD(Type, name) Type name = -1;
    ASCBUILD_CUBE_FIELDS(ASCBUILD_FIELD)
#undef ASCBUILD_FIELD
    MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

}  // namespace AscendC
