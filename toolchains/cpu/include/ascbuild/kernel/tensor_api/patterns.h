// The standard layouts: how each is made, and how one is recognised by the constants in its type.
#pragma once

#include <ascbuild/kernel/cube/operands.h>
#include <ascbuild/kernel/tensor_api/layout.h>

namespace ascbuild::tensor_api {

// How a matrix lies. Each odd one is the transpose of the one before it. Scales lie in pairs along K.
enum class Form : uint8_t { Nd, Dn, Nz, Zn, Zz, Nn, ScalesByRow, ScalesByColumn, PairsByColumn, PairsByRow };

constexpr Form transposed(Form form) { return static_cast<Form>(static_cast<int>(form) ^ 1); }
constexpr bool isTransposed(Form form) { return static_cast<int>(form) & 1; }

// `c0` is the trait that it has by default. The rows and columns of a flat one are not nested.
template <Form how, size_t c0, bool flat = false>
struct MatrixPattern {
    static constexpr Form kForm = how;
    static constexpr size_t kC0 = c0;
    static constexpr bool kIsFlat = flat, kIsImage = false;
};

// Each line of an image is a matrix with a row for each pixel. The numbers are places in the shape.
template <Form how, size_t rank, size_t height, size_t channels>
struct ImagePattern {
    static constexpr Form kForm = how;
    static constexpr size_t kC0 = 1, kRank = rank, kHeight = height, kChannels = channels;
    static constexpr bool kIsImage = true;
};

}  // namespace ascbuild::tensor_api

namespace AscendC::Te {

#define ASCBUILD_PATTERN(Name, Kind, form, ...) \
    struct Name##LayoutPtn : ascbuild::tensor_api::Kind##Pattern<ascbuild::tensor_api::Form::form, __VA_ARGS__> {};
ASCBUILD_PATTERN(ND, Matrix, Nd, 1, true)
ASCBUILD_PATTERN(DN, Matrix, Dn, 1, true)
ASCBUILD_PATTERN(NDExt, Matrix, Nd, 1)
ASCBUILD_PATTERN(DNExt, Matrix, Dn, 1)
ASCBUILD_PATTERN(NZ, Matrix, Nz, 16)
ASCBUILD_PATTERN(ZN, Matrix, Zn, 16)
ASCBUILD_PATTERN(ZZ, Matrix, Zz, 16)
ASCBUILD_PATTERN(NN, Matrix, Nn, 2)
ASCBUILD_PATTERN(ScaleAND, Matrix, ScalesByRow, 2)
ASCBUILD_PATTERN(ScaleBDN, Matrix, ScalesByColumn, 2)
ASCBUILD_PATTERN(ScaleADN, Matrix, PairsByColumn, 2)
ASCBUILD_PATTERN(ScaleBND, Matrix, PairsByRow, 2)
ASCBUILD_PATTERN(NHWC, Image, Nd, 4, 1, 3)
ASCBUILD_PATTERN(NCHW, Image, Dn, 4, 2, 1)
ASCBUILD_PATTERN(NC1HWC0, Image, Nz, 5, 2, 1)
#undef ASCBUILD_PATTERN

constexpr size_t FRACTAL_FIXED = 16, MX_SCALE_K0 = 2;

template <class T>
inline constexpr bool IsB4Type = ascbuild::isOneOf<Std::remove_cv_t<T>, fp4x2_e1m2_t, fp4x2_e2m1_t>;
template <class T = Std::ignore_t>
inline constexpr size_t C0_SIZE = ascbuild::kBlockBytes << IsB4Type<T>;
template <class T>
inline constexpr size_t C0_ELEMENT = C0_SIZE<T> / sizeof(T);

template <class T, class C0>
struct LayoutTrait {
    static constexpr C0 C0_ELEMENT{};
};
template <class T = uint16_t, class C0 = Int<C0_ELEMENT<T>>>
struct LayoutTraitDefault : LayoutTrait<T, C0> {};
struct LayoutTraitScale : LayoutTraitDefault<fp8_e8m0_t, _2> {};
struct LayoutTraitFP4 : LayoutTraitDefault<fp4x2_e2m1_t> {};

}  // namespace AscendC::Te

