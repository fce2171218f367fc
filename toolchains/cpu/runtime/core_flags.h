// The flags between cores. A core's counter for an ID goes up once all the cores that the mode names have set it.
#pragma once

#include "core.h"

namespace ascbuild::sim {

class CoreFlags {
public:
    static constexpr uint32_t kMostCounted = 15;

    // What one core has been sent under one ID.
    struct Counter {
        uint32_t sent = 0, taken = 0;
        // Of each set that is yet to be taken.
        uint32_t* signals[kMostCounted + 1] = {};
        // Of the latest.
        FlagMode mode = {};
        Site site = kNowhere;

        bool isSet() const { return sent != taken; }
        uint32_t* take() { return signals[taken++ % std::size(signals)]; }
    };

    // The cores that set a flag together, and those whose counters then go up. Each is a run of indices.
    struct Parties {
        uint32_t firstSender, senders, firstReceiver, receivers;
        // Under which the receivers wait.
        uint32_t id;
    };

    CoreFlags(uint32_t blocks, Mix mix) : blocks_(blocks), mix_(mix) {}

    Parties partiesOf(const Core& core, FlagMode mode, uint32_t id) const {
        const uint32_t firstCube = blocks_ * mix_.vectors, cube = firstCube + core.block;
        const uint32_t vector = core.block * mix_.vectors;
        const uint32_t low = id % kIds;
        if (mode == FlagMode::OneKind) {
            const uint32_t first = core.isCube ? firstCube : 0, count = core.isCube ? blocks_ : firstCube;
            return {first, count, first, count, low};
        }
        if (mode == FlagMode::VectorsOfBlock) {
            return {core.index - core.subBlock, core.subBlocks, core.index - core.subBlock, core.subBlocks, low};
        }
        if (mode == FlagMode::WholeBlock) {
            return core.isCube ? Parties{cube, 1, vector, mix_.vectors, low}
                               : Parties{vector, mix_.vectors, cube, 1, low};
        }
        return core.isCube ? Parties{cube, 1, vector + id / kIds, id / kIds < mix_.vectors, kIds + low}
                           : Parties{core.index, 1, cube, 1, kIds * (1 + core.subBlock) + low};
    }

    // Mode 4 has IDs of its own.
    Counter& counterOf(const Core& core, FlagMode mode, uint32_t id) {
        return counter(core.index, mode == FlagMode::CubeAndOneVector ? kIds + id : id % kIds);
    }

    // Whether one more set by this core could take a counter past its most.
    bool isFull(const Core& core, FlagMode mode, const Parties& parties) {
        const Gathering& gathering = gatheringOf(mode, parties);
        const uint32_t ahead = gathering.sets[core.index - parties.firstSender] - gathering.rounds;
        for (uint32_t i = 0; i < parties.receivers; ++i) {
            const Counter& one = counter(parties.firstReceiver + i, parties.id);
            if (ahead + one.sent - one.taken >= kMostCounted) {
                return true;
            }
        }
        return false;
    }

    // Gives the signal of the round that this set is part of.
    uint32_t* set(const Core& core, FlagMode mode, const Parties& parties, Site site) {
        Gathering& gathering = gatheringOf(mode, parties);
        const uint32_t round = gathering.sets[core.index - parties.firstSender]++;
        uint32_t* const signal = &gathering.signals[round % std::size(gathering.signals)];
        if (lateSender(mode, parties) == kNobody) {
            ++gathering.rounds;
            for (uint32_t i = 0; i < parties.receivers; ++i) {
                Counter& one = counter(parties.firstReceiver + i, parties.id);
                one.signals[one.sent++ % std::size(one.signals)] = signal;
                one.mode = mode;
                one.site = site;
            }
        }
        return signal;
    }

    // The index of a core that `core` waits for in vain.
    uint32_t culprit(const Core& core, FlagMode mode, uint32_t id) {
        if (mode == FlagMode::CubeAndOneVector) {
            return core.isCube ? core.block * mix_.vectors + id / kIds : core.cube->index;
        }
        // Before ascend950 a wait does not say its mode, so what this core has set tells.
        for (const FlagMode own : {FlagMode::OneKind, FlagMode::VectorsOfBlock}) {
            const Parties parties = partiesOf(core, own, id);
            const Gathering& gathering = gatheringOf(own, parties);
            if (mix_.cubes * mix_.vectors == 0 || gathering.sets[core.index - parties.firstSender] > gathering.rounds) {
                return lateSender(own, parties);
            }
        }
        return lateSender(FlagMode::WholeBlock,
                          partiesOf(core.isCube ? *core.vectors[0] : *core.cube, FlagMode::WholeBlock, id));
    }

    // Calls `visit` with the index of each core that has a flag still set, and the counter.
    template <class Visit>
    void forUnmet(Visit visit) const {
        for (uint32_t index = 0; index < ofCores_.size(); ++index) {
            for (uint32_t id = 0; ofCores_[index] && id < std::size(ofCores_[index]->counters); ++id) {
                if (const Counter& one = ofCores_[index]->counters[id]; one.isSet()) {
                    visit(index, one);
                }
            }
        }
    }

private:
    static constexpr uint32_t kIds = 16, kNobody = ~0u;

    // The sets of one flag by one party of senders.
    struct Gathering {
        FlagMode mode;
        Parties parties;
        Gathering* next;
        std::vector<uint32_t> sets;
        // How many times all have set it.
        uint32_t rounds = 0;
        uint32_t signals[kMostCounted + 1] = {};
    };

    struct OfCore {
        Counter counters[3 * kIds];
        // Those whose first sender it is.
        Gathering* gatherings = nullptr;
    };

    OfCore& ofCore(uint32_t index) {
        ofCores_.resize(larger<size_t>(ofCores_.size(), index + 1));
        return *(ofCores_[index] = ofCores_[index] ? ofCores_[index] : owned_.make<OfCore>());
    }

    Counter& counter(uint32_t index, uint32_t id) { return ofCore(index).counters[id]; }

    Gathering& gatheringOf(FlagMode mode, const Parties& parties) {
        Gathering*& first = ofCore(parties.firstSender).gatherings;
        for (Gathering* one = first; one; one = one->next) {
            if (one->mode == mode && one->parties.id == parties.id &&
                one->parties.firstReceiver == parties.firstReceiver) {
                return *one;
            }
        }
        return *(first =
                     owned_.make<Gathering>(Gathering{mode, parties, first, std::vector<uint32_t>(parties.senders)}));
    }

    uint32_t lateSender(FlagMode mode, const Parties& parties) {
        const Gathering& gathering = gatheringOf(mode, parties);
        for (uint32_t i = 0; i < parties.senders; ++i) {
            if (gathering.sets[i] == gathering.rounds) {
                return parties.firstSender + i;
            }
        }
        return kNobody;
    }

    const uint32_t blocks_;
    const Mix mix_;
    std::vector<OfCore*> ofCores_;
    Owned owned_;
};

}  // namespace ascbuild::sim
