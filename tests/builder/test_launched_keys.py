"""`run` and `test` build a cube kernel's keys one by one, and each core has its own `__BLOCK_LOCAL__` variables."""

from pathlib import Path

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.errors import OperatorError
from tests.support.notes import Notes
from tests.support.projects import edit, write_scale

X = {"x": np.zeros(2048, np.float32)}
# Each of four cube cores counts in a global variable, between waits for the others, and writes what it has.
KERNEL = """#include "kernel_operator.h"
#include "tiling_data.h"
#include "keys.h"
#define __aicore__ [aicore]
using namespace AscendC;
__BLOCK_LOCAL__ __inline__ int64_t tally = 100;
template <int MODE> __global__ __aicore__ void keyed(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_0);
    REGISTER_TILING_DEFAULT(ScaleTiling);
    static_assert(MODE != 2, "the third mode is unfinished");
    for (int round = 0; round < 2; ++round) {
        tally += GetBlockIdx() * MODE;
        CrossCoreSetFlag<0, PIPE_FIX>(0);
        CrossCoreWaitFlag(0);
    }
    GlobalTensor<float> result;
    result.SetGlobalBuffer((__gm__ float*)y);
    for (int i = 0; i < 512; ++i) result.SetValue(GetBlockIdx() * 512 + i, tally);
    DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(result);
}
"""
KEYS = """#include "ascendc/host_api/tiling/template_argument.h"
ASCENDC_TPL_ARGS_DECL(Keyed, ASCENDC_TPL_UINT_DECL(MODE, 8, ASCENDC_TPL_UI_RANGE, 1, 0, LAST));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_RANGE, 1, 0, LAST)));
"""


def keyed(root, build_dir, count):
    """The attribute `factor` is the key."""
    folder, notes = write_scale(root, "keyed"), Notes()
    (folder / "op_kernel/keyed.cpp").write_text(KERNEL)
    (folder / "op_kernel/keys.h").write_text(KEYS.replace("LAST", str(count - 1)))
    edit(folder / "op_host/keyed_tiling.cpp", "SetTilingKey(0)", "SetTilingKey(tiling->factor)")
    project = Project(root, build_dir=build_dir, progress=notes)
    return project, notes, lambda key: project.run("keyed", X, {"factor": key}, soc="ascend910b", backend="cpu")


@pytest.mark.parametrize("count", [pytest.param(3, marks=pytest.mark.long), 40])
def test_a_key_that_does_not_compile_refuses_only_its_own_calls(tmp_path, build_dir, count):
    _, notes, run = keyed(tmp_path, build_dir, count)
    assert run(1).output().tolist() == np.repeat([100, 102, 104, 106], 512).tolist()
    assert [line for line in notes.lines if "key" in line] == ["compiling keyed ascend910b float32 for tiling key 1"]
    with pytest.raises(OperatorError, match=r"keyed.cpp:10: .*the third mode is unfinished"):
        run(2)
    assert "chose key 77" in run(77).findings[0].message


@pytest.mark.long
def test_what_compile_has_built_is_used_until_a_source_changes(tmp_path, build_dir):
    project, notes, run = keyed(tmp_path, build_dir, 6)
    kernel = tmp_path / "keyed/op_kernel/keyed.cpp"
    assert project.compile("keyed", socs=["ascend910b"], toolchain="cpu").exit_status == 1
    edit(kernel, "MODE != 2", "true")
    assert project.compile("keyed", socs=["ascend910b"], toolchain="cpu").exit_status == 0
    assert (run(5).output()[-1], [line for line in notes.lines if "tiling key" in line]) == (130, [])
    edit(kernel, "tally = 100", "tally = 200")
    assert (run(5).output()[-1], sum("tiling key" in line for line in notes.lines)) == (230, 1)


@pytest.mark.long
def test_a_plain_key_may_be_a_constant_and_tiling_data_a_pointer(tmp_path, build_dir):
    folder = write_scale(tmp_path, "constant")
    kernel = folder / "op_kernel/constant.cpp"
    copied = """GET_TILING_DATA_PTR_WITH_STRUCT(ScaleTiling, given, tiling);
    COPY_TILING_WITH_STRUCT(ScaleTiling, given, copy);
    ScaleTiling data = *copy;
    if constexpr (TILING_KEY_IS(1)) { data.factor = 0; } else if constexpr (TILING_KEY_IS(0)) { data.factor += 1; }"""
    edit(kernel, "GET_TILING_DATA(data, tiling);", copied)
    x = np.arange(64, dtype=np.float32)
    result = Project(tmp_path, build_dir=build_dir).run("constant", {"x": x}, soc="ascend910b", backend="cpu")
    assert result.output().tolist() == (3 * x).tolist()


@pytest.mark.parametrize(("count", "libraries"), [(32, ["float32"]), (70, ["float32.0", "float32.32", "float32.64"])])
def test_many_keys_are_shared_out_among_libraries(tmp_path, build_dir, count, libraries):
    project, _, _ = keyed(tmp_path, build_dir, count)
    steps = project.compile("keyed", socs=["ascend910b"], dtypes=["float32"], toolchain="cpu", dry_run=True).steps
    outputs = (Path(output) for step in steps for output in step.outputs)
    assert [output.stem for output in outputs if output.suffix == ".so"] == libraries
