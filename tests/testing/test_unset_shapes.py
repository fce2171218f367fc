"""Shape inference that sets no shape does not make a scalar."""

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.errors import ShapeNeededError
from tests.support.projects import edit, write_scale

X = np.arange(6, dtype="float32").reshape(2, 3)
COPY = "*context->GetOutputShape(0) = *context->GetInputShape(0);"
SCALAR_FOR_ONE = "if (context->GetInputShape(0)->GetShapeSize() == 1) context->GetOutputShape(0)->SetDimNum(0);"


def test_the_shape_must_come_from_the_call_or_the_golden(tmp_path, build_dir):
    edit(write_scale(tmp_path) / "op_host/scale_tiling.cpp", COPY, SCALAR_FOR_ONE)
    project = Project(tmp_path, build_dir=build_dir)
    with pytest.raises(ShapeNeededError, match="sets no shape, so the shape of output 'y' must be given"):
        project.run("scale", {"x": X}, backend="cpu")
    given = project.run("scale", {"x": X}, output_shapes={"y": (3, 2)}, backend="cpu")
    assert np.array_equal(given.outputs["y"], 2 * X.reshape(3, 2))
    assert project.run("scale", {"x": X[:1, 1]}, backend="cpu").outputs["y"].shape == ()
    assert project.test("scale", shapes=[(5, 7)], dtypes=["float32"], backend="cpu").exit_status == 0


def test_an_output_that_is_named_like_an_input_takes_its_shape(tmp_path, build_dir):
    folder = write_scale(tmp_path)
    edit(folder / "op_host/scale_tiling.cpp", COPY, "")
    edit(folder / "op_host/scale_def.cpp", 'Output("y")', 'Output("x")')
    done = Project(tmp_path, build_dir=build_dir).run("scale", {"x": X}, backend="cpu")
    assert np.array_equal(done.outputs["x"], 2 * X)


@pytest.mark.parametrize(("presence", "findings"), [("OPTIONAL", []), ("REQUIRED", ["output-unwritten"])])
def test_an_optional_output_with_no_shape_and_no_writes_is_left_out(tmp_path, build_dir, presence, findings):
    folder = write_scale(tmp_path)
    spare = f'Output("spare").ParamType({presence}).DataTypeList({{ge::DT_FLOAT}}).FormatList({{ge::FORMAT_ND}});'
    edit(folder / "op_host/scale_def.cpp", 'Attr("factor")', spare + 'Attr("factor")')
    edit(folder / "op_kernel/scale.cpp", "GM_ADDR y,", "GM_ADDR y, GM_ADDR spare,")
    done = Project(tmp_path, build_dir=build_dir).run("scale", {"x": X}, backend="cpu")
    assert [finding.kind for finding in done.findings] == findings
    assert done.outputs["spare"].size == len(findings)
