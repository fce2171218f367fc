// Broadcast within UB. Neither tensor has padding between its rows.
#pragma once

#include <ascbuild/kernel/math/elementwise.h>

namespace ascbuild::math {

// In bytes, which `dstBytes` and `srcBytes` count for all `rank` axes.
inline void expand(uint8_t* dst, const uint8_t* src, uint32_t rank, const uint32_t* dstShape, const uint32_t* srcShape,
                   uint64_t dstBytes, uint64_t srcBytes) {
    if (dstBytes == srcBytes) {
        __builtin_memmove(dst, src, dstBytes);
        return;
    }
    dstBytes /= *dstShape;
    srcBytes /= *srcShape;
    for (uint32_t i = 0; i < *dstShape; ++i) {
        expand(dst + i * dstBytes, src + i % *srcShape * srcBytes, rank - 1, dstShape + 1, srcShape + 1, dstBytes,
               srcBytes);
    }
}

inline uint64_t elementsIn(const uint32_t* shape, uint32_t rank) {
    return rank == 0 ? 1 : *shape * elementsIn(shape + 1, rank - 1);
}

// The first axis that the source can be neither repeated nor copied along, or `rank`.
inline uint32_t firstMisfit(const uint32_t* dstShape, const uint32_t* srcShape, uint32_t rank) {
    uint32_t axis = 0;
    while (axis < rank && (srcShape[axis] == 1 || srcShape[axis] == dstShape[axis])) {
        ++axis;
    }
    return axis;
}

// `axis` counts only before ascend950, where there are at most two.
template <class T>
void broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Scratch& buffer, uint32_t rank, int32_t axis,
               const uint32_t* dstShape, const uint32_t* srcShape, Site site) {
    // Before ascend950 the page lists only bytes, half and float, but the vendor's sample spreads the other words too.
    ASCBUILD_TAKES(Broadcast, T, Any, Int8s | Words)
    const uint64_t dstCount = elementsIn(dstShape, rank), srcCount = elementsIn(srcShape, rank);
    const uint32_t misfit = firstMisfit(dstShape, srcShape, rank);
    [[maybe_unused]] const bool spreadsOneAxis = srcCount != 1 && srcCount != dstCount && dstCount != 0;
    const scratch::Rows rows{kArch, rank == 1 ? 1 : dstShape[0], dstShape[rank - 1], sizeof(T)};
    const auto need = dstCount == 0 ? scratch::Need{} : scratch::ofBroadcast(rows, srcCount, axis == 1);
    // Repeating the whole source leaves the first copy as it is.
    const bool staysInPlace = srcShape[0] == 1 && srcCount * dstShape[0] == dstCount && dst.data() == src.data();
    ASCBUILD_OPERANDS(Broadcast, Operands(buffer, need).result(dst, dstCount).source(src, staysInPlace ? 0 : srcCount))
    if (dstCount != 0) {
        const auto* in = reinterpret_cast<const uint8_t*>(classic::vectorSource(src, srcCount, site));
        auto* out = reinterpret_cast<uint8_t*>(classic::vectorDestination(dst, dstCount, site));
        math::expand(out, in, rank, dstShape, srcShape, dstCount * sizeof(T), srcCount * sizeof(T));
    }
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_BROADCAST(Name)                                                                             \
    template <class T, int32_t rank, int32_t axis, bool isReuseSource = false>                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape,                \
              const uint32_t* srcShape, const ascbuild::math::Scratch& buffer = ascbuild::math::stack(),     \
              ascbuild::Site site = ascbuild::Site::here()) {                                                \
        static_assert((rank == 1 || rank == 2) && (axis == 0 || axis == 1), #Name " takes one or two axes"); \
        ascbuild::math::broadcast(dst, src, buffer, rank, axis, dstShape, srcShape, site);                   \
    }
ASCBUILD_BROADCAST(Broadcast)
ASCBUILD_BROADCAST(BroadCast)
#undef ASCBUILD_BROADCAST

#if __NPU_ARCH__ == 3510
struct BroadcastTiling {
    uint32_t oriRank;
};

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t*, const uint32_t*, bool srcInnerPad, BroadcastTiling& tiling,
                            ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_CONSTRAINTS(GetBroadcastTilingInfo, math)
    tiling.oriRank = rank;
}

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, const uint32_t* srcShape,
               BroadcastTiling* tiling, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::math::broadcast(dst, src, {}, tiling->oriRank, 0, dstShape, srcShape, site);
}
#endif

}  // namespace AscendC
