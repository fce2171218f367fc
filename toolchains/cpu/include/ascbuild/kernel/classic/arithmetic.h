// Elementwise vector calls, each in its count form and its mask form.
#pragma once

#include <ascbuild/kernel/classic/dtypes.h>
#include <ascbuild/kernel/classic/engine.h>
#include <ascbuild/kernel/classic/precision.h>

namespace ascbuild::classic {

// Instructions that only the tensor level has, made of the shared ones.
namespace fused {

using namespace instruction;
using classic::Precision;

template <class Outer, class Inner>
struct Then {
    template <class... Values>
    auto operator()(Values... values) const {
        return Outer{}(Inner{}(values...));
    }
};

struct BitwiseNot {
    template <class T>
    T operator()(T a) const {
        return bitCast<T>(Not{}(bitCast<Unsigned<sizeof(T)>>(a)));
    }
};

// These take the old destination first.
struct AddProduct {
    template <class T, class U>
    T operator()(T dst, U a, U b) const {
        return MultiplyAdd{}(T(a), T(b), dst);
    }
};

// The documents do not say how Axpy rounds. Tests that run on these chips expect the bits of a Muls and an Add.
struct AddScaled {
    template <class T, class U>
    T operator()(T dst, U a, U b) const {
#if __NPU_ARCH__ == 2201
        return Add{}(Mul{}(T(a), T(b)), dst);
#else
        return AddProduct{}(dst, a, b);
#endif
    }
};

struct ScaleThenAdd {
    template <class T>
    T operator()(T dst, T a, T b) const {
        return MultiplyAdd{}(a, dst, b);
    }
};

using AddRelu = Then<Relu, Add>;
using SubRelu = Then<Relu, Sub>;
using AbsSub = Then<Abs, Sub>;
using ScaleThenAddRelu = Then<Relu, ScaleThenAdd>;

}  // namespace fused

// Only these may take their second source from an earlier repeat's result, if one of the two stays in place.
template <class Instruction, class T>
inline constexpr bool kAccumulates =
    isOneOf<T, half, int32_t, float> &&
    isOneOf<Instruction, fused::Add, fused::Sub, fused::Mul, fused::Max, fused::Min, fused::AddRelu, fused::SubRelu>;

template <class Instruction, const AscendC::BinaryConfig& config, class T, class A, class B>
void withScalar(const Lanes& lanes, Site site, Typed<T> dst, const A& a, const B& b, Strides strides = {}) {
    if constexpr (scalarIsFirst<A, B, config>()) {
        const T scalar = classic::scalarOf<T>(a, site);
        classic::calculate(
            lanes, site, [=](T value) { return Instruction{}(scalar, value); }, dst, operand<T>(b, strides));
    } else {
        const T scalar = classic::scalarOf<T>(b, site);
        classic::calculate(lanes, site, WithScalar<Instruction, T>{scalar}, dst, operand<T>(a, strides));
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

#define ASCBUILD_CONFIGURED(Instruction) \
    Precision<classic::keepsSubnormals(  \
        ascbuild::settingsOf<Instruction##Config, config>)>::template Of<ascbuild::instruction::Instruction>

// A last argument is a further template parameter of the call. On ascend950 a mask form takes fewer dtypes.
#define ASCBUILD_UNARY(Name, Instruction, on950, onOlder, ...)                                                    \
    template <class T, ##__VA_ARGS__>                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count,                                \
              ascbuild::Site site = ascbuild::Site::here()) {                                                     \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                                   \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                       \
        classic::calculate(classic::Lanes::counted(classic::widthOf<T>(), count, site), site,                     \
                           typename classic::fused::Instruction{}, classic::operand(dst), classic::operand(src)); \
    }                                                                                                             \
    template <class T, bool isSetMask = true, ##__VA_ARGS__>                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::classic::Mask mask,                 \
              ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,                                 \
              ascbuild::Site site = ascbuild::Site::here()) {                                                     \
        ASCBUILD_TAKES(Name, T, (on950) & Words, onOlder)                                                         \
        const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);                             \
        ASCBUILD_CONSTRAINTS(Name, masked)                                                                        \
        classic::calculate(lanes, site, typename classic::fused::Instruction{},                                   \
                           classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),                     \
                           classic::operand(src, {params.srcBlkStride, params.srcRepStride}));                    \
    }

