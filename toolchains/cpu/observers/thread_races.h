// Threads of one core that use the same bytes with nothing to order them, where one of them changes the bytes.
// A lost update is a fault. The rest are suspicions, which backends/cpu/reorderings.py settles with a launch whose
// threads run in another order.
#pragma once

#include "../runtime/launch.h"

namespace ascbuild::sim {

class ThreadReversal final : public Observer {
public:
    ThreadReversal(Launch&, ThreadOrder order) : order_(order) {}

    void onMilestone(const Core&, Milestone milestone, uint64_t value, Site) override {
        if (milestone == Milestone::ThreadsStart) {
            *reinterpret_cast<ThreadOrder*>(value) = order_;
        }
    }

private:
    const ThreadOrder order_;
};

// This one follows UB alone.
class UbThreadRaces : public Observer {
public:
    static constexpr bool kWantsRawAccesses = true;

    explicit UbThreadRaces(Launch& launch) : launch_(launch) {}

    void onMilestone(const Core& core, Milestone milestone, uint64_t value, Site) override {
        if (milestone < Milestone::ThreadsStart) {
            return;
        }
        settle();
        if (milestone == Milestone::ThreadTurn) {
            thread_ = value;
            // Its threads may have given way to another core's.
            phase_ += std::exchange(core_, &core) != &core;
        } else if (milestone == Milestone::ThreadFence) {
            fence();
        } else if (milestone == Milestone::WarpMeeting) {
            meet(value);
        } else {
            ++phase_;
            words_ = words_ ? words_ : static_cast<Word*>(launch_.allocate(kWords * sizeof(Word)));
            if (!words_) {
                Launch::stop("environment", {}, kNowhere, "cannot allocate the checker's memory: %m; try --no-check");
            }
        }
    }

    void onLocalAccess(const Core& core, const Memory& memory, const Access& access) override {
        if (core.inThreads && now_ < kMostAccesses) {
            follow(access, 0, memory.spot(access.address));
        }
    }

protected:
    void followGlobal(const Core& core, const Region& region, const Access& access) {
        if (now_ < kMostAccesses && core.inThreads && region.role != Role::Input) {
            follow(access, 1 + (&region - launch_.task.regions.data()), region.spot(access.address));
        }
    }

private:
    // A race shows early if at all, and following every access of a large launch would take longer than running it.
    static constexpr uint32_t kMostAccesses = 1 << 18;
    static constexpr uint32_t kWordBytes = 4, kWords = 1 << 16;

    // A call or an instruction.
    struct Place {
        Site site = kNowhere;
        Trail trail = "";
        // One bit for each `Clash`.
        uint8_t reported = 0;
    };

    enum class Clash { LostUpdate, Collision, BetweenWarps, WithinWarp };

    struct Touch {
        // Of the access among those followed, from 1. Zero if there was none.
        uint32_t time;
        uint32_t thread : 11, place : 12, isAtomic : 1;
        // A write that its thread made after a fence, which is how it raises a flag.
        uint32_t isFlag : 1;
    };

    // What has happened to each byte of one word since the threads last met.
    struct Word {
        uint64_t number;
        uint32_t phase;
        uint32_t lastReader;
        Touch write[kWordBytes], read[kWordBytes];
    };

    struct Thread {
        uint32_t fencedAt, fencedIn;
        // When it last read a flag, or made an atomic access.
        uint32_t signalledAt;
    };

    // An access is heard of before it happens, and judged at the next event, by what it has done.
    struct Pending {
        const uint8_t* address;
        uint32_t bytes;
        Use use;
        uint32_t place;
        // Zero for UB, and from 1 the launch's regions. Unlike an address, it is the same in every run.
        uint32_t memory;
        Spot spot;
        uint8_t before[32];
    };

    // It also covers what the warp's other threads did before they last met.
    void fence() {
        Thread* const warp = threads_ + thread_ - thread_ % kWarpThreads;
        for (uint32_t lane = 0; lane < kWarpThreads; ++lane) {
            warp[lane].fencedAt = larger(warp[lane].fencedAt, tilesMetAt_[tileNumber(thread_, kWarpThreads)]);
        }
        threads_[thread_].fencedAt = now_;
        threads_[thread_].fencedIn = phase_;
    }

