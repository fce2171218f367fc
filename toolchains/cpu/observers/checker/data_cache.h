// Each core's scalar unit reaches global memory through a cache of its own, which nothing keeps coherent. It loads and
// writes back whole lines. The simulator's memory is always current, so this works out where a device's would not be.
#pragma once

#include "visitors.h"

namespace ascbuild::sim::checker {

constexpr uint32_t kLineBytes = 64;

struct CachedLine;

// One line of global memory. A mask has a bit for each of its bytes.
struct Line {
    CachedLine* copies;
    // The latest visitor to write it through a cache, and the bytes that its core has written so.
    uint32_t writer;
    uint64_t written;
    // The first meeting by which that core has written it back. Zero while it is dirty.
    uint32_t cleanBy;
};

// A line as one core holds it.
struct CachedLine {
    // Null once it has left the cache.
    Line* line;
    CachedLine* next;
    // It lies in a tensor, and so outlasts the launch.
    bool isResult;
    uint32_t core;
    // The bytes that have been written behind its back, and by whom last. `values` has what it holds for them.
    uint64_t outdated;
    const Place* changer;
    uint8_t values[kLineBytes];
    // The bytes that another core was writing as it was loaded, in that phase.
    uint64_t doubtful;
    uint32_t phase;
};

// The lines that one core holds.
class DataCache {
public:
    DataCache(const Visitors& visitors, const CoreChecker& core) : visitors_(visitors), core_(core) {}

    CachedLine* find(const Line& line) const {
        CachedLine* copy = line.copies;
        while (copy && copy->core != core_.core.index) {
            copy = copy->next;
        }
        return copy;
    }

    CachedLine& load(Line& line, const Region& region) {
        CachedLine& copy = copies_[loads_++ % kLines];
        if (loads_ > kLines) {
            drop(copy);
        }
        copy = {&line, line.copies, region.role != Role::Workspace, core_.core.index};
        copy.phase = core_.phase;
        return *(line.copies = &copy);
    }

    void clean(const Line& line) {
        if (CachedLine* const copy = find(line)) {
            drop(*copy);
        }
    }

    void cleanAll() {
        for (uint64_t i = 0; i < smaller(loads_, kLines); ++i) {
            drop(copies_[i]);
        }
        loads_ = 0;
    }

    void finish(Notebook& notebook) {
        for (uint64_t i = 0; !notebook.options.cleansAtEnd && i < smaller(loads_, kLines); ++i) {
            const CachedLine& copy = copies_[i];
            const Place* const writer = copy.line && isDirty(*copy.line) ? visitors_[copy.line->writer].place : nullptr;
            if (writer && copy.isResult && notebook.isNew("dirty-cache", writer)) {
                notebook.launch.report({"dirty-cache",
                                        "this write is still in the data cache as the kernel ends, which with "
                                        "--cce-no-dcache-flush discards it; call DataCacheCleanAndInvalid after it",
                                        notebook.launch.coreIndex(),
                                        {},
                                        writer->trail});
            }
        }
        cleanAll();
    }

    // Whether this core has a write to it that is yet to go back.
    bool isDirty(const Line& line) const {
        return line.writer != 0 && line.cleanBy == 0 && visitors_[line.writer].core == core_.core.index;
    }

private:
    // It has 32 KB. The hardware chooses what to evict, so a line counts as held until that many more have come in.
    static constexpr uint64_t kLines = 32768 / kLineBytes;

    __attribute__((noinline)) void drop(CachedLine& copy) {
        if (Line* const line = std::exchange(copy.line, nullptr)) {
            CachedLine** link = &line->copies;
            while (*link != &copy) {
                link = &(*link)->next;
            }
            *link = copy.next;
            if (isDirty(*line)) {
                line->cleanBy = core_.pipes.arrivals() + 1;
            }
        }
    }

    const Visitors& visitors_;
    const CoreChecker& core_;
    uint64_t loads_ = 0;
    CachedLine copies_[kLines];
};

// The checks of one buffer's lines. On a device a buffer starts on a line.
class Lines {
public:
    // The bytes of a line that other cores have written with no meeting since, and one of those visitors.
    struct Rivals {
        uint64_t bytes;
        uint32_t visitor;
    };

    Lines(Notebook& notebook, Visitors& visitors, const Region& region)
        : notebook_(notebook), visitors_(visitors), region_(region) {}

    // Until then, no other access needs a check.
    bool haveBeenCached() const { return lines_; }

    void clean(const uint8_t* address, DataCache& cache) {
        if (lines_) {
            cache.clean(lineOf(address));
        }
    }

    void preload(const uint8_t* address, DataCache& cache) {
        if (!cache.find(lineOf(address))) {
            cache.load(lineOf(address), region_);
        }
    }

    // For the part of a scalar access that lies in one line. `findRivals` takes the line's start.
    template <class FindRivals>
    void accessThrough(DataCache& cache, const Access& access, Place& place, CoreChecker& core, bool isRace,
                       FindRivals findRivals) {
        Line& line = lineOf(access.address);
        const uint64_t bytes = maskOf(access.address, access.end());
        const bool isOwnDirty = cache.isDirty(line);
        bool isBlamed = isRace || (line.writer != 0 && !isOwnDirty && meetWriter(line, bytes, access, place, core));
        CachedLine* copy = cache.find(line);
        if (!copy || (access.writes() && !isOwnDirty)) {
            const Rivals rivals = findRivals(startOf(access.address));
            if (access.writes() && rivals.bytes != 0 && !std::exchange(isBlamed, true)) {
                blameSharing(rivals.visitor, access, place);
            }
            if (!copy) {
                copy = &cache.load(line, region_);
                copy->doubtful = rivals.bytes;
                copy->changer = visitors_[rivals.visitor].place;
            }
        }
        // A write takes the rest of its line back to memory with it.
        if (((copy->outdated | copy->doubtful) & (access.writes() ? ~bytes : bytes)) != 0 && !isBlamed) {
            checkAge(*copy, access.writes() ? ~bytes : bytes, access, place, core);
        }
        if (access.writes()) {
            outdate(line, bytes, access, place, copy);
            copy->outdated &= ~bytes;
            copy->doubtful &= ~bytes;
            line = {line.copies, visitors_.enrol(access, place, core), bytes | (isOwnDirty ? line.written : 0), 0};
        }
    }

