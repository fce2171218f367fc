// The SIMD C API, as `c_api/asc_simd.h` gives it to a vector core.
#pragma once

#ifdef ASCBUILD_PURE_SIMT
#error "the SIMD C API cannot be used with --enable-simt; drop that option, or the header"
#elif __NPU_ARCH__ != 2201 && __NPU_ARCH__ != 3510
#error "this SoC has no C API; build this code for ascend910b, ascend910_93 or ascend950"
#else

#include <ascbuild/kernel/c_api/copies.h>
#include <ascbuild/kernel/c_api/cube/loads.h>
#include <ascbuild/kernel/c_api/cube/products.h>
#include <ascbuild/kernel/c_api/memory/sort.h>
#include <ascbuild/kernel/c_api/memory/transpose.h>
#include <ascbuild/kernel/c_api/scalar.h>
#include <ascbuild/kernel/c_api/sync.h>
#include <ascbuild/kernel/c_api/system.h>
#if __NPU_ARCH__ == 2201
#include <ascbuild/kernel/c_api/memory/arithmetic.h>
#include <ascbuild/kernel/c_api/memory/casts.h>
#include <ascbuild/kernel/c_api/memory/compare.h>
#include <ascbuild/kernel/c_api/memory/rearrange.h>
#include <ascbuild/kernel/c_api/memory/reduce.h>
#else
#include <ascbuild/kernel/c_api/nddma.h>
#include <ascbuild/kernel/c_api/reg/arithmetic.h>
#include <ascbuild/kernel/c_api/reg/arrange.h>
#include <ascbuild/kernel/c_api/reg/casts.h>
#include <ascbuild/kernel/c_api/reg/loads.h>
#include <ascbuild/kernel/c_api/reg/masks.h>
#include <ascbuild/kernel/c_api/reg/reduce.h>
#include <ascbuild/kernel/c_api/reg/stores.h>
#endif

// The calls are defined in our own namespace, where a kernel's names cannot clash with those that their bodies use.
using namespace ascbuild::c_api::exported;

#endif
