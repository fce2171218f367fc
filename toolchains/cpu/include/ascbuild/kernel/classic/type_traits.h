// The API's own small standard library.
#pragma once

#include <ascbuild/common/types.h>
#include <ascbuild/kernel/constraints/scalar.h>

namespace ascbuild::classic {

// Each is the type itself where the decorated one cannot exist, as a reference to void.
template <class T, template <class> class Decorate, class = void>
struct Decorated {
    using type = T;
};
template <class T, template <class> class Decorate>
struct Decorated<T, Decorate, Conditional<true, void, Decorate<T>>> {
    using type = Decorate<T>;
};

template <class T>
inline constexpr bool isArray = false;
template <class T, size_t count>
inline constexpr bool isArray<T[count]> = true;
template <class T>
inline constexpr bool isArray<T[]> = true;

template <class T>
T&& someValue();
template <class T>
void accept(T);
template <class From, class To, class = void>
inline constexpr bool isPassable = false;
template <class From, class To>
inline constexpr bool isPassable<From, To, decltype(classic::accept<To>(someValue<From>()))> = !isArray<To>;

template <class T, T... values>
struct Sequence {
    using value_type = T;
    static constexpr size_t size() { return sizeof...(values); }
};
template <class T, size_t count, T... values>
struct Counting : Counting<T, count - 1, count - 1, values...> {};
template <class T, T... values>
struct Counting<T, 0, values...> {
    using type = Sequence<T, values...>;
};

}  // namespace ascbuild::classic

namespace AscendC {
namespace Std {

template <class T, T constant>
struct integral_constant {
    using value_type = T;
    using type = integral_constant;
    static constexpr T value = constant;
    constexpr operator T() const { return constant; }
    constexpr T operator()() const { return constant; }
};
template <bool value>
using bool_constant = integral_constant<bool, value>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <size_t value>
using Int = integral_constant<size_t, value>;

template <bool condition, class T = void>
struct enable_if : ascbuild::Enabled<condition, T> {};
template <bool condition, class T = void>
using enable_if_t = typename enable_if<condition, T>::type;

template <bool condition, class IfTrue, class IfFalse>
struct conditional : ascbuild::Choice<condition, IfTrue, IfFalse> {};
template <bool condition, class IfTrue, class IfFalse>
using conditional_t = ascbuild::Conditional<condition, IfTrue, IfFalse>;

#define ASCBUILD_REMOVER(name, Pattern) \
    template <class T>                  \
    struct name {                       \
        using type = T;                 \
    };                                  \
    template <class T>                  \
    struct name<Pattern> {              \
        using type = T;                 \
    };                                  \
    template <class T>                  \
    using name##_t = typename name<T>::type;
ASCBUILD_REMOVER(remove_const, const T)
ASCBUILD_REMOVER(remove_volatile, volatile T)
ASCBUILD_REMOVER(remove_pointer, T*)
ASCBUILD_REMOVER(remove_reference, T&)
#undef ASCBUILD_REMOVER
template <class T>
struct remove_pointer<T* const> : remove_pointer<T*> {};
template <class T>
struct remove_pointer<T* volatile> : remove_pointer<T*> {};
template <class T>
struct remove_pointer<T* const volatile> : remove_pointer<T*> {};
template <class T>
struct remove_reference<T&&> : remove_reference<T&> {};
template <class T>
struct remove_cv : remove_const<remove_volatile_t<T>> {};
template <class T>
using remove_cv_t = typename remove_cv<T>::type;
template <class T>
struct remove_cvref : remove_cv<remove_reference_t<T>> {};
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

#define ASCBUILD_ADDER(name, ...)                                        \
    template <class T>                                                   \
    using name##_decoration = __VA_ARGS__;                               \
    template <class T>                                                   \
    struct name : ascbuild::classic::Decorated<T, name##_decoration> {}; \
    template <class T>                                                   \
    using name##_t = typename name<T>::type;
ASCBUILD_ADDER(add_const, const T)
ASCBUILD_ADDER(add_volatile, volatile T)
ASCBUILD_ADDER(add_cv, const volatile T)
ASCBUILD_ADDER(add_pointer, remove_reference_t<T>*)
ASCBUILD_ADDER(add_lvalue_reference, T&)
ASCBUILD_ADDER(add_rvalue_reference, T&&)
#undef ASCBUILD_ADDER

template <class T, T... values>
using integer_sequence = ascbuild::classic::Sequence<T, values...>;
template <size_t... indices>
using index_sequence = integer_sequence<size_t, indices...>;
template <size_t count>
using make_index_sequence = typename ascbuild::classic::Counting<size_t, count>::type;

#define ASCBUILD_PREDICATE(name, ...)              \
    template <class T>                             \
    struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T>                             \
    inline constexpr bool name##_v = name<T>::value;
ASCBUILD_PREDICATE(is_integral, ascbuild::isInteger<remove_cv_t<T>>)
ASCBUILD_PREDICATE(is_floating_point, ascbuild::isFloating<remove_cv_t<T>>)
ASCBUILD_PREDICATE(is_unsigned, ascbuild::isUnsignedInteger<remove_cv_t<T>>)
ASCBUILD_PREDICATE(is_void, ascbuild::isSame<remove_cv_t<T>, void>)
ASCBUILD_PREDICATE(is_const, !ascbuild::isSame<remove_const_t<T>, T>)
ASCBUILD_PREDICATE(is_reference, !ascbuild::isSame<remove_reference_t<T>, T>)
ASCBUILD_PREDICATE(is_pointer, !ascbuild::isSame<remove_pointer_t<remove_cv_t<T>>, remove_cv_t<T>>)
ASCBUILD_PREDICATE(is_array, ascbuild::classic::isArray<T>)
#undef ASCBUILD_PREDICATE

template <class From, class To>
inline constexpr bool is_convertible_v = ascbuild::classic::isPassable<From, To> || (is_void_v<From> && is_void_v<To>);
template <class From, class To>
struct is_convertible : bool_constant<is_convertible_v<From, To>> {};

template <class A, class B>
struct is_same : bool_constant<ascbuild::isSame<A, B>> {};
template <class A, class B>
inline constexpr bool is_same_v = ascbuild::isSame<A, B>;
template <class A, class B>
using IsSame = bool_constant<is_same_v<A, B>>;
template <class Base, class Derived>
struct is_base_of : bool_constant<__is_base_of(Base, Derived)> {};
template <class Base, class Derived>
inline constexpr bool is_base_of_v = __is_base_of(Base, Derived);
template <class T, class... Choices>
struct is_one_of : bool_constant<ascbuild::isOneOf<T, Choices...>> {};
template <class T, class... Choices>
inline constexpr bool is_one_of_v = ascbuild::isOneOf<T, Choices...>;

template <class T, class U>
constexpr T min(const T a, const U b) {
    ASCBUILD_CONSTRAINTS(Std_min, any)
    return a < b ? a : b;
}

template <class T, class U>
constexpr T max(const T a, const U b) {
    ASCBUILD_CONSTRAINTS(Std_max, any)
    return a > b ? a : b;
}

}  // namespace Std

template <class A, class B>
struct IsSameType : Std::is_same<A, B> {};

template <bool condition, class IfTrue, class IfFalse>
struct Conditional : ascbuild::Choice<condition, IfTrue, IfFalse> {};

template <class T, class... Choices>
constexpr bool SupportType() {
    return ascbuild::isOneOf<T, Choices...>;
}

template <class T, int... sizes>
constexpr bool SupportBytes() {
    return ((sizeof(T) == sizes) || ...);
}

}  // namespace AscendC
