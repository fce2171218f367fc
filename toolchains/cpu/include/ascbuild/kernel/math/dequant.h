// AscendDequant and Dequantize: source * scale, in float.
#pragma once

#include <ascbuild/kernel/math/rescale.h>

namespace AscendC {

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

// The first `calCount` elements of each row count.
struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

}  // namespace AscendC

namespace ascbuild::math {

// The rows of the result are padded to whole blocks.
template <class Out>
constexpr uint32_t dequantizedPitch(Matrix matrix) {
    return alignUp(matrix.pitch, kBlockBytes / sizeof(Out));
}

template <class Out, class T, class Scale>
void dequantize(const LocalTensor<Out>& dst, const LocalTensor<T>& src, Matrix matrix, const Scale& scale, Patch patch,
                Site site) {
    math::rescale(
        dst, dequantizedPitch<Out>(matrix), src, matrix, scale, kNoOffset, patch,
        [](float x, float factor, float) { return static_cast<Out>(x * factor); }, site);
}

template <class Out, class Scale>
inline constexpr bool takesChannelScale =
    isSame<Scale, uint64_t> ? isSame<Out, half> : isOneOf<Out, float, bfloat16_t> && isOneOf<Scale, float, bfloat16_t>;

// Where the scale is for a token or a group.
template <class Out, class Scale>
inline constexpr bool takesPatchScale = isOneOf<Out, half, bfloat16_t, float> && isOneOf<Scale, Out, float>;

// A last row of `rest` elements follows those of `params`.
template <AscendC::DeQuantMode mode, class Out, class Scales>
void ascendDequant(const LocalTensor<Out>& dst, const LocalTensor<int32_t>& src, const Scales& scale,
                   const Scratch& buffer, AscendC::DequantParams params, uint32_t rest, Site site) {
    using Scale = typename Factor<Scales>::Type;
    const uint32_t length = params.calCount;
    const bool isFolded = mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 && length != 0 &&
                          length * sizeof(Out) % kBlockBytes == 0 && params.n % length == 0;
    const Matrix matrix = isFolded ? Matrix{params.n / length, length, length} : Matrix{params.m, length, params.n};
    const uint32_t pitch = dequantizedPitch<Out>(matrix);
    // The device does not use the repeat and the block that the toolkit adds.
    const scratch::Need need{4 * (alignUp(length, 8) + matrix.pitch),
                             scratch::ofDequant(matrix.rows, matrix.pitch).most};
    ASCBUILD_OPERANDS(AscendDequant, math::rescaled(Operands(buffer, withoutRegisters(need)), dst, pitch, src, matrix))
    math::dequantize(dst, src, matrix, scale, kPerChannel, site);
    if (rest != 0) {
        math::dequantize(dst[matrix.rows * pitch], src[matrix.rows * matrix.pitch], {1, rest, matrix.pitch}, scale,
                         kPerChannel, site);
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_HEAD                                                                          \
    template <class Out, class Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW> \
    void AscendDequant

// Without DequantParams, a row is as long as the scale.
#define ASCBUILD_DEQUANTS(room, ...)                                                                                 \
    ASCBUILD_HEAD(const LocalTensor<Out>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scale,     \
                  __VA_ARGS__ DequantParams params, ASCBUILD_SITE) {                                                 \
        ascbuild::math::ascendDequant<mode>(dst, src, scale, room, params, 0, site);                                 \
    }                                                                                                                \
    ASCBUILD_HEAD(const LocalTensor<Out>& dst, const LocalTensor<int32_t>& src, Scale scale,                         \
                  __VA_ARGS__ DequantParams params, ASCBUILD_SITE) {                                                 \
        ascbuild::math::ascendDequant<mode>(dst, src, scale, room, params, 0, site);                                 \
    }                                                                                                                \
    ASCBUILD_HEAD(const LocalTensor<Out>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scale,     \
                  __VA_ARGS__ ascbuild::math::Count given = {}, ASCBUILD_SITE) {                                     \
        const uint32_t count = given.orSizeOf(src), length = ascbuild::larger(scale.GetSize(), 1);                   \
        ascbuild::math::ascendDequant<mode>(dst, src, scale, room, {count / length, length, length}, count % length, \
                                            site);                                                                   \
    }
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_DEQUANTS)
#undef ASCBUILD_DEQUANTS
#undef ASCBUILD_HEAD

#if __NPU_ARCH__ == 3510
enum class AscendDeQuantPolicy : int32_t { PER_TOKEN, PER_GROUP, PER_CHANNEL_PER_GROUP, PER_TOKEN_PER_GROUP };
ASCBUILD_MATRIX_PARAMS(AscendDeQuantParam, uint32_t calCount;)

struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
    ASCBUILD_SETTINGS(hasOffset, kDim)
};

// The offset is reserved.
template <class Out, class T, class Scale, ascbuild::Settings<AscendDeQuantConfig> config, AscendDeQuantPolicy policy>
void AscendDequant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const LocalTensor<Scale>& scale,
                   const LocalTensor<Scale>&, const AscendDeQuantParam& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(AscendDequant, T, I32 | F32, None)
    using namespace ascbuild;
    constexpr AscendDeQuantConfig settings = settingsOf<AscendDeQuantConfig, config>;
    const math::Matrix matrix{params.n == 0 ? 0 : params.calCount / params.n, params.n, params.n};
    const math::Operands operands = math::rescaled({}, dst, params.n, src, matrix);
    ASCBUILD_CONSTRAINTS(AscendDequant, patches)
    math::dequantize(dst, src, matrix, scale, math::patchOf(policy, settings.kDim, params.groupSize), site);
}

