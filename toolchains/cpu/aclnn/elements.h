// The types of a tensor's elements, and the conversion of a scalar from one to another.
#pragma once

#include <cstring>
#include <optional>

#include <ascbuild/acl/types.h>
#include <ascbuild/common/types.h>

#include "../runtime/report.h"

namespace ascbuild::aclnn {

using sim::formatted;

struct ElementType {
    aclDataType id;
    const char* name;
    uint32_t bits;
};

#define ASCBUILD_TYPE(id, bits) {id, #id, bits}
constexpr ElementType kElementTypes[] = {
    ASCBUILD_TYPE(ACL_FLOAT, 32),       ASCBUILD_TYPE(ACL_FLOAT16, 16),    ASCBUILD_TYPE(ACL_BF16, 16),
    ASCBUILD_TYPE(ACL_DOUBLE, 64),      ASCBUILD_TYPE(ACL_INT8, 8),        ASCBUILD_TYPE(ACL_INT16, 16),
    ASCBUILD_TYPE(ACL_INT32, 32),       ASCBUILD_TYPE(ACL_INT64, 64),      ASCBUILD_TYPE(ACL_UINT8, 8),
    ASCBUILD_TYPE(ACL_UINT16, 16),      ASCBUILD_TYPE(ACL_UINT32, 32),     ASCBUILD_TYPE(ACL_UINT64, 64),
    ASCBUILD_TYPE(ACL_BOOL, 8),         ASCBUILD_TYPE(ACL_COMPLEX32, 32),  ASCBUILD_TYPE(ACL_COMPLEX64, 64),
    ASCBUILD_TYPE(ACL_COMPLEX128, 128), ASCBUILD_TYPE(ACL_INT4, 4),        ASCBUILD_TYPE(ACL_UINT1, 1),
    ASCBUILD_TYPE(ACL_HIFLOAT8, 8),     ASCBUILD_TYPE(ACL_FLOAT8_E5M2, 8), ASCBUILD_TYPE(ACL_FLOAT8_E4M3FN, 8),
    ASCBUILD_TYPE(ACL_FLOAT8_E8M0, 8),  ASCBUILD_TYPE(ACL_FLOAT6_E3M2, 6), ASCBUILD_TYPE(ACL_FLOAT6_E2M3, 6),
    ASCBUILD_TYPE(ACL_FLOAT4_E2M1, 4),  ASCBUILD_TYPE(ACL_FLOAT4_E1M2, 4),
};
#undef ASCBUILD_TYPE

// One that no kernel takes has no bits.
inline ElementType typeOf(int id) {
    for (const ElementType& type : kElementTypes) {
        if (type.id == id) {
            return type;
        }
    }
    return {ACL_DT_UNDEFINED, "an unknown dtype", 0};
}

inline size_t bytesOf(uint64_t elements, int type) { return (elements * typeOf(type).bits + 7) / 8; }

template <class T>
std::string bytesIn(const T& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Calls `visit` with a value of the C++ type of a real dtype. False for any other.
template <class Visit>
bool withRealType(int type, Visit visit) {
    switch (type) {
        case ACL_FLOAT:
            return visit(float{}), true;
        case ACL_FLOAT16:
            return visit(half{}), true;
        case ACL_BF16:
            return visit(bfloat16_t{}), true;
        case ACL_DOUBLE:
            return visit(double{}), true;
        case ACL_INT8:
            return visit(int8_t{}), true;
        case ACL_INT16:
            return visit(int16_t{}), true;
        case ACL_INT32:
            return visit(int32_t{}), true;
        case ACL_INT64:
            return visit(int64_t{}), true;
        case ACL_UINT8:
            return visit(uint8_t{}), true;
        case ACL_UINT16:
            return visit(uint16_t{}), true;
        case ACL_UINT32:
            return visit(uint32_t{}), true;
        case ACL_UINT64:
            return visit(uint64_t{}), true;
        case ACL_BOOL:
            return visit(bool{}), true;
        default:
            return false;
    }
}

// The bytes of one element as another type. Nothing if there is no such conversion.
inline std::optional<std::string> converted(const std::string& element, int from, int to) {
    if (from == to) {
        return element;
    }
    const auto partOf = [](int type) { return type == ACL_COMPLEX64 ? ACL_FLOAT : ACL_DOUBLE; };
    if (to == ACL_COMPLEX64 || to == ACL_COMPLEX128) {
        const bool isComplex = from == ACL_COMPLEX64 || from == ACL_COMPLEX128;
        const size_t width = element.size() / (1 + isComplex);
        const int part = isComplex ? partOf(from) : from;
        const auto real = converted(element.substr(0, width), part, partOf(to));
        const auto imaginary = converted(isComplex ? element.substr(width) : std::string(width, 0), part, partOf(to));
        return real && imaginary ? std::optional(*real + *imaginary) : std::nullopt;
    }
    // It holds every integer of 64 bits.
    long double number = 0;
    std::string result;
    const auto read = [&](auto value) {
        std::memcpy(static_cast<void*>(&value), element.data(), sizeof value);
        number = +value;
    };
    const auto write = [&](auto value) {
        using T = decltype(value);
        if constexpr (isSame<T, bool>) {
            result = bytesIn(number != 0);
        } else if constexpr (isInteger<T>) {
            result = bytesIn(number < 0 ? T(static_cast<int64_t>(number)) : T(static_cast<uint64_t>(number)));
        } else {
            result = bytesIn(T(static_cast<double>(number)));
        }
    };
    return withRealType(from, read) && withRealType(to, write) ? std::optional(result) : std::nullopt;
}

}  // namespace ascbuild::aclnn
