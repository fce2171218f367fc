// The definition of Sinh: y = sinh(x). Each SoC has an entry file of its own in op_kernel.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

// Each position in these lists is one supported combination of dtypes.
static const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16};
static const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND};

class Sinh : public OpDef {
public:
    explicit Sinh(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);

        OpAICoreConfig queueKernel;
        queueKernel.DynamicCompileStaticFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
        queueKernel.ExtendCfgInfo("opFile.value", "sinh");
        this->AICore().AddConfig("ascend910b", queueKernel);

        OpAICoreConfig dagKernel;
        dagKernel.DynamicCompileStaticFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
        dagKernel.ExtendCfgInfo("opFile.value", "sinh_apt");
        this->AICore().AddConfig("ascend950", dagKernel);
    }
};

OP_ADD(Sinh);

}  // namespace ops
