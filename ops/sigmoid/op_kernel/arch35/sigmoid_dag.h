// The computation of Sigmoid: a DAG whose one working node is a functor written for vector registers.
#ifndef SIGMOID_DAG_H
#define SIGMOID_DAG_H

#include "atvoss/util/dag.h"
#include "atvoss/util/placeholder.h"
#include "atvoss/util/vec.h"

namespace sigmoid_op {

using namespace Ops::Base;

// Host tiling includes this file too, for the DAG's type. It has no registers, so it must not see their code.
#ifdef __CCE_AICORE__
namespace Reg = AscendC::Reg;

constexpr uint32_t kLanes = AscendC::VECTOR_REG_WIDTH / sizeof(float);

// RegLayout::ZERO: each float16 sits in the low half of a 32-bit lane.
constexpr Reg::CastTrait kWiden = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                   AscendC::RoundMode::UNKNOWN};
constexpr Reg::CastTrait kNarrow = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                    AscendC::RoundMode::CAST_RINT};

// float16 is unpacked as it is loaded, one value to a lane, and then widened in place.
template <typename T>
__simd_callee__ inline void LoadAsFloat(Reg::RegTensor<float>& values, __ubuf__ T* address, Reg::MaskReg& active) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::LoadAlign(values, address);
    } else {
        Reg::RegTensor<T> unpacked;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(unpacked, address);
        Reg::Cast<float, T, kWiden>(values, unpacked, active);
    }
}

// The reverse: narrowed in place, and packed as it is stored.
template <typename T>
__simd_callee__ inline void StoreFromFloat(__ubuf__ T* address, Reg::RegTensor<float>& values, Reg::MaskReg& active) {
    if constexpr (sizeof(T) == sizeof(float)) {
        Reg::StoreAlign(address, values, active);
    } else {
        Reg::RegTensor<T> unpacked;
        Reg::Cast<T, float, kNarrow>(unpacked, values, active);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(address, unpacked, active);
    }
}

// Nothing returns to memory between the load and the store, which is the gain over a chain of built-in nodes.
template <typename T>
__simd_vf__ inline void SigmoidInRegisters(__ubuf__ T* y, __ubuf__ T* x, uint32_t remaining, uint16_t steps) {
    Reg::RegTensor<float> one, value, denominator;
    Reg::Duplicate(one, 1.0f);
    for (uint16_t step = 0; step < steps; ++step) {
        // Switches on a lane for each remaining element, and takes that many off `remaining`.
        Reg::MaskReg active = Reg::UpdateMask<float>(remaining);
        LoadAsFloat<T>(value, x + step * kLanes, active);
        Reg::Neg(value, value, active);
        // Far below zero this overflows to infinity, and the quotient is rightly 0.
        Reg::Exp(denominator, value, active);
        Reg::Add(denominator, denominator, one, active);
        Reg::Div(value, one, denominator, active);
        StoreFromFloat<T>(y + step * kLanes, value, active);
    }
}
#endif

// A functor's base class gives its result and operand types. The scheduler constructs it once per tile.
template <typename T>
struct SigmoidOfTile : public Vec::ElemwiseUnaryOP<T, T> {
    __aicore__ inline SigmoidOfTile(LocalTensor<T>& y, LocalTensor<T>& x, uint32_t count) {
#ifdef __CCE_AICORE__
        const uint16_t steps = (count + kLanes - 1) / kLanes;
        asc_vf_call<SigmoidInRegisters<T>>((__ubuf__ T*)y.GetPhyAddr(), (__ubuf__ T*)x.GetPhyAddr(), count, steps);
#endif
    }
};

template <typename T>
struct Dag {
    using X = Bind<Vec::CopyIn<T>, Placeholder::In0<T>>;
    using Y = Bind<SigmoidOfTile<T>, X>;
    using Store = Bind<Vec::CopyOut<T>, Placeholder::Out0<T>, Y>;
    using OpDag = DAGSch<Elems<Store>>;
};

}  // namespace sigmoid_op

#endif  // SIGMOID_DAG_H
