// Mathematical functions and activations. Most come from the C library, in float, so they lack the error of the
// device's polynomials. A function of a half rounds once.
#pragma once

#include <ascbuild/common/algorithms.h>
#include <ascbuild/kernel/math/elementwise.h>
#include <ascbuild/kernel/math/formulas.h>
#include <ascbuild/kernel/math/ranges.h>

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

}  // namespace AscendC

namespace ascbuild::math {

// Only ascend310p needs scratch to round a float.
constexpr scratch::Need ofRounding(scratch::Need need, scratch::Work work) {
    return work.isFloat() && !classic::kIs310p ? scratch::Need{} : withoutRegisters(need);
}

// The toolkit asks for enough to take all the angles at once, but works with less.
constexpr scratch::Need ofSine(bool isExact, scratch::Work work) {
    return isExact ? scratch::Need{scratch::ofAngles(1).least, scratch::ofAngles(work.elements).most}
                   : withoutRegisters(scratch::ofSin(work));
}

// The same holds for ascend950's exact power, and its other one needs none.
template <class T>
constexpr scratch::Need ofPower(bool isExact, bool bothTensors, uint32_t count) {
    const scratch::Need whole = scratch::ofPower(workOf<T>(count), bothTensors, !isFloating<T>);
    return isExact ? scratch::Need{smaller(whole.least, scratch::ofPower(workOf<T>(32), true, false).least), whole.most}
                   : withoutRegisters(whole);
}

template <class T, Settings<AscendC::PowerConfig> config, class A, class B>
void power(const LocalTensor<T>& dst, const A& base, const B& exponent, const Scratch& buffer, uint32_t count,
           Site site) {
    ASCBUILD_TAKES(Power, T, Numbers & ~Int64s, Floats | I32)
    constexpr auto settings = settingsOf<AscendC::PowerConfig, config>;
    constexpr bool isExact = settings.algo == AscendC::PowerAlgo::DOUBLE_FLOAT_TECH;
    ASCBUILD_OPERANDS(Power, Operands(buffer, ofPower<T>(isExact, isSame<A, B>, count))
                                 .result(dst, count)
                                 .source(base, count)
                                 .source(exponent, count))
    if constexpr (classic::kIs310p && classic::isTensor<B>) {
        Outliers outliers(kRoundable, exponent, count, site);
        math::applyMixed<T>(site, count, instruction::Power{}, dst, base, exponent);
        outliers.spoil(dst, site);
    } else {
        math::applyMixed<T>(site, count, instruction::Power{}, dst, base, exponent);
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_LIST(...) __VA_ARGS__

// `value` is an expression in `x`, and `need` one in `work`. `Parameters` are the template's after the dtype, and
// `names` their names. `setUp` defines `reuses`, which is whether the source is given up.
#define ASCBUILD_FUNCTION(Name, value, need, range, on950, Parameters, names, setUp)                                   \
    template <class T, ASCBUILD_LIST Parameters>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer,             \
              ascbuild::math::Count given = {}, ASCBUILD_SITE) {                                                       \
        ASCBUILD_TAKES(Name, T, on950, Floats)                                                                         \
        using namespace ascbuild;                                                                                      \
        setUp;                                                                                                         \
        const uint32_t count = given.orSizeOf(src);                                                                    \
        [[maybe_unused]] const scratch::Work work = math::workOf<T>(count, reuses);                                    \
        ASCBUILD_OPERANDS(Name, math::Operands(buffer, need).result(dst, count).source(src, count))                    \
        math::Outliers outliers(range, src, count, site);                                                              \
        math::apply(site, count, [](T x) { return T(value); }, dst, src);                                              \
        outliers.spoil(dst, site);                                                                                     \
        if constexpr (reuses && isSame<T, float>) {                                                                    \
            math::giveUp(src, count, dst, count, site);                                                                \
        }                                                                                                              \
    }                                                                                                                  \
    template <class T, ASCBUILD_LIST Parameters>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::math::Count count = {}, ASCBUILD_SITE) { \
        AscendC::Name<T, ASCBUILD_LIST names>(dst, src, ascbuild::math::stack(), count, site);                         \
    }
// Most calls take `isReuseSource` and do nothing with it.
#define ASCBUILD_GENERAL(Name, value, need, range, on950, mayReuse)                                   \
    ASCBUILD_FUNCTION(Name, value, need, range, on950, (bool isReuseSource = false), (isReuseSource), \
                      constexpr bool reuses = mayReuse && isReuseSource)
#define ASCBUILD_CONFIGURED(Name, value, need, range, initial, mayReuse)                               \
    ASCBUILD_FUNCTION(Name, value, need, range, Floats,                                                \
                      (bool isReuseSource = false, ascbuild::Settings<Name##Config> config = initial), \
                      (isReuseSource, config), constexpr bool reuses = mayReuse && isReuseSource;      \
                      constexpr auto settings = (settingsOf<Name##Config, config>))
#define ASCBUILD_USUAL(Name) math::withoutRegisters(scratch::of##Name(work))
#define ASCBUILD_PLAIN(Name, value, range) \
    ASCBUILD_GENERAL(Name, value, ASCBUILD_USUAL(Name), math::range, Floats, false)
#define ASCBUILD_SINE(Name)                                                                              \
    ASCBUILD_CONFIGURED(                                                                                 \
        Name, instruction::Name{}(x), math::ofSine(settings.algo == Name##Algo::RADIAN_REDUCTION, work), \
        settings.algo == Name##Algo::RADIAN_REDUCTION ? math::kAnyValue : math::kAngles, default##Name##Config, true)
#define ASCBUILD_ROUNDING(Name, value, range) \
    ASCBUILD_GENERAL(Name, value, math::ofRounding(scratch::of##Name(work), work), math::range, Floats, false)
#define ASCBUILD_GELU(Name, value)                                                                                  \
    ASCBUILD_FUNCTION(Name, value, ASCBUILD_USUAL(Gelu), math::kAnyValue, Floats,                                   \
                      (bool highPrecision = false, bool highPerformance = false), (highPrecision, highPerformance), \
                      constexpr bool reuses = false)

ASCBUILD_SINE(Sin)
ASCBUILD_SINE(Cos)
ASCBUILD_CONFIGURED(Atan, instruction::Atan{}(x), ASCBUILD_USUAL(Atan), math::kAnyValue, defaultAtanConfig, false)
ASCBUILD_CONFIGURED(Erf, instruction::Erf{}(x), ASCBUILD_USUAL(Erf), math::kAnyValue, defaultErfConfig, false)
ASCBUILD_CONFIGURED(Tanh, __builtin_tanhf(x), ASCBUILD_USUAL(Tanh), math::kAnyValue, DEFAULT_TANH_CONFIG, false)
ASCBUILD_PLAIN(Tan, __builtin_tanf(x), kAngles)
ASCBUILD_PLAIN(Asin, __builtin_asinf(x), kAnyValue)
ASCBUILD_PLAIN(Acos, __builtin_acosf(x), kAnyValue)
ASCBUILD_PLAIN(Sinh, math::sinh(x), kAnyValue)
ASCBUILD_PLAIN(Cosh, __builtin_coshf(x), kAnyValue)
ASCBUILD_PLAIN(Asinh, __builtin_asinhf(x), kHalves)
ASCBUILD_PLAIN(Acosh, __builtin_acoshf(x), kHalves)
ASCBUILD_PLAIN(Atanh, __builtin_atanhf(x), kAtanh)
ASCBUILD_PLAIN(Erfc, instruction::Erfc{}(x), kAnyValue)
ASCBUILD_PLAIN(Log, math::Default<instruction::Ln>{}(x), kAnyValue)
ASCBUILD_PLAIN(Log2, math::Default<instruction::Log2>{}(x), kAnyValue)
ASCBUILD_PLAIN(Log10, math::Default<instruction::Log10>{}(x), kAnyValue)
ASCBUILD_PLAIN(Sigmoid, math::sigmoid(x), kAnyValue)
ASCBUILD_ROUNDING(Floor, roundToWhole(x, Rounding::Floor), kRoundable)
ASCBUILD_ROUNDING(Ceil, roundToWhole(x, Rounding::Ceil), kRoundable)
ASCBUILD_ROUNDING(Round, roundToWhole(x, Rounding::NearestEven), kAnyValue)
ASCBUILD_ROUNDING(Trunc, roundToWhole(x, Rounding::Truncate), kRoundable)
ASCBUILD_ROUNDING(Frac, x - roundToWhole(x, Rounding::Truncate), kRoundable)
ASCBUILD_GENERAL(Lgamma, __builtin_lgammaf(x), scratch::ofLgamma(work), math::kAnyValue, Floats, true)
ASCBUILD_GENERAL(Digamma, math::digamma(x), scratch::ofDigamma(work), math::kAnyValue, Floats, true)
ASCBUILD_GENERAL(Silu, math::gated(x, x), {}, math::kAnyValue, Floats, false)
ASCBUILD_GENERAL(Sign, (x > T(0)) - (x < T(0)), ASCBUILD_USUAL(Sign), math::kAnyValue, Floats | I64, false)
ASCBUILD_GELU(Gelu, math::gelu(x))
ASCBUILD_GELU(FasterGelu, math::gated(x, 1.702f * x))
ASCBUILD_GELU(FasterGeluV2, math::fasterGeluV2(x))

// The arguments are as above.
#define ASCBUILD_OF_TWO(Name, function, need, range, on950, onOlder, Parameters, names)                            \
    template <class T, ASCBUILD_LIST Parameters>                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,                   \
              const ascbuild::math::Scratch& buffer, ascbuild::math::Count given = {}, ASCBUILD_SITE) {            \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                                    \
        using namespace ascbuild;                                                                                  \
        const uint32_t count = given.orSizeOf(src0);                                                               \
        [[maybe_unused]] const scratch::Work work = math::workOf<T>(count);                                        \
        ASCBUILD_OPERANDS(Name,                                                                                    \
                          math::Operands(buffer, need).result(dst, count).source(src0, count).source(src1, count)) \
        math::Outliers outliers(math::range, src0, count, site);                                                   \
        math::apply(site, count, function, dst, src0, src1);                                                       \
        outliers.spoil(dst, site);                                                                                 \
    }                                                                                                              \
    template <class T, ASCBUILD_LIST Parameters>                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,                   \
              ascbuild::math::Count count = {}, ASCBUILD_SITE) {                                                   \
        AscendC::Name<T, ASCBUILD_LIST names>(dst, src0, src1, ascbuild::math::stack(), count, site);              \
    }

ASCBUILD_OF_TWO(Fmod, instruction::Fmod{}, ASCBUILD_USUAL(Fmod), kRoundable, Floats, Floats,
                (bool isReuseSource = false, ascbuild::Settings<FmodConfig> config = DEFAULT_FMOD_CONFIG),
                (isReuseSource, config))
ASCBUILD_OF_TWO(
    Hypot, [](T a, T b) { return T(__builtin_hypotf(a, b)); }, {}, kAnyValue, Floats | BF16, None,
    (bool isReuseSource = false), (isReuseSource))
ASCBUILD_OF_TWO(Xor, instruction::Xor{}, ASCBUILD_USUAL(Xor), kAnyValue, Int16s, Int16s, (bool isReuseSource = false),
                (isReuseSource))

ASCBUILD_OF_TWO(
    GeGLU, [](float a, float b) { return T(a * math::gelu(b)); }, ASCBUILD_USUAL(GeGLU), kAnyValue, Floats, Floats,
    (bool isReuseSource = false), (isReuseSource))
ASCBUILD_OF_TWO(
    ReGlu, [](float a, float b) { return T(a * larger(b, 0)); }, ASCBUILD_USUAL(ReGlu), kAnyValue, Floats | BF16,
    Floats | (classic::kIs310p ? None : BF16), (bool isReuseSource = false), (isReuseSource))

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            const ascbuild::math::Scratch& buffer, ascbuild::math::Count given = {}, ASCBUILD_SITE) {
    ASCBUILD_TAKES(SwiGLU, T, Floats, Floats)
    using namespace ascbuild;
    const uint32_t count = given.orSizeOf(src0);
    const scratch::Work work = math::workOf<T>(count);
    ASCBUILD_OPERANDS(
        SwiGLU,
        math::Operands(buffer, ASCBUILD_USUAL(SwiGLU)).result(dst, count).source(src0, count).source(src1, count))
    math::apply(site, count, [=](float a, float b) { return T(a * math::gated(b, b * beta)); }, dst, src0, src1);
}

template <class T, bool isReuseSource = false>
void SwiGLU(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,
            ascbuild::math::Count count = {}, ASCBUILD_SITE) {
    AscendC::SwiGLU<T>(dst, src0, src1, beta, ascbuild::math::stack(), count, site);
}

// `tensor` is the operand whose size is the count, if none is given.
#define ASCBUILD_POWER(Base, Exponent, tensor)                                                                        \
    template <class T, bool isReuseSource = false, ascbuild::Settings<PowerConfig> config = defaultPowerConfig>       \
    void Power(const LocalTensor<T>& dst, const Base& base, const Exponent& exponent,                                 \
               const ascbuild::math::Scratch& buffer, ascbuild::math::Count count = {}, ASCBUILD_SITE) {              \
        ascbuild::math::power<T, config>(dst, base, exponent, buffer, count.orSizeOf(tensor), site);                  \
    }                                                                                                                 \
    template <class T, bool isReuseSource = false, ascbuild::Settings<PowerConfig> config = defaultPowerConfig>       \
    void Power(const LocalTensor<T>& dst, const Base& base, const Exponent& exponent,                                 \
               ascbuild::math::Count count = {}, ASCBUILD_SITE) {                                                     \
        ascbuild::math::power<T, config>(dst, base, exponent, ascbuild::math::stack(), count.orSizeOf(tensor), site); \
    }
ASCBUILD_POWER(LocalTensor<T>, LocalTensor<T>, base)
ASCBUILD_POWER(LocalTensor<T>, ascbuild::NoDeduce<T>, base)
ASCBUILD_POWER(ascbuild::NoDeduce<T>, LocalTensor<T>, exponent)

template <class T, uint8_t taylorTerms, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer, uint32_t count,
         ASCBUILD_SITE) {
    ASCBUILD_TAKES(Exp, T, Floats, Floats)
    using namespace ascbuild;
    const auto need = taylorTerms == 0 ? scratch::Need{} : scratch::ofExp(math::workOf<T>(count, isReuseSource));
    ASCBUILD_OPERANDS(Exp, math::Operands(buffer, need).result(dst, count).source(src, count))
    // With terms, e^floor(x) times that much of the series for the fraction.
    const auto exp = [](T value) {
        const float x = value;
        const float whole = taylorTerms == 0 ? x : __builtin_floorf(x);
        const float fraction = __builtin_isfinite(x) ? x - whole : 0;
        float series = 1;
        for (int term = taylorTerms; term > 0; --term) {
            series = 1 + series * fraction / term;
        }
        return T(math::Default<instruction::Exp>{}(whole)*series);
    };
    math::apply(site, count, exp, dst, src);
    if constexpr (isReuseSource && isSame<T, float> && taylorTerms != 0) {
        math::giveUp(src, count, dst, count, site);
    }
}

template <class T, uint8_t taylorTerms, bool isReuseSource = false>
void Exp(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ASCBUILD_SITE) {
    AscendC::Exp<T, taylorTerms, isReuseSource>(dst, src, ascbuild::math::stack(), count, site);
}

template <class T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, ascbuild::NoDeduce<T> beta,
           ASCBUILD_SITE) {
    ASCBUILD_TAKES(Swish, T, Floats, Floats)
    ASCBUILD_OPERANDS(Swish, ascbuild::math::Operands().result(dst, count).source(src, count))
    ascbuild::math::apply(site, count, [=](float x) { return T(ascbuild::math::gated(x, x * beta)); }, dst, src);
}

template <class T, class U, bool isReuseSource = false>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::NoDeduce<U> scalar,
          const ascbuild::math::Scratch& buffer, uint32_t count, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Axpy, T, Floats, Floats)
    using namespace ascbuild;
    const scratch::Work work = math::workOf<T>(count);
    ASCBUILD_OPERANDS(Axpy, math::Operands(buffer, ASCBUILD_USUAL(Axpy)).result(dst, count).source(src, count))
    math::apply(site, count, [=](float sum, float x) { return T(x * scalar + sum); }, dst, dst, src);
}

#define ASCBUILD_CLAMP(Name, bounded)                                                                                \
    template <class T, bool isReuseSource = false>                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer,           \
              ascbuild::NoDeduce<T> bound, uint32_t count, ASCBUILD_SITE) {                                          \
        ASCBUILD_TAKES(Name, T, Floats, Floats)                                                                      \
        using namespace ascbuild;                                                                                    \
        const scratch::Work work = math::workOf<T>(count);                                                           \
        ASCBUILD_OPERANDS(Name, math::Operands(buffer, ASCBUILD_USUAL(Clamp)).result(dst, count).source(src, count)) \
        math::apply(site, count, [=](T x) { return bounded(x, bound); }, dst, src);                                  \
    }                                                                                                                \
    template <class T, bool isReuseSource = false>                                                                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::NoDeduce<T> bound, uint32_t count,     \
              ASCBUILD_SITE) {                                                                                       \
        AscendC::Name<T>(dst, src, ascbuild::math::stack(), bound, count, site);                                     \
    }
