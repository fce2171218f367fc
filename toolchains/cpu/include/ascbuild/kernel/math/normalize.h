// Normalize, and LayerNorm, which first finds each row's mean and variance. Both compute in float.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/kernel/math/rows.h>

namespace AscendC {

// `aLength` only repeats that of the call.
struct NormalizeConfig {
    ReducePattern reducePattern = ReducePattern::AR;
    int32_t aLength = -1;
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    ASCBUILD_SETTINGS(reducePattern, isNoBeta, isNoGamma, isOnlyOutput)
};
constexpr NormalizeConfig GetNormalizeConfig(bool isNoBeta, bool isNoGamma) {
    return {ReducePattern::AR, -1, isNoBeta, isNoGamma};
}
inline constexpr NormalizeConfig NLCFG_NORM{}, NLCFG_NOBETA = GetNormalizeConfig(true, false),
                                               NLCFG_NOGAMMA = GetNormalizeConfig(false, true),
                                               NLCFG_NOOPT = GetNormalizeConfig(true, true);

struct NormalizePara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

struct LayerNormConfig {
    bool isNoBeta = false;
    bool isNoGamma = false;
    bool isOnlyOutput = false;
    bool isOutputRstd = true;
    ASCBUILD_SETTINGS(isNoBeta, isNoGamma, isOnlyOutput, isOutputRstd)
};
inline constexpr LayerNormConfig LNCFG_NORM{};

struct LayerNormPara {
    uint32_t aLength;
    uint32_t rLength;
    uint32_t rLengthWithPadding;
};

}  // namespace AscendC

