import json
from pathlib import Path

import pytest

from ascbuild.errors import OperatorError, UnsupportedError
from ascbuild.operators.kernels import macros_after
from ascbuild.operators.key_templates import KERNEL_TYPES
from ascbuild.operators.model import TilingField, TilingStruct
from tests.operators.trees import SOC, kernel, kernels_of, keys_of, open_tree, operator

CASES = json.loads((Path(__file__).parents[1] / "data/tiling_keys.json").read_text())["cases"]


def demo(root, body="", before="", files=None):
    operator(root / "demo", {"op_kernel/demo.cpp": kernel("demo", body, before)} | (files or {}))
    return root


@pytest.fixture(scope="module")
def vectors(tmp_path_factory):
    root = tmp_path_factory.mktemp("vectors")
    for index, case in enumerate(CASES):
        name = f"case{index}"
        source = kernel(name, before='#include "key.h"')
        operator(root / name, {f"op_kernel/{name}.cpp": source, "op_kernel/key.h": case["header"]})
    with open_tree(root) as tree:
        yield tree


@pytest.mark.parametrize("index", range(len(CASES)), ids=[case["name"] for case in CASES])
def test_keys_equal_the_vendors(vectors, index):
    case = CASES[index]
    target = vectors.target(*vectors.select([f"case{index}"]), SOC)
    if case.get("error"):
        with pytest.raises(OperatorError, match=r"key\.h:\d+: "):
            vectors.kernel(target, target.variants[0], SOC)
        return
    for variant in target.variants:
        found = vectors.kernel(target, variant, SOC)
        kept = case.get("kept_when_input0_is", {}).get(variant.name)
        expected = [key for key in case["keys"] if kept is None or key["key"] in kept]
        assert [key.key for key in found.keys] == [key["key"] for key in expected]
        for key, wanted in zip(found.keys, expected, strict=True):
            assert list(key.template_args) == wanted["args"]
            assert [value for _, value in key.args] == wanted["values"]
            assert key.kernel_type == KERNEL_TYPES.get(wanted.get("kernel_type"))
            assert (key.tiling_struct, key.group) == (wanted.get("tiling_struct"), wanted.get("group"))
            assert key.deterministic == {"true": True, "false": False}.get(wanted.get("deterministic"))
        assert bool(found.warnings) == (not case["host_agrees"] or not expected)


def test_a_kernel_with_no_keys_has_key_zero(tmp_path):
    found = kernels_of(demo(tmp_path))["float32"]
    assert ([key.key for key in found.keys], found.warnings, found.reads_key_macro) == ([0], (), False)


def test_plain_keys_follow_each_variants_macros(tmp_path):
    body = """
        if (TILING_KEY_IS(WIDE)) {}  // TILING_KEY_IS(9)
        #if ORIG_DTYPE_X == DT_FLOAT16 && __NPU_ARCH__ == 3510
        if (TILING_KEY_IS(3) || TILING_KEY_IS(WIDE)) {}
        #endif
    """
    found = kernels_of(demo(tmp_path, body, "#define WIDE 10000000000000000001UL"))
    assert [key.key for key in found["float32"].keys] == [10000000000000000001]
    assert [key.key for key in found["float16"].keys] == [10000000000000000001, 3]


def test_the_last_option_for_a_macro_counts():
    options = ["-DGONE", "-O2", "-UGONE", "-UOLD", "-DSUM=a=b", "-UBARE", "-DBARE"]
    assert macros_after(options, {"OLD": "1", "KEPT": "2"}) == {"KEPT": "2", "SUM": "a=b", "BARE": "1"}


def test_keys_survive_errors_and_missing_includes(tmp_path):
    before = '#include "absent.h"\nUnknown<3 thing; }\n'
    assert keys_of(demo(tmp_path, "Nonsense(; if (TILING_KEY_IS(4)) {}", before)) == [4]


def test_a_constant_is_no_key(tmp_path):
    found = kernels_of(demo(tmp_path, "TILING_KEY_IS(kFast); TILING_KEY_IS(2);", "constexpr int kFast = 1;"))["float32"]
    assert [key.key for key in found.keys] == [2]
    assert "skips the key 'kFast'" in found.warnings[0]


def test_types_groups_and_structs_by_key(tmp_path):
    body = """
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
        KERNEL_TASK_TYPE(LIMIT, KERNEL_TYPE_MIX_AIC_1_2);
        REGISTER_TILING_DEFAULT(ns::Small);
        REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR >= LIMIT && "
                                      "(TILING_KEY_VAR & 1) == 0", Big<int, 2>);
        if (TILING_KEY_IS(1)) {} else if (TILING_KEY_LIST(LIMIT, 21)) {}
    """
    found = kernels_of(demo(tmp_path, body, "#define LIMIT 20"))["float32"]
    assert [(key.key, key.kernel_type, key.tiling_struct, key.group) for key in found.keys] == [
        (1, "AIV_ONLY", "ns::Small", None),
        (20, "MIX_AIC_1_2", "Big<int, 2>", 1),
        (21, "AIV_ONLY", "ns::Small", 1),
    ]
    assert not found.reads_key_macro


