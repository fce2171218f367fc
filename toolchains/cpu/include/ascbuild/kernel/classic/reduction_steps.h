// How reductions combine lanes and repeats, each in the device's order of operations.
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

// The same for one repeat's result, which may go where the source was.
template <class T>
void storeResult(T* address, T value, const Operand& src, const Lanes& lanes, uint64_t repeat, Site site) {
    if (classic::isUsed(address, 1, src, lanes, repeat + 1, lanes.repeats())) {
        running->stop("operand-overlap", {"UB", ubOffset(address)}, site, "%s",
                      "a repeat's result overwrites what a later one reads; reduce into another buffer, or to the "
                      "start of the source");
    }
    classic::store(address, value, site);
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
                classic::storeResult(dst + repeat * dstStride * results + i, values.reduce(i * group, group), src,
                                     lanes, repeat, site);
            }
        }
    }
}

// Before ascend950, a register keeps the extreme of all the repeats of the last call that looked for one.
struct LastExtreme {
    uint32_t bits = 0, index = 0, elementBytes = 0;
    bool isOfCounterMode = false;
};

template <ReduceType type, class T>
ASCBUILD_NATIVE(checks_only)
void noteExtreme(T value, uint32_t index, bool isFirst) {
    LastExtreme& last = coreState<LastExtreme>();
    const T best = bitCast<T>(static_cast<Unsigned<sizeof(T)>>(last.bits));
    if (isFirst || (!isNan(best) && combine<type>(best, value) != best)) {
        last = {bitCast<Unsigned<sizeof(T)>>(value), index, sizeof(T), maskRegister().counts};
    }
}

template <class T>
ASCBUILD_REFUSED("reading the register of the last extreme")
T lastExtreme(Site site) {
    const LastExtreme& last = coreState<LastExtreme>();
    ASCBUILD_CONSTRAINTS(GetReduceRepeatMaxMinSpr, any)
    return bitCast<T>(static_cast<Unsigned<sizeof(T)>>(last.bits));
}

template <ReduceType type, class T, class U>
void reduceRepeats(const Lanes& lanes, Site site, T* dst, uint32_t dstStride, Typed<U> src, ReduceOrder order) {
    announce(src, lanes, Use::Read, site);
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        const Repeat<type, T, U> values(lanes, src, repeat, site);
        const T value = values.reduce();
        const uint64_t slot = repeat * dstStride;
        if constexpr (!kIs950 && type != ReduceType::SUM) {
            noteExtreme<type>(value, repeat * lanes.width + values.firstLaneHolding(value, lanes, repeat), repeat == 0);
        }
        if (type == ReduceType::SUM || order == ReduceOrder::ORDER_ONLY_VALUE) {
            classic::storeResult(dst + slot, value, src, lanes, repeat, site);
            continue;
        }
        const uint32_t index = values.firstLaneHolding(value, lanes, repeat);
        if (order == ReduceOrder::ORDER_ONLY_INDEX) {
            classic::storeResult(reinterpret_cast<uint32_t*>(dst) + slot, index, src, lanes, repeat, site);
        } else {
            const bool valueFirst = order == ReduceOrder::ORDER_VALUE_INDEX;
            T* pair = aligned(dst + 2 * slot, site, 2 * sizeof(T));
            classic::storeResult(pair + !valueFirst, value, src, lanes, repeat, site);
            classic::storeResult(pair + valueFirst, asIndex<T>(index), src, lanes, repeat, site);
        }
    }
}

// The repeats by which a work space is sized: a last partial one does not count, unless it is the only one.
inline uint64_t wholeRepeats(const Lanes& lanes) {
    return lanes.solidCount() ? larger<uint64_t>(lanes.solidCount() / lanes.width, 1) : lanes.repeats();
}

// The elements of work space for ReduceMax and ReduceMin. A round turns each repeat into a value and an index. To
// trace the index back all rounds are kept, each from a new block.
template <class T>
uint64_t extremeWork(const Lanes& lanes, bool withIndex) {
    uint64_t round = 2 * wholeRepeats(lanes), earlier = 0;
    while (withIndex && round > 2) {
        earlier += alignUp(round, kBlockBytes / sizeof(T));
        round = 2 * divideUp(round, lanes.width);
    }
    // A lone repeat's index goes straight to the result.
    return kIs950 || (withIndex && lanes.repeats() == 1) ? 0 : earlier + round;
}

// The elements from a tensor's start to the end of its buffer, which a shorter view of it does not change.
template <class T>
uint64_t roomIn(const LocalTensor<T>& tensor) {
    const Extent& buffer = tensor.extent();
    const int64_t bytes = buffer.begin + buffer.bytes - reinterpret_cast<const uint8_t*>(tensor.data());
    return buffer.allotment ? larger<int64_t>(bytes, 0) / sizeof(T) : tensor.GetSize();
}

template <class T>
bool hasRoomFor(const LocalTensor<T>& tensor, uint64_t count) {
#ifdef ASCBUILD_INTERPRETED
    return true;
#else
    return count == 0 || classic::roomIn(tensor) >= count;
#endif
}

template <class T>
void spoilWork(T* scratch, uint64_t count, Site site) {
    leave(scratch, count, Left::Spoiled,
          "a reduction overwrites its work space; give it a buffer whose contents are no longer needed", site);
}

// With nothing to reduce, the older SoCs do nothing.
template <class T>
void reduceNothing(T* dst, Site site) {
    if constexpr (kIs950) {
        leave(dst, 1, Left::Spoiled,
              "on this SoC a reduction of no elements may still write its result; skip the call when the count is 0",
              site);
    }
}

template <ReduceType type, class T>
void findExtreme(const Lanes& lanes, Site site, T* dst, Typed<T> src, T* scratch, uint64_t work, bool withIndex) {
    if (lanes.repeats() == 0) {
        return classic::reduceNothing(dst, site);
    }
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
    if (work != 0) {
        classic::spoilWork(writeUb(aligned(scratch, site), work, Pipe::Vector, site), work, site);
    }
    classic::store(dst, best, site);
    if constexpr (!kIs950) {
        // The register has the index only within the last of the toolkit's rounds.
        noteExtreme<type>(best, lanes.repeats() == 1 ? index : ~0u, true);
    }
    if (withIndex) {
        classic::store(aligned(dst, site, 2 * sizeof(T)) + 1, asIndex<T>(index), site);
        if (sizeof(T) == 2 && index > 0xFFFF) {
            leave(dst + 1, 1, Left::Spoiled,
                  "the index of a 16-bit element is only right up to 65535; reduce fewer at a time", site);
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
    bool isOfCountForm = false;
};

// The elements of work space for ReduceSum. On ascend950 a lone repeat goes straight to the result.
inline uint64_t sumWork(const Lanes& lanes, Summation summation) {
    return summation == Summation::Tree && !(kIs950 && lanes.repeats() == 1) ? wholeRepeats(lanes) : 0;
}

template <class T>
void sum(const Lanes& lanes, Site site, Summation summation, T* dst, Typed<T> src, T* scratch) {
    constexpr ReduceType kSum = ReduceType::SUM;
    if (lanes.repeats() == 0) {
        return classic::reduceNothing(dst, site);
    }
    announce(src, lanes, Use::Read, site);
    Repeat<kSum, T, T> merged(lanes, src, 0, site);
    T total = merged.reduce();
    if (sumWork(lanes, summation) != 0) {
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
        classic::spoilWork(partial, lanes.repeats(), site);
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
