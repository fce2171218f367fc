// What the two copy engines do: move rows of bytes between global memory and UB.
#pragma once

#include <ascbuild/kernel/classic/control.h>
#include <ascbuild/kernel/constraints/transfers.h>
#include <ascbuild/kernel/routines.h>

namespace AscendC {

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
    constexpr LoopModeParams() = default;
    constexpr LoopModeParams(uint32_t size1, uint32_t size2, uint64_t src1, uint64_t dst1, uint64_t src2, uint64_t dst2)
        : loop1Size(size1),
          loop2Size(size2),
          loop1SrcStride(src1),
          loop1DstStride(dst1),
          loop2SrcStride(src2),
          loop2DstStride(dst2) {}

    uint32_t loop1Size = 0;
    uint32_t loop2Size = 0;
    uint64_t loop1SrcStride = 0;
    uint64_t loop1DstStride = 0;
    uint64_t loop2SrcStride = 0;
    uint64_t loop2DstStride = 0;
};

}  // namespace AscendC

namespace ascbuild::classic {

struct CopyState {
    static constexpr AscendC::LoopModeParams kOnce{1, 1, 0, 0, 0, 0};
    // By DataCopyMVType.
    ASCBUILD_KNOWN(copies.loops) AscendC::LoopModeParams loops[2] = { kOnce, kOnce };
    // Until a kernel sets it, the value is undefined. All ones is NaN, which shows in a result that depends on it.
    ASCBUILD_KNOWN(copies.pad_value) uint64_t padValue = ~uint64_t { 0 };
    // The size of the value from SetPadValue. Zero if there is none, or a copy with `isPad` has replaced it.
    uint32_t padValueBytes = 0;
};

// Steps are in bytes, from the start of one row to the start of the next.
struct Rows {
    ASCBUILD_KNOWN(rows.count) uint32_t count;
    ASCBUILD_KNOWN(rows.bytes) uint64_t bytes;
    ASCBUILD_KNOWN(rows.source_step) int64_t srcStep;
    ASCBUILD_KNOWN(rows.target_step) int64_t dstStep;
};

// In bytes. A compact copy pads once, after its last row.
struct Padding {
    ASCBUILD_KNOWN(padding.element_bytes) uint32_t elementBytes = 1;
    ASCBUILD_KNOWN(padding.left) uint32_t left = 0;
    ASCBUILD_KNOWN(padding.right) uint32_t right = 0;
    ASCBUILD_KNOWN(padding.is_compact) bool compact = false;
    // Otherwise a row is filled out to a whole block with its own first element.
    ASCBUILD_KNOWN(padding.uses_value) bool usesPadValue = false;
    // Whether the value is the copy's own, and not the one from SetPadValue.
    bool hasOwnValue = false;
};

namespace routine {

// Whether two of the rows that a copy writes in loop mode, each of `bytes`, share a byte. They may interleave.
inline bool rowsOverlap(const AscendC::LoopModeParams& loops, const Rows& rows, int64_t bytes) {
    const int64_t inners = loops.loop1Size, outers = loops.loop2Size, last = int64_t{rows.count} - 1;
    for (int64_t outer = 0; outer < outers && last >= 0; ++outer) {
        for (int64_t inner = outer == 0 ? 1 : 1 - inners; inner < inners; ++inner) {
            // Of the rows of one turn, two lie nearest to the first of a turn that is so far off.
            const int64_t distance = __builtin_labs(outer * loops.loop2DstStride + inner * loops.loop1DstStride);
            const int64_t below = rows.dstStep > 0 ? smaller(distance / rows.dstStep, last) : 0;
            if (distance - below * rows.dstStep < bytes ||
                (below < last && rows.dstStep > 0 && (below + 1) * rows.dstStep - distance < bytes)) {
                return true;
            }
        }
    }
    return false;
}

inline void checkTurns(const AscendC::LoopModeParams& loops, const Rows& rows, int64_t bytes, Site site) {
    if ((loops.loop1Size > 1 || loops.loop2Size > 1) && rows.bytes != 0) {
        ASCBUILD_CONSTRAINTS(SetLoopModePara, copy)
    }
}

// Why the device would not pad with the value that the kernel means, or null.
inline const char* paddingFault(const Padding& padding, const CopyState& state) {
    if (!padding.usesPadValue) {
        return nullptr;
    }
    if (!padding.hasOwnValue && state.padValueBytes < padding.elementBytes && state.padValueBytes < 4) {
        return "without isPad, DataCopyPad pads with undefined bytes; set isPad, or call SetPadValue with a value of "
               "the tensor's dtype";
    }
    // The register holds 32 bits, which fill both halves of a wider element.
    if (padding.elementBytes == 8 && state.padValue >> 32 != static_cast<uint32_t>(state.padValue)) {
        return "DataCopyPad pads 64-bit elements only with 0; write another value with Duplicate";
    }
    return nullptr;
}

template <class Copy>
void forEachRow(const AscendC::LoopModeParams& loops, void* dst, const void* src, const Rows& rows, Copy copy) {
    for (uint32_t outer = 0; outer < loops.loop2Size && rows.bytes != 0; ++outer) {
        for (uint32_t inner = 0; inner < loops.loop1Size; ++inner) {
            auto* to = static_cast<uint8_t*>(dst) + outer * loops.loop2DstStride + inner * loops.loop1DstStride;
            auto* from = static_cast<const uint8_t*>(src) + outer * loops.loop2SrcStride + inner * loops.loop1SrcStride;
            for (uint32_t row = 0; row < rows.count; ++row) {
                copy(to + row * rows.dstStep, from + row * rows.srcStep, row);
            }
        }
    }
}

ASCBUILD_NATIVE(copy_in)
inline void copyIn(void* dst, const void* src, const Rows& rows, const Padding& padding, const CopyState& state,
                   Site site) {
    // A cube core has no UB, and only it fills L1.
    const Space space = spaceOf(dst) == Space::L1 ? Space::L1 : Space::Ub;
    if (onCube() != (space == Space::L1)) {
        return;
    }
    const auto* padValue = reinterpret_cast<const uint8_t*>(&state.padValue);
    const auto& loops = state.loops[static_cast<int>(AscendC::DataCopyMVType::OUT_TO_UB)];
    checkTurns(loops, rows, padding.left + rows.bytes + padding.right, site);
    const char* const why = paddingFault(padding, state);
    uint8_t* spoiledEnd = static_cast<uint8_t*>(dst);
    forEachRow(loops, dst, src, rows, [&](uint8_t* to, const uint8_t* from, uint32_t row) {
        if (row == 0) {
            alignedIn(space, to, kBlockBytes, site);
        }
        const uint64_t end = padding.left + rows.bytes;
        const bool pads = !padding.compact || row + 1 == rows.count;
        const uint64_t lead = reinterpret_cast<uintptr_t>(to) % kBlockBytes;
        const uint64_t padded = pads ? alignUp(lead + end + padding.right, kBlockBytes) - lead : end;
        readGlobal(from, rows.bytes, Pipe::Mte2, site);
        writeIn(space, to, padded, Pipe::Mte2, site);
        __builtin_memcpy(to + padding.left, from, rows.bytes);
        const uint8_t* filler = padding.usesPadValue ? padValue : to;
        for (uint64_t i = 0; i < padding.left; ++i) {
            to[i] = filler[i % padding.elementBytes];
        }
        for (uint64_t i = end; i < padded; ++i) {
            to[i] = filler[i % padding.elementBytes];
        }
        if (why && padded > rows.bytes) {
            leave(to, padding.left, Left::Spoiled, why, site);
            leave(to + end, padded - end, Left::Spoiled, why, site);
            spoiledEnd = larger(spoiledEnd, to + padded);
        }
    });
    // The checker remembers only the latest few stretches, so one must stand for all rows.
    if (why && spoiledEnd != dst) {
        leave(static_cast<uint8_t*>(dst), spoiledEnd - static_cast<uint8_t*>(dst), Left::Skipped, why, site);
    }
}

// The register gives the type, whatever the tensors hold.
inline void storeGlobal(uint8_t* dst, const uint8_t* src, uint64_t bytes, const Control& control, Pipe pipe,
                        Site site) {
    const uint64_t type = control.get(Control::AtomicType, 3);
    if (type == 0) {
        __builtin_memcpy(writeGlobal(dst, bytes, pipe, site), src, bytes);
    } else if (control.combiner) {
        control.combiner(updateGlobal(dst, bytes, pipe, site), src, bytes);
    } else {
        fault("bad-argument", site, "CTRL[8:6] is %lu, which names no atomic dtype", type);
    }
}

inline void copyOut(void* dst, const void* src, const Rows& rows, const CopyState& state, const Control& control,
                    Site site) {
    const auto& loops = state.loops[static_cast<int>(AscendC::DataCopyMVType::UB_TO_OUT)];
    // Atomic updates may come in any order.
    if (control.get(Control::AtomicType, 3) == 0) {
        checkTurns(loops, rows, rows.bytes, site);
    }
    forEachRow(loops, dst, src, rows, [&](uint8_t* to, const uint8_t* from, uint32_t row) {
        readUb(row == 0 ? aligned(from, site) : from, rows.bytes, Pipe::Mte3, site);
        storeGlobal(to, from, rows.bytes, control, Pipe::Mte3, site);
    });
}

}  // namespace routine

[[gnu::noinline]] inline void copyIn(void* dst, const void* src, const Rows& rows, const Padding& padding, Site site) {
    ASCBUILD_ROUTINE(copyIn)(dst, src, rows, padding, coreState<CopyState>(), site);
}

[[gnu::noinline]] inline void copyOut(void* dst, const void* src, const Rows& rows, Site site) {
    if (!onCube()) {
        ASCBUILD_ROUTINE(copyOut)(dst, src, rows, coreState<CopyState>(), control(), site);
    }
}

// The device copies from the first block on, so it overwrites a source that lies just below before it has read it.
ASCBUILD_NATIVE(checks_only)
inline void spoilOvertaken(uint8_t* to, const uint8_t* from, uint64_t bytes, Site site) {
    if (from < to && to < from + bytes) {
        leave(to + (to - from), bytes - (to - from), Left::Spoiled,
              "this DataCopy overwrites its source before it has read it; copy to a separate buffer", site);
    }
}

// The vector unit does copies within UB.
inline void copyWithin(void* dst, const void* src, const Rows& rows, Site site) {
    for (uint32_t row = 0; row < rows.count && rows.bytes != 0; ++row) {
        auto* from = aligned(static_cast<const uint8_t*>(src) + row * rows.srcStep, site);
        auto* to = aligned(static_cast<uint8_t*>(dst) + row * rows.dstStep, site);
        readUb(from, rows.bytes, Pipe::Vector, site);
        __builtin_memmove(writeUb(to, rows.bytes, Pipe::Vector, site), from, rows.bytes);
        spoilOvertaken(to, from, rows.bytes, site);
    }
}

constexpr bool isMovable(uint32_t elementBytes) {
    return elementBytes <= 8 && (elementBytes & (elementBytes - 1)) == 0;
}

inline void checkElements(uint32_t elementBytes, Site site) { ASCBUILD_CONSTRAINTS(DataCopy, elements) }

}  // namespace ascbuild::classic
