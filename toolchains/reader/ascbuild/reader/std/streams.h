// Output streams, for host code that builds its messages with them.
#pragma once

#include <ascbuild/reader/std/c.h>
#include <ascbuild/reader/std/containers.h>

namespace std {
class ostream {
public:
    ostream& operator<<(const string& text) {
        const size_t end = written_ + text.size();
        text_ = text_.substr(0, written_) + text + text_.substr(end < text_.size() ? end : text_.size());
        written_ = end;
        return *this;
    }
    ostream& operator<<(const char* text) { return *this << string(text); }
    ostream& operator<<(char letter) { return *this << string(1, letter); }
    template <class T, enable_if_t<is_arithmetic_v<T> || is_enum_v<T>, int> = 0>
    ostream& operator<<(T number) {
        if constexpr (is_floating_point_v<T>) {
            char text[32];
            snprintf(text, sizeof text, "%g", number);
            return *this << text;
        } else {
            return *this << to_string(+static_cast<conditional_t<is_unsigned_v<T>, uint64_t, int64_t>>(number));
        }
    }
    string str() const { return text_; }
    void str(const string& text) {
        text_ = text;
        written_ = 0;
    }

private:
    string text_;
    size_t written_ = 0;
};
using ostringstream = ostream;
using stringstream = ostream;
inline ostream cout, cerr;
constexpr char endl = '\n';
}  // namespace std
