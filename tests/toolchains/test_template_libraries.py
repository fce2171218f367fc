"""What header-only libraries ask of the device compiler and of the toolkit's insides, through library_program.asc."""

from pathlib import Path

import numpy as np
import pytest

from ascbuild.builder.translator.brackets import with_keywords
from ascbuild.builder.translator.preprocessed import Preprocessed, SourceError
from ascbuild.builder.translator.specializations import rewrite_specializations

SOURCE = Path(__file__).with_name("library_program.asc").read_text()
FACTORS = np.random.default_rng(0).integers(-4, 4, (48, 32)).astype(np.float16)
A, B = FACTORS[:16], FACTORS[16:]


@pytest.fixture(scope="module", params=["ascend910b", pytest.param("ascend950", marks=pytest.mark.long)])
def program(request, build_program):
    built = build_program(SOURCE, soc=request.param)
    FACTORS.tofile(built.folder / "factors.bin")
    return built


def result(program, what):
    is_950 = program.built.recipe.soc.name == "ascend950"
    assert program.output(what) == ("207000\n" if is_950 else "0\n")
    return np.fromfile(program.folder / "c.bin", np.float16).reshape(A.shape)


@pytest.mark.parametrize("what", ["intrinsics", "internals"])
def test_an_instance_that_multiplies_gets_cube_cores(program, what):
    np.testing.assert_array_equal(result(program, what), A @ B.T)


def test_another_instance_of_that_kernel_gets_one_vector_core_a_block(program):
    np.testing.assert_array_equal(result(program, "rows"), A)


def test_a_vector_core_cuts_a_matrix_into_strips(program):
    np.testing.assert_array_equal(result(program, "strips").reshape(2, 16, 16), [A[:, :16], A[:, 16:]])


def test_a_division_by_zero_is_a_fault_once_its_result_is_used(program):
    np.testing.assert_array_equal(result(program, "last"), A)
    (finding,) = program.run("ahead").findings
    assert (finding.kind, finding.line) == ("crash", program.line_of("start % nextCount"))


def test_specialisations_in_a_class_and_the_floats_of_host_code(program):
    assert program.output("host") == "2 -1 -2 12 0 1 1 2\n1 3 2048 inf 3 127 256\n"


@pytest.mark.parametrize(
    "text",
    [
        "struct S { template <class T> void f(T); template <> void f(int) {} };",
        "struct S { template <int... N> void f(); template <> void f<1>() {} };",
        "struct S { template <int N> void f(); template <> void f<1>() {} }; template <int N> void S::f() {}",
    ],
)
def test_a_specialisation_that_cannot_be_rewritten_is_unsupported(text):
    with pytest.raises(SourceError, match=r"ascbuild does not implement .* set CXX=clang\+\+"):
        rewrite_specializations(Preprocessed(f'# 1 "main.asc"\n{text}\n', []))


def test_subscripts_and_strings_are_no_keywords():
    text = 'sizes[aicore] = ready[aicore] and print("[aicore] done [host, aicore]");'
    assert with_keywords(text) == text
