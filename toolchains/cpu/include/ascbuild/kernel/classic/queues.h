// TQue, TQueBind and TBuf: the buffers that a kernel hands from pipe to pipe.
#pragma once

#include <ascbuild/kernel/classic/ordering.h>
#include <ascbuild/kernel/tensor.h>

namespace ascbuild::classic {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;

struct Buffer : Allotment {
    bool inQueue = false;
    AscendC::TTagType tag = 0;
    Signal filled;
    Signal freed;

    Extent extent() const { return {address, bytes, this}; }
};

constexpr bool isInUb(TPosition position) {
    return position == TPosition::VECIN || position == TPosition::VECOUT || position == TPosition::VECCALC;
}

// The pipe that fills a buffer going from one position to another, and the pipe that then uses it. The toolkit does not
// tell UB's positions apart, so a queue between any two of them joins the copy engines, even at VECCALC.
constexpr Route routeOf(TPosition from, TPosition to) {
    return {to == TPosition::GM ? PIPE_V : PIPE_MTE2, from == TPosition::GM ? PIPE_V : PIPE_MTE3};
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

    Buffer* allocate(Route route, Site site) {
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
        buffer->freed.take({route.to, route.from}, site);
        return buffer;
    }

    void awaitFreed(Route route, Site site) {
        for (uint32_t i = 0; i < count_; ++i) {
            buffers_[i].freed.take({route.to, route.from}, site);
        }
    }

    static Buffer* held(const Allotment* allotment, const char* call, Site site) {
        auto* buffer = static_cast<Buffer*>(const_cast<Allotment*>(allotment));
        if (buffer == nullptr || !buffer->inQueue) {
            fault("queue-misuse", site, "%s of a tensor that did not come from a queue", call);
        }
        if (!buffer->allocated) {
            running->stop("queue-misuse", {"UB", ubOffset(buffer->address)}, site,
                          "%s of a tensor that has already been freed", call);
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

// Apart from the first two, these only let the device compiler drop bookkeeping.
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

    static constexpr bool convertsLayout(const TQueConfig* config) { return config->nd2nz || config->nz2nd; }
    template <class Bits, ascbuild::EnableIf<ascbuild::isInteger<Bits>> = 0>
    static constexpr bool convertsLayout(Bits mask) {
        return (mask & 3) != 0;
    }
};

// With depth 0 the kernel keeps its tensors, and names the one to dequeue.
template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
class ASCBUILD_REFUSED("a hand-written kernel that moves tiles through queues") TQueBind {
    using Site = ascbuild::Site;
    using Buffer = ascbuild::classic::Buffer;
    using Route = ascbuild::classic::Route;
    static_assert((from == TPosition::GM || ascbuild::classic::isInUb(from)) &&
                      (to == TPosition::GM || ascbuild::classic::isInUb(to)),
                  "ascbuild does not implement queues at the cube unit's positions");
    static_assert(!TQueConfig::convertsLayout(mask),
                  "ascbuild does not implement queues that convert between ND and NZ");

public:
    template <class T>
    LocalTensor<T> AllocTensor(Site site = Site::here()) {
        return view<T>(ring_.allocate(kRoute, site));
    }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor, Site site = Site::here()) {
        tensor = AllocTensor<T>(site);
    }

    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor, Site site = Site::here()) {
        Buffer* buffer = ring_.held(tensor.extent().allotment, "FreeTensor", site);
        buffer->allocated = false;
        buffer->freed.raise({kRoute.to, kRoute.from}, site);
    }

    template <class T>
    bool EnQue(const LocalTensor<T>& tensor, Site site = Site::here()) {
        return EnQue<from, to, T>(tensor, site);
    }
    template <TPosition userFrom, TPosition userTo, class T>
    bool EnQue(const LocalTensor<T>& tensor, Site site = Site::here()) {
        Buffer* buffer = ring_.held(tensor.extent().allotment, "EnQue", site);
        if constexpr (depth != 0) {
            if (!VacantInQue()) {
                ascbuild::fault("queue-misuse", site, "EnQue on a full queue of depth %d; DeQue first", depth);
            }
            waiting_[(head_ + length_++) % depth] = buffer;
        }
        buffer->tag = tensor.GetUserTag();
        buffer->filled.raise(ascbuild::classic::routeOf(userFrom, userTo), site);
        return true;
    }

    template <class T>
    LocalTensor<T> DeQue(Site site = Site::here()) {
        return DeQue<from, to, T>(site);
    }
    template <TPosition userFrom, TPosition userTo, class T>
    LocalTensor<T> DeQue(Site site = Site::here()) {
        static_assert(depth != 0, "DeQue on a queue of depth 0 takes the tensor as its argument");
        if (length_ == 0) {
            ascbuild::fault("queue-misuse", site, "%s", "DeQue on an empty queue; EnQue first");
        }
        Buffer* buffer = waiting_[head_];
        head_ = (head_ + 1) % depth;
        --length_;
        buffer->filled.take(ascbuild::classic::routeOf(userFrom, userTo), site);
        return view<T>(buffer);
    }
    template <class T>
    void DeQue(LocalTensor<T>& tensor, Site site = Site::here()) {
        if constexpr (depth != 0) {
            tensor = DeQue<T>(site);
        } else if (!ring_.held(tensor.extent().allotment, "DeQue", site)->filled.take(kRoute, site)) {
            ascbuild::fault("queue-misuse", site, "%s", "DeQue of a tensor that is not in the queue; EnQue first");
        }
    }

    bool VacantInQue() const { return length_ < depth; }
    bool HasTensorInQue() const { return length_ != 0; }
    int32_t GetTensorCountInQue() const { return length_; }
    bool HasIdleBuffer() const { return ring_.hasIdle(); }
    void FreeAllEvent(Site site = Site::here()) { ring_.awaitFreed(kRoute, site); }

private:
    friend class ascbuild::classic::Arena;
    static constexpr Route kRoute = ascbuild::classic::routeOf(from, to);

    template <class T>
    static LocalTensor<T> view(Buffer* buffer) {
        LocalTensor<T> tensor(to == TPosition::GM ? from : to, buffer->address, buffer->bytes, buffer->extent());
        tensor.SetUserTag(buffer->tag);
        return tensor;
    }

    ascbuild::classic::BufferRing ring_;
    Buffer* waiting_[depth == 0 ? 1 : depth] = {};
    int32_t head_ = 0;
    int32_t length_ = 0;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue : public TQueBind<position == TPosition::VECIN ? TPosition::GM : position,
                             position == TPosition::VECOUT ? TPosition::GM : position, depth, mask> {};

template <TPosition position = TPosition::LCM>
class TBuf {
    static_assert(ascbuild::classic::isInUb(position), "ascbuild does not implement TBuf outside UB");

public:
    template <class T>
    LocalTensor<T> Get() const {
        return LocalTensor<T>(position, extent_.begin, extent_.bytes, extent_);
    }
    template <class T>
    LocalTensor<T> Get(uint32_t count) const {
        return GetWithOffset<T>(count, 0);
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t byteOffset) const {
        return LocalTensor<T>(position, extent_.begin + byteOffset, count * sizeof(T), extent_);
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
