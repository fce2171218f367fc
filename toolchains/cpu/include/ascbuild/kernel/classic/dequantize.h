// CastDequant, which scales integers as it narrows them.
#pragma once

#include <ascbuild/kernel/classic/cast.h>

namespace AscendC {

constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() {}
    VdeqInfo(const float* scales, const int16_t* offsets, const bool* signs) {
        __builtin_memcpy(vdeqScale, scales, sizeof vdeqScale);
        __builtin_memcpy(vdeqOffset, offsets, sizeof vdeqOffset);
        __builtin_memcpy(vdeqSignMode, signs, sizeof vdeqSignMode);
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace ascbuild::classic {

// How one lane becomes a byte, in the encoding of the DEQSCALE register.
struct Quantizer {
    static Quantizer of(float scale, int16_t offset, bool isSigned) {
        return {bitCast<uint32_t>(scale) | uint64_t{offset & 0x1FFu} << 37 | uint64_t{isSigned} << 46};
    }

    bool isSigned() const { return bits >> 46 & 1; }

    // The scale keeps ten bits of its fraction, and the product nine bits in all.
    uint8_t operator()(int16_t value) const {
        const float scale = bitCast<float>(static_cast<uint32_t>(bits) & ~0x1FFFu);
        const int32_t product = convert<int16_t>(value * scale, Rounding::NearestEven, true);
        const int32_t sum = smaller(larger(product, -256), 255) + (static_cast<int64_t>(bits << 18) >> 55);
        const int32_t lowest = isSigned() ? -128 : 0;
        return smaller(larger(sum, lowest), lowest + 255);
    }

    uint64_t bits;
};

// What SetDeqScale last gave for bytes: one quantizer, or a table in UB with one for each lane of a block.
struct Quantizers {
    bool hasOne;
    Quantizer one;
    const Quantizer* table;
};

// A block of the source fills one half of a block of the result.
template <bool isVecDeq, bool highHalf, class T, class U>
void dequantize(const Lanes& lanes, Site site, Typed<T> dst, Typed<U> src) {
    constexpr bool toHalf = isSame<T, half> && isSame<U, int32_t>;
    ASCBUILD_CONSTRAINTS(CastDequant, any)
    if constexpr (toHalf) {
        ASCBUILD_CONSTRAINTS(CastDequant, half)
        classic::cast(lanes, site, RoundMode::CAST_RINT, dst, src);
    } else {
        constexpr uint32_t perBlock = AscendC::VDEQ_TENSOR_SIZE;
        const Quantizers& given = coreState<Quantizers>();
        ASCBUILD_CONSTRAINTS(CastDequant, bytes)
        const Quantizer* const table = isVecDeq ? readUb(given.table, perBlock, Pipe::Vector, site) : nullptr;
        const uint64_t step = dst.strides.repeat == Strides::kDense ? kVectorBytes : dst.repeatBytes(lanes);
        announce(src, lanes, Use::Read, site);
        Vector vector;
        for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
            classic::move(src, lanes, repeat, Use::Read, &vector, site);
            for (uint32_t lane = 0; lane < lanes.end(repeat); ++lane) {
                uint8_t* const block =
                    aligned(dst.base, site) + repeat * step + lane / perBlock * dst.strides.block * kBlockBytes;
                if (lanes.has(repeat, lane)) {
                    *writeUb(block + highHalf * perBlock + lane % perBlock, 1, Pipe::Vector, site) =
                        (isVecDeq ? table[lane % perBlock] : given.one)(vector.as<U>()[lane]);
                }
            }
        }
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class Quantizers = ascbuild::classic::Quantizers>
void SetDeqScale(float scale, int16_t offset, bool isSigned) {
    ascbuild::coreState<Quantizers>() = {true, ascbuild::classic::Quantizer::of(scale, offset, isSigned), nullptr};
}

template <class T>
void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    ASCBUILD_CONSTRAINTS(SetDeqScale, table)
    for (uint32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
        table.SetValue(i, Quantizer::of(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]).bits, site);
    }
    ascbuild::coreState<Quantizers>() = {
        false, {}, reinterpret_cast<const Quantizer*>(ascbuild::aligned(table.data(), site))};
}

#define ASCBUILD_DEQUANTIZE(Name)                                                                                     \
    template <class T, class U, bool isVecDeq = true, bool halfBlock = true>                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count,                                   \
              ascbuild::Site site = ascbuild::Site::here()) {                                                         \
        using namespace ascbuild::classic;                                                                            \
        dequantize<isVecDeq, halfBlock>(Lanes::counted(widthOf<U>(), count, site), site, operand(dst), operand(src)); \
    }                                                                                                                 \
    template <class T, class U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>                   \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::classic::Mask mask,                     \
              ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,                                     \
              ascbuild::Site site = ascbuild::Site::here()) {                                                         \
        using namespace ascbuild::classic;                                                                            \
        dequantize<isVecDeq, halfBlock>(maskedLanes<U>(mask, repeats, isSetMask, params), site,                       \
                                        operand(dst, {params.dstBlkStride, params.dstRepStride}),                     \
                                        operand(src, {params.srcBlkStride, params.srcRepStride}));                    \
    }
ASCBUILD_DEQUANTIZE(CastDequant)
ASCBUILD_DEQUANTIZE(CastDeq)
#undef ASCBUILD_DEQUANTIZE

}  // namespace AscendC
