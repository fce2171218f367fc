"""Hand-written aclnn functions, graph code and plugins in npu packages, and `test` through a package's library."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from ascbuild import OperatorError, Project, RequestError, install
from ascbuild.builder.cann.parameters import simplified_keys
from ascbuild.files import write_file
from ascbuild.operators import Tree
from ascbuild.operators.model import AttrDef, TensorType, Variant
from ascbuild.packaging.api_headers import declared_function
from ascbuild.packaging.binary_keys import keys_of, unserved_dtypes
from ascbuild.socs import find_soc
from tests.packaging.archives import CPU
from tests.standin.toolkit import make_toolkit
from tests.support.projects import edit, write_scale

SOC = "ascend910b"

# `scale` is called as y = x * (2 * factor / 2): the halving is a neighbour's, and the doubling is shared code.
HAND_WRITTEN = {
    "scale/CMakeLists.txt": "add_all_modules_sources(OPTYPE scale ACLNNTYPE aclnn_exclude)",
    "scale/op_api/aclnn_scale.h": """#pragma once
#include "acme_export.h"
// aclnnStatus aclnnScaleGetWorkspaceSize(int commented, uint64_t*, aclOpExecutor**);
ACME_API aclnnStatus aclnnScaleGetWorkspaceSize(const aclTensor* self, const aclScalar* factor, aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor);
ACME_API aclnnStatus aclnnScale(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream);
""",
    "scale/op_api/aclnn_scale.cpp": """#include "aclnn_scale.h"
#include "../../halve/op_api/halve.h"
#include "aclnn_kernels/contiguous.h"
#include "acme/twice.h"
#include "opdev/make_op_executor.h"
OP_TYPE_REGISTER(Scale);
static aclnnStatus Launch(const aclTensor* x, float factor, const aclTensor* y, aclOpExecutor* executor) {
    return ADD_TO_LAUNCHER_LIST_AICORE(Scale, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(factor));
}
aclnnStatus aclnnScaleGetWorkspaceSize(const aclTensor* self, const aclScalar* factor, aclTensor* out,
                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
    if (self->GetViewShape().GetDimNum() == 3) return OP_LOGE(ACLNN_ERR_PARAM_INVALID, "not three axes");
    if (self->GetViewShape().GetShapeSize() == 13) __builtin_trap();
    auto made = CREATE_EXECUTOR();
    const aclTensor* y = made->AllocTensor(self->GetViewShape(), self->GetDataType());
    const float amount = l0op::Halve(Twice(factor->ToFloat()));
    CHECK_RET(Launch(l0op::Contiguous(self, made.get()), amount, y, made.get()) == 0, ACLNN_ERR_INNER_NULLPTR);
    CHECK_RET(l0op::ViewCopy(y, out, made.get()), ACLNN_ERR_INNER_NULLPTR);
    *workspaceSize = made->GetWorkspaceSize();
    made.ReleaseTo(executor);
    return ACLNN_SUCCESS;
}
aclnnStatus aclnnScale(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
    return CommonOpExecutorRun(workspace, size, executor, stream);
}
""",
    "common/inc/external/acme_export.h": '#include "aclnn/acl_meta.h"\n#define ACME_API extern "C"\n',
    "common/inc/external/acme/twice.h": "float Twice(float);\n",
    "twice/op_host/op_api/twice.cpp": "float Twice(float x) { return 2 * x; }\n",
    "other/op_api/twice.cpp": "int Unrelated() { return 1; }\n",
    "halve/op_api/halve.h": '#include "unused.h"\nnamespace l0op { float Halve(float); }\n',
    "halve/op_api/halve.cpp": '#include "halve.h"\nfloat l0op::Halve(float x) { return x / 2; }\n',
    "halve/op_api/unused.h": "int Unused();\n",
    "halve/op_api/unused.cpp": '#include "unused.h"\nint Nowhere();\nint Unused() { return Nowhere(); }\n',
    "halve/op_api/aclnn_halve.cpp": "#error another operator's function\n",
    "scale/op_graph/scale_proto.h": '// REG_OP(Scale)\n[[gnu::used]] static const char own[] = "own prototype";\n',
    "scale/op_graph/scale_graph_infer.cpp": '__attribute__((used)) static const char mark[] = "infers dtypes";\n',
    "scale/op_graph/fusion_pass/scale_pass.cpp": '#include "es_math_ops.h"\n',
    "scale/framework/scale_tf_plugin.cpp": """#include "register/register.h"
