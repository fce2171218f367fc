// What libclang gets for <nlohmann/json.hpp>, since the real library needs a whole standard library.
// Tiling's parse step is handed the empty object, and that is the only value here. A call of a member that has no body
// is refused by name.
#pragma once

#include <ascbuild/reader/std/containers.h>

namespace nlohmann {
class json {
public:
    static json parse(const std::string& text) { return text == "{}" ? json(EmptyObject{}) : parse_any_other_text(); }

    json();
    bool is_object() const { return true; }
    bool is_null() const { return false; }
    bool is_discarded() const { return false; }
    bool empty() const { return true; }
    size_t size() const { return 0; }
    bool contains(const std::string&) const { return false; }
    size_t count(const std::string&) const { return 0; }

    json& operator[](const std::string& key) const;
    json& at(const std::string& key) const;
    template <class T>
    T get() const;
    std::string dump() const;

private:
    struct EmptyObject {};
    explicit json(EmptyObject) {}
    static json parse_any_other_text();
};
}  // namespace nlohmann
