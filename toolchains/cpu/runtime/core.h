// One core of the chip, which runs a launch's blocks one after another.
#pragma once

#include "polling.h"
#include "regions.h"
#include "states.h"

namespace ascbuild::sim {

class Core : public CoreContext {
public:
    // `other` is the kind whose memories it has dummies of, if any.
    Core(const Kind& kind, const Kind* other, uint32_t slot)
        : CoreContext{0, nullptr, kNowhere}, kind(kind), slot(slot), other_(other) {}

    // Nothing is left of the block before.
    void begin(uint32_t number) {
        standIn(false);
        index = block = number;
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

    // While it does, a vector core passes for a cube core, and its L1 is a dummy like its L0C.
    void standIn(bool begins) {
        if (begins != standsIn) {
            isCube = standsIn = begins;
            std::swap(memories_[indexOf(Space::L1)], otherL1_);
        }
    }

    const Memory& memory(Space space) const { return memories_[indexOf(space)]; }

    uint32_t bytesOf(Space space) const {
        const uint32_t own = kind.memoryBytes[indexOf(space)];
        return own != 0 || !other_ ? own : other_->memoryBytes[indexOf(space)];
    }

    // Makes a memory ready, with `fill` in every byte if it is one of its own. False if there is no room.
    bool open(Space space, uint8_t fill) {
        const uint32_t bytes = bytesOf(space);
        const bool isOwn = kind.memoryBytes[indexOf(space)] != 0;
        Pages& pages = pages_[indexOf(space)];
        if (bytes == 0 || memory(space).start) {
            return true;
        }
        if (space == Space::L1 && cube && !standsIn) {
            const bool isOpen = cube->open(space, fill);
            memories_[indexOf(space)] = cube->memory(space);
            return isOpen;
        }
        if (!pages.start() && !pages.map(bytes, kGuardBytes)) {
            return false;
        }
        if (isOwn) {
            faultIn(pages.start(), pages.start() + bytes);
            std::memset(pages.start(), fill, bytes);
        }
        memories_[indexOf(space)] = {space, pages.start(), bytes, isOwn ? this : nullptr};
        return true;
    }

    // Among its own, its dummies and the UB of its vector cores. Null if there is none.
    const Memory* memoryNear(const uint8_t* address) const {
        for (const Memory& memory : memories_) {
            if (memory.isNear(address)) {
                return &memory;
            }
        }
        for (const Core* vector : vectors) {
            if (vector && vector->memory(Space::Ub).isNear(address)) {
                return &vector->memory(Space::Ub);
            }
        }
        return nullptr;
    }

    bool has(Pipe pipe) const { return kind.hasPipe[indexOf(pipe)]; }

    const Kind& kind;
    // Cores that are alive together have different slots, all below kMaxSlots.
    const uint32_t slot;
    // While its SIMT threads run, every access is the vector pipe's.
    bool inThreads = false;
    // How many signals between its pipes have a number.
    uint32_t signals = 0;
    // In a mixed kernel, the cores of the other kind in its block.
    Core* cube = nullptr;
    Core* vectors[2] = {};
    Polling polling;
    States states;

private:
    const Kind* const other_;
    Memory memories_[kMemories] = {};
    Memory otherL1_{Space::L1, nullptr, 0};
    Pages pages_[kMemories];
};

}  // namespace ascbuild::sim
