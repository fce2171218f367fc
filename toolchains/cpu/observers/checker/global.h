// The checks of one buffer in global memory: its exact bounds, who may write it, and who has read or written it.
#pragma once

#include <deque>

#include "data_cache.h"

namespace ascbuild::sim::checker {

class RegionChecker {
public:
    RegionChecker(Notebook& notebook, Visitors& visitors, const Region& region)
        : lines(notebook, visitors, region),
          notebook_(notebook),
          visitors_(visitors),
          region_(region),
          written_(notebook, region.start, region.capacity(),
                   region.role == Role::Output || region.known.words ? kUnwrittenOutput : kUnwritten, region.known),
          blocks_(notebook.allocateZeros<uint32_t>(region.capacity() / kBlock)) {
        if (region.role == Role::Workspace) {
            written_.mark(region.start, region.start + smaller(region.reserved, region.bytes));
        }
        // A raw pointer that writes to an input then raises a signal.
        if (region.role == Role::Input) {
            protect(region.start, end(), PROT_READ);
        }
    }

    __attribute__((noinline)) void access(const Access& access, Place& place, CoreChecker& core, DataCache& cache) {
        // A copy engine moves whole blocks, and a tiling struct may have padding.
        const bool isCopy = access.pipe == Pipe::Mte2 || (access.pipe == Pipe::Mte3 && access.bytes % kBlock == 0);
        const bool writesSpare = access.writes() && access.end() > region_.start + region_.capacity() - region_.spare;
        if (access.end() > end() && (!isCopy || writesSpare) && (access.writes() || access.bytes <= sizeof(uint64_t)) &&
            notebook_.isNew(region_.overrunKind(), &place)) {
            notebook_.fault(region_.overrunKind(), place, region_.spot(access.address),
                            region_.overrun(access.words().c_str(), access.address));
        }
        if (region_.role == Role::Input) {
            return access.writes() ? overwriteInput(access.address, place) : void();
        }
        const uint8_t* const inside = std::min(access.end(), end());
        if (access.use != Use::Write && (region_.role != Role::Updated || region_.known.words)) {
            written_.read(access.address, inside, place, region_);
        }
        isRace_ = false;
        checkWriters(access, inside, place, core);
        if (access.use != Use::Write && access.use != Use::Atomic) {
            noteReader(access, inside, place, core);
        } else if (readers_) {
            checkReaders(access, inside, place, core);
        }
        if (access.isCached()) {
            checkCached(access, inside, place, core, cache);
        } else if (lines.haveBeenCached()) {
            lines.accessPast(access, inside, place, core, isRace_);
        }
        if (access.writes()) {
            written_.mark(access.address, access.end());
            isLikeInput_ = false;
        }
    }

    // Does all that `access` would for a write to one block, in bounds, that no other visitor has been to.
    bool extendsOwnWrites(const Access& access, Place& place, CoreChecker& core) {
        const size_t offset = access.address - region_.start;
        uint32_t& block = blocks_[offset / kBlock];
        if (region_.role == Role::Input || offset % kBlock + access.bytes > kBlock || access.end() > end() ||
            lines.haveBeenCached()) {
            return false;
        }
        const uint32_t reader = readers_ ? readers_[offset / kBlock].visitor : 0;
        if (reader != 0 && visitors_[reader].core != core.core.index) {
            return false;
        }
        const uint32_t own = visitors_.enrol(access, place, core);
        if (block != 0 && block != own) {
            return false;
        }
        block = own;
        isLikeInput_ = false;
        written_.markPart(offset, access.bytes);
        return true;
    }

    // A program does not say which of its buffers are inputs. This one is whole, and the launch has yet to write it.
    bool isLikeInput() const { return isLikeInput_; }

    // Whether a signal at `address` came from the protection of an input, which this then lifts.
    bool excuse(const Core& core, const uint8_t* address) {
        if (region_.role != Role::Input || isWritable_ || address < region_.start || address >= end()) {
            return false;
        }
        overwriteInput(address, notebook_.placeOf(core, Site::ofCode(address)));
        return true;
    }

    void drop(const Omission& omission) {
        if (omission.begin < end()) {
            written_.note(omission);
        }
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
        const Omission* const dropped = written_.openOmission();
        if (dropped && region_.role == Role::Updated) {
            // The kernel may mean the older values to stay, so this is only a warning.
            const char* const message = notebook_.launch.keep(
                formatted("%s; '%s' keeps its older values in their place", dropped->why, region_.name));
            notebook_.warn("stale-tail", message, region_.spot(dropped->begin), dropped->place->trail, "");
        } else if (gap && dropped) {
            notebook_.note("gap", dropped->why, -1, region_.spot(gap), dropped->place->trail);
        } else if (gap) {
            const Visitor& nearest = visitors_[nearestWriter(gap)];
            notebook_.note("gap", "", nearest.place ? nearest.core : -1, region_.spot(gap),
                           nearest.place ? nearest.place->trail : "");
        }
        if (!region_.isMapped) {
            findStrayWrite(pageDown(region_.start), region_.start);
            findStrayWrite(end(), pageUp(end()));
        }
    }

