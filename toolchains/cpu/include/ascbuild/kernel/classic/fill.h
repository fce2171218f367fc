// Vector calls that fill or copy without computing.
#pragma once

#include <ascbuild/kernel/classic/dtypes.h>
#include <ascbuild/kernel/classic/engine.h>

namespace ascbuild::classic {

template <class T>
using FirstIndex = Conditional<isInteger<T>, Fitted<T>, T>;

// Each lane gets its place in the whole call, counted from `first`.
template <class T>
void fillIndices(const Lanes& lanes, Typed<T> dst, T first, Site site) {
    announce(dst, lanes, Use::Write, site);
    Vector vector;
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        for (uint32_t lane = 0; lane < lanes.end(repeat); ++lane) {
            vector.as<T>()[lane] = static_cast<T>(Wide<T>(first) + static_cast<Wide<T>>(repeat * lanes.width + lane));
        }
        classic::move(dst, lanes, repeat, Use::Write, &vector, site);
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

struct CopyRepeatParams {
    CopyRepeatParams() {}
    CopyRepeatParams(ascbuild::Fitted<uint16_t> dstBlock, ascbuild::Fitted<uint16_t> srcBlock,
                     ascbuild::Fitted<uint16_t> dstRepeat, ascbuild::Fitted<uint16_t> srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

    uint16_t dstStride = 0;
    uint16_t srcStride = 0;
    uint16_t dstRepeatSize = 8;
    uint16_t srcRepeatSize = 8;
};

struct BrcbRepeatParams {
    BrcbRepeatParams() {}
    BrcbRepeatParams(ascbuild::Fitted<uint16_t> dstBlock, ascbuild::Fitted<uint16_t> dstRepeat)
        : dstBlkStride(dstBlock), dstRepStride(dstRepeat) {}

    uint16_t dstBlkStride = 1;
    uint16_t dstRepStride = 8;
};

template <class T>
void Duplicate(const LocalTensor<T>& dst, ascbuild::NoDeduce<T> value, int32_t count,
               ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Duplicate, T, Any, Words)
    ASCBUILD_CONSTRAINTS(Duplicate, counted)
    classic::map(
        classic::Lanes::counted(classic::widthOf<T>(), count, site), site, [=] { return value; },
        classic::operand(dst));
}

template <class T>
void Duplicate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count,
               ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Duplicate, T, Any, None)
    AscendC::Duplicate(dst, classic::scalarOf<T>(src, site), count, site);
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, ascbuild::NoDeduce<T> value, ascbuild::classic::Mask mask,
               ascbuild::Fitted<uint8_t> repeats, ascbuild::Fitted<uint16_t> blockStride,
               ascbuild::classic::GivenNumber repeatStride, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Duplicate, T, Words, Words)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats, isSetMask);
    ASCBUILD_CONSTRAINTS(Duplicate, masked)
    classic::map(
        lanes, site, [=] { return value; },
        classic::operand(dst, {blockStride, classic::fitted<uint8_t>(repeatStride, lanes)}));
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, ascbuild::classic::FirstIndex<T> first, uint32_t count,
                    ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(CreateVecIndex, T, Signed | Floats, Basic)
    ASCBUILD_CONSTRAINTS(CreateVecIndex, counted)
    classic::fillIndices<T>(classic::Lanes::counted(classic::widthOf<T>(), count, site), classic::operand(dst), first,
                            site);
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, ascbuild::classic::FirstIndex<T> first, ascbuild::classic::Mask mask,
                    ascbuild::Fitted<uint8_t> repeats, ascbuild::Fitted<uint16_t> blockStride,
                    ascbuild::classic::GivenNumber repeatStride, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(CreateVecIndex, T, Basic, Basic)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats);
    ASCBUILD_CONSTRAINTS(CreateVecIndex, masked)
    classic::fillIndices<T>(lanes, classic::operand(dst, {blockStride, classic::fitted<uint8_t>(repeatStride, lanes)}),
                            first, site);
}

// Each repeat spreads eight elements over a block each.
template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::Fitted<uint8_t> repeats,
          const BrcbRepeatParams& params, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Brcb, T, Numbers, Words)
    const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), repeats * classic::widthOf<T>(), site);
    const auto result = classic::operand(dst, {params.dstBlkStride, params.dstRepStride});
    ASCBUILD_CONSTRAINTS(Brcb, any)
    if constexpr (classic::kIs310p) {
        classic::spoilSharedUb(classic::kSharedUbBytes, site);
    }
    // Kernels round the repeats up and ignore the blocks that they do not need.
    const T* values = ascbuild::peekUb(ascbuild::aligned(src.data(), site), repeats * DEFAULT_BLK_NUM, site);
    classic::announce(result, lanes, ascbuild::Use::Write, site);
    classic::Vector vector;
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
        ASCBUILD_CONSTRAINTS(Brcb, repeat)
        for (uint32_t lane = 0; lane < lanes.width; ++lane) {
            vector.as<T>()[lane] = values[repeat * DEFAULT_BLK_NUM + lane * sizeof(T) / ONE_BLK_SIZE];
        }
        classic::move(result, lanes, repeat, ascbuild::Use::Write, &vector, site);
    }
}

#if __NPU_ARCH__ == 3510
template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
          ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Copy, T, Any, None)
    ASCBUILD_CONSTRAINTS(Copy, counted)
    classic::map(
        classic::Lanes::counted(classic::widthOf<T>(), count, site), site, [](T value) { return value; },
        classic::operand(dst), classic::operand(src));
}
#endif

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::classic::Mask mask,
          ascbuild::Fitted<uint8_t> repeats, const CopyRepeatParams& params,
          ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Copy, T, Words | Int64s, Words)
    const bool counts = classic::maskRegister().counts;
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, counts ? 1 : uint8_t{repeats}, isSetMask);
    ASCBUILD_CONSTRAINTS(Copy, masked)
    const auto same = [](T value) { return value; };
    if (!counts) {
        return classic::map(lanes, site, same, classic::operand(dst, {params.dstStride, params.dstRepeatSize}),
                            classic::operand(src, {params.srcStride, params.srcRepeatSize}));
    }
    // Unlike any other call's, the count is that of each repeat, which is a row of any number of blocks.
    auto to = classic::operand(dst, {params.dstStride, uint32_t{params.dstStride} * DEFAULT_BLK_NUM});
    auto from = classic::operand(src, {params.srcStride, uint32_t{params.srcStride} * DEFAULT_BLK_NUM});
    for (uint32_t row = 0; row < repeats; ++row) {
        classic::map(lanes, site, same, to, from);
        to.base += params.dstRepeatSize * ONE_BLK_SIZE;
        from.base += params.srcRepeatSize * ONE_BLK_SIZE;
    }
}

}  // namespace AscendC
