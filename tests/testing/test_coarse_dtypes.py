"""int4, the 4-bit floats, float8_e8m0 and hifloat8 as tensors: packing, data, comparison, and an operator on them."""

import sys
from importlib.util import find_spec

import ml_dtypes
import numpy as np
import pytest

from ascbuild import Project
from ascbuild.cli.values import parse_input
from ascbuild.dtypes import DTYPES
from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.files import write_file
from ascbuild.packing import packed, unpacked
from ascbuild.testing.cases import Case, TensorSpec
from ascbuild.testing.comparison import Standard, compare, decoded
from ascbuild.testing.data import ordered_tensor, random_tensor
from ascbuild.testing.notation import Term
from ascbuild.testing.search.forms import Axis, Form, Slot
from ascbuild.testing.torch_tensors import to_array, to_tensor

HAS_MX = bool(find_spec("en_dtypes"))
needs_mx = pytest.mark.skipif(not HAS_MX, reason="en_dtypes has no wheel for this platform")

# Moves each element one place towards the start, and the first to the end. From `wrong` on it leaves them be.
ROLL = {
    "op_host/roll_def.cpp": """#include "register/op_def_registry.h"
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    struct Sizes { int64_t count, wrong; };
    const int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    *context->GetTilingData<Sizes>() = {count, *context->GetAttrs()->GetInt(0)};
    context->SetBlockDim(1);
    return count <= 4096 ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}
namespace ops {
class Roll : public OpDef {
public:
    explicit Roll(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_INT4, ge::DT_FLOAT4_E2M1};
        Input("x").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
        Attr("wrong").AttrType(OPTIONAL).Int(4096);
        SetInferShape(Infer).AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Roll);
}
""",
    "op_kernel/roll.cpp": """#include "kernel_operator.h"
using namespace AscendC;
struct Sizes { int64_t count, wrong; };
extern "C" __global__ __aicore__ void roll(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(Sizes);
    GET_TILING_DATA(data, tiling);
    LocalTensor<uint8_t> pairs(TPosition::VECCALC, 0, 2048);
    const uint32_t bytes = (data.count + 1) / 2;
    for (uint32_t i = 0; i < 2 * bytes; ++i) {
        const int64_t from = (i + (i < data.wrong)) % data.count;
        const uint8_t code = x[from / 2] >> from % 2 * 4 & 15;
        pairs.SetValue(i / 2, i % 2 ? pairs.GetValue(i / 2) | code << 4 : code);
    }
    PipeBarrier<PIPE_ALL>();
    GlobalTensor<uint8_t> result;
    result.SetGlobalBuffer(y);
    DataCopyPad(result, pairs, DataCopyExtParams{1, bytes, 0, 0, 0});
}
""",
    "tests/assets/golden.py": """import numpy as np
__golden__ = {"kernel": {"roll": "golden"}}
def golden(x, output_dtypes, **kwargs):
    return np.roll(x.astype("f4"), -1).astype(output_dtypes[0])
""",
}
CASES = """testcase_name,op_name,input_shapes,input_dtypes,output_dtypes,input_data_ranges,attributes
whole,roll,"((3, 5),)","('int4',)","('int4',)","((-8, 7),)",{}
broken,roll,"((8, 64),)","('int4',)","('int4',)","((-8, 7),)","{'wrong': 451}"
floats,roll,"((8, 64),)","('fp4_e2m1',)","('fp4_e2m1',)","((-6, 6),)",{}
"""
INTEGERS = np.array([[-8, 7, 1], [0, -1, 3], [2, 5, -3]], ml_dtypes.int4)


def typed(values, dtype):
    return np.array(values, "f4").astype(DTYPES[dtype].numpy())


@pytest.fixture(scope="module")
def project(tmp_path_factory, build_dir):
    root = tmp_path_factory.mktemp("coarse")
    for path, text in ROLL.items():
        write_file(root / "roll" / path, text)
    return Project(root, build_dir=build_dir)


def test_the_earlier_element_lies_in_the_low_half_and_rows_have_no_gaps():
    assert packed(INTEGERS).tobytes() == bytes([0x78, 0x01, 0x3F, 0x52, 0x0D])
    assert packed(INTEGERS.T).tobytes()[:2] == bytes([0x08, 0x72])
    assert unpacked(packed(INTEGERS), INTEGERS.dtype, (3, 3)).tolist() == INTEGERS.tolist()


def test_a_missing_package_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "en_dtypes", None)
    with pytest.raises(UnsupportedError, match=r"hifloat8 tensors need .* `pip install en_dtypes`"):
        DTYPES["hifloat8"].numpy()


@needs_mx
@pytest.mark.parametrize(
    ("dtype", "value_range", "values"),
    [
        ("int4", (-100, 100), range(-8, 8)),
        ("float4_e2m1", (-1, 100), [-1, -0.5, 0, 0.5, 1, 1.5, 2, 3, 4, 6]),
        ("float4_e1m2", (), np.arange(-7, 8) / 4),
        ("float8_e8m0", (0.25, 5), [0.25, 0.5, 1, 2, 4]),
        ("float8_e8m0", (-10, 0), 2.0 ** np.arange(-3, 8)),
        ("hifloat8", (16, 32), [16, 20, 24, 28, 32]),
    ],
)
def test_data_has_every_value_of_its_range_and_no_other(dtype, value_range, values):
    random = np.random.default_rng(0)
    drawn = random_tensor(random, (2000,), dtype, value_range)
    assert drawn.dtype.name == dtype
    assert set(drawn.tolist()) == set(values)
    rising = ordered_tensor(random, (50,), dtype, value_range, "any" if not value_range else "rising").tolist()
    assert set(rising) <= set(values)
    assert not value_range or rising == sorted(rising)


