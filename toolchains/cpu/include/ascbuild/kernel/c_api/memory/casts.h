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

// Each block of the source fills one half of a block of the result.
template <bool byTable, bool toHighHalf, class T>
void quantise(const VectorCall& call, T* dst, int16_t* src) {
    const Site site = call.site;
    const classic::Quantizers& given = coreState<classic::Quantizers>();
    ASCBUILD_CONSTRAINTS(asc_deq_int162b8, any)
    classic::dequantize<byTable, toHighHalf>(call.lanes(classic::widthOf<int16_t>()), site, call.operand(0, dst),
                                             call.operand(1, src));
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

inline void asc_set_deq_scale(half scale) { AscendC::SetDeqScale(scale); }

template <class Quantizers = classic::Quantizers>
void asc_set_deq_scale(float scale, int16_t offset, bool isSigned) {
    AscendC::SetDeqScale<Quantizers>(scale, offset, isSigned);
}

// The scalar unit writes the table.
template <class T>
void asc_set_deq_scale(T* table, const float* scales, const int16_t* offsets, const bool* areSigned, ASCBUILD_C_SITE) {
    const Call call("asc_set_deq_scale", site);
    AscendC::SetDeqScale(Tensors{}(table), {scales, offsets, areSigned}, site);
}

ASCBUILD_C_FORMS(asc_deq_int322half, SHORT_UNARY, (int = 0), (half * dst, int32_t* src),
                 ASCBUILD_CONSTRAINTS(asc_deq_int322half, any) c_api::cast(call, RoundMode::CAST_NONE, dst, src))

#define ASCBUILD_QUANTISING(name, byTable, toHighHalf)                      \
    ASCBUILD_C_FORMS(name, SHORT_UNARY, (class T), (T * dst, int16_t* src), \
                     c_api::quantise<byTable, toHighHalf>(call, dst, src))
ASCBUILD_QUANTISING(asc_deq_int162b8_l, false, false)
ASCBUILD_QUANTISING(asc_deq_int162b8_h, false, true)
ASCBUILD_QUANTISING(asc_vdeq_int162b8_l, true, false)
ASCBUILD_QUANTISING(asc_vdeq_int162b8_h, true, true)
#undef ASCBUILD_QUANTISING

}  // namespace exported
}  // namespace ascbuild::c_api
