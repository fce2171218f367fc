// The device compiler's own vector instructions on ascend910b.
#pragma once

#include <ascbuild/kernel/classic/arithmetic.h>
#include <ascbuild/kernel/classic/cast.h>
#include <ascbuild/kernel/classic/compare.h>
#include <ascbuild/kernel/classic/fill.h>
#include <ascbuild/kernel/classic/intrinsic_operands.h>
#include <ascbuild/kernel/classic/rearrange.h>
#include <ascbuild/kernel/classic/reduce.h>
#include <ascbuild/kernel/classic/transpose.h>

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

namespace ascbuild::intrinsic {

using AscendC::CMPMODE;
using AscendC::SELMODE;

constexpr uint64_t kHeld = AscendC::MASK_PLACEHOLDER;

// The instructions have more bits for it than the tensor-level calls.
inline uint8_t repeatStride(uint16_t stride, Site site) {
    if (stride > UINT8_MAX) {
        unsupported("a vector intrinsic with a repeat stride above 255", site);
    }
    return stride;
}

template <class T>
void choose(T* dst, const T* src0, const void* src1, uint8_t repeats, const AscendC::BinaryRepeatParams& params,
            SELMODE mode, Site site) {
    if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
        AscendC::Select(at(dst), as<uint8_t>(src1), at(src0), repeats, params, site);
    } else if (mode == SELMODE::VSEL_CMPMASK_SPR) {
        AscendC::Select<T, SELMODE::VSEL_CMPMASK_SPR>(at(dst), at(src0), as<T>(src1), repeats, params, site);
    } else {
        AscendC::Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(at(dst), at(src0), as<T>(src1), repeats, params, site);
    }
}

}  // namespace ascbuild::intrinsic

// The parameters that follow the operands, and the arguments that they make.
#define ASCBUILD_OF_ONE uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat
#define ASCBUILD_ONE \
    kHeld, repeats,  \
        AscendC::UnaryRepeatParams(dstBlock, srcBlock, repeatStride(dstRepeat, site), repeatStride(srcRepeat, site))
#define ASCBUILD_OF_TWO                                                                                             \
    uint8_t repeats, uint8_t dstBlock, uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat, \
        uint8_t src1Repeat
#define ASCBUILD_TWO AscendC::BinaryRepeatParams(dstBlock, src0Block, src1Block, dstRepeat, src0Repeat, src1Repeat)
#define ASCBUILD_OF_REDUCTION \
    T *dst, const T *src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat

#define ASCBUILD_UNARY(name, Call)                                                   \
    ASCBUILD_UB_INTRINSIC(name, (class T), (T * dst, const T* src, ASCBUILD_OF_ONE), \
                          AscendC::Call<T, false>(at(dst), at(src), ASCBUILD_ONE, site))
ASCBUILD_UNARY(vabs, Abs)
ASCBUILD_UNARY(vexp, Exp)
ASCBUILD_UNARY(vln, Ln)
ASCBUILD_UNARY(vrec, Reciprocal)
ASCBUILD_UNARY(vsqrt, Sqrt)
ASCBUILD_UNARY(vrsqrt, Rsqrt)
ASCBUILD_UNARY(vrelu, Relu)
ASCBUILD_UNARY(vnot, Not)
#undef ASCBUILD_UNARY

#define ASCBUILD_BINARY(name, Call)                                                                  \
    ASCBUILD_UB_INTRINSIC(name, (class T), (T * dst, const T* src0, const T* src1, ASCBUILD_OF_TWO), \
                          AscendC::Call<T, false>(at(dst), at(src0), at(src1), kHeld, repeats, ASCBUILD_TWO, site))
