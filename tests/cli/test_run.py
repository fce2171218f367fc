"""`ascbuild run`, from a folder whose path has spaces and Chinese characters."""

import numpy as np
import pytest

from tests.support.projects import ascbuild, edit, write_scale


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("run") / "我的 算子"
    write_scale(root)
    x = np.arange(-3000, 3000, dtype=np.float32).reshape(3, 2000)
    np.save(root / "输入 x.npy", x)
    np.save(root / "fortran.npy", np.asfortranarray(x.astype(">f4")))
    np.save(root / "double.npy", x.astype(np.float64))
    np.save(root / "pickled.npy", np.array([{}], object))
    (root / "cut.npy").write_bytes((root / "输入 x.npy").read_bytes()[:500])
    (root / "empty.npy").touch()
    return root


@pytest.fixture
def run(root, build_dir):
    return lambda *arguments: ascbuild("run", *arguments, "--build-dir", build_dir, cwd=root)


@pytest.mark.parametrize("source", ["输入 x.npy", "fortran.npy", "double.npy:float32"])
def test_writes_one_file_per_output(run, root, source):
    done = run("scale", "-i", f"x={source}", "-a", "factor=-0.5", "--out", "结果 1", "--json")
    path = root / "结果 1/y.npy"
    assert (done.status, done.json["backend"], done.json["soc"], done.json["cores"]) == (0, "cpu", "ascend950", 4)
    assert done.json["outputs"] == {"y": {"dtype": "float32", "shape": [3, 2000], "path": str(path)}}
    assert done.json["findings"] == []
    np.testing.assert_array_equal(np.load(path), np.load(root / "输入 x.npy") * -0.5)


def test_a_literal_takes_the_operator_s_dtype_and_default_attributes(run):
    done = run("Scale", "-i", "x=[[1, 2.5], [-inf, 0]]")
    assert done.status == 0
    assert "y: float32[2, 2]" in done.out
    assert "[[  2.   5.]\n [-inf   0.]]" in done.out


def test_random_inputs_follow_the_seed(run):
    first, again, other = (run("scale", "-i", "x=float32[5]", "--seed", seed).out for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["scale", "-i", "x=nowhere.npy"], "cannot read nowhere.npy: No such file"),
        (["scale", "-i", "x=cut.npy"], "cut.npy is truncated"),
        (["scale", "-i", "x=empty.npy"], "empty.npy is truncated"),
        (["scale", "-i", "x=pickled.npy"], "not a .npy file of numbers"),
        (["scale", "-i", "x=double.npy"], "no variant for x=float64. For (x) it has (float32), (float16)"),
        (["scale", "-i", "x=flaot16[4]"], "Did you mean float16"),
        (["scale", "-i", "x=float32[-1]"], "whole numbers from 0 up"),
        (["scale", "-i", "x=float32[99999,99999]"], "over the limit"),
        (["scale", "-i", "x=[[1],[2,3]]"], "differ in length"),
        (["scale", "-i", "z=[1]"], "unknown input 'z'"),
        (["scale", "-i", "x"], "-i takes NAME=VALUE"),
        (["scale"], "input 'x' is missing"),
        (["scale", "-i", "x=[1]", "-a", "facter=2"], "unknown attribute 'facter'. Did you mean factor?"),
        (["scale", "-i", "x=[1]", "-a", "factor='big'"], "must be float"),
        (["scale", "-i", "x=[1]", "--soc", "ascend951"], "unknown SoC 'ascend951'"),
        (["scale", "-i", "x=[1]", "--soc", "ascend310p"], "does not support ascend310p"),
        (["scale", "-i", "x=[1]", "--backend", "gpu"], "unknown backend 'gpu'"),
        (["scale", "-i", "x=[1]", "--timeout", "0"], "timeout must be above 0"),
        (["scale", "-i", "x=float32[1,2,3,4,5]"], "\n  scale/op_host/scale_tiling.cpp:6: at most four axes"),
        (["scael", "-i", "x=[1]"], "Did you mean scale"),
        (["scale", "--no-such-option"], "--no-such-option"),
    ],
)
def test_a_bad_request_gets_one_message_and_status_2(run, arguments, words):
    done = run(*arguments, "--json")
    assert done.status == 2
    assert list(done.json) == ["error"]
    assert words in done.json["error"]
    assert done.err.endswith(f"error: {done.json['error']}\n")


@pytest.mark.parametrize(
    ("name", "statement", "kind"),
    [
        ("crashing", "*reinterpret_cast<volatile int*>(data.count) = 1;", "crash"),
        ("endless", "for (volatile int64_t n = data.count; n > 0;) {}", "timeout"),
    ],
)
def test_a_kernel_that_crashes_or_never_returns_is_a_finding(run, root, name, statement, kind):
    line = edit(write_scale(root, name) / f"op_kernel/{name}.cpp", "TPipe pipe;", f"{statement} TPipe pipe;")
    done = run(name, "-i", "x=[1]", "--timeout", "2", "--json")
    (finding,) = done.json["findings"]
    assert (done.status, done.json["outputs"]) == (1, {})
    assert (finding["kind"], finding["file"], finding["line"]) == (kind, f"{name}/op_kernel/{name}.cpp", line)


def test_a_key_that_was_not_built_is_caught_before_launch(run, root):
    edit(write_scale(root, "keyless") / "op_host/keyless_tiling.cpp", "SetTilingKey(0)", "SetTilingKey(7)")
    done = run("keyless", "-i", "x=[1]")
    assert done.status == 1
    assert "tiling chose key 7, but the kernel was built for 0" in done.err


def test_an_entry_may_share_its_name_with_a_c_library_function(run, root):
    edit(
        write_scale(root, "floor") / "op_kernel/floor.cpp",
        '#include "compute.h"',
        '#include <cmath>\n#include "compute.h"',
    )
    assert "[2. 4.]" in run("floor", "-i", "x=[1, 2]").out


def test_a_named_backend_never_falls_back(root, tmp_path):
    done = ascbuild("run", "scale", "-i", "x=[1]", "--backend", "cpu", "--build-dir", tmp_path, cwd=root, CXX="nope++")
    assert done.status == 3
    assert "CXX names 'nope++'" in done.err


def test_tiling_needs_a_core_only_when_there_is_work(run, root):
    edit(write_scale(root, "coreless") / "op_host/coreless_tiling.cpp", "tiling->count > TILE ? 4 : 1", "0")
    assert "y: float32[0, 3]" in run("coreless", "-i", "x=float32[0,3]").out
    assert "asked for 0 cores" in run("coreless", "-i", "x=[1]").err
