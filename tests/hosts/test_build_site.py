"""Whether this machine builds for a host, or the host itself. Only the choice is made: nothing compiles."""

import platform
import shutil

import numpy as np
import pytest

from ascbuild import Project, UnavailableError
from ascbuild.builder import mirror
from ascbuild.builder.step import Step
from ascbuild.pipeline.toolchains import choose_driver
from ascbuild.pipeline.workspace import open_workspace
from tests.standin.toolkit import make_toolkit
from tests.support.projects import write_scale

GLIBC = "import os\nreal = os.confstr\nos.confstr = lambda name: {!r} if 'GNU_LIBC' in name else real(name)\n"


@pytest.fixture
def choose(sshd, connect, notes, standin, tmp_path, monkeypatch):
    """Returns the driver and why the host builds, or None if this machine does."""
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))

    def choose(toolchain, toolkit=standin, disguise=""):
        (tmp_path / "sitecustomize.py").write_text(disguise)
        host = connect(sshd.config(tmp_path), prefix=("env", f"PYTHONPATH={tmp_path}", f"ASCEND_HOME_PATH={toolkit}"))
        with open_workspace(tmp_path, tmp_path / "build", notes, host) as workspace:
            driver = choose_driver(workspace, toolchain)
            reasons = [line.removeprefix("building on box: ") for line in notes.lines if line.startswith("building on")]
            assert bool(reasons) == workspace.mirror.is_used
        notes.lines.clear()
        return driver, next(iter(reasons), None)

    return choose


@pytest.mark.parametrize("toolchain", ["cpu", "cann"])
def test_a_host_with_an_older_glibc_or_none_builds_for_itself(choose, toolchain):
    ours = f"and this machine glibc {platform.libc_ver()[1]}"
    # As numbers, 2.9 is older than 2.17, and 2.100 newer.
    assert choose(toolchain, disguise=GLIBC.format("glibc 2.9"))[1] == f"it has glibc 2.9, {ours}"
    assert choose(toolchain, disguise=GLIBC.format(None))[1] == f"it has no glibc, {ours}"
    assert choose(toolchain, disguise=GLIBC.format("glibc 2.100"))[1] is None


def test_a_host_with_another_cann_builds_with_that_or_is_refused(choose, tmp_path, monkeypatch):
    theirs = make_toolkit(tmp_path / "Ascend", "8.1.RC1")
    driver, reason = choose("cann", theirs)
    assert (driver.toolkit.root, reason) == (str(theirs), "it has CANN 8.1.RC1, and this machine 9.1.0")

    with monkeypatch.context() as same:
        same.setenv("ASCEND_HOME_PATH", str(theirs))
        assert choose("cann", theirs)[1] is None
        # Two toolkits that do not say which release they are need not be the same one.
        next(theirs.glob("*/ascend_toolkit_install.info")).unlink()
        assert choose("cann", theirs)[1] == "it has CANN unknown, and this machine unknown"

    shutil.rmtree(theirs / "compiler/ccec_compiler")
    with pytest.raises(UnavailableError, match=r"cannot build for box: it has CANN .* lacks bisheng, ld\.lld"):
        choose("cann", theirs)


def test_what_is_tuned_for_this_cpu_goes_only_to_the_same_one(sshd, connect, tmp_path, monkeypatch):
    with connect(sshd.config(tmp_path)) as host:
        mirror.Mirror(host).check_portable([Step("tuned", ("g++", "-march=native"), (), ("/out",), "")])
    monkeypatch.setattr(mirror, "this_cpu", lambda: "another")
    (write_scale(tmp_path) / "ascbuild.toml").write_text('flags = ["-march=native"]')
    project = Project(tmp_path, remote="box", ssh_config=sshd.config(tmp_path))
    with pytest.raises(UnavailableError, match="tuned for this machine's CPU, and box has another"):
        project.run("scale", {"x": np.ones(1, np.float32)}, backend="cpu")
    assert not list(sshd.cache.glob("store/*"))
