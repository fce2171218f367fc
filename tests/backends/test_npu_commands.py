"""`run` and `test` on the npu backend, end to end through the stand-in toolkit."""

import json
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.backends.npu import shapes
from ascbuild.backends.npu.kernel_json import KernelJson, read_kernel_json
from ascbuild.errors import OperatorError, RequestError, ShapeRejectedError, UnavailableError, UnsupportedError
from ascbuild.files import write_file
from ascbuild.socs import find_soc
from tests.standin.toolkit import make_toolkit
from tests.support.projects import ascbuild, command_line, edit, environment, write_scale
from tests.support.sshd import wait_until

# Keeps those of the first `count` elements of x + bias that are above `floor`, adds them to a total that starts at 5,
# and negates x in place. `trick` makes it misbehave.
SIFT = {
    "op_host/sift_def.cpp": """#include "register/op_def_registry.h"
namespace ops {
class Sift : public OpDef {
public:
    explicit Sift(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Input("count").ParamType(REQUIRED).DataType({ge::DT_INT64}).Format({ge::FORMAT_ND});
        Output("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("total").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND})
            .InitValue({ScalarType::FLOAT32, 5.0});
        Output("kept").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND})
            .OutputShapeDependOnCompute();
        Attr("floor").AttrType(OPTIONAL).Float(0.0);
        Attr("trick").AttrType(OPTIONAL).String("");
        AICore().AddConfig("ascend910b");
    }
};
OP_ADD(Sift);
}
""",
    "op_host/sift_infershape.cpp": """#include "register/op_impl_registry.h"
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetOutputShape(2) = *context->GetInputShape(0);
    *context->GetOutputShape(1) = gert::Shape({1});
    return ge::GRAPH_SUCCESS;
}
IMPL_OP_INFERSHAPE(Sift).InferShape(Infer);
""",
    "op_host/sift_tiling.cpp": """#include <cstdlib>
#include <string>
#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "../op_kernel/tiling_data.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const std::string trick = context->GetAttrs()->GetStr(1);
    OP_CHECK_IF(trick == "拒绝", OP_LOGE(context, "not \\"today\\""), return ge::GRAPH_FAILED);
    if (trick == "abort") std::abort();
    for (volatile bool stuck = trick == "stall"; stuck;) {}
    if (trick == "grumble") OP_LOGE(context, "an error that does not matter");
    OP_CHECK_IF(trick == "info" && !context->GetCompileInfo(), OP_LOGE(context, "no info"), return ge::GRAPH_FAILED);
    SiftTiling* tiling = context->GetTilingData<SiftTiling>();
    const size_t countIndex = context->GetOptionalInputShape(1) ? 2 : 1;
    tiling->count = *context->GetInputTensor(countIndex)->GetData<int64_t>();
    tiling->floor = *context->GetAttrs()->GetFloat(0);
    tiling->trick = trick.empty() ? 0 : trick[0];
    const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    context->SetBlockDim(trick == "no cores" ? 0 : platform.GetCoreNumAiv());
    context->SetTilingKey(trick == "key" ? 9 : 0);
    if (trick != "unfilled") context->SetNeedAtomic(true);
    if (trick == "fits" || trick == "long") context->GetRawTilingData()->Expand(trick == "fits" ? 8 : 9);
    const size_t system = trick == "scratch" ? platform.GetLibApiWorkSpaceSize() : 0;
    context->GetWorkspaceSizes(trick == "two workspaces" ? 2 : 1)[0] = tiling->trick == 's' ? system + 64 : 0;
    return ge::GRAPH_SUCCESS;
}
struct NoInfo {};
static ge::graphStatus Parse(gert::TilingParseContext*) { return ge::GRAPH_SUCCESS; }
IMPL_OP_OPTILING(Sift).Tiling(Tile).TilingParse<NoInfo>(Parse).TilingInputsDataDependency({2});
""",
    "op_kernel/tiling_data.h": """#pragma once
#include <cstdint>
struct SiftTiling { int64_t count; float floor; int32_t trick; };
""",
    "op_kernel/sift.cpp": """#include "kernel_operator.h"
#include "tiling_data.h"
extern "C" __global__ __aicore__ void sift(GM_ADDR x, GM_ADDR bias, GM_ADDR count, GM_ADDR xOut, GM_ADDR total,
                                           GM_ADDR kept, GM_ADDR shapes, GM_ADDR workspace, GM_ADDR tiling) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0);
    REGISTER_TILING_DEFAULT(SiftTiling);
    GET_TILING_DATA(data, tiling);
    if (AscendC::GetBlockIdx() != 0) return;
    uint64_t size = 0;
    for (int64_t i = 0; i < data.count; ++i) {
        const float value = ((__gm__ float*)x)[i] + (bias ? ((__gm__ float*)bias)[i] : 0.0f);
        ((__gm__ float*)xOut)[i] *= -1.0f;
        if (value > data.floor) {
            ((__gm__ float*)kept)[size++] = value;
            *(__gm__ float*)total += value;
        }
    }
    ((__gm__ uint64_t*)shapes)[0] = 0x80000001;
    ((__gm__ uint64_t*)shapes)[1] = data.trick == 'b' ? 99 : size;
    if (data.trick == 's') {
        AscendC::GlobalTensor<float> scratch;
        scratch.SetGlobalBuffer((__gm__ float*)workspace);
        scratch.SetValue(0, *(__gm__ float*)total += scratch.GetValue(0));
    }
    if (data.trick == 'o') ((__gm__ float*)kept)[8] = 0;
    if (data.trick == 'w') ((__gm__ float*)kept)[100000] = 0;
    for (volatile bool stuck = data.trick == 'e'; stuck;) {}
}
""",
}
# Adds each tensor of a list to all that follow it, on a chip whose kernels also take the overflow address. The sums
# are right only if GetSize gives 1.
SUMS = {
    "op_host/sums_def.cpp": """#include "register/op_def_registry.h"
static ge::graphStatus Infer(gert::InferShapeContext* context) {
    for (size_t i = 0; context->GetDynamicInputShape(0, i); ++i) {
        *context->GetOutputShape(i) = *context->GetDynamicInputShape(0, i);
    }
    return ge::GRAPH_SUCCESS;
}
static ge::graphStatus Tile(gert::TilingContext* context) {
    *context->GetTilingData<int64_t>() = context->GetDynamicInputShape(0, 2)->GetStorageShape().GetShapeSize();
    return context->SetBlockDim(1);
}
namespace ops {
class Sums : public OpDef {
public:
    explicit Sums(const char* name) : OpDef(name) {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").ParamType(DYNAMIC).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        SetInferShape(Infer);
        AICore().SetTiling(Tile).AddConfig("ascend310p");
    }
};
OP_ADD(Sums);
}
""",
    "op_kernel/sums.cpp": """#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
struct SumsTiling { int64_t count; };
extern "C" __global__ __aicore__ void sums(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    REGISTER_TILING_DEFAULT(SumsTiling);
    GET_TILING_DATA(data, tiling);
    AscendC::ListTensorDesc in(x), out(y);
    for (int64_t i = 0; i < data.count; ++i) {
        int32_t sum = 0;
        for (uint32_t k = 0; k < 3; ++k) {
            out.GetDataPtr<int32_t>(k)[i] = sum += in.GetDataPtr<int32_t>(k)[i] * in.GetSize();
        }
    }
}
""",
}
SIFT_ARGUMENTS = ("sift", "-i", "x=[1.0,-2.0,3.0,4.0]", "-i", "count=[3]")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("算子 tree")
    write_scale(root)
    for name, files in (("sift", SIFT), ("sums", SUMS)):
        for path, text in files.items():
            write_file(root / name / path, text)
    return root


