// Scratch sizes for the quantising calls.
#pragma once

#include <ascbuild/common/movement_scratch.h>
#include <ascbuild/host/scratch_sizes.h>

namespace ascbuild::host {

inline bool isFourBitFloat(ge::DataType type) { return type == ge::DT_FLOAT4_E2M1 || type == ge::DT_FLOAT4_E1M2; }

inline scratch::Need ofAntiQuant(const ge::Shape& src, const ge::Shape& scale, bool isTransposed, ge::DataType from,
                                 ge::DataType to) {
    if (isFourBitFloat(from)) {
        return {isTransposed * 2 * alignUp(elementsOf(scale), 32)};
    }
    return to == ge::DT_FLOAT16 ? scratch::Need{}
                                : scratch::ofAntiQuant(src.GetDim(0), elementsOf(src), elementsOf(scale), isTransposed);
}

}  // namespace ascbuild::host

namespace AscendC {

#define ASCBUILD_QUANT(Name)                                                                                          \
    ASCBUILD_BOTH_BOUNDS(Name, ascbuild::scratch::ofQuant(ascbuild::host::elementsOf(shape)), const ge::Shape& shape, \
                         uint32_t)                                                                                    \
    inline void Get##Name##TmpBufferFactorSize(uint32_t& intermediates, uint32_t& extraBytes) {                       \
        intermediates = 2;                                                                                            \
        extraBytes = 0;                                                                                               \
    }
ASCBUILD_QUANT(AscendQuant)
ASCBUILD_QUANT(Quantize)
#undef ASCBUILD_QUANT

// The toolkit counts the extra in floats here.
#define ASCBUILD_DEQUANT(Name)                                                                                         \
    inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t typeSize, uint32_t& most, uint32_t& least) { \
        const ascbuild::scratch::Rows rows = ascbuild::host::rowsOf(shape, typeSize);                                  \
        ascbuild::host::answer(ascbuild::scratch::ofDequant(rows.count, rows.length), most, least);                    \
    }                                                                                                                  \
    inline void Get##Name##TmpBufferFactorSize(const ge::Shape& shape, uint32_t& intermediates, uint32_t& extra) {     \
        intermediates = shape.GetDimNum() == 1 ? 2 : 1;                                                                \
        extra = 72 + shape.GetDim(1);                                                                                  \
    }
ASCBUILD_DEQUANT(AscendDequant)
ASCBUILD_DEQUANT(Dequantize)
#undef ASCBUILD_DEQUANT

ASCBUILD_EACH_BOUND(AscendAntiQuant, ascbuild::host::ofAntiQuant(src, scale, isTranspose, from, to),
                    const ge::Shape& src, const ge::Shape& scale, bool isTranspose, ge::DataType from, ge::DataType to)

// With one scale the scratch grows with the source, and otherwise it is fixed.
inline void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& src, const ge::Shape& scale, bool isTranspose,
                                                  ge::DataType from, ge::DataType to, uint32_t& intermediates,
                                                  uint32_t& extraBytes) {
    namespace host = ascbuild::host;
    intermediates = host::elementsOf(scale) == 1 && to != ge::DT_FLOAT16 && !host::isFourBitFloat(from);
    extraBytes = intermediates ? 0 : host::ofAntiQuant(src, scale, isTranspose, from, to).least;
}

}  // namespace AscendC
