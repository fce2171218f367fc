// What the high-level calls that are more than one instruction do to one element.
#pragma once

#include <ascbuild/kernel/classic/precision.h>

namespace ascbuild::math {

// An instruction as a call with default settings runs it.
template <class Instruction>
using Default = classic::Precision<false>::Of<Instruction>;

// 1 / (1 + e^-x). ascend950 widens a half first; older chips round to half after each step.
template <class T>
T sigmoid(T value) {
    using Step = Conditional<classic::kIs950, float, T>;
    const Step power = Default<instruction::Exp>{}(Step(0) - Step(value));
    return T(Default<instruction::Div>{}(Step(1), Step(power + Step(1))));
}

// e^(x - ln 2) - e^(-x - ln 2), which is finite wherever the result is, but loses digits near zero as the device does.
template <class T>
T sinh(T value) {
    constexpr float kLn2 = 0.693147180559945309f;
    constexpr Default<instruction::Exp> exp;
    const float x = value;
    return T(exp(x - kLn2) - exp(-x - kLn2));
}

template <class T>
T digamma(T value) {
    constexpr double kPi = 3.14159265358979323846;
    double x = static_cast<float>(value);
    double sum = 0;
    if (x == 0) {
        return T(-1 / x);
    }
    if (x < 0) {
        const double fraction = x - __builtin_floor(x);
        sum = fraction == 0 ? __builtin_nan("") : -kPi / __builtin_tan(kPi * fraction);
        x = 1 - x;
    }
    // The asymptotic series is exact to a float's digits from 10 on.
    for (; x < 10; x += 1) {
        sum -= 1 / x;
    }
    const double z = 1 / (x * x);
    return T(sum + __builtin_log(x) - 0.5 / x - z * (1.0 / 12 - z * (1.0 / 120 - z / 252)));
}

// x * sigmoid(gate)
template <int = 0>
float gated(float x, float gate) {
    return x / (1 + instruction::Exp{}(-gate));
}

template <int = 0>
float gelu(float x) {
    return gated(x, 1.59576912f * (x + 0.044715f * x * x * x));
}

template <int = 0>
float fasterGeluV2(float x) {
    const float distance = smaller(__builtin_fabsf(0.7071f * x), 1.769f) - 1.769f;
    return x * (__builtin_copysignf(0.5f - 0.1444f * distance * distance, x) + 0.5f);
}

// A NaN stays, and the upper bound wins over the lower.
struct Clamp {
    template <class T>
    T operator()(T value, T lowest, T highest) const {
        return smaller(larger(value, lowest), highest);
    }
};

}  // namespace ascbuild::math
