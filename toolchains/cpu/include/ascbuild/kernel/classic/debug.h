// Printing and assertions.
#pragma once

#include <ascbuild/kernel/core.h>
#include <ascbuild/kernel/instructions.h>

extern "C" int printf(const char*, ...);

namespace AscendC {

// As a template this never ties with the C library's: it wins when there are values, and loses when there are none.
template <class... Values>
void printf(const char* format, Values... values) {
    ::printf(format, static_cast<ascbuild::Wide<Values>>(values)...);
}

template <class... Values>
void PRINTF(const char* format, Values... values) {
    AscendC::printf(format, values...);
}

[[noreturn]] inline void Trap(ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::fault("trap", site, "%s", "the kernel called Trap");
}

}  // namespace AscendC

namespace ascbuild::classic {

inline void check(bool holds, const char* condition, Site site = Site::here()) {
    if (!holds) {
        fault("assertion", site, "assertion failed: %s", condition);
    }
}

}  // namespace ascbuild::classic

#define ascendc_assert(condition, ...) ::ascbuild::classic::check(static_cast<bool>(condition), #condition)
#ifndef assert
#define assert ascendc_assert
#endif
// A release build for the device drops these three. We check them, as the toolkit's debug build does.
#define ASSERT(...) ::ascbuild::classic::check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__);
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASSERT(condition)
