// The integer helpers of the toolkit's Matmul. They are not public, but operators that include it use them.
#pragma once

#include <ascbuild/kernel/classic/scalar.h>

namespace AscendC {

#define ASCBUILD_ROUNDING(name, result) \
    template <class T>                  \
    constexpr T name(T value, T step) { \
        return result;                  \
    }
ASCBUILD_ROUNDING(Ceil, (value + step - 1) / step)
ASCBUILD_ROUNDING(CeilT, Ceil<T>(value, step))
ASCBUILD_ROUNDING(CeilNoLog, step == 0 ? 0 : Ceil<T>(value, step))
ASCBUILD_ROUNDING(CeilAlign, Ceil<T>(value, step) * step)
ASCBUILD_ROUNDING(CeilAlignT, CeilAlign<T>(value, step))
ASCBUILD_ROUNDING(Align, CeilNoLog(value, step) * step)
ASCBUILD_ROUNDING(AlignDown, step == 0 ? 0 : value / step * step)
#undef ASCBUILD_ROUNDING

// As on the device, wider arguments lose all but 16 bits.
constexpr uint16_t CeilDiv(uint16_t value, uint16_t step) { return Ceil<int32_t>(value, step); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t step) { return CeilDiv(value, step) * step; }

}  // namespace AscendC
