// The host side of Matmul. The tiling is our own choice among those that the documented constraints allow.
#pragma once

#include <ascbuild/host/call_tilings.h>
#include <ascbuild/host/platform.h>

namespace matmul_tiling {

constexpr int32_t UINT8_BYTES = 1, INT8_BYTES = 1, FP16_BYTES = 2, FP32_BYTES = 4;
constexpr int32_t C0_SIZE = 16, C0_BYTE_SIZE = 32, BITS_PER_BYTE = 8;

// clang-format off
enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_STRING, DT_DUAL_SUB_INT8, DT_DUAL_SUB_UINT8, DT_COMPLEX64, DT_COMPLEX128, DT_QINT8,
    DT_QINT16, DT_QINT32, DT_QUINT8, DT_QUINT16, DT_RESOURCE, DT_STRING_REF, DT_DUAL, DT_VARIANT, DT_BF16, DT_UNDEFINED,
    DT_INT4, DT_UINT1, DT_INT2, DT_UINT2, DT_BFLOAT16, DT_HIFLOAT8, DT_FLOAT8_E4M3FN, DT_FLOAT8_E5M2, DT_FLOAT4_E2M1,
    DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX
};
enum class TPosition : int32_t {
    GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX
};
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, ROW_MAJOR = ND, COLUMN_MAJOR = 8 };
// clang-format on
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
    int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t configType = 1, bool cachesUb = false,
                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool isVecND2NZ = false)
        : mmConfigType(configType),
          enableL1CacheUB(cachesUb),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(isVecND2NZ) {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace ascbuild::host {

// All that a tiling object has been told. A size that is not positive is left to us.
struct MatmulRequest {
    struct Matrix {
        matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
        matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
        int32_t bits = 32;
        bool isTransposed = false;
    };
    struct Axis {
        int32_t size = -1, single = -1, leastSingle = -1, mostSingle = -1, alignment = -1;
        int32_t base = -1, leastBase = -1, mostBase = -1;
    };

    Matrix a, b, c, bias;
    Axis m, n, k;
    int64_t l1 = 0, l0a = 0, l0b = 0, l0c = 0, ub = 0, biasTable = 0;
    int32_t cores = 1;
    bool splitsK = false, hasScales = false, isSparse = false, hasQuantVector = false;
    matmul_tiling::ScheduleType schedule = matmul_tiling::ScheduleType::INNER_PRODUCT;
    // The fields that reach the kernel as they were given.
    ::TCubeTiling given;
};

}  // namespace ascbuild::host

namespace matmul_tiling {

// A setter gives 0, or -1 if it refuses its arguments.
class MatmulApiTilingBase {
public:
    MatmulApiTilingBase();
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform);
    explicit MatmulApiTilingBase(const PlatformInfo& platform);
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition position, CubeFormat format, DataType dtype, bool isTransposed = false);
    int32_t SetBType(TPosition position, CubeFormat format, DataType dtype, bool isTransposed = false);
    int32_t SetCType(TPosition position, CubeFormat format, DataType dtype);
    int32_t SetBiasType(TPosition position, CubeFormat format, DataType dtype);
    // Room for scales is kept in L1 wherever they come from.
    int32_t SetScaleAType(TPosition, CubeFormat, bool = false) { return 0; }
    int32_t SetScaleBType(TPosition, CubeFormat, bool = true) { return 0; }
    int32_t SetDequantType(DequantType type);
    int32_t SetMadType(MatrixMadType type);
    int32_t SetSparse(bool isSparse = false);
    int32_t EnableBias(bool hasBias = false);
    int32_t SetBias(bool hasBias = false) { return EnableBias(hasBias); }

    int32_t SetShape(int32_t m, int32_t n, int32_t k);
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb);
    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k);
    int32_t SetBatchNum(int32_t batch);

    int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1);
    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                          int32_t minK = -1);
    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1, int32_t btSize = -1);
    int32_t SetTraverse(MatrixTraverse traverse);
    // The toolkit reserves this, and it has no effect there either.
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    void SetMatmulConfigParams(const MatmulConfigParams& params);
    void SetMatmulConfigParams(int32_t configType = 1, bool cachesUb = false,
                               ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool isVecND2NZ = false) {
        SetMatmulConfigParams(MatmulConfigParams(configType, cachesUb, schedule, traverse, isVecND2NZ));
    }

    // -1 if no tiling fits, with the reason on standard error.
    int64_t GetTiling(::TCubeTiling& tiling);
    int64_t GetTiling(optiling::TCubeTiling& tiling);
    int32_t GetBaseM() const { return chosen_.baseM; }
    int32_t GetBaseN() const { return chosen_.baseN; }
    int32_t GetBaseK() const { return chosen_.baseK; }
    // Our tilings never ask for it.
    bool EnableL1BankConflictOptimise() const { return false; }

protected:
    int32_t CountCores(int32_t& all, int32_t& alongM, int32_t& alongN) const;

    ascbuild::host::MatmulRequest request_;
    ::TCubeTiling chosen_;
};

#define ASCBUILD_CONSTRUCTORS(Name)                                                                                    \
    ASCBUILD_REFUSED("Matmul's tiling") Name() {}                                                                      \
    ASCBUILD_REFUSED("Matmul's tiling") explicit Name(const PlatformInfo& platform) : MatmulApiTilingBase(platform) {} \
    ASCBUILD_REFUSED("Matmul's tiling")                                                                                \
    explicit Name(const platform_ascendc::PlatformAscendC& platform) : MatmulApiTilingBase(platform) {}

class MatmulApiTiling : public MatmulApiTilingBase {
public:
    ASCBUILD_CONSTRUCTORS(MatmulApiTiling)
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    ASCBUILD_CONSTRUCTORS(MultiCoreMatmulTiling)

    int32_t SetDim(int32_t cores);
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1);
    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1);
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k);
    void EnableMultiCoreSplitK(bool splits) { request_.splitsK = splits; }
    void SetSplitK(bool splits) { request_.splitsK = splits; }
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const;
    int32_t GetCoreNum(int32_t& all, int32_t& alongM, int32_t& alongN) const { return CountCores(all, alongM, alongN); }
};

// It plans for one core, so the batches are not split.
class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    ASCBUILD_CONSTRUCTORS(BatchMatmulTiling)

    int32_t GetCoreNum(int32_t& all, int32_t& alongM, int32_t& alongN, int32_t& batchM, int32_t& batchN) const {
        batchM = batchN = 1;
        return CountCores(all, alongM, alongN);
    }
};

#undef ASCBUILD_CONSTRUCTORS

}  // namespace matmul_tiling

#define ASCBUILD_BUFFER_SIZES(Name)                                                                  \
    inline int32_t Name(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) { \
        sizes = {tiling.get_shareUbSize(), tiling.get_shareL1Size(), tiling.get_shareL0CSize()};     \
        return 0;                                                                                    \
    }                                                                                                \
    inline int32_t Name##V2(::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {     \
        sizes = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};                       \
        return 0;                                                                                    \
    }
ASCBUILD_BUFFER_SIZES(MatmulGetTmpBufSize)
ASCBUILD_BUFFER_SIZES(MultiCoreMatmulGetTmpBufSize)
ASCBUILD_BUFFER_SIZES(BatchMatmulGetTmpBufSize)
#undef ASCBUILD_BUFFER_SIZES
