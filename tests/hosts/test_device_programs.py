"""Programs on the npu backend, through the stand-in toolkit: here, and over a real sshd."""

import json
import shutil

import pytest

from ascbuild import Project
from tests.support.projects import ascbuild, edit

# The host code of a project whose kernel lies in an `ascendc_library`.
MAIN = """#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include "acl/acl.h"
#include "aclrtlaunch_twice.h"
int main(int count, char** words) {
    float values[8] = {};
    void* device;
    std::ifstream("./input/x.bin").read(reinterpret_cast<char*>(values), sizeof values);
    aclInit(nullptr);
    aclrtSetDevice(0);
    aclrtMalloc(&device, sizeof values, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(device, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
    ACLRT_LAUNCH_KERNEL(twice)(1, nullptr, device);
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof values, device, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    std::ofstream("output/y.bin").write(reinterpret_cast<char*>(values), sizeof values);
    for (const auto& entry : std::filesystem::directory_iterator(".")) {
        std::printf("sees %s\\n", entry.path().filename().c_str());
    }
    if (count > 1) {
        std::printf("%s on %s\\n", words[1], std::getenv("ASCEND_RT_VISIBLE_DEVICES"));
    }
    if (count > 2) {
        std::ofstream(std::getenv("ASCEND_PROCESS_LOG_PATH") + std::string("/plog.log")) << words[2];
    }
    aclrtFree(device);
}
"""
KERNEL = """#include "kernel_operator.h"
extern "C" __global__ __aicore__ void twice(GM_ADDR x) {
    AscendC::GlobalTensor<float> data;
    data.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    for (int i = 0; i < 8; ++i) {
        data.SetValue(i, data.GetValue(i) * FACTOR);
    }
}
"""
PROJECT = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
ascendc_library(kernels STATIC twice.cpp)
ascendc_compile_definitions(kernels PRIVATE FACTOR=2)
add_executable(demo main.cpp)
target_link_libraries(demo PRIVATE kernels)
"""
MAKER = """import numpy as np
np.arange(8, dtype="f4").tofile("input/x.bin")
np.arange(0, 16, 2, dtype="f4").tofile("output/golden_y.bin")
"""


def printed(done):
    """But for the first line, in which what the stand-in has built says that it is simulated."""
    return done.json["output"].splitlines()[1:]


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "我的 demo"
    (folder / "scripts").mkdir(parents=True)
    files = {"main.cpp": MAIN, "twice.cpp": KERNEL, "CMakeLists.txt": PROJECT, "scripts/gen_data.py": MAKER}
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def test_a_new_program_runs_on_this_machines_device(tmp_path, standin):
    Project(tmp_path).new("demo", kind="program")
    variables = {"cwd": tmp_path, "ASCEND_HOME_PATH": standin, "STANDIN_LOG": tmp_path / ".tools"}
    done = ascbuild("run", "demo/demo.asc", "--json", **variables)
    assert (done.status, done.json["backend"], printed(done)) == (0, "npu", ["test pass!"]), done.err
    assert all("--npu-arch=dav-2201" in line for line in (tmp_path / ".tools").read_text().splitlines())

    line = edit(
        tmp_path / "demo/demo.asc", "constexpr uint32_t kTile", "static_assert(false);\nconstexpr uint32_t kTile"
    )
    broken = ascbuild("run", "demo/demo.asc", **variables)
    assert (broken.status, f"demo/demo.asc:{line}:" in broken.err) == (1, True), broken.err


def test_over_ssh_the_files_that_it_names_go_and_those_that_it_writes_return(folder, standin, sshd, tmp_path):
    (tmp_path / "config").write_text(sshd.block())
    prefix = json.dumps(["env", f"ASCEND_HOME_PATH={standin}", "STANDIN_DEVICES=4"])
    (folder / "ascbuild.toml").write_text(f'[hosts.npu]\naddress = "box"\nprefix = {prefix}\n')
    options = ("--remote", "npu", "--ssh-config", tmp_path / "config", "--json")

    def remotely(*words, after=()):
        return ascbuild(*words, *options, *after, cwd=folder, ASCEND_HOME_PATH="/nonexistent")

    tested = remotely("test")
    assert (tested.status, tested.json["backend"]) == (0, "npu"), tested.out

    for name in ("input", "output"):
        (folder / name).mkdir()
    shutil.copy(folder / "main.cpp", folder / "secret.txt")
    (folder / "input/x.bin").write_bytes(bytes.fromhex("0000803f") * 8)
    done = remotely("run", "main.cpp", "--device", "3", after=["--", "it's; $HOME"])
    assert sorted(printed(done)) == ["it's; $HOME on 3", "sees input", "sees output"], done.err
    assert (folder / "output/y.bin").read_bytes() == bytes.fromhex("00000040") * 8

    logged = (
        "[ERROR] RUNTIME(1,demo):2026-01-01 [device_error_proc.cc:1]1 there is an aivec error exception, core id is 0"
    )
    faulted = remotely("run", "main.cpp", "--device", "0", after=["--", "word", logged])
    assert (faulted.status, faulted.json["status"], faulted.json["findings"][0]["kind"]) == (1, 0, "device-fault")
