// A program does not say which of its buffers are results. So bytes that depend on unwritten memory are followed
// through kernels and copies, and the read is blamed only when they come to the host.
#pragma once

#include "allocation.h"

namespace ascbuild::acl::doubts {

inline bool lieIn(const Allocation& allocation, Stretch stretch) {
    const uint8_t* const doubt = allocation.doubt.get();
    return doubt && std::any_of(doubt + stretch.from, doubt + stretch.to, [](uint8_t bits) { return bits != 0; });
}

inline void clear(Allocation& allocation, Stretch stretch) {
    if (allocation.doubt.get() && stretch.from == 0 && stretch.to >= allocation.bytes) {
        allocation.doubt.clear();
    } else if (allocation.doubt.get()) {
        std::memset(&allocation.doubt[stretch.from], 0, stretch.to - stretch.from);
    }
}

// `bits` has a byte for each of the stretch.
inline void add(Allocation& allocation, Stretch stretch, const uint8_t* bits, int cause) {
    uint8_t* const doubt =
        allocation.doubt.get() ? allocation.doubt.get() : allocation.doubt.make(allocation.capacity());
    for (size_t at = stretch.from; at < stretch.to; ++at, ++bits) {
        if (*bits != 0) {
            doubt[at] |= *bits;
        }
    }
    allocation.cause = cause;
}

// Whether they are only the ends of blocks, or all that follows a sound start. The host may well ignore those.
inline bool lookLikePadding(const Allocation& allocation, Stretch stretch) {
    bool hasSeenDoubt = false, areEnds = true, isTail = allocation.doubt[stretch.from] == 0;
    for (size_t at = stretch.from; at < stretch.to; at = at / sim::kBlock * sim::kBlock + sim::kBlock) {
        const bool hasDoubt =
            lieIn(allocation, {at, smaller(at / sim::kBlock * sim::kBlock + sim::kBlock, stretch.to)});
        areEnds &= allocation.doubt[at] == 0;
        isTail &= hasDoubt || !hasSeenDoubt;
        hasSeenDoubt |= hasDoubt;
    }
    return areEnds || isTail;
}

inline void blame(int cause, bool isPadding, const std::string& trail) {
    std::fflush(stdout);
    supervisor.ask(
        Line("arrival").number("cause", cause).flag("is_padding", isPadding).text("trail", trail.c_str()).done());
}

// The host gets these bytes by the call at `trail`.
inline void deliver(const Allocation& allocation, Stretch stretch, const std::string& trail) {
    static auto& told = *new std::set<int>;
    if (lieIn(allocation, stretch)) {
        const bool isPadding = lookLikePadding(allocation, stretch);
        if (told.insert(2 * allocation.cause + isPadding).second) {
            blame(allocation.cause, isPadding, trail);
        }
    }
}

}  // namespace ascbuild::acl::doubts
