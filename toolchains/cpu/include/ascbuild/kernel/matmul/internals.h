// What the toolkit's Matmul declares for its own use, and operators use although it is not public.
#pragma once

#include <ascbuild/kernel/api.h>
#include <ascbuild/kernel/matmul/config.h>

namespace AscendC {

enum class InputTypeTag : uint8_t { A, B, C, scaleA, scaleB };
enum class PolicyType { MATMUL_DEFAULT, MATMUL_NBUFFER_33, MATMUL_UPPER_TRIANGULAR, MATMUL_LOWER_TRIANGULAR };
enum class McgShfMode { SINGLE_DST_MODE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N, RESERVED };

template <class T, class U>
constexpr bool IsSameTypeV = ascbuild::isSame<T, U>;
template <class T, class... Choices>
constexpr bool IsTypeOneOfV = (ascbuild::isSame<T, Choices> || ...);

constexpr bool PhyPosIsGM(TPosition at) {
    return at == TPosition::GM || (__NPU_ARCH__ == 2201 && at == TPosition::CO2);
}
constexpr bool PhyPosIsL0C(TPosition at) { return at == TPosition::CO1; }
constexpr bool PhyPosIsL1(TPosition at) {
    return at == TPosition::A1 || at == TPosition::B1 || at == TPosition::TSCM || at == TPosition::SHM ||
           (__NPU_ARCH__ == 2201 && at == TPosition::C1);
}
constexpr bool PhyPosIsUB(TPosition at) {
    return at == TPosition::VECIN || at == TPosition::VECOUT || at == TPosition::VECCALC;
}

constexpr bool IsBasic(const MatmulConfig& config) { return config.doBasicBlock || config.doSpecialBasicBlock; }
constexpr bool IsBasic(const MatmulApiStaticTiling& tiling) { return IsBasic(tiling.cfg); }

#define ASCBUILD_INPUT(Name, tag)                              \
    template <class Type, class Converted = typename Type::T>  \
    struct Name : Type {                                       \
        using TRANS_T = Converted;                             \
        static constexpr InputTypeTag TAG = InputTypeTag::tag; \
    };
ASCBUILD_INPUT(MatmulInputAType, A)
ASCBUILD_INPUT(MatmulInputBType, B)
#undef ASCBUILD_INPUT

// The elements in one row of a fractal.
template <class T>
constexpr int32_t AuxGetC0Size() {
    return 8 * ascbuild::kBlockBytes / ascbuild::cube::kBits<T>;
}

// What a tensor in L0A or L0B holds.
template <class T, bool hasScales = false>
struct GetL0DataType {
    using Type = T;
};
#if __NPU_ARCH__ == 3510
template <>
struct GetL0DataType<fp8_e4m3fn_t, true> : GetL0DataType<mx_fp8_e4m3_t> {};
template <>
struct GetL0DataType<fp8_e5m2_t, true> : GetL0DataType<mx_fp8_e5m2_t> {};
#endif

#define L0AUF_SIZE 65536
#define L0BUF_SIZE 65536

namespace Impl {
inline constexpr FixpipeConfig CFG_ROW_MAJOR_UB{CO2Layout::ROW_MAJOR, true}, CFG_NZ_UB{CO2Layout::NZ, true};
}

namespace Impl::Detail {

enum class FixpipeParamsType : int8_t { V220, V300, V310, V311, V510, NONE };

template <const auto& config>
struct MatmulFeatureTrait {
    static constexpr bool IsSupportL0CToUB() { return __NPU_ARCH__ == 3510; }
    static constexpr FixpipeParamsType GetFixpipeParamsType() {
        return __NPU_ARCH__ == 3510 ? FixpipeParamsType::V310 : FixpipeParamsType::V220;
    }
};

}  // namespace Impl::Detail
}  // namespace AscendC
