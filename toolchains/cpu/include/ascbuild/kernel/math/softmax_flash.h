// The SoftMaxes that take a row in pieces, and carry its maximum and its sum from one piece to the next.
#pragma once

#include <ascbuild/kernel/math/softmax_rows.h>

namespace AscendC {

struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375f;
};

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t typeSize, uint32_t sumSize,
                                                 uint32_t scratchBytes, bool isUpdate = false, bool = false,
                                                 bool = false, bool = false) {
    namespace scratch = ascbuild::scratch;
    const scratch::Rows rows{scratch::Arch::Of910, shape.srcM, shape.srcK, typeSize};
    return ascbuild::planSoftMax(rows, sumSize, scratchBytes, scratch::ofSoftmaxFlashV2(rows, sumSize, isUpdate));
}
// Not public, but operators call it.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFuncImpl(uint32_t rows, uint32_t length, uint32_t typeSize,
                                                     uint32_t sumSize, uint32_t scratchBytes, bool isUpdate = false,
                                                     bool = false, bool = false, bool = false) {
    return SoftMaxFlashV2TilingFunc({rows, length, rows, length}, typeSize, sumSize, scratchBytes, isUpdate);
}

}  // namespace AscendC

namespace ascbuild::math {

// The tensors with a value for each row. `factors` gets what the earlier pieces' results must be multiplied by.
template <class T, class U>
struct Carried {
    const LocalTensor<U>& sums;
    const LocalTensor<U>& maxima;
    const LocalTensor<T>& factors;
    const LocalTensor<U>& earlierSums;
    const LocalTensor<U>& earlierMaxima;
    // Each value fills a block.
    bool isSpread = true;

    template <class V>
    uint32_t width() const {
        return isSpread ? kPerBlock<V> : 1;
    }

    Operands& addTo(Operands& operands, uint32_t rows, bool updates) const {
        const uint32_t count = rows * width<U>();
        operands.result(sums, count).result(maxima, count).result(factors, updates * rows * width<T>());
        return operands.source(earlierSums, updates * count).source(earlierMaxima, updates * count);
    }

    // One row, whose own maximum is `top`. The values count `shift` more than they are, and the earlier maximum
    // `earlierShift` more.
    template <bool isNz, class Value>
    void advance(const LocalTensor<T>& dst, Plane<isNz> plane, uint32_t row, const Value& x, float top, bool updates,
                 bool divides, Site site, float shift = 0, float earlierShift = 0) const {
        const float earlier = updates ? math::statisticOf(earlierMaxima, row, site, width<U>()) + earlierShift : 0;
        const float most = updates ? instruction::Max{}(top + shift, earlier) : top + shift;
        const float decay = updates ? __builtin_expf(earlier - most) : 0;
        const float kept = updates ? decay * math::statisticOf(earlierSums, row, site, width<U>()) : 0;
        const auto power = [&](uint32_t i) { return __builtin_expf(x(i) - (most - shift)); };
        const float sum = kept + math::sumOf(plane.columns(), power);
        plane.write(dst, row, [&](uint32_t i) { return divides ? power(i) / sum : power(i); }, site);
        math::setStatistic(sums, row, sum, site, width<U>());
        math::setStatistic(maxima, row, most, site, width<U>());
        if (updates) {
            math::setStatistic(factors, row, divides ? kept / sum : decay, site, width<T>());
        }
    }
};

template <bool isBasicBlock, class T, class U>
void softmaxFlash(const LocalTensor<T>& dst, const LocalTensor<T>& src, Carried<T, U> carried, const Scratch& buffer,
                  bool updates, const AscendC::SoftMaxShapeInfo& given, Site site) {
    constexpr bool isNz = false;
    ASCBUILD_PLANE(SoftmaxFlash)
    Operands used(buffer, scratch::ofSoftmaxFlash(plane.work<T>(), updates));
    ASCBUILD_OPERANDS(SoftmaxFlash,
                      carried.addTo(used, plane.rows(), updates).result(dst, plane.count()).source(src, plane.count()))
    for (uint32_t row = 0; row < plane.rows(); ++row) {
        const auto x = plane.read(src, row, site);
        carried.advance(dst, plane, row, x, math::maximumOf(plane.columns(), x), updates, true, site);
    }
}

// `tops` gets each row's own maximum, unless it is null.
template <bool updates, bool isBasicBlock, bool isNz, AscendC::SoftmaxMode mode, class T, class U>
void softmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>* tops, const LocalTensor<T>& src,
                    Carried<T, U> carried, const Scratch& buffer, const AscendC::SoftMaxShapeInfo& given, Site site) {
    ASCBUILD_PLANE(SoftmaxFlashV2)
    carried.isSpread = mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL;
    // Kernels size one buffer for the update, and pass it for the first piece too.
    scratch::Need need = scratch::ofSoftmaxFlashV2(plane.template work<T>(), sizeof(U), updates);
    need.least = smaller(need.least, scratch::ofSoftmaxFlashV2(plane.template work<T>(), sizeof(U), true).least);
    Operands used(buffer, need);
    ASCBUILD_OPERANDS(SoftmaxFlashV2,
                      carried.addTo(used, plane.rows(), updates).result(dst, plane.count()).source(src, plane.count()))
    for (uint32_t row = 0; row < plane.rows(); ++row) {
        const auto x = plane.read(src, row, site);
        const float top = math::maximumOf(plane.columns(), x);
        carried.advance(dst, plane, row, x, top, updates, false, site);
        if (updates && tops != nullptr) {
            math::setStatistic(*tops, row, top, site);
        }
    }
}

