// The computation of ZerosLike as a DAG: a type that both the kernel and host tiling read.
#ifndef ZEROS_LIKE_DAG_H
#define ZEROS_LIKE_DAG_H

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "atvoss/util/dag.h"
#include "atvoss/util/placeholder.h"
#include "atvoss/util/vec.h"

namespace zeros_like_op {

using namespace Ops::Base;

// Zero has no bit set in any dtype, so the signed integer of the same width can stand for each of them.
template <size_t bytes>
using Word =
    std::conditional_t<bytes == 1, int8_t,
                       std::conditional_t<bytes == 2, int16_t, std::conditional_t<bytes == 4, int32_t, int64_t>>>;

// Each Bind is a node: what to do, then what to do it to. There is no CopyIn, since x only lends its shape.
template <size_t bytes>
struct Dag {
    using T = Word<bytes>;
    using Zero = MAKE_CONST(T, 0);
    using Zeros = Bind<Vec::Duplicate<T>, Zero>;
    using Store = Bind<Vec::CopyOut<T>, Placeholder::Out0<T>, Zeros>;
    using OpDag = DAGSch<Elems<Store>>;
};

}  // namespace zeros_like_op

#endif  // ZEROS_LIKE_DAG_H
