// The Tensor API, as `tensor_api/tensor.h` gives it: tensors whose layouts say how to copy and multiply them.
#pragma once

#if __NPU_ARCH__ != 3510
#error "this SoC has no Tensor API; build this code for ascend950"
#else
#include <ascbuild/kernel/tensor_api/atoms.h>
#include <ascbuild/kernel/tensor_api/squeeze.h>
#endif
