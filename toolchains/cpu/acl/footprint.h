// What one launch does to one allocation, and what was there before, so that a replay can start from the same.
#pragma once

#include "doubts.h"
#include "races.h"
#include "reach.h"

namespace ascbuild::acl {

// What a replay finds in memory that the first run did not.
struct Alteration {
    // The byte that unwritten memory holds, if not negative, and the one that the checker may put there.
    int fill = -1, suspectFill = -1;
    // The bits that are in doubt have their other value.
    bool flipsDoubts = false;
};

class Footprint {
public:
    Footprint(Allocation& allocation, bool notesReads, Alteration alteration)
        : allocation(allocation), alteration_(alteration) {
        chunks_.make(allocation.chunks());
        for (Deed deed : {Deed::Read, Deed::Write, Deed::Update}) {
            if (deed != Deed::Read || notesReads) {
                words_[static_cast<int>(deed)].make(sim::Bits::wordsFor(allocation.capacity()));
            }
        }
        // The others are opened when the kernel faults there. The checker looks at both ends.
        const size_t last = allocation.chunks() - 1;
        for (size_t chunk = 0; chunk <= last; chunk = allocation.isGuarded() && chunk < last ? last : chunk + 1) {
            open(chunk, last == 0 || !allocation.isGuarded());
        }
    }

    void note(Deed deed, const uint8_t* address, size_t bytes) {
        if (const sim::Bits bits = bitsOf(deed); bits.words) {
            bits.mark(address - allocation.start, address - allocation.start + bytes);
        }
    }

    // Whether the kernel can go on after a fault there. The first is taken for a read.
    bool excuse(const uint8_t* address) {
        if (address < allocation.firstPage() || address >= allocation.endPage()) {
            return false;
        }
        const size_t chunk = allocation.chunkOf(address);
        const bool isOpen = chunks_[chunk].before;
        return !isOpen && (open(chunk, chunks_[chunk].isUsed), true);
    }

    bool hasReadDoubts() const {
        bool has = false;
        for (Deed deed : {Deed::Read, Deed::Update}) {
            forStretches(deed, [&](size_t from, size_t to) { has = has || doubts::lieIn(allocation, {from, to}); });
        }
        return has;
    }

    // In a replay's process: memory is as it was before the launch, and `result` has what the launch made of it.
    void rewind(uint8_t* result) const {
        for (size_t chunk : used_) {
            if (const uint8_t* const before = chunks_[chunk].before) {
                const auto [from, to] = allocation.stretchOf(chunk);
                std::memcpy(result + from, allocation.start + from, to - from);
                std::memcpy(allocation.start + from, before, to - from);
            }
        }
        allocation.close();
    }

    // Turns that `result` into the bits that the replay has got otherwise. False if there are none.
    bool compare(const Footprint& replay, uint8_t* result) const {
        bool differs = false;
        for (size_t chunk = 0; chunk < allocation.chunks(); ++chunk) {
            const auto [from, to] = allocation.stretchOf(chunk);
            const uint8_t* const first = chunks_[chunk].before ? result + from : replay.chunks_[chunk].before;
            if (first) {
                allocation.open({from, to}, PROT_READ);
                differs |= compare(first, {from, to}, replay.alteration_, result);
            }
        }
        return differs;
    }

    // The launch is over for good.
    void commit(const Work& work) {
        std::sort(used_.begin(), used_.end());
        for (size_t chunk : used_) {
            if (chunks_[chunk].before) {
                findUnannounced(allocation.stretchOf(chunk), chunks_[chunk].before);
                allocation.mendEdge(chunk);
            }
        }
        allocation.close();
        for (Deed deed : {Deed::Write, Deed::Update, Deed::Read}) {
            const bool mayRace = races::arePossible(allocation, work.slot);
            std::vector<Stretch> stretches;
            forStretches(deed, [&](size_t from, size_t to) {
                if (deed != Deed::Read && allocation.known.words) {
                    allocation.known.mark(from, to);
                }
                if (deed == Deed::Write) {
                    doubts::clear(allocation, {from, to});
                }
                if (mayRace) {
                    stretches.push_back({from, to});
                }
            });
            races::noteWork(work, allocation, deed, std::move(stretches));
        }
    }

    // After `commit`. It is the stretch's end if there is none, or if a raw pointer may have written what was there.
    size_t firstUnwritten(Stretch stretch) const {
        size_t at = hasUnannounced_ ? stretch.to : stretch.from;
        while ((at = bitsOf(Deed::Write).find(false, at, stretch.to)) != stretch.to && wasAnnounced(at)) {
            at = bitsOf(Deed::Update).find(false, at, stretch.to);
        }
        return at;
    }

    Allocation& allocation;

private:
    struct Chunk {
        bool isUsed;
        // Set once the kernel may write it.
        const uint8_t* before;
    };

    sim::Bits bitsOf(Deed deed) const { return {words_[static_cast<int>(deed)].get()}; }
    bool wasAnnounced(size_t offset) const {
        return bitsOf(Deed::Write).has(offset) || bitsOf(Deed::Update).has(offset);
    }

    template <class Visit>
    void forStretches(Deed deed, Visit visit) const {
        for (size_t i = 0; bitsOf(deed).words && i < used_.size(); ++i) {
            const auto [from, to] = allocation.stretchOf(used_[i]);
            bitsOf(deed).forStretches(true, from, to, visit);
        }
    }

