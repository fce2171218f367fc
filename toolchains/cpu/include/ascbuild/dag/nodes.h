// The built-in elementwise functors. Their meanings come from the classic calls and from kernel/instructions.h.
#pragma once

#include <ascbuild/dag/functor.h>

#ifdef __CCE_AICORE__
namespace ascbuild::dag {

template <class T>
AscendC::DataCopyExtParams oneRun(uint32_t count) {
    return {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
}

template <class T>
auto elementsOf(const AscendC::LocalTensor<T>& tile, int32_t count) {
    return [data = readUb(tile.data(), count, Pipe::Vector, Site::here())](int32_t i) { return data[i]; };
}

template <class T>
auto elementsOf(const T& scalar, int32_t) {
    return [scalar](int32_t) { return scalar; };
}

// Applies an instruction that no classic call spells to tiles and scalars.
template <class Instruction, class T, class... Operands>
void map(Instruction instruction, int32_t count, const AscendC::LocalTensor<T>& dst, const Operands&... operands) {
    [&](auto... element) {
        T* results = writeUb(dst.data(), count, Pipe::Vector, Site::here());
        for (ASCBUILD_TURNS(lanes) int32_t i = 0; i < count; ++i) {
            results[i] = instruction(element(i)...);
        }
    }(elementsOf(operands, count)...);
}

}  // namespace ascbuild::dag
#endif

namespace Ops::Base::Vec {

#define ASCBUILD_ON_TILE(Name, ...) \
    Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) { ASCBUILD_IN_KERNEL(__VA_ARGS__); }
#define ASCBUILD_ON(Name, Left, Right, ...)                                                \
    Name(const LocalTensor<T>& dst, const Left& left, const Right& right, int32_t count) { \
        ASCBUILD_IN_KERNEL(__VA_ARGS__);                                                   \
    }
#define ASCBUILD_UNARY_NODE(Name, Call)                        \
    template <class T>                                         \
    struct Name : ElemwiseUnaryOP<T, T> {                      \
        ASCBUILD_ON_TILE(Name, AscendC::Call(dst, src, count)) \
    };
#define ASCBUILD_BINARY_NODE(Name, Call)                                                          \
    template <class T>                                                                            \
    struct Name : ElemwiseBinaryOP<T, T, T> {                                                     \
        ASCBUILD_ON(Name, LocalTensor<T>, LocalTensor<T>, AscendC::Call(dst, left, right, count)) \
    };
// One operand is a scalar, on either side.
#define ASCBUILD_WITH_SCALAR(Name)                                               \
    ASCBUILD_ON(Name, LocalTensor<T>, T, AscendC::Name(dst, left, right, count)) \
    ASCBUILD_ON(Name, T, LocalTensor<T>, AscendC::Name(dst, left, right, count))

ASCBUILD_UNARY_NODE(Abs, Abs)
ASCBUILD_UNARY_NODE(Copy, Copy)
ASCBUILD_UNARY_NODE(Exp, Exp)
ASCBUILD_UNARY_NODE(Log, Ln)
ASCBUILD_UNARY_NODE(Not, Not)
ASCBUILD_UNARY_NODE(Reciprocal, Reciprocal)
ASCBUILD_UNARY_NODE(Relu, Relu)
ASCBUILD_UNARY_NODE(Sqrt, Sqrt)

ASCBUILD_BINARY_NODE(Add, Add)
ASCBUILD_BINARY_NODE(And, And)
ASCBUILD_BINARY_NODE(Div, Div)
ASCBUILD_BINARY_NODE(Max, Max)
ASCBUILD_BINARY_NODE(Min, Min)
ASCBUILD_BINARY_NODE(Mul, Mul)
ASCBUILD_BINARY_NODE(Or, Or)
ASCBUILD_BINARY_NODE(Sub, Sub)

// Our Div is correctly rounded already, and both flush subnormals on the device.
ASCBUILD_BINARY_NODE(DivHighPrecision, Div)

template <class U, class T>
struct Sqrt0ULP : ElemwiseUnaryOP<T, T> {
    // Unlike Sqrt, it keeps float32 subnormals.
    ASCBUILD_IN_KERNEL(static constexpr SqrtConfig config{
        ascbuild::isSame<U, float> ? SqrtAlgo::PRECISION_0ULP_FTZ_FALSE : SqrtAlgo::INTRINSIC};)
    ASCBUILD_ON_TILE(Sqrt0ULP, AscendC::Sqrt<T, config>(dst, src, count))
};

template <class T>
struct Adds : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Adds)
    Adds(T& dst, const T& left, const T& right, int32_t) { dst = left + right; }
};

