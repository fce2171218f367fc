// AscendAntiQuant and AntiQuantize: (source + offset) * scale, from 8 or 4 bits.
#pragma once

#include <ascbuild/kernel/math/dequant.h>

namespace AscendC {

// Where these are zero, the tensors' own shapes count.
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace ascbuild::math {

// Each step rounds to `Step`.
template <class Out, class Step>
struct AntiQuantizing {
    Out operator()(float x, float scale, float offset) const {
        return static_cast<Out>(roundedTo<Step>(roundedTo<Step>(x + offset) * scale));
    }
};

// The source is [k, N], or [N, k] if it is transposed, and the scale's shape says how many groups divide k.
// Floats of four bits come in groups of 32.
template <bool isTransposed, class Out, class T, class Scale, class Offset>
void ascendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const Offset& offset, const Scale& scale,
                     const Scratch& buffer, uint32_t k, const AscendC::AntiQuantShapeInfo& info, Site site) {
    ASCBUILD_TAKES(AscendAntiQuant, Out, F16 | BF16, F16 | (classic::kIs310p ? None : BF16))
    uint32_t groups = 1;
    if constexpr (classic::isTensor<Scale> && !isFloat4<T>) {
        const uint32_t given = isTransposed ? info.scaleWidth : info.scaleHeight;
        const AscendC::ShapeInfo own = scale.GetShapeInfo();
        groups = given != 0 ? given : own.shapeDim == 2 ? larger(own.shape[isTransposed], 1) : 1;
    }
    const uint32_t count = src.GetSize(), channels = count / larger(k, 1);
    const Matrix matrix = !classic::isTensor<Scale> ? Matrix{1, count, count}
                          : isTransposed            ? Matrix{channels, k, k}
                                                    : Matrix{k, channels, channels};
    // With less than the toolkit asks for, the device goes a stretch at a time.
    const auto asked =
        scratch::ofAntiQuant(matrix.rows, count, classic::isTensor<Scale> ? groups * channels : 1, isTransposed);
    const auto need =
        isSame<Out, half> ? scratch::Need{} : withoutRegisters({smaller(asked.least, 4 * kVectorBytes), asked.most});
    ASCBUILD_OPERANDS(AscendAntiQuant, math::rescaled(Operands(buffer, need), dst, matrix.pitch, src, matrix))
    using Step = Conditional<isSame<Out, half> && !isFloat8<T>, half, float>;
    math::rescale(dst, matrix.pitch, src, matrix, scale, offset,
                  classic::isTensor<Scale> ? perGroup(isFloat4<T> ? 32 : k / groups, isTransposed) : kPerTensor,
                  AntiQuantizing<Out, Step>{}, site);
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

// The further arguments are the parameters between the source and `k`.
#define ASCBUILD_FORM(offset, room, ...)                                                                 \
    template <class T, class Out, bool isTranspose>                                                      \
    void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t k, \
                         const AntiQuantShapeInfo& info = {}, ASCBUILD_SITE) {                           \
        ascbuild::math::ascendAntiQuant<isTranspose>(dst, src, offset, scale, room, k, info, site);      \
    }
#define ASCBUILD_WITH_OFFSET(room, ...)                                                                     \
    ASCBUILD_FORM(offset, room, const LocalTensor<Out>& offset, const LocalTensor<Out>& scale, __VA_ARGS__) \
    ASCBUILD_FORM(offset, room, Out offset, Out scale, __VA_ARGS__)
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_WITH_OFFSET)
ASCBUILD_FORM(ascbuild::math::kNoOffset, buffer, const LocalTensor<Out>& scale, const ascbuild::math::Scratch& buffer, )
ASCBUILD_FORM(ascbuild::math::kNoOffset, buffer, Out scale, const ascbuild::math::Scratch& buffer, )

#if __NPU_ARCH__ == 3510
#define ASCBUILD_OF_FOUR_BITS(room, ...) \
    ASCBUILD_FORM(ascbuild::math::kNoOffset, room, const LocalTensor<fp8_e8m0_t>& scale, __VA_ARGS__)
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_OF_FOUR_BITS)
#undef ASCBUILD_OF_FOUR_BITS

