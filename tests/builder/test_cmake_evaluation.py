"""Real CMake evaluates a program's project, with our package in place of the toolkit's."""

import re
import socket
import sys

import pytest

from ascbuild.builder import folder
from ascbuild.builder.cmake import configuration, confinement
from ascbuild.builder.cmake.evaluation import ConfigureError, OtherSocError, Variable, evaluate
from ascbuild.errors import RequestError, UnavailableError, UnsupportedError
from ascbuild.progress import Progress
from ascbuild.socs import find_soc
from tests.support.cmake_projects import HEAD, count_starts, write_files

DEMO = "add_executable(demo main.asc)\n"


@pytest.fixture
def project(tmp_path):
    return write_files(tmp_path / "my 'own' 项目", {"main.asc": ""})


@pytest.fixture
def evaluated(project, tmp_path):
    folder.create(tmp_path / "build dir")

    def evaluated(text=None, soc=None, **variables):
        write_files(project, {"CMakeLists.txt": text} if text else {})
        return evaluate(project, tmp_path / "build dir", soc and find_soc(soc), variables)

    return evaluated


def units(recipe):
    return {unit.source.name: unit for unit in recipe.units}


def test_executables_take_in_the_projects_libraries_each_with_its_own_settings(project, evaluated):
    sources = ("a.asc", "b.cpp", "lib/deep.asc", "lib/shared.asc", "lib/part.c", "plugin.asc", "other.cpp")
    write_files(project, dict.fromkeys((*sources, "outside/libextra.a"), ""))
    write_files(project, {"size.h.in": "#define SIZE @SIZE@\n"})
    library = """add_library(deep STATIC deep.asc)
        add_library(part OBJECT part.c)
        add_library(shared SHARED shared.asc $<TARGET_OBJECTS:part>)
        target_link_libraries(shared PRIVATE deep tiling_api)
        target_include_directories(shared PUBLIC inc)
        target_compile_features(shared INTERFACE cxx_std_17)"""
    write_files(project, {"lib/CMakeLists.txt": library})
    found = evaluated(
        b"\xef\xbb\xbf# \xb2\xe2\xca\xd4\r\n"
        + b"""cmake_minimum_required(VERSION 2.8)
        set(SIZE 8 CACHE STRING "How many")
        set_property(CACHE SIZE PROPERTY STRINGS 8 16)
        project(demo)
        find_package(ASC REQUIRED)
        enable_language(ASC)
        find_package(Threads REQUIRED)
        configure_file(size.h.in size.h)
        add_subdirectory(lib)
        add_executable(demo a.asc b.cpp)
        set_source_files_properties(b.cpp PROPERTIES LANGUAGE ASC)
        target_compile_options(demo PRIVATE --npu-arch=dav-3510 --enable-simt -DFLAGGED=1 "SHELL:-I /far")
        target_compile_options(deep PRIVATE --npu-arch=dav-3510)
        target_compile_options(shared PRIVATE --npu-arch=dav-3510)
        target_compile_definitions(demo PRIVATE "TEXT=\\"${TEXT}\\"")
        target_link_directories(demo PRIVATE outside)
        target_link_libraries(demo PRIVATE shared extra Threads::Threads $ENV{ASCEND_HOME_PATH}/lib64/libascendcl.so)
        add_executable(other other.cpp)
        add_library(plugin SHARED plugin.asc)""".replace(b"\n", b"\r\n"),
        SIZE="16",
        TEXT="a $(b) 'c'",
    )
    demo, other, plugin = found.recipes
    assert {name: unit.language for name, unit in units(demo).items()} == {
        **dict.fromkeys(("a.asc", "b.cpp", "shared.asc", "deep.asc"), "asc"),
        "part.c": "c",
    }
    first = units(demo)["a.asc"]
    assert first.defines == ("TEXT=\"a $(b) 'c'\"", "FLAGGED=1")
    assert first.options == ("-std=c++17", "--enable-simt")
    assert list(map(str, first.include_dirs)) == [str(project / "lib/inc"), "/far"]
    assert units(demo)["deep.asc"].include_dirs == ()
    assert set(demo.libraries) == {"tiling_api", "ascendcl", str(project / "outside/libextra.a")}
    assert (demo.soc.name, plugin.soc.name) == ("ascend950", "ascend910b")
    assert [(one.name, one.has_main) for one in (other, plugin)] == [("other", True), ("plugin", False)]
    assert found.variables == (Variable("SIZE", "16", "How many", ("8", "16")),)
    assert found.written == (found.folder / "size.h",)
    assert found.written[0].read_text() == "#define SIZE 16\n"
    assert (found.idle, found.warnings) == ({}, ())


