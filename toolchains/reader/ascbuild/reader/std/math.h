// <cmath>, in terms of the compiler's built-in functions, which the numpy backend knows.
#pragma once

#include <ascbuild/reader/std/traits.h>

#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()

// A kernel may be an extern "C" function named like one of these, so only host code gets them outside `std`.
#ifdef __CCE_AICORE__
#define ASCBUILD_STD_GLOBAL(name)
#else
#define ASCBUILD_STD_GLOBAL(name) using std::name;
#endif

#define ASCBUILD_STD_UNARY(name)                                     \
    namespace std {                                                  \
    inline float name##f(float x) { return __builtin_##name##f(x); } \
    inline float name(float x) { return __builtin_##name##f(x); }    \
    inline double name(double x) { return __builtin_##name(x); }     \
    template <class T, enable_if_t<is_integral_v<T>, int> = 0>       \
    double name(T x) {                                               \
        return __builtin_##name(x);                                  \
    }                                                                \
    }                                                                \
    ASCBUILD_STD_GLOBAL(name##f)                                     \
    ASCBUILD_STD_DOUBLE(double, name, (double x), x)
#define ASCBUILD_STD_BINARY(name)                                                \
    namespace std {                                                              \
    inline float name##f(float x, float y) { return __builtin_##name##f(x, y); } \
    inline float name(float x, float y) { return __builtin_##name##f(x, y); }    \
    template <class A, class B>                                                  \
    double name(A x, B y) {                                                      \
        return __builtin_##name(x, y);                                           \
    }                                                                            \
    }                                                                            \
    ASCBUILD_STD_GLOBAL(name##f)                                                 \
    ASCBUILD_STD_DOUBLE(double, name, (double x, double y), x, y)
// As in C, the unqualified name works in double.
#ifdef __CCE_AICORE__
#define ASCBUILD_STD_DOUBLE(...)
#else
#define ASCBUILD_STD_DOUBLE(Result, name, parameters, ...) \
    template <int = 0>                                     \
    Result name parameters {                               \
        return __builtin_##name(__VA_ARGS__);              \
    }
#endif

ASCBUILD_STD_UNARY(ceil)
ASCBUILD_STD_UNARY(cos)
ASCBUILD_STD_UNARY(exp)
ASCBUILD_STD_UNARY(fabs)
ASCBUILD_STD_UNARY(floor)
ASCBUILD_STD_UNARY(log)
ASCBUILD_STD_UNARY(log10)
ASCBUILD_STD_UNARY(log2)
ASCBUILD_STD_UNARY(nearbyint)
ASCBUILD_STD_UNARY(rint)
ASCBUILD_STD_UNARY(round)
ASCBUILD_STD_UNARY(sin)
ASCBUILD_STD_UNARY(sqrt)
ASCBUILD_STD_UNARY(tanh)
ASCBUILD_STD_UNARY(trunc)
ASCBUILD_STD_BINARY(copysign)
ASCBUILD_STD_BINARY(fmax)
ASCBUILD_STD_BINARY(fmin)
ASCBUILD_STD_BINARY(fmod)
ASCBUILD_STD_BINARY(pow)

namespace std {
inline float abs(float x) { return __builtin_fabsf(x); }
inline double abs(double x) { return __builtin_fabs(x); }
inline int abs(int x) { return __builtin_abs(x); }
inline long abs(long x) { return __builtin_labs(x); }
inline long long abs(long long x) { return __builtin_llabs(x); }
inline long long llabs(long long x) { return __builtin_llabs(x); }
inline long lround(double x) { return __builtin_round(x); }
inline long long llround(double x) { return __builtin_round(x); }
template <int = 0>
double nan(const char*) {
    return __builtin_nan("");
}
inline bool isfinite(double x) { return __builtin_isfinite(x); }
inline bool isinf(double x) { return __builtin_isinf(x); }
inline bool isnan(double x) { return __builtin_isnan(x); }
inline bool signbit(double x) { return __builtin_signbit(x); }
}  // namespace std
ASCBUILD_STD_GLOBAL(abs)
ASCBUILD_STD_GLOBAL(llabs)
ASCBUILD_STD_GLOBAL(isfinite)
ASCBUILD_STD_GLOBAL(isinf)
ASCBUILD_STD_GLOBAL(isnan)
