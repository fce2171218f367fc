"""The vector operators in ops/: they pass, and a wrong constant in any of them does not."""

import shutil

import pytest

from ascbuild import Project
from tests.support.projects import OPS, ascbuild, edit

# Each with one of the operator's own cases that must notice.
PLANTED = {
    "zeros_like": ("arch35/zeros_like_dag.h", "MAKE_CONST(T, 0)", "MAKE_CONST(T, 1)", "one_element"),
    "reduce_nansum": ("arch35/reduce_nansum_dag.h", "MAKE_CONST(float, 0)", "MAKE_CONST(float, 1)", "only_nan"),
    "sigmoid": ("arch35/sigmoid_dag.h", "Duplicate(one, 1.0f)", "Duplicate(one, 1.001f)", "tail"),
    "sinh": ("sinh_compute.h", "0.6931471806f", "0.6931f", "wide"),
    "threshold": ("threshold_apt.cpp", "1.0f : 0.0f", "1.0f : 0.001f", "default_threshold"),
}


@pytest.mark.parametrize(("op", "soc"), [*((op, "ascend950") for op in PLANTED), ("sinh", "ascend910b")])
def test_the_operator_passes_in_every_dtype(op, soc, build_dir):
    report = Project(OPS, build_dir=build_dir).test(op, backend="cpu", socs=soc)
    assert [(result.case, result.message) for result in report.results if result.status != "passed"] == []
    assert report.exit_status == 0


@pytest.mark.parametrize("op", PLANTED)
def test_a_planted_constant_fails(op, tmp_path, build_dir):
    file, right, wrong, case = PLANTED[op]
    edit(shutil.copytree(OPS / op, tmp_path / op) / "op_kernel" / file, right, wrong)
    chosen = ("--dtype", "float32", "-k", f"float32_{case}")
    done = ascbuild("test", "--root", tmp_path, "--build-dir", build_dir, *chosen, "--json")
    assert done.status == 1
    assert {result["status"] for result in done.json["results"]} == {"failed"}
    assert any("worst: y" in result["message"] for result in done.json["results"])


def test_the_page_has_the_matrix_the_plots_and_the_dag(tmp_path, build_dir):
    page = tmp_path / "report.html"
    report = Project(OPS, build_dir=build_dir).test("sigmoid", backend="cpu", shapes=[(5000,)], html=page)
    assert all(result.stats.bytes_moved >= 20000 and result.stats.peak_ub for result in report.results)
    for part in ("<th>float32<th>float16", "<svg", "SigmoidOfTile"):
        assert part in page.read_text()