def test_the_arch_is_the_projects_unless_one_is_asked_for(evaluated):
    evaluated('set(CMAKE_ASC_ARCHITECTURES dav-3510 CACHE STRING "")\n' + HEAD + DEMO)
    for soc, chip in ((None, "Ascend950PR_9599"), ("Ascend910B4", "Ascend910B4")):
        assert evaluated(soc=soc).recipes[0].soc.chip == chip
    with pytest.raises(UnsupportedError, match="arch 'dav-1'"):
        evaluated(CMAKE_ASC_ARCHITECTURES="dav-1")
    with pytest.raises(OtherSocError, match="builds for dav-2201, not for ascend950"):
        evaluated(HEAD + DEMO + "target_compile_options(demo PRIVATE --npu-arch=dav-2201)", "ascend950")


def test_the_toolkits_older_way(project, evaluated):
    write_files(project, {"main.cpp": "", "add.cpp": ""})
    (recipe,) = evaluated("""project(old)
        set(RUN_MODE cpu CACHE STRING "")
        set(SOC_VERSION Ascend310P1 CACHE STRING "")
        set(ASCEND_CANN_PACKAGE_PATH /usr/local/Ascend/ascend-toolkit/latest)
        include(${ASCEND_CANN_PACKAGE_PATH}/tools/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
        ascendc_library(kernels_${RUN_MODE} SHARED ${CMAKE_SOURCE_DIR}/add.cpp)
        ascendc_include_directories(kernels_npu PRIVATE inc ${ASCEND_CANN_PACKAGE_PATH}/include)
        ascendc_compile_definitions(kernels_npu PRIVATE -DONE $<$<BOOL:1>:-DTWO> $<$<BOOL:0>:THREE>)
        ascendc_compile_options(kernels_npu PRIVATE -g -forward-options-to-host-compiler -O2)
        add_executable(demo main.cpp)
        find_library(ACL ascendcl PATHS ${ASCEND_CANN_PACKAGE_PATH}/lib64)
        target_link_libraries(demo PRIVATE host_intf_pub kernels_npu ${ACL})""").recipes
    main, kernel = recipe.units
    assert (recipe.soc.chip, recipe.libraries) == ("Ascend310P1", ("ascendcl",))
    assert (main.language, main.stubs, kernel.language, kernel.stubs) == ("c++", "", "asc", "kernels_npu")
    assert kernel.include_dirs == (project / "inc",)
    assert set(kernel.defines) == {"ONE", "TWO", "kernels_npu_EXPORTS"}
    assert {"-g", "-O2"} < set(kernel.options)


@pytest.mark.parametrize(
    ("text", "kind", "said"),
    [
        ("include(check.cmake)", ConfigureError, "/check.cmake:2: SCENARIO must be 1 or 2$"),
        ("add_executable(demo lost.asc)", ConfigureError, "/CMakeLists.txt:4: Cannot find source file: lost.asc"),
        ("if(", ConfigureError, r"/CMakeLists.txt:\d: Parse error"),
        ("ascendc_library(kernels main.asc)", ConfigureError, "/CMakeLists.txt:4: ascendc_library.kernels. needs"),
        ("find_package(Unheard REQUIRED)", UnavailableError, "/CMakeLists.txt:4: .* needs the CMake package Unheard"),
        (
            f'execute_process(COMMAND "{sys.executable}" -Sc "import unheard" COMMAND_ERROR_IS_FATAL ANY)',
            UnavailableError,
            "/CMakeLists.txt:4: .* lacks unheard",
        ),
        ("find_package(AICPU REQUIRED)", UnsupportedError, "/CMakeLists.txt:4: ascbuild does not implement the AI CPU"),
        ("add_custom_command(OUTPUT a.asc COMMAND true)\nadd_executable(a a.asc)", UnsupportedError, "makes a.asc"),
    ],
)
def test_a_failure_is_told_in_the_projects_words_at_its_line(project, evaluated, text, kind, said):
    write_files(project, {"check.cmake": '\nmessage(FATAL_ERROR "SCENARIO must be 1 or 2")\n'})
    with pytest.raises(kind, match=said) as raised:
        evaluated(HEAD + text)
    assert raised.type is kind


