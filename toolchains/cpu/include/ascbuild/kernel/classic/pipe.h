// TPipe and TBufPool, which share out a core's memories and event IDs.
#pragma once

#include <ascbuild/kernel/classic/leftovers.h>
#include <ascbuild/kernel/classic/static_tensors.h>
#include <ascbuild/kernel/classic/sync.h>
#include <ascbuild/kernel/classic/tuple.h>
#include <ascbuild/kernel/free_ub.h>

namespace ascbuild::classic {

// A stretch of one memory, given out from its start in whole blocks. A TPipe's is UB, and it has all the others too.
class Arena {
public:
    ASCBUILD_PREBUILT ~Arena() {
        abandon(buffers_, used_);
        own(Tenure::End, Site::here());
        running->view(nullptr, {});
    }

    template <TPosition from, TPosition to, int32_t depth, auto mask>
    bool InitBuffer(AscendC::TQueBind<from, to, depth, mask>& queue, Fitted<uint8_t> count, uint32_t bytes,
                    Site site = Site::here()) {
        constexpr TPosition home = homeOf(from, to);
        queueBuffers_ += isInUb(home) * count;
        ASCBUILD_CONSTRAINTS(TPipe_InitBuffer, queue)
        queue = {};
        if constexpr (home == TPosition::TSCM) {
            const uint64_t all = count * alignUp<uint64_t>(bytes, kBlockBytes);
            uint8_t* const start = reserveTscm(all, AscendC::TQueConfig::isShared(mask), site);
            queue.ring_.assign(record(start, count, bytes, true, site), count);
        } else {
            queue.ring_.assign(carve<spaceAt(home)>(count, bytes, true, site), count);
        }
        return true;
    }

    // Each tuple has a buffer's address and its bytes.
    template <TPosition from, TPosition to, int32_t depth, auto mask, class... Addresses, class... Sizes>
    bool InitBuffer(AscendC::TQueBind<from, to, depth, mask>& queue,
                    const AscendC::Std::tuple<Addresses, Sizes>&... places) {
        constexpr uint32_t count = sizeof...(places);
        const Site site = Site::here();
        ASCBUILD_CONSTRAINTS(TPipe_InitBuffer, any)
        queue = {};
        queue.ring_.assign(buffers_ + used_, count);
        (placeAt(used_++, places.first, places.rest.first, true, site, spaceAt(homeOf(from, to))), ...);
        return true;
    }

    template <TPosition position>
    bool InitBuffer(AscendC::TBuf<position>& scratch, uint32_t bytes, Site site = Site::here()) {
        if constexpr (position == TPosition::GM) {
            fault("bad-argument", site, "%s", "a TBuf lies in one of the core's memories; use a GlobalTensor for GM");
        } else {
            scratch.extent_ = carve<spaceAt(position)>(1, bytes, false, site)->extent();
        }
        return true;
    }

    bool InitBufPool(Arena& pool, uint32_t bytes, Site site = Site::here()) {
        const uint32_t start = pool.space_ == space_ ? reserve(bytes, site) : reserveApart(pool.space_, bytes, site);
        pool.cover(start, start + alignUp(bytes, kBlockBytes));
        return true;
    }

    // The new pool lies over `shared`, and the kernel uses the two in turn.
    bool InitBufPool(Arena& pool, uint32_t bytes, const Arena& shared, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TPipe_InitBufPool, shared)
        pool.cover(shared.start_, shared.end_);
        return true;
    }

    void Reset(Site site = Site::here()) {
        drain(PIPE_ALL, site);
        cover(start_, end_);
    }

    // The offset of the first byte not yet given out.
    uint32_t next() const { return next_; }

protected:
    static constexpr uint32_t kMaxBuffers = 64;

    ASCBUILD_PREBUILT void cover(uint32_t start, uint32_t end) {
        abandon(buffers_, used_);
        start_ = next_ = start;
        end_ = end;
        used_ = queueBuffers_ = 0;
        apart_ = {};
        running->view(nullptr, {});
    }

