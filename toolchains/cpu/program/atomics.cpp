// In a watched build (kernel/simt/raw_access.h), g++ calls these in place of the atomic operations of host code.
#include <stdint.h>

#define ASCBUILD_UPDATE(bits, name, builtin)                                                                   \
    uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t* address, uint##bits##_t value, int) { \
        return __atomic_##builtin(address, value, __ATOMIC_SEQ_CST);                                           \
    }

#define ASCBUILD_COMPARE(bits, strength)                                                                               \
    bool __tsan_atomic##bits##_compare_exchange_##strength(volatile uint##bits##_t* address, uint##bits##_t* expected, \
                                                           uint##bits##_t value, int, int) {                           \
        return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);       \
    }

#define ASCBUILD_ATOMICS(bits)                                                                      \
    uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t* address, int) {        \
        return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                          \
    }                                                                                               \
    void __tsan_atomic##bits##_store(volatile uint##bits##_t* address, uint##bits##_t value, int) { \
        __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                         \
    }                                                                                               \
    ASCBUILD_UPDATE(bits, exchange, exchange_n)                                                     \
    ASCBUILD_UPDATE(bits, fetch_add, fetch_add)                                                     \
    ASCBUILD_UPDATE(bits, fetch_sub, fetch_sub)                                                     \
    ASCBUILD_UPDATE(bits, fetch_and, fetch_and)                                                     \
    ASCBUILD_UPDATE(bits, fetch_or, fetch_or)                                                       \
    ASCBUILD_UPDATE(bits, fetch_xor, fetch_xor)                                                     \
    ASCBUILD_UPDATE(bits, fetch_nand, fetch_nand)                                                   \
    ASCBUILD_COMPARE(bits, strong)                                                                  \
    ASCBUILD_COMPARE(bits, weak)

extern "C" {

ASCBUILD_ATOMICS(8)
ASCBUILD_ATOMICS(16)
ASCBUILD_ATOMICS(32)
ASCBUILD_ATOMICS(64)

void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
}
