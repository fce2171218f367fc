"""How commands report the device compiler's rules, and when they look at them again."""

import shutil
import subprocess

import msgspec
import numpy as np
import pytest

from ascbuild import OperatorError, Project
from ascbuild.source.rules import checker
from tests.support.programs import need
from tests.support.projects import ascbuild, edit, refuse_early, write_scale

MENDED, BROKEN = "static_cast<T>(factor)", "static_cast<T>(factor) * static_cast<T>(1)"
SAYS = "scale/op_kernel/compute.h:5: error: ascend910b cannot compute with a scalar half"


@pytest.fixture
def header(tmp_path):
    """It breaks a rule of ascend910b, for float16 alone."""
    header = write_scale(tmp_path / "tree") / "op_kernel/compute.h"
    edit(header, MENDED, BROKEN)
    return header


@pytest.fixture
def project(tmp_path, header, build_dir):
    return Project(tmp_path / "tree", build_dir=build_dir)


@pytest.fixture
def parses(monkeypatch):
    """Grows by one for each check that is not remembered."""
    done, parse = [], checker.parse
    monkeypatch.setattr(checker, "parse", lambda *arguments: done.append(arguments) or parse(*arguments))
    return done


def run(project, dtype, backend, soc="ascend910b"):
    return project.run("scale", {"x": np.ones(8, dtype)}, soc=soc, backend=backend)


def test_a_breach_fails_its_variant_like_a_compile_error_until_it_is_mended(project, header):
    for _ in range(2):
        report = project.compile(toolchain="cpu", socs="ascend910b")
        assert (report.exit_status, report.failed) == (1, 1)
        assert [artifact.variant for artifact in report.artifacts] == ["float32"]
        assert str(report.failures[0].error).startswith(SAYS) and BROKEN in str(report.failures[0].error)
    with pytest.raises(OperatorError, match=SAYS):
        run(project, "float16", "cpu")
    edit(header, BROKEN, MENDED)
    assert project.compile(toolchain="cpu", socs="ascend910b").exit_status == 0


def test_the_numpy_backend_needs_no_compiler_for_it_and_each_soc_has_its_own_rules(project):
    common = ("test", "--root", project.root, "--build-dir", project.build_dir, "--shape", "8", "--dtype", "float16")
    refused = ascbuild(*common, "--soc", "ascend910b", PATH="", CXX="")
    assert refused.status == 1 and "backend numpy" in refused.err and SAYS in refused.out + refused.err
    accepted = ascbuild(*common, "--soc", "ascend950", PATH="", CXX="")
    assert "cannot compute" not in accepted.out and "moves tiles through queues" in accepted.out


def test_a_verdict_serves_other_checkouts_until_a_header_changes(tmp_path, header, parses, monkeypatch):
    def refusal(root):
        with pytest.raises(OperatorError, match=SAYS.replace(":5:", r":\d:")) as raised:
            run(Project(root), "float16", "numpy")
        return str(raised.value)

    monkeypatch.setenv("ASCBUILD_CACHE_DIR", str(cache := tmp_path / "cache"))
    copy = shutil.copytree(tmp_path / "tree", tmp_path / "copy")
    assert refusal(tmp_path / "tree") == refusal(tmp_path / "tree") == refusal(copy)
    assert len(parses) == 1
    edit(copy / "scale/op_kernel/compute.h", "template", "\ntemplate")
    assert "compute.h:6:" in refusal(copy) and len(parses) == 2

    for damaged in (*cache.glob("steps/??/*"), *tmp_path.glob("tree/.ascbuild/read/rules/*.pch")):
        damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
    edit(header, "template", "\ntemplate")
    assert "compute.h:6:" in refusal(tmp_path / "tree") and len(parses) == 3


def test_the_device_compilers_verdict_stands_and_ours_only_explains_it(project, header, standin, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))
    options = {"socs": "ascend910b", "dtypes": "float16", "driver": "bisheng"}
    assert project.compile(**options).exit_status == 0
    edit(header, "#pragma once", 'static_assert(false, "not support");')
    theirs, _, ours = str(project.compile(**options).failures[0].error).partition("By ascbuild's own check")
    assert "not support" in theirs and SAYS in ours


@pytest.mark.parametrize(("soc", "lines"), [("ascend910b", {2, 4, 5, 6, 7}), ("ascend950", {2, 6, 7})])
def test_an_editor_warns_of_what_clang_can_see(project, header, soc, lines):
    need("clang++")
    # It is turned down before anything is compiled, and gets its entries all the same.
    refuse_early(header.with_name("scale.cpp"))
    project.compile(toolchain="cpu", socs=soc)
    header.write_text("""#include "kernel_operator.h"
        struct Shape { virtual int Sides(); };
        void Compute(half h, bfloat16_t b, float f) {
            h = h + h;
            f = float(b);
            f = f * 0.5;
            f = *new float[2];
            f = float(h) * 0.5f + AscendC::ToFloat(b);
        }""")
    entries = msgspec.json.decode((project.build_dir / "compile_commands.json").read_bytes())
    (arguments,) = (entry["arguments"] for entry in entries if entry["file"] == str(header))
    log = subprocess.run([*arguments, "-fsyntax-only"], capture_output=True, text=True, check=True).stderr
    warnings = (line.removeprefix(f"{header}:") for line in log.splitlines() if ": warning: " in line)
    assert {int(warning.partition(":")[0]) for warning in warnings} == lines
