// Lane-by-lane arithmetic, logic, comparison and selection. A lane that the mask leaves out becomes zero.
#pragma once

#include <ascbuild/kernel/c_api/reg/registers.h>

namespace ascbuild::c_api::exported {

// `parameters` lie between the result and the mask. The rest is an instruction and its sources.
#define ASCBUILD_LANEWISE(name, parameters, ...)                                    \
    template <class T>                                                              \
    void name(RegTensor<T>& dst, ASCBUILD_C_LIST parameters, const MaskReg& mask) { \
        ASCBUILD_CONSTRAINTS(name, registers)                                       \
        reg::calculate<MaskMergeMode::ZEROING>(dst, mask, __VA_ARGS__);             \
    }

#define ASCBUILD_UNARY(name, Instruction) ASCBUILD_LANEWISE(name, (const RegTensor<T>& src), Instruction{}, src)
ASCBUILD_UNARY(asc_abs, instruction::Abs)
ASCBUILD_UNARY(asc_neg, instruction::Neg)
ASCBUILD_UNARY(asc_relu, instruction::Relu)
ASCBUILD_UNARY(asc_not, reg::OnBits<instruction::Not>)
ASCBUILD_UNARY(asc_exp, Flushing<instruction::Exp>)
ASCBUILD_UNARY(asc_ln, Flushing<instruction::Ln>)
ASCBUILD_UNARY(asc_sqrt, Flushing<instruction::Sqrt>)
#undef ASCBUILD_UNARY

#define ASCBUILD_BINARY(name, Instruction, ...)                                                                       \
    ASCBUILD_LANEWISE(name, (const RegTensor<T>& src0, const RegTensor<T>& src1), Instruction{}, ##__VA_ARGS__, src0, \
                      src1)
ASCBUILD_BINARY(asc_add, instruction::Add)
ASCBUILD_BINARY(asc_sub, instruction::Sub)
ASCBUILD_BINARY(asc_mul, instruction::Mul)
ASCBUILD_BINARY(asc_div, Flushing<instruction::Div>)
ASCBUILD_BINARY(asc_max, instruction::Max)
ASCBUILD_BINARY(asc_min, instruction::Min)
ASCBUILD_BINARY(asc_prelu, instruction::LeakyRelu)
ASCBUILD_BINARY(asc_abs_sub, reg::AbsoluteDifference)
ASCBUILD_BINARY(asc_and, reg::OnBits<instruction::And>)
ASCBUILD_BINARY(asc_or, reg::OnBits<instruction::Or>)
ASCBUILD_BINARY(asc_xor, reg::OnBits<instruction::Xor>)
ASCBUILD_BINARY(asc_madd, instruction::MultiplyAdd, dst)
#undef ASCBUILD_BINARY

#define ASCBUILD_WITH_SCALAR(name, Instruction, ...)                                                       \
    ASCBUILD_LANEWISE(name, (const RegTensor<T>& src, NoDeduce<T> value), instruction::Instruction{}, src, \
                      reg::broadcast<RegTensor<T>>(value), ##__VA_ARGS__)
ASCBUILD_WITH_SCALAR(asc_add_scalar, Add)
ASCBUILD_WITH_SCALAR(asc_mul_scalar, Mul)
ASCBUILD_WITH_SCALAR(asc_max_scalar, Max)
ASCBUILD_WITH_SCALAR(asc_min_scalar, Min)
ASCBUILD_WITH_SCALAR(asc_leakyrelu, LeakyRelu)
ASCBUILD_WITH_SCALAR(asc_axpy, MultiplyAdd, dst)
#undef ASCBUILD_WITH_SCALAR
#undef ASCBUILD_LANEWISE

#define ASCBUILD_SHIFTS(name, Shift)                                                                           \
    template <class T, class U>                                                                                \
    void name(RegTensor<T>& dst, const RegTensor<T>& src, const RegTensor<U>& counts, const MaskReg& mask) {   \
        ASCBUILD_CONSTRAINTS(name, registers)                                                                  \
        reg::apply<MaskMergeMode::ZEROING>(dst, mask, reg::UnlessNegative<instruction::Shift>{}, src, counts); \
    }                                                                                                          \
    template <class T>                                                                                         \
    void name##_scalar(RegTensor<T>& dst, const RegTensor<T>& src, int16_t value, const MaskReg& mask,         \
                       ASCBUILD_C_SITE) {                                                                      \
        ASCBUILD_CONSTRAINTS(name##_scalar, registers)                                                         \
        reg::apply<MaskMergeMode::ZEROING>(                                                                    \
            dst, mask, [value](T lane) { return instruction::Shift{}(lane, value); }, src);                    \
    }
ASCBUILD_SHIFTS(asc_shiftleft, ShiftLeft)
ASCBUILD_SHIFTS(asc_shiftright, ShiftRight)
#undef ASCBUILD_SHIFTS

template <class T>
void asc_mull(RegTensor<T>& low, RegTensor<T>& high, const RegTensor<T>& src0, const RegTensor<T>& src1,
              const MaskReg& mask) {
    ASCBUILD_CONSTRAINTS(asc_mull, registers)
    Reg::Mull(low, high, lvalue(src0), lvalue(src1), lvalue(mask));
}

#define ASCBUILD_CARRIES(name, Out, InAndOut)                                                           \
    template <class T>                                                                                  \
    void name(MaskReg& carry, RegTensor<T>& dst, const RegTensor<T>& src0, const RegTensor<T>& src1,    \
              const MaskReg& mask) {                                                                    \
        ASCBUILD_CONSTRAINTS(name, carrying)                                                            \
        Reg::Out(carry, dst, lvalue(src0), lvalue(src1), lvalue(mask));                                 \
    }                                                                                                   \
    template <class T>                                                                                  \
    void name##c(MaskReg& carry, RegTensor<T>& dst, const RegTensor<T>& src0, const RegTensor<T>& src1, \
                 const MaskReg& carryIn, const MaskReg& mask) {                                         \
        ASCBUILD_CONSTRAINTS(name##c, carrying)                                                         \
        Reg::InAndOut(carry, dst, lvalue(src0), lvalue(src1), lvalue(carryIn), lvalue(mask));           \
    }
ASCBUILD_CARRIES(asc_add, Add, AddC)
ASCBUILD_CARRIES(asc_sub, Sub, SubC)
#undef ASCBUILD_CARRIES

#define ASCBUILD_COMPARISON(name, MODE)                                                                  \
    template <class T>                                                                                   \
    void name(MaskReg& dst, const RegTensor<T>& src0, const RegTensor<T>& src1, const MaskReg& mask) {   \
        ASCBUILD_CONSTRAINTS(name, registers)                                                            \
        dst = reg::compareLanes<AscendC::CMPMODE::MODE>(src0, src1, mask);                               \
    }                                                                                                    \
    template <class T>                                                                                   \
    void name##_scalar(MaskReg& dst, const RegTensor<T>& src, NoDeduce<T> value, const MaskReg& mask) {  \
        ASCBUILD_CONSTRAINTS(name##_scalar, registers)                                                   \
        dst = reg::compareLanes<AscendC::CMPMODE::MODE>(src, reg::broadcast<RegTensor<T>>(value), mask); \
    }
ASCBUILD_COMPARISON(asc_eq, EQ)
ASCBUILD_COMPARISON(asc_ne, NE)
ASCBUILD_COMPARISON(asc_lt, LT)
ASCBUILD_COMPARISON(asc_le, LE)
ASCBUILD_COMPARISON(asc_gt, GT)
ASCBUILD_COMPARISON(asc_ge, GE)
#undef ASCBUILD_COMPARISON

template <class T>
void asc_select(RegTensor<T>& dst, const RegTensor<T>& src0, const RegTensor<T>& src1, const MaskReg& mask) {
    ASCBUILD_CONSTRAINTS(asc_select, registers)
    Reg::Select(bitsOf(dst), bitsOf(src0), bitsOf(src1), lvalue(mask));
}

}  // namespace ascbuild::c_api::exported
