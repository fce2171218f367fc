"""The checker as `run` and `test` show it."""

import shutil
import subprocess

import pytest

from tests.support.projects import ascbuild, command_line, edit, environment, write_scale

INPUT = ("-i", "x=float32[3000]")


@pytest.fixture(scope="module")
def racy(tmp_path_factory, build_dir):
    """Options for an operator with right numbers and a missing queue, and the line that reads too soon."""
    root = tmp_path_factory.mktemp("racy")
    kernel = write_scale(root) / "op_kernel/scale.cpp"
    edit(kernel, "out.EnQue(b);\n        b = out.DeQue<DTYPE_X>();", "\n")
    line = edit(kernel, "DataCopyPad(result", "DataCopyPad(result")
    return ("scale", "--root", root, "--build-dir", build_dir, "--backend", "cpu"), line


def test_run_fails_with_the_finding_and_shows_what_was_used(racy):
    options, line = racy
    done = ascbuild("run", *options, *INPUT, "--json")
    (finding,) = done.json["findings"]
    assert done.status == 1
    place = {"kind": "missing-sync", "file": "scale/op_kernel/scale.cpp", "line": line}
    assert finding | {"message": ""} == place | {"message": "", "core": 0, "tensor": "UB", "offset": 4096}
    assert (done.json["stats"]["cores"], done.json["stats"]["peak_ub"]) == (4, 8192)
    done = ascbuild("run", *options, *INPUT, "--no-check")
    assert (done.status, "peak UB 8,192 bytes" in done.out, "12,000 written" in done.out) == (0, True, True)


def test_a_finding_fails_a_case_whose_numbers_match(racy):
    options = (*racy[0], "--dtype", "float32", "--shape", "3000", "--json")
    assert ascbuild("test", *options, "--no-check").status == 0
    done = ascbuild("test", *options)
    assert (done.status, {result["status"] for result in done.json["results"]}) == (1, {"failed"})


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_in_the_kernel_and_at_a_finding(racy):
    options, line = racy
    typed = "tbreak Compute<float>\ncontinue\nprint count\ncontinue\nbacktrace\ncontinue\nquit\n"
    done = subprocess.run(
        command_line("run", *options, *INPUT, "--gdb"), input=typed, env=environment(), capture_output=True, text=True
    )
    assert "GET_TILING_DATA(data, tiling);" in done.stderr
    assert "$1 = 1024" in done.stderr
    assert f"scale.cpp:{line}\n" in done.stderr.partition("SIGTRAP")[2]
    assert (done.returncode, "[missing-sync, core 0]" in done.stderr) == (1, True)


def test_gdb_refuses_what_it_cannot_debug(racy):
    for extra in (["--repeat", "2"], ["--backend", "npu"]):
        assert ascbuild("run", *racy[0], *INPUT, "--gdb", *extra).status == 2
