// The matrix products of cube/multiply.h, with the widest vectors that the CPU has.
#pragma once

#include <ascbuild/kernel/cube/multiply.h>

namespace ascbuild::sim::products {

#ifdef __x86_64__
constexpr size_t kStrip = 16;

// Each of these adds `factor` times a row of a strip to that row's sums, and has registers for kRows such rows.
struct Avx512Floats {
    typedef float Vector __attribute__((vector_size(64), aligned(4), may_alias));
    static constexpr size_t kRows = 8;
    __attribute__((target("avx512f"))) static void add(Vector& sums, float factor, const Vector& row) {
        sums = __builtin_ia32_vfmaddps512_mask(factor - Vector{}, row, sums, -1, 4);
    }
};

struct Avx2Floats {
    typedef float Vector __attribute__((vector_size(32), aligned(4), may_alias));
    static constexpr size_t kRows = 4;
    __attribute__((target("avx2,fma"))) static void add(Vector& sums, float factor, const Vector& row) {
        sums = __builtin_ia32_vfmaddps256(factor - Vector{}, row, sums);
    }
};

struct Avx2Integers {
    typedef uint32_t Vector __attribute__((vector_size(32), aligned(4), may_alias));
    static constexpr size_t kRows = 4;
    __attribute__((target("avx2"))) static void add(Vector& sums, uint32_t factor, const Vector& row) {
        sums += factor * row;
    }
};

template <class Unit, size_t rows, class T>
__attribute__((always_inline)) inline void multiplyTile(T* c, const T* a, const T* b, size_t n, size_t k) {
    using Vector = typename Unit::Vector;
    constexpr size_t lanes = sizeof(Vector) / sizeof(T), width = kStrip / lanes;
    Vector sums[rows * width];
#pragma GCC unroll 8
    for (size_t i = 0; i < rows * width; ++i) {
        __builtin_memcpy(&sums[i], c + i / width * n + i % width * lanes, sizeof(Vector));
    }
    for (size_t term = 0; term < k; ++term) {
#pragma GCC unroll 8
        for (size_t i = 0; i < rows * width; ++i) {
            Vector row;
            __builtin_memcpy(&row, b + term * n + i % width * lanes, sizeof row);
            Unit::add(sums[i], a[i / width * k + term], row);
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < rows * width; ++i) {
        __builtin_memcpy(c + i / width * n + i % width * lanes, &sums[i], sizeof(Vector));
    }
}

template <class Unit, class T>
__attribute__((always_inline)) inline void multiply(T* c, const T* a, const T* b, size_t m, size_t n, size_t k) {
    size_t column = 0;
    for (; column + kStrip <= n; column += kStrip) {
        size_t row = 0;
        for (; row + Unit::kRows <= m; row += Unit::kRows) {
            multiplyTile<Unit, Unit::kRows>(c + row * n + column, a + row * k, b + column, n, k);
        }
        for (; row < m; ++row) {
            multiplyTile<Unit, 1>(c + row * n + column, a + row * k, b + column, n, k);
        }
    }
    cube::routine::multiplyColumns(c, a, b, m, n, k, column);
}

// g++ keeps the sums in registers only from -O2.
#ifdef __clang__
#define ASCBUILD_COMPILED_FOR(features) __attribute__((target(features), flatten))
#else
#define ASCBUILD_COMPILED_FOR(features) __attribute__((target(features), flatten, optimize("O2")))
#endif
#define ASCBUILD_PRODUCT(name, features, Unit, T)                                                                  \
    ASCBUILD_COMPILED_FOR(features) inline void name(T* c, const T* a, const T* b, size_t m, size_t n, size_t k) { \
        multiply<Unit>(c, a, b, m, n, k);                                                                          \
        __builtin_ia32_vzeroupper();                                                                               \
    }
ASCBUILD_PRODUCT(floatsByAvx512, "avx512f,fma", Avx512Floats, float)
ASCBUILD_PRODUCT(floatsByAvx2, "avx2,fma", Avx2Floats, float)
ASCBUILD_PRODUCT(integersByAvx2, "avx2", Avx2Integers, int32_t)
#undef ASCBUILD_PRODUCT
#undef ASCBUILD_COMPILED_FOR
#endif

inline Product<float> ofFloats() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return __builtin_cpu_supports("avx512f") ? floatsByAvx512 : floatsByAvx2;
    }
#endif
    return cube::routine::multiplyFloats;
}

inline Product<int32_t> ofIntegers() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) {
        return integersByAvx2;
    }
#endif
    return cube::routine::multiplyIntegers;
}

}  // namespace ascbuild::sim::products
