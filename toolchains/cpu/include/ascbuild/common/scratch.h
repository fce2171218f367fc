// How much scratch the high-level calls take on the device. Tiling asks for these figures through Get*TmpSize, and the
// calls hold kernels to them.
#pragma once

#include <ascbuild/common/traits.h>

namespace ascbuild::scratch {

constexpr uint32_t kRepeat = 256;
constexpr uint32_t kBlock = 32;

// As __NPU_ARCH__ numbers them.
enum class Arch : uint32_t { Of950 = 3510, Of910 = 2201, Of310b = 3002, Of310p = 2002 };

// In bytes. A call works with `least`, a stretch of its source at a time, and has no use for more than `most`.
struct Need {
    uint32_t least = 0;
    uint32_t most = least;
    // The call cuts its scratch into so many equal parts, and works at the start of each.
    uint32_t parts = 1;
};

// What an elementwise call is asked to do.
struct Work {
    Arch arch;
    uint32_t elements;
    uint32_t typeSize;
    bool reusesSource = false;

    constexpr bool isFloat() const { return typeSize == sizeof(float); }
    constexpr bool isOn950() const { return arch == Arch::Of950; }
};

// An elementwise call holds so many intermediates of its source's size, and works on at least one repeat at a time.
struct Intermediates {
    uint32_t ofHalf;
    uint32_t ofFloat;
    // How many of a float's the source can stand in for.
    uint32_t reusable = 0;

    constexpr uint32_t count(uint32_t typeSize, bool reusesSource = false) const {
        return typeSize == sizeof(float) ? ofFloat - reusesSource * reusable : ofHalf;
    }
    // A call widens halves, so two of their intermediates are one part.
    constexpr Need need(Work work) const {
        const uint32_t held = count(work.typeSize, work.reusesSource);
        return {held * kRepeat, held * larger(work.elements * work.typeSize, kRepeat),
                larger(held * work.typeSize / 4, 1)};
    }
};

// The calls that need nothing else, each with its Intermediates.
// clang-format off
#define ASCBUILD_INTERMEDIATES(each) \
    each(Acos, 6, 2)                 \
    each(Acosh, 2, 1)                \
    each(Asin, 6, 2)                 \
    each(Asinh, 3, 3)                \
    each(Atan, 12, 5)                \
    each(Atanh, 4, 1)                \
    each(Ceil, 2, 1)                 \
    each(Cos, 8, 3, 1)               \
    each(Cosh, 6, 2)                 \
    each(Erf, 8, 3)                  \
    each(Erfc, 16, 7)                \
    each(Floor, 2, 0)                \
    each(Fmod, 8, 1)                 \
    each(Frac, 4, 0)                 \
    each(GeGLU, 4, 0)                \
    each(Log, 0, 0)                  \
    each(Log10, 0, 0)                \
    each(Sigmoid, 1, 1)              \
    each(Sign, 3, 3)                 \
    each(Sin, 8, 3, 1)               \
    each(Sinh, 4, 1)                 \
    each(Tan, 10, 4)                 \
    each(Tanh, 4, 1)                 \
    each(Trunc, 2, 1)                \
    each(Xor, 1, 1)
// clang-format on

#define ASCBUILD_NEED(Name, ...) \
    constexpr Need of##Name(Work work) { return Intermediates{__VA_ARGS__}.need(work); }
ASCBUILD_INTERMEDIATES(ASCBUILD_NEED)
#undef ASCBUILD_NEED

constexpr Need ofAxpy(Work work) { return Intermediates{4, 0}.need(work); }
constexpr Need ofSwiGLU(Work work) { return Intermediates{6, 0}.need(work); }
constexpr Need ofReGlu(Work work) { return ofSwiGLU(work); }

constexpr Need ofFloats(uint32_t copies, Work work) {
    return Intermediates{0, copies}.need({work.arch, work.elements, sizeof(float)});
}

constexpr Need ofLog2(Work work) { return ofFloats(!work.isFloat(), work); }
constexpr Need ofGelu(Work work) { return ofFloats(3, work); }
constexpr Need ofExp(Work work) { return ofFloats(work.isFloat() ? 3 - work.reusesSource : 4, work); }

constexpr Need ofRound(Work work) {
    return work.arch == Arch::Of310p ? ofTrunc(work) : work.isOn950() ? Need{} : ofFloats(!work.isFloat(), work);
}

constexpr Need ofLgamma(Work work) {
    return work.isOn950() ? Need{4 * work.elements} : Intermediates{26, 8, 1}.need(work);
}

constexpr Need ofDigamma(Work work) {
    return work.isOn950() ? Need{Intermediates{4, 0}.need(work).most} : Intermediates{16, 7, 1}.need(work);
}

// A byte for each element.
constexpr Need ofClamp(Work work) { return {kRepeat / work.typeSize, larger(kRepeat / work.typeSize, work.elements)}; }

// Reducing an angle exactly takes two floats for each element, and a block.
constexpr Need ofAngles(uint32_t elements) { return {8 * alignUp(elements, 32) + kBlock}; }

constexpr Intermediates powerIntermediates(Arch arch, bool bothTensors, bool integers) {
    const uint32_t older = arch == Arch::Of310p;
    return arch != Arch::Of950 ? Intermediates{14 + 2 * older, (integers ? 6 : 4) + older + !bothTensors}
           : integers          ? Intermediates{0, 0}
                               : Intermediates{6, 3};
}

constexpr uint32_t powerExtraBytes(Arch arch, bool integers) { return integers || arch == Arch::Of950 ? 0 : kRepeat; }

constexpr Need ofPower(Work work, bool bothTensors, bool integers) {
    const uint32_t each = powerIntermediates(work.arch, bothTensors, integers).count(work.typeSize) * work.typeSize;
    const uint32_t fewest = work.isOn950() ? work.elements : kRepeat / 4;
    const uint32_t extra = powerExtraBytes(work.arch, integers);
    return {each * fewest + extra, each * larger(work.elements, fewest) + extra, larger(each / 4, 1)};
}

// A matrix that a call takes row by row.
struct Rows {
    Arch arch;
    uint32_t count;
    uint32_t length;
    uint32_t typeSize = sizeof(float);

