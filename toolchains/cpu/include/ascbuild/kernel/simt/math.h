// Floating-point functions. They come from the C library, so their last bits may differ from the device's.
// Every C spelling is a template: it costs nothing until it is called, and <cmath>'s own declaration simply wins.
#pragma once

#include <ascbuild/kernel/instructions.h>

namespace ascbuild::simt {

constexpr double kPi = 3.14159265358979323846;

// Reducing the argument first keeps whole multiples exact.
inline double sinPi(double x) {
    const double turn = __builtin_remainder(x, 2);
    const double folded = __builtin_fabs(turn) > 0.5 ? __builtin_copysign(1, turn) - turn : turn;
    return folded == 0 ? __builtin_copysign(0, x) : __builtin_sin(kPi * folded);
}

inline double cosPi(double x) { return sinPi(0.5 - __builtin_fabs(__builtin_remainder(x, 2))); }

// Solves erf(x) = y, given also tail = 1 - |y|, which holds more digits where |y| is near 1.
inline double inverseErf(double y, double tail) {
    if (!(tail > 0)) {
        return tail == 0 ? y * __builtin_inf() : __builtin_nan("");
    }
    // Newton's method on log erfc, which is concave, cannot overshoot from this start.
    double x = __builtin_fabs(y) < 1e-4 ? 0 : __builtin_sqrt(-__builtin_log(tail));
    if (x == 0) {
        return y * __builtin_sqrt(kPi) / 2 * (1 + kPi / 12 * y * y);
    }
    for (int step = 0; step < 6; ++step) {
        const double value = __builtin_erfc(x);
        x += __builtin_log(value / tail) * value * __builtin_exp(x * x) * __builtin_sqrt(kPi) / 2;
    }
    return __builtin_copysign(x, y);
}

inline double inverseErfc(double x) { return inverseErf(1 - x, x > 1 ? 2 - x : x); }

// exp(x^2) erfc(x). Where the factors leave the range of double, the asymptotic series has converged.
inline double scaledErfc(double x) {
    const double step = 0.5 / (x * x);
    return x > 25 ? (1 - step * (1 - 3 * step)) / (x * __builtin_sqrt(kPi)) : __builtin_exp(x * x) * __builtin_erfc(x);
}

// The C library's, for which clang has no built-in names.
double besselJ(int order, double x) __asm__("jn");
double besselY(int order, double x) __asm__("yn");

// The modified Bessel function of order 0 or 1, by its power series, whose terms all have one sign.
inline double besselI(int order, double x) {
    // Beyond 100, no float holds it.
    const double half = (__builtin_fabs(x) > 100 ? __builtin_copysign(100, x) : x) / 2;
    double term = order == 0 && x == x ? 1 : half, sum = term;
    for (int k = 1; __builtin_fabs(term) > 1e-17 * __builtin_fabs(sum); ++k) {
        term *= half * half / (k * (k + order));
        sum += term;
    }
    return sum;
}

// As in hypot, an infinity wins over a NaN. The first value always counts.
inline double norm(int count, const float* values) {
    double length = __builtin_fabs(values[0]);
    for (int i = 1; i < count; ++i) {
        length = __builtin_hypot(length, values[i]);
    }
    return length;
}

inline double norm(double a, double b, double c, double d = 0) {
    return __builtin_hypot(__builtin_hypot(a, b), __builtin_hypot(c, d));
}

}  // namespace ascbuild::simt

