// Sequences and strings. Members with no body are built into the evaluator (ascbuild/source/library.py).
#pragma once

#include <ascbuild/reader/std/core.h>

namespace std {
template <class T>
class initializer_list {
    const T* items_;
    size_t size_;

public:
    constexpr size_t size() const { return size_; }
    const T *begin() const, *end() const;
};

#define ASCBUILD_STD_SEQUENCE                                             \
    using value_type = T;                                                 \
    using size_type = size_t;                                             \
    using iterator = T*;                                                  \
    using const_iterator = const T*;                                      \
    bool empty() const;                                                   \
    T *begin(), *end(), *data(), &front(), &back(), &at(size_t);          \
    const T *begin() const, *end() const, *cbegin() const, *cend() const; \
    const T *data() const, &front() const, &back() const, &at(size_t) const;

template <class T, size_t Size>
struct array {
    T items[Size];
    ASCBUILD_STD_SEQUENCE
    constexpr size_t size() const { return Size; }
    constexpr T& operator[](size_t index) { return items[index]; }
    constexpr const T& operator[](size_t index) const { return items[index]; }
    void fill(const T&);
};
template <class T, class... Rest>
array(T, Rest...) -> array<T, 1 + sizeof...(Rest)>;
template <size_t Index, class T, size_t Size>
constexpr const T& get(const array<T, Size>& items) {
    return items[Index];
}

template <class T>
struct vector {
    vector();
    vector(initializer_list<T>);
    explicit vector(size_t);
    vector(size_t, const T&);
    template <class Item>
    vector(Item* first, Item* last);
    ASCBUILD_STD_SEQUENCE
    size_t size() const;
    T& operator[](size_t);
    const T& operator[](size_t) const;
    void push_back(const T&), emplace_back(const T&), pop_back(), clear();
    void reserve(size_t), resize(size_t), resize(size_t, const T&), assign(size_t, const T&);
    void insert(const T*, const T&), insert(const T*, size_t, const T&);
    void insert(const T*, initializer_list<T>);
    template <class Item>
    void insert(const T*, Item* first, Item* last);
};

struct string {
    string();
    string(const char*);
    const char *c_str() const, *data() const;
    size_t size() const, length() const;
    bool empty() const;
    string& operator+=(const string&);
};
string operator+(const string&, const string&);
bool operator==(const string&, const string&), operator!=(const string&, const string&);
bool operator<(const string&, const string&);
string to_string(int), to_string(unsigned), to_string(long), to_string(unsigned long);
}  // namespace std

// A definition may throw on a path that it never takes.
namespace std {
struct runtime_error {
    explicit runtime_error(const string&);
};
using invalid_argument = runtime_error;
using length_error = runtime_error;
using logic_error = runtime_error;
using out_of_range = runtime_error;
using overflow_error = runtime_error;
}  // namespace std
