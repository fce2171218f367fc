// Mathematical functions and activations. Most come from the C library, in float, so they lack the error of the
// device's polynomials. A function of a half rounds once.
#pragma once

#include <ascbuild/common/algorithms.h>
#include <ascbuild/kernel/math/elementwise.h>
#include <ascbuild/kernel/math/formulas.h>

namespace AscendC {

enum class AtanAlgo { TAYLOR_EXPANSION, POLYNOMIAL_APPROXIMATION };
enum class ErfAlgo { PADE_APPROXIMATION, SUBSECTION_POLYNOMIAL_APPROXIMATION };
enum class TanhAlgo { INTRINSIC, SUBSECTION_COMPENSATION };
enum class PowerAlgo { INTRINSIC, DOUBLE_FLOAT_TECH };
enum class FmodAlgo { NORMAL, ITERATION_COMPENSATION };
constexpr uint32_t FMOD_ITERATION_NUM_MAX = 11;

struct AtanConfig {
    AtanAlgo algo{};
    ASCBUILD_SETTINGS(algo)
};
struct ErfConfig {
    ErfAlgo algo{};
    ASCBUILD_SETTINGS(algo)
};
struct TanhConfig {
    TanhAlgo algo{};
    ASCBUILD_SETTINGS(algo)
};
struct PowerConfig {
    PowerAlgo algo{};
    ASCBUILD_SETTINGS(algo)
};
struct FmodConfig {
    FmodAlgo algo{};
    uint32_t iterationNum = FMOD_ITERATION_NUM_MAX;
    ASCBUILD_SETTINGS(algo, iterationNum)
};

inline constexpr SinConfig defaultSinConfig;
inline constexpr CosConfig defaultCosConfig;
inline constexpr AtanConfig defaultAtanConfig;
inline constexpr ErfConfig defaultErfConfig;
inline constexpr TanhConfig DEFAULT_TANH_CONFIG;
inline constexpr PowerConfig defaultPowerConfig;
inline constexpr FmodConfig DEFAULT_FMOD_CONFIG;

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

// `result` is an expression in `x`. The last arguments are the template parameters after the dtype.
#define ASCBUILD_FUNCTION(Name, result, on950, ...)                                                                    \
    template <class T, __VA_ARGS__>                                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::math::Count count = {}, ASCBUILD_SITE) { \
        ASCBUILD_TAKES(Name, T, on950, Floats)                                                                         \
        using namespace ascbuild;                                                                                      \
        math::apply(site, count.orSizeOf(src), [](T x) { return T(result); }, dst, src);                               \
    }                                                                                                                  \
    template <class T, __VA_ARGS__>                                                                                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&,                    \
              ascbuild::math::Count count = {}, ASCBUILD_SITE) {                                                       \
        AscendC::Name<T>(dst, src, count, site);                                                                       \
    }