#define ASCBUILD_UNARY(name, Name, result)                                            \
    template <int = 0>                                                                \
    float name(float x) {                                                             \
        return result;                                                                \
    }                                                                                 \
    namespace AscendC::Simt {                                                         \
    template <class T>                                                                \
    T Name(T x) {                                                                     \
        static_assert(ascbuild::isFloating<T>, #Name " takes a floating-point type"); \
        return static_cast<T>(::name<>(x));                                           \
    }                                                                                 \
    }
#define ASCBUILD_BINARY(name, Name, result)                              \
    template <int = 0>                                                   \
    float name(float x, float y) {                                       \
        return result;                                                   \
    }                                                                    \
    namespace AscendC::Simt {                                            \
    template <class T>                                                   \
    T Name(T x, T y) {                                                   \
        static_assert(ascbuild::isSame<T, float>, #Name " takes float"); \
        return ::name<>(x, y);                                           \
    }                                                                    \
    }
#define ASCBUILD_LIBM_UNARY(name, Name) ASCBUILD_UNARY(name, Name, __builtin_##name(x))
#define ASCBUILD_LIBM_BINARY(name, Name) ASCBUILD_BINARY(name, Name, __builtin_##name(x, y))

ASCBUILD_LIBM_UNARY(acosf, Acos)
ASCBUILD_LIBM_UNARY(acoshf, Acosh)
ASCBUILD_LIBM_UNARY(asinf, Asin)
ASCBUILD_LIBM_UNARY(asinhf, Asinh)
ASCBUILD_LIBM_UNARY(atanf, Atan)
ASCBUILD_LIBM_UNARY(atanhf, Atanh)
ASCBUILD_LIBM_UNARY(cbrtf, Cbrt)
ASCBUILD_LIBM_UNARY(ceilf, Ceil)
ASCBUILD_LIBM_UNARY(cosf, Cos)
ASCBUILD_LIBM_UNARY(coshf, Cosh)
ASCBUILD_LIBM_UNARY(erff, Erf)
ASCBUILD_LIBM_UNARY(erfcf, Erfc)
ASCBUILD_LIBM_UNARY(expf, Exp)
ASCBUILD_LIBM_UNARY(exp2f, Exp2)
ASCBUILD_LIBM_UNARY(expm1f, Expm1)
ASCBUILD_LIBM_UNARY(floorf, Floor)
ASCBUILD_LIBM_UNARY(lgammaf, Lgamma)
ASCBUILD_LIBM_UNARY(logf, Log)
ASCBUILD_LIBM_UNARY(log10f, Log10)
ASCBUILD_LIBM_UNARY(log1pf, Log1p)
ASCBUILD_LIBM_UNARY(log2f, Log2)
ASCBUILD_LIBM_UNARY(logbf, Logb)
ASCBUILD_LIBM_UNARY(nearbyintf, NearbyInt)
ASCBUILD_LIBM_UNARY(rintf, Rint)
ASCBUILD_LIBM_UNARY(roundf, Round)
ASCBUILD_LIBM_UNARY(sinf, Sin)
ASCBUILD_LIBM_UNARY(sinhf, Sinh)
ASCBUILD_LIBM_UNARY(sqrtf, Sqrt)
ASCBUILD_LIBM_UNARY(tanf, Tan)
ASCBUILD_LIBM_UNARY(tanhf, Tanh)
ASCBUILD_LIBM_UNARY(tgammaf, Tgamma)
ASCBUILD_LIBM_UNARY(truncf, Trunc)
ASCBUILD_LIBM_BINARY(atan2f, Atan2)
ASCBUILD_LIBM_BINARY(copysignf, CopySign)
ASCBUILD_LIBM_BINARY(fdimf, Fdim)
ASCBUILD_LIBM_BINARY(fmodf, Mod)
ASCBUILD_LIBM_BINARY(hypotf, Hypot)
ASCBUILD_LIBM_BINARY(nextafterf, NextAfter)
ASCBUILD_LIBM_BINARY(powf, Pow)
ASCBUILD_LIBM_BINARY(remainderf, Remainder)
ASCBUILD_UNARY(cospif, Cospi, ascbuild::simt::cosPi(x))
ASCBUILD_UNARY(cyl_bessel_i0f, CylBesselI0, ascbuild::simt::besselI(0, x))
ASCBUILD_UNARY(cyl_bessel_i1f, CylBesselI1, ascbuild::simt::besselI(1, x))
ASCBUILD_UNARY(erfcxf, Erfcx, ascbuild::simt::scaledErfc(x))
ASCBUILD_UNARY(erfcinvf, Erfcinv, ascbuild::simt::inverseErfc(x))
ASCBUILD_UNARY(erfinvf, Erfinv, ascbuild::simt::inverseErf(x, 1 - __builtin_fabs(x)))
ASCBUILD_UNARY(exp10f, Exp10, __builtin_pow(10, x))
ASCBUILD_UNARY(j0f, J0, ascbuild::simt::besselJ(0, x))
ASCBUILD_UNARY(j1f, J1, ascbuild::simt::besselJ(1, x))
ASCBUILD_UNARY(y0f, Y0, ascbuild::simt::besselY(0, x))
ASCBUILD_UNARY(y1f, Y1, ascbuild::simt::besselY(1, x))
ASCBUILD_UNARY(normcdff, Normcdf, __builtin_erfc(-x / __builtin_sqrt(2)) / 2)
ASCBUILD_UNARY(rcbrtf, Rcbrt, 1 / __builtin_cbrt(x))
ASCBUILD_UNARY(rsqrtf, Rsqrt, 1 / __builtin_sqrt(x))
ASCBUILD_UNARY(sinpif, Sinpi, ascbuild::simt::sinPi(x))
ASCBUILD_UNARY(tanpif, Tanpi, ascbuild::simt::sinPi(x) / ascbuild::simt::cosPi(x))
ASCBUILD_BINARY(rhypotf, Rhypot, 1 / __builtin_hypot(x, y))
#undef ASCBUILD_LIBM_BINARY
#undef ASCBUILD_LIBM_UNARY
#undef ASCBUILD_BINARY
#undef ASCBUILD_UNARY

#define ASCBUILD_FUNCTION(Result, signature, ...) \
    template <int = 0>                            \
    Result signature {                            \
        return __VA_ARGS__;                       \
    }
// Beside C's abs(int) alone, a float would silently lose its fraction.
ASCBUILD_FUNCTION(float, abs(float x), __builtin_fabsf(x))
ASCBUILD_FUNCTION(int, abs(int x), __builtin_abs(x))
ASCBUILD_FUNCTION(long, abs(long x), __builtin_labs(x))
ASCBUILD_FUNCTION(float, fabsf(float x), __builtin_fabsf(x))
ASCBUILD_FUNCTION(float, fdividef(float x, float y), x / y)
ASCBUILD_FUNCTION(float, __fdividef(float x, float y), ascbuild::Flushing<ascbuild::instruction::Div>{}(x, y))
ASCBUILD_FUNCTION(float, __saturatef(float x), x > 0 ? ascbuild::smaller(x, 1) : 0)
ASCBUILD_FUNCTION(float, jnf(int order, float x), order < 0 ? __builtin_nanf("") : ascbuild::simt::besselJ(order, x))
ASCBUILD_FUNCTION(float, ynf(int order, float x), order < 0 ? __builtin_nanf("") : ascbuild::simt::besselY(order, x))
ASCBUILD_FUNCTION(float, normf(int count, const float* values), ascbuild::simt::norm(count, values))
ASCBUILD_FUNCTION(float, rnormf(int count, const float* values), 1 / ascbuild::simt::norm(count, values))
ASCBUILD_FUNCTION(float, norm3df(float a, float b, float c), ascbuild::simt::norm(a, b, c))
ASCBUILD_FUNCTION(float, rnorm3df(float a, float b, float c), 1 / ascbuild::simt::norm(a, b, c))
ASCBUILD_FUNCTION(float, norm4df(float a, float b, float c, float d), ascbuild::simt::norm(a, b, c, d))
ASCBUILD_FUNCTION(float, rnorm4df(float a, float b, float c, float d), 1 / ascbuild::simt::norm(a, b, c, d))
ASCBUILD_FUNCTION(float, fmaf(float x, float y, float z), __builtin_fmaf(x, y, z))
ASCBUILD_FUNCTION(float, fmaxf(float x, float y), __builtin_fmaxf(x, y))
ASCBUILD_FUNCTION(float, fminf(float x, float y), __builtin_fminf(x, y))
ASCBUILD_FUNCTION(float, frexpf(float x, int* exponent), __builtin_frexpf(x, exponent))
ASCBUILD_FUNCTION(float, ldexpf(float x, int exponent), __builtin_ldexpf(x, exponent))
ASCBUILD_FUNCTION(float, modff(float x, float* whole), __builtin_modff(x, whole))
ASCBUILD_FUNCTION(float, normcdfinvf(float x), -__builtin_sqrt(2) * ascbuild::simt::inverseErfc(2.0 * x))
ASCBUILD_FUNCTION(float, remquof(float x, float y, int* quotient), __builtin_remquof(x, y, quotient))
ASCBUILD_FUNCTION(float, scalblnf(float x, long exponent), __builtin_scalblnf(x, exponent))
ASCBUILD_FUNCTION(float, scalbnf(float x, int exponent), __builtin_scalbnf(x, exponent))
ASCBUILD_FUNCTION(int, ilogbf(float x), __builtin_ilogbf(x))
ASCBUILD_FUNCTION(long, labs(long x), __builtin_labs(x))
ASCBUILD_FUNCTION(long, lrintf(float x), __builtin_lrintf(x))
ASCBUILD_FUNCTION(long, lroundf(float x), __builtin_lroundf(x))
ASCBUILD_FUNCTION(long long, llabs(long long x), __builtin_llabs(x))
ASCBUILD_FUNCTION(long long, llrintf(float x), __builtin_llrintf(x))
ASCBUILD_FUNCTION(long long, llroundf(float x), __builtin_llroundf(x))
ASCBUILD_FUNCTION(void, sincosf(float x, float* sine, float* cosine),
                  void((*sine = __builtin_sinf(x), *cosine = __builtin_cosf(x))))
ASCBUILD_FUNCTION(void, sincospif(float x, float* sine, float* cosine),
                  void((*sine = sinpif<>(x), *cosine = cospif<>(x))))
// The parentheses keep these names from C's macros.
ASCBUILD_FUNCTION(bool, (isfinite)(float x), __builtin_isfinite(x))
ASCBUILD_FUNCTION(bool, (isinf)(float x), __builtin_isinf(x))
ASCBUILD_FUNCTION(bool, (isnan)(float x), __builtin_isnan(x))
ASCBUILD_FUNCTION(int, (signbit)(float x), ascbuild::signBit(x))
#undef ASCBUILD_FUNCTION

namespace AscendC::Simt {

#define ASCBUILD_GENERIC(Result, signature, ...) \
    template <class T>                           \
    Result signature {                           \
        return __VA_ARGS__;                      \
    }
ASCBUILD_GENERIC(T, Abs(T x), ascbuild::instruction::Abs{}(x))
ASCBUILD_GENERIC(T, Fma(T x, T y, T z), ascbuild::instruction::MultiplyAdd{}(x, y, z))
// Unlike the vector instructions, these two pass over a NaN.
ASCBUILD_GENERIC(T, Max(T x, T y), ascbuild::isNan(x) ? y : ascbuild::isNan(y) ? x : ascbuild::instruction::Max{}(x, y))
ASCBUILD_GENERIC(T, Min(T x, T y), ascbuild::isNan(x) ? y : ascbuild::isNan(y) ? x : ascbuild::instruction::Min{}(x, y))
ASCBUILD_GENERIC(T, Frexp(T x, int& exponent), frexpf<>(x, &exponent))
ASCBUILD_GENERIC(T, Ldexp(T x, int exponent), ldexpf<>(x, exponent))
ASCBUILD_GENERIC(T, ScaLbn(T x, long exponent), scalblnf<>(x, exponent))
ASCBUILD_GENERIC(T, RemQuo(T x, T y, int* quotient), remquof<>(x, y, quotient))
ASCBUILD_GENERIC(T, Jn(int order, T x), jnf<>(order, x))
ASCBUILD_GENERIC(T, Yn(int order, T x), ynf<>(order, x))
ASCBUILD_GENERIC(T, Norm(int count, T* values), normf<>(count, values))
ASCBUILD_GENERIC(T, Rnorm(int count, T* values), rnormf<>(count, values))
ASCBUILD_GENERIC(T, Norm3d(T a, T b, T c), norm3df<>(a, b, c))
ASCBUILD_GENERIC(T, Rnorm3d(T a, T b, T c), rnorm3df<>(a, b, c))
ASCBUILD_GENERIC(T, Norm4d(T a, T b, T c, T d), norm4df<>(a, b, c, d))
ASCBUILD_GENERIC(T, Rnorm4d(T a, T b, T c, T d), rnorm4df<>(a, b, c, d))
ASCBUILD_GENERIC(int, Ilogb(T x), ilogbf<>(x))
ASCBUILD_GENERIC(bool, IsFinite(T x), __builtin_isfinite(float{x}))
ASCBUILD_GENERIC(bool, IsInf(T x), __builtin_isinf(float{x}))
ASCBUILD_GENERIC(bool, IsNan(T x), ascbuild::isNan(x))
ASCBUILD_GENERIC(void, Sincos(T x, T& sine, T& cosine), sincosf<>(x, &sine, &cosine))
ASCBUILD_GENERIC(void, Sincospi(T x, T& sine, T& cosine), sincospif<>(x, &sine, &cosine))
#undef ASCBUILD_GENERIC

}  // namespace AscendC::Simt

// The device compiler's own spellings. Macros, because glibc declares these and does not define them.
#define __expf(x) expf(x)
#define __logf(x) logf(x)
#define __floorf(x) floorf(x)
