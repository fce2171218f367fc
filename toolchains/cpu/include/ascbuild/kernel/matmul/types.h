// The descriptions of a Matmul's operands, its callbacks, and constant tiling.
#pragma once

#include <ascbuild/kernel/api.h>
#include <ascbuild/kernel/cube/mmad.h>
#include <ascbuild/kernel/matmul/policies.h>

namespace ascbuild::matmul {

using cube::kBits;
using cube::SumOf;

template <class Type, class = void>
inline constexpr bool hasScales = false;
template <class Type>
inline constexpr bool hasScales<Type, decltype(void(Type::scalePosition))> = true;

template <class Type, class = void>
inline constexpr bool isSparse = false;
template <class Type>
inline constexpr bool isSparse<Type, decltype(void(Type::indexPosition))> = true;

using CopyIn = void (*)(const AscendC::LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t);
using CopyOut = void (*)(const void*, const AscendC::LocalTensor<int8_t>&, const void*, uint64_t, uint64_t);

// g++ does not instantiate a function template that is only named as a template's argument, so this calls it.
template <auto function, class... Arguments>
void call(Arguments... arguments) {
    function(arguments...);
}
template <auto function, class... Arguments>
constexpr auto called(void (*)(Arguments...)) -> void (*)(Arguments...) {
    return function ? call<function, Arguments...> : nullptr;
}

}  // namespace ascbuild::matmul

namespace AscendC {

template <TPosition POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false, LayoutMode LAYOUT = LayoutMode::NONE,
          bool IBSHARE = false, TPosition SRCPOS = TPosition::GM>
struct MatmulType {
    using T = TYPE;
    static constexpr TPosition pos = POSITION, srcPos = SRCPOS;
    static constexpr CubeFormat format = FORMAT;
    static constexpr LayoutMode layout = LAYOUT;
    static constexpr bool isTrans = ISTRANS, ibShare = IBSHARE;
};

template <TPosition POSITION, TPosition INDEX_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          LayoutMode LAYOUT = LayoutMode::NONE, bool IBSHARE = false>
struct SparseMatmulType : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LAYOUT, IBSHARE> {
    static constexpr TPosition indexPosition = INDEX_POSITION;
};

template <TPosition POSITION, TPosition SCALE_POSITION, CubeFormat FORMAT, class TYPE, bool ISTRANS = false,
          TPosition SRCPOS = TPosition::GM, CubeFormat SCALE_FORMAT = FORMAT, bool SCALE_ISTRANS = ISTRANS,
          TPosition SCALE_SRCPOS = SRCPOS>
struct MatmulTypeWithScale : MatmulType<POSITION, FORMAT, TYPE, ISTRANS, LayoutMode::NONE, false, SRCPOS> {
    static constexpr TPosition scalePosition = SCALE_POSITION, srcScalePos = SCALE_SRCPOS;
    static constexpr CubeFormat scaleFormat = SCALE_FORMAT;
    static constexpr bool isScaleTrans = SCALE_ISTRANS;
};

template <class T>
struct GetMmDstType {
    using Type = ascbuild::matmul::SumOf<T>;
};

template <ascbuild::matmul::CopyOut DataCopyOut = nullptr, ascbuild::matmul::CopyIn CopyA1 = nullptr,
          ascbuild::matmul::CopyIn CopyB1 = nullptr>
struct MatmulCallBackFunc {
    static constexpr ascbuild::matmul::CopyOut DataCopyOutPtr = ascbuild::matmul::called<DataCopyOut>(DataCopyOut);
    static constexpr ascbuild::matmul::CopyIn CopyA1Ptr = ascbuild::matmul::called<CopyA1>(CopyA1),
                                              CopyB1Ptr = ascbuild::matmul::called<CopyB1>(CopyB1);
};

namespace Impl {

constexpr int32_t QUEUE_DEPTH = 1;
constexpr int32_t L1_SIZE = 512 * 1024;

}  // namespace Impl

// With the shape of a core's share, the result needs no TCubeTiling: it keeps one block of each operand in L1, or two.
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    if (config.basicM == 0 || config.basicN == 0 || config.basicK == 0) {
        return tiling;
    }
    const int32_t aBytes = config.basicM * config.basicK * ascbuild::matmul::kBits<typename A::T> / 8;
    const int32_t bBytes = config.basicN * config.basicK * ascbuild::matmul::kBits<typename B::T> / 8;
    tiling.baseM = config.basicM;
    tiling.baseN = config.basicN;
    tiling.baseK = config.basicK;
    tiling.dbL0A = 2 * aBytes <= TOTAL_L0A_SIZE ? 2 : 1;
    tiling.dbL0B = 2 * bBytes <= TOTAL_L0B_SIZE ? 2 : 1;
    tiling.isBias = config.enableSetBias;
    if (config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0) {
        return tiling;
    }
    tiling.M = tiling.singleCoreM = config.singleCoreM;
    tiling.N = tiling.singleCoreN = config.singleCoreN;
    tiling.Ka = tiling.Kb = tiling.singleCoreK = config.singleCoreK;
    tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.dbL0C = 1;
    tiling.depthA1 = tiling.depthB1 = 2 * (aBytes + bBytes) < l1Size ? 2 : 1;
    tiling.iterateOrder = tiling.shareMode = tiling.shareUbSize = tiling.transLength = 0;
    tiling.shareL1Size = tiling.depthA1 * (aBytes + bBytes);
    tiling.shareL0CSize = config.basicM * config.basicN * sizeof(float);
    return tiling;
}

}  // namespace AscendC
