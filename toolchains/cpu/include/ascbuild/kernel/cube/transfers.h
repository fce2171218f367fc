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

}  // namespace routine

inline void copyBlocks(const BlockCopy& copy, Site site) { ASCBUILD_ROUTINE(copyBlocks)(copy, site); }

using AscendC::TPosition;

template <class T>
TPosition positionOf(const AscendC::LocalTensor<T>& tensor) {
    return static_cast<TPosition>(tensor.GetPosition());
}

template <class T>
constexpr TPosition positionOf(const AscendC::GlobalTensor<T>&) {
    return TPosition::GM;
}

inline bool isCubes(TPosition position) { return spaceAt(position) != Space::Ub && position != TPosition::GM; }

// A DataCopy of tensors. If it `isCounted`, its length is in blocks whatever the destination.
[[gnu::noinline]] inline void copyTensors(TPosition to, void* dst, TPosition from, const void* src, uint32_t count,
                                          uint32_t length, uint32_t srcGap, uint32_t dstGap, bool isCounted,
                                          Site site) {
    const Space target = spaceAt(to), source = spaceAt(from);
    const uint32_t unit = burstUnit(target, kIs950);
    if (source == Space::L1 && (target == Space::Ub || (kIs950 && target == Space::Global)) && onCube()) {
        fault("bad-argument", site, "on this SoC DataCopy does not lead from L1 to %s", nameOf(target));
    }
    copyBlocks({target, dst, source, src, count, isCounted ? length / (unit / kBlockBytes) : length, srcGap, dstGap,
                unit, to == TPosition::TSCM},
               site);
}

}  // namespace ascbuild::cube

// Opens a DataCopy, and ends it if an operand is in a memory of the cube. The numpy backend has none of those.
#ifdef ASCBUILD_INTERPRETED
#define ASCBUILD_CUBE_COPY(...)
#else
#define ASCBUILD_CUBE_COPY(...)                                                                                        \
    namespace cube = ::ascbuild::cube;                                                                                 \
    if (cube::isCubes(cube::positionOf(dst)) || cube::isCubes(cube::positionOf(src))) {                                \
        return cube::copyTensors(cube::positionOf(dst), cube::bytesOf(dst), cube::positionOf(src), cube::bytesOf(src), \
                                 __VA_ARGS__, site);                                                                   \
    }
#endif
