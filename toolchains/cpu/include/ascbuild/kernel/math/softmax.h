// SoftMax, its kin that take each row whole, and its gradient.
#pragma once

#include <ascbuild/kernel/math/softmax_rows.h>

namespace ascbuild::math {

using AscendC::SoftMaxShapeInfo;

// The results are finish(probability). Without `sums` there are no `maxima` either.
template <bool isNz, class T, class U, class Finish>
void softmaxRows(const LocalTensor<T>& dst, const LocalTensor<U>* sums, const LocalTensor<U>* maxima,
                 const LocalTensor<T>& src, Plane<isNz> plane, Finish finish, Site site) {
    for (uint32_t row = 0; row < plane.rows(); ++row) {
        const auto x = plane.read(src, row, site);
        const float most = math::maximumOf(plane.columns(), x);
        const auto power = [=](uint32_t i) { return __builtin_expf(x(i) - most); };
        const float sum = math::sumOf(plane.columns(), power);
        plane.write(dst, row, [=](uint32_t i) { return finish(power(i) / sum); }, site);
        if (sums != nullptr) {
            math::setStatistic(*sums, row, sum, site, kPerBlock<U>);
            math::setStatistic(*maxima, row, most, site, kPerBlock<U>);
        }
    }
}

template <bool isBasicBlock, bool isNz, AscendC::SoftmaxMode mode, class T, class U>
void softmax(const LocalTensor<T>& dst, const LocalTensor<U>* sums, const LocalTensor<U>* maxima,
             const LocalTensor<T>& src, const Scratch& buffer, const SoftMaxShapeInfo& given, Site site) {
    static_assert(mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL,
                  "ascbuild does not implement SOFTMAX_OUTPUT_WITHOUT_BRC in SoftMax");
    ASCBUILD_PLANE(SoftMax)
    ASCBUILD_OPERANDS(SoftMax, Operands(buffer, scratch::ofSoftMax(plane.template work<T>()))
                                   .result(dst, plane.count())
                                   .source(src, plane.count()))
    math::softmaxRows(dst, sums, maxima, src, plane, [](float share) { return share; }, site);
}

template <bool isBasicBlock, bool isNz, class T, class U>
void simpleSoftmax(const LocalTensor<T>& dst, const LocalTensor<U>& sums, const LocalTensor<U>& maxima,
                   const LocalTensor<T>& src, const Scratch& buffer, const SoftMaxShapeInfo& given, Site site) {
    ASCBUILD_PLANE(SimpleSoftMax)
    // Only halves need widening.
    const auto need =
        isSame<T, float> ? scratch::Need{} : withoutRegisters(scratch::ofSoftMax(plane.template work<T>()));
    ASCBUILD_OPERANDS(SimpleSoftMax, Operands(buffer, need).result(dst, plane.count()).source(src, plane.count()))
    for (uint32_t row = 0; row < plane.rows(); ++row) {
        const auto x = plane.read(src, row, site);
        const float sum = math::statisticOf(sums, row, site, kPerBlock<U>);
        const float most = math::statisticOf(maxima, row, site, kPerBlock<U>);
        plane.write(dst, row, [=](uint32_t i) { return __builtin_expf(x(i) - most) / sum; }, site);
    }
}

// With `isFront` the result is a block of sum(grad * src) for each row.
template <bool isNz, class T>
void softmaxGradient(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,
                     const Scratch& buffer, bool isFront, const SoftMaxShapeInfo& given, Site site) {
    ASCBUILD_PLANE(SoftmaxGrad)
    const auto need = scratch::ofSoftmaxGrad(plane.template work<T>(), isFront);
    ASCBUILD_OPERANDS(SoftmaxGrad, Operands(buffer, classic::kIs950 ? scratch::Need{need.least} : need)
                                       .result(dst, isFront ? plane.rows() * kPerBlock<T> : plane.count())
                                       .source(grad, plane.count())
                                       .source(src, plane.count()))
    for (uint32_t row = 0; row < plane.rows(); ++row) {
        const auto dy = plane.read(grad, row, site), y = plane.read(src, row, site);
        const float sum = math::sumOf(plane.columns(), [=](uint32_t i) { return dy(i) * y(i); });
        if (isFront) {
            math::setStatistic(dst, row, sum, site, kPerBlock<T>);
        } else {
            plane.write(dst, row, [=](uint32_t i) { return (dy(i) - sum) * y(i); }, site);
        }
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SHAPE const SoftMaxShapeInfo &given = {}, ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_CONFIG ascbuild::Settings<SoftmaxConfig> config = SOFTMAX_DEFAULT_CFG
#define ASCBUILD_MODE ascbuild::settingsOf<SoftmaxConfig, config>.mode

#define ASCBUILD_SOFTMAXES(room, ...)                                                                              \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool isNz = false, ASCBUILD_CONFIG,  \
              class U>                                                                                             \
    void SoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& sums, const LocalTensor<U>& maxima,              \
                 const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling&, ASCBUILD_SHAPE) {                    \
        ascbuild::math::softmax<isBasicBlock, isNz, ASCBUILD_MODE>(dst, &sums, &maxima, src, room, given, site);   \
    }                                                                                                              \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, ASCBUILD_CONFIG>                     \
    void SoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling&,           \
                 ASCBUILD_SHAPE) {                                                                                 \
        ascbuild::math::softmax<isBasicBlock, false, ASCBUILD_MODE, T, T>(dst, nullptr, nullptr, src, room, given, \
                                                                          site);                                   \
    }                                                                                                              \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, bool isNz = false, ASCBUILD_CONFIG,  \
              class U>                                                                                             \
    void SimpleSoftMax(const LocalTensor<T>& dst, const LocalTensor<U>& sums, const LocalTensor<U>& maxima,        \
                       const LocalTensor<T>& src, __VA_ARGS__ const SoftMaxTiling&, ASCBUILD_SHAPE) {              \
        ascbuild::math::simpleSoftmax<isBasicBlock, isNz>(dst, sums, maxima, src, room, given, site);              \
    }                                                                                                              \
    template <class T, bool isReuseSource = false, bool isNz = false>                                              \
    void SoftmaxGrad(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,             \
                     __VA_ARGS__ const SoftMaxTiling&, bool isFront = false, ASCBUILD_SHAPE) {                     \
        ascbuild::math::softmaxGradient<isNz>(dst, grad, src, room, isFront, given, site);                         \
    }                                                                                                              \
    template <class T, bool isBasicBlock = false, bool isNz = false>                                               \
    void SoftmaxGradFront(const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src,        \
                          __VA_ARGS__ const SoftMaxTiling&, ASCBUILD_SHAPE) {                                      \
        ascbuild::math::softmaxGradient<isNz>(dst, grad, src, room, true, given, site);                            \
    }
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_SOFTMAXES)
#undef ASCBUILD_SOFTMAXES

