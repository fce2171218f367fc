// A bit for each byte of some memory. It does not own its words.
#pragma once

#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild::sim {

struct Bits {
    static size_t wordsFor(size_t bytes) { return divideUp<size_t>(bytes, 64); }

    // Calls `visit` with the number of each word that the range meets, and the bits of it that lie in the range.
    template <class Visit>
    static void forWords(size_t from, size_t to, Visit visit) {
        if (from >= to) {
            return;
        }
        const uint64_t head = ~uint64_t{0} << from % 64, tail = ~uint64_t{0} >> (63 - (to - 1) % 64);
        const size_t first = from / 64, last = (to - 1) / 64;
        if (first == last) {
            return visit(first, head & tail);
        }
        visit(first, head);
        for (size_t word = first + 1; word != last; ++word) {
            visit(word, ~uint64_t{0});
        }
        visit(last, tail);
    }

    bool has(size_t offset) const { return words[offset / 64] >> offset % 64 & 1; }

    void mark(size_t from, size_t to) const {
        forWords(from, to, [words = words](size_t word, uint64_t mask) { words[word] |= mask; });
    }

    void unmark(size_t from, size_t to) const {
        forWords(from, to, [words = words](size_t word, uint64_t mask) { words[word] &= ~mask; });
    }

    // The first offset in the range whose bit has that value, or else `to`.
    size_t find(bool value, size_t from, size_t to) const {
        for (; from < to; from = from / 64 * 64 + 64) {
            if (const uint64_t rest = (value ? words[from / 64] : ~words[from / 64]) >> from % 64) {
                return smaller<size_t>(from + __builtin_ctzll(rest), to);
            }
        }
        return to;
    }

    // Calls `visit` with the bounds of each longest stretch in the range whose bits have that value.
    template <class Visit>
    void forStretches(bool value, size_t from, size_t to, Visit visit) const {
        while ((from = find(value, from, to)) != to) {
            const size_t end = find(!value, from, to);
            visit(from, end);
            from = end;
        }
    }

    uint64_t* words = nullptr;
};

}  // namespace ascbuild::sim
