// Lane-by-lane arithmetic, logic, comparison and selection.
#pragma once

#include <ascbuild/kernel/classic/engine.h>
#include <ascbuild/kernel/reg/registers.h>

namespace ascbuild::reg {

// A `mode` argument is a MaskMergeMode, or points at one of the *SpecificMode structs.
constexpr MaskMergeMode mergeModeOf(MaskMergeMode mode) { return mode; }
template <class Specific>
constexpr MaskMergeMode mergeModeOf(const Specific* mode) {
    return mode->mrgMode;
}

constexpr bool keepsSubnormals(MaskMergeMode) { return false; }
template <class Specific>
constexpr bool keepsSubnormals(const Specific* mode) {
    return mode->algo == decltype(mode->algo)::PRECISION_1ULP_FTZ_FALSE;
}
constexpr bool keepsSubnormals(const DivSpecificMode* mode) {
    return mode->algo == AscendC::DivAlgo::PRECISION_0ULP_FTZ_FALSE ||
           mode->algo == AscendC::DivAlgo::PRECISION_1ULP_FTZ_FALSE;
}
constexpr bool keepsSubnormals(const SqrtSpecificMode* mode) {
    return mode->precisionMode ||
           (mode->algo != AscendC::SqrtAlgo::INTRINSIC && mode->algo != AscendC::SqrtAlgo::PRECISION_1ULP_FTZ_TRUE);
}

template <class Instruction, auto mode>
using InMode = Conditional<keepsSubnormals(mode), Instruction, Flushing<Instruction>>;

// Logic works on the bits of any type, floats included.
template <class Instruction>
struct OnBits {
    template <class T, class... Rest>
    T operator()(T first, Rest... rest) const {
        return bitCast<T>(Instruction{}(bitCast<Unsigned<sizeof(T)>>(first), bitCast<Unsigned<sizeof(T)>>(rest)...));
    }
};

template <class Instruction>
inline constexpr bool isLogic = false;
template <class Instruction>
inline constexpr bool isLogic<OnBits<Instruction>> = true;

// `apply`, under the saturation mode that CTRL[48] sets for float16 arithmetic.
template <MaskMergeMode mode, class R, class Instruction, class... Sources>
__attribute__((noinline)) void calculate(R& target, const MaskReg& mask, Instruction instruction,
                                         const Sources&... sources) {
    R result;
    mapLanes(result, instruction, sources...);
    if constexpr (isSame<Element<R>, half> && !isLogic<Instruction>) {
        if (classic::control().floatsSaturate()) {
            return apply<mode>(target, mask, [](half value) { return classic::saturated(value, true); }, result);
        }
    }
    merge<mode>(target, result, mask);
}

struct AbsoluteDifference {
    template <class T>
    T operator()(T a, T b) const {
        return instruction::Abs{}(instruction::Sub{}(a, b));
    }
};

template <AscendC::CMPMODE mode, class R>
MaskReg compareLanes(const R& left, const R& right, const MaskReg& mask) {
    return generateMask<kStep<R>>(
        [&](uint32_t lane) { return words<kStep<R>>(mask)[lane] & compare(mode, get(left, lane), get(right, lane)); });
}

// Subtraction adds the complement, so a set carry means that nothing was borrowed.
template <bool subtract, class R, class CarryIn>
void addWithCarry(MaskReg& carry, R& target, const R& left, const R& right, CarryIn carryIn, const MaskReg& mask) {
    static_assert(isOneOf<Element<R>, int32_t, uint32_t>, "a carry needs int32_t or uint32_t operands");
    const auto sum = [&](uint32_t lane) {
        const uint32_t addend = subtract ? ~get(right, lane) : get(right, lane);
        return uint64_t{static_cast<uint32_t>(get(left, lane))} + addend + carryIn(lane);
    };
    const MaskReg carried = generateMask<4>([&](uint32_t lane) { return isActive<R>(mask, lane) && sum(lane) >> 32; });
    merge<MaskMergeMode::ZEROING>(target, generate<R>(sum), mask);
    carry = carried;
}

}  // namespace ascbuild::reg

