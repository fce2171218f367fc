// Flags, barriers and mutexes.
#pragma once

#include <ascbuild/kernel/c_api/call.h>

namespace ascbuild::c_api {

// Lets two other pipes wait for `pipe`, which also waits for itself.
inline void announceTo(pipe_t pipe, pipe_t one, pipe_t other, int32_t id, Site site) {
    ::set_flag(pipe, one, id, site);
    ::set_flag(pipe, other, id, site);
    ::wait_flag(pipe, one, id, site);
    ::wait_flag(pipe, other, id, site);
    classic::drain(pipe, site);
}

inline void requireOnePipe(pipe_t pipe, Site site) {
    if (!classic::isOnePipe(pipe)) {
        fault("bad-argument", site, "%s", "name one pipe, and not PIPE_ALL");
    }
}

inline void checkArrival(uint8_t mode, pipe_t pipe, Site site) {
    requireOnePipe(pipe, site);
    if (mode != 4) {
        ASCBUILD_CONSTRAINTS(asc_sync_inter_arrive, any)
    }
}

template <pipe_t pipe>
struct PipeTag {
    static constexpr pipe_t value = pipe;
};

// The C API takes a pipe as a constant argument, where the C++ API takes a template argument.
template <class Action>
void onPipe(pipe_t pipe, Site site, Action action) {
    requireOnePipe(pipe, site);
    switch (pipe) {
        case PIPE_S:
            return action(PipeTag<PIPE_S>{});
        case PIPE_V:
            return action(PipeTag<PIPE_V>{});
        case PIPE_MTE2:
            return action(PipeTag<PIPE_MTE2>{});
        case PIPE_MTE3:
            return action(PipeTag<PIPE_MTE3>{});
        case PIPE_M:
            return action(PipeTag<PIPE_M>{});
        case PIPE_MTE1:
            return action(PipeTag<PIPE_MTE1>{});
        default:
            return action(PipeTag<PIPE_FIX>{});
    }
}

// A bit for each mutex that was last locked without blocking.
struct LockModes {
    uint32_t bits = 0;
};

namespace exported {

inline void asc_sync_notify(pipe_t from, pipe_t to, int32_t id, ASCBUILD_C_SITE) {
    const Call call("asc_sync_notify", site);
    ASCBUILD_CONSTRAINTS(asc_sync_notify, any)
    ::set_flag(from, to, id, site);
}

inline void asc_sync_wait(pipe_t from, pipe_t to, int32_t id, ASCBUILD_C_SITE) {
    const Call call("asc_sync_wait", site);
    ASCBUILD_CONSTRAINTS(asc_sync_wait, any)
    ::wait_flag(from, to, id, site);
}

inline void asc_sync_pipe(pipe_t pipe, ASCBUILD_C_SITE) {
    const Call call("asc_sync_pipe", site);
    ASCBUILD_CONSTRAINTS(asc_sync_pipe, any)
    classic::drain(pipe, site);
}

inline void asc_sync(ASCBUILD_C_SITE) { const Call call("asc_sync", site, true); }
inline void asc_sync_vec(ASCBUILD_C_SITE) { const Call call("asc_sync_vec", site, true); }
inline void asc_sync_data_barrier(mem_dsb_t, ASCBUILD_C_SITE) { const Call call("asc_sync_data_barrier", site, true); }

inline void asc_sync_mte2(int32_t id, ASCBUILD_C_SITE) {
    const Call call("asc_sync_mte2", site);
    ASCBUILD_CONSTRAINTS(asc_sync_mte2, any)
    announceTo(PIPE_MTE2, PIPE_MTE3, PIPE_V, id, site);
}

inline void asc_sync_mte3(int32_t id, ASCBUILD_C_SITE) {
    const Call call("asc_sync_mte3", site);
    ASCBUILD_CONSTRAINTS(asc_sync_mte3, any)
    announceTo(PIPE_MTE3, PIPE_MTE2, PIPE_V, id, site);
}

// Before ascend950 a wait ignores its pipe.
#define ASCBUILD_CORE_FLAG(name, flagMode)                          \
    template <uint8_t mode = flagMode>                              \
    void name##_arrive(pipe_t pipe, uint16_t id, ASCBUILD_C_SITE) { \
        const Call call(#name "_arrive", site);                     \
        checkArrival(mode, pipe, site);                             \
        classic::setCoreFlag(mode, pipe, id, site);                 \
    }                                                               \
    template <uint8_t mode = flagMode>                              \
    void name##_wait(pipe_t pipe, uint16_t id, ASCBUILD_C_SITE) {   \
        const Call call(#name "_wait", site);                       \
        requireOnePipe(kIs950 ? pipe : PIPE_S, site);               \
        classic::waitCoreFlag(mode, pipe, id, site);                \
    }
ASCBUILD_CORE_FLAG(asc_sync_inter, 0)
ASCBUILD_CORE_FLAG(asc_sync_subblock, 1)
ASCBUILD_CORE_FLAG(asc_sync_block, 2)
#if __NPU_ARCH__ == 3510
ASCBUILD_CORE_FLAG(asc_sync_intra, 4)
#endif
#undef ASCBUILD_CORE_FLAG

#if __NPU_ARCH__ == 3510
template <int = 0>
void asc_lock(pipe_t pipe, int64_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK, ASCBUILD_C_SITE) {
    const Call call("asc_lock", site);
    ASCBUILD_CONSTRAINTS(asc_lock, any)
    c_api::onPipe(pipe, site, [=](auto tag) { AscendC::Mutex::Lock<decltype(tag)::value>(id, site); });
    uint32_t& modes = coreState<LockModes>().bits;
    modes = (modes & ~(1u << id)) | uint32_t{mode} << id;
}

template <int = 0>
void asc_unlock(pipe_t pipe, int64_t id, ascMutexExecuteMode mode = ASC_LOCK_BLOCK, ASCBUILD_C_SITE) {
    const Call call("asc_unlock", site);
    ASCBUILD_CONSTRAINTS(asc_unlock, any)
    c_api::onPipe(pipe, site, [=](auto tag) { AscendC::Mutex::Unlock<decltype(tag)::value>(id, site); });
    const uint32_t lockMode = coreState<LockModes>().bits >> id & 1;
    ASCBUILD_CONSTRAINTS(asc_unlock, mode)
}
#endif

}  // namespace exported
}  // namespace ascbuild::c_api
