// The checks of one buffer in global memory: its exact bounds, who may write it, and who has.
#pragma once

#include <deque>

#include "core.h"

namespace ascbuild::sim::checker {

// One place on one core, between two synchronisations.
struct Writer {
    uint32_t core;
    uint32_t phase;
    uint32_t event;
    Pipe pipe;
    bool atomic;
    const Place* place;
};
// Numbered from 1.
using Writers = std::vector<Writer>;

class RegionChecker {
public:
    RegionChecker(Notebook& notebook, Writers& writers, const Region& region)
        : notebook_(notebook),
          writers_(writers),
          region_(region),
          written_(notebook, region.start, region.capacity(),
                   region.role == Role::Output ? kUnwrittenOutput : kUnwritten),
          blocks_(notebook.allocateZeros<uint32_t>(region.capacity() / kBlock)) {
        if (region.role == Role::Workspace) {
            written_.mark(region.start, region.start + smaller(region.reserved, region.bytes));
        }
        // A raw pointer that writes to an input then raises a signal.
        if (region.role == Role::Input) {
            protect(region.start, end(), PROT_READ);
        }
    }

    __attribute__((noinline)) void access(const Access& access, Place& place, CoreChecker& core) {
        // A copy engine moves whole blocks, and a tiling struct may have padding.
        const bool isCopy = access.pipe == Pipe::Mte2 || (access.pipe == Pipe::Mte3 && access.bytes % kBlock == 0);
        if (access.end() > end() && !isCopy && (access.writes() || access.bytes <= sizeof(uint64_t)) &&
            notebook_.isNew(region_.overrunKind(), &place)) {
            notebook_.fault(region_.overrunKind(), place, region_.spot(access.address),
                            region_.overrun(access.words().c_str(), access.address));
        }
        if (region_.role == Role::Input) {
            return access.writes() ? overwriteInput(access.address, place) : void();
        }
        const uint8_t* const inside = std::min(access.end(), end());
        if (access.use != Use::Write && region_.role != Role::Updated) {
            written_.read(access.address, inside, place, region_);
        }
        checkWriters(access, inside, place, core);
        if (access.writes()) {
            written_.mark(access.address, access.end());
        }
    }

    // Does all that `access` would for a write to one block, in bounds, that nobody else has written.
    bool extendsOwnWrites(const Access& access, Place& place, CoreChecker& core) {
        const size_t offset = access.address - region_.start;
        uint32_t& block = blocks_[offset / kBlock];
        if (region_.role == Role::Input || offset % kBlock + access.bytes > kBlock || access.end() > end()) {
            return false;
        }
        const uint32_t own = enrol(access, place, core);
        if (block != 0 && block != own) {
            return false;
        }
        block = own;
        written_.markPart(offset, access.bytes);
        return true;
    }

    // Whether a signal at `address` came from the protection of an input, which this then lifts.
    bool excuse(const Core& core, const uint8_t* address) {
        if (region_.role != Role::Input || isWritable_ || address < region_.start || address >= end()) {
            return false;
        }
        overwriteInput(address, notebook_.placeOf(core, Site::ofCode(address)));
        return true;
    }

    // The memory outlives the launch.
    void unprotect() {
        if (region_.role == Role::Input && !std::exchange(isWritable_, true)) {
            protect(region_.start, end(), PROT_READ | PROT_WRITE);
        }
    }

    // Both notes are only suspicions, which a replay confirms or gives a line.
    void finish() const {
        const uint8_t* const gap =
            region_.role == Role::Output ? written_.firstUntouched(region_.start, end()) : nullptr;
        if (gap) {
            const Writer& nearest = writers_[nearestWriter(gap)];
            notebook_.note("gap", "", nearest.place ? nearest.core : -1, region_.spot(gap),
                           nearest.place ? nearest.place->trail : "");
        }
        findStrayWrite(pageDown(region_.start), region_.start);
        findStrayWrite(end(), pageUp(end()));
    }

private:
    // Marks a block whose bytes have different writers. The other bits number its entry in `mixed_`.
    static constexpr uint32_t kMixed = 1u << 31;
    struct Bytes {
        uint32_t writers[kBlock];
    };

    const uint8_t* end() const { return region_.start + region_.bytes; }

    void overwriteInput(const uint8_t* address, const Place& place) {
        unprotect();
        if (notebook_.isNew("input-overwritten", &place)) {
            notebook_.fault(
                "input-overwritten", place, region_.spot(address),
                formatted("write at byte %td of '%s', which is an input", address - region_.start, region_.name));
        }
    }

    uint32_t enrol(const Access& access, Place& place, CoreChecker& core) {
        const uint32_t event = core.pipes.number(access, place);
        const Writer& last = writers_[place.writer];
        if (last.core != core.core.index || last.phase != core.phase || last.event != event ||
            last.atomic != (access.use == Use::Atomic)) {
            addWriter(access, place, core, event);
        }
        return place.writer;
    }