    ASCBUILD_PREBUILT uint32_t reserve(uint64_t bytes, Site site, uint32_t unit = kBlockBytes) {
        bytes = alignUp(bytes, unit);
        own(Tenure::GiveOut, site);
        if (bytes > end_ - next_) {
            exhaust(space_, bytes, end_ - next_, end_ - start_, site);
        }
        next_ += bytes;
        if (space_ == Space::Ub) {
            noteGivenOut(next_, site);
        }
        running->reserve(space_, next_);
        return next_ - bytes;
    }

    ASCBUILD_NATIVE(checks_only) void own(Tenure tenure, Site site) const { running->own(tenure, space_, this, site); }

    // For a buffer whose address the kernel chooses.
    Extent placeAt(uint32_t index, uint64_t address, uint64_t bytes, bool inQueue, Site site, Space space = Space::Ub) {
        bytes = alignUp(bytes, kBlockBytes);
        ASCBUILD_CONSTRAINTS(TPipe_InitBuffer, placed)
        running->reserve(space, address + bytes);
        buffers_[index] = {{memoryStart(space) + address, static_cast<uint32_t>(bytes), !inQueue, site}, inQueue};
        return buffers_[index].extent();
    }

    uint32_t maxBuffers_ = kMaxBuffers;
    Space space_ = Space::Ub;
    bool isPipe_ = false;

private:
    template <TPosition, uint32_t>
    friend class CustomPool;

    [[noreturn]] static void exhaust(Space space, uint64_t bytes, uint32_t left, uint32_t all, Site site) {
        fault(space == Space::Ub ? "ub-exhausted" : "memory-exhausted", site,
              "%lu bytes of %s are asked for, but only %u of %u are left; %s", bytes, nameOf(space), left, all,
              all == 0 ? "give the pool its bytes with InitBufPool" : "use smaller tiles");
    }

    [[noreturn]] ASCBUILD_PREBUILT void refuse(Space space, Site site) const {
        fault("bad-argument", site, "this pool lies in %s, and cannot give out %s; use a pool at that position",
              nameOf(space_), nameOf(space));
    }

    // Gives the end of that room.
    uint32_t roomApart(Space space, uint64_t bytes, Site site) const {
        if (!isPipe_) {
            refuse(space, site);
        }
        // The toolkit also gives out the parts of the fixpipe buffer that no documented call reaches.
        const uint32_t all = space == Space::Fixpipe ? (kIs950 ? 16 : 7) * 1024 : memoryBytes(space);
        const uint32_t end = all - (space == Space::L1 ? apart_.tscm : 0);
        const uint32_t left = end - apart_.next[static_cast<int>(space)];
        if (bytes > left) {
            exhaust(space, bytes, left, all, site);
        }
        return end;
    }

    uint32_t reserveApart(Space space, uint64_t bytes, Site site) {
        bytes = alignUp(bytes, kBlockBytes);
        roomApart(space, bytes, site);
        uint32_t& next = apart_.next[static_cast<int>(space)];
        running->reserve(space, next += bytes);
        return next - bytes;
    }

    // From the end of L1 down, with a part for each vector core.
    uint8_t* reserveTscm(uint64_t bytes, bool isShared, Site site) {
        const uint64_t all = bytes * (isShared ? 1 : core().subBlocks);
        const uint32_t end = roomApart(Space::L1, all, site);
        apart_.tscm += all;
        return memoryStart(Space::L1) + end - all + (isShared ? 0 : bytes * core().subBlock);
    }

    template <Space space>
    Buffer* carve(uint32_t count, uint32_t bytes, bool inQueue, Site site) {
        const uint64_t all = count * alignUp<uint64_t>(bytes, kBlockBytes);
        if constexpr (space == Space::Ub) {
            if (space_ != Space::Ub) {
                refuse(space, site);
            }
            return record(core().ub + reserve(all, site), count, bytes, inQueue, site);
        } else {
            const uint32_t start = space == space_ ? reserve(all, site) : reserveApart(space, all, site);
            return record(memoryStart(space) + start, count, bytes, inQueue, site);
        }
    }

