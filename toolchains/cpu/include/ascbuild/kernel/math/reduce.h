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

    // From the first element to the last.
    uint64_t extent() const { return rows == 0 ? 0 : uint64_t{rows - 1} * pitch + columns; }
};

template <class Instruction, bool averages, class Total, class T>
void reduce(const LocalTensor<T>& dst, const LocalTensor<T>& src, Matrix matrix, bool alongRows, Site site) {
    const uint32_t results = alongRows ? matrix.rows : matrix.columns;
    const uint32_t length = alongRows ? matrix.columns : matrix.rows;
    if (results == 0) {
        return;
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

// A reduction by pattern. Whatever `srcInnerPad` says, ascend950 takes rows with no gaps, and older chips rows padded
// to whole blocks.
template <class T>
struct Folding {
    Matrix matrix;
    bool alongRows;

    Folding(const uint32_t* shape, bool alongRows)
        : matrix{shape[0], shape[1], classic::kIs950 ? shape[1] : alignUp(shape[1], kBlockBytes / sizeof(T))},
          alongRows(alongRows) {}

    uint32_t results() const { return alongRows ? matrix.rows : matrix.columns; }
    uint32_t length() const { return alongRows ? matrix.columns : matrix.rows; }

    // The device reduces a short axis in one step.
    bool hasSteps() const {
        return results() != 0 && length() > (alongRows ? larger(kVectorBytes / sizeof(T), 64) : 2);
    }

    // ascend950 folds ragged rows where they lie.
    scratch::Need need(scratch::Reduction kind, bool reusesSource) const {
        const bool takesNone = classic::kIs950 && (!hasSteps() || matrix.columns * sizeof(T) % kBlockBytes != 0);
        return takesNone ? scratch::Need{}
                         : scratch::ofReduction(kind, {kArch, matrix.rows, matrix.columns, sizeof(T)}, alongRows,
                                                reusesSource);
    }

    // How much of the source it folds the rest onto, if it may.
    uint64_t foldedOnto() const {
        const uint32_t kept = scratch::folded(length());
        return hasSteps()
                   ? Matrix{alongRows ? matrix.rows : kept, alongRows ? kept : matrix.columns, matrix.pitch}.extent()
                   : 0;
    }

    // Any and All are a maximum and a minimum, which say nothing of other values than 0 and 1.
    void spoilUnlessLogical(const LocalTensor<T>& dst, const LocalTensor<T>& src, Site site) const {
        const T* const in = src.data();
        for (uint64_t line = results(); line-- > 0;) {
            for (uint64_t i = 0; i < length(); ++i) {
                const T value = in[alongRows ? line * matrix.pitch + i : i * matrix.pitch + line];
                if (value != 0 && value != 1) {
                    leave(dst.data() + line, 1, Left::Spoiled,
                          "this call's result is undefined unless each element is 0 or 1, so compare them first", site);
                    break;
                }
            }
        }
    }
};

// A row that fits in one repeat is summed in one step.
template <class Total>
constexpr scratch::Need ofRowSums(scratch::Need need, uint32_t length, bool widens) {
    return length * sizeof(Total) <= kVectorBytes && (classic::kIs950 || !widens) ? scratch::Need{} : need;
}

}  // namespace ascbuild::math

namespace AscendC {

#define ASCBUILD_SITE ascbuild::Site site = ascbuild::Site::here()

#define ASCBUILD_REDUCE(Name, Instruction, averages, kind, on950, onOlder)                                      \
    template <class T, class Axes, bool isReuseSource = false>                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer,      \
              const uint32_t* shape, [[maybe_unused]] bool srcInnerPad, ASCBUILD_SITE) {                        \
        ASCBUILD_TAKES(Name, T, on950, onOlder)                                                                 \
        using namespace ascbuild;                                                                               \
        const math::Folding<T> folding(shape, isSame<Axes, Pattern::Reduce::AR>);                               \
        ASCBUILD_OPERANDS(Name, math::Operands(buffer, folding.need(scratch::Reduction::kind, isReuseSource))   \
                                    .result(dst, folding.results())                                             \
                                    .source(src, folding.matrix.extent()))                                      \
        math::reduce<instruction::Instruction, averages, T>(dst, src, folding.matrix, folding.alongRows, site); \
        if constexpr (scratch::Reduction::kind == scratch::Reduction::Logic) {                                  \
            folding.spoilUnlessLogical(dst, src, site);                                                         \
        }                                                                                                       \
        if constexpr (isReuseSource) {                                                                          \
            math::giveUp(src, folding.foldedOnto(), dst, folding.results(), site);                              \
        }                                                                                                       \
    }                                                                                                           \
    template <class T, class Axes, bool isReuseSource = false>                                                  \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* shape, bool srcInnerPad,    \
              ASCBUILD_SITE) {                                                                                  \
        AscendC::Name<T, Axes, isReuseSource>(dst, src, ascbuild::math::stack(), shape, srcInnerPad, site);     \
    }
