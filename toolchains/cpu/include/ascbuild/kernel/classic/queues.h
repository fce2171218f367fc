// TQue, TQueBind and TBuf: the buffers that a kernel hands from pipe to pipe.
#pragma once

#include <ascbuild/kernel/classic/ordering.h>
#include <ascbuild/kernel/constraints/resources.h>
#include <ascbuild/kernel/tensor.h>

namespace ascbuild::classic {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;

// Before ascend950 a queue's signal is a flag, which keeps one of the TPipe's event IDs until it is taken.
class QueueSignal {
public:
    void raise(Route route, Site site) {
        if constexpr (!kIs950) {
            giveUpId();
            EventIds& ids = coreState<EventIds>();
            const int32_t id = ids.firstFree(route);
            if (id == kEventIds) {
                fault("events-exhausted", site,
                      "the queues of one position can have only %d buffers in use, since each keeps an event ID; "
                      "merge some, or call FreeAllEvent on a queue that is done",
                      kEventIds);
            }
            idBit_ = 1 << id;
            ids.taken(route) |= idBit_;
            ids.queued(route) |= idBit_;
        }
        route_ = route;
        signal_.raise(route, site);
    }

    bool take(Route route, Site site) {
        giveUpId();
        return signal_.take(route, site);
    }

    void giveUpId() {
        if (!kIs950 && idBit_ != 0) {
            EventIds& ids = coreState<EventIds>();
            ids.taken(route_) &= ~idBit_;
            ids.queued(route_) &= ~idBit_;
            idBit_ = 0;
        }
    }

    // Whether it was last raised for the same two pipes.
    bool goes(Route route) const { return route.from == route_.from && route.to == route_.to; }

private:
    Signal signal_;
    Route route_{};
    uint8_t idBit_ = 0;
};

struct Buffer : Allotment {
    bool inQueue = false;
    AscendC::TTagType tag = 0;
    QueueSignal filled;
    QueueSignal freed;
    // Those of its own queue, and the AllocTensor that last took it.
    Route route{};
    Site taker{nullptr, 0};

    Extent extent() const { return {address, bytes, this}; }
};

inline AscendC::TBuffAddr addressOf(TPosition position, BufferHandle handle) {
    const Allotment& buffer = *handle.allotment;
    return addressOf(position, buffer.address, buffer.bytes, {buffer.address, buffer.bytes, &buffer});
}

constexpr bool isInUb(TPosition position) {
    return position == TPosition::VECIN || position == TPosition::VECOUT || position == TPosition::VECCALC;
}

constexpr bool isThroughUb(TPosition from, TPosition to) {
    return (isInUb(from) && (isInUb(to) || to == TPosition::GM)) || (from == TPosition::GM && isInUb(to));
}

// Of the two positions of a queue, that of its buffers.
constexpr TPosition homeOf(TPosition from, TPosition to) { return spaceAt(to) == Space::Global ? from : to; }

// Where the data of a TQue at that position comes from, and where it goes.
constexpr TPosition sourceOf(TPosition position) {
    const Space space = spaceAt(position);
    if (position == TPosition::VECIN || space == Space::L1) {
        return TPosition::GM;
    }
    return space == Space::Ub || space == Space::L0C ? position : TPosition::A1;
}
constexpr TPosition targetOf(TPosition position) {
    return position == TPosition::VECOUT ? TPosition::GM : position == TPosition::CO1 ? TPosition::CO2 : position;
}

// The pipe that fills a buffer going from one position to another, and the pipe that then uses it. The toolkit does not
// tell UB's positions apart, so a queue between any two of them joins the copy engines, even at VECCALC.
constexpr Route routeOf(TPosition from, TPosition to) {
    const Space source = spaceAt(from), target = spaceAt(to);
    if (source == Space::L0C) {
        return {PIPE_M, PIPE_FIX};
    }
    if (source == Space::L0A || source == Space::L0B) {
        return {PIPE_M, PIPE_V};
    }
    if (source == Space::L1) {
        return {PIPE_MTE1, target == Space::Ub ? PIPE_V : target == Space::Fixpipe ? PIPE_FIX : PIPE_M};
    }
    if (target == Space::L1) {
        return {source == Space::Ub ? PIPE_MTE3 : PIPE_MTE2, PIPE_MTE1};
    }
    if (target != Space::Ub && target != Space::Global) {
        return {PIPE_MTE2, PIPE_M};
    }
    return {target == Space::Global ? PIPE_V : PIPE_MTE2, source == Space::Global ? PIPE_V : PIPE_MTE3};
}

// The part of a queue that depends on neither its positions nor its depth.
class BufferRing {
public:
    void assign(Buffer* buffers, uint32_t count) {
        buffers_ = buffers;
        count_ = count;
        next_ = 0;
    }

