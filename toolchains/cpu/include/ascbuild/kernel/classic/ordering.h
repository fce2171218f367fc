// Every ordering between pipes or cores, explicit or implied by a queue, is one of the calls here.
// Pipes run in program order, so none of them has to wait; they find the waits that would never end, and tell the
// observers what a device would guarantee.
#pragma once

#include <ascbuild/kernel/classic/constants.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

namespace ascbuild::classic {

struct Route {
    pipe_t from;
    pipe_t to;
};

constexpr int kPipeCount = 7;

constexpr bool isOnePipe(pipe_t pipe) { return pipe < PIPE_ALL || pipe == PIPE_FIX; }
constexpr int numberOf(pipe_t pipe) { return pipe == PIPE_FIX ? static_cast<int>(Pipe::Fix) : pipe; }
constexpr Pipe pipeOf(pipe_t pipe) { return static_cast<Pipe>(numberOf(pipe)); }
static_assert(pipeOf(PIPE_MTE3) == Pipe::Mte3);

// The toolkit drops most synchronisation of a pipe that only the other kind of core has.
inline bool hasPipe(pipe_t pipe) {
    if (onCube()) {
        return pipe != PIPE_V && !(kIs950 && pipe == PIPE_MTE3);
    }
    return !kHasCubeCores || (pipe != PIPE_M && pipe != PIPE_MTE1 && pipe != PIPE_FIX);
}

// The simulator ignores an ordering with a pipe that the core lacks, since nothing runs there.
ASCBUILD_PREBUILT void order(Ordering ordering, Route route, uint32_t* signal, Site site) {
    if (isOnePipe(route.from) && isOnePipe(route.to)) {
        running->order(ordering, pipeOf(route.from), pipeOf(route.to), signal, site);
    }
}

// What `from` did before raising a signal comes before what `to` does after taking it.
class Signal {
public:
    void raise(Route route, Site site, Ordering as = Ordering::Raise) {
        ++raised_;
        order(as, route, &number_, site);
    }
    // False if nothing has raised it.
    bool take(Route route, Site site, Ordering as = Ordering::Take) {
        if (raised_ == 0) {
            return false;
        }
        --raised_;
        order(as, route, &number_, site);
        return true;
    }

private:
    uint32_t raised_ = 0;
    uint32_t number_ = 0;
};

constexpr int32_t kEventIds = 8;

// The flags that a TPipe has given out, with a bit for each ID of each route.
struct EventIds {
    uint8_t takenBits[kPipeCount][kPipeCount];
    // Those of them that a queue has set.
    uint8_t queuedBits[kPipeCount][kPipeCount];

    // On a cube core a TPipe keeps three IDs of M_MTE1, whose flags it sets at its start and waits for at its end.
    uint8_t preset;
    // Those of them that the kernel has waited for itself, and so has to leave set.
    uint8_t borrowed;

    void reset() {
        *this = {};
        takenBits[PIPE_M][PIPE_MTE1] = preset = onCube() ? 7 : 0;
    }

    uint8_t& taken(Route route) { return takenBits[numberOf(route.from)][numberOf(route.to)]; }
    uint8_t& queued(Route route) { return queuedBits[numberOf(route.from)][numberOf(route.to)]; }
    // kEventIds if there is none.
    int32_t firstFree(Route route) { return __builtin_ctz(~taken(route)); }
};

// What `pipe` did so far comes before what it does next.
inline void drain(pipe_t pipe, Site site) {
    if (pipe == PIPE_ALL) {
        order(Ordering::DrainAll, {}, nullptr, site);
    } else {
        order(Ordering::Drain, {pipe, pipe}, nullptr, site);
    }
}

enum class Party : uint8_t { Vectors, Cubes, Both };

struct Meetings {
    struct Series {
        uint32_t arrived;
        uint64_t held;
        // A core may come to the next meeting before another has left this one.
        uint32_t signals[2];
    } ofParty[3];
};

// What `cores` cores did so far on one pipe, or on all, comes before what any of them does next on another.
inline void meet(uint32_t cores, Site site, Party party = Party::Vectors, Route route = {PIPE_ALL, PIPE_ALL}) {
    Meetings::Series* const series = &launchState<Meetings>().ofParty[static_cast<int>(party)];
    drain(route.from, site);
    const uint64_t held = series->held;
    uint32_t* const signal = &series->signals[held % 2];
    order(Ordering::Arrive, {route.from == PIPE_ALL ? PIPE_S : route.from, PIPE_S}, signal, site);
    if (++series->arrived == cores) {
        series->arrived = 0;
        ++series->held;
    } else if (!waitUntil([=] { return series->held != held; })) {
        fault("deadlock", site,
              "SyncAll waits for %u cores, but only %u reach it; call it on every core, and launch no more blocks than "
              "there are cores",
              cores, series->arrived);
    }
    order(Ordering::Meet, {PIPE_S, route.to == PIPE_ALL ? PIPE_S : route.to}, signal, site);
}

// For each flag between all cores of a kind, how many times this core has set it and not yet waited for it, and where
// it last did.
struct UnmetFlags {
    static constexpr uint16_t kCount = 16;
    // The hardware SyncAll of vector cores goes through this one.
    static constexpr uint16_t kOfSyncAll = 14;

    struct Flag {
        int32_t count = 0;
        Site site{nullptr, 0};
    } all[kCount];
};

// The device ignores all but the low four bits of an ID.
inline UnmetFlags::Flag& unmetFlag(uint16_t id) { return coreState<UnmetFlags>().all[id % UnmetFlags::kCount]; }

}  // namespace ascbuild::classic
