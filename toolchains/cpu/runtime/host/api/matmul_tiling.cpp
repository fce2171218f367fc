// What Matmul's tiling objects make of their arguments.
#include <cstdio>
#include <initializer_list>

#include "matmul_plan.h"

namespace matmul_tiling {

namespace {

using Request = ascbuild::host::MatmulRequest;

// 0 for a dtype that no matrix has.
int32_t BitsOf(DataType dtype) {
    switch (dtype) {
        case DataType::DT_FLOAT:
        case DataType::DT_INT32:
            return 32;
        case DataType::DT_FLOAT16:
        case DataType::DT_BF16:
        case DataType::DT_BFLOAT16:
            return 16;
        case DataType::DT_INT8:
        case DataType::DT_UINT8:
        case DataType::DT_HIFLOAT8:
        case DataType::DT_FLOAT8_E4M3FN:
        case DataType::DT_FLOAT8_E5M2:
            return 8;
        case DataType::DT_INT4:
        case DataType::DT_FLOAT4_E2M1:
        case DataType::DT_FLOAT4_E1M2:
            return 4;
        default:
            return 0;
    }
}

int32_t Describe(Request::Matrix& matrix, TPosition position, CubeFormat format, DataType dtype, bool isTransposed) {
    if (BitsOf(dtype) == 0) {
        return -1;
    }
    matrix = {position, format, BitsOf(dtype), isTransposed != (format == CubeFormat::COLUMN_MAJOR)};
    return 0;
}

// The fields follow each other.
int32_t SetPositive(int32_t* fields, std::initializer_list<int32_t> values) {
    for (const int32_t value : values) {
        if (value <= 0) {
            return -1;
        }
    }
    std::memcpy(fields, values.begin(), values.size() * sizeof(int32_t));
    return 0;
}

int32_t SetAxes(Request& request, int32_t Request::Axis::* field, int32_t m, int32_t n, int32_t k) {
    request.m.*field = m;
    request.n.*field = n;
    request.k.*field = k;
    return 0;
}

PlatformInfo InfoOf(const platform_ascendc::PlatformAscendC& platform) {
    using platform_ascendc::CoreMemType;
    PlatformInfo info{platform.GetSocVersion()};
    platform.GetCoreMemSize(CoreMemType::L1, info.l1Size);
    platform.GetCoreMemSize(CoreMemType::L0_C, info.l0CSize);
    platform.GetCoreMemSize(CoreMemType::UB, info.ubSize);
    platform.GetCoreMemSize(CoreMemType::L0_A, info.l0ASize);
    platform.GetCoreMemSize(CoreMemType::L0_B, info.l0BSize);
    return info;
}

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase()
    : MatmulApiTilingBase(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}

MatmulApiTilingBase::MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform)
    : MatmulApiTilingBase(InfoOf(platform)) {}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformInfo& platform) {
    uint64_t biasTable = 0;
    platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreMemSize(platform_ascendc::CoreMemType::BT,
                                                                            biasTable);
    request_.l1 = platform.l1Size;
    request_.l0a = platform.l0ASize;
    request_.l0b = platform.l0BSize;
    request_.l0c = platform.l0CSize;
    request_.ub = platform.ubSize;
    request_.biasTable = biasTable;
}

int32_t MatmulApiTilingBase::SetAType(TPosition position, CubeFormat format, DataType dtype, bool isTransposed) {
    return Describe(request_.a, position, format, dtype, isTransposed);
}

int32_t MatmulApiTilingBase::SetBType(TPosition position, CubeFormat format, DataType dtype, bool isTransposed) {
    return Describe(request_.b, position, format, dtype, isTransposed);
}

int32_t MatmulApiTilingBase::SetCType(TPosition position, CubeFormat format, DataType dtype) {
    return Describe(request_.c, position, format, dtype, false);
}

int32_t MatmulApiTilingBase::SetBiasType(TPosition position, CubeFormat format, DataType dtype) {
    return Describe(request_.bias, position, format, dtype, false);
}

int32_t MatmulApiTilingBase::SetDequantType(DequantType type) {
    request_.hasQuantVector = type == DequantType::TENSOR;
    return 0;
}

int32_t MatmulApiTilingBase::SetMadType(MatrixMadType type) {
    request_.hasScales = type == MatrixMadType::MXMODE;
    return 0;
}

int32_t MatmulApiTilingBase::SetSparse(bool isSparse) {
    request_.isSparse = isSparse;
    return 0;
}

