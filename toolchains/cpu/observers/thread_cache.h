// SIMT threads reach global memory through a cache, which takes the UB that tiling has not claimed.
#pragma once

#include "../runtime/launch.h"

namespace ascbuild::sim {

class ThreadCache final : public Observer {
public:
    // `claimedBytes` is zero if tiling has not said.
    ThreadCache(Launch& launch, uint32_t leastCacheBytes, uint32_t claimedBytes)
        : launch_(launch),
          leastCacheBytes_(leastCacheBytes),
          mostBytes_(launch.task.kind->memoryBytes[indexOf(Space::Ub)] - leastCacheBytes),
          claimedBytes_(claimedBytes),
          limit_(claimedBytes ? smaller(claimedBytes, mostBytes_) : mostBytes_) {}

    void onThreads(const Core& core) override {
        if (std::exchange(hasThreads_, true)) {
            return;
        }
        if (claimedBytes_ > mostBytes_) {
            const char* const message = launch_.keep(
                formatted("tiling claims %u bytes of UB, but SIMT threads need %u for their data cache, and the device "
                          "refuses the launch; give SetLocalMemorySize at most %u",
                          claimedBytes_, leastCacheBytes_, mostBytes_));
            launch_.report({"simt-cache", message, launch_.coreIndex(), {}, launch_.trailHere(core.threadsStart)});
        } else if (overrun_.kind) {
            launch_.report(overrun_);
        }
    }

    // Our schedulers lay out UB otherwise than the device's, so what they use says nothing. Nor do a grid's
    // arrays, whose sizes declared_arrays.h checks.
    void onLocalAccess(const Core& core, const Memory& memory, const Access& access) override {
        if (access.end() > memory.start + limit_ && access.writes() && memory.space == Space::Ub && !overrun_.kind &&
            core.caller.line == 0 && !core.isOfGrid && isUnclaimed(core, access.end() - memory.start)) {
            noteOverrun(memory, access);
        }
    }

private:
    // Tiling claims what follows the declared arrays.
    bool isUnclaimed(const Core& core, size_t end) const {
        return end > mostBytes_ ||
               (end > limit_ + core.arraysBelow && (core.arraysFrom == 0 || end <= core.arraysFrom));
    }

    // It is a fault only in a launch that starts threads, before or after.
    __attribute__((noinline)) void noteOverrun(const Memory& ub, const Access& access) {
        const char* const message = launch_.keep(
            limit_ == mostBytes_
                ? formatted("this writes up to byte %td of UB, and beyond %u lies the data cache of SIMT threads; use "
                            "smaller buffers",
                            access.end() - ub.start, limit_)
                : formatted("this writes up to byte %td of UB, but tiling claims only %u, and the data cache of SIMT "
                            "threads may take the rest; give SetLocalMemorySize all that the kernel uses",
                            access.end() - ub.start, limit_));
        overrun_ = {"simt-cache", message, launch_.coreIndex(), ub.spot(access.end() - 1),
                    launch_.trailHere(access.site)};
        if (hasThreads_ && claimedBytes_ <= mostBytes_) {
            launch_.report(overrun_);
        }
    }

    Launch& launch_;
    const uint32_t leastCacheBytes_, mostBytes_, claimedBytes_, limit_;
    bool hasThreads_ = false;
    // The first write past `limit_`.
    Finding overrun_{nullptr};
};

}  // namespace ascbuild::sim
