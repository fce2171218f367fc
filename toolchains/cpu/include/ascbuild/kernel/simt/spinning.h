// A thread that waits for another by looking at a flag again and again gives the others a turn, first those of its core
// and then the other cores. Only a watched build (raw_access.h) tells of volatile loads.
#pragma once

#include <ascbuild/kernel/simt/warp.h>

namespace ascbuild::simt {

// What one look adds to the suspicion. Loops that wait for nothing read a volatile value far more often than they
// repeat an atomic call that changes nothing.
enum class Look : uint32_t { Load = 1, Atomic = 64 };
constexpr uint32_t kSuspicionOfSpin = 4096;

// What one thread has looked at lately.
struct Lookout {
    const void* address;
    uint64_t value;
    // Of the threads that it is about: see Block.
    uint32_t generation;
    uint32_t suspicion;
    // The looks elsewhere since the last one at `address`, and how many make it watch another place.
    uint32_t others, patience;
};

struct Lookouts {
    // The last is for a core's scalar code.
    Lookout all[kMaxThreads + 1];
};

// How each thread stood when it last gave way.
struct Standstills {
    struct {
        uint64_t digest, moves;
        uint32_t repeats;
    } all[kMaxThreads];
};

// Grows whenever a thread that gave way does more, in its next turn, than come back to where it was.
struct Moves {
    uint64_t count;
};

// Of the frames from there up, which hold all of a thread's variables once giveWay has saved its registers.
ASCBUILD_UNWATCHED inline uint64_t digestOfStack(const void* innermost) {
    uint64_t digest = 0;
    const void* const end = running->stackEnd();
    for (auto* word = static_cast<const uint64_t*>(innermost); word < end; ++word) {
        digest = (digest ^ digest >> 32) * 0x100000001B3 + *word;
    }
    return digest;
}

// Other cores cannot end a spin on UB, and in a grid they have nothing but threads either.
[[gnu::noinline]] inline void stopAtStandstill(const void* address, Site site) {
    constexpr uint32_t kMostRepeats = 3;
    const Block& block = coreState<Block>();
    auto& last = coreState<Standstills>().all[block.current];
    uint64_t& moves = launchState<Moves>().count;
    const uint64_t digest = digestOfStack(__builtin_dwarf_cfa()) + block.meetings + block.generation;
    moves += digest == last.digest ? -1 : 1;
    last = {digest, moves, digest == last.digest && moves == last.moves ? last.repeats + 1 : 0};
    if (last.repeats >= kMostRepeats && core().isOfGrid) {
        fault("deadlock", site,
              "thread %u waits for a value that no running thread is left to change; does a flag or lock lack its "
              "first value?",
              block.current);
    } else if (last.repeats >= kMostRepeats && isInUb(address)) {
        fault("unsupported", site,
              "threads that run beside the code after their asc_vf_call: thread %u waits for a value in UB that no "
              "thread is left to change",
              block.current);
    }
}

[[gnu::noinline]] inline void giveWay(const void* address, Site site) {
    __builtin_unwind_init();
    Block& block = coreState<Block>();
    if (block.size == 0) {
        running->wait(nullptr, nullptr);
        return;
    }
    stopAtStandstill(address, site);
    const uint32_t thread = block.current;
    // Another core's threads overwrite these.
    const dim3 size = blockDim, index = blockIdx;
    block.status[thread] = Status::Spinning;
    running->wait(nullptr, nullptr);
    ++launchState<Moves>().count;
    block.status[thread] = Status::Running;
    blockDim = size;
    blockIdx = index;
    enter(block, thread);
}

// Only a place that has been looked at before is read here, so a bad address faults in the kernel's own access.
ASCBUILD_NATIVE(checks_only)
ASCBUILD_UNWATCHED inline void noteLook(const void* address, uint32_t bytes, Look look, Site site) {
    const Block& block = coreState<Block>();
    Lookout& own = coreState<Lookouts>().all[block.size != 0 ? block.current : kMaxThreads];
    if (own.generation != block.generation) {
        own = {address, 0, block.generation, 0, 0, 0};
    } else if (address != own.address) {
        // Brent's way to find a cycle of unknown length, since a loop may go round many flags.
        if (++own.others > own.patience) {
            own = {address, 0, block.generation, 0, 0, 2 * own.patience + 1};
        }
    } else {
        uint64_t value = 0;
        for (uint32_t i = 0; i < bytes; ++i) {
            value = (value << 8 | value >> 56) ^ static_cast<const uint8_t*>(address)[i];
        }
        own.suspicion = value == own.value ? own.suspicion + static_cast<uint32_t>(look) : 0;
        own.value = value;
        own.others = 0;
        if (own.suspicion >= kSuspicionOfSpin) {
            // Having given way once, it needs little more to do so again.
            own.suspicion = kSuspicionOfSpin - static_cast<uint32_t>(Look::Atomic);
            giveWay(address, site);
        }
    }
}

// The lanes of a warp that share UB through volatile pointers rely on keeping step, so each such access waits for the
// others. Only a program does so, since an operator's replays run its other build, which must give the same results.
ASCBUILD_UNWATCHED inline void noteVolatile(Use use, const void* address, uint32_t bytes, const void* instruction) {
    // A program's host code has volatile accesses too.
    if (running == nullptr || running->core == nullptr) {
        return;
    }
#ifdef ASCBUILD_PROGRAM
    if (isInUb(address) && coreState<Block>().size != 0) {
        meetLanes(0, 0, Site::ofCode(instruction));
    }
#endif
    if (use == Use::Read) {
        noteLook(address, bytes, Look::Load, Site::ofCode(instruction));
    }
    if (running->rawAccess != nullptr) {
        running->rawAccess(use, address, bytes, instruction);
    }
}

}  // namespace ascbuild::simt
