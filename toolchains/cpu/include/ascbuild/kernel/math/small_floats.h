// The values of the dtypes that the quantising calls and the cube compute with: hifloat8_t, fp8_e8m0_t and floats of
// four bits.
#pragma once

#include <ascbuild/kernel/math/rows.h>
#include <ascbuild/kernel/narrow_numbers.h>

namespace ascbuild::math {

using narrow::isExponent;
using narrow::isFloat4;
using narrow::isHiFloat8;

// `code` is one value of `T`, in the low bits.
template <class T>
float decodeSmall(uint8_t code) {
    if constexpr (isExponent<T>) {
        return code == 0xFF ? __builtin_nanf("") : __builtin_ldexpf(1, code - 127);
    } else if constexpr (isHiFloat8<T>) {
#if __NPU_ARCH__ == 3510
        return simt::HiFloat8::decode(code);
#endif
    } else {
        static_assert(narrow::isPaired<T>);
        return narrow::fromHalfByte<T>(code);
    }
}

// Saturates. Floats of four bits are reached by way of bfloat16_t.
template <class T, class Step>
uint8_t encodeSmall(float x, AscendC::RoundMode mode) {
    using AscendC::RoundMode;
    if constexpr (isFloat4<T>) {
        return narrow::Float4<T>::encode(convert<bfloat16_t>(x, Rounding::NearestEven, true),
                                         mode <= RoundMode::CAST_TRUNC ? roundingOf(mode) : Rounding::NearestEven);
    } else {
        return narrow::convertByte<T>(static_cast<Conditional<isSame<Step, half>, half, float>>(x), mode, true).bits;
    }
}

}  // namespace ascbuild::math
