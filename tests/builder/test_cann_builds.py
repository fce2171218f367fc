"""Both CANN drivers against the stand-in toolkit: what is rebuilt, and how failures read."""

import ctypes
import json
import shutil
from pathlib import Path

import pytest

from ascbuild import Project
from ascbuild.pipeline.toolchains import choose_driver, make_builder
from ascbuild.pipeline.workspace import open_workspace
from ascbuild.progress import Progress
from tests.standin.toolkit import make_toolkit
from tests.support.projects import OPS, edit, write_scale


class Bench:
    """The scale operator under a path that the toolkit could not use."""

    def __init__(self, folder, driver):
        self.root, self.log, self.driver = folder / "我的 算子", folder / "calls", driver
        self.op = write_scale(self.root)

    def compile(self, **options):
        self.log.write_text("")
        options = {"socs": "ascend910b", "dtypes": "float32", "driver": self.driver} | options
        return Project(self.root).compile(**options)

    @property
    def tools(self):
        return [json.loads(line)[0] for line in self.log.read_text().splitlines()]


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    """Tests share one project and put its sources back, so that its host code compiles once."""
    return tmp_path_factory.mktemp("cann")


@pytest.fixture(params=["opc", "bisheng"])
def bench(request, benches, standin, monkeypatch):
    shutil.rmtree(benches / "我的 算子/scale", ignore_errors=True)
    made = Bench(benches, request.param)
    monkeypatch.setenv("ASCEND_HOME_PATH", str(standin))
    monkeypatch.setenv("ASCBUILD_CACHE_DIR", str(benches / "cache"))
    monkeypatch.setenv("STANDIN_LOG", str(made.log))
    return made


only_opc = pytest.mark.parametrize("bench", ["opc"], indirect=True)


def message(report):
    (failure,) = report.failures
    return str(failure.error)


@pytest.mark.long
def test_only_what_changed_is_rebuilt(bench):
    first = bench.compile()
    (binary,) = first.artifacts
    assert " " not in str(binary.path)

    again = bench.compile()
    assert (again.built, bench.tools, again.artifacts) == (0, [], first.artifacts)

    for damaged in (binary.path, binary.path.with_suffix(".json")):
        damaged.write_bytes(damaged.read_bytes()[:100])
        assert bench.compile().built == 1
        assert damaged.stat().st_size > 100

    edit(bench.op / "op_kernel/compute.h", "Muls", "Adds")
    assert bench.compile().artifacts[0].sha256 != binary.sha256

    (bench.op / "op_kernel/compute.h").unlink()
    assert "scale/op_kernel/scale.cpp:1: error: compute.h" in message(bench.compile())


def test_a_compile_error_is_given_once_at_the_users_line(bench):
    line = edit(bench.op / "op_kernel/compute.h", "factor), count", "facter), count")
    report = bench.compile(dtypes=())
    assert (report.exit_status, report.artifacts) == (1, ())
    assert message(report).startswith(f"scale/op_kernel/compute.h:{line}: error: ")
    assert message(report).count("error") == 1 and "facter" in message(report)


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ("fail", 1, "internal failure"),
        ("kill", 3, "was killed"),
        ("silent", 3, "did not write"),
        ("hang", 3, "--timeout"),
    ],
)
def test_a_broken_tool_leaves_no_binary(bench, monkeypatch, fault, status, words):
    binary = bench.compile().artifacts[0].path
    binary.write_bytes(b"damaged")
    with monkeypatch.context() as patch:
        patch.setenv("STANDIN_FAULT", f"{'opc' if bench.driver == 'opc' else 'ld.lld'}:{fault}")
        report = bench.compile(timeout=0.5 if fault == "hang" else None)
    assert (report.exit_status, report.artifacts) == (status, ()) and words in message(report)
    assert not [*binary.parent.glob(f"{binary.name}*"), *binary.parent.glob("*.json")]


