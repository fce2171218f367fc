// The definition of ZerosLike: y is all zeros, with the shape and dtype of x.
// config/ascend950/zeros_like_binary.json maps these dtypes to four compiled kernels, one per element width.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

// Each position in these lists is one supported combination of dtypes.
static const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16,  ge::DT_BOOL,
                                                 ge::DT_INT8,  ge::DT_UINT8,   ge::DT_INT16, ge::DT_UINT16,
                                                 ge::DT_INT32, ge::DT_UINT32,  ge::DT_INT64, ge::DT_UINT64};
static const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND,
                                                ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND,
                                                ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND};

class ZerosLike : public OpDef {
public:
    explicit ZerosLike(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);

        OpAICoreConfig config;
        config.DynamicCompileStaticFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
        config.ExtendCfgInfo("opFile.value", "zeros_like_apt");
        this->AICore().AddConfig("ascend950", config);
    }
};

OP_ADD(ZerosLike);

}  // namespace ops
