// The gradients of LayerNorm, in float.
#pragma once

#include <ascbuild/kernel/math/moments.h>

namespace AscendC {

struct LayerNormGradShapeInfo {
    DataFormat dataFormat = DataFormat::ND;
};

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

// `units` gets the source as it is before gamma and beta.
template <class T, bool isReuseSource = false>
void LayerNormGrad(const LocalTensor<T>& dst, const LocalTensor<T>& units, const LocalTensor<T>& grad,
                   const LocalTensor<T>& src, const LocalTensor<T>& variances, const LocalTensor<T>& means,
                   const LocalTensor<T>& gamma, const ascbuild::math::Scratch& buffer, ascbuild::NoDeduce<T> epsilon,
                   const LayerNormGradTiling& tiling, const LayerNormGradShapeInfo& info = {}, ASCBUILD_SITE) {
    ASCBUILD_TAKES(LayerNormGrad, T, Floats, Floats)
    using namespace ascbuild;
    const math::Matrix matrix = math::sequencesOf(tiling);
    const uint64_t count = matrix.extent();
    ASCBUILD_OPERANDS(LayerNormGrad,
                      math::Operands(buffer, scratch::ofLayerNormGrad(math::workOf<T>(matrix), isReuseSource))
                          .result(dst, count)
                          .result(units, count)
                          .source(grad, count)
                          .source(src, count))
    const float weight = bitCast<float>(tiling.lastDimValueBack);
    const T* const gains = classic::vectorSource(gamma, matrix.columns, site);
    for (uint32_t row = 0; row < matrix.rows; ++row) {
        const math::Moments moments{math::statisticOf(means, row, site), math::statisticOf(variances, row, site)};
        const float scale = moments.scale(epsilon);
        const T* const dy = math::readRow(grad, matrix, row, site);
        const T* const x = math::readRow(src, matrix, row, site);
        const auto unit = [=](uint32_t i) { return (float(x[i]) - moments.mean) * scale; };
        const auto slope = [=](uint32_t i) { return float(dy[i]) * float(gains[i]); };
        const float alongUnits = weight * math::sumOf(matrix.columns, [=](uint32_t i) { return slope(i) * unit(i); });
        // The units add up to zero, unless there is padding or the mean is not theirs.
        const float alongMean =
            weight * (math::sumOf(matrix.columns, slope) - alongUnits * math::sumOf(matrix.columns, unit));
        T* const dx = math::writeRow(dst, matrix, row, site);
        T* const normal = math::writeRow(units, matrix, row, site);
        for (uint32_t i = 0; i < matrix.columns; ++i) {
            const float value = unit(i);
            dx[i] = static_cast<T>((slope(i) - value * alongUnits - alongMean) * scale);
            normal[i] = static_cast<T>(value);
        }
    }
    if constexpr (isReuseSource && isSame<T, float>) {
        math::giveUp(src, count, units.data() == src.data() ? units : dst, count, site);
    }
}

template <class T, bool isReuseSource = false>
void LayerNormGrad(const LocalTensor<T>& dst, const LocalTensor<T>& units, const LocalTensor<T>& grad,
                   const LocalTensor<T>& src, const LocalTensor<T>& variances, const LocalTensor<T>& means,
                   const LocalTensor<T>& gamma, ascbuild::NoDeduce<T> epsilon, const LayerNormGradTiling& tiling,
                   const LayerNormGradShapeInfo& info = {}, ASCBUILD_SITE) {
    AscendC::LayerNormGrad<T, isReuseSource>(dst, units, grad, src, variances, means, gamma, ascbuild::math::stack(),
                                             epsilon, tiling, info, site);
}

template <class T, bool isReuseSource = false>
void LayerNormGradBeta(const LocalTensor<T>& ofGamma, const LocalTensor<T>& ofBeta, const LocalTensor<T>& units,
                       const LocalTensor<T>& grad, const ascbuild::math::Scratch& buffer,
                       const LayerNormGradBetaTiling& tiling, ASCBUILD_SITE) {
    ASCBUILD_TAKES(LayerNormGradBeta, T, Floats, Floats)
    using namespace ascbuild;
    const math::Matrix matrix = math::sequencesOf(tiling);
    const uint64_t count = matrix.extent();
    const auto need = math::withoutRegisters(scratch::ofLayerNormGradBeta(math::workOf<T>(matrix)));
    ASCBUILD_OPERANDS(LayerNormGradBeta, math::Operands(buffer, need)
                                             .result(ofGamma, matrix.columns)
                                             .result(ofBeta, matrix.columns)
                                             .source(units, count)
                                             .source(grad, count))
    const T* const unit = classic::vectorSource(units, count, site);
    const T* const dy = classic::vectorSource(grad, count, site);
    T* const gains = classic::vectorDestination(ofGamma, matrix.columns, site);
    T* const offsets = classic::vectorDestination(ofBeta, matrix.columns, site);
    for (uint32_t column = 0; column < matrix.columns; ++column) {
        float gain = 0, offset = 0;
        for (uint64_t at = column; at < count; at += matrix.pitch) {
            gain += float(dy[at]) * float(unit[at]);
            offset += float(dy[at]);
        }
        gains[column] = static_cast<T>(gain);
        offsets[column] = static_cast<T>(offset);
    }
    if constexpr (math::kReusesFloats<T, isReuseSource>) {
        math::giveUp(grad, count, ofBeta.data() == grad.data() ? ofBeta : ofGamma, matrix.columns, site);
    }
}

template <class T, bool isReuseSource = false>
void LayerNormGradBeta(const LocalTensor<T>& ofGamma, const LocalTensor<T>& ofBeta, const LocalTensor<T>& units,
                       const LocalTensor<T>& grad, const LayerNormGradBetaTiling& tiling, ASCBUILD_SITE) {
    AscendC::LayerNormGradBeta<T, isReuseSource>(ofGamma, ofBeta, units, grad, ascbuild::math::stack(), tiling, site);
}

#undef ASCBUILD_SITE

}  // namespace AscendC
