// What elementwise tiling hands to the elementwise schedulers. Lengths are in elements.
#pragma once

#include <ascbuild/common/traits.h>

namespace Ops::Base {

// A "block" is one core's share and "ub" one tile of it. The last of either is the "tail", any other a "former".
struct EleBaseTilingData {
    int64_t dim0;
    int32_t coreNum;
    int32_t ubFormer;
    int64_t blockFormer;
    int64_t blockNum;
    int64_t ubLoopOfFormerBlock;
    int64_t ubLoopOfTailBlock;
    int64_t ubTailOfFormerBlock;
    int64_t ubTailOfTailBlock;
    int64_t elemNum;
    uint64_t scheMode;
};
using EleBaseTilingDataV2 = EleBaseTilingData;

// The short forms leave it to the kernel to work out the rest.
struct EleBaseTilingData16B {
    int64_t dim0;
    int32_t coreNum;
    int32_t ubFormer;
};

struct EleBaseTilingData24B {
    int64_t dim0;
    int32_t coreNum;
    int32_t ubFormer;
    char scalarData[8];
};

struct EleBaseTilingData32B {
    int64_t dim0;
    int32_t coreNum;
    int32_t ubFormer;
    char scalarData[16];
};

}  // namespace Ops::Base

namespace ascbuild::dag {

// Cores get whole multiples of 512 elements, so that no two share a cache line.
constexpr Ops::Base::EleBaseTilingData splitElements(int64_t total, int32_t cores, int32_t tile) {
    Ops::Base::EleBaseTilingData split{};
    split.dim0 = total;
    split.coreNum = cores;
    split.elemNum = split.ubFormer = tile;
    split.blockFormer = alignUp(divideUp(total, cores), 512);
    split.blockNum = divideUp(total, split.blockFormer);
    const int64_t lastShare = (total - 1) % split.blockFormer + 1;
    split.ubLoopOfFormerBlock = divideUp(split.blockFormer, tile);
    split.ubLoopOfTailBlock = divideUp(lastShare, tile);
    split.ubTailOfFormerBlock = (split.blockFormer - 1) % tile + 1;
    split.ubTailOfTailBlock = (lastShare - 1) % tile + 1;
    split.scheMode = 1;
    return split;
}

// The longest tile that fits in `bytes` and fills whole 256-byte vectors with the narrowest dtype.
constexpr int64_t longestTile(int64_t bytes, int64_t bytesPerElement, int64_t narrowestBytes) {
    const int64_t step = 256 / narrowestBytes;
    return bytes / bytesPerElement / step * step;
}

}  // namespace ascbuild::dag
