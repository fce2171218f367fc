import pytest

from ascbuild.errors import OperatorError, RequestError
from ascbuild.operators import Tree
from ascbuild.operators.candidates import snake_case
from tests.operators.trees import (
    CONFIGS,
    SOC,
    TENSORS,
    definition,
    kernel,
    keys_of,
    names,
    open_tree,
    operator,
    target_of,
    write,
)


def test_parts_are_classified_by_content(tmp_path):
    files = {
        "op_kernel/demo.cpp": kernel("demo", "REGISTER_TILING_DEFAULT(ns::Plan);"),
        "op_kernel/a_dag.h": "// DAGSch<Outputs>\nASCENDC_TPL_ARGS_DECL(Demo, X);",
        "op_kernel/b_struct.h": "using Dag = DAGSch<Outputs>;",
        "op_kernel/c.h": "struct Plan { int n; };",
        "op_host/shapes.cpp": "IMPL_OP_INFERSHAPE(Demo).InferShape(Same);",
        "op_kernel_aicpu/demo_def.cpp": definition("Other"),
        "tests/assets/golden.py": "raise SystemExit",
        "tests/st/arch35/cases.csv": "",
        "tests/ut/op_kernel/test.cpp": kernel("test"),
    }
    operator(tmp_path / "math/demo", files)
    (found,) = open_tree(tmp_path).operators
    assert (found.name, found.type, found.socs) == ("demo", "Demo", ("ascend950", "ascend910b"))
    parts = (found.kernels, found.tiling_keys, found.dags, found.structs, found.tiling, found.shape_inference)
    expected = ["demo.cpp", "a_dag.h", "b_struct.h", "c.h", "demo_tiling.cpp", "shapes.cpp"]
    assert [names(part) for part in parts] == [[name] for name in expected]
    assert names([found.golden, *found.cases]) == ["golden.py", "cases.csv"]


def test_a_golden_outside_assets_must_register_itself(tmp_path):
    operator(tmp_path / "demo", {"tests/st/torch/golden.py": "def main(): pass"})
    assert open_tree(tmp_path).operators[0].golden is None
    write(tmp_path / "demo", {"tests/ut/data/deep/golden.py": "__golden__ = {}"})
    assert open_tree(tmp_path).operators[0].golden.parent.name == "deep"


def test_what_is_not_an_operator(tmp_path):
    write(tmp_path, {"common/inc/x.h": "", "host_only/op_host/x_def.cpp": definition("X"), "library/op_kernel/x.h": ""})
    for folder in ("scripts/template/demo", ".hidden/demo", "out/demo", "math/tests/demo"):
        operator(tmp_path / folder)
    (tmp_path / "math/up").symlink_to(tmp_path)
    (tmp_path / "math/itself").symlink_to("itself")
    tree = Tree(tmp_path, tmp_path / "out")
    assert tree.operators == ()
    with pytest.raises(RequestError, match=r"Looked for .*op_kernel/"):
        tree.select([])


def test_links_do_not_repeat_an_operator(tmp_path):
    operator(tmp_path / "tree/math/demo")
    operator(tmp_path / "outside/linked")
    (tmp_path / "tree/alias").symlink_to("math")
    (tmp_path / "tree/more").symlink_to("../outside")
    (tmp_path / "tree/math/demo/op_kernel/loop").symlink_to(".")
    found = open_tree(tmp_path / "tree").operators
    assert [(str(one.path.relative_to(tmp_path / "tree")), len(one.kernels)) for one in found] == [
        ("math/demo", 1),
        ("more/linked", 1),
    ]


def test_broken_operators_are_problems_and_hide_nothing(tmp_path):
    operator(tmp_path / "good")
    operator(tmp_path / "no_def", {"op_host/no_def_def.cpp": None})
    operator(tmp_path / "no_entry", {"op_kernel/no_entry.cpp": None, "op_kernel/other.cpp": kernel("other")})
    operator(tmp_path / "no_tiling", {"op_host/no_tiling_tiling.cpp": None})
    operator(tmp_path / "typo", {"op_host/typo_def.cpp": definition("Typo", TENSORS + "AICore().AddConfg(1);")})
    tree = open_tree(tmp_path)
    assert [one.name for one in tree.operators if one.socs] == ["good", "no_entry", "no_tiling"]
    problems = {problem.path.name: problem.message for problem in tree.problems}
    expected = {"no_def": "no definition", "no_entry": "no_entry.cpp", "no_tiling": "no tiling", "typo": "AddConfg"}
    assert problems.keys() == expected.keys()
    assert all(expected[name] in message for name, message in problems.items())
    with pytest.raises(OperatorError, match=r"typo_def\.cpp:10"):
        tree.target(tree.operators[-1], SOC)


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    root = tmp_path_factory.mktemp("mixed")
    for path in ("math/add", "math/add_n", "experimental/math/add", "nn/relu"):
        operator(root / path)
    operator(root / "nn/p_relu", op_type="PRelu")
    return open_tree(root)


