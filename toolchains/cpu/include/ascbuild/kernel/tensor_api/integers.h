// Integers that a type can hold, and nested tuples of integers of either kind.
#pragma once

#include <ascbuild/kernel/classic/tuple.h>

namespace AscendC::Std {

struct ignore_t {};

// What is computed from two constants is a constant. Otherwise they convert to size_t.
#define ASCBUILD_OF_CONSTANTS(name, ...)                \
    template <size_t a, size_t b>                       \
    constexpr Int<(__VA_ARGS__)> name(Int<a>, Int<b>) { \
        return {};                                      \
    }
ASCBUILD_OF_CONSTANTS(operator+, a + b)
ASCBUILD_OF_CONSTANTS(operator-, a - b)
ASCBUILD_OF_CONSTANTS(operator*, a* b)
ASCBUILD_OF_CONSTANTS(operator/, a / b)
ASCBUILD_OF_CONSTANTS(operator%, a % b)
ASCBUILD_OF_CONSTANTS(min, ascbuild::smaller(a, b))
ASCBUILD_OF_CONSTANTS(max, ascbuild::larger(a, b))
#undef ASCBUILD_OF_CONSTANTS

#define ASCBUILD_OF_ONE_CONSTANT(name)          \
    template <size_t a, class T>                \
    constexpr size_t name(Int<a>, T b) {        \
        return name(a, static_cast<size_t>(b)); \
    }                                           \
    template <class T, size_t b>                \
    constexpr size_t name(T a, Int<b>) {        \
        return name(static_cast<size_t>(a), b); \
    }
ASCBUILD_OF_ONE_CONSTANT(min)
ASCBUILD_OF_ONE_CONSTANT(max)
#undef ASCBUILD_OF_ONE_CONSTANT

template <class T, class U>
constexpr auto ceil_division(const T& value, const U& step) {
    return (value + step - Int<1>{}) / step;
}

template <class T, class U>
constexpr auto ceil_align(const T& value, const U& step) {
    return ceil_division(value, step) * step;
}

}  // namespace AscendC::Std

namespace ascbuild::tensor_api {

namespace Std = AscendC::Std;
using Std::Int;

template <class T>
inline constexpr bool isConstant = false;
template <size_t value>
inline constexpr bool isConstant<Int<value>> = true;

template <class T>
inline constexpr size_t kLeaves = 1;
template <class... Parts>
inline constexpr size_t kLeaves<Std::tuple<Parts...>> = (kLeaves<Parts> + ... + 0);

// A number counts as a tuple of one.
template <class T>
inline constexpr size_t kRank = 1;
template <class... Parts>
inline constexpr size_t kRank<Std::tuple<Parts...>> = sizeof...(Parts);

template <class A, class B>
inline constexpr bool areNestedAlike = !Std::is_tuple_v<A> && !Std::is_tuple_v<B>;
template <class... A, class... B>
inline constexpr bool areNestedAlike<Std::tuple<A...>, Std::tuple<B...>> = [] {
    if constexpr (sizeof...(A) == sizeof...(B)) {
        return (areNestedAlike<A, B> && ...);
    }
    return false;
}();

// The part that a path of indices leads to.
template <class T>
constexpr T& partOf(T& whole) {
    return whole;
}
template <size_t first, size_t... rest, class T>
constexpr auto& partOf(T& whole) {
    return partOf<rest...>(Std::get<first>(whole));
}

template <class Join, size_t... index>
constexpr auto joinIndices(Join join, Std::index_sequence<index...>) {
    return join(Int<index>{}...);
}

// Calls `join` with a constant for each part of the tuple.
template <class Tuple, class Join>
constexpr auto withIndices(Join join) {
    return joinIndices(join, Std::make_index_sequence<kRank<Tuple>>{});
}

// Makes something of each pair of numbers in two tuples that are nested alike, and joins those level by level.
template <class A, class B, class Leaf, class Join>
constexpr auto fold(const A& a, const B& b, Leaf leaf, Join join) {
    static_assert(areNestedAlike<A, B>, "a shape and its strides, coordinates or slice must be nested alike");
    if constexpr (Std::is_tuple_v<A>) {
        return withIndices<A>([&](auto... index) {
            return join(fold(Std::get<index.value>(a), Std::get<index.value>(b), leaf, join)...);
        });
    } else {
        return leaf(a, b);
    }
}

inline constexpr auto kSum = [](auto... terms) { return (terms + ...); };
inline constexpr auto kProduct = [](auto... factors) { return (factors * ...); };
inline constexpr auto kTuple = [](auto... parts) { return Std::make_tuple(parts...); };

inline constexpr auto kLesser = [](auto a, auto b) {
    using Common = decltype(a + b);
    if constexpr (isConstant<Common>) {
        return Std::min(a, b);
    } else {
        return smaller<Common>(a, b);
    }
};

inline constexpr auto kGreatest = [](auto... values) {
    using Common = decltype((values + ...));
    Conditional<isConstant<Common>, size_t, Common> greatest = 0;
    return ((greatest = larger(greatest, values)), ...);
};

template <class Shape>
constexpr auto elementsOf(const Shape& shape) {
    return fold(shape, shape, [](auto length, auto) { return length; }, kProduct);
}

}  // namespace ascbuild::tensor_api
