"""`Project.launch`, and `compile` of kernels that have no definition."""

import re

import ml_dtypes
import numpy as np
import pytest

import ascbuild
from ascbuild import OperatorError, RequestError, UnsupportedError
from tests.operators.trees import kernel, operator, write

SOC = "ascend910b"
KERNELS = """\
#include <torch/extension.h>
#include "binding.h"
#include "kernel_operator.h"
#include "lanes.h"

namespace lib {
enum class Mode : int16_t { Plain, Negated };
struct Step { int8_t factor; int64_t shift; };

template <class T>
__aicore__ inline void Copy(__gm__ T* from, __gm__ T* to, uint32_t count, bool sums) {
    AscendC::GlobalTensor<T> source, result;
    source.SetGlobalBuffer(from + AscendC::GetBlockIdx() * count);
    result.SetGlobalBuffer(to + AscendC::GetBlockIdx() * count);
    AscendC::TPipe pipe;
    AscendC::TBuf<AscendC::TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, 3 * kLanes * sizeof(T));
    AscendC::LocalTensor<T> local = buffer.Get<T>();
    DataCopy(local, source, count);  // reads
    AscendC::PipeBarrier<PIPE_ALL>();
    if constexpr (sizeof(T) == 4) {
        if (sums) {
            ReduceSum<T>(local[kLanes], local, local[2 * kLanes], count);
            AscendC::PipeBarrier<PIPE_ALL>();
            local.SetValue(0, local.GetValue(kLanes));
            AscendC::PipeBarrier<PIPE_ALL>();
        }
    }
    DataCopy(result, local, count);
}

__global__ __aicore__ void values(__gm__ float* out, GM_ADDR absent, int8_t a, uint64_t b, half c, bfloat16_t d,
                                  Mode mode, Step step) {
    out[0] = absent == nullptr, out[1] = a, out[2] = int(b >> 60), out[3] = float(c), out[4] = AscendC::ToFloat(d);
    out[5] = int(mode), out[6] = step.factor, out[7] = int(step.shift >> 32);
}

template <class T, int kCount>
__global__ __aicore__ void fixed(__gm__ T* from, __gm__ T* to) { Copy(from, to, kCount, false); }
}

#define ENTRY(T) \\
    extern "C" __global__ __aicore__ void copy_##T(__gm__ T* from, __gm__ T* to, uint32_t count, bool sums) { \\
        lib::Copy(from, to, count, sums); \\
    }
ENTRY(float)
ENTRY(bfloat16_t)
#if __CCE_AICORE__ == 200
ENTRY(half)
#endif
using Tensor = at::Tensor;
extern "C" __global__ __aicore__ void elsewhere(GM_ADDR x);
Tensor Call(const Tensor& x) { copy_float<<<1, nullptr, Stream()>>>(x.data_ptr(), x.data_ptr(), 8, false); return x; }
static auto registered = Register(Call);
PYBIND11_MODULE(lib, m) { m.def("call", &Call); }
"""
STEP = np.dtype([("factor", "i1"), ("shift", "i8")], align=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory, build_dir):
    files = {
        "CMakeLists.txt": "ascendc_include_directories(kernels PRIVATE ${SOURCES}/shared/device)",
        "shared/device/lanes.h": "constexpr int kLanes = 64;",
        "kernels/copies.cpp": KERNELS,
        "kernels/binding.h": '#include "torch_npu/csrc/core/npu/NPUStream.h"\ninline void* Stream() { return now(); }',
        "one/twin.cpp": kernel("twin"),
        "two/twin.cpp": kernel("twin", "undeclared();"),
        "peers/peers.cpp": kernel("peers", before='#include "shmem_api.h"'),
    }
    root = write(tmp_path_factory.mktemp("a tree"), files)
    operator(root / "defined")
    return ascbuild.Project(root, build_dir=build_dir)


def launch(project, *arguments, **options):
    return project.launch(*arguments, backend="cpu", soc=SOC, **options)


def test_arrays_are_updated_in_place_whatever_their_strides(project):
    x, whole = np.arange(64, dtype=np.float32).reshape(8, 8), np.full((8, 16), -1, np.float32)
    result = launch(project, "copy_float", 4, x.T, whole[:, ::2], np.int64(16), True)
    expected = x.T.reshape(4, 16).copy()
    expected[:, 0] = expected.sum(axis=1)
    assert (result.findings, result.cores, result.soc) == ((), 4, SOC)
    np.testing.assert_array_equal(whole[:, ::2], expected.reshape(8, 8))
    assert (whole[:, 1::2] == -1).all()
    assert np.shares_memory(result.output("to"), whole)


