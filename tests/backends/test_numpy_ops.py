"""The example operators, on a machine with no compiler."""

import shutil

import numpy as np
import pytest

from ascbuild import Project
from tests.support.projects import OPS, ascbuild, edit

NO_COMPILER = {"PATH": "/nonexistent", "CXX": ""}

MUTATIONS = {
    "sinh-constant": ("sinh/op_kernel/sinh_compute.h", "1.0f / 6", "1.0f / 5"),
    "sinh-call": ("sinh/op_kernel/sinh_compute.h", "Sub<float, false>(y, y,", "Add<float, false>(y, y,"),
    "sigmoid-call": ("sigmoid/op_kernel/arch35/sigmoid_dag.h", "Reg::Neg(", "Reg::Abs("),
    "sigmoid-offset": ("sigmoid/op_kernel/arch35/sigmoid_dag.h", "x + step * kLanes", "x"),
    "threshold-comparison": ("threshold/op_kernel/threshold_apt.cpp", "> threshold;", "< threshold;"),
    "threshold-tiling": ("threshold/op_host/arch35/threshold_tiling.cpp", "= *threshold", "= *threshold + 1"),
    "zeros_like-constant": ("zeros_like/op_kernel/arch35/zeros_like_dag.h", "MAKE_CONST(T, 0)", "MAKE_CONST(T, 1)"),
    "reduce_nansum-node": ("reduce_nansum/op_kernel/arch35/reduce_nansum_dag.h", "ReduceSumOp", "ReduceMaxOp"),
    "reduce_nansum-comparison": ("reduce_nansum/op_kernel/arch35/reduce_nansum_dag.h", "kEqual = 2", "kEqual = 5"),
}


@pytest.mark.long
def test_auto_takes_numpy_says_so_and_passes_every_vector_operator(build_dir):
    """Each dtype costs a parse of each key, so the others are left to .ci/run."""
    options = ("--build-dir", build_dir, "--dtype", "float32", "--json", "-j1")
    done = ascbuild("test", "--root", OPS, *options, **NO_COMPILER)
    assert done.status == 3, done.out
    assert done.json["backend"] == "numpy"
    assert "backend numpy: no CANN toolkit, and no C++ compiler on PATH" in done.err
    expected = {folder.name: "passed" for folder in OPS.glob("[a-z]*/")} | {"matmul_silu": "unsupported"}
    assert {(result["op"], result["status"]) for result in done.json["results"]} == set(expected.items())


@pytest.mark.long
def test_a_named_backend_never_falls_back_and_compile_says_what_still_works(build_dir):
    place = ("--root", OPS, "--build-dir", build_dir)
    assert ascbuild("run", "sinh", "-i", "x=float32[4]", "--backend", "cpu", *place, **NO_COMPILER).status == 3
    done = ascbuild("compile", "sinh", *place, **NO_COMPILER)
    assert done.status == 3
    assert "`ascbuild run` and `ascbuild test` still work" in " ".join(done.err.split())


def test_a_queue_kernel_is_unsupported(build_dir):
    arguments = ("sinh", "-i", "x=float32[4]", "--soc", "ascend910b", "--root", OPS, "--build-dir", build_dir)
    done = ascbuild("run", *arguments, "--json", **NO_COMPILER)
    assert done.status == 3
    assert done.json["error"].startswith("sinh/op_kernel/sinh.cpp:")
    assert "moves tiles through queues; --backend cpu" in done.json["error"]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return shutil.copytree(OPS, tmp_path_factory.mktemp("mutants") / "ops", ignore=shutil.ignore_patterns(".*"))


@pytest.mark.parametrize("name", MUTATIONS)
def test_a_changed_operator_gives_other_numbers(copy, build_dir, name):
    op, (file, old, new) = name.partition("-")[0], MUTATIONS[name]
    keyword = {"reduce_nansum": "float32_last_axis"}.get(op)
    shapes = [] if keyword else [(700,)]
    edit(copy / file, old, new)
    try:
        project = Project(copy, build_dir=build_dir)
        report = project.test([op], backend="numpy", dtypes=["float32"], keyword=keyword, shapes=shapes, jobs=1)
    finally:
        shutil.copy(OPS / file, copy / file)
    assert report.results[0].status == "failed"
    assert "wrong in 'y'" in report.results[0].message
    assert report.results[0].tiling.fields


def test_a_subclass_of_a_reduction_is_not_that_reduction(copy, build_dir):
    file = "reduce_nansum/op_kernel/arch35/reduce_nansum_dag.h"
    subclass = """struct SumOfSizes : Vec::ReduceSumOp<float> {
    #ifdef __CCE_AICORE__
        template <class Pattern, class Input, class S, class P>
        __aicore__ void PadValue(const LocalTensor<float>& tile, S& shape, P& padding) {
            AscendC::Abs(tile, tile, shape.value[0] * shape.value[1]);
        }
    #endif
    };
    constexpr int kCastNone"""
    edit(copy / file, "Bind<Vec::ReduceSumOp<float>,", "Bind<SumOfSizes,")
    edit(copy / file, "constexpr int kCastNone", subclass)
    x = np.random.default_rng(0).integers(-9, 9, (300, 70)).astype(np.float32)
    try:
        result = Project(copy, build_dir=build_dir).run("reduce_nansum", {"x": x, "axes": [0]}, backend="numpy")
    finally:
        shutil.copy(OPS / file, copy / file)
    np.testing.assert_array_equal(result.outputs["y"], np.abs(x).sum(axis=0))


def test_show_draws_the_dag(build_dir):
    place = ("--root", OPS, "--build-dir", build_dir)
    drawing = ["v2 = CopyOut<float>", "|- Out0<float>", "`- v1 = sigmoid_op::SigmoidOfTile<float>"]
    assert "\n  ".join(drawing) in ascbuild("show", "sigmoid", *place).out
    dags = ascbuild("show", "sigmoid", "--json", *place).json["dags"]
    assert sorted(dag["variants"] for dag in dags) == [["float16"], ["float32"]]
    assert dags[0]["nodes"][1]["operands"] == ["v0"]
    diagram = ascbuild("show", "sigmoid", "--mermaid", *place).out
    assert '```mermaid\nflowchart TD\n    v0["CopyIn#60;float#62;"]' in diagram
    assert "    v0 --> v1\n" in diagram
    assert ascbuild("show", "threshold", "--mermaid", *place).status == 2