int32_t MatmulApiTilingBase::EnableBias(bool hasBias) {
    request_.given.isBias = hasBias;
    return 0;
}

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
    return SetAxes(request_, &Request::Axis::size, m, n, k);
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    return SetPositive(&request_.given.M, {m, n, ka, kb});
}

int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return SetPositive(&request_.given.ALayoutInfoB, {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return SetPositive(&request_.given.BLayoutInfoB, {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
    return SetPositive(&request_.given.CLayoutInfoB, {b, s, n, g, d});
}

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
    return SetALayout(batchA, m, 1, 1, k) | SetBLayout(batchB, n, 1, 1, k) |
           SetCLayout(ascbuild::larger(batchA, batchB), m, 1, 1, n);
}

int32_t MatmulApiTilingBase::SetBatchNum(int32_t batch) { return SetPositive(&request_.given.BatchNum, {batch}); }

int32_t MatmulApiTilingBase::SetFixSplit(int32_t baseM, int32_t baseN, int32_t baseK) {
    const auto fits = [](int32_t base, int32_t unit) { return base == -1 || (base > 0 && base % unit == 0); };
    if (!fits(baseM, C0_SIZE) || !fits(baseN, C0_SIZE) || !fits(baseK, C0_BYTE_SIZE * 8 / request_.a.bits)) {
        return -1;
    }
    return SetAxes(request_, &Request::Axis::base, baseM, baseN, baseK);
}

int32_t MatmulApiTilingBase::SetSplitRange(int32_t maxM, int32_t maxN, int32_t maxK, int32_t minM, int32_t minN,
                                           int32_t minK) {
    SetAxes(request_, &Request::Axis::mostBase, maxM, maxN, maxK);
    return SetAxes(request_, &Request::Axis::leastBase, minM, minN, minK);
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1Size, int32_t l0CSize, int32_t ubSize, int32_t btSize) {
    if (l1Size < -1 || l0CSize < -1 || ubSize < -1 || btSize < -1) {
        return -1;
    }
    const auto limit = [](int64_t& room, int32_t size) { room = size == -1 ? room : size; };
    limit(request_.l1, l1Size);
    limit(request_.l0c, l0CSize);
    limit(request_.ub, ubSize);
    limit(request_.biasTable, btSize);
    return 0;
}

int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse traverse) {
    request_.given.iterateOrder = traverse == MatrixTraverse::FIRSTN;
    return 0;
}

void MatmulApiTilingBase::SetMatmulConfigParams(const MatmulConfigParams& params) {
    request_.schedule = params.scheduleType;
    SetTraverse(params.traverse);
}

int64_t MatmulApiTilingBase::GetTiling(::TCubeTiling& tiling) {
    ascbuild::host::MatmulPlan plan(request_);
    if (const char* const reason = plan.make()) {
        std::fprintf(stderr, "MatmulApi Tiling failed: %s\n", reason);
        return -1;
    }
    tiling = chosen_ = plan.tiling;
    return 0;
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling) {
    ::TCubeTiling plain;
    const int64_t status = GetTiling(plain);
    if (status == 0) {
        ascbuild::host::store(plain, tiling);
    }
    return status;
}

int32_t MatmulApiTilingBase::CountCores(int32_t& all, int32_t& alongM, int32_t& alongN) const {
    if (chosen_.usedCoreNum == 0) {
        return -1;
    }
    all = chosen_.usedCoreNum;
    alongM = ascbuild::divideUp(request_.m.size > 0 ? request_.m.size : chosen_.M, chosen_.singleCoreM);
    alongN = ascbuild::divideUp(request_.n.size > 0 ? request_.n.size : chosen_.N, chosen_.singleCoreN);
    return 0;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t cores) { return SetPositive(&request_.cores, {cores}); }

int32_t MultiCoreMatmulTiling::SetSingleShape(int32_t m, int32_t n, int32_t k) {
    return SetAxes(request_, &Request::Axis::single, m, n, k);
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t maxM, int32_t maxN, int32_t maxK, int32_t minM, int32_t minN,
                                              int32_t minK) {
    SetAxes(request_, &Request::Axis::mostSingle, maxM, maxN, maxK);
    return SetAxes(request_, &Request::Axis::leastSingle, minM, minN, minK);
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t m, int32_t n, int32_t k) {
    return SetAxes(request_, &Request::Axis::alignment, m, n, k);
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
    m = chosen_.singleCoreM, n = chosen_.singleCoreN, k = chosen_.singleCoreK;
    return chosen_.usedCoreNum == 0 ? -1 : 0;
}

}  // namespace matmul_tiling