#define ASCBUILD_BINARY(Name, Instruction, on950, onOlder, ...)                                                   \
    template <class T, ##__VA_ARGS__>                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count,   \
              ascbuild::Site site = ascbuild::Site::here()) {                                                     \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                                   \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                       \
        classic::calculate(classic::Lanes::counted(classic::widthOf<T>(), count, site), site,                     \
                           typename classic::fused::Instruction{}, classic::operand(dst), classic::operand(src0), \
                           classic::operand(src1));                                                               \
    }                                                                                                             \
    ASCBUILD_BINARY_MASKED(Name, Instruction, on950, onOlder, ##__VA_ARGS__)

#define ASCBUILD_BINARY_MASKED(Name, Instruction, on950, onOlder, ...)                                                 \
    template <class T, bool isSetMask = true, ##__VA_ARGS__>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,                       \
              ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,       \
              ascbuild::Site site = ascbuild::Site::here()) {                                                          \
        ASCBUILD_TAKES(Name, T, (on950) & Words, onOlder)                                                              \
        const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);                                  \
        ASCBUILD_CONSTRAINTS(Name, masked)                                                                             \
        using Function = typename classic::fused::Instruction;                                                         \
        const bool accumulates =                                                                                       \
            classic::kAccumulates<Function, T> && (params.dstRepStride == 0 || params.src1RepStride == 0);             \
        classic::calculate(                                                                                            \
            lanes, site, Function{}, classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),                \
            classic::operand(src0, {params.src0BlkStride, params.src0RepStride}),                                      \
            classic::accumulating(classic::operand(src1, {params.src1BlkStride, params.src1RepStride}), accumulates)); \
    }

// On ascend910b the count form takes any dtype, but counts 16-bit words.
#define ASCBUILD_LOGIC(Name)                                                                                         \
    template <class T>                                                                                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, int32_t count,      \
              ascbuild::Site site = ascbuild::Site::here()) {                                                        \
        ASCBUILD_TAKES(Name, T, Integers, classic::kIs910 ? Any : Int16s)                                            \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                          \
        using Word = ascbuild::Conditional<classic::kIs910, uint16_t, T>;                                            \
        const auto words = [](const LocalTensor<T>& tensor) {                                                        \
            return classic::operand(tensor.template ReinterpretCast<Word>());                                        \
        };                                                                                                           \
        classic::map(classic::Lanes::counted(classic::widthOf<Word>(), count, site), site,                           \
                     ascbuild::instruction::Name{}, words(dst), words(src0), words(src1));                           \
        if constexpr (sizeof(T) > sizeof(Word)) {                                                                    \
            ascbuild::leave(                                                                                         \
                dst.data(), ascbuild::smaller<uint32_t>(count, dst.GetSize()), ascbuild::Left::Skipped,              \
                "on this SoC " #Name " counts 16-bit words, whatever the dtype; multiply the count to match", site); \
        }                                                                                                            \
    }                                                                                                                \
    ASCBUILD_BINARY_MASKED(Name, Name, Int16s | Int32s, Int16s)

// The last overload serves callers that spell out the scalar's type too.
#define ASCBUILD_SCALAR(Name, Instruction, on950, onOlder)                                                          \
    template <class = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
              class T, class A, class B>                                                                            \
    void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, int32_t count,                               \
              ascbuild::Site site = ascbuild::Site::here()) {                                                       \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                                     \
        const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), count, site, isSetMask);                  \
        const auto result = classic::operand(dst);                                                                  \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                         \
        classic::withScalar<classic::fused::Instruction, config>(lanes, site, result, src0, src1);                  \
    }                                                                                                               \
    template <class = BinaryDefaultType, bool isSetMask = true, const BinaryConfig& config = DEFAULT_BINARY_CONFIG, \
              class T, class A, class B>                                                                            \
    void Name(const LocalTensor<T>& dst, const A& src0, const B& src1, ascbuild::classic::Mask mask,                \
              ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,                                   \
              ascbuild::Site site = ascbuild::Site::here()) {                                                       \
        ASCBUILD_TAKES(Name, T, (on950) & Words, onOlder)                                                           \
        const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);                               \
        const auto result = classic::operand(dst, {params.dstBlkStride, params.dstRepStride});                      \
        ASCBUILD_CONSTRAINTS(Name, masked)                                                                          \
        classic::withScalar<classic::fused::Instruction, config>(lanes, site, result, src0, src1,                   \
                                                                 {params.srcBlkStride, params.srcRepStride});       \
    }                                                                                                               \
    template <class T, class U, bool isSetMask = true>                                                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::NoDeduce<U> scalar, int32_t count,    \
              ascbuild::Site site = ascbuild::Site::here()) {                                                       \
        AscendC::Name<T, isSetMask>(dst, src, scalar, count, site);                                                 \
    }

