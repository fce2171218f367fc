// AscendQuant and Quantize: source * scale + offset, rounded to 8 or 4 bits, saturating.
#pragma once

#include <ascbuild/kernel/math/rescale.h>

namespace AscendC {

// The first four only repeat the call's counts, for the device compiler to fold.
struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t calcCount, uint32_t offsetCount, uint32_t scaleCount, uint32_t workLocalSize,
                                bool hasOffset = false, int32_t kDim = 1, RoundMode roundMode = RoundMode::CAST_RINT)
        : calcCount(calcCount),
          offsetCount(offsetCount),
          scaleCount(scaleCount),
          workLocalSize(workLocalSize),
          hasOffset(hasOffset),
          kDim(kDim),
          roundMode(roundMode) {}
    constexpr AscendQuantConfig(bool hasOffset = false, int32_t kDim = 1, RoundMode roundMode = RoundMode::CAST_RINT)
        : AscendQuantConfig(0, 0, 0, 0, hasOffset, kDim, roundMode) {}

    uint32_t calcCount;
    uint32_t offsetCount;
    uint32_t scaleCount;
    uint32_t workLocalSize;
    bool hasOffset;
    int32_t kDim;
    RoundMode roundMode;
    ASCBUILD_SETTINGS(hasOffset, kDim, roundMode)
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

}  // namespace AscendC

namespace ascbuild::math {

// Each step rounds to `Step`. A mode that the dtype lacks stands for its default.
template <class Out, class Step>
struct Quantizing {
    AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT;

    Out operator()(float x, float scale, float offset) const {
        const float scaled = roundedTo<Step>(roundedTo<Step>(x) * roundedTo<Step>(scale));
        const float shifted = roundedTo<Step>(scaled + roundedTo<Step>(offset));
        if constexpr (isStoredOnly<Out>) {
            return bitCast<Out>(encodeSmall<Out, Step>(shifted, mode));
        } else {
            const bool isDirected = isInteger<Out> && mode <= AscendC::RoundMode::CAST_TRUNC;
            return convert<Out>(shifted, isDirected ? roundingOf(mode) : Rounding::NearestEven, true);
        }
    }
};

// Rows of `scales` elements, with a scale for each column, or else one for all. Integers are worked out in half.
template <class Out, class T, class Scale, class Offset>
void ascendQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const Scratch& buffer, const Scale& scale,
                 const Offset& offset, uint32_t scales, uint32_t offsets, uint32_t count, Site site) {
    ASCBUILD_TAKES(AscendQuant, T, Floats | BF16, Floats)
    const Matrix matrix{scales == 0 ? 0 : count / scales, scales, scales};
    ASCBUILD_OPERANDS(AscendQuant, math::rescaled(Operands(buffer, withoutRegisters(scratch::ofQuant(count))), dst,
                                                  scales, src, matrix))
    math::rescale(dst, scales, src, matrix, scale, offset, kPerChannel,
                  Quantizing<Out, Conditional<isFloat8<Out>, float, half>>{}, site);
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_LIST(...) __VA_ARGS__

#define ASCBUILD_FORMS(Parameters, Out, room, ...)                                                                    \
    template <ASCBUILD_LIST Parameters>                                                                               \
    void AscendQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, __VA_ARGS__ float scale, float offset,   \
                     ascbuild::math::Count given = {}, ASCBUILD_SITE) {                                               \
        const uint32_t count = given.orSizeOf(src);                                                                   \
        ascbuild::math::ascendQuant(dst, src, room, scale, offset, count, count, count, site);                        \
    }                                                                                                                 \
    template <ASCBUILD_LIST Parameters>                                                                               \
    void AscendQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, __VA_ARGS__ const LocalTensor<T>& scale, \
                     ascbuild::NoDeduce<T> offset, ascbuild::math::Count scales = {},                                 \
                     ascbuild::math::Count count = {}, ASCBUILD_SITE) {                                               \
        ascbuild::math::ascendQuant(dst, src, room, scale, offset, scales.orSizeOf(scale), scales.orSizeOf(scale),    \
                                    count.orSizeOf(src), site);                                                       \
    }                                                                                                                 \
    template <ASCBUILD_LIST Parameters>                                                                               \
    void AscendQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, __VA_ARGS__ const LocalTensor<T>& scale, \
                     const LocalTensor<T>& offset, ascbuild::math::Count scales = {},                                 \
                     ascbuild::math::Count offsets = {}, ascbuild::math::Count count = {}, ASCBUILD_SITE) {           \
        ascbuild::math::ascendQuant(dst, src, room, scale, offset, scales.orSizeOf(scale), offsets.orSizeOf(offset),  \
                                    count.orSizeOf(src), site);                                                       \
    }

