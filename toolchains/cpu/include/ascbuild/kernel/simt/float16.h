// Arithmetic, comparisons and functions of half and bfloat16_t alike, and of pairs of them.
#pragma once

#include <ascbuild/kernel/simt/conversions.h>
#include <ascbuild/kernel/simt/math.h>

// The first operand decides the type, and the others convert to it.
#define ASCBUILD_SCALAR(Result, signature, ...)                        \
    template <class T, ascbuild::EnableIf<ascbuild::isFloat16<T>> = 0> \
    Result signature {                                                 \
        return static_cast<Result>(__VA_ARGS__);                       \
    }
#define ASCBUILD_PAIRED(Result, signature, ...)                           \
    template <class P, ascbuild::EnableIf<ascbuild::simt::isPair<P>> = 0> \
    Result signature {                                                    \
        return __VA_ARGS__;                                               \
    }
#define ASCBUILD_UNARY(name, pairName, ...)    \
    ASCBUILD_SCALAR(T, name(T x), __VA_ARGS__) \
    ASCBUILD_PAIRED(P, pairName(P x), {name(x.x), name(x.y)})
#define ASCBUILD_BINARY(name, pairName, ...)                                                        \
    ASCBUILD_SCALAR(T, name(T x, ascbuild::NoDeduce<T> y), ascbuild::simt::limited<T>(__VA_ARGS__)) \
    ASCBUILD_PAIRED(P, pairName(P x, P y), {name(x.x, y.x), name(x.y, y.y)})
#define ASCBUILD_TERNARY(name, pairName, ...)                                       \
    ASCBUILD_SCALAR(T, name(T x, ascbuild::NoDeduce<T> y, ascbuild::NoDeduce<T> z), \
                    ascbuild::simt::limited<T>(__VA_ARGS__))                        \
    ASCBUILD_PAIRED(P, pairName(P x, P y, P z), {name(x.x, y.x, z.x), name(x.y, y.y, z.y)})

ASCBUILD_UNARY(__habs, __habsx2, fabsf<>(x))
ASCBUILD_UNARY(__hneg, __hnegx2, ascbuild::simt::limited(-x))
ASCBUILD_UNARY(hceil, h2ceil, ceilf<>(x))
ASCBUILD_UNARY(hcos, h2cos, cosf<>(x))
ASCBUILD_UNARY(hexp, h2exp, expf<>(x))
ASCBUILD_UNARY(hexp10, h2exp10, exp10f<>(x))
ASCBUILD_UNARY(hexp2, h2exp2, exp2f<>(x))
ASCBUILD_UNARY(hfloor, h2floor, floorf<>(x))
ASCBUILD_UNARY(hlog, h2log, logf<>(x))
ASCBUILD_UNARY(hlog10, h2log10, log10f<>(x))
ASCBUILD_UNARY(hlog2, h2log2, log2f<>(x))
ASCBUILD_UNARY(hrcp, h2rcp, 1.0f / x)
ASCBUILD_UNARY(hrint, h2rint, rintf<>(x))
ASCBUILD_UNARY(hrsqrt, h2rsqrt, rsqrtf<>(x))
ASCBUILD_UNARY(hsin, h2sin, sinf<>(x))
ASCBUILD_UNARY(hsqrt, h2sqrt, sqrtf<>(x))
ASCBUILD_UNARY(htanh, h2tanh, tanhf<>(x))
ASCBUILD_UNARY(htrunc, h2trunc, truncf<>(x))
ASCBUILD_BINARY(__hadd, __haddx2, x + y)
ASCBUILD_BINARY(__hsub, __hsubx2, x - y)
ASCBUILD_BINARY(__hmul, __hmulx2, x* y)
ASCBUILD_BINARY(__hdiv, __hdivx2, x / y)
ASCBUILD_BINARY(__hmax, __hmaxx2, AscendC::Simt::Max(x, y))
ASCBUILD_BINARY(__hmin, __hminx2, AscendC::Simt::Min(x, y))
ASCBUILD_BINARY(__hmax_nan, __hmaxx2_nan, ascbuild::instruction::Max()(x, y))
ASCBUILD_BINARY(__hmin_nan, __hminx2_nan, ascbuild::instruction::Min()(x, y))
ASCBUILD_TERNARY(__hfma, __hfmax2, ascbuild::instruction::MultiplyAdd()(x, y, z))
ASCBUILD_TERNARY(__hfma_relu, __hfmax2_relu, ascbuild::instruction::Relu()(__hfma(x, y, z)))
// As complex numbers.
ASCBUILD_PAIRED(P, __hcmadd(P x, P y, P z),
                {__hfma(-x.y, y.y, __hfma(x.x, y.x, z.x)), __hfma(x.y, y.x, __hfma(x.x, y.y, z.y))})

