// A core's pipes run side by side on a device. A vector clock for each says which earlier accesses it has waited for.
#pragma once

#include <algorithm>

#include "places.h"

namespace ascbuild::checker {

// What orders accesses with no call in the source.
inline struct {
    // The compiler's auto sync: between the scalar pipe and each other, and between vector calls.
    bool autoSync = true;
    // Some chips keep vector calls in order themselves.
    bool orderedVectors = true;
} guarantees;

constexpr const char* kPipeNames[kPipes] = {"S", "V", "MTE2", "MTE3"};

// The accesses that one place makes between two synchronisations. They are numbered from 1 in program order.
struct Event {
    const Place* place;
    Pipe pipe;
    bool wrote;
    const uint8_t* begin;
    const uint8_t* end;
};

class Pipes {
public:
    void reset() {
        events_.assign(1, Event{});
        sealed_ = 0;
        std::fill_n(clocks_, kPipes, Clock{});
        flags_.clear();
    }

    const Event& operator[](uint32_t number) const { return events_[number]; }

    uint32_t number(const Access& access, Place& place) {
        // A call's reads and writes alternate, so it may own the event before its latest too.
        for (uint32_t known : {place.event, place.event - 1}) {
            if (known > sealed_ && known < events_.size()) {
                Event& event = events_[known];
                if (event.place == &place && event.pipe == access.pipe && event.wrote == access.writes()) {
                    event.begin = std::min(event.begin, access.address);
                    event.end = std::max(event.end, access.end());
                    return known;
                }
            }
        }
        events_.push_back({&place, access.pipe, access.writes(), access.address, access.end()});
        return place.event = events_.size() - 1;
    }

    // Events of `earlier` up to this number cannot overtake what `later` does now.
    uint32_t completed(Pipe later, Pipe earlier) const { return clocks_[index(later)].completed[index(earlier)]; }

    // Whether the two need an ordering, given that they touch the same bytes.
    static bool conflict(Pipe earlier, bool earlierWrote, const Access& later) {
        if (earlier != later.pipe) {
            // A scalar load has its value before anything else is issued.
            return earlierWrote || (later.writes() && earlier != Pipe::Scalar);
        }
        if (earlier == Pipe::Vector) {
            return !guarantees.autoSync && !guarantees.orderedVectors && earlierWrote && !later.writes();
        }
        return earlier != Pipe::Scalar && earlierWrote && later.writes();
    }

    // `access` conflicts with `event`, and has not waited for it.
    void unordered(const Event& event, const Access& access, const Place& place, Spot spot) {
        if (guarantees.autoSync && (event.pipe == Pipe::Scalar || access.pipe == Pipe::Scalar)) {
            return wait(access.pipe, signal(event.pipe));
        }
        // One call orders its own steps.
        if (event.pipe == access.pipe && event.place == &place) {
            return;
        }
        const auto message = [&] {
            const char* const first = kPipeNames[index(event.pipe)];
            const char* const second = kPipeNames[index(access.pipe)];
            const std::string remedy = event.pipe == access.pipe
                                           ? formatted("PipeBarrier<PIPE_%s>", first)
                                           : formatted("a queue, or SetFlag and WaitFlag on %s_%s,", first, second);
            return formatted("pipe %s %s byte %" PRId64
                             " of %s without waiting for the %s by pipe %s at {there}; put %s between them",
                             second, access.writes() ? "writes" : "reads", spot.offset, spot.tensor,
                             event.wrote ? "write" : "read", first, remedy.c_str());
        };
        report("missing-sync", place, spot, message, event.place->trail);
    }

    void order(Ordering ordering, Pipe from, Pipe to, Clock* clock, Site site) {
        if (ordering == Ordering::SetFlag || ordering == Ordering::WaitFlag) {
            pair(ordering, from, to, clock, site);
        }
        if (ordering == Ordering::SetFlag || ordering == Ordering::Raise) {
            join(*clock, signal(from));
        } else if (ordering == Ordering::WaitFlag || ordering == Ordering::Take) {
            wait(to, *clock);
        } else if (ordering == Ordering::Drain) {
            wait(from, signal(from));
        } else if (ordering == Ordering::DrainAll) {
            for (Pipe pipe : {Pipe::Scalar, Pipe::Vector, Pipe::Mte2, Pipe::Mte3}) {
                wait(Pipe::Scalar, signal(pipe));
            }
        }
    }

    // A flag that stays set lets the next kernel's WaitFlag through.
    void finish() const {
        for (const Flag& flag : flags_) {
            if (isNew("unpaired-flag", flag.place)) {
                const std::string message = formatted("SetFlag on %s_%s has no WaitFlag before the kernel ends",
                                                      kPipeNames[index(flag.from)], kPipeNames[index(flag.to)]);
                record("unpaired-flag", message, runningCore(), {}, flag.place->trail);
            }
        }
    }

    static int index(Pipe pipe) { return static_cast<int>(pipe); }

private:
    struct Flag {
        const Clock* identity;
        Pipe from, to;
        const Place* place;
    };

    static void join(Clock& clock, const Clock& other) {
        for (int pipe = 0; pipe < kPipes; ++pipe) {
            clock.completed[pipe] = std::max(clock.completed[pipe], other.completed[pipe]);
        }
    }

    Clock signal(Pipe from) {
        Clock clock = clocks_[index(from)];
        clock.completed[index(from)] = sealed_ = events_.size() - 1;
        return clock;
    }

    // The scalar pipe issues every instruction, so while it waits, all the others do.
    void wait(Pipe waiting, const Clock& clock) {
        for (int pipe = 0; pipe < kPipes; ++pipe) {
            if (waiting == Pipe::Scalar || pipe == index(waiting)) {
                join(clocks_[pipe], clock);
            }
        }
    }

    void pair(Ordering ordering, Pipe from, Pipe to, const Clock* identity, Site site) {
        const auto set =
            std::find_if(flags_.begin(), flags_.end(), [&](const Flag& flag) { return flag.identity == identity; });
        if (ordering == Ordering::WaitFlag) {
            if (set != flags_.end()) {
                flags_.erase(set);
            }
        } else if (set == flags_.end()) {
            flags_.push_back({identity, from, to, &placeOf(site)});
        } else {
            const auto message = [&] {
                return formatted(
                    "SetFlag on %s_%s repeats the event ID of the one at {there}, with no WaitFlag between them",
                    kPipeNames[index(from)], kPipeNames[index(to)]);
            };
            report("unpaired-flag", placeOf(site), {}, message, set->place->trail);
        }
    }

    std::vector<Event> events_;
    // Events up to this one take no more accesses.
    uint32_t sealed_ = 0;
    Clock clocks_[kPipes];
    std::vector<Flag> flags_;
};

}  // namespace ascbuild::checker
