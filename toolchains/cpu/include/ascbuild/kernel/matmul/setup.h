// What a Matmul object has been told, and what follows from it about where its matrices lie.
#pragma once

#include <ascbuild/kernel/matmul/operand.h>

namespace ascbuild::matmul {

// One of the MatmulTypes, as values.
struct Description {
    AscendC::TPosition position;
    CubeFormat format, scaleFormat;
    LayoutMode layout;
    int32_t bits;
    bool mayTranspose, hasScales, isSparse;

    template <class Type>
    static constexpr Description of() {
        Description type{Type::pos,
                         Type::format,
                         Type::format,
                         Type::layout,
                         kBits<typename Type::T>,
                         Type::isTrans,
                         matmul::hasScales<Type>,
                         matmul::isSparse<Type>};
        if constexpr (matmul::hasScales<Type>) {
            type.scaleFormat = Type::scaleFormat;
        }
        return type;
    }

    constexpr int32_t strip() const { return 8 * kBlockBytes / bits; }
    constexpr bool interleavesBatches() const { return layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD; }
};

// All the template arguments of a Matmul, so that one implementation serves them all.
template <class Sum>
struct Kind {
    Description a, b, c, bias;
    MatmulConfig config;
    Policy policy;
    Decode<Sum> decodeA, decodeB, decodeBias;
    Encode<Sum> encode;
    bool canQuantize, mustQuantize;

    constexpr bool isMdl() const { return config.doMultiDataLoad || config.doSpecialMDL; }
};

struct Hooks {
    CopyIn copyA = nullptr, copyB = nullptr;
    CopyOut copyOut = nullptr;
};

struct Input {
    Place place, scales;
    bool isTransposed = false, areScalesTransposed = false;
};

struct Setup {
    ::TCubeTiling tiling;
    // Where the tiling was given.
    Site origin{nullptr, 0};
    // A core's share, and the whole matrices that give the strides. `orgKc` is the width of C, unless it is zero.
    int32_t m = 0, n = 0, k = 0;
    int32_t orgM = 0, orgN = 0, orgKa = 0, orgKb = 0, orgKc = 0;
    Input a, b;
    Place bias, quantVector, sparseIndex;
    // As they were compiled for cube cores.
    Hooks callbacks;
    uint64_t quantScalar = 0, callbackWords[2] = {};
    bool hasConstantA = false, hasQuantScalar = false;
    float constantA = 0;
    // A cube core's own Matmul goes by the core's instead.
    cube::MmadModes modes;
};

// The axes of a tensor of batches, in the order of TCubeTiling. Each matrix is [s][d].
struct Axes {
    int64_t b, s, n, g, d;

    static Axes at(const int32_t* fields) { return {fields[0], fields[1], fields[2], fields[3], fields[4]}; }

    // Of layouts in which the rows of the matrices alternate.
    int64_t pitch(LayoutMode layout) const { return (layout == LayoutMode::SBNGD ? b : 1) * n * g * d; }

