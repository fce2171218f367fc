// Smart pointers, std::function and sets, for code that the numpy backend runs. It runs one call, and frees nothing.
#pragma once

#include <ascbuild/reader/std/ranges.h>

namespace std {
struct nothrow_t {};
constexpr nothrow_t nothrow;
struct exception {
    const char* what() const;
};

template <class T>
class unique_ptr {
public:
    unique_ptr() = default;
    unique_ptr(nullptr_t) {}
    explicit unique_ptr(T* object) : object_(object) {}
    template <class Derived>
    unique_ptr(const unique_ptr<Derived>& other) : object_(other.get()) {}

    T* get() const { return object_; }
    T* operator->() const { return object_; }
    T& operator*() const { return *object_; }
    explicit operator bool() const { return object_; }
    bool operator==(nullptr_t) const { return !object_; }
    bool operator!=(nullptr_t) const { return object_; }
    void reset(T* object = nullptr) { object_ = object; }

private:
    T* object_ = nullptr;
};
template <class T>
using shared_ptr = unique_ptr<T>;

template <class T, class... Arguments>
unique_ptr<T> make_unique(Arguments&&... arguments) {
    return unique_ptr<T>(new T(forward<Arguments>(arguments)...));
}
template <class T, class... Arguments>
shared_ptr<T> make_shared(Arguments&&... arguments) {
    return make_unique<T>(forward<Arguments>(arguments)...);
}

template <class>
class function;
template <class Result, class... Arguments>
class function<Result(Arguments...)> {
public:
    function() = default;
    function(nullptr_t) {}
    template <class Callable>
    function(Callable callable) : callable_(new Callable(callable)), call_(invoke<Callable>) {}

    Result operator()(Arguments... arguments) const { return call_(callable_, arguments...); }
    explicit operator bool() const { return callable_; }

private:
    template <class Callable>
    static Result invoke(void* callable, Arguments... arguments) {
        return static_cast<Result>((*static_cast<Callable*>(callable))(arguments...));
    }

    void* callable_ = nullptr;
    Result (*call_)(void*, Arguments...) = nullptr;
};

template <class T>
class set {
public:
    set() = default;
    set(initializer_list<T> items) : set(items.begin(), items.end()) {}
    template <class It>
    set(It first, It last) {
        for (; first != last; ++first) {
            insert(*first);
        }
    }

    size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    const T* begin() const { return items_.begin(); }
    const T* end() const { return items_.end(); }
    const T* find(const T& item) const { return std::find(begin(), end(), item); }
    size_t count(const T& item) const { return find(item) != end(); }
    pair<const T*, bool> insert(const T& item) {
        const bool isNew = !count(item);
        if (isNew) {
            items_.insert(find_if(begin(), end(), [&](const T& other) { return item < other; }), item);
        }
        return {find(item), isNew};
    }

private:
    vector<T> items_;
};
template <class T>
using unordered_set = set<T>;
}  // namespace std

void* operator new(size_t, const std::nothrow_t&) noexcept;
