// The algorithms that definitions use to build their dtype lists. The interpreter runs these bodies.
#pragma once

#include <ascbuild/reader/std/containers.h>

namespace std {
template <class T>
constexpr const T& min(const T& a, const T& b) {
    return b < a ? b : a;
}
template <class T>
constexpr const T& max(const T& a, const T& b) {
    return a < b ? b : a;
}

template <class Items>
auto begin(Items& items) -> decltype(items.begin()) {
    return items.begin();
}
template <class Items>
auto end(Items& items) -> decltype(items.end()) {
    return items.end();
}
template <class T, size_t Size>
constexpr T* begin(T (&items)[Size]) {
    return items;
}
template <class T, size_t Size>
constexpr T* end(T (&items)[Size]) {
    return items + Size;
}
template <class T, size_t Size>
constexpr size_t size(T (&)[Size]) {
    return Size;
}

template <class T, class Visit>
void for_each(T* first, T* last, Visit visit) {
    for (; first != last; ++first) {
        visit(*first);
    }
}

template <class T, class Value>
T* find(T* first, T* last, const Value& value) {
    while (first != last && !(*first == value)) {
        ++first;
    }
    return first;
}

template <class T, class Value>
T* fill_n(T* out, size_t count, const Value& value) {
    for (size_t index = 0; index < count; ++index) {
        out[index] = value;
    }
    return out + count;
}
template <class T, class Value>
void fill(T* first, T* last, const Value& value) {
    fill_n(first, last - first, value);
}

template <class T, class Out, class Map>
Out* transform(T* first, T* last, Out* out, Map map) {
    for (; first != last; ++first) {
        *out++ = map(*first);
    }
    return out;
}
template <class T, class Out>
Out* copy(T* first, T* last, Out* out) {
    return transform(first, last, out, [](const T& item) { return item; });
}
}  // namespace std
