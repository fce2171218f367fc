// IMPL_OP and its relatives: the functions that implement each operator type.
#pragma once

#include <initializer_list>

#include <ascbuild/host/context.h>

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

struct OpImplKernelRegistry {
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
};

}  // namespace gert

namespace ascbuild::host {

struct Implementation : gert::OpImplKernelRegistry {
    InferShapeKernelFunc inferShape = nullptr;
    InferShapeRangeKernelFunc inferShapeRange = nullptr;
    TilingKernelFunc tiling = nullptr;
    TilingParseFunc tilingParse = nullptr;
    void* (*createCompileInfo)() = nullptr;
    // The defaults of attributes that follow the definition's.
    std::vector<const void*> privateAttrs;
    // The file that registered tiling, and another one if that did so too.
    const char* tilingFile = nullptr;
    const char* rivalTilingFile = nullptr;
};

Implementation& ImplementationOf(const std::string& type);

}  // namespace ascbuild::host

namespace gert {

class OpImplRegisterV2 : public OpImplKernelRegistry {
public:
    explicit OpImplRegisterV2(const char* type, const char* file = __builtin_FILE());
    OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc function);
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t maxDataSize = 2048);

    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function) {
        implementation_->tilingParse = function;
        implementation_->createCompileInfo = []() -> void* { return new CompileInfo(); };
        return *this;
    }

    OpImplRegisterV2& PrivateAttr(const char* name);
    OpImplRegisterV2& PrivateAttr(const char* name, bool value);
    OpImplRegisterV2& PrivateAttr(const char* name, int64_t value);
    OpImplRegisterV2& PrivateAttr(const char* name, float value);
    OpImplRegisterV2& PrivateAttr(const char* name, const char* value);
    OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<int64_t>& values);
    OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<float>& values);

    // The request already settles these: it names the output dtypes, and carries the values that host code reads.
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc) { return *this; }
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() { return *this; }
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t>,
                                                 std::initializer_list<TilingPlacement> = {}) {
        return *this;
    }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    // Graph mode picks a binary with this; here the variant is already chosen.
    OpImplRegisterV2& GenSimplifiedKey(ge::graphStatus (*)(TilingContext*, char*)) { return *this; }

private:
    OpImplRegisterV2& AddPrivateAttr(const void* value);

    ascbuild::host::Implementation* implementation_;
    const char* file_;
};

}  // namespace gert

#define ASCBUILD_HOST_JOIN_EXPANDED(a, b) a##b
#define ASCBUILD_HOST_JOIN(a, b) ASCBUILD_HOST_JOIN_EXPANDED(a, b)
#define IMPL_OP(type)                                                                                          \
    [[maybe_unused]] static ::gert::OpImplRegisterV2 ASCBUILD_HOST_JOIN(ascbuildImplementation, __COUNTER__) = \
        ::gert::OpImplRegisterV2(#type, __FILE__)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
// Tiling that may sink to the device's own CPU runs on the host here.
#define DEVICE_IMPL_OP_OPTILING(type) IMPL_OP(type)
