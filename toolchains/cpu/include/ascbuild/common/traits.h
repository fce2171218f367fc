// The few type traits that our headers need. They avoid the standard library so that libclang reads them unaided.
#pragma once

#include <ascbuild/common/markers.h>

typedef __INT8_TYPE__ int8_t;
typedef __INT16_TYPE__ int16_t;
typedef __INT32_TYPE__ int32_t;
typedef __INT64_TYPE__ int64_t;
typedef __UINT8_TYPE__ uint8_t;
typedef __UINT16_TYPE__ uint16_t;
typedef __UINT32_TYPE__ uint32_t;
typedef __UINT64_TYPE__ uint64_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef __SIZE_TYPE__ size_t;

namespace ascbuild {

template <class A, class B>
inline constexpr bool isSame = false;
template <class A>
inline constexpr bool isSame<A, A> = true;

template <class T, class... Choices>
inline constexpr bool isOneOf = (isSame<T, Choices> || ...);

// For a static_assert that should fire only when its template is instantiated.
template <class...>
inline constexpr bool never = false;

template <bool condition, class IfTrue, class IfFalse>
struct Choice {
    using type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct Choice<false, IfTrue, IfFalse> {
    using type = IfFalse;
};
template <bool condition, class IfTrue, class IfFalse>
using Conditional = typename Choice<condition, IfTrue, IfFalse>::type;

template <bool condition, class T>
struct Enabled {};
template <class T>
struct Enabled<true, T> {
    using type = T;
};
template <bool condition, class T = int>
using EnableIf = typename Enabled<condition, T>::type;

// Keeps a parameter out of template argument deduction.
template <class T>
using NoDeduce = EnableIf<true, T>;

template <class T>
inline constexpr bool isSignedInteger = isOneOf<T, signed char, short, int, long, long long>;
template <class T>
inline constexpr bool isUnsignedInteger =
    isOneOf<T, unsigned char, unsigned short, unsigned int, unsigned long, unsigned long long>;
template <class T>
inline constexpr bool isInteger = isSignedInteger<T> || isUnsignedInteger<T> || isOneOf<T, bool, char>;

template <size_t bytes>
using Unsigned =
    Conditional<bytes == 1, uint8_t, Conditional<bytes == 2, uint16_t, Conditional<bytes == 4, uint32_t, uint64_t>>>;

template <class To, class From>
constexpr To bitCast(const From& value) {
    return __builtin_bit_cast(To, value);
}

template <class T>
constexpr T smaller(T a, NoDeduce<T> b) {
    return b < a ? b : a;
}

template <class T>
constexpr T larger(T a, NoDeduce<T> b) {
    return a < b ? b : a;
}

template <class T>
constexpr T divideUp(T value, NoDeduce<T> step) {
    return (value + step - 1) / step;
}

template <class T>
constexpr T alignUp(T value, NoDeduce<T> step) {
    return divideUp(value, step) * step;
}

}  // namespace ascbuild