namespace AscendC::Reg {

#define ASCBUILD_UNARY(Name, ...)                                                 \
    template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U> \
    void Name(U& dst, U& src, MaskReg& mask) {                                    \
        using namespace ascbuild;                                                 \
        reg::calculate<reg::mergeModeOf(mode)>(dst, mask, __VA_ARGS__{}, src);    \
    }
ASCBUILD_UNARY(Abs, instruction::Abs)
ASCBUILD_UNARY(Neg, instruction::Neg)
ASCBUILD_UNARY(Relu, instruction::Relu)
ASCBUILD_UNARY(Not, reg::OnBits<instruction::Not>)
ASCBUILD_UNARY(Exp, reg::InMode<instruction::Exp, mode>)
ASCBUILD_UNARY(Sqrt, reg::InMode<instruction::Sqrt, mode>)
ASCBUILD_UNARY(Ln, reg::InMode<instruction::Ln, mode>)
ASCBUILD_UNARY(Log, reg::InMode<instruction::Ln, mode>)
ASCBUILD_UNARY(Log2, reg::InMode<instruction::Log2, mode>)
ASCBUILD_UNARY(Log10, reg::InMode<instruction::Log10, mode>)
#undef ASCBUILD_UNARY

#define ASCBUILD_BINARY(Name, ...)                                                \
    template <class T = DefaultType, auto mode = MaskMergeMode::ZEROING, class U> \
    void Name(U& dst, U& src0, U& src1, MaskReg& mask) {                          \
        using namespace ascbuild;                                                 \
        reg::calculate<reg::mergeModeOf(mode)>(dst, mask, __VA_ARGS__);           \
    }
ASCBUILD_BINARY(Add, instruction::Add{}, src0, src1)
ASCBUILD_BINARY(Sub, instruction::Sub{}, src0, src1)
ASCBUILD_BINARY(Mul, instruction::Mul{}, src0, src1)
ASCBUILD_BINARY(Div, reg::InMode<instruction::Div, mode>{}, src0, src1)
ASCBUILD_BINARY(Max, instruction::Max{}, src0, src1)
ASCBUILD_BINARY(Min, instruction::Min{}, src0, src1)
ASCBUILD_BINARY(Prelu, instruction::LeakyRelu{}, src0, src1)
ASCBUILD_BINARY(And, reg::OnBits<instruction::And>{}, src0, src1)
ASCBUILD_BINARY(Or, reg::OnBits<instruction::Or>{}, src0, src1)
ASCBUILD_BINARY(Xor, reg::OnBits<instruction::Xor>{}, src0, src1)
ASCBUILD_BINARY(AbsSub, reg::AbsoluteDifference{}, src0, src1)
ASCBUILD_BINARY(FusedAbsSub, reg::AbsoluteDifference{}, src0, src1)
ASCBUILD_BINARY(MulAddDst, instruction::MultiplyAdd{}, src0, src1, dst)
ASCBUILD_BINARY(Mula, instruction::MultiplyAdd{}, src0, src1, dst)
ASCBUILD_BINARY(MulDstAdd, instruction::MultiplyAdd{}, dst, src0, src1)
ASCBUILD_BINARY(FusedMulDstAdd, instruction::MultiplyAdd{}, dst, src0, src1)
#undef ASCBUILD_BINARY

#define ASCBUILD_WITH_SCALAR(Name, Instruction, ...)                                                \
    template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S> \
    void Name(S& dst, S& src, U scalar, MaskReg& mask) {                                            \
        using namespace ascbuild;                                                                   \
        const S scalars = reg::broadcast<S>(static_cast<reg::Element<S>>(scalar));                  \
        reg::calculate<mode>(dst, mask, instruction::Instruction{}, __VA_ARGS__);                   \
    }
ASCBUILD_WITH_SCALAR(Adds, Add, src, scalars)
ASCBUILD_WITH_SCALAR(Muls, Mul, src, scalars)
ASCBUILD_WITH_SCALAR(Maxs, Max, src, scalars)
ASCBUILD_WITH_SCALAR(Mins, Min, src, scalars)
ASCBUILD_WITH_SCALAR(LeakyRelu, LeakyRelu, src, scalars)
ASCBUILD_WITH_SCALAR(Axpy, MultiplyAdd, src, scalars, dst)
#undef ASCBUILD_WITH_SCALAR

#define ASCBUILD_SHIFTS(Name)                                                                                     \
    template <class T = DefaultType, class U = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, class S, \
              class V>                                                                                            \
    void Name(S& dst, S& src, V& counts, MaskReg& mask) {                                                         \
        ascbuild::reg::apply<mode>(dst, mask, ascbuild::instruction::Name{}, src, counts);                        \
    }                                                                                                             \
    template <class T = DefaultType, class U, MaskMergeMode mode = MaskMergeMode::ZEROING, class S>               \
    void Name##s(S& dst, S& src, U count, MaskReg& mask) {                                                        \
        const auto shift = [count](auto value) { return ascbuild::instruction::Name{}(value, count); };           \
        ascbuild::reg::apply<mode>(dst, mask, shift, src);                                                        \
    }
