// What the device compiler's own functions for UB are built on. No page describes them, so each takes what the toolkit
// passes it, and is the tensor-level call that the toolkit makes of it, with the mask that the register holds.
#pragma once

#include <ascbuild/kernel/classic/operands.h>

// A template, so that a kernel's own function of that name wins, and an unused one costs nothing. `types` and
// `parameters` are lists in parentheses.
#define ASCBUILD_UB_INTRINSIC(name, types, parameters, ...)                                 \
    template <ASCBUILD_UNPACKED types>                                                      \
    void name(ASCBUILD_UNPACKED parameters, ascbuild::Site site = ascbuild::Site::here()) { \
        using namespace ascbuild;                                                           \
        using namespace ascbuild::intrinsic;                                                \
        __VA_ARGS__;                                                                        \
    }
#define ASCBUILD_UNPACKED(...) __VA_ARGS__

namespace ascbuild::intrinsic {

// On a device a pointer into UB is its offset, so kernels also make one from a number.
template <class T>
AscendC::LocalTensor<T> at(const T* address) {
    return ubFrom<T>(reinterpret_cast<uint64_t>(address));
}

template <class T>
AscendC::LocalTensor<T> as(const void* address) {
    return at(static_cast<const T*>(address));
}

template <class T>
AscendC::GlobalTensor<T> global(const void* address) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(static_cast<T*>(const_cast<void*>(address)));
    return tensor;
}

}  // namespace ascbuild::intrinsic
