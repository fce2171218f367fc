// The Transpose that moves a tensor's channels from its second axis to its last, or back.
#pragma once

#include <ascbuild/common/algorithms.h>
#include <ascbuild/kernel/classic/interleave.h>
#include <ascbuild/kernel/classic/rearrange.h>
#include <ascbuild/kernel/classic/reduction_steps.h>

namespace AscendC {

struct TransposeParamsExt {
    using Size = ascbuild::Fitted<uint16_t>;

    TransposeParamsExt() {}
    TransposeParamsExt(Size n, Size c, Size h, Size w, TransposeType type)
        : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

    uint16_t nSize = 0, cSize = 0, hSize = 0, wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& scratch,
               const TransposeParamsExt& params, ascbuild::Site site = ascbuild::Site::here()) {
    ASCBUILD_TAKES(Transpose, T, Words | Int8s | Other, Words | Int8s)
    using namespace ascbuild;
    const TransposeType type = params.transposeType;
    const uint64_t channels = params.cSize, places = uint64_t{params.hSize} * params.wSize;
    const uint64_t count = params.nSize * channels * places;
    ASCBUILD_CONSTRAINTS(Transpose, typed)
    if (type == TransposeType::TRANSPOSE_ND2ND_B16) {
        ASCBUILD_CONSTRAINTS(Transpose, square)
        return AscendC::Transpose(dst.template ReinterpretCast<uint16_t>(), src.template ReinterpretCast<uint16_t>(),
                                  site);
    }
    if (type == TransposeType::TRANSPOSE_TYPE_NONE || count == 0) {
        return;
    }
    const bool toLast = type == TransposeType::TRANSPOSE_NCHW2NHWC;
    const uint64_t tileBytes = (sizeof(T) == 1 ? 32 : 16) * kBlockBytes;
    const uint64_t work = classic::kIs310p ? 0 : (toLast ? channels + 2 : 2 * channels + 1) * tileBytes;
    ASCBUILD_CONSTRAINTS(Transpose, channels)
    const T* const in = classic::vectorSource(src, count, site);
    T* const out = classic::vectorDestination(dst, count, site);
    const uint64_t rows = toLast ? channels : places, columns = toLast ? places : channels;
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t within = i % (rows * columns);
        out[i - within + within % columns * rows + within / columns] = in[i];
    }
    if (work != 0) {
        leave(classic::vectorDestination(scratch, work, site), work, Left::Spoiled,
              "Transpose overwrites its sharedTmpBuffer; keep nothing there", site);
    }
}

}  // namespace AscendC
