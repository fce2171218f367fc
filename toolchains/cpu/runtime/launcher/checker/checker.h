// The launch's hooks. Bounds and figures always apply; the other checks only once `start` has been called.
#pragma once

#include "global.h"

namespace ascbuild::checker {

inline bool isOn;
// While SIMT threads run, every access is the vector pipe's.
inline bool inThreads;
inline CoreChecker* cores[kMaxSlots];
inline std::deque<RegionChecker> regionCheckers;

inline CoreChecker& running() { return *cores[state.core->slot]; }

inline void start() {
    isOn = true;
    for (const Region& region : regions) {
        regionCheckers.emplace_back(region);
    }
}

inline void startCore() {
    if (isOn) {
        CoreChecker*& core = cores[state.core->slot];
        core = core ? core : new CoreChecker(state.core->ub);
        core->start();
    }
}

inline void finishCore() {
    if (isOn) {
        running().pipes.finish();
    }
}

inline void finish() {
    for (const RegionChecker& region : regionCheckers) {
        region.finish();
    }
}

// The access that was announced last, which the compiler's hook is about to announce again.
inline const void* announced;

inline void onAccess(Space space, Use use, Pipe pipe, const void* address, uint64_t bytes, Site site) {
    const Access access{use, inThreads ? Pipe::Vector : pipe, static_cast<const uint8_t*>(address), bytes, site};
    announced = site.line != 0 && use != Use::Atomic ? address : nullptr;
    if (bytes == 0) {
        return;
    }
    if (space == Space::Ub) {
        requireInUb(access);
        if (access.writes()) {
            state.peakUb = std::max<uint32_t>(state.peakUb, access.end() - state.core->ub);
        }
        if (isOn) {
            running().access(access, placeOf(site));
        }
    } else {
        const Region& region = requireInRegion(access);
        (access.writes() ? bytesWritten : bytesRead) += bytes;
        if (isOn) {
            regionCheckers[&region - regions.data()].access(access, placeOf(site), running());
        }
    }
}

// Most of these are to the stack and to the library's own variables.
inline void onRawAccess(Use use, const void* address, uint64_t bytes, const void* instruction) {
    const auto* byte = static_cast<const uint8_t*>(address);
    const bool isUb = isNearUb(byte);
    if (!isUb &&
        std::none_of(regions.begin(), regions.end(), [=](const Region& region) { return region.isNear(byte); })) {
        return;
    }
    if (std::exchange(announced, nullptr) != address) {
        onAccess(isUb ? Space::Ub : Space::Global, use, Pipe::Vector, address, bytes, Site::ofCode(instruction));
    }
}

inline void onView(const void* address, const Extent& extent) {
    if (isOn && state.core) {
        running().buffers.view(static_cast<const uint8_t*>(address), extent);
    }
}

inline void onOrder(Ordering ordering, Pipe from, Pipe to, Clock* signal, Site site) {
    if (isOn && state.core) {
        running().phase += ordering == Ordering::Meet;
        running().pipes.order(ordering, from, to, signal, site);
    }
}

// Whether the kernel can go on after a signal at `address`.
inline bool excuses(const uint8_t* address) {
    return state.core && std::any_of(regionCheckers.begin(), regionCheckers.end(),
                                     [=](RegionChecker& region) { return region.excuse(address); });
}

}  // namespace ascbuild::checker
