// An operator's definition, from the records of ascbuild/backends/cpu/aclnn/description.py.
#pragma once

#include "../launcher/request.h"
#include "elements.h"

namespace ascbuild::aclnn {

using launcher::Record;

inline std::string fromHex(const char* digits) {
    std::string bytes;
    for (; digits[0] && digits[1]; digits += 2) {
        const char pair[] = {digits[0], digits[1], 0};
        bytes += static_cast<char>(std::strtoul(pair, nullptr, 16));
    }
    return bytes;
}

// Numbers that commas part.
inline std::vector<int64_t> numbersIn(const char* text) {
    std::vector<int64_t> numbers;
    for (char* end; *text; text = end + (*end == ',')) {
        numbers.push_back(std::strtoull(text, &end, 10));
    }
    return numbers;
}

// An input or an output.
struct Port {
    explicit Port(const Record& record)
        : record(record),
          name(record.text("name")),
          isInput(record.number("is_input")),
          isOptional(record.is("presence", "optional")),
          isList(record.is("presence", "dynamic")),
          updated(record.number("updated")) {}

    bool has(const char* flag) const { return record.number(flag); }

    Record record;
    const char* name;
    bool isInput, isOptional, isList;
    // Of an output: the input that it is written in the place of, or -1.
    int updated;
};

struct Operator {
    explicit Operator(const char* const* description)
        : words(const_cast<char**>(description)), record(words, "operator") {
        for (const Record& port : all("port")) {
            inputs += ports.emplace_back(port).isInput;
        }
    }

    std::vector<Record> all(const char* name) const {
        std::vector<Record> records;
        for (Record one(words, name); one; one = one.next()) {
            records.push_back(one);
        }
        return records;
    }

    bool has(const char* flag) const { return record.number(flag); }

    char** words;
    Record record;
    // The inputs come first.
    std::vector<Port> ports;
    size_t inputs = 0;
};

}  // namespace ascbuild::aclnn
