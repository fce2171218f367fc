// The computation of ReduceNansum as a DAG. Nodes before the reduction see tiles of x; those after it, tiles of y.
#ifndef REDUCE_NANSUM_DAG_H
#define REDUCE_NANSUM_DAG_H

#include "atvoss/reduce/reduce_operator.h"
#include "atvoss/util/dag.h"
#include "atvoss/util/placeholder.h"
#include "atvoss/util/vec.h"

namespace reduce_nansum_op {

using namespace Ops::Base;

// Nodes take their RoundMode, CMPMODE and SELMODE as numbers, because host tiling has no such enums.
constexpr int kCastNone = 0;
constexpr int kCastToNearest = 1;
constexpr int kEqual = 2;
constexpr int kTensorOrScalar = 1;

// The sum is taken in float32 whatever T is. For float32 itself, atvoss drops both casts.
template <typename T>
struct Dag {
    using X = Bind<Vec::CopyIn<T>, Placeholder::In0<T>>;
    using Wide = Bind<Vec::Cast<float, T, kCastNone>, X>;

    // Only NaN differs from itself. Compare gives one bit per element, which Select reads.
    using IsNumber = Bind<Vec::Compare<uint8_t, float, kEqual>, Wide, Wide>;
    using Zero = MAKE_CONST(float, 0);
    using Terms = Bind<Vec::Select<uint8_t, float, kTensorOrScalar>, IsNumber, Wide, Zero>;

    using Sum = Bind<Vec::ReduceSumOp<float>, Terms>;
    using Y = Bind<Vec::Cast<T, float, kCastToNearest>, Sum>;
    using Store = Bind<Vec::CopyOut<T>, Placeholder::Out0<T>, Y>;

    // ReduceSch needs a memory level above 0, which keeps the buffers of copies apart from the others.
    using OpDag = DAGSch<Elems<Store>, void, MemOptCfg<MemLevel::LEVEL_2>>;
};

}  // namespace reduce_nansum_op

#endif  // REDUCE_NANSUM_DAG_H
