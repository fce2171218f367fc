// Memory between inaccessible pages, so that a stray raw pointer stops the kernel.
#pragma once

#include <sys/mman.h>

#include "report.h"

namespace ascbuild {

// The block starts `alignment`-aligned, as close to the upper guard as that allows.
inline uint8_t* mapGuarded(size_t bytes, size_t guardBytes, size_t alignment = 512) {
    const size_t usable = alignUp<size_t>(bytes, sysconf(_SC_PAGESIZE));
    void* mapped = mmap(nullptr, usable + 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t* start = static_cast<uint8_t*>(mapped) + guardBytes;
    if (mapped == MAP_FAILED || mprotect(start, usable, PROT_READ | PROT_WRITE) != 0) {
        stop("environment", kNowhere, "cannot allocate %zu bytes: %m", bytes);
    }
    return start + usable - alignUp(bytes, alignment);
}

}  // namespace ascbuild