def test_a_struct_condition_may_name_a_template_parameter(tmp_path):
    before = """
        ASCENDC_TPL_ARGS_DECL(Demo, ASCENDC_TPL_UINT_DECL(MODE, 2, ASCENDC_TPL_UI_LIST, 7, 8));
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(MODE, ASCENDC_TPL_UI_LIST, 7, 8)),);
    """
    body = 'REGISTER_TILING_DEFAULT(A); REGISTER_TILING_FOR_TILINGKEY("MODE == 8", B);'
    assert [key.tiling_struct for key in kernels_of(demo(tmp_path, body, before))["float32"].keys] == ["A", "B"]
    broken = demo(tmp_path / "broken", body.replace("==", "="), before)
    assert [key.tiling_struct for key in kernels_of(broken)["float32"].keys] == ["A", "A"]


def test_a_broken_struct_condition_is_an_error(tmp_path):
    with pytest.raises(OperatorError, match=r"demo\.cpp:4: a condition"):
        kernels_of(demo(tmp_path, 'REGISTER_TILING_FOR_TILINGKEY("TILING_KEY_VAR = 1", B);'))


@pytest.mark.parametrize("use", ["#if TILING_KEY_VAR == 1\n#endif", "Run<TILING_KEY_VAR>();"])
def test_use_of_the_key_macro_is_noticed(tmp_path, use):
    assert kernels_of(demo(tmp_path, f"TILING_KEY_IS(1);\n{use}"))["float32"].reads_key_macro


def test_a_declaration_from_a_missing_header_is_unsupported(tmp_path):
    before = '#include "toolkit/keys.h"\nASCENDC_TPL_ARGS_DECL(Demo, TOOLKIT_KEYS());'
    with pytest.raises(UnsupportedError, match=r"TOOLKIT_KEYS.*toolkit/keys\.h"):
        kernels_of(demo(tmp_path, before=before))


def test_host_structs(tmp_path):
    header = """
        #include "register/tilingdata_base.h"
        namespace optiling {
        constexpr uint32_t RANK = 2 * 4;
        BEGIN_TILING_DATA_DEF(Split)
        TILING_DATA_FIELD_DEF(int64_t, rows);
        END_TILING_DATA_DEF;
        REGISTER_TILING_DATA_CLASS(SplitOp, Split)
        BEGIN_TILING_DATA_DEF(Whole)
        TILING_DATA_FIELD_DEF_ARR(uint32_t, RANK, shape)
        TILING_DATA_FIELD_DEF_STRUCT(Split, split);
        END_TILING_DATA_DEF
        REGISTER_TILING_DATA_CLASS(Demo, Whole);
        REGISTER_TILING_DATA_CLASS(Demo_2, Split);
        }
    """
    files = {
        "op_host/data.h": header,
        "op_host/demo_tiling.cpp": '#include "data.h"\nIMPL_OP_OPTILING(Demo).Tiling(T);',
    }
    found = kernels_of(demo(tmp_path, "TILING_KEY_IS(1); TILING_KEY_IS(2);", files=files))["float32"]
    assert [key.tiling_struct for key in found.keys] == ["Whole", "Split"]
    assert found.host_structs == (
        TilingStruct("Split", (TilingField("rows", "int64_t"),)),
        TilingStruct("Whole", (TilingField("shape", "uint32_t", 8), TilingField("split", "Split"))),
    )
    (tmp_path / "demo/op_host/data.h").write_text(header.replace("2 * 4", "UNKNOWN"))
    with pytest.raises(OperatorError, match="cannot read the tiling struct Whole"):
        kernels_of(tmp_path)


def test_dags_of_a_variant(tmp_path):
    before = """
        #include "atvoss/util/dag.h"
        #include "atvoss/elewise/elewise_sch.h"
        using namespace Ops::Base;
        template <class T> struct Scaled {
            using Factor = MAKE_CONST(float, 3);
            using In = Bind<Vec::CopyIn<T>, Placeholder::In0<T>>;
            using Out = Bind<Vec::CopyOut<T>, Placeholder::Out0<T>, Bind<Vec::Muls<T>, In, Factor>>;
            using Dag = DAGSch<Elems<Out>>;
        };
        template <class Dag> void Run() { ElementwiseSch<0, Dag> scheduler(nullptr, nullptr); }
    """
    body = "if constexpr (sizeof(DTYPE_X) == 4) Run<Scaled<DTYPE_X>::Dag>(); else Run<Scaled<int>::Dag>();"
    with open_tree(demo(tmp_path, body, before)) as tree:
        target = tree.target(*tree.operators, SOC)
        (dag,) = tree.dags(target, target.variants[0], SOC)
    assert [(node.name, node.functor, *node.operands) for node in dag.nodes] == [
        ("v0", "CopyIn<float>", "In0<float>"),
        ("v1", "Muls<float>", "v0", "3"),
        ("v2", "CopyOut<float>", "Out0<float>", "v1"),
    ]


def test_empty_selections_and_repeated_items_are_harmless(tmp_path):
    before = """
        #define VECTOR ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY)
        ASCENDC_TPL_ARGS_DECL(Demo, ASCENDC_TPL_BOOL_DECL(B, 0, 1));
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(), ASCENDC_TPL_ARGS_SEL(VECTOR, VECTOR, ASCENDC_TPL_BOOL_SEL(B, 1)));
    """
    assert keys_of(demo(tmp_path, before=before)) == [1]
