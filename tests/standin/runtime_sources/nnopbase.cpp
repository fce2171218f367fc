// libnnopbase.so: the two phases of an aclnn call, over installed packages.
#include "aclnn/generated.h"

using namespace standin;

int64_t aclOpExecutor::reserve(uint64_t bytes) {
    const int64_t offset = (workspaceBytes + 511) / 512 * 512;
    // Kernels write whole blocks.
    workspaceBytes = bytes ? offset + (bytes + 31) / 32 * 32 : workspaceBytes;
    return offset;
}

aclTensor* aclOpExecutor::AllocTensor(const op::Shape& shape, op::DataType dtype, op::Format format) {
    auto* tensor = new aclTensor{shape, dtype, format};
    tensor->workspaceOffset = reserve(bytesOf(*tensor));
    return tensor;
}

void UniqueExecutor::ReleaseTo(aclOpExecutor** executor) { *executor = issue("aclOpExecutor", executor_); }

aclnnStatus standin::addKernel(const char* type, aclOpExecutor* executor, std::vector<Port> inputs,
                               std::vector<Port> outputs, std::vector<Attribute> attrs) {
    return refusing("aclnnGetWorkspaceSize", [&] {
        require(!beginOnDevice("aclrtGetDevice"), 361001, "this thread has no device");
        Kernel(type, inputs, outputs, {}, false).addTo(executor, binaryByTensors(type, inputs, outputs), attrs);
    });
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
    return refusing("aclnnRun", [&] {
        live("aclOpExecutor", executor);
        require(!beginOnDevice("aclrtGetDevice"), 361001, "this thread has no device");
        require(!stream || !check("stream", stream), ACLNN_ERR_PARAM_INVALID, "this is no stream");
        require(workspace || !size, ACLNN_ERR_PARAM_NULLPTR, "the workspace is null");
        require(size >= executor->workspaceBytes, ACLNN_ERR_PARAM_INVALID, "the workspace is too small");
        require(!size || isDeviceMemory(workspace, size), ACLNN_ERR_PARAM_INVALID,
                "the workspace is not device memory");
        if (!executor->isRepeatable) {
            retire("aclOpExecutor", executor);
        }
        for (const auto& step : executor->steps) {
            step(static_cast<char*>(workspace), stream);
        }
    });
}

extern "C" {

aclnnStatus aclnnInit(const char*) { return begin(__func__); }
aclnnStatus aclnnFinalize() { return begin(__func__); }

aclnnStatus standinPlan(const char* definition, const void* const* arguments, uint64_t* size, aclOpExecutor** result) {
    return refusing("aclnnGetWorkspaceSize", [&] {
        require(size && result, ACLNN_ERR_PARAM_NULLPTR, "workspaceSize or executor is null");
        require(!beginOnDevice("aclrtGetDevice"), 361001, "this thread has no device");
        UniqueExecutor executor;
        GeneratedCall(Json::parse(definition), arguments, executor.get()).plan();
        *size = executor->GetWorkspaceSize();
        executor.ReleaseTo(result);
    });
}

aclnnStatus standinRun(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
    return CommonOpExecutorRun(workspace, size, executor, stream);
}

aclnnStatus aclSetAclOpExecutorRepeatable(aclOpExecutor* executor) {
    return refusing(__func__, [&] { live("aclOpExecutor", executor), executor->isRepeatable = true; });
}

aclnnStatus aclDestroyAclOpExecutor(aclOpExecutor* executor) {
    return refusing(__func__, [&] { retire("aclOpExecutor", executor); });
}
}
