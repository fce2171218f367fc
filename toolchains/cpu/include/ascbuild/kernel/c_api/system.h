// The core's identity and control registers, its caches, and atomic copies.
#pragma once

#include <ascbuild/kernel/c_api/call.h>

namespace ascbuild::c_api {

// The bit of CTRL that makes the mask a count, which we keep with the mask.
constexpr int kMaskCounts = 56;

struct FftsBase {
    uint64_t address = 0;
};

#if __NPU_ARCH__ == 3510
// A few calls have the same name in SIMT code, where the vector pipe runs them.
inline bool isInThreads() { return coreState<simt::Block>().size != 0; }
#endif

namespace exported {

inline void asc_init() {
    AscendC::DisableDmaAtomic();
    classic::maskRegister() = {};
}

inline int64_t asc_get_block_idx() { return ::get_block_idx(); }
inline int64_t asc_get_block_num() { return AscendC::GetBlockNum(); }
inline int64_t asc_get_sub_block_id() { return AscendC::GetSubBlockIdx(); }
inline int64_t asc_get_sub_block_num() { return AscendC::GetSubBlockNum(); }

inline int64_t asc_get_system_cycle(ASCBUILD_C_SITE) { return AscendC::GetSystemCycle(site); }

inline uint64_t asc_get_phy_buf_addr(uint64_t offset) { return reinterpret_cast<uint64_t>(core().ub + offset); }

inline int64_t asc_get_ctrl() {
    return classic::control().bits | uint64_t{classic::maskRegister().counts} << kMaskCounts;
}

template <int first = 0>
void asc_set_ctrl(uint64_t bits, ASCBUILD_C_SITE) {
    const Call call("asc_set_ctrl", site);
    classic::maskRegister().counts = bits >> kMaskCounts & 1;
    classic::setControl<first, 63>(bits & ~(uint64_t{1} << kMaskCounts), site);
}

#define ASCBUILD_ATOMIC(name, Operation, T)           \
    template <class Element = T>                      \
    void name(ASCBUILD_C_SITE) {                      \
        const Call call(#name, site);                 \
        AscendC::SetAtomic##Operation<Element>(site); \
    }
#define ASCBUILD_ATOMICS(prefix, Operation)                 \
    ASCBUILD_ATOMIC(prefix##_int8, Operation, int8_t)       \
    ASCBUILD_ATOMIC(prefix##_int16, Operation, int16_t)     \
    ASCBUILD_ATOMIC(prefix##_int, Operation, int32_t)       \
    ASCBUILD_ATOMIC(prefix##_float16, Operation, half)      \
    ASCBUILD_ATOMIC(prefix##_bfloat, Operation, bfloat16_t) \
    ASCBUILD_ATOMIC(prefix##_float, Operation, float)
ASCBUILD_ATOMICS(asc_set_atomic_add, Add)
ASCBUILD_ATOMICS(asc_set_atomic_max, Max)
ASCBUILD_ATOMICS(asc_set_atomic_min, Min)
#undef ASCBUILD_ATOMICS
#undef ASCBUILD_ATOMIC

inline void asc_set_atomic_none() { AscendC::DisableDmaAtomic(); }

// Memory is always as these leave it. They tell the checker what a device's cache would hold.
inline void asc_dcci_single(void* address, ASCBUILD_C_SITE) {
#if __NPU_ARCH__ == 3510
    if (isInThreads()) {
        return ::asc_dcci_single(static_cast<const void*>(address), site);
    }
#endif
    running->cache(CacheStep::CleanLine, address);
}
inline void asc_dcci_entire_all() { running->cache(CacheStep::CleanAll, nullptr); }
inline void asc_dcci_entire_out() { asc_dcci_entire_all(); }
inline void asc_dcci_entire_atomic() { asc_dcci_entire_all(); }
inline void asc_datacache_preload(uint64_t* address, int64_t bytes) {
    running->cache(CacheStep::Preload, reinterpret_cast<uint8_t*>(address) + bytes);
}

// Neither UB nor instructions have a cache here, so none is ever stale or busy.
inline void asc_ub_dcci_single(void*) {}
inline void asc_icache_preload(const void*, int64_t) {}
inline int64_t asc_get_icache_preload_status() { return 0; }

#if __NPU_ARCH__ == 2201
inline void asc_dcci_entire_ub() {}

inline void asc_set_ffts_base_addr(uint64_t address, ASCBUILD_C_SITE) {
    ASCBUILD_CONSTRAINTS(asc_set_ffts_base_addr, any)
    coreState<FftsBase>().address = address;
}
inline int64_t asc_get_ffts_base_addr() { return coreState<FftsBase>().address; }
#else
inline void asc_dci() { asc_dcci_entire_all(); }

constexpr int64_t asc_get_vf_len() { return kVectorBytes; }

inline void asc_clear_ar_spr() { AscendC::ClearSpr<AscendC::SpecialPurposeReg::AR>(); }
inline int64_t asc_get_squeeze_status() { return AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>(); }
inline int64_t asc_get_ar_spr() { return asc_get_squeeze_status(); }
#endif

}  // namespace exported
}  // namespace ascbuild::c_api
