// Maps, as sorted sequences that the interpreter can run.
#pragma once

#include <ascbuild/reader/std/containers.h>

namespace std {
template <class Key, class Value>
class map {
public:
    using value_type = pair<Key, Value>;

    map() {}
    map(initializer_list<value_type> items) {
        for (const value_type& item : items) {
            if (!count(item.first)) {
                items_.insert(lower_bound(item.first), item);
            }
        }
    }

    size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    value_type* begin() const { return items_.begin(); }
    value_type* end() const { return items_.end(); }
    value_type* lower_bound(const Key& key) const {
        value_type* item = begin();
        while (item != end() && item->first < key) {
            ++item;
        }
        return item;
    }
    value_type* find(const Key& key) const {
        value_type* item = lower_bound(key);
        return item != end() && item->first == key ? item : end();
    }
    size_t count(const Key& key) const { return find(key) != end(); }
    Value& at(const Key& key) const { return find(key)->second; }
    Value& operator[](const Key& key) {
        if (!count(key)) {
            items_.insert(lower_bound(key), value_type{key, Value()});
        }
        return at(key);
    }
    pair<value_type*, bool> insert(const value_type& item) { return emplace(item.first, item.second); }
    pair<value_type*, bool> emplace(const Key& key, const Value& value) {
        const bool isNew = !count(key);
        if (isNew) {
            items_.insert(lower_bound(key), value_type{key, value});
        }
        return {find(key), isNew};
    }

private:
    mutable vector<value_type> items_;
};

#ifdef ASCBUILD_READER
template <class Key, class Value>
using unordered_map = map<Key, Value>;
#else
// Keys are only ever compared, so a hash need not be computed.
template <class T>
struct hash {
    size_t operator()(const T&) const;
};

template <class Key, class Value, class Hash = void, class Equal = void>
class unordered_map {
public:
    using value_type = pair<Key, Value>;

    unordered_map() {}
    unordered_map(initializer_list<value_type> items) {
        for (const value_type& item : items) {
            insert(item);
        }
    }

    size_t size() const { return items_.size(); }
    bool empty() const { return items_.empty(); }
    value_type* begin() const { return items_.begin(); }
    value_type* end() const { return items_.end(); }
    value_type* find(const Key& key) const {
        value_type* item = begin();
        while (item != end() && !isSame(item->first, key)) {
            ++item;
        }
        return item;
    }
    size_t count(const Key& key) const { return find(key) != end(); }
    Value& at(const Key& key) const { return find(key)->second; }
    Value& operator[](const Key& key) { return emplace(key, Value()).first->second; }
    pair<value_type*, bool> insert(const value_type& item) { return emplace(item.first, item.second); }
    pair<value_type*, bool> emplace(const Key& key, const Value& value) {
        const bool isNew = !count(key);
        if (isNew) {
            items_.push_back(value_type{key, value});
        }
        return {find(key), isNew};
    }

private:
    static bool isSame(const Key& a, const Key& b) {
        if constexpr (is_same_v<Equal, void>) {
            return a == b;
        } else {
            return Equal()(a, b);
        }
    }

    mutable vector<value_type> items_;
};
#endif
}  // namespace std
