// The register-level API of ascend950: AscendC::Reg, also spelled MicroAPI.
#pragma once

#include <ascbuild/kernel/reg/arithmetic.h>
#include <ascbuild/kernel/reg/arrange.h>
#include <ascbuild/kernel/reg/builtins.h>
#include <ascbuild/kernel/reg/cast.h>
#include <ascbuild/kernel/reg/masks.h>
#include <ascbuild/kernel/reg/reduce.h>
#include <ascbuild/kernel/reg/transfer.h>

#define ASCBUILD_NAME(current, earlier) current
#include <ascbuild/kernel/reg/transfer_calls.h>
#undef ASCBUILD_NAME
#define ASCBUILD_NAME(current, earlier) earlier
#include <ascbuild/kernel/reg/transfer_calls.h>
#undef ASCBUILD_NAME

// Kernels write `LoadAlign<T>(...)` and leave its namespace to argument-dependent lookup. In C++17, g++ parses that
// only when some template of the name is visible.
namespace AscendC {
template <class>
void LoadAlign() = delete;
template <class>
void StoreAlign() = delete;
template <class>
void LoadUnAlign() = delete;
template <class>
void StoreUnAlign() = delete;
template <class>
void Move() = delete;
template <class>
void Reduce() = delete;
}  // namespace AscendC