    // Where a matrix starts, if those that lie side by side are `step` apart.
    int64_t startOf(LayoutMode layout, int64_t matrix, int64_t step) const {
        const int64_t abreast = n * g;
        return layout == LayoutMode::BSNGD && abreast > 0 ? matrix / abreast * s * abreast * d + matrix % abreast * step
                                                          : matrix * step;
    }
};

// One matrix of a batch of A or B.
struct Member {
    int64_t number = 0;
    // From one matrix to the next, or zero if they are packed.
    int64_t step = 0;
};

template <class Sum>
Operand<Sum> operandOf(const Kind<Sum>& kind, const Setup& setup, bool isLeft, Member member, Site site) {
    const Description& type = isLeft ? kind.a : kind.b;
    const Input& input = isLeft ? setup.a : setup.b;
    Operand<Sum> operand{isLeft, {input.place, type.bits}};
    operand.hasLinesAsRows = isLeft != (input.isTransposed != (type.format == CubeFormat::COLUMN_MAJOR));
    operand.decode = isLeft ? kind.decodeA : kind.decodeB;

    // Only in global memory is the share a window of a larger matrix, and in L1 under MDL, on ascend950 or with
    // a constant tiling.
    const Space space = input.place.space;
    const bool isWindowInL1 =
        kind.isMdl() && (classic::kIs950 || (kind.config.singleCoreM != 0 && kind.config.basicM != 0));
    const bool isWindow =
        type.layout == LayoutMode::NONE && (space == Space::Global || (space == Space::L1 && isWindowInL1));
    const int64_t lines = isLeft ? (isWindow ? setup.orgM : setup.m) : (isWindow ? setup.orgN : setup.n);
    const int64_t terms = !isWindow ? setup.k : isLeft ? setup.orgKa : setup.orgKb;
    const int64_t stored = terms / (type.isSparse ? 2 : 1);
    const int64_t height = operand.hasLinesAsRows ? lines : stored, width = operand.hasLinesAsRows ? stored : lines;
    Matrix& matrix = operand.matrix;
    int64_t size = height * width;
    if (type.format == CubeFormat::VECTOR) {
        operand.hasLinesAsRows = true;
        matrix.pitch = terms;
    } else if (type.format == CubeFormat::NZ || space == Space::L1) {
        matrix.strip = type.strip();
        // Before ascend950, rows of K leave L1 in squares, which for bytes are 32 high.
        const bool goesInSquares = space == Space::L1 && !classic::kIs950 && !operand.hasLinesAsRows;
        matrix.pitch = alignUp<int64_t>(height, larger(kFractal, goesInSquares ? matrix.strip : 0));
        size = matrix.pitch * alignUp<int64_t>(width, matrix.strip);
    } else {
        matrix.pitch = space == Space::Ub && classic::kIs950 ? alignUp<int64_t>(width, type.strip()) : width;
    }
    if (type.layout != LayoutMode::NONE) {
        const Axes axes = Axes::at(isLeft ? &setup.tiling.ALayoutInfoB : &setup.tiling.BLayoutInfoB);
        const int64_t step = member.step ? member.step : type.interleavesBatches() ? width : size;
        matrix.pitch = type.interleavesBatches() ? axes.pitch(type.layout) : matrix.pitch;
        matrix.place = matrix.place.after(axes.startOf(type.layout, member.number, step) * type.bits / 8);
    }
    const bool isGiven =
        input.place.start || (isLeft ? setup.callbacks.copyA : setup.callbacks.copyB) || (isLeft && setup.hasConstantA);
    ASCBUILD_CONSTRAINTS(Matmul_Iterate, operand)

    if (type.hasScales) {
        const bool isWhole = input.scales.space == Space::Global;
        const int64_t allLines = isLeft ? (isWhole ? setup.orgM : setup.m) : (isWhole ? setup.orgN : setup.n);
        const int64_t pairs = divideUp(!isWhole ? setup.k : isLeft ? setup.orgKa : setup.orgKb, 2 * Scales::kTerms);
        if (type.scaleFormat == CubeFormat::NZ || input.scales.space == Space::L1) {
            operand.scales = {input.scales, 2, 2 * kFractal * pairs, 2 * kFractal};
        } else if (!isWhole) {
            unsupported("a Matmul's scales in UB in the format ND", site);
        } else if (isLeft != input.areScalesTransposed) {
            operand.scales = {input.scales, 2 * pairs, 2 * pairs * kFractal, 2};
        } else {
            operand.scales = {input.scales, 2, 2 * kFractal, 2 * allLines};
        }
    }
    if (type.isSparse) {
        operand.positions = {setup.sparseIndex, 2, 32, alignUp<int64_t>(lines, kFractal)};
    }
    return operand;
}

// Kernels register objects that they never use, with tilings of zeros, so this waits for the first product.
template <class Sum>
void checkTiling(const Kind<Sum>& kind, const Setup& setup) {
    const Site site = setup.origin;
    const ::TCubeTiling& tiling = setup.tiling;
    const int64_t baseM = tiling.baseM, baseN = tiling.baseN, baseK = tiling.baseK;
    const int64_t bytesOfA = baseM * baseK * kind.a.bits / 8, bytesOfB = baseN * baseK * kind.b.bits / 8;
    const int64_t bytesOfC = baseM * baseN * sizeof(Sum);
    const int64_t inL0 = (tiling.dbL0A == 2 && tiling.dbL0B == 2) || kind.config.isA2B2Shared ? 2 : 1;
    const int64_t inL0c = tiling.dbL0C == 2 ? 2 : 1;
    const auto inL1 = [](const Description& type, int64_t bytes) {
        return type.position == AscendC::TPosition::GM && type.layout == LayoutMode::NONE ? bytes : 0;
    };
    const int64_t bytesInL1 = inL1(kind.a, tiling.depthA1 * bytesOfA) +
                              inL1(kind.b, tiling.depthB1 * bytesOfB / (kind.b.isSparse ? 2 : 1)) +
                              (setup.bias.start ? inL1(kind.bias, baseN * kind.bias.bits / 8) : 0);
    const bool hasRowsOfK = !setup.a.isTransposed && setup.b.isTransposed;
    const int64_t unitOfK = kind.a.hasScales ? 64 : hasRowsOfK ? smaller(kind.a.strip(), kFractal) : kFractal;
    const auto isOneOrTwo = [](int64_t depth, int64_t step) {
        return step > 0 && (depth == step || depth == 2 * step);
    };
    const auto roundsOfK = [&](int64_t step) { return divideUp<int64_t>(setup.k, baseK * step); };
    ASCBUILD_CONSTRAINTS(TCubeTiling, any)
}

}  // namespace ascbuild::matmul
