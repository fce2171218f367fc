// The keywords that the translator (ascbuild/builder/translator) reads and then removes. They outlast preprocessing.
#pragma once

#undef __global__
#undef __aicore__
#undef __vector__
#undef __host_aicore__
#undef __callee__
#undef __simd_vf__
#undef __simd_callee__
#undef __simt_callee__
#undef __ubuf__
#undef __local_mem__
#undef __cbuf__
#undef __ca__
#undef __cb__
#undef __cc__
#undef __fbuf__
#undef __biasbuf__
#undef __kfc_workspace__
#define __global__ __global__
#define __aicore__ __aicore__
#define __vector__ __vector__
#define __host_aicore__ __host_aicore__
#define __callee__ __callee__
#define __simd_vf__ __simd_vf__
#define __simd_callee__ __simd_callee__
#define __simt_callee__ __simt_callee__
#define __ubuf__ __ubuf__
#define __local_mem__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#define __fbuf__ __fbuf__
#define __biasbuf__ __biasbuf__
#define __kfc_workspace__ __kfc_workspace__

#if __NPU_ARCH__ == 3510
#undef __simt_vf__
#define __simt_vf__ __simt_vf__
#endif

#ifdef ASCBUILD_PURE_SIMT
#undef __launch_bounds__
#undef __maxnreg__
#define __launch_bounds__(...) __launch_bounds__(__VA_ARGS__)
#endif

#ifdef ASCBUILD_PROGRAM
// In both of its passes, by which a header knows that it is read as Ascend C.
#define __CCE__ 1
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE_DEFAULT(type) __ascbuild_kernel_type(type)
#endif
