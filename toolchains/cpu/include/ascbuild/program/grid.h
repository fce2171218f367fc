// The four-argument launch of a pure SIMT kernel: each block of its grid is a core's block, of nothing but threads.
#pragma once

#include <ascbuild/kernel/simt/threads.h>

namespace ascbuild::program {

constexpr uint32_t kMaxBlocks = 65535;

struct Grid {
    dim3 blocks, threads;
    uint64_t dynamicUbBytes;
    Site site;

    // A grid that is too large or empty has one block, which says so.
    uint32_t blockCount() const {
        const uint64_t count = simt::volumeOf(blocks);
        return count >= 1 && count <= kMaxBlocks ? count : 1;
    }
};

// A kernel's __launch_bounds__ and __maxnreg__.
struct Limits {
    static constexpr long long kNone = -1;
    long long threads = kNone, registers = kNone;

    // Each thread gets 16, 32, 64 or 128 of the core's registers.
    long long mostThreads() const {
        if (registers != kNone) {
            return registers <= 16 ? 2048 : registers <= 32 ? 1024 : registers <= 64 ? 512 : 256;
        }
        return threads != kNone ? threads : simt::kDefaultBound;
    }
};

// `thread` calls the kernel.
template <class Body>
void runBlock(const Grid& grid, Limits limits, Body thread) {
    const dim3 blocks = grid.blocks, threads = grid.threads;
    const uint64_t count = simt::volumeOf(threads);
    const Site site = grid.site;
    ASCBUILD_CONSTRAINTS(launch, any)
    const uint32_t index = core().index;
    gridDim = blocks;
    blockIdx = dim3(index % blocks.x, index / blocks.x % blocks.y, index / blocks.x / blocks.y);
    core().isOfGrid = true;
    simt::runEach({threads, site}, thread);
}

}  // namespace ascbuild::program
