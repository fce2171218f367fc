// A shape and its strides, as tuples that may nest.
#pragma once

#include <ascbuild/kernel/classic/tuple.h>

namespace AscendC {

template <class... Sizes>
using Shape = Std::tuple<Sizes...>;
template <class... Steps>
using Stride = Std::tuple<Steps...>;
template <class... Places>
using Coord = Std::tuple<Places...>;

template <class... Sizes>
constexpr Shape<Sizes...> MakeShape(const Sizes&... sizes) {
    return {sizes...};
}

template <class... Steps>
constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
    return {steps...};
}

template <class... Places>
constexpr Coord<Places...> MakeCoord(const Places&... places) {
    return {places...};
}

}  // namespace AscendC

namespace ascbuild::math {

template <class Sizes>
constexpr uint32_t productOf(const Sizes& shape) {
    if constexpr (isSame<Sizes, AscendC::Shape<>>) {
        return 1;
    } else if constexpr (AscendC::Std::is_tuple<Sizes>::value) {
        return math::productOf(shape.first) * math::productOf(shape.rest);
    } else {
        return shape;
    }
}

}  // namespace ascbuild::math

namespace AscendC {

// A number in the place of several coordinates counts through them, the first fastest.
template <class Coordinates, class Sizes, class Steps>
constexpr uint32_t Crd2Idx(const Coordinates& place, const Sizes& shape, const Steps& stride) {
    if constexpr (!Std::is_tuple<Sizes>::value) {
        return place * stride;
    } else if constexpr (Std::tuple_size_v<Sizes> == 0) {
        return 0;
    } else if constexpr (Std::is_tuple<Coordinates>::value) {
        return AscendC::Crd2Idx(place.first, shape.first, stride.first) +
               AscendC::Crd2Idx(place.rest, shape.rest, stride.rest);
    } else if constexpr (Std::tuple_size_v<Sizes> == 1) {
        return AscendC::Crd2Idx(place, shape.first, stride.first);
    } else {
        const uint32_t size = ascbuild::math::productOf(shape.first);
        return AscendC::Crd2Idx(place % size, shape.first, stride.first) +
               AscendC::Crd2Idx(place / size, shape.rest, stride.rest);
    }
}

template <class Sizes, class Steps>
struct Layout {
    constexpr Layout(const Sizes& shape = {}, const Steps& stride = {}) : shape_(shape), stride_(stride) {}

    constexpr Layout layout() const { return *this; }
    constexpr const Sizes& GetShape() const { return shape_; }
    constexpr const Steps& GetStride() const { return stride_; }

    template <class Coordinates>
    constexpr uint32_t operator()(const Coordinates& place) const {
        return AscendC::Crd2Idx(place, shape_, stride_);
    }

private:
    Sizes shape_;
    Steps stride_;
};

template <class Sizes, class Steps>
constexpr Layout<Sizes, Steps> MakeLayout(const Sizes& shape, const Steps& stride) {
    return {shape, stride};
}

template <class T>
struct is_layout : Std::false_type {};
template <class Sizes, class Steps>
struct is_layout<Layout<Sizes, Steps>> : Std::true_type {};
template <class T>
inline constexpr bool is_layout_v = is_layout<T>::value;

}  // namespace AscendC
