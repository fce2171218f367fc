// Elems, the list of types that DAGs are built from.
#pragma once

#include <ascbuild/common/traits.h>

namespace ascbuild::dag {

template <int position, class First, class... Rest>
struct ItemAt : ItemAt<position - 1, Rest...> {};
template <class First, class... Rest>
struct ItemAt<0, First, Rest...> {
    using type = First;
};

}  // namespace ascbuild::dag

namespace Ops::Base {

template <class... Items>
struct Elems {
    static constexpr size_t Size = sizeof...(Items);

    template <int position>
    using At = typename ascbuild::dag::ItemAt<position, Items..., void>::type;

    template <class Item>
    static constexpr bool IsExist() {
        return ascbuild::isOneOf<Item, Items...>;
    }

    template <class Item>
    static constexpr int GetIndex() {
        int index = 0;
        return ((ascbuild::isSame<Item, Items> || (++index, false)) || ...) ? index : -1;
    }
};

}  // namespace Ops::Base

namespace ascbuild::dag {

using Ops::Base::Elems;

template <class Result, class... Lists>
struct Merged {
    using type = Result;
};
template <class Result, class... Lists>
struct Merged<Result, Elems<>, Lists...> : Merged<Result, Lists...> {};
template <class... Kept, class First, class... Rest, class... Lists>
struct Merged<Elems<Kept...>, Elems<First, Rest...>, Lists...>
    : Merged<Conditional<isOneOf<First, Kept...>, Elems<Kept...>, Elems<Kept..., First>>, Elems<Rest...>, Lists...> {};

// Every item of the lists once, in order of first appearance.
template <class... Lists>
using Union = typename Merged<Elems<>, Lists...>::type;

template <bool condition, class Item>
using ListIf = Conditional<condition, Elems<Item>, Elems<>>;

}  // namespace ascbuild::dag
