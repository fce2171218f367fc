"""Which inputs host code is given the values of."""

import pytest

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
