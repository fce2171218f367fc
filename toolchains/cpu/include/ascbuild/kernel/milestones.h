// The steps of vector functions and SIMT threads that decide in what order their accesses take effect.
#pragma once

#include <ascbuild/common/traits.h>

namespace ascbuild {

constexpr uint32_t kWarpThreads = 32, kMaxThreads = 2048;

// A comment says what the value that goes with one is, if any.
enum class Milestone : uint8_t {
    FunctionStart,
    FunctionEnd,
    // The vector register of the latest transfer has gone out of scope. None outlives its vector function, so this is
    // the only sign that one which was called directly may have ended.
    RegisterEnd,
    // The address of a `RegisterTransfer`. Its accesses follow, from the same site.
    RegisterLoad,
    RegisterStore,
    // The bits of `Barred`.
    MemoryBarrier,

    // The address of a `ThreadOrder`, which an observer may change.
    ThreadsStart,
    // The number of the thread that now has its turn.
    ThreadTurn,
    ThreadFence,
    // The `tileNumber` of the warp whose threads have met at a warp call, or of a larger tile's at its barrier.
    WarpMeeting,
    // All threads have reached a barrier, or have returned.
    ThreadsMeeting,
};

struct RegisterTransfer {
    enum class Of : uint8_t {
        // A mask, or what an unaligned store has held back.
        Other,
        Vector,
        // A vector register that gets the bytes just as they lie in UB.
        VerbatimVector,
    };

    const void* storage;
    Of of;
    // Since the transfer before it, so it may depend on any earlier load.
    bool followsComputation;
};

// Which accesses wait for which earlier ones.
enum Barred : uint64_t { LoadsAfterStores = 1, StoresAfterStores = 2, StoresAfterLoads = 4 };

// Numbers the tiles of every size as a binary tree, in which half of a number is that of the tile around it.
constexpr uint32_t tileNumber(uint32_t thread, uint32_t size) { return (kMaxThreads + thread) / size; }

enum class ThreadOrder : uint8_t { Ascending, WarpsDescending, Descending };

}  // namespace ascbuild
