// Shuffles, votes, reductions and fences among the 32 threads of a warp.
#pragma once

#include <ascbuild/kernel/instructions.h>
#include <ascbuild/kernel/simt/threads.h>

namespace ascbuild::simt {

// What a plain call awaits, unlike a group's: all lanes that take its path.
constexpr uint64_t kWhoever = ~uint64_t{0};

struct Warp {
    // The call that each lane waits at, and what it brought.
    const char* file[warpSize];
    int line[warpSize];
    uint64_t offered[warpSize];
    // The lanes that it knows must come too.
    uint64_t awaited[warpSize];
    // The call that was released last. Its lanes all read this before the next one can be.
    uint32_t active;
    uint64_t values[warpSize];

    bool isActive(uint32_t lane) const { return active >> lane & 1; }

    template <class T>
    T valueOf(uint32_t lane) const {
        return bitCast<T>(static_cast<Unsigned<sizeof(T)>>(values[lane]));
    }
};

struct Warps {
    Warp all[kMaxThreads / warpSize];
};

inline uint32_t ownRank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
inline uint32_t ownLane() { return ownRank() % warpSize; }

// Those of `lanes` that are at the same call as the lowest.
ASCBUILD_UNWATCHED inline uint32_t companyOf(const Warp& warp, uint32_t lanes) {
    const int first = __builtin_ctz(lanes);
    uint32_t company = 0;
    for (; lanes != 0; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        if (warp.line[lane] == warp.line[first] &&
            (warp.file[lane] == warp.file[first] ||
             (warp.line[first] != 0 && __builtin_strcmp(warp.file[lane], warp.file[first]) == 0))) {
            company |= 1u << lane;
        }
    }
    return company;
}

// Where lanes have diverged, calls go first if none that they await may still come, and then plain calls, which a lane
// that spins may yet join. Of each kind the first in the source does, so that lanes meet again after the branch.
ASCBUILD_UNWATCHED inline uint32_t nextCall(const Warp& warp, uint32_t waiting, uint32_t spinning) {
    uint32_t best = 0;
    uint64_t bestRank = ~uint64_t{0};
    for (uint32_t rest = waiting, company; rest != 0; rest &= ~company) {
        company = companyOf(warp, rest);
        uint32_t complete = 0;
        for (uint32_t lanes = company; lanes != 0; lanes &= lanes - 1) {
            complete |= warp.awaited[__builtin_ctz(lanes)] & (waiting | spinning) & ~company ? 0 : lanes & -lanes;
        }
        const int first = __builtin_ctz(company);
        const uint64_t kind = complete != 0 ? 0 : warp.awaited[first] == kWhoever ? 1 : 2;
        const uint64_t place = warp.line[first] != 0 ? warp.line[first] : reinterpret_cast<uintptr_t>(warp.file[first]);
        if ((kind << 60 | place) < bestRank && (complete != 0 || spinning == 0)) {
            best = complete != 0 ? complete : company;
            bestRank = kind << 60 | place;
        }
    }
    return best;
}

// Once no lane can move, those at one call are its active lanes.
ASCBUILD_UNWATCHED inline void releaseWarp(Block& block, Warp& warp, uint32_t first) {
    Status* const status = block.status + first;
    uint32_t waiting = 0, spinning = 0;
    for (int lane = block.size - first < warpSize ? block.size - first : warpSize; lane-- > 0;) {
        if (status[lane] == Status::Running) {
            return;
        }
        waiting |= uint32_t{status[lane] == Status::AtWarpCall} << lane;
        spinning |= uint32_t{status[lane] == Status::Spinning} << lane;
    }
    for (uint32_t lanes = nextCall(warp, waiting, spinning), all = lanes; lanes != 0; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        status[lane] = Status::Running;
        warp.values[lane] = warp.offered[lane];
        if (lanes == all) {
            warp.active = all;
            pass(Milestone::WarpMeeting, tileNumber(first, warpSize));
        }
    }
}

ASCBUILD_REFUSED("an operation on a whole warp")
ASCBUILD_UNWATCHED inline const Warp& meetLanes(uint64_t value, uint64_t awaited, Site site) {
    Block& block = requireThreads(site);
    const uint32_t index = block.current / warpSize;
    const uint32_t lane = block.current % warpSize;
    Warp& warp = coreState<Warps>().all[index];
    warp.file[lane] = site.file;
    warp.line[lane] = site.line;
    warp.offered[lane] = value;
    warp.awaited[lane] = awaited;
    block.meetings += awaited != 0;
    if (!park(block, Status::AtWarpCall, [&]() ASCBUILD_UNWATCHED { releaseWarp(block, warp, index * warpSize); })) {
        fault("deadlock", site, "the other threads of warp %u never reach this call", index);
    }
    return warp;
}

template <class T>
const Warp& exchange(T value, Site site, uint64_t awaited = kWhoever) {
    return meetLanes(bitCast<Unsigned<sizeof(T)>>(value), awaited, site);
}

// The device gives an undefined value for an inactive lane; all ones is a NaN, so its use shows.
template <class T>
T valueFrom(const Warp& warp, uint32_t lane) {
    return warp.isActive(lane) ? warp.valueOf<T>(lane) : bitCast<T>(static_cast<Unsigned<sizeof(T)>>(-1));
}

// Threads take turns, so memory needs no fence. But lanes that work together rely on keeping step: one of them raises
// a flag after a fence, for the stores of all.
ASCBUILD_NATIVE(checks_only)
inline void fence(Site site, bool isForAllCores) {
    const Block& block = coreState<Block>();
    if (block.size != 0 && coreState<Warps>().all[block.current / warpSize].active != 0) {
        meetLanes(0, 0, site);
    }
    core().hasFenced |= isForAllCores;
    pass(Milestone::ThreadFence);
}

// `source` gives the lane to read, counted from the start of the caller's group of `width`.
template <class T, class Source>
T shuffle(T value, int32_t width, Site site, Source source) {
    const Warp& warp = exchange(value, site);
    const int32_t own = ownLane();
    return valueFrom<T>(warp, own - own % width + source(own % width, own));
}

// A thread may reach into an earlier group, but gets its own value in place of a later group's.
inline int32_t butterflyLane(int32_t lane, int32_t own, int32_t flipped, int32_t width) {
    const int32_t target = ((own ^ flipped) & (warpSize - 1)) - (own - lane);
    return target < width ? target : lane;
}

template <class Combine, class T>
T reduceWarp(T value, Site site) {
    const Warp& warp = exchange(value, site);
    uint32_t lane = __builtin_ctz(warp.active);
    T result = warp.valueOf<T>(lane);
    while (++lane < warpSize) {
        result = warp.isActive(lane) ? Combine{}(result, warp.valueOf<T>(lane)) : result;
    }
    return result;
}

ASCBUILD_UNWATCHED inline uint32_t ballot(bool vote, Site site, uint64_t awaited = kWhoever) {
    const Warp& warp = meetLanes(vote, awaited, site);
    uint32_t votes = 0;
    for (int lane = 0; lane < warpSize; ++lane) {
        votes |= uint32_t{warp.values[lane] != 0} << lane;
    }
    return votes & warp.active;
}

}  // namespace ascbuild::simt

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()
#define ASCBUILD_SHUFFLE(page, name, Operand, source)                                                \
    template <class T>                                                                               \
    T name(T value, Operand operand, int32_t width = warpSize, ASCBUILD_SITE) {                      \
        using namespace ascbuild;                                                                    \
        ASCBUILD_CONSTRAINTS(page, any)                                                              \
        return simt::shuffle(value, width, site, [=](int64_t lane, int32_t own) { return source; }); \
    }
