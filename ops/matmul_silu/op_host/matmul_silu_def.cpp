// The definition of MatmulSilu: y = silu(x @ w.T). x is [M, K], and w is [N, K], as a linear layer keeps its weights.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

// Each position in these lists is one supported combination of dtypes.
static const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
static const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND};

class MatmulSilu : public OpDef {
public:
    explicit MatmulSilu(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
        this->Input("w").ParamType(REQUIRED).DataType(dtypes).Format(formats).AutoContiguous();
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats);

        this->AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend950");
    }
};

OP_ADD(MatmulSilu);

}  // namespace ops
