// SIMT code reaches memory through plain pointers, which announce nothing. So the checker runs a second build of such a
// kernel, in which the compiler calls these hooks before each load and store. They have ThreadSanitizer's names, but
// its runtime is not linked.
#pragma once

#include <ascbuild/kernel/simt/spinning.h>

namespace ascbuild::simt {

#ifndef ASCBUILD_WATCHED
inline void copyUnwatched(void* to, const void* from, uint32_t bytes) { __builtin_memcpy(to, from, bytes); }
#else
// For an access that has announced itself as something other than a plain load or store.
__attribute__((noinline, no_sanitize("thread"))) inline void copyUnwatched(void* to, const void* from, uint32_t bytes) {
    for (uint32_t i = 0; i < bytes; ++i) {
        static_cast<volatile uint8_t*>(to)[i] = static_cast<const uint8_t*>(from)[i];
    }
}

#define ASCBUILD_HOOK(name, use, bytes, ...)                                                                  \
    extern "C" __attribute__((weak, used, noinline, no_sanitize("thread"))) void __tsan_##name(__VA_ARGS__) { \
        if (running != nullptr && running->rawAccess != nullptr) {                                            \
            running->rawAccess(Use::use, address, bytes, __builtin_return_address(0));                        \
        }                                                                                                     \
    }
#define ASCBUILD_VOLATILE_HOOK(name, use, bytes)                                                                \
    extern "C" __attribute__((weak, used, noinline, no_sanitize("thread"))) void __tsan_##name(void* address) { \
        noteVolatile(Use::use, address, bytes, __builtin_return_address(0));                                    \
    }
#define ASCBUILD_HOOKS(bytes)                                             \
    ASCBUILD_VOLATILE_HOOK(volatile_read##bytes, Read, bytes)             \
    ASCBUILD_VOLATILE_HOOK(volatile_write##bytes, Write, bytes)           \
    ASCBUILD_VOLATILE_HOOK(unaligned_volatile_read##bytes, Read, bytes)   \
    ASCBUILD_VOLATILE_HOOK(unaligned_volatile_write##bytes, Write, bytes) \
    ASCBUILD_HOOK(read##bytes, Read, bytes, void* address)                \
    ASCBUILD_HOOK(write##bytes, Write, bytes, void* address)              \
    ASCBUILD_HOOK(unaligned_read##bytes, Read, bytes, void* address)      \
    ASCBUILD_HOOK(unaligned_write##bytes, Write, bytes, void* address)
ASCBUILD_HOOKS(1)
ASCBUILD_HOOKS(2)
ASCBUILD_HOOKS(4)
ASCBUILD_HOOKS(8)
ASCBUILD_HOOKS(16)
ASCBUILD_HOOK(read_range, Read, bytes, void* address, long bytes)
ASCBUILD_HOOK(write_range, Write, bytes, void* address, long bytes)
ASCBUILD_HOOK(vptr_read, Read, sizeof(void*), void* address)
ASCBUILD_HOOK(vptr_update, Write, sizeof(void*), void* address, void*)
#undef ASCBUILD_HOOKS
#undef ASCBUILD_VOLATILE_HOOK
#undef ASCBUILD_HOOK

// The addr2line of binutils 2.40 misnames the first file in g++'s line table. This comes first, so that is not the
// user's.
#ifndef __clang__
extern "C" __attribute__((no_reorder)) void __tsan_init();
#endif
extern "C" __attribute__((weak, used, no_sanitize("thread"))) void __tsan_init() {}

extern "C" __attribute__((weak, used, visibility("default"))) void ascbuild_is_watched() {}

// Newer clang turns the copy of a struct into one of these.
extern "C" __attribute__((weak, used, noinline, no_sanitize("thread"))) void* __tsan_memmove(void* to, const void* from,
                                                                                             unsigned long bytes) {
    __tsan_read_range(const_cast<void*>(from), bytes);
    __tsan_write_range(to, bytes);
    return __builtin_memmove(to, from, bytes);
}
extern "C" void* __tsan_memcpy(void*, const void*, unsigned long) __attribute__((weak, alias("__tsan_memmove")));
extern "C" __attribute__((weak, used, noinline, no_sanitize("thread"))) void* __tsan_memset(void* to, int value,
                                                                                            unsigned long bytes) {
    __tsan_write_range(to, bytes);
    return __builtin_memset(to, value, bytes);
}
#endif

}  // namespace ascbuild::simt