template <class Out, class T, class Scale, ascbuild::Settings<AscendDeQuantConfig> config, AscendDeQuantPolicy policy>
void AscendDequant(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const LocalTensor<Scale>& scale,
                   const LocalTensor<Scale>& offset, const ascbuild::math::Scratch&, const AscendDeQuantParam& params,
                   ASCBUILD_SITE) {
    AscendC::AscendDequant<Out, T, Scale, config, policy>(dst, src, scale, offset, params, site);
}

ASCBUILD_POLICIES(DequantizePolicy, )
ASCBUILD_MATRIX_PARAMS(DequantizeParams, )

struct DequantizeConfig {
    DequantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
    ASCBUILD_SETTINGS(policy, hasOffset, kDim)
};

template <ascbuild::Settings<DequantizeConfig> config, class Out, class T, class Scales, class Offset>
void Dequantize(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const Scales& scale, const Offset&,
                const DequantizeParams& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Dequantize, T, I32 | F32, None)
    using namespace ascbuild;
    using Scale = typename math::Factor<Scales>::Type;
    constexpr DequantizeConfig settings = settingsOf<DequantizeConfig, config>;
    constexpr DequantizePolicy policy = settings.policy;
    const math::Matrix matrix{params.m, params.n, params.n};
    const math::Operands operands = math::rescaled({}, dst, math::dequantizedPitch<Out>(matrix), src, matrix);
    ASCBUILD_CONSTRAINTS(Dequantize, patches)
    math::dequantize(dst, src, matrix, scale, math::patchOf(policy, settings.kDim, params.groupSize), site);
}

template <ascbuild::Settings<DequantizeConfig> config, class Out, class T, class Scales, class Offset>
void Dequantize(const LocalTensor<Out>& dst, const LocalTensor<T>& src, const Scales& scale, const Offset& offset,
                const ascbuild::math::Scratch&, const DequantizeParams& params, ASCBUILD_SITE) {
    AscendC::Dequantize<config>(dst, src, scale, offset, params, site);
}
#endif

#undef ASCBUILD_SITE

}  // namespace AscendC
