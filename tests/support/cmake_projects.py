"""Small CMake projects written on the fly, and a count of the times that CMake starts."""

from ascbuild.hosts.runner import processes
from tests.support.projects import edit

HEAD = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
"""


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def count_starts(monkeypatch):
    """A list that grows by one whenever this process starts CMake."""
    starts, started = [], processes.started

    def counting(argv, *arguments, **options):
        starts.extend(argv[:1] if argv[0].endswith("/cmake") else [])
        return started(argv, *arguments, **options)

    monkeypatch.setattr(processes, "started", counting)
    return starts


def make_tiling_need_cmake(repository, operator):
    """The tiling of `write_scale` then compiles only with a definition, a generated header and a source of CMake's."""
    tiling = operator / f"op_host/{operator.name}_tiling.cpp"
    edit(tiling, "static ge", '#include "one.h"\nstatic ge')
    edit(tiling, "shape.GetShapeSize()", "shape.GetShapeSize() * One() * GIVEN_ONE")
    text = f"""project(operators)
        configure_file(one.h.in made/one.h)
        add_library(tiling SHARED {tiling.relative_to(repository)} helpers/unit.cpp)
        target_include_directories(tiling PRIVATE ${{CMAKE_BINARY_DIR}}/made)
        target_compile_definitions(tiling PRIVATE GIVEN_ONE=1)"""
    files = {"one.h.in": "int One();\n", "helpers/unit.cpp": "int One() { return 1; }\n", "CMakeLists.txt": text}
    write_files(repository, files)
