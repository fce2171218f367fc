// A tensor: a pointer that knows its memory, and a layout.
#pragma once

#include <ascbuild/kernel/tensor_api/patterns.h>

namespace ascbuild::tensor_api {

template <Space space>
struct In {
    static constexpr Space kSpace = space;
    template <class T>
    static T* pointer(uint64_t number) {
        return reinterpret_cast<T*>(space == Space::Global ? bitCast<uint8_t*>(number)
                                                           : cube::addressIn(space, number));
    }
};

// The address of scales is a sixteenth of their matrix's, whether that is an offset or the host's address.
template <Space space>
struct ScalesOf {
    static constexpr uint64_t kShare = 16;
    template <class T>
    static T* pointer(uint64_t number) {
        return reinterpret_cast<T*>(bitCast<uint64_t>(cube::addressIn(space, number * kShare)) / kShare);
    }
};

// A plain pointer has no address space here, so its memory shows only when the kernel runs.
struct Anywhere {};

template <class Location>
struct Known {
    static_assert(!isSame<Location, Anywhere>,
                  "ascbuild does not implement GetMemLocation after MakeMemPtr(pointer); write MakeMemPtr<Location>");
    using type = Location;
};

}  // namespace ascbuild::tensor_api

namespace AscendC {

template <class Engine, class Layout>
struct TensorAttribute {};

namespace Te {

using AscendC::TensorAttribute;

namespace Location {
struct GM : ascbuild::tensor_api::In<ascbuild::Space::Global> {};
struct UB : ascbuild::tensor_api::In<ascbuild::Space::Ub> {};
struct L1 : ascbuild::tensor_api::In<ascbuild::Space::L1> {};
struct L0A : ascbuild::tensor_api::In<ascbuild::Space::L0A> {};
struct L0B : ascbuild::tensor_api::In<ascbuild::Space::L0B> {};
struct L0C : ascbuild::tensor_api::In<ascbuild::Space::L0C> {};
struct BIAS : ascbuild::tensor_api::In<ascbuild::Space::Bias> {};
struct FIXBUF : ascbuild::tensor_api::In<ascbuild::Space::Fixpipe> {};
struct L0ScaleA : ascbuild::tensor_api::ScalesOf<ascbuild::Space::L0A> {};
struct L0ScaleB : ascbuild::tensor_api::ScalesOf<ascbuild::Space::L0B> {};
}  // namespace Location

enum class CacheMode : uint8_t {
    CACHE_MODE_NORMAL = 0,
    CACHE_MODE_DISABLE = 4,
    CACHE_MODE_LAST,
    CACHE_MODE_PERSISTENT
};

// Its indices count elements, even those of four bits.
template <class Where, class Pointer>
class HardwareMemPtr {
public:
    using ptrPattern = Where;
    using iterator = Pointer;
    using elementType = Std::remove_pointer_t<Pointer>;
    using valueType = Std::remove_cv_t<elementType>;
    using reference = elementType&;

    constexpr HardwareMemPtr(Pointer pointer = {}) : pointer_(pointer) {}
    constexpr Pointer Get() const { return pointer_; }
    constexpr HardwareMemPtr operator+(int64_t index) const { return pointer_ + (index >> IsB4Type<valueType>); }
    constexpr reference operator*() const { return *pointer_; }
    constexpr reference operator[](int64_t index) const { return *(*this + index); }

#define ASCBUILD_COMPARISON(op) \
    constexpr bool operator op(const HardwareMemPtr& other) const { return pointer_ op other.pointer_; }
    ASCBUILD_COMPARISON(==)
    ASCBUILD_COMPARISON(!=)
    ASCBUILD_COMPARISON(<)
    ASCBUILD_COMPARISON(<=)
    ASCBUILD_COMPARISON(>)
    ASCBUILD_COMPARISON(>=)
#undef ASCBUILD_COMPARISON

private:
    Pointer pointer_;
};

template <class Where, class T, class Number, ascbuild::EnableIf<Std::is_convertible_v<Number, uint64_t>> = 0>
HardwareMemPtr<Where, T*> MakeMemPtr(Number address) {
    return Where::template pointer<T>(address);
}

template <class Where = ascbuild::tensor_api::Anywhere, class T>
constexpr HardwareMemPtr<Where, T*> MakeMemPtr(T* pointer) {
    return pointer;
}

template <class Where = void, class Old, class Pointer>
constexpr HardwareMemPtr<ascbuild::Conditional<Std::is_void_v<Where>, Old, Where>, Pointer> MakeMemPtr(
    HardwareMemPtr<Old, Pointer> pointer) {
    return pointer.Get();
}

template <class Iterator>
class ViewEngine {
public:
    using iterator = Iterator;
    using elementType = typename Iterator::elementType;
    using valueType = typename Iterator::valueType;
    using reference = typename Iterator::reference;

