// Two uses of the same bytes with nothing to order them. Only running a kernel tells what it uses, so each use is kept
// while other work is pending, and that work is compared with it when it runs.
#pragma once

#include "streams.h"

namespace ascbuild::acl::races {

constexpr size_t kMostVisits = 1024;

// The first offset that both have, or SIZE_MAX.
inline size_t firstShared(const std::vector<Stretch>& some, const std::vector<Stretch>& others) {
    for (auto one = some.begin(), other = others.begin(); one != some.end() && other != others.end();) {
        if (larger(one->from, other->from) < smaller(one->to, other->to)) {
            return larger(one->from, other->from);
        }
        one->to <= other->to ? ++one : ++other;
    }
    return SIZE_MAX;
}

// The one that was submitted later is blamed.
inline void report(const Allocation& allocation, const Visit& one, const Visit& other, size_t offset) {
    static constexpr const char* kVerbs[] = {"reads", "writes", "updates", "frees"};
    const bool isLater = one.actor.ticket > other.actor.ticket;
    const Visit &later = isLater ? one : other, &earlier = isLater ? other : one;
    const std::string part = later.deed == Deed::Free ? "" : formatted("byte %zu of ", offset);
    const std::string clash =
        formatted("%s %s %s%s, which %s at %s %s", later.actor.name.c_str(), kVerbs[static_cast<int>(later.deed)],
                  part.c_str(), allocation.words().c_str(), earlier.actor.name.c_str(),
                  placeIn(earlier.actor.trail).c_str(), kVerbs[static_cast<int>(earlier.deed)]);
    if (later.actor.slot == Actor::kHost) {
        findings.fault("missing-wait", clash + ", and nothing has waited for that; call aclrtSynchronizeStream first",
                       later.actor.trail);
    } else {
        findings.fault("stream-race",
                       clash + " on another stream; put aclrtRecordEvent and aclrtStreamWaitEvent between them",
                       later.actor.trail);
    }
}

// Whether that stream's next work could clash with anything.
inline bool arePossible(const Allocation& allocation, size_t slot) {
    return settings.checks && (!allocation.visits.empty() || streams.isBusyBesides(slot));
}

inline void keep(Allocation& allocation, Visit visit) {
    std::vector<Visit>& visits = allocation.visits;
    // Work that is not ordered after an earlier use by the same stream is not ordered after this one either.
    const auto isSuperseded = [&](const Visit& old) {
        return old.actor.slot == visit.actor.slot && old.deed == visit.deed && old.stretches == visit.stretches;
    };
    visits.erase(std::remove_if(visits.begin(), visits.end(), isSuperseded), visits.end());
    if (visits.size() == kMostVisits) {
        visits.erase(visits.begin());
    }
    visits.push_back(std::move(visit));
}

inline void noteWork(const Work& work, Allocation& allocation, Deed deed, std::vector<Stretch> stretches) {
    if (stretches.empty() || !arePossible(allocation, work.slot)) {
        return;
    }
    std::vector<Visit>& visits = allocation.visits;
    const auto isPast = [oldest = streams.oldest()](const Visit& old) { return old.finishedAt < oldest; };
    visits.erase(std::remove_if(visits.begin(), visits.end(), isPast), visits.end());
    Visit own{work, deed, std::move(stretches), streams.now()};
    for (const Visit& other : visits) {
        const bool isOrdered = other.finishedAt < work.ticket || other.actor.ticket == work.ticket ||
                               work.after.covers(other.actor.slot, other.actor.ticket);
        if (!isOrdered && (deed != other.deed || deed == Deed::Write)) {
            if (const size_t offset = firstShared(own.stretches, other.stretches); offset != SIZE_MAX) {
                report(allocation, own, other, offset);
            }
        }
    }
    if (streams.isBusyBesides(work.slot)) {
        keep(allocation, std::move(own));
    }
}

// A callback is part of its stream, and its calls are not the host's.
inline void noteHost(const char* call, Allocation& allocation, Deed deed, std::vector<Stretch> stretches) {
    if (settings.checks && !streams.isIdle() && !streams.running()) {
        const Ticket now = streams.tick();
        keep(allocation, {{call, callers(), Actor::kHost, now}, deed, std::move(stretches), now});
    }
}

}  // namespace ascbuild::acl::races
