// Cycle counters, and marks for the toolkit's profilers. A CPU run has neither cycles nor a profiler.
#pragma once

#include <ascbuild/kernel/classic/debug.h>
#include <ascbuild/kernel/classic/ordering.h>

namespace ascbuild::classic {

// It advances, so that a wait for it ends, and is the same in every run, so that no replay differs for it.
inline uint64_t readCounter(Site site) {
    struct Counter {
        uint64_t reads;
    };
    const uint64_t reads = ++coreState<Counter>().reads;
    if (reads == 1) {
        warn("not-timed",
             "a CPU run has no cycles, so this counter only counts how often it is read; time the kernel on a device",
             site);
    }
    return reads;
}

}  // namespace ascbuild::classic

#ifdef ASCBUILD_PROGRAM
// A program's host code has the C library's clock, of the same name.
extern "C" {
long ascbuild_host_clock() noexcept __asm__("clock");
long clock() noexcept __asm__("ascbuild_clock");
__attribute__((used)) inline long ascbuild_clock() noexcept {
    return ascbuild::isOnCore() ? ascbuild::classic::readCounter(ascbuild::Site::here()) : ascbuild_host_clock();
}
}
#else
template <int = 0>
uint64_t clock(ascbuild::Site site = ascbuild::Site::here()) {
    return ascbuild::classic::readCounter(site);
}
#endif

namespace AscendC {

inline int64_t GetSystemCycle(ascbuild::Site site = ascbuild::Site::here()) {
    return ascbuild::classic::readCounter(site);
}

inline void PrintTimeStamp([[maybe_unused]] uint32_t label,
                           [[maybe_unused]] ascbuild::Site site = ascbuild::Site::here()) {
#ifdef ASCENDC_TIME_STAMP_ON
    AscendC::printf("descId is %u, timeStamp is %d.\n", label, GetSystemCycle(site));
#endif
}

inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

#if __NPU_ARCH__ == 3510
template <int cycles = 1>
void Nop() {}

template <pipe_t pipe>
void MarkStamp(uint16_t index, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(MarkStamp, any)
}
template <pipe_t pipe, uint16_t index>
void MarkStamp(ascbuild::Site site = ascbuild::Site::here()) {
    MarkStamp<pipe>(index, site);
}
#endif

}  // namespace AscendC

inline void asc_time_stamp(uint32_t label, ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::PrintTimeStamp(label, site);
}
inline void asc_prof_start() { AscendC::MetricsProfStart(); }
inline void asc_prof_stop() { AscendC::MetricsProfStop(); }

#if __NPU_ARCH__ == 3510
template <pipe_t pipe = PIPE_S>
void asc_mark_stamp(uint16_t index, ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::MarkStamp<pipe>(index, site);
}
template <pipe_t pipe = PIPE_S, uint16_t index>
void asc_mark_stamp(ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::MarkStamp<pipe>(index, site);
}
#endif

#define TRACE_START(...)
#define TRACE_STOP(...)
