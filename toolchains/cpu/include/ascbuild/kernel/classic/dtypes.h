// Sets of dtypes, for saying which of them a call takes on which SoC.
#pragma once

#include <ascbuild/kernel/classic/constants.h>

namespace ascbuild::classic::dtypes {

enum : uint32_t {
    None = 0,
    I8 = 1 << 0,
    U8 = 1 << 1,
    I16 = 1 << 2,
    U16 = 1 << 3,
    I32 = 1 << 4,
    U32 = 1 << 5,
    I64 = 1 << 6,
    U64 = 1 << 7,
    F16 = 1 << 8,
    BF16 = 1 << 9,
    F32 = 1 << 10,
    F64 = 1 << 11,
    Other = 1 << 12,

    Int8s = I8 | U8,
    Int16s = I16 | U16,
    Int32s = I32 | U32,
    Int64s = I64 | U64,
    Signed = I8 | I16 | I32 | I64,
    Integers = Int8s | Int16s | Int32s | Int64s,
    Floats = F16 | F32,
    Basic = Floats | I16 | I32,
    Numbers = Integers | Floats | BF16,
    Words = Int16s | Int32s | Floats | BF16,
    Any = Numbers | F64 | Other,
};

template <class T>
constexpr uint32_t of() {
    if constexpr (isSignedInteger<T> || isUnsignedInteger<T>) {
        return (isSignedInteger<T> ? I8 : U8) << 2 * __builtin_ctz(sizeof(T));
    } else {
        return isSame<T, half>         ? F16
               : isSame<T, bfloat16_t> ? BF16
               : isSame<T, float>      ? F32
               : isSame<T, double>     ? F64
                                       : Other;
    }
}

}  // namespace ascbuild::classic::dtypes

// Opens a call's body. The two sets are those of ascend950 and of the SoCs before it.
#define ASCBUILD_TAKES(Name, T, on950, onOlder)                                 \
    namespace classic = ::ascbuild::classic;                                    \
    {                                                                           \
        using namespace classic::dtypes;                                        \
        static_assert((of<T>() & (classic::kIs950 ? (on950) : (onOlder))) != 0, \
                      #Name " does not take this dtype on this SoC");           \
    }
