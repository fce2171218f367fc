// The DataCopy of ascend950 that strides, repeats and pads along up to five dimensions.
#pragma once

#include <ascbuild/kernel/classic/transfer.h>
#include <ascbuild/kernel/tensor.h>

namespace AscendC {

struct NdDmaConfig {
    static constexpr uint16_t unsetPad = 0xFFFF;
    bool isNearestValueMode = false;
    // When set, these replace the padding of every dimension.
    uint16_t loopLpSize = unsetPad;
    uint16_t loopRpSize = unsetPad;
    bool ascOptimize = false;
};
using MultiCopyConfig = NdDmaConfig;
inline constexpr NdDmaConfig kDefaultNdDmaConfig{};
inline constexpr NdDmaConfig kDefaultMultiCopyConfig{};

// In elements, with the innermost dimension first.
template <uint8_t rank>
struct MultiCopyLoopInfo {
    ASCBUILD_CONSTRAINTS(DataCopy, rank)
    uint64_t loopSrcStride[rank] = {};
    uint32_t loopDstStride[rank] = {};
    uint32_t loopSize[rank] = {};
    uint8_t loopLpSize[rank] = {};
    uint8_t loopRpSize[rank] = {};
};
template <uint8_t rank>
using NdDmaLoopInfo = MultiCopyLoopInfo<rank>;

template <class T, uint8_t rank>
struct MultiCopyParams {
    MultiCopyLoopInfo<rank> loopInfo;
    T constantValue;
};
template <class T, uint8_t rank>
using NdDmaParams = MultiCopyParams<T, rank>;

}  // namespace AscendC

namespace ascbuild::classic {

inline uint32_t padOf(uint16_t configured, uint8_t own) {
    return configured == AscendC::NdDmaConfig::unsetPad ? own : configured;
}

// Checks the dimensions of one copy, from the innermost on.
class Nesting {
public:
    void add(int axis, uint32_t size, uint32_t pads, uint64_t srcStride, uint64_t dstStride, bool takesValue,
             Site site) {
        const uint32_t extent = size + pads;
        ASCBUILD_CONSTRAINTS(DataCopy, axis)
        if (extent > 1) {
            ascends_ = ascends_ && dstStride >= nextStride_;
            tangled_ = tangled_ == 0 && span_ != 0 && dstStride <= span_ ? axis : tangled_;
            nextStride_ = dstStride + 1;
            span_ += (extent - 1) * dstStride;
        }
    }

    void finish(Site site) const {
        const bool ascends = ascends_;
        const int tangled = tangled_;
        ASCBUILD_CONSTRAINTS(DataCopy, nesting)
    }

private:
    bool ascends_ = true;
    // The first dimension whose stride does not clear those before it.
    int tangled_ = 0;
    uint64_t nextStride_ = 0;
    // From the first element so far to the last.
    uint64_t span_ = 0;
};

// What these copies have read stays in a cache, which no write updates. We keep the first element of some rows.
struct NdDmaCache {
    static constexpr uint64_t kBytes = 32 * 1024;
    struct Sample {
        const void* address;
        uint64_t bits;
        // It may be cached until so many bytes have been read in all.
        uint64_t expiry;
    };

    uint64_t bytesRead = 0;
    Sample samples[61] = {};
};

ASCBUILD_NATIVE(checks_only)
inline void readThroughCache(const void* row, uint32_t elementBytes, uint64_t count, Site site) {
    NdDmaCache& cache = coreState<NdDmaCache>();
    NdDmaCache::Sample& sample = cache.samples[reinterpret_cast<uintptr_t>(row) % 61];
    uint64_t bits = 0;
    __builtin_memcpy(&bits, row, elementBytes);
    const bool isStale = sample.address == row && cache.bytesRead < sample.expiry && sample.bits != bits;
    ASCBUILD_CONSTRAINTS(NdDmaDci, any)
    sample = {row, bits, cache.bytesRead + cache.kBytes};
    cache.bytesRead += count * elementBytes;
}

// A null `src` means that an outer dimension is in its padding.
template <class T, uint8_t rank>
void copyDimension(int axis, T* dst, const T* src, const AscendC::MultiCopyParams<T, rank>& params,
                   const AscendC::NdDmaConfig& config, Site site) {
    if (onCube()) {
        return;
    }
    const auto& loops = params.loopInfo;
    const int64_t size = loops.loopSize[axis];
    const int64_t left = padOf(config.loopLpSize, loops.loopLpSize[axis]);
    const int64_t right = padOf(config.loopRpSize, loops.loopRpSize[axis]);
    if (axis == 0 && src && left + right == 0 && loops.loopSrcStride[0] == 1 && loops.loopDstStride[0] == 1) {
        readGlobal(src, size, Pipe::Mte2, site);
        __builtin_memcpy(writeUb(dst, size, Pipe::Mte2, site), src, size * sizeof(T));
        return readThroughCache(src, sizeof(T), size, site);
    }
    for (int64_t i = -left; i < size + right; ++i, dst += loops.loopDstStride[axis]) {
        const int64_t nearest = smaller(larger<int64_t>(i, 0), size - 1);
        const T* from =
            src && (nearest == i || config.isNearestValueMode) ? src + nearest * loops.loopSrcStride[axis] : nullptr;
        if (axis != 0) {
            classic::copyDimension(axis - 1, dst, from, params, config, site);
        } else {
            const T value = from ? *readGlobal(from, 1, Pipe::Mte2, site) : params.constantValue;
            *writeUb(dst, 1, Pipe::Mte2, site) = value;
        }
    }
    if (axis == 0 && src) {
        readThroughCache(src, sizeof(T), size, site);
    }
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T, uint8_t rank, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, rank>& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    using ascbuild::classic::padOf;
    ASCBUILD_CONSTRAINTS(DataCopy, nddma)
    ascbuild::classic::checkElements(sizeof(T), site);
    bool takesValue = true;
    if constexpr (sizeof(T) == 8) {
        takesValue = ascbuild::bitCast<uint64_t>(params.constantValue) == 0;
    }
    const auto& loops = params.loopInfo;
    ascbuild::classic::Nesting nesting;
    for (int axis = 0; axis < rank; ++axis) {
        nesting.add(axis, loops.loopSize[axis],
                    padOf(config.loopLpSize, loops.loopLpSize[axis]) + padOf(config.loopRpSize, loops.loopRpSize[axis]),
                    loops.loopSrcStride[axis], loops.loopDstStride[axis], takesValue, site);
    }
    nesting.finish(site);
    ascbuild::classic::copyDimension(rank - 1, dst.data(), src.data(), params, config, site);
}

inline void NdDmaDci() {
    using ascbuild::classic::NdDmaCache;
    ascbuild::coreState<NdDmaCache>().bytesRead += NdDmaCache::kBytes;
}

}  // namespace AscendC
