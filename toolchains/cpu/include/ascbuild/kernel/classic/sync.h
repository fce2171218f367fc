// Flags and barriers.
#pragma once

#include <ascbuild/kernel/classic/ordering.h>
#include <ascbuild/kernel/tensor.h>

enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace AscendC {

// An event is named for its two pipes, and here its value holds them.
#define ASCBUILD_EVENT(from, to) from##_##to = PIPE_##from << 4 | PIPE_##to
#define ASCBUILD_EVENTS(one, other) ASCBUILD_EVENT(one, other), ASCBUILD_EVENT(other, one)
enum class HardEvent : uint8_t {
    ASCBUILD_EVENTS(S, V),
    ASCBUILD_EVENTS(S, MTE2),
    ASCBUILD_EVENTS(S, MTE3),
    ASCBUILD_EVENTS(V, MTE2),
    ASCBUILD_EVENTS(V, MTE3),
    ASCBUILD_EVENTS(MTE2, MTE3),
    ASCBUILD_EVENT(V, V),
    MAX = 0x60,
};
#undef ASCBUILD_EVENTS
#undef ASCBUILD_EVENT

using TEventID = int8_t;
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

}  // namespace AscendC

namespace ascbuild::classic {

constexpr int32_t kEventIds = 8;

constexpr Route routeOf(AscendC::HardEvent event) {
    return {static_cast<pipe_t>(static_cast<int>(event) >> 4), static_cast<pipe_t>(static_cast<int>(event) & 15)};
}

inline Signal& flag(Route route, int32_t id, Site site) {
    struct Flags {
        Signal signals[PIPE_ALL][PIPE_ALL][kEventIds];
    };
    if (route.from >= PIPE_ALL || route.to >= PIPE_ALL) {
        unsupported("a flag for a pipe that a vector core lacks", site);
    }
    if (id < 0 || id >= kEventIds) {
        fault("bad-argument", site, "event ID %d is not between 0 and %d", id, kEventIds - 1);
    }
    return coreState<Flags>().signals[route.from][route.to][id];
}

}  // namespace ascbuild::classic

inline void set_flag(pipe_t from, pipe_t to, int32_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::flag({from, to}, id, site).raise({from, to}, site, ascbuild::Ordering::SetFlag);
}

inline void wait_flag(pipe_t from, pipe_t to, int32_t id, ascbuild::Site site = ascbuild::Site::here()) {
    static constexpr const char* names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3"};
    if (!ascbuild::classic::flag({from, to}, id, site).take({from, to}, site, ascbuild::Ordering::WaitFlag)) {
        ascbuild::fault("deadlock", site, "WaitFlag on %s_%s with event ID %d has no SetFlag before it", names[from],
                        names[to], id);
    }
}

inline void pipe_barrier(pipe_t pipe, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::drain(pipe, site);
}

namespace AscendC {

template <HardEvent event>
ASCBUILD_NATIVE(checks_only)
void SetFlag(int32_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ::set_flag(ascbuild::classic::routeOf(event).from, ascbuild::classic::routeOf(event).to, id, site);
}

template <HardEvent event>
ASCBUILD_NATIVE(checks_only)
void WaitFlag(int32_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ::wait_flag(ascbuild::classic::routeOf(event).from, ascbuild::classic::routeOf(event).to, id, site);
}

template <pipe_t from, pipe_t to>
class TQueSync {
public:
    void SetFlag(TEventID id, ascbuild::Site site = ascbuild::Site::here()) { ::set_flag(from, to, id, site); }
    void WaitFlag(TEventID id, ascbuild::Site site = ascbuild::Site::here()) { ::wait_flag(from, to, id, site); }
};

template <pipe_t pipe>
ASCBUILD_NATIVE(checks_only)
void PipeBarrier(ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::drain(pipe, site);
}

// Binds only the compiler, and orders no pipes.
inline void Barrier() { __asm__ __volatile__("" ::: "memory"); }

template <MemDsbT>
void DataSyncBarrier(ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::drain(PIPE_ALL, site);
}

template <bool isAIVOnly = true>
void SyncAll(ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::meet(GetBlockNum(), site);
}

// The device counts arrivals in the two workspaces. We count them ourselves.
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>&, int32_t usedCores = 0,
             ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::meet(usedCores == 0 ? GetBlockNum() : usedCores, site);
}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id, ascbuild::Site site = ascbuild::Site::here()) {
    static_assert(mode == 0, "ascbuild does not implement CrossCoreSetFlag within one AI core (modes 1, 2 and 4)");
    static_assert(pipe != PIPE_S && pipe != PIPE_ALL, "CrossCoreSetFlag takes neither PIPE_S nor PIPE_ALL");
    ascbuild::classic::coreFlag(id, site).set(pipe, site);
}

// ascend950 holds up the pipe that is named. Earlier chips hold up the scalar pipe, and so all of them.
template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, ascbuild::Site site = ascbuild::Site::here()) {
    static_assert(mode == 0, "ascbuild does not implement CrossCoreWaitFlag within one AI core (modes 1, 2 and 4)");
    ascbuild::classic::coreFlag(id, site).wait(__NPU_ARCH__ == 3510 ? pipe : PIPE_S, site);
}

// No cache is simulated: memory is always as these leave it.
template <class T, CacheLine, DcciDst = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>&) {}
template <class T, CacheLine, DcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>&) {}
template <class T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T) {}
inline void ICachePreLoad(int64_t) {}

}  // namespace AscendC
