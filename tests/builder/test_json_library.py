"""CANN supplies `nlohmann/json.hpp` to host code, and so does ascbuild."""

import json
import subprocess

import numpy as np
import pytest

from ascbuild import Project, ShapeRejectedError, UnsupportedError
from ascbuild.files import write_file
from tests.support.projects import edit, write_scale

INPUTS = {"x": np.ones(3, np.float32)}


def write_tiling(root, statements):
    """The scale operator, with more statements in its tiling."""
    tiling = write_scale(root) / "op_host/scale_tiling.cpp"
    edit(tiling, '#include "log/log.h"', '#include <nlohmann/json.hpp>\n#include "log/log.h"')
    edit(tiling, "context->SetTilingKey(0);", f"context->SetTilingKey(0); {statements}")
    return tiling


def test_host_code_gets_the_library_unless_the_user_has_a_copy(tmp_path, build_dir):
    tiling = write_tiling(tmp_path, 'tiling->factor = nlohmann::json::parse("[1, 2, 3]").size();')
    project = Project(tmp_path, build_dir=build_dir)
    assert list(project.run("scale", INPUTS, backend="cpu", soc="ascend950").outputs["y"]) == [3, 3, 3]

    project.compile(toolchain="cpu", socs="ascend950", dtypes="float32")
    entries = json.loads((project.build_dir / "compile_commands.json").read_text())
    (arguments,) = (entry["arguments"] for entry in entries if entry["file"] == str(tiling))
    folders = [word for word in arguments if word.startswith(("-I", "-idirafter"))]
    probe = ["c++", *folders, "-xc++", "-M", "-"]
    read = subprocess.run(probe, input="#include <nlohmann/json_fwd.hpp>", capture_output=True, text=True, check=True)
    assert "nlohmann/json_fwd.hpp" in read.stdout

    own = (
        "namespace nlohmann { struct json { static json parse(const char*) { return {}; } int size() { return 7; } };}"
    )
    write_file(tiling.parent / "nlohmann/json.hpp", own)
    assert list(project.run("scale", INPUTS, backend="cpu", soc="ascend950").outputs["y"]) == [7, 7, 7]


@pytest.mark.parametrize(
    ("statements", "error", "message"),
    [
        ('if (!nlohmann::json::parse("{}").contains("a")) return ge::GRAPH_FAILED;', ShapeRejectedError, "tiling"),
        ('nlohmann::json::parse("[1]");', UnsupportedError, "nlohmann::json::parse_any_other_text"),
        ('nlohmann::json::parse("{}").flatten();', UnsupportedError, "flatten"),
    ],
)
def test_the_numpy_backend_knows_the_empty_object_and_refuses_the_rest(tmp_path, build_dir, statements, error, message):
    write_tiling(tmp_path, statements)
    with pytest.raises(error, match=message):
        Project(tmp_path, build_dir=build_dir).run("scale", INPUTS, backend="numpy", soc="ascend950")
