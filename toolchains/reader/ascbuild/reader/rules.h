// The kernel API as the check of the device compiler's rules reads it, with keywords that leave a trace.
// It is precompiled without function bodies, so that a check instantiates only the user's code.
#pragma once

#include <ascbuild/reader/std/float.h>
#include <ascbuild/reader/std/traits.h>

#include <ascbuild/common/template_argument.h>
#include <ascbuild/kernel/api.h>

#define ASCBUILD_SAYS(word) __attribute__((annotate(#word)))

#undef __global__
#undef __aicore__
#undef __vector__
#undef __host__
#undef __host_aicore__
#undef __callee__
#undef __simd_vf__
#undef __simd_callee__
#undef __simt_vf__
#undef __simt_callee__
#undef __VEC_SCOPE__
#define __global__ ASCBUILD_SAYS(global)
#define __aicore__ ASCBUILD_SAYS(aicore)
#define __vector__ __aicore__
#define __cube__ __aicore__
#define __mix__(...) __aicore__
#define __host__ ASCBUILD_SAYS(host)
#define __host_aicore__ __host__ __aicore__
#define __callee__ ASCBUILD_SAYS(callee)
#define __simd_vf__ ASCBUILD_SAYS(simd_vf)
#define __simd_callee__ ASCBUILD_SAYS(simd_callee)
#define __simt_vf__ ASCBUILD_SAYS(simt_vf)
#define __simt_callee__ ASCBUILD_SAYS(simt_callee)
#define __VEC_SCOPE__                                 \
    if (ASCBUILD_SAYS(scope) int ascbuild_scope; 0) { \
    } else

// With `address_space`, no pointer would fit our signatures, and clang drops a whole instance at its first error.
// `noderef` is the one attribute that stays on a type through templates and changes nothing. It takes no argument, so
// source/rules/spaces.py counts it, in base 4 because a qualifier may be repeated.
#define ASCBUILD_FOUR(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
// The empty list keeps clang from hiding the attributes behind the macro's name.
#define ASCBUILD_SPACE(...) __attribute__((__VA_ARGS__)) __attribute__(())

#undef __gm__
#undef __ubuf__
#undef __local_mem__
#undef __tiling_data_ptr__
#undef GM_ADDR
#define __gm__ ASCBUILD_SPACE(noderef)
#define __ubuf__ ASCBUILD_SPACE(ASCBUILD_FOUR(noderef))
#define __local_mem__ __ubuf__
// Where the tiling data lies depends on how the kernel is built.
#define __tiling_data_ptr__ ASCBUILD_SPACE(ASCBUILD_FOUR(ASCBUILD_FOUR(noderef)))
#define GM_ADDR __gm__ uint8_t*

// What a macro does counts as the user's code, so these only declare their variable.
#undef GET_TILING_DATA_MEMBER
#undef GET_TILING_DATA_PTR_WITH_STRUCT
#undef COPY_TILING_WITH_STRUCT
#undef COPY_TILING_WITH_ARRAY
#define GET_TILING_DATA_MEMBER(Struct, member, name, address) \
    auto name = ::ascbuild::loadTiling<decltype(Struct::member)>(nullptr);
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) __tiling_data_ptr__ Struct* name;
#define COPY_TILING_WITH_STRUCT(Struct, source, name) __tiling_data_ptr__ const Struct* name;
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) __tiling_data_ptr__ const Element(*name)[count];
