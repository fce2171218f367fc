// Global variables of which each core has its own. They lie in one section, which the simulator swaps with the cores.
#pragma once

#include <ascbuild/kernel/core.h>

#if defined(ASCBUILD_PROGRAM) || defined(ASCBUILD_INTERPRETED)
#define __BLOCK_LOCAL__ _Pragma("GCC error \"ascbuild does not implement __BLOCK_LOCAL__ in a program or on numpy\"")
#else
#define __BLOCK_LOCAL__ __attribute__((section("ascbuild_core_variables")))

// The linker defines these if there is such a section.
extern "C" __attribute__((weak, visibility("hidden"))) uint8_t __start_ascbuild_core_variables[],
    __stop_ascbuild_core_variables[];

namespace ascbuild {

// Gives them their first values, for a core that is starting.
ASCBUILD_PREBUILT void startCoreVariables() {
    uint8_t* const start = running->variables = __start_ascbuild_core_variables;
    if (const uint32_t bytes = running->variableBytes = __stop_ascbuild_core_variables - start) {
        static const void* const first = __builtin_memcpy(__builtin_malloc(bytes), start, bytes);
        __builtin_memcpy(start, first, bytes);
    }
}

}  // namespace ascbuild
#endif
