// One piece of memory that the runtime knows. Offsets count from its start.
#pragma once

#include "actor.h"
#include "zeros.h"

namespace ascbuild::acl {

enum class Home : uint8_t { Device, Pinned, Registered };

// Device memory is poisoned, opened and saved in parts of this size, so that a launch pays only for those that it uses.
constexpr size_t kChunkBytes = 256 << 10;
constexpr uint8_t kPoison = sim::kUnwrittenOutput;

class Allocation {
public:
    // Part of host memory that a pending copy will use.
    struct Hold {
        Stretch stretch;
        bool isWritten;
        const Actor* copy;
    };

    Allocation(Home home, size_t bytes, size_t spare) : home(home), bytes(bytes), spare(spare) {}

    // False if there is no room.
    bool map() {
        start = pages_.map(capacity(), sim::kGuardBytes, home == Home::Device ? 64 : sim::kPageBytes);
        if (start && home == Home::Device) {
            isPoisoned_.make(chunks());
            known.words = settings.checks ? knownWords_.make(sim::Bits::wordsFor(capacity())) : nullptr;
            open({0, isGuarded() ? 0 : capacity()}, PROT_READ | PROT_WRITE);
            opened_ = {0, capacity()};
            close();
        }
        return start;
    }

    // Its addresses stay taken, so that a later use is seen for what it is.
    void release() {
        if (home != Home::Registered) {
            mmap(firstPage(), endPage() - firstPage(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
        }
        knownWords_.clear();
        known = {};
        doubt.clear();
        visits.clear();
        isReleased = true;
    }

    size_t capacity() const { return home == Home::Registered ? bytes : alignUp<size_t>(bytes, sim::kBlock) + spare; }
    uint8_t* firstPage() const { return sim::pageDown(start); }
    uint8_t* endPage() const { return sim::pageUp(start + capacity()); }
    // Addresses between these can mean nothing else.
    uint8_t* lowest() const { return home == Home::Registered ? start : firstPage() - sim::kGuardBytes; }
    uint8_t* highest() const { return home == Home::Registered ? start + bytes : endPage() + sim::kGuardBytes; }

    // Whether host code cannot get at it.
    bool isGuarded() const { return home == Home::Device && settings.protects && !settings.sharesMemory; }
    bool isForKernels() const { return home == Home::Device || isMapped || settings.sharesMemory; }
    bool isForHost() const { return home != Home::Device || settings.sharesMemory; }

    // Whether all of it has been written.
    bool isWhole() {
        wholeUpTo_ = known.words ? known.find(false, wholeUpTo_, bytes) : bytes;
        return wholeUpTo_ == bytes;
    }

    void forget(Stretch stretch) {
        known.unmark(stretch.from, stretch.to);
        wholeUpTo_ = smaller(wholeUpTo_, stretch.from);
    }

    std::string words() const {
        if (name) {
            return formatted("'%s'", name);
        }
        const char* const what = home == Home::Device   ? "device memory allocated"
                                 : home == Home::Pinned ? "host memory allocated"
                                                        : "host memory registered";
        return formatted("the %s at %s", what, placeIn(origin).c_str());
    }

    std::string wordsOnFreeing() const { return words() + ", which was freed at " + placeIn(freer); }

    // Chunks are whole pages, so the first and last have more than their stretch.
    size_t chunks() const { return divideUp<size_t>(endPage() - firstPage(), kChunkBytes); }
    size_t chunkOf(const uint8_t* address) const { return (address - firstPage()) / kChunkBytes; }
    Stretch stretchOf(size_t chunk) const {
        const size_t lead = start - firstPage();
        return {chunk ? chunk * kChunkBytes - lead : 0, smaller((chunk + 1) * kChunkBytes - lead, capacity())};
    }

    // For the runtime and kernels, until `close`.
    void open(Stretch stretch, int access) {
        if (home != Home::Device) {
            return lift();
        }
        for (size_t at = stretch.from; at < stretch.to; at = stretchOf(chunkOf(start + at)).to) {
            openChunk(chunkOf(start + at), access);
        }
    }

    void close() {
        if (isGuarded() && opened_.from < opened_.to && !isReleased) {
            sim::protect(start + opened_.from, start + opened_.to, PROT_NONE);
        }
        opened_ = {SIZE_MAX, 0};
    }

    // What lies around it in its pages is poison again, whatever a kernel has done there.
    void mendEdge(size_t chunk) {
        if (home == Home::Device && chunk == 0) {
            std::memset(firstPage(), kPoison, start - firstPage());
        }
        if (home == Home::Device && chunk + 1 == chunks()) {
            std::memset(start + capacity(), kPoison, endPage() - (start + capacity()));
        }
    }

    // Where host code can write device memory, only the values show that it has.
    void noticeHostWrites() {
        for (size_t at = 0; known.words && isForHost() && (at = known.find(false, at, bytes)) != bytes; ++at) {
            if (start[at] != kPoison) {
                guessWritten(at);
            }
        }
    }

    // Nothing announced the write of this byte. Those near it may have been given the very value of the poison.
    void guessWritten(size_t offset) { known.mark(offset / 64 * 64, smaller(offset / 64 * 64 + 128, bytes)); }

    // Only pages that the copy has to itself are closed, so that no rightful use is disturbed.
    void applyHold(const Hold& hold) const {
        const bool isToEnd = home == Home::Pinned && hold.stretch.to >= bytes;
        const uint8_t* const begin = sim::pageUp(start + hold.stretch.from);
        const uint8_t* const end = isToEnd ? endPage() : sim::pageDown(start + hold.stretch.to);
        if (begin < end && !isLifted_) {
            sim::protect(begin, end, hold.isWritten ? PROT_NONE : PROT_READ);
        }
    }

    void lift() {
        if (!holds.empty() && !std::exchange(isLifted_, true)) {
            sim::protect(start, start + capacity(), PROT_READ | PROT_WRITE);
        }
    }

    void restoreHolds() {
        if (std::exchange(isLifted_, false)) {
            for (const Hold& hold : holds) {
                applyHold(hold);
            }
        }
    }

    const Home home;
    const size_t bytes, spare;
    uint8_t* start = nullptr;
    // If it has one, messages use it in place of its origin.
    const char* name = nullptr;
    // Trails. It has a freer once `freedAt` is set.
    std::string origin, freer;
    // Work with an earlier ticket still finds it there, and so it is released only after that.
    Ticket freedAt = 0;
    bool isReleased = false;
    bool wasReset = false;
    // Host memory that kernels may use.
    bool isMapped = false;
    // The bytes that have been written. It has no words for host memory, or without the checker.
    sim::Bits known;
    // The bits of each byte that depend on unwritten memory, and the supervisor's number for the read to blame.
    Zeros<uint8_t> doubt;
    int cause = 0;
    std::vector<Hold> holds;
    std::vector<Visit> visits;

private:
    void openChunk(size_t chunk, int access) {
        uint8_t* const begin = firstPage() + chunk * kChunkBytes;
        uint8_t* const end = smaller(begin + kChunkBytes, endPage());
        if (!std::exchange(isPoisoned_[chunk], true)) {
            sim::protect(begin, end, PROT_READ | PROT_WRITE);
            std::memset(begin, kPoison, end - begin);
        }
        if (isGuarded()) {
            if (!sim::protect(begin, end, access)) {
                findings.stop("environment", formatted("cannot open device memory: %m; try --no-check"));
            }
            opened_ = {smaller(opened_.from, stretchOf(chunk).from), larger(opened_.to, stretchOf(chunk).to)};
        }
    }

    sim::Pages pages_;
    Zeros<bool> isPoisoned_;
    Zeros<uint64_t> knownWords_;
    Stretch opened_{SIZE_MAX, 0};
    size_t wholeUpTo_ = 0;
    bool isLifted_ = false;
};

}  // namespace ascbuild::acl