@pytest.fixture(autouse=True)
def calls(standin, tmp_path, monkeypatch):
    """The stand-in is this machine's toolkit. Gives the (process, name) of each ACL call so far."""
    log = tmp_path / "calls"
    log.touch()
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))
    monkeypatch.setenv("STANDIN_ACL_LOG", str(log))

    def read():
        return [tuple(line.split()) for line in log.read_text().splitlines()]

    yield read
    assert not [pid for pid, *_ in read() if Path(f"/proc/{pid}").exists()], "a worker was left behind"


@pytest.fixture
def command(root, build_dir):
    return lambda *words, **variables: ascbuild(*words, "--root", root, "--build-dir", build_dir, **variables)


@pytest.fixture
def sift(root, build_dir):
    def run(attrs=None, more=None, backend="npu", **options):
        inputs = {"x": [1.0, -2.0, 3.0, 4.0], "count": [3]} | (more or {})
        return Project(root, build_dir=build_dir).run("sift", inputs, attrs, backend=backend, **options)

    return run


def values(result):
    assert result.findings == ()
    return {name: array.tolist() for name, array in result.outputs.items()}


def test_auto_takes_the_device_and_one_worker_serves_every_case(command, calls):
    done = command("test", "scale", "--dtype", "float16", "--shape", 7, "--shape", "4,2049", "--json")
    assert done.status == 0, done.out + done.err
    assert "backend npu: device 0 is Ascend910B3, with CANN 9" in done.err
    assert {(r["status"], r["backend"], r["soc"]) for r in done.json["results"]} == {("passed", "npu", "ascend910b")}
    names = [name for _, name in calls()]
    assert names.count("aclrtLaunchKernelWithHostArgs") == len(done.json["results"]) > 1
    assert (names.count("aclInit"), names[-1]) == (1, "aclFinalize")


