// Calls an installed package's aclnnScale as a user's program does, rightly and wrongly, and prints what came of each.
#include <cstdio>
#include <vector>

#include "acl/acl.h"
#include "aclnn_scale.h"

static aclrtStream stream;

static float* onDevice(std::vector<float> values) {
    void* address;
    aclrtMalloc(&address, values.size() * 4, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(address, values.size() * 4, values.data(), values.size() * 4, ACL_MEMCPY_HOST_TO_DEVICE);
    return static_cast<float*>(address);
}

static aclTensor* three(float* data, int64_t stride = 1, aclDataType dtype = ACL_FLOAT) {
    const int64_t size = 3, room = 6;
    return aclCreateTensor(&size, 1, dtype, &stride, stride - 1, ACL_FORMAT_NCHW, &room, 1, data);
}

static aclOpExecutor* call(const char* what, const aclTensor* x, const aclTensor* y, float* result) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    void* workspace = nullptr;
    int status = aclnnScaleGetWorkspaceSize(x, 10, y, &size, &executor);
    if (size) {
        aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    }
    status = status ?: aclnnScale(workspace, size, executor, stream) ?: aclrtSynchronizeStream(stream);
    float values[3];
    aclrtMemcpy(values, sizeof values, result, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    status ? std::printf("%s: %d\n", what, status)
           : std::printf("%s: %g %g %g\n", what, values[0], values[1], values[2]);
    return executor;
}

int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    float *x = onDevice({1, 2, 3, 4, 5, 6}), *y = onDevice({0, 0, 0, 0, 0, 0}), onHost[6] = {};
    aclOpExecutor* spent = call("plain", three(x), three(y), y);
    std::printf("again: %d\n", aclnnScale(nullptr, 0, spent, stream));
    call("strided input", three(x, 2), three(y), y);
    call("strided output", three(x), three(y, 2), y);
    call("null", nullptr, three(y), y);
    call("other dtype", three(x, 1, ACL_INT32), three(y, 1, ACL_INT32), y);
    call("host memory", three(onHost), three(y), y);
    aclTensor* destroyed = three(x);
    aclDestroyTensor(destroyed);
    call("destroyed", destroyed, three(y), y);
}
