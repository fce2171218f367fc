"""Cube and mixed kernels on their way to the device: both drivers, a package and a launch, against the stand-in."""

import json
import shutil

import pytest

from ascbuild import Project
from tests.support.projects import OPS, edit

CHIPS = {"ascend910b": "Ascend910B3", "ascend950": "Ascend950PR_9599"}


@pytest.fixture(autouse=True)
def toolkit(standin, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))


@pytest.fixture
def operator(tmp_path):
    return shutil.copytree(OPS / "matmul_silu", tmp_path / "matmul_silu")


def launched(operator, build_dir, soc, driver, dtype, shapes):
    """Tests a package of it on the device, and gives the kernel JSON."""
    project, build = Project(operator, build_dir=build_dir), {"socs": soc, "dtypes": dtype}
    made = project.package(**build, toolchain="cann", driver=driver, out=operator.parent / "out")
    for launch in ("direct", "aclnn"):
        report = project.test(backend="npu", package=made.packages[0], dtypes=dtype, shapes=[shapes], launch=launch)
        assert (report.backend, {(one.status, one.message) for one in report.results}) == ("npu", {("passed", "")})
    (artifact,) = made.build.artifacts
    return json.loads(artifact.path.with_suffix(".json").read_text())


@pytest.mark.parametrize(
    ("driver", "soc"),
    [
        ("bisheng", "ascend910b"),
        *(
            pytest.param(*pair, marks=pytest.mark.long)
            for pair in (("opc", "ascend910b"), ("opc", "ascend950"), ("bisheng", "ascend950"))
        ),
    ],
)
def test_a_mixed_kernel_runs_from_its_package(driver, soc, operator, build_dir, monkeypatch):
    monkeypatch.setenv("STANDIN_CHIP", CHIPS[soc])
    described = launched(operator, build_dir, soc, driver, "float16", {"x": (300, 70), "w": (150, 70)})
    assert (described["coreType"], {one["taskRation"] for one in described["kernelList"]}) == ("MIX", {"1:2"})


@pytest.mark.long
@pytest.mark.parametrize("driver", ["opc", "bisheng"])
def test_a_kernel_for_cube_cores_alone_is_launched_on_them(driver, operator, build_dir):
    entry = operator / "op_kernel/matmul_silu.cpp"
    edit(entry, "KERNEL_TYPE_MIX_AIC_1_2", "KERNEL_TYPE_AIC_ONLY")
    # One tile, whose rows in y are as far apart as in a slot.
    edit(
        entry,
        "SlotOf(workspace, block, turn), tile);\n        CrossCoreSetFlag<kWholeBlock, PIPE_FIX>(kFull)",
        "SlotOf(workspace, 0, 0), tile)",
    )
    edit(entry, "(pipe, x, w, workspace, shape);", "(pipe, x, w, y, shape);")
    edit(operator / "tests/assets/golden.py", "(sums / (1 + np.exp(-sums)))", "sums")
    described = launched(operator, build_dir, "ascend910b", driver, "float32", {"x": (40, 70), "w": (128, 70)})
    assert described["magic"] == "RT_DEV_BINARY_MAGIC_ELF_AICUBE"
