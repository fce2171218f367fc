// The three forms of a vector call on operands in UB: by a count, by a count and then a barrier, and by repeats.
#pragma once

#include <ascbuild/kernel/c_api/call.h>

// The parameters of each kind of repeat form, and the `Spacing` that they make.
#define ASCBUILD_C_BINARY_PARAMETERS                                                                               \
    int64_t repeat, int64_t dstBlock, int64_t src0Block, int64_t src1Block, int64_t dstRepeat, int64_t src0Repeat, \
        int64_t src1Repeat
#define ASCBUILD_C_BINARY_SPACING                                                             \
    {                                                                                         \
        repeat, 8, {dstBlock, src0Block, src1Block}, 8, { dstRepeat, src0Repeat, src1Repeat } \
    }
#define ASCBUILD_C_UNARY_PARAMETERS \
    int64_t repeat, int64_t dstBlock, int64_t srcBlock, int64_t dstRepeat, int64_t srcRepeat
#define ASCBUILD_C_UNARY_SPACING                                       \
    {                                                                  \
        repeat, 16, {dstBlock, srcBlock}, 16, { dstRepeat, srcRepeat } \
    }
#define ASCBUILD_C_SHORT_UNARY_PARAMETERS ASCBUILD_C_UNARY_PARAMETERS
#define ASCBUILD_C_SHORT_UNARY_SPACING                                \
    {                                                                 \
        repeat, 16, {dstBlock, srcBlock}, 8, { dstRepeat, srcRepeat } \
    }
#define ASCBUILD_C_FILLING_PARAMETERS int64_t repeat, int64_t dstBlock, int64_t dstRepeat
#define ASCBUILD_C_FILLING_SPACING                \
    {                                             \
        repeat, 16, {dstBlock}, 16, { dstRepeat } \
    }
#define ASCBUILD_C_REDUCING_PARAMETERS int64_t repeat, int64_t dstRepeat, int64_t srcBlock, int64_t srcRepeat
#define ASCBUILD_C_REDUCING_SPACING                             \
    {                                                           \
        repeat, 16, {1, srcBlock}, 16, { dstRepeat, srcRepeat } \
    }
#define ASCBUILD_C_GATHERING_PARAMETERS int64_t dstRepeat, int64_t repeat
#define ASCBUILD_C_GATHERING_SPACING       \
    {                                      \
        repeat, 16, {1}, 16, { dstRepeat } \
    }

// `types` and `operands` are lists in parentheses. The body sees the operands, `call` and `site`.
#define ASCBUILD_C_COUNTED(name, syncs, types, operands, ...)              \
    template <ASCBUILD_C_LIST types>                                       \
    void name(ASCBUILD_C_LIST operands, uint32_t count, ASCBUILD_C_SITE) { \
        const VectorCall call(#name, site, syncs, count);                  \
        __VA_ARGS__;                                                       \
    }
#define ASCBUILD_C_REPEATED(name, syncs, KIND, types, operands, ...)                       \
    template <ASCBUILD_C_LIST types>                                                       \
    void name(ASCBUILD_C_LIST operands, ASCBUILD_C_##KIND##_PARAMETERS, ASCBUILD_C_SITE) { \
        const VectorCall call(#name, site, syncs, ASCBUILD_C_##KIND##_SPACING);            \
        __VA_ARGS__;                                                                       \
    }
#define ASCBUILD_C_FORMS(name, KIND, types, operands, ...)              \
    ASCBUILD_C_COUNTED(name, false, types, operands, __VA_ARGS__)       \
    ASCBUILD_C_COUNTED(name##_sync, true, types, operands, __VA_ARGS__) \
    ASCBUILD_C_REPEATED(name, false, KIND, types, operands, __VA_ARGS__)

namespace ascbuild::c_api {

// A repeat form's arguments as they were given, with the result's first, and how many bits their parameters have.
struct Spacing {
    int64_t repeats;
    int blockBits;
    int64_t blockStrides[3];
    int repeatBits;
    int64_t repeatStrides[3];
};

class VectorCall : public Call {
public:
    // It leaves the mask register in normal mode, with the count where the bits of the lanes should be.
    __attribute__((noinline)) VectorCall(const char* name, Site site, bool syncs, uint32_t count)
        : Call(name, site, syncs), isCounted_(true), amount_(count) {
        classic::maskRegister() = {false, count, 0};
    }

    __attribute__((noinline)) VectorCall(const char* name, Site site, bool syncs, const Spacing& spacing)
        : Call(name, site, syncs), isCounted_(false), amount_(Fitted<uint8_t>(spacing.repeats, site)) {
        // Kernels work out a stride before they know whether they need it.
        const bool repeats = amount_ > 1 || classic::maskRegister().counts;
        for (int index = 0; index < 3; ++index) {
            strides_[index] = {fitted(spacing.blockStrides[index], spacing.blockBits),
                               repeats ? fitted(spacing.repeatStrides[index], spacing.repeatBits) : 0};
        }
    }

    // A repeat form takes its mask from the register.
    __attribute__((noinline)) classic::Lanes lanes(uint32_t width) const {
        return isCounted_ ? classic::Lanes::first(width, amount_) : classic::Lanes::inRegister(width, amount_);
    }

    // The result is operand 0, and the sources follow.
    template <class T>
    classic::Typed<T> operand(int index, T* address) const {
        return {{reinterpret_cast<uint8_t*>(address), sizeof(T), strides_[index]}};
    }

    // A reduction's, which counts the results of a whole repeat.
    uint32_t resultStride() const { return isCounted_ ? 1 : strides_[0].repeat; }

    bool staysInPlace(int index) const { return strides_[index].repeat == 0; }

private:
    uint32_t fitted(int64_t stride, int bits) const {
        return bits == 8 ? uint32_t{Fitted<uint8_t>(stride, site)} : uint32_t{Fitted<uint16_t>(stride, site)};
    }

    const bool isCounted_;
    // Elements or repeats.
    const uint32_t amount_;
    classic::Strides strides_[3];
};

namespace exported {

inline void asc_set_mask_count() { AscendC::SetMaskCount(); }
inline void asc_set_mask_norm() { AscendC::SetMaskNorm(); }
inline void asc_set_vector_mask(uint64_t high, uint64_t low) { ::set_vector_mask(high, low); }

}  // namespace exported
}  // namespace ascbuild::c_api
