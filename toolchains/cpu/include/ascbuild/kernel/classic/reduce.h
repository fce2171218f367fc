// Reductions over pairs, blocks, repeats and whole tensors, each in the device's order of operations.
#pragma once

#include <ascbuild/kernel/classic/dtypes.h>
#include <ascbuild/kernel/classic/engine.h>

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace ascbuild::classic {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

template <ReduceType type, class T>
T combine(T a, T b) {
    if constexpr (type == ReduceType::SUM) {
        return saturated(instruction::Add{}(a, b), isSame<T, half> && control().floatsSaturate());
    } else {
        return Conditional<type == ReduceType::MAX, instruction::Max, instruction::Min>{}(a, b);
    }
}

// One repeat of a source as T, in which a lane that is left out holds a value that changes nothing.
template <ReduceType type, class T, class U>
struct Repeat {
    static constexpr uint32_t kWidth = widthOf<U>();
    T values[kWidth];

    Repeat(const Lanes& lanes, const Typed<U>& src, uint64_t repeat, Site site) {
        constexpr float infinity = __builtin_inff();
        constexpr T neutral = convert<T>(type == ReduceType::SUM   ? 0
                                         : type == ReduceType::MAX ? -infinity
                                                                   : infinity,
                                         Rounding::NearestEven, false);
        Vector vector;
        classic::move(src, lanes, repeat, Use::Read, &vector, site);
        for (uint32_t lane = 0; lane < kWidth; ++lane) {
            values[lane] = lanes.has(repeat, lane) ? static_cast<T>(vector.as<U>()[lane]) : neutral;
        }
    }

    // Neighbours combine level by level.
    T reduce(uint32_t first = 0, uint32_t count = kWidth) const {
        T level[kWidth];
        __builtin_memcpy(level, values + first, count * sizeof(T));
        while ((count /= 2) != 0) {
            for (uint32_t i = 0; i < count; ++i) {
                level[i] = combine<type>(level[2 * i], level[2 * i + 1]);
            }
        }
        return level[0];
    }

    uint32_t firstLaneHolding(T value, const Lanes& lanes, uint64_t repeat) const {
        for (uint32_t lane = 0; lane < kWidth; ++lane) {
            if (lanes.has(repeat, lane) && (values[lane] == value || isNan(values[lane]))) {
                return lane;
            }
        }
        return 0;
    }
};

template <class T>
void store(T* address, T value, Site site) {
    *writeUb(aligned(address, site, sizeof(T)), 1, Pipe::Vector, site) = value;
}

// An index is stored as an integer of the value's width.
template <class T>
T asIndex(uint64_t index) {
    return bitCast<T>(static_cast<Unsigned<sizeof(T)>>(index));
}

// One result for each `group` lanes. `dstStride` counts the results of a whole repeat.
template <ReduceType type, class T>
void reduceGroups(const Lanes& lanes, Site site, uint32_t group, T* dst, uint32_t dstStride, Typed<T> src) {
    const uint32_t results = lanes.width / group;
    aligned(dst, site, smaller<uint32_t>(results * sizeof(T), kBlockBytes));
    announce(src, lanes, Use::Read, site);
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        const Repeat<type, T, T> values(lanes, src, repeat, site);
        for (uint32_t i = 0; i < results; ++i) {
            // These two SoCs write a result even for a group with no lane in use.
            bool written = kIs950 || kIs310b;
            for (uint32_t lane = i * group; lane < (i + 1) * group && !written; ++lane) {
                written = lanes.has(repeat, lane);
            }
            if (written) {
                classic::store(dst + repeat * dstStride * results + i, values.reduce(i * group, group), site);
            }
        }
    }
}

template <ReduceType type, class T, class U>
void reduceRepeats(const Lanes& lanes, Site site, T* dst, uint32_t dstStride, Typed<U> src, ReduceOrder order) {
    announce(src, lanes, Use::Read, site);
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        const Repeat<type, T, U> values(lanes, src, repeat, site);
        const T value = values.reduce();
        const uint64_t slot = repeat * dstStride;
        if (type == ReduceType::SUM || order == ReduceOrder::ORDER_ONLY_VALUE) {
            classic::store(dst + slot, value, site);
            continue;
        }
        const uint32_t index = values.firstLaneHolding(value, lanes, repeat);
        if (order == ReduceOrder::ORDER_ONLY_INDEX) {
            classic::store(reinterpret_cast<uint32_t*>(dst) + slot, index, site);
        } else {
            const bool valueFirst = order == ReduceOrder::ORDER_VALUE_INDEX;
            T* pair = aligned(dst + 2 * slot, site, 2 * sizeof(T));
            classic::store(pair + !valueFirst, value, site);
            classic::store(pair + valueFirst, asIndex<T>(index), site);
        }
    }
}