def test_a_variable_that_has_no_effect_is_named(evaluated):
    text = HEAD + DEMO + 'set(SCENARIO 1 CACHE STRING "")\nset(SIZE 8)\nadd_definitions(-DA=${SCENARIO}${SIZE})'
    idle = evaluated(text, SCENARIO="2", SCENAIRO="2", SIZE="16").idle
    assert idle.keys() == {"SCENAIRO", "SIZE"}
    assert "Did you mean SCENARIO?" in idle["SCENAIRO"]
    assert "CMakeLists.txt:6: the project sets SIZE itself" in idle["SIZE"]
    with pytest.raises(RequestError, match="cannot be the name"):
        evaluated(**{"a b": "1"})


def test_cmake_starts_only_when_something_that_it_looked_at_has_changed(project, evaluated, monkeypatch):
    write_files(project, {"src/one.asc": "", "cmake/flags.cmake": "", "data/size": "1"})
    text = """file(GLOB_RECURSE sources src/*.asc)
        add_executable(demo main.asc ${sources})
        include(cmake/flags.cmake)
        file(READ data/size size)
        add_definitions(-DSIZE=${size} -DMODE=$ENV{DEMO_MODE})
        if(EXISTS ${CMAKE_SOURCE_DIR}/main.asc AND EXISTS ${CMAKE_SOURCE_DIR}/data/fast)
            add_definitions(-DFAST)
        endif()"""
    written = evaluated(HEAD + text + "\nfile(WRITE ${CMAKE_BINARY_DIR}/made.h 1)").written[0]
    starts = count_starts(monkeypatch)
    write_files(project, {"main.asc": "// edited", "src/one.asc": "// edited"})
    monkeypatch.setenv("UNRELATED", "1")
    evaluated()
    assert not starts
    for name, text, define in (("cmake/flags.cmake", "add_definitions(-DA)", "A"), ("data/size", "2", "SIZE=2")):
        write_files(project, {name: text})
        assert define in evaluated().recipes[0].units[0].defines
    write_files(project, {"data/fast": ""})
    assert "FAST" in evaluated().recipes[0].units[0].defines
    write_files(project, {"src/below/two.asc": ""})
    assert "two.asc" in units(evaluated().recipes[0])
    monkeypatch.setenv("DEMO_MODE", "b")
    assert "MODE=b" in evaluated().recipes[0].units[0].defines
    written.unlink()
    assert evaluated().written[0].read_text() == "1"


def test_a_file_that_is_edited_while_cmake_runs_is_read_again(project, evaluated, monkeypatch):
    monkeypatch.setenv("ASCBUILD_TRUST_CMAKE", "1")
    write_files(project, {"flags.cmake": ""})
    text = HEAD + DEMO + 'include(flags.cmake)\nfile(WRITE flags.cmake "add_definitions(-DLATE)")'
    assert [evaluated(one).recipes[0].units[0].defines for one in (text, None)] == [(), ("LATE",)]


def test_a_failure_is_remembered_until_its_cause_is_gone(project, evaluated, monkeypatch):
    starts = count_starts(monkeypatch)
    for _ in range(2):
        with pytest.raises(ConfigureError):
            evaluated(HEAD + "add_executable(demo src/lost.asc)")
    assert len(starts) == 1
    write_files(project, {"src/lost.asc": ""})
    assert evaluated().recipes


