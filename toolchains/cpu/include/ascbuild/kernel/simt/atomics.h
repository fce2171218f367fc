// Atomic updates and cache-controlled access. Threads and cores take turns, so a plain update is already atomic.
#pragma once

#include <ascbuild/kernel/constraints/simt.h>
#include <ascbuild/kernel/instructions.h>
#include <ascbuild/kernel/memory.h>
#include <ascbuild/kernel/simt/raw_access.h>
#include <ascbuild/kernel/simt/spinning.h>
#include <ascbuild/kernel/simt/vectors.h>

namespace ascbuild::simt {

template <class T>
inline constexpr bool isAtomicInteger = isInteger<T> && sizeof(T) >= 4;

// The numpy backend has no addresses to compare.
inline bool isGlobal([[maybe_unused]] const volatile void* address) {
#ifdef ASCBUILD_INTERPRETED
    return true;
#else
    return !isInUb(const_cast<const void*>(address));
#endif
}

// A SIMT pointer leads to UB or to global memory.
template <Use use, class T>
ASCBUILD_REFUSED("an atomic operation")
T& reach(T* address, Site site) {
    const void* const plain = const_cast<const void*>(static_cast<const volatile void*>(address));
    running->access(isInUb(plain) ? Space::Ub : Space::Global, use, Pipe::Vector, plain, sizeof(T), site);
    return *address;
}

template <class T, class Update>
T update(volatile T* address, T operand, Update next, Site site) {
    T& stored = reach<Use::Atomic>(const_cast<T*>(address), site);
    T old;
    copyUnwatched(&old, &stored, sizeof old);
    const T updated = next(old, operand);
    copyUnwatched(&stored, &updated, sizeof updated);
    if (__builtin_memcmp(&old, &updated, sizeof old) == 0) {
        noteLook(&stored, sizeof old, Look::Atomic, site);
    }
    return old;
}

}  // namespace ascbuild::simt

// Each returns the value that it replaced.
#define ASCBUILD_ATOMIC(name, Name, result)                                                                            \
    template <class T>                                                                                                 \
    T asc_atomic_##name(volatile T* address, ascbuild::NoDeduce<T> operand,                                            \
                        ascbuild::Site site = ascbuild::Site::here()) {                                                \
        using namespace ascbuild;                                                                                      \
        using namespace ascbuild::simt;                                                                                \
        ASCBUILD_CONSTRAINTS(asc_atomic_##name, any)                                                                   \
        return simt::update(address, operand, [](T old, T value) -> T { return result; }, site);                       \
    }                                                                                                                  \
    namespace AscendC::Simt {                                                                                          \
    template <class T>                                                                                                 \
    T Atomic##Name(volatile T* address, ascbuild::NoDeduce<T> operand, ascbuild::Site site = ascbuild::Site::here()) { \
        return asc_atomic_##name(address, operand, site);                                                              \
    }                                                                                                                  \
    }
ASCBUILD_ATOMIC(add, Add, instruction::Add{}(old, value))
ASCBUILD_ATOMIC(sub, Sub, instruction::Sub{}(old, value))
ASCBUILD_ATOMIC(max, Max, onEach<instruction::Max>(old, value))
ASCBUILD_ATOMIC(min, Min, onEach<instruction::Min>(old, value))
ASCBUILD_ATOMIC(and, And, instruction::And{}(old, value))
ASCBUILD_ATOMIC(or, Or, instruction::Or{}(old, value))
ASCBUILD_ATOMIC(xor, Xor, old ^ value)
ASCBUILD_ATOMIC(exch, Exch, value)
ASCBUILD_ATOMIC(inc, Inc, old >= value ? 0 : old + 1)
ASCBUILD_ATOMIC(dec, Dec, old == 0 || old > value ? value : old - 1)
#undef ASCBUILD_ATOMIC

template <class T>
T asc_atomic_cas(volatile T* address, ascbuild::NoDeduce<T> expected, ascbuild::NoDeduce<T> operand,
                 ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    using namespace ascbuild::simt;
    ASCBUILD_CONSTRAINTS(asc_atomic_cas, any)
    const auto swap = [&](T old, T value) { return __builtin_memcmp(&old, &expected, sizeof old) == 0 ? value : old; };
    return simt::update(address, operand, swap, site);
}

namespace AscendC::Simt {

template <class T>
T AtomicCas(volatile T* address, ascbuild::NoDeduce<T> expected, ascbuild::NoDeduce<T> operand,
            ascbuild::Site site = ascbuild::Site::here()) {
    return asc_atomic_cas(address, expected, operand, site);
}

}  // namespace AscendC::Simt

#define ASCBUILD_CACHED_ACCESS(load, store)                                                             \
    template <class T>                                                                                  \
    T load(const T* address, ascbuild::Site site = ascbuild::Site::here()) {                            \
        using namespace ascbuild;                                                                       \
        using namespace ascbuild::simt;                                                                 \
        ASCBUILD_CONSTRAINTS(load, any)                                                                 \
        noteLook(address, sizeof(T), Look::Load, site);                                                 \
        return reach<Use::Read>(address, site);                                                         \
    }                                                                                                   \
    template <class T>                                                                                  \
    void store(T* address, ascbuild::NoDeduce<T> value, ascbuild::Site site = ascbuild::Site::here()) { \
        using namespace ascbuild;                                                                       \
        using namespace ascbuild::simt;                                                                 \
        ASCBUILD_CONSTRAINTS(store, any)                                                                \
        reach<Use::Write>(address, site) = value;                                                       \
    }
ASCBUILD_CACHED_ACCESS(asc_ldcg, asc_stcg)
ASCBUILD_CACHED_ACCESS(asc_ldca, asc_stwt)
#undef ASCBUILD_CACHED_ACCESS

// Simulated cores have no data cache, so none is ever stale.
#define ASCBUILD_INVALIDATION(name)                                                       \
    inline void name(const void* address, ascbuild::Site site = ascbuild::Site::here()) { \
        using ascbuild::simt::isGlobal;                                                   \
        ASCBUILD_CONSTRAINTS(name, any)                                                   \
    }
ASCBUILD_INVALIDATION(asc_dcci_single)
ASCBUILD_INVALIDATION(asc_dcci_entire)
#undef ASCBUILD_INVALIDATION
inline void __builtin_cce_dcci(const void*, uint64_t, uint64_t = 0) {}
