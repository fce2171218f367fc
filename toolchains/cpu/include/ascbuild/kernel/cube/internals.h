// What the toolkit declares for its own use or keeps for older kernels, and the cube's libraries use.
#pragma once

#include <ascbuild/kernel/cube/intrinsics.h>

namespace AscendC {

template <class T>
struct SizeOfBits {
    static constexpr uint32_t value = ascbuild::cube::kBits<T>;
};

// It says where the hardware keeps the flags between cores, which a launch here knows by itself.
inline void SetSyncBaseAddr(uint64_t) {}

template <int = 0>
void Load3DSetFMatrixCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4],
                         ascbuild::Site site = ascbuild::Site::here()) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_LEFT, site);
}

template <int = 0>
void Load3DSetFMatrixBCal(uint16_t l1H, uint16_t l1W, const uint8_t padList[4],
                          ascbuild::Site site = ascbuild::Site::here()) {
    SetFmatrix(l1H, l1W, padList, FmatrixMode::FMATRIX_RIGHT, site);
}

template <class T>
void Load3DSetPaddingCal(T value) {
    SetLoadDataPaddingValue(value);
}

template <class T, class U, class S>
void MmadImpl(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
              const MmadParams& params, ascbuild::Site site = ascbuild::Site::here()) {
    Mmad(dst, fm, filter, params, site);
}

template <class T, class Params>
void LoadDataImpl(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,
                  ascbuild::Site site = ascbuild::Site::here()) {
    LoadData(dst, src, params, site);
}

#if __NPU_ARCH__ == 3510
template <class T>
void DataCopyUB2L1Impl(T* dst, const T* src, const DataCopyParams& params,
                       ascbuild::Site site = ascbuild::Site::here()) {
    using ascbuild::Space;
    ascbuild::cube::copyBlocks(
        {Space::L1, dst, Space::Ub, src, params.blockCount, params.blockLen, params.srcStride, params.dstStride}, site);
}
#endif

enum class BlockMode : uint8_t {
    BLOCK_MODE_NORMAL,
    BLOCK_MODE_MATRIX,
    BLOCK_MODE_VECTOR,
    BLOCK_MODE_SMALL_CHANNEL,
    BLOCK_MODE_DEPTHWISE,
};
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
    BlockMode blockMode = BlockMode::BLOCK_MODE_NORMAL;
    DeqScale deqScale = DeqScale::DEQ_NONE;
    uint64_t deqValue = 0;
    uint8_t sidStoreMode = 0;
    bool isRelu = false;
    pad_t padMode = PAD_NONE;
    uint64_t padValue = 0, deqTensorAddr = 0;
};

// These settings count only between L0C and UB, where older SoCs have a path.
template <class Dst, class Src>
void DataCopy(const Dst& dst, const Src& src, const DataCopyParams& params, const DataCopyEnhancedParams&,
              ascbuild::Site site = ascbuild::Site::here()) {
    using ascbuild::cube::positionOf;
    if (positionOf(dst) == TPosition::CO1 || positionOf(src) == TPosition::CO1) {
        ascbuild::unsupported("DataCopy with DataCopyEnhancedParams to or from L0C", site);
    } else if constexpr (ascbuild::isSame<typename Dst::PrimType, typename Src::PrimType>) {
        DataCopy(dst, src, params, site);
    } else {
        ascbuild::unsupported("DataCopy with DataCopyEnhancedParams between two dtypes", site);
    }
}

struct QuantParams {
    QuantParams(QuantMode_t mode = NoQuant, uint64_t scalar = 0) : quantPre(mode), deqScalar(scalar) {}

    QuantMode_t quantPre;
    uint64_t deqScalar;
};

// The older parameters of Fixpipe. A burst is a strip of 16 columns, and its length and the gaps are in blocks.
template <class T = int32_t>
struct FixpipeParams {
    FixpipeParams() : FixpipeParams(1, 1, 0, 0) {}
    FixpipeParams(uint16_t count, uint16_t length, uint16_t srcGap, uint32_t dstGap)
        : cburstNum(count), burstLen(length), dstStride(dstGap), srcStride(srcGap) {}

    uint16_t cburstNum, burstLen;
    uint32_t dstStride;
    uint16_t srcStride;
    QuantParams quantParams;
    bool reluEn = false;
    Nz2NdParams nz2ndParams;
    uint8_t unitFlag = 0;
};

}  // namespace AscendC

#if __NPU_ARCH__ != 3510
namespace ascbuild::cube {

template <class Tensor, class Sum>
void fixpipeInBursts(const Tensor& dst, const AscendC::LocalTensor<Sum>& src, const uint64_t* parameters,
                     const AscendC::FixpipeParams<Sum>& older, Site site) {
    using To = typename Tensor::PrimType;
    const AscendC::Nz2NdParams& nd = older.nz2ndParams;
    const uint32_t rows = older.burstLen * kBlockBytes / kSumRowBytes;
    // The source's gap counts fractals. For ND, the destination's is the whole step from row to row.
    const AscendC::FixpipeParamsV220 params(
        nd.nz2ndEn ? nd.originalNSize : older.cburstNum * kRows, rows, alignUp(rows, kRows) + older.srcStride * kRows,
        older.dstStride + (nd.nz2ndEn ? 0 : older.burstLen * sizeof(To) / sizeof(Sum)), older.reluEn,
        older.quantParams.quantPre, older.quantParams.deqScalar, nd.ndNum, nd.srcNdStride, nd.dstNdStride,
        older.unitFlag);
    fixpipe<To>(dst, src, parameters, nd.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, params, site);
}

}  // namespace ascbuild::cube

namespace AscendC {

template <class T, class U, template <class> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParams<U>& params,
             ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::cube::fixpipeInBursts(dst, src, nullptr, params, site);
}

template <class T, class U, class S, template <class> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& cbufWorkspace,
             const FixpipeParams<U>& params, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::cube::fixpipeInBursts(dst, src, cbufWorkspace.data(), params, site);
}

}  // namespace AscendC
#endif