def test_a_wrong_kernel_fails_and_names_the_device_to_repeat_it_on(tmp_path, build_dir):
    edit(write_scale(tmp_path) / "op_kernel/compute.h", "Muls", "Adds")
    arguments = ["test", "--root", tmp_path, "--build-dir", build_dir, "--dtype", "float16", "--shape", 7]
    done = ascbuild(*arguments, "--device", 1, STANDIN_DEVICES="2", STANDIN_BUSY_DEVICE="0")
    assert done.status == 1 and "failed on npu" in done.out and "--device 1" in done.out, done.out
    assert "as 32-bit words: 7, 0, " in done.out and "count=" not in done.out


def test_run_times_its_repeats(command, tmp_path):
    arguments = ["run", "scale", "-i", "x=[1.5,-2.0]:float16", "-a", "factor=3", "--repeat", 3, "--out", tmp_path]
    done = command(*arguments, "--json")
    assert done.status == 0, done.err
    assert np.load(tmp_path / "y.npy").tolist() == [4.5, -6.0]
    assert len(done.json["kernel_times_us"]) == 3 and min(done.json["kernel_times_us"]) > 0
    assert "kernel time of 3 runs: median " in command(*arguments).out


def test_a_mixed_kernel_gets_every_kind_of_argument_and_the_real_chips_tiling(sift, monkeypatch):
    plain = sift({"trick": "grumble"}, repeat=2)
    assert values(plain) == {"x": [-1, 2, -3, 4], "total": [9], "kept": [1, 3]}
    assert plain.cores == 40
    monkeypatch.setenv("STANDIN_CHIP", "Ascend910B2")
    biased = sift({"floor": -np.inf}, {"bias": [-10.0] * 4}, soc="ascend910b")
    assert values(biased) == {"x": [-1, 2, -3, 4], "total": [-23], "kept": [-9, -12, -7]}
    assert biased.cores == 48


@pytest.mark.parametrize("backend", ["npu", "cpu"])
def test_a_launch_is_like_a_generated_aclnn_call(sift, backend):
    with pytest.raises(ShapeRejectedError, match=r"no info\n  GetCompileInfo\(\) gave null"):
        sift({"trick": "info"}, backend=backend)
    with pytest.raises(OperatorError, match=r"writes 25 bytes, .* struct \(16 bytes\) and 8 more"):
        sift({"trick": "long"}, backend=backend)
    assert values(sift({"trick": "fits"}, backend=backend))["total"] == [9]
    for trick in ("unfilled", "scratch"):
        result = sift({"trick": trick}, backend=backend)
        assert result.findings or result.outputs["total"][0] != 9
    (overrun, *_) = sift({"trick": "small scratch"}, backend=backend).findings
    assert "workspace" in overrun.message
    assert overrun.kind == {"npu": "global-out-of-bounds", "cpu": "workspace-overrun"}[backend]


@pytest.mark.parametrize("backend", ["npu", "cpu"])
def test_an_operator_with_a_hand_written_call_gets_what_that_gives(sift, root, backend):
    cmake = root / "sift/CMakeLists.txt"
    cmake.write_text("add_all_modules_sources(OPTYPE sift ACLNNTYPE aclnn_exclude)")
    try:
        for trick in ("info", "long", "unfilled"):
            assert values(sift({"trick": trick}, backend=backend))["total"] == [9]
    finally:
        cmake.unlink()