#define ASCBUILD_TO_INT8(...)                                                                                    \
    ASCBUILD_FORMS(                                                                                              \
        (class T, bool isReuseSource = false, ascbuild::Settings<AscendQuantConfig> = ASCEND_QUANT_DEFAULT_CFG), \
        int8_t, __VA_ARGS__)
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_TO_INT8)
#undef ASCBUILD_TO_INT8

#if __NPU_ARCH__ == 3510
#define ASCBUILD_TO_ANY(...) ASCBUILD_FORMS((class Out, class T, bool isReuseSource = false), Out, __VA_ARGS__)
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_TO_ANY)
#undef ASCBUILD_TO_ANY

ASCBUILD_POLICIES(AscendQuantPolicy, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP)
ASCBUILD_MATRIX_PARAMS(AscendQuantParam, uint32_t calCount;)

// The offset is a tensor or a scalar. Integers are worked out in the dtype of the scale.
template <class Out, class T, class Scale, bool isReuseSource = false, ascbuild::Settings<AscendQuantConfig> config,
          AscendQuantPolicy policy, class Offset>
void AscendQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const LocalTensor<Scale>& scale,
                 const Offset& offset, const AscendQuantParam& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(AscendQuant, T, Floats | BF16, None)
    using namespace ascbuild;
    constexpr AscendQuantConfig settings = settingsOf<AscendQuantConfig, config>;
    const math::Matrix matrix{params.n == 0 ? 0 : params.calCount / params.n, params.n, params.n};
    const math::Operands operands = math::rescaled({}, dst, params.n, src, matrix);
    ASCBUILD_CONSTRAINTS(AscendQuant, patches)
    math::rescale(dst, params.n, src, matrix, scale,
                  math::offsetIf < settings.hasOffset && !math::isFloat4 < Out >> (offset),
                  math::patchOf(policy, settings.kDim, params.groupSize),
                  math::Quantizing<Out, ascbuild::Conditional<isFloat8<Out>, float, Scale>>{settings.roundMode}, site);
}

template <class Out, class T, class Scale, bool isReuseSource = false, ascbuild::Settings<AscendQuantConfig> config,
          AscendQuantPolicy policy, class Offset>
void AscendQuant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&,
                 const LocalTensor<Scale>& scale, const Offset& offset, const AscendQuantParam& params, ASCBUILD_SITE) {
    AscendC::AscendQuant<Out, T, Scale, isReuseSource, config, policy>(dst, src, scale, offset, params, site);
}

ASCBUILD_POLICIES(QuantizePolicy, )
ASCBUILD_MATRIX_PARAMS(QuantizeParams, )

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
    ASCBUILD_SETTINGS(policy, hasOffset, roundMode, kDim)
};

template <ascbuild::Settings<QuantizeConfig> config, class Out, class T, class Scales, class Offset>
void Quantize(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const Scales& scale, const Offset& offset,
              const QuantizeParams& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Quantize, T, Floats | BF16, None)
    using namespace ascbuild;
    using Scale = typename math::Factor<Scales>::Type;
    constexpr QuantizeConfig settings = settingsOf<QuantizeConfig, config>;
    constexpr QuantizePolicy policy = settings.policy;
    const math::Matrix matrix{params.m, params.n, params.n};
    const math::Operands operands = math::rescaled({}, dst, params.n, src, matrix);
    ASCBUILD_CONSTRAINTS(Quantize, patches)
    math::rescale(dst, params.n, src, matrix, scale, math::offsetIf<settings.hasOffset>(offset),
                  math::patchOf(policy, settings.kDim, params.groupSize),
                  math::Quantizing<Out, float>{settings.roundMode}, site);
}

template <ascbuild::Settings<QuantizeConfig> config, class Out, class T, class Scales, class Offset>
void Quantize(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&,
              const Scales& scale, const Offset& offset, const QuantizeParams& params, ASCBUILD_SITE) {
    AscendC::Quantize<config>(dst, src, scale, offset, params, site);
}
#endif

#undef ASCBUILD_FORMS
#undef ASCBUILD_LIST
#undef ASCBUILD_SITE

}  // namespace AscendC
