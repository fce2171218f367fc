"""Our commands against those that the vendor's driver was recorded to issue."""

import json
import platform
import re
from pathlib import Path

import pytest

from ascbuild import Project

RECORDED = json.loads((Path(__file__).parents[1] / "data/compile_argv.json").read_text())
CASES = {case["name"]: case for case in RECORDED["cases"]}
TYPED = [name for name in CASES if "undeclared" not in name and "foreign" not in name]
DEFINITION = """#include "register/op_def_registry.h"
namespace ops {
class Demo : public OpDef {
public:
    explicit Demo(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
        AICore().AddConfig("%s");
    }
};
OP_ADD(Demo);
}
"""


@pytest.fixture
def demo(tmp_path, standin, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))

    def write(case):
        settings = case["op_compile_option"]
        options = " ".join(f'"{option}"' for option in settings.get("compile_options", {}).get(case["soc"], []))
        cmake = f"add_kernel_sources(AUTO_SYNC {str(settings.get('auto_sync', True)).lower()} OPTIONS {options})"
        files = {"op_host/demo_def.cpp": DEFINITION % case["soc"], "op_kernel/demo.cpp": case["kernel_source"]}
        for name, text in (files | {"op_kernel/CMakeLists.txt": cmake}).items():
            (tmp_path / "demo" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "demo" / name).write_text(text)
        (tmp_path / "ascbuild.toml").write_text(f"soc = {case['soc']!r}")
        return Project(tmp_path)

    return write


def recorded_form(argv, standin):
    """Our own folders and binary name, replaced by the recording's."""
    text = "\n".join([Path(argv[0]).name, *argv[1:]]).replace(str(standin), "$TOOLKIT")
    text = text.replace(f"{platform.machine()}-linux", "x86_64-linux")
    text = re.sub(r"Demo_[0-9a-f]{32}", "Demo_fp16", text)
    text = re.sub(r"/\S*/cann/demo-\w+/\w+", "$BUILD", text).replace("$BUILD/float16/bisheng", "$META")
    text = text.replace("$BUILD/float16/parameters.json", "$BUILD/p.json").replace("$BUILD/float16/opc_run", "$BUILD")
    return text.replace("$BUILD/ascendc", "$BUILD/dynamic/../ascendc").split("\n")


@pytest.mark.parametrize("name", TYPED)
def test_bisheng_commands_and_kernel_json_equal_the_recorded_ones(name, demo, standin):
    case = CASES[name]
    report = demo(case).compile(driver="bisheng", dry_run=True)
    assert not report.failures
    ours = [recorded_form(argv, standin) for step in report.steps for argv in step.commands]
    theirs = [one["argv"] for one in case["commands"] if one["stage"] not in ("preprocess", "map_keys_to_structs")]
    # The vendor compiles the vector side first, and links the cube side first.
    assert sorted(ours[:-4]) == sorted(theirs[:-4])
    assert ours[-4:] == theirs[-4:]

    expected = json.loads(json.dumps(case["kernel_json"]))
    del expected["sha256"], expected["opParaSize"], expected["supportInfo"]["staticKey"]
    assert json.loads(re.sub(r"Demo_[0-9a-f]{32}", "Demo_fp16", report.steps[-1].kernel.draft)) == expected


@pytest.mark.parametrize("name", ["ascend950_mix_1_2", "ascend910b_mix_1_1", "ascend310p_aicore"])
def test_the_wrapper_builds_and_the_json_gets_the_tiling_size(name, demo):
    report = demo(CASES[name]).compile(driver="bisheng")
    assert not report.failures
    (artifact,) = report.artifacts
    described = json.loads(artifact.path.with_suffix(".json").read_text())
    assert (described["sha256"], described["opParaSize"]) == (artifact.sha256, CASES[name]["kernel_json"]["opParaSize"])
    assert b".ascendc_tiling" not in artifact.path.read_bytes()


@pytest.mark.parametrize("name", ["ascend950_vector", "ascend910b_vector", "ascend910_93_vector", "ascend310p_aicore"])
def test_the_opc_command_equals_the_recorded_one(name, demo, standin):
    (step,) = demo(CASES[name]).compile(dry_run=True).steps
    assert recorded_form(step.argv, standin) == CASES[name]["asc_opc_argv"]


def test_the_parameter_file_equals_the_recorded_one(demo):
    report = demo(CASES["ascend310b_undeclared"]).compile()
    assert not report.failures
    text = Path(report.steps[0].argv[3].partition("=")[2]).read_text()
    assert json.loads(re.sub(r"Demo_[0-9a-f]{32}", "Demo_fp16", text)) == RECORDED["input_param"]


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("ascend910b_undeclared", "declares no kernel type"),
        ("ascend310p_foreign_type_is_ignored", "kernel type AIV_ONLY on ascend310p"),
        ("ascend310b_undeclared", "cannot declare its type"),
    ],
)
def test_bisheng_refuses_other_kernels_by_name(name, reason, demo):
    report = demo(CASES[name]).compile(driver="bisheng")
    message = str(report.failures[0].error)
    assert report.exit_status == 3
    assert "cannot build demo" in message and reason in message and "--driver opc" in message
