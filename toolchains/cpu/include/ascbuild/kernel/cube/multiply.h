// The arithmetic of a matrix product, on dense row-major matrices. Each element takes its terms in the order of k, with
// one rounding for each, so the result has the same bits whatever instructions compute it.
#pragma once

#include <ascbuild/kernel/routines.h>

namespace ascbuild::cube {

namespace routine {

inline float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline int32_t fused(int32_t a, int32_t b, int32_t c) { return static_cast<uint32_t>(a) * b + c; }

// Only the columns from `first` on.
template <class T>
void multiplyColumns(T* c, const T* a, const T* b, size_t m, size_t n, size_t k, size_t first) {
    for (size_t row = 0; row < m && first < n; ++row) {
        for (size_t term = 0; term < k; ++term) {
            for (size_t column = first; column < n; ++column) {
                c[row * n + column] = fused(a[row * k + term], b[term * n + column], c[row * n + column]);
            }
        }
    }
}

inline void multiplyFloats(float* c, const float* a, const float* b, size_t m, size_t n, size_t k) {
    multiplyColumns(c, a, b, m, n, k, 0);
}

inline void multiplyIntegers(int32_t* c, const int32_t* a, const int32_t* b, size_t m, size_t n, size_t k) {
    multiplyColumns(c, a, b, m, n, k, 0);
}

}  // namespace routine

// c[m][n] += a[m][k] b[k][n]. It is fastest where n is a multiple of 16. The translator knows a kernel with
// cube cores by these two symbols.
[[gnu::noinline]] inline void multiplyAdd(float* c, const float* a, const float* b, size_t m, size_t n, size_t k) {
    ASCBUILD_ROUTINE(multiplyFloats)(c, a, b, m, n, k);
}

// The factors have at most 8 bits. The sums saturate, which the fast routine need not do while none is near a limit.
[[gnu::noinline]] inline void multiplyAdd(int32_t* c, const int32_t* a, const int32_t* b, size_t m, size_t n,
                                          size_t k) {
    constexpr int64_t most = __INT32_MAX__, least = -most - 1;
    const int64_t safe = most - static_cast<int64_t>(k << 16);
    bool isNearLimit = false;
    for (size_t i = 0; i < m * n; ++i) {
        isNearLimit |= c[i] > safe || c[i] < -safe;
    }
    if (!isNearLimit) {
        return ASCBUILD_ROUTINE(multiplyIntegers)(c, a, b, m, n, k);
    }
    for (size_t i = 0; i < m * n; ++i) {
        int64_t sum = c[i];
        for (size_t term = 0; term < k; ++term) {
            sum += a[i / n * k + term] * b[term * n + i % n];
        }
        c[i] = sum > most ? most : sum < least ? least : sum;
    }
}

}  // namespace ascbuild::cube
