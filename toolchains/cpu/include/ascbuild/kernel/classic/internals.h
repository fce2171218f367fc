// What the toolkit declares for its own use, and operators use although it is not public.
#pragma once

#include <ascbuild/kernel/classic/builtins.h>
#include <ascbuild/kernel/classic/copy.h>
#include <ascbuild/kernel/classic/rearrange.h>
#include <ascbuild/kernel/classic/reduction_steps.h>
#include <ascbuild/kernel/classic/sync.h>

// The toolkit's TopK leaves these in the global scope.
namespace {
constexpr uint32_t TWO = 2, THREE = 3, FOUR = 4, EIGHT = 8, SIXTEEN = 16;
}  // namespace

#if __NPU_ARCH__ == 2201 || __NPU_ARCH__ == 3510
// The compiler's own forms of the flags between cores. Bits 4 and 5 of a message are its mode, and 8 to 11 its ID.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::setCoreFlag(message >> 4 & 3, pipe, message >> 8 & 15, site);
}
inline void wait_flag_dev(pipe_t pipe, int64_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::waitCoreFlag(0, pipe, id, site);
}
inline void wait_flag_dev(int64_t id, ascbuild::Site site = ascbuild::Site::here()) { wait_flag_dev(PIPE_S, id, site); }
#if __NPU_ARCH__ == 3510
inline void set_intra_block(pipe_t pipe, uint64_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::setCoreFlag(4, pipe, id, site);
}
inline void wait_intra_block(pipe_t pipe, uint64_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::waitCoreFlag(4, pipe, id, site);
}
#endif

namespace AscendC {

constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t id) { return 1 | (mode & 3) << 4 | (id & 15) << 8; }

template <pipe_t pipe, uint8_t mode = 2>
void NotifyEvent(uint16_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::setCoreFlag(mode, pipe, id, site);
}
template <pipe_t pipe = PIPE_S, uint8_t mode = 0>
void WaitEvent(uint16_t id, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::waitCoreFlag(mode, pipe, id, site);
}

}  // namespace AscendC
#endif

namespace AscendC {

inline void SetSysWorkspaceForce(uint8_t* workspace) {
    ascbuild::running->systemWorkspace = workspace;
    ascbuild::running->userWorkspace = workspace + RESERVED_WORKSPACE;
}

struct AscendCUtils {
    static int64_t GetRsvdCnt() { return get_rsvd_cnt(); }
    static int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
    // C0, the innermost axis of a fractal, is one block long.
    static int32_t GetC0Count(int32_t elementBytes) { return int32_t{ascbuild::kBlockBytes} / elementBytes; }
    static int32_t GetC0Size() { return GetC0Count(1); }
    // With 1, infinities and NaN are kept, and otherwise they saturate.
    static void SetOverflow(uint64_t keeps) { SetSaturationFlag<SaturationMode::FLOAT>(keeps != 1); }
    template <class T>
    static void SetMask(int32_t count) {
        SetVectorMask<T>(count);
    }
    template <class T>
    static void SetMask(uint64_t high, uint64_t low) {
        SetVectorMask<T>(high, low);
    }
    template <class T>
    static void SetMaskCount() {
        AscendC::SetMaskCount();
    }
    template <class T>
    static void SetMaskNorm() {
        AscendC::SetMaskNorm();
    }
    static void ResetMask() { AscendC::ResetMask(); }
};

template <class T>
void TransDataTo5HDImpl(T* const* dsts, T* const* srcs, const TransDataTo5HDParams& params,
                        ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::TransDataTo5HD<T>(reinterpret_cast<const uint64_t*>(dsts), reinterpret_cast<const uint64_t*>(srcs), params,
                               site);
}

template <class T, PaddingMode mode = PaddingMode::Normal>
void DataCopyPadGm2UBImpl(T* dst, T* src, const DataCopyExtParams& params, const DataCopyPadExtParams<T>& pad,
                          uint8_t /* cacheMode */ = 0, ascbuild::Site site = ascbuild::Site::here()) {
    ascbuild::classic::copyInPadded<mode>(dst, src, params, pad, site);
}

#if __NPU_ARCH__ == 2201
// These obey the mask register as it is.
#define ASCBUILD_GROUP_INSTRUCTION(Name, TYPE, group)                                                               \
    template <class T>                                                                                              \
    void Name##IntrinsicsImpl(T* dst, T* src, int32_t repeats, uint32_t dstRepStride, uint32_t srcBlkStride,        \
                              uint32_t srcRepStride, ascbuild::Site site = ascbuild::Site::here()) {                \
        ASCBUILD_TAKES(Name, T, Floats, Floats)                                                                     \
        const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), MASK_PLACEHOLDER, repeats, false);         \
        const classic::Typed<T> source{{reinterpret_cast<uint8_t*>(src), sizeof(T), {srcBlkStride, srcRepStride}}}; \
        classic::reduceGroups<ReduceType::TYPE>(lanes, site, group, dst, dstRepStride, source);                     \
    }
ASCBUILD_GROUP_INSTRUCTION(BlockReduceSum, SUM, ONE_BLK_SIZE / sizeof(T))
ASCBUILD_GROUP_INSTRUCTION(BlockReduceMax, MAX, ONE_BLK_SIZE / sizeof(T))
ASCBUILD_GROUP_INSTRUCTION(BlockReduceMin, MIN, ONE_BLK_SIZE / sizeof(T))
ASCBUILD_GROUP_INSTRUCTION(PairReduceSum, SUM, 2)
#undef ASCBUILD_GROUP_INSTRUCTION

template <class T>
void DuplicateIntrinsicsImpl(T* dst, T value, uint8_t repeats, uint16_t blockStride, uint8_t repeatStride,
                             ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Duplicate, T, Words, Words)
    classic::map(
        classic::Lanes::masked(classic::widthOf<T>(), MASK_PLACEHOLDER, repeats, false), site, [=] { return value; },
        classic::Typed<T>{{reinterpret_cast<uint8_t*>(dst), sizeof(T), {blockStride, repeatStride}}});
}
#endif

}  // namespace AscendC

// Fetches instructions ahead, which changes no result.
#define PRELOAD(length) static_cast<void>(length)