@needs_mx
@pytest.mark.parametrize(
    ("dtype", "actual", "golden", "method", "agrees"),
    [
        ("int4", [-8, 7], np.int8([-8, 7]), "strict", True),
        ("int4", [-8, 7], np.int8([8, 7]), "strict", False),
        ("int4", [-8, 6], np.int8([-8, 7]), "mixed", False),
        ("int4", [-1, 6], np.int8([0, 7]), "quant", True),
        ("int4", [-8, 7], np.uint8([0x78]), "strict", True),
        ("int4", [7, -8], np.uint8([0x78]), "strict", False),
        ("float4_e2m1", [4, -0.0], np.array([4.5, 0], ml_dtypes.bfloat16), "strict", True),
        ("float4_e2m1", [4, -0.0], np.float32([4, 0]), "mixed", False),
        ("float4_e2m1", [4, 0], np.float32([6, 0]), "strict", False),
        ("float4_e2m1", [-0.5, 4], np.float32([0, 6]), "quant", True),
        ("float4_e2m1", [-0.5, 4], np.float32([0.5, 4]), "quant", False),
        ("float8_e8m0", [1, np.nan], np.uint8([127, 255]), "strict", True),
        ("float8_e8m0", [2**-100], np.array([2**-101], ml_dtypes.float8_e8m0fnu), "close", False),
        ("hifloat8", [0.9375, 16, 2**-22], np.float32([1, 15, 0]), "strict", True),
        ("hifloat8", [0.875], np.float32([1]), "strict", False),
        ("hifloat8", [np.inf], np.float32([2**15]), "mixed", False),
    ],
)
def test_what_agrees(dtype, actual, golden, method, agrees):
    actual = typed(actual, dtype)
    assert (compare("y", actual, decoded(golden, actual), Standard(method), {}).objection is None) == agrees


@needs_mx
def test_the_command_line_refuses_what_the_dtype_cannot_hold():
    assert parse_input("x", "[0.5,4]:fp8_e8m0", 0).view("u1").tolist() == [126, 129]
    for text in ("[8]:int4", "[-1]:float8_e8m0", "[nan]:float4_e1m2"):
        with pytest.raises(RequestError, match="do not fit"):
            parse_input("x", text, 0)


@needs_mx
@pytest.mark.long
def test_pytorch_gets_plain_numbers_and_may_answer_in_its_own_types():
    torch = pytest.importorskip("torch")
    assert (to_tensor(INTEGERS) * 20).tolist() == (INTEGERS.astype("i1") * 20).tolist()
    pairs = to_array(torch.tensor([[0x9F]], dtype=torch.uint8).view(torch.float4_e2m1fn_x2))
    assert (pairs.dtype.name, pairs.tolist()) == ("float4_e2m1", [[-6, -0.5]])
    assert to_array(torch.tensor([4.0]).to(torch.float8_e8m0fnu)).view("u1").tolist() == [129]


def test_run_packs_inputs_and_unpacks_outputs(project, tmp_path):
    result = project.run("roll", {"x": INTEGERS}, backend="cpu")
    assert (result.output().dtype, result.output().tolist()) == (INTEGERS.dtype, np.roll(INTEGERS, -1).tolist())
    saved = result.save(tmp_path)["y"]
    assert np.load(saved).dtype == np.int8
    assert parse_input("x", f"{saved}:int4", 0).tolist() == result.output().tolist()


@needs_mx
def test_run_takes_literals_and_the_types_of_ml_dtypes(project):
    assert project.run("roll", {"x": [1, -8]}, backend="cpu").output().dtype.name == "int4"
    for x in ([0.5, -6], np.array([0.5, -6], ml_dtypes.float4_e2m1fn)):
        y = project.run("roll", {"x": x}, backend="cpu").output()
        assert (y.dtype.name, y.tolist()) == ("float4_e2m1", [-6, 0.5])


def test_cases_pass_and_a_failure_is_traced_to_its_element(project, tmp_path):
    write_file(tmp_path / "cases.csv", CASES)
    results = {result.case: result for result in project.test(backend="cpu", cases=tmp_path / "cases.csv").results}
    assert results.pop("floats").status == ("passed" if HAS_MX else "unsupported")
    broken, whole = results.pop("broken"), results.pop("whole")
    (pattern,) = broken.patterns
    assert (broken.status, whole.status) == ("failed", "passed")
    assert (7, 3) <= pattern.first < (7, 8)
    assert (pattern.values, pattern.line) == ("input 'x', unchanged", 18)


@pytest.mark.long
def test_generated_rows_fill_whole_bytes(project):
    generated = project.test(backend="cpu", dtypes=["int4"]).results
    assert {result.status for result in generated if not result.is_rejected} == {"passed"}
    sizes = [result.case.split("-")[1].split("x")[-1] for result in generated]
    assert len(set(sizes)) > 4
    assert all(int(size) % 2 == 0 for size in sizes if size.isdigit())


@pytest.mark.long
def test_the_device_gets_packed_bytes(project, standin, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))
    assert project.run("roll", {"x": INTEGERS}, backend="npu").output().tolist() == np.roll(INTEGERS, -1).tolist()


def test_a_form_that_was_found_in_another_dtype_gets_even_rows():
    seed = Case("", {"x": TensorSpec((5, 7), "int4")})
    terms = {Slot("input", "x", 0): Term("A"), Slot("input", "x", 1): Term("B")}
    form = Form(seed, terms, {"A": Axis(5), "B": Axis(7, least=3, most=101)}).in_whole_bytes()
    assert form.seed.inputs["x"].shape == (5, 8)
    assert [form.axes["B"].nearest(size) for size in (1, 37, 999)] == [4, 38, 100]
