// What an operator's definition and registration macros record.
#include <cstring>

#include <ascbuild/host/op_def.h>

namespace ascbuild::host {

Implementation& ImplementationOf(const std::string& type) {
    static std::map<std::string, Implementation> implementations;
    return implementations[type];
}

DefinitionFactory& DefinitionOf(const std::string& type) {
    static std::map<std::string, DefinitionFactory> factories;
    return factories[type];
}

}  // namespace ascbuild::host

namespace gert {

OpImplRegisterV2::OpImplRegisterV2(const char* type, const char* file)
    : implementation_(&ascbuild::host::ImplementationOf(type)), file_(file) {}

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeKernelFunc function) {
    implementation_->inferShape = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::AddPrivateAttr(const void* value) {
    implementation_->privateAttrs.push_back(value);
    return *this;
}

template <class T>
static const ContinuousVector* KeptList(const std::vector<T>& values) {
    return new ContinuousVector((new std::vector<T>(values))->data(), values.size());
}

OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*) { return AddPrivateAttr(nullptr); }
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, bool value) { return AddPrivateAttr(new bool(value)); }
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, int64_t value) {
    return AddPrivateAttr(new int64_t(value));
}
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, float value) { return AddPrivateAttr(new float(value)); }
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, const char* value) {
    return AddPrivateAttr((new std::string(value))->c_str());
}
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, const std::vector<int64_t>& values) {
    return AddPrivateAttr(KeptList(values));
}
OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char*, const std::vector<float>& values) {
    return AddPrivateAttr(KeptList(values));
}

OpImplRegisterV2& OpImplRegisterV2::InferShapeRange(InferShapeRangeKernelFunc function) {
    implementation_->inferShapeRange = function;
    return *this;
}

OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingKernelFunc function, size_t) {
    if (implementation_->tiling && implementation_->tiling != function &&
        std::strcmp(implementation_->tilingFile, file_) != 0) {
        implementation_->rivalTilingFile = implementation_->tilingFile;
    }
    implementation_->tiling = function;
    implementation_->tilingFile = file_;
    return *this;
}

}  // namespace gert

namespace ops {

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
    if (what == FollowType::ALL || what == FollowType::SHAPE) {
        shapeSource_ = input;
    }
    return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplKernelRegistry::TilingKernelFunc function) {
    implementation_->tiling = function;
    return *this;
}

OpDef::OpDef(const char* type) : implementation_(&ascbuild::host::ImplementationOf(type)), aiCore_(*implementation_) {}
OpDef::~OpDef() = default;
OpParamDef& OpDef::Input(const char* name) { return inputs_[name]; }
OpParamDef& OpDef::Output(const char* name) { return outputs_[name]; }

OpDef& OpDef::SetInferShape(gert::OpImplKernelRegistry::InferShapeKernelFunc function) {
    implementation_->inferShape = function;
    return *this;
}

OpDef& OpDef::SetInferShapeRange(gert::OpImplKernelRegistry::InferShapeRangeKernelFunc function) {
    implementation_->inferShapeRange = function;
    return *this;
}

}  // namespace ops
