"""`list`, `show` and `clean`, which need no compiler."""

import subprocess
import sys

import pytest

from tests.support.projects import OPS, ascbuild, edit, environment, write_scale


def test_list_gives_parts_relative_to_the_root_with_no_compiler(tmp_path):
    done = ascbuild("list", "--root", OPS, "--build-dir", tmp_path, "--json", PATH="")
    operators = {operator["name"]: operator for operator in done.json["operators"]}
    assert (done.status, done.json["problems"]) == (0, [])
    assert sorted(operators) == ["matmul_silu", "reduce_nansum", "sigmoid", "sinh", "threshold", "zeros_like"]
    assert (operators["sinh"]["type"], sorted(operators["sinh"]["socs"])) == ("Sinh", ["ascend910b", "ascend950"])
    for part in ("kernels", "dags", "tiling_keys", "structs"):
        assert operators["sinh"][part]
        assert all(file.startswith("sinh/") and (OPS / file).is_file() for file in operators["sinh"][part])


def test_show_gives_the_signature_and_keys(tmp_path):
    shown = ascbuild("show", "ReduceNansum", "--root", OPS, "--build-dir", tmp_path, "--json", PATH="").json
    assert [tensor["name"] for tensor in shown["inputs"] + shown["outputs"]] == ["x", "axes", "y"]
    assert [tensor["value_dependent"] for tensor in shown["inputs"]] == [False, True]
    assert shown["read_by_host"] == ["axes"]
    stated = {"name": "keep_dims", "type": "bool", "required": False, "default": False}
    assert shown["attrs"][0] == stated | {"version": 0}
    assert len({variant["name"] for variant in shown["variants"]}) == 6
    assert len({key["key"] for key in shown["tiling_keys"]}) == len(shown["tiling_keys"]) > 1
    assert all(key["args"] for key in shown["tiling_keys"])


def test_a_broken_operator_is_a_problem_beside_the_others(tmp_path):
    write_scale(tmp_path, "good")
    edit(write_scale(tmp_path, "bad") / "op_host/bad_def.cpp", 'Input("x")', 'Input("x"')
    done = ascbuild("list", cwd=tmp_path)
    assert done.status == 0
    assert "problem: bad" in done.out
    assert "2 operators, 1 problem" in done.out


@pytest.mark.parametrize(("command", "status"), [("list", 0), ("compile", 2), ("test", 2)])
def test_a_folder_with_no_operators_says_what_was_looked_for(tmp_path, command, status):
    done = ascbuild(command, cwd=tmp_path)
    assert done.status == status
    assert "Looked for folders with a .cpp file under op_kernel/" in done.out + done.err


def test_an_operator_with_no_tensors_has_no_dtype_to_select(tmp_path):
    definition = write_scale(tmp_path) / "op_host/scale_def.cpp"
    lines = definition.read_text().splitlines(keepends=True)
    definition.write_text("".join(line for line in lines if ".DataType(" not in line))
    done = ascbuild("compile", "--dtype", "float32", "--dry-run", cwd=tmp_path)
    assert done.status == 2
    assert "scale has no variant for float32, as it has no tensors" in done.err


def test_clean_removes_only_what_ascbuild_made(tmp_path):
    write_scale(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    for options in ([], ["--build-dir", "scale"]):
        ascbuild("list", *options, cwd=tmp_path)
        assert [file.read_text() for file in tmp_path.rglob(".gitignore")] == ["*\n"]
        assert ascbuild("clean", *options, cwd=tmp_path).out.startswith("removed ")
        assert ascbuild("clean", *options, cwd=tmp_path).out.startswith("nothing to remove")
        assert sorted(tmp_path.rglob("*")) == before


def test_the_program_starts_without_its_heavy_libraries():
    script = "import sys, ascbuild.cli.app; print({'numpy', 'jinja2', 'clang', 'SCons', 'paramiko'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], env=environment(), text=True) == "set()\n"