    bool hasIdle() const {
        for (uint32_t i = 0; i < count_; ++i) {
            if (!buffers_[i].allocated) {
                return true;
            }
        }
        return false;
    }

    ASCBUILD_PREBUILT Buffer* allocate(Route route, Site site) {
        if (count_ == 0) {
            fault("queue-misuse", site, "%s", "AllocTensor on a queue that InitBuffer has given no buffers");
        }
        if (!hasIdle()) {
            fault("queue-misuse", site, "AllocTensor with all %u of the queue's buffers in use; FreeTensor one first",
                  count_);
        }
        Buffer* buffer;
        do {
            buffer = &buffers_[next_++ % count_];
        } while (buffer->allocated);
        buffer->allocated = true;
        buffer->route = route;
        buffer->taker = site;
        buffer->freed.take({route.to, route.from}, site);
        return buffer;
    }

    void awaitFreed(Route route, Site site) {
        for (uint32_t i = 0; i < count_; ++i) {
            buffers_[i].freed.take({route.to, route.from}, site);
        }
    }

    ASCBUILD_PREBUILT void release(const Allotment* allotment, Route route, Site site) {
        Buffer* const buffer = held(allotment, route, "FreeTensor", site);
        if (buffer->enqueued.line != 0) {
            warn("discouraged",
                 "this tensor has been in its queue since the EnQue at {there}; DeQue it before freeing it", site,
                 buffer->enqueued);
        }
        buffer->allocated = false;
        buffer->enqueued.line = 0;
        buffer->freed.raise({route.to, route.from}, site);
    }

    ASCBUILD_PREBUILT Buffer* enqueue(const Allotment* allotment, Route route, Route signalled, Site site) {
        Buffer* const buffer = held(allotment, route, "EnQue", site);
        if (buffer->enqueued.line != 0) {
            fault("queue-misuse", site, "EnQue of a tensor that has been in a queue since line %d; DeQue it first",
                  buffer->enqueued.line);
        }
        buffer->enqueued = site;
        buffer->filled.raise(signalled, site);
        return buffer;
    }

    ASCBUILD_PREBUILT static void dequeue(Buffer* buffer, Route signalled, Site site) {
        if (!kIs950 && buffer->enqueued.line != 0 && !buffer->filled.goes(signalled)) {
            fault("queue-misuse", site,
                  "DeQue waits for other pipes than the EnQue on line %d signals; "
                  "give both the same positions",
                  buffer->enqueued.line);
        }
        if (!buffer->filled.take(signalled, site)) {
            fault("queue-misuse", site, "%s", "DeQue of a tensor that is not in the queue; EnQue first");
        }
        buffer->enqueued.line = 0;
    }

    ASCBUILD_PREBUILT Buffer* held(const Allotment* allotment, Route route, const char* call, Site site) const {
        auto* buffer = static_cast<Buffer*>(const_cast<Allotment*>(allotment));
        if (buffer == nullptr || !buffer->inQueue) {
            fault("queue-misuse", site, "%s of a tensor that did not come from a queue; take it from AllocTensor",
                  call);
        }
        if (!buffer->allocated) {
            const Space space = spaceOf(buffer->address);
            running->stop("queue-misuse", {nameOf(space), offsetIn(space, buffer->address)}, site,
                          "%s of a tensor that has already been freed; take another from AllocTensor", call);
        }
        // The toolkit's debug build stops at both. On a device, a queue of the same kind gives the same signals.
        if (buffer < buffers_ || buffer >= buffers_ + count_) {
            const bool isAlike = buffer->route.from == route.from && buffer->route.to == route.to;
            running->remark({isAlike ? "discouraged" : "queue-misuse", !isAlike,
                             "this tensor belongs to the queue of the AllocTensor at {there}; pass it only to that one",
                             site, buffer->taker});
        }
        return buffer;
    }

private:
    Buffer* buffers_ = nullptr;
    uint32_t count_ = 0;
    uint32_t next_ = 0;
};

class Arena;

}  // namespace ascbuild::classic

namespace AscendC {

// Apart from the first three, these only let the device compiler drop bookkeeping.
struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;

