"""An operator gets the include folders, definitions and sources that its CMake targets give it."""

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.pipeline.workspace import open_workspace
from ascbuild.progress import Progress
from ascbuild.source.symbols import symbols_of
from tests.support.cmake_projects import count_starts, make_tiling_need_cmake, write_files
from tests.support.notes import Notes
from tests.support.projects import edit, write_scale

HOST = "${OP}/op_host/scale_def.cpp ${OP}/op_host/scale_tiling.cpp"


@pytest.fixture
def repository(tmp_path):
    write_scale(tmp_path / "repo sitory/ops")
    return write_files(tmp_path / "repo sitory", {".git/HEAD": ""})


def target_of(root, soc="ascend910b", progress=None):
    with open_workspace(root, root / ".ascbuild", progress or Progress()) as workspace:
        return workspace.one_job("scale", soc).target


def test_it_builds_and_runs_with_them_and_cmake_starts_only_when_it_must(repository, build_dir, monkeypatch):
    make_tiling_need_cmake(repository, repository / "ops/scale")
    edit(repository / "CMakeLists.txt", "GIVEN_ONE=1", "GIVEN_ONE=1$ENV{MORE}")
    starts, project = count_starts(monkeypatch), Project(repository / "ops", build_dir=build_dir)
    project.list()
    project.show("scale")
    assert not starts

    def compiled():
        report = project.compile(["scale"], socs=["ascend910b"], dtypes=["float32"], toolchain="cpu")
        assert not report.failures, report.failures[0].error
        return report.built + report.cached

    assert compiled()
    ran = project.run("scale", {"x": np.ones(3, np.float32)}, backend="cpu", soc="ascend910b")
    assert ran.outputs["y"].tolist() == [2, 2, 2]
    assert not compiled()
    edit(repository / "helpers/unit.cpp", "1", "2 - 1")
    assert compiled()
    assert len(starts) == 1
    monkeypatch.setenv("MORE", "*1")
    assert compiled()
    assert len(starts) == 2


def test_conditions_count_and_only_the_sources_that_it_needs_are_taken(repository):
    top = f"""cmake_minimum_required(VERSION 3.16)
        project(operators CXX)
        include(cmake/paths.cmake)
        if(ASCEND_COMPUTE_UNIT STREQUAL ascend950)
            add_compile_definitions(WIDE)
        endif()
        add_compile_definitions(_GLIBCXX_USE_CXX11_ABI=0)
        file(GLOB shared lib/*.cpp)
        add_library(shared STATIC ${{shared}})
        target_include_directories(shared PUBLIC ${{HEADERS}})
        add_library(tiling OBJECT {HOST})
        target_link_libraries(tiling shared)
        set_source_files_properties(${{OP}}/op_host/scale_tiling.cpp PROPERTIES COMPILE_DEFINITIONS TAG="a b")
        add_library(kernel OBJECT ${{OP}}/op_kernel/scale.cpp)
        target_compile_definitions(kernel PRIVATE ON_DEVICE=1 DTYPE_X=float ASCENDC_CPU_DEBUG)
        target_include_directories(kernel PRIVATE lib)
        add_executable(check {HOST} mock.cpp)
        target_compile_definitions(check PRIVATE TESTING)""".replace('TAG="a b"', r'"TAG=\"a b\""')
    files = {
        "CMakeLists.txt": top,
        "cmake/paths.cmake": 'set(OP ops/scale)\nstring(CONCAT HEADERS "${PROJECT_SOURCE_DIR}/pub" lic)',
        "public/rounding.h": "struct Rounder { int Up(int); };",
        "lib/first.cpp": '#include "rounding.h"\nextern int step;\nint Rounder::Up(int n) { return n + step; }',
        "lib/second.cpp": "int step = 8;",
        "lib/namesake.cpp": "#include <torch/all.h>\nint Other::Up(int n) { return n; }",
        "mock.cpp": "int step = 0;",
    }
    write_files(repository, files)
    definition, tiling = (repository / f"ops/scale/op_host/scale_{part}.cpp" for part in ("def", "tiling"))
    edit(tiling, "static ge", '#include "rounding.h"\nstatic ge')
    edit(definition, 'Attr("factor")', '\n#ifdef WIDE\nAttr("wide").Int();\n#endif\nAttr("factor")')
    target = target_of(repository / "ops/scale")
    assert [file.name for file in target.host_sources[2:]] == ["first.cpp", "second.cpp"]
    assert repository / "public" in target.host_include_dirs
    assert (target.host_options(definition), target.host_options(tiling)) == ((), ('-DTAG="a b"',))
    assert (target.kernel_options, target.kernel_include_dirs[1]) == (("-DON_DEVICE=1",), repository / "lib")
    wide = target_of(repository, "ascend950")
    assert wide.host_options(definition) == ("-DWIDE",)
    assert [[attr.name for attr in one.attrs] for one in (target, wide)] == [["factor"], ["wide", "factor"]]


