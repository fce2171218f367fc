// A request is the command line: records, each a bare word that its `name=value` fields follow.
// A package keeps the launcher that it was built with, so one ignores the records and fields that it does not know.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace ascbuild::launcher {

[[noreturn]] inline void refuse(const char* lacking) {
    std::fprintf(stderr, "The request has no valid '%s'. This program is started by ascbuild; use `ascbuild run`.\n",
                 lacking);
    std::exit(2);
}

class Record {
public:
    // The first record called `name` among `words`, which end in a null.
    Record(char** words, const char* name) : name_(name), word_(words) {
        while (*word_ && std::strcmp(*word_, name) != 0) {
            ++word_;
        }
    }

    explicit operator bool() const { return *word_; }
    // The next of the same name.
    Record next() const { return {word_ + 1, name_}; }

    // Null if there is no such field.
    const char* find(const char* field) const {
        const size_t length = std::strlen(field);
        for (char** word = word_ + bool(*this); *word && std::strchr(*word, '='); ++word) {
            if (std::strncmp(*word, field, length) == 0 && (*word)[length] == '=') {
                return *word + length + 1;
            }
        }
        return nullptr;
    }

    const char* text(const char* field) const {
        const char* const value = find(field);
        if (!value) {
            refuse(field);
        }
        return value;
    }

    // A negative number wraps round.
    __attribute__((noinline)) unsigned long long number(const char* field) const {
        return std::strtoull(text(field), nullptr, 10);
    }

    bool is(const char* field, const char* value) const { return std::strcmp(text(field), value) == 0; }

private:
    const char* name_;
    char** word_;
};

}  // namespace ascbuild::launcher
