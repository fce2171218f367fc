// A core's pipes run side by side on a device. A vector clock for each says which earlier accesses it has waited for.
#pragma once

#include <algorithm>

#include "buffers.h"

namespace ascbuild::sim::checker {

// For each pipe, how many of the core's events are known to be complete.
struct Clock {
    uint32_t completed[kPipes];
    News news;
};

// The accesses that one place makes between two synchronisations. They are numbered from 1 in program order.
struct Event {
    const Place* place;
    Pipe pipe;
    bool wrote;
    bool isDirect;
    uint8_t unitFlag;
    // A copy's writes have an event for each call, which this tells apart. It is zero for any other.
    uint32_t call;
    const uint8_t* begin;
    const uint8_t* end;
};

class Pipes {
public:
    Pipes(Notebook& notebook, const Core& core, const Buffers& buffers)
        : notebook_(notebook), core_(core), buffers_(buffers) {
        for (int pipe = 0; pipe < kPipes; ++pipe) {
            if (core.kind.hasPipe[pipe]) {
                all_[count_++] = static_cast<Pipe>(pipe);
            }
        }
        users_ = count_;
        if (!core.has(Pipe::Fix) && notebook.launch.task.mix.cubes != 0) {
            all_[users_++] = Pipe::Fix;
        }
    }

    struct Range {
        const Pipe *first, *last;
        const Pipe* begin() const { return first; }
        const Pipe* end() const { return last; }
    };

    // Those that may access memory. On a vector core, FIX stands for the cube core that serves its Matmul calls.
    Range users() const { return {all_, all_ + users_}; }

    // The core's pipes.
    const Pipe* begin() const { return all_; }
    const Pipe* end() const { return all_ + count_; }

    void reset() {
        events_.assign(1, Event{});
        sealed_ = 0;
        std::fill_n(clocks_, kPipes, Clock{});
        signals_.clear();
        flags_.clear();
        arrivals_ = 0;
    }

    const Event& operator[](uint32_t number) const { return events_[number]; }

    uint32_t number(const Access& access, Place& place) {
        return joins(place.event, access, place) ? place.event : otherNumber(access, place);
    }

    // Events of `earlier` up to this number cannot overtake what `later` does now.
    uint32_t completed(Pipe later, Pipe earlier) const { return clocks_[indexOf(later)].completed[indexOf(earlier)]; }

    // The latest call on that pipe to access memory, if any.
    const Place* latest(Pipe pipe) const {
        size_t number = events_.size() - 1;
        while (number != 0 && events_[number].pipe != pipe) {
            --number;
        }
        return events_[number].place;
    }

    // How many times this core has set a flag between cores, or come to a meeting.
    uint32_t arrivals() const { return arrivals_; }

    // What `pipe` has waited for of another core.
    Progress heard(Pipe pipe, uint32_t core) const { return clocks_[indexOf(pipe)].news.of(core); }

    bool hasHeardOf(uint32_t core) const {
        return std::any_of(begin(), end(), [=](Pipe pipe) { return heard(pipe, core).arrivals != 0; });
    }

    // Whether the two need an ordering, given that they touch the same bytes.
    bool conflict(Pipe earlier, bool earlierWrote, const Access& later) const {
        if (earlier != later.pipe) {
            // A scalar load has its value before anything else is issued.
            return earlierWrote || (later.writes() && earlier != Pipe::Scalar);
        }
        if (earlier == Pipe::Vector) {
            const bool isAided = notebook_.options.autoSync && !later.isDirect;
            return !isAided && !notebook_.options.orderedVectors && earlierWrote && !later.writes();
        }
        return (earlier == Pipe::Mte2 || earlier == Pipe::Mte3) && earlierWrote && later.writes();
    }

