// Flags and barriers.
#pragma once

#include <ascbuild/kernel/classic/ordering.h>
#include <ascbuild/kernel/constraints/resources.h>
#include <ascbuild/kernel/kernel_type.h>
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
    ASCBUILD_EVENTS(MTE2, MTE1),
    ASCBUILD_EVENTS(MTE1, M),
    ASCBUILD_EVENTS(M, V),
    ASCBUILD_EVENTS(MTE3, MTE1),
    ASCBUILD_EVENTS(MTE1, V),
    ASCBUILD_EVENTS(MTE2, M),
    ASCBUILD_EVENTS(M, FIX),
    ASCBUILD_EVENTS(MTE2, FIX),
    ASCBUILD_EVENTS(MTE1, FIX),
    ASCBUILD_EVENT(FIX, S),
    ASCBUILD_EVENT(M, S),
    ASCBUILD_EVENT(FIX, MTE3),
    ASCBUILD_EVENT(FIX, FIX),
    MAX = 0x60,
};
#undef ASCBUILD_EVENTS
#undef ASCBUILD_EVENT

using TEventID = int8_t;
constexpr TEventID INVALID_TEVENTID = -1;
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

}  // namespace AscendC

namespace ascbuild::classic {

constexpr Route routeOf(AscendC::HardEvent event) {
    return {static_cast<pipe_t>(static_cast<int>(event) >> 4), static_cast<pipe_t>(static_cast<int>(event) & 15)};
}

// The pages forbid it in a __vector__ kernel too, but the toolkit's own samples do it.
inline bool mayMeet([[maybe_unused]] Site site) {
#ifdef ASCBUILD_PROGRAM
    if (!canCoresMeet()) {
        warn("discouraged",
             "a kernel of this type is not promised the hardware that synchronises cores; declare it __mix__(0, 1)",
             site);
    }
    return true;
#else
    return canCoresMeet();
#endif
}

inline void requireTwoPipes(Route route, Site site) {
    if (!isOnePipe(route.from) || !isOnePipe(route.to)) {
        fault("bad-argument", site, "%s", "a flag goes from one pipe to one other; to wait for all, use PipeBarrier");
    }
}

inline Signal& flag(Route route, int32_t id, Site site) {
    struct Flags {
        Signal signals[kPipeCount][kPipeCount][kEventIds];
    };
    requireTwoPipes(route, site);
    return coreState<Flags>().signals[numberOf(route.from)][numberOf(route.to)][id];
}

inline void checkFlagMode(uint8_t mode, Site site) {
    if (mode != 0 && running->mix.cubes == 0 && runningTypes() == 0) {
        unsupported("a flag within an AI core in a kernel that declares no type, such as KERNEL_TYPE_MIX_AIC_1_2",
                    site);
    }
    ASCBUILD_CONSTRAINTS(CrossCoreSetFlag, mode)
}

inline void setCoreFlag(uint8_t mode, pipe_t pipe, uint16_t id, Site site) {
    if (kIs950 && !hasPipe(pipe)) {
        return;
    }
    auto& unmet = unmetFlag(id);
    ASCBUILD_CONSTRAINTS(CrossCoreSetFlag, running)
    checkFlagMode(mode, site);
    if (mode != 4 && id >= UnmetFlags::kCount) {
        warn("discouraged", "only the low four bits of a flag's ID count; use one from 0 to 15", site);
    }
    if (mode == 0) {
        unmet = {unmet.count + 1, site};
    }
    running->setFlag(static_cast<FlagMode>(mode), id, hasPipe(pipe) ? pipeOf(pipe) : Pipe::Scalar, site);
}

// ascend950 holds up the pipe that is named. Earlier chips hold up the scalar pipe, and so all of them.
inline void waitCoreFlag(uint8_t mode, pipe_t pipe, uint16_t id, Site site) {
    if (kIs950 && !hasPipe(pipe)) {
        return;
    }
    ASCBUILD_CONSTRAINTS(CrossCoreWaitFlag, running)
    checkFlagMode(kIs950 ? mode : 0, site);
    unmetFlag(id).count -= mode != 4 && unmetFlag(id).count > 0;
    running->waitFlag(static_cast<FlagMode>(mode), id, kIs950 ? pipeOf(pipe) : Pipe::Scalar, site);
}

}  // namespace ascbuild::classic

ASCBUILD_PREBUILT void set_flag(pipe_t from, pipe_t to, int32_t id, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    ASCBUILD_CONSTRAINTS(SetFlag, any)
    if (!hasPipe(from) || !hasPipe(to)) {
        return;
    }
    const bool isOwed = from == PIPE_M && to == PIPE_MTE1 && ascbuild::coreState<EventIds>().borrowed >> id & 1;
    flag({from, to}, id, site)
        .raise({from, to}, site, isOwed ? ascbuild::Ordering::Raise : ascbuild::Ordering::SetFlag);
    if (!kIs950 && ascbuild::coreState<EventIds>().queued({from, to}) >> id & 1) {
        ascbuild::warn("discouraged",
                       "a queue has set the flag of this event ID too, so a wait may end early; "
                       "take the ID from FetchEventID just before",
                       site);
    }
}

