// How a launch ends badly: one record in the file `finding`, its fields each ended by a NUL byte.
#pragma once

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <utility>

#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild {

inline Launch state;
inline void* libraryBase;

// Fields: kind, message, core, then a `file:line` or a `0xOFFSET` into the kernel library for each place to blame.
__attribute__((noreturn, format(printf, 3, 4))) inline void stop(const char* kind, Site site, const char* format, ...) {
    if (FILE* report = std::fopen("finding", "w")) {
        std::fprintf(report, "%s%c", kind, 0);
        va_list values;
        va_start(values, format);
        std::vfprintf(report, format, values);
        va_end(values);
        std::fprintf(report, "%c%d%c", 0, state.core ? static_cast<int>(state.core->index) : -1, 0);
        if (site.file) {
            std::fprintf(report, "%s:%d%c", site.file, site.line, 0);
        }
        void* frames[64];
        const int depth = backtrace(frames, 64);
        // A signal's frame holds the faulting instruction; every other holds the instruction after a call.
        bool atInstruction = !site.file;
        for (int i = 0; i < depth; ++i) {
            Dl_info object;
            if (dladdr(frames[i], &object) && object.dli_fbase == libraryBase) {
                const auto offset = static_cast<char*>(frames[i]) - static_cast<char*>(libraryBase);
                std::fprintf(report, "0x%tx%c", offset - !std::exchange(atInstruction, false), 0);
            }
        }
        if (state.core && state.core->caller.file) {
            std::fprintf(report, "%s:%d%c", state.core->caller.file, state.core->caller.line, 0);
        }
        std::fclose(report);
    }
    std::fflush(stdout);
    _exit(1);
}

constexpr Site kNowhere(nullptr, 0);

}  // namespace ascbuild
