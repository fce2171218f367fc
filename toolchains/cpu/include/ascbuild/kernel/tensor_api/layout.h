// A layout: a nested shape, and for each of its lengths a stride in elements.
#pragma once

#include <ascbuild/kernel/tensor_api/integers.h>

namespace AscendC::Te {

using Std::Int;
#define ASCBUILD_CONSTANTS(a, b, c) \
    using _##a = Int<a>;            \
    using _##b = Int<b>;            \
    using _##c = Int<c>;
ASCBUILD_CONSTANTS(0, 1, 2)
ASCBUILD_CONSTANTS(3, 4, 5)
ASCBUILD_CONSTANTS(6, 7, 8)
ASCBUILD_CONSTANTS(9, 10, 16)
ASCBUILD_CONSTANTS(24, 32, 64)
ASCBUILD_CONSTANTS(128, 256, 512)
ASCBUILD_CONSTANTS(1024, 2048, 4096)
#undef ASCBUILD_CONSTANTS

#define ASCBUILD_TUPLE(Name)                                     \
    template <class... Parts>                                    \
    using Name = Std::tuple<Parts...>;                           \
    template <class... Parts>                                    \
    constexpr Name<Parts...> Make##Name(const Parts&... parts) { \
        return {parts...};                                       \
    }
ASCBUILD_TUPLE(Shape)
ASCBUILD_TUPLE(Stride)
ASCBUILD_TUPLE(Coord)
ASCBUILD_TUPLE(Tile)
#undef ASCBUILD_TUPLE

template <class T>
inline constexpr size_t NestingDepthV = ascbuild::tensor_api::kLeaves<Std::remove_cvref_t<T>>;

template <size_t... path, class Tuple, ascbuild::EnableIf<Std::is_tuple_v<Tuple>> = 0>
constexpr auto Get(Tuple&& tuple) {
    return ascbuild::tensor_api::partOf<path...>(tuple);
}

// One number for a nested length runs through the first of its parts fastest.
template <class Where, class Lengths, class Strides>
constexpr auto Crd2Idx(const Where& where, const Lengths& lengths, const Strides& strides) {
    using namespace ascbuild::tensor_api;
    if constexpr (Std::is_tuple_v<Where>) {
        static_assert(Std::is_tuple_v<Lengths> && kRank<Where> == kRank<Lengths>,
                      "a coordinate needs one part for each part of the shape");
        return withIndices<Where>([&](auto... axis) {
            return (Te::Crd2Idx(Get<axis.value>(where), Get<axis.value>(lengths), Get<axis.value>(strides)) + ...);
        });
    } else if constexpr (!Std::is_tuple_v<Lengths>) {
        return where * strides;
    } else if constexpr (kRank<Lengths> == 1) {
        return Te::Crd2Idx(where, lengths.first, strides.first);
    } else {
        const auto period = elementsOf(lengths.first);
        return Te::Crd2Idx(where % period, lengths.first, strides.first) +
               Te::Crd2Idx(where / period, lengths.rest, strides.rest);
    }
}

// `Info` is a tuple of a pattern and a trait, if the layout was made with them.
template <class Lengths, class Strides, class Info = Std::ignore_t>
class Layout {
public:
    static constexpr size_t depth = NestingDepthV<Lengths>, rank = Std::tuple_size_v<Lengths>;

    constexpr Layout(const Lengths& shape = {}, const Strides& stride = {}) : parts_(shape, stride) {
        static_assert(ascbuild::tensor_api::areNestedAlike<Lengths, Strides>,
                      "a shape and its strides must be nested alike");
    }

    constexpr const Layout& layout() const { return *this; }

    template <size_t... path>
    constexpr auto Get() const {
        return Te::Get<path...>(parts_);
    }
    template <size_t... path>
    constexpr auto Shape() const {
        return Get<0, path...>();
    }
    template <size_t... path>
    constexpr auto Stride() const {
        return Get<1, path...>();
    }
    template <size_t... path>
    constexpr auto Rank() const {
        return Int<ascbuild::tensor_api::kRank<decltype(Shape<path...>())>>{};
    }
    template <size_t... path>
    constexpr auto Size() const {
        return ascbuild::tensor_api::elementsOf(Shape<path...>());
    }
    template <size_t... path>
    constexpr auto Capacity() const {
        using namespace ascbuild::tensor_api;
        return fold(Shape<path...>(), Stride<path...>(), kProduct, kGreatest);
    }

    template <class Where>
    constexpr auto operator()(const Where& where) const {
        return Te::Crd2Idx(where, Shape(), Stride());
    }

private:
    Std::tuple<Lengths, Strides> parts_;
};

