"""`test` of a program: its exit status is not enough."""

import pytest

from ascbuild import Project
from ascbuild.testing.programs.statements import stated_failure, states_success

# Its argument says what it does right or wrong, so that one build serves every test.
PROGRAM = """#include <cstdio>
#include <fstream>
#include <string>
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void twice(__gm__ float* x, float factor) {
    GlobalTensor<float> data;
    data.SetGlobalBuffer(x);
    LocalTensor<float> local(TPosition::VECCALC, 0, 64);
    DataCopy(local, data, 64);
    PipeBarrier<PIPE_ALL>();
    Muls(local, local, factor, 64);
    PipeBarrier<PIPE_ALL>();
    DataCopy(data, local, 64);
}
int main(int, char** argv) {
    const auto does = [how = std::string(argv[1])](const char* word) { return how.find(word) != how.npos; };
    float values[64] = {}, *device;
    std::ifstream("input/x.bin").read(reinterpret_cast<char*>(values), sizeof values);
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(reinterpret_cast<void**>(&device), sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    if (!does("idle")) {
        twice<<<1, 0>>>(device, does("wrong") ? 3.0f : does("rounded") ? 2.0000002f : 2.0f);
    }
    if (!does("hasty")) {
        aclrtSynchronizeDevice();
    }
    aclrtMemcpy(values, sizeof values, device, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    if (!does("unsaved")) {
        std::ofstream("output/output.bin").write(reinterpret_cast<char*>(values), sizeof values - 4 * does("short"));
    }
    std::puts("ReadFile x.bin success!");
    for (int line = 0, lines = does("chatty") ? 9000 : 0; line < lines; ++line) {
        std::printf("%1000s\\n", line == lines / 2 ? "test failed!" : "");
    }
    std::puts(does("boast") ? "test pass!" : does("confess") ? "test failed!" : "");
    aclrtFree(device);
    aclrtResetDevice(0);
    aclFinalize();
    return does("status");
}
"""
MAKER = """import numpy as np
x = np.random.uniform(1, 2, 64).astype(np.float32)
x.tofile("input/x.bin")
(x * 2).tofile("output/golden.bin")
"""
COMPARING = "import sys, numpy as np\nsame = np.allclose(*(np.fromfile(name, np.float32) for name in sys.argv[1:]))\n"


@pytest.fixture(scope="module")
def judge(tmp_path_factory, build_dir):
    folder = tmp_path_factory.mktemp("it's a") / "demo"
    (folder / "scripts").mkdir(parents=True)
    (folder / "demo.asc").write_text(PROGRAM)
    project = "find_package(ASC REQUIRED)\nproject(demo LANGUAGES ASC CXX)\nadd_executable(demo demo.asc)\n"
    (folder / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.16)\n" + project)

    def judge(ways, maker=MAKER, verifier=""):
        (folder / "README.md").write_text("```bash\n" + "".join(f"./demo {way}\n" for way in ways) + "```\n")
        (folder / "scripts/gen_data.py").write_text(maker)
        (folder / "scripts/verify_result.py").write_text(verifier)
        before = sorted(folder.rglob("*"))
        report = Project(folder, build_dir=build_dir).test(backend="cpu")
        assert sorted(folder.rglob("*")) == before
        judge.report = report
        return dict(zip(ways, report.results, strict=True))

    judge.folder = folder
    return judge


def statuses(results):
    return {way: result.status for way, result in results.items()}


def test_with_a_golden_file_and_no_script_to_verify(judge):
    expected = dict.fromkeys(["right", "rounded", "boast"], "passed")
    expected |= dict.fromkeys(["wrong", "wrong-boast", "short", "confess", "status", "hasty"], "failed")
    expected |= dict.fromkeys(["unsaved", "idle-unsaved-boast"], "uncompared")
    results = judge(list(expected))
    assert statuses(results) == expected
    assert "output.bin differs from golden.bin in 64 of 64 elements" in results["wrong"].message
    assert results["hasty"].findings[0].line == PROGRAM[: PROGRAM.index("aclrtMemcpy(values")].count("\n") + 1
    assert judge.report.exit_status == 1


