// Integer helpers: division by multiplication, bit counts, min and max.
#pragma once

#include <ascbuild/kernel/core.h>

namespace ascbuild::simt {

template <class T>
ASCBUILD_NATIVE(high_product)
T highProduct(T a, T b) {
    using Product = Conditional<isSignedInteger<T>, __int128, unsigned __int128>;
    return static_cast<T>(Product{a} * b >> 8 * sizeof(T));
}

}  // namespace ascbuild::simt

namespace AscendC {

// Granlund and Montgomery's round-up method: magic is 2^(bits + shift) / divisor + 1, without its top bit.
template <class T>
ASCBUILD_NATIVE(magic_and_shift)
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    static_assert(ascbuild::isUnsignedInteger<T> && sizeof(T) >= 4, "UintDiv takes uint32_t or uint64_t");
    shift = divisor <= 1 ? 0 : 64 - __builtin_clzll(divisor - 1);
    // Kernels prepare a divisor of zero for dimensions that they never use, and the device does not trap on it.
    const unsigned __int128 one = 1;
    magic = divisor == 0 ? 0 : static_cast<T>((((one << shift) - divisor) << 8 * sizeof(T)) / divisor + 1);
}

namespace Simt {

// The sum wraps as it does on the device, so the quotient is exact only for dividends below 2^(bits - 1).
template <class T>
T UintDiv(T dividend, T magic, T shift) {
    static_assert(ascbuild::isUnsignedInteger<T> && sizeof(T) >= 4, "UintDiv takes uint32_t or uint64_t");
    return shift < 8 * sizeof(T) ? (ascbuild::simt::highProduct(dividend, magic) + dividend) >> shift : 0;
}

template <class T>
T MulHi(T x, T y) {
    return ascbuild::simt::highProduct(x, y);
}

template <class T>
int32_t Popc(T x) {
    return __builtin_popcountll(static_cast<ascbuild::Unsigned<sizeof(T)>>(x));
}

template <class T>
int32_t Clz(T x) {
    return 8 * sizeof(T) - (x == 0 ? 0 : 64 - __builtin_clzll(static_cast<ascbuild::Unsigned<sizeof(T)>>(x)));
}

template <class T>
int32_t Ffs(T x) {
    return __builtin_ffsll(x);
}

template <class T>
T Brev(T x) {
    uint64_t reversed = 0;
    for (uint32_t bit = 0; bit < 8 * sizeof(T); ++bit) {
        reversed = reversed << 1 | (x >> bit & 1);
    }
    return static_cast<T>(reversed);
}

// Each of the selector's lowest four digits picks one of the eight bytes.
template <class T>
T BytePerm(T low, T high, T selector) {
    const uint64_t bytes = static_cast<uint64_t>(high) << 32 | low;
    T result = 0;
    for (int digit = 0; digit < 4; ++digit) {
        result |= (bytes >> 8 * (selector >> 4 * digit & 7) & 0xFF) << 8 * digit;
    }
    return result;
}

}  // namespace Simt
}  // namespace AscendC

inline int32_t __mulhi(int32_t x, int32_t y) { return ascbuild::simt::highProduct(x, y); }
inline uint32_t __umulhi(uint32_t x, uint32_t y) { return ascbuild::simt::highProduct(x, y); }
inline int64_t __mul64hi(int64_t x, int64_t y) { return ascbuild::simt::highProduct(x, y); }
inline uint64_t __umul64hi(uint64_t x, uint64_t y) { return ascbuild::simt::highProduct(x, y); }
inline int64_t __mul_i32toi64(int32_t x, int32_t y) { return int64_t{x} * y; }
inline uint64_t __mul_i32toi64(uint32_t x, uint32_t y) { return uint64_t{x} * y; }

// These and the next are templates, so that a kernel's own functions of the same names win.
#define ASCBUILD_FUNCTION(Result, signature, ...) \
    template <int = 0>                            \
    Result signature {                            \
        return __VA_ARGS__;                       \
    }
#define ASCBUILD_BIT_CALLS(T)                                                   \
    ASCBUILD_FUNCTION(unsigned T, __brev(unsigned T x), AscendC::Simt::Brev(x)) \
    ASCBUILD_FUNCTION(int, __popc(unsigned T x), AscendC::Simt::Popc(x))        \
    ASCBUILD_FUNCTION(int, __clz(T x), AscendC::Simt::Clz(x))                   \
    ASCBUILD_FUNCTION(int, __ffs(T x), AscendC::Simt::Ffs(x))
ASCBUILD_BIT_CALLS(int)
ASCBUILD_BIT_CALLS(long)
ASCBUILD_BIT_CALLS(long long)
ASCBUILD_FUNCTION(unsigned, __byte_perm(unsigned x, unsigned y, unsigned selector),
                  AscendC::Simt::BytePerm(x, y, selector))
ASCBUILD_FUNCTION(unsigned, __sad(int x, int y, unsigned z), (x < y ? 0u + y - x : 0u + x - y) + z)
ASCBUILD_FUNCTION(unsigned, __usad(unsigned x, unsigned y, unsigned z), (x < y ? y - x : x - y) + z)
ASCBUILD_FUNCTION(int, __mul24(int x, int y), (x << 8 >> 8) * (y << 8 >> 8))
ASCBUILD_FUNCTION(unsigned, __umul24(unsigned x, unsigned y), (x & 0xFFFFFF) * (y & 0xFFFFFF))
ASCBUILD_FUNCTION(int, __hadd(int x, int y), (int64_t{x} + y) >> 1)
ASCBUILD_FUNCTION(int, __rhadd(int x, int y), (int64_t{x} + y + 1) >> 1)
ASCBUILD_FUNCTION(unsigned, __uhadd(unsigned x, unsigned y), (uint64_t{x} + y) >> 1)
ASCBUILD_FUNCTION(unsigned, __urhadd(unsigned x, unsigned y), (uint64_t{x} + y + 1) >> 1)
#undef ASCBUILD_BIT_CALLS
#undef ASCBUILD_FUNCTION

inline int64_t clz(uint64_t x) { return AscendC::Simt::Clz(x); }
inline int64_t bcnt1(uint64_t x) { return AscendC::Simt::Popc(x); }

#define ASCBUILD_EXTREMES(min, max, T) \
    template <int = 0>                 \
    constexpr T min(T x, T y) {        \
        return y < x ? y : x;          \
    }                                  \
    template <int = 0>                 \
    constexpr T max(T x, T y) {        \
        return x < y ? y : x;          \
    }
ASCBUILD_EXTREMES(min, max, char)
ASCBUILD_EXTREMES(min, max, unsigned char)
ASCBUILD_EXTREMES(min, max, short)
ASCBUILD_EXTREMES(min, max, unsigned short)
ASCBUILD_EXTREMES(min, max, int)
ASCBUILD_EXTREMES(min, max, unsigned)
ASCBUILD_EXTREMES(min, max, long)
ASCBUILD_EXTREMES(min, max, unsigned long)
ASCBUILD_EXTREMES(min, max, long long)
ASCBUILD_EXTREMES(min, max, unsigned long long)
ASCBUILD_EXTREMES(umin, umax, unsigned)
ASCBUILD_EXTREMES(llmin, llmax, long long)
ASCBUILD_EXTREMES(ullmin, ullmax, unsigned long long)
#undef ASCBUILD_EXTREMES
