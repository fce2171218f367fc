// BilinearInterpolation: weighted sums of gathered blocks.
#pragma once

#include <ascbuild/kernel/classic/reduction_steps.h>

namespace AscendC {

// Each of `rows` results is the sum of `terms` repeats. A repeat has one weight, or one for each of its blocks.
template <class T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
                           const LocalTensor<T>& weights, ascbuild::classic::Mask mask, ascbuild::Fitted<uint8_t> terms,
                           bool weighsBlocks, ascbuild::Fitted<uint16_t> dstBlkStride,
                           ascbuild::Fitted<uint16_t> rowStep, ascbuild::Fitted<uint8_t> rows,
                           const LocalTensor<uint8_t>& scratch, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(BilinearInterpolation, T, F16, classic::kIs310b ? None : F16)
    using namespace ascbuild;
    constexpr uint32_t perBlock = kBlockBytes / sizeof(T);
    // The page asks for more, and this is what the gathered values, or on ascend310p their offsets, take.
    const uint64_t work = classic::kIs950 ? 0 : terms * rows * (classic::kIs310p ? kBlockBytes : kVectorBytes);
    ASCBUILD_CONSTRAINTS(BilinearInterpolation, any)
    const auto lanes = classic::Lanes::masked(classic::widthOf<T>(), mask, rows);
    const auto result = classic::operand(dst, {dstBlkStride, rowStep / perBlock});
    const auto* const base = reinterpret_cast<const uint8_t*>(aligned(src.data(), site));
    const uint32_t* const starts = aligned(offsets.data(), site);
    const T* const factors = aligned(weights.data(), site);
    const bool saturate = classic::control().floatsSaturate();
    classic::announce(result, lanes, Use::Write, site);
    classic::Vector sums;
    for (uint64_t row = 0; row < lanes.repeats(); ++row) {
        for (uint32_t lane = 0; lane < lanes.end(row); ++lane) {
            for (uint32_t term = 0; term < terms && lanes.has(row, lane); ++term) {
                const uint64_t repeat = row * terms + term, block = repeat * DEFAULT_BLK_NUM + lane / perBlock;
                const uint8_t* const start = aligned(base + *readUb(starts + block, 1, Pipe::Vector, site), site);
                const T value = *readUb(reinterpret_cast<const T*>(start) + lane % perBlock, 1, Pipe::Vector, site);
                const T product = classic::saturated<T>(
                    value * *readUb(factors + (weighsBlocks ? block : repeat), 1, Pipe::Vector, site), saturate);
                T& sum = sums.as<T>()[lane];
                sum = term == 0 ? product : classic::saturated<T>(sum + product, saturate);
            }
        }
        classic::move(result, lanes, row, Use::Write, &sums, site);
    }
    if (work != 0) {
        leave(writeUb(aligned(scratch.data(), site), work, Pipe::Vector, site), work, Left::Spoiled,
              "BilinearInterpolation overwrites its sharedTmpBuffer; keep nothing there", site);
    }
}

}  // namespace AscendC
