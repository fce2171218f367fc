"""Which inputs host code is given the values of."""

import pytest

from ascbuild import Progress
from ascbuild.pipeline.workspace import open_workspace
from tests.operators.trees import CONFIGS, definition, operator, target_of

TENSORS = """
    Input("a").DataType({ge::DT_INT32});
    Input("b").DataType({ge::DT_INT32});
    Input("c").DataType({ge::DT_INT32});
    Input("d").DataType({ge::DT_INT32}).ValueDepend(REQUIRED);
    Output("y").Follow("a");
"""


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("", ""),
        ("IMPL_OP_OPTILING(Demo).Tiling(f)\r\n  .TilingInputsDataDependency({1, 2U});", "bc"),
        ("const int kB = 1;\nIMPL_OP_INFERSHAPE(Demo).InputsDataDependency({ kB, demo::IN_HEADER });", "bc"),
        ("#define B 1\nIMPL_OP(Demo).TilingInputsDataDependency({B}, {TilingPlacement::TILING_ON_HOST});", "b"),
        ("IMPL_OP(DemoGrad).InputsDataDependency({1});", ""),
        ("IMPL_OP(Demo) // .InputsDataDependency({1});\n.InputsDataDependency({/* 0, */ 2});", "c"),
    ],
)
def test_registrations_add_to_the_definition(tmp_path, text, names):
    files = {
        "op_host/demo_def.cpp": definition("Demo", TENSORS + CONFIGS),
        "op_host/demo_tiling.cpp": f'#include "../op_kernel/indices.h"\nIMPL_OP_OPTILING(Demo).Tiling(f);\n{text}',
        "op_kernel/indices.h": "namespace demo { constexpr size_t IN_HEADER{2}; }",
    }
    operator(tmp_path / "demo", files)
    assert target_of(tmp_path).read_by_host == (*names, "d")


ADDED_SOURCE = {
    "more/shapes.cpp": "IMPL_OP_INFERSHAPE(Demo).InputsDataDependency({1});",
    "ascbuild.toml": 'host_sources = ["more/shapes.cpp"]',
}
ADDED_HEADER = {
    "op_host/demo_infershape.cpp": '#include "indices.h"\nIMPL_OP_INFERSHAPE(Demo).InputsDataDependency({SECOND});',
    "../more/indices.h": "constexpr int SECOND = 1;",
    "ascbuild.toml": 'include_dirs = ["../more"]',
}


@pytest.mark.parametrize("files", [ADDED_SOURCE, ADDED_HEADER])
def test_so_do_those_in_files_that_the_settings_add(tmp_path, files):
    operator(tmp_path / "demo", {"op_host/demo_def.cpp": definition("Demo", TENSORS + CONFIGS), **files})
    with open_workspace(tmp_path, tmp_path / ".ascbuild", Progress()) as workspace:
        assert workspace.one_job("demo", None).target.read_by_host == ("b", "d")