    // One thread may have taken a lock, or seen a flag, for them all.
    void meet(uint32_t tile) {
        tilesMetAt_[tile] = now_;
        const uint32_t size = kMaxThreads >> (31 - __builtin_clz(tile));
        Thread* const members = threads_ + tile * size - kMaxThreads;
        uint32_t latest = 0;
        for (uint32_t i = 0; i < size; ++i) {
            latest = larger(latest, members[i].signalledAt);
        }
        for (uint32_t i = 0; i < size; ++i) {
            members[i].signalledAt = latest;
        }
    }

    bool hasMetSince(const Touch& other) const {
        for (uint32_t size = kWarpThreads; size <= kMaxThreads; size *= 2) {
            if (other.thread / size == thread_ / size && tilesMetAt_[tileNumber(thread_, size)] >= other.time) {
                return true;
            }
        }
        return false;
    }

    __attribute__((noinline)) void follow(const Access& access, uint32_t memory, Spot spot) {
        // A loop of compare-and-swap starts from a plain load, which the swap then verifies.
        if (access.use == Use::Atomic && pending_.use == Use::Read && pending_.address == access.address) {
            pending_.bytes = 0;
        }
        settle();
        pending_.address = access.address;
        pending_.bytes = access.use == Use::Peek ? 0 : smaller<uint64_t>(access.bytes, sizeof pending_.before);
        pending_.use = access.use;
        pending_.place = placeOf(access.site);
        pending_.memory = memory;
        pending_.spot = spot;
        std::memcpy(pending_.before, access.address, pending_.bytes);
        ++now_;
    }

    void settle() {
        const uint32_t bytes = std::exchange(pending_.bytes, 0);
        if (bytes == 0) {
            return;
        }
        const bool changes = std::memcmp(pending_.before, pending_.address, bytes) != 0;
        const bool reads = pending_.use == Use::Read || (pending_.use == Use::Refer && !changes);
        const Touch own{now_, thread_, pending_.place, pending_.use == Use::Atomic,
                        !reads && threads_[thread_].fencedIn == phase_};
        if (own.isAtomic) {
            threads_[thread_].signalledAt = now_;
        }
        for (uint32_t i = 0; i < bytes; ++i) {
            const uint64_t byte = pending_.spot.offset + i;
            Word& word = wordAt(pending_.memory, byte / kWordBytes);
            Touch &lastWrite = word.write[byte % kWordBytes], &firstRead = word.read[byte % kWordBytes];
            if (reads) {
                meetWrite(own, lastWrite);
                firstRead = races(firstRead) ? firstRead : own;
                word.lastReader = thread_;
            } else if (pending_.before[i] != pending_.address[i]) {
                meetEarlier(own, lastWrite, firstRead, word.lastReader == thread_);
                // The next thread's atomic still races with a plain write.
                lastWrite = own.isAtomic && lastWrite.time != 0 && !lastWrite.isAtomic ? lastWrite : own;
            } else if (lastWrite.time != 0 && !own.isAtomic) {
                // Both have written the same, so this thread reads that whichever comes first.
                lastWrite = own;
            }
        }
    }

    void meetWrite(const Touch& own, const Touch& write) {
        if (write.isFlag) {
            threads_[thread_].signalledAt = now_;
        } else if (races(write)) {
            report(sharesWarp(write) ? Clash::WithinWarp : Clash::BetweenWarps, own, "reads", write, "writes");
        }
    }

    void meetEarlier(const Touch& own, const Touch& write, const Touch& read, bool hasRead) {
        if (own.isFlag) {
            return;
        }
        if (races(write) && !write.isFlag && !(write.isAtomic && own.isAtomic)) {
            // A warp's threads run one instruction together, and different ones in turn.
            const Clash clash = sharesWarp(write) && write.place != own.place ? Clash::WithinWarp
                                : write.isAtomic || own.isAtomic              ? Clash::BetweenWarps
                                : hasRead                                     ? Clash::LostUpdate
                                                                              : Clash::Collision;
            report(clash, own, clash == Clash::LostUpdate ? "reads and then writes" : "writes", write, "also writes");
        } else if (races(read)) {
            report(sharesWarp(read) ? Clash::WithinWarp : Clash::BetweenWarps, own, "writes", read, "reads");
        }
    }

