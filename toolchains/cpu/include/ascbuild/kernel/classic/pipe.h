// TPipe and TBufPool, which share out UB and event IDs.
#pragma once

#include <ascbuild/kernel/classic/leftovers.h>
#include <ascbuild/kernel/classic/static_tensors.h>
#include <ascbuild/kernel/classic/sync.h>
#include <ascbuild/kernel/classic/tuple.h>
#include <ascbuild/kernel/free_ub.h>

namespace ascbuild::classic {

// A stretch of UB, given out from its start in whole blocks.
class Arena {
public:
    ~Arena() {
        abandon(buffers_, used_);
        own(Tenure::End, Site::here());
        running->view(nullptr, {});
    }

    template <TPosition from, TPosition to, int32_t depth, auto mask>
    bool InitBuffer(AscendC::TQueBind<from, to, depth, mask>& queue, Fitted<uint8_t> count, uint32_t bytes,
                    Site site = Site::here()) {
        queueBuffers_ += count;
        ASCBUILD_CONSTRAINTS(TPipe_InitBuffer, queue)
        queue = {};
        queue.ring_.assign(carve(count, bytes, true, site), count);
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
        (placeAt(used_++, places.first, places.rest.first, true, site), ...);
        return true;
    }

    template <TPosition position>
    bool InitBuffer(AscendC::TBuf<position>& scratch, uint32_t bytes, Site site = Site::here()) {
        scratch.extent_ = carve(1, bytes, false, site)->extent();
        return true;
    }

    bool InitBufPool(Arena& pool, uint32_t bytes, Site site = Site::here()) {
        const uint32_t start = reserve(bytes, site);
        pool.cover(start, next_);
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

    void cover(uint32_t start, uint32_t end) {
        abandon(buffers_, used_);
        start_ = next_ = start;
        end_ = end;
        used_ = queueBuffers_ = 0;
        running->view(nullptr, {});
    }

    uint32_t reserve(uint64_t bytes, Site site, uint32_t unit = kBlockBytes) {
        bytes = alignUp(bytes, unit);
        own(Tenure::GiveOut, site);
        if (bytes > end_ - next_) {
            fault("ub-exhausted", site, "%lu bytes of UB are asked for, but only %u of %u are left; %s", bytes,
                  end_ - next_, end_ - start_,
                  end_ == 0 ? "give the pool its bytes with InitBufPool" : "use smaller tiles");
        }
        next_ += bytes;
        noteGivenOut(next_, site);
        running->reserve(Space::Ub, next_);
        return next_ - bytes;
    }

    ASCBUILD_NATIVE(checks_only) void own(Tenure tenure, Site site) const { running->own(tenure, this, site); }

    // For a buffer whose address the kernel chooses.
    Extent placeAt(uint32_t index, uint64_t address, uint64_t bytes, bool inQueue, Site site) {
        bytes = alignUp(bytes, kBlockBytes);
        ASCBUILD_CONSTRAINTS(TPipe_InitBuffer, placed)
        running->reserve(Space::Ub, address + bytes);
        buffers_[index] = {{core().ub + address, static_cast<uint32_t>(bytes), !inQueue, site}, inQueue};
        return buffers_[index].extent();
    }

    uint32_t maxBuffers_ = kMaxBuffers;

private:
    template <TPosition, uint32_t>
    friend class CustomPool;

    Buffer* carve(uint32_t count, uint32_t bytes, bool inQueue, Site site) {
        ASCBUILD_CONSTRAINTS(TPipe_InitBuffer, any)
        const uint64_t each = alignUp<uint64_t>(bytes, kBlockBytes);
        uint8_t* address = core().ub + reserve(count * each, site);
        for (uint32_t i = 0; i < count; ++i) {
            buffers_[used_++] = {{address + i * each, static_cast<uint32_t>(each), !inQueue, site}, inQueue};
        }
        return buffers_ + used_ - count;
    }

    uint32_t start_ = 0;
    uint32_t next_ = 0;
    uint32_t end_ = 0;
    uint32_t used_ = 0;
    uint32_t queueBuffers_ = 0;
    Buffer buffers_[kMaxBuffers];
};

// A LocalMemAllocator's tensors may outlive it, so the core keeps their records, of the latest ones.
template <class = void>
Extent allot(uint32_t start, uint32_t end, Site site) {
    struct Allotments {
        uint8_t next;
        Allotment all[256];
    };
    Allotments& known = coreState<Allotments>();
    Allotment& allotment = known.all[known.next++] = {core().ub + start, end - start, true, site};
    return {allotment.address, allotment.bytes, &allotment};
}

}  // namespace ascbuild::classic

namespace AscendC {

template <TPosition position, uint32_t bufferCount = 4>
class TBufPool : public ascbuild::classic::Arena {
    static_assert(ascbuild::classic::isInUb(position), "ascbuild does not implement TBufPool outside UB");
    ASCBUILD_CONSTRAINTS(TBufPool, any)

public:
    TBufPool() { maxBuffers_ = bufferCount; }
};

class TPipe : public ascbuild::classic::Arena {
    using Site = ascbuild::Site;
    using EventIds = ascbuild::classic::EventIds;

public:
    TPipe(Site site = Site::here()) {
        InitSocState();
        Init(site);
    }
    ~TPipe() { ascbuild::classic::drain(PIPE_ALL, Site::here()); }