    // For any other access, up to `end`.
    __attribute__((noinline)) void accessPast(Access access, const uint8_t* end, const Place& place,
                                              const CoreChecker& core, bool isRace) {
        for (; access.address < end; access.address = startOf(access.address) + kLineBytes) {
            Line& line = lineOf(access.address);
            const uint64_t bytes = maskOf(access.address, end);
            if (line.writer != 0 && !isRace) {
                meetWriter(line, bytes, access, place, core);
            }
            if (line.copies && access.writes()) {
                outdate(line, bytes, access, place, nullptr);
            }
        }
    }

    const uint8_t* startOf(const uint8_t* address) const { return address - (address - region_.start) % kLineBytes; }

private:
    Line& lineOf(const uint8_t* address) {
        lines_ = lines_ ? lines_ : notebook_.allocateZeros<Line>(region_.capacity() / kLineBytes + 1);
        return lines_[(address - region_.start) / kLineBytes];
    }

    // Of the line that `begin` lies in.
    uint64_t maskOf(const uint8_t* begin, const uint8_t* end) const {
        const uint64_t count = end - begin;
        return (count >= kLineBytes ? ~uint64_t{0} : (uint64_t{1} << count) - 1) << (begin - startOf(begin));
    }

    // True if the access suffers from the line's latest write through a cache, or spoils it.
    __attribute__((noinline)) bool meetWriter(const Line& line, uint64_t bytes, const Access& access,
                                              const Place& place, const CoreChecker& core) {
        const Visitor& writer = visitors_[line.writer];
        const bool isOwn = writer.core == core.core.index;
        if (!isOwn && !visitors_.precedes(line.writer, core, access.pipe)) {
            if (access.writes()) {
                blameSharing(line.writer, access, place);
            }
            return access.writes();
        }
        const bool isAwaited = isOwn || line.writer < core.awaitedVisitors;
        const bool isClean =
            line.cleanBy != 0 && (isAwaited || line.cleanBy <= core.pipes.heard(access.pipe, writer.core).arrivals);
        if (isClean || (!access.writes() && (bytes & line.written) == 0)) {
            return false;
        }
        blame("dirty-cache", access, place, writer.place,
              formatted("whose line the scalar write at {there} has left in the data cache of %s, so that %s; "
                        "call DataCacheCleanAndInvalid after that write%s",
                        notebook_.launch.nameOf(writer.core).c_str(),
                        access.writes() ? "it will undo this write" : "memory has the old value",
                        isOwn ? "" : ", before the cores synchronise"));
        return true;
    }

    __attribute__((noinline)) void checkAge(const CachedLine& copy, uint64_t bytes, const Access& access,
                                            const Place& place, const CoreChecker& core) {
        bool isStale = (copy.doubtful & bytes) != 0 && copy.phase != core.phase;
        for (uint64_t rest = copy.outdated & bytes; rest != 0; rest &= rest - 1) {
            const int i = __builtin_ctzll(rest);
            isStale |= copy.values[i] != startOf(access.address)[i];
        }
        if (isStale) {
            blame("stale-cache", access, place, copy.changer,
                  formatted("through a line that this core's data cache has held since before the write at {there}, "
                            "so that %s; call DataCacheCleanAndInvalid first",
                            access.writes() ? "the line's old values go back to memory" : "it gets the old value"));
        }
    }

    // The write is yet to happen, so memory still has what the copies hold.
    void outdate(const Line& line, uint64_t bytes, const Access& access, const Place& place, const CachedLine* own) {
        for (CachedLine* copy = line.copies; copy; copy = copy->next) {
            if (copy != own) {
                for (uint64_t rest = bytes & ~copy->outdated; rest != 0; rest &= rest - 1) {
                    const int i = __builtin_ctzll(rest);
                    copy->values[i] = startOf(access.address)[i];
                }
                copy->outdated |= bytes;
                copy->changer = &place;
            }
        }
    }

    __attribute__((noinline)) void blameSharing(uint32_t rival, const Access& access, const Place& place) {
        blame("shared-line", access, place, visitors_[rival].place,
              formatted("in a 64-byte line that core %u also writes, at {there}; a core's data cache writes back whole "
                        "lines, so give each core its own, or use DataCopyPad or WriteGmByPassDCache",
                        visitors_[rival].core));
    }

    __attribute__((noinline)) void blame(const char* kind, const Access& access, const Place& place, const Place* there,
                                         const std::string& rest) {
        if (notebook_.isNew(kind, &place)) {
            const Spot spot = region_.spot(access.address);
            notebook_.fault(kind, place, spot,
                            formatted("%s at byte %" PRId64 " of '%s', %s", access.writes() ? "write" : "read",
                                      spot.offset, spot.tensor, rest.c_str()),
                            there->trail);
        }
    }

    Notebook& notebook_;
    Visitors& visitors_;
    const Region& region_;
    Line* lines_ = nullptr;
};

}  // namespace ascbuild::sim::checker
