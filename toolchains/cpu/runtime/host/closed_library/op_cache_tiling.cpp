// CANN's general tiling for matrix products. As with Matmul's, we choose our own among those that fit the core.
#include <op_cache_tiling.h>

#include <ascbuild/host/matmul_tiling.h>

namespace optiling {

// Not every repository's header has these.
enum class QbmmType : uint32_t;
struct QuantBatchMatmulRunParas;
struct WeightQuantBatchMatmulCacheTilingParas;
struct WeightQuantBatchMatmulCacheTilingData;

// Our tiling asks the platform itself, so there is nothing to read ahead.
bool TilingPrepareForOpCache(gert::TilingContext* context) { return context != nullptr; }
bool TilingPrepareForOpCache(gert::TilingParseContext* context) { return context != nullptr; }

// These two look a shape up among those that CANN has tuned, of which we know none.
bool CheckSupportConditionQbmm(QbmmType, QuantBatchMatmulRunParas&, uint64_t, bool) { return false; }
bool GenWqbmmTiling(const std::string&, const WeightQuantBatchMatmulCacheTilingParas&,
                    WeightQuantBatchMatmulCacheTilingData&) {
    return false;
}

// The result counts M and N in 16 elements, and K in 32 bytes.
bool GenTiling(const std::string&, const BatchmatmulCompileParas&, BatchmatmulRunParas& given, CacheTilingData& result,
               gert::TilingContext* context) {
    using namespace matmul_tiling;
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    const int64_t cores = platform.GetCoreNumAic(), batches = std::clamp<int64_t>(given.batch, 1, cores);
    // The dtypes that a cube takes have the same numbers in both lists.
    const auto dtype = [](int32_t number) { return static_cast<matmul_tiling::DataType>(number); };
    MultiCoreMatmulTiling planner(platform);
    planner.SetDim(cores / batches);
    planner.SetShape(given.ori_shape_m, given.ori_shape_n, given.ori_shape_k);
    planner.EnableBias(given.bias_flag);
    planner.SetBiasType(TPosition::GM, CubeFormat::ND, dtype(given.bias_dtype));
    planner.SetDequantType(given.vector_pre_conv_mode ? DequantType::TENSOR : DequantType::SCALAR);
    ::TCubeTiling tiling;
    if (planner.SetAType(TPosition::GM, CubeFormat::ND, dtype(given.dtype_a), given.trans_a_flag) != 0 ||
        planner.SetBType(TPosition::GM, CubeFormat::ND, dtype(given.dtype_b), given.trans_b_flag) != 0 ||
        planner.SetCType(TPosition::GM, CubeFormat::ND, dtype(given.dtype_out)) != 0 ||
        planner.GetTiling(tiling) != 0) {
        return false;
    }
    result.tiling_id = 0;
    result.batch_dim = batches;
    result.m_dim = ascbuild::divideUp(tiling.M, tiling.singleCoreM);
    result.n_dim = ascbuild::divideUp(tiling.N, tiling.singleCoreN);
    result.k_dim = result.m_al1 = result.n_bl1 = 1;
    result.m_l0 = tiling.baseM / C0_SIZE;
    result.n_l0 = tiling.baseN / C0_SIZE;
    result.k_l0 = ge::GetSizeInBytes(tiling.baseK, static_cast<ge::DataType>(given.dtype_a)) / C0_BYTE_SIZE;
    result.kal1_16 = result.k_l0 * tiling.stepKa;
    result.kbl1_16 = result.k_l0 * tiling.stepKb;
    result.db_al1 = tiling.depthA1 / tiling.stepKa;
    result.db_bl1 = tiling.depthB1 / tiling.stepKb;
    result.db_l0c = tiling.dbL0C;
    result.bias_flag = given.bias_flag;
    return true;
}

}  // namespace optiling
