// Conversions between operands in UB, and those that scale as they convert.
#pragma once

#include <ascbuild/kernel/c_api/memory/vector_call.h>

namespace ascbuild::c_api {

using AscendC::RoundMode;

template <class To, class From>
void cast(const VectorCall& call, RoundMode mode, To* dst, From* src) {
    classic::cast(call.lanes(classic::widthOf<To, From>()), call.site, mode, call.operand(0, dst),
                  call.operand(1, src));
}

// The byte at `index` of one repeat of an operand whose lanes are not whole elements. A dense repeat has `bytes`.
inline uint8_t* byteOf(const classic::Operand& operand, uint64_t repeat, uint32_t bytes, uint32_t index) {
    const classic::Strides& strides = operand.strides;
    const uint64_t step = strides.repeat == classic::Strides::kDense ? bytes : uint64_t{strides.repeat} * kBlockBytes;
    return operand.base + repeat * step + index / kBlockBytes * strides.block * kBlockBytes + index % kBlockBytes;
}

// Calls visit(repeat, lane, value) for each lane of the source that is in use.
template <class T, class Visit>
void forEachLane(const classic::Lanes& lanes, classic::Typed<T> src, Site site, Visit visit) {
    classic::announce(src, lanes, Use::Read, site);
    classic::Vector values;
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        classic::move(src, lanes, repeat, Use::Read, &values, site);
        for (uint32_t lane = 0; lane < lanes.end(repeat); ++lane) {
            if (lanes.has(repeat, lane)) {
                visit(repeat, lane, values.as<T>()[lane]);
            }
        }
    }
}

inline bool isInPairs(const classic::Lanes& lanes) { return lanes.solidCount() % 2 == 0; }

// The lower half of a byte comes first.
template <class From>
void cast(const VectorCall& call, RoundMode mode, int4b_t* dst, From* src) {
    const Site site = call.site;
    const classic::Lanes lanes = call.lanes(classic::widthOf<From>());
    ASCBUILD_CONSTRAINTS(asc_half2int4, any)
    const classic::Operand result = call.operand(0, aligned(dst, site));
    c_api::forEachLane(lanes, call.operand(1, src), site, [&](uint64_t repeat, uint32_t lane, From value) {
        const int whole = larger(smaller<int>(convert<int8_t>(value, roundingOf(mode), true), 7), -8);
        uint8_t& pair = *writeUb(byteOf(result, repeat, lanes.width / 2, lane / 2), 1, Pipe::Vector, site);
        pair = lane % 2 == 0 ? (pair & 0xF0) | (whole & 15) : (pair & 15) | (whole & 15) << 4;
    });
}

template <class To>
void cast(const VectorCall& call, RoundMode, To* dst, int4b_t* src) {
    const Site site = call.site;
    const classic::Lanes lanes = call.lanes(classic::widthOf<To>());
    ASCBUILD_CONSTRAINTS(asc_int42half, any)
    const classic::Operand result = call.operand(0, dst), source = call.operand(1, aligned(src, site));
    classic::announce(result, lanes, Use::Write, site);
    classic::Vector values;
    for (uint64_t repeat = 0; repeat < lanes.repeats(); ++repeat) {
        for (uint32_t lane = 0; lane < lanes.end(repeat); ++lane) {
            if (lanes.has(repeat, lane)) {
                const uint8_t pair = *readUb(byteOf(source, repeat, lanes.width / 2, lane / 2), 1, Pipe::Vector, site);
                values.as<To>()[lane] = static_cast<int8_t>(lane % 2 == 0 ? pair << 4 : pair) >> 4;
            }
        }
        classic::move(result, lanes, repeat, Use::Write, &values, site);
    }
}

// How 16-bit integers become bytes, in the bits of the DEQSCALE register.
struct Quantisation {
    static constexpr int kOffset = 37, kIsSigned = 46;