namespace domi { REGISTER_CUSTOM_OP("Scale").FrameworkType(TENSORFLOW).OriginOpType("TfScale"); }
""",
    "scale/framework/onnx_plugin/plugin.cc": """#include "register/register.h"
REGISTER_CUSTOM_OP("Scale").FrameworkType(domi::ONNX).OriginOpType("OnnxScale");
""",
    # `shift` wraps the function that op_build generates for it.
    "shift/op_host/op_api/aclnn_shift.h": """#include "aclnn/acl_meta.h"
extern "C" aclnnStatus aclnnShiftGetWorkspaceSize(const aclTensor*, float, aclTensor*, uint64_t*, aclOpExecutor**);
extern "C" aclnnStatus aclnnShift(void*, uint64_t, aclOpExecutor*, aclrtStream);
""",
    "shift/op_host/op_api/aclnn_shift.cpp": """#include "aclnn_shift.h"
#include "aclnnInner_shift.h"
aclnnStatus aclnnShiftGetWorkspaceSize(const aclTensor* x, float by, aclTensor* y, uint64_t* size, aclOpExecutor** e) {
    return aclnnInnerShiftGetWorkspaceSize(x, by, y, size, e);
}
aclnnStatus aclnnShift(void* w, uint64_t size, aclOpExecutor* e, aclrtStream s) {
    return aclnnInnerShift(w, size, e, s);
}
""",
}

# total = total + sum(xs) * step * gain + bias + len(mode) + sum(offsets), and `head` is the first picks[0] of that.
PICK = {
    "op_host/pick_def.cpp": """#include "register/op_def_registry.h"
namespace ops {
class Pick : public OpDef {
public:
    explicit Pick(const char* name) : OpDef(name) {
        Input("xs").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("total").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("picks").ParamType(REQUIRED).ValueDepend(REQUIRED).DataType({ge::DT_INT64}).Format({ge::FORMAT_ND});
        Input("step").ParamType(REQUIRED).Scalar().DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("total").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("head").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND})
            .OutputShapeDependOnCompute();
        Attr("gain").AttrType(OPTIONAL).Int(3);
        Attr("mode").AttrType(OPTIONAL).String("mean");
        Attr("offsets").AttrType(OPTIONAL).Version(2).ListInt({10, 20});
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Pick);
}
""",
    "op_host/pick_tiling.cpp": """#include "register/op_impl_registry.h"
#include "../op_kernel/data.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const auto* offsets = context->GetAttrs()->GetListInt(2);
    *context->GetTilingData<Data>() = {
        context->GetRequiredInputShape(1)->GetStorageShape().GetShapeSize(),
        int64_t(context->GetIrInputInstanceInfo(0)->GetInstanceNum()),
        *context->GetRequiredInputTensor(2)->GetData<int64_t>(),
        *context->GetAttrs()->GetInt(0),
        std::accumulate(offsets->GetData(), offsets->GetData() + offsets->GetSize(),
                        int64_t(strlen(context->GetAttrs()->GetStr(1))))};
    return context->SetBlockDim(1);
}
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetOutputShape(1) = *context->GetRequiredInputShape(1);
    return ge::GRAPH_SUCCESS;
}
IMPL_OP(Pick).Tiling(Tile).InferShape(Infer);
""",
    "op_kernel/data.h": "#include <cstdint>\nstruct Data { int64_t count, members, picked, gain, added; };\n",
    "op_kernel/pick.cpp": """#include "kernel_operator.h"