    // `access` conflicts with `event`, and has not waited for it.
    void unordered(const Event& event, const Access& access, const Place& place, Spot spot) {
        if (notebook_.options.autoSync && ((event.pipe == Pipe::Scalar && !event.isDirect) || access.isCached())) {
            return wait(access.pipe, signal(event.pipe));
        }
        if (event.unitFlag != 0 && access.unitFlag != 0 && event.pipe != access.pipe &&
            (event.pipe == Pipe::Matrix || access.pipe == Pipe::Matrix)) {
            return wait(access.pipe, signal(event.pipe));
        }
        // One call orders its own steps.
        if (event.pipe == access.pipe && event.place == &place && event.call == callOf(access, place)) {
            return;
        }
        if (!core_.has(event.pipe)) {
            if (notebook_.isNew("missing-sync", &place)) {
                notebook_.fault("missing-sync", place, spot,
                                "this uses bytes of the asynchronous Matmul call at {there} before it has been waited "
                                "for; call WaitIterateAll, WaitIterateBatch or GetTensorC first",
                                event.place->trail);
            }
        } else if (notebook_.isNew("missing-sync", &place)) {
            const char* const first = kPipeNames[indexOf(event.pipe)];
            const char* const second = kPipeNames[indexOf(access.pipe)];
            const std::string remedy = event.pipe == access.pipe
                                           ? formatted("PipeBarrier<PIPE_%s>", first)
                                           : formatted("a queue, or SetFlag and WaitFlag on %s_%s,", first, second);
            const std::string message =
                formatted("pipe %s %s byte %" PRId64
                          " of %s without waiting for the %s by pipe %s at {there}; put %s between them",
                          second, access.writes() ? "writes" : "reads", spot.offset, spot.tensor,
                          event.wrote ? "write" : "read", first, remedy.c_str());
            notebook_.fault("missing-sync", place, spot, message, event.place->trail);
        }
    }

    void order(const Order& order) {
        const auto& [ordering, from, to, number, site] = order;
        if (ordering == Ordering::Arrive || ordering == Ordering::Meet) {
            notebook_.posts.resize(larger<size_t>(notebook_.posts.size(), number + 1));
            return ordering == Ordering::Arrive ? arrive(from, notebook_.posts[number])
                                                : meet(to, notebook_.posts[number]);
        }
        while (signals_.size() <= number) {
            signals_.push_back({});
        }
        if (ordering == Ordering::SetFlag || ordering == Ordering::WaitFlag) {
            pair(order);
        }
        if (ordering == Ordering::SetFlag || ordering == Ordering::Raise) {
            join(signals_[number], signal(from));
        } else if (ordering == Ordering::WaitFlag || ordering == Ordering::Take) {
            wait(to, signals_[number]);
        } else if (ordering == Ordering::Drain) {
            wait(from, signal(from));
        } else if (ordering == Ordering::DrainAll) {
            for (Pipe pipe : *this) {
                wait(Pipe::Scalar, signal(pipe));
            }
        }
    }

    // A flag that stays set lets the next kernel's WaitFlag through.
    void finish() const {
        for (const Flag& flag : flags_) {
            if (notebook_.isNew("unpaired-flag", flag.place)) {
                const std::string message = formatted(
                    "SetFlag on %s_%s has no WaitFlag before the kernel ends, so it would let the next kernel's "
                    "through; add one",
                    kPipeNames[indexOf(flag.from)], kPipeNames[indexOf(flag.to)]);
                Launch& launch = notebook_.launch;
                launch.report({"unpaired-flag", launch.keep(message), launch.coreIndex(), {}, flag.place->trail});
            }
        }
    }

private:
    struct Flag {
        uint32_t signal;
        Pipe from, to;
        const Place* place;
    };

    // Our schedulers order their own copies, and all of those have one place.
    uint32_t callOf(const Access& access, const Place& place) const {
        const bool isCopy = access.pipe == Pipe::Mte2 || access.pipe == Pipe::Mte3;
        if (access.cCall != 0) {
            return (isCopy ? access.use == Use::Write : !notebook_.options.orderedVectors) ? access.cCall : 0;
        }
        return isCopy && access.use == Use::Write && place.callerLine == 0 ? buffers_.call() : 0;
    }