ASCBUILD_SHIFTS(ShiftLeft)
ASCBUILD_SHIFTS(ShiftRight)
#undef ASCBUILD_SHIFTS

template <class T = DefaultType, class U>
void Mull(U& low, U& high, U& src0, U& src1, MaskReg& mask) {
    using namespace ascbuild;
    static_assert(isOneOf<reg::Element<U>, int32_t, uint32_t>, "Mull needs int32_t or uint32_t operands");
    U upper;
    reg::mapLanes(upper, [](uint64_t a, uint64_t b) { return a * b >> 32; }, src0, src1);
    Mul(low, src0, src1, mask);
    reg::merge<MaskMergeMode::ZEROING>(high, upper, mask);
}

#define ASCBUILD_CARRIES(CarryOut, CarryInAndOut, subtract)                                                     \
    template <class T = DefaultType, class U>                                                                   \
    void CarryOut(MaskReg& carry, U& dst, U& src0, U& src1, MaskReg& mask) {                                    \
        ascbuild::reg::addWithCarry<subtract>(carry, dst, src0, src1, [](uint32_t) { return subtract; }, mask); \
    }                                                                                                           \
    template <class T = DefaultType, class U>                                                                   \
    void CarryInAndOut(MaskReg& carry, U& dst, U& src0, U& src1, MaskReg& carrySrc, MaskReg& mask) {            \
        const auto carryIn = [&](uint32_t lane) { return ascbuild::reg::isActive<U>(carrySrc, lane); };         \
        ascbuild::reg::addWithCarry<subtract>(carry, dst, src0, src1, carryIn, mask);                           \
    }
ASCBUILD_CARRIES(Add, AddC, false)
ASCBUILD_CARRIES(AddCarryOut, AddCarryOuts, false)
ASCBUILD_CARRIES(Sub, SubC, true)
ASCBUILD_CARRIES(SubCarryOut, SubCarryOuts, true)
#undef ASCBUILD_CARRIES

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U>
void Compare(MaskReg& dst, U& src0, U& src1, MaskReg& mask) {
    dst = ascbuild::reg::compareLanes<mode>(src0, src1, mask);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
void Compares(MaskReg& dst, U& src, S scalar, MaskReg& mask) {
    using namespace ascbuild::reg;
    dst = compareLanes<mode>(src, broadcast<U>(static_cast<Element<U>>(scalar)), mask);
}

template <class T = DefaultType, CMPMODE mode = CMPMODE::EQ, class U, class S>
void CompareScalar(MaskReg& dst, U& src, S scalar, MaskReg& mask) {
    Reg::Compares<T, mode>(dst, src, scalar, mask);
}

template <class T = DefaultType, class U>
void Select(U& dst, U& src0, U& src1, MaskReg& mask) {
    for (int part = 0; part < U::REG_NUM; ++part) {
        ascbuild::reg::blend<ascbuild::reg::kStep<U>>(dst.reg[part], src0.reg[part], src1.reg[part], mask);
    }
}

}  // namespace AscendC::Reg
