"""Programs that call operators through aclnn, on the cpu backend."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.errors import HostCodeError, UnsupportedError
from tests.support.aclnn_operators import line_of, write_operators
from tests.support.projects import OPS, ascbuild, edit, write_scale

SOURCE = Path(__file__).with_name("aclnn_program.cpp")
PROJECT = """cmake_minimum_required(VERSION 3.16)
project(caller)
add_executable(caller main.cpp)
target_compile_definitions(caller PRIVATE STEP=0.25f)
target_include_directories(caller PRIVATE $ENV{ASCEND_OPP_PATH}/vendors/acme/op_api/include)
target_link_libraries(caller PRIVATE cust_opapi nnopbase ascendcl)
"""
PRODUCT = """int main() {
    aclFloat16 values[6];
    for (int i = 0; i < 6; ++i) values[i] = aclFloatToFloat16(i * STEP);
    check(aclInit(nullptr) | aclrtSetDevice(0));
    void *in = allocate(12), *out = allocate(8);
    check(aclrtMemcpy(in, 12, values, 12, ACL_MEMCPY_HOST_TO_DEVICE));
    const int64_t wide[] = {2, 3}, turned[] = {1, 2}, square[] = {2, 2};
    const auto tensor = [](const int64_t* shape, const int64_t* strides, void* data) {
        return aclCreateTensor(shape, 2, ACL_FLOAT16, strides, 0, ACL_FORMAT_ND, shape, 2, data);
    };
    uint64_t bytes;
    aclOpExecutor* executor;
    aclTensor *x = tensor(wide, nullptr, in), *w = tensor(wide, turned, in), *y = tensor(square, nullptr, out);
    check(aclnnMatmulSiluGetWorkspaceSize(x, w, y, &bytes, &executor));
    check(aclnnMatmulSilu(allocate(bytes), bytes, executor, nullptr));
    check(aclrtSynchronizeDevice());
    check(aclrtMemcpy(values, 8, out, 8, ACL_MEMCPY_DEVICE_TO_HOST));
    for (int i = 0; i < 4; ++i) std::printf("%g\\n", aclFloat16ToFloat(values[i]));
}
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = write_operators(tmp_path_factory.mktemp("aclnn 程序"))
    (root / "blend/examples").mkdir()
    shutil.copy(SOURCE, root / "blend/examples")
    return root


@pytest.fixture(scope="module")
def run(root, build_dir):
    project = Project(root, build_dir=build_dir)
    return lambda *cases: project.run_program(f"blend/examples/{SOURCE.name}", cases, backend="cpu")


def said(result):
    return dict(line.split(": ", 1) for line in result.output.splitlines() if ": " in line)


def found(result):
    return [(one.kind, one.file.name, one.line) for one in result.findings]


def at(kind, mark, file=SOURCE):
    return kind, file.name, line_of(file, mark)


def test_every_kind_of_parameter_reaches_tiling_and_the_kernel(run):
    result = run("plain", "views", "newer", "repeated", "empty")
    assert (result.status, result.findings, result.warnings, result.soc) == (0, (), (), "ascend910b")
    plain = "3301.5 3303.5 3305.5 3307.5 3309.5 3311.5"
    assert said(result) == {
        "plain": plain,
        "state": "0 1 2 3 4 5",
        "spent": "0 ",
        "views": "3303.5 3317.5 3331.5 3305.5 3319.5 3333.5",
        "strided state": "1 0 3 0 5 0 2 0 4 0 6 0",
        "newer": "3305 3307",
        "first": plain,
        "moved": " ".join(["3111.5"] * 6),
        "empty": "0 ",
    }


def test_what_a_device_refuses_is_a_status_and_only_a_warning(run):
    result = run("refusals")
    told = said(result)
    assert (result.status, result.findings, {one.kind for one in result.warnings}) == (0, (), {"failed-call"})
    assert told["rejected"].startswith("561002 ")
    assert "no such blend" in result.output
    assert told["small"].startswith("161002 aclnnBlend: the workspace has 32 bytes")
    assert told["dtype"].startswith("161002 aclnnBlendGetWorkspaceSize: there is no kernel for x of ACL_INT32, ")
    assert told["null"] == "161001 aclnnBlendGetWorkspaceSize: yOut is null"