ASCBUILD_PREBUILT void wait_flag(pipe_t from, pipe_t to, int32_t id, ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    ASCBUILD_CONSTRAINTS(WaitFlag, any)
    static constexpr const char* names[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX"};
    if (hasPipe(from) && hasPipe(to) &&
        !flag({from, to}, id, site).take({from, to}, site, ascbuild::Ordering::WaitFlag)) {
        EventIds& ids = ascbuild::coreState<EventIds>();
        if (from == PIPE_M && to == PIPE_MTE1 && (ids.preset & ~ids.borrowed) >> id & 1) {
            ids.borrowed |= 1 << id;
            return;
        }
        ascbuild::fault("deadlock", site, "WaitFlag on %s_%s with event ID %d has no SetFlag before it",
                        names[numberOf(from)], names[numberOf(to)], id);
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
    void SetFlag(TEventID id, ascbuild::Site site = ascbuild::Site::here()) {
        ASCBUILD_CONSTRAINTS(TQueSync_SetFlag, any)
        ::set_flag(from, to, id, site);
    }
    void WaitFlag(TEventID id, ascbuild::Site site = ascbuild::Site::here()) {
        ASCBUILD_CONSTRAINTS(TQueSync_WaitFlag, any)
        ::wait_flag(from, to, id, site);
    }
};

template <pipe_t pipe>
ASCBUILD_NATIVE(checks_only)
void PipeBarrier(ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(PipeBarrier, any)
    ascbuild::classic::drain(pipe, site);
}

// Binds only the compiler, and orders no pipes.
inline void Barrier() { __asm__ __volatile__("" ::: "memory"); }

template <MemDsbT>
void DataSyncBarrier(ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::drain(PIPE_ALL, site);
}

struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool isAIVOnly = true, const SyncAllConfig& config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll(ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    ASCBUILD_CONSTRAINTS(SyncAll, hardware)
    const ascbuild::Mix mix = ascbuild::running->mix;
    if (!isAIVOnly && mix.cubes != 0) {
        meet(GetBlockNum() * (1 + mix.vectors), site, Party::Both);
    } else if (!ascbuild::onCube()) {
        meet(GetBlockNum() * GetTaskRatio(), site, Party::Vectors, {config.triggerPipe, config.waitPipe});
    } else if (!kIs950) {
        meet(GetBlockNum(), site, Party::Cubes);
    }
}

// The device counts arrivals in a block of `counters` for each core, through `scratch`. We count them ourselves.
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& scratch, int32_t usedCores = 0,
             ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild;
    if (onCube()) {
        return;
    }
    ASCBUILD_CONSTRAINTS(SyncAll, software)
    const uint32_t all = GetBlockNum() * (isAIVOnly ? 1 : GetTaskRatio());
    const uint32_t cores = usedCores == 0 ? all : usedCores, step = kBlockBytes / sizeof(int32_t);
    classic::meet(cores, site);
    const int32_t* const counts = readGlobal(counters.data(), cores * step, Pipe::Mte2, site);
    leave(writeUb(aligned(scratch.data(), site), cores * step, Pipe::Mte2, site), cores * step, Left::Spoiled,
          "SyncAll uses its workspace in UB as scratch; keep nothing there", site);
    classic::drain(PIPE_ALL, site);
    if (GetBlockIdx() < cores && counts[GetBlockIdx() * step] != 0) {
        complain("bad-argument",
                 "SyncAll counts arrivals in its global workspace, which is not zero; "
                 "clear all of it on every core first",
                 site);
    }
}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(CrossCoreSetFlag, any)
    ascbuild::classic::setCoreFlag(mode, pipe, id, site);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(CrossCoreWaitFlag, any)
    ascbuild::classic::waitCoreFlag(mode, pipe, id, site);
}

// These two let a kernel overlap its neighbours only once they are fused into a SuperKernel.
template <pipe_t pipe = PIPE_MTE3, pipe_t cubePipe = PIPE_FIX, bool forces = false>
void SetNextTaskStart() {
    ASCBUILD_CONSTRAINTS(SetNextTaskStart, any)
}
template <bool forces = false>
void WaitPreTaskEnd() {}

enum class EngineType : int32_t { AIC = 1, AIV };

template <EngineType engine, auto function, class... Arguments>
void Async(Arguments... arguments) {
    if ((engine == EngineType::AIC) == ascbuild::onCube()) {
        function(arguments...);
    }
}

// Memory is always as these leave it. They tell the checker what a device's cache would hold.
template <class T, CacheLine lines>
ASCBUILD_NATIVE(checks_only)
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
    using ascbuild::CacheStep;
    ascbuild::running->cache(lines == CacheLine::SINGLE_CACHE_LINE ? CacheStep::CleanLine : CacheStep::CleanAll,
                             tensor.GetPhyAddr());
}
template <class T, CacheLine lines, DcciDst memory>
ASCBUILD_NATIVE(checks_only)
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(DataCacheCleanAndInvalid, global)
    if (memory != DcciDst::CACHELINE_UB) {
        DataCacheCleanAndInvalid<T, lines>(tensor);
    }
}
template <class T, CacheLine lines, DcciDst memory>
ASCBUILD_NATIVE(checks_only)
void DataCacheCleanAndInvalid(const LocalTensor<T>&, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(DataCacheCleanAndInvalid, local)
    if (lines == CacheLine::ENTIRE_DATA_CACHE && memory != DcciDst::CACHELINE_UB) {
        ascbuild::running->cache(ascbuild::CacheStep::CleanAll, nullptr);
    }
}

template <class T>
ASCBUILD_NATIVE(checks_only)
void DataCachePreload(const GlobalTensor<uint64_t>& tensor, T byteOffset) {
    ASCBUILD_CONSTRAINTS(DataCachePreload, any)
    ascbuild::running->cache(ascbuild::CacheStep::Preload,
                             reinterpret_cast<const uint8_t*>(tensor.GetPhyAddr()) + byteOffset);
}

ASCBUILD_NATIVE(checks_only)
inline void ICachePreLoad(int64_t length, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(ICachePreLoad, any)
}
// Zero means that it is over.
inline int64_t GetICachePreloadStatus() { return 0; }

}  // namespace AscendC