def test_an_inner_call_counts_only_if_the_hand_written_one_uses_it(sift, root):
    cmake, api = root / "sift/CMakeLists.txt", root / "sift/op_api/sift.cpp"
    cmake.write_text("add_all_modules_sources(OPTYPE sift ACLNNTYPE aclnn_inner)")
    api.parent.mkdir()
    try:
        api.write_text("auto status = aclnnInnerSiftGetWorkspaceSize(x, &bytes, &executor);")
        with pytest.raises(ShapeRejectedError, match="no info"):
            sift({"trick": "info"}, backend="cpu")
        api.write_text("auto status = ADD_TO_LAUNCHER_LIST_AICORE(Sift, OP_INPUT(x));")
        assert values(sift({"trick": "info"}, backend="cpu"))["total"] == [9]
    finally:
        cmake.unlink(), api.unlink(), api.parent.rmdir()


@pytest.mark.parametrize("backend", ["npu", "cpu"])
def test_tensor_lists_go_in_and_come_out(root, build_dir, monkeypatch, backend):
    monkeypatch.setenv("STANDIN_CHIP", "Ascend310P3")
    members = [np.array([1, 2], np.int32) * scale for scale in (1, 10, 100)]
    result = Project(root, build_dir=build_dir).run("sums", {"x": members}, backend=backend)
    assert values(result) == {"y.0": [1, 2], "y.1": [11, 22], "y.2": [111, 222]}


def test_compile_defaults_to_the_devices_soc(root, build_dir):
    report = Project(root, build_dir=build_dir).compile("scale", dtypes="float16")
    assert [artifact.soc for artifact in report.artifacts] == ["ascend910b"]


def test_a_shifted_slot_fails(sift, monkeypatch):
    monkeypatch.setattr(KernelJson, "takes_sync_address", lambda *_: False)
    assert [finding.kind for finding in sift().findings] == ["device-fault"]


@pytest.mark.parametrize(
    ("trick", "kind", "message"),
    [
        ("key", "tiling-key-missing", "tiling chose key 9, but the kernel was built for 0"),
        ("overrun", "global-out-of-bounds", "write at byte 32 of 'kept', which has 16 bytes"),
        ("big", "output-shape", "the kernel reported the shape [99] for 'kept', which has room for [4]"),
    ],
)
def test_findings(sift, calls, trick, kind, message):
    result = sift({"trick": trick})
    assert [(finding.kind, finding.message) for finding in result.findings] == [(kind, message)]
    assert result.outputs == {}
    assert any("Launch" in name for _, name in calls()) == (trick != "key")


@pytest.mark.parametrize(
    ("trick", "error", "message"),
    [
        ("拒绝", ShapeRejectedError, 'the tiling of sift rejected these inputs:\n  .*not "today"$'),
        ("abort", OperatorError, "the tiling of sift crashed with SIGABRT"),
        ("stall", OperatorError, "the tiling of sift did not return within 2 s"),
        ("no cores", OperatorError, "asked for 0 cores"),
        ("two workspaces", OperatorError, "asks for 2 workspaces, and the kernel takes 1"),
    ],
)
def test_tiling_that_goes_wrong(sift, trick, error, message):
    with pytest.raises(error, match=message):
        sift({"trick": trick}, timeout=2 if trick == "stall" else None)


@pytest.mark.parametrize(
    ("arguments", "variables", "status", "message"),
    [
        (["-a", "trick=wild"], {}, 1, "the kernel raised an exception on the device"),
        (["-a", "trick=endless", "--timeout", 2], {}, 1, "the kernel did not return within 2 s"),
        ([], {"STANDIN_ACL_FAULT": "aclrtMalloc:207001"}, 3, "the device is out of memory"),
        (["--backend", "npu"], {"STANDIN_DEVICES": "0"}, 3, "the runtime sees no NPU"),
        (["--device", 1], {}, 3, "there is no device 1"),
        (["--backend", "cpu", "--repeat", 2], {}, 2, "no meaning with --backend cpu"),
    ],
)
def test_exit_statuses(command, tmp_path, arguments, variables, status, message):
    done = command("run", *SIFT_ARGUMENTS, *arguments, "--json", "--out", tmp_path / "out", **variables)
    assert done.status == status and message in done.json["error"]
    assert not list(tmp_path.glob("out/*"))


