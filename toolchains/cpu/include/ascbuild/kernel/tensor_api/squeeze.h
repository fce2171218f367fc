// Squeeze: a layout or a tensor without some axes of length one.
#pragma once

#include <ascbuild/kernel/tensor_api/tensor.h>

namespace AscendC::Te {

// In a pattern, this keeps an axis, and `_1` drops it.
struct KeepMark {};
inline constexpr KeepMark _{};

}  // namespace AscendC::Te

namespace ascbuild::tensor_api {

template <class First, class... Rest>
constexpr Std::tuple<First, Rest...> prepended(const First& first, const Std::tuple<Rest...>& rest) {
    Std::tuple<First, Rest...> all;
    all.first = first;
    all.rest = rest;
    return all;
}

// What is left of `values`, which are the shape or its strides. A length that is no constant is trusted to be one.
template <class Values, class Lengths, class Marks>
constexpr auto kept(const Values& values, const Lengths& shape, const Marks& marks) {
    if constexpr (kRank<Marks> == 0) {
        return values;
    } else {
        const auto rest = kept(values.rest, shape.rest, marks.rest);
        using Length = decltype(shape.first);
        if constexpr (Std::is_tuple_v<decltype(marks.first)>) {
            const auto inner = kept(values.first, shape.first, marks.first);
            if constexpr (kRank<Std::remove_const_t<decltype(inner)>> == 1) {
                return prepended(inner.first, rest);
            } else {
                return prepended(inner, rest);
            }
        } else if constexpr (isSame<decltype(marks.first), Int<1>> && (!isConstant<Length> || isSame<Length, Int<1>>)) {
            return rest;
        } else {
            return prepended(values.first, rest);
        }
    }
}

template <class Layout, class Marks>
constexpr auto squeezed(const Layout& layout, const Marks& marks) {
    const auto shape = kept(layout.Shape(), layout.Shape(), marks);
    const auto stride = kept(layout.Stride(), layout.Shape(), marks);
    if constexpr (kRank<Std::remove_const_t<decltype(shape)>> == 1 && Std::is_tuple_v<decltype(shape.first)>) {
        return withPatternOf<Layout>(shape.first, stride.first);
    } else {
        return withPatternOf<Layout>(shape, stride);
    }
}

template <size_t axis, size_t... dropped>
using MarkFor = Conditional<((axis == dropped) || ...), Int<1>, Te::KeepMark>;

}  // namespace ascbuild::tensor_api

namespace AscendC::Te {

template <class Marks, class T, ascbuild::EnableIf<IsLayoutV<T> || IsAttrTensorV<T>> = 0>
constexpr auto Squeeze(const T& whole, const Marks& marks) {
    using namespace ascbuild::tensor_api;
    if constexpr (IsLayoutV<T>) {
        static_assert(kRank<Marks> == T::rank, "the pattern needs one mark for each part of the shape");
        return squeezed(whole, marks);
    } else {
        return tensorOf(whole.Engine(), Te::Squeeze(whole.Layout(), marks));
    }
}

template <size_t... dropped, class T, ascbuild::EnableIf<IsLayoutV<T> || IsAttrTensorV<T>> = 0>
constexpr auto Squeeze(const T& whole) {
    using namespace ascbuild::tensor_api;
    static_assert(sizeof...(dropped) != 0 && ((dropped < T::rank) && ...), "name at least one axis of the shape");
    return Te::Squeeze(whole, withIndices<decltype(whole.Shape())>(
                                  [](auto... axis) { return MakeCoord(MarkFor<axis.value, dropped...>{}...); }));
}

}  // namespace AscendC::Te
