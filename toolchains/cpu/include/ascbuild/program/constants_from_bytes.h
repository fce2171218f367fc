// bisheng's built-in for specialising a kernel ahead of time: the struct that an array of constant bytes holds.
#pragma once

#include <ascbuild/common/traits.h>

template <class T>
constexpr T convert_from_bytes(const uint8_t* bytes) {
    struct Bytes {
        uint8_t all[sizeof(T)];
    } copy{};
    for (size_t i = 0; i < sizeof(T); ++i) {
        copy.all[i] = bytes[i];
    }
    return ascbuild::bitCast<T>(copy);
}
