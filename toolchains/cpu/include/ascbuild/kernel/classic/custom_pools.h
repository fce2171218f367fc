// EXTERN_IMPL_BUFPOOL, with which a class of the kernel's own becomes a pool that places its buffers as it likes.
#pragma once

#include <ascbuild/kernel/classic/pipe.h>

namespace ascbuild::classic {

template <TPosition position, uint32_t capacity>
class CustomPool : public Arena {
    static_assert(isInUb(position), "ascbuild does not implement pools outside UB");
    static_assert(capacity <= kMaxBuffers, "ascbuild does not implement pools of over 64 buffers");

public:
    void clear() { cover(0, 0); }
    void moveTo(uint32_t address) { next_ = address; }
    uint32_t used() const { return used_; }
    void use(uint32_t count, Site site) {
        ASCBUILD_CONSTRAINTS(EXTERN_IMPL_BUFPOOL, counted)
        used_ = count;
    }
    AscendC::TBufHandle handle(uint32_t count, Site site) {
        ASCBUILD_CONSTRAINTS(EXTERN_IMPL_BUFPOOL, counted)
        return reinterpret_cast<AscendC::TBufHandle>(buffers_ + count);
    }

    Extent place(AscendC::TBufHandle first, uint32_t index, uint32_t address, uint32_t bytes, bool inQueue, Site site) {
        const uint64_t count = reinterpret_cast<Buffer*>(first) - buffers_ + index + 1;
        ASCBUILD_CONSTRAINTS(EXTERN_IMPL_BUFPOOL, counted)
        return placeAt(count - 1, address, bytes, inQueue, site);
    }
};

}  // namespace ascbuild::classic

#define EXTERN_IMPL_BUFPOOL(Pool, position, capacity)                                                                \
public:                                                                                                              \
    __aicore__ void Init() { ascbuild_pool.clear(); }                                                                \
    __aicore__ void Reset(::ascbuild::Site site = ::ascbuild::Site::here()) { ascbuild_pool.Reset(site); }           \
    __aicore__ ::AscendC::TBufHandle GetBufHandle(uint8_t index, ::ascbuild::Site site = ::ascbuild::Site::here()) { \
        return ascbuild_pool.handle(index, site);                                                                    \
    }                                                                                                                \
    __aicore__ uint32_t GetCurAddr() const { return ascbuild_pool.next(); }                                          \
    __aicore__ void SetCurAddr(uint32_t address) { ascbuild_pool.moveTo(address); }                                  \
    __aicore__ uint8_t GetCurBufSize() const { return ascbuild_pool.used(); }                                        \
    __aicore__ void SetCurBufSize(uint8_t count, ::ascbuild::Site site = ::ascbuild::Site::here()) {                 \
        ascbuild_pool.use(count, site);                                                                              \
    }                                                                                                                \
    __aicore__ operator ::ascbuild::classic::Arena&() { return ascbuild_pool; }                                      \
    ::ascbuild::classic::CustomPool<position, capacity> ascbuild_pool