    void open(size_t chunk, bool isForWriting) {
        static const std::vector<uint8_t>& poison = *new std::vector<uint8_t>(kChunkBytes, kPoison);
        const auto [from, to] = allocation.stretchOf(chunk);
        const sim::Bits known = allocation.known;
        const bool fills = alteration_.fill >= 0 && known.words && known.find(false, from, to) != to;
        const bool flips = alteration_.flipsDoubts && doubts::lieIn(allocation, {from, to});
        isForWriting |= fills || flips;
        allocation.open({from, to}, isForWriting ? PROT_READ | PROT_WRITE : PROT_READ);
        if (!std::exchange(chunks_[chunk].isUsed, true)) {
            used_.push_back(chunk);
        }
        uint8_t* const start = allocation.start;
        if (isForWriting) {
            const bool isFresh = allocation.isGuarded() && known.find(true, from, to) == to;
            chunks_[chunk].before = isFresh ? poison.data() : saved_.emplace_back(start + from, start + to).data();
        }
        if (fills) {
            known.forStretches(false, from, larger(from, smaller(to, allocation.bytes)), [&](size_t begin, size_t end) {
                std::replace(start + begin, start + end, kPoison, static_cast<uint8_t>(alteration_.fill));
            });
        }
        for (size_t at = from; flips && at < to; ++at) {
            start[at] ^= allocation.doubt[at];
        }
    }

    bool compare(const uint8_t* first, Stretch stretch, const Alteration& alteration, uint8_t* result) const {
        const uint8_t* const now = allocation.start;
        if (std::memcmp(first, now + stretch.from, stretch.to - stretch.from) == 0) {
            if (first == result + stretch.from) {
                std::memset(result + stretch.from, 0, stretch.to - stretch.from);
            }
            return false;
        }
        uint8_t any = 0;
        for (size_t at = stretch.from; at < stretch.to; ++at, ++first) {
            const bool isOnlyFilled = *first == kPoison &&
                                      (now[at] == alteration.fill || now[at] == alteration.suspectFill) &&
                                      allocation.known.words && !allocation.known.has(at) && !wasAnnounced(at);
            any |= result[at] = isOnlyFilled || at >= allocation.bytes ? 0 : *first ^ now[at];
        }
        return any != 0;
    }

    // A raw pointer's writes show only by their values.
    void findUnannounced(Stretch stretch, const uint8_t* before) {
        for (size_t group = stretch.from; group < stretch.to; group += 64) {
            const size_t end = smaller(group + 64, stretch.to);
            const bool isAnnounced =
                ~(bitsOf(Deed::Write).words[group / 64] | bitsOf(Deed::Update).words[group / 64]) == 0;
            if (isAnnounced ||
                std::memcmp(allocation.start + group, before + (group - stretch.from), end - group) == 0) {
                continue;
            }
            uint64_t changed = 0;
            for (size_t at = group; at < end; ++at) {
                changed |= uint64_t{allocation.start[at] != before[at - stretch.from]} << at % 64;
            }
            changed &= ~(bitsOf(Deed::Write).words[group / 64] | bitsOf(Deed::Update).words[group / 64]);
            bitsOf(Deed::Write).words[group / 64] |= changed;
            hasUnannounced_ |= changed != 0;
            if (changed != 0 && allocation.known.words) {
                allocation.guessWritten(group);
            }
        }
    }

    const Alteration alteration_;
    Zeros<Chunk> chunks_;
    std::vector<size_t> used_;
    std::deque<std::vector<uint8_t>> saved_;
    bool hasUnannounced_ = false;
    // By deed.
    Zeros<uint64_t> words_[3];
};

// One for each of a launch's regions. They outlast the launch.
class Footprints final : public sim::Observer {
public:
    static constexpr bool kWantsRawAccesses = true;

    Footprints(sim::Launch& launch, const std::vector<Buffer>& buffers, std::deque<Footprint>& all, const Work& work,
               Alteration alteration)
        : launch_(launch), buffers_(buffers), all_(all), work_(work), alteration_(alteration) {}

    void onRegion(const sim::Region&) override {
        Allocation& allocation = *buffers_[all_.size()].allocation;
        const bool notesReads = races::arePossible(allocation, work_.slot) || allocation.doubt.get();
        byRegion_.push_back(&all_.emplace_back(allocation, notesReads, alteration_));
    }

    void onGlobalAccess(const sim::Core&, const sim::Region& region, const sim::Access& access) override {
        const Deed deed = access.use == Use::Write    ? Deed::Write
                          : access.use == Use::Atomic ? Deed::Update
                                                      : Deed::Read;
        byRegion_[&region - launch_.task.regions.data()]->note(deed, access.address, access.bytes);
    }

    bool onPageFault(const sim::Core&, const uint8_t* address) override {
        return std::any_of(all_.begin(), all_.end(), [=](Footprint& one) { return one.excuse(address); });
    }

private:
    sim::Launch& launch_;
    const std::vector<Buffer>& buffers_;
    std::deque<Footprint>& all_;
    std::vector<Footprint*> byRegion_;
    const Work& work_;
    const Alteration alteration_;
};

}  // namespace ascbuild::acl
