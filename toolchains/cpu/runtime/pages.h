// Memory between inaccessible pages, so that a stray raw pointer stops the kernel.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <utility>

#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild::sim {

constexpr size_t kGuardBytes = size_t{64} << 20;
inline const size_t kPageBytes = sysconf(_SC_PAGESIZE);

inline uint8_t* pageDown(const uint8_t* address) {
    return reinterpret_cast<uint8_t*>(reinterpret_cast<uintptr_t>(address) / kPageBytes * kPageBytes);
}

inline uint8_t* pageUp(const uint8_t* address) { return pageDown(address + kPageBytes - 1); }

inline bool protect(const uint8_t* begin, const uint8_t* end, int access) {
    return mprotect(pageDown(begin), pageUp(end) - pageDown(begin), access) == 0;
}

// Owns some zeroed memory. Pages that are never touched cost nothing.
class Pages {
public:
    Pages() = default;
    Pages(const Pages&) = delete;
    ~Pages() { unmap(); }

    // The block starts `alignment`-aligned, as close to the upper guard as that allows. Null if there is no room.
    uint8_t* map(size_t bytes, size_t guardBytes, size_t alignment = 512) {
        unmap();
        const size_t usable = alignUp(bytes, kPageBytes);
        mappedBytes_ = usable + 2 * guardBytes;
        mapped_ = mmap(nullptr, mappedBytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        uint8_t* const first = static_cast<uint8_t*>(mapped_) + guardBytes;
        const bool isMapped = mapped_ != MAP_FAILED && protect(first, first + usable, PROT_READ | PROT_WRITE);
        return start_ = isMapped ? first + usable - alignUp(bytes, alignment) : nullptr;
    }

    uint8_t* start() const { return start_; }

private:
    void unmap() {
        if (mapped_ != MAP_FAILED) {
            munmap(mapped_, mappedBytes_);
        }
    }

    void* mapped_ = MAP_FAILED;
    size_t mappedBytes_ = 0;
    uint8_t* start_ = nullptr;
};

// Only a hint. Faulting a large tensor in by small pages takes longer than most kernels do.
inline void preferHugePages(const uint8_t* begin, const uint8_t* end) {
    if (end - begin >= 4 << 20) {
        madvise(pageDown(begin), pageUp(end) - pageDown(begin), MADV_HUGEPAGE);
    }
}

// Only a hint, for memory that is about to be filled. One call costs far less than a fault for each page.
inline void faultIn(const uint8_t* begin, const uint8_t* end) {
    constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, which older C libraries do not name.
    madvise(pageDown(begin), pageUp(end) - pageDown(begin), kPopulateWrite);
}

}  // namespace ascbuild::sim
