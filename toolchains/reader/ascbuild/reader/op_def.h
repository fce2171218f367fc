// The operator definition API. No method has a body: ascbuild/source/definitions.py records the calls.
// ASCBUILD_DATA_TYPES and ASCBUILD_FORMATS come from ascbuild/operators/enumerators.py.
#pragma once

#include <ascbuild/reader/std/map.h>

// As in common/markers.h, which a definition does not see.
#define ASCBUILD_KNOWN(name) __attribute__((annotate("known " #name)))
// Any vector is copied as a log must be, and every definition instantiates this one anyway.
#define ASCBUILD_LOG ASCBUILD_KNOWN(log) std::vector<ge::DataType> ascbuild_log;

namespace ge {
enum DataType { ASCBUILD_DATA_TYPES };
enum Format { ASCBUILD_FORMATS };
using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
class AscendString;
class Operator;
}  // namespace ge

namespace gert {
class InferDataTypeContext;
class InferShapeContext;
class InferShapeRangeContext;
class TilingContext;
class TilingParseContext;
}  // namespace gert

namespace ops {
enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class FormatCheckOption { DEFAULT, STRICT };
enum class HcclServerType { AICPU, AICORE, CCU };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ASCBUILD_KNOWN(any_number) Number {
    Number() = default;
    template <class T>
    Number(T);
};

struct ScalarVar {
    ScalarType type;
    Number value;
};

// A host function, whatever its signature.
struct ASCBUILD_KNOWN(callback) Callback {
    template <class Function>
    Callback(Function);
};

struct OpParamDef {
    ASCBUILD_LOG
    OpParamDef& ParamType(Option);
    OpParamDef& DataType(std::vector<ge::DataType>);
    OpParamDef& DataTypeList(std::vector<ge::DataType>);
    OpParamDef& DataTypeForBinQuery(std::vector<ge::DataType>);
    OpParamDef& Format(std::vector<ge::Format>);
    OpParamDef& FormatList(std::vector<ge::Format>);
    OpParamDef& FormatForBinQuery(std::vector<ge::Format>);
    OpParamDef& UnknownShapeFormat(std::vector<ge::Format>);
    OpParamDef& Follow(const char*, FollowType = FollowType::ALL);
    OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL);
    OpParamDef& OutputShapeDependOnCompute();
    OpParamDef& AutoContiguous();
    OpParamDef& IgnoreContiguous();
    OpParamDef& Scalar();
    OpParamDef& ScalarList();
    OpParamDef& To(ge::DataType);
    OpParamDef& To(const char*);
    OpParamDef& InitValue(uint64_t);
    OpParamDef& InitValue(const ScalarVar&);
    OpParamDef& InitValue(const std::vector<ScalarVar>&);
    OpParamDef& Version(uint32_t);
    OpParamDef& Comment(const char*);
};

struct OpAttrDef {
    ASCBUILD_LOG
    OpAttrDef& AttrType(Option);
    OpAttrDef &Bool(), &Bool(bool);
    OpAttrDef &Int(), &Int(int64_t);
    OpAttrDef &Float(), &Float(float);
    OpAttrDef &String(), &String(const char*);
    OpAttrDef &ListBool(), &ListBool(std::vector<bool>);
    OpAttrDef &ListInt(), &ListInt(std::vector<int64_t>);
    OpAttrDef &ListFloat(), &ListFloat(std::vector<float>);
    OpAttrDef &ListListInt(), &ListListInt(std::vector<std::vector<int64_t>>);
    OpAttrDef& Version(uint32_t);
    OpAttrDef& Comment(const char*);
};

struct OpAICoreConfig {
    ASCBUILD_LOG
    OpAICoreConfig() {}
    OpAICoreConfig(const char* soc) : has_defaults(true) {}
    bool has_defaults = false;
    OpParamDef& Input(const char*);
    OpParamDef& Output(const char*);
    OpAICoreConfig& DynamicCompileStaticFlag(bool);
    OpAICoreConfig& DynamicFormatFlag(bool);
    OpAICoreConfig& DynamicRankSupportFlag(bool);
    OpAICoreConfig& DynamicShapeSupportFlag(bool);
    OpAICoreConfig& NeedCheckSupportFlag(bool);
    OpAICoreConfig& PrecisionReduceFlag(bool);
    OpAICoreConfig& ExtendCfgInfo(const char*, const char*);
};

struct OpAICoreDef {
    ASCBUILD_LOG
    OpAICoreDef& AddConfig(const char*);
    OpAICoreDef& AddConfig(const char*, OpAICoreConfig&);
    OpAICoreDef& SetTiling(Callback);
    OpAICoreDef& SetCheckSupport(Callback);
    OpAICoreDef& SetOpSelectFormat(Callback);
    OpAICoreDef& SetOpSupportInfo(Callback);
    OpAICoreDef& SetOpSpecInfo(Callback);
    OpAICoreDef& SetParamGeneralize(Callback);
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool);
};

struct OpAICPUDef {
    ASCBUILD_LOG
    OpAICPUDef& Engine(const char*);
    OpAICPUDef& ComputeCost(const char*);
    OpAICPUDef& OpKernelLib(const char*);
    OpAICPUDef& KernelSo(const char*);
    OpAICPUDef& FunctionName(const char*);
    OpAICPUDef& FlagPartial(bool);
    OpAICPUDef& FlagAsync(bool);
    OpAICPUDef& UserDefined(bool);
    OpAICPUDef& ExtendCfgInfo(const char*, const char*);
};

struct OpMC2Def {
    ASCBUILD_LOG
    OpMC2Def& HcclGroup(const char*);
    OpMC2Def& HcclGroup(std::vector<const char*>);
    OpMC2Def& HcclServerType(enum HcclServerType, const char* soc = nullptr);
};

struct OpDef {
    ASCBUILD_LOG
    explicit OpDef(const char* type) {}
    OpParamDef& Input(const char*);
    OpParamDef& Output(const char*);
    OpAttrDef& Attr(const char*);
    OpAICoreDef& AICore();
    OpAICPUDef& AICPU();
    OpAICPUDef& HostCPU();
    OpMC2Def& MC2();
    OpDef& SetInferShape(Callback);
    OpDef& SetInferShapeRange(Callback);
    OpDef& SetInferDataType(Callback);
    OpDef& FormatMatchMode(FormatCheckOption);
    OpDef& EnableFallBack();
    OpDef& Comment(CommentSection, const char*);
};
}  // namespace ops

#define OP_ADD(type, ...) static type ascbuild_operator_##type(#type)

// A file may also register tiling and shape inference. Left undefined, these would read as broken declarations of the
// operator's own class. What follows them does not matter here, and neither do its errors.
#define ASCBUILD_JOIN(prefix, line) prefix##line
#define ASCBUILD_REGISTRATION(line) static auto ASCBUILD_JOIN(ascbuild_registration_, line) = ::ops::Callback(0)
#define IMPL_OP(type) ASCBUILD_REGISTRATION(__LINE__)
#define IMPL_OP_INFERSHAPE IMPL_OP
#define IMPL_OP_OPTILING IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP
