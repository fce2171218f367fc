// Short vectors such as float4 and uint2, and pairs of small floats.
#pragma once

#include <ascbuild/kernel/special_types.h>

#define ASCBUILD_PAIR(Pair, T)           \
    struct alignas(2 * sizeof(T)) Pair { \
        T x, y;                          \
    };
// Three elements take the room of four.
#define ASCBUILD_VECTORS(name, T)                                      \
    ASCBUILD_PAIR(name##2, T)                                          \
    struct alignas(4 * sizeof(T)) name##3 { T x, y, z; };              \
    struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };           \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }         \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; } \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
ASCBUILD_VECTORS(char, signed char)
ASCBUILD_VECTORS(uchar, unsigned char)
ASCBUILD_VECTORS(short, short)
ASCBUILD_VECTORS(ushort, unsigned short)
ASCBUILD_VECTORS(int, int)
ASCBUILD_VECTORS(uint, unsigned)
ASCBUILD_VECTORS(long, long)
ASCBUILD_VECTORS(ulong, unsigned long)
ASCBUILD_VECTORS(longlong, long long)
ASCBUILD_VECTORS(ulonglong, unsigned long long)
ASCBUILD_VECTORS(float, float)
ASCBUILD_PAIR(half2, half)
ASCBUILD_PAIR(bfloat16x2_t, bfloat16_t)
ASCBUILD_PAIR(float8_e4m3x2_t, float8_e4m3_t)
ASCBUILD_PAIR(float8_e5m2x2_t, float8_e5m2_t)
ASCBUILD_PAIR(hifloat8x2_t, hifloat8_t)
#undef ASCBUILD_VECTORS
#undef ASCBUILD_PAIR

inline half2 make_half2(half x, half y) { return {x, y}; }
inline bfloat16x2_t make_bfloat162(bfloat16_t x, bfloat16_t y) { return {x, y}; }

namespace ascbuild::simt {

template <class T>
inline constexpr bool isPair = isOneOf<T, half2, bfloat16x2_t>;

// An instruction on scalars, or on each side of pairs.
template <class Instruction, class T>
T onEach(T a, T b) {
    if constexpr (isPair<T>) {
        return {Instruction{}(a.x, b.x), Instruction{}(a.y, b.y)};
    } else {
        return Instruction{}(a, b);
    }
}

}  // namespace ascbuild::simt

#define ASCBUILD_FOR_PAIRS template <class P, ascbuild::EnableIf<ascbuild::simt::isPair<P>> = 0>
#define ASCBUILD_OPERATOR(sign)                                                           \
    ASCBUILD_FOR_PAIRS P operator sign(P a, P b) { return {a.x sign b.x, a.y sign b.y}; } \
    ASCBUILD_FOR_PAIRS P& operator sign##=(P & a, ascbuild::NoDeduce<P> b) { return a = a sign b; }
#define ASCBUILD_STEP(twice, sign)                                                                  \
    template <class T, ascbuild::EnableIf<ascbuild::isFloat16<T>> = 0>                              \
    T& operator twice(T & a) {                                                                      \
        return a = a sign 1;                                                                        \
    }                                                                                               \
    ASCBUILD_FOR_PAIRS P& operator twice(P & a) { return a = P{a.x sign 1, a.y sign 1}; }           \
    template <class T, ascbuild::EnableIf<ascbuild::isFloat16<T> || ascbuild::simt::isPair<T>> = 0> \
    T operator twice(T& a, int) {                                                                   \
        const T old = a;                                                                            \
        twice a;                                                                                    \
        return old;                                                                                 \
    }
ASCBUILD_OPERATOR(+)
ASCBUILD_OPERATOR(-)
ASCBUILD_OPERATOR(*)
ASCBUILD_OPERATOR(/)
ASCBUILD_STEP(++, +)
ASCBUILD_STEP(--, -)
ASCBUILD_FOR_PAIRS P operator-(P a) { return {-a.x, -a.y}; }
#undef ASCBUILD_STEP
#undef ASCBUILD_OPERATOR
#undef ASCBUILD_FOR_PAIRS
