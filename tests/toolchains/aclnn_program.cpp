// Calls the operators of tests/support/aclnn_operators.py. Each argument names a case.
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn_blend.h"
#include "aclnn_positives.h"
#include "aclnnop/aclnn_blend_v2.h"

using Sizes = std::vector<int64_t>;

aclrtStream stream;
std::vector<void*> allocations;

void* allocate(size_t bytes) {
    aclrtMalloc(&allocations.emplace_back(), bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    return allocations.back();
}

// Twelve numbers from `first` up.
float* numbers(float first, float step = 1) {
    float values[12];
    for (int i = 0; i < 12; ++i) {
        values[i] = first + i * step;
    }
    void* const memory = allocate(sizeof values);
    aclrtMemcpy(memory, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    return static_cast<float*>(memory);
}

aclTensor* view(void* memory, Sizes shape = {2, 3}, Sizes strides = {}, int64_t offset = 0,
                aclDataType type = ACL_FLOAT, aclFormat format = ACL_FORMAT_ND) {
    const int64_t storage = 12;
    return aclCreateTensor(shape.data(), shape.size(), type, strides.empty() ? nullptr : strides.data(), offset, format,
                           &storage, 1, memory);
}

void show(const char* name, const float* memory, size_t count) {
    std::vector<float> values(count);
    aclrtMemcpy(values.data(), count * 4, memory, count * 4, ACL_MEMCPY_DEVICE_TO_HOST);  // @copy
    std::printf("%s:", name);
    for (float value : values) {
        std::printf(" %g", value);
    }
    std::puts("");
}

void tell(const char* name, int status) {
    const char* const message = aclGetRecentErrMsg();
    std::printf("%s: %d %s\n", name, status, message ? message : "");
}

struct Blend {
    float *xs = numbers(0), *states = numbers(0, 0), *ys = numbers(0, 0);
    aclTensor *x = view(xs), *bias = nullptr, *state = view(states), *y = view(ys);
    aclTensor* members[2] = {view(numbers(100, 0)), view(numbers(200, 0))};
    aclTensorList* parts = aclCreateTensorList(members, 2);
    int64_t two = 2, picked[2] = {1000, 2000};
    aclScalar* gain = aclCreateScalar(&two, ACL_INT64);
    aclIntArray* picks = aclCreateIntArray(picked, 2);
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;

    int plan(const char* mode = nullptr) {
        const auto first = aclnnBlendGetWorkspaceSize;
        char* const text = const_cast<char*>(mode);
        return first(x, parts, bias, gain, picks, state, 0.5, text, y, &bytes, &executor);  // @plan
    }

    int launch(void* workspace = nullptr) {
        return aclnnBlend(workspace ? workspace : allocate(bytes), bytes, executor, stream);  // @launch
    }

    void run(const char* name, void* workspace = nullptr) {
        if (!launch(workspace) && !aclrtSynchronizeStream(stream)) {
            show(name, ys, 6);
        }
    }
};

void plain() {
    Blend call;
    call.plan();
    // The executor has copies.
    aclDestroyTensorList(call.parts);
    aclDestroyIntArray(call.picks);
    aclDestroyScalar(call.gain);
    call.run("plain", static_cast<char*>(allocate(call.bytes + 1024)) + 1024);
    show("state", call.states, 6);
    tell("spent", aclDestroyAclOpExecutor(call.executor));
}

void views() {
    Blend call;
    call.x = view(call.xs, {2, 3}, {1, 2}, 1);
    call.bias = view(numbers(0, 10), {2, 3}, {0, 1}, 0, ACL_FLOAT, ACL_FORMAT_NCHW);
    call.state = view(call.states, {2, 3}, {6, 2});
    call.plan();
    call.run("views");
    show("strided state", call.states, 12);
}

void newer() {
    Blend call;
    const int64_t steps[] = {10};
    aclnnBlendV2GetWorkspaceSize(call.x, call.parts, nullptr, call.gain, call.picks, call.state, 0.5, nullptr,
                                 aclCreateIntArray(steps, 1), call.y, &call.bytes, &call.executor);
    aclnnBlendV2(allocate(call.bytes), call.bytes, call.executor, stream);
    aclrtSynchronizeStream(stream);
    show("newer", call.ys, 2);
}

void repeated() {
    Blend call;
    call.plan();
    aclSetAclOpExecutorRepeatable(call.executor);
    call.run("first");
    aclSetInputTensorAddr(call.executor, 0, call.x, numbers(5, 0));
    aclSetDynamicInputTensorAddr(call.executor, 1, 1, call.parts, numbers(0, 0));
    // After x, two parts, bias, gain, picks and state.
    aclSetTensorAddr(call.executor, 7, call.y, call.ys = numbers(0, 0));
    call.run("moved");
    aclDestroyAclOpExecutor(call.executor);
}

void empty() {
    Blend call;
    call.x = call.state = call.y = view(nullptr, {0, 3});
    tell("empty", call.plan("crash") + call.bytes + aclnnBlend(nullptr, 0, call.executor, stream));
}

void refusals() {
    Blend call, other, third;
    tell("rejected", call.plan("reject"));
    call.plan();
    tell("small", aclnnBlend(allocate(32), 32, call.executor, stream));
    other.x = view(other.xs, {2, 3}, {}, 0, ACL_INT32);
    tell("dtype", other.plan());
    third.y = nullptr;
    tell("null", third.plan());
}

void misuses() {
    Blend call, hasty, strided, beyond;
    call.plan();
    call.run("once");
    aclnnBlend(allocate(call.bytes), call.bytes, call.executor, stream);  // @again
    aclDestroyTensorList(call.parts);
    aclDestroyTensor(call.members[0]);  // @member
    strided.y = view(strided.ys, {2, 3}, {1, 2});
    strided.plan();
    beyond.x = view(beyond.xs, {2, 3}, {30, 1});
    beyond.plan();
    beyond.launch();
    hasty.plan();
    hasty.launch();
    show("hasty", hasty.ys, 1);
    aclrtSynchronizeStream(stream);
}

void onHost() {
    float values[6] = {};
    Blend call;
    call.x = view(values);
    call.plan();
    call.launch();
}

void positivesFrom(float first) {
    float *kept = numbers(0, 0), *tally = numbers(0, 0);
    aclTensor* out = view(kept, {4});
    uint64_t bytes, rank;
    aclOpExecutor* executor;
    aclnnPositivesGetWorkspaceSize(view(numbers(first), {4}, {3}, 1), nullptr, out, view(tally, {1}), &bytes,
                                   &executor);
    aclnnPositives(allocate(bytes), bytes, executor, stream);
    int64_t* shape;
    aclGetViewShape(out, &shape, &rank);
    show("kept", kept, shape[rank - 1]);
    show("tally", tally, 1);
    delete[] shape;
}

void positives() { positivesFrom(-5); }
void scribbles() { positivesFrom(-101); }

int main(int count, char** words) {
    const std::map<std::string, void (*)()> cases{
        {"plain", plain},         {"views", views},        {"newer", newer},     {"repeated", repeated},
        {"empty", empty},         {"refusals", refusals},  {"misuses", misuses}, {"on_host", onHost},
        {"positives", positives}, {"scribbles", scribbles}};
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtCreateStream(&stream);
    for (int i = 1; i < count; ++i) {
        if (cases.count(words[i])) {
            cases.at(words[i])();
        } else if (Blend call; !call.plan(words[i])) {
            call.run(words[i]);
        }
    }
    for (void* memory : allocations) {
        aclrtFree(memory);
    }
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
}