namespace ascbuild::tensor_api {

template <size_t c0>
using TraitOfWidth = Te::LayoutTrait<Std::ignore_t, Int<c0>>;

// What MakeFrameLayout is given as a trait may also be nothing, a constant or a dtype.
template <class Pattern, class Given, class = void>
struct TraitFor {
    using type = Conditional<isSame<Given, Std::ignore_t>, TraitOfWidth<Pattern::kC0>, Te::LayoutTraitDefault<Given>>;
};
template <class Pattern, size_t c0>
struct TraitFor<Pattern, Int<c0>> {
    using type = TraitOfWidth<c0>;
};
template <class Pattern, class Given>
struct TraitFor<Pattern, Given, decltype(void(Given::C0_ELEMENT))> {
    using type = Given;
};

template <class Pair>
constexpr auto swapped(const Pair& pair) {
    return Std::make_tuple(Te::Get<1>(pair), Te::Get<0>(pair));
}

template <Form form, size_t c0, class Rows, class Columns>
constexpr auto denseMatrix(Rows rows, Columns columns) {
    using namespace Te;
    constexpr auto of = kTuple;
    constexpr Int<c0> width;
    if constexpr (isTransposed(form)) {
        const auto other = denseMatrix<transposed(form), c0>(columns, rows);
        return MakeLayout(swapped(other.Shape()), swapped(other.Stride()));
    } else if constexpr (form == Form::Nd || form == Form::ScalesByRow) {
        return MakeLayout(of(of(_1{}, rows), of(_1{}, columns)), of(of(_0{}, columns), of(_0{}, _1{})));
    } else if constexpr (form == Form::PairsByColumn) {
        return MakeLayout(of(of(_1{}, rows), of(_2{}, columns / _2{})), of(of(_0{}, _2{}), of(_1{}, rows * _2{})));
    } else {
        const auto down = Std::ceil_division(rows, _16{});
        const auto across = Std::ceil_division(columns, width);
        const auto shape = of(of(_16{}, down), of(width, across));
        constexpr auto fractal = width * _16{};
        if constexpr (form == Form::Nz) {
            return MakeLayout(shape, of(of(width, fractal), of(_1{}, fractal * down)));
        } else {
            return MakeLayout(shape, of(of(width, fractal * across), of(_1{}, fractal)));
        }
    }
}

template <class Pattern, size_t c0, class Rows, class Columns>
constexpr auto frame(Rows rows, Columns columns) {
    const auto nested = denseMatrix<Pattern::kForm, c0>(rows, columns);
    if constexpr (Pattern::kIsFlat) {
        return Te::MakeLayout(Te::MakeShape(rows, columns),
                              Te::MakeStride(Te::GetStride<0, 1>(nested), Te::GetStride<1, 1>(nested)));
    } else {
        return nested;
    }
}

template <class Pattern, size_t c0, class Batches, class Rows, class Columns>
constexpr auto frame(Batches batches, Rows rows, Columns columns) {
    const auto one = frame<Pattern, c0>(rows, columns);
    return Te::MakeLayout(Te::MakeShape(batches, one.Shape()), Te::MakeStride(one.Capacity(), one.Stride()));
}

// Whether the constants in the type of a layout are those that every layout of a pattern has.
template <class Standard, class Given>
inline constexpr bool agrees =
    !isConstant<Standard> && !Std::is_tuple_v<Standard> ? !Std::is_tuple_v<Given> : isSame<Standard, Given>;
template <class A, class B, class C, class D>
inline constexpr bool agrees<Std::tuple<A, B>, Std::tuple<C, D>> = agrees<A, C> && agrees<B, D>;

// The strides within a fractal are 1 and C0.
template <class Strides>
inline constexpr size_t kWidthIn = 1;
template <size_t down, size_t across, class A, class B>
inline constexpr size_t kWidthIn<Std::tuple<Std::tuple<Int<down>, A>, Std::tuple<Int<across>, B>>> =
    larger(larger(down, across), 1);

template <class Lengths, class Strides, class... Patterns>
struct FirstAgreeing {
    using type = Std::tuple<Std::ignore_t, Std::ignore_t>;
};
template <class Lengths, class Strides, class Pattern, class... Others>
struct FirstAgreeing<Lengths, Strides, Pattern, Others...> {
    static constexpr size_t kC0 = Pattern::kC0 == 2 ? 2 : kWidthIn<Strides>;
    using Standard = decltype(frame<Pattern, kC0>(0, 0).Get());
    using type = Conditional<agrees<Standard, Std::tuple<Lengths, Strides>>, Std::tuple<Pattern, TraitOfWidth<kC0>>,
                             typename FirstAgreeing<Lengths, Strides, Others...>::type>;
};

// A batch of matrices has the shape (count, matrix).
template <class Lengths>
inline constexpr bool isBatched = false;
template <class Count, class... Parts>
inline constexpr bool isBatched<Std::tuple<Count, Std::tuple<Parts...>>> = !Std::is_tuple_v<Count>;

template <class Lengths, class Strides, class Info>
constexpr auto infoOf(const Te::Layout<Lengths, Strides, Info>& layout) {
    using namespace Te;
    if constexpr (!isSame<Info, Std::ignore_t>) {
        return Info{};
    } else if constexpr (isBatched<Lengths>) {
        return infoOf(Get<1>(layout));
    } else {
        return typename FirstAgreeing<Lengths, Strides, NDLayoutPtn, DNLayoutPtn, NDExtLayoutPtn, DNExtLayoutPtn,
                                      NNLayoutPtn, NZLayoutPtn, ZZLayoutPtn, ZNLayoutPtn, ScaleADNLayoutPtn,
                                      ScaleBNDLayoutPtn>::type{};
    }
}

}  // namespace ascbuild::tensor_api