    static Quantisation of(float scale, int16_t offset, bool isSigned) {
        return {bitCast<uint32_t>(scale) | uint64_t{offset & 0x1FFu} << kOffset | uint64_t{isSigned} << kIsSigned};
    }

    // The scale has ten bits of fraction. The offset and the scaled value have nine bits.
    uint8_t operator()(int16_t value) const {
        const float scale = bitCast<float>(static_cast<uint32_t>(bits) & ~0x1FFFu);
        const int offset = static_cast<int16_t>(bits >> kOffset << 7) >> 7;
        const int scaled = convert<int16_t>(value * scale, Rounding::NearestEven, true);
        const int sum = larger(smaller(scaled, 255), -256) + offset;
        return isSigned() ? larger(smaller(sum, 127), -128) : larger(smaller(sum, 255), 0);
    }

    bool isSigned() const { return bits >> kIsSigned & 1; }

    uint64_t bits;
};

// One setting, or a table in UB with one for each lane of a block. The latest call to set the register decides.
struct QuantisationRegister {
    enum class Holds { Other, One, Table } holds = Holds::Other;
    Quantisation one{};
    const Quantisation* table = nullptr;
};

// Each block of the source fills one half of a block of the result.
template <class T>
void quantise(const VectorCall& call, bool byTable, bool toHighHalf, T* dst, int16_t* src) {
    using Holds = QuantisationRegister::Holds;
    const Site site = call.site;
    const QuantisationRegister& state = coreState<QuantisationRegister>();
    ASCBUILD_CONSTRAINTS(asc_deq_int162b8, any)
    const Quantisation* const table = byTable ? readUb(state.table, ASC_VDEQ_SIZE, Pipe::Vector, site) : nullptr;
    const classic::Operand result = call.operand(0, aligned(dst, site));
    const classic::Lanes lanes = call.lanes(classic::widthOf<int16_t>());
    c_api::forEachLane(lanes, call.operand(1, src), site, [&](uint64_t repeat, uint32_t lane, int16_t value) {
        const Quantisation setting = byTable ? table[lane % ASC_VDEQ_SIZE] : state.one;
        ASCBUILD_CONSTRAINTS(asc_deq_int162b8, lane)
        const uint32_t index = lane / ASC_VDEQ_SIZE * kBlockBytes + toHighHalf * ASC_VDEQ_SIZE + lane % ASC_VDEQ_SIZE;
        *writeUb(byteOf(result, repeat, kVectorBytes, index), 1, Pipe::Vector, site) = setting(value);
    });
}

