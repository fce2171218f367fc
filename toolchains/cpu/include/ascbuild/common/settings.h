// Calls take their settings as a template parameter that refers to a constant struct.
// Where that constant belongs to a template and no argument's type does, g++ 12 and clang 14 crash or call another
// specialisation. So, except for a recent clang, the struct converts to a number, and the parameter is that number.
#pragma once

#include <ascbuild/common/traits.h>

#if !defined(__clang__) || __clang_major__ < 18
// Goes after the fields, and lists them. Each must fit a signed byte.
#define ASCBUILD_SETTINGS(...)                                                                \
    enum class Packed : uint64_t {};                                                          \
    constexpr operator Packed() const { return Packed{::ascbuild::packFields(__VA_ARGS__)}; } \
    constexpr auto unpacked(Packed packed) {                                                  \
        ::ascbuild::unpackFields(static_cast<uint64_t>(packed), __VA_ARGS__);                 \
        return *this;                                                                         \
    }

namespace ascbuild {

template <class... Fields>
constexpr uint64_t packFields(Fields... fields) {
    uint64_t bits = 0;
    int shift = -8;
    ((bits |= uint64_t{static_cast<uint8_t>(fields)} << (shift += 8)), ...);
    return bits;
}

template <class... Fields>
constexpr void unpackFields(uint64_t bits, Fields&... fields) {
    ((fields = static_cast<Fields>(static_cast<int8_t>(bits)), bits >>= 8), ...);
}

template <class Struct>
using Settings = typename Struct::Packed;
template <class Struct, Settings<Struct> given>
inline constexpr Struct settingsOf = Struct{}.unpacked(given);

}  // namespace ascbuild
#else
#define ASCBUILD_SETTINGS(...)

namespace ascbuild {

template <class Struct>
using Settings = const Struct&;
template <class Struct, Settings<Struct> given>
inline constexpr Struct settingsOf = given;

}  // namespace ascbuild
#endif
