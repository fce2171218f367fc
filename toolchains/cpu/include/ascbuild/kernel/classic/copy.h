// DataCopy and DataCopyPad.
#pragma once

#include <ascbuild/kernel/classic/transfer.h>
#include <ascbuild/kernel/cube/transfers.h>
#include <ascbuild/kernel/tensor.h>

namespace ascbuild::classic {

// The constructors of parameters take wide integers, to see what does not fit. The fields keep the toolkit's types,
// which kernels deduce template arguments from and bind references to, so a value that is assigned to one wraps unseen.
template <class Narrow>
Narrow fitted(int64_t value, Site site) {
    return Fitted<Narrow>(value, site);
}

// A single row has no use for a gap, and kernels pass anything there.
template <class Narrow>
Narrow fittedGap(int64_t gap, int64_t rows, Site site) {
    return rows > 1 ? fitted<Narrow>(gap, site) : static_cast<Narrow>(gap);
}

}  // namespace ascbuild::classic

namespace AscendC {

enum class PaddingMode : uint8_t { Normal, Compact };

// A stride here is the gap between rows: in blocks in UB, and for DataCopyPad in bytes in global memory.
struct DataCopyParams {
    DataCopyParams() {}
    DataCopyParams(int64_t count, int64_t length, int64_t srcGap, int64_t dstGap,
                   ascbuild::Site site = ascbuild::Site::here())
        : blockCount(ascbuild::classic::fitted<uint16_t>(count, site)),
          blockLen(ascbuild::classic::fitted<uint16_t>(length, site)),
          srcStride(ascbuild::classic::fittedGap<uint16_t>(srcGap, count, site)),
          dstStride(ascbuild::classic::fittedGap<uint16_t>(dstGap, count, site)) {}

    uint16_t blockCount = 1;
    uint16_t blockLen = 0;
    union {
        uint16_t srcStride = 0;
        uint16_t srcGap;
    };
    union {
        uint16_t dstStride = 0;
        uint16_t dstGap;
    };
};

struct DataCopyExtParams {
    using Gap = ascbuild::Conditional<ascbuild::classic::kIs950, int64_t, uint32_t>;

    DataCopyExtParams() {}
    DataCopyExtParams(int64_t count, uint32_t bytes, int64_t srcGap, int64_t dstGap, uint32_t reserved,
                      ascbuild::Site site = ascbuild::Site::here())
        : blockCount(ascbuild::classic::fitted<uint16_t>(count, site)),
          blockLen(bytes),
          srcStride(ascbuild::classic::fittedGap<Gap>(srcGap, count, site)),
          dstStride(ascbuild::classic::fittedGap<Gap>(dstGap, count, site)),
          rsv(reserved) {}

    uint16_t blockCount = 1;
    uint32_t blockLen = 0;
    Gap srcStride = 0;
    Gap dstStride = 0;
    uint32_t rsv = 0;
};

template <class T>
struct DataCopyPadExtParams {
    DataCopyPadExtParams() {}
    DataCopyPadExtParams(bool pads, int64_t left, int64_t right, T value, ascbuild::Site site = ascbuild::Site::here())
        : isPad(pads),
          leftPadding(ascbuild::classic::fitted<uint8_t>(left, site)),
          rightPadding(ascbuild::classic::fitted<uint8_t>(right, site)),
          paddingValue(value) {}

    bool isPad = false;
    uint8_t leftPadding = 0;
    uint8_t rightPadding = 0;
    T paddingValue{};
};

// Its value is an element's bits.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
    using DataCopyPadExtParams::DataCopyPadExtParams;
};

}  // namespace AscendC

