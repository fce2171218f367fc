// The normalisations that take their shape from a tiling, and give their statistics in the source's dtype. They
// compute in float. Where the device lets a row's padding into a sum, so do they.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/kernel/math/rows.h>

namespace ascbuild::math {

struct Moments {
    float mean;
    float variance;

    float scale(float epsilon) const { return 1 / __builtin_sqrtf(variance + epsilon); }

    template <class T>
    void store(const LocalTensor<T>& means, const LocalTensor<T>& variances, uint32_t index, Site site) const {
        math::setStatistic(means, index, mean, site);
        math::setStatistic(variances, index, variance, site);
    }
};

// Weighing each term first keeps the sums finite.
template <class Term>
Moments momentsOf(uint32_t count, float weight, const Term& x) {
    const float mean = math::sumOf(count, [&](uint32_t i) { return x(i) * weight; });
    return {mean, math::sumOf(count, [&](uint32_t i) { return (x(i) - mean) * (x(i) - mean) * weight; })};
}

// The rows of [B, S, H], padding and all.
template <class Tiling>
Matrix sequencesOf(const Tiling& tiling) {
    return {tiling.bLength * tiling.sLength, tiling.hLength, tiling.hLength};
}

template <class T>
constexpr scratch::Rows workOf(Matrix matrix) {
    return {kArch, matrix.rows, matrix.pitch, sizeof(T)};
}

template <class T, bool isReuseSource>
inline constexpr bool kReusesFloats = isReuseSource && isSame<T, float> && !classic::kIs950;

// What the calls with a mean and a variance have in common.
template <class T>
struct Normalizing {
    const LocalTensor<T>& dst;
    const LocalTensor<T>& means;
    const LocalTensor<T>& variances;
    const LocalTensor<T>& src;
    const LocalTensor<T>& gamma;
    const LocalTensor<T>& beta;
    float epsilon;

    Operands operands(const Scratch& buffer, scratch::Need need, Matrix matrix, uint32_t statistics) const {
        return Operands(buffer, need)
            .result(dst, matrix.extent())
            .result(means, statistics)
            .result(variances, statistics)
            .source(src, matrix.extent());
    }