def test_arrays_that_overlap_do_so_in_global_memory(project):
    x = np.arange(48).astype(ml_dtypes.bfloat16)
    launch(project, "copy_bfloat16_t", 1, x, x[16:], 32, False).output("to")
    np.testing.assert_array_equal(x.astype(int), [*range(16), *range(32)])


def test_values_take_the_types_of_their_parameters(project):
    out, step = np.zeros(8, np.float32), np.array((-3, 5 << 32), STEP)[()]
    launch(project, "values", 1, out, None, -128, 2**64 - 1, 0.1, 257, 1, step).output("out")
    assert out.tolist() == [1, -128, 15, float(np.float16(0.1)), 256, 1, -3, 5]


def test_a_template_is_named_with_its_arguments(project):
    x, y = np.arange(32, dtype=np.float16), np.zeros(32, np.float16)
    launch(project, "lib::fixed<half, 16>", 2, x.tobytes(), y).output("to")
    np.testing.assert_array_equal(y, x)


def test_a_finding_names_the_parameter_and_leaves_the_arrays(project):
    y = np.zeros(32, np.float32)
    result = launch(project, "copy_float", 2, np.ones(16, np.float32), y, 16, False)
    line = next(number for number, text in enumerate(KERNELS.split("\n"), 1) if "// reads" in text)
    found = [(one.kind, one.file, one.line, one.tensor) for one in result.findings]
    assert found == [("global-out-of-bounds", project.root / "kernels/copies.cpp", line, "from")]
    assert (result.exit_status, result.outputs, y.any()) == (1, {}, False)


def test_a_write_that_cannot_be_given_back_changes_nothing(project):
    x = np.arange(64, dtype=np.float32).reshape(8, 8)
    for to, reason in ((bytes(256), "read-only"), (x.T, "overlaps from")):
        with pytest.raises(RequestError, match=f"wrote to to, which.*{reason}"):
            launch(project, "copy_float", 1, x, to, 64, False)
    np.testing.assert_array_equal(x.ravel(), np.arange(64))


def test_requests_that_do_not_fit(project):
    x, wide = np.zeros(8, np.float32), np.zeros(8)
    refused = {
        "takes 4 arguments after the block count (float *from, float *to, ": ("copy_float", 1, x, x),
        "the block count, which follows the entry, must be from 1 to 65535, not 0": ("copy_float", 0),
        "argument 1, from, is a pointer, so it takes an array, bytes or None, not 3": ("copy_float", 1, 3, x, 8, 0),
        "argument 2, to, points to float32, and the array holds float64": ("copy_float", 1, x, wide, 8, 0),
        "count, is of type uint32, which holds 0 to 4294967295, not -1": ("copy_float", 1, x, x, -1, 0),
        "count, is of type uint32, so it takes an integer, not 8.0": ("copy_float", 1, x, x, 8.0, 0),
        "c, is of type float16, which holds -65504.0 to 65504.0": ("values", 1, x, None, 0, 0, 1e5, 0, 0, bytes(16)),
        "step, is a lib::Step of 16 bytes, and got 9": ("values", 1, x, None, 0, 0, 0, 0, 0, bytes(9)),
        "the template lib::fixed needs its arguments": ("fixed", 1, x, x),
        "the template lib::fixed does not take <4, half>": ("fixed<4, half>", 1, x, x),
        "copy_float is not a template": ("copy_float<half>", 1),
        "names no kernel": ("fixed<half, 8>; int main() {} //>", 1),
        "no __global__ function is named 'copy_half' for ascend910b; the nearest: copy_float": ("copy_half", 1),
        "no __global__ function is named 'elsewhere'": ("elsewhere", 1),
        "name one of 'one/twin.cpp:twin', 'two/twin.cpp:twin'": ("twin", 1),
        "use Project.run": ("defined", 1),
    }
    for message, arguments in refused.items():
        with pytest.raises(RequestError, match=re.escape(message)):
            launch(project, *arguments)
    with pytest.raises(RequestError, match="leave threads out"):
        launch(project, "copy_float", 1, x, x, 8, 0, threads=32)
    with pytest.raises(UnsupportedError, match="communicates"):
        launch(project, "peers", 1)


def test_a_compile_error_is_at_the_users_line(project):
    with pytest.raises(OperatorError, match=r"^two/twin.cpp:4: error: .*undeclared") as caught:
        launch(project, "two/twin.cpp:twin", 1, None, None, None, None)
    assert "ascbuild" not in str(caught.value)


def test_compile_names_every_entry(project):
    report = project.compile("copies", toolchain="cpu", socs=SOC)
    assert report.exit_status == 0, report.failures
    assert [one.variant for one in report.artifacts] == ["lib::values lib::fixed copy_float copy_bfloat16_t"]