namespace AscendC::Te {

template <class T>
using GetLayoutPattern = decltype(Get<0>(ascbuild::tensor_api::infoOf(ascbuild::classic::someValue<T>())));
template <class T>
using GetLayoutTrait = decltype(Get<1>(ascbuild::tensor_api::infoOf(ascbuild::classic::someValue<T>())));

template <class Pattern, class Given = Std::ignore_t, class... Lengths>
constexpr auto MakeFrameLayout(const Lengths&... lengths) {
    using namespace ascbuild::tensor_api;
    using Trait = typename TraitFor<Pattern, Std::remove_cvref_t<Given>>::type;
    if constexpr (Pattern::kIsImage) {
        static_assert(sizeof...(Lengths) == Pattern::kRank, "give one length for each axis in the pattern's name");
        return MakePatternLayout<Pattern, Trait>(MakeShape(lengths...), denseStrides(MakeShape(lengths...)));
    } else {
        const auto plain = frame<Pattern, Trait::C0_ELEMENT>(lengths...);
        return MakePatternLayout<Pattern, Trait>(plain.Shape(), plain.Stride());
    }
}

template <class Pattern, size_t c0, class... Lengths>
constexpr auto MakeFrameLayout(const Lengths&... lengths) {
    return MakeFrameLayout<Pattern, Int<c0>>(lengths...);
}

template <class Pattern, class Trait = LayoutTraitDefault<>>
struct FrameLayoutFormat {
    template <class... Lengths>
    constexpr auto operator()(const Lengths&... lengths) const {
        return MakeFrameLayout<Pattern, Trait>(lengths...);
    }
};

}  // namespace AscendC::Te
