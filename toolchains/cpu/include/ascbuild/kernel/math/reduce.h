// Reductions along one axis of a matrix. Sums add neighbours level by level, which may not be the device's order.
#pragma once

#include <ascbuild/kernel/math/elementwise.h>

namespace AscendC {

// A is an axis that stays, and R one that is reduced.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

// Rows of `n` elements, which start `inner` apart.
struct SumParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

struct MeanParams {
    uint32_t outter = 1;
    uint32_t inner;
    uint32_t n;
};

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
    bool isLastAxis = true;
    bool isReuseSource = false;
    bool outputLastRow = false;
    CumSumAlgorithm algorithm{};
    ASCBUILD_SETTINGS(isLastAxis, isReuseSource, outputLastRow, algorithm)
};
inline constexpr CumSumConfig defaultCumSumConfig{true, false, true};

struct CumSumInfo {
    uint32_t outter = 0;
    uint32_t inner = 0;
};

}  // namespace AscendC

namespace ascbuild::math {

template <class Instruction, class Total, class T>
Total fold(const T* values, uint32_t count, uint32_t step) {
    if (count == 1) {
        return static_cast<Total>(*values);
    }
    const uint32_t left = 1u << (31 - __builtin_clz(count - 1));
    return Instruction{}(math::fold<Instruction, Total>(values, left, step),
                         math::fold<Instruction, Total>(values + uint64_t{left} * step, count - left, step));
}

// `pitch` is the distance from one row to the next.
struct Matrix {
    uint32_t rows;
    uint32_t columns;
    uint32_t pitch;
};

template <class Instruction, bool averages, class Total, class T>
void reduce(const LocalTensor<T>& dst, const LocalTensor<T>& src, Matrix matrix, bool alongRows, Site site) {
    const uint32_t results = alongRows ? matrix.rows : matrix.columns;
    const uint32_t length = alongRows ? matrix.columns : matrix.rows;
    if (results == 0) {
        return;
    }
    if (length == 0 || matrix.columns > matrix.pitch) {
        fault("bad-argument", site, "cannot reduce %u rows of %u elements that start %u apart", matrix.rows,
              matrix.columns, matrix.pitch);
    }
    const T* in = aligned(src.data(), site);
    for (uint64_t row = 0; row < matrix.rows; ++row) {
        readUb(in + row * matrix.pitch, matrix.columns, Pipe::Vector, site);
    }
    T* out = classic::vectorDestination(dst, results, site);
    for (uint64_t i = 0; i < results; ++i) {
        const Total total = alongRows ? math::fold<Instruction, Total>(in + i * matrix.pitch, length, 1)
                                      : math::fold<Instruction, Total>(in + i, length, matrix.pitch);
        out[i] = static_cast<T>(averages ? Total(total * Total(1.0f / length)) : total);
    }
}

// Whatever `srcInnerPad` says, ascend950 takes rows with no gaps, and older chips rows padded to whole blocks.
template <class Instruction, bool averages, class Pattern, class T>
void reduceByPattern(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape, Site site) {
    namespace patterns = AscendC::Pattern::Reduce;
    static_assert(isOneOf<Pattern, patterns::AR, patterns::RA>, "the pattern is AR or RA");
    const uint32_t pitch = classic::kIs950 ? shape[1] : alignUp(shape[1], kBlockBytes / sizeof(T));
    math::reduce<Instruction, averages, T>(dst, src, {shape[0], shape[1], pitch}, isSame<Pattern, patterns::AR>, site);
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

#define ASCBUILD_REDUCE(Name, Instruction, averages, on950, onOlder)                                                   \
    template <class T, class Pattern, bool isReuseSource = false>                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape, bool /* srcInnerPad */,     \
              ASCBUILD_SITE) {                                                                                         \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                                        \
        ascbuild::math::reduceByPattern<ascbuild::instruction::Instruction, averages, Pattern>(dst, src, shape, site); \
    }                                                                                                                  \
    template <class T, class Pattern, bool isReuseSource = false>                                                      \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&,                    \
              const uint32_t* shape, bool srcInnerPad, ASCBUILD_SITE) {                                                \
        AscendC::Name<T, Pattern>(dst, src, shape, srcInnerPad, site);                                                 \
    }
ASCBUILD_REDUCE(ReduceSum, Add, false, F32 | Int32s | Int64s, F32)
ASCBUILD_REDUCE(ReduceMean, Add, true, F32, F32)
ASCBUILD_REDUCE(ReduceProd, Mul, false, F32, F32)
ASCBUILD_REDUCE(ReduceMax, Max, false, Numbers, Floats)
ASCBUILD_REDUCE(ReduceMin, Min, false, Numbers, Floats)
// These two take only zeros and ones.
ASCBUILD_REDUCE(ReduceAny, Max, false, U8 | F32, U8 | F32)
ASCBUILD_REDUCE(ReduceAll, Min, false, U8 | F32, U8 | F32)
#undef ASCBUILD_REDUCE

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Sum, T, Floats, Floats)
    ascbuild::math::reduce<ascbuild::instruction::Add, false, T>(dst, src, {params.outter, params.n, params.inner},
                                                                 true, site);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&, const SumParams& params,
         ASCBUILD_SITE) {
    AscendC::Sum<T>(dst, src, params, site);
}

template <class T, class Total = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Mean, T, Floats, Floats)
    ascbuild::math::reduce<ascbuild::instruction::Add, true, Total>(dst, src, {params.outter, params.n, params.inner},
                                                                    true, site);
}

template <class T, class Total = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch&,
          const MeanParams& params, ASCBUILD_SITE) {
    AscendC::Mean<T, Total>(dst, src, params, site);
}

// Adds one element after another, in float, whichever algorithm is asked for.
template <class T, ascbuild::Settings<CumSumConfig> config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src, const CumSumInfo& info,
            ASCBUILD_SITE) {
    ASCBUILD_TAKES(CumSum, T, Floats, Floats)
    constexpr CumSumConfig settings = ascbuild::settingsOf<CumSumConfig, config>;
    const uint64_t count = uint64_t{info.outter} * info.inner;
    if (count == 0 || info.inner * sizeof(T) % ONE_BLK_SIZE != 0) {
        ascbuild::fault("bad-argument", site, "CumSum takes rows of whole blocks, not %u rows of %u elements",
                        info.outter, info.inner);
    }
    const T* in = classic::vectorSource(src, count, site);
    T* out = classic::vectorDestination(dst, count, site);
    const uint32_t lines = settings.isLastAxis ? info.outter : info.inner;
    for (uint64_t line = 0; line < lines; ++line) {
        float total = -0.0f;
        for (uint64_t i = 0; i < count / lines; ++i) {
            const uint64_t at = settings.isLastAxis ? line * info.inner + i : i * info.inner + line;
            out[at] = total += in[at];
        }
    }
    if (settings.outputLastRow) {
        __builtin_memmove(classic::vectorDestination(lastRow, info.inner, site), out + count - info.inner,
                          info.inner * sizeof(T));
    }
}

template <class T, ascbuild::Settings<CumSumConfig> config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const ascbuild::math::Scratch&, const CumSumInfo& info, ASCBUILD_SITE) {
    AscendC::CumSum<T, config>(dst, lastRow, src, info, site);
}

#undef ASCBUILD_SITE

}  // namespace AscendC
