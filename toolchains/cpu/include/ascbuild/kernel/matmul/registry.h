// What a cube core has given to REGIST_MATMUL_OBJ. Its vector cores register the same objects in the same order, and
// take from here the callbacks as they were compiled for the cube, and a tiling that they left null.
#pragma once

#include <ascbuild/kernel/matmul/setup.h>

namespace ascbuild::matmul {

class Registry {
public:
    struct Entry {
        Hooks callbacks;
        ::TCubeTiling tiling;
        bool hasTiling = false;
        // One more than the number of the block that it is of.
        uint32_t owner = 0;
    };

    // Each core asks once for each object. Null past the toolkit's limit.
    static Entry* next() {
        const uint32_t number = coreState<Count>().value++;
        return number < kMostObjects ? &launchState<Registry>().entries_[core().block % kBlocks][number] : nullptr;
    }

    static void give(Entry* entry, const Hooks& callbacks, const ::TCubeTiling* tiling) {
        if (entry) {
            *entry = {callbacks, tiling ? *tiling : ::TCubeTiling{}, tiling != nullptr, core().block + 1};
        }
    }

    static void await(const Entry* entry, Site site) {
        if (!entry) {
            unsupported("a callback or a null tiling in a Matmul after the eighth that a kernel registers", site);
        }
        if (!waitUntil([entry, owner = core().block + 1] { return entry->owner == owner; })) {
            fault("deadlock", site, "%s",
                  "the cube core does not register this Matmul, so nothing serves it; reach REGIST_MATMUL_OBJ on both");
        }
    }

private:
    static constexpr uint32_t kMostObjects = 8, kBlocks = kMaxSlots / 2;

    struct Count {
        uint32_t value = 0;
    };

    Entry entries_[kBlocks][kMostObjects];
};

}  // namespace ascbuild::matmul
