// Cooperative groups: a block, its tiles, and the lanes of a warp that are on one path.
#pragma once

#include <ascbuild/kernel/api.h>

#if __NPU_ARCH__ == 3510
#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

namespace ascbuild::simt {

// The first `count` lanes from `first` on.
constexpr uint32_t lanesFrom(uint32_t first, uint32_t count) { return ~0u >> (warpSize - count) << first; }

// Some lanes of the caller's warp, with the caller among them. They are ranked in their order.
struct Lanes {
    uint32_t mask;

    uint32_t size() const { return __builtin_popcount(mask); }
    uint32_t rank() const { return __builtin_popcount(mask & ((1u << ownLane()) - 1)); }

    uint32_t laneOf(uint32_t rank) const {
        uint32_t later = mask;
        for (; rank != 0; --rank) {
            later &= later - 1;
        }
        return __builtin_ctz(later);
    }

    // The caller's share, when they are dealt out in runs of `count`.
    Lanes run(uint32_t count) const {
        const uint32_t first = rank() / count * count, lowest = laneOf(first);
        return {mask & lanesFrom(lowest, laneOf(smaller(first + count, size()) - 1) + 1 - lowest)};
    }

    void sync(Site site) const {
        if ((meetLanes(0, mask, site).active & mask) != mask) {
            warn("discouraged", "some threads of the group do not reach this sync; every one must", site);
        }
        pass(Milestone::ThreadFence);
    }

    // A rank outside the group gives the caller its own value.
    template <class T>
    T read(T value, int64_t rank, Site site) const {
        ASCBUILD_CONSTRAINTS(thread_block_tile_shfl, any)
        const Warp& warp = exchange(value, site, mask);
        return rank >= 0 && rank < size() ? valueFrom<T>(warp, laneOf(rank)) : value;
    }

    uint32_t voters(bool vote, Site site) const { return ballot(vote, site, mask) & mask; }
};

// What the threads of each tile of several warps have brought to its barrier, by `tileNumber`.
struct TileBarriers {
    struct Offers {
        uint64_t bits;
        uint32_t source;
    };
    struct {
        uint32_t arrived;
        // All have read the last meeting's before the next one ends.
        Offers gathering, gathered;
    } all[kMaxThreads / warpSize];
};

// Returns all their `bits` ORed. They must agree on `source`.
ASCBUILD_REFUSED("an operation on a whole tile")
inline uint64_t meetTile(uint32_t size, uint64_t bits, uint32_t source, Site site) {
    Block& block = requireThreads(site);
    const uint32_t number = tileNumber(block.current, size), first = block.current / size * size;
    auto& barrier = coreState<TileBarriers>().all[number];
    const uint32_t agreed = barrier.arrived == 0 ? source : barrier.gathering.source;
    ASCBUILD_CONSTRAINTS(thread_block_tile_shfl, wide)
    barrier.gathering = {barrier.gathering.bits | bits, source};
    if (++barrier.arrived == size) {
        barrier = {0, {}, barrier.gathering};
        pass(Milestone::WarpMeeting, number);
        __builtin_memset(block.status + first, static_cast<int>(Status::Running), size);
    } else if (!park(block, Status::AtBarrier, [] {})) {
        abandonBarrier(block, first, size, barrier.arrived, site);
    }
    return barrier.gathered.bits;
}

}  // namespace ascbuild::simt

namespace cooperative_groups {

// Its bytes stay unused here. The device has five barriers in it, and a word for each warp.
template <unsigned MaxBlockSize = 1024>
struct alignas(8) block_tile_memory {
    ASCBUILD_CONSTRAINTS(this_thread_block, memory)
    unsigned char storage[8 * (5 + MaxBlockSize / warpSize)];
};

enum class group_type : unsigned { thread_block_type, tiled_group_type, coalesced_group_type };

// Every other group converts to this. The members whose names end in `_` are not the toolkit's.
class thread_group {
public:
    thread_group(group_type type, uint32_t size, ascbuild::simt::Lanes lanes, uint32_t place = 0, uint32_t siblings = 1)
        : type_(type), size_(size), lanes_(lanes), place_(place), siblings_(siblings) {}

    group_type get_type() const { return type_; }
    unsigned long long size() const { return size_; }
    unsigned long long num_threads() const { return size_; }
    unsigned long long thread_rank() const { return lanes_.mask ? lanes_.rank() : ascbuild::simt::ownRank() % size_; }

