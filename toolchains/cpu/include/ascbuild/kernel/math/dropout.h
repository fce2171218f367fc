// DropOut, by a mask of bytes or of bits.
#pragma once

#include <ascbuild/common/movement_scratch.h>
#include <ascbuild/kernel/classic/compare.h>
#include <ascbuild/kernel/classic/fill.h>
#include <ascbuild/kernel/math/rows.h>

namespace AscendC {

// `maskLastAxis` is in bytes.
struct DropOutShapeInfo {
    uint32_t firstAxis = 0;
    uint32_t srcLastAxis = 0;
    uint32_t maskLastAxis = 0;
};

constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1;
constexpr uint32_t DROPOUT_MODE_BYTE_ALIGN = 2;
constexpr uint32_t DROPOUT_MODE_BIT_ALIGN = 3;
constexpr uint32_t DROPOUT_MODE_BIT_MISALIGN = 4;

// What `isInitBitMode` says has been done: the compare register points to zeros, and the mask is reset.
template <class T = uint8_t>
void DropOutBitModeInit(const LocalTensor<T>& buffer = ascbuild::math::stack(),
                        ascbuild::Site site = ascbuild::Site::here()) {
    const auto zeros = buffer.template ReinterpretCast<int16_t>();
    Duplicate<int16_t>(zeros, 0, B16_DATA_NUM_PER_REPEAT, site);
    PipeBarrier<PIPE_V>(site);
    SetCmpMask(zeros, site);
    ResetMask();
}

// In mode 0 the lengths of the rows tell which of the others is meant.
template <class T, bool isInitBitMode = false, uint32_t mode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask,
             const ascbuild::math::Scratch& buffer, float keepProb, const DropOutShapeInfo& info,
             ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(DropOut, T, Floats | BF16, Floats)
    using namespace ascbuild;
    const math::BetweenBarriers barriers(site);
    const uint32_t count = info.firstAxis * info.srcLastAxis;
    const bool hasBits = mode == 0 ? info.maskLastAxis < info.srcLastAxis : mode >= DROPOUT_MODE_BIT_ALIGN;
    const uint32_t perByte = hasBits ? 8 : 1;
    const bool isPadded = mode == 0 ? info.maskLastAxis * perByte != info.srcLastAxis
                                    : mode == DROPOUT_MODE_BYTE_MISALIGN || mode == DROPOUT_MODE_BIT_MISALIGN;
    // Without padding it is all one row.
    const uint32_t length = isPadded ? info.srcLastAxis : count;
    const math::Matrix values{isPadded ? info.firstAxis : 1, length, length};
    const math::Matrix choices{values.rows, divideUp(length, perByte), info.maskLastAxis};
    // Bits select against a block of zeros, unless the kernel has set that up.
    const auto need = hasBits ? scratch::Need{isInitBitMode ? 0 : kBlockBytes} : scratch::ofDropOut(count);
    ASCBUILD_OPERANDS(DropOut, math::Operands(buffer, math::withoutRegisters(need))
                                   .result(dst, count)
                                   .source(src, count)
                                   .source(mask, choices.extent()))
    const T gain = static_cast<T>(1 / keepProb);
    for (uint32_t row = 0; row < values.rows; ++row) {
        const uint8_t* const keeps = math::readRow(mask, choices, row, site);
        const T* const in = math::readRow(src, values, row, site);
        T* const out = math::writeRow(dst, values, row, site);
        for (uint32_t i = 0; i < length; ++i) {
            const T kept = !hasBits ? T(float(in[i]) * keeps[i]) : keeps[i / 8] >> i % 8 & 1 ? in[i] : T(0);
            out[i] = T(float(kept) * float(gain));
        }
    }
    if (values.rows > 1 && !classic::kIs950) {
        leave(mask.data() + choices.columns, (values.rows - 1) * choices.columns, Left::Spoiled,
              "DropOut closes up the rows of a padded mask, so keep a copy of it", site);
    }
}

template <class T, bool isInitBitMode = false, uint32_t mode = 0>
void DropOut(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask, float keepProb,
             const DropOutShapeInfo& info, ascbuild::Site site = ascbuild::Site::here()) {
    AscendC::DropOut<T, isInitBitMode, mode>(dst, src, mask, ascbuild::math::stack(), keepProb, info, site);
}

}  // namespace AscendC