    __attribute__((noinline)) void addWriter(const Access& access, Place& place, CoreChecker& core, uint32_t event) {
        place.writer = writers_.size();
        writers_.push_back({core.core.index, core.phase, event, access.pipe, access.use == Use::Atomic, &place});
    }

    // A block has one writer, with `written_` to say of which bytes, until a second comes to part of it.
    void checkWriters(const Access& access, const uint8_t* inside, Place& place, CoreChecker& core) {
        const uint32_t own = access.writes() ? enrol(access, place, core) : 0;
        uint32_t cleared = own;
        const auto meet = [&](uint32_t other, const uint8_t* byte) {
            if (other != 0 && other != own && other != std::exchange(cleared, other)) {
                compare(other, access, byte, place, core);
            }
        };
        // An atomic update leaves a plain write on record, since the next core's update still races with that.
        const auto isReplaced = [&](uint32_t other) {
            return own != 0 && (access.use != Use::Atomic || other == 0 || writers_[other].atomic ||
                                writers_[other].phase != core.phase);
        };
        for (const uint8_t *from = access.address, *to; from < inside; from = to) {
            const size_t number = (from - region_.start) / kBlock;
            const uint8_t* const start = region_.start + number * kBlock;
            uint32_t& block = blocks_[number];
            to = std::min(start + kBlock, inside);
            const bool isWhole = to - from == kBlock && !(block & kMixed) && (!own || isReplaced(block));
            if (block == 0 || block == own || isWhole) {
                meet(block, from);
                block = own ? own : block;
                continue;
            }
            if (own && !(block & kMixed)) {
                Bytes& bytes = mixed_.emplace_back();
                for (uint32_t i = 0; i < kBlock; ++i) {
                    bytes.writers[i] = written_.has(start + i) ? block : 0;
                }
                block = kMixed | (mixed_.size() - 1);
            }
            for (const uint8_t* byte = from; byte != to; ++byte) {
                const uint32_t other = writerOf(byte);
                meet(other, byte);
                if (isReplaced(other)) {
                    mixed_[block & ~kMixed].writers[byte - start] = own;
                }
            }
        }
    }

    uint32_t writerOf(const uint8_t* byte) const {
        const size_t offset = byte - region_.start;
        const uint32_t block = blocks_[offset / kBlock];
        return block & kMixed ? mixed_[block & ~kMixed].writers[offset % kBlock] : written_.has(byte) ? block : 0;
    }

    // The core reads what another has written since the last SyncAll. If it had to wait for that, all writes so far
    // count as done. If not, it may only have been lucky, which a replay with the cores in reverse order shows.
    void takeOver(CoreChecker& core) const {
        if (core.core.polling.hasYielded()) {
            core.awaitedWriters = writers_.size();
        } else if (!std::exchange(notebook_.hasNotedHandover, true)) {
            notebook_.note("handover", "", core.core.index, {}, "");
        }
    }

    void compare(uint32_t number, const Access& access, const uint8_t* byte, const Place& place,
                 CoreChecker& core) const {
        const Writer& other = writers_[number];
        if (access.observes() && other.core != core.core.index && other.phase == core.phase) {
            takeOver(core);
        }
        if (other.atomic && access.use == Use::Atomic) {
            return;
        }
        const Spot spot = region_.spot(byte);
        if (other.core == core.core.index) {
            if (other.event > core.pipes.completed(access.pipe, other.pipe) &&
                core.pipes.conflict(other.pipe, true, access)) {
                core.pipes.unordered(core.pipes[other.event], access, place, spot);
            }
        } else if (access.writes() && other.phase == core.phase && number >= core.awaitedWriters &&
                   notebook_.isNew("core-race", &place)) {
            const std::string message = formatted("core %u also writes byte %" PRId64
                                                  " of '%s', at {there}; give each core its own part, "
                                                  "make both writes atomic, or put SyncAll between them",
                                                  other.core, spot.offset, spot.tensor);
            notebook_.fault("core-race", place, spot, message, other.place->trail);
        }
    }

    // The write that stops short of a gap, or else the one that starts after it.
    uint32_t nearestWriter(const uint8_t* gap) const {
        uint32_t writer = 0;
        for (const uint8_t* byte = gap; !writer && byte != region_.start;) {
            writer = writerOf(--byte);
        }
        for (const uint8_t* byte = gap; !writer && byte != end(); ++byte) {
            writer = writerOf(byte);
        }
        return writer;
    }

    // The rest of a buffer's first and last pages holds a known byte, which only a raw pointer can have changed.
    void findStrayWrite(const uint8_t* byte, const uint8_t* stop) const {
        for (; byte < stop; ++byte) {
            if (*byte != kUnwrittenOutput && !(region_.holds(byte, 1) && (isWritable_ || written_.has(byte)))) {
                return notebook_.note("stray", notebook_.launch.keep(region_.overrun("write", byte)), -1,
                                      region_.spot(byte), "");
            }
        }
    }

    Notebook& notebook_;
    Writers& writers_;
    const Region& region_;
    Written written_;
    uint32_t* blocks_;
    std::deque<Bytes> mixed_;
    bool isWritable_ = false;
};

}  // namespace ascbuild::sim::checker
