// The DataCopy of ascend950 that strides, repeats and pads along up to five dimensions.
#pragma once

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
    static_assert(1 <= rank && rank <= 5, "a copy has from one to five dimensions");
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

// A null `src` means that an outer dimension is in its padding.
template <class T, uint8_t rank>
void copyDimension(int axis, T* dst, const T* src, const AscendC::MultiCopyParams<T, rank>& params,
                   const AscendC::NdDmaConfig& config, Site site) {
    const auto& loops = params.loopInfo;
    const int64_t size = loops.loopSize[axis];
    const int64_t left = config.loopLpSize == config.unsetPad ? loops.loopLpSize[axis] : config.loopLpSize;
    const int64_t right = config.loopRpSize == config.unsetPad ? loops.loopRpSize[axis] : config.loopRpSize;
    if (axis == 0 && src && left + right == 0 && loops.loopSrcStride[0] == 1 && loops.loopDstStride[0] == 1) {
        readGlobal(src, size, Pipe::Mte2, site);
        __builtin_memcpy(writeUb(dst, size, Pipe::Mte2, site), src, size * sizeof(T));
        return;
    }
    for (int64_t i = -left; i < size + right && size != 0; ++i, dst += loops.loopDstStride[axis]) {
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
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T, uint8_t rank, const NdDmaConfig& config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const MultiCopyParams<T, rank>& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::copyDimension(rank - 1, dst.data(), src.data(), params, config, site);
}

// No cache is simulated: memory is always as this leaves it.
inline void NdDmaDci() {}

}  // namespace AscendC
