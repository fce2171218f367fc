// Tells libregister.so each call that a definition makes, for op_build to read.
#pragma once

#include <sstream>
#include <vector>

extern "C" __attribute__((visibility("default"))) void standin_trace(const char* word);

namespace standin {

template <class T>
void traceValue(const T& value) {
    std::ostringstream text;
    text.precision(9);
    if constexpr (std::is_enum_v<T>) {
        text << static_cast<int>(value);
    } else if constexpr (!std::is_class_v<T>) {
        text << value;
    }
    standin_trace(text.str().c_str());
}

template <class T>
void traceValue(const std::vector<T>& values) {
    for (const T value : values) {
        traceValue(value);
    }
}

// A null word starts each call.
template <class... Values>
void trace(const char* method, const Values&... values) {
    standin_trace(nullptr);
    standin_trace(method);
    (traceValue(values), ...);
}

}  // namespace standin