// For instructions that read the destination too. `U` is the sources' dtype.
#define ASCBUILD_ACCUMULATING(Name, Instruction, U, on950, onOlder, ...)                                               \
    template <class T, ##__VA_ARGS__>                                                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1, int32_t count,        \
              ascbuild::Site site = ascbuild::Site::here()) {                                                          \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                                        \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                            \
        classic::calculate(classic::Lanes::counted(classic::widthOf<T>(), count, site), site,                          \
                           typename classic::fused::Instruction{}, classic::operand(dst), classic::operand(dst),       \
                           classic::operand(src0), classic::operand(src1));                                            \
    }                                                                                                                  \
    template <class T, ##__VA_ARGS__, bool isSetMask = true>                                                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src0, const LocalTensor<U>& src1,                       \
              ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const BinaryRepeatParams& params,       \
              ascbuild::Site site = ascbuild::Site::here()) {                                                          \
        ASCBUILD_TAKES(Name, T, (on950) & Words, onOlder)                                                              \
        const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);                                  \
        const auto result = classic::operand(dst, {params.dstBlkStride, params.dstRepStride});                         \
        const auto first = classic::operand(src0, {params.src0BlkStride, params.src0RepStride});                       \
        const auto second = classic::operand(src1, {params.src1BlkStride, params.src1RepStride});                      \
        ASCBUILD_CONSTRAINTS(Name, masked)                                                                             \
        classic::calculate(lanes, site, typename classic::fused::Instruction{}, result, classic::accumulating(result), \
                           first, second);                                                                             \
    }

// Earlier names, which have no page of their own.
#define ASCBUILD_CONSTRAINTS_FusedAbsSub_counted ASCBUILD_CONSTRAINTS_AbsSub_counted
#define ASCBUILD_CONSTRAINTS_FusedAbsSub_masked ASCBUILD_CONSTRAINTS_AbsSub_masked
#define ASCBUILD_CONSTRAINTS_FusedMulAddRelu_counted ASCBUILD_CONSTRAINTS_MulAddRelu_counted
#define ASCBUILD_CONSTRAINTS_FusedMulAddRelu_masked ASCBUILD_CONSTRAINTS_MulAddRelu_masked

ASCBUILD_UNARY(Exp, ASCBUILD_CONFIGURED(Exp), Floats, Floats, ascbuild::Settings<ExpConfig> config = DEFAULT_EXP_CONFIG)
ASCBUILD_UNARY(Ln, ASCBUILD_CONFIGURED(Ln), Floats, Floats, ascbuild::Settings<LnConfig> config = DEFAULT_LN_CONFIG)
ASCBUILD_UNARY(Sqrt, ASCBUILD_CONFIGURED(Sqrt), Floats, Floats,
               ascbuild::Settings<SqrtConfig> config = DEFAULT_SQRT_CONFIG)
ASCBUILD_UNARY(Rsqrt, ASCBUILD_CONFIGURED(Rsqrt), Floats, Floats,
               ascbuild::Settings<RsqrtConfig> config = DEFAULT_RSQRT_CONFIG)
