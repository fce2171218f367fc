// Where `__ubuf__ T name[N];` and `extern __ubuf__ T name[];` lie. The translator makes each a reference to one of
// these.
//
// The device compiler puts a kernel's static arrays at the start of UB, and dynamic memory after them. We learn of an
// array only when its declaration runs, so one that comes after dynamic memory has begun goes to the far end instead.
#pragma once

#include <ascbuild/kernel/memory.h>

namespace ascbuild {

class DeclaredUb {
public:
    void claimDynamic(uint64_t bytes, bool isGrid, Site site) {
        isGrid_ = isGrid;
        if (bytes > capacity()) {
            fault("ub-exhausted", site, "the launch asks for %lu bytes of UB, and a kernel can have %u", bytes,
                  capacity());
        }
        dynamicBytes_ = bytes;
    }

    // It stays where it is from the first call on.
    uint32_t dynamicStart() {
        if (!hasDynamicBegun_) {
            hasDynamicBegun_ = true;
            low_ = alignedUp(low_, kBlockBytes);
            usedEnd_ = low_ + dynamicBytes_;
        }
        return low_;
    }

    // A TPipe or a LocalMemAllocator has given out UB up to there.
    void giveOut(uint32_t end, Site site) {
        usedEnd_ = larger(usedEnd_, end);
        if (high_ != 0 && end > high_) {
            fault("ub-exhausted", site, "%s", "this buffer and the kernel's __ubuf__ arrays do not fit in UB together");
        }
    }

    // Every thread of a block runs the declaration, and all get the same address.
    uint8_t* find(const void* key) const {
        for (const Array* array = arrays_; array != arrays_ + count_; ++array) {
            if (array->key == key) {
                return array->allotment.address;
            }
        }
        return nullptr;
    }

    // `alignment` is 1 unless the declaration has one.
    __attribute__((noinline)) uint8_t* addStatic(const void* key, uint64_t bytes, uint32_t alignment,
                                                 uint32_t ofElements, Site site) {
        alignment = larger(alignment == 1 && !isGrid_ ? kBlockBytes : alignment, ofElements);
        if (hasDynamicBegun_ && high_ == 0) {
            // Threads may yet start, and need their cache.
            high_ = usedEnd_ + bytes <= running->ubBytes - kCacheBytes ? running->ubBytes - kCacheBytes : capacity();
        }
        const uint64_t start = hasDynamicBegun_ ? usedEnd_ : low_;
        const uint64_t end = hasDynamicBegun_ ? high_ : capacity() - dynamicBytes_;
        if (alignedUp(start, alignment) + bytes > end) {
            fault("ub-exhausted", site,
                  "this takes %lu bytes of UB, but other arrays and dynamic memory leave only %lu of %u", bytes,
                  end > start ? end - start : 0, capacity());
        }
        if (hasDynamicBegun_) {
            high_ = (high_ - bytes) / alignment * alignment;
            return add(key, high_ + kCacheBytes * isGrid_ - gaps(), bytes, site);
        }
        low_ = alignedUp(low_, alignment) + bytes;
        return add(key, low_ - bytes + gaps(), bytes, site);
    }

    __attribute__((noinline)) uint8_t* addDynamic(const void* key, Site site) {
        dynamicGaps_ = hasDynamicBegun_ ? dynamicGaps_ : gaps();
        const uint32_t start = dynamicStart();
#ifdef ASCBUILD_PROGRAM
        return add(key, start + dynamicGaps_, dynamicBytes_, site);
#else
        // An operator's tiling gives the size, which observers/thread_cache.h checks.
        running->reserve(Space::Ub, capacity());
        return add(key, start, capacity() - start, site);
#endif
    }

private:
    // The least that SIMT threads need as a data cache.
    static constexpr uint32_t kCacheBytes = __NPU_ARCH__ == 3510 ? 32 * 1024 : 0;
    static constexpr uint32_t kMaxArrays = 128;

    struct Array {
        const void* key = nullptr;
        Allotment allotment;
    };

    static uint64_t alignedUp(uint64_t offset, uint32_t alignment) {
        return (offset + alignment - 1) / alignment * alignment;
    }

