// Calls Threshold as an application does. `ascbuild run` on this file builds the operator too.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_threshold.h"

static void check(int status) {
    if (status != ACL_SUCCESS) {
        const char* message = aclGetRecentErrMsg();
        std::printf("failed with status %d: %s\n", status, message ? message : "");
        std::exit(1);
    }
}

static void* allocate(size_t bytes) {
    void* memory = nullptr;
    if (bytes != 0) {
        check(aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    }
    return memory;
}

int main() {
    const int64_t shape[] = {37, 129};
    const size_t count = shape[0] * shape[1], bytes = count * sizeof(float);
    const double threshold = 0.25;
    std::vector<float> x(count), y(count);
    for (size_t i = 0; i < count; ++i) {
        x[i] = static_cast<float>(i % 17) / 8 - 1;
    }

    aclrtStream stream = nullptr;
    check(aclInit(nullptr));
    check(aclrtSetDevice(0));
    check(aclrtCreateStream(&stream));

    // Null strides mean a contiguous tensor. The caller shapes the output, since aclnn runs no shape inference.
    void *xMemory = allocate(bytes), *yMemory = allocate(bytes);
    check(aclrtMemcpy(xMemory, bytes, x.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    aclTensor* xTensor = aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, xMemory);
    aclTensor* yTensor = aclCreateTensor(shape, 2, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shape, 2, yMemory);

    // The first function runs tiling, and the second puts the kernel on the stream.
    uint64_t workspaceBytes = 0;
    aclOpExecutor* executor = nullptr;
    check(aclnnThresholdGetWorkspaceSize(xTensor, threshold, yTensor, &workspaceBytes, &executor));
    void* workspace = allocate(workspaceBytes);
    check(aclnnThreshold(workspace, workspaceBytes, executor, stream));
    check(aclrtSynchronizeStream(stream));
    check(aclrtMemcpy(y.data(), bytes, yMemory, bytes, ACL_MEMCPY_DEVICE_TO_HOST));

    size_t wrong = 0;
    for (size_t i = 0; i < count; ++i) {
        wrong += y[i] != (x[i] > threshold ? 1.0f : 0.0f);
    }
    std::printf("%s: %zu of %zu elements are right\n", wrong ? "failed" : "passed", count - wrong, count);

    check(aclDestroyTensor(xTensor));
    check(aclDestroyTensor(yTensor));
    for (void* memory : {xMemory, yMemory, workspace}) {
        if (memory) {
            check(aclrtFree(memory));
        }
    }
    check(aclrtDestroyStream(stream));
    check(aclrtResetDevice(0));
    check(aclFinalize());
    return wrong != 0;
}
