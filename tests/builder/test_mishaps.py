"""After any mishap during a build, the next one is right."""

import itertools
import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from ascbuild.files import let_settle
from ascbuild.hosts.runner import builds
from tests.support.marked import LOGGING_COMPILER, compile_tree, marks, set_mark, write_marked
from tests.support.projects import REPOSITORY, ascbuild, command_line, environment

COMPILE = ("compile", "--toolchain", "cpu", "--json", "--root")


def new_mark():
    """One that no cache has seen."""
    return os.urandom(6).hex()


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_marked(tmp_path_factory.mktemp("mishaps"), "alpha").parent


@pytest.fixture
def header(root, monkeypatch):
    monkeypatch.setenv("CXX", str(LOGGING_COMPILER))
    set_mark(root / "alpha/op_kernel/mark.h", "first")
    let_settle()
    assert marks(compile_tree(root)) == {"first"}
    return root / "alpha/op_kernel/mark.h"


@pytest.mark.parametrize("kind", ["kill", "full"])
@pytest.mark.parametrize("process", ["ascbuild", pytest.param("SCons", marks=pytest.mark.long)])
def test_a_kill_or_a_full_disk_at_every_point(root, header, tmp_path, kind, process):
    struck, path = tmp_path / "struck", f"{REPOSITORY}:{REPOSITORY}/tests/support/mishaps"
    for number in itertools.count(1):
        before = header.read_text()
        set_mark(header, new_mark())
        done = ascbuild(*COMPILE, root, PYTHONPATH=path, MISHAP=f"{kind} {process} {number}", MISHAP_STRUCK=str(struck))
        if not struck.exists():
            assert done.status == 0 and number > 3
            break
        struck.unlink()
        assert done.status in (-9, 3) or "cannot write to the shared cache" in done.err
        # Going back is the harder case: what was recorded before the mishap fits the sources again.
        if number % 2 == (kind == "kill"):
            header.write_text(before)
        let_settle()
        assert marks(compile_tree(root)) == {header.read_text().split('"')[1]}
    assert not list(root.rglob("*.part"))


def test_scons_and_its_compilers_end_with_an_ascbuild_that_is_killed(root, header, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    set_mark(header, mark := new_mark())
    variables = environment(COMPILER_MISCHIEF=f"exec sleep 600 > {shlex.quote(str(pipe))}")
    with subprocess.Popen(command_line(*COMPILE, root), env=variables) as build, pipe.open() as compiler:
        build.kill()
        assert compiler.read() == ""
    assert marks(compile_tree(root)) == {mark}


def test_a_compiler_that_fills_the_disk_leaves_no_half_output(root, header, monkeypatch):
    set_mark(header, mark := new_mark())
    with monkeypatch.context() as patch:
        half = 'for last; do :; done; echo half > "$last"; echo No space left on device; exit 1'
        patch.setenv("COMPILER_MISCHIEF", half)
        report = compile_tree(root)
    assert (report.exit_status, report.artifacts) == (3, ()) and "disk is full" in str(report.failures[0].error)
    assert marks(compile_tree(root)) == {mark}


@pytest.mark.parametrize("order", ['c++ "$@"; EDIT; exit', "EDIT"])
@pytest.mark.parametrize("is_undone", [False, True])
def test_an_edit_during_the_build(root, header, monkeypatch, order, is_undone):
    before, during = new_mark(), new_mark()
    set_mark(header, before)
    let_settle()
    with monkeypatch.context() as patch:
        edit = f"""echo '#define MARK "{during}"' > {shlex.quote(str(header))}"""
        patch.setenv("COMPILER_MISCHIEF", order.replace("EDIT", edit))
        compile_tree(root)
    if is_undone:
        set_mark(header, before)
    assert marks(compile_tree(root)) == {before if is_undone else during}


def test_two_builds_at_once_compile_once_between_them(root, header):
    set_mark(header, mark := new_mark())
    builds = [subprocess.Popen(command_line(*COMPILE, root), env=environment(), stdout=subprocess.PIPE) for _ in "ab"]
    reports = [json.loads(build.communicate()[0]) for build in builds]
    assert sorted(report["built"] for report in reports) == [0, 1]
    assert reports[0]["artifacts"] == reports[1]["artifacts"]
    assert mark.encode() in Path(reports[0]["artifacts"][0]["path"]).read_bytes()


def test_damaged_records_of_every_kind(root, header):
    set_mark(header, mark := new_mark())
    for pattern in ("compiled/*", "ledger/*", "*.json", "cpu/compiler-*", "read/scans", "read/" + "?" * 32):
        for file in root.glob(f".ascbuild/{pattern}"):
            file.write_bytes(file.read_bytes()[:-9] + b"\xff")
    assert marks(compile_tree(root)) == {mark}


def test_a_step_on_a_host_ends_at_a_tool_that_exits_0_without_its_output(tmp_path):
    ran, files = builds.run_and_collect([["true"], ["false"]], {}, str(tmp_path), [str(tmp_path / "out")], None)
    assert (ran.program, ran.status, files) == ("true", 0, {})