#define ASCBUILD_WARP_REDUCTION(page, name, Combine)                                    \
    template <class T>                                                                  \
    T name(T value, ASCBUILD_SITE) {                                                    \
        ASCBUILD_CONSTRAINTS(page, any)                                                 \
        return ascbuild::simt::reduceWarp<ascbuild::instruction::Combine>(value, site); \
    }
#define ASCBUILD_WARP_CALLS(all, any, vote, activeMask, shfl, up, down, butterfly, add, max, min)                  \
    inline int32_t all(int32_t predicate, ASCBUILD_SITE) { return ascbuild::simt::ballot(!predicate, site) == 0; } \
    inline int32_t any(int32_t predicate, ASCBUILD_SITE) { return ascbuild::simt::ballot(predicate, site) != 0; }  \
    inline uint32_t vote(int32_t predicate, ASCBUILD_SITE) { return ascbuild::simt::ballot(predicate, site); }     \
    inline uint32_t activeMask(ASCBUILD_SITE) { return ascbuild::simt::ballot(true, site); }                       \
    ASCBUILD_SHUFFLE(asc_shfl, shfl, int32_t, operand&(width - 1))                                                 \
    ASCBUILD_SHUFFLE(asc_shfl_up, up, uint32_t, lane >= operand ? lane - operand : lane)                           \
    ASCBUILD_SHUFFLE(asc_shfl_down, down, uint32_t, lane + operand < width ? lane + operand : lane)                \
    ASCBUILD_SHUFFLE(asc_shfl_xor, butterfly, int32_t, ascbuild::simt::butterflyLane(lane, own, operand, width))   \
    ASCBUILD_WARP_REDUCTION(asc_reduce_add, add, Add)                                                              \
    ASCBUILD_WARP_REDUCTION(asc_reduce_max, max, Max)                                                              \
    ASCBUILD_WARP_REDUCTION(asc_reduce_min, min, Min)

