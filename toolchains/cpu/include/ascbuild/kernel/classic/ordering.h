// Every ordering between pipes or cores, explicit or implied by a queue, is one of the calls here.
// Pipes run in program order, so none of them has to wait; they only find the waits that would never end.
#pragma once

#include <ascbuild/kernel/core.h>

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };

namespace ascbuild::classic {

struct Route {
    pipe_t from;
    pipe_t to;
};

// What `from` did before raising a signal comes before what `to` does after taking it.
class Signal {
public:
    void raise(Route, Site) { ++raised_; }
    // False if nothing has raised it.
    bool take(Route, Site) {
        const bool raised = raised_ != 0;
        raised_ -= raised;
        return raised;
    }

private:
    uint32_t raised_ = 0;
};

// What `pipe` did so far comes before what it does next.
inline void drain(pipe_t, Site) {}

// What `cores` cores did so far comes before what any of them does next.
inline void meet(uint32_t cores, Site site) {
    static uint32_t arrived;
    static uint64_t meetings;
    drain(PIPE_ALL, site);
    const uint64_t meeting = meetings;
    if (++arrived == cores) {
        arrived = 0;
        ++meetings;
    } else if (!waitUntil([=] { return meetings != meeting; })) {
        fault("deadlock", site, "SyncAll waits for %u cores, but only %u reach it", cores, arrived);
    }
}

}  // namespace ascbuild::classic