ASCBUILD_POLICIES(AscendAntiQuantPolicy, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP)
ASCBUILD_MATRIX_PARAMS(AscendAntiQuantParam, uint32_t calCount;)

struct AscendAntiQuantConfig {
    bool hasOffset;
    bool isTranspose;
    int32_t kDim = 1;
    ASCBUILD_SETTINGS(hasOffset, isTranspose, kDim)
};

// In a transposed source a token is a column. Integers are worked out in the dtype of the scale.
template <class Out, class T, class Scale, ascbuild::Settings<AscendAntiQuantConfig> config,
          AscendAntiQuantPolicy policy>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const LocalTensor<Scale>& scale,
                     const LocalTensor<Scale>& offset, const AscendAntiQuantParam& params, ASCBUILD_SITE) {
    using namespace ascbuild;
    constexpr AscendAntiQuantConfig settings = settingsOf<AscendAntiQuantConfig, config>;
    const math::Matrix matrix{params.n == 0 ? 0 : params.calCount / params.n, params.n, params.n};
    const math::Operands operands = math::rescaled({}, dst, params.n, src, matrix);
    ASCBUILD_CONSTRAINTS(AscendAntiQuant, patches)
    const math::Patch patch = math::patchOf(policy, settings.kDim, params.groupSize);
    math::rescale(dst, params.n, src, matrix, scale,
                  math::offsetIf < settings.hasOffset && !math::isFloat4 < T >> (offset),
                  settings.isTranspose ? math::Patch{patch.columns, patch.rows} : patch,
                  math::AntiQuantizing<Out, ascbuild::Conditional<isInteger<T>, Scale, float>>{}, site);
}

template <class Out, class T, class Scale, ascbuild::Settings<AscendAntiQuantConfig> config,
          AscendAntiQuantPolicy policy>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const LocalTensor<Scale>& scale,
                     const LocalTensor<Scale>& offset, const ascbuild::math::Scratch&,
                     const AscendAntiQuantParam& params, ASCBUILD_SITE) {
    AscendC::AscendAntiQuant<Out, T, Scale, config, policy>(dst, src, scale, offset, params, site);
}

ASCBUILD_POLICIES(AntiQuantizePolicy, )
ASCBUILD_MATRIX_PARAMS(AntiQuantizeParams, )

struct AntiQuantizeConfig {
    AntiQuantizePolicy policy;
    bool hasOffset;
    int32_t kDim = 1;
    ASCBUILD_SETTINGS(policy, hasOffset, kDim)
};

template <ascbuild::Settings<AntiQuantizeConfig> config, class Out, class T, class Scales, class Offset>
void AntiQuantize(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const Scales& scale, const Offset& offset,
                  const AntiQuantizeParams& params, ASCBUILD_SITE) {
    using namespace ascbuild;
    using Scale = typename math::Factor<Scales>::Type;
    constexpr AntiQuantizeConfig settings = settingsOf<AntiQuantizeConfig, config>;
    constexpr AntiQuantizePolicy policy = settings.policy;
    const math::Matrix matrix{params.m, params.n, params.n};
    const math::Operands operands = math::rescaled({}, dst, params.n, src, matrix);
    ASCBUILD_CONSTRAINTS(AntiQuantize, patches)
    math::rescale(dst, params.n, src, matrix, scale, math::offsetIf<settings.hasOffset>(offset),
                  math::patchOf(policy, settings.kDim, params.groupSize), math::AntiQuantizing<Out, float>{}, site);
}

template <ascbuild::Settings<AntiQuantizeConfig> config, class Out, class T, class Scales, class Offset>
void AntiQuantize(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const Scales& scale, const Offset& offset,
                  const ascbuild::math::Scratch&, const AntiQuantizeParams& params, ASCBUILD_SITE) {
    AscendC::AntiQuantize<config>(dst, src, scale, offset, params, site);
}
#endif

#undef ASCBUILD_WITH_OFFSET
#undef ASCBUILD_FORM
#undef ASCBUILD_SITE

}  // namespace AscendC
