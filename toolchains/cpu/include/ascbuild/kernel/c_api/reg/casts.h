// Conversions between registers. A name says how it rounds, whether it saturates, and which of the narrow lanes that
// share a wide one's bytes it uses.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api {

using AscendC::RoundMode;
using Reg::RegLayout;
using Reg::SatMode;

template <RoundMode rounding, SatMode saturation, RegLayout part>
inline constexpr Reg::CastTrait kCastTrait{part, saturation, MaskMergeMode::ZEROING, rounding};

template <RoundMode rounding, SatMode saturation, RegLayout part, class To, class From>
void cast(RegTensor<To>& dst, const RegTensor<From>& src, const MaskReg& mask, Site site) {
    Reg::Cast<To, From, kCastTrait<rounding, saturation, part>>(dst, lvalue(src), lvalue(mask), site);
}

namespace exported {

#define ASCBUILD_CAST(name, To, From, ROUNDING, SATURATION, PART)                                     \
    template <RegLayout part = RegLayout::PART>                                                       \
    void name(RegTensor<To>& dst, const RegTensor<From>& src, const MaskReg& mask, ASCBUILD_C_SITE) { \
        c_api::cast<RoundMode::ROUNDING, SatMode::SATURATION, part>(dst, src, mask, site);            \
    }

// Each of these adds one kind of suffix, and hands on to the macro that it is given.
#define ASCBUILD_WHOLE(name, ...) ASCBUILD_CAST(name, __VA_ARGS__, ZERO)
#define ASCBUILD_HALVES(name, ...) ASCBUILD_WHOLE(name, __VA_ARGS__) ASCBUILD_CAST(name##_v2, __VA_ARGS__, ONE)
#define ASCBUILD_QUARTERS(name, ...)   \
    ASCBUILD_HALVES(name, __VA_ARGS__) \
    ASCBUILD_CAST(name##_v3, __VA_ARGS__, TWO) ASCBUILD_CAST(name##_v4, __VA_ARGS__, THREE)
#define ASCBUILD_UNSATURATED(name, PARTS, ...) ASCBUILD_##PARTS(name, __VA_ARGS__, NO_SAT)
#define ASCBUILD_SATURATING(name, PARTS, ...) \
    ASCBUILD_##PARTS(name, __VA_ARGS__, NO_SAT) ASCBUILD_##PARTS(name##_sat, __VA_ARGS__, SAT)
#define ASCBUILD_ONE_WAY(name, SATURATION, ...) ASCBUILD_##SATURATION(name, __VA_ARGS__)
#define ASCBUILD_EXACT(name, ...) ASCBUILD_ONE_WAY(name, __VA_ARGS__, UNKNOWN)
#define ASCBUILD_ROUNDED(name, ...)                       \
    ASCBUILD_ONE_WAY(name##_rn, __VA_ARGS__, CAST_RINT)   \
    ASCBUILD_ONE_WAY(name##_rna, __VA_ARGS__, CAST_ROUND) \
    ASCBUILD_ONE_WAY(name##_rd, __VA_ARGS__, CAST_FLOOR)  \
    ASCBUILD_ONE_WAY(name##_ru, __VA_ARGS__, CAST_CEIL)   \
    ASCBUILD_ONE_WAY(name##_rz, __VA_ARGS__, CAST_TRUNC)

ASCBUILD_EXACT(asc_int4x22int16, UNSATURATED, QUARTERS, int16_t, int4x2_t)
ASCBUILD_EXACT(asc_int4x22half, UNSATURATED, QUARTERS, half, int4x2_t)
ASCBUILD_EXACT(asc_int4x22bfloat16, UNSATURATED, QUARTERS, bfloat16_t, int4x2_t)
ASCBUILD_EXACT(asc_e2m1x22bfloat16, UNSATURATED, QUARTERS, bfloat16_t, fp4x2_e2m1_t)
ASCBUILD_EXACT(asc_e1m2x22bfloat16, UNSATURATED, QUARTERS, bfloat16_t, fp4x2_e1m2_t)
ASCBUILD_EXACT(asc_hif82half, UNSATURATED, HALVES, half, hifloat8_t)
ASCBUILD_EXACT(asc_hif82float, UNSATURATED, QUARTERS, float, hifloat8_t)
ASCBUILD_EXACT(asc_int82int16, UNSATURATED, HALVES, int16_t, int8_t)
ASCBUILD_EXACT(asc_int82int32, UNSATURATED, QUARTERS, int32_t, int8_t)
ASCBUILD_EXACT(asc_int82half, UNSATURATED, HALVES, half, int8_t)
ASCBUILD_EXACT(asc_uint82uint16, UNSATURATED, HALVES, uint16_t, uint8_t)
ASCBUILD_EXACT(asc_uint82uint32, UNSATURATED, QUARTERS, uint32_t, uint8_t)
ASCBUILD_EXACT(asc_uint82half, UNSATURATED, HALVES, half, uint8_t)
ASCBUILD_EXACT(asc_e4m32float, UNSATURATED, QUARTERS, float, fp8_e4m3fn_t)
ASCBUILD_EXACT(asc_e5m22float, UNSATURATED, QUARTERS, float, fp8_e5m2_t)

ASCBUILD_EXACT(asc_int162uint8, SATURATING, HALVES, uint8_t, int16_t)
ASCBUILD_EXACT(asc_int162int32, UNSATURATED, HALVES, int32_t, int16_t)
ASCBUILD_EXACT(asc_int162uint32, UNSATURATED, HALVES, uint32_t, int16_t)
ASCBUILD_ROUNDED(asc_int162half, UNSATURATED, WHOLE, half, int16_t)
ASCBUILD_EXACT(asc_int162float, UNSATURATED, HALVES, float, int16_t)
ASCBUILD_EXACT(asc_uint162uint8, SATURATING, HALVES, uint8_t, uint16_t)
ASCBUILD_EXACT(asc_uint162uint32, UNSATURATED, HALVES, uint32_t, uint16_t)
ASCBUILD_ROUNDED(asc_half2int4x2, SATURATING, QUARTERS, int4x2_t, half)
ASCBUILD_ONE_WAY(asc_half2hif8_rna, SATURATING, HALVES, hifloat8_t, half, CAST_ROUND)
ASCBUILD_ONE_WAY(asc_half2hif8_rh, SATURATING, HALVES, hifloat8_t, half, CAST_HYBRID)
ASCBUILD_ROUNDED(asc_half2int8, SATURATING, HALVES, int8_t, half)
ASCBUILD_ROUNDED(asc_half2uint8, SATURATING, HALVES, uint8_t, half)
ASCBUILD_ROUNDED(asc_half2int16, SATURATING, WHOLE, int16_t, half)
ASCBUILD_ROUNDED(asc_half2int32, UNSATURATED, HALVES, int32_t, half)
ASCBUILD_ROUNDED(asc_half2bfloat16, UNSATURATED, WHOLE, bfloat16_t, half)
ASCBUILD_EXACT(asc_half2float, UNSATURATED, HALVES, float, half)
ASCBUILD_ROUNDED(asc_bfloat162e2m1x2, UNSATURATED, QUARTERS, fp4x2_e2m1_t, bfloat16_t)
ASCBUILD_ROUNDED(asc_bfloat162e1m2x2, UNSATURATED, QUARTERS, fp4x2_e1m2_t, bfloat16_t)
ASCBUILD_ROUNDED(asc_bfloat162int32, SATURATING, HALVES, int32_t, bfloat16_t)
ASCBUILD_ROUNDED(asc_bfloat162half, SATURATING, WHOLE, half, bfloat16_t)
ASCBUILD_EXACT(asc_bfloat162float, UNSATURATED, HALVES, float, bfloat16_t)

ASCBUILD_EXACT(asc_int322uint8, SATURATING, QUARTERS, uint8_t, int32_t)
ASCBUILD_EXACT(asc_int322int16, SATURATING, HALVES, int16_t, int32_t)
ASCBUILD_EXACT(asc_int322uint16, SATURATING, HALVES, uint16_t, int32_t)
ASCBUILD_EXACT(asc_int322int64, UNSATURATED, HALVES, int64_t, int32_t)
ASCBUILD_ROUNDED(asc_int322float, UNSATURATED, WHOLE, float, int32_t)
ASCBUILD_EXACT(asc_uint322uint8, SATURATING, QUARTERS, uint8_t, uint32_t)
ASCBUILD_EXACT(asc_uint322int16, SATURATING, HALVES, int16_t, uint32_t)
ASCBUILD_EXACT(asc_uint322uint16, SATURATING, HALVES, uint16_t, uint32_t)
ASCBUILD_ONE_WAY(asc_float2e4m3_rn, SATURATING, QUARTERS, fp8_e4m3fn_t, float, CAST_RINT)
ASCBUILD_ONE_WAY(asc_float2e5m2_rn, SATURATING, QUARTERS, fp8_e5m2_t, float, CAST_RINT)
ASCBUILD_ONE_WAY(asc_float2hif8_rna, SATURATING, QUARTERS, hifloat8_t, float, CAST_ROUND)
ASCBUILD_ONE_WAY(asc_float2hif8_rh, SATURATING, QUARTERS, hifloat8_t, float, CAST_HYBRID)
ASCBUILD_ROUNDED(asc_float2int16, SATURATING, HALVES, int16_t, float)
ASCBUILD_ROUNDED(asc_float2int32, SATURATING, WHOLE, int32_t, float)
ASCBUILD_ROUNDED(asc_float2int64, SATURATING, HALVES, int64_t, float)
ASCBUILD_ROUNDED(asc_float2half, SATURATING, HALVES, half, float)
ASCBUILD_ONE_WAY(asc_float2half_ro, SATURATING, HALVES, half, float, CAST_ODD)
ASCBUILD_ROUNDED(asc_float2bfloat16, SATURATING, HALVES, bfloat16_t, float)

ASCBUILD_EXACT(asc_int642int32, SATURATING, HALVES, int32_t, int64_t)
ASCBUILD_ROUNDED(asc_int642float, UNSATURATED, HALVES, float, int64_t)

#undef ASCBUILD_ROUNDED
#undef ASCBUILD_EXACT
#undef ASCBUILD_ONE_WAY
#undef ASCBUILD_SATURATING
#undef ASCBUILD_UNSATURATED
#undef ASCBUILD_QUARTERS
#undef ASCBUILD_HALVES
#undef ASCBUILD_WHOLE
#undef ASCBUILD_CAST

#define ASCBUILD_TO_WHOLE(name, MODE)                                            \
    template <class T>                                                           \
    void name(RegTensor<T>& dst, const RegTensor<T>& src, const MaskReg& mask) { \
        ASCBUILD_CONSTRAINTS(name, registers)                                    \
        Reg::Truncate<T, RoundMode::MODE>(dst, lvalue(src), lvalue(mask));       \
    }
ASCBUILD_TO_WHOLE(asc_rint, CAST_RINT)
ASCBUILD_TO_WHOLE(asc_round, CAST_ROUND)
ASCBUILD_TO_WHOLE(asc_floor, CAST_FLOOR)
ASCBUILD_TO_WHOLE(asc_ceil, CAST_CEIL)
ASCBUILD_TO_WHOLE(asc_trunc, CAST_TRUNC)
#undef ASCBUILD_TO_WHOLE

#define ASCBUILD_FUSED(suffix, PART)                                                                           \
    template <class T>                                                                                         \
    void asc_exp_sub##suffix(RegTensor<float>& dst, const RegTensor<T>& src0, const RegTensor<T>& src1,        \
                             const MaskReg& mask, ASCBUILD_C_SITE) {                                           \
        ASCBUILD_CONSTRAINTS(asc_exp_sub, registers)                                                           \
        constexpr RegLayout part = isSame<T, half> ? RegLayout::PART : RegLayout::ZERO;                        \
        Reg::ExpSub<float, T, part>(dst, lvalue(src0), lvalue(src1), lvalue(mask), site);                      \
    }                                                                                                          \
    template <RegLayout part = RegLayout::PART>                                                                \
    void asc_muls##suffix(RegTensor<half>& dst, const RegTensor<float>& src, float value, const MaskReg& mask, \
                          ASCBUILD_C_SITE) {                                                                   \
        Reg::MulsCast<half, float, float, part>(dst, lvalue(src), value, lvalue(mask), site);                  \
    }
ASCBUILD_FUSED(, ZERO)
ASCBUILD_FUSED(_v2, ONE)
#undef ASCBUILD_FUSED

}  // namespace exported
}  // namespace ascbuild::c_api
