// The launcher's part, for the numpy backend (ascbuild/backends/numpy/cores.py). One `Core` stands for many at once.
#pragma once

#include <ascbuild/kernel/core.h>

namespace ascbuild::interpreted {

// The backend keeps the indices of the running cores there.
ASCBUILD_NATIVE(keep_core_index) void keepCoreIndex(uint32_t* index);
ASCBUILD_NATIVE(stop) __attribute__((noreturn)) void stop(const char* kind, Spot, Site, const char* format, ...);
ASCBUILD_NATIVE(run_threads) void runThreads(uint32_t count, void (*body)(uint32_t, void*), void* context);
ASCBUILD_REFUSED("waiting for another core, pipe or thread") bool wait(bool (*)(void*), void*);
template <class... Arguments>
ASCBUILD_NATIVE(checks_only)
void ignore(Arguments...);

inline void begin(uint64_t tilingKey, uint32_t coreCount, uint8_t* ub, uint32_t ubBytes, uint8_t* systemWorkspace,
                  uint8_t* userWorkspace) {
    static Core core{0, 0, nullptr, Site(nullptr, 0)};
    static Launch running;
    keepCoreIndex(&core.index);
    core.ub = ub;
    running.tilingKey = tilingKey;
    running.coreCount = coreCount;
    running.ubBytes = ubBytes;
    running.systemWorkspace = systemWorkspace;
    running.userWorkspace = userWorkspace;
    running.core = &core;
    running.access = ignore;
    running.view = ignore;
    running.order = ignore;
    running.stop = stop;
    running.runTasks = runThreads;
    running.wait = wait;
    launch = &running;
}

}  // namespace ascbuild::interpreted
