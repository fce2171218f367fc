// Std::tuple, and the scalar functions of the API's standard library.
#pragma once

#include <ascbuild/kernel/classic/type_traits.h>
#include <ascbuild/kernel/instructions.h>

namespace ascbuild::classic {

template <class T>
ASCBUILD_NATIVE(checks_only)
T radicand(T value, Site site) {
    ASCBUILD_CONSTRAINTS(Std_sqrt, value)
    return value;
}

}  // namespace ascbuild::classic

namespace AscendC::Std {

template <class... Elements>
class tuple {};

template <class First, class... Rest>
class tuple<First, Rest...> {
public:
    constexpr tuple() : first(), rest() { checkElements(); }
    constexpr tuple(const First& first, const Rest&... rest) : first(first), rest(rest...) { checkElements(); }

    template <class... Others>
    constexpr tuple& operator=(const tuple<Others...>& other) {
        static_assert(sizeof...(Others) == 1 + sizeof...(Rest), "the two tuples differ in length");
        first = other.first;
        rest = other.rest;
        return *this;
    }

    First first;
    tuple<Rest...> rest;

private:
    // A tuple that only lists types is free of these.
    static constexpr void checkElements() { ASCBUILD_CONSTRAINTS(Std_tuple, any) }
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
constexpr T&& forward(remove_reference_t<T>& value) {
    return static_cast<T&&>(value);
}

template <class T>
T abs(T value) {
    ASCBUILD_CONSTRAINTS(Std_abs, any)
    return ascbuild::instruction::Abs{}(value);
}

template <class T>
T sqrt(T value, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(Std_sqrt, any)
    if constexpr (is_same_v<T, float>) {
        return __builtin_sqrtf(ascbuild::classic::radicand(value, site));
    } else {
        // A long double holds every int64_t exactly.
        return __builtin_sqrtl(ascbuild::classic::radicand(value, site));
    }
}

}  // namespace AscendC::Std
