// What a launch has to say.
#pragma once

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <string>
#include <vector>

#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild::sim {

constexpr Site kNowhere(nullptr, 0);

__attribute__((format(printf, 1, 2))) inline std::string formatted(const char* format, ...) {
    char text[8192];
    va_list values;
    va_start(values, format);
    std::vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return text;
}

// The places to blame, innermost first and one a line: each a `file:line`, or a `0xOFFSET` into the kernel library.
using Trail = const char*;

inline std::string trailOf(Site site) { return site.line ? formatted("%s:%d\n", site.file, site.line) : ""; }

// Its texts last as long as the launch that has reported it.
struct Finding {
    // A short hyphenated name.
    const char* kind;
    const char* message = "";
    // Negative if no core is to blame.
    int core = -1;
    Spot spot = {};
    Trail trail = "";
    // Leads to the place that the message calls {there}.
    Trail related = "";
    // False for a warning, and for a suspicion that another launch must settle.
    bool isFault = true;
    bool isWarning = false;
    // Then `core` counts among the cube cores. The launch sets this.
    bool isOnCube = false;
};

struct Figure {
    const char* name;
    uint64_t value;
};

struct Report {
    std::vector<Finding> findings;
    // If so, by the last finding.
    bool isStopped = false;
    std::vector<Figure> figures;
};

}  // namespace ascbuild::sim
