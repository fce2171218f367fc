// What orders accesses: flags between one core's pipes, and flags between cores.
#pragma once

#include "launch.h"

namespace ascbuild::sim {

inline void Launch::order(Ordering ordering, Pipe from, Pipe to, uint32_t* signal, Site site) {
    Core* const core = turn();
    // On a vector core, FIX stands for the cube core that serves its Matmul calls.
    const bool isOfQueue = ordering == Ordering::Raise || ordering == Ordering::Take;
    const auto has = [=](Pipe pipe) { return core->has(pipe) || (pipe == Pipe::Fix && isOfQueue); };
    if (!core || core->standsIn || current()->ofOrder_.empty() || !has(from) || !has(to)) {
        return;
    }
    if (signal && *signal == 0) {
        *signal = ++(ordering == Ordering::Arrive || ordering == Ordering::Meet ? current()->signals_ : core->signals);
    }
    const Order order{ordering, from, to, signal ? *signal : 0, site};
    for (Observer* observer : current()->ofOrder_) {
        observer->onOrder(*core, order);
    }
}

inline void Launch::setFlag(FlagMode mode, uint16_t id, Pipe pipe, Site site) {
    CoreFlags& flags = current()->flags;
    const Core& core = *turn();
    const CoreFlags::Parties parties = flags.partiesOf(core, mode, id);
    if (flags.isFull(core, mode, parties)) {
        if (!waitUntil([&] { return !flags.isFull(core, mode, parties); })) {
            stop("bad-argument", {}, site,
                 "a flag counts only to 15, and flag %u has been set so often with no CrossCoreWaitFlag", id);
        }
        // In mode 0 the others are only as far behind as this core's own waits allow.
        if (mode != FlagMode::OneKind) {
            remark({"discouraged", false,
                    "nothing keeps this core from setting the flag 16 times before the other waits, and it counts "
                    "only to 15; wait for a flag in return",
                    site});
        }
    }
    order(Ordering::Arrive, pipe, Pipe::Scalar, flags.set(core, mode, parties, site), site);
}

inline void Launch::waitFlag(FlagMode mode, uint16_t id, Pipe pipe, Site site) {
    Launch& launch = *current();
    CoreFlags::Counter& counter = launch.flags.counterOf(*turn(), mode, id);
    if (!waitUntil([&] { return counter.isSet(); })) {
        stop("deadlock", {}, site, "CrossCoreWaitFlag waits for %s, which does not set the flag",
             launch.keep(launch.nameOf(launch.flags.culprit(*turn(), mode, id))));
    }
    order(Ordering::Meet, Pipe::Scalar, pipe, counter.take(), site);
}

}  // namespace ascbuild::sim
