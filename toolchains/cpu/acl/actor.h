// Who uses memory: a piece of a stream's work, or the host.
#pragma once

#include "findings.h"

namespace ascbuild::acl {

// Work is numbered from 1 as it is submitted, over all streams.
using Ticket = uint64_t;

// For each stream, by its slot, the latest work that is known to come first.
class Clock {
public:
    bool covers(size_t slot, Ticket ticket) const { return slot < tickets_.size() && tickets_[slot] >= ticket; }

    void advance(size_t slot, Ticket ticket) {
        tickets_.resize(larger(tickets_.size(), slot + 1));
        tickets_[slot] = larger(tickets_[slot], ticket);
    }

    Ticket latest() const { return tickets_.empty() ? 0 : *std::max_element(tickets_.begin(), tickets_.end()); }

    void join(const Clock& other) {
        for (size_t slot = 0; slot < other.tickets_.size(); ++slot) {
            advance(slot, other.tickets_[slot]);
        }
    }

private:
    std::vector<Ticket> tickets_;
};

struct Actor {
    static constexpr size_t kHost = SIZE_MAX;

    // As a message calls it.
    std::string name;
    std::string trail;
    size_t slot = kHost;
    Ticket ticket = 0;
};

// Offsets into an allocation.
struct Stretch {
    size_t from, to;

    bool operator==(const Stretch& other) const { return from == other.from && to == other.to; }
};

enum class Deed : uint8_t { Read, Write, Update, Free };

// What an actor has done to one allocation while other work was pending.
struct Visit {
    Actor actor;
    Deed deed;
    // In order.
    std::vector<Stretch> stretches;
    // Work with a later ticket was submitted when this was over.
    Ticket finishedAt;
};

}  // namespace ascbuild::acl
