// Shape inference: each reduced axis disappears from y, or with keep_dims has length 1.
#include "log/log.h"
#include "op_host/infershape_reduce_util.h"
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferReduceNansumShape(gert::InferShapeContext* context) {
    const gert::Shape* x = context->GetInputShape(0);
    const gert::Tensor* axes = context->GetInputTensor(1);
    OP_CHECK_NULL_WITH_CONTEXT(context, axes);
    gert::Shape* y = context->GetOutputShape(0);
    // Attributes are numbered in the order of the definition.
    const bool keepDims = *context->GetAttrs()->GetAttrPointer<bool>(0);
    const bool noopWithEmptyAxes = *context->GetAttrs()->GetAttrPointer<bool>(1);

    const int32_t axisCount = axes->GetShapeSize();
    if (axisCount > 0) {
        return axes->GetDataType() == ge::DT_INT32 ? Ops::Base::ReduceDims<int32_t>(x, axes, axisCount, keepDims, y)
                                                   : Ops::Base::ReduceDims<int64_t>(x, axes, axisCount, keepDims, y);
    }
    *y = *x;
    if (!noopWithEmptyAxes) {
        y->SetDimNum(keepDims ? x->GetDimNum() : 0);
        for (size_t axis = 0; axis < y->GetDimNum(); ++axis) {
            y->SetDim(axis, 1);
        }
    }
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(ReduceNansum).InferShape(InferReduceNansumShape).InputsDataDependency({1});

}  // namespace ops
