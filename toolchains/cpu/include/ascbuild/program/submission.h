// What a program's `<<<>>>` launches and the ACL runtime (toolchains/cpu/acl) know of each other.
#pragma once

#include <ascbuild/kernel/runtime_abi.h>

namespace ascbuild::program {

// One of a kernel's arguments that is a pointer, and so must be null or lead to device memory.
struct PointerArgument {
    // From 0.
    uint32_t position;
    const void* address;
    // It points to const.
    bool isReadOnly;
    // It may point to integers, so threads may collide only because the caller's indices repeat.
    bool mayHoldIndices = true;
};

// The runtime copies this and the pointer arguments. The texts are literals.
struct Submission {
    const char* name;
    Site site;
    uint32_t blocks;
    // The UB that the launch asks for besides what the kernel declares.
    uint32_t dynamicUbBytes;
    void* stream;
    // Runs one block, with `closure` as the context's only argument. A replay calls it again.
    KernelFunction kernel;
    // Holds the arguments. The runtime releases it when the launch is over.
    void* closure;
    void (*release)(void* closure);
    const PointerArgument* pointers;
    uint32_t pointerCount;
    const Registers* registers;
    // The code tells of its plain loads and stores (simt/raw_access.h).
    bool isWatched;
    // The device compiler's options of these names.
    bool autoSync;
    bool cleansAtEnd;
    Mix mix;
    // As `kernel`, for cube cores.
    KernelFunction cubeKernel;
};

}  // namespace ascbuild::program

extern "C" __attribute__((visibility("default"))) void ascbuild_submit(const ascbuild::program::Submission*);

// For generated host code, whose lines mean nothing to the user. The name must last as long as the program.
extern "C" __attribute__((visibility("default"))) void ascbuild_name_allocation(const void* address, const char* name);

// The chip that the program was built for, by its full name. Each source that is compiled as Ascend C defines it
// weakly.
extern "C" __attribute__((visibility("default"), weak)) const char ascbuild_chip[];