template <ReduceType type, class T>
void findExtreme(const Lanes& lanes, Site site, T* dst, Typed<T> src, bool withIndex) {
    T best{};
    uint64_t index = 0;
    announce(src, lanes, Use::Read, site);
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        const Repeat<type, T, T> values(lanes, src, repeat, site);
        const T value = values.reduce();
        if (repeat == 0 || (!isNan(best) && combine<type>(best, value) != best)) {
            best = value;
            index = repeat * lanes.width + values.firstLaneHolding(value, lanes, repeat);
        }
    }
    if (lanes.repeats() != 0) {
        classic::store(dst, best, site);
        if (withIndex) {
            classic::store(dst + 1, asIndex<T>(index), site);
        }
    }
}

// How the repeats of a sum come together. Within one repeat it is always a tree.
enum class Summation { InOrder, Tree, LaneByLane };

template <class T>
Summation countedSummation(uint64_t count) {
    const bool small = count * sizeof(T) <= 4 * kVectorBytes;
    return kIs910 ? Summation::InOrder : kIs950 && (small || sizeof(T) == 8) ? Summation::LaneByLane : Summation::Tree;
}

// One register serves both dtypes.
struct LastSum {
    uint32_t bits = 0;
};

template <class T>
void sum(const Lanes& lanes, Site site, Summation summation, T* dst, Typed<T> src, T* scratch) {
    constexpr ReduceType kSum = ReduceType::SUM;
    if (lanes.repeats() == 0) {
        return;
    }
    announce(src, lanes, Use::Read, site);
    Repeat<kSum, T, T> merged(lanes, src, 0, site);
    T total = merged.reduce();
    if (summation == Summation::Tree && lanes.repeats() > 1) {
        T* partial = writeUb(aligned(scratch, site), lanes.repeats(), Pipe::Vector, site);
        partial[0] = total;
        for (uint64_t repeat = 1; repeat < lanes.repeats(); ++repeat) {
            partial[repeat] = Repeat<kSum, T, T>(lanes, src, repeat, site).reduce();
        }
        for (uint64_t step = 1; step < lanes.repeats(); step *= 2) {
            for (uint64_t i = 0; i + step < lanes.repeats(); i += 2 * step) {
                partial[i] = combine<kSum>(partial[i], partial[i + step]);
            }
        }
        total = partial[0];
    } else if (summation == Summation::InOrder) {
        for (uint64_t repeat = 1; repeat < lanes.repeats(); ++repeat) {
            total = combine<kSum>(total, Repeat<kSum, T, T>(lanes, src, repeat, site).reduce());
        }
    } else {
        for (uint64_t repeat = 1; repeat < lanes.repeats(); ++repeat) {
            const Repeat<kSum, T, T> next(lanes, src, repeat, site);
            for (uint32_t lane = 0; lane < lanes.width; ++lane) {
                merged.values[lane] = combine<kSum>(merged.values[lane], next.values[lane]);
            }
        }
        total = merged.reduce();
    }
    coreState<LastSum>().bits = bitCast<Unsigned<sizeof(T)>>(total);
    classic::store(dst, total, site);
}

}  // namespace ascbuild::classic

namespace AscendC {

template <ReduceType type, class T, class U, bool isSetMask = true>
void ReduceDataBlock(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::classic::Mask mask,
                     int32_t repeats, uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride,
                     ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceDataBlock or BlockReduce, T, Floats, Floats)
    classic::reduceGroups<type>(classic::Lanes::masked(classic::widthOf<T>(), mask, repeats, isSetMask), site,
                                ONE_BLK_SIZE / sizeof(T), dst.data(), dstRepStride,
                                classic::operand(src, {srcBlkStride, srcRepStride}));
}

