"""A user's own `cmake && make && ./demo`, with no CANN and one variable."""

import os
import shutil
import subprocess

import pytest

from ascbuild.builder.cmake.installation import cmake_program
from tests.support.cmake_projects import write_files
from tests.support.projects import ascbuild, edit, environment

KERNEL = """#include "kernel_operator.h"
#include "step.h"
extern "C" __global__ __aicore__ void count(GM_ADDR out, uint32_t length) {
    AscendC::GlobalTensor<int32_t> numbers;
    numbers.SetGlobalBuffer((__gm__ int32_t*)out);
    for (uint32_t i = 0; i < length; ++i) numbers.SetValue(i, i * STEP + START);
}
"""
MAIN = """#include <cstdio>
#include "acl/acl.h"
#include "aclrtlaunch_count.h"
int main(int argc, char**) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtStream stream;
    aclrtCreateStream(&stream);
    void* device;
    int numbers[16];
    aclrtMalloc(&device, sizeof numbers, ACL_MEM_MALLOC_HUGE_FIRST);
    ACLRT_LAUNCH_KERNEL(count)(1, stream, device, argc > 1 ? 4096 : 16);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(numbers, sizeof numbers, device, sizeof numbers, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("last %d\\n", numbers[15]);
    aclrtFree(device);
    aclrtDestroyStream(stream);
    aclrtResetDevice(0);
    aclFinalize();
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
ascendc_library(kernels SHARED count.cpp)
ascendc_compile_definitions(kernels PRIVATE START=100)
target_link_options(kernels PRIVATE --npu-arch=dav-2201)
add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE kernels tiling_api $ENV{ASCEND_HOME_PATH}/lib64/libascendcl.so)
"""


def run(*argv, folder):
    # CMake would choose `c++`, and under that name the shared cache has no runtime.
    variables = environment(CXX=os.environ.get("CXX", "g++"))
    done = subprocess.run(argv, cwd=folder, env=variables, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
def test_the_program_runs_under_the_checker_and_follows_its_headers(tmp_path):
    files = {"CMakeLists.txt": PROJECT, "count.cpp": KERNEL, "main.cpp": MAIN, "step.h": "#define STEP 2\n"}
    project = write_files(tmp_path / "my 项目", files)
    prefix = ascbuild("doctor", "--cmake-dir").out.strip()
    status, said = run(cmake_program(), "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", folder=project)
    assert status == 0 and "CPU simulator" in said, said

    def made_and_run():
        status, said = run("make", folder=project / "build")
        assert status == 0, said
        return run("./demo", folder=project / "build")

    status, said = made_and_run()
    assert status == 0 and "last 130" in said and "simulator" in said, said
    status, said = run("./demo", "too many", folder=project / "build")
    assert status == 1 and "count.cpp:6" in said, said
    edit(project / "step.h", "2", "3")
    assert "last 145" in made_and_run()[1]
