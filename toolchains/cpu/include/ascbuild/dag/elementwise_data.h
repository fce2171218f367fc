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

// A length in pieces of one size, of which only the last may be short.
struct Pieces {
    int64_t length;
    int64_t size;

    // The shortest pieces of whole grains that number at most `most`.
    static constexpr Pieces atMost(int64_t most, int64_t length, int64_t grain = 1) {
        return {length, divideUp(length, most * grain) * grain};
    }

    constexpr int64_t count() const { return divideUp(length, size); }
    constexpr int64_t last() const { return (length - 1) % size + 1; }
};

// Cores get whole multiples of 512 elements, so that no two share a cache line.
constexpr Pieces sharesOf(int64_t elements, int64_t cores) { return Pieces::atMost(cores, elements, 512); }

// In the toolkit's terms.
constexpr Ops::Base::EleBaseTilingData splitElements(int64_t elements, int32_t cores, int32_t tile) {
    const Pieces shares = sharesOf(elements, cores);
    const Pieces whole{shares.size, tile};
    const Pieces rest{shares.last(), tile};
    Ops::Base::EleBaseTilingData split{elements, cores, tile, shares.size, shares.count()};
    split.ubLoopOfFormerBlock = whole.count();
    split.ubTailOfFormerBlock = whole.last();
    split.ubLoopOfTailBlock = rest.count();
    split.ubTailOfTailBlock = rest.last();
    split.elemNum = tile;
    split.scheMode = 1;
    return split;
}

// The longest tile that fits in `bytes` and fills whole 256-byte vectors with the narrowest dtype.
constexpr int64_t longestTile(int64_t bytes, int64_t bytesPerElement, int64_t narrowestBytes) {
    const int64_t step = 256 / narrowestBytes;
    return bytes / bytesPerElement / step * step;
}

}  // namespace ascbuild::dag