template <ReduceType type, class T, class U, bool isSetMask = true>
void ReducePairElem(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::classic::Mask mask, int32_t repeats,
                    uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride,
                    ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReducePairElem or PairReduceSum, T, Floats, Floats)
    static_assert(type == ReduceType::SUM, "ReducePairElem takes only ReduceType::SUM");
    classic::reduceGroups<type>(classic::Lanes::masked(classic::widthOf<T>(), mask, repeats, isSetMask), site, 2,
                                dst.data(), dstRepStride, classic::operand(src, {srcBlkStride, srcRepStride}));
}

template <ReduceType type, class T, class U, bool isSetMask = true>
void ReduceRepeat(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::classic::Mask mask, int32_t repeats,
                  uint32_t dstRepStride, uint32_t srcBlkStride, uint32_t srcRepStride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceRepeat or WholeReduce, U, Words & ~BF16, Floats)
    classic::reduceRepeats<type>(classic::Lanes::masked(classic::widthOf<U>(), mask, repeats, isSetMask), site,
                                 dst.data(), dstRepStride, classic::operand(src, {srcBlkStride, srcRepStride}), order);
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

#define ASCBUILD_EXTREME(Name, TYPE)                                                                                \
    template <class T, bool isSetMask = true>                                                                       \
    void WholeReduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::classic::Mask mask,      \
                           int32_t repeats, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride,       \
                           ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,                                      \
                           ascbuild::Site site = ascbuild::Site::here()) {                                          \
        ReduceRepeat<ReduceType::TYPE, T, T, isSetMask>(dst, src, mask, repeats, dstRepStride, srcBlkStride,        \
                                                        srcRepStride, order, site);                                 \
    }                                                                                                               \
    template <class T>                                                                                              \
    void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /* scratch */,    \
                      int32_t count, bool withIndex = false, ascbuild::Site site = ascbuild::Site::here()) {        \
        ASCBUILD_TAKES(Reduce##Name, T, Numbers & ~(Int8s | BF16), Floats)                                          \
        classic::findExtreme<ReduceType::TYPE>(classic::Lanes::counted(classic::widthOf<T>(), count, site), site,   \
                                               dst.data(), classic::operand(src), withIndex);                       \
    }                                                                                                               \
    template <class T>                                                                                              \
    void Reduce##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& /* scratch */,    \
                      ascbuild::classic::Mask mask, int32_t repeats, uint32_t srcRepStride, bool withIndex = false, \
                      ascbuild::Site site = ascbuild::Site::here()) {                                               \
        ASCBUILD_TAKES(Reduce##Name, T, Words & ~BF16, Floats)                                                      \
        classic::findExtreme<ReduceType::TYPE>(classic::Lanes::masked(classic::widthOf<T>(), mask, repeats), site,  \
                                               dst.data(), classic::operand(src, {1, srcRepStride}), withIndex);    \
    }
ASCBUILD_EXTREME(Max, MAX)
ASCBUILD_EXTREME(Min, MIN)
#undef ASCBUILD_EXTREME

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch, int32_t count,
               ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceSum, T, Floats | Int32s | Int64s, Floats)
    classic::sum(classic::Lanes::counted(classic::widthOf<T>(), count, site, isSetMask || !classic::kIs910), site,
                 classic::countedSummation<T>(count), dst.data(), classic::operand(src), scratch.data());
}

template <class T>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& scratch,
               ascbuild::classic::Mask mask, int32_t repeats, uint32_t srcRepStride,
               ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ReduceSum, T, Floats | Int32s, Floats)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, repeats);
    const bool counts = classic::kIs950 && classic::maskRegister().counts;
    classic::sum(lanes, site, counts ? classic::countedSummation<T>(lanes.solidCount()) : classic::Summation::Tree,
                 dst.data(), classic::operand(src, {1, srcRepStride}), scratch.data());
}

// The result of the last ReduceSum.
template <class T>
T GetReduceRepeatSumSpr() {
    ASCBUILD_TAKES(GetReduceRepeatSumSpr or GetAccVal, T, Floats, Floats)
    return ascbuild::bitCast<T>(
        static_cast<ascbuild::Unsigned<sizeof(T)>>(ascbuild::coreState<classic::LastSum>().bits));
}

template <class T>
T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}

// The sum's bits.
inline int64_t GetReduceRepeatSumSpr() { return ascbuild::coreState<ascbuild::classic::LastSum>().bits; }
inline int64_t GetAccVal() { return GetReduceRepeatSumSpr(); }

}  // namespace AscendC
