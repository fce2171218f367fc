// Which memory a pure SIMT kernel's pointer leads to, and its address there.
#pragma once

#include <ascbuild/kernel/constraints/simt.h>
#include <ascbuild/kernel/memory.h>

namespace ascbuild::simt {

// A template, so that only a call fails to compile.
template <int>
inline constexpr bool isPure =
#ifdef ASCBUILD_PURE_SIMT
    true;
#else
    false;
#endif

inline uintptr_t ownFrame() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

// A thread's stack has a megabyte, and far more than that lies unmapped around every other memory.
inline bool isOnStack(const volatile void* address) {
    constexpr uintptr_t kReach = 1 << 20;
    return reinterpret_cast<uintptr_t>(address) - ownFrame() + kReach < 2 * kReach;
}

// The device's lowest addresses are in none of its memories.
inline bool isInGlobalMemory(const void* address) {
    return reinterpret_cast<uintptr_t>(address) > 0xFFFF && !isInUb(address) && !isOnStack(address);
}

}  // namespace ascbuild::simt

#define ASCBUILD_ADDRESS_CALL(Result, name, parameter, ...) \
    template <int unused = 0>                               \
    Result name(parameter) {                                \
        using namespace ascbuild;                           \
        using namespace ascbuild::simt;                     \
        ASCBUILD_CONSTRAINTS(name, any)                     \
        return __VA_ARGS__;                                 \
    }
ASCBUILD_ADDRESS_CALL(unsigned, __isGlobal, const void* pointer, isInGlobalMemory(pointer))
ASCBUILD_ADDRESS_CALL(unsigned, __isUbuf, const void* pointer, isInUb(pointer))
ASCBUILD_ADDRESS_CALL(unsigned, __isLocal, const void* pointer, isOnStack(pointer))
ASCBUILD_ADDRESS_CALL(size_t, __cvta_generic_to_global, const void* pointer, reinterpret_cast<size_t>(pointer))
ASCBUILD_ADDRESS_CALL(void*, __cvta_global_to_generic, size_t address, reinterpret_cast<void*>(address))
ASCBUILD_ADDRESS_CALL(size_t, __cvta_generic_to_ubuf, const void* pointer, static_cast<uint32_t>(ubOffset(pointer)))
ASCBUILD_ADDRESS_CALL(void*, __cvta_ubuf_to_generic, size_t address, core().ub + address)
// As on the device, an address in the stack has 32 bits.
ASCBUILD_ADDRESS_CALL(size_t, __cvta_generic_to_local, const void* pointer,
                      static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)))
template <int unused = 0>
void* __cvta_local_to_generic(size_t address) {
    using namespace ascbuild::simt;
    ASCBUILD_CONSTRAINTS(__cvta_local_to_generic, any)
    const uintptr_t frame = ownFrame();
    return reinterpret_cast<void*>(frame + static_cast<int32_t>(address - frame));
}
#undef ASCBUILD_ADDRESS_CALL
