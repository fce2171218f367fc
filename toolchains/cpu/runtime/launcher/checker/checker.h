// The launch's hooks. Bounds and figures always apply; the other checks only once `start` has been called.
#pragma once

#include "global.h"

namespace ascbuild::checker {

inline bool isOn;
// While SIMT threads run, every access is the vector pipe's.
inline bool inThreads;
inline CoreChecker* cores[kMaxSlots];
inline std::vector<RegionChecker*> regionCheckers;

inline CoreChecker& running() { return *cores[state.core->slot]; }

inline void start() {
    isOn = true;
    for (const Region& region : regions) {
        regionCheckers.push_back(new RegionChecker(region));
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
    for (const RegionChecker* region : regionCheckers) {
        region->finish();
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
        // The threads of one core share state that no other core may use meanwhile.
        if (region.role != Role::Input && !inThreads) {
            polling().notice(access);
        }
        (access.writes() ? bytesWritten : bytesRead) += bytes;
        if (isOn) {
            regionCheckers[&region - regions.data()]->access(access, placeOf(site), running());
        }
    }
}

// A SIMT kernel comes here for every element, so this takes the shortest way that it can.
inline void onRawAccess(Use use, const void* address, uint64_t bytes, const void* instruction) {
    const Access access{use, Pipe::Vector, static_cast<const uint8_t*>(address), bytes, Site::ofCode(instruction)};
    const auto isNear = [&](const Region& region) { return region.isNear(access.address); };
    const auto region = std::find_if(regions.begin(), regions.end(), isNear);
    const bool isGlobal = region != regions.end();
    // The rest are to the stack and to the library's own variables.
    if ((!isGlobal && !isNearUb(access.address)) || std::exchange(announced, nullptr) == address) {
        return;
    }
    if (!isGlobal || access.address < region->start || access.end() > region->start + region->bytes) {
        return onAccess(isGlobal ? Space::Global : Space::Ub, use, Pipe::Vector, address, bytes, access.site);
    }
    (access.writes() ? bytesWritten : bytesRead) += bytes;
    if (access.writes() || region->role != Role::Input) {
        RegionChecker& checker = *regionCheckers[region - regions.begin()];
        Place& place = placeOf(access.site);
        if (!access.writes() || !checker.extendsOwnWrites(access, place, running())) {
            checker.access(access, place, running());
        }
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
                                     [=](RegionChecker* region) { return region->excuse(address); });
}

}  // namespace ascbuild::checker
