import math
from types import SimpleNamespace

import pytest

from ascbuild.errors import RequestError
from ascbuild.operators import AttrDef, TensorDef
from ascbuild.socs import find_soc
from ascbuild.testing.case_files import cases_of
from ascbuild.testing.case_table import lines_for, read_table
from ascbuild.testing.cases import Case, TensorSpec

TARGET = SimpleNamespace(
    inputs=[TensorDef(name, "required", (), ()) for name in ("x", "axes", "bias")],
    outputs=[TensorDef("y", "required", (), ())],
    attrs=[AttrDef("keep_dims", "bool", False)],
)
HEADER = [
    "testcase_name",
    "op_name",
    "input_shapes",
    "input_dtypes",
    "output_dtypes",
    "attributes",
    "input_data_ranges",
]
ROW = [
    "求和",
    "sum",
    "((4, 8), (), None)",
    "('fp16', 'int32', None)",
    "('fp16',)",
    "{'axis': 1, 'keep_dims_in__': True}",
]
ROW += ["((-inf, 2, 0), (0, 1))"]
EXPECTED = Case(
    "求和",
    {"x": TensorSpec((4, 8), "float16", (-math.inf, 2, 0)), "axes": TensorSpec((1,), "int32", (0, 1), 1)},
    {"keep_dims": True},
    {"y": "float16"},
)


def table(*rows, delimiter=",", end="\n"):
    return "".join(delimiter.join(f'"{cell}"' if delimiter in cell else cell for cell in row) + end for row in rows)


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "cases.csv").write_bytes(text.encode(encoding))
        return cases_of(read_table(tmp_path / "cases.csv", "cases.csv"), TARGET, find_soc("ascend950"))

    return run


@pytest.mark.parametrize(
    "text",
    [
        table(HEADER, ROW),
        "\ufeff" + table(HEADER, ROW, end="\r\n"),
        table(HEADER, ROW, delimiter=";"),
        table(HEADER, ROW, delimiter="\t"),
        table([f" {name.upper()} " for name in HEADER], [""] * 7, ROW, []),
        table(["Cases for sum"], [], HEADER[::-1], ROW[::-1]),
        table([*HEADER, "remark", ""], [*ROW, "anything", "", ""]),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, text):
    assert read(text) == [EXPECTED]


@pytest.mark.parametrize(
    ("column", "cell", "words"),
    [
        ("input_shapes", "", "input_shapes is empty"),
        ("input_shapes", "((4, 8", "input_shapes: cannot read"),
        ("input_shapes", "((1,), (1,), (1,), (1,))", "has 4 entries, but the operator has 3"),
        ("input_shapes", "((4.5,), (1,))", "whole numbers"),
        ("input_dtypes", "('float17',)", "unknown dtype 'float17'"),
        ("attributes", "__import__('os').getcwd()", "attributes: cannot read"),
        ("input_data_ranges", "('low', 'high')", "must give numbers"),
    ],
)
def test_a_broken_row_is_named_and_spares_the_rest(read, column, cell, words):
    broken, good = read(table(HEADER, [cell if n == column else c for n, c in zip(HEADER, ROW, strict=True)], ROW))
    assert good == EXPECTED
    assert broken.obstacle[0] == "error"
    assert broken.obstacle[1].startswith("cases.csv:2: ")
    assert words in broken.obstacle[1]


@pytest.mark.parametrize(
    ("series", "runs"), [("('Ascend950',)", True), ("Ascend910B", False), ("('-Ascend950',)", False), ("", True)]
)
def test_soc_series(read, series, runs):
    (case,) = read(table([*HEADER, "soc_series"], [*ROW, series]))
    assert (case.obstacle is None) == runs


@pytest.mark.parametrize(
    ("name", "selected", "expected"),
    [
        ("reduce_sum", ["reduce_sum"], "ac"),
        ("abs", ["abs", "reduce_sum"], "bc"),
        ("new", ["new", "abs"], "c"),
        ("new", ["new"], "abc"),
    ],
)
def test_rows_of_other_operators_are_left_to_them_unless_the_file_is_borrowed(tmp_path, name, selected, expected):
    (tmp_path / "all.csv").write_text(table(HEADER, ["a", "ReduceSum"], ["b", "abs"], ["c", ""]))
    lines = lines_for(name, read_table(tmp_path / "all.csv", "all.csv"), set(selected))
    assert "".join(line.name for line in lines) == expected


@pytest.mark.parametrize(
    ("text", "encoding", "words"), [("a,b\n1,2\n", "utf-8", "no header row"), (table(HEADER), "utf-16", "CSV UTF-8")]
)
def test_a_file_that_is_not_a_case_file_is_refused(read, text, encoding, words):
    with pytest.raises(RequestError, match=words):
        read(text, encoding)


OLDER = {
    "testcase_name": "old",
    "dyn_inputs": "((-1, -1), (2,), (-1,))",
    "dyn_input_dtypes": "('float16', 'int32', 'float32')",
    "stc_inputs": "((4, 8), (3,))",
    "stc_input_dtypes": "('float16', 'float32')",
    "stc_outputs": "((1, 1),)",
    "const_input_indexes": "(1,)",
    "other_compilation_params": "{'keep_dims': True}",
    "other_runtime_params": "{'axes': [0, 1]}",
}


def test_the_older_format_leaves_constant_inputs_out_of_its_shapes(read):
    (case,) = read(table(OLDER, OLDER.values()))
    assert case.inputs == {
        "x": TensorSpec((4, 8), "float16"),
        "axes": TensorSpec((2,), "int32", (), (0, 1)),
        "bias": TensorSpec((3,), "float32"),
    }
    assert (case.attrs, case.output_shapes) == ({"keep_dims": True}, {"y": (1, 1)})


@pytest.mark.parametrize(
    ("cells", "status", "words"),
    [
        ({"other_runtime_params": "{}"}, "error", "'axes' is in const_input_indexes"),
        ({"stc_input_as_list_distribution": "(2, 0)"}, "unsupported", "nest a list's shapes"),
    ],
)
def test_a_row_of_the_older_format_is_not_guessed_at(read, cells, status, words):
    (case,) = read(table(OLDER | cells, (OLDER | cells).values()))
    assert case.obstacle[0] == status
    assert words in case.obstacle[1]
