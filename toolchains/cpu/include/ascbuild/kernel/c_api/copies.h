// Copies between global memory and UB, and within UB.
#pragma once

#include <ascbuild/kernel/c_api/call.h>

namespace ascbuild::c_api {

// Lengths and gaps are in blocks. A single row has no use for a gap.
inline classic::Rows blockRows(int64_t bursts, int64_t blocks, int64_t srcGap, int64_t dstGap, Site site) {
    ASCBUILD_CONSTRAINTS(asc_copy_ub2ub, rows)
    ASCBUILD_CONSTRAINTS(asc_copy_ub2ub, blocks)
    const int64_t bytes = blocks * kBlockBytes;
    return {static_cast<uint32_t>(bursts), static_cast<uint64_t>(bytes), bytes + srcGap * kBlockBytes,
            bytes + dstGap * kBlockBytes};
}

inline classic::Rows wholeBlocks(uint32_t size, Site site) {
    ASCBUILD_CONSTRAINTS(asc_copy_ub2ub, size)
    return {1, size, 0, 0};
}

// Steps are in bytes, from the start of one row to that of the next.
inline classic::Rows byteRows(int64_t bursts, int64_t bytes, int64_t srcStep, int64_t dstStep, Site site) {
    ASCBUILD_CONSTRAINTS(asc_copy_gm2ub_align, rows)
    ASCBUILD_CONSTRAINTS(asc_copy_gm2ub_align, bytes)
    return {static_cast<uint32_t>(bursts), static_cast<uint64_t>(bytes), srcStep, dstStep};
}

inline classic::Padding paddingOf(uint32_t elementBytes, int64_t left, int64_t right, Site site) {
    ASCBUILD_CONSTRAINTS(asc_copy_gm2ub_align, padding)
    const auto inBytes = [=](int64_t count) { return static_cast<uint32_t>(count * elementBytes); };
    return {elementBytes, inBytes(left), inBytes(right), false, left + right != 0};
}

#if __NPU_ARCH__ == 3510
// Rows that follow each other in UB are not filled out to whole blocks, except for the last.
inline void copyRowsIn(void* dst, const void* src, const classic::Rows& rows, classic::Padding padding, Site site) {
    const int64_t ubStride = rows.dstStep, globalStride = rows.srcStep;
    const bool isCompact = padding.left + padding.right == 0 && ubStride == static_cast<int64_t>(rows.bytes);
    ASCBUILD_CONSTRAINTS(asc_copy_gm2ub_align, strides)
    padding.compact = isCompact;
    classic::copyIn(dst, src, rows, padding, site);
}

inline void copyRowsOut(void* dst, const void* src, const classic::Rows& rows, Site site) {
    const int64_t ubStride = rows.srcStep, globalStride = rows.dstStep;
    const bool isCompact = ubStride == static_cast<int64_t>(rows.bytes);
    ASCBUILD_CONSTRAINTS(asc_copy_ub2gm_align, strides)
    classic::copyOut(dst, src, rows, site);
}

// This chip copies any number of bytes, though the pages ask for whole blocks.
inline classic::Rows sizedRows(uint32_t size, Site site) {
    if (size % kBlockBytes != 0) {
        warn("discouraged", "the size should be a multiple of 32 bytes; for any other, use the _align call", site);
    }
    return byteRows(1, size, 0, 0, site);
}

// The vendor's enumeration, or a plain number.
template <class Mode>
struct CacheHint {
    CacheHint(Mode) {}
    CacheHint(uint8_t) {}
};

inline AscendC::LoopModeParams& loopsOf(AscendC::DataCopyMVType direction) {
    return coreState<classic::CopyState>().loops[static_cast<int>(direction)];
}
#else
inline classic::Rows sizedRows(uint32_t size, Site site) { return wholeBlocks(size, site); }
#endif

namespace exported {

ASCBUILD_C_WITH_SYNC(asc_copy_gm2ub, (int = 0), (void* dst, const void* src, uint32_t size),
                     classic::copyIn(dst, src, sizedRows(size, site), {}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_ub2gm, (int = 0), (void* dst, const void* src, uint32_t size),
                     classic::copyOut(dst, src, sizedRows(size, site), site))
ASCBUILD_C_WITH_SYNC(asc_copy_ub2ub, (int = 0), (void* dst, const void* src, uint32_t size),
                     classic::copyWithin(dst, src, wholeBlocks(size, site), site))
ASCBUILD_C_WITH_SYNC(asc_copy_gm2ub_align, (class T), (T * dst, T* src, uint32_t size),
                     ASCBUILD_CONSTRAINTS(asc_copy_gm2ub_align, any)
                         classic::copyIn(dst, src, byteRows(1, size, 0, 0, site), {sizeof(T)}, site))
ASCBUILD_C_WITH_SYNC(asc_copy_ub2gm_align, (class T), (T * dst, T* src, uint32_t size),
                     classic::copyOut(dst, src, byteRows(1, size, 0, 0, site), site))

template <int = 0>
void asc_copy_ub2ub(void* dst, const void* src, int64_t bursts, int64_t blocks, int64_t srcGap, int64_t dstGap,
                    ASCBUILD_C_SITE) {
    const Call call("asc_copy_ub2ub", site);
    classic::copyWithin(dst, src, blockRows(bursts, blocks, srcGap, dstGap, site), site);
}

template <class T>
void asc_set_copy_pad_val(T value) {
    ASCBUILD_CONSTRAINTS(asc_set_copy_pad_val, any)
    classic::setPadValue(value, true);
}

#if __NPU_ARCH__ == 2201
template <int = 0>
void asc_copy_gm2ub(void* dst, const void* src, int64_t bursts, int64_t blocks, int64_t srcGap, int64_t dstGap,
                    ASCBUILD_C_SITE) {
    const Call call("asc_copy_gm2ub", site);
    classic::copyIn(dst, src, blockRows(bursts, blocks, srcGap, dstGap, site), {}, site);
}

template <int = 0>
void asc_copy_ub2gm(void* dst, const void* src, int64_t bursts, int64_t blocks, int64_t srcGap, int64_t dstGap,
                    ASCBUILD_C_SITE) {
    const Call call("asc_copy_ub2gm", site);
    classic::copyOut(dst, src, blockRows(bursts, blocks, srcGap, dstGap, site), site);
}

// A gap is in bytes in global memory, and in blocks in UB.
template <class T>
void asc_copy_gm2ub_align(T* dst, T* src, int64_t bursts, int64_t bytes, int64_t left, int64_t right, uint32_t srcGap,
                          uint32_t dstGap, ASCBUILD_C_SITE) {
    const Call call("asc_copy_gm2ub_align", site);
    ASCBUILD_CONSTRAINTS(asc_copy_gm2ub_align, any)
    const classic::Padding padding = paddingOf(sizeof(T), left, right, site);
    const int64_t dstStep = classic::ubStep(padding.left + bytes + padding.right, dstGap, false);
    classic::copyIn(dst, src, byteRows(bursts, bytes, bytes + srcGap, dstStep, site), padding, site);
}

template <class T>
void asc_copy_ub2gm_align(T* dst, T* src, int64_t bursts, int64_t bytes, int64_t left, int64_t right, uint32_t srcGap,
                          uint32_t dstGap, ASCBUILD_C_SITE) {
    const Call call("asc_copy_ub2gm_align", site);
    if (left != 0 || right != 0) {
        unsupported("padding in a copy to global memory", site);
    }
    classic::copyOut(dst, src, byteRows(bursts, bytes, classic::ubStep(bytes, srcGap, false), bytes + dstGap, site),
                     site);
}
#else
template <int = 0>
void asc_copy_gm2ub(void* dst, const void* src, int64_t bursts, int64_t bytes, int64_t srcStride, int64_t dstStride,
                    ASCBUILD_C_SITE) {
    const Call call("asc_copy_gm2ub", site);
    ASCBUILD_CONSTRAINTS(asc_copy_gm2ub, narrow)
    copyRowsIn(dst, src, byteRows(bursts, bytes, srcStride, dstStride, site), {}, site);
}

template <int = 0>
void asc_copy_ub2gm(void* dst, const void* src, int64_t bursts, int64_t bytes, int64_t dstStride, int64_t srcStride,
                    ASCBUILD_C_SITE) {
    const Call call("asc_copy_ub2gm", site);
    ASCBUILD_CONSTRAINTS(asc_copy_ub2gm, narrow)
    copyRowsOut(dst, src, byteRows(bursts, bytes, srcStride, dstStride, site), site);
}

template <class T>
void asc_copy_gm2ub_align(T* dst, T* src, int64_t bursts, int64_t bytes, int64_t left, int64_t right, bool padsConstant,
                          CacheHint<asc_load_l2_cache_mode>, int64_t srcStride, int64_t dstStride, ASCBUILD_C_SITE) {
    const Call call("asc_copy_gm2ub_align", site);
    ASCBUILD_CONSTRAINTS(asc_copy_gm2ub_align, any)
    classic::Padding padding = paddingOf(sizeof(T), left, right, site);
    padding.usesPadValue |= padsConstant;
    copyRowsIn(dst, src, byteRows(bursts, bytes, srcStride, dstStride, site), padding, site);
}

template <class T>
void asc_copy_ub2gm_align(T* dst, T* src, int64_t bursts, int64_t bytes, CacheHint<asc_store_l2_cache_mode>,
                          int64_t dstStride, int64_t srcStride, ASCBUILD_C_SITE) {
    const Call call("asc_copy_ub2gm_align", site);
    copyRowsOut(dst, src, byteRows(bursts, bytes, srcStride, dstStride, site), site);
}

template <int = 0>
void asc_set_gm2ub_pad(uint32_t bits) {
    classic::setPadValue(bits, true);
}

#define ASCBUILD_LOOP_STRIDE(name, direction, level)                            \
    inline void name(uint64_t srcStride, uint64_t dstStride, ASCBUILD_C_SITE) { \
        constexpr auto way = AscendC::DataCopyMVType::direction;                \
        constexpr bool isIn = way == AscendC::DataCopyMVType::OUT_TO_UB;        \
        const uint64_t ubStride = isIn ? dstStride : srcStride;                 \
        const uint64_t globalStride = isIn ? srcStride : dstStride;             \
        ASCBUILD_CONSTRAINTS(name, any)                                         \
        loopsOf(way).level##SrcStride = srcStride;                              \
        loopsOf(way).level##DstStride = dstStride;                              \
    }
#define ASCBUILD_LOOPS(prefix, direction)                                             \
    inline void prefix##_loop_size(uint64_t inner, uint64_t outer, ASCBUILD_C_SITE) { \
        ASCBUILD_CONSTRAINTS(prefix##_loop_size, any)                                 \
        loopsOf(AscendC::DataCopyMVType::direction).loop1Size = inner;                \
        loopsOf(AscendC::DataCopyMVType::direction).loop2Size = outer;                \
    }                                                                                 \
    ASCBUILD_LOOP_STRIDE(prefix##_loop1_stride, direction, loop1)                     \
    ASCBUILD_LOOP_STRIDE(prefix##_loop2_stride, direction, loop2)
ASCBUILD_LOOPS(asc_set_gm2ub, OUT_TO_UB)
ASCBUILD_LOOPS(asc_set_ub2gm, UB_TO_OUT)
#undef ASCBUILD_LOOPS
#undef ASCBUILD_LOOP_STRIDE
#endif

}  // namespace exported
}  // namespace ascbuild::c_api
