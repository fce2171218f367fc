"""`run FILE`, and programs in `new`, `compile` and `test`."""

import pytest

from ascbuild import Project
from tests.support.projects import ascbuild, edit

SCENARIOS = """cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "dav-2201 or dav-3510")
set(SCENARIO_NUM 1 CACHE STRING "1-2")
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
if(SCENARIO_NUM EQUAL 2 AND NOT CMAKE_ASC_ARCHITECTURES STREQUAL dav-3510)
    message(FATAL_ERROR "this needs dav-3510")
endif()
add_executable(demo demo.asc)
target_compile_definitions(demo PRIVATE SCENARIO=${SCENARIO_NUM})
"""
TALKER = """#include <cstdio>
#include "acl/acl.h"
#include "kernel_operator.h"
__global__ __vector__ void hello() { AscendC::printf("scenario %d\\n", SCENARIO); }
int main(int count, char** words) {
    aclInit(nullptr);
    aclrtSetDevice(0);
    hello<<<1, 0>>>();
    aclrtSynchronizeDevice();
    std::puts(count > 1 ? words[1] : "test pass!");
    return count > 2 ? 7 : 0;
}
"""


@pytest.fixture(scope="module")
def in_project(tmp_path_factory, build_dir):
    root = tmp_path_factory.mktemp("talk")
    (root / "CMakeLists.txt").write_text(SCENARIOS)
    (root / "demo.asc").write_text(TALKER)
    return lambda command, *words: ascbuild(command, "--build-dir", build_dir, *words, cwd=root)


def test_a_new_program_passes_and_a_fault_in_it_is_found_at_its_line(tmp_path, build_dir):
    Project(tmp_path).new("demo", kind="program")
    done = ascbuild("run", "demo/demo.asc", "--build-dir", build_dir, cwd=tmp_path)
    assert (done.status, done.out) == (0, "test pass!\n"), done.err
    # Without its project, the file is a program of its own.
    (tmp_path / "demo/CMakeLists.txt").unlink()
    line = edit(tmp_path / "demo/demo.asc", "result[tile * kTile]", "result[tile * kTile + 8]")
    result = Project(tmp_path, build_dir=build_dir).run_program("demo/demo.asc", soc="ascend910b")
    assert [(one.kind, one.line) for one in result.findings] == [("global-out-of-bounds", line)]
    assert result.exit_status == 1


def test_run_passes_arguments_and_heeds_the_status_and_the_words(in_project):
    done = in_project("run", "demo.asc", "--json", "--", "--soc")
    assert (done.status, done.json["status"], done.json["output"]) == (0, 0, "scenario 1\n--soc\n")
    done = in_project("run", "demo.asc", "--json", "--", "a", "b")
    assert (done.status, done.json["status"], done.json["error"]) == (1, 7, "the program ended with exit status 7")
    assert in_project("run", "demo.asc", "--", "test failed!").status == 1


def test_every_scenario_is_tested_on_a_chip_that_has_it(in_project):
    results = in_project("test", "--json").json["results"]
    assert [(one["case"], one["soc"], one["status"]) for one in results] == [
        ("SCENARIO_NUM=1", "ascend910b", "passed"),
        ("SCENARIO_NUM=2", "ascend950", "passed"),
    ]
    done = in_project("test", "--soc", "ascend910b", "--json")
    assert (done.status, [one["status"] for one in done.json["results"]]) == (0, ["passed", "skipped"])
    assert in_project("test", "--soc", "ascend910b", "-k", "SCENARIO_NUM=2").status == 3
    assert in_project("run", "demo.asc", "-D", "SCENARIO_NUM=2").out == "scenario 2\ntest pass!\n"


def test_compile_builds_each_scenario_once(in_project):
    in_project("compile", "-D", "SCENARIO_NUM=1")
    again = in_project("compile", "-D", "SCENARIO_NUM=1", "--json").json
    assert (again["built"], [one["variant"] for one in again["artifacts"]]) == (0, ["demo SCENARIO_NUM=1"])


@pytest.mark.parametrize(
    ("words", "status", "says"),
    [
        (["run", "missing.asc"], 2, "there is no file missing.asc"),
        (["run", "demo.asc", "-D", "SCENARIO_NUMBER=2"], 2, "SCENARIO_NUM"),
        (["run", "demo.asc", "-i", "x=[1]"], 2, "-i is for operators"),
        (["run", "demo.asc", "--backend", "numpy"], 3, "needs a compiler"),
        (["test", "--shape", "4"], 2, "makes its own data"),
        (["package"], 2, "has only programs"),
    ],
)
def test_refusals(in_project, words, status, says):
    done = in_project(*words)
    assert (done.status, says in done.err) == (status, True), done.err
