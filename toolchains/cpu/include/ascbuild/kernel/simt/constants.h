// The ASCRT_ constants of float, half and bfloat16_t.
#pragma once

#ifndef INFINITY
#define INFINITY (__builtin_inff())
#endif

#define ASCRT_INF_F __builtin_inff()
#define ASCRT_NAN_F __builtin_nanf("0x3FFFFF")
#define ASCRT_ZERO_F 0.0f
#define ASCRT_NEG_ZERO_F (-0.0f)
#define ASCRT_ONE_F 1.0f
#define ASCRT_MIN_DENORM_F __FLT_DENORM_MIN__
#define ASCRT_MAX_NORMAL_F __FLT_MAX__
#define ASCRT_NORM_HUGE_F __FLT_MAX__
#define ASCRT_MAX_VAL_S 0x7FFFFFFF
#define ASCRT_MIN_VAL_S 0x80000000

#define ASCRT_PI_F 3.1415927f
#define ASCRT_PIO2_F 1.5707964f
#define ASCRT_PIO4_F 0.7853982f
#define ASCRT_3PIO4_F 2.3561945f
#define ASCRT_2_OVER_PI_F 0.63661975f
#define ASCRT_SQRT_2_OVER_PI_F 0.7978846f
#define ASCRT_SQRT_TWO_F 1.4142135f
#define ASCRT_SQRT_HALF_F 0.70710677f
#define ASCRT_SQRT_HALF_HI_F ASCRT_SQRT_HALF_F
#define ASCRT_SQRT_HALF_LO_F 1.21016175e-08f
#define ASCRT_THIRD_F 0.33333334f
#define ASCRT_L2E_F 1.442695f
#define ASCRT_L2T_F 3.321928f
#define ASCRT_LG2_F 0.30103f
#define ASCRT_LGE_F 0.4342945f
#define ASCRT_LN2_F 0.6931472f
#define ASCRT_LNT_F 2.3025851f
#define ASCRT_LNPI_F 1.1447299f
#define ASCRT_TWO_TO_M126_F 0x1p-126f
#define ASCRT_TWO_TO_23_F 0x1p23f
#define ASCRT_TWO_TO_24_F 0x1p24f
#define ASCRT_TWO_TO_31_F 0x1p31f
#define ASCRT_TWO_TO_32_F 0x1p32f
#define ASCRT_TWO_TO_126_F 0x1p126f
#define ASCRT_REMQUO_BITS_F 3u
#define ASCRT_REMQUO_MASK_F 7u
#define ASCRT_TRIG_PLOSS_F 105615.0f

#define ASCRT_INF_FP16 __ushort_as_half(0x7C00)
#define ASCRT_NAN_FP16 __ushort_as_half(0x7FFF)
#define ASCRT_ZERO_FP16 __ushort_as_half(0x0000)
#define ASCRT_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define ASCRT_ONE_FP16 __ushort_as_half(0x3C00)
#define ASCRT_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define ASCRT_MAX_NORMAL_FP16 __ushort_as_half(0x7BFF)

#define ASCRT_INF_BF16 __ushort_as_bfloat16(0x7F80)
#define ASCRT_NAN_BF16 __ushort_as_bfloat16(0x7FFF)
#define ASCRT_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define ASCRT_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define ASCRT_ONE_BF16 __ushort_as_bfloat16(0x3F80)
#define ASCRT_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define ASCRT_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7F7F)