ASCBUILD_SCALAR(bool, __hisinf(T x), __builtin_isinf(float{x}))
ASCBUILD_SCALAR(bool, __hisnan(T x), ascbuild::isNan(x))
ASCBUILD_PAIRED(P, __isnanx2(P x), {__hisnan(x.x), __hisnan(x.y)})

// Of pairs: whether it holds on both sides, 1 or 0 for each side, and 16 bits for each.
#define ASCBUILD_PAIR_COMPARISON(name, holds)                                           \
    ASCBUILD_PAIRED(bool, __hb##name##x2(P x, P y), holds(x.x, y.x) && holds(x.y, y.y)) \
    ASCBUILD_PAIRED(P, __h##name##x2(P x, P y), {holds(x.x, y.x), holds(x.y, y.y)})     \
    ASCBUILD_PAIRED(unsigned, __h##name##x2_mask(P x, P y), 0xFFFFu * holds(x.x, y.x) | 0xFFFF0000u * holds(x.y, y.y))
// With a `u`, it holds of a NaN too.
#define ASCBUILD_COMPARISON(name, holds, ofPairs)                                                                    \
    ASCBUILD_SCALAR(bool, __h##name(T x, ascbuild::NoDeduce<T> y), holds)                                            \
    ASCBUILD_SCALAR(bool, __h##name##u(T x, ascbuild::NoDeduce<T> y), __hisnan(x) || __hisnan(y) || __h##name(x, y)) \
    ASCBUILD_PAIR_COMPARISON(name, ofPairs)                                                                          \
    ASCBUILD_PAIR_COMPARISON(name##u, __h##name##u)
ASCBUILD_COMPARISON(eq, x == y, __heq)
// By their pages, a NaN differs from a half, but not from a bfloat16_t or a side of a pair.
ASCBUILD_COMPARISON(ne, (ascbuild::isSame<T, half> ? x != y : !__hequ(x, y)), !__hequ)
ASCBUILD_COMPARISON(lt, x < y, __hlt)
ASCBUILD_COMPARISON(le, x <= y, __hle)
ASCBUILD_COMPARISON(gt, x > y, __hgt)
ASCBUILD_COMPARISON(ge, x >= y, __hge)

ASCBUILD_PAIRED(float, __low2float(P x), x.x)
ASCBUILD_PAIRED(float, __high2float(P x), x.y)
ASCBUILD_PAIRED(P, __lowhigh2highlow(P x), {x.y, x.x})

#define ASCBUILD_FUNCTION(Result, signature, ...) \
    template <int = 0>                            \
    Result signature {                            \
        return __VA_ARGS__;                       \
    }
#define ASCBUILD_PACKING(name, T, P)                               \
    ASCBUILD_FUNCTION(T, __low2##name(P x), x.x)                   \
    ASCBUILD_FUNCTION(T, __high2##name(P x), x.y)                  \
    ASCBUILD_FUNCTION(P, __low2##name##2(P x), {x.x, x.x})         \
    ASCBUILD_FUNCTION(P, __high2##name##2(P x), {x.y, x.y})        \
    ASCBUILD_FUNCTION(P, __lows2##name##2(P x, P y), {x.x, y.x})   \
    ASCBUILD_FUNCTION(P, __highs2##name##2(P x, P y), {x.y, y.y})  \
    ASCBUILD_FUNCTION(P, __halves2##name##2(T x, T y), {x, y})     \
    ASCBUILD_FUNCTION(float2, __##name##22float2(P x), {x.x, x.y}) \
    ASCBUILD_FUNCTION(P, __floats2##name##2_rn(float x, float y), __float22##name##2_rn < P > ({x, y}))
ASCBUILD_PACKING(half, half, half2)
ASCBUILD_PACKING(bfloat16, bfloat16_t, bfloat16x2_t)
ASCBUILD_FUNCTION(bfloat16x2_t, __bfloat162bfloat162(bfloat16_t x), {x, x})
ASCBUILD_FUNCTION(bfloat16x2_t, __float2bfloat162_rn(float x), __floats2bfloat162_rn(x, x))

#undef ASCBUILD_PACKING
#undef ASCBUILD_FUNCTION
#undef ASCBUILD_COMPARISON
#undef ASCBUILD_PAIR_COMPARISON
#undef ASCBUILD_TERNARY
#undef ASCBUILD_BINARY
#undef ASCBUILD_UNARY
#undef ASCBUILD_PAIRED
#undef ASCBUILD_SCALAR
