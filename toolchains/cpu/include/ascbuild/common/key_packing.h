// The host side of template tiling keys: GET_TPL_TILING_KEY.
#pragma once

#include <algorithm>
#include <cstdio>
#include <vector>

namespace ascbuild {

struct KeyField {
    const char* name;
    unsigned width;
    // Only a UINT field has values: the key holds a position among them. Other fields hold the value itself.
    std::vector<uint64_t> values;

    static KeyField listed(const char* name, unsigned width, const std::vector<uint64_t>& declaration) {
        KeyField field{name, width, {}};
        const uint64_t mode = declaration.at(0);
        size_t next = 1;
        if (mode != ASCENDC_TPL_UI_LIST) {
            for (uint64_t ranges = declaration.at(next++); ranges > 0; --ranges, next += 2) {
                for (uint64_t value = declaration.at(next); value <= declaration.at(next + 1); ++value) {
                    field.values.push_back(value);
                }
            }
        }
        if (mode != ASCENDC_TPL_UI_RANGE) {
            field.values.insert(field.values.end(), declaration.begin() + next, declaration.end());
        }
        return field;
    }
};

// Built from braces, so that a list may end with a comma.
struct KeyValues : std::vector<uint64_t> {
    template <class... Values>
    KeyValues(Values... values) : std::vector<uint64_t>{static_cast<uint64_t>(values)...} {}
};

inline uint64_t packKey(const std::vector<KeyField>& fields, const std::vector<uint64_t>& arguments) {
    uint64_t key = 0;
    unsigned position = 0;
    for (size_t i = 0; i < std::min(fields.size(), arguments.size()); position += fields[i++].width) {
        const std::vector<uint64_t>& values = fields[i].values;
        const auto found = std::find(values.begin(), values.end(), arguments[i]);
        if (!values.empty() && found == values.end()) {
            std::fprintf(stderr, "GET_TPL_TILING_KEY: %s is %llu, which its declaration does not list\n",
                         fields[i].name, static_cast<unsigned long long>(arguments[i]));
            return INVALID_TILING_KEY;
        }
        if (position + fields[i].width > 64) {
            return INVALID_TILING_KEY;
        }
        key |= (values.empty() ? arguments[i] : found - values.begin()) << position;
    }
    return key;
}

}  // namespace ascbuild

#define ASCENDC_TPL_UINT_DECL(name, width, ...) \
    ::ascbuild::KeyField::listed(#name, width, ::ascbuild::KeyValues{__VA_ARGS__})
#define ASCENDC_TPL_BOOL_DECL(name, ...) (::ascbuild::KeyField{#name, 1, {}})
#define ASCENDC_TPL_DTYPE_DECL(name, ...) (::ascbuild::KeyField{#name, 8, {}})
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_ARGS_DECL(op, ...) \
    static const std::vector<::ascbuild::KeyField> g_tilingDeclareParams { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::ascbuild::packKey(g_tilingDeclareParams, ::ascbuild::KeyValues{__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