    bool holds(const uint8_t* address) const { return region_.role != Role::Input && region_.holds(address, 1); }

    Lines lines;

private:
    // Marks a block whose bytes have different writers. The other bits number its entry in `mixed_`.
    static constexpr uint32_t kMixed = 1u << 31;
    struct Bytes {
        uint32_t writers[kBlock];
    };

    // Of one block: the first core to read it since the cores last met, and a bit for each byte that it has read.
    struct Reader {
        uint32_t visitor;
        uint32_t bytes;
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

    // A block has one writer, with `written_` to say of which bytes, until a second comes to part of it.
    void checkWriters(const Access& access, const uint8_t* inside, Place& place, CoreChecker& core) {
        const uint32_t own = access.writes() ? visitors_.enrol(access, place, core) : 0;
        uint32_t cleared = own;
        const auto meet = [&](uint32_t other, const uint8_t* byte) {
            if (other != 0 && other != own && other != std::exchange(cleared, other)) {
                compare(other, access, byte, place, core);
            }
        };
        // An atomic update leaves a plain write on record, since the next core's update still races with that.
        const auto isReplaced = [&](uint32_t other) {
            return own != 0 && (access.use != Use::Atomic || other == 0 || visitors_[other].atomic ||
                                visitors_.isMet(other, core, access.pipe));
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

    // Calls `visit` with the reader of each block, the block's start, and the bits for its bytes in the range.
    template <class Visit>
    void forReaders(const uint8_t* begin, const uint8_t* stop, Visit visit) {
        const size_t from = begin - region_.start, to = stop - 1 - region_.start;
        for (size_t block = from / kBlock; begin < stop && block <= to / kBlock; ++block) {
            const uint32_t head = block == from / kBlock ? ~0u << from % kBlock : ~0u;
            const uint32_t tail = block == to / kBlock ? ~0u >> (kBlock - 1 - to % kBlock) : ~0u;
            visit(readers_[block], region_.start + block * kBlock, head & tail);
        }
    }

    void noteReader(const Access& access, const uint8_t* inside, Place& place, CoreChecker& core) {
        readers_ = readers_ ? readers_ : notebook_.allocateZeros<Reader>(region_.capacity() / kBlock);
        const uint32_t own = visitors_.enrol(access, place, core);
        forReaders(access.address, inside, [&](Reader& reader, const uint8_t*, uint32_t bytes) {
            if (reader.visitor == 0 || visitors_.precedes(reader.visitor, core, access.pipe)) {
                reader = {own, bytes};
            } else if (visitors_[reader.visitor].core == core.core.index) {
                reader = {own, reader.bytes | bytes};
            }
        });
    }

    void checkReaders(const Access& access, const uint8_t* inside, const Place& place, CoreChecker& core) {
        uint32_t cleared = 0;
        forReaders(access.address, inside, [&](const Reader& reader, const uint8_t* start, uint32_t bytes) {
            if ((reader.bytes & bytes) != 0 && reader.visitor != std::exchange(cleared, reader.visitor) &&
                visitors_[reader.visitor].core != core.core.index &&
                !visitors_.precedes(reader.visitor, core, access.pipe)) {
                raceWithRead(visitors_[reader.visitor], access, start + __builtin_ctz(reader.bytes & bytes), place,
                             core);
            }
        });
    }

    __attribute__((noinline)) void checkCached(Access access, const uint8_t* inside, Place& place, CoreChecker& core,
                                               DataCache& cache) {
        for (; access.address < inside; access.address += access.bytes) {
            access.bytes = std::min(inside, lines.startOf(access.address) + kLineBytes) - access.address;
            lines.accessThrough(cache, access, place, core, isRace_,
                                [&](const uint8_t* start) { return findRivals(start, core); });
        }
    }

    Lines::Rivals findRivals(const uint8_t* start, const CoreChecker& core) const {
        Lines::Rivals rivals{};
        for (uint32_t i = 0; i < kLineBytes && start + i < end(); ++i) {
            const uint32_t writer = writerOf(start + i);
            if (writer != 0 && visitors_[writer].core != core.core.index &&
                !visitors_.precedes(writer, core, Pipe::Scalar)) {
                rivals = {rivals.bytes | uint64_t{1} << i, writer};
            }
        }
        return rivals;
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
            core.awaitedVisitors = visitors_.size();
        } else if (!std::exchange(notebook_.hasNotedHandover, true)) {
            notebook_.note("handover", "", core.core.index, {}, "");
        }
    }

    // Whether the cores have waited for each other since, though in a way that leaves the two accesses unordered.
    bool isFlagAmiss(const Visitor& other, const CoreChecker& core) const {
        return (other.phase < core.phase || isOfOtherKind(other, core)) && core.pipes.hasHeardOf(other.core);
    }

    bool isOfOtherKind(const Visitor& other, const CoreChecker& core) const {
        return notebook_.launch.isCube(other.core) != core.core.isCube;
    }

    __attribute__((noinline)) void compare(uint32_t number, const Access& access, const uint8_t* byte,
                                           const Place& place, CoreChecker& core) {
        const Visitor& other = visitors_[number];
        const bool isOwn = other.core == core.core.index;
        if (access.observes() && !isOwn && other.isFenced && core.core.inThreads) {
            // A thread takes a lock, or sees a flag or a counter.
            core.awaitedVisitors = visitors_.size();
        } else if (access.observes() && !isOwn && (other.phase == core.phase || !core.pipes.hasHeardOf(other.core)) &&
                   !visitors_.isMet(number, core, access.pipe)) {
            takeOver(core);
        }
        if (other.atomic && access.use == Use::Atomic) {
            return;
        }
        if (isOwn) {
            if (other.event > core.pipes.completed(access.pipe, other.pipe) &&
                core.pipes.conflict(other.pipe, true, access)) {
                core.pipes.unordered(core.pipes[other.event], access, place, region_.spot(byte));
            }
        } else if (!visitors_.precedes(number, core, access.pipe)) {
            access.writes() ? race(other, "also writes", byte, place, core)
                            : raceWithRead(other, access, byte, place, core);
        }
    }

    __attribute__((noinline)) void race(const Visitor& other, const char* deed, const uint8_t* byte, const Place& place,
                                        const CoreChecker& core) {
        isRace_ = true;
        if (notebook_.isNew("core-race", &place)) {
            const Spot spot = region_.spot(byte);
            const std::string remedy =
                isFlagAmiss(other, core)
                    ? formatted(
                          "the flag between the cores must be set after that on pipe %s, and must hold up the "
                          "pipe of this call",
                          kPipeNames[indexOf(other.pipe)])
                : isOfOtherKind(other, core)
                    ? "put CrossCoreSetFlag and CrossCoreWaitFlag between them"
                    : "give each core its own part, make both writes atomic, or put SyncAll between them";
            notebook_.fault(
                "core-race", place, spot,
                formatted("%s %s byte %" PRId64 " of '%s', at {there}; %s", notebook_.launch.nameOf(other.core).c_str(),
                          deed, spot.offset, spot.tensor, remedy.c_str()),
                other.place->trail);
        }
    }

    // One of the two reads and the other writes. A core may read a flag, or padding that it drops, so this is only a
    // suspicion, unless the cores have met: then they come in the same order in every replay.
    __attribute__((noinline)) void raceWithRead(const Visitor& other, const Access& access, const uint8_t* byte,
                                                const Place& place, const CoreChecker& core) {
        const bool writes = access.writes();
        const Place &reader = writes ? *other.place : place, &writer = writes ? place : *other.place;
        // A plain load is how a thread or the scalar unit looks at what others update atomically.
        const bool isAtomicLoad = (other.atomic || access.use == Use::Atomic) &&
                                  (writes ? other.pipe : access.pipe) != Pipe::Mte2 &&
                                  !isCopyOut(writes ? access.pipe : other.pipe);
        if (isFlagAmiss(other, core)) {
            race(other, writes ? "reads" : "writes", byte, place, core);
        } else if (!isAtomicLoad && notebook_.isNewNote("exposed", &reader)) {
            const Spot spot = region_.spot(byte);
            const std::string message = formatted(
                "this reads byte %" PRId64
                " of '%s', which %s writes at {there}, with no SyncAll or flag between "
                "them",
                spot.offset, spot.tensor, notebook_.launch.nameOf(writes ? core.core.index : other.core).c_str());
            notebook_.note("exposed", notebook_.launch.keep(message), writes ? other.core : core.core.index, spot,
                           reader.trail, writer.trail);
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
            if (*byte != kUnwrittenOutput && !(region_.holds(byte, 1) && (isWritable_ || written_.hasEver(byte)))) {
                return notebook_.note("stray", notebook_.launch.keep(region_.overrun("write", byte)), -1,
                                      region_.spot(byte), "");
            }
        }
    }

    Notebook& notebook_;
    Visitors& visitors_;
    const Region& region_;
    Written written_;
    uint32_t* blocks_;
    std::deque<Bytes> mixed_;
    // Made at the first read.
    Reader* readers_ = nullptr;
    // The access that is being checked has been blamed for a race.
    bool isRace_ = false;
    bool isWritable_ = false;
    bool isLikeInput_ = region_.isWhole;
};

}  // namespace ascbuild::sim::checker
