// Which bytes have been written. Kernels compute on padding and copy whole blocks, so a read of the others is only a
// suspect: backends/cpu/replays.py launches again with other contents there, and sees whether an output changes.
#pragma once

#include <algorithm>

#include "notebook.h"

namespace ascbuild::sim::checker {

// Bytes that a call has left without the value that the kernel may expect.
struct Omission {
    const uint8_t *begin, *end;
    const char* why;
    const Place* place;
};

class Written {
public:
    // The `earlier` bytes, if it has words, were written before the launch.
    Written(Notebook& notebook, uint8_t* start, size_t bytes, uint8_t usual, Bits earlier = {})
        : notebook_(notebook),
          start_(start),
          words_(Bits::wordsFor(bytes)),
          bits_{notebook.allocateZeros<uint64_t>(words_)},
          earlier_(earlier.words ? earlier : bits_),
          usual_(usual) {}

    void clear() {
        std::memset(bits_.words, 0, words_ * sizeof *bits_.words);
        omissions_.clear();
    }

    // It explains those of its bytes that are unwritten. One that is written later needs no explanation.
    void note(const Omission& omission) {
        const auto isCovered = [&](const Omission& old) {
            return old.begin >= omission.begin && old.end <= omission.end;
        };
        omissions_.erase(std::remove_if(omissions_.begin(), omissions_.end(), isCovered), omissions_.end());
        if (omissions_.size() == kMostOmissions) {
            omissions_.pop_back();
        }
        omissions_.insert(omissions_.begin(), omission);
    }

    // The latest one whose first byte nothing has written since.
    const Omission* openOmission() const {
        const auto open = std::find_if(omissions_.begin(), omissions_.end(),
                                       [this](const Omission& omission) { return !has(omission.begin); });
        return open == omissions_.end() ? nullptr : &*open;
    }

    void unmark(const uint8_t* begin, const uint8_t* end) { bits_.unmark(begin - start_, end - start_); }
    void mark(const uint8_t* begin, const uint8_t* end) { bits_.mark(begin - start_, end - start_); }

    // The same for at most a block, within one.
    void markPart(size_t offset, uint32_t bytes) {
        bits_.words[offset / 64] |= ((uint64_t{1} << bytes) - 1) << offset % 64;
    }

    // Whether this launch has written it.
    bool has(const uint8_t* address) const { return bits_.has(address - start_); }
    bool hasEver(const uint8_t* address) const { return has(address) || earlier_.has(address - start_); }

    // A raw pointer may have written a byte unannounced, so one counts only while it has its first value.
    const uint8_t* firstUntouched(const uint8_t* begin, const uint8_t* end) const {
        uint64_t missing = 0;
        Bits::forWords(begin - start_, end - start_, [&](size_t word, uint64_t mask) {
            missing |= mask & ~(bits_.words[word] | earlier_.words[word]);
        });
        if (missing == 0) {
            return nullptr;
        }
        for (; begin != end; ++begin) {
            if (isUntouched(begin)) {
                return begin;
            }
        }
        return nullptr;
    }

    // `whole` is the Region or Memory that this is about.
    template <class Whole>
    void read(const uint8_t* begin, const uint8_t* end, Place& place, const Whole& whole) {
        const Options& replay = notebook_.options;
        const bool isSettled = place.suspect != 0 && replay.suspect == 0;
        const uint8_t* const first = isSettled ? nullptr : firstUntouched(begin, end);
        if (first && place.suspect == 0) {
            place.suspect = ++notebook_.suspects;
            suspect(first, place, whole.spot(first));
        }
        for (auto* byte = const_cast<uint8_t*>(first); first && replay.suspect != 0 && byte != end; ++byte) {
            if (isUntouched(byte)) {
                *byte = place.suspect == replay.suspect ? replay.fill : usual_;
            }
        }
    }

private:
    static constexpr size_t kMostOmissions = 32;

    void suspect(const uint8_t* byte, const Place& place, Spot spot) {
        Launch& launch = notebook_.launch;
        const Trail reader = launch.trailHere(place.site);
        for (const Omission& omission : omissions_) {
            if (byte >= omission.begin && byte < omission.end) {
                return notebook_.note("suspect", omission.why, launch.coreIndex(), spot, omission.place->trail, reader);
            }
        }
        notebook_.note("suspect", "", launch.coreIndex(), spot, reader);
    }

    bool isUntouched(const uint8_t* byte) const {
        return !hasEver(byte) && (*byte == usual_ || *byte == notebook_.options.fill);
    }

    Notebook& notebook_;
    uint8_t* start_;
    size_t words_;
    Bits bits_, earlier_;
    uint8_t usual_;
    // The latest first.
    std::vector<Omission> omissions_;
};

}  // namespace ascbuild::sim::checker