def test_misuses_are_found_at_the_callers_lines(run):
    assert found(run("misuses", "on_host")) == [
        at("bad-handle", "again"),
        at("bad-handle", "member"),
        at("bad-argument", "plan"),
        at("global-out-of-bounds", "launch"),
        at("missing-wait", "copy"),
        at("wrong-memory", "launch"),
    ]


@pytest.mark.long
def test_an_operators_faults_are_found_at_its_own_lines(run, root):
    result = run("key", "overrun")
    messages = dict(zip(found(result), (one.message for one in result.findings), strict=True))
    assert "key 9" in messages[at("tiling-key-missing", "plan")]
    overrun = messages[at("global-out-of-bounds", "load", root / "blend/op_kernel/blend.cpp")]
    assert "'x' is the device memory allocated at aclnn_program.cpp:" in overrun
    with pytest.raises(HostCodeError, match=f"blend_def.cpp:{line_of(root / 'blend/op_host/blend_def.cpp', 'tiling')}"):
        run("crash")


@pytest.mark.long
def test_tensors_have_bounds_and_roles_within_their_allocations(run, root):
    result = run("short", "long", "scribbles")
    assert found(result) == [
        at("global-out-of-bounds", "store", root / "blend/op_kernel/blend.cpp"),
        at("global-out-of-bounds", "update", root / "blend/op_kernel/blend.cpp"),
        at("input-overwritten", "scribble", root / "positives/op_kernel/positives.cpp"),
    ]
    assert "at byte 32 of 'yOut', which has 24 bytes" in result.findings[0].message
    assert [(one.kind, one.line) for one in result.warnings] == [("output-unwritten", line_of(SOURCE, "launch"))]
    assert "does not write byte 20 of 'yOut'" in result.warnings[0].message


@pytest.mark.long
def test_strides_initial_values_and_computed_shapes(run):
    result = run("positives")
    assert (said(result), result.findings, result.warnings) == ({"kept": "2 5", "tally": "12"}, (), ())


@pytest.mark.long
def test_the_example_runs_from_its_operators_folder(build_dir):
    done = ascbuild("run", "examples/test_aclnn_threshold.cpp", "--build-dir", build_dir, cwd=OPS / "threshold")
    assert (done.status, done.out) == (0, "passed: 4773 of 4773 elements are right\n"), done.err
    # Only the variant that it calls is built.
    assert "float16" not in done.err


@pytest.mark.long
def test_a_mixed_kernel_gets_a_transposed_view_from_a_cmake_project(tmp_path, build_dir):
    text = (OPS / "threshold/examples/test_aclnn_threshold.cpp").read_text()
    (tmp_path / "main.cpp").write_text(text[: text.index("int main")].replace("threshold.h", "matmul_silu.h") + PRODUCT)
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    result = Project(OPS, build_dir=build_dir).run_program(tmp_path / "main.cpp", backend="cpu", soc="ascend910b")
    assert (result.status, result.findings) == (0, ())
    product = np.arange(6).reshape(2, 3) @ np.arange(6).reshape(3, 2) / 16
    np.testing.assert_allclose(np.array(result.output.split(), float), (product / (1 + np.exp(-product))).flat, 2e-3)


@pytest.mark.parametrize(("backend", "linked"), [("cpu", "aclnn.o"), ("npu", "-lcust_opapi")])
def test_a_dry_run_shows_what_the_program_links(root, build_dir, backend, linked):
    report = Project(root, build_dir=build_dir).dry_run(f"blend/examples/{SOURCE.name}", backend=backend)
    assert any(word.endswith(linked) for word in report.steps[-1].argv), report.failures


def test_a_header_with_no_generated_function_behind_it_is_explained(tmp_path, build_dir):
    (write_scale(tmp_path) / "op_api").mkdir()
    (tmp_path / "scale/op_api/aclnn_stretch.h").touch()
    (source := tmp_path / "main.cpp").write_text('#include "aclnnop/aclnn_stretch.h"\nint main() {}\n')
    with pytest.raises(UnsupportedError, match="scale has no generated aclnn function, since it has an op_api folder"):
        Project(tmp_path, build_dir=build_dir).run_program(source, backend="cpu")
    edit(source, "stretch", "absent")
    with pytest.raises(UnsupportedError, match=r"has aclnn_absent\.h\. Give --root"):
        Project(tmp_path, build_dir=build_dir).run_program(source, backend="cpu")