ASCBUILD_BINARY(vadd, Add)
ASCBUILD_BINARY(vsub, Sub)
ASCBUILD_BINARY(vmul, Mul)
ASCBUILD_BINARY(vdiv, Div)
ASCBUILD_BINARY(vmax, Max)
ASCBUILD_BINARY(vmin, Min)
ASCBUILD_BINARY(vand, And)
ASCBUILD_BINARY(vor, Or)
ASCBUILD_BINARY(vaddrelu, AddRelu)
ASCBUILD_BINARY(vsubrelu, SubRelu)
ASCBUILD_BINARY(vmadd, FusedMulAdd)
ASCBUILD_BINARY(vmaddrelu, FusedMulAddRelu)
#undef ASCBUILD_BINARY
ASCBUILD_UB_INTRINSIC(vmla, (class T, class U), (T * dst, const U* src0, const U* src1, ASCBUILD_OF_TWO),
                      AscendC::MulAddDst<T, U, false>(at(dst), at(src0), at(src1), kHeld, repeats, ASCBUILD_TWO, site))

#define ASCBUILD_WITH_SCALAR(name, Call)                                                                          \
    ASCBUILD_UB_INTRINSIC(name, (class T), (T * dst, const T* src, ascbuild::NoDeduce<T> value, ASCBUILD_OF_ONE), \
                          AscendC::Call<T, false>(at(dst), at(src), value, ASCBUILD_ONE, site))
ASCBUILD_WITH_SCALAR(vadds, Adds)
ASCBUILD_WITH_SCALAR(vmuls, Muls)
ASCBUILD_WITH_SCALAR(vmaxs, Maxs)
ASCBUILD_WITH_SCALAR(vmins, Mins)
ASCBUILD_WITH_SCALAR(vlrelu, LeakyRelu)
ASCBUILD_WITH_SCALAR(vshl, ShiftLeft)
#undef ASCBUILD_WITH_SCALAR
ASCBUILD_UB_INTRINSIC(vshr, (class T),
                      (T * dst, const T* src, ascbuild::NoDeduce<T> bits, ASCBUILD_OF_ONE, bool rounds),
                      AscendC::ShiftRight<T, false>(at(dst), at(src), bits, ASCBUILD_ONE, rounds, site))
ASCBUILD_UB_INTRINSIC(vaxpy, (class T, class U), (T * dst, const U* src, ascbuild::NoDeduce<U> factor, ASCBUILD_OF_ONE),
                      AscendC::Axpy<T, U, false>(at(dst), at(src), factor, ASCBUILD_ONE, site))