#define ASCBUILD_PLAIN(Name, result) ASCBUILD_FUNCTION(Name, result, Floats, bool isReuseSource = false)
#define ASCBUILD_CONFIGURED(Name, result, initial) \
    ASCBUILD_FUNCTION(Name, result, Floats, bool isReuseSource = false, ascbuild::Settings<Name##Config> = initial)
#define ASCBUILD_GELU(Name, result) \
    ASCBUILD_FUNCTION(Name, result, Floats, bool highPrecision = false, bool highPerformance = false)

ASCBUILD_CONFIGURED(Sin, instruction::Sin{}(x), defaultSinConfig)
ASCBUILD_CONFIGURED(Cos, instruction::Cos{}(x), defaultCosConfig)
ASCBUILD_CONFIGURED(Atan, instruction::Atan{}(x), defaultAtanConfig)
ASCBUILD_CONFIGURED(Erf, instruction::Erf{}(x), defaultErfConfig)
ASCBUILD_CONFIGURED(Tanh, __builtin_tanhf(x), DEFAULT_TANH_CONFIG)
ASCBUILD_PLAIN(Tan, __builtin_tanf(x))
ASCBUILD_PLAIN(Asin, __builtin_asinf(x))
ASCBUILD_PLAIN(Acos, __builtin_acosf(x))
ASCBUILD_PLAIN(Sinh, math::sinh(x))
ASCBUILD_PLAIN(Cosh, __builtin_coshf(x))
ASCBUILD_PLAIN(Asinh, __builtin_asinhf(x))
ASCBUILD_PLAIN(Acosh, __builtin_acoshf(x))
ASCBUILD_PLAIN(Atanh, __builtin_atanhf(x))
ASCBUILD_PLAIN(Erfc, instruction::Erfc{}(x))
ASCBUILD_PLAIN(Lgamma, __builtin_lgammaf(x))
ASCBUILD_PLAIN(Digamma, math::digamma(x))
ASCBUILD_PLAIN(Log, math::Default<instruction::Ln>{}(x))
ASCBUILD_PLAIN(Log2, math::Default<instruction::Log2>{}(x))
ASCBUILD_PLAIN(Log10, math::Default<instruction::Log10>{}(x))
ASCBUILD_PLAIN(Floor, roundToWhole(x, Rounding::Floor))
ASCBUILD_PLAIN(Ceil, roundToWhole(x, Rounding::Ceil))
ASCBUILD_PLAIN(Round, roundToWhole(x, Rounding::NearestEven))
ASCBUILD_PLAIN(Trunc, roundToWhole(x, Rounding::Truncate))
ASCBUILD_PLAIN(Frac, x - roundToWhole(x, Rounding::Truncate))
ASCBUILD_PLAIN(Sigmoid, math::sigmoid(x))
ASCBUILD_PLAIN(Silu, math::gated(x, x))
ASCBUILD_FUNCTION(Sign, (x > T(0)) - (x < T(0)), Floats | I64, bool isReuseSource = false)
ASCBUILD_GELU(Gelu, math::gated(x, 1.59576912f * (x + 0.044715f * x * x * x)))
ASCBUILD_GELU(FasterGelu, math::gated(x, 1.702f * x))
ASCBUILD_GELU(FasterGeluV2, math::fasterGeluV2(x))

#define ASCBUILD_OF_TWO(Name, Second, function, on950, onOlder, ...)                             \
    template <class T, bool isReuseSource = false, ##__VA_ARGS__>                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const Second& src1,         \
              ascbuild::math::Count count = {}, ASCBUILD_SITE) {                                 \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                  \
        ascbuild::math::applyMixed<T>(site, count, function, dst, src0, src1);                   \
    }                                                                                            \
    template <class T, bool isReuseSource = false, ##__VA_ARGS__>                                \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const Second& src1,         \
              const ascbuild::math::Scratch&, ascbuild::math::Count count = {}, ASCBUILD_SITE) { \
        AscendC::Name<T>(dst, src0, src1, count, site);                                          \
    }

ASCBUILD_OF_TWO(Fmod, LocalTensor<T>, ascbuild::instruction::Fmod{}, Floats, Floats,
                ascbuild::Settings<FmodConfig> = DEFAULT_FMOD_CONFIG)
ASCBUILD_OF_TWO(Hypot, LocalTensor<T>, [](T a, T b) { return T(__builtin_hypotf(a, b)); }, Floats | BF16, None)
ASCBUILD_OF_TWO(Xor, LocalTensor<T>, ascbuild::instruction::Xor{}, Int16s, Int16s)
ASCBUILD_OF_TWO(Power, LocalTensor<T>, ascbuild::instruction::Power{}, Numbers & ~Int64s, Floats | I32,
                ascbuild::Settings<PowerConfig> = defaultPowerConfig)
ASCBUILD_OF_TWO(Power, ascbuild::NoDeduce<T>, ascbuild::instruction::Power{}, Numbers & ~Int64s, Floats | I32,
                ascbuild::Settings<PowerConfig> = defaultPowerConfig)

template <class T, bool isReuseSource = false, ascbuild::Settings<PowerConfig> = defaultPowerConfig>
void Power(const LocalTensor<T>& dst, const ascbuild::NoDeduce<T>& base, const LocalTensor<T>& exponents,
           ascbuild::math::Count count = {}, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Power, T, Numbers & ~Int64s, Floats | I32)
    ascbuild::math::applyMixed<T>(site, count, ascbuild::instruction::Power{}, dst, base, exponents);
}

