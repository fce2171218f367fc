// The definition of ReduceNansum: the sum of x over `axes`, with NaN counted as 0.
#include <vector>

#include "register/op_def_registry.h"

namespace ops {

// Each position in these lists is one supported combination of dtypes.
static const std::vector<ge::DataType> dtypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16,
                                                 ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
static const std::vector<ge::DataType> axesDtypes = {ge::DT_INT32, ge::DT_INT32, ge::DT_INT32,
                                                     ge::DT_INT64, ge::DT_INT64, ge::DT_INT64};
static const std::vector<ge::Format> formats = {ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND,
                                                ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND};

class ReduceNansum : public OpDef {
public:
    explicit ReduceNansum(const char* name) : OpDef(name) {
        this->Input("x").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
        // ValueDepend: shape inference and tiling read the values of this input, and not only its shape.
        this->Input("axes")
            .ParamType(REQUIRED)
            .ValueDepend(OPTIONAL)
            .DataType(axesDtypes)
            .Format(formats)
            .UnknownShapeFormat(formats);
        this->Output("y").ParamType(REQUIRED).DataType(dtypes).Format(formats).UnknownShapeFormat(formats);
        this->Attr("keep_dims").AttrType(OPTIONAL).Bool(false);
        // What an empty list of axes means: none of them, or else all.
        this->Attr("noop_with_empty_axes").AttrType(OPTIONAL).Bool(true);

        OpAICoreConfig config;
        config.DynamicCompileStaticFlag(true).DynamicRankSupportFlag(true).DynamicShapeSupportFlag(true);
        config.ExtendCfgInfo("opFile.value", "reduce_nansum_apt");
        this->AICore().AddConfig("ascend950", config);
    }
};

OP_ADD(ReduceNansum);

}  // namespace ops