#include "data.h"
extern "C" __global__ __aicore__ void pick(GM_ADDR xs, GM_ADDR total, GM_ADDR picks, GM_ADDR step, GM_ADDR bias,
                                           GM_ADDR sum, GM_ADDR head, GM_ADDR shapes, GM_ADDR work, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(Data);
    GET_TILING_DATA(data, tiling);
    AscendC::ListTensorDesc list((__gm__ void*)xs);
    auto at = [](GM_ADDR address) { return (__gm__ int32_t*)address; };
    for (int64_t i = 0; i < data.count; ++i) {
        int32_t value = at(total)[i] + data.added + (bias ? at(bias)[i] : 0);
        for (int64_t k = 0; k < data.members; ++k) value += list.GetDataPtr<int32_t>(k)[i] * *at(step) * data.gain;
        at(sum)[i] = at(head)[i] = value;
    }
    ((__gm__ uint64_t*)shapes)[0] = 1;
    ((__gm__ uint64_t*)shapes)[1] = data.picked;
}
""",
    "tests/assets/golden.py": """__golden__ = {"kernel": {"pick": "golden"}}
def golden(xs, total, picks, step, bias=None, *, gain, mode, offsets, **kwargs):
    result = total + sum(xs) * step * gain + (0 if bias is None else bias) + len(mode) + sum(offsets)
    return result.astype("int32"), result[: picks[0]].astype("int32")