    void Init(Site site = Site::here()) {
        own(ascbuild::Tenure::Begin, site);
        cover(ascbuild::firstFreeUb(), ascbuild::running->ubBytes);
        ascbuild::coreState<EventIds>() = {};
        ascbuild::coreState<TPipe*>() = this;
    }
    void Reset(Site site = Site::here()) {
        Arena::Reset(site);
        InitSocState();
        ascbuild::coreState<EventIds>() = {};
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

    TEventID FetchEventID(HardEvent event, Site site = Site::here()) {
        ascbuild::classic::requireOwnPipes(ascbuild::classic::routeOf(event), site);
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
        ascbuild::classic::requireOwnPipes(ascbuild::classic::routeOf(event), site);
        if ((takenIds(event) >> id & 1) == 0) {
            ascbuild::warn("discouraged", "this event ID is not taken; release only one from AllocEventID, and once",
                           site);
        }
        takenIds(event) &= ~(1 << id);
    }

private:
    static uint8_t& takenIds(HardEvent event) {
        const ascbuild::classic::Route route = ascbuild::classic::routeOf(event);
        return ascbuild::coreState<EventIds>().taken[route.from][route.to];
    }
};

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() { return ascbuild::coreState<AscendC::TPipe*>(); }

namespace AscendC {

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

// For kernels that do without a TPipe.
template <Hardware memory = Hardware::UB>
class LocalMemAllocator : private ascbuild::classic::Arena {
    using Site = ascbuild::Site;
    static_assert(memory == Hardware::UB, "ascbuild does not implement LocalMemAllocator outside UB");

public:
    LocalMemAllocator(Site site = Site::here()) {
        own(ascbuild::Tenure::Begin, site);
        cover(ascbuild::firstFreeUb(), ascbuild::running->ubBytes);
    }

    uint32_t GetCurAddr() const { return next(); }

    template <TPosition position, class T>
    LocalTensor<T> Alloc(uint32_t count, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(LocalMemAllocator_Alloc, any)
        const uint64_t bytes = count * sizeof(T) >> ascbuild::classic::kPacking<T>;
        // As in the toolkit, nothing is rounded up, so the next tensor may start off a block's boundary.
        const uint32_t start = reserve(bytes, site, 1);
        const ascbuild::Extent extent =
            ascbuild::classic::allot(start, ascbuild::alignUp(next(), ascbuild::kBlockBytes), site);
        return LocalTensor<T>(position, extent.begin, bytes, extent);
    }
    template <TPosition position, class T, uint32_t count>
    LocalTensor<T> Alloc(Site site = Site::here()) {
        return Alloc<position, T>(count, site);
    }
    template <class T>
    LocalTensor<T> Alloc(uint32_t count, Site site = Site::here()) {
        return Alloc<TPosition::VECCALC, T>(count, site);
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
