// The tiling-key template macros, as records for ascbuild/operators/key_templates.py.
// Each item becomes `@KIND "name" values;`. Names are quoted so that a macro of the same name leaves them alone.
#pragma once

#include <ascbuild/reader/record.h>

#define ASCENDC_TPL_ARGS_DECL(op, ...) ASCBUILD_RECORD("declaration", __VA_ARGS__)
#define ASCENDC_TPL_SEL(...) ASCBUILD_RECORD("selections", __VA_ARGS__)

// clang-format off
#define ASCENDC_TPL_ARGS_SEL(...) @ARGS ""; __VA_ARGS__

#undef ASCENDC_TPL_INPUT
#undef ASCENDC_TPL_OUTPUT
#define ASCENDC_TPL_INPUT(index) inputs:index
#define ASCENDC_TPL_OUTPUT(index) outputs:index

#define ASCENDC_TPL_UINT_DECL(name, ...) @UINT #name __VA_ARGS__;
#define ASCENDC_TPL_UINT_SEL(name, ...) @UINT #name __VA_ARGS__;
#define ASCENDC_TPL_BOOL_DECL(name, ...) @BOOL #name __VA_ARGS__;
#define ASCENDC_TPL_BOOL_SEL(name, ...) @BOOL #name __VA_ARGS__;
#define ASCENDC_TPL_DTYPE_DECL(name, ...) @DTYPE #name __VA_ARGS__;
#define ASCENDC_TPL_DTYPE_SEL(name, ...) @DTYPE #name __VA_ARGS__;
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) @DATATYPE #name __VA_ARGS__;
#define ASCENDC_TPL_DATATYPE_SEL(name, ...) @DATATYPE #name __VA_ARGS__;
#define ASCENDC_TPL_FORMAT_DECL(name, ...) @FORMAT #name __VA_ARGS__;
#define ASCENDC_TPL_FORMAT_SEL(name, ...) @FORMAT #name __VA_ARGS__;
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) @SHARED_KERNEL_TYPE #name __VA_ARGS__;
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL(name, ...) @SHARED_KERNEL_TYPE #name __VA_ARGS__;

#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) @KERNEL_TYPE "" __VA_ARGS__;
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) @DETERMINISTIC "" __VA_ARGS__;
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) @TILING_STRUCT "" __VA_ARGS__;
// clang-format on