@pytest.mark.parametrize(
    ("limit", "value", "text"),
    [
        ("TIMEOUT_SECONDS", 0.3, "execute_process(COMMAND sleep 600)"),
        ("MOST_FILE_BYTES", 1 << 20, "while(1)\nset(a)\nendwhile()"),
    ],
)
def test_a_project_that_never_ends_is_stopped(evaluated, monkeypatch, limit, value, text):
    monkeypatch.setattr(configuration, limit, value)
    with pytest.raises(UnavailableError, match="CMake did not finish"):
        evaluated(f"cmake_minimum_required(VERSION 3.16)\n{text}")


def test_it_needs_no_make_or_compiler_and_globs_pass_over_earlier_builds(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    folder.create(project / ".ascbuild")
    text = HEAD + "file(GLOB_RECURSE sources *.asc *.cpp)\nadd_executable(demo ${sources})"
    write_files(project, {"CMakeLists.txt": text, ".ascbuild/cpu/wrapper.cpp": "", "build/CMakeFiles/id.cpp": ""})
    assert list(units(evaluate(project, project / ".ascbuild", None, {}).recipes[0])) == ["main.asc"]


def test_clean_removes_all_that_cmake_wrote(evaluated, tmp_path):
    evaluated(HEAD + DEMO)
    folder.remove(tmp_path / "build dir", Progress())
    assert not (tmp_path / "build dir").exists()


@pytest.fixture
def server():
    """It only listens: a connection waits in its queue."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.mark.parametrize(
    "text",
    [
        "file(DOWNLOAD URL ${CMAKE_BINARY_DIR}/a TIMEOUT 1 STATUS status)\nmessage(FATAL_ERROR ${status})",
        "include(FetchContent)\nFetchContent_Declare(a URL URL TIMEOUT 1)\nFetchContent_MakeAvailable(a)\n"
        "target_link_libraries(demo a::a)",
        "execute_process(COMMAND PYTHON -c \"import socket; socket.create_connection(('127.0.0.1', PORT))\"\n"
        "COMMAND_ERROR_IS_FATAL ANY)",
    ],
    ids=["file", "FetchContent", "program"],
)
def test_nothing_is_downloaded(evaluated, server, text, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    text = text.replace("URL $", "ADDRESS $").replace("URL URL", "URL ADDRESS")
    text = text.replace("ADDRESS", "http://127.0.0.1:PORT/a.zip").replace("PORT", str(server.getsockname()[1]))
    with pytest.raises(UnavailableError, match="Set ASCBUILD_TRUST_CMAKE=1"):
        evaluated(HEAD + DEMO + text.replace("PYTHON", f'"{sys.executable}" -S'))
    with pytest.raises(BlockingIOError):
        server.accept()
    if "socket" in text:
        monkeypatch.setenv("ASCBUILD_TRUST_CMAKE", "1")
        assert evaluated().recipes
        server.accept()[0].close()


@pytest.mark.parametrize("has_landlock", [True, False])
def test_nothing_is_written_outside_the_build_directory(project, evaluated, has_landlock, monkeypatch):
    if has_landlock and not confinement.confines_writes():
        pytest.skip("this kernel has no Landlock")
    monkeypatch.setattr(confinement, "confines_writes", lambda: has_landlock)
    for text in (
        "file(WRITE note.txt hello)",
        "configure_file(main.asc ${CMAKE_SOURCE_DIR}/note.txt COPYONLY)",
        "execute_process(COMMAND rm ${CMAKE_SOURCE_DIR}/main.asc COMMAND_ERROR_IS_FATAL ANY)",
    ):
        with pytest.raises(UnavailableError, match=re.compile("CMakeLists.txt:5: .*ASCBUILD_TRUST_CMAKE", re.S)):
            evaluated(HEAD + DEMO + text)
    needless = r"""file(MAKE_DIRECTORY ${CMAKE_SOURCE_DIR}/output)
        file(REMOVE main.asc)
        file(WRITE ${CMAKE_BINARY_DIR}/kept "a;b\\c \${d}" "")
        file(GLOB sources *.asc)
        add_executable(demo ${sources})"""
    found = evaluated(HEAD + needless)
    assert list(units(found.recipes[0])) == ["main.asc"]
    assert found.written[0].read_text() == r"a;b\c ${d}"
    assert sorted(file.name for file in project.iterdir()) == ["CMakeLists.txt", "main.asc"]
