// Sinh on ascend950: a DAG that widens to float32, calls the shared compute code, and narrows again.
#ifndef SINH_DAG_H
#define SINH_DAG_H

#include "atvoss/util/dag.h"
#include "atvoss/util/placeholder.h"
#include "atvoss/util/vec.h"

// Host tiling includes this file too, for the DAG's type. It has no vector calls, so it must not see them.
#ifdef __CCE_AICORE__
#include "../sinh_compute.h"
#endif

namespace sinh_op {

using namespace Ops::Base;

// The UB that tiling leaves free for the functor's scratch buffer.
constexpr int64_t kScratchBytes = 12 * 1024;
// Vec::Cast takes its RoundMode as a number.
constexpr int kCastNone = 0;
constexpr int kCastToNearest = 1;

// A functor's base class gives its result and operand types. The scheduler constructs it once per tile.
struct SinhOfTile : public Vec::ElemwiseUnaryOP<float, float> {
    __aicore__ inline SinhOfTile(LocalTensor<float>& y, LocalTensor<float>& x, uint32_t count) {
#ifdef __CCE_AICORE__
        // All the UB that the scheduler has not taken.
        LocalTensor<float> scratch;
        AscendC::PopStackBuffer<float, AscendC::TPosition::LCM>(scratch);
        SinhOfFloats(y, x, scratch, count);
#endif
    }
};

// For float32, atvoss drops both casts.
template <typename T>
struct Dag {
    using X = Bind<Vec::CopyIn<T>, Placeholder::In0<T>>;
    using Wide = Bind<Vec::Cast<float, T, kCastNone>, X>;
    using Result = Bind<SinhOfTile, Wide>;
    using Y = Bind<Vec::Cast<T, float, kCastToNearest>, Result>;
    using Store = Bind<Vec::CopyOut<T>, Placeholder::Out0<T>, Y>;
    using OpDag = DAGSch<Elems<Store>>;
};

}  // namespace sinh_op

#endif  // SINH_DAG_H
