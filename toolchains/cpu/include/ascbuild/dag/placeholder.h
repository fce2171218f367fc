// The leaves of a DAG: inputs, outputs, scalars set at run time, and constants.
#pragma once

#include <ascbuild/dag/target.h>

namespace ascbuild::dag {

// What an argument of Bind is.
enum class Role { Input, Output, Variable, Constant, Node };

}  // namespace ascbuild::dag

#define ASCBUILD_PASTE(left, right) left##right
#define ASCBUILD_NUMBERED(name, number) ASCBUILD_PASTE(name, number)
// A type of its own, because C++17 takes no float as a template argument.
#define MAKE_CONST(Type, number)                                                  \
    struct ASCBUILD_KNOWN(constant) ASCBUILD_NUMBERED(DagConstant, __COUNTER__) { \
        static constexpr auto role = ::ascbuild::dag::Role::Constant;             \
        static constexpr Type value = number;                                     \
    }

namespace Ops::Base {

// The dtype of a tensor that holds eight elements in each byte.
struct uint1_t {};

namespace Placeholder {

enum HolderScope { GM, VECTOR };

template <HolderScope scope = GM, int isScalar = 0>
struct InAttr {
    static constexpr HolderScope Scope = scope;
    static constexpr int IsScalar = isScalar;
};
template <int isScalar = 0>
struct ScalarAttr : InAttr<GM, isScalar> {};
template <HolderScope scope = GM>
struct ScopeAttr : InAttr<scope> {};

// An input, unless a derived class says otherwise. Operators derive their own to have more than twelve.
template <class T, class Attribute = void, int position = 0>
struct Holder {
    static constexpr auto role = ascbuild::dag::Role::Input;
    using DType = T;
    using Attr = Attribute;
    static constexpr int Pos = position;
};

template <class Argument>
struct IsInHolder {
    static constexpr bool Value = Argument::role == ascbuild::dag::Role::Input;
};

#define ASCBUILD_INPUT(position)              \
    template <class T, class Attr = InAttr<>> \
    struct In##position : Holder<T, Attr, position> {};
#define ASCBUILD_INPUT_AND_OUTPUT(position)                       \
    ASCBUILD_INPUT(position)                                      \
    template <class T, class Attr = void, class Parent = void>    \
    struct Out##position : Holder<T, Attr, position> {            \
        static constexpr auto role = ascbuild::dag::Role::Output; \
    };
ASCBUILD_INPUT_AND_OUTPUT(0)
ASCBUILD_INPUT_AND_OUTPUT(1)
ASCBUILD_INPUT_AND_OUTPUT(2)
ASCBUILD_INPUT_AND_OUTPUT(3)
ASCBUILD_INPUT_AND_OUTPUT(4)
ASCBUILD_INPUT_AND_OUTPUT(5)
ASCBUILD_INPUT_AND_OUTPUT(6)
ASCBUILD_INPUT_AND_OUTPUT(7)
ASCBUILD_INPUT_AND_OUTPUT(8)
ASCBUILD_INPUT_AND_OUTPUT(9)
ASCBUILD_INPUT(10)
ASCBUILD_INPUT(11)
#undef ASCBUILD_INPUT_AND_OUTPUT
#undef ASCBUILD_INPUT

template <class T, int position, class Attr = void>
struct Var : Holder<T, Attr, position> {
    static constexpr auto role = ascbuild::dag::Role::Variable;
};

}  // namespace Placeholder
}  // namespace Ops::Base
