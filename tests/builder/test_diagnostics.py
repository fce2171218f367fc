import shutil
import subprocess

import pytest

from ascbuild.builder.diagnostics import explain
from ascbuild.builder.missing import missing_in_program, missing_name
from ascbuild.errors import OperatorError, UnsupportedError

LIBRARY = """template <class T> void inner(T value) { value.missing(); }
template <class T> void outer(T value) { inner(value); }
template <class T> void absent(T) { static_assert(sizeof(T) == 0, "ascbuild does not implement Absent"); }
#define BROKEN(x) x + no_such_name
"""


@pytest.fixture(params=[name for name in ("g++", "clang++") if shutil.which(name)])
def explained(request, tmp_path):
    def run(body, types=("int", "float")):
        (tmp_path / "ours.h").write_text(LIBRARY)
        source = tmp_path / "my kernel.cpp"
        source.write_text(f'#include "ours.h"\nint main() {{\n    {body}\n}}\n')
        commands = ([request.param, f"-DDTYPE={name}", source, "-o", tmp_path / "out"] for name in types)
        logs = [subprocess.run(command, capture_output=True, text=True).stderr for command in commands]
        return explain(logs, tmp_path, lambda path: path.name == "ours.h", missing_name)

    return run


@pytest.mark.parametrize("body", ["outer(DTYPE{});", "return BROKEN(1);", "undeclared(DTYPE{});"])
def test_an_error_is_given_once_at_the_user_s_line(explained, body):
    error = explained(body)
    heading, quoted = str(error).splitlines()
    assert type(error) is OperatorError
    assert heading.startswith("my kernel.cpp:3: error: ")
    assert quoted.endswith(body)


def test_what_our_headers_lack_is_not_the_user_s_error(explained):
    error = explained("absent(DTYPE{});")
    assert type(error) is UnsupportedError
    assert str(error) == "my kernel.cpp:3: ascbuild does not implement Absent"


def test_a_compiler_s_crash_is_not_the_user_s_error(tmp_path):
    error = explain(["/op/kernel.cpp:2:37: internal compiler error: Segmentation fault\n"], tmp_path, lambda _: False)
    assert (error.exit_status, "Set CXX" in str(error)) == (3, True)


def test_a_link_error_names_the_symbol(explained):
    assert "declared_only()" in str(explained("void declared_only(); declared_only();", types=["int"]))


@pytest.mark.parametrize(
    ("name", "is_ours_to_add"),
    [("aclmdlRI", True), ("ACL_MODEL_RI_CAPTURE_MODE_GLOBAL", True), ("ACL_MEM_MALLOC_HUGE_FRIST", False)],
)
def test_a_part_of_the_runtime_that_we_lack_is_not_the_programs_error(name, is_ours_to_add):
    assert missing_in_program(f"'{name}' was not declared in this scope") == (name if is_ours_to_add else None)