ASCBUILD_REDUCE(ReduceSum, Add, false, Sum, F32 | Int32s | Int64s, F32)
ASCBUILD_REDUCE(ReduceMean, Add, true, Sum, F32, F32)
ASCBUILD_REDUCE(ReduceProd, Mul, false, Product, F32, F32)
ASCBUILD_REDUCE(ReduceMax, Max, false, Extreme, Numbers, Floats)
ASCBUILD_REDUCE(ReduceMin, Min, false, Extreme, Numbers, Floats)
ASCBUILD_REDUCE(ReduceAny, Max, false, Logic, U8 | F32, U8 | F32)
ASCBUILD_REDUCE(ReduceAll, Min, false, Logic, U8 | F32, U8 | F32)
#undef ASCBUILD_REDUCE

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer,
         const SumParams& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Sum, T, Floats, Floats)
    using namespace ascbuild;
    const math::Matrix matrix{params.outter, params.n, params.inner};
    const auto need = math::ofRowSums<T>(scratch::ofSum(params.n, sizeof(T)), params.n, false);
    ASCBUILD_OPERANDS(Sum, math::Operands(buffer, need).result(dst, matrix.rows).source(src, matrix.extent()))
    math::reduce<instruction::Add, false, T>(dst, src, matrix, true, site);
}

template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false>
void Sum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const SumParams& params, ASCBUILD_SITE) {
    AscendC::Sum<T, reduceDim>(dst, src, ascbuild::math::stack(), params, site);
}

template <class T, class Total = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ascbuild::math::Scratch& buffer,
          const MeanParams& params, ASCBUILD_SITE) {
    ASCBUILD_TAKES(Mean, T, Floats, Floats)
    using namespace ascbuild;
    const math::Matrix matrix{params.outter, params.n, params.inner};
    const auto need =
        math::ofRowSums<Total>(scratch::ofMean(params.n, sizeof(T), sizeof(Total)), params.n, !isSame<T, Total>);
    ASCBUILD_OPERANDS(Mean, math::Operands(buffer, need).result(dst, matrix.rows).source(src, matrix.extent()))
    math::reduce<instruction::Add, true, Total>(dst, src, matrix, true, site);
}

template <class T, class Total = T, bool isReuseSource = false, bool isBasicBlock = false, int32_t reduceDim = -1>
void Mean(const LocalTensor<T>& dst, const LocalTensor<T>& src, const MeanParams& params, ASCBUILD_SITE) {
    AscendC::Mean<T, Total, isReuseSource, isBasicBlock, reduceDim>(dst, src, ascbuild::math::stack(), params, site);
}

// The sum saturates.
template <class T, bool isReuseSource = false>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,
                  const ascbuild::math::Scratch& buffer, uint32_t count, ASCBUILD_SITE) {
    ASCBUILD_TAKES(ReduceXorSum, T, I16, I16)
    using namespace ascbuild;
    const auto need = math::withoutRegisters(scratch::ofReduceXorSum(math::workOf<T>(count, isReuseSource)));
    ASCBUILD_OPERANDS(ReduceXorSum, math::Operands(buffer, need).result(dst, 1).source(src0, count).source(src1, count))
    const T* const a = classic::vectorSource(src0, count, site);
    const T* const b = classic::vectorSource(src1, count, site);
    int64_t total = 0;
    for (uint32_t i = 0; i < count; ++i) {
        total += a[i] ^ b[i];
    }
    *classic::vectorDestination(dst, 1, site) = convert<T>(total, Rounding::NearestEven, true);
    if constexpr (isReuseSource && !classic::kIs950) {
        math::giveUp(src0, count, dst, 1, site);
        math::giveUp(src1, count, dst, 1, site);
    }
}

template <class T, bool isReuseSource = false>
void ReduceXorSum(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint32_t count,
                  ASCBUILD_SITE) {
    AscendC::ReduceXorSum<T, isReuseSource>(dst, src0, src1, ascbuild::math::stack(), count, site);
}

// Adds one element after another, in float, whichever algorithm is asked for.
template <class T, ascbuild::Settings<CumSumConfig> config = defaultCumSumConfig>
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src,
            const ascbuild::math::Scratch& buffer, const CumSumInfo& info, ASCBUILD_SITE) {
    ASCBUILD_TAKES(CumSum, T, Floats, Floats)
    constexpr CumSumConfig settings = ascbuild::settingsOf<CumSumConfig, config>;
    const uint64_t count = uint64_t{info.outter} * info.inner;
    const auto need =
        ascbuild::scratch::ofCumSum({ascbuild::math::kArch, info.outter, info.inner, sizeof(T)}, settings.isLastAxis);
    ASCBUILD_OPERANDS(CumSum, ascbuild::math::Operands(buffer, need).result(dst, count).source(src, count))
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
void CumSum(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src, const CumSumInfo& info,
            ASCBUILD_SITE) {
    AscendC::CumSum<T, config>(dst, lastRow, src, ascbuild::math::stack(), info, site);
}

#undef ASCBUILD_SITE

}  // namespace AscendC
