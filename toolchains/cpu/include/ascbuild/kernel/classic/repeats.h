// How a vector call walks its operands. As on the device, a repeat reads all its sources before it writes.
#pragma once

#include <ascbuild/kernel/classic/mask.h>
#include <ascbuild/kernel/routines.h>

namespace ascbuild::classic {

constexpr uint32_t kMostOperands = 4;

// In blocks. By default each repeat follows on from the last.
struct Strides {
    static constexpr uint32_t kDense = ~0u;
    ASCBUILD_KNOWN(strides.block) uint32_t block = 1;
    ASCBUILD_KNOWN(strides.repeat) uint32_t repeat = kDense;
};

// Where an operand's lanes lie in UB.
struct Operand {
    ASCBUILD_KNOWN(operand.base) uint8_t* base;
    // Zero for one bit per lane, which is unpacked to a bool.
    ASCBUILD_KNOWN(operand.lane_bytes) uint32_t laneBytes;
    ASCBUILD_KNOWN(operand.strides) Strides strides;

    uint64_t repeatBytes(const Lanes& lanes) const {
        const uint32_t dense = laneBytes ? lanes.width * laneBytes : lanes.width / 8;
        return strides.repeat == Strides::kDense ? dense : uint64_t{strides.repeat} * kBlockBytes;
    }
    bool isOneRange(const Lanes& lanes) const {
        return lanes.solidCount() && strides.block == 1 && laneBytes && repeatBytes(lanes) == lanes.width * laneBytes;
    }
};

// One repeat of one operand.
struct alignas(kBlockBytes) Vector {
    uint8_t bytes[kVectorBytes];

    template <class T>
    T* as() {
        return reinterpret_cast<T*>(bytes);
    }
};

namespace routine {

// Most operands are one range, announced here once.
inline void announce(const Operand& operand, const Lanes& lanes, Use use, Site site) {
    if (lanes.repeats() != 0) {
        aligned(operand.base, site);
    }
    if (operand.isOneRange(lanes)) {
        running->access(Space::Ub, use, Pipe::Vector, operand.base, lanes.solidCount() * operand.laneBytes, site);
    }
}

inline void move(const Operand& operand, const Lanes& lanes, uint64_t repeat, Use use, void* vector, Site site) {
    uint8_t* const start = operand.base + repeat * operand.repeatBytes(lanes);
    auto* const staged = static_cast<uint8_t*>(vector);
    const uint32_t end = lanes.end(repeat);
    if (operand.laneBytes == 0) {
        running->access(Space::Ub, use, Pipe::Vector, start, divideUp(end, 8), site);
        if (use == Use::Write) {
            __builtin_memset(start, 0, divideUp(end, 8));
        }
        for (uint32_t lane = 0; lane < end; ++lane) {
            if (use == Use::Write) {
                start[lane / 8] |= (staged[lane] && lanes.has(repeat, lane)) << lane % 8;
            } else {
                staged[lane] = start[lane / 8] >> lane % 8 & 1;
            }
        }
        return;
    }
    const bool announced = operand.isOneRange(lanes);
    for (uint32_t lane = 0; lane < end;) {
        const uint32_t runEnd = lanes.runEnd(repeat, lane);
        for (uint32_t at = lane * operand.laneBytes, stop = runEnd * operand.laneBytes; at < stop;) {
            const uint32_t bytes =
                (operand.strides.block == 1 ? stop : smaller(stop, alignUp(at + 1, kBlockBytes))) - at;
            uint8_t* address = start + at / kBlockBytes * operand.strides.block * kBlockBytes + at % kBlockBytes;
            if (!announced) {
                running->access(Space::Ub, use, Pipe::Vector, address, bytes, site);
            }
            __builtin_memmove(use == Use::Write ? address : staged + at, use == Use::Write ? staged + at : address,
                              bytes);
            at += bytes;
        }
        lane = runEnd + 1;
    }
}

// How many leading repeats can be computed where they lie, since no lane's result is another lane's source.
inline uint64_t repeatsInPlace(const Lanes& lanes, const Operand* operands, uint32_t count) {
    const Operand& result = operands[0];
    for (uint32_t i = 0; i < count; ++i) {
        const Operand& other = operands[i];
        const bool isResult = other.base == result.base && other.laneBytes == result.laneBytes;
        const bool overlaps = other.base < result.base + lanes.solidCount() * result.laneBytes &&
                              result.base < other.base + lanes.solidCount() * other.laneBytes;
        if (!other.isOneRange(lanes) || (overlaps && !isResult)) {
            return 0;
        }
    }
    return lanes.width % kLaneGroup == 0 ? lanes.solidCount() / lanes.width : 0;
}

inline void execute(const Lanes& lanes, const Operand* operands, uint32_t count, Compute compute, const void* function,
                    Site site) {
    void* vectors[kMostOperands];
    for (uint32_t i = count; i-- > 0;) {
        routine::announce(operands[i], lanes, i == 0 ? Use::Write : Use::Read, site);
        vectors[i] = operands[i].base;
    }
    uint64_t repeat = repeatsInPlace(lanes, operands, count);
    compute(function, vectors, repeat * lanes.width);
    if (repeat == lanes.repeats()) {
        return;
    }
    Vector staged[kMostOperands] = {};
    for (uint32_t i = 0; i < count; ++i) {
        vectors[i] = &staged[i];
    }
    for (; repeat < lanes.repeats(); ++repeat) {
        for (uint32_t i = 1; i < count; ++i) {
            routine::move(operands[i], lanes, repeat, Use::Read, vectors[i], site);
        }
        compute(function, vectors, lanes.end(repeat));
        routine::move(operands[0], lanes, repeat, Use::Write, vectors[0], site);
    }
}

}  // namespace routine

// Comes before an operand's first `move`.
inline void announce(const Operand& operand, const Lanes& lanes, Use use, Site site) {
    ASCBUILD_ROUTINE(announce)(operand, lanes, use, site);
}

// Copies the lanes that one repeat uses from UB to `vector`, or back.
inline void move(const Operand& operand, const Lanes& lanes, uint64_t repeat, Use use, void* vector, Site site) {
    ASCBUILD_ROUTINE(move)(operand, lanes, repeat, use, vector, site);
}

// operands[0] is the result, and the sources follow.
ASCBUILD_NATIVE(execute)
inline void execute(const Lanes& lanes, const Operand* operands, uint32_t count, Compute compute, const void* function,
                    Site site) {
    ASCBUILD_ROUTINE(execute)(lanes, operands, count, compute, function, site);
}

}  // namespace ascbuild::classic