    // Whether InitBuffer gives what the queue was told to expect.
    static constexpr bool expects(const TQueConfig* config, uint32_t count, uint32_t bytes) {
        return (config->bufferNumber == 0 || config->bufferNumber == count) &&
               (config->bufferLen == 0 || ascbuild::divideUp(config->bufferLen, ascbuild::kBlockBytes) ==
                                              ascbuild::divideUp(bytes, ascbuild::kBlockBytes));
    }
    template <class Bits, ascbuild::EnableIf<ascbuild::isInteger<Bits>> = 0>
    static constexpr bool expects(Bits, uint32_t, uint32_t) {
        return true;
    }

    static constexpr bool convertsLayout(const TQueConfig* config) { return config->nd2nz || config->nz2nd; }
    template <class Bits, ascbuild::EnableIf<ascbuild::isInteger<Bits>> = 0>
    static constexpr bool convertsLayout(Bits mask) {
        return (mask & 3) != 0;
    }

    // Whether the two vector cores of an AI core have the same buffers at TSCM.
    static constexpr bool isShared(const TQueConfig* config) { return config->scmBlockGroup; }
    template <class Bits, ascbuild::EnableIf<ascbuild::isInteger<Bits>> = 0>
    static constexpr bool isShared(Bits mask) {
        return (mask & 4) != 0;
    }
};

// With depth 0 the kernel keeps its tensors, and names the one to dequeue.
template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
class ASCBUILD_REFUSED("a hand-written kernel that moves tiles through queues") TQueBind {
    using Site = ascbuild::Site;
    using Buffer = ascbuild::classic::Buffer;
    using Route = ascbuild::classic::Route;
    static constexpr TPosition kHome = ascbuild::classic::homeOf(from, to);
    static_assert(ascbuild::classic::kHasCubeCores || ((from == TPosition::GM || ascbuild::classic::isInUb(from)) &&
                                                       (to == TPosition::GM || ascbuild::classic::isInUb(to))),
                  "ascbuild does not implement queues at the cube unit's positions on this SoC");
    static_assert(from != TPosition::SPM && to != TPosition::SPM && from != TPosition::CO2,
                  "ascbuild does not implement queues at SPM or CO2");
    static_assert(!TQueConfig::convertsLayout(mask) || !ascbuild::classic::isInUb(kHome),
                  "ascbuild does not implement queues that convert between ND and NZ");

public:
    template <class T>
    LocalTensor<T> AllocTensor(Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_AllocTensor, returning)
        return view<T>(ring_.allocate(kRoute, site));
    }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_AllocTensor, in_place)
        tensor = view<T>(ring_.allocate(kRoute, site));
    }

    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor, Site site = Site::here()) {
        ring_.release(tensor.address_.bufferHandle.allotment, kRoute, site);
    }

    template <class T>
    bool EnQue(const LocalTensor<T>& tensor, Site site = Site::here()) {
        return push(tensor, kRoute, site);
    }
    template <TPosition userFrom, TPosition userTo, class T>
    bool EnQue(const LocalTensor<T>& tensor, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_EnQue, routed)
        return push(tensor, ascbuild::classic::routeOf(userFrom, userTo), site);
    }

    template <class T>
    LocalTensor<T> DeQue(Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_DeQue, returning)
        return view<T>(pop(kRoute, site));
    }
    // For a kernel that has kept the tensor and only waits for it.
    TBufHandle DeQue(Site site = Site::here()) { return reinterpret_cast<TBufHandle>(pop(kRoute, site)); }
    template <TPosition userFrom, TPosition userTo, class T>
    LocalTensor<T> DeQue(Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_DeQue, routed)
        return view<T>(pop(ascbuild::classic::routeOf(userFrom, userTo), site));
    }
    template <class T>
    void DeQue(LocalTensor<T>& tensor, Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_DeQue, in_place)
        ring_.dequeue(ring_.held(tensor.address_.bufferHandle.allotment, kRoute, "DeQue", site), kRoute, site);
    }

    TBuffAddr GetBufferAddr(TBufHandle handle) const { return ascbuild::classic::addressOf(kHome, handle); }

    bool VacantInQue() const {
        ASCBUILD_CONSTRAINTS(TQue_VacantInQue, any)
        return length_ < depth;
    }
    bool HasTensorInQue() const {
        ASCBUILD_CONSTRAINTS(TQue_HasTensorInQue, any)
        return length_ != 0;
    }
    int32_t GetTensorCountInQue() const {
        ASCBUILD_CONSTRAINTS(TQue_GetTensorCountInQue, any)
        return length_;
    }
    bool HasIdleBuffer() const {
        ASCBUILD_CONSTRAINTS(TQue_HasIdleBuffer, any)
        return ring_.hasIdle();
    }
    void FreeAllEvent(Site site = Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_FreeAllEvent, any)
        ring_.awaitFreed(kRoute, site);
    }

    // These two are for a pool of the kernel's own.
    void InitStartBufHandle(TBufHandle first, uint8_t count, uint32_t /* bytes */) {
        *this = {};
        ring_.assign(reinterpret_cast<Buffer*>(first), count);
    }
    template <class Pool>
    void InitBufHandle(Pool* pool, uint32_t index, TBufHandle first, uint32_t address, uint32_t bytes,
                       Site site = Site::here()) {
        pool->ascbuild_pool.place(first, index, address, bytes, true, site);
    }

