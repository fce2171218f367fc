"""Variants share one kernel library only when the compiler could not tell them apart."""

import pytest

from ascbuild.files import write_file
from tests.support.marked import compile_tree, write_marked
from tests.support.projects import edit


def libraries(root, body, files):
    folder = write_marked(root, "alpha")
    edit(folder / "op_kernel/alpha.cpp", "// BODY", f"\n{body}")
    for name, text in files.items():
        write_file(folder / name, text)
    return sum(step.outputs[0].endswith(".so") for step in compile_tree(root, dry_run=True).steps)


@pytest.mark.parametrize("body", ["", "// DTYPE_X", "y[1] = FORMAT_X;", "int MY_DTYPE_X;"])
def test_variants_share_when_no_macro_that_differs_is_used(tmp_path, body):
    assert libraries(tmp_path, body, {}) == 1


@pytest.mark.parametrize(
    ("body", "files"),
    [
        ("DTYPE_X value;", {}),
        ("#if ORIG_DTYPE_Y == DT_FLOAT\n#endif", {}),
        ("#define TYPE_OF(name) DTYPE_##name\nTYPE_OF(X) value;", {}),
        ("#define ID_OF(name) ORIG##_DTYPE_##name\ny[1] = ID_OF(X);", {}),
        ('#include "inner/typed.h"', {"op_kernel/inner/typed.h": "DTYPE_X value;"}),
        ('#define NAMED "typed.h"\n#include NAMED', {"op_kernel/typed.h": "DTYPE_X value;"}),
        ("#include <far.h>", {"more/far.h": "DTYPE_X value;", "ascbuild.toml": 'include_dirs = ["more"]'}),
        ("T value;", {"ascbuild.toml": 'flags = ["-DT=DTYPE_X"]'}),
        ("", {"ascbuild.toml": 'flags = ["-include", "typed.h"]'}),
    ],
)
def test_each_has_its_own_when_one_is(tmp_path, body, files):
    assert libraries(tmp_path, body, files) == 2


def test_both_are_served_by_the_one_library(tmp_path, build_dir):
    write_marked(tmp_path, "alpha")
    first, second = compile_tree(tmp_path, build_dir=build_dir).artifacts
    assert (first.variant, second.variant, first.path) == ("float32", "float16", second.path)


@pytest.mark.parametrize("use", ["JOIN(DT, YPE_X) value;", "#if JOIN(OR, IG_DTYPE_X) == DT_FLOAT\n#endif"])
def test_a_use_that_the_scan_cannot_see_is_refused(tmp_path, build_dir, use):
    assert libraries(tmp_path, f"#define JOIN(a, b) a##b\n{use}", {}) == 1
    report = compile_tree(tmp_path, build_dir=build_dir)
    assert not report.artifacts and "alpha/op_kernel/alpha.cpp:" in str(report.failures[0].error)
