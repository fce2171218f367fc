// A thread that waits for another by looking at a flag again and again gives the others a turn, first those of its core
// and then the other cores. Only a watched build (raw_access.h) tells of volatile loads.
#pragma once

#include <ascbuild/kernel/simt/threads.h>

namespace ascbuild::simt {

// What one look adds to the suspicion. Loops that wait for nothing read a volatile value far more often than they
// repeat an atomic call that changes nothing.
enum class Look : uint32_t { Load = 1, Atomic = 64 };
constexpr uint32_t kSuspicionOfSpin = 4096;

struct Lookout {
    const void* address;
    uint64_t value;
    uint32_t thread;
    uint32_t suspicion;
    // The looks elsewhere since the last one at `address`, and how many make it watch another place.
    uint64_t others, patience;
};

// It is about the latest looks only, so it needs no owner.
inline thread_local Lookout lookout;

// How long a block's threads have spun on UB in which nothing changes.
struct Standstill {
    uint64_t checksum;
    uint32_t turns;
};

ASCBUILD_UNWATCHED inline uint64_t checksumOfUb() {
    uint64_t sum = 0;
    const auto* const words = reinterpret_cast<const uint64_t*>(core().ub);
    for (uint32_t i = 0; i < running->ubBytes / sizeof sum; ++i) {
        sum = (sum ^ sum >> 32) * 0x100000001B3 + words[i];
    }
    return sum;
}

// No other core can end a spin on UB.
inline void stopAtStandstill(const Block& block, const void* address, Site site) {
    constexpr uint32_t kTurnsOfEach = 8, kLeastTurns = 1024;
    Standstill& standstill = coreState<Standstill>();
    if (!isInUb(address)) {
        standstill = {};
    } else if (++standstill.turns >= larger(kTurnsOfEach * block.size, kLeastTurns)) {
        const uint64_t checksum = checksumOfUb();
        if (checksum == standstill.checksum && core().isOfGrid) {
            fault("deadlock", site, "thread %u waits for byte %ld of UB to change, and no thread is left to change it",
                  block.current, ubOffset(address));
        } else if (checksum == standstill.checksum) {
            fault("unsupported", site,
                  "threads that run beside the code after their asc_vf_call: thread %u waits for byte %ld of UB to "
                  "change, and no thread is left to change it",
                  block.current, ubOffset(address));
        }
        standstill = {checksum, 0};
    }
}

[[gnu::noinline]] inline void giveWay(const void* address, Site site) {
    Block& block = coreState<Block>();
    if (block.size == 0) {
        running->wait(nullptr, nullptr);
        return;
    }
    stopAtStandstill(block, address, site);
    const uint32_t thread = block.current;
    // Another core's threads overwrite these.
    const dim3 size = blockDim, index = blockIdx;
    block.status[thread] = Status::Spinning;
    running->wait(nullptr, nullptr);
    block.status[thread] = Status::Running;
    blockDim = size;
    blockIdx = index;
    enter(block, thread);
}

// Only a place that has been looked at before is read here, so a bad address faults in the kernel's own access.
ASCBUILD_NATIVE(checks_only)
ASCBUILD_UNWATCHED inline void noteLook(const void* address, uint32_t bytes, Look look, Site site) {
    if (address != lookout.address || threadIdx.x != lookout.thread) {
        // Brent's way to find a cycle of unknown length, since a loop may go round many flags.
        if (threadIdx.x != lookout.thread || ++lookout.others > lookout.patience) {
            lookout = {address, 0, threadIdx.x, 0, 0, threadIdx.x != lookout.thread ? 0 : 2 * lookout.patience + 1};
        }
        return;
    }
    uint64_t value = 0;
    for (uint32_t i = 0; i < bytes; ++i) {
        value = (value << 8 | value >> 56) ^ static_cast<const uint8_t*>(address)[i];
    }
    lookout.suspicion = value == lookout.value ? lookout.suspicion + static_cast<uint32_t>(look) : 0;
    lookout.value = value;
    lookout.others = 0;
    // A program's host code has volatile loads too.
    if (lookout.suspicion >= kSuspicionOfSpin && running != nullptr && running->core != nullptr) {
        lookout = {};
        giveWay(address, site);
    }
}

}  // namespace ascbuild::simt
