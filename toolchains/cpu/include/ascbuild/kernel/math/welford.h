// A mean and a variance over data that comes in pieces: each lane keeps its own, and the lanes are merged at the end.
#pragma once

#include <ascbuild/kernel/math/rows.h>

namespace AscendC {

struct WelfordUpdateConfig {
    bool isInplace = false;
    ASCBUILD_SETTINGS(isInplace)
};
inline constexpr WelfordUpdateConfig WFUPDATE_DEFAULT_CFG{};

struct WelfordUpdateParam {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t abComputeLength;
    float nRec;
};

struct WelfordFinalizeConfig {
    bool isCorrection = false;
    ASCBUILD_SETTINGS(isCorrection)
};
inline constexpr WelfordFinalizeConfig WFFINALIZE_DEFAULT_CFG{};

struct WelfordFinalizePara {
    uint32_t rnLength;
    uint32_t abLength;
    uint32_t headCount;
    uint32_t headCountLength;
    uint32_t tailCount;
    uint32_t tailCountLength;
    float abRec;
    float rRec;
    float rRecWithCorrection;
};

}  // namespace AscendC

namespace ascbuild::math {

// `counts` says how many values each lane has seen. Without it, `para` does.
template <bool corrects>
void mergeLanes(const LocalTensor<float>& outMean, const LocalTensor<float>& outVariance,
                const LocalTensor<float>& means, const LocalTensor<float>& squares, const int32_t* counts,
                const AscendC::WelfordFinalizePara& para, Site site) {
    if (para.abLength == 0 || para.abLength * sizeof(float) % kBlockBytes != 0 ||
        (counts == nullptr && para.headCountLength + para.tailCountLength != para.abLength)) {
        fault("bad-argument", site, "%s",
              "WelfordFinalize takes an abLength of whole blocks, which is headCountLength plus tailCountLength");
    }
    const bool isEven = counts == nullptr && (para.tailCount == 0 || para.tailCountLength == 0);
    const uint32_t lanes = isEven ? para.headCountLength : para.abLength;
    const float* mean = classic::vectorSource(means, lanes, site);
    const float* square = classic::vectorSource(squares, lanes, site);
    const auto seen = [&](uint32_t i) -> float {
        return counts ? counts[i] : isEven ? para.rnLength : i < para.headCountLength ? para.headCount : para.tailCount;
    };
    const float whole =
        math::sumOf(lanes, [&](uint32_t i) { return mean[i] * (isEven ? para.abRec : seen(i) * para.rRec); });
    const float spread =
        math::sumOf(lanes, [&](uint32_t i) { return square[i] + seen(i) * ((mean[i] - whole) * (mean[i] - whole)); });
    setStatistic(outMean, 0, whole, site);
    setStatistic(outVariance, 0, spread * (corrects ? para.rRecWithCorrection : para.rRec), site);
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

template <class T, class U, bool isReuseSource = false,
          ascbuild::Settings<WelfordUpdateConfig> config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U>& outMean, const LocalTensor<U>& outSquares, const LocalTensor<U>& inMean,
                   const LocalTensor<U>& inSquares, const LocalTensor<T>& src, const WelfordUpdateParam& para,
                   ASCBUILD_SITE) {
    ASCBUILD_TAKES(WelfordUpdate, T, Floats | BF16, Floats)
    static_assert(ascbuild::isSame<U, float>, "WelfordUpdate keeps its mean and variance in float");
    if (para.rnLength != 1 || para.abComputeLength == 0 || para.abComputeLength > para.abLength) {
        ascbuild::fault("bad-argument", site, "%s",
                        "WelfordUpdate takes an rnLength of 1, and an abComputeLength from 1 to abLength");
    }
    const uint32_t lanes =
        ascbuild::settingsOf<WelfordUpdateConfig, config>.isInplace ? para.abLength : para.abComputeLength;
    const T* x = classic::vectorSource(src, para.abComputeLength, site);
    const U* mean = classic::vectorSource(inMean, lanes, site);
    const U* squares = classic::vectorSource(inSquares, lanes, site);
    U* newMean = classic::vectorDestination(outMean, lanes, site);
    U* newSquares = classic::vectorDestination(outSquares, lanes, site);
    for (uint32_t i = 0; i < para.abComputeLength; ++i) {
        const float value = x[i], step = value - mean[i];
        newMean[i] = mean[i] + step * para.nRec;
        newSquares[i] = squares[i] + step * (value - newMean[i]);
    }
    for (uint32_t i = para.abComputeLength; i < lanes; ++i) {
        newMean[i] = mean[i];
        newSquares[i] = squares[i];
    }
}

template <class T, class U, bool isReuseSource = false,
          ascbuild::Settings<WelfordUpdateConfig> config = WFUPDATE_DEFAULT_CFG>
void WelfordUpdate(const LocalTensor<U>& outMean, const LocalTensor<U>& outSquares, const LocalTensor<U>& inMean,
                   const LocalTensor<U>& inSquares, const LocalTensor<T>& src, const ascbuild::math::Scratch&,
                   const WelfordUpdateParam& para, ASCBUILD_SITE) {
    AscendC::WelfordUpdate<T, U, isReuseSource, config>(outMean, outSquares, inMean, inSquares, src, para, site);
}

// The further arguments are the optional parameters.
#define ASCBUILD_FINALIZE(counted, ...)                                                                              \
    template <bool isReuseSource = false, ascbuild::Settings<WelfordFinalizeConfig> config = WFFINALIZE_DEFAULT_CFG> \
    void WelfordFinalize(const LocalTensor<float>& outMean, const LocalTensor<float>& outVariance,                   \
                         const LocalTensor<float>& means, const LocalTensor<float>& squares, ##__VA_ARGS__,          \
                         const WelfordFinalizePara& para, ASCBUILD_SITE) {                                           \
        ascbuild::math::mergeLanes<ascbuild::settingsOf<WelfordFinalizeConfig, config>.isCorrection>(                \
            outMean, outVariance, means, squares, counted, para, site);                                              \
    }
#define ASCBUILD_COUNTS ascbuild::classic::vectorSource(counts, para.abLength, site)
ASCBUILD_FINALIZE(nullptr)
ASCBUILD_FINALIZE(nullptr, const ascbuild::math::Scratch&)
ASCBUILD_FINALIZE(ASCBUILD_COUNTS, const LocalTensor<int32_t>& counts)
ASCBUILD_FINALIZE(ASCBUILD_COUNTS, const LocalTensor<int32_t>& counts, const ascbuild::math::Scratch&)
#undef ASCBUILD_COUNTS
#undef ASCBUILD_FINALIZE
#undef ASCBUILD_SITE

}  // namespace AscendC
