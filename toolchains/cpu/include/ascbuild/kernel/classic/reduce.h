// Reductions over pairs, blocks, repeats and whole tensors, and the registers that keep their results.
#pragma once

#include <ascbuild/kernel/classic/reduction_steps.h>

namespace AscendC {

template <ReduceType type, class T, class U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::classic::Mask mask,
                     int32_t repeats, uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride,
                     ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceDataBlock or BlockReduce, T, Floats, Floats)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats, isSetMask);
    ASCBUILD_CONSTRAINTS(ReduceDataBlock, masked)
    classic::reduceGroups<type>(lanes, site, ONE_BLK_SIZE / sizeof(T), dst.data(), dstRepStride,
                                classic::operand(src, {srcBlkStride, srcRepStride}));
}

template <ReduceType type, class T, class U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::classic::Mask mask, int32_t repeats,
                    uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride,
                    ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReducePairElem or PairReduceSum, T, Floats, Floats)
    static_assert(type == ReduceType::SUM, "ReducePairElem takes only ReduceType::SUM");
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats, isSetMask);
    ASCBUILD_CONSTRAINTS(ReducePairElem, masked)
    classic::reduceGroups<type>(lanes, site, 2, dst.data(), dstRepStride,
                                classic::operand(src, {srcBlkStride, srcRepStride}));
}

template <ReduceType type, class T, class U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::classic::Mask mask, int32_t repeats,
                  uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceRepeat or WholeReduce, U, Words & ~BF16, Floats)
    const auto lanes = classic::Lanes::masked(classic::widthOf<U>(), mask, repeats, isSetMask);
    ASCBUILD_CONSTRAINTS(ReduceRepeat, masked)
    classic::reduceRepeats<type>(lanes, site, dst.data(), dstRepStride,
                                 classic::operand(src, {srcBlkStride, srcRepStride}), order);
}

// The earlier names of those three. These take the repeats before the mask.
#define ASCBUILD_GROUP_REDUCE(Name, Current, TYPE)                                                                    \
    template <class T, bool isSetMask = true>                                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, ascbuild::classic::Mask mask,    \
              int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,                                       \
              ascbuild::Site site = ascbuild::Site::here()) {                                                         \
        Current<ReduceType::TYPE, T, T, isSetMask>(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride, \
                                                   site);                                                             \
    }
ASCBUILD_GROUP_REDUCE(BlockReduceSum, ReduceDataBlock, SUM)
ASCBUILD_GROUP_REDUCE(BlockReduceMax, ReduceDataBlock, MAX)
ASCBUILD_GROUP_REDUCE(BlockReduceMin, ReduceDataBlock, MIN)
ASCBUILD_GROUP_REDUCE(PairReduceSum, ReducePairElem, SUM)
#undef ASCBUILD_GROUP_REDUCE

template <class T, bool isSetMask = true, class U = T>
void WholeReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, ascbuild::classic::Mask mask, int32_t repeats,
                    int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,
                    ascbuild::Site site = ascbuild::Site::here()) {
    ReduceRepeat<ReduceType::SUM, U, T, isSetMask>(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride,
                                                   ReduceOrder::ORDER_ONLY_VALUE, site);
}

template <class T, bool isSetMask = true, class U = T>
void RepeatReduceSum(const LocalTensor<U>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t mask,
                     int32_t /* dstBlkStride */, int32_t srcBlkStride, int32_t dstRepStride, int32_t srcRepStride,
                     ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::WholeReduceSum<T, isSetMask>(dst, src, mask, repeats, dstRepStride, srcBlkStride, srcRepStride, site);
}

