// Integer rounding for tiling. Dividing by 0 gives the dividend, and aligning to 0 gives 0.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace Ops::Base {

template <typename T>
std::enable_if_t<std::is_integral_v<T>, T> FloorDiv(T value, T divisor) {
    return divisor ? value / divisor : value;
}

template <typename T>
std::enable_if_t<std::is_arithmetic_v<T>, T> CeilDiv(T value, T divisor) {
    if (!divisor) {
        return value;
    }
    const bool truncatedDownwards = value % divisor != 0 && (value > 0) == (divisor > 0);
    return value / divisor + truncatedDownwards;
}

template <typename T>
std::enable_if_t<std::is_integral_v<T>, T> FloorAlign(T value, T alignment) {
    return alignment ? value - value % alignment : 0;
}

// Saturates.
template <typename T>
std::enable_if_t<std::is_integral_v<T>, T> CeilAlign(T value, T alignment) {
    T aligned;
    return __builtin_mul_overflow(CeilDiv(value, alignment), alignment, &aligned) ? std::numeric_limits<T>::max()
                                                                                  : aligned;
}

template <typename T>
std::enable_if_t<std::is_floating_point_v<T>, bool> IsFloatEqual(T a, T b) {
    return a == b || std::abs(a - b) <= std::numeric_limits<T>::epsilon();
}

// The largest power of two that is at most `value`, and at least 1.
inline uint64_t LastPow2(uint64_t value) { return uint64_t{1} << (63 - __builtin_clzll(value | 1)); }

}  // namespace Ops::Base