// Pseudo-average shifting: each eighth of a row is shifted by how far its mean is from the row's.
template <bool updates, class T, class U>
void softmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& means,
                    const LocalTensor<U>& earlierMeans, Carried<T, U> carried, const Scratch& buffer,
                    const AscendC::SoftMaxParams& params, Site site) {
    constexpr uint32_t kParts = 8, kLanes = kVectorBytes / sizeof(float);
    const BetweenBarriers barriers(site);
    const Plane<false> plane{math::softmaxShape({params.srcM, params.srcK, params.oriSrcM, params.oriSrcK}, src)};
    Operands used(buffer, scratch::ofSoftmaxFlashV3(plane.work<T>(), updates));
    used.result(means, plane.rows() * kPerBlock<U>).source(earlierMeans, updates * plane.rows() * kPerBlock<U>);
    ASCBUILD_OPERANDS(SoftmaxFlashV3,
                      carried.addTo(used, plane.rows(), updates).result(dst, plane.count()).source(src, plane.count()))
    const uint32_t partLength = plane.columns() / kParts;
    const float gain = params.alpha / (1 - params.alpha);
    for (uint32_t row = 0; row < plane.rows(); ++row) {
        const auto x = plane.read(src, row, site);
        // A part's mean is of one of the first eight repeats, and of one block of each later repeat.
        float partMeans[kParts] = {};
        for (uint32_t i = 0; i < plane.columns(); ++i) {
            partMeans[i < kParts * kLanes ? i / kLanes : i % kLanes / (kLanes / kParts)] += x(i) / partLength;
        }
        const float mean = math::sumOf(kParts, [&](uint32_t part) { return partMeans[part]; }) / kParts;
        const auto shifted = [&](uint32_t i) { return x(i) - (mean - partMeans[i / partLength]) * gain; };
        const float earlier = updates ? math::statisticOf(earlierMeans, row, site, kPerBlock<U>) : mean;
        const float whole = updates ? (mean + earlier * (params.loopCnt - 1)) / params.loopCnt : mean;
        carried.advance(dst, plane, row, shifted, math::maximumOf(plane.columns(), shifted), updates, false, site,
                        (mean - whole) * gain, (earlier - whole) * gain);
        math::setStatistic(means, row, whole, site, kPerBlock<U>);
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_SWITCHES                                                                            \
    bool isUpdate = false, bool isReuseSource = false, bool isBasicBlock = false, bool isNz = false, \
         ascbuild::Settings<SoftmaxConfig> config = SOFTMAX_DEFAULT_CFG
#define ASCBUILD_MODE ascbuild::settingsOf<SoftmaxConfig, config>.mode
#define ASCBUILD_OWN(U) \
    const LocalTensor<U>&sums, const LocalTensor<U>&maxima, const LocalTensor<T>&src, const LocalTensor<T>&factors
#define ASCBUILD_EARLIER(U) const LocalTensor<U>&earlierSums, const LocalTensor<U>&earlierMaxima
#define ASCBUILD_CARRIED(U) (ascbuild::math::Carried<T, U>{sums, maxima, factors, earlierSums, earlierMaxima})

#define ASCBUILD_FLASHES(room, ...)                                                                                    \
    template <class T, bool isReuseSource = false, bool isBasicBlock = false, class U>                                 \
    void SoftmaxFlash(const LocalTensor<T>& dst, ASCBUILD_OWN(U), ASCBUILD_EARLIER(U),                                 \
                      __VA_ARGS__ const SoftMaxTiling&, bool isUpdate = false, const SoftMaxShapeInfo& shape = {},     \
                      ASCBUILD_SITE) {                                                                                 \
        ascbuild::math::softmaxFlash<isBasicBlock>(dst, src, ASCBUILD_CARRIED(U), room, isUpdate, shape, site);        \
    }                                                                                                                  \
    template <class T, ASCBUILD_SWITCHES, class U>                                                                     \
    void SoftmaxFlashV2(const LocalTensor<T>& dst, ASCBUILD_OWN(U), ASCBUILD_EARLIER(U),                               \
                        __VA_ARGS__ const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {}, ASCBUILD_SITE) {         \
        ascbuild::math::softmaxFlashV2<isUpdate, isBasicBlock, isNz, ASCBUILD_MODE, T, U>(                             \
            dst, nullptr, src, ASCBUILD_CARRIED(U), room, shape, site);                                                \
    }                                                                                                                  \
    template <class T, ASCBUILD_SWITCHES>                                                                              \
    void SoftmaxFlashV2(const LocalTensor<T>& dst, const LocalTensor<T>& tops, ASCBUILD_OWN(T), ASCBUILD_EARLIER(T),   \
                        __VA_ARGS__ const SoftMaxTiling&, const SoftMaxShapeInfo& shape = {}, ASCBUILD_SITE) {         \
        constexpr SoftmaxMode mode = ASCBUILD_MODE;                                                                    \
        ASCBUILD_CONSTRAINTS(SoftmaxFlashV2, tops)                                                                     \
        ascbuild::math::softmaxFlashV2<isUpdate, isBasicBlock, isNz, mode>(dst, &tops, src, ASCBUILD_CARRIED(T), room, \
                                                                           shape, site);                               \
    }                                                                                                                  \
    template <class T, class U, ASCBUILD_SWITCHES>                                                                     \
    void SoftmaxFlashV3(const LocalTensor<T>& dst, const LocalTensor<U>& means, ASCBUILD_OWN(U),                       \
                        const LocalTensor<U>& earlierMeans, ASCBUILD_EARLIER(U), __VA_ARGS__ const SoftMaxTiling&,     \
                        const SoftMaxParams& params, ASCBUILD_SITE) {                                                  \
        ascbuild::math::softmaxFlashV3<isUpdate>(dst, src, means, earlierMeans, ASCBUILD_CARRIED(U), room, params,     \
                                                 site);                                                                \
    }
ASCBUILD_WITH_AND_WITHOUT_SCRATCH(ASCBUILD_FLASHES)

#undef ASCBUILD_FLASHES
#undef ASCBUILD_CARRIED
#undef ASCBUILD_EARLIER
#undef ASCBUILD_OWN
#undef ASCBUILD_MODE
#undef ASCBUILD_SWITCHES
#undef ASCBUILD_SITE

}  // namespace AscendC
