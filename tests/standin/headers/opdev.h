// The stand-in's opdev/ and aclnn_kernels/: enough for a hand-written aclnn function that launches a kernel.
#pragma once

#pragma GCC visibility push(default)
#include <ascbuild/host/prelude.h>

#include "acl_meta.h"

#define ACLNN_SUCCESS 0
#define ACLNN_ERR_PARAM_NULLPTR 161001
#define ACLNN_ERR_PARAM_INVALID 161002
#define ACLNN_ERR_INNER_INFERSHAPE_ERROR 561001
#define ACLNN_ERR_INNER_TILING_ERROR 561002
#define ACLNN_ERR_INNER_FIND_KERNEL_ERROR 561003
#define ACLNN_ERR_INNER_CREATE_EXECUTOR 561101
#define ACLNN_ERR_INNER_NULLPTR 561103

namespace op {
using DataType = ge::DataType;
using Format = ge::Format;
using Shape = gert::Shape;
}  // namespace op

struct aclTensor {
    const op::Shape& GetViewShape() const { return shape; }
    op::DataType GetDataType() const { return dtype; }
    op::Format GetViewFormat() const { return format; }
    op::Format GetStorageFormat() const { return format; }
    bool IsEmpty() const { return shape.GetShapeSize() == 0; }

    op::Shape shape;
    op::DataType dtype;
    op::Format format = ge::FORMAT_ND;
    // Empty for a contiguous tensor.
    std::vector<int64_t> strides;
    // Its first element is at one of these three.
    char* address = nullptr;
    int64_t workspaceOffset = -1;
    std::shared_ptr<std::string> hostBytes;
};

struct aclScalar {
    op::DataType GetDataType() const { return value.dtype; }
    float ToFloat() const;

    aclTensor value;
};

struct aclIntArray : aclTensor {};
struct aclFloatArray : aclTensor {};
struct aclBoolArray : aclTensor {};
struct aclTensorList : std::vector<const aclTensor*> {};
struct aclScalarList : std::vector<const aclScalar*> {};

struct aclOpExecutor {
    aclTensor* AllocTensor(const op::Shape& shape, op::DataType dtype, op::Format format = ge::FORMAT_ND);
    uint64_t GetWorkspaceSize() const { return workspaceBytes; }
    // The offset of that many more bytes of the workspace.
    int64_t reserve(uint64_t bytes);

    std::vector<std::function<void(char* workspace, aclrtStream)>> steps;
    uint64_t workspaceBytes = 0;
    bool isRepeatable = false;
};

class UniqueExecutor {
public:
    aclOpExecutor* get() const { return executor_; }
    aclOpExecutor* operator->() const { return executor_; }
    void ReleaseTo(aclOpExecutor** executor);

private:
    aclOpExecutor* executor_ = new aclOpExecutor;
};

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream);

// libopapi.so has these, as in CANN.
namespace l0op {
const aclTensor* Contiguous(const aclTensor* x, aclOpExecutor* executor);
const aclTensor* ViewCopy(const aclTensor* x, const aclTensor* y, aclOpExecutor* executor);
}  // namespace l0op

namespace standin {

// The tensors of one input or output.
struct Port : std::vector<const aclTensor*> {
    Port() = default;
    Port(const aclTensor* tensor) : vector(tensor != nullptr, tensor) {}
    Port(const aclTensorList* list) : vector(*list), isList(true) {}

    bool isList = false;
};

// As tiling reads it.
struct Attribute {
    Attribute(bool value) : address(new bool(value)) {}
    Attribute(int32_t value) : address(new int64_t(value)) {}
    Attribute(int64_t value) : address(new int64_t(value)) {}
    Attribute(double value) : address(new float(value)) {}
    Attribute(const char* text) : address(strdup(text)) {}
    Attribute(const aclTensor* array);

    const void* address;
};

aclnnStatus addKernel(const char* type, aclOpExecutor* executor, std::vector<Port> inputs, std::vector<Port> outputs,
                      std::vector<Attribute> attrs = {});
const aclTensor* contiguous(const aclTensor* tensor, aclOpExecutor* executor);
const aclTensor* addCopy(const aclTensor* source, const aclTensor* destination, aclOpExecutor* executor);
__attribute__((format(printf, 2, 3))) int fail(int code, const char* format, ...);

}  // namespace standin
#pragma GCC visibility pop

#define ACLNN_API __attribute__((visibility("default")))
#define CREATE_EXECUTOR() UniqueExecutor()
#define OP_TYPE_REGISTER(Type) static const char* const standinTypeOf##Type = #Type
#define OP_INPUT(...) std::vector<::standin::Port>({__VA_ARGS__})
#define OP_OUTPUT(...) std::vector<::standin::Port>({__VA_ARGS__})
#define OP_ATTR(...) std::vector<::standin::Attribute>({__VA_ARGS__})
#define ADD_TO_LAUNCHER_LIST_AICORE(Type, ...) ::standin::addKernel(standinTypeOf##Type, executor, __VA_ARGS__)
#define OP_LOGE(code, ...) ::standin::fail(code, __VA_ARGS__)
#define CHECK_RET(condition, result) \
    if (!(condition))                \
    return result
// Profiling records.
#define L0_DFX(...)
#define L2_DFX_PHASE_1(...)
#define L2_DFX_PHASE_2(...)