    uint32_t capacity() const { return running->ubBytes - kCacheBytes * isGrid_; }

    // A grid's arrays are spread into the room of its cache, so that an index past one does not land in the next.
    uint32_t gaps() const { return isGrid_ ? 1024 * smaller<uint32_t>(count_, 15) : 0; }

    uint8_t* add(const void* key, uint32_t offset, uint32_t bytes, Site site) {
        if (count_ == kMaxArrays) {
            unsupported("ascbuild does not implement more than 128 __ubuf__ variables in one kernel", site);
        }
        uint8_t* const address = core().ub + offset;
        Array& array = arrays_[count_++] = {key, {address, bytes, true, site}};
        core().arraysBelow = alignedUp(low_, kBlockBytes);
        core().arraysFrom = high_;
        running->reserve(Space::Ub, larger(low_, usedEnd_));
        running->view(address, {address, bytes, &array.allotment});
        return address;
    }

    // Static arrays lie below the one and from the other, which is zero while none does.
    uint32_t low_ = 0, high_ = 0;
    uint32_t dynamicBytes_ = 0;
    uint32_t usedEnd_ = 0;
    uint32_t dynamicGaps_ = 0;
    bool hasDynamicBegun_ = false;
    bool isGrid_ = false;
    uint32_t count_ = 0;
    Array arrays_[kMaxArrays];
};

// Each declaration has a `Tag` of its own, which has the alignment that it asks for.
template <class Array, class Tag>
Array& declaredArray(Site site = Site::here()) {
    DeclaredUb& ub = coreState<DeclaredUb>();
    const void* const key = &initialState<Tag>;
    uint8_t* const known = ub.find(key);
    return *reinterpret_cast<Array*>(known ? known
                                           : ub.addStatic(key, sizeof(Array), alignof(Tag), alignof(Array), site));
}

template <class Array, class Tag>
Array& dynamicArray(Site site = Site::here()) {
    DeclaredUb& ub = coreState<DeclaredUb>();
    const void* const key = &initialState<Tag>;
    uint8_t* const known = ub.find(key);
    return *reinterpret_cast<Array*>(known ? known : ub.addDynamic(key, site));
}

// The same for `__cbuf__ T name[N];` and its kin, which lie one after another from the start of their memory.
template <class = void>
uint8_t* placeCubeArray(Space space, const void* key, uint64_t bytes, uint32_t alignment, Site site) {
    struct Arrays {
        uint32_t next[static_cast<int>(Space::Global)] = {};
        uint32_t count = 0;
        const void* keys[128] = {};
        Allotment allotments[128];
    };
    // What the calls that use each memory ask for.
    constexpr uint32_t kAlignments[] = {32, 32, 512, 512, 1024, 64, 128};
    Arrays& arrays = coreState<Arrays>();
    for (uint32_t i = 0; i < arrays.count; ++i) {
        if (arrays.keys[i] == key) {
            return arrays.allotments[i].address;
        }
    }
    if ((__NPU_ARCH__ != 2201 && __NPU_ARCH__ != 3510) || arrays.count == 128) {
        unsupported("ascbuild does not implement variables in the cube's memories on this SoC, nor more than 128",
                    site);
    }
    uint32_t& next = arrays.next[static_cast<int>(space)];
    const uint32_t start = alignUp(next, larger(alignment, kAlignments[static_cast<int>(space)]));
    if (start + bytes > memoryBytes(space)) {
        fault("memory-exhausted", site, "this takes %lu bytes of %s, but other arrays leave only %u of %u", bytes,
              nameOf(space), memoryBytes(space) - start, memoryBytes(space));
    }
    running->reserve(space, next = start + bytes);
    arrays.keys[arrays.count] = key;
    const Allotment& allotment =
        arrays.allotments[arrays.count++] = {memoryStart(space) + start, next - start, true, site};
    running->view(allotment.address, {allotment.address, allotment.bytes, &allotment});
    return allotment.address;
}

template <Space space, class Array, class Tag>
Array& cubeArray(Site site = Site::here()) {
    return *reinterpret_cast<Array*>(placeCubeArray(space, &initialState<Tag>, sizeof(Array), alignof(Tag), site));
}

}  // namespace ascbuild
