// Launching vector functions and SIMT threads, and the barrier between threads.
#pragma once

#include <ascbuild/kernel/memory.h>
#include <ascbuild/kernel/reg/progress.h>
#include <ascbuild/kernel/simt/launch_bounds.h>

struct dim3 {
    uint32_t x, y, z;
    constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

namespace cce {
using ::dim3;
}

// Variables, so that a kernel's own of the same name hide them.
inline thread_local dim3 threadIdx, blockDim, blockIdx, gridDim;
constexpr int32_t warpSize = ascbuild::kWarpThreads;

// For the threads' own bookkeeping, whose loads and stores the checker need not hear of. See raw_access.h.
#ifdef ASCBUILD_WATCHED
#define ASCBUILD_UNWATCHED __attribute__((no_sanitize("thread")))
#else
#define ASCBUILD_UNWATCHED
#endif

namespace ascbuild::simt {

enum class Status : uint8_t { Running, Spinning, AtBarrier, AtWarpCall, Finished };

struct Block {
    uint32_t size;
    uint32_t current;
    uint32_t atBarrier;
    ThreadOrder order;
    // How many times the core has started threads, and how many times they have come to barriers and warp calls.
    uint32_t generation, meetings;
    Status status[kMaxThreads];
};

ASCBUILD_UNWATCHED inline void enter(Block& block, uint32_t thread) {
    block.current = thread;
    pass(Milestone::ThreadTurn, thread);
    threadIdx.x = thread % blockDim.x;
    threadIdx.y = thread / blockDim.x % blockDim.y;
    threadIdx.z = thread / blockDim.x / blockDim.y;
}

// Parks the current thread until something sets it running again. `poll` runs whenever the others have had a turn.
template <class Poll>
[[nodiscard]] ASCBUILD_UNWATCHED bool park(Block& block, Status status, Poll poll) {
    const uint32_t thread = block.current;
    block.status[thread] = status;
    block.meetings += status == Status::AtBarrier;
    const bool released = waitUntil([&]() ASCBUILD_UNWATCHED {
        if (block.status[thread] != Status::Running) {
            poll();
        }
        return block.status[thread] == Status::Running;
    });
    enter(block, thread);
    return released;
}

inline Block& requireThreads(Site site) {
    Block& block = coreState<Block>();
    if (block.size == 0) {
        fault("bad-argument", site, "this call belongs in a SIMT function started by asc_vf_call");
    }
    return block;
}

// Ends the launch, since threads from `first` on that should meet at `site` never all will.
[[noreturn]] inline void abandonBarrier(const Block& block, uint32_t first, uint32_t size, uint32_t arrived,
                                        Site site) {
    uint32_t returned = 0;
    for (uint32_t thread = first; thread < first + size; ++thread) {
        returned += block.status[thread] == Status::Finished;
    }
    fault("deadlock", site, "only %u of %u threads reach this barrier; every thread must%s", arrived, size,
          returned != 0 ? ", so skip a thread's work with an `if` and not with a `return`" : "");
}

// The thread that runs after `turn` others.
ASCBUILD_NATIVE(checks_only)
ASCBUILD_UNWATCHED inline uint32_t threadAt(uint32_t turn, const Block& block) {
    if (block.order != ThreadOrder::WarpsDescending) {
        return block.order == ThreadOrder::Ascending ? turn : block.size - 1 - turn;
    }
    const uint32_t mirrored = block.size - 1 - turn, first = mirrored - mirrored % warpSize;
    return smaller<uint32_t>(first + warpSize, block.size) - 1 - mirrored % warpSize;
}

// The thread that ran first opens it, so that they all go on in their old order, which a replay can reverse.
ASCBUILD_NATIVE(barrier) ASCBUILD_UNWATCHED inline void barrier(Site site) {
    Block& block = requireThreads(site);
    const bool opens = block.current == threadAt(0, block);
    ++block.atBarrier;
    const auto open = [&]() ASCBUILD_UNWATCHED {
        if (opens && block.atBarrier == block.size) {
            block.atBarrier = 0;
            pass(Milestone::ThreadsMeeting);
            __builtin_memset(block.status, static_cast<int>(Status::Running), block.size);
        }
    };
    if (!park(block, Status::AtBarrier, open)) {
        abandonBarrier(block, 0, block.size, block.atBarrier, site);
    }
}

// A launch size with its call site, which cannot follow the kernel's arguments.
struct Threads {
    dim3 size;
    Site site;
    Threads(dim3 size, Site site = Site::here()) : size(size), site(site) {}
    Threads(uint32_t x, uint32_t y = 1, uint32_t z = 1, Site site = Site::here()) : size(x, y, z), site(site) {}
};

// Zero if a side is so long that the product may wrap.
constexpr uint64_t volumeOf(dim3 size) {
    return larger(size.x, larger(size.y, size.z)) >= 1 << 21 ? 0 : uint64_t{size.x} * size.y * size.z;
}

inline void begin(Threads threads, uint32_t bound) {
    const auto [x, y, z] = threads.size;
    const Site site = threads.site;
    const uint64_t count = volumeOf(threads.size);
    ASCBUILD_CONSTRAINTS(asc_vf_call, threads)
    blockIdx = dim3(core().index, 0, 0);
    gridDim = dim3(running->coreCount);
}

ASCBUILD_NATIVE(checks_only)
inline void announceStart(Block& block) { pass(Milestone::ThreadsStart, reinterpret_cast<uintptr_t>(&block.order)); }

template <class Body>
void runEach(Threads threads, Body body) {
    Block& block = coreState<Block>();
    blockDim = threads.size;
    ++block.generation;
    block.size = volumeOf(threads.size);
    __builtin_memset(block.status, static_cast<int>(Status::Running), block.size);
    announceStart(block);
#ifndef ASCBUILD_INTERPRETED
    core().threadsStart = threads.site;
#endif
    runTasks(block.size, [&](uint32_t turn) ASCBUILD_UNWATCHED {
        const uint32_t thread = threadAt(turn, block);
        enter(block, thread);
        body();
        block.status[thread] = Status::Finished;
    });
    pass(Milestone::ThreadsMeeting);
    block.size = 0;
}

template <auto function, class... Arguments>
void run(Threads threads, Arguments&... arguments) {
    begin(threads, launchBoundOf<function>());
    runEach(threads, [&] { function(arguments...); });
}

template <auto function, class... Arguments>
void runOnRegisters(Arguments&... arguments) {
    pass(Milestone::FunctionStart);
    function(arguments...);
    pass(Milestone::FunctionEnd);
}

template <class...>
inline constexpr bool startsWithSize = false;
template <class First, class... Rest>
inline constexpr bool startsWithSize<First, Rest...> = isOneOf<First, dim3, const dim3, dim3&, const dim3&>;

template <int32_t dimension>
uint32_t along(dim3 value) {
    static_assert(dimension >= 0 && dimension < 3, "a dimension is 0, 1 or 2");
    return dimension == 0 ? value.x : dimension == 1 ? value.y : value.z;
}

}  // namespace ascbuild::simt

template <auto function, class... Arguments>
void asc_vf_call(ascbuild::simt::Threads threads, Arguments&&... arguments) {
    ascbuild::simt::run<function>(threads, arguments...);
}

// Without a launch size, the function is a register-level one.
template <auto function, class... Arguments, ascbuild::EnableIf<!ascbuild::simt::startsWithSize<Arguments...>> = 0>
void asc_vf_call(Arguments&&... arguments) {
    ascbuild::simt::runOnRegisters<function>(arguments...);
}

inline void asc_syncthreads(ascbuild::Site site = ascbuild::Site::here()) { ascbuild::simt::barrier(site); }
inline void __syncthreads(ascbuild::Site site = ascbuild::Site::here()) { ascbuild::simt::barrier(site); }
// The device stalls the thread for a few cycles, and there is no time here.
inline void asc_nop() {}

namespace AscendC {

using ::asc_vf_call;

template <auto function, class... Arguments, ascbuild::EnableIf<!ascbuild::simt::startsWithSize<Arguments...>> = 0>
void VF_CALL(Arguments&&... arguments) {
    ascbuild::simt::runOnRegisters<function>(arguments...);
}

namespace Simt {

using Dim3 = dim3;

template <auto function, class... Arguments>
void VF_CALL(ascbuild::simt::Threads threads, Arguments&&... arguments) {
    ascbuild::simt::run<function>(threads, arguments...);
}

template <int32_t dim = 0>
uint32_t GetThreadIdx() {
    return ascbuild::simt::along<dim>(threadIdx);
}

template <int32_t dim = 0>
uint32_t GetThreadNum() {
    return ascbuild::simt::along<dim>(blockDim);
}

inline uint32_t GetBlockIdx() { return ascbuild::core().index; }
inline uint32_t GetBlockNum() { return ascbuild::running->coreCount; }
inline int32_t GetWarpSize() { return warpSize; }
inline void ThreadBarrier(ascbuild::Site site = ascbuild::Site::here()) { ascbuild::simt::barrier(site); }

}  // namespace Simt
}  // namespace AscendC