ASCBUILD_UNARY(Reciprocal, ASCBUILD_CONFIGURED(Reciprocal), Floats, Floats,
               ascbuild::Settings<ReciprocalConfig> config = DEFAULT_RECIPROCAL_CONFIG)
ASCBUILD_UNARY(Abs, Abs, Floats | Signed, Floats | (classic::kIs310b ? I16 : None))
ASCBUILD_UNARY(Relu, Relu, Floats | I32 | I64, Floats | I32)
ASCBUILD_UNARY(Neg, Neg, Floats | Signed, None)
ASCBUILD_UNARY(Not, BitwiseNot, Integers | Floats, Int16s)

ASCBUILD_BINARY(Add, Add, Numbers, Basic)
ASCBUILD_BINARY(Sub, Sub, Numbers, Basic)
ASCBUILD_BINARY(Mul, Mul, Numbers & ~Int8s, Basic)
ASCBUILD_BINARY(Div, ASCBUILD_CONFIGURED(Div), Numbers & ~(Int8s | BF16), Floats,
                ascbuild::Settings<DivConfig> config = DEFAULT_DIV_CONFIG)
ASCBUILD_BINARY(Max, Max, Numbers, Basic)
ASCBUILD_BINARY(Min, Min, Numbers, Basic)
ASCBUILD_BINARY(AddRelu, AddRelu, Floats | I16 | Int64s, Floats | (classic::kIs310b ? None : I16))
ASCBUILD_BINARY(SubRelu, SubRelu, Floats | I16 | Int64s, Floats | (classic::kIs310b ? None : I16))
ASCBUILD_BINARY(AbsSub, AbsSub, Floats, None)
ASCBUILD_BINARY(FusedAbsSub, AbsSub, Floats, None)
ASCBUILD_BINARY(Prelu, LeakyRelu, Floats, None)

ASCBUILD_LOGIC(And)
ASCBUILD_LOGIC(Or)

ASCBUILD_SCALAR(Adds, Add, Numbers & ~(U16 | U32), Basic)
ASCBUILD_SCALAR(Subs, Sub, Basic | BF16 | Int64s, None)
ASCBUILD_SCALAR(Muls, Mul, Basic | BF16 | Int64s, Basic)
ASCBUILD_SCALAR(Divs, Div, Floats | Int64s, None)
ASCBUILD_SCALAR(Maxs, Max, Numbers & ~(U16 | U32), Basic)
ASCBUILD_SCALAR(Mins, Min, Numbers & ~(U16 | U32), Basic)
ASCBUILD_SCALAR(Ands, And, Int16s | Int64s, None)
ASCBUILD_SCALAR(Ors, Or, Int16s | Int64s, None)
ASCBUILD_SCALAR(LeakyRelu, LeakyRelu, Floats, Floats)

ASCBUILD_ACCUMULATING(MulAddDst, AddProduct, U, Floats | Int64s, Floats | (classic::kIs310b ? Int16s | Int32s : None),
                      class U)
ASCBUILD_ACCUMULATING(FusedMulAdd, ScaleThenAdd, T, Floats | BF16 | Int64s, Floats)
ASCBUILD_ACCUMULATING(MulAddRelu, ScaleThenAddRelu, T, Floats | Int64s, Floats)
ASCBUILD_ACCUMULATING(FusedMulAddRelu, ScaleThenAddRelu, T, Floats | Int64s, Floats)

#undef ASCBUILD_CONFIGURED
#undef ASCBUILD_UNARY
#undef ASCBUILD_BINARY
#undef ASCBUILD_BINARY_MASKED
#undef ASCBUILD_LOGIC
#undef ASCBUILD_SCALAR
#undef ASCBUILD_ACCUMULATING

