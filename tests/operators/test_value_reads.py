"""Which inputs host code is given the values of."""

from types import SimpleNamespace

import pytest

from ascbuild.operators.model import TensorDef
from ascbuild.operators.value_reads import inputs_read_by_host


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("IMPL_OP_OPTILING(Pad).Tiling(f);", ""),
        ("IMPL_OP_OPTILING(Pad).Tiling(f)\r\n  .TilingInputsDataDependency({1, 2U});", "bc"),
        ("const int kB = 1;\nIMPL_OP_INFERSHAPE(Pad).InputsDataDependency({ kB, pad::IN_HEADER });", "bc"),
        ("#define B 1\nIMPL_OP(Pad).TilingInputsDataDependency({B}, {TilingPlacement::TILING_ON_HOST});", "b"),
        ("IMPL_OP(Pad).Tiling(f);\nIMPL_OP(PadGrad).InputsDataDependency({1});", ""),
        ("IMPL_OP(Pad) // .InputsDataDependency({1});\n.InputsDataDependency({/* 0, */ 2});", "c"),
    ],
)
def test_registrations_add_to_the_definition(tmp_path, text, names):
    (tmp_path / "indices.h").write_text("namespace pad { constexpr size_t IN_HEADER{2}; }")
    (source := tmp_path / "pad.cpp").write_text(text)
    inputs = [TensorDef(name, "required", (), (), value_dependence="required" * (name == "d")) for name in "abcd"]
    target = SimpleNamespace(inputs=inputs, host_sources=[source], operator=SimpleNamespace(type="Pad"))
    assert inputs_read_by_host(target) == {*names, "d"}