template <class T>
struct IsLayout : Std::false_type {};
template <class... Parts>
struct IsLayout<Layout<Parts...>> : Std::true_type {};
template <class T>
inline constexpr bool IsLayoutV = IsLayout<Std::remove_cvref_t<T>>::value;

template <class Lengths, class Strides>
constexpr Layout<Lengths, Strides> MakeLayout(const Lengths& shape, const Strides& stride) {
    return {shape, stride};
}

template <class Pattern, class Trait, class Lengths, class Strides>
constexpr Layout<Lengths, Strides, Std::tuple<Pattern, Trait>> MakePatternLayout(const Lengths& shape,
                                                                                 const Strides& stride) {
    return {shape, stride};
}

}  // namespace AscendC::Te

namespace ascbuild::tensor_api {

namespace Te = AscendC::Te;

// The elements in the parts of a shape from `first` up to `end`.
template <size_t first, size_t end, class Lengths>
constexpr auto elementsBetween(const Lengths& shape) {
    if constexpr (first == end) {
        return Int<1>{};
    } else {
        return Te::Get<first>(shape) * elementsBetween<first + 1, end>(shape);
    }
}

// A flat shape is dense row by row. One of nested rows and columns is dense level by level, and in each by column.
template <class Lengths>
constexpr auto denseStrides(const Lengths& shape) {
    if constexpr (kLeaves<Lengths> == kRank<Lengths>) {
        return withIndices<Lengths>(
            [&](auto... axis) { return Te::MakeStride(elementsBetween<axis.value + 1, kRank<Lengths>>(shape)...); });
    } else {
        const auto rows = Te::Get<0>(shape);
        const auto columns = Te::Get<1>(shape);
        static_assert(
            kRank<Lengths> == 2 && areNestedAlike<decltype(Te::Get<0>(shape)), decltype(Te::Get<1>(shape))>,
            "only a flat shape, or rows and columns that are nested alike, has strides of its own; give them");
        return withIndices<decltype(Te::Get<0>(shape))>([&](auto... level) {
            const auto down =
                Te::MakeStride(elementsBetween<0, level.value>(rows) * elementsBetween<0, level.value>(columns)...);
            return Te::MakeStride(down, fold(down, rows, kProduct, kTuple));
        });
    }
}

}  // namespace ascbuild::tensor_api

namespace AscendC::Te {

template <class Lengths>
constexpr auto MakeLayout(const Lengths& shape) {
    return MakeLayout(shape, ascbuild::tensor_api::denseStrides(shape));
}

template <class Where, class... Parts>
constexpr auto Crd2Idx(const Where& where, const Layout<Parts...>& layout) {
    return layout(where);
}

#define ASCBUILD_OF_LAYOUT(name, ...)                     \
    template <size_t... path, class... Parts>             \
    constexpr auto name(const Layout<Parts...>& layout) { \
        return __VA_ARGS__;                               \
    }
ASCBUILD_OF_LAYOUT(GetShape, layout.template Shape<path...>())
ASCBUILD_OF_LAYOUT(GetStride, layout.template Stride<path...>())
ASCBUILD_OF_LAYOUT(Rank, layout.template Rank<path...>())
ASCBUILD_OF_LAYOUT(Size, layout.template Size<path...>())
ASCBUILD_OF_LAYOUT(Capacity, layout.template Capacity<path...>())
// Here the indices are no path: each picks one part.
ASCBUILD_OF_LAYOUT(Select, MakeLayout(MakeShape(GetShape<path>(layout)...), MakeStride(GetStride<path>(layout)...)))

template <size_t... path, class... Parts>
constexpr auto Get(const Layout<Parts...>& layout) {
    if constexpr (Std::is_tuple_v<decltype(GetShape<path...>(layout))>) {
        return MakeLayout(GetShape<path...>(layout), GetStride<path...>(layout));
    } else {
        return MakeLayout(MakeShape(GetShape<path...>(layout)), MakeStride(GetStride<path...>(layout)));
    }
}

template <size_t... path, class... Parts>
constexpr auto Coshape(const Layout<Parts...>& layout) {
    using namespace ascbuild::tensor_api;
    const auto reach = [](int64_t length, int64_t stride) { return (length - 1) * (stride < 0 ? -stride : stride); };
    return fold(GetShape<path...>(layout), GetStride<path...>(layout), reach, kSum) + 1;
}
ASCBUILD_OF_LAYOUT(Cosize, Coshape<path...>(layout))
#undef ASCBUILD_OF_LAYOUT

}  // namespace AscendC::Te