template <class T, class U>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::NoDeduce<U> scalar, int32_t count,
          ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Axpy, T, Floats | BF16 | Int64s, Floats)
    const auto lanes = classic::Lanes::counted(classic::widthOf<T>(), count, site);
    const auto result = classic::operand(dst);
    const auto source = classic::operand(src);
    ASCBUILD_CONSTRAINTS(Axpy, counted)
    classic::calculate(
        lanes, site, [=](T sum, U value) { return classic::fused::AddScaled{}(sum, value, scalar); }, result, result,
        source);
}

template <class T, class U, bool isSetMask = true>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, ascbuild::NoDeduce<U> scalar,
          ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,
          ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Axpy, T, Floats | BF16, Floats)
    const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);
    const auto result = classic::operand(dst, {params.dstBlkStride, params.dstRepStride});
    const auto source = classic::operand(src, {params.srcBlkStride, params.srcRepStride});
    ASCBUILD_CONSTRAINTS(Axpy, masked)
    classic::calculate(
        lanes, site, [=](T sum, U value) { return classic::fused::AddScaled{}(sum, value, scalar); }, result,
        classic::accumulating(result), source);
}

// By a scalar, or on ascend950 by a count for each element.
#define ASCBUILD_SHIFT(Name)                                                                                          \
    template <class T, bool isSetMask = true>                                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::NoDeduce<T> bits, int32_t count,        \
              ascbuild::Site site = ascbuild::Site::here()) {                                                         \
        ASCBUILD_TAKES(Name, T, Integers, classic::kIs310p ? None : Int16s | Int32s)                                  \
        ASCBUILD_CONSTRAINTS(Name, counted)                                                                           \
        classic::withScalar<ascbuild::instruction::Name, DEFAULT_BINARY_CONFIG>(                                      \
            classic::Lanes::counted(classic::widthOf<T>(), count, site, isSetMask), site, classic::operand(dst), src, \
            bits);                                                                                                    \
    }                                                                                                                 \
    template <class T, class U>                                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& bits, int32_t count,        \
              ascbuild::Site site = ascbuild::Site::here()) {                                                         \
        ASCBUILD_TAKES(Name, T, Integers, None)                                                                       \
        ASCBUILD_CONSTRAINTS(Name, tensors)                                                                           \
        classic::map(classic::Lanes::counted(classic::widthOf<T, U>(), count, site), site,                            \
                     ascbuild::instruction::Name{}, classic::operand(dst), classic::operand(src),                     \
                     classic::operand(bits));                                                                         \
    }
ASCBUILD_SHIFT(ShiftLeft)
ASCBUILD_SHIFT(ShiftRight)
#undef ASCBUILD_SHIFT

template <class T, bool isSetMask = true>
void ShiftLeft(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::NoDeduce<T> bits,
               ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,
               ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ShiftLeft, T, Int16s | Int32s, classic::kIs310p ? None : Int16s | Int32s)
    const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);
    ASCBUILD_CONSTRAINTS(ShiftLeft, masked)
    classic::withScalar<ascbuild::instruction::ShiftLeft, DEFAULT_BINARY_CONFIG>(
        lanes, site, classic::operand(dst, {params.dstBlkStride, params.dstRepStride}), src, bits,
        {params.srcBlkStride, params.srcRepStride});
}

// `rounds` adds the last bit shifted out, for signed dtypes.
template <class T, bool isSetMask = true>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, ascbuild::NoDeduce<T> bits,
                ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> repeats, const UnaryRepeatParams& params,
                bool rounds = false, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(ShiftRight, T, Int16s | Int32s, classic::kIs310p ? None : Int16s | Int32s)
    const auto lanes = classic::maskedLanes<T>(mask, repeats, isSetMask, params);
    ASCBUILD_CONSTRAINTS(ShiftRight, masked)
    const T carry = rounds && ascbuild::isSignedInteger<T> && bits > 0;
    const auto shift = [=](T value) -> T {
        constexpr ascbuild::instruction::ShiftRight right;
        return right(value, bits) + (right(value, bits - 1) & carry);
    };
    classic::map(lanes, site, shift, classic::operand(dst, {params.dstBlkStride, params.dstRepStride}),
                 classic::operand(src, {params.srcBlkStride, params.srcRepStride}));
}

}  // namespace AscendC