@pytest.mark.parametrize(
    ("patterns", "paths"),
    [
        (["add_n"], ["math/add_n"]),
        (["PRelu"], ["nn/p_relu"]),
        (["math/add"], ["math/add"]),
        (["./experimental/math/add/"], ["experimental/math/add"]),
        (["*relu", "relu"], ["nn/p_relu", "nn/relu"]),
        (["math/*"], ["math/add", "math/add_n"]),
        (["nn"], ["nn/p_relu", "nn/relu"]),
    ],
)
def test_selection(mixed, patterns, paths):
    assert [str(one.path.relative_to(mixed.root)) for one in mixed.select(patterns)] == paths


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("add", "experimental/math/add, math/add"),
        ("Add", "experimental/math/add, math/add"),
        ("rleu", "Did you mean relu"),
        ("nn/rleu", "Did you mean nn/relu"),
        ("z*", "unknown operator"),
        ("", "unknown operator"),
    ],
)
def test_selection_errors(mixed, pattern, message):
    with pytest.raises(RequestError, match=message):
        mixed.select([pattern])


def test_selecting_one_operator_parses_one_definition(tmp_path):
    for name in ("one", "two", "three"):
        operator(tmp_path / name)
    target_of(tmp_path, "two")
    assert len([file for file in (tmp_path / ".ascbuild/read").iterdir() if len(file.name) == 32]) == 1


@pytest.mark.parametrize(
    ("op_type", "name"),
    [
        ("PRelu", "p_relu"),
        ("ConcatDV2", "concat_dv2"),
        ("Conv2D", "conv2_d"),
        ("LSTMGrad", "lstm_grad"),
        ("A_B", "a_b"),
    ],
)
def test_snake_case(op_type, name):
    assert snake_case(op_type) == name


def project_definition(op_type):
    tiling = "static ge::graphStatus Tile(gert::TilingContext* context) { return context->Unknown(); }"
    return definition(op_type, TENSORS + "AICore().SetTiling(Tile);" + CONFIGS, tiling)


def test_msopgen_project(tmp_path):
    files = {
        "CMakePresets.json": "{}",
        "op_host/add_custom.cpp": '#include "add_custom_tiling.h"\n' + project_definition("AddCustom"),
        "op_host/add_custom_tiling.h": "BEGIN_TILING_DATA_DEF(Data) END_TILING_DATA_DEF",
        "op_kernel/add_custom.cpp": kernel("add_custom"),
        "op_host/sub/host.cpp": project_definition("SubCustom"),
        "op_kernel/sub/device.cpp": kernel("sub_custom"),
        "op_kernel/CMakeLists.txt": """
            npu_op_kernel_sources(kernels OP_TYPE SubCustom KERNEL_DIR sub KERNEL_FILE device.cpp)
            add_ops_compile_options(SubCustom OPTIONS -DFAST)
        """,
    }
    tree = open_tree(write(tmp_path, files))
    assert tree.problems == ()
    assert [(one.name, names(one.kernels), names(one.structs)) for one in tree.operators] == [
        ("add_custom", ["add_custom.cpp"], ["add_custom_tiling.h"]),
        ("sub_custom", ["device.cpp"], []),
    ]
    targets = [tree.target(one, SOC) for one in tree.operators]
    assert [(names(one.host_sources), one.kernel_options) for one in targets] == [
        (["add_custom.cpp"], ()),
        (["host.cpp"], ("-DFAST",)),
    ]


def test_flat_folder_and_lone_kernel(tmp_path):
    files = {
        "flat/demo_host.cpp": project_definition("Demo"),
        "flat/demo_kernel.cpp": kernel("demo"),
        "flat/main.cpp": "int main() {}",
        "lone/gelu.asc": kernel("gelu"),
    }
    tree = open_tree(write(tmp_path, files))
    assert [(one.name, names(one.kernels)) for one in tree.operators] == [
        ("demo", ["demo_kernel.cpp"]),
        ("gelu", ["gelu.asc"]),
    ]
    assert [problem.path.name for problem in tree.problems] == ["lone"]
    target = target_of(tmp_path)
    assert names([target.entry_file, *target.host_sources]) == ["demo_kernel.cpp", "demo_host.cpp"]


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
def test_files_as_editors_save_them(tmp_path, line_end):
    root = tmp_path / "我的 算子"
    files = {
        "op_kernel/demo.cpp": None,
        "op_kernel/real.cpp": kernel("demo", "TILING_KEY_IS(6);"),
        "CMakeLists.txt": "add_kernel_sources(\n KERNEL_SRC real.cpp # 入口\n)\n",
    }
    for file in operator(root / "demo", files).rglob("*.*"):
        comment = "// 中文注释\n".encode("gbk") if file.suffix == ".cpp" else b""
        file.write_bytes(b"\xef\xbb\xbf" + (comment + file.read_bytes()).replace(b"\n", line_end))
    assert keys_of(root) == [6]
