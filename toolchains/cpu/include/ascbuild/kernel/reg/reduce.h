// Sums, extremes and histograms over the lanes of a register.
#pragma once

#include <ascbuild/kernel/reg/registers.h>

namespace ascbuild::reg {

// What an inactive lane counts as.
template <ReduceType type, class T>
T neutral() {
    if constexpr (type == ReduceType::SUM) {
        return T(0);
    } else {
        return convert<T>(type == ReduceType::MAX ? -__builtin_inff() : __builtin_inff(), Rounding::NearestEven, false);
    }
}

// Reduces each run of `group` lanes to one of the first lanes. Neighbours combine level by level, as on the device.
template <ReduceType type, uint32_t group, class To, class From>
ASCBUILD_LANE_LOOP To reduceGroups(const From& source, const MaskReg& mask) {
    using T = Element<To>;
    using Combine = Conditional<type == ReduceType::SUM, instruction::Add,
                                Conditional<type == ReduceType::MAX, instruction::Max, instruction::Min>>;
    T values[kLanes<From>];
    for (uint32_t lane = 0; lane < kLanes<From>; ++lane) {
        values[lane] = isActive<From>(mask, lane) ? static_cast<T>(get(source, lane)) : neutral<type, T>();
    }
    constexpr uint32_t results = kLanes<From> / group;
    for (uint32_t count = kLanes<From> / 2; count >= results; count /= 2) {
        for (uint32_t i = 0; i < count; ++i) {
            values[i] = Combine{}(values[2 * i], values[2 * i + 1]);
        }
    }
    return generate<To>([&](uint32_t lane) { return lane < results ? values[lane] : T(0); });
}

template <class R>
uint32_t firstLaneHolding(Element<R> value, const R& source, const MaskReg& mask) {
    using Bits = Unsigned<sizeof value>;
    for (uint32_t lane = 0; lane < kLanes<R>; ++lane) {
        if (isActive<R>(mask, lane) && bitCast<Bits>(get(source, lane)) == bitCast<Bits>(value)) {
            return lane;
        }
    }
    return 0;
}

}  // namespace ascbuild::reg

namespace AscendC::Reg {

// The result goes to lane 0. For an extreme, the bits of lane 1 are the index of its first occurrence.
template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
void Reduce(S& dst, V src, const MaskReg& mask) {
    using F = typename V::ActualT;
    ASCBUILD_REGISTER_CALL(Reduce, any, S)
    dst = reg::reduceGroups<type, reg::kLanes<V>, S>(src, mask);
    if constexpr (type != ReduceType::SUM) {
        const Unsigned<sizeof(reg::Element<S>)> index = reg::firstLaneHolding(reg::get(dst, 0), src, mask);
        reg::set(dst, 1, bitCast<reg::Element<S>>(index));
    }
}

template <ReduceType type = ReduceType::SUM, class T = DefaultType, class U = DefaultType,
          MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V>
void ReduceDataBlock(S& dst, V src, const MaskReg& mask) {
    using F = typename V::ActualT;
    ASCBUILD_REGISTER_CALL(ReduceDataBlock, any, S)
    dst = reduceGroups<type, kBlockBytes / sizeof(F), S>(src, mask);
}

template <ReduceType type, class T, MaskMergeMode mode, class U>
void ReduceDataBlock(U& dst, U src, const MaskReg& mask) {
    ReduceDataBlock<type, T, T, mode>(dst, src, mask);
}

template <PairReduce type = PairReduce::SUM, class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING,
          class U>
void PairReduceElem(U& dst, U src, const MaskReg& mask) {
    ASCBUILD_REGISTER_CALL(PairReduceElem, any, U)
    dst = reduceGroups<ReduceType::SUM, 2, U>(src, mask);
}

template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U>
void PairReduceSum(U& dst, U src, const MaskReg& mask) {
    PairReduceElem<PairReduce::SUM, T, mode>(dst, src, mask);
}

template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, class V,
          class = typename V::ActualT>
void ReduceSum(S& dst, V src, const MaskReg& mask) {
    Reduce<ReduceType::SUM, T, U, mode>(dst, src, mask);
}

#define ASCBUILD_NAMED_REDUCTION(Name, Call, type)                                         \
    template <class T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class U> \
    void Name(U& dst, U src, const MaskReg& mask) {                                        \
        Call<ReduceType::type, T, T, mode>(dst, src, mask);                                \
    }
ASCBUILD_NAMED_REDUCTION(ReduceMax, Reduce, MAX)
ASCBUILD_NAMED_REDUCTION(ReduceMin, Reduce, MIN)
ASCBUILD_NAMED_REDUCTION(ReduceSumWithDataBlock, ReduceDataBlock, SUM)
ASCBUILD_NAMED_REDUCTION(ReduceMaxWithDataBlock, ReduceDataBlock, MAX)
ASCBUILD_NAMED_REDUCTION(ReduceMinWithDataBlock, ReduceDataBlock, MIN)
#undef ASCBUILD_NAMED_REDUCTION

// Adds to the counts already in `dst`, which has room for the lower or the upper half of the byte values.
template <class T = DefaultType, class U = DefaultType, HistogramsBinType mode, HistogramsType type, class S, class V>
void Histograms(V& dst, S& src, MaskReg& mask) {
    using F = typename S::ActualT;
    ASCBUILD_REGISTER_CALL(Histograms, any, V)
    uint16_t counts[256] = {};
    for (uint32_t lane = 0; lane < kLanes<S>; ++lane) {
        counts[src.reg[0].bytes[lane]] += mask.bits[lane];
    }
    for (uint32_t value = 1; type == HistogramsType::ACCUMULATE && value < 256; ++value) {
        counts[value] += counts[value - 1];
    }
    dst = generate<V>(
        [&](uint32_t bin) { return get(dst, bin) + counts[static_cast<uint32_t>(mode) * kLanes<V> + bin]; });
}

}  // namespace AscendC::Reg
