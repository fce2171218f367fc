"""`package --format wheel`."""

import os
import platform
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from ascbuild import Project, RequestError, install
from tests.pytorch.operators import write_operators
from tests.support.projects import REPOSITORY, ascbuild, write_scale

HERE = Path(__file__).parent
OPTIONS = {"format": "wheel", "vendor": "acme-ops", "socs": "ascend910b", "backward": {"scale": "scale(x=dy)"}}
needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")


@pytest.fixture(scope="module")
def project(tmp_path_factory, build_dir):
    write_operators(root := tmp_path_factory.mktemp("tree"))
    return Project(root, build_dir=build_dir)


def packaged(project, *ops, **options):
    report = project.package(ops, out=project.root / "dist", **OPTIONS | options)
    assert not report.build.failures
    (wheel,) = report.packages
    return wheel


def use(wheel, folder, kind, **variables):
    """With no compiler to be found."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--no-compile"]
    subprocess.run([*pip, "--target", folder, wheel], check=True)
    environment = os.environ | {"PYTHONPATH": f"{folder}:{REPOSITORY}", "PATH": str(folder)} | variables
    argv = [sys.executable, "-m", "tests.pytorch.wheel_user", kind]
    done = subprocess.run(argv, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.long
@needs_torch
def test_a_cpu_wheel_serves_pytorch(project, tmp_path):
    wheel = packaged(project, wheel_version="1.2rc1")
    assert wheel.name == f"acme_ops-1.2rc1+cpu.ascend910b-py3-none-linux_{platform.machine()}.whl"
    use(wheel, tmp_path / "site packages", "cpu")


@pytest.mark.long
@needs_torch
def test_an_npu_wheel_launches_on_the_current_stream(project, tmp_path, standin, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))
    wheel = packaged(project, dtypes="float32")
    assert "+npu.ascend910b-" in wheel.name
    shutil.copy(HERE / "torch_npu.py", tmp_path)
    variables = {"ASCEND_OPP_PATH": standin / "opp", "LD_LIBRARY_PATH": standin / "lib64"}
    use(wheel, tmp_path, "npu", STANDIN_ACLNN_LOG=tmp_path / "launches", **variables)


@pytest.mark.long
def test_a_wheel_is_reproducible_and_verified(project, tmp_path):
    wheel = packaged(project, "scale", dtypes="float32")
    write_scale(tmp_path / "another place")
    again = packaged(Project(tmp_path / "another place"), dtypes="float32")
    assert again.read_bytes() == wheel.read_bytes()
    inputs = {"x": np.ones(3, np.float32)}
    assert project.run("scale", inputs, package=wheel).output().tolist() == [2, 2, 2]
    with pytest.raises(RequestError, match="is a wheel; install it with pip"):
        install(wheel, tmp_path)
    with zipfile.ZipFile(wheel) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    changes = {
        "__init__.py was altered": {"acme_ops/__init__.py": b""},
        "extra.py was altered": {"acme_ops/extra.py": b""},
        "launcher is missing from it": {"acme_ops/vendors/acme-ops/cpu/launcher": None},
    }
    for message, change in changes.items():
        with zipfile.ZipFile(again, "w") as archive:
            for name, data in (members | change).items():
                if data is not None:
                    archive.writestr(name, data)
        with pytest.raises(RequestError, match=message):
            project.run("scale", inputs, package=again)
    again.write_bytes(wheel.read_bytes()[:-100])
    with pytest.raises(RequestError, match="cut short"):
        project.run("scale", inputs, package=again)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"vendor": "json"}, "'json' will not do; choose another --vendor"),
        ({"wheel_version": "v1+x"}, "not the version of a wheel"),
        ({"format": "run"}, "--backward needs --format wheel"),
        ({"backward": {"scale": "scale"}}, "scale takes no gradient of an output of scale"),
        ({"backward": {"blend": "scale"}}, "--backward is for operators of the wheel"),
    ],
)
def test_a_bad_request_is_refused_before_the_build(project, options, message):
    with pytest.raises(RequestError, match=message):
        project.package("scale", **OPTIONS | options)


def test_each_soc_has_a_wheel(project):
    options = ["--format=wheel", "--soc=ascend910b", "--soc=ascend950", "--backward", "scale=scale(x=dy)", "--json"]
    done = ascbuild("package", "scale", "--dry-run", *options, "--build-dir", project.build_dir, cwd=project.root)
    names = [Path(path).name.partition("-py3")[0] for path in done.json["planned_packages"]]
    assert names == ["customize-0.1+cpu.ascend910b", "customize-0.1+cpu.ascend950"]
