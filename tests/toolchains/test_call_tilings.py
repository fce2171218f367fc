"""A program makes the high-level calls' tilings on the host, beside the kernel that takes them."""

import numpy as np
import pytest

SOURCE = """
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tiling/tiling_api.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(Plans)
TILING_DATA_FIELD_DEF_STRUCT(LayerNormTiling, norm);
TILING_DATA_FIELD_DEF_STRUCT(UnPadTiling, cut);
END_TILING_DATA_DEF;
}
struct Plans { LayerNormTiling norm; UnPadTiling cut; };
using namespace AscendC;

__global__ __vector__ void normalise(__gm__ float* data, Plans plans) {
    LocalTensor<float> x(TPosition::VECCALC, 0, 64);
    GlobalTensor<float> global;
    global.SetGlobalBuffer(data);
    DataCopy(x, global, 32);
    PipeBarrier<PIPE_ALL>();
    LayerNorm(x, x[32], x[40], x, x[16], x[24], {TPosition::VECCALC, 1024, 160}, 0.25f, plans.norm);
    UnPad(x, x, {0, 2}, {}, plans.cut);
    PipeBarrier<PIPE_ALL>();
    DataCopy(global, x, 16);
}

int main(int, char** arguments) {
    const auto& platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    uint32_t most, least;
    GetLayerNormMaxMinTmpSize(TensorShape({1, 2, 8, 8}), ge::GetSizeByDataType(ge::DT_FLOAT), false, most, least);
    printf("%u %u %u\\n", platform.GetCoreNumAiv(), least, most);

    const TensorShape rows({24, 128});
    for (uint32_t fitting : {7, 17}) {
        tiling::SoftMaxTiling plan;
        SoftMaxTilingFunc(rows, 4, fitting * GetSoftMaxMinTmpSize(rows, 4, false), plan);
        printf("%u %d\\n", plan.splitM, IsBasicBlockInSoftMax(plan, 4));
    }

    optiling::Plans made;
    GetLayerNormNDTilingInfo(TensorShape({1, 2, 8, 8}), atoi(arguments[1]), 4, false, made.norm);
    UnPadTilingFunc(TensorShape({2, 8}), 0, 4, made.cut);
    Plans plans;
    made.SaveToBuffer(&plans, sizeof plans);
    float values[32], *data;
    for (int i = 0; i < 32; ++i) values[i] = i * i % 7;
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc((void**)&data, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(data, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    normalise<<<1, nullptr, nullptr>>>(data, plans);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof values, data, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    for (int i = 0; i < 12; ++i) printf("%f ", values[i]);
    aclrtFree(data);
    aclrtResetDevice(0);
    aclFinalize();
}
"""


@pytest.fixture(scope="module")
def program(build_program):
    return build_program(SOURCE)


def test_tilings_reach_the_kernel_and_the_platform_is_the_chip(program):
    figures, ragged, even, results = program.output(160).splitlines()
    assert (figures, ragged, even) == ("48 160 256", "7 0", "8 1")
    values = (np.arange(32) ** 2 % 7).reshape(4, 8)
    x, (gamma, beta) = values[:2], values[2:]
    expected = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 0.25) * gamma + beta
    np.testing.assert_allclose(np.float64(results.split()), expected[:, :6].ravel(), atol=1e-5)


def test_too_little_scratch_leaves_a_tiling_empty(program):
    (finding,) = program.run(64).findings
    assert "tiling is empty" in finding.message
    assert finding.line == program.line_of("    LayerNorm(")
