"""Programs in the layouts of public repositories, built and judged."""

import shutil
import subprocess

import pytest

from tests.operators.test_programs import write
from tests.support.projects import ascbuild, command_line, environment

KERNEL = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void mark(GM_ADDR y) { *(__gm__ int*)y = VALUE; }
"""
MAIN = """#include <cstdio>
#include "acl/acl.h"
{head}
int main() {{
    aclInit(nullptr);
    aclrtSetDevice(3);
    int value = 0;
    void* y;
    aclrtMalloc(&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    {launch};
    aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(&value, 4, y, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(y);
    {report};
}}
"""
LAUNCH = "mark<<<1, nullptr, nullptr>>>((uint8_t*)y)"
SAYS = 'puts(value == 7 ? "test pass" : "test failed")'
SEVEN = "#define VALUE 7\n"
NAMESAKES = """int Add(const int a, int) { return a; }
__aicore__ inline int Add(int first, int second) { return first + second; }
#define VALUE Add(3, 4)
"""
DECLARED = """#ifdef __CCE_KT_TEST__
extern "C" __global__ __aicore__ void mark(GM_ADDR y);
#endif
void Start(void* y);"""
# It finds the reference from its own place, outside the program's folder.
CHECK = """import pathlib, sys
wanted = (pathlib.Path(__file__).parents[2] / "reference" / sys.argv[1]).read_text()
sys.exit(open("output/y.txt").read() != wanted)
"""
OLDEST = {
    "oldest/CMakeLists.txt": "project(old LANGUAGES CCE CXX)\nadd_subdirectory(cmake/npu)\n",
    "oldest/main.cpp": MAIN.format(
        head=DECLARED, launch="Start(y)", report='fprintf(fopen("output/y.txt", "w"), "%d", value)'
    ),
    "oldest/mark.cpp": f"{NAMESAKES}{KERNEL}void Start(void* y) {{ {LAUNCH}; }}\n",
    "oldest/run.sh": "(true && ./${NAME}_npu)\npython3 scripts/check.py seven\npython3 scripts/check.py second\n",
    "oldest/scripts/check.py": CHECK,
    "reference/seven": "7",
    "reference/second": "7",
}
BESIDE = """std::string path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("wanted");
    puts(std::ifstream(path).get() - '0' == value ? "test pass" : "test failed")"""
LARGE = {
    "large/CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
if(NOT NPU_ARCH MATCHES "^dav-")
    message(FATAL_ERROR "give NPU_ARCH")
endif()
find_package(ASC)
project(large LANGUAGES ASC CXX)
set(SEVEN 7)
add_subdirectory(broken)
add_subdirectory(first/steps)
""",
    "large/broken/CMakeLists.txt": 'message(FATAL_ERROR "this part needs more")',
    "large/first/steps/CMakeLists.txt": """set(ARCHS dav-2201)
configure_file(wanted wanted COPYONLY)
add_executable(first src/main.asc)
target_include_directories(first PRIVATE include)
target_compile_options(first PRIVATE -DVALUE=${SEVEN} --npu-arch=${NPU_ARCH})
""",
    "large/first/steps/wanted": "7",
    "large/first/steps/include/mark.h": KERNEL,
    "large/first/steps/src/main.asc": MAIN.format(
        head='#include <filesystem>\n#include <fstream>\n#include "acl/acl_prof.h"\n#include "mark.h"',
        launch=f"aclprofEventAttributes range{{}}; aclprofRangePushEx(&range); {LAUNCH}; aclprofRangePop()",
        report=BESIDE,
    ),
}
STUBBED = MAIN.format(
    head='#include "aclrtlaunch_mark.h"', launch="ACLRT_LAUNCH_KERNEL(mark)(1, nullptr, y)", report=SAYS
)
OTHERS = {
    "bare/host.cpp": STUBBED,
    "bare/mark.cpp": SEVEN + KERNEL,
    "exported/CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
project(exported)
include($ENV{ASCENDC_CMAKE_DIR}/ascendc.cmake)
include(targets.cmake)
""",
    "exported/targets.cmake": "ascendc_library(kernels STATIC ../bare/mark.cpp)\nadd_executable(main main.cpp)\n"
    "target_link_libraries(main kernels)\n",
    "exported/main.cpp": STUBBED,
}


def test_each_layout_passes_and_a_later_check_can_fail(tmp_path, build_dir):
    def statuses(*names):
        done = ascbuild("test", *names, "--soc", "ascend910b", "--json", "--build-dir", build_dir, cwd=tmp_path)
        return {one["op"]: (one["status"], one["message"]) for one in done.json["results"]}

    write(tmp_path, OLDEST | LARGE | OTHERS)
    assert statuses() == dict.fromkeys(("host", "exported", "steps", "oldest"), ("passed", ""))
    write(tmp_path, {"reference/second": "8"})
    assert statuses("oldest")["oldest"][0] == "failed"


@pytest.mark.skipif(not shutil.which("gdb"), reason="needs gdb")
def test_gdb_stops_at_main_and_then_in_a_kernel(tmp_path, build_dir):
    write(tmp_path, {"a.asc": MAIN.format(head=SEVEN + KERNEL.replace("{ ", "{\n"), launch=LAUNCH, report=SAYS)})
    command = command_line("run", "a.asc", "--gdb", "--soc", "ascend910b", "--build-dir", build_dir)
    typed = "break a.asc:6\ncontinue\nprint *(int*)y == 7\ndelete\ncontinue\nquit\n"
    done = subprocess.run(command, input=typed, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert (done.returncode, "$1 = false" in done.stderr, "test pass" in done.stderr) == (0, True, True), done.stderr
