// Work runs only when the host waits for it, in the order in which it was submitted. So whatever has run has been
// waited for, and a program that does not wait sees what it would at the worst moment on a device.
#pragma once

#include <memory>

#include "memory.h"

namespace ascbuild::acl {

struct Work : Actor {
    virtual ~Work() = default;
    virtual void run() = 0;
    // Whether it matters if it never runs.
    virtual bool hasEffect() const { return true; }

    // For work that runs as a part of another.
    void takePlaceOf(const Work& whole) {
        static_cast<Actor&>(*this) = whole;
        after = whole.after;
    }

    Clock after;
};

class Streams {
public:
    // A slot is used again once its stream has gone.
    size_t create() {
        const auto spare = std::find_if(all_.begin(), all_.end(), [](const Queue& queue) { return !queue.isTaken; });
        const size_t slot = spare - all_.begin();
        if (slot == all_.size()) {
            all_.emplace_back();
        }
        all_[slot].isTaken = true;
        return slot;
    }

    // It waits for the stream's work.
    void destroy(size_t slot) {
        wait(clockOf(slot));
        all_[slot].clock = {};
        all_[slot].isTaken = false;
    }

    // What the stream's next work comes after.
    Clock& clockOf(size_t slot) { return all_[slot].clock; }

    void submit(size_t slot, Work* work) {
        work->slot = slot;
        work->ticket = tick();
        work->after = clockOf(slot);
        clockOf(slot).advance(slot, work->ticket);
        all_[slot].pending.emplace_back(work);
        busy_.insert(slot);
    }

    void wait(Clock clock) {
        while (const Work* const next = firstOf(&clock)) {
            auto& pending = all_[next->slot].pending;
            const std::unique_ptr<Work> work = std::move(pending.front());
            pending.pop_front();
            if (pending.empty()) {
                busy_.erase(work->slot);
            }
            const Work* const outer = std::exchange(running_, work.get());
            work->run();
            running_ = outer;
        }
    }

    void waitForAll() {
        Clock all;
        for (size_t slot : busy_) {
            all.advance(slot, now_);
        }
        wait(all);
    }

    bool isDone(const Clock& clock) const { return !firstOf(&clock); }
    bool isIdle() const { return busy_.empty(); }
    bool isBusyBesides(size_t slot) const { return busy_.size() > busy_.count(slot); }
    const Work* running() const { return running_; }

    // The earliest pending work that has an effect, on one stream or on any.
    const Work* firstEffect(size_t only = Actor::kHost) const {
        const Work* first = nullptr;
        for (size_t slot : busy_) {
            for (const auto& work : all_[slot].pending) {
                if (work->hasEffect() && (only == Actor::kHost || only == slot) &&
                    (!first || work->ticket < first->ticket)) {
                    first = work.get();
                }
            }
        }
        return first;
    }

    // No work that has yet to finish has a lower ticket.
    Ticket oldest() const {
        const Work* const first = firstOf(nullptr);
        return smaller(first ? first->ticket : now_ + 1, running_ ? running_->ticket : now_ + 1);
    }

    Ticket now() const { return now_; }
    Ticket tick() { return ++now_; }

private:
    struct Queue {
        std::deque<std::unique_ptr<Work>> pending;
        Clock clock;
        bool isTaken = false;
    };

    // The earliest pending work, or the earliest that a clock covers.
    const Work* firstOf(const Clock* clock) const {
        const Work* first = nullptr;
        for (size_t slot : busy_) {
            const Work* const work = all_[slot].pending.front().get();
            if ((!clock || clock->covers(slot, work->ticket)) && (!first || work->ticket < first->ticket)) {
                first = work;
            }
        }
        return first;
    }

    std::deque<Queue> all_;
    std::set<size_t> busy_;
    Ticket now_ = 0;
    const Work* running_ = nullptr;
};

inline Streams& streams = *new Streams;

}  // namespace ascbuild::acl
