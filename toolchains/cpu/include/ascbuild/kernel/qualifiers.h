// The device compiler's keywords. A CPU has one address space and one kind of function.
#pragma once

#define __global__
#ifndef __aicore__
#define __aicore__
#endif
#define __host__
#define __host_aicore__
#define __callee__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__
#define __simt_callee__
#define __vector__
#define __disable_kernel_type_autoinfer__
#define __schedmode__(...)
#define __kfc_workspace__
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __no_simd_vf_fusion__
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __forceinline__ inline
#define __VEC_SCOPE__

#define __bf16 bfloat16_t
#ifndef __clang__
// g++ would ignore the attribute, and take the vector for one element.
#define ext_vector_type(lanes) _Pragma("GCC error \"ascbuild does not implement ext_vector_type with g++\"")
#endif

#define GM_ADDR uint8_t*

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
