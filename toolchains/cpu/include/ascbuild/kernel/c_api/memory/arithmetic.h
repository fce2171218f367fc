// Elementwise arithmetic and logic on operands in UB.
#pragma once

#include <ascbuild/kernel/c_api/memory/vector_call.h>

namespace ascbuild::c_api {

using classic::widthOf;

template <class Function, class T>
void unary(const VectorCall& call, Function function, T* dst, T* src) {
    classic::calculate(call.lanes(widthOf<T>()), call.site, function, call.operand(0, dst), call.operand(1, src));
}

template <class Instruction, class To, class From>
void binary(const VectorCall& call, To* dst, From* src0, From* src1) {
    const classic::Lanes lanes = call.lanes(widthOf<To, From>());
    if constexpr (isSame<To, From>) {
        const bool accumulates =
            classic::kAccumulates<Instruction, To> && (call.staysInPlace(0) || call.staysInPlace(2));
        classic::calculate(lanes, call.site, Instruction{}, call.operand(0, dst), call.operand(1, src0),
                           classic::accumulating(call.operand(2, src1), accumulates));
    } else {
        classic::calculateThenCast<Instruction>(lanes, call.site, call.operand(0, dst), call.operand(1, src0),
                                                call.operand(2, src1));
    }
}

// The instruction takes the old result first.
template <class Instruction, class To, class From>
void accumulate(const VectorCall& call, To* dst, From* src0, From* src1) {
    const auto result = call.operand(0, dst);
    classic::calculate(call.lanes(widthOf<To>()), call.site, Instruction{}, result, classic::accumulating(result),
                       call.operand(1, src0), call.operand(2, src1));
}

template <class To, class From>
void addScaled(const VectorCall& call, To* dst, From* src, From scalar) {
    const auto result = call.operand(0, dst);
    classic::calculate(
        call.lanes(widthOf<To>()), call.site,
        [=](To sum, From value) { return classic::fused::AddScaled{}(sum, value, scalar); }, result,
        classic::accumulating(result), call.operand(1, src));
}

// Adds the last bit that it shifts out.
struct RoundingShift {
    template <class T>
    T operator()(T value, T distance) const {
        constexpr instruction::ShiftRight right;
        return right(value, distance) + (distance > 0 && (right(value, distance - 1) & 1));
    }
};

namespace exported {

#define ASCBUILD_UNARY(name, Instruction)                        \
    ASCBUILD_C_FORMS(name, UNARY, (class T), (T * dst, T * src), \
                     ASCBUILD_CONSTRAINTS(name, memory) c_api::unary(call, classic::fused::Instruction{}, dst, src))
ASCBUILD_UNARY(asc_abs, Abs)
ASCBUILD_UNARY(asc_exp, Exp)
ASCBUILD_UNARY(asc_log, Ln)
ASCBUILD_UNARY(asc_rcp, Reciprocal)
ASCBUILD_UNARY(asc_sqrt, Sqrt)
ASCBUILD_UNARY(asc_rsqrt, Rsqrt)
ASCBUILD_UNARY(asc_relu, Relu)
ASCBUILD_UNARY(asc_not, Not)
#undef ASCBUILD_UNARY

// `U` is the sources' dtype.
#define ASCBUILD_BINARY(name, how, Instruction, U, ...)                                     \
    ASCBUILD_C_FORMS(name, BINARY, (class T, ##__VA_ARGS__), (T * dst, U * src0, U * src1), \
                     ASCBUILD_CONSTRAINTS(name, memory)                                     \
                         c_api::how<classic::fused::Instruction>(call, dst, src0, src1))
ASCBUILD_BINARY(asc_add, binary, Add, T)
ASCBUILD_BINARY(asc_sub, binary, Sub, T)
ASCBUILD_BINARY(asc_mul, binary, Mul, T)
ASCBUILD_BINARY(asc_div, binary, Div, T)
ASCBUILD_BINARY(asc_max, binary, Max, T)
ASCBUILD_BINARY(asc_min, binary, Min, T)
ASCBUILD_BINARY(asc_and, binary, And, T)
ASCBUILD_BINARY(asc_or, binary, Or, T)
ASCBUILD_BINARY(asc_add_relu, binary, AddRelu, U, class U)
ASCBUILD_BINARY(asc_sub_relu, binary, SubRelu, U, class U)
ASCBUILD_BINARY(asc_mul_cast_half2int8, binary, Mul, half)
ASCBUILD_BINARY(asc_mul_cast_half2uint8, binary, Mul, half)
ASCBUILD_BINARY(asc_fma, accumulate, AddProduct, U, class U)
ASCBUILD_BINARY(asc_mul_add, accumulate, ScaleThenAdd, T)
ASCBUILD_BINARY(asc_mul_add_relu, accumulate, ScaleThenAddRelu, T)
#undef ASCBUILD_BINARY

#define ASCBUILD_WITH_SCALAR(name, Scalar, Instruction)                        \
    ASCBUILD_C_FORMS(name, UNARY, (class T), (T * dst, T * src, Scalar value), \
                     ASCBUILD_CONSTRAINTS(name, memory)                        \
                         c_api::unary(call, WithScalar<Instruction, T>{T(value)}, dst, src))
ASCBUILD_WITH_SCALAR(asc_add_scalar, NoDeduce<T>, instruction::Add)
ASCBUILD_WITH_SCALAR(asc_sub_scalar, NoDeduce<T>, instruction::Sub)
ASCBUILD_WITH_SCALAR(asc_mul_scalar, NoDeduce<T>, instruction::Mul)
ASCBUILD_WITH_SCALAR(asc_max_scalar, NoDeduce<T>, instruction::Max)
ASCBUILD_WITH_SCALAR(asc_min_scalar, NoDeduce<T>, instruction::Min)
ASCBUILD_WITH_SCALAR(asc_leakyrelu, NoDeduce<T>, instruction::LeakyRelu)
ASCBUILD_WITH_SCALAR(asc_shiftleft, int64_t, instruction::ShiftLeft)
ASCBUILD_WITH_SCALAR(asc_shiftright, int64_t, instruction::ShiftRight)
ASCBUILD_WITH_SCALAR(asc_shiftright_round, int64_t, RoundingShift)
#undef ASCBUILD_WITH_SCALAR

ASCBUILD_C_FORMS(asc_axpy, UNARY, (class T, class U), (T * dst, U* src, NoDeduce<U> value),
                 ASCBUILD_CONSTRAINTS(asc_axpy, memory) c_api::addScaled(call, dst, src, value))

}  // namespace exported
}  // namespace ascbuild::c_api
