// TPipe and TBufPool, which share out UB and event IDs.
#pragma once

#include <ascbuild/kernel/classic/queues.h>
#include <ascbuild/kernel/classic/sync.h>

namespace ascbuild::classic {

// A stretch of UB, given out from its start in whole blocks.
class Arena {
public:
    ~Arena() { running->view(nullptr, {}); }

    template <TPosition from, TPosition to, int32_t depth, auto mask>
    bool InitBuffer(AscendC::TQueBind<from, to, depth, mask>& queue, uint8_t count, uint32_t bytes,
                    Site site = Site::here()) {
        queue = {};
        queue.ring_.assign(carve(count, bytes, true, site), count);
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
        if (bytes > shared.end_ - shared.start_) {
            fault("ub-exhausted", site, "a pool of %u bytes cannot share one of %u", bytes,
                  shared.end_ - shared.start_);
        }
        pool.cover(shared.start_, shared.start_ + alignUp(bytes, kBlockBytes));
        return true;
    }

    void Reset(Site site = Site::here()) {
        drain(PIPE_ALL, site);
        cover(start_, end_);
    }

    // The offset of the first byte not yet given out.
    uint32_t next() const { return next_; }

protected:
    void cover(uint32_t start, uint32_t end) {
        start_ = next_ = start;
        end_ = end;
        used_ = 0;
        running->view(nullptr, {});
    }

    uint32_t reserve(uint64_t bytes, Site site) {
        bytes = alignUp(bytes, kBlockBytes);
        if (bytes > end_ - next_) {
            fault("ub-exhausted", site, "%lu bytes of UB are asked for, but only %u of %u are left", bytes,
                  end_ - next_, end_ - start_);
        }
        next_ += bytes;
        running->reserve(Space::Ub, next_);
        return next_ - bytes;
    }

private:
    static constexpr uint32_t kMaxBuffers = 64;

    Buffer* carve(uint32_t count, uint32_t bytes, bool inQueue, Site site) {
        if (used_ + count > kMaxBuffers) {
            fault("ub-exhausted", site, "a kernel can have at most %u buffers", kMaxBuffers);
        }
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
    Buffer buffers_[kMaxBuffers];
};

}  // namespace ascbuild::classic

namespace AscendC {

template <TPosition position, uint32_t bufferCount = 4>
class TBufPool : public ascbuild::classic::Arena {
    static_assert(ascbuild::classic::isInUb(position), "ascbuild does not implement TBufPool outside UB");
};

class TPipe : public ascbuild::classic::Arena {
    using Site = ascbuild::Site;

public:
    TPipe() { Init(); }
    ~TPipe() { ascbuild::classic::drain(PIPE_ALL, Site::here()); }

    void Init() {
        cover(0, ascbuild::running->ubBytes);
        __builtin_memset(takenIds_, 0, sizeof(takenIds_));
        ascbuild::coreState<TPipe*>() = this;
    }
    void Reset(Site site = Site::here()) {
        Destroy(site);
        Init();
    }
    void Destroy(Site site = Site::here()) { Arena::Reset(site); }
    void DestroyWithoutPipeAll() { cover(0, ascbuild::running->ubBytes); }

    TEventID FetchEventID(HardEvent event, Site site = Site::here()) {
        const int id = __builtin_ctz(~takenIds_[static_cast<int>(event)]);
        if (id == ascbuild::classic::kEventIds) {
            ascbuild::fault("events-exhausted", site, "all %d IDs of this event are taken; ReleaseEventID one", id);
        }
        return id;
    }
    template <HardEvent event>
    TEventID FetchEventID(Site site = Site::here()) {
        return FetchEventID(event, site);
    }
    template <HardEvent event>
    TEventID AllocEventID(Site site = Site::here()) {
        const TEventID id = FetchEventID(event, site);
        takenIds_[static_cast<int>(event)] |= 1 << id;
        return id;
    }
    template <HardEvent event>
    void ReleaseEventID(TEventID id) {
        takenIds_[static_cast<int>(event)] &= ~(1 << id);
    }

private:
    uint8_t takenIds_[static_cast<int>(HardEvent::MAX)];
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
    LocalMemAllocator() { cover(0, ascbuild::running->ubBytes); }

    uint32_t GetCurAddr() const { return next(); }

    template <TPosition position, class T>
    LocalTensor<T> Alloc(uint32_t count, Site site = Site::here()) {
        return LocalTensor<T>(position, reserve(count * sizeof(T), site), count);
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
