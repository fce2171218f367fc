// Host-side tiling structs, reduced to annotations for ascbuild/source/unit.py.
// A field's type travels as text, so it need not be declared.
#pragma once

#include <ascbuild/reader/std/containers.h>

#define ASCBUILD_NOTE(text) __attribute__((annotate(text)))

#define BEGIN_TILING_DATA_DEF(name) struct ASCBUILD_NOTE("tiling") name {
#define TILING_DATA_FIELD_DEF(type, name) ASCBUILD_NOTE("scalar " #type) char name##_;
#define TILING_DATA_FIELD_DEF_ARR(type, length, name) ASCBUILD_NOTE("array " #type) char name##_[length];
#define TILING_DATA_FIELD_DEF_STRUCT(type, name) ASCBUILD_NOTE("struct " #type) char name##_;
#define END_TILING_DATA_DEF \
    }                       \
    ;
#define REGISTER_TILING_DATA_CLASS(op, name) ASCBUILD_NOTE("register " #op " " #name) extern int ascbuild_tiling_##op;
