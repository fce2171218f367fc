// Copies of whole blocks to and from L1. Any DataCopy may be one, so they are compiled once, in the simulator.
#pragma once

#include <ascbuild/kernel/classic/transfer.h>
#include <ascbuild/kernel/cube/operands.h>

namespace ascbuild::cube {

// The bytes that a length and a destination's gap count, which DataCopy's page gives for each destination.
constexpr uint32_t burstUnit(Space to, bool is950) {
    return to == Space::Fixpipe ? 128 : to == Space::Bias && !is950 ? 64 : kBlockBytes;
}

struct BlockCopy {
    Space to;
    void* dst;
    Space from;
    const void* src;
    uint32_t count;
    // In `unit`s, but for the source's gap, which is in blocks.
    uint32_t length, srcGap, dstGap;
    uint32_t unit = kBlockBytes;
    // A vector core asks its cube core for this copy.
    bool isForTscm = false;
};

using AscendC::TPosition;

// A DataCopy. If it `isCounted`, its length is in blocks whatever the destination.
struct TensorCopy {
    TPosition to;
    void* dst;
    TPosition from;
    const void* src;
    bool is950;
    uint32_t count;
    uint64_t length;
    uint32_t srcGap, dstGap;
    bool isCounted;
};

namespace routine {

inline Pipe pipeOf(const BlockCopy& copy, Site site) {
    if (copy.to == Space::L1 && (copy.from == Space::Global || copy.from == Space::Ub)) {
        return copy.from == Space::Global ? Pipe::Mte2 : Pipe::Mte3;
    }
    if (copy.from == Space::L1 && (copy.to == Space::Bias || copy.to == Space::Ub)) {
        return Pipe::Mte1;
    }
    if (copy.from == Space::L1 && (copy.to == Space::Global || copy.to == Space::Fixpipe)) {
        return copy.to == Space::Global ? Pipe::Mte3 : Pipe::Fix;
    }
    fault("bad-argument", site, "no such copy leads from %s to %s; LoadData fills L0A and L0B, and Fixpipe empties L0C",
          nameOf(copy.from), nameOf(copy.to));
}

inline void copyBlocks(const BlockCopy& copy, Site site) {
    const bool isOurs = copy.from == Space::Ub ? !onCube() : onCube() || copy.isForTscm;
    if (!isOurs || copy.count == 0 || copy.length == 0) {
        return;
    }
    const Pipe pipe = pipeOf(copy, site);
    expectIn(copy.from, copy.src, kBlockBytes, "the source", site);
    expectIn(copy.to, copy.dst,
             copy.to == Space::Bias      ? 64
             : copy.to == Space::Fixpipe ? 128
                                         : kBlockBytes,
             "the destination", site);
    const uint64_t bytes = uint64_t{copy.length} * copy.unit;
    for (uint64_t burst = 0; burst < copy.count; ++burst) {
        const auto* from = static_cast<const uint8_t*>(copy.src) + burst * (bytes + copy.srcGap * kBlockBytes);
        auto* to = static_cast<uint8_t*>(copy.dst) + burst * (bytes + copy.dstGap * copy.unit);
        readIn(copy.from, from, bytes, pipe, site);
        __builtin_memcpy(writeIn(copy.to, to, bytes, pipe, site), from, bytes);
    }
}

inline void copyTensors(const TensorCopy& copy, Site site) {
    const Space to = spaceAt(copy.to), from = spaceAt(copy.from);
    const uint32_t unit = burstUnit(to, copy.is950);
    if (from == Space::L1 && (to == Space::Ub || (copy.is950 && to == Space::Global)) && onCube()) {
        fault("bad-argument", site, "on this SoC DataCopy does not lead from L1 to %s", nameOf(to));
    }
    const uint32_t length = copy.isCounted ? copy.length / (unit / kBlockBytes) : copy.length;
    copyBlocks(
        {to, copy.dst, from, copy.src, copy.count, length, copy.srcGap, copy.dstGap, unit, copy.to == TPosition::TSCM},
        site);
}

}  // namespace routine

using routine::copyBlocks;

template <class T>
[[gnu::always_inline]] inline TPosition positionOf(const AscendC::LocalTensor<T>& tensor) {
    return static_cast<TPosition>(tensor.GetPosition());
}

template <class T>
[[gnu::always_inline]] constexpr TPosition positionOf(const AscendC::GlobalTensor<T>&) {
    return TPosition::GM;
}

// A bit for each position in a memory of the cube.
constexpr uint32_t kCubesPositions = [] {
    uint32_t bits = 0;
    for (int position = 1; position < static_cast<int>(TPosition::MAX); ++position) {
        bits |= (spaceAt(static_cast<TPosition>(position)) != Space::Ub) << position;
    }
    return bits;
}();

}  // namespace ascbuild::cube

// Opens a DataCopy, and ends it if an operand is in a memory of the cube. The numpy backend has none of those.
#ifdef ASCBUILD_INTERPRETED
#define ASCBUILD_CUBE_COPY(...)
#else
#define ASCBUILD_CUBE_COPY(...)                                                                                  \
    using namespace ::ascbuild::cube;                                                                            \
    if (const TPosition to = positionOf(dst), from = positionOf(src);                                            \
        kCubesPositions & (1 << static_cast<int>(to) | 1 << static_cast<int>(from))) {                           \
        return ASCBUILD_ROUTINE(copyTensors)({to, bytesOf(dst), from, bytesOf(src), kIs950, __VA_ARGS__}, site); \
    }
#endif
