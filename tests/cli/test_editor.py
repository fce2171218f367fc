"""compile_commands.json, as a real clangd finds and reads it."""

import json
import os
import shutil
import subprocess

import pytest

from ascbuild import Project
from tests.support.programs import need
from tests.support.projects import OPS, edit, refuse_early


@pytest.fixture
def project(tmp_path, build_dir):
    """Its build directory is in the default place, and is the shared one."""
    need("clangd")
    Project(tmp_path, build_dir=build_dir).list()
    # clangd would borrow the flags of an operator that an earlier test left in it.
    (build_dir / "compile_commands.json").unlink(missing_ok=True)
    (tmp_path / ".ascbuild").symlink_to(build_dir)
    return Project(tmp_path)


def errors(file):
    command = ["clangd", f"--check={file}", "--check-lines=1"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"XDG_CONFIG_HOME": os.devnull})
    assert "All checks completed" in done.stderr
    return [line for line in done.stderr.splitlines() if line.startswith("E[")]


def entries(project):
    listed = json.loads((project.build_dir / "compile_commands.json").read_text())
    below = f"{project.root}/"
    return {entry["file"].removeprefix(below): entry["arguments"] for entry in listed if below in entry["file"]}


def test_clangd_reads_a_new_operator_and_sees_a_mistake_in_it(project):
    project.new("demo")
    kernel = project.root / "demo/op_kernel/demo.cpp"
    assert "'kernel_operator.h' file not found" in errors(kernel)[0]
    assert project.compile(toolchain="cpu", dtypes="float16").exit_status == 0
    for name in ("op_kernel/demo.cpp", "op_kernel/demo_dag.h", "op_host/demo_tiling.cpp"):
        assert errors(project.root / "demo" / name) == []
    line = edit(kernel, "AscendC::TPipe", "AscendC::TPype")
    (error,) = errors(kernel)
    assert f"Line {line}: no type named 'TPype'" in error


def test_a_kernel_that_cannot_be_built_has_entries_for_each_soc_and_others_keep_theirs(project):
    shutil.copy(OPS / ".clangd", project.root)
    folder = shutil.copytree(OPS / "sinh", project.root / "sinh")
    for name in ("sinh.cpp", "sinh_apt.cpp"):
        refuse_early(folder / "op_kernel" / name)
    for soc in ("ascend910b", "ascend950"):
        assert project.compile(toolchain="cpu", socs=soc).exit_status == 3
    found = entries(project)
    assert set(found) == {
        str(file.relative_to(project.root)) for file in folder.rglob("*") if file.suffix in (".h", ".cpp")
    }
    assert "-D__NPU_ARCH__=2201" in found["sinh/op_kernel/arch22/sinh_tiling_data.h"]
    assert "-D__NPU_ARCH__=3510" in found["sinh/op_kernel/arch35/sinh_dag.h"]
    assert errors(folder / "op_kernel/sinh_compute.h") == []