def test_a_program_that_gives_no_evidence_is_unverified(judge):
    assert statuses(judge(["right", "boast"], maker="")) == {"right": "uncompared", "boast": "passed"}
    assert (judge.report.exit_status, len(judge.report.unverified)) == (3, 1)


@pytest.mark.parametrize("ending", ["sys.exit(not same)", "print('pass' if same else '[ERROR] result error')"])
def test_the_folders_script_decides(judge, ending):
    assert statuses(judge(["right", "wrong"], verifier=COMPARING + ending)) == {"right": "passed", "wrong": "failed"}


def test_a_script_may_read_the_programs_log(judge):
    verifying = "boast | tee run.log; python3 ../scripts/verify_result.py output/output.bin output/golden.bin run.log"
    verifier = "import sys\nlog = open(sys.argv.pop()).read()\n" + COMPARING
    (result,) = judge([verifying], verifier=verifier + "sys.exit(not (same and 'ReadFile' in log))").values()
    assert result.status == "passed", result.message


def test_output_with_a_gap_is_not_taken_at_its_word(judge):
    (result,) = judge(["unsaved-chatty-boast"]).values()
    assert (result.status, "print less" in result.message) == ("uncompared", True)


def test_a_script_that_cannot_fail_proves_nothing(judge):
    maker = MAKER.replace("golden", "other")
    assert statuses(judge(["wrong"], maker, "print('test pass!')")) == {"wrong": "uncompared"}


def test_an_earlier_runs_output_is_not_taken_for_this_ones(judge):
    (judge.folder / "output").mkdir()
    (judge.folder / "output/output.bin").write_bytes(bytes(256))
    verifier = "import sys\nsys.exit(open('output/output.bin', 'rb').read() != bytes(256))"
    assert statuses(judge(["unsaved"], verifier=verifier)) == {"unsaved": "failed"}


def test_a_script_that_cannot_run_is_no_verdict_on_the_kernel(judge):
    (missing,) = judge(["right"], maker="import no_such_package").values()
    assert (missing.status, judge.report.exit_status) == ("skipped", 3)
    (broken,) = judge(["right"], maker="\n1 / 0").values()
    assert (broken.status, "scripts/gen_data.py:2: it raised ZeroDivisionError" in broken.message) == ("error", True)


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("test pass!", "passed"),
        ("\x1b[32mPASSED\x1b[0m", "passed"),
        ("[Success] Case accuracy is verification passed.", "passed"),
        ("CompareResult golden.bin success!", "passed"),
        ("12 passed, 0 failed", "passed"),
        ("Overall: PASS (0 test(s) failed)", "passed"),
        ("mismatch count: 0, results match", "passed"),
        ("精度验证通过", "passed"),
        ("test failed!", "failed"),
        ("case 0 failed", "failed"),
        ("0 passed, 10 failed", "failed"),
        ("Mismatch at index 0: 1.5 != 2", "failed"),
        ("mismatches: 0.5%", "failed"),
        ("[ERROR] result error", "failed"),
        ("the results do not match", "failed"),
        ("check did not pass", "failed"),
        ("验证不通过", "failed"),
        ("ReadFile golden.bin success!", None),
        ("aclInit success", None),
        ("status=OK N=64 mismatches=0", "passed"),
        ("passed: False", "failed"),
        ("result match: 0", None),
        ("result saved successfully", None),
        ("forward pass done, pass rate 50%", None),
        ("通过 8 个核计算", None),
        ("error ratio: 0.0000, tolerance: 0.0001", None),
        ("max error: 0.001", None),
        ("pass 2 of the sort", None),
        ("wrote /data/failed/pass.bin", None),
    ],
)
def test_what_a_line_says(line, verdict):
    assert ("failed" if stated_failure(line) else "passed" if states_success(line) else None) == verdict
