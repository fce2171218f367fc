// The simulator's part, for the numpy backend (ascbuild/backends/numpy/cores.py). One core stands for many at once.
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
    static CoreContext core{0, nullptr, Site(nullptr, 0)};
    static Context context;
    keepCoreIndex(&core.index);
    core.ub = ub;
    context.tilingKey = tilingKey;
    context.coreCount = coreCount;
    context.ubBytes = ubBytes;
    context.systemWorkspace = systemWorkspace;
    context.userWorkspace = userWorkspace;
    context.core = &core;
    context.access = ignore;
    context.reserve = ignore;
    context.view = ignore;
    context.order = ignore;
    context.stop = stop;
    context.runTasks = runThreads;
    context.wait = wait;
    running = &context;
}

}  // namespace ascbuild::interpreted