ASCBUILD_CLAMP(ClampMax, smaller)
ASCBUILD_CLAMP(ClampMin, larger)

template <class T>
void Arange(const LocalTensor<T>& dst, ascbuild::NoDeduce<T> first, ascbuild::NoDeduce<T> step, int32_t count,
            ASCBUILD_SITE) {
    ASCBUILD_TAKES(Arange, T, Basic | I64, Basic)
    using Wide = ascbuild::Wide<T>;
    ASCBUILD_OPERANDS(Arange, ascbuild::math::Operands().result(dst, count))
    // Before ascend950 the toolkit writes up to a block element by element, and shipped operators do that anywhere.
    const bool isByScalars = !classic::kIs950 && count * sizeof(T) <= ONE_BLK_SIZE;
    T* out = isByScalars ? ascbuild::writeUb(dst.data(), count, ascbuild::Pipe::Vector, site)
                         : classic::vectorDestination(dst, count, site);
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
#undef ASCBUILD_POWER
#undef ASCBUILD_OF_TWO
#undef ASCBUILD_GELU
#undef ASCBUILD_ROUNDING
#undef ASCBUILD_SINE
#undef ASCBUILD_PLAIN
#undef ASCBUILD_USUAL
#undef ASCBUILD_CONFIGURED
#undef ASCBUILD_GENERAL
#undef ASCBUILD_FUNCTION
#undef ASCBUILD_LIST
#undef ASCBUILD_SITE

}  // namespace AscendC