template <class T>
struct Muls : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Muls)
    Muls(T& dst, const T& left, const T& right, int32_t) { dst = left * right; }
};

template <class T>
struct Subs : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Subs)
    Subs(T& dst, const T& left, const T& right, int32_t) { dst = left - right; }
};

template <class T>
struct Divs : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Divs)
    Divs(T& dst, const T& left, const T& right, int32_t) { dst = left / right; }
};

template <class T>
struct Maxs : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Maxs)
};

template <class T>
struct Mins : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Mins)
};

template <class T>
struct Ands : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Ands)
};

template <class T>
struct Ors : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_WITH_SCALAR(Ors)
};

template <class T>
struct LeakyRelu : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_ON(LeakyRelu, LocalTensor<T>, T, AscendC::LeakyRelu(dst, left, right, count))
};

// The device computes these with its high-level math library, in several instructions each.
#define ASCBUILD_MATH_NODE(Name, Instruction)                                                             \
    template <class T>                                                                                    \
    struct Name : ElemwiseUnaryOP<T, T> {                                                                 \
        ASCBUILD_ON_TILE(Name, ascbuild::dag::map(ascbuild::instruction::Instruction{}, count, dst, src)) \
    };
#define ASCBUILD_MATH_ON(Name, Instruction, Left, Right) \
    ASCBUILD_ON(Name, Left, Right, ascbuild::dag::map(ascbuild::instruction::Instruction{}, count, dst, left, right))

ASCBUILD_MATH_NODE(AtanPolyApprox, Atan)
ASCBUILD_MATH_NODE(Cos, Cos)
ASCBUILD_MATH_NODE(Erf, Erf)
ASCBUILD_MATH_NODE(Erfc, Erfc)
ASCBUILD_MATH_NODE(Sin, Sin)

template <class T>
struct Fmod : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_MATH_ON(Fmod, Fmod, LocalTensor<T>, LocalTensor<T>)
};

template <class T>
struct FmodHighPrecision : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_MATH_ON(FmodHighPrecision, Fmod, LocalTensor<T>, LocalTensor<T>)
};

template <class T>
struct Power : ElemwiseBinaryOP<T, T, T> {
    ASCBUILD_MATH_ON(Power, Power, LocalTensor<T>, LocalTensor<T>)
    ASCBUILD_MATH_ON(Power, Power, LocalTensor<T>, T)
    ASCBUILD_MATH_ON(Power, Power, T, LocalTensor<T>)
};

// `mode` is a RoundMode, here and in Cast.
template <class T, int mode>
struct Truncate : ElemwiseUnaryOP<T, T> {
    ASCBUILD_ON_TILE(Truncate, AscendC::Truncate<T, RoundMode(mode)>(dst, src, count))
};

template <class R, class T, int mode>
struct Cast : ElemwiseUnaryOP<R, T> {
    Cast(const LocalTensor<R>& dst, const LocalTensor<T>& src, uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::Cast(dst, src, RoundMode(mode), count));
    }
    Cast(R& dst, const T& src, int32_t) { dst = static_cast<R>(src); }
};