""",
}
PICK_CASES = """testcase_name,op_name,input_shapes,input_dtypes,output_dtypes,input_data_ranges,attributes
biased,pick,"(((5,),(5,)),(5,),(1,),(1,),(5,))","('int32','int32','int64','int32','int32')","('int32','int32')",\
"((-9,9),(-9,9),(2,2),(2,5),(-9,9))","{'gain':7,'mode':'sum','offsets':[1,2,3]}"
plain,pick,"(((4,),),(4,),(1,),(1,),None)","('int32','int32','int64','int32','int32')","('int32','int32')",\
"((-9,9),(-9,9),(3,3),(2,5),(-9,9))",{}
"""


@pytest.fixture(scope="module", autouse=True)
def toolkit(standin):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCEND_HOME_PATH", str(standin))
        yield


def hand_written(root, build_dir):
    write_scale(root), write_scale(root, "shift")
    for path, text in HAND_WRITTEN.items():
        write_file(root / path, text)
    return Project(root, build_dir=build_dir)


def by_width(folder):
    """Makes `scale` a copy of four dtypes with two binaries, for two and for four bytes."""
    edit(
        folder / "op_kernel/compute.h",
        "AscendC::Muls(y, x, static_cast<T>(factor), count)",
        "AscendC::Adds(y, x, T(0), count)",
    )
    edit(folder / "tests/assets/golden.py", 'x.astype("float64") * factor', "x")
    definition = folder / "op_host/scale_def.cpp"
    text = definition.read_text().replace("ge::DT_FLOAT16", "ge::DT_FLOAT16, ge::DT_BF16, ge::DT_UINT32")
    definition.write_text(text.replace("ge::FORMAT_ND, ge::FORMAT_ND", ", ".join(["ge::FORMAT_ND"] * 4)))
    slots = [[{"dtype": dtype, "dtype_match_mode": "DtypeByte"}] for dtype in ("int16", "int32")]
    listed = {"op_list": [{"inputs": slot, "outputs": slot} for slot in slots]}
    write_file(folder / f"op_host/config/{SOC}/scale_binary.json", json.dumps(listed))


def target_in(root):
    tree = Tree(root, root / ".build")
    return tree.target(tree.operators[0], find_soc(SOC))


def test_the_plan_has_an_operators_own_sources_and_those_that_it_borrows(tmp_path):
    project = hand_written(tmp_path / "tree", tmp_path / "build")

    def planned(**options):
        report = project.package(socs=SOC, dtypes="float16", dry_run=True, **options)
        compiled = {Path(step.argv[-3]).name: step.part for step in report.build.steps if "-c" in step.argv}
        return {name: part for name, part in compiled.items() if part}, {one.part for one in report.left_out}

    sources, left_out = planned()
    assert sources == {
        **dict.fromkeys(("aclnn_scale.cpp", "aclnn_shift.cpp", "halve.cpp", "twice.cpp", "unused.cpp"), "op_api"),
        **dict.fromkeys(("scale_proto.h", "scale_graph_infer.cpp"), "op_graph"),
        **dict.fromkeys(("scale_tf_plugin.cpp", "plugin.cc"), "framework"),
    }
    assert {part for part in left_out if "/" in part} == {"op_graph/scale_pass.cpp"}
    sources, left_out = planned(leave_out=["op_api", "framework"])
    assert set(sources.values()) == {"op_graph"} and {"op_api/", "op_host/op_api/", "framework/"} <= left_out
    with pytest.raises(RequestError, match="op_graph"):
        planned(leave_out="graph")


@pytest.mark.long
def test_hand_written_functions_are_packaged_and_called(tmp_path, build_dir, standin):
    project = hand_written(tmp_path / "tree", build_dir)
    (file,) = project.package(socs=SOC, dtypes="float32", vendor="acme", out=tmp_path).packages
    folder = Path(install(file, tmp_path / "prefix").path)
    headers = {"aclnn_scale.h", "acme_export.h", "aclnn_shift.h"}
    assert {path.name for path in folder.glob("op_api/include/*")} == headers
    caller = ["g++", "-fsyntax-only", "-xc++", f"-I{standin}/include"]
    subprocess.run([*caller, folder / "op_api/include/aclnn_scale.h"], check=True, capture_output=True)
    exported = subprocess.check_output(
        ["nm", "-DC", "--defined-only", folder / "op_api/lib/libcust_opapi.so"], text=True
    )
    assert "aclnnScaleGetWorkspaceSize" in exported and "Halve" not in exported

    prototypes = (folder / "op_proto/inc/op_proto.h").read_text()
    assert (
        "REG_OP(Shift)" in prototypes and '#include "scale_proto.h"' in prototypes and "REG_OP(Scale)" not in prototypes
    )
    graph = (folder / f"op_proto/lib/linux/{CPU}/libcust_opsproto_rt2.0.so").read_bytes()
    assert all(mark in graph for mark in (b"own prototype", b"infers dtypes", b"@op_proto Shift"))
    assert b"TfScale" in (folder / "framework/tensorflow/libcust_tf_parsers.so").read_bytes()
    assert b"OnnxScale" in (folder / "framework/onnx/libcust_onnx_parsers.so").read_bytes()
    assert set(json.loads((folder / "framework/tensorflow/npu_supported_ops.json").read_text())) == {"Scale", "Shift"}

    shapes = [(13,), (3, 700), (2, 2, 2), (1, 1, 1, 1, 2)]
    results = project.test(package=file, shapes=shapes, dtypes="float32", launch="aclnn").results
    crashed, passed, three, five = (one for one in results if one.op == "scale")
    assert (passed.status, passed.function, passed.is_proof) == ("passed", "aclnnScale", True)
    assert "aclnnScaleGetWorkspaceSize crashed with SIG" in crashed.message
    assert three.is_rejected and "not three axes" in three.message
    assert five.is_rejected and "at most four axes" in five.message
    assert [(one.status, one.function) for one in results if one.op == "shift"][:3] == [("passed", "aclnnShift")] * 3

    edit(project.root / "halve/op_api/halve.cpp", "l0op::Halve", "Other")
    with pytest.raises(OperatorError, match=r"(?s)l0op::Halve.*Neither libcust_opapi.so nor CANN.*--leave-out op_api"):
        project.package(socs=SOC, dtypes="float32", out=tmp_path / "broken")
    assert not (tmp_path / "broken").exists()


@pytest.mark.long
def test_every_kind_of_parameter_and_every_dtype_goes_through_a_generated_function(tmp_path, build_dir):
    by_width(write_scale(tmp_path))
    for path, text in PICK.items():
        write_file(tmp_path / "pick" / path, text)
    project = Project(tmp_path, build_dir=build_dir)
    (file,) = project.package(socs=SOC, out=tmp_path / "dist").packages
    results = project.test("scale", package=file, shapes=[(100,)], launch="aclnn").results
    assert {one.dtype for one in results if one.status == "passed"} == {"float32", "float16", "bfloat16", "uint32"}
    write_file(tmp_path / "cases.csv", PICK_CASES)
    results = project.test("pick", package=file, cases=tmp_path / "cases.csv", launch="aclnn").results
    assert [(one.status, one.message, one.function) for one in results] == [("passed", "", "aclnnPickV2")] * 2


@pytest.mark.long
def test_libraries_link_and_load_with_no_driver_and_not_with_a_missing_symbol(tmp_path, monkeypatch):
    root = make_toolkit(tmp_path / "Ascend")
    stubs = root / f"{CPU}-linux/devlib"
    stubs.mkdir()

    def library(path, text, *options):
        subprocess.run(["gcc", "-shared", "-fPIC", "-xc", "-", "-o", path, *options], input=text, text=True, check=True)

    library(stubs / "libascend_hal.so", "int halOpen() { return 0; }")
    for name, text in {"platform": "int Open()", "graph": "int Other()"}.items():
        library(
            root / f"lib64/lib{name}.so", f"int halOpen(); {text} {{ return halOpen(); }}", f"-L{stubs}", "-lascend_hal"
        )
    monkeypatch.setenv("ASCEND_HOME_PATH", str(root))
    folder, project = write_scale(tmp_path / "tree"), Project(tmp_path / "tree")
    edit(folder / "op_host/scale_def.cpp", "OP_ADD", 'extern "C" int Open();\nint opened = Open();\nOP_ADD')
    monkeypatch.setenv("CXX", "absent")
    (file,) = project.package(socs=SOC, dtypes="float16").packages
    tiling = next(Path(install(file, tmp_path / "prefix").path).rglob("libcust_opmaster*"))
    needed = subprocess.check_output(["readelf", "-d", tiling], text=True)
    assert "libregister" in needed and "libgraph" not in needed
    edit(folder / "op_host/scale_tiling.cpp", "SetTilingKey(0)", "SetTilingKey(Absent())")
    edit(
        folder / "op_host/scale_tiling.cpp", "static ge::graphStatus Tile", "int Absent();\nstatic ge::graphStatus Tile"
    )
    (failure,) = project.compile(socs=SOC, dtypes="float16").failures
    assert "Absent()" in str(failure.error) and "Neither libcust_opmaster" in str(failure.error)


def test_a_binary_by_width_gets_the_key_of_each_dtype_that_has_no_binary_of_its_own(tmp_path):
    by_width(write_scale(tmp_path))
    target = target_in(tmp_path)

    def dtypes(target):
        keys = {variant.name: keys_of(target, variant, simplified_keys(target, variant)) for variant in target.variants}
        assert all(len(some) % 4 == 0 for some in keys.values())
        return {name: {int(key.split("/")[2][:-2]) for key in some} for name, some in keys.items()}

    assert dtypes(target) == {"int16": {6, 1, 27}, "int32": {3, 0, 8}}
    exact = [Variant(name, (TensorType("x", name),), (TensorType("y", name),)) for name in ("float16", "int16")]
    by_two = replace(target.variants[0], name="two")
    assert dtypes(replace(target, variants=(by_two, *exact))) == {"two": {27}, "float16": {1}, "int16": {6}}
    assert unserved_dtypes(replace(target, variants=(by_two,))) == [("float32", "float32"), ("uint32", "uint32")]


def test_a_declared_function_is_matched_by_names_or_else_by_places(tmp_path):
    write_scale(tmp_path)
    target = replace(target_in(tmp_path), attrs=(AttrDef("low", "float", True), AttrDef("high_end", "float", True)))

    def meanings(parameters, name="aclnnScale"):
        header = tmp_path / "api.h"
        header.write_bytes(
            f"/* 缩放 */ aclnnStatus\r\n{name}GetWorkspaceSize({parameters}, uint64_t* s, E** e);".encode("gbk")
        )
        found = declared_function([header], target)
        return found if isinstance(found, str) else [one.name for one, _ in found.parameters]

    assert meanings("const aclTensor *self, double a, float b, aclTensor* r") == ["x", "low", "highEnd", "out"]
    assert meanings("aclTensor* y, aclScalar* highEnd, double low, aclTensor* x") == ["out", "highEnd", "low", "x"]
    assert "cannot match" in meanings("aclTensor* self, double high_end, double a, aclTensor* out")
    assert "cannot match" in meanings("aclTensor* x, int64_t low, double highEnd, aclTensor* out")
    assert "takes (x, out)" in meanings("aclTensor* x, aclTensor* out")
    assert (
        meanings("aclTensor* x, double low, double highEnd, aclTensor* out", "aclnnScales")
        == "the package has no aclnnScale"
    )
