// The key and registration macros of a kernel entry, as records for ascbuild/operators/kernels.py.
#pragma once

#include <ascbuild/reader/record.h>

// Deprecation reports every use, those in #if included.
#define TILING_KEY_VAR ascbuild_tiling_key
#pragma clang deprecated(TILING_KEY_VAR, "@key_macro")
extern const unsigned long ascbuild_tiling_key;

#define TILING_KEY_IS(...) (ASCBUILD_RECORD("keys", __VA_ARGS__) ascbuild_tiling_key == (__VA_ARGS__))
#define TILING_KEY_LIST(...) (ASCBUILD_RECORD("keys", __VA_ARGS__) ascbuild_tiling_key == (__VA_ARGS__))
#define KERNEL_TASK_TYPE_DEFAULT(type) ASCBUILD_RECORD("default_type", type)
#define KERNEL_TASK_TYPE(key, type) ASCBUILD_RECORD("type", key, type)
#define REGISTER_TILING_DEFAULT(...) ASCBUILD_RECORD("default_struct", __VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) ASCBUILD_RECORD("struct", condition __VA_ARGS__)
#define REGISTER_NONE_TILING ASCBUILD_RECORD("no_struct", )
#define ENABLE_DETERMINISTIC()

#undef GET_TILING_DATA
#define GET_TILING_DATA(name, address) \
    ASCBUILD_RECORD("unnamed_struct", ) GET_TILING_DATA_WITH_STRUCT(ASCBUILD_TILING_STRUCT, name, address)
