// The tensor-level API: queues, copies and vector calls.
#pragma once

#include <ascbuild/kernel/classic/arithmetic.h>
#include <ascbuild/kernel/classic/builtins.h>
#include <ascbuild/kernel/classic/cast.h>
#include <ascbuild/kernel/classic/compare.h>
#include <ascbuild/kernel/classic/copy.h>
#include <ascbuild/kernel/classic/custom_pools.h>
#include <ascbuild/kernel/classic/debug.h>
#include <ascbuild/kernel/classic/dequantize.h>
#include <ascbuild/kernel/classic/dump.h>
#include <ascbuild/kernel/classic/fill.h>
#include <ascbuild/kernel/classic/fused_casts.h>
#include <ascbuild/kernel/classic/global_fill.h>
#include <ascbuild/kernel/classic/handovers.h>
#include <ascbuild/kernel/classic/interleave.h>
#include <ascbuild/kernel/classic/internals.h>
#include <ascbuild/kernel/classic/interpolate.h>
#include <ascbuild/kernel/classic/leaked_names.h>
#include <ascbuild/kernel/classic/operators.h>
#include <ascbuild/kernel/classic/pipe.h>
#include <ascbuild/kernel/classic/profiling.h>
#include <ascbuild/kernel/classic/rearrange.h>
#include <ascbuild/kernel/classic/reduce.h>
#include <ascbuild/kernel/classic/scalar.h>
#include <ascbuild/kernel/classic/shape_info.h>
#include <ascbuild/kernel/classic/slices.h>
#include <ascbuild/kernel/classic/static_tensors.h>
#include <ascbuild/kernel/classic/tensor_list.h>
#include <ascbuild/kernel/classic/transpose.h>
#include <ascbuild/kernel/classic/type_traits.h>
#if __NPU_ARCH__ == 3510
#include <ascbuild/kernel/classic/atomics.h>
#include <ascbuild/kernel/classic/nddma.h>
#elif __NPU_ARCH__ == 2201 && !defined(ASCBUILD_INTERPRETED)
#include <ascbuild/kernel/classic/intrinsic_copies.h>
#include <ascbuild/kernel/classic/intrinsics.h>
#elif __NPU_ARCH__ == 2002
#include <ascbuild/kernel/classic/proposals.h>
#endif