#define ASCBUILD_EXTREME(Name, TYPE)                                                                              \
    template <class T, bool isSetMask = true>                                                                     \
    void Whole##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::classic::Mask mask,          \
                     int32_t repeats, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,           \
                     ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,                                          \
                     ascbuild::Site site = ascbuild::Site::here()) {                                              \
        ReduceRepeat<ReduceType::TYPE, T, T, isSetMask>(dst, src, mask, repeats, dstRepStride, srcBlkStride,      \
                                                        srcRepStride, order, site);                               \
    }                                                                                                             \
    template <class T>                                                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, int32_t count, \
              bool withIndex = false, ascbuild::Site site = ascbuild::Site::here()) {                             \
        ASCBUILD_TAKES(Name, T, Numbers & ~(Int8s | BF16), Floats)                                                \
        const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), count, site);                           \
        const auto source = classic::operand(src);                                                                \
        const uint64_t work = classic::extremeWork<T>(lanes, withIndex);                                          \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                       \
        classic::findExtreme<ReduceType::TYPE>(lanes, site, dst.data(), source, scratch.data(), work, withIndex); \
    }                                                                                                             \
    template <class T>                                                                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,                \
              ascbuild::classic::Mask mask, int32_t repeats, uint32_t srcRepStride, bool withIndex = false,       \
              ascbuild::Site site = ascbuild::Site::here()) {                                                     \
        ASCBUILD_TAKES(Name, T, Words & ~BF16, Floats)                                                            \
        const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats);                          \
        const auto source = classic::operand(src, {1, srcRepStride});                                             \
        const uint64_t work = classic::extremeWork<T>(lanes, withIndex);                                          \
        ASCBUILD_CONSTRAINTS(Name, masked)                                                                        \
        classic::findExtreme<ReduceType::TYPE>(lanes, site, dst.data(), source, scratch.data(), work, withIndex); \
    }
ASCBUILD_EXTREME(ReduceMax, MAX)
ASCBUILD_EXTREME(ReduceMin, MIN)
#undef ASCBUILD_EXTREME

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, int32_t count,
               ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceSum, T, Floats | Int32s | Int64s, Floats)
    const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), count, site, isSetMask || !classic::kIs910);
    const auto source = classic::operand(src);
    const auto summation = classic::countedSummation<T>(count);
    const uint64_t work = classic::sumWork(lanes, summation);
    ASCBUILD_CONSTRAINTS(ReduceSum, counted)
    classic::sum(lanes, site, summation, dst.data(), source, scratch.data());
    ascbuild::coreState<classic::LastSum>().isOfCountForm = true;
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
               ascbuild::classic::Mask mask, int32_t repeats, uint32_t srcRepStride,
               ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceSum, T, Floats | Int32s, Floats)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats);
    const auto source = classic::operand(src, {1, srcRepStride});
    const bool counts = classic::kIs950 && classic::maskRegister().counts;
    const auto summation = counts ? classic::countedSummation<T>(lanes.solidCount()) : classic::Summation::Tree;
    const uint64_t work = classic::sumWork(lanes, summation);
    ASCBUILD_CONSTRAINTS(ReduceSum, masked)
    classic::sum(lanes, site, summation, dst.data(), source, scratch.data());
    ascbuild::coreState<classic::LastSum>().isOfCountForm = false;
}

// The bits of the last ReduceSum's result.
inline int64_t GetReduceRepeatSumSpr(ascbuild::Site site = ascbuild::Site::here()) {
    const auto& last = ascbuild::coreState<ascbuild::classic::LastSum>();
    ASCBUILD_CONSTRAINTS(GetReduceRepeatSumSpr, any)
    return last.bits;
}

template <class T>
T GetReduceRepeatSumSpr(ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(GetReduceRepeatSumSpr or GetAccVal, T, Floats, Floats)
    return ascbuild::bitCast<T>(static_cast<ascbuild::Unsigned<sizeof(T)>>(GetReduceRepeatSumSpr(site)));
}

#define ASCBUILD_LAST_EXTREME(Name)                                                         \
    template <class T>                                                                      \
    void Name(T& value, ascbuild::Site site = ascbuild::Site::here()) {                     \
        ASCBUILD_TAKES(GetReduceRepeatMaxMinSpr, T, None, classic::kIs310p ? Floats : None) \
        value = classic::lastExtreme<T>(site);                                              \
    }                                                                                       \
    template <class T>                                                                      \
    void Name(T& value, T& index, ascbuild::Site site = ascbuild::Site::here()) {           \
        ASCBUILD_TAKES(GetReduceRepeatMaxMinSpr, T, None, classic::kIs910 ? Floats : None)  \
        value = classic::lastExtreme<T>(site);                                              \
        index = classic::asIndex<T>(ascbuild::coreState<classic::LastExtreme>().index);     \
    }
ASCBUILD_LAST_EXTREME(GetReduceRepeatMaxMinSpr)
ASCBUILD_LAST_EXTREME(GetReduceMaxMinCount)
#undef ASCBUILD_LAST_EXTREME

inline int64_t GetAccVal(ascbuild::Site site = ascbuild::Site::here()) { return GetReduceRepeatSumSpr(site); }

template <class T>
T GetAccVal(ascbuild::Site site = ascbuild::Site::here()) {
    return GetReduceRepeatSumSpr<T>(site);
}

}  // namespace AscendC
