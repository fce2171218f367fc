// All that the checker knows of one running core, and the checks of its UB.
#pragma once

#include "buffers.h"
#include "pipes.h"
#include "written.h"

namespace ascbuild::checker {

// The top of UB that the toolkit's own calls use as scratch, on chips that count it in their size.
inline uint32_t sharedUbBytes = 0;

class CoreChecker {
public:
    explicit CoreChecker(uint8_t* ub) : ub_(ub), written_(ub, state.ubBytes, kUnwritten) {}

    void start() {
        pipes.reset();
        buffers.view(nullptr, {});
        written_.clear();
        for (auto& ofPipe : history_) {
            for (History& history : ofPipe) {
                history.latest = 0;
                history.blocks.assign(state.ubBytes / kBlock, 0);
            }
        }
        phase = awaitedWriters = 0;
    }

    void access(const Access& access, Place& place) {
        const uint8_t* const end = std::min<const uint8_t*>(access.end(), ub_ + state.ubBytes);
        if (buffers.admits(access, place)) {
            checkOrder(access.wanted(), place);
        }
        if (access.use != Use::Write) {
            written_.read(access.address, end, place, ubSpot);
        }
        if (access.writes() || access.use == Use::Refer) {
            written_.mark(access.address, end);
        }
        if (access.writes() && end > ub_ + state.ubBytes - sharedUbBytes) {
            warnOfTop(place, end);
        }
    }

    Pipes pipes;
    Buffers buffers;
    // How many times it has waited for other cores.
    uint32_t phase = 0;
    // The writers numbered below this came before a flag that it has polled for.
    uint32_t awaitedWriters = 0;

private:
    // The reads, or the writes, of one pipe: the latest event of all, and of each block.
    struct History {
        uint32_t latest;
        std::vector<uint32_t> blocks;
    };

    void checkOrder(const Access& access, Place& place) {
        const size_t first = (access.address - ub_) / kBlock, end = (access.end() - 1 - ub_) / kBlock + 1;
        for (Pipe earlier : {Pipe::Scalar, Pipe::Vector, Pipe::Mte2, Pipe::Mte3}) {
            for (bool wrote : {true, false}) {
                const History& history = history_[Pipes::index(earlier)][wrote];
                const uint32_t completed = pipes.completed(access.pipe, earlier);
                if (history.latest > completed && Pipes::conflict(earlier, wrote, access)) {
                    findUnordered(history.blocks.data(), first, end, completed, access, place);
                }
            }
        }
        History& own = history_[Pipes::index(access.pipe)][access.writes()];
        const uint32_t event = pipes.number(access, place);
        own.latest = std::max(own.latest, event);
        std::fill(own.blocks.data() + first, own.blocks.data() + end, event);
    }

    void findUnordered(const uint32_t* blocks, size_t first, size_t end, uint32_t completed, const Access& access,
                       const Place& place) {
        // The common case, as a loop that vectorises.
        uint32_t any = 0;
        for (size_t block = first; block < end; ++block) {
            any |= blocks[block] > completed;
        }
        for (size_t block = first; any && block < end; ++block) {
            const Event& event = pipes[blocks[block]];
            if (blocks[block] > completed && event.begin < access.end() && access.address < event.end) {
                const uint8_t* const shared =
                    std::max<const uint8_t*>({ub_ + block * kBlock, access.address, event.begin});
                return pipes.unordered(event, access, place, ubSpot(shared));
            }
        }
    }

    void warnOfTop(const Place& place, const uint8_t* end) const {
        static bool warned;
        if (!std::exchange(warned, true)) {
            const std::string message = formatted(
                "this writes up to byte %td of UB; the toolkit's calls may use the top %u of its %u bytes as scratch",
                end - ub_, sharedUbBytes, state.ubBytes);
            record("ub-top", message, runningCore(), ubSpot(end - 1), trailHere(place.site));
        }
    }

    uint8_t* ub_;
    Written written_;
    History history_[kPipes][2];
};

}  // namespace ascbuild::checker