@only_opc
@pytest.mark.parametrize(
    ("fault", "words"),
    [("opc:truncate", "damaged binary"), ("opc:no_json", "did not write"), ("bisheng:kill", "was killed")],
)
def test_opc_is_not_trusted(bench, monkeypatch, fault, words):
    edit(bench.op / "op_kernel/compute.h", "Muls", "/* changed */ Muls")
    monkeypatch.setenv("STANDIN_FAULT", fault)
    report = bench.compile()
    assert (report.exit_status, report.artifacts) == (3, ()) and words in message(report)


def test_keys_come_from_the_toolkit_and_a_mixed_binary_takes_the_ffts_address(bench):
    entry = bench.op / "op_kernel/scale.cpp"
    # Our own reader does not define ASCENDC_TPL_KERNEL.
    keys = "\n#ifdef ASCENDC_TPL_KERNEL\nif (TILING_KEY_IS(3) || TILING_KEY_IS(12)) {}\n#endif\n"
    edit(entry, "TPipe pipe;", f"KERNEL_TASK_TYPE(12, KERNEL_TYPE_MIX_AIV_1_0);{keys}TPipe pipe;")
    (artifact,) = bench.compile().artifacts
    described = json.loads(artifact.path.with_suffix(".json").read_text())
    assert described["coreType"] == "MIX"
    assert [(one["tilingKey"], one["crossCoreSync"]) for one in described["kernelList"]] == [(3, 0), (12, 1)]
    find = ctypes.CDLL(shutil.copy(artifact.path, bench.log.with_name(f"{bench.driver}.so"))).standin_find_kernel
    find.argtypes, find.restype = [ctypes.c_uint64], ctypes.POINTER(ctypes.c_uint32 * 8)
    assert not find(0)
    # Slots, whether the first is ffts, and the workspace's.
    assert find(3).contents[4:7] == find(12).contents[4:7] == [5, 1, 3]


def test_shared_and_neighbouring_headers_are_staged_and_tracked(bench):
    shared, neighbour = bench.root / "共享 头文件/deep/bias.h", bench.root / "other/op_kernel/arch22/twice.h"
    for file, text in ((shared, "\ufeff#define BIAS 1\r\n"), (neighbour, "#include <deep/bias.h>\n")):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    (bench.op / "ascbuild.toml").write_text('include_dirs = ["../共享 头文件"]')
    edit(bench.op / "op_kernel/compute.h", "template", '#include "../../other/op_kernel/arch22/twice.h"\ntemplate')
    edit(bench.op / "op_kernel/compute.h", "(factor)", "(factor + BIAS)")
    assert bench.compile().exit_status == 0
    shared.write_text("\n#error no bias\n")
    assert message(bench.compile()).startswith("共享 头文件/deep/bias.h:2: error: #error no bias")


@only_opc
def test_a_host_error_names_the_users_file(bench):
    line = edit(bench.op / "op_host/scale_tiling.cpp", "SetTilingKey", "SetTilingKee")
    report = bench.compile()
    assert report.exit_status == 1 and message(report).startswith(f"scale/op_host/scale_tiling.cpp:{line}: error: ")


@only_opc
def test_an_option_that_a_shell_would_act_on_is_refused(bench):
    (bench.op / "ascbuild.toml").write_text("flags = ['-DNAME=$(date)']")
    report = bench.compile(dry_run=True)
    assert report.exit_status == 3 and "'-DNAME=$(date)'" in message(report)


def test_the_definition_and_cmake_reach_the_kernel_json(bench):
    (bench.op / "CMakeLists.txt").write_text("add_kernel_sources(IMPL_MODE high_precision)")
    values = "{{ScalarType::FLOAT32, 1.5f}, {ScalarType::FLOAT16, 2.0f}}"
    edit(bench.op / "op_host/scale_def.cpp", 'Output("y")', f'Output("y").InitValue({values})')
    edit(bench.op / "op_kernel/compute.h", "template", "#if !HIGH_PRECISION\n#error imprecise\n#endif\ntemplate")
    (artifact,) = bench.compile().artifacts
    described = json.loads(artifact.path.with_suffix(".json").read_text())
    assert described["parameters"] == [None, {"dtype": "float32", "init_value": 1.5}, None]
    assert described["supportInfo"]["simplifiedKey"][:2] == ["Scale/d=0,p=2/0,2/0,2", "Scale/d=0,p=0/0,2/0,2"]