ASCBUILD_WARP_CALLS(asc_all, asc_any, asc_ballot, asc_activemask, asc_shfl, asc_shfl_up, asc_shfl_down, asc_shfl_xor,
                    asc_reduce_add, asc_reduce_max, asc_reduce_min)
ASCBUILD_SHUFFLE(asc_shfl, __shfl, int32_t, operand&(width - 1))

inline void asc_threadfence(ASCBUILD_SITE) { ascbuild::simt::fence(site, true); }
inline void asc_threadfence_block(ASCBUILD_SITE) { ascbuild::simt::fence(site, false); }
inline void __threadfence(ASCBUILD_SITE) { asc_threadfence(site); }

// Templates, so that a kernel's own functions of these names win.
#define ASCBUILD_LANE_QUERY(name, result)                \
    template <int = 0>                                   \
    int32_t name() {                                     \
        const uint32_t lane = ascbuild::simt::ownLane(); \
        return result;                                   \
    }
ASCBUILD_LANE_QUERY(laneid, lane)
ASCBUILD_LANE_QUERY(lanemask_eq, 1u << lane)
ASCBUILD_LANE_QUERY(lanemask_lt, (1u << lane) - 1)
ASCBUILD_LANE_QUERY(lanemask_le, (2u << lane) - 1)
ASCBUILD_LANE_QUERY(lanemask_ge, ~0u << lane)
ASCBUILD_LANE_QUERY(lanemask_gt, ~1u << lane)

namespace AscendC::Simt {
inline void ThreadFence(ASCBUILD_SITE) { asc_threadfence(site); }
ASCBUILD_WARP_CALLS(WarpAllSync, WarpAnySync, WarpBallotSync, WarpActiveMask, WarpShflSync, WarpShflUpSync,
                    WarpShflDownSync, WarpShflXorSync, WarpReduceAddSync, WarpReduceMaxSync, WarpReduceMinSync)
}  // namespace AscendC::Simt

#undef ASCBUILD_LANE_QUERY
#undef ASCBUILD_WARP_CALLS
#undef ASCBUILD_WARP_REDUCTION
#undef ASCBUILD_SHUFFLE
#undef ASCBUILD_SITE
