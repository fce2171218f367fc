// All allocations, by address, and the latest of those that were freed.
#pragma once

#include <deque>
#include <map>

#include "allocation.h"

namespace ascbuild::acl {

class Memory {
public:
    // Null if there is no room.
    Allocation* allocate(Home home, size_t bytes, size_t spare) {
        auto* const allocation = new Allocation(home, bytes, spare);
        if (bytes > total() || !allocation->map()) {
            delete allocation;
            return nullptr;
        }
        used_ += home == Home::Device ? bytes : 0;
        return enter(allocation);
    }

    Allocation* adopt(void* start, size_t bytes) {
        auto* const allocation = new Allocation(Home::Registered, bytes, 0);
        allocation->start = static_cast<uint8_t*>(start);
        return enter(allocation);
    }

    // The one that an address lies in, or has strayed from.
    Allocation* find(const void* address) const {
        const auto* const byte = static_cast<const uint8_t*>(address);
        auto after = all_.upper_bound(byte);
        return after != all_.begin() && byte < (--after)->second->highest() ? after->second : nullptr;
    }

    bool hasAnyBetween(const uint8_t* begin, const uint8_t* end) const {
        return find(begin) || all_.lower_bound(begin) != all_.lower_bound(end);
    }

    void retire(Allocation& allocation, Ticket now, const std::string& trail) {
        allocation.freedAt = now;
        allocation.freer = trail;
        allocation.lift();
        allocation.holds.clear();
        used_ -= allocation.home == Home::Device ? allocation.bytes : 0;
        if (allocation.home == Home::Registered) {
            // Its addresses are the program's again.
            all_.erase(allocation.lowest());
        }
        doomed_.push_back(&allocation);
    }

    // No work is pending with a ticket below `oldest`.
    void release(Ticket oldest) {
        for (; !doomed_.empty() && doomed_.front()->freedAt < oldest; doomed_.pop_front()) {
            Allocation* const allocation = doomed_.front();
            held_.erase(allocation);
            if (allocation->home == Home::Registered) {
                delete allocation;
            } else {
                allocation->release();
                released_.push_back(allocation);
            }
        }
        for (; released_.size() > kMostRemembered; released_.pop_front()) {
            all_.erase(released_.front()->lowest());
            delete released_.front();
        }
    }

    void hold(Allocation& allocation, const Allocation::Hold& hold) {
        allocation.holds.push_back(hold);
        allocation.applyHold(hold);
        held_.insert(&allocation);
    }

    void liftHolds() const {
        for (Allocation* allocation : held_) {
            allocation->lift();
        }
    }

    // Host code is about to go on.
    void restoreHolds() {
        for (auto next = held_.begin(); next != held_.end();) {
            (*next)->restoreHolds();
            next = (*next)->holds.empty() ? held_.erase(next) : std::next(next);
        }
    }

    std::vector<Allocation*> live() const {
        std::vector<Allocation*> live;
        for (const auto& [lowest, allocation] : all_) {
            if (!allocation->freedAt) {
                live.push_back(allocation);
            }
        }
        return live;
    }

    size_t count() const { return all_.size(); }
    // Device memory is this machine's.
    static size_t total() { return sysconf(_SC_PHYS_PAGES) * sim::kPageBytes; }
    size_t available() const { return total() - smaller(used_, total()); }

private:
    // Each keeps its guards' addresses.
    static constexpr size_t kMostRemembered = 1024;

    Allocation* enter(Allocation* allocation) {
        allocation->origin = callers();
        return all_[allocation->lowest()] = allocation;
    }

    std::map<const uint8_t*, Allocation*> all_;
    // Freed ones: those that pending work may still use, and then the rest. The oldest come first.
    std::deque<Allocation*> doomed_, released_;
    std::set<Allocation*> held_;
    size_t used_ = 0;
};

inline Memory& memory = *new Memory;

}  // namespace ascbuild::acl