namespace ascbuild::classic {

ASCBUILD_NATIVE(checks_only)
inline void checkGlobal(const void* address, uint32_t elementBytes, Site site) {
    const auto isAligned = [](const void* at, uint32_t bytes) { return reinterpret_cast<uintptr_t>(at) % bytes == 0; };
    checkElements(elementBytes, site);
    ASCBUILD_CONSTRAINTS(DataCopy, global)
}

inline Rows rowsOf(const AscendC::DataCopyParams& params, Site site) {
    const uint32_t blockCount = params.blockCount;
    ASCBUILD_CONSTRAINTS(DataCopy, rows)
    const int64_t bytes = params.blockLen * kBlockBytes;
    return {blockCount, static_cast<uint64_t>(bytes), bytes + params.srcStride * kBlockBytes,
            bytes + params.dstStride * kBlockBytes};
}

// A last partial block is not copied.
inline Rows wholeBlocks(uint64_t bytes) { return {1, bytes / kBlockBytes * kBlockBytes, 0, 0}; }

ASCBUILD_NATIVE(checks_only)
inline void dropTail(void* dst, uint64_t bytes, Site site) {
    if (const uint32_t tail = bytes % kBlockBytes) {
        leave(static_cast<uint8_t*>(dst) + bytes - tail, tail, Left::Dropped,
              "DataCopy rounds its count down to 32-byte blocks, and leaves out the last elements; use DataCopyPad",
              site);
    }
}

template <class T, AscendC::PaddingMode mode>
constexpr bool isCompact() {
    ASCBUILD_CONSTRAINTS(DataCopyPad, mode)
    return mode == AscendC::PaddingMode::Compact;
}

ASCBUILD_PREBUILT void checkPadded(uint32_t blockCount, uint32_t elementBytes, Site site) {
    ASCBUILD_CONSTRAINTS(DataCopyPad, elements)
    ASCBUILD_CONSTRAINTS(DataCopyPad, rows)
}

inline int64_t ubStep(uint64_t bytes, int64_t gap, bool compact) {
    return compact ? bytes : alignUp(bytes, kBlockBytes) + gap * kBlockBytes;
}

ASCBUILD_PREBUILT Rows paddedRows(uint32_t blockCount, uint32_t blockLen, int64_t globalGap, int64_t ubGap,
                                  const Padding& padding, Site site) {
    const uint32_t elementBytes = padding.elementBytes, left = padding.left, right = padding.right;
    checkPadded(blockCount, elementBytes, site);
    ASCBUILD_CONSTRAINTS(DataCopyPad, in)
    return {blockCount, blockLen, blockLen + globalGap, ubStep(left + blockLen + right, ubGap, padding.compact)};
}

inline Rows unpaddedRows(uint32_t blockCount, uint32_t blockLen, int64_t globalGap, int64_t ubGap,
                         uint32_t elementBytes, bool compact, Site site) {
    checkPadded(blockCount, elementBytes, site);
    ASCBUILD_CONSTRAINTS(DataCopyPad, out)
    return {blockCount, blockLen, ubStep(blockLen, ubGap, compact), blockLen + globalGap};
}

template <class T>
void setPadValue(T value, bool staysSet) {
    CopyState& state = coreState<CopyState>();
    state.padValue = bitCast<Unsigned<sizeof(T)>>(value);
    state.padValueBytes = staysSet ? sizeof(T) : 0;
}

template <AscendC::PaddingMode mode, class T, class Params, class Pad>
void copyInPadded(T* dst, const T* src, const Params& params, const Pad& pad, Site site) {
    constexpr bool compact = isCompact<T, mode>();
    const uint32_t left = compact ? 0 : pad.leftPadding * sizeof(T);
    const uint32_t right = compact ? 0 : pad.rightPadding * sizeof(T);
    if (pad.isPad) {
        setPadValue(pad.paddingValue, false);
    }
    // On ascend950 `isPad` alone chooses the value that fills out a block.
    const Padding padding{sizeof(T), left, right, compact, left + right != 0 || (kIs950 && pad.isPad), pad.isPad};
    copyIn(
        dst, src,
        paddedRows(params.blockCount, params.blockLen, params.srcStride, compact ? 0 : params.dstStride, padding, site),
        padding, site);
}

template <AscendC::PaddingMode mode, class T, class Params>
void copyOutUnpadded(T* dst, const T* src, const Params& params, Site site) {
    constexpr bool compact = isCompact<T, mode>();
    copyOut(dst, src,
            unpaddedRows(params.blockCount, params.blockLen, params.dstStride, compact ? 0 : params.srcStride,
                         sizeof(T), compact, site),
            site);
}

inline void checkLoop(int level, uint32_t size, uint64_t ubStride, uint64_t globalStride, Site site) {
    ASCBUILD_CONSTRAINTS(SetLoopModePara, loop)
}

// Copies take 4-bit elements as the bytes that hold them.
template <template <class> class Tensor, class T>
T* copied(const Tensor<T>& tensor) {
    if constexpr (kPacking<T>) {
        return reinterpret_cast<T*>(tensor.template ReinterpretCast<uint8_t>().data());
    } else {
        return tensor.data();
    }
}

// To or from global memory. The toolkit takes a count of int4b_t for one of bytes.
template <class T>
constexpr uint64_t copiedBytes(uint32_t count) {
    return count * sizeof(T) >> (kPacking<T> && !isSame<T, int4b_t>);
}

}  // namespace ascbuild::classic

