// The mask register, and the lanes of each repeat that a vector call works on.
#pragma once

#include <ascbuild/kernel/constraints/vector.h>

namespace ascbuild::classic {

// In counter mode `low` is the number of elements in the whole call.
struct MaskRegister {
    bool counts = false;
    uint64_t low = ~uint64_t{0};
    uint64_t high = ~uint64_t{0};

    void setFirst(uint64_t count) {
        const auto ones = [](uint64_t width) { return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1; };
        low = counts ? count : ones(count);
        high = counts || count <= 64 ? 0 : ones(count - 64);
    }
};

inline MaskRegister& maskRegister() { return coreState<MaskRegister>(); }

// A call's `mask` argument: a number of leading lanes, or an array with a bit for each lane.
struct Mask {
    Mask(uint64_t count) : count(count) {}
    template <class Word, EnableIf<isOneOf<Word, uint64_t, const uint64_t>> = 0>
    Mask(Word* bits) : bits(bits) {}

    // Whether it names only lanes that a repeat of `width` has. In counter mode it is a count of 32 bits.
    bool fits(uint32_t width) const {
        const uint64_t word = bits ? bits[0] : count;
        return maskRegister().counts || (bits && width < 64) ? word >> 32 == 0 : bits || count <= width;
    }

    uint64_t count = 0;
    const uint64_t* bits = nullptr;
};

class Lanes {
public:
    // Lanes per repeat, which the widest operand decides.
    ASCBUILD_KNOWN(lanes.width) const uint32_t width;

    // The first `count` elements, with no regard to the mask register.
    static Lanes first(uint32_t width, uint64_t count) { return Lanes(width, {true, count, 0}, 0); }

    // A call that takes its mask from an earlier one.
    static Lanes inRegister(uint32_t width, uint32_t repeats) {
        return masked(width, Mask(uint64_t{0}), repeats, false);
    }

    // A count-form call. Before ascend950 it goes through the register, and leaves it in its initial state.
    ASCBUILD_PREBUILT static Lanes counted(uint32_t width, int32_t count, Site site, bool setsMask = true) {
        if (!setsMask && !kIs950) {
            return inRegister(width, 1);
        }
        if (count < 0) {
            fault("bad-argument", site, "the element count is %d", count);
        }
        if (!kIs950) {
            maskRegister() = {};
        }
        return first(width, count);
    }

    static Lanes masked(uint32_t width, Mask mask, uint32_t repeats, bool setsMask = true) {
        MaskRegister& state = maskRegister();
        if (setsMask && mask.bits) {
            state.low = mask.bits[0];
            state.high = width > 64 && !state.counts ? mask.bits[1] : 0;
        } else if (setsMask) {
            state.setFirst(mask.count);
        }
        Lanes lanes(width, state, repeats);
        lanes.keepsRepeatsInOrder_ = kIs950;
        if (state.counts ? repeats > lanes.repeats_ : !setsMask && lanes.solidCount_ == 0) {
            lanes.surprise_ = {repeats, state.counts};
        }
        return lanes;
    }

    // The repeats that a call was given, where an earlier call has left the register so that it covers only part of
    // them. Otherwise there are none.
    struct Surprise {
        uint32_t repeats = 0;
        bool isCounterMode = false;
    };
    const Surprise& surprise() const { return surprise_; }
    // On ascend950 the toolkit puts a barrier between the repeats of a mask form.
    bool keepsRepeatsInOrder() const { return keepsRepeatsInOrder_; }

    // The same with a lane for each two, as the bytes of a 4-bit operand have.
    Lanes inPairs() const {
        MaskRegister mask{solidCount_ != 0, solidCount_ / 2, 0};
        for (uint32_t pair = 0; !mask.counts && pair < width / 2; ++pair) {
            mask.low |= uint64_t{has(0, 2 * pair)} << pair;
        }
        return Lanes(width / 2, mask, repeats_);
    }
    bool splitsPair() const {
        constexpr uint64_t kEven = 0x5555555555555555;
        return solidCount_ ? solidCount_ % 2 != 0 : ((bits_[0] ^ bits_[0] >> 1) | (bits_[1] ^ bits_[1] >> 1)) & kEven;
    }

    uint64_t repeats() const { return repeats_; }
    // How many elements there are, if no lane before the last of them is left out, and otherwise zero.
    uint64_t solidCount() const { return solidCount_; }
    // One past the last lane in use.
    uint32_t end(uint64_t repeat) const {
        return solidCount_ ? smaller<uint64_t>(solidCount_ - repeat * width, width) : end_;
    }
    bool has(uint64_t repeat, uint32_t lane) const {
        return lane < end(repeat) && (gapless_ || (bits_[lane / 64] >> lane % 64 & 1));
    }
    // One past the stretch of lanes in use that starts at `lane`.
    uint32_t runEnd(uint64_t repeat, uint32_t lane) const {
        while (!gapless_ && has(repeat, lane)) {
            ++lane;
        }
        return gapless_ ? end(repeat) : lane;
    }

private:
    Lanes(uint32_t width, const MaskRegister& mask, uint32_t repeats) : width(width), bits_{mask.low, mask.high} {
        if (mask.counts) {
            solidCount_ = mask.low;
            repeats_ = divideUp(solidCount_, width);
            return;
        }
        bits_[0] &= ~uint64_t{0} >> (64 - smaller<uint32_t>(width, 64));
        bits_[1] = width > 64 ? bits_[1] : 0;
        end_ = bits_[1] ? 128 - __builtin_clzll(bits_[1]) : bits_[0] ? 64 - __builtin_clzll(bits_[0]) : 0;
        gapless_ = static_cast<uint32_t>(__builtin_popcountll(bits_[0]) + __builtin_popcountll(bits_[1])) == end_;
        repeats_ = end_ ? repeats : 0;
        solidCount_ = gapless_ && end_ == width ? repeats_ * width : 0;
    }

    ASCBUILD_KNOWN(lanes.bits) uint64_t bits_[2];
    ASCBUILD_KNOWN(lanes.repeats) uint64_t repeats_ = 0;
    ASCBUILD_KNOWN(lanes.solid) uint64_t solidCount_ = 0;
    ASCBUILD_KNOWN(lanes.end) uint32_t end_ = 0;
    ASCBUILD_KNOWN(lanes.is_gapless) bool gapless_ = true;
    bool keepsRepeatsInOrder_ = false;
    Surprise surprise_;
};

template <class... Types>
constexpr uint32_t widthOf() {
    size_t widest = 1;
    ((widest = larger(widest, sizeof(Types))), ...);
    return kVectorBytes / widest;
}

}  // namespace ascbuild::classic

namespace AscendC {

enum class MaskMode : uint8_t { NORMAL, COUNTER };

inline void SetMaskCount() { ascbuild::classic::maskRegister().counts = true; }
inline void SetMaskNorm() { ascbuild::classic::maskRegister().counts = false; }

template <class T, MaskMode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low) {
    ascbuild::classic::maskRegister().high = high;
    ascbuild::classic::maskRegister().low = low;
}

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int32_t count, ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CONSTRAINTS(SetVectorMask, counted)
    if (mode == MaskMode::COUNTER) {
        SetVectorMask<T>(0, static_cast<uint32_t>(count));
    } else {
        ascbuild::classic::maskRegister().setFirst(count);
    }
}

inline void ResetMask() { SetVectorMask<uint8_t>(FULL_MASK, FULL_MASK); }

}  // namespace AscendC