    void sync(ASCBUILD_SITE) const {
        if (type_ == group_type::thread_block_type) {
            ascbuild::simt::barrier(site);
        } else if (lanes_.mask) {
            lanes_.sync(site);
        } else {
            ascbuild::simt::meetTile(size_, 0, 0, site);
        }
    }

    group_type type_;
    uint32_t size_;
    // None for a block, or a tile of several warps.
    ascbuild::simt::Lanes lanes_;
    // Among the groups into which its parent was divided.
    uint32_t place_, siblings_;
    // Its block came with a block_tile_memory.
    bool hasMemory_ = false;
};

class thread_block : public thread_group {
public:
    explicit thread_block(bool hasMemory) : thread_group(group_type::thread_block_type, size(), {0}) {
        hasMemory_ = hasMemory;
    }

    static void sync(ASCBUILD_SITE) { ascbuild::simt::barrier(site); }
    static unsigned thread_rank() { return ascbuild::simt::ownRank(); }
    static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
    static unsigned num_threads() { return size(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

inline thread_block this_thread_block() { return thread_block(false); }

// The device clears the memory, and all threads wait for that.
template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>& memory, ASCBUILD_SITE) {
    using ascbuild::simt::isOnStack;
    const uint32_t count = thread_block::size();
    ASCBUILD_CONSTRAINTS(this_thread_block, any)
    thread_block::sync(site);
    return thread_block(true);
}

class coalesced_group : public thread_group {
public:
    explicit coalesced_group(ascbuild::simt::Lanes lanes, uint32_t place = 0, uint32_t siblings = 1)
        : thread_group(group_type::coalesced_group_type, lanes.size(), lanes, place, siblings) {}

    unsigned long long meta_group_rank() const { return place_; }
    unsigned long long meta_group_size() const { return siblings_; }

    template <class T>
    T shfl(T value, int rank, ASCBUILD_SITE) const {
        return lanes_.read(value, static_cast<uint32_t>(rank) % size_, site);
    }
    template <class T>
    T shfl_up(T value, unsigned delta, ASCBUILD_SITE) const {
        return lanes_.read(value, int64_t{lanes_.rank()} - delta, site);
    }
    template <class T>
    T shfl_down(T value, unsigned delta, ASCBUILD_SITE) const {
        return lanes_.read(value, int64_t{lanes_.rank()} + delta, site);
    }

    int any(int predicate, ASCBUILD_SITE) const { return lanes_.voters(predicate, site) != 0; }
    int all(int predicate, ASCBUILD_SITE) const { return lanes_.voters(predicate, site) == lanes_.mask; }

    unsigned ballot(int predicate, ASCBUILD_SITE) const {
        const uint32_t voters = lanes_.voters(predicate, site);
        uint32_t byRank = 0;
        for (uint32_t rank = 0; rank < size_; ++rank) {
            byRank |= (voters >> lanes_.laneOf(rank) & 1) << rank;
        }
        return byRank;
    }
};

inline coalesced_group coalesced_threads(ASCBUILD_SITE) { return coalesced_group({asc_activemask(site)}); }

template <unsigned Size, class Parent = void>
class thread_block_tile : public thread_group {
public:
    explicit thread_block_tile(const thread_group& group) : thread_group(group) {}
    // A tile may forget its parent.
    template <class Other, ascbuild::EnableIf<ascbuild::isSame<Parent, void> && !ascbuild::isSame<Other, void>> = 0>
    thread_block_tile(const thread_block_tile<Size, Other>& tile) : thread_group(tile) {}

    static constexpr unsigned long long size() { return Size; }
    static constexpr unsigned long long num_threads() { return Size; }
    static unsigned long long thread_rank() { return ascbuild::simt::ownRank() % Size; }
    unsigned meta_group_rank() const { return place_; }
    unsigned meta_group_size() const { return siblings_; }

    template <class T>
    T shfl(T value, int rank, ASCBUILD_SITE) const {
        using Bits = ascbuild::Unsigned<sizeof(T)>;
        const uint32_t source = static_cast<uint32_t>(rank) % Size;
        if constexpr (Size <= warpSize) {
            return lanes_.read(value, source, site);
        } else {
            const Bits own = thread_rank() == source ? ascbuild::bitCast<Bits>(value) : 0;
            return ascbuild::bitCast<T>(static_cast<Bits>(ascbuild::simt::meetTile(Size, own, source, site)));
        }
    }

    template <class T>
    T shfl_up(T value, unsigned delta, ASCBUILD_SITE) const {
        ASCBUILD_CONSTRAINTS(thread_block_tile_shfl_up, any)
        return coalesced_group(lanes_).shfl_up(value, delta, site);
    }

    template <class T>
    T shfl_down(T value, unsigned delta, ASCBUILD_SITE) const {
        ASCBUILD_CONSTRAINTS(thread_block_tile_shfl_down, any)
        return coalesced_group(lanes_).shfl_down(value, delta, site);
    }

    template <class T>
    T shfl_xor(T value, unsigned mask, ASCBUILD_SITE) const {
        ASCBUILD_CONSTRAINTS(thread_block_tile_shfl_xor, any)
        return lanes_.read(value, thread_rank() ^ mask, site);
    }

    int any(int predicate, ASCBUILD_SITE) const {
        return Size <= warpSize ? coalesced_group(lanes_).any(predicate, site)
                                : ascbuild::simt::meetTile(Size, predicate != 0, 0, site);
    }

    int all(int predicate, ASCBUILD_SITE) const {
        return Size <= warpSize ? coalesced_group(lanes_).all(predicate, site) : !any(!predicate, site);
    }

    unsigned ballot(int predicate, ASCBUILD_SITE) const {
        ASCBUILD_CONSTRAINTS(thread_block_tile_ballot, any)
        return coalesced_group(lanes_).ballot(predicate, site);
    }
};

template <unsigned Size, class Parent>
thread_block_tile<Size, Parent> tiled_partition(const Parent& parent, ASCBUILD_SITE) {
    using namespace ascbuild::simt;
    ASCBUILD_CONSTRAINTS(tiled_partition, fixed)
    if constexpr (!ascbuild::isSame<Parent, thread_block>) {
        ASCBUILD_CONSTRAINTS(tiled_partition, nested)
    }
    if (parent.size_ % Size != 0) {
        ascbuild::warn("discouraged", "the tiles do not fill their parent; its size must be a multiple of theirs",
                       site);
    }
    const Lanes lanes{Size <= warpSize ? lanesFrom(ownLane() / Size * Size, Size) : 0};
    thread_group tile(group_type::tiled_group_type, Size, lanes, parent.thread_rank() / Size,
                      ascbuild::divideUp(parent.size_, Size));
    tile.hasMemory_ = parent.hasMemory_;
    return thread_block_tile<Size, Parent>(tile);
}

inline coalesced_group tiled_partition(const coalesced_group& parent, unsigned size, ASCBUILD_SITE) {
    ASCBUILD_CONSTRAINTS(tiled_partition, sized)
    return parent.size_ <= size ? parent
                                : coalesced_group(parent.lanes_.run(size), parent.thread_rank() / size,
                                                  ascbuild::divideUp(parent.size_, size));
}

// A block's last tile may be short.
inline thread_group tiled_partition(const thread_group& parent, unsigned size, ASCBUILD_SITE) {
    using namespace ascbuild::simt;
    if (parent.type_ == group_type::coalesced_group_type) {
        return tiled_partition(coalesced_group(parent.lanes_), size, site);
    }
    ASCBUILD_CONSTRAINTS(tiled_partition, sized)
    const uint32_t first = ownRank() / size * size, count = ascbuild::smaller(size, thread_block::size() - first);
    return thread_group(group_type::tiled_group_type, count, {lanesFrom(first % warpSize, count)});
}

inline coalesced_group binary_partition(const coalesced_group& parent, bool label, ASCBUILD_SITE) {
    const uint32_t all = parent.lanes_.mask, labelled = parent.lanes_.voters(label, site);
    return labelled == 0 || labelled == all ? coalesced_group({all})
                                            : coalesced_group({label ? labelled : all & ~labelled}, label, 2);
}

template <unsigned Size, class Parent>
coalesced_group binary_partition(const thread_block_tile<Size, Parent>& parent, bool label, ASCBUILD_SITE) {
    ASCBUILD_CONSTRAINTS(binary_partition, any)
    return binary_partition(coalesced_group(parent.lanes_), label, site);
}

}  // namespace cooperative_groups

#undef ASCBUILD_SITE
#endif