    __attribute__((noinline)) void arrive(Pipe from, News& post) {
        const Clock clock = signal(from);
        Progress own{core_.index, {}, ++arrivals_};
        std::copy_n(clock.completed, kPipes, own.completed);
        // The scalar pipe has issued this, after its own accesses.
        own.completed[indexOf(Pipe::Scalar)] = sealed_;
        post.add(clock.news);
        post.add(News(own));
    }

    // The others may have waited for this core's own pipes.
    __attribute__((noinline)) void meet(Pipe to, const News& post) {
        Clock clock{{}, post};
        const Progress own = post.of(core_.index);
        std::copy_n(own.completed, kPipes, clock.completed);
        wait(to, clock);
    }

    // Makes the access part of that event, if it can be.
    bool joins(uint32_t number, const Access& access, const Place& place) {
        if (number <= sealed_ || number >= events_.size()) {
            return false;
        }
        Event& event = events_[number];
        if (event.place != &place || event.pipe != access.pipe || event.wrote != access.writes() ||
            event.call != callOf(access, place) || event.unitFlag != access.unitFlag) {
            return false;
        }
        event.begin = smaller(event.begin, access.address);
        event.end = larger(event.end, access.end());
        return true;
    }

    __attribute__((noinline)) uint32_t otherNumber(const Access& access, Place& place) {
        // A call's reads and writes alternate, so it may own the event before its latest too.
        if (joins(place.event - 1, access, place)) {
            return place.event - 1;
        }
        events_.push_back({&place, access.pipe, access.writes(), access.isDirect, access.unitFlag,
                           callOf(access, place), access.address, access.end()});
        return place.event = events_.size() - 1;
    }

    static void join(Clock& clock, const Clock& other) {
        for (int pipe = 0; pipe < kPipes; ++pipe) {
            clock.completed[pipe] = std::max(clock.completed[pipe], other.completed[pipe]);
        }
        clock.news.add(other.news);
    }

    Clock signal(Pipe from) {
        Clock clock = clocks_[indexOf(from)];
        clock.completed[indexOf(from)] = sealed_ = events_.size() - 1;
        return clock;
    }

    // The scalar pipe issues every instruction, so while it waits, all the others do.
    void wait(Pipe waiting, const Clock& clock) {
        if (waiting != Pipe::Scalar) {
            return join(clocks_[indexOf(waiting)], clock);
        }
        for (Pipe pipe : *this) {
            join(clocks_[indexOf(pipe)], clock);
        }
    }

    void pair(const Order& order) {
        auto set = flags_.begin();
        while (set != flags_.end() && set->signal != order.signal) {
            ++set;
        }
        if (order.ordering == Ordering::WaitFlag) {
            if (set != flags_.end()) {
                flags_.erase(set);
            }
            return;
        }
        const Place& place = notebook_.placeOf(core_, order.site);
        if (set == flags_.end()) {
            flags_.push_back({order.signal, order.from, order.to, &place});
        } else if (notebook_.isNew("unpaired-flag", &place)) {
            const std::string message =
                formatted("SetFlag on %s_%s repeats the event ID of the one at {there}, with no WaitFlag between them",
                          kPipeNames[indexOf(order.from)], kPipeNames[indexOf(order.to)]);
            notebook_.fault("unpaired-flag", place, {}, message, set->place->trail);
        }
    }

    Notebook& notebook_;
    const Core& core_;
    const Buffers& buffers_;
    Pipe all_[kPipes];
    int count_ = 0, users_;
    std::vector<Event> events_;
    // Events up to this one take no more accesses.
    uint32_t sealed_ = 0;
    Clock clocks_[kPipes];
    // What each signal carries, by its number.
    std::vector<Clock> signals_;
    std::vector<Flag> flags_;
    uint32_t arrivals_ = 0;
};

}  // namespace ascbuild::sim::checker
