// A subclass of a built-in reduction is not that reduction. What ReduceSch would not call, it refuses.
#pragma once

#include <ascbuild/dag/reduce_operators.h>

namespace ascbuild::dag {

// A name is ambiguous in a class with two bases that both have it, be it a template, overloaded or private.
#define ASCBUILD_DETECT(Name)                      \
    struct With##Name {                            \
        int Name;                                  \
    };                                             \
    template <class Op>                            \
    struct Probe##Name : Op, With##Name {};        \
    template <class Op, class = int With##Name::*> \
    inline constexpr bool has##Name = true;        \
    template <class Op>                            \
    inline constexpr bool has##Name<Op, decltype(&Probe##Name<Op>::Name)> = false;
ASCBUILD_DETECT(Init)
ASCBUILD_DETECT(InitTiling)
ASCBUILD_DETECT(Process)
ASCBUILD_DETECT(CopyIn)
ASCBUILD_DETECT(CopyOut)
ASCBUILD_DETECT(ComputeBatchInvariant)
#undef ASCBUILD_DETECT

// For use in decltype.
template <class T>
T& any();

// The toolkit's ReduceSch never detects a CopyIn whose first template parameter is the input's number, and loads the
// tile itself, as we do. With more inputs than one, such a CopyIn is there to broadcast, so we still refuse it.
template <class Op, class T, class = void>
inline constexpr bool hasNumberedCopyIn = false;
template <class Op, class T>
inline constexpr bool
    hasNumberedCopyIn<Op, T,
                      decltype(void(any<Op>().template CopyIn<0, Vec::__reducePattern::AR, T>(
                          any<AscendC::LocalTensor<T>>(), any<AscendC::GlobalTensor<T>>(), any<int>())))> = true;

template <class Member>
inline constexpr bool isBuiltIn = false;
template <class Signature, class T, class Combine>
inline constexpr bool isBuiltIn<Signature Reduction<T, Combine>::*> = true;

template <class Op, class T, uint32_t inputs>
constexpr bool checkOverrides() {
    static_assert(!hasInit<Op> && !hasInitTiling<Op> && !hasProcess<Op>,
                  "ascbuild does not implement Init, InitTiling and Process in a reduce operator");
    static_assert(!hasCopyIn<Op> || (inputs == 1 && hasNumberedCopyIn<Op, T>),
                  "ascbuild does not implement CopyIn in a reduce operator");
    static_assert(!hasCopyOut<Op>, "ascbuild does not implement CopyOut in a reduce operator");
    static_assert(!hasComputeBatchInvariant<Op>,
                  "ascbuild does not implement ComputeBatchInvariant in a reduce operator");
    using PadValue = decltype(&Op::template PadValue<Vec::__reducePattern::AR, T, Vec::Shape<2>, Vec::PaddingParam>);
    static_assert(!isBuiltIn<PadValue> || isBuiltIn<decltype(&Op::template GetPaddingValue<T>)>,
                  "ascbuild does not implement GetPaddingValue in a reduce operator with no PadValue to call it");
    return true;
}

}  // namespace ascbuild::dag
