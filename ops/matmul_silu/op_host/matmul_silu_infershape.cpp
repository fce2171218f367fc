// Shape inference: [M, K] and [N, K] give [M, N].
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferMatmulSilu(gert::InferShapeContext* context) {
    const gert::Shape& x = *context->GetInputShape(0);
    const gert::Shape& w = *context->GetInputShape(1);
    if (x.GetDimNum() != 2 || w.GetDimNum() != 2 || x.GetDim(1) != w.GetDim(1)) {
        return ge::GRAPH_FAILED;
    }
    *context->GetOutputShape(0) = {x.GetDim(0), w.GetDim(0)};
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(MatmulSilu).InferShape(InferMatmulSilu);

}  // namespace ops
