// Pad and UnPad, which take rows to whole blocks and back.
#pragma once

#include <ascbuild/common/call_tilings.h>
#include <ascbuild/common/movement_scratch.h>
#include <ascbuild/kernel/math/rows.h>

namespace AscendC {

struct PadParams {
    PadParams() = default;
    PadParams(uint16_t leftPad, uint16_t rightPad, int32_t padValue)
        : leftPad(leftPad), rightPad(rightPad), padValue(padValue) {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
    int32_t padValue = 0;
};

struct UnPadParams {
    UnPadParams() = default;
    UnPadParams(uint16_t leftPad, uint16_t rightPad) : leftPad(leftPad), rightPad(rightPad) {}

    uint16_t leftPad = 0;
    uint16_t rightPad = 0;
};

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

// Rows that are whole blocks already keep their length, and the padding goes over their last elements.
template <class T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,
         const ascbuild::math::Scratch& buffer, const PadTiling& tiling, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Pad, T, Floats | Int16s | Int32s, Floats | Int16s | Int32s)
    using namespace ascbuild;
    const uint32_t width = tiling.srcWidth, whole = alignUp(width, kBlockBytes / sizeof(T));
    const bool isWhole = width == whole;
    const uint32_t left = params.leftPad, end = left + (isWhole ? tiling.srcOriWidth : width);
    const uint32_t length = isWhole ? width : end + params.rightPad;
    const math::Matrix from{tiling.srcHeight, width, width}, to{tiling.srcHeight, length, length};
    const auto need = isWhole ? scratch::Need{} : math::withoutRegisters(scratch::ofPad(from.extent()));
    ASCBUILD_OPERANDS(Pad, math::Operands(buffer, need).result(dst, to.extent()).source(src, from.extent()))
    for (uint32_t row = 0; row < from.rows; ++row) {
        const T* const in = math::readRow(src, from, row, site);
        T* const out = math::writeRow(dst, to, row, site);
        for (uint32_t i = 0; i < length; ++i) {
            out[i] =
                i < left || (i >= end && i < end + params.rightPad) ? static_cast<T>(params.padValue) : in[i - left];
        }
    }
}

template <class T>
void Pad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params, const PadTiling& tiling,
         ASCBUILD_SITE) {
    AscendC::Pad(dst, src, params, ascbuild::math::stack(), tiling, site);
}

template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,
           const ascbuild::math::Scratch& buffer, const UnPadTiling& tiling, ASCBUILD_SITE) {
    ASCBUILD_TAKES(UnPad, T, Floats | Int16s | Int32s, Floats | Int16s | Int32s)
    using namespace ascbuild;
    const uint32_t length = tiling.srcWidth - params.rightPad;
    const math::Matrix from{tiling.srcHeight, length, tiling.srcWidth}, to{tiling.srcHeight, length, length};
    ASCBUILD_OPERANDS(UnPad, math::Operands(buffer, scratch::ofUnPad(math::kArch, from.extent()))
                                 .result(dst, to.extent())
                                 .source(src, from.extent()))
    for (uint32_t row = 0; row < from.rows; ++row) {
        const T* const in = math::readRow(src, from, row, site);
        __builtin_memmove(math::writeRow(dst, to, row, site), in, length * sizeof(T));
    }
}

template <class T>
void UnPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params, const UnPadTiling& tiling,
           ASCBUILD_SITE) {
    AscendC::UnPad(dst, src, params, ascbuild::math::stack(), tiling, site);
}

#undef ASCBUILD_SITE

}  // namespace AscendC