// A name has the two dtypes, and then a letter for the rounding.
#define ASCBUILD_CAST(name, From, To, MODE)                                                            \
    ASCBUILD_UB_INTRINSIC(                                                                             \
        vconv_##name, (class T = To), (ascbuild::NoDeduce<T> * dst, const From* src, ASCBUILD_OF_ONE), \
        AscendC::Cast<T, From, false>(at(dst), at(src), AscendC::RoundMode::CAST_##MODE, ASCBUILD_ONE, site))
#define ASCBUILD_ROUNDED(name, From, To)    \
    ASCBUILD_CAST(name##r, From, To, RINT)  \
    ASCBUILD_CAST(name##a, From, To, ROUND) \
    ASCBUILD_CAST(name##f, From, To, FLOOR) \
    ASCBUILD_CAST(name##c, From, To, CEIL) ASCBUILD_CAST(name##z, From, To, TRUNC)
#define ASCBUILD_PLAIN(name, From, To) ASCBUILD_CAST(name, From, To, NONE)
#define ASCBUILD_EITHER(name, From, To) ASCBUILD_PLAIN(name, From, To) ASCBUILD_ROUNDED(name, From, To)
ASCBUILD_PLAIN(s82f16, int8_t, half)
ASCBUILD_PLAIN(u82f16, uint8_t, half)
ASCBUILD_EITHER(s162f16, int16_t, half)
ASCBUILD_PLAIN(s162f32, int16_t, float)
ASCBUILD_EITHER(f162s8, half, int8_t)
ASCBUILD_EITHER(f162u8, half, uint8_t)
ASCBUILD_ROUNDED(f162s16, half, int16_t)
ASCBUILD_ROUNDED(f162s32, half, int32_t)
ASCBUILD_PLAIN(f162f32, half, float)
ASCBUILD_ROUNDED(bf162s32, bfloat16_t, int32_t)
ASCBUILD_PLAIN(bf162f32, bfloat16_t, float)
ASCBUILD_PLAIN(s322s16, int32_t, int16_t)
ASCBUILD_PLAIN(s322s64, int32_t, int64_t)
ASCBUILD_EITHER(s322f32, int32_t, float)
ASCBUILD_ROUNDED(f322s16, float, int16_t)
ASCBUILD_ROUNDED(f322s32, float, int32_t)
ASCBUILD_ROUNDED(f322s64, float, int64_t)
ASCBUILD_EITHER(f322f16, float, half)
ASCBUILD_CAST(f322f16o, float, half, ODD)
ASCBUILD_ROUNDED(f322bf16, float, bfloat16_t)
ASCBUILD_ROUNDED(f322f32, float, float)
ASCBUILD_PLAIN(s642s32, int64_t, int32_t)
ASCBUILD_ROUNDED(s642f32, int64_t, float)
#undef ASCBUILD_EITHER
#undef ASCBUILD_PLAIN
#undef ASCBUILD_ROUNDED
#undef ASCBUILD_CAST

#define ASCBUILD_OVER_GROUPS(name, Call)          \
    ASCBUILD_UB_INTRINSIC(                        \
        name, (class T), (ASCBUILD_OF_REDUCTION), \
        AscendC::Call<T, false>(at(dst), at(src), repeats, kHeld, dstRepeat, srcBlock, srcRepeat, site))
ASCBUILD_OVER_GROUPS(vcpadd, PairReduceSum)
ASCBUILD_OVER_GROUPS(vcgadd, BlockReduceSum)
ASCBUILD_OVER_GROUPS(vcgmax, BlockReduceMax)
ASCBUILD_OVER_GROUPS(vcgmin, BlockReduceMin)
#undef ASCBUILD_OVER_GROUPS

#define ASCBUILD_EXTREME(name, Call)                                                                                \
    ASCBUILD_UB_INTRINSIC(name, (class T), (ASCBUILD_OF_REDUCTION, Order_t order),                                  \
                          AscendC::Call<T, false>(at(dst), at(src), kHeld, repeats, dstRepeat, srcBlock, srcRepeat, \
                                                  static_cast<AscendC::ReduceOrder>(order), site))
ASCBUILD_EXTREME(vcmax, WholeReduceMax)
ASCBUILD_EXTREME(vcmin, WholeReduceMin)
#undef ASCBUILD_EXTREME
ASCBUILD_UB_INTRINSIC(vcadd, (class T), (ASCBUILD_OF_REDUCTION, bool sumsInRegister),
                      if (sumsInRegister) unsupported("vcadd with its sum in the register", site);
                      AscendC::WholeReduceSum<T, false>(at(dst), at(src), kHeld, repeats, dstRepeat, srcBlock,
                                                        srcRepeat, site))

#define ASCBUILD_COMPARISONS(suffix, MODE)                                                                          \
    ASCBUILD_UB_INTRINSIC(vcmp_##suffix, (class T), (const T* src0, const T* src1, ASCBUILD_OF_TWO),                \
                          if (repeats != 1) unsupported("vcmp_" #suffix " with other than one repeat", site);       \
                          AscendC::Compare<T, false>(at(src0), at(src1), CMPMODE::MODE, kHeld, ASCBUILD_TWO, site)) \
    ASCBUILD_UB_INTRINSIC(vcmpv_##suffix, (class T), (uint8_t* dst, const T* src0, const T* src1, ASCBUILD_OF_TWO), \
                          AscendC::Compare<T, uint8_t, false>(at(dst), at(src0), at(src1), CMPMODE::MODE, kHeld,    \
                                                              repeats, ASCBUILD_TWO, site))                         \
    ASCBUILD_UB_INTRINSIC(                                                                                          \
        vcmpvs_##suffix, (class T), (uint8_t* dst, const T* src, ascbuild::NoDeduce<T> value, ASCBUILD_OF_ONE),     \
        AscendC::Compares<T, uint8_t, false>(at(dst), at(src), value, CMPMODE::MODE, ASCBUILD_ONE, site))
ASCBUILD_COMPARISONS(eq, EQ)
ASCBUILD_COMPARISONS(ne, NE)
ASCBUILD_COMPARISONS(lt, LT)
ASCBUILD_COMPARISONS(le, LE)
ASCBUILD_COMPARISONS(gt, GT)
ASCBUILD_COMPARISONS(ge, GE)
#undef ASCBUILD_COMPARISONS
ASCBUILD_UB_INTRINSIC(set_cmpmask, (class T = uint8_t), (const void* src), AscendC::SetCmpMask(as<T>(src), site))
ASCBUILD_UB_INTRINSIC(get_cmpmask, (class T = uint8_t), (void* dst), AscendC::GetCmpMask(as<T>(dst), site))
ASCBUILD_UB_INTRINSIC(vsel, (class T), (T * dst, const T* src0, const void* src1, ASCBUILD_OF_TWO, uint8_t mode = 0),
                      intrinsic::choose(dst, src0, src1, repeats, ASCBUILD_TWO, static_cast<SELMODE>(mode), site))

ASCBUILD_UB_INTRINSIC(vector_dup, (class T),
                      (T * dst, ascbuild::NoDeduce<T> value, uint8_t repeats, uint16_t dstBlock, uint16_t,
                       uint16_t dstRepeat, uint16_t),
                      AscendC::Duplicate<T, false>(at(dst), value, kHeld, repeats, dstBlock,
                                                   repeatStride(dstRepeat, site), site))
ASCBUILD_UB_INTRINSIC(vcopy, (class T), (T * dst, const T* src, ASCBUILD_OF_ONE),
                      AscendC::Copy<T, false>(at(dst), at(src), kHeld, repeats,
                                              {dstBlock, srcBlock, dstRepeat, srcRepeat}, site))
ASCBUILD_UB_INTRINSIC(vtranspose, (class T), (T * dst, const T* src), AscendC::Transpose(at(dst), at(src), site))
// These two leave the mask as it was, which their tensor-level calls do not.
ASCBUILD_UB_INTRINSIC(vbrcb, (class T), (T * dst, const T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats),
                      const classic::MaskRegister mask = classic::maskRegister();
                      AscendC::Brcb(at(dst), at(src), repeats, {dstBlock, dstRepeat}, site);
                      classic::maskRegister() = mask)
ASCBUILD_UB_INTRINSIC(vreducev2, (class T),
                      (T * dst, const T* src, const T* bits, uint16_t repeats, uint8_t srcBlock, uint8_t pattern,
                       uint16_t srcRepeat, uint8_t bitsRepeat),
                      const classic::MaskRegister mask = classic::maskRegister();
                      const AscendC::GatherMaskParams params(srcBlock, repeats, srcRepeat, bitsRepeat); uint64_t kept;
                      pattern == 0
                          ? AscendC::GatherMask(at(dst), at(src), at(bits), mask.counts, mask.low, params, kept, site)
                          : AscendC::GatherMask(at(dst), at(src), pattern, mask.counts, mask.low, params, kept, site);
                      classic::maskRegister() = mask)
// The offsets are in bytes, from the address `base`.
ASCBUILD_UB_INTRINSIC(vgather, (class T),
                      (T * dst, uint32_t* offsets, uint32_t base, uint16_t dstRepeat, uint8_t repeats),
                      classic::gather(classic::Lanes::inRegister(classic::widthOf<T>(), repeats), site,
                                      classic::operand(at(dst), {1, dstRepeat}), ubFrom<T>(base).data(),
                                      at(offsets).data(), 0))

#undef ASCBUILD_OF_REDUCTION
#undef ASCBUILD_TWO
#undef ASCBUILD_OF_TWO
#undef ASCBUILD_ONE
#undef ASCBUILD_OF_ONE
