// TopK. Its results are always sorted, and equal values keep their order.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/common/movement_scratch.h>
#include <ascbuild/kernel/math/rows.h>
#include <ascbuild/kernel/math/stable_sort.h>

namespace AscendC {

// Rows of `n` elements, padded to `inner`.
struct TopKInfo {
    int32_t outter = 1;
    int32_t inner;
    int32_t n;
};

inline constexpr TopKConfig defaultTopKConfig;

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_SWITCHES                                                                    \
    class T, bool isInitIndex = false, bool isHasfinish = false, bool isReuseSource = false, \
                  TopKMode mode = TopKMode::TOPK_NORMAL, ascbuild::Settings<TopKConfig> config = defaultTopKConfig

template <ASCBUILD_SWITCHES>
void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dstIndices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished,
          const ascbuild::math::Scratch& buffer, int32_t k, const TopkTiling& tiling, const TopKInfo& info,
          bool isLargest = true, ASCBUILD_SITE) {
    ASCBUILD_TAKES(TopK, T, Numbers, Floats)
    using namespace ascbuild;
    constexpr TopKConfig settings = settingsOf<TopKConfig, config>;
    constexpr bool merges = settings.algo == TopKAlgo::MERGE_SORT, isSmall = mode == TopKMode::TOPK_NSMALL;
    const bool descends =
        merges || settings.order == TopKOrder::UNSET ? isLargest : settings.order == TopKOrder::LARGEST;
    const uint32_t rows = info.outter, inner = info.inner, taken = k;
    // A merge takes the padding for values.
    const math::Matrix values{rows, merges ? inner : static_cast<uint32_t>(info.n), inner};
    const math::Matrix labels{rows, values.columns, isSmall ? inner : 0};
    const math::Matrix best{rows, taken, isSmall ? taken : alignUp(taken, kBlockBytes / sizeof(T))};
    const math::Matrix bestLabels{rows, taken, isSmall ? taken : alignUp(taken, 8)};
    const scratch::Choosing choosing{{math::kArch, rows, inner, sizeof(T)}, mode, isInitIndex, descends};
    const bool changesRow = !merges && !(isUnsignedInteger<T> && descends);
    const auto need = merges ? scratch::ofTopKByMerging(choosing)
                             : scratch::ofTopKByRadix(choosing, changesRow && !isReuseSource, settings.sorted * taken);
    ASCBUILD_OPERANDS(TopK, math::Operands(buffer, need)
                                .result(dst, best.extent())
                                .result(dstIndices, bestLabels.extent())
                                .source(src, values.extent())
                                .source(srcIndices, isInitIndex * labels.extent()))
    for (uint32_t row = 0; row < rows; ++row) {
        const int32_t* const given = isInitIndex ? math::readRow(srcIndices, labels, row, site) : nullptr;
        const bool isFinished = isHasfinish && merges && finished.GetValue(row, site);
        const T* const in = math::readRow(src, values, row, site);
        T* const out = math::writeRow(dst, best, row, site);
        int32_t* const outLabels = math::writeRow(dstIndices, bestLabels, row, site);
        const auto keep = [&](uint32_t place, T value, uint32_t position) {
            if (place < taken) {
                out[place] = value;
                outLabels[place] = isFinished ? info.n : isInitIndex ? given[position] : position;
            }
        };
        math::sortStably(in, values.columns, descends, keep, merges);
    }
    if (isReuseSource && changesRow) {
        math::giveUp(src, values.extent(), dst, 0, site);
    }
}

template <ASCBUILD_SWITCHES>
void TopK(const LocalTensor<T>& dst, const LocalTensor<int32_t>& dstIndices, const LocalTensor<T>& src,
          const LocalTensor<int32_t>& srcIndices, const LocalTensor<bool>& finished, int32_t k,
          const TopkTiling& tiling, const TopKInfo& info, bool isLargest = true, ASCBUILD_SITE) {
    AscendC::TopK<T, isInitIndex, isHasfinish, isReuseSource, mode, config>(
        dst, dstIndices, src, srcIndices, finished, ascbuild::math::stack(), k, tiling, info, isLargest, site);
}

#undef ASCBUILD_SWITCHES
#undef ASCBUILD_SITE

}  // namespace AscendC
