"""The matmul in ops/: it passes, and each fault that is planted in it is caught, at its line where one is to blame."""

import shutil

import pytest

from ascbuild import Project
from tests.support.projects import OPS, edit

CUBE, VECTOR, ENTRY = "matmul_silu_cube.h", "matmul_silu_vector.h", "matmul_silu.cpp"
# The file, its right and its wrong text, and the case. Then the finding's kind and a piece of its line, or None where
# only the numbers are wrong.
FAULTS = {
    "layout of L0A": (
        CUBE,
        "(0, across, down, 0, 0,",
        "(0, across, 1, 0, 0,",
        "tails",
        ("uninitialized-read", "LoadData(to[row"),
    ),
    "layout of L0B": (
        CUBE,
        "down * across, 1, 0, 0, false",
        "down * across, 1, 0, 0, true",
        "tails",
        ("uninitialized-read", "down * across"),
    ),
    "stride of x": (
        CUBE,
        "depth, 0, k_, stripRows",
        "depth, 0, 2 * k_, stripRows",
        "tails",
        ("global-out-of-bounds", "Nd2NzParams"),
    ),
    "stride of L0C": (
        CUBE,
        "tile.rows, stripRows, kTile",
        "tile.rows, 2 * kTile, kTile",
        "tails",
        ("uninitialized-read", "Fixpipe("),
    ),
    "full too early": (
        ENTRY,
        "<kWholeBlock, PIPE_FIX>(kFull)",
        "<kWholeBlock, PIPE_MTE2>(kFull)",
        "tails",
        ("core-race", "DataCopyPad(sums"),
    ),
    "full never set": (
        ENTRY,
        "CrossCoreSetFlag<kWholeBlock, PIPE_FIX>(kFull);",
        "",
        "tails",
        ("deadlock", "PIPE_MTE2>(kFull)"),
    ),
    "free not awaited": (ENTRY, "turn >= kSlots", "turn > kSlots", "slots_reused", ("core-race", "DataCopyPad(sums")),
    "wrong memory": (
        CUBE,
        "TQue<TPosition::A2, 1> xInL0_",
        "TQue<TPosition::A1, 1> xInL0_",
        "tails",
        ("bad-argument", "LoadData(to[row"),
    ),
    "never cleared": (CUBE, "depth, first == 0)", "depth, false)", "tails", ("uninitialized-read", "Mmad(")),
    "always cleared": (CUBE, "depth, first == 0)", "depth, true)", "tails", None),
    "one K block dropped": (CUBE, "first < k_;", "first + kDepth < k_;", "long_sum", None),
    "L0C too small": (
        CUBE,
        "1, kTile * kTile * sizeof(float)",
        "1, kTile * sizeof(float)",
        "tails",
        ("l0c-out-of-bounds", "Mmad("),
    ),
    "L0A too large": (CUBE, "(xInL0_, 2,", "(xInL0_, 3,", "tails", ("memory-exhausted", "(xInL0_, 3,")),
}


@pytest.mark.parametrize("soc", ["ascend910b", pytest.param("ascend950", marks=pytest.mark.long)])
def test_it_passes(soc, build_dir):
    report = Project(OPS, build_dir=build_dir).test("matmul_silu", backend="cpu", socs=soc, dtypes="float16")
    assert [(result.case, result.message) for result in report.results if result.status != "passed"] == []
    assert report.exit_status == 0


@pytest.mark.long
def test_a_long_sum_is_judged_alike_from_a_package(tmp_path, build_dir):
    project, wanted = Project(OPS, build_dir=build_dir), {"socs": "ascend910b", "dtypes": "float32"}
    (package,) = project.package("matmul_silu", toolchain="cpu", out=tmp_path, **wanted).packages
    report = project.test(package=package, shapes=[{"x": (64, 60000), "w": (64, 60000)}], **wanted)
    assert [(result.status, result.message) for result in report.results] == [("passed", "")]


@pytest.mark.long
@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(fault, tmp_path, build_dir):
    file, right, wrong, case, blamed = FAULTS[fault]
    kernel = shutil.copytree(OPS / "matmul_silu", tmp_path / "matmul_silu") / "op_kernel"
    edit(kernel / file, right, wrong)
    project = Project(tmp_path, build_dir=build_dir)
    (result,) = project.test(backend="cpu", socs="ascend910b", dtypes="float16", keyword=f"float16_{case}").results
    assert result.status == "failed"
    if blamed is None:
        assert "worst: y" in result.message
    else:
        finding = result.findings[0]
        line = (tmp_path / finding.file).read_text().splitlines()[finding.line - 1]
        assert (finding.kind, blamed[1] in line) == (blamed[0], True), (line, result.message)
