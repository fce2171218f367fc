// The algorithms that high-level calls offer, which tiling code names too. Here all of a call's give the same result.
#pragma once

#include <ascbuild/common/settings.h>

namespace AscendC {

enum class SinAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
struct SinConfig {
    SinAlgo algo = SinAlgo::POLYNOMIAL_APPROXIMATION;
    ASCBUILD_SETTINGS(algo)
};

enum class CosAlgo { POLYNOMIAL_APPROXIMATION, RADIAN_REDUCTION };
struct CosConfig {
    CosAlgo algo = CosAlgo::POLYNOMIAL_APPROXIMATION;
    ASCBUILD_SETTINGS(algo)
};

enum class SortType { RADIX_SORT, MERGE_SORT };

}  // namespace AscendC