template <class T>
struct Duplicate : ElemwiseUnaryOP<T, T> {
    Duplicate(const LocalTensor<T>& dst, const T& value, int32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::Duplicate(dst, value, count));
    }
};

// Gives one bit per element. `mode` is a CMPMODE.
template <class Bits, class T, int mode>
struct Compare : ElemwiseBinaryOP<Bits, T, T> {
    Compare(const LocalTensor<Bits>& dst, const LocalTensor<T>& left, const LocalTensor<T>& right, uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::Compare(dst, left, right, CMPMODE(mode), count));
    }
    Compare(const LocalTensor<Bits>& dst, const LocalTensor<T>& left, T right, uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::CompareScalar(dst, left, right, CMPMODE(mode), count));
    }
};

// `mode` is a SELMODE, and counts only between two tensors.
template <class Bits, class T, int mode>
struct Select : ElemwiseTernaryOP<T, Bits, T, T> {
    Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& ifSet,
           const LocalTensor<T>& ifClear, uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::Select(dst, bits, ifSet, ifClear, SELMODE(mode), count));
    }
    Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, const LocalTensor<T>& ifSet, T ifClear,
           uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::Select(dst, bits, ifSet, ifClear, SELMODE::VSEL_TENSOR_SCALAR_MODE, count));
    }
    Select(const LocalTensor<T>& dst, const LocalTensor<Bits>& bits, T ifSet, const LocalTensor<T>& ifClear,
           uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::Select(dst, bits, ifSet, ifClear, SELMODE::VSEL_TENSOR_SCALAR_MODE, count));
    }
};

// addend + factor * alpha. As on the device, the result also replaces `factor`.
template <class T>
struct FusedMulAdd : ElemwiseTernaryOP<T, T, T, T> {
    FusedMulAdd(const LocalTensor<T>& dst, const LocalTensor<T>& addend, const LocalTensor<T>& factor,
                const LocalTensor<T>& alpha, int32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::FusedMulAdd(factor, alpha, addend, count); AscendC::PipeBarrier<PIPE_V>());
        Copy<T>(dst, factor, count);
    }
};

// addend + factor * alpha. As on the device, the result also replaces `addend`.
template <class T>
struct Axpy : ElemwiseTernaryOP<T, T, T, T> {
    Axpy(const LocalTensor<T>& dst, const LocalTensor<T>& addend, const LocalTensor<T>& factor, const T& alpha,
         int32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::Axpy(addend, factor, alpha, count); AscendC::PipeBarrier<PIPE_V>());
        Copy<T>(dst, addend, count);
    }
    Axpy(const LocalTensor<T>& dst, const T& alpha, const LocalTensor<T>& addend, const LocalTensor<T>& factor,
         int32_t count)
        : Axpy(dst, addend, factor, alpha, count) {}
};

template <class T>
struct CopyIn : ElemwiseUnaryOP<T, T> {
    CopyIn(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::DataCopyPad(dst, src, ascbuild::dag::oneRun<T>(count), DataCopyPadExtParams<T>{}));
    }
};

template <class T>
struct CopyOut : ElemwiseUnaryOP<T, T> {
    CopyOut(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
        ASCBUILD_IN_KERNEL(AscendC::DataCopyPad(dst, src, ascbuild::dag::oneRun<T>(count)));
    }
};

// Markers for a broadcasting scheduler. The others refuse them.
template <class T, int group = 0>
struct CopyInBrc : ElemwiseUnaryOP<T, T> {};
template <class T, int group = 0, int rank = -1>
struct Brc : Copy<T> {
    // Every load has been spread already.
    using Copy<T>::Copy;
};

#undef ASCBUILD_MATH_ON
#undef ASCBUILD_MATH_NODE
#undef ASCBUILD_WITH_SCALAR
#undef ASCBUILD_BINARY_NODE
#undef ASCBUILD_UNARY_NODE
#undef ASCBUILD_ON
#undef ASCBUILD_ON_TILE

}  // namespace Ops::Base::Vec