namespace AscendC {

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count,
              ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CUBE_COPY(1, (count * sizeof(T) >> classic::kPacking<T>) / ONE_BLK_SIZE, 0, 0, true)
    classic::checkGlobal(classic::copied(src), sizeof(T), site);
    classic::copyIn(classic::copied(dst), classic::copied(src), classic::wholeBlocks(classic::copiedBytes<T>(count)),
                    {}, site);
    classic::dropTail(classic::copied(dst), classic::copiedBytes<T>(count), site);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
              ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CUBE_COPY(1, (count * sizeof(T) >> classic::kPacking<T>) / ONE_BLK_SIZE, 0, 0, true)
    classic::checkGlobal(classic::copied(dst), sizeof(T), site);
    classic::copyOut(classic::copied(dst), classic::copied(src), classic::wholeBlocks(classic::copiedBytes<T>(count)),
                     site);
    classic::dropTail(classic::copied(dst), classic::copiedBytes<T>(count), site);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count,
              ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CUBE_COPY(1, (count * sizeof(T) >> classic::kPacking<T>) / ONE_BLK_SIZE, 0, 0, true)
    classic::checkElements(sizeof(T), site);
    classic::copyWithin(classic::copied(dst), classic::copied(src), classic::wholeBlocks(count * sizeof(T)), site);
    classic::dropTail(classic::copied(dst), count * sizeof(T), site);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CUBE_COPY(params.blockCount, params.blockLen, params.srcStride, params.dstStride, false)
    classic::checkGlobal(classic::copied(src), sizeof(T), site);
    classic::copyIn(classic::copied(dst), classic::copied(src), classic::rowsOf(params, site), {}, site);
}

template <class T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CUBE_COPY(params.blockCount, params.blockLen, params.srcStride, params.dstStride, false)
    classic::checkGlobal(classic::copied(dst), sizeof(T), site);
    classic::copyOut(classic::copied(dst), classic::copied(src), classic::rowsOf(params, site), site);
}

template <class T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    ASCBUILD_CUBE_COPY(params.blockCount, params.blockLen, params.srcStride, params.dstStride, false)
    classic::checkElements(sizeof(T), site);
    classic::copyWithin(classic::copied(dst), classic::copied(src), classic::rowsOf(params, site), site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
                 const DataCopyPadParams& pad, ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    classic::copyInPadded<mode>(classic::copied(dst), classic::copied(src), params, pad, site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& pad, ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    classic::copyInPadded<mode>(classic::copied(dst), classic::copied(src), params, pad, site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
                 ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    classic::copyOutUnpadded<mode>(classic::copied(dst), classic::copied(src), params, site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& params,
                 ascbuild::Site site = ascbuild::Site::here()) {
    namespace classic = ascbuild::classic;
    classic::copyOutUnpadded<mode>(classic::copied(dst), classic::copied(src), params, site);
}

template <class T, TPosition position = TPosition::MAX>
void SetPadValue(T value) {
    ASCBUILD_CONSTRAINTS(SetPadValue, any)
    ascbuild::classic::setPadValue(value, true);
}

#if __NPU_ARCH__ == 3510
inline void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType direction,
                            ascbuild::Site site = ascbuild::Site::here()) {
    using namespace ascbuild::classic;
    if (direction == DataCopyMVType::OUT_TO_UB) {
        checkLoop(1, loops.loop1Size, loops.loop1DstStride, loops.loop1SrcStride, site);
        checkLoop(2, loops.loop2Size, loops.loop2DstStride, loops.loop2SrcStride, site);
    } else {
        checkLoop(1, loops.loop1Size, loops.loop1SrcStride, loops.loop1DstStride, site);
        checkLoop(2, loops.loop2Size, loops.loop2SrcStride, loops.loop2DstStride, site);
    }
    ascbuild::coreState<CopyState>().loops[static_cast<int>(direction)] = loops;
}

inline void ResetLoopModePara(DataCopyMVType direction) {
    SetLoopModePara(ascbuild::classic::CopyState::kOnce, direction);
}
#endif

}  // namespace AscendC