    constexpr ViewEngine(Iterator start = {}, CacheMode mode = {}) : start_(start), mode_(mode) {}
    constexpr const Iterator& Begin() const { return start_; }
    constexpr Iterator& Begin() { return start_; }
    constexpr ViewEngine operator+(int64_t index) const { return {start_ + index, mode_}; }
    constexpr uint8_t GetCacheMode() const { return static_cast<uint8_t>(mode_); }
    constexpr void SetCacheMode(CacheMode mode) { mode_ = mode; }

private:
    Iterator start_;
    CacheMode mode_;
};

template <class T>
using GetMemLocation = typename ascbuild::tensor_api::Known<typename T::iterator::ptrPattern>::type;

template <class T>
struct IsAttrTensor : Std::false_type {};
template <template <class> class Tensor, class Engine, class Layout>
struct IsAttrTensor<Tensor<TensorAttribute<Engine, Layout>>> : Std::true_type {};
template <class T>
inline constexpr bool IsAttrTensorV = IsAttrTensor<Std::remove_cvref_t<T>>::value;

}  // namespace Te
}  // namespace AscendC

namespace ascbuild::tensor_api {

template <class Engine, class Layout>
constexpr auto tensorOf(const Engine& engine, const Layout& layout) {
    using Attribute = AscendC::TensorAttribute<Engine, Layout>;
    constexpr bool mayBeGlobal = isOneOf<typename Engine::iterator::ptrPattern, Te::Location::GM, Anywhere>;
    return Conditional<mayBeGlobal, AscendC::GlobalTensor<Attribute>, AscendC::LocalTensor<Attribute>>(engine, layout);
}

template <class Layout, class Lengths, class Strides>
constexpr auto withPatternOf(const Lengths& shape, const Strides& stride) {
    return Te::MakePatternLayout<Te::GetLayoutPattern<Layout>, Te::GetLayoutTrait<Layout>>(shape, stride);
}

// As much of `wanted` as there is from `where` on. One number for an axis of fractals counts elements, and takes whole
// fractals.
template <class Lengths, class Where, class Wanted>
constexpr auto slicedShape(const Lengths& shape, const Where& where, const Wanted& wanted) {
    if constexpr (Std::is_tuple_v<Wanted>) {
        static_assert(Std::is_tuple_v<Where> && kRank<Where> == kRank<Lengths> && kRank<Wanted> == kRank<Lengths>,
                      "a slice's coordinate and shape need one part for each part of the tensor's shape");
        return withIndices<Lengths>([&](auto... axis) {
            return Te::MakeShape(
                slicedShape(Te::Get<axis.value>(shape), Te::Get<axis.value>(where), Te::Get<axis.value>(wanted))...);
        });
    } else if constexpr (Std::is_tuple_v<Lengths>) {
        static_assert(kLeaves<Lengths> == 2, "one number slices only an axis that is flat or has two levels");
        return Te::MakeShape(shape.first, Std::ceil_division(kLesser(elementsOf(shape) - where, wanted), shape.first));
    } else {
        return kLesser(shape - where, wanted);
    }
}

}  // namespace ascbuild::tensor_api