    bool sharesWarp(const Touch& other) const { return other.thread / kWarpThreads == thread_ / kWarpThreads; }

    // Whether it is another thread's, and need not have happened before what this one does now.
    bool races(const Touch& other) const {
        if (other.time == 0 || other.thread == thread_) {
            return false;
        }
        const bool isHandedOver =
            threads_[other.thread].fencedAt >= other.time && threads_[thread_].signalledAt > other.time;
        return !isHandedOver && !hasMetSince(other);
    }

    // Words share entries, and one that loses its entry only hides a race.
    Word& wordAt(uint64_t memory, uint64_t index) {
        const uint64_t number = index + (memory << 48);
        Word& word = words_[(index + (index / kWords + memory) * 40503) % kWords];
        if (word.number != number || word.phase != phase_) {
            word = {number, phase_, kMaxThreads, {}, {}};
        }
        return word;
    }

    // When all are taken, the last one tried stands in.
    uint32_t placeOf(Site site) {
        uint32_t index = (reinterpret_cast<uintptr_t>(site.file) + site.line) % std::size(places_);
        for (size_t tries = 0; tries < std::size(places_); ++tries, index = (index + 1) % std::size(places_)) {
            Place& place = places_[index];
            if (!place.site.file) {
                place = {site, launch_.trailHere(site)};
            }
            if (place.site.file == site.file && place.site.line == site.line) {
                break;
            }
        }
        return index;
    }

    void report(Clash clash, const Touch& own, const char* action, const Touch& other, const char* otherAction) {
        static constexpr struct {
            const char *kind, *advice;
        } kWording[] = {
            {"lost-update", "threads run at once, so an update gets lost; use an atomic call"},
            {"thread-collision", "either value may stay; give each thread its own place, or use an atomic call"},
            {"thread-race", "warps run in no fixed order; put asc_syncthreads between them"},
            {"warp-race", "the threads of a warp may not depend on each other; put asc_syncthreads between them"},
        };
        Place& place = places_[own.place];
        const int index = static_cast<int>(clash);
        if (std::exchange(place.reported, place.reported | 1 << index) >> index & 1) {
            return;
        }
        const Spot spot = pending_.spot;
        const char* const quote = pending_.memory == 0 ? "" : "'";
        const char* const message = launch_.keep(
            formatted("thread %u %s byte %" PRId64 " of %s%s%s, which thread %u %s at {there}: %s", own.thread, action,
                      spot.offset, quote, spot.tensor, quote, other.thread, otherAction, kWording[index].advice));
        launch_.report({kWording[index].kind, message, launch_.coreIndex(), spot, place.trail,
                        places_[other.place].trail, clash == Clash::LostUpdate});
    }

    Launch& launch_;
    uint32_t now_ = 0;
    // Counts the starts and meetings of threads, on all cores.
    uint32_t phase_ = 0;
    const Core* core_ = nullptr;
    uint32_t thread_ = 0;
    Pending pending_{};
    Word* words_ = nullptr;
    Thread threads_[kMaxThreads] = {};
    uint32_t tilesMetAt_[2 * kMaxThreads / kWarpThreads] = {};
    Place places_[1 << 12];
};

class ThreadRaces final : public UbThreadRaces {
public:
    using UbThreadRaces::UbThreadRaces;

    // A larger launch would pay to tell of each element, and have few of them followed.
    static bool suits(const Task& task) {
        size_t bytes = 0;
        for (const Region& region : task.regions) {
            bytes += region.role == Role::Output || region.role == Role::Updated ? region.bytes : 0;
        }
        return bytes <= 16 << 20;
    }

    void onGlobalAccess(const Core& core, const Region& region, const Access& access) override {
        followGlobal(core, region, access);
    }
};

}  // namespace ascbuild::sim
