// More of <algorithm> and <numeric>, for code that the numpy backend runs.
#pragma once

#include <ascbuild/reader/std/algorithm.h>
#include <ascbuild/reader/std/traits.h>

namespace std {
#define ASCBUILD_STD_FUNCTOR(name, sign)                                   \
    template <class T = void>                                              \
    struct name {                                                          \
        auto operator()(const T& a, const T& b) const { return a sign b; } \
    };                                                                     \
    template <>                                                            \
    struct name<void> {                                                    \
        template <class A, class B>                                        \
        auto operator()(const A& a, const B& b) const {                    \
            return a sign b;                                               \
        }                                                                  \
    };
ASCBUILD_STD_FUNCTOR(equal_to, ==)
ASCBUILD_STD_FUNCTOR(greater, >)
ASCBUILD_STD_FUNCTOR(less, <)
ASCBUILD_STD_FUNCTOR(multiplies, *)
ASCBUILD_STD_FUNCTOR(plus, +)

template <class It, class Less = less<>>
It min_element(It first, It last, Less isLess = {}) {
    It best = first;
    for (; first != last; ++first) {
        best = isLess(*first, *best) ? first : best;
    }
    return best;
}
template <class It, class Less = less<>>
It max_element(It first, It last, Less isLess = {}) {
    return min_element(first, last, [&](const auto& a, const auto& b) { return isLess(b, a); });
}
template <class T>
T min(initializer_list<T> items) {
    return *min_element(items.begin(), items.end());
}
template <class T>
T max(initializer_list<T> items) {
    return *max_element(items.begin(), items.end());
}
template <class T>
constexpr const T& clamp(const T& value, const T& lowest, const T& highest) {
    return min(max(value, lowest), highest);
}

template <class It, class Test>
It find_if(It first, It last, Test test) {
    while (first != last && !test(*first)) {
        ++first;
    }
    return first;
}
template <class It, class Test>
bool any_of(It first, It last, Test test) {
    return find_if(first, last, test) != last;
}
template <class It, class Test>
bool none_of(It first, It last, Test test) {
    return !any_of(first, last, test);
}
template <class It, class Test>
bool all_of(It first, It last, Test test) {
    return none_of(first, last, [&](const auto& item) { return !test(item); });
}
template <class It, class Value>
ptrdiff_t count(It first, It last, const Value& value) {
    ptrdiff_t found = 0;
    for (; first != last; ++first) {
        found += *first == value;
    }
    return found;
}
template <class It, class Other, class Same = equal_to<>>
bool equal(It first, It last, Other other, Same isSame = {}) {
    for (; first != last; ++first, ++other) {
        if (!isSame(*first, *other)) {
            return false;
        }
    }
    return true;
}
template <class T>
ptrdiff_t distance(T* first, T* last) {
    return last - first;
}
template <class T, class Visit>
void for_each(reverse_iterator<T> first, reverse_iterator<T> last, Visit visit) {
    for (; first != last; ++first) {
        visit(*first);
    }
}

template <class It, class Make>
void generate(It first, It last, Make make) {
    for (; first != last; ++first) {
        *first = make();
    }
}
template <class It, class T>
void iota(It first, It last, T value) {
    generate(first, last, [&] { return value++; });
}
template <class It, class Other, class Out, class Map>
Out transform(It first, It last, Other other, Out out, Map map) {
    for (; first != last; ++first, ++other, ++out) {
        *out = map(*first, *other);
    }
    return out;
}
template <class It, class T, class Combine = plus<>>
T accumulate(It first, It last, T total, Combine combine = {}) {
    for (; first != last; ++first) {
        total = combine(total, *first);
    }
    return total;
}
template <class It, class Out, class T, class Combine = plus<>>
Out exclusive_scan(It first, It last, Out out, T total, Combine combine = {}) {
    for (; first != last; ++first, ++out) {
        const T next = combine(total, *first);
        *out = total;
        total = next;
    }
    return out;
}

template <class T>
void reverse(T* first, T* last) {
    for (; last - first > 1; ++first) {
        swap(*first, *--last);
    }
}
template <class T, class Less = less<>>
void sort(T* first, T* last, Less isLess = {}) {
    for (T* next = first; next != last; ++next) {
        for (T* item = next; item != first && isLess(item[0], item[-1]); --item) {
            swap(item[0], item[-1]);
        }
    }
}
template <class T>
T* unique(T* first, T* last) {
    T* out = first;
    for (T* item = first; item != last; ++item) {
        if (out == first || !(out[-1] == *item)) {
            *out++ = *item;
        }
    }
    return out;
}
template <class T>
bool operator==(const vector<T>& a, const vector<T>& b) {
    return a.size() == b.size() && equal(a.begin(), a.end(), b.begin());
}
template <class T>
bool operator!=(const vector<T>& a, const vector<T>& b) {
    return !(a == b);
}
}  // namespace std

// Host code finds these by the namespace of a container's iterators. Ours are pointers, which have none.
#ifndef __CCE_AICORE__
namespace ascbuild_found_by_argument {
using std::accumulate, std::all_of, std::any_of, std::find, std::find_if, std::for_each, std::max_element,
    std::min_element, std::none_of, std::sort;
}
using namespace ascbuild_found_by_argument;
#endif
