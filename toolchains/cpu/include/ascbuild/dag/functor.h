// The base classes by which a functor declares the dtypes of its result and operands.
// Its work is done in its constructor, which takes the result, the operands and a count of elements.
#pragma once

#include <ascbuild/dag/elems.h>
#include <ascbuild/dag/placeholder.h>

namespace Ops::Base::Vec {

template <int results, int operands, int temporaries = 0, int fixed = 0, bool advanced = false, class... Types>
struct FunBase {
    static constexpr int OutputSize = results;
    static constexpr int InputSize = operands;
    static constexpr int TempSize = temporaries;
    static constexpr int FixedSize = fixed;
    static constexpr bool IsAdvanced = advanced;
    // 0 for elementwise work, 1 for a reduction.
    static constexpr int FuncType = 0;

    using DataTypes = Elems<Types...>;
    template <int index>
    using FunRetArgType = typename DataTypes::template At<index>;
    template <int index>
    using FunInArgType = typename DataTypes::template At<results + index>;
};

template <class R, class A, int temporaries = 0, int fixed = 0, bool advanced = false>
struct ElemwiseUnaryOP : FunBase<1, 1, temporaries, fixed, advanced, R, A> {};

template <class R, class A, class B, int temporaries = 0, int fixed = 0, bool advanced = false>
struct ElemwiseBinaryOP : FunBase<1, 2, temporaries, fixed, advanced, R, A, B> {};

template <class R, class A, class B, class C, int temporaries = 0, int fixed = 0, bool advanced = false>
struct ElemwiseTernaryOP : FunBase<1, 3, temporaries, fixed, advanced, R, A, B, C> {};

template <class R, class A, class B, class C, class D, int temporaries = 0, int fixed = 0, bool advanced = false>
struct ElemwiseQuaternaryOP : FunBase<1, 4, temporaries, fixed, advanced, R, A, B, C, D> {};

template <class R, class A, class B, class C, class D, class E, int temporaries = 0, int fixed = 0,
          bool advanced = false>
struct ElemwiseQuinaryOP : FunBase<1, 5, temporaries, fixed, advanced, R, A, B, C, D, E> {};

template <class R, class A, class B, class C, class D, class E, class F, int temporaries = 0, int fixed = 0,
          bool advanced = false>
struct Elemwise6OP : FunBase<1, 6, temporaries, fixed, advanced, R, A, B, C, D, E, F> {};

template <class R, class A, class B, class C, class D, class E, class F, class G, int temporaries = 0, int fixed = 0,
          bool advanced = false>
struct Elemwise7OP : FunBase<1, 7, temporaries, fixed, advanced, R, A, B, C, D, E, F, G> {};

template <class R, class A, class B, class C, class D, class E, class F, class G, class H, int temporaries = 0,
          int fixed = 0, bool advanced = false>
struct Elemwise8OP : FunBase<1, 8, temporaries, fixed, advanced, R, A, B, C, D, E, F, G, H> {};

template <class R, class A, class B, class C, class D, class E, class F, class G, class H, class I, int temporaries = 0,
          int fixed = 0, bool advanced = false>
struct Elemwise9OP : FunBase<1, 9, temporaries, fixed, advanced, R, A, B, C, D, E, F, G, H, I> {};

template <class R, class A, class B, class C, class D, class E, class F, class G, class H, class I, class J,
          int temporaries = 0, int fixed = 0, bool advanced = false>
struct Elemwise10OP : FunBase<1, 10, temporaries, fixed, advanced, R, A, B, C, D, E, F, G, H, I, J> {};

template <class R, class A, class B, class C, class D, class E, class F, class G, class H, class I, class J, class K,
          int temporaries = 0, int fixed = 0, bool advanced = false>
struct Elemwise11OP : FunBase<1, 11, temporaries, fixed, advanced, R, A, B, C, D, E, F, G, H, I, J, K> {};

template <class T>
struct ReduceOp : ElemwiseUnaryOP<T, T> {
    static constexpr int FuncType = 1;
};

}  // namespace Ops::Base::Vec
