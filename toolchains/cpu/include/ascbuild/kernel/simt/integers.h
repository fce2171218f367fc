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

}  // namespace Simt
}  // namespace AscendC

inline int32_t __mulhi(int32_t x, int32_t y) { return ascbuild::simt::highProduct(x, y); }
inline uint32_t __umulhi(uint32_t x, uint32_t y) { return ascbuild::simt::highProduct(x, y); }
inline int64_t __mul64hi(int64_t x, int64_t y) { return ascbuild::simt::highProduct(x, y); }
inline uint64_t __umul64hi(uint64_t x, uint64_t y) { return ascbuild::simt::highProduct(x, y); }
inline int64_t __mul_i32toi64(int32_t x, int32_t y) { return int64_t{x} * y; }
inline uint64_t __mul_i32toi64(uint32_t x, uint32_t y) { return uint64_t{x} * y; }

inline int64_t clz(uint64_t x) { return AscendC::Simt::Clz(x); }
inline int64_t bcnt1(uint64_t x) { return AscendC::Simt::Popc(x); }

// Templates, so that a kernel's own min and max win over these.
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
