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

template <class T>
void broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t rank, const uint32_t* dstShape,
               const uint32_t* srcShape, Site site) {
    uint64_t dstCount = 1;
    uint64_t srcCount = 1;
    for (uint32_t axis = 0; axis < rank; ++axis) {
        if (srcShape[axis] != 1 && srcShape[axis] != dstShape[axis]) {
            fault("bad-argument", site, "Broadcast cannot take axis %u from %u to %u", axis, srcShape[axis],
                  dstShape[axis]);
        }
        dstCount *= dstShape[axis];
        srcCount *= srcShape[axis];
    }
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
              const uint32_t* srcShape, const ascbuild::math::Scratch& = {},                                 \
              ascbuild::Site site = ascbuild::Site::here()) {                                                \
        static_assert((rank == 1 || rank == 2) && (axis == 0 || axis == 1), #Name " takes one or two axes"); \
        ascbuild::math::broadcast(dst, src, rank, dstShape, srcShape, site);                                 \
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
    if (rank < 1 || rank > 9 || srcInnerPad) {
        ascbuild::fault("bad-argument", site, "%s", "Broadcast takes 1 to 9 axes, and a source without padding");
    }
    tiling.oriRank = rank;
}

template <class T, int constRank = -1, uint32_t* constDstShape = nullptr, uint32_t* constSrcShape = nullptr,
          bool constSrcInnerPad = false>
void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, const uint32_t* srcShape,
               BroadcastTiling* tiling, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::math::broadcast(dst, src, tiling->oriRank, dstShape, srcShape, site);
}
#endif

}  // namespace AscendC
