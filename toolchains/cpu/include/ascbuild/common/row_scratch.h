// How much scratch the SoftMaxes and the normalisations take on the device.
#pragma once

#include <ascbuild/common/scratch.h>

namespace ascbuild::scratch {

// For a call that takes `each` bytes for a row, and as many rows at a time as it has room for.
constexpr Need forRows(Rows rows, uint32_t each) { return {each, larger(rows.count, 1) * each}; }

// Before ascend950, for one row or for all: the row in float, a block for its maximum and a repeat for its sum.
constexpr Need ofSoftMax(Rows rows) {
    const uint32_t block = kBlock / rows.typeSize, each = 4 * (block + rows.length) + kRepeat;
    if (!rows.isOn950()) {
        return {each, rows.count * each};
    }
    const uint32_t whole = 4 * (rows.count * (8 + rows.length) + alignUp(rows.count, 8) + kRepeat);
    return {larger(whole, 4 * rows.count * (block + rows.length)), larger(whole, rows.count * each)};
}

constexpr Need ofSoftmaxGrad(Rows rows, bool isFront) {
    const uint32_t floats = rows.typeSize == sizeof(float) ? (isFront ? 8 : 16) + rows.length : 32 + 3 * rows.length;
    const uint32_t each = 4 * floats + kRepeat;
    const uint32_t on950 = 4 * (isFront ? alignUp(rows.count, 64) : alignUp(2 * rows.count, 128));
    return rows.isOn950() ? Need{on950, larger(on950, rows.count * each)} : Need{each, rows.count * each};
}

constexpr Need ofSoftmaxFlash(Rows rows, bool updates) {
    const uint32_t block = kBlock / rows.typeSize, whole = 4 * rows.count * (block + rows.length);
    return !updates         ? ofSoftMax(rows)
           : rows.isOn950() ? Need{whole, whole + rows.count * kRepeat}
                            : forRows(rows, 4 * (4 * block + 2 * rows.length));
}

// Halves are widened there, and floats worked on in the destination. `fewestRows` is how many a pass must take.
constexpr Need ofSoftmaxFlashV2(Rows rows, uint32_t sumSize, bool updates, uint32_t fewestRows = 1) {
    const uint32_t block = kBlock / sumSize;
    const bool widens = rows.typeSize != sizeof(float);
    const Need older = forRows(rows, 4 * (widens ? 2 * block + rows.length : block) + kRepeat);
    if (!rows.isOn950()) {
        return {fewestRows * older.least, larger(fewestRows * older.least, older.most)};
    }
    if (!updates) {
        return ofSoftMax({rows.arch, rows.count, rows.length, sumSize});
    }
    const uint32_t floats = widens ? alignUp(2 * rows.count, 128) + rows.count * (sumSize == 2 ? 32 : 24)
                                   : alignUp(rows.count, 64) + rows.count * 16;
    const uint32_t least = 4 * (floats + widens * rows.count * rows.length);
    return {least, larger(least, older.most)};
}

constexpr Need ofSoftmaxFlashV3(Rows rows, bool updates) {
    return rows.isOn950() ? Need{rows.count * (kRepeat + 4 * rows.length + updates * kBlock)}
                          : forRows(rows, 5 * kBlock + 8 * rows.length + kRepeat);
}

// Two copies of one row or of all in float, beside gamma and beta if those must be widened.
constexpr Need ofNormalize(Rows rows, uint32_t gammaSize) {
    const uint32_t rowBytes = 4 * rows.padded();
    const uint32_t least = larger((gammaSize == sizeof(float) ? 2 : 4) * rowBytes, 4 * alignUp(rows.count, 8));
    return rows.isOn950() ? Need{} : Need{least, 2 * (alignUp(rows.count, 8) + 1) * rowBytes};
}

// ascend950 holds a partial sum for each register of a row, and each row's variance.
constexpr Need ofLayerNorm(Rows rows, bool givesRstd) {
    const uint32_t variances = 4 * alignUp(rows.count, 8);
    const Need rest = ofNormalize(rows, rows.typeSize);
    return rows.isOn950() ? Need{4 * (alignUp(divideUp(rows.length, 64), 128) + (givesRstd ? 1 : 2) * rows.count)}
                          : Need{variances + rest.least, variances + rest.most};
}

constexpr Need ofWelfordUpdate(Work work) {
    return ofFloats(work.isOn950() ? 0 : work.isFloat() ? 2 - work.reusesSource : 3, work);
}

constexpr Need ofWelfordFinalize(Arch arch, uint32_t lanes) {
    return arch == Arch::Of950 ? Need{4 * (lanes + alignUp(powerOfTwoIn(lanes) / 64, 128))}
                               : Need{4 * kRepeat, 2 * kRepeat + 2 * larger(4 * lanes, kRepeat)};
}

// For the calls that give a mean and a variance in the source's dtype: both as floats, and three copies of what a pass
// takes, of which a source of floats can stand in for one.
constexpr Need ofMoments(Rows rows, bool reusesSource) {
    const Need copies = forRows(rows, (3 - (reusesSource && rows.typeSize == 4)) * 4 * alignUp(rows.length, 8));
    const uint32_t statistics = 8 * alignUp(rows.count, 8);
    return {statistics + copies.least, statistics + copies.most};
}

// Its statistics are for columns, of which a pass takes a block, or a repeat in a basic block.
constexpr Need ofBatchNorm(Rows rows, bool isBasicBlock) {
    const uint32_t statistics = 8 * alignUp(rows.length, 8), fewest = isBasicBlock ? 64 : kBlock / rows.typeSize;
    return {statistics + 12 * rows.count * fewest, statistics + 12 * rows.count * larger(rows.length, fewest)};
}

constexpr Need ofRmsNorm(Rows rows) {
    const Need copies = forRows(rows, (rows.typeSize == sizeof(float) ? 4 : 8) * rows.length);
    return {copies.least + kBlock, copies.most + 4 * alignUp(rows.count, kBlock / rows.typeSize)};
}

// The toolkit's bounds before ascend950 are for the rows, and for as many rows as a row has elements.
constexpr Need ofLayerNormGrad(Rows rows, bool reusesSource) {
    const bool isFloat = rows.typeSize == sizeof(float);
    const uint32_t each = rows.length * (!isFloat ? 18 : reusesSource ? 16 : 24);
    return rows.isOn950() ? Need{isFloat && reusesSource ? 0 : 8 * alignUp(rows.length, 8)}
                          : Need{each * smaller(rows.count, rows.length), each * larger(rows.count, rows.length)};
}

constexpr Need ofLayerNormGradBeta(Rows rows) {
    return forRows(rows, (rows.typeSize == sizeof(float) ? 8 : 16) * rows.length);
}

}  // namespace ascbuild::scratch