@pytest.mark.parametrize(("soc", "named"), [("ascend950", "ascend950"), ("Ascend910B4", "Ascend910B4")])
def test_another_soc_is_refused_before_building(root, tmp_path, soc, named):
    with pytest.raises(UnavailableError, match=f"is Ascend910B3 .* meant for {named}; use --soc ascend910b"):
        Project(root, build_dir=tmp_path / "build").test("scale", socs=soc)
    assert not list(tmp_path.rglob("*.o"))


def test_auto_says_why_it_does_without_the_device(command):
    done = command("test", "scale", "-k", "nothing", "--json", STANDIN_DEVICES="0")
    assert done.json["backend"] == "cpu"
    assert "backend cpu: CANN 9" in done.err and "sees no NPU" in done.err


@pytest.mark.parametrize("options", [{"device": -1}, {"repeat": 0}])
def test_bad_numbers_are_refused(sift, options):
    with pytest.raises(RequestError):
        sift(**options)


def test_with_no_compiler_the_shapes_must_be_given(sift, monkeypatch):
    def no_compiler(*_):
        raise UnavailableError("no C++ compiler")

    monkeypatch.setattr(shapes, "find_compiler", no_compiler)
    with pytest.raises(UnsupportedError, match=r"--output-shape x=SHAPE .*no C\+\+ compiler"):
        sift()
    result = sift(output_shapes={"x": [4], "total": [1], "kept": [4]})
    assert values(result)["total"] == [9]
    assert [warning.kind for warning in result.warnings] == ["aclnn-unchecked"]


def test_tiling_without_a_parser_gets_its_remedy(tmp_path, build_dir):
    edit(write_scale(tmp_path) / "op_host/scale_tiling.cpp", ".TilingParse<NoInfo>(Parse)", "")
    with pytest.raises(UnavailableError, match=r"needs both \.Tiling and \.TilingParse"):
        Project(tmp_path, build_dir=build_dir).run("scale", {"x": np.ones(3, np.float16)}, backend="npu")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_frees_the_device(root, build_dir, calls, tmp_path, number):
    arguments = ["run", *SIFT_ARGUMENTS, "-a", "trick=endless", "--timeout", 3600]
    line = command_line(*arguments, "--root", root, "--build-dir", build_dir)
    with subprocess.Popen(line, env=environment(TMPDIR=str(tmp_path)), stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not any("Synchronize" in call[-1] for call in calls()):
            time.sleep(0.05)
        process.send_signal(number)
    assert process.returncode in (-number, 128 + number)
    wait_until(lambda: not Path(f"/proc/{calls()[0][0]}").exists())


def test_cann_8_launches_through_libruntime(sift, calls, tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(make_toolkit(tmp_path, "8.1.RC1")))
    assert values(sift())["kept"] == [1, 3]
    assert {"rtGetC2cCtrlAddr", "rtKernelLaunchWithHandleV2"} <= {name for _, name in calls()}


def test_the_kernel_json_decides_the_layout(tmp_path):
    def read(**fields):
        usual = {"magic": "RT_DEV_BINARY_MAGIC_ELF", "coreType": "MIX", "kernelList": [{"kernelName": "K_7_3"}]}
        (tmp_path / "K.json").write_text(json.dumps(usual | fields))
        return read_kernel_json(tmp_path / "K.o")

    names = ["ascend910b", "ascend910_93", "ascend950", "ascend310p"]
    assert [read().takes_sync_address(find_soc(name)) for name in names] == [True, True, False, False]
    assert not read(coreType="VectorCore").takes_sync_address(find_soc("ascend910b"))
    functions = [{"kernelName": "K_1_mix_aic"}, {"kernelName": "K_1_mix_aiv"}, {"tilingKey": 2**63}]
    assert (read().keys, read(kernelList=functions).keys) == ((3,), (1, 2**63))
    assert [read(debugOptions=word, debugBufSize=64).debug_bytes for word in ("printf,x", "x")] == [64, 0]
    filled = read(parameters=[None, {"dtype": "float16", "init_value": 1}])
    assert [filled.initial_value(position) for position in range(3)] == [None, b"\x00\x3c", None]
    with pytest.raises(UnsupportedError, match="two launches"):
        read(coreType="MIX_VECTOR_CORE").check_launchable(3)
    with pytest.raises(UnavailableError, match="compile the operator again"):
        read(kernelList=None)