namespace AscendC {
namespace Te {

template <class EngineType, class LayoutType>
class BaseTensor {
public:
    using engineType = EngineType;
    using layoutType = LayoutType;
    using iterator = typename EngineType::iterator;
    using elementType = typename EngineType::elementType;
    using valueType = typename EngineType::valueType;
    using reference = typename EngineType::reference;
    static constexpr int rank = LayoutType::rank;

    constexpr BaseTensor() = default;
    constexpr BaseTensor(const EngineType& engine, const LayoutType& layout) : engine_(engine), layout_(layout) {}

    constexpr const BaseTensor& Tensor() const { return *this; }
    constexpr const EngineType& Engine() const { return engine_; }
    constexpr EngineType& Engine() { return engine_; }
    constexpr const LayoutType& Layout() const { return layout_; }
    constexpr const iterator& Data() const { return engine_.Begin(); }
    constexpr iterator& Data() { return engine_.Begin(); }
    constexpr auto Shape() const { return layout_.Shape(); }
    constexpr auto Stride() const { return layout_.Stride(); }
    constexpr auto Size() const { return layout_.Size(); }
    constexpr auto Capacity() const { return layout_.Capacity(); }

    template <class Where>
    constexpr reference operator[](const Where& where) const {
        return Data()[layout_(where)];
    }

    // The rest of the tensor from there on.
    template <class Where>
    constexpr auto operator()(const Where& where) const {
        using namespace ascbuild::tensor_api;
        return part(where, fold(Shape(), where, [](auto length, auto start) { return length - start; }, kTuple));
    }
    template <class First, class Second, class... Rest>
    constexpr auto operator()(const First& first, const Second& second, const Rest&... rest) const {
        return (*this)(MakeCoord(first, second, rest...));
    }

    template <class Where, class Wanted>
    constexpr auto Slice(const Where& where, const Wanted& wanted) const {
        if constexpr (IsLayoutV<Wanted>) {
            return Slice(where, wanted.Shape());
        } else {
            return part(where, ascbuild::tensor_api::slicedShape(Shape(), where, wanted));
        }
    }

private:
    template <class Where, class Lengths>
    constexpr auto part(const Where& where, const Lengths& shape) const {
        using namespace ascbuild::tensor_api;
        return tensorOf(engine_ + layout_(where), withPatternOf<LayoutType>(shape, Stride()));
    }

    EngineType engine_;
    LayoutType layout_;
};

template <class Where, class Pointer, class... Parts>
constexpr auto MakeTensor(const HardwareMemPtr<Where, Pointer>& start, const Layout<Parts...>& layout) {
    return ascbuild::tensor_api::tensorOf(ViewEngine<HardwareMemPtr<Where, Pointer>>(start), layout);
}

template <class Iterator, class Lengths, class Strides>
constexpr auto MakeTensor(const Iterator& start, const Lengths& shape, const Strides& stride) {
    return MakeTensor(start, MakeLayout(shape, stride));
}

template <class Tensor, class Where, class Wanted, ascbuild::EnableIf<IsAttrTensorV<Tensor>> = 0>
constexpr auto Slice(const Tensor& tensor, const Where& where, const Wanted& wanted) {
    return tensor.Slice(where, wanted);
}

}  // namespace Te

template <class EngineType, class LayoutType>
class GlobalTensor<TensorAttribute<EngineType, LayoutType>> : public Te::BaseTensor<EngineType, LayoutType> {
public:
    using Te::BaseTensor<EngineType, LayoutType>::BaseTensor;
    constexpr void SetL2CacheHint(Te::CacheMode mode) { this->Engine().SetCacheMode(mode); }
};

template <class EngineType, class LayoutType>
class LocalTensor<TensorAttribute<EngineType, LayoutType>> : public Te::BaseTensor<EngineType, LayoutType> {
public:
    using Te::BaseTensor<EngineType, LayoutType>::BaseTensor;
};

}  // namespace AscendC