    ASCBUILD_PREBUILT Buffer* record(uint8_t* address, uint32_t count, uint32_t bytes, bool inQueue, Site site) {
        ASCBUILD_CONSTRAINTS(TPipe_InitBuffer, any)
        const uint32_t each = alignUp(bytes, kBlockBytes);
        for (uint32_t i = 0; i < count; ++i) {
            buffers_[used_++] = {{address + i * each, each, !inQueue, site}, inQueue};
        }
        return buffers_ + used_ - count;
    }

    // What a TPipe has given out of the cube's memories.
    struct Apart {
        uint32_t next[static_cast<int>(Space::Global)];
        uint32_t tscm;
    };

    Apart apart_ = {};
    uint32_t start_ = 0;
    uint32_t next_ = 0;
    uint32_t end_ = 0;
    uint32_t used_ = 0;
    uint32_t queueBuffers_ = 0;
    Buffer buffers_[kMaxBuffers];
};

// A LocalMemAllocator's tensors may outlive it, so the core keeps their records, of the latest ones.
template <class = void>
Extent allot(Space space, uint32_t start, uint32_t end, Site site) {
    struct Allotments {
        uint8_t next;
        Allotment all[256];
    };
    Allotments& known = coreState<Allotments>();
    Allotment& allotment = known.all[known.next++] = {memoryStart(space) + start, end - start, true, site};
    return {allotment.address, allotment.bytes, &allotment};
}

}  // namespace ascbuild::classic

namespace AscendC {

template <TPosition position, uint32_t bufferCount = 4>
class TBufPool : public ascbuild::classic::Arena {
    static_assert(ascbuild::classic::isInUb(position) || ascbuild::classic::kHasCubeCores,
                  "ascbuild does not implement TBufPool outside UB on this SoC");
    ASCBUILD_CONSTRAINTS(TBufPool, any)

public:
    TBufPool() {
        maxBuffers_ = bufferCount;
        space_ = ascbuild::spaceAt(position);
    }
};

class TPipe : public ascbuild::classic::Arena {
    using Site = ascbuild::Site;
    using EventIds = ascbuild::classic::EventIds;

public:
    ASCBUILD_PREBUILT TPipe(Site site = Site::here()) {
        isPipe_ = true;
        InitSocState();
        Init(site);
    }
    ASCBUILD_PREBUILT ~TPipe() { ascbuild::classic::drain(PIPE_ALL, Site::here()); }

    void Init(Site site = Site::here()) {
        own(ascbuild::Tenure::Begin, site);
        cover(ascbuild::firstFreeUb(), ascbuild::running->ubBytes);
        ascbuild::coreState<EventIds>().reset();
        ascbuild::coreState<TPipe*>() = this;
    }
    void Reset(Site site = Site::here()) {
        Arena::Reset(site);
        InitSocState();
        ascbuild::coreState<EventIds>().reset();
    }
    void Destroy(Site site = Site::here()) {
        ascbuild::classic::drain(PIPE_ALL, site);
        DestroyWithoutPipeAll();
        if constexpr (ascbuild::classic::kIs310p) {
            ascbuild::running->cache(ascbuild::CacheStep::CleanAll, nullptr);
        }
    }
    void DestroyWithoutPipeAll() {
        cover(ascbuild::firstFreeUb(), ascbuild::running->ubBytes);
        own(ascbuild::Tenure::End, Site::here());
    }

