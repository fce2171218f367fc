// OpDef and OP_ADD.
//
// Discovery reads the signature, dtypes and SoCs from the source, and the request brings them here. Running a
// definition adds only what the source cannot give: its functions, and which shapes follow an input. The other setters
// just chain.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <ascbuild/host/graph.h>
#include <ascbuild/host/registry.h>

namespace optiling {

// Support checks are for graph compilation, and never run here.
using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);

struct OpCheckFuncHelper {
    OpCheckFuncHelper(const char* /*check*/, const char* /*type*/, OP_CHECK_FUNC) {}
};

}  // namespace optiling

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

namespace ops {

enum Option { IGNORE = 0, OPTIONAL = 1, REQUIRED = 2, DYNAMIC = 3, VIRTUAL = 4 };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE, INVALID_TYPE };
enum class DependScope : uint32_t { ALL, TILING, INVALID_SCOPE };
enum class FormatCheckOption : uint32_t { DEFAULT, STRICT, MAX };
enum class ScalarType : uint32_t {
    UINT64,
    INT64,
    UINT32,
    INT32,
    UINT16,
    INT16,
    UINT8,
    INT8,
    FLOAT32,
    FLOAT16,
    INVALID_DTYPE
};

struct ScalarVar {
    template <typename T>
    ScalarVar(ScalarType, T) {}
};

class OpParamDef {
public:
    OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
    const std::string& ShapeSource() const { return shapeSource_; }

    OpParamDef& ParamType(Option) { return *this; }
    OpParamDef& DataType(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& DataTypeList(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>&) { return *this; }
    OpParamDef& Format(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatList(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& FormatForBinQuery(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>&) { return *this; }
    OpParamDef& ValueDepend(Option, DependScope = DependScope::ALL) { return *this; }
    OpParamDef& AutoContiguous() { return *this; }
    OpParamDef& IgnoreContiguous() { return *this; }
    OpParamDef& Scalar() { return *this; }
    OpParamDef& ScalarList() { return *this; }
    OpParamDef& To(ge::DataType) { return *this; }
    OpParamDef& To(const char*) { return *this; }
    OpParamDef& Version(uint32_t) { return *this; }
    OpParamDef& InitValue(uint64_t) { return *this; }
    OpParamDef& InitValue(const ScalarVar&) { return *this; }
    OpParamDef& InitValue(const std::vector<ScalarVar>&) { return *this; }
    OpParamDef& OutputShapeDependOnCompute() { return *this; }
    OpParamDef& Comment(const char*) { return *this; }

private:
    std::string shapeSource_;
};

class OpAttrDef {
public:
    OpAttrDef& AttrType(Option) { return *this; }
    OpAttrDef& Bool(bool = false) { return *this; }
    OpAttrDef& Int(int64_t = 0) { return *this; }
    OpAttrDef& Float(float = 0) { return *this; }
    OpAttrDef& String(const char* = "") { return *this; }
    OpAttrDef& ListBool(const std::vector<bool>& = {}) { return *this; }
    OpAttrDef& ListInt(const std::vector<int64_t>& = {}) { return *this; }
    OpAttrDef& ListFloat(const std::vector<float>& = {}) { return *this; }
    OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& = {}) { return *this; }
    OpAttrDef& Version(uint32_t) { return *this; }
    OpAttrDef& Comment(const char*) { return *this; }
};

class OpAICoreConfig {
public:
    OpAICoreConfig() = default;
    explicit OpAICoreConfig(const char*) {}
    OpParamDef& Input(const char*) { return parameter_; }
    OpParamDef& Output(const char*) { return parameter_; }
    OpAICoreConfig& DynamicCompileStaticFlag(bool) { return *this; }
    OpAICoreConfig& DynamicFormatFlag(bool) { return *this; }
    OpAICoreConfig& DynamicRankSupportFlag(bool) { return *this; }
    OpAICoreConfig& DynamicShapeSupportFlag(bool) { return *this; }
    OpAICoreConfig& NeedCheckSupportFlag(bool) { return *this; }
    OpAICoreConfig& PrecisionReduceFlag(bool) { return *this; }
    OpAICoreConfig& ExtendCfgInfo(const char*, const char*) { return *this; }

private:
    OpParamDef parameter_;
};

class OpAICoreDef {
public:
    explicit OpAICoreDef(ascbuild::host::Implementation& implementation) : implementation_(&implementation) {}
    OpAICoreDef& SetTiling(gert::OpImplKernelRegistry::TilingKernelFunc function);
    OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC check) {
        checkSupport_ = check;
        return *this;
    }
    optiling::OP_CHECK_FUNC GetCheckSupport() const { return checkSupport_; }
    OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC) { return *this; }
    OpAICoreDef& AddConfig(const char*) { return *this; }
    OpAICoreDef& AddConfig(const char*, const OpAICoreConfig&) { return *this; }

private:
    ascbuild::host::Implementation* implementation_;
    optiling::OP_CHECK_FUNC checkSupport_ = nullptr;
};

class OpDef {
public:
    explicit OpDef(const char* type);
    virtual ~OpDef();
    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAttrDef& Attr(const char*) { return attribute_; }
    OpAICoreDef& AICore() { return aiCore_; }
    OpDef& SetInferShape(gert::OpImplKernelRegistry::InferShapeKernelFunc function);
    OpDef& SetInferShapeRange(gert::OpImplKernelRegistry::InferShapeRangeKernelFunc function);
    OpDef& SetInferDataType(gert::OpImplKernelRegistry::InferDataTypeKernelFunc) { return *this; }
    OpDef& FormatMatchMode(FormatCheckOption) { return *this; }
    OpDef& EnableFallBack() { return *this; }

private:
    ascbuild::host::Implementation* implementation_;
    std::map<std::string, OpParamDef> inputs_;
    std::map<std::string, OpParamDef> outputs_;
    OpAttrDef attribute_;
    OpAICoreDef aiCore_;
};

}  // namespace ops

namespace ascbuild::host {

using DefinitionFactory = ops::OpDef* (*)(const char* type);
// Null until OP_ADD names the type.
DefinitionFactory& DefinitionOf(const std::string& type);

}  // namespace ascbuild::host

#define OP_ADD(type, ...)                                         \
    [[maybe_unused]] static const auto ascbuildDefinition##type = \
        ::ascbuild::host::DefinitionOf(#type) = [](const char* name) -> ::ops::OpDef* { return new type(name); }