def test_cmakes_choice_of_header_and_source_replaces_the_guess(repository):
    top = f"""project(operators)
        set(OP ops/scale)
        set(VERSION common)
        if(NOT OLD)
            set(VERSION next)
        endif()
        add_library(tiling SHARED {HOST} ${{VERSION}}/src/blocks.cpp)
        target_include_directories(tiling PRIVATE ${{VERSION}}/include)"""
    for version in ("common", "next"):
        files = {
            "include/blocks.h": "int Blocks();",
            "src/blocks.cpp": '#include "blocks.h"\nint Blocks() { return 1; }',
        }
        write_files(repository / version, files)
    edit(repository / "ops/scale/op_host/scale_tiling.cpp", "static ge", '#include "blocks.h"\nstatic ge')
    assert target_of(repository).host_sources[2:] == (repository / "common/src/blocks.cpp",)
    target = target_of(write_files(repository, {"CMakeLists.txt": top}))
    assert target.host_sources[2:] == (repository / "next/src/blocks.cpp",)
    assert target.host_include_dirs[0] == repository / "next/include"


@pytest.mark.parametrize(
    ("start", "host", "command"),
    [
        ("find_package(ASC REQUIRED)", "npu_op_library(tiling TILING ${sources})", "npu_op_kernel_options(kernels"),
        (
            "function(add_ops_compile_options)\nendfunction()\nexecute_process(COMMAND "
            "${ASCEND_CANN_PACKAGE_PATH}/toolkit/op_build RESULT_VARIABLE failed COMMAND_ERROR_IS_FATAL ANY)",
            "add_library(tiling SHARED ${sources} ${CMAKE_BINARY_DIR}/autogen/op_proto.cc)\nadd_library(api SHARED)",
            "add_ops_compile_options(",
        ),
    ],
    ids=["new", "old"],
)
def test_the_projects_of_msopgen(repository, start, host, command):
    files = {
        "CMakeLists.txt": f"cmake_minimum_required(VERSION 3.16)\nproject(opp)\n{start}\nset(LEVEL 3)\n"
        "add_subdirectory(op_host)\nadd_subdirectory(op_kernel)",
        "op_host/CMakeLists.txt": f"aux_source_directory(. sources)\n{host}\n"
        "target_compile_definitions(tiling PRIVATE OP_TILING_LIB LEVEL=${LEVEL})",
        "op_kernel/CMakeLists.txt": f"""if(CMAKE_BUILD_TYPE STREQUAL Debug)
            {command} ALL OPTIONS -DSLOW)
            endif()
            {command} Scale OPTIONS -DLEVEL=${{LEVEL}} -I${{CMAKE_SOURCE_DIR}}/tests)
            {command} Scale COMPUTE_UNIT Ascend310P OPTIONS -DSMALL)""",
    }
    target = target_of(write_files(repository / "ops/scale", files))
    assert set(target.host_options()) == {"-DLEVEL=3"}
    assert (target.kernel_options, target.kernel_include_dirs[1].name) == (("-DLEVEL=3",), "tests")


def test_a_tree_that_does_not_configure_builds_as_without_cmake_and_is_not_tried_again(repository, monkeypatch):
    without, starts, notes = target_of(repository), count_starts(monkeypatch), Notes()
    write_files(repository, {"CMakeLists.txt": "project(a)\nadd_definitions(-DA)\nfind_package(Unheard REQUIRED)"})
    assert target_of(repository, progress=notes) == target_of(repository) == without
    assert len(starts) == 1
    assert "CMakeLists.txt:3: the project needs the CMake package Unheard" in notes.lines[0]


def test_cmake_is_not_started_in_the_vendors_trees_or_for_a_file_above_the_repository(repository, monkeypatch):
    starts = count_starts(monkeypatch)
    write_files(repository.parent, {"CMakeLists.txt": "project(other)"})
    write_files(repository, {"ops/scale/CMakeLists.txt": "add_all_modules_sources(OPTYPE scale)"})
    target_of(repository)
    write_files(repository, {"CMakeLists.txt": "project(math)", "build.sh": "", "cmake/opbuild.cmake": ""})
    target_of(repository)
    assert not starts


def test_the_scan_tells_what_a_file_offers_to_others():
    found = symbols_of(b"""#define MACRO(x) \\
        int hidden(x) {
        namespace a::b { int Free(int n) { int local = n; return "}"[0]; } extern const int wanted;
        namespace { int Private() { return 0; } }
        static int Own() {} struct Type { int Member(); }; Type::Type() : field{1} {} int Elsewhere(); }
        extern "C" { const int table[2] = {1, 2}; } // int Comment() {}
        using namespace a;""")
    assert (found.defined, found.declared) == ({"Free", "Type", "table"}, {"wanted", "Elsewhere"})
