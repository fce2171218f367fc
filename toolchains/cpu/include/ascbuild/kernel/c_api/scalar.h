// What the scalar unit computes, and its accesses to global memory that go past the data cache.
#pragma once

#include <ascbuild/kernel/c_api/system.h>

namespace ascbuild::c_api::exported {

inline int64_t asc_clz(uint64_t value) { return AscendC::CountLeadingZero(value); }
inline int64_t asc_ffs(uint64_t value) { return AscendC::GetSFFValue<1>(value); }
inline int64_t asc_ffz(uint64_t value) { return AscendC::GetSFFValue<0>(value); }
inline int64_t asc_popc(uint64_t value) { return AscendC::GetBitCount<1>(value); }
inline int64_t asc_zero_bits_cnt(uint64_t value) { return AscendC::GetBitCount<0>(value); }
inline int64_t asc_sflbits(int64_t value) { return AscendC::CountBitsCntSameAsSignBit(value); }
inline uint64_t asc_set_nthbit(uint64_t bits, int64_t position) { return ::sbitset1(bits, position); }
inline uint64_t asc_clear_nthbit(uint64_t bits, int64_t position) { return ::sbitset0(bits, position); }

#if __NPU_ARCH__ == 3510
#define ASCBUILD_TO_INTEGER(name, rounding)                  \
    template <class To = int32_t>                            \
    To name(float value) {                                   \
        return convert<To>(value, Rounding::rounding, true); \
    }
ASCBUILD_TO_INTEGER(asc_float2int32_rn, NearestEven)
ASCBUILD_TO_INTEGER(asc_float2int32_rna, NearestAway)
ASCBUILD_TO_INTEGER(asc_float2int32_rd, Floor)
ASCBUILD_TO_INTEGER(asc_float2int32_ru, Ceil)
#undef ASCBUILD_TO_INTEGER

template <class T>
void asc_store_dev(T* address, NoDeduce<T> value, ASCBUILD_C_SITE) {
    const Call call("asc_store_dev", site);
    ASCBUILD_CONSTRAINTS(asc_store_dev, any)
    *touchDirectly(address, Use::Write, site) = value;
}

// Each returns the value that it replaced. SIMT code has calls of the same names, which take more dtypes.
#define ASCBUILD_ATOMIC(name, parameters, arguments, result)                                   \
    template <class T, EnableIf<isIn<T>(Int32s | Int64s | F32)> = 0>                           \
    T name(T* address, ASCBUILD_C_LIST parameters, ASCBUILD_C_SITE) {                          \
        if (isInThreads()) {                                                                   \
            return ::name(static_cast<volatile T*>(address), ASCBUILD_C_LIST arguments, site); \
        }                                                                                      \
        const Call call(#name, site);                                                          \
        ASCBUILD_CONSTRAINTS(name, scalar)                                                     \
        const T old = *classic::updateDirectly(address, site);                                 \
        *address = result;                                                                     \
        return old;                                                                            \
    }
#define ASCBUILD_UPDATE(name, result) ASCBUILD_ATOMIC(name, (NoDeduce<T> value), (value), result)
ASCBUILD_UPDATE(asc_atomic_add, instruction::Add{}(old, value))
ASCBUILD_UPDATE(asc_atomic_sub, instruction::Sub{}(old, value))
ASCBUILD_UPDATE(asc_atomic_max, instruction::Max{}(old, value))
ASCBUILD_UPDATE(asc_atomic_min, instruction::Min{}(old, value))
ASCBUILD_UPDATE(asc_atomic_and, old& value)
ASCBUILD_UPDATE(asc_atomic_or, old | value)
ASCBUILD_UPDATE(asc_atomic_xor, old ^ value)
ASCBUILD_UPDATE(asc_atomic_exch, value)
ASCBUILD_UPDATE(asc_atomic_inc, old >= value ? 0 : old + 1)
ASCBUILD_UPDATE(asc_atomic_dec, old == 0 || old > value ? value : old - 1)
ASCBUILD_ATOMIC(asc_atomic_cas, (NoDeduce<T> expected, NoDeduce<T> value), (expected, value),
                __builtin_memcmp(&old, &expected, sizeof old) == 0 ? value : old)
#undef ASCBUILD_UPDATE
#undef ASCBUILD_ATOMIC
#endif

}  // namespace ascbuild::c_api::exported
