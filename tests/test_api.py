"""`import ascbuild`."""

import inspect
import os
import re
import subprocess
import sys
from dataclasses import is_dataclass
from typing import get_type_hints

import numpy as np
import pytest

import ascbuild
from tests.support.projects import REPOSITORY, edit, write_scale
from tests.support.sshd import Network, Sshd


@pytest.mark.parametrize("name", ascbuild.__all__)
def test_each_public_name_is_documented(name):
    value = getattr(ascbuild, name)
    # A dataclass with no docstring is given its signature as one.
    assert value.__doc__ and not value.__doc__.startswith(f"{name}(")
    assert re.search(rf"`(ascbuild\.)?{name}\b", (REPOSITORY / "docs/python.md").read_text())
    assert name in dir(ascbuild)


def test_every_method_is_documented_and_its_result_is_public():
    public = {name: getattr(ascbuild, name) for name in ascbuild.__all__}
    for name, method in inspect.getmembers(ascbuild.Project, inspect.isfunction):
        if not name.startswith("_"):
            assert method.__doc__, name
            result = get_type_hints(method, localns=public)["return"]
            assert not is_dataclass(result) or result in public.values(), name


def test_the_package_loads_nothing_heavy():
    script = "import sys, ascbuild; print(ascbuild.__version__, {'numpy', 'msgspec', 'typer'} & set(sys.modules))"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY, text=True)
    assert printed == f"{ascbuild.__version__} set()\n"


class ForeignTensor:
    def __array__(self, dtype=None, copy=None):
        return np.array([1, 2], np.float16)


def test_output_gives_the_array_or_raises_the_findings(tmp_path, build_dir):
    folder = write_scale(tmp_path)
    project = ascbuild.Project(tmp_path, build_dir=build_dir)
    result = project.run("scale", {"x": ForeignTensor()}, backend="cpu")
    np.testing.assert_array_equal(result.output(), np.array([2, 4], np.float16), strict=True)
    assert result.output("y") is result.outputs["y"]
    assert np.load(result.save(os.fspath(tmp_path / "out"))["y"]).tolist() == [2, 4]
    with pytest.raises(ascbuild.RequestError, match="unknown output 'z'"):
        result.output("z")
    line = edit(folder / "op_kernel/scale.cpp", "DataCopyPad(result[start], b, copy)", "DataCopy(result, b, TILE)")
    with pytest.raises(ascbuild.OperatorError, match=rf"scale\.cpp:{line}: write of 2048 bytes"):
        project.run("scale", {"x": ForeignTensor()}, backend="cpu").output()


def test_a_with_block_shares_one_login_and_replaces_a_lost_one(tmp_path):
    with Sshd(tmp_path / "server") as sshd, Network(sshd.port) as network:
        project = ascbuild.Project(tmp_path, remote="box", ssh_config=sshd.config(tmp_path, Port=network.port))
        with project:
            assert project.clean_remote() == project.clean_remote()
            assert sshd.logins == 1
            network.cut_after = 1
            with pytest.raises(ascbuild.UnavailableError):
                project.clean_remote()
            network.cut_after = None
            project.clean_remote()
            assert (sshd.logins, bool(sshd.processes())) == (2, True)
        sshd.wait_until_idle()
        project.clean_remote()
        sshd.wait_until_idle()


def test_a_report_that_cannot_be_written_is_refused_before_the_work(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ascbuild.RequestError, match="file is not a folder that you may write in"):
        ascbuild.Project(tmp_path).test(junit=tmp_path / "file/below/results.xml")


def test_the_command_that_repeats_a_case_keeps_the_timeout(tmp_path):
    write_scale(tmp_path)
    (result,) = ascbuild.Project(tmp_path).test(backend="numpy", keyword="float32-7", timeout=2.5).results
    assert result.repeat.endswith("--backend numpy --timeout 2.5 -k float32-7")


def test_progress_hears_of_each_case_and_counts_operators(tmp_path):
    write_scale(tmp_path)
    heard, progress = [], ascbuild.Progress()
    progress.advance_within = progress.advance = heard.append
    ascbuild.Project(tmp_path, progress=progress).test(backend="cpu", dtypes=["float32"], shapes=[[8], [64]])
    assert heard[-3:] == [f"scale ascend950 ({cases} cases)" for cases in ("1 of 2", "2 of 2", "2")]