def test_old_style_tiling_goes_through_the_tiling_library(bench):
    (bench.op / "op_kernel/tiling_data.h").write_text("#pragma once\nconstexpr long TILE = 1024;\n")
    edit(bench.op / "op_kernel/scale.cpp", "REGISTER_TILING_DEFAULT(ScaleTiling);", "")
    host = bench.op / "op_host/scale_tiling.cpp"
    struct = """#include "register/tilingdata_base.h"
BEGIN_TILING_DATA_DEF(Old) TILING_DATA_FIELD_DEF(int64_t, count); TILING_DATA_FIELD_DEF(float, factor);
END_TILING_DATA_DEF; REGISTER_TILING_DATA_CLASS(Scale, Old)
struct ScaleTiling { int64_t count; float factor; };
"""
    host.write_text(struct + host.read_text())
    report = bench.compile()
    if bench.driver == "opc":
        assert (report.exit_status, len(report.artifacts)) == (0, 1)
    else:
        assert report.exit_status == 3 and "REGISTER_TILING_DEFAULT" in message(report)


@only_opc
def test_package_libraries_reuse_the_objects_and_the_api_is_generated(bench):
    project = Project(bench.root)
    with open_workspace(project.root, project.build_dir, Progress()) as workspace:
        jobs, _ = workspace.jobs([], ["ascend910b", "ascend950"], ["float32"])
        driver, builder = choose_driver(workspace, "cann"), make_builder(workspace, None)
        built = builder.build(driver, jobs)
        assert [job.plan.binaries[0].keys for job in built.jobs] == [(0,), (0,)]
        plan = driver.plan_package(jobs, jobs)
        assert builder.run(driver, plan)["up_to_date"] == 1
    assert {name: path.name for name, path in plan.host_outputs.items()} == {
        "tiling": "libcust_opmaster_rt2.0.so",
        "shape": "libcust_opsproto_rt2.0.so",
        "api": "libcust_opapi.so",
        "api/aclnn_scale.h": "aclnn_scale.h",
    }
    assert b"aclnnScale\0" in plan.host_outputs["api"].read_bytes()
    # A remote host mirrors the folder under another name, and a package should not depend on where it was built.
    contents = [*map(str, built.jobs[0].plan.files.values()), str(plan.host_outputs["tiling"].read_bytes())]
    assert not any(str(driver.folder) in text for text in contents)


@only_opc
def test_clean_removes_the_staging_folder_too(bench):
    binary = bench.compile().artifacts[0].path
    assert Project(bench.root).clean() and not binary.exists()


def test_atvoss_comes_from_the_toolkit_or_the_project(standin, tmp_path, monkeypatch):
    shutil.copytree(OPS / "zeros_like", tmp_path / "ops/zeros_like")
    for source in (tmp_path / "ops/zeros_like/op_host").rglob("*.cpp"):
        if not source.name.endswith("_def.cpp"):
            source.unlink()

    def build(root):
        monkeypatch.setenv("ASCEND_HOME_PATH", str(root))
        return Project(tmp_path / "ops").compile(socs="ascend950", dtypes="float32")

    assert build(standin).exit_status == 0
    bare = make_toolkit(tmp_path / "Ascend", atvoss=False)
    report = build(bare)
    assert report.exit_status == 3 and "needs atvoss" in message(report) and "include_dirs" in message(report)
    folder = next(Path(standin).glob("*/pkg_inc/op_common"))
    (tmp_path / "ops/ascbuild.toml").write_text(f"include_dirs = [{json.dumps(str(folder))}]")
    assert build(bare).exit_status == 0