// The logarithm is to base 10.
template <class T, bool isReuseSource = false, bool isNz = false>
void LogSoftMax(const LocalTensor<T>& dst, const LocalTensor<T>& sums, const LocalTensor<T>& maxima,
                const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer, const LogSoftMaxTiling&,
                ASCBUILD_SHAPE) {
    using namespace ascbuild;
    ASCBUILD_PLANE(LogSoftMax)
    ASCBUILD_OPERANDS(LogSoftMax, math::Operands(buffer, scratch::ofSoftMax(plane.template work<T>()))
                                      .result(dst, plane.count())
                                      .source(src, plane.count()))
    math::softmaxRows(dst, &sums, &maxima, src, plane, [](float share) { return __builtin_log10f(share); }, site);
}

// Fills each row whose maximum has the bits `from`, and says whether there was one.
template <class T, class U, bool isNz = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& dst, const LocalTensor<U>& maxima, uint32_t from, ascbuild::NoDeduce<T> to,
                      const SoftMaxShapeInfo& given, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(AdjustSoftMaxRes, T, Floats, Floats)
    using namespace ascbuild;
    using Bits = Unsigned<sizeof(U)>;
    const SoftMaxShapeInfo shape{given.srcM, given.srcK, given.srcM, given.srcK};
    ASCBUILD_CONSTRAINTS(AdjustSoftMaxRes, math)
    // The toolkit waits for pipe V, and reads the maxima as scalars.
    PipeBarrier<PIPE_V>(site);
    bool hasAdjusted = false;
    for (uint32_t row = 0; row < shape.srcM; ++row) {
        const U* const most = maxima.data() + row * (stepSizeMode == 0 ? math::kPerBlock<U> : 1);
        if (bitCast<Bits>(*readUb(most, 1, ascbuild::Pipe::Vector, site)) == static_cast<Bits>(from)) {
            math::Plane<isNz>{shape}.write(dst, row, [=](uint32_t) -> float { return to; }, site);
            hasAdjusted = true;
        }
    }
    return hasAdjusted;
}

#undef ASCBUILD_MODE
#undef ASCBUILD_CONFIG
#undef ASCBUILD_SHAPE

}  // namespace AscendC