private:
    friend class ascbuild::classic::Arena;
    static constexpr Route kRoute = ascbuild::classic::routeOf(from, to);

    template <class T>
    bool push(const LocalTensor<T>& tensor, Route signalled, Site site) {
        Buffer* const buffer = ring_.enqueue(tensor.address_.bufferHandle.allotment, kRoute, signalled, site);
        buffer->tag = tensor.GetUserTag();
        if constexpr (depth != 0) {
            if (length_ == depth) {
                ascbuild::fault("queue-misuse", site, "EnQue on a full queue of depth %d; DeQue first", depth);
            }
            waiting_[(head_ + length_++) % depth] = buffer;
        }
        return true;
    }

    Buffer* pop(Route signalled, Site site) {
        if (length_ == 0) {
            ascbuild::fault("queue-misuse", site, "%s", "DeQue on an empty queue; EnQue first");
        }
        Buffer* const buffer = waiting_[head_];
        head_ = head_ + 1 == depth ? 0 : head_ + 1;
        --length_;
        ring_.dequeue(buffer, signalled, site);
        return buffer;
    }

    template <class T>
    static LocalTensor<T> view(Buffer* buffer) {
        LocalTensor<T> tensor(kHome, buffer->address, buffer->bytes, buffer->extent());
        tensor.SetUserTag(buffer->tag);
        return tensor;
    }

    ascbuild::classic::BufferRing ring_;
    Buffer* waiting_[depth == 0 ? 1 : depth] = {};
    int32_t head_ = 0;
    int32_t length_ = 0;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<ascbuild::classic::sourceOf(position), ascbuild::classic::targetOf(position), depth, mask> {
    static_assert(position != TPosition::CO2, "ascbuild does not implement queues at SPM or CO2");
};

template <TPosition from, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<from, TPosition::TSCM, depth, mask>;

template <TPosition position = TPosition::LCM>
class TBuf {
    static_assert(ascbuild::classic::isInUb(position) || position == TPosition::GM ||
                      (ascbuild::classic::kHasCubeCores && GetPhyType(position) != Hardware::GM),
                  "ascbuild does not implement TBuf at this position on this SoC");

public:
    template <class T>
    LocalTensor<T> Get() const {
        return LocalTensor<T>(position, extent_.begin, extent_.bytes, extent_);
    }
    template <class T>
    LocalTensor<T> Get(uint32_t count, ascbuild::Site site = ascbuild::Site::here()) const {
        return GetWithOffset<T>(count, 0, site);
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset,
                                 ascbuild::Site site = ascbuild::Site::here()) const {
        const uint64_t bytes = count * sizeof(T) >> ascbuild::classic::kPacking<T>;
        if (byteOffset + bytes > extent_.bytes) {
            ascbuild::warn("discouraged",
                           "this tensor reaches past the end of its TBuf; ask for fewer elements, "
                           "or give the TBuf more bytes in InitBuffer",
                           site);
        }
        return LocalTensor<T>(position, extent_.begin + byteOffset, bytes, extent_);
    }

    TBuffAddr GetBufferAddr(TBufHandle handle) const { return ascbuild::classic::addressOf(position, handle); }

    // These two are for a pool of the kernel's own.
    void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t /* bytes */,
                            ascbuild::Site site = ascbuild::Site::here()) {
        ASCBUILD_CONSTRAINTS(TQue_InitStartBufHandle, scratch)
    }
    template <class Pool>
    void InitBufHandle(Pool* pool, uint32_t index, TBufHandle first, uint32_t address, uint32_t bytes,
                       ascbuild::Site site = ascbuild::Site::here()) {
        extent_ = pool->ascbuild_pool.place(first, index, address, bytes, false, site);
    }

    // A TBuf can stand in for a queue, but orders nothing.
    template <class T>
    LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <class T>
    LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <class T>
    void EnQue(const LocalTensor<T>&) const {}
    template <class T>
    void FreeTensor(const LocalTensor<T>&) const {}

private:
    friend class ascbuild::classic::Arena;
    ascbuild::Extent extent_{};
};

}  // namespace AscendC