namespace exported {

#define ASCBUILD_CAST(name, To, From, MODE)                          \
    ASCBUILD_C_FORMS(name, UNARY, (int = 0), (To * dst, From * src), \
                     c_api::cast(call, RoundMode::CAST_##MODE, dst, src))
#define ASCBUILD_ROUNDED(name, To, From)       \
    ASCBUILD_CAST(name##_rn, To, From, RINT)   \
    ASCBUILD_CAST(name##_rna, To, From, ROUND) \
    ASCBUILD_CAST(name##_rd, To, From, FLOOR)  \
    ASCBUILD_CAST(name##_ru, To, From, CEIL)   \
    ASCBUILD_CAST(name##_rz, To, From, TRUNC)
#define ASCBUILD_PLAIN(name, To, From) ASCBUILD_CAST(name, To, From, NONE)
#define ASCBUILD_EITHER(name, To, From) ASCBUILD_PLAIN(name, To, From) ASCBUILD_ROUNDED(name, To, From)
ASCBUILD_PLAIN(asc_int42half, half, int4b_t)
ASCBUILD_PLAIN(asc_int82half, half, int8_t)
ASCBUILD_PLAIN(asc_uint82half, half, uint8_t)
ASCBUILD_EITHER(asc_int162half, half, int16_t)
ASCBUILD_PLAIN(asc_int162float, float, int16_t)
ASCBUILD_EITHER(asc_half2int4, int4b_t, half)
ASCBUILD_EITHER(asc_half2int8, int8_t, half)
ASCBUILD_EITHER(asc_half2uint8, uint8_t, half)
ASCBUILD_ROUNDED(asc_half2int16, int16_t, half)
ASCBUILD_ROUNDED(asc_half2int32, int32_t, half)
ASCBUILD_PLAIN(asc_half2float, float, half)
ASCBUILD_ROUNDED(asc_bfloat162int32, int32_t, bfloat16_t)
ASCBUILD_PLAIN(asc_bfloat162float, float, bfloat16_t)
ASCBUILD_PLAIN(asc_int322int16, int16_t, int32_t)
ASCBUILD_PLAIN(asc_int322int64, int64_t, int32_t)
ASCBUILD_EITHER(asc_int322float, float, int32_t)
ASCBUILD_ROUNDED(asc_float2int16, int16_t, float)
ASCBUILD_ROUNDED(asc_float2int32, int32_t, float)
ASCBUILD_ROUNDED(asc_float2int64, int64_t, float)
ASCBUILD_EITHER(asc_float2half, half, float)
ASCBUILD_CAST(asc_float2half_ro, half, float, ODD)
ASCBUILD_ROUNDED(asc_float2bfloat16, bfloat16_t, float)
ASCBUILD_ROUNDED(asc_float2float, float, float)
ASCBUILD_PLAIN(asc_int642int32, int32_t, int64_t)
ASCBUILD_ROUNDED(asc_int642float, float, int64_t)
#undef ASCBUILD_EITHER
#undef ASCBUILD_PLAIN
#undef ASCBUILD_ROUNDED
#undef ASCBUILD_CAST

inline void asc_set_deq_scale(half scale) {
    AscendC::SetDeqScale(scale);
    coreState<QuantisationRegister>() = {};
}

inline void asc_set_deq_scale(float scale, int16_t offset, bool isSigned) {
    coreState<classic::DequantScale>() = {};
    coreState<QuantisationRegister>() = {QuantisationRegister::Holds::One, Quantisation::of(scale, offset, isSigned)};
}

// The scalar unit writes the table.
template <int = 0>
void asc_set_deq_scale(uint64_t* room, const float* scales, const int16_t* offsets, const bool* areSigned,
                       ASCBUILD_C_SITE) {
    const Call call("asc_set_deq_scale", site);
    auto* const table =
        writeUb(reinterpret_cast<Quantisation*>(aligned(room, site)), ASC_VDEQ_SIZE, Pipe::Scalar, site);
    for (uint32_t lane = 0; lane < ASC_VDEQ_SIZE; ++lane) {
        table[lane] = Quantisation::of(scales[lane], offsets[lane], areSigned[lane]);
    }
    coreState<classic::DequantScale>() = {};
    coreState<QuantisationRegister>() = {QuantisationRegister::Holds::Table, {}, table};
}

ASCBUILD_C_FORMS(asc_deq_int322half, SHORT_UNARY, (int = 0), (half * dst, int32_t* src),
                 ASCBUILD_CONSTRAINTS(asc_deq_int322half, any) c_api::cast(call, RoundMode::CAST_NONE, dst, src))

#define ASCBUILD_QUANTISING(name, byTable, toHighHalf)                      \
    ASCBUILD_C_FORMS(name, SHORT_UNARY, (class T), (T * dst, int16_t* src), \
                     c_api::quantise(call, byTable, toHighHalf, dst, src))
ASCBUILD_QUANTISING(asc_deq_int162b8_l, false, false)
ASCBUILD_QUANTISING(asc_deq_int162b8_h, false, true)
ASCBUILD_QUANTISING(asc_vdeq_int162b8_l, true, false)
ASCBUILD_QUANTISING(asc_vdeq_int162b8_h, true, true)
#undef ASCBUILD_QUANTISING

}  // namespace exported
}  // namespace ascbuild::c_api
