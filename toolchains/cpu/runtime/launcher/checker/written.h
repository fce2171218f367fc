// Which bytes have been written. Kernels compute on padding and copy whole blocks, so a read of the others is only a
// suspect: backends/cpu/replays.py launches again with other contents there, and sees whether an output changes.
#pragma once

#include <cstdlib>

#include "places.h"

namespace ascbuild::checker {

// NaN in every float format, which spreads through arithmetic on memory that was never written.
constexpr uint8_t kUnwritten = 0xFF;
// An unwritten output must not look like a result: this is a huge negative number in every float format.
constexpr uint8_t kUnwrittenOutput = 0xFB;

// A replay gives unwritten memory the byte `fill`: everywhere, or only where suspect number `suspect` reads it.
inline struct Replay {
    int fill = -1;
    uint32_t suspect = 0;

    uint8_t initially(uint8_t usual) const { return fill >= 0 && suspect == 0 ? fill : usual; }
} replay;

// Pages that are never touched cost nothing.
template <class T>
T* allocateZeros(size_t count) {
    void* memory = std::calloc(count + 1, sizeof(T));
    if (!memory) {
        stop("environment", kNowhere, "cannot allocate the checker's %zu bytes: %m; try --no-check", count * sizeof(T));
    }
    return static_cast<T*>(memory);
}

class Written {
public:
    Written(uint8_t* start, size_t bytes, uint8_t usual)
        : start_(start), words_(divideUp<size_t>(bytes, 64)), bits_(allocateZeros<uint64_t>(words_)), usual_(usual) {}

    void clear() { std::memset(bits_, 0, words_ * sizeof *bits_); }

    void mark(const uint8_t* begin, const uint8_t* end) {
        forWords(begin, end, [](uint64_t& word, uint64_t mask) { word |= mask; });
    }

    bool has(const uint8_t* address) const { return bits_[(address - start_) / 64] >> (address - start_) % 64 & 1; }

    bool hasAll(const uint8_t* begin, const uint8_t* end) const {
        uint64_t missing = 0;
        forWords(begin, end, [&](uint64_t word, uint64_t mask) { missing |= mask & ~word; });
        return missing == 0;
    }

    // A raw pointer may have written a byte unannounced, so one counts only while it has its first value.
    const uint8_t* firstUntouched(const uint8_t* begin, const uint8_t* end) const {
        if (hasAll(begin, end)) {
            return nullptr;
        }
        for (; begin != end; ++begin) {
            if (isUntouched(begin)) {
                return begin;
            }
        }
        return nullptr;
    }

    template <class Locate>
    void read(const uint8_t* begin, const uint8_t* end, Place& place, Locate locate) {
        const bool isSettled = place.suspect != 0 && replay.suspect == 0;
        const uint8_t* const first = isSettled ? nullptr : firstUntouched(begin, end);
        if (first && place.suspect == 0) {
            place.suspect = ++suspects_;
            record("suspect", "", runningCore(), locate(first), trailHere(place.site));
        }
        for (auto* byte = const_cast<uint8_t*>(first); first && replay.suspect != 0 && byte != end; ++byte) {
            if (isUntouched(byte)) {
                *byte = place.suspect == replay.suspect ? replay.fill : usual_;
            }
        }
    }

private:
    bool isUntouched(const uint8_t* byte) const { return !has(byte) && (*byte == usual_ || *byte == replay.fill); }

    template <class Visit>
    void forWords(const uint8_t* begin, const uint8_t* end, Visit visit) const {
        if (begin >= end) {
            return;
        }
        const size_t from = begin - start_, to = end - 1 - start_;
        const uint64_t head = ~uint64_t{0} << from % 64, tail = ~uint64_t{0} >> (63 - to % 64);
        uint64_t* const first = bits_ + from / 64;
        uint64_t* const last = bits_ + to / 64;
        if (first == last) {
            return visit(*first, head & tail);
        }
        visit(*first, head);
        for (uint64_t* word = first + 1; word != last; ++word) {
            visit(*word, ~uint64_t{0});
        }
        visit(*last, tail);
    }

    static inline uint32_t suspects_;

    uint8_t* start_;
    size_t words_;
    uint64_t* bits_;
    uint8_t usual_;
};

}  // namespace ascbuild::checker
