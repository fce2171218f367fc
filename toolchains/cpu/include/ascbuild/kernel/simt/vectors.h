// Short vectors such as float4 and uint2, and pairs of 16-bit floats.
#pragma once

#include <ascbuild/common/types.h>

#define ASCBUILD_PAIR(Pair, make, T) \
    struct Pair {                    \
        T x, y;                      \
    };                               \
    inline Pair make(T x, T y) { return {x, y}; }
#define ASCBUILD_VECTORS(name, T)                                      \
    ASCBUILD_PAIR(name##2, make_##name##2, T)                          \
    struct name##3 { T x, y, z; };                                     \
    struct name##4 { T x, y, z, w; };                                  \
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
ASCBUILD_PAIR(half2, make_half2, half)
ASCBUILD_PAIR(bfloat16x2_t, make_bfloat162, bfloat16_t)
#undef ASCBUILD_VECTORS
#undef ASCBUILD_PAIR
