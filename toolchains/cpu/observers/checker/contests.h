// Cores that write the same bytes in no order leave the same result in every order, if their values are equal and
// nothing reads them meanwhile. A write is announced before it happens, so the values are compared later.
#pragma once

#include "visitors.h"

namespace ascbuild::sim::checker {

constexpr const char* kRaceRemedy = "give each core its own part, make both writes atomic, or put SyncAll between them";

// A bit for each byte of a block that is between two offsets, both included.
inline uint32_t bytesOf(size_t block, size_t first, size_t last) {
    return (block == first / kBlock ? ~0u << first % kBlock : ~0u) &
           (block == last / kBlock ? ~0u >> (kBlock - 1 - last % kBlock) : ~0u);
}

class Contests {
public:
    Contests(Notebook& notebook, const Visitors& visitors, const Region& region)
        : notebook_(notebook), visitors_(visitors), region_(region) {}

    bool exist() const { return blocks_; }

    // `writer` is about to write a byte that `rival` has written.
    void open(const uint8_t* byte, uint32_t rival, uint32_t writer) {
        blocks_ = blocks_ ? blocks_ : notebook_.allocateZeros<Block>(region_.capacity() / kBlock);
        const size_t offset = byte - region_.start;
        Block& block = blocks_[offset / kBlock];
        if (block.writer == 0) {
            contested_.push_back(offset / kBlock);
        }
        block.rival = block.bytes == 0 ? rival : block.rival;
        block.writer = writer;
        block.bytes |= 1u << offset % kBlock;
        block.values[offset % kBlock] = *byte;
        if (std::none_of(pairs_.rbegin(), pairs_.rend(),
                         [&](const Pair& pair) { return visitors_[pair.writer].place == visitors_[writer].place; })) {
            pairs_.push_back({rival, writer, byte});
        }
    }

    // Before any access. A core's next write is as much at odds with the rival's as its last, until it has waited.
    __attribute__((noinline)) void approach(const Access& access, const uint8_t* end, uint32_t own,
                                            const CoreChecker& core) {
        const size_t from = access.address - region_.start, to = end - 1 - region_.start;
        for (size_t number = from / kBlock; access.address < end && number <= to / kBlock; ++number) {
            Block& block = blocks_[number];
            if (block.bytes == 0) {
                continue;
            }
            const bool isOver =
                visitors_[block.rival].core == core.core.index || visitors_.precedes(block.rival, core, access.pipe);
            const bool isTouched = (block.bytes & bytesOf(number, from, to)) != 0;
            notebook_.hasRacingRead |= !isOver && isTouched && access.use != Use::Write;
            if (access.writes() && (isOver || isTouched)) {
                compare(number);
                block.bytes = isOver ? 0 : block.bytes;
                block.writer = own;
            }
        }
    }

    void settle() {
        for (const size_t number : std::exchange(contested_, {})) {
            compare(number);
        }
    }

    // Once all buffers are settled, since one place may write to several.
    void finish() {
        for (const Pair& pair : pairs_) {
            report(pair, notebook_.hasRacingRead);
        }
    }

private:
    // The rival's values for some bytes of a block.
    struct Block {
        uint32_t bytes, rival, writer;
        uint8_t values[kBlock];
    };

    struct Pair {
        uint32_t rival, writer;
        const uint8_t* byte;
    };

    void compare(size_t number) {
        const Block& block = blocks_[number];
        for (uint32_t rest = block.bytes; rest != 0; rest &= rest - 1) {
            const int i = __builtin_ctz(rest);
            if (const uint8_t* const byte = region_.start + number * kBlock + i; *byte != block.values[i]) {
                return report({block.rival, block.writer, byte}, true);
            }
        }
    }

    // A place that has had the fault gets no warning.
    void report(const Pair& pair, bool isFault) {
        const Visitor &rival = visitors_[pair.rival], &writer = visitors_[pair.writer];
        if (notebook_.isNew("core-race", writer.place)) {
            Launch& launch = notebook_.launch;
            const Spot spot = region_.spot(pair.byte);
            const std::string message = formatted("%s also writes byte %" PRId64 " of '%s', at {there}%s; %s",
                                                  launch.nameOf(rival.core).c_str(), spot.offset, spot.tensor,
                                                  isFault ? "" : ", though with the same value", kRaceRemedy);
            launch.report({isFault ? "core-race" : "discouraged", launch.keep(message), static_cast<int>(writer.core),
                           spot, writer.place->trail, rival.place->trail, isFault, !isFault});
        }
    }

    Notebook& notebook_;
    const Visitors& visitors_;
    const Region& region_;
    // Made at the first contest.
    Block* blocks_ = nullptr;
    std::vector<size_t> contested_;
    // The first for each place.
    std::vector<Pair> pairs_;
};

}  // namespace ascbuild::sim::checker
