// A tensor as plain numbers. The instructions work on these, so that they are not compiled for each type of layout.
#pragma once

#include <ascbuild/kernel/tensor_api/tensor.h>

namespace ascbuild::tensor_api {

// So many groups of `inner` rows or columns, a `step` of elements apart.
struct Axis {
    int64_t inner, groups, step;

    constexpr int64_t length() const { return inner * groups; }
};

// Runs of consecutive bytes.
struct Runs {
    int64_t count, bytes, step;
};

struct Matrices {
    uint8_t* start;
    uint32_t bits;
    Form form;
    Axis batch, rows, columns;
    // Of an image. The batch is the lines of the first.
    int64_t images = 1;

    int64_t bytes(int64_t elements) const { return elements * bits / 8; }
    uint8_t* at(int64_t matrix) const { return start + bytes(matrix * batch.step); }

    Matrices transposed() const { return {start, bits, tensor_api::transposed(form), batch, columns, rows, images}; }

    // Of one matrix: its rows, its strips, or its rows of fractals.
    Runs runs() const {
        if (isTransposed(form)) {
            return transposed().runs();
        }
        const Axis &outer = form == Form::Nz ? columns : rows, &other = form == Form::Nz ? rows : columns;
        return {outer.groups, bytes(outer.inner * other.length()), bytes(outer.step)};
    }
};

template <class Tensor>
using PatternOf = Te::GetLayoutPattern<typename Tensor::layoutType>;

template <class Tensor>
constexpr Form formOf() {
    static_assert(!isSame<PatternOf<Tensor>, Std::ignore_t>,
                  "the type of this layout shows no pattern; make it with MakeFrameLayout or MakePatternLayout");
    return PatternOf<Tensor>::kForm;
}

template <size_t... path, class Layout>
constexpr Axis axisOf(const Layout& layout) {
    const auto shape = Te::GetShape<path...>(layout);
    const auto stride = Te::GetStride<path...>(layout);
    if constexpr (Std::is_tuple_v<decltype(shape)>) {
        return {static_cast<int64_t>(shape.first), static_cast<int64_t>(Te::Get<1>(shape)),
                static_cast<int64_t>(Te::Get<1>(stride))};
    } else {
        return {1, static_cast<int64_t>(shape), static_cast<int64_t>(stride)};
    }
}

template <class Tensor>
uint8_t* firstByteOf(const Tensor& tensor) {
    return reinterpret_cast<uint8_t*>(const_cast<typename Tensor::valueType*>(tensor.Data().Get()));
}

template <class Tensor>
Matrices matricesOf(const Tensor& tensor) {
    using Pattern = PatternOf<Tensor>;
    constexpr uint32_t bits = cube::kBits<typename Tensor::valueType>;
    constexpr Form form = formOf<Tensor>();
    const auto& layout = tensor.Layout();
    if constexpr (Pattern::kIsImage) {
        Axis channels = axisOf<Pattern::kChannels>(layout);
        if constexpr (form == Form::Nz) {
            channels.inner = Te::GetShape<4>(layout);
        }
        return {firstByteOf(tensor),
                bits,
                form,
                axisOf<Pattern::kHeight>(layout),
                axisOf<Pattern::kHeight + 1>(layout),
                channels,
                axisOf<0>(layout).groups};
    } else if constexpr (isBatched<decltype(layout.Shape())>) {
        return {firstByteOf(tensor), bits, form, axisOf<0>(layout), axisOf<1, 0>(layout), axisOf<1, 1>(layout)};
    } else {
        return {firstByteOf(tensor), bits, form, {1, 1, 0}, axisOf<0>(layout), axisOf<1>(layout)};
    }
}

}  // namespace ascbuild::tensor_api
