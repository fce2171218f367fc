// Memory between inaccessible pages, so that a stray raw pointer stops the kernel.
#pragma once

#include <sys/mman.h>

#include "report.h"

namespace ascbuild {

inline const size_t kPageBytes = sysconf(_SC_PAGESIZE);

inline uint8_t* pageDown(const uint8_t* address) {
    return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(address) / kPageBytes * kPageBytes);
}

inline uint8_t* pageUp(const uint8_t* address) { return pageDown(address + kPageBytes - 1); }

inline bool protect(const uint8_t* begin, const uint8_t* end, int access) {
    return mprotect(pageDown(begin), pageUp(end) - pageDown(begin), access) == 0;
}

// The block starts `alignment`-aligned, as close to the upper guard as that allows.
inline uint8_t* mapGuarded(size_t bytes, size_t guardBytes, size_t alignment = 512) {
    const size_t usable = alignUp(bytes, kPageBytes);
    void* mapped = mmap(nullptr, usable + 2 * guardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint8_t* start = static_cast<uint8_t*>(mapped) + guardBytes;
    if (mapped == MAP_FAILED || !protect(start, start + usable, PROT_READ | PROT_WRITE)) {
        stop("environment", kNowhere, "cannot allocate %zu bytes: %m", bytes);
    }
    return start + usable - alignUp(bytes, alignment);
}

// Only a hint. Faulting a large tensor in by small pages takes longer than most kernels do.
inline void preferHugePages(const uint8_t* begin, const uint8_t* end) {
    if (end - begin >= 4 << 20) {
        madvise(pageDown(begin), pageUp(end) - pageDown(begin), MADV_HUGEPAGE);
    }
}

}  // namespace ascbuild
