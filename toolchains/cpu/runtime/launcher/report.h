// What a launch has to say: records in the file `finding`, and figures in the file `stats`.
#pragma once

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <string>
#include <utility>

#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild {

inline Launch state;
inline void* libraryBase;
// Set by a signal handler, whose innermost frame in the kernel is an instruction and not the return from a call.
inline bool interrupted;

// Bytes of global memory that the kernel has read and written.
inline uint64_t bytesRead, bytesWritten;

constexpr Site kNowhere(nullptr, 0);

// The places to blame, innermost first and one a line: each a `file:line`, or a `0xOFFSET` into the kernel library.
using Trail = std::string;

inline Trail trailOf(Site site) { return site.line ? site.file + (":" + std::to_string(site.line)) + "\n" : ""; }

inline Trail trailHere(Site site) {
    Trail trail = trailOf(site);
    void* frames[64];
    const int depth = backtrace(frames, 64);
    bool atInstruction = interrupted;
    for (int i = 0; i < depth; ++i) {
        Dl_info object;
        if (dladdr(frames[i], &object) && object.dli_fbase == libraryBase) {
            const auto offset = static_cast<char*>(frames[i]) - static_cast<char*>(libraryBase);
            char text[24];
            std::snprintf(text, sizeof text, "0x%tx\n", offset - !std::exchange(atInstruction, false));
            trail += text;
        }
    }
    return state.core ? trail + trailOf(state.core->caller) : trail;
}

__attribute__((format(printf, 1, 2))) inline std::string formatted(const char* format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format);
    std::vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return text;
}

inline int runningCore() { return state.core ? static_cast<int>(state.core->index) : -1; }

// Seven fields, each ended by a NUL byte. `related` leads to the place that the message calls {there}.
inline void record(const char* kind, const std::string& message, int core, Spot spot, const Trail& trail,
                   const Trail& related = {}) {
    if (FILE* report = std::fopen("finding", "a")) {
        std::fprintf(report, "%s%c%s%c%d%c%s%c%" PRId64 "%c%s%c%s%c", kind, 0, message.c_str(), 0, core, 0,
                     spot.tensor ? spot.tensor : "", 0, spot.offset, 0, trail.c_str(), 0, related.c_str(), 0);
        std::fclose(report);
    }
}

// `how` the launch ended is `finished`, or `stopped` by its last record.
inline void saveStats(const char* how) {
    if (FILE* stats = std::fopen("stats", "w")) {
        std::fprintf(stats, "%u %" PRIu64 " %" PRIu64 " %s", state.peakUb, bytesRead, bytesWritten, how);
        std::fclose(stats);
    }
}

// Under `run --gdb`, each finding stops the debugger.
inline bool isDebugged;

inline void pauseAt(const char* kind, const char* message) {
    if (isDebugged) {
        std::fflush(stdout);
        std::fprintf(stderr, "%s: %s\n", kind, message);
        raise(SIGTRAP);
    }
}

__attribute__((noreturn, format(printf, 4, 5))) inline void stopAt(const char* kind, Spot spot, Site site,
                                                                   const char* format, ...) {
    char message[1024];
    va_list values;
    va_start(values, format);
    std::vsnprintf(message, sizeof message, format, values);
    va_end(values);
    record(kind, message, runningCore(), spot, trailHere(site));
    saveStats("stopped");
    std::fflush(stdout);
    pauseAt(kind, message);
    _exit(1);
}

template <class... Values>
[[noreturn]] void stop(const char* kind, Site site, const char* format, Values... values) {
    stopAt(kind, Spot{}, site, format, values...);
}

}  // namespace ascbuild