    constexpr bool isOn950() const { return arch == Arch::Of950; }
    constexpr uint32_t padded() const { return alignUp(length, larger(kBlock / typeSize, 1)); }
};

constexpr uint32_t powerOfTwoIn(uint32_t length) { return length == 0 ? 0 : 1u << (31 - __builtin_clz(length)); }

// A reduction first folds its axis to the power of two below its length.
constexpr uint32_t folded(uint32_t length) { return length < 2 ? length : powerOfTwoIn(length - 1); }

enum class Reduction { Sum, Product, Extreme, Logic };

// With `reusesSource` the folding is done in place.
constexpr Need ofReduction(Reduction kind, Rows rows, bool alongRows, bool reusesSource) {
    const uint32_t rowBytes = rows.length * rows.typeSize;
    if (!alongRows) {
        return {reusesSource ? 0 : folded(rows.count) * alignUp(rowBytes, kBlock)};
    }
    if (kind == Reduction::Logic && rows.typeSize == 1) {
        return {2 * rows.padded() + rows.count * kBlock};
    }
    if (kind == Reduction::Product) {
        return {kRepeat + (reusesSource ? 0 : larger(4 * folded(rows.length), kBlock) + rows.count * kBlock)};
    }
    if (kind == Reduction::Sum) {
        return {reusesSource || rows.length <= kRepeat / 4 ? 0 : 4 * rows.count * folded(rows.length)};
    }
    return {reusesSource || rowBytes <= kBlock ? 0 : rows.count * (rowBytes < kRepeat ? kBlock : kRepeat)};
}

// One partial sum for each repeat.
constexpr Need ofSum(uint32_t length, uint32_t typeSize) {
    return {alignUp(divideUp(length * typeSize, kRepeat) * typeSize, kBlock)};
}

constexpr Need ofMean(uint32_t length, uint32_t typeSize, uint32_t totalSize) {
    const uint32_t widened = totalSize > typeSize ? alignUp(length, kBlock / typeSize) * totalSize : 0;
    return {alignUp(divideUp(length * totalSize, kRepeat), kBlock) + widened};
}

// Along rows, it transposes them 16 at a time, there and back. Halves are summed as floats.
constexpr Need ofCumSum(Rows rows, bool alongRows) {
    const bool widens = rows.typeSize != sizeof(float);
    const uint32_t each = rows.length * rows.typeSize * (2 + widens);
    return alongRows ? Need{16 * each, alignUp(rows.count, 16) * each} : Need{widens * rows.count * rows.length * 4};
}

// Before ascend950, a column becomes a block for each row, and then padded rows. Bytes go through half.
constexpr Need ofBroadcast(Rows result, uint32_t sourceElements, bool spreadsColumn) {
    const uint32_t elements = result.count * result.length, width = larger(result.typeSize, 2);
    const uint32_t widened = result.typeSize == 1 ? width * (alignUp(sourceElements, 16) + alignUp(elements, 16)) : 0;
    const bool isTrivial = sourceElements == 1 || sourceElements == elements;
    if (result.isOn950() || (isTrivial && widened == 0)) {
        return {};
    }
    if (isTrivial || !spreadsColumn) {
        return {widened + kBlock};
    }
    if (result.arch == Arch::Of310p) {
        const uint32_t least = kBlock * divideUp(result.length, 8);
        return {widened + kBlock + least, widened + kBlock + larger(least, elements * width)};
    }
    const uint32_t rowBytes = result.length * width % kBlock == 0 ? 0 : alignUp(result.length * width, kBlock);
    const uint32_t least = kBlock / width * (kBlock + rowBytes);
    return {widened + least, widened + larger(least, alignUp(result.count, 8) * kBlock + result.count * rowBytes)};
}

// The mask as halves, at least 4096 at a time, and `copiedBytes` of it if it must be trimmed and may not be changed.
constexpr Need ofSelect(uint32_t elements, uint32_t copiedBytes) {
    const uint32_t whole = larger(2 * alignUp(elements, 32) + 512, 1024), copy = alignUp(copiedBytes, kBlock);
    return {smaller(whole, 2 * 4096 + 512) + copy, whole + copy};
}

// A merge holds 8 bytes for each element.
constexpr Need ofMergeSort(uint32_t elements) { return {8 * elements}; }

// A radix sort holds its buckets and 7, and between passes a second copy. `indexSize` is of the indices that it is
// given, if any.
constexpr Need ofRadixSort(Work work, uint32_t indexSize, bool makesIndices) {
    const uint32_t copied = work.reusesSource ? 0 : work.typeSize + indexSize;
    const uint32_t each = work.typeSize == 1 ? 7 - 2 * makesIndices : 7 + 4 * makesIndices + copied;
    return {512 + each * alignUp(work.elements, 32)};
}

// The sources' differences, their floats and the partial sums.
constexpr Need ofReduceXorSum(Work work) { return {Intermediates{3u - work.reusesSource, 0}.need(work).most}; }

}  // namespace ascbuild::scratch