    ASCBUILD_PREBUILT TEventID FetchEventID(HardEvent event, Site site = Site::here()) {
        ascbuild::classic::requireTwoPipes(ascbuild::classic::routeOf(event), site);
        const int32_t id = ascbuild::coreState<EventIds>().firstFree(ascbuild::classic::routeOf(event));
        ASCBUILD_CONSTRAINTS(TPipe_AllocEventID, any)
        return id;
    }
    template <HardEvent event>
    TEventID FetchEventID(Site site = Site::here()) {
        return FetchEventID(event, site);
    }
    template <HardEvent event>
    TEventID AllocEventID(Site site = Site::here()) {
        const TEventID id = FetchEventID(event, site);
        takenIds(event) |= 1 << id;
        return id;
    }
    template <HardEvent event>
    void ReleaseEventID(TEventID id, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TPipe_ReleaseEventID, any)
        ascbuild::classic::requireTwoPipes(ascbuild::classic::routeOf(event), site);
        if ((takenIds(event) >> id & 1) == 0) {
            ascbuild::warn("discouraged", "this event ID is not taken; release only one from AllocEventID, and once",
                           site);
        }
        takenIds(event) &= ~(1 << id);
    }

private:
    static uint8_t& takenIds(HardEvent event) {
        return ascbuild::coreState<EventIds>().taken(ascbuild::classic::routeOf(event));
    }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return ascbuild::coreState<AscendC::TPipe*>(); }

namespace AscendC {

constexpr TPosition GetDefaultPosition(Hardware memory) {
    constexpr TPosition positions[] = {TPosition::GM, TPosition::VECCALC,   TPosition::A1,
                                       TPosition::A2, TPosition::B2,        TPosition::CO1,
                                       TPosition::C2, TPosition::C2PIPE2GM, TPosition::MAX};
    return positions[static_cast<int>(memory)];
}

// For kernels that do without a TPipe.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator : private ascbuild::classic::Arena {
    using Site = ascbuild::Site;
    static_assert(memory == Hardware::UB || ascbuild::classic::kHasCubeCores,
                  "ascbuild does not implement LocalMemAllocator outside UB on this SoC");
    static_assert(memory != Hardware::GM && memory != Hardware::MAX,
                  "a LocalMemAllocator takes one of a core's memories");
    static constexpr TPosition kUsual = GetDefaultPosition(memory);

public:
    LocalMemAllocator(Site site = Site::here()) {
        space_ = ascbuild::spaceAt(kUsual);
        own(ascbuild::Tenure::Begin, site);
        cover(memory == Hardware::UB ? ascbuild::firstFreeUb() : 0, ascbuild::memoryBytes(space_));
    }

    uint32_t GetCurAddr() const { return next(); }

    template <TPosition position, class T>
    LocalTensor<T> Alloc(uint32_t count, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(LocalMemAllocator_Alloc, any)
        const uint64_t bytes = count * sizeof(T) >> ascbuild::classic::kPacking<T>;
        // As in the toolkit, nothing is rounded up, so the next tensor may start off a block's boundary.
        const uint32_t start = reserve(bytes, site, 1);
        const ascbuild::Extent extent =
            ascbuild::classic::allot(space_, start, ascbuild::alignUp(next(), ascbuild::kBlockBytes), site);
        return LocalTensor<T>(position, extent.begin, bytes, extent);
    }
    template <TPosition position, class T, uint32_t count>
    LocalTensor<T> Alloc(Site site = Site::here()) {
        return Alloc<position, T>(count, site);
    }
    template <class T>
    LocalTensor<T> Alloc(uint32_t count, Site site = Site::here()) {
        return Alloc<kUsual, T>(count, site);
    }
    template <class T, uint32_t count>
    LocalTensor<T> Alloc(Site site = Site::here()) {
        return Alloc<T>(count, site);
    }
};

// All of UB that InitBuffer has not given out.
template <class T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor) {
    const uint32_t start = GetTPipePtr() ? GetTPipePtr()->next() : 0;
    tensor = LocalTensor<T>(position, start, (ascbuild::running->ubBytes - start) / sizeof(T));
    return true;
}

}  // namespace AscendC
