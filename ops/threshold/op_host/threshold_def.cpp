// The definition of Threshold: y is 1 where x > threshold, and 0 elsewhere.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

// Each position in these lists is one supported combination of dtypes.
static const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
static const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND};

class Threshold : public OpDef {
public:
    explicit Threshold(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
        this->Attr("threshold").AttrType(OPTIONAL).Float(0.0f);

        OpAICoreConfig config;
        config.DynamicCompileStaticFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
        config.ExtendCfgInfo("opFile.value", "threshold_apt");
        this->AICore().AddConfig("ascend950", config);
    }
};

OP_ADD(Threshold);

}  // namespace ops
