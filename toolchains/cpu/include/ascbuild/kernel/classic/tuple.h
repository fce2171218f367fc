// Std::tuple, and the scalar functions of the API's standard library.
#pragma once

#include <ascbuild/kernel/classic/type_traits.h>
#include <ascbuild/kernel/instructions.h>

namespace AscendC::Std {

template <class... Elements>
class tuple {};

template <class First, class... Rest>
class tuple<First, Rest...> {
public:
    constexpr tuple() : first(), rest() {}
    constexpr tuple(const First& first, const Rest&... rest) : first(first), rest(rest...) {}

    template <class... Others>
    constexpr tuple& operator=(const tuple<Others...>& other) {
        static_assert(sizeof...(Others) == 1 + sizeof...(Rest), "the two tuples differ in length");
        first = other.first;
        rest = other.rest;
        return *this;
    }

    First first;
    tuple<Rest...> rest;
};

template <class T>
struct tuple_size;
template <class... Elements>
struct tuple_size<tuple<Elements...>> : Int<sizeof...(Elements)> {};
template <class T>
struct tuple_size<const T> : tuple_size<T> {};
template <class T>
inline constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, class T>
struct tuple_element;
template <size_t index, class First, class... Rest>
struct tuple_element<index, tuple<First, Rest...>> : tuple_element<index - 1, tuple<Rest...>> {};
template <class First, class... Rest>
struct tuple_element<0, tuple<First, Rest...>> {
    using type = First;
};

template <class T>
struct is_tuple : false_type {};
template <class... Elements>
struct is_tuple<tuple<Elements...>> : true_type {};
template <class T>
inline constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

template <class...>
inline constexpr bool always_false_v = false;

template <size_t index, class Tuple, ascbuild::EnableIf<is_tuple_v<Tuple>> = 0>
constexpr auto& get(Tuple&& values) {
    if constexpr (index == 0) {
        return values.first;
    } else {
        return Std::get<index - 1>(values.rest);
    }
}

template <class... Elements>
constexpr tuple<Elements...> make_tuple(Elements... values) {
    return {values...};
}

template <class... Elements>
constexpr tuple<Elements&...> tie(Elements&... variables) {
    return {variables...};
}

template <class T>
T abs(T value) {
    return ascbuild::instruction::Abs{}(value);
}

template <class T>
T sqrt(T value) {
    static_assert(is_one_of_v<T, float, int64_t>, "Std::sqrt takes float or int64_t");
    if constexpr (is_same_v<T, float>) {
        return __builtin_sqrtf(value);
    } else {
        // A long double holds every int64_t exactly.
        return __builtin_sqrtl(ascbuild::larger(value, 0));
    }
}

}  // namespace AscendC::Std
