"""`test --watch`: whatever is edited, what it has last said of each operator is what a fresh `test` says."""

import json
import random
import signal
import subprocess
from contextlib import closing

import pytest

from ascbuild import Project, RequestError
from ascbuild.errors import AscbuildError
from ascbuild.files import write_file
from tests.support.projects import ascbuild, command_line, edit, environment, write_scale
from tests.support.sshd import Sshd

OPTIONS = {"backend": "cpu", "dtypes": "float32", "socs": "ascend910b"}
ARGUMENTS = ("--backend", "cpu", "--dtype", "float32", "--soc", "ascend910b")
CASES = "testcase_name,input_shapes,input_dtypes,attributes\nlong,\"((5000,),)\",\"('float32',)\",{'factor': 3.0}\n"
# A file, and two texts of which it has one. `beta` borrows alpha's compute.h, and that a header from outside the root.
SWAPS = [
    ("ops/alpha/op_kernel/compute.h", "Muls", "Adds"),
    ("ops/alpha/op_kernel/alpha.cpp", "TPipe pipe;", "TPipe pipe"),
    ("ops/beta/op_host/beta_tiling.cpp", "GetFloat(0);", "GetFloat(0) + 1;"),
    ("ops/beta/tests/assets/golden.py", "* factor", "/ factor"),
    ("ops/beta/tests/st/cases.csv", "long,", "renamed,"),
    ("ops/ascbuild.toml", "[[7]]", "[[9, 2]]"),
    ("ops/ascbuild.toml", "include_dirs", "inclued_dirs"),
    ("outside/shift.h", "= 0;", "= 1;"),
    ("outside/shift.h", "constexpr", "constexp "),
]


@pytest.fixture
def root(tmp_path):
    alpha, beta = (write_scale(tmp_path / "ops", name) for name in ("alpha", "beta"))
    write_file(tmp_path / "outside/shift.h", "constexpr float kShift = 0;\n")
    edit(alpha / "op_kernel/compute.h", "template", '#include "shift.h"\ntemplate')
    edit(alpha / "op_kernel/compute.h", "(factor)", "(factor + kShift)")
    edit(beta / "op_kernel/beta.cpp", '"compute.h"', '"../../alpha/op_kernel/compute.h"')
    write_file(beta / "tests/st/cases.csv", CASES)
    write_file(alpha.parent / "ascbuild.toml", 'include_dirs = ["../outside"]\n[operators.alpha]\nshapes = [[7]]\n')
    return alpha.parent


@pytest.fixture
def sshd(tmp_path):
    with Sshd(tmp_path / "server") as server:
        yield server


def swap(root, file, one, other):
    file = root.parent / file
    edit(file, *((one, other) if one in file.read_text() else (other, one)))


def verdicts(report):
    return {op: {(one.case, one.status) for one in group} for (op, _), group in report.by_operator().items()}


def fresh(root, build_dir):
    """In a process of its own."""
    document = ascbuild("test", "--root", root, "--build-dir", build_dir, *ARGUMENTS, "--json").json
    found = {}
    for result in document.get("results", ()):
        found.setdefault(result["op"], set()).add((result["case"], result["status"]))
    return found


@pytest.mark.long
def test_random_edits_never_leave_a_stale_verdict(root, build_dir, tmp_path):
    chance, seen = random.Random(1), set()
    # Each is made and undone, with others in between.
    edits = chance.sample(SWAPS, len(SWAPS))
    edits = [one for start in range(0, len(edits), 2) for _ in "ab" for one in edits[start : start + 2]]
    with closing(Project(root, build_dir=build_dir).watch(**OPTIONS)) as rounds:
        known = verdicts(next(rounds).outcome)
        for change in edits:
            swap(root, *change)
            outcome = next(rounds).outcome
            known = {} if isinstance(outcome, AscbuildError) else known | verdicts(outcome)
            assert known == fresh(root, tmp_path / "other"), change
            seen |= {status for results in known.values() for _, status in results}
    assert seen == {"passed", "failed", "error"}


def test_only_what_an_edit_affects_runs_again(root, build_dir):
    with closing(Project(root, build_dir=build_dir).watch(**OPTIONS)) as rounds:
        assert next(rounds).outcome.exit_status == 0
        for ignored in ("log.txt", "alpha/.golden.py.swp", "alpha/op_kernel/alpha.cpp~", "report.json"):
            write_file(root / ignored, "")
        swap(root, *SWAPS[3])
        second = next(rounds)
        assert (second.changed, verdicts(second.outcome).keys()) == ((root.parent / SWAPS[3][0],), {"beta"})
        write_file(root / "alpha/tests/assets/helper.py", "")
        third = next(rounds)
        assert (verdicts(third.outcome), third.still_failing) == ({"alpha": {("float32-7", "passed")}}, ("beta",))


def test_a_mistyped_name_ends_it(root, build_dir):
    with pytest.raises(RequestError, match="alpha"):
        next(Project(root, build_dir=build_dir).watch("alpah", **OPTIONS))


@pytest.mark.parametrize("ending", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.long)])
def test_the_command_keeps_one_login_and_ends_cleanly(ending, root, build_dir, sshd, tmp_path):
    place = ("--root", root, "--build-dir", build_dir, "--remote", "box", "--ssh-config", sshd.config(tmp_path))
    command = command_line("test", "alpha", *place, *ARGUMENTS, "--watch", "--json")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment(), **pipes) as process:
        try:
            first = json.loads(process.stdout.readline())
            edit(root / "alpha/tests/assets/golden.py", "* factor", "/ factor")
            second = json.loads(process.stdout.readline())
        finally:
            process.send_signal(ending)
        notes = process.communicate()[1]
    assert (first["exit_status"], second["exit_status"], second["changed"]) == (0, 1, ["alpha/tests/assets/golden.py"])
    assert (process.returncode, "Traceback" in notes, sshd.logins) == (128 + ending, False, 1)
    assert "\nfailed alpha ascend910b float32-7: " in notes
    sshd.wait_until_idle()
