// Who has accessed global memory, and which of those accesses another core has waited for.
#pragma once

#include "core.h"

namespace ascbuild::sim::checker {

// One place on one core, between two synchronisations.
struct Visitor {
    uint32_t core;
    uint32_t phase;
    uint32_t event;
    Pipe pipe;
    bool atomic;
    // A thread's access after a fence, by which it may hand over all that came before.
    bool isFenced;
    const Place* place;
};

// They are numbered from 1.
class Visitors {
public:
    const Visitor& operator[](uint32_t number) const { return all_[number]; }
    uint32_t size() const { return all_.size(); }

    uint32_t enrol(const Access& access, Place& place, CoreChecker& core) {
        const uint32_t event = core.pipes.number(access, place);
        uint32_t& number = place.visitor[access.writes()];
        const Visitor& last = all_[number];
        if (last.core != core.core.index || last.phase != core.phase || last.event != event ||
            last.atomic != (access.use == Use::Atomic) || last.isFenced != core.core.hasFenced) {
            number = add(access, place, core, event);
        }
        return number;
    }

    // Whether a SyncAll or a flag between the cores puts that visitor before what `core` now does on `pipe`.
    bool isMet(uint32_t number, const CoreChecker& core, Pipe pipe) const {
        const Visitor& other = all_[number];
        return core.pipes.heard(pipe, other.core).completed[indexOf(other.pipe)] >= other.event;
    }

    // The same, or a flag in global memory that `core` has polled for.
    bool precedes(uint32_t number, const CoreChecker& core, Pipe pipe) const {
        return number < core.awaitedVisitors || isMet(number, core, pipe);
    }

private:
    __attribute__((noinline)) uint32_t add(const Access& access, Place& place, CoreChecker& core, uint32_t event) {
        all_.push_back(
            {core.core.index, core.phase, event, access.pipe, access.use == Use::Atomic, core.core.hasFenced, &place});
        return all_.size() - 1;
    }

    std::vector<Visitor> all_ = std::vector<Visitor>(1);
};

}  // namespace ascbuild::sim::checker
