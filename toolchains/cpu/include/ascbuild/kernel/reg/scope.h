// __VEC_SCOPE__. The device compiler makes its block a function that takes the pointers around it by value, so a load
// or store that moves one on leaves it unchanged for the code after the block.
#pragma once

#include <ascbuild/kernel/core.h>

namespace ascbuild::reg {

// Nothing waits inside a block, so all cores can share its record.
class Scope {
public:
    Scope() { ++depth_; }
    Scope(const Scope&) = delete;

    // The block's own variables are gone by now: they lie below this frame, or their places hold nothing that matters.
    __attribute__((noinline)) ~Scope() {
        for (--depth_; depth_ == 0 && count_ != 0;) {
            const Move& move = moves_[--count_];
            if (static_cast<void*>(move.pointer) > __builtin_frame_address(0) && *move.pointer == move.last) {
                *move.pointer = move.first;
            }
        }
    }

    // Returns the address before the move.
    __attribute__((noinline)) static uint8_t* advance(uint8_t** pointer, int64_t bytes) {
        uint8_t* const before = *pointer;
        *pointer += bytes;
        if (depth_ != 0) {
            uint32_t index = 0;
            while (index < count_ && moves_[index].pointer != pointer) {
                ++index;
            }
            if (index == kMostPointers) {
                unsupported("a __VEC_SCOPE__ that moves over 256 pointers", Site::here());
            }
            moves_[index] = {pointer, index < count_ ? moves_[index].first : before, *pointer};
            count_ += index == count_;
        }
        return before;
    }

private:
    static constexpr uint32_t kMostPointers = 256;

    struct Move {
        uint8_t** pointer;
        uint8_t* first;
        uint8_t* last;
    };

    static inline Move moves_[kMostPointers];
    static inline uint32_t count_, depth_;
};

}  // namespace ascbuild::reg

// The numpy backend runs no destructors.
#ifdef ASCBUILD_ROUTINES
#undef __VEC_SCOPE__
#define __VEC_SCOPE__                                   \
    if (::ascbuild::reg::Scope ascbuild_scope; false) { \
    } else
#endif