template <class T, bool isReuseSource = false, ascbuild::Settings<PowerConfig> = defaultPowerConfig>
void Power(const LocalTensor<T>& dst, const ascbuild::NoDeduce<T>& base, const LocalTensor<T>& exponents,
           const ascbuild::math::Scratch&, ascbuild::math::Count count = {}, ASCBUILD_SITE) {
    AscendC::Power<T>(dst, base, exponents, count, site);
}

template <class T, uint8_t taylorTerms, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Exp, T, Floats, Floats)
    // With terms, e^floor(x) times that much of the series for the fraction.
    const auto exp = [](T value) {
        const float x = value;
        const float whole = taylorTerms == 0 ? x : __builtin_floorf(x);
        const float fraction = __builtin_isfinite(x) ? x - whole : 0;
        float series = 1;
        for (int term = taylorTerms; term > 0; --term) {
            series = 1 + series * fraction / term;
        }
        return T(ascbuild::math::Default<ascbuild::instruction::Exp>{}(whole)*series);
    };
    ascbuild::math::apply(site, count, exp, dst, src);
}

template <class T, uint8_t taylorTerms, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&, uint32_t count,
         ASCBUILD_SITE) {
    AscendC::Exp<T, taylorTerms, isReuseSource>(dst, src, count, site);
}

template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ascbuild::NoDeduce<T> beta,
           ASCBUILD_SITE) {
    ASCBUILD_TAKES(Swish, T, Floats, Floats)
    ascbuild::math::apply(site, count, [=](float x) { return T(ascbuild::math::gated(x, x * beta)); }, dst, src);
}

template <class T, class U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::NoDeduce<U> scalar,
          const ascbuild::math::Scratch&, uint32_t count, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Axpy, T, Floats, Floats)
    ascbuild::math::apply(site, count, [=](float sum, float x) { return T(x * scalar + sum); }, dst, dst, src);
}

#define ASCBUILD_CLAMP(Name, bounded)                                                                            \
    template <class T, bool isReuseSource = false>                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::NoDeduce<T> bound, uint32_t count, \
              ASCBUILD_SITE) {                                                                                   \
        ASCBUILD_TAKES(Name, T, Floats, Floats)                                                                  \
        ascbuild::math::apply(site, count, [=](T x) { return ascbuild::bounded(x, bound); }, dst, src);          \
    }                                                                                                            \
    template <class T, bool isReuseSource = false>                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&,              \
              ascbuild::NoDeduce<T> bound, uint32_t count, ASCBUILD_SITE) {                                      \
        AscendC::Name<T>(dst, src, bound, count, site);                                                          \
    }
ASCBUILD_CLAMP(ClampMax, smaller)
ASCBUILD_CLAMP(ClampMin, larger)

template <class T>
void Arange(const LocalTensor<T>& dst, ascbuild::NoDeduce<T> first, ascbuild::NoDeduce<T> step, int32_t count,
            ASCBUILD_SITE) {
    ASCBUILD_TAKES(Arange, T, Basic | I64, Basic)
    using Wide = ascbuild::Wide<T>;
    T* out = classic::vectorDestination(dst, ascbuild::larger(count, 0), site);
    for (int32_t i = 0; i < count; ++i) {
        out[i] = static_cast<T>(Wide(first) + Wide(step) * i);
    }
}

template <class T>
void ArithProgression(const LocalTensor<T>& dst, ascbuild::NoDeduce<T> first, ascbuild::NoDeduce<T> step, int32_t count,
                      ASCBUILD_SITE) {
    AscendC::Arange<T>(dst, first, step, count, site);
}

#undef ASCBUILD_CLAMP
#undef ASCBUILD_OF_TWO
#undef ASCBUILD_GELU
#undef ASCBUILD_CONFIGURED
#undef ASCBUILD_PLAIN
#undef ASCBUILD_FUNCTION
#undef ASCBUILD_SITE

}  // namespace AscendC
