// One core of the chip, which runs a launch's blocks one after another.
#pragma once

#include "polling.h"
#include "regions.h"
#include "states.h"

namespace ascbuild::sim {

class Core : public CoreContext {
public:
    Core(const Kind& kind, uint32_t slot) : CoreContext{0, nullptr, kNowhere}, kind(kind), slot(slot) {}

    // Nothing is left of the block before.
    void begin(uint32_t block) {
        index = block;
        hasFenced = false;
        caller = cSite = kNowhere;
        cCall = nullptr;
        for (int i = 0; i < kMemories; ++i) {
            memories_[i] = {static_cast<Space>(i), nullptr, 0};
        }
        states.clear();
        polling = {};
        signals = 0;
    }

    const Memory& memory(Space space) const { return memories_[indexOf(space)]; }

    // Makes a memory of its kind ready, with `fill` in every byte. False if there is no room.
    bool open(Space space, uint8_t fill) {
        const uint32_t bytes = kind.memoryBytes[indexOf(space)];
        Pages& pages = pages_[indexOf(space)];
        if (bytes == 0 || memory(space).start) {
            return true;
        }
        if (!pages.start() && !pages.map(bytes, kGuardBytes)) {
            return false;
        }
        std::memset(pages.start(), fill, bytes);
        memories_[indexOf(space)] = {space, pages.start(), bytes};
        return true;
    }

    bool has(Pipe pipe) const { return kind.hasPipe[indexOf(pipe)]; }

    const Kind& kind;
    // Cores that are alive together have different slots, all below kMaxSlots.
    const uint32_t slot;
    // While its SIMT threads run, every access is the vector pipe's.
    bool inThreads = false;
    // How many signals between its pipes have a number.
    uint32_t signals = 0;
    Polling polling;
    States states;

private:
    Memory memories_[kMemories] = {};
    Pages pages_[kMemories];
};

}  // namespace ascbuild::sim