    // The moments are of the first `counted` values. ascend950 takes the padding for values, whatever the tiling says.
    template <class Value>
    void finishRow(Matrix matrix, uint32_t row, const Value& x, uint32_t counted, float weight, Site site) const {
        const Moments moments = classic::kIs950 ? math::momentsOf(matrix.columns, 1.0f / matrix.columns, x)
                                                : math::momentsOf(counted, weight, x);
        const float scale = moments.scale(epsilon);
        const T* const gains = classic::vectorSource(gamma, matrix.columns, site);
        const T* const offsets = classic::vectorSource(beta, matrix.columns, site);
        T* const y = math::writeRow(dst, matrix, row, site);
        for (uint32_t i = 0; i < matrix.columns; ++i) {
            y[i] = static_cast<T>((x(i) - moments.mean) * scale * float(gains[i]) + float(offsets[i]));
        }
        moments.store(means, variances, row, site);
    }
};

template <bool isReuseSource, class T>
void layerNorm(Normalizing<T> call, const Scratch& buffer, const LayerNormTiling& tiling, Site site) {
    ASCBUILD_TAKES(LayerNorm, T, Floats, Floats)
    const Matrix matrix = sequencesOf(tiling);
    const auto need = withoutRegisters(scratch::ofMoments(workOf<T>(matrix), isReuseSource));
    const Operands operands = call.operands(buffer, need, matrix, matrix.rows);
    ASCBUILD_CONSTRAINTS(LayerNorm, sequences)
    operands.spoilScratch(site);
    for (uint32_t row = 0; row < matrix.rows; ++row) {
        const T* const x = math::readRow(call.src, matrix, row, site);
        call.finishRow(
            matrix, row, [=](uint32_t i) -> float { return x[i]; }, matrix.columns, tiling.lastDimValueBack, site);
    }
    if constexpr (kReusesFloats<T, isReuseSource>) {
        math::giveUp(call.src, matrix.extent(), call.dst, matrix.extent(), site);
    }
}

// Its page calls the last result a reciprocal standard deviation, but the device gives the variance.
template <bool isReuseSource, bool isBasicBlock, class T>
void deepNorm(Normalizing<T> call, const LocalTensor<T>& sublayer, float alpha, const Scratch& buffer,
              const DeepNormTiling& tiling, Site site) {
    ASCBUILD_TAKES(DeepNorm, T, Floats, Floats)
    const Matrix matrix = sequencesOf(tiling);
    const auto need = withoutRegisters(scratch::ofMoments(workOf<T>(matrix), isReuseSource));
    ASCBUILD_OPERANDS(DeepNorm, call.operands(buffer, need, matrix, matrix.rows).source(sublayer, matrix.extent()))
    for (uint32_t row = 0; row < matrix.rows; ++row) {
        const T* const x = math::readRow(call.src, matrix, row, site);
        const T* const gx = math::readRow(sublayer, matrix, row, site);
        call.finishRow(
            matrix, row, [=](uint32_t i) { return alpha * float(x[i]) + float(gx[i]); }, tiling.originalHLength,
            tiling.lastDimValueBack, site);
    }
    if constexpr (kReusesFloats<T, isReuseSource>) {
        math::giveUp(call.src, matrix.extent(), call.dst, matrix.extent(), site);
    }
}

// The moments are of each column, and yet gamma and beta are for each row.
template <bool isBasicBlock, class T>
void batchNorm(Normalizing<T> call, const Scratch& buffer, const BatchNormTiling& tiling, Site site) {
    ASCBUILD_TAKES(BatchNorm, T, Floats, Floats)
    const Matrix matrix{tiling.originalBLength, tiling.meanVarSize, tiling.meanVarSize};
    const auto need = scratch::ofBatchNorm(workOf<T>(matrix), isBasicBlock);
    ASCBUILD_OPERANDS(BatchNorm, call.operands(buffer, need, matrix, matrix.columns))
    const T* const gains = classic::vectorSource(call.gamma, matrix.rows, site);
    const T* const offsets = classic::vectorSource(call.beta, matrix.rows, site);
    const T* const in = classic::vectorSource(call.src, matrix.extent(), site);
    T* const out = classic::vectorDestination(call.dst, matrix.extent(), site);
    for (uint32_t column = 0; column < matrix.columns; ++column) {
        const auto x = [=](uint32_t row) -> float { return in[row * matrix.pitch + column]; };
        const Moments moments = math::momentsOf(matrix.rows, tiling.firstDimValueBack, x);
        const float scale = moments.scale(call.epsilon);
        for (uint32_t row = 0; row < matrix.rows; ++row) {
            out[row * matrix.pitch + column] =
                static_cast<T>((x(row) - moments.mean) * scale * float(gains[row]) + float(offsets[row]));
        }
        moments.store(call.means, call.variances, column, site);
    }
}

// Each channel is padded to whole blocks. The padding counts toward the mean, and so must be zero.
template <bool isReuseSource, class T>
void groupNorm(Normalizing<T> call, const Scratch& buffer, const GroupNormTiling& tiling, Site site) {
    ASCBUILD_TAKES(GroupNorm, T, Floats, Floats)
    const uint32_t channel = tiling.hwAlignSize;
    const Matrix matrix{tiling.n * tiling.g, tiling.d * channel, tiling.d * channel};
    const auto need = scratch::ofMoments(workOf<T>(matrix), isReuseSource);
    ASCBUILD_OPERANDS(GroupNorm, call.operands(buffer, need, matrix, matrix.rows))
    const T* const gains = classic::vectorSource(call.gamma, tiling.g * tiling.d, site);
    const T* const offsets = classic::vectorSource(call.beta, tiling.g * tiling.d, site);
    for (uint32_t row = 0; row < matrix.rows; ++row) {
        const T* const x = math::readRow(call.src, matrix, row, site);
        const float mean = math::sumOf(matrix.columns, [&](uint32_t i) { return float(x[i]) * tiling.factor; });
        const Moments moments{
            mean, math::sumOf(matrix.columns, [&](uint32_t i) {
                return i % channel < tiling.hw ? (float(x[i]) - mean) * (float(x[i]) - mean) * tiling.factor : 0.0f;
            })};
        const float scale = moments.scale(call.epsilon);
        T* const y = math::writeRow(call.dst, matrix, row, site);
        for (uint32_t i = 0; i < matrix.columns; ++i) {
            const uint32_t at = row % tiling.g * tiling.d + i / channel;
            y[i] = static_cast<T>((float(x[i]) - mean) * scale * float(gains[at]) + float(offsets[at]));
        }
        moments.store(call.means, call.variances, row, site);
    }
    if constexpr (kReusesFloats<T, isReuseSource>) {
        math::giveUp(call.src, matrix.extent(), call.dst, matrix.extent(), site);
    }
}

template <bool isBasicBlock, class T>
void rmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma, const Scratch& buffer,
             float epsilon, const RmsNormTiling& tiling, Site site) {
    ASCBUILD_TAKES(RmsNorm, T, Floats, Floats)
    const Matrix matrix = sequencesOf(tiling);
    // ascend950 keeps only the rows' sums there.
    const auto need = classic::kIs950 ? scratch::Need{kBlockBytes, 4 * alignUp(matrix.rows, 8)}
                                      : scratch::ofRmsNorm(workOf<T>(matrix));
    ASCBUILD_OPERANDS(RmsNorm, Operands(buffer, need).result(dst, matrix.extent()).source(src, matrix.extent()))
    for (uint32_t row = 0; row < matrix.rows; ++row) {
        const T* const x = math::readRow(src, matrix, row, site);
        const float squares =
            math::sumOf(tiling.originalHLength, [=](uint32_t i) { return float(x[i]) * float(x[i]); });
        const float scale = Moments{0, squares * tiling.reciprocalOfHLength}.scale(epsilon);
        const T* const gains = classic::vectorSource(gamma, matrix.columns, site);
        T* const y = math::writeRow(dst, matrix, row, site);
        for (uint32_t i = 0; i < matrix.columns; ++i) {
            y[i] = static_cast<T>(float(x[i]) * scale * float(gains[i]));
        }
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_TENSORS \
    const LocalTensor<T>&dst, const LocalTensor<T>&means, const LocalTensor<T>&variances, const LocalTensor<T>&src
#define ASCBUILD_CALL (ascbuild::math::Normalizing<T>{dst, means, variances, src, gamma, beta, epsilon})

#define ASCBUILD_NORMS(room, ...)                                                                                      \
    template <class T, bool isReuseSource = false>                                                                     \
    void LayerNorm(ASCBUILD_TENSORS, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                          \
                   __VA_ARGS__ ascbuild::NoDeduce<T> epsilon, const LayerNormTiling& tiling, ASCBUILD_SITE) {          \
        ascbuild::math::layerNorm<isReuseSource>(ASCBUILD_CALL, room, tiling, site);                                   \
    }                                                                                                                  \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false>                                          \
    void DeepNorm(ASCBUILD_TENSORS, const LocalTensor<T>& sublayer, const LocalTensor<T>& beta,                        \
                  const LocalTensor<T>& gamma, __VA_ARGS__ ascbuild::NoDeduce<T> alpha, ascbuild::NoDeduce<T> epsilon, \
                  const DeepNormTiling& tiling, ASCBUILD_SITE) {                                                       \
        ascbuild::math::deepNorm<isReuseSource, isBasicBlock>(ASCBUILD_CALL, sublayer, alpha, room, tiling, site);     \
    }                                                                                                                  \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false>                                          \
    void BatchNorm(ASCBUILD_TENSORS, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                          \
                   __VA_ARGS__ ascbuild::NoDeduce<T> epsilon, const BatchNormTiling& tiling, ASCBUILD_SITE) {          \
        ascbuild::math::batchNorm<isBasicBlock>(ASCBUILD_CALL, room, tiling, site);                                    \
    }                                                                                                                  \
    template <class T, bool isReuseSource = false>                                                                     \
    void GroupNorm(ASCBUILD_TENSORS, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,                          \
                   __VA_ARGS__ ascbuild::NoDeduce<T> epsilon, const GroupNormTiling& tiling, ASCBUILD_SITE) {          \
        ascbuild::math::groupNorm<isReuseSource>(ASCBUILD_CALL, room, tiling, site);                                   \
    }                                                                                                                  \
    template <class T, bool isBasicBlock = false>                                                                      \
    void RmsNorm(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,                    \
                 __VA_ARGS__ ascbuild::NoDeduce<T> epsilon, const RmsNormTiling& tiling, ASCBUILD_SITE) {              \
        ascbuild::math::rmsNorm<isBasicBlock>(dst, src, gamma, room, epsilon, tiling, site);                           \
    }
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_NORMS)

#undef ASCBUILD_NORMS
#undef ASCBUILD_CALL
#undef ASCBUILD_TENSORS
#undef ASCBUILD_SITE

}  // namespace AscendC