namespace ascbuild::math {

// Null where the call goes without.
template <class U>
struct Affine {
    const U* gamma;
    const U* beta;
};

template <class T, class U, class Config>
Affine<U> affine(const LocalTensor<U>& gamma, const LocalTensor<U>& beta, Config config, Matrix matrix, Site site) {
    ASCBUILD_TAKES(Normalize, T, Floats | BF16, Floats)
    return {config.isNoGamma ? nullptr : classic::vectorSource(gamma, matrix.columns, site),
            config.isNoBeta ? nullptr : classic::vectorSource(beta, matrix.columns, site)};
}

// Returns the reciprocal of the standard deviation.
template <class T, class U>
float normalizeRow(T* y, const T* x, uint32_t length, float mean, float variance, float epsilon, Affine<U> affine) {
    const float scale = 1 / __builtin_sqrtf(variance + epsilon);
    for (uint32_t i = 0; i < length; ++i) {
        const float unit = (float(x[i]) - mean) * scale;
        const float scaled = affine.gamma ? unit * float(affine.gamma[i]) : unit;
        y[i] = static_cast<T>(affine.beta ? scaled + float(affine.beta[i]) : scaled);
    }
    return scale;
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

template <class U, class T, bool isReuseSource = false, ascbuild::Settings<NormalizeConfig> config = NLCFG_NORM>
void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstds, const LocalTensor<float>& means,
               const LocalTensor<float>& variances, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
               const LocalTensor<U>& beta, const ascbuild::math::Scratch& buffer, float epsilon,
               const NormalizePara& para, ASCBUILD_SITE) {
    namespace math = ascbuild::math;
    constexpr NormalizeConfig settings = ascbuild::settingsOf<NormalizeConfig, config>;
    static_assert(!settings.isOnlyOutput, "ascbuild does not implement isOnlyOutput in Normalize");
    const math::Matrix matrix{para.aLength, para.rLength, para.rLengthWithPadding};
    const auto need = ascbuild::scratch::ofNormalize({math::kArch, matrix.rows, matrix.columns, sizeof(T)}, sizeof(U));
    ASCBUILD_OPERANDS(Normalize, math::Operands(buffer, need)
                                     .result(dst, matrix.extent())
                                     .result(rstds, matrix.rows)
                                     .source(src, matrix.extent())
                                     .source(means, matrix.rows)
                                     .source(variances, matrix.rows))
    const auto affine = math::affine<T>(gamma, beta, settings, matrix, site);
    for (uint32_t row = 0; row < matrix.rows; ++row) {
        const float mean = math::statisticOf(means, row, site), variance = math::statisticOf(variances, row, site);
        const T* x = math::readRow(src, matrix, row, site);
        T* y = math::writeRow(dst, matrix, row, site);
        math::setStatistic(rstds, row, math::normalizeRow(y, x, matrix.columns, mean, variance, epsilon, affine), site);
    }
}

template <class U, class T, bool isReuseSource = false, ascbuild::Settings<NormalizeConfig> config = NLCFG_NORM>
void Normalize(const LocalTensor<T>& dst, const LocalTensor<float>& rstds, const LocalTensor<float>& means,
               const LocalTensor<float>& variances, const LocalTensor<T>& src, const LocalTensor<U>& gamma,
               const LocalTensor<U>& beta, float epsilon, const NormalizePara& para, ASCBUILD_SITE) {
    AscendC::Normalize<U, T, isReuseSource, config>(dst, rstds, means, variances, src, gamma, beta,
                                                    ascbuild::math::stack(), epsilon, para, site);
}

template <class U, class T, bool isReuseSource = false, ascbuild::Settings<LayerNormConfig> config = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& means, const LocalTensor<float>& rstds,
               const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,
               const ascbuild::math::Scratch& buffer, const LayerNormPara& para, const LayerNormSeparateTiling& tiling,
               ASCBUILD_SITE) {
    namespace math = ascbuild::math;
    constexpr LayerNormConfig settings = ascbuild::settingsOf<LayerNormConfig, config>;
    static_assert(!settings.isOnlyOutput, "ascbuild does not implement isOnlyOutput in LayerNorm");
    const math::Matrix matrix{para.aLength, para.rLength, para.rLengthWithPadding};
    const auto need =
        ascbuild::scratch::ofLayerNorm({math::kArch, matrix.rows, matrix.columns, sizeof(T)}, settings.isOutputRstd);
    ASCBUILD_OPERANDS(LayerNorm, math::Operands(buffer, need)
                                     .result(dst, matrix.extent())
                                     .result(means, matrix.rows)
                                     .result(rstds, matrix.rows)
                                     .source(src, matrix.extent()))
    const auto affine = math::affine<T>(gamma, beta, settings, matrix, site);
    const uint32_t length = matrix.columns;
    for (uint32_t row = 0; row < matrix.rows; ++row) {
        const T* x = math::readRow(src, matrix, row, site);
        // Dividing first keeps the sums finite.
        const float mean = math::sumOf(length, [=](uint32_t i) { return float(x[i]) / length; });
        const float variance =
            math::sumOf(length, [=](uint32_t i) { return (float(x[i]) - mean) * (float(x[i]) - mean) / length; });
        const float rstd =
            math::normalizeRow(math::writeRow(dst, matrix, row, site), x, length, mean, variance, epsilon, affine);
        math::setStatistic(means, row, mean, site);
        math::setStatistic(rstds, row, settings.isOutputRstd ? rstd : variance, site);
    }
}

template <class U, class T, bool isReuseSource = false, ascbuild::Settings<LayerNormConfig> config = LNCFG_NORM>
void LayerNorm(const LocalTensor<T>& dst, const LocalTensor<float>& means, const LocalTensor<float>& rstds,
               const LocalTensor<T>& src, const LocalTensor<U>& gamma, const LocalTensor<U>& beta, float epsilon,
               const LayerNormPara& para, const LayerNormSeparateTiling& tiling, ASCBUILD_SITE) {
    AscendC::LayerNorm<U, T, isReuseSource, config>(dst, means, rstds, src, gamma, beta, epsilon,
                                                    ascbuild::math::stack(), para, tiling, site);
}

#undef ASCBUILD_SITE

}  // namespace AscendC
