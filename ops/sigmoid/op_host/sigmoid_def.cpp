// The definition of Sigmoid: y = 1 / (1 + e^-x).
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

// Each position in these lists is one supported combination of dtypes.
static const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16};
static const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};

class Sigmoid : public OpDef {
public:
    explicit Sigmoid(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);

        OpAICoreConfig config;
        config.DynamicCompileStaticFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
        config.ExtendCfgInfo("opFile.value", "sigmoid_apt");
        this->AICore().AddConfig("ascend950", config);
    }
};

OP_ADD(Sigmoid);

}  // namespace ops
