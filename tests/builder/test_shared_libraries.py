"""Variants share one kernel library only when the compiler could not tell them apart."""

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.files import write_file
from tests.support.marked import compile_tree, write_marked
from tests.support.projects import edit, write_scale


def libraries(root, body, files):
    folder = write_marked(root, "alpha")
    edit(folder / "op_kernel/alpha.cpp", "// BODY", f"\n{body}")
    for name, text in files.items():
        write_file(folder / name, text)
    return sum(step.outputs[0].endswith(".so") for step in compile_tree(root, dry_run=True).steps)


@pytest.mark.parametrize("body", ["", "// DTYPE_X", "y[1] = FORMAT_X;", "int MY_DTYPE_X;"])
def test_variants_share_when_no_macro_that_differs_is_used(tmp_path, body):
    assert libraries(tmp_path, body, {}) == 1


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ("DTYPE_X value;", {}),
        ("#if ORIG_DTYPE_Y == DT_FLOAT\n#endif", {}),
        ("#define TYPE_OF(name) DTYPE_##name\nTYPE_OF(X) value;", {}),
        ("#define ID_OF(name) ORIG##_DTYPE_##name\ny[1] = ID_OF(X);", {}),
        ('#include "inner/typed.h"', {"op_kernel/inner/typed.h": "DTYPE_X value;"}),
        ('#define NAMED "typed.h"\n#include NAMED', {"op_kernel/typed.h": "DTYPE_X value;"}),
        ("#include <far.h>", {"more/far.h": "DTYPE_X value;", "ascbuild.toml": 'include_dirs = ["more"]'}),
        ("T value;", {"ascbuild.toml": 'flags = ["-DT=DTYPE_X"]'}),
        ("", {"ascbuild.toml": 'flags = ["-include", "typed.h"]'}),
    ],
)
def test_each_has_its_own_when_one_is(tmp_path, body, files):
    assert libraries(tmp_path, body, files) == 2


def test_both_are_served_by_the_one_library(tmp_path, build_dir):
    write_marked(tmp_path, "alpha")
    first, second = compile_tree(tmp_path, build_dir=build_dir).artifacts
    assert (first.variant, second.variant, first.path) == ("float32", "float16", second.path)


@pytest.mark.parametrize("use", ["JOIN(DT, YPE_X) value;", "#if JOIN(OR, IG_DTYPE_X) == DT_FLOAT\n#endif"])
def test_a_use_that_the_scan_cannot_see_is_refused(tmp_path, build_dir, use):
    assert libraries(tmp_path, f"#define JOIN(a, b) a##b\n{use}", {}) == 1
    report = compile_tree(tmp_path, build_dir=build_dir)
    assert not report.artifacts and "alpha/op_kernel/alpha.cpp:" in str(report.failures[0].error)


KEYED_TILING = """#include "register/op_impl_registry.h"
#include "register/tilingdata_base.h"
namespace optiling {
BEGIN_TILING_DATA_DEF(Short) TILING_DATA_FIELD_DEF(float, value); END_TILING_DATA_DEF;
BEGIN_TILING_DATA_DEF(Long) TILING_DATA_FIELD_DEF(float, gap); TILING_DATA_FIELD_DEF(float, value); END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, Short)
REGISTER_TILING_DATA_CLASS(Scale_3, Long)
template <class Data>
static ge::graphStatus Save(gert::TilingContext* context, Data data, float value) {
    data.set_value(value);
    data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    return context->SetBlockDim(1);
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    const float key = *context->GetAttrs()->GetFloat(0);
    context->SetTilingKey(key);
    return key == 3 ? Save(context, Long(), 30) : Save(context, Short(), 10);
}
IMPL_OP_OPTILING(Scale).Tiling(Tile);
}
"""
KEYED_KERNEL = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void scale(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    AscendC::GlobalTensor<float> result;
    result.SetGlobalBuffer((__gm__ float*)y);
    if (TILING_KEY_IS(1)) { READ(Short); result.SetValue(0, data.value + 1); }
    if (TILING_KEY_IS(2)) { READ(Short); result.SetValue(0, data.value + 2); }
    if (TILING_KEY_IS(3)) { READ(Long); result.SetValue(0, data.value + 3); }
}
"""


@pytest.mark.parametrize(
    ("read", "count"), [("GET_TILING_DATA(data, tiling)", 2), ("GET_TILING_DATA_WITH_STRUCT(Struct, data, tiling)", 1)]
)
def test_keys_with_different_structs_share_if_the_kernel_names_them(tmp_path, build_dir, read, count):
    folder = write_scale(tmp_path)
    write_file(folder / "op_host/scale_tiling.cpp", KEYED_TILING)
    write_file(folder / "op_kernel/scale.cpp", f"#define READ(Struct) {read}\n{KEYED_KERNEL}")
    project = Project(tmp_path, build_dir=build_dir)
    assert len({one.path for one in project.compile(toolchain="cpu", dtypes=["float32"]).artifacts}) == count
    inputs = {"x": np.zeros(1, np.float32)}
    runs = (project.run("scale", inputs, attrs={"factor": key}, output_shapes={"y": [1]}) for key in (1.0, 2.0, 3.0))
    assert [run.outputs["y"][0] for run in runs] == [11, 12, 33]
