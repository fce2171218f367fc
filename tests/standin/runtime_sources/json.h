// Enough JSON to read a tiling request or a package's index. Anything else throws, as the real parser does.
#pragma once

#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

namespace standin {

struct Json {
    enum Kind { kNull, kBool, kNumber, kString, kArray, kObject } kind = kNull;
    // A string's bytes, or a number or a boolean as written.
    std::string text;
    std::vector<Json> items;
    std::vector<std::string> keys;

    const Json* find(const std::string& key) const {
        for (size_t i = 0; i < keys.size(); ++i) {
            if (keys[i] == key) {
                return &items[i];
            }
        }
        return nullptr;
    }

    const Json& at(const std::string& key) const {
        return find(key) ? *find(key) : throw std::invalid_argument("no key " + key);
    }

    const Json& as(Kind wanted) const { return kind == wanted ? *this : throw std::invalid_argument("wrong type"); }

    static Json parse(const char*& next) {
        Json value;
        skipSpaces(next);
        if (*next == '[' || *next == '{') {
            value.kind = *next++ == '[' ? kArray : kObject;
            for (skipSpaces(next); *next != ']' && *next != '}'; skipSpaces(next)) {
                if (value.kind == kObject) {
                    value.keys.push_back(parse(next).as(kString).text);
                    ++next;
                }
                value.items.push_back(parse(next));
                next += *next == ',';
            }
            ++next;
        } else if (*next == '"') {
            value.kind = kString;
            for (++next; *next != '"'; ++next) {
                value.text += *next == '\\' ? unescaped(++next) : std::string(1, *next);
            }
            ++next;
        } else {
            value.text.assign(next, std::strcspn(next, ",]} \n"));
            next += value.text.size();
            value.kind = value.text == "null" ? kNull : value.text == "true" || value.text == "false" ? kBool : kNumber;
            if (value.kind == kNumber && value.text.find_first_not_of("0123456789+-.e") != std::string::npos) {
                throw std::invalid_argument(value.text + " is not JSON");
            }
        }
        return value;
    }

    static std::string quoted(const std::string& text) {
        std::string result = "\"";
        for (char letter : text) {
            result += letter == '"' || letter == '\\' ? std::string{'\\', letter}
                      : letter == '\n'                ? "\\n"
                                                      : std::string(1, letter);
        }
        return result + '"';
    }

private:
    static void skipSpaces(const char*& next) { next += std::strspn(next, " \n"); }

    // Leaves `next` at the escape's last character.
    static std::string unescaped(const char*& next) {
        if (*next != 'u') {
            return std::string(1, *next == 'n' ? '\n' : *next == 't' ? '\t' : *next);
        }
        const int code = std::stoi(std::string(next + 1, 4), nullptr, 16);
        next += 4;
        const char low = 0x80 | (code & 0x3F);
        return code < 0x80    ? std::string(1, code)
               : code < 0x800 ? std::string{static_cast<char>(0xC0 | code >> 6), low}
                              : std::string{static_cast<char>(0xE0 | code >> 12),
                                            static_cast<char>(0x80 | (code >> 6 & 0x3F)), low};
    }
};

}  // namespace standin
