// Sequences and strings. Members with no body are built into the interpreter (source/interpreter/containers.py).
// What ASCBUILD_READER leaves out is for the numpy backend alone: every definition would pay for parsing it.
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

template <class T>
struct reverse_iterator {
    T* after;
    T& operator*() const { return after[-1]; }
    reverse_iterator& operator++() {
        --after;
        return *this;
    }
    bool operator==(const reverse_iterator& other) const { return after == other.after; }
    bool operator!=(const reverse_iterator& other) const { return after != other.after; }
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
#ifndef ASCBUILD_READER
    template <class Item>
    void assign(Item* first, Item* last);
    T *erase(const T*), *erase(const T*, const T*);
    template <class... Arguments>
    T& emplace_back(Arguments&&... arguments) {
        push_back(T(forward<Arguments>(arguments)...));
        return back();
    }
    reverse_iterator<T> rbegin() { return {end()}; }
    reverse_iterator<T> rend() { return {begin()}; }
    reverse_iterator<const T> rbegin() const { return {end()}; }
    reverse_iterator<const T> rend() const { return {begin()}; }
#endif
};

struct string {
    string();
    string(const char*);
    const char *c_str() const, *data() const;
    size_t size() const, length() const;
    bool empty() const;
    string& operator+=(const string&);
#ifndef ASCBUILD_READER
    static constexpr size_t npos = SIZE_MAX;
    string(const char*, size_t);
    string(size_t, char);
    string& operator+=(char letter) { return *this += string(1, letter); }
    string& append(const string& text) { return *this += text; }
    string substr(size_t start, size_t count = npos) const;
    size_t find(const string&, size_t start = 0) const;
    int compare(const string& other) const { return strcmp(c_str(), other.c_str()); }
#endif
};
string operator+(const string&, const string&);
bool operator==(const string&, const string&), operator!=(const string&, const string&);
bool operator<(const string&, const string&);
string to_string(int), to_string(unsigned), to_string(long), to_string(unsigned long);
#ifndef ASCBUILD_READER
string to_string(long long), to_string(unsigned long long), to_string(float), to_string(double);
inline string operator+(const string& text, char letter) { return text + string(1, letter); }
unsigned long long stoull(const string&);
long long stoll(const string&);
int stoi(const string&);
#endif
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
