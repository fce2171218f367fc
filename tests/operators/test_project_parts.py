"""Programs that are parts of one project, whose own variable names the arch and whose own macro adds them."""

import pytest

from ascbuild import Project
from ascbuild.builder.cmake.evaluation import evaluate
from ascbuild.files import write_file
from ascbuild.operators import Tree
from ascbuild.operators.scenarios import find_scenarios
from ascbuild.socs import find_soc
from tests.support.projects import ascbuild

TOP = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(library LANGUAGES ASC CXX)
if(NOT LIBRARY_ARCH)
    set(LIBRARY_ARCH 2201)
endif()
add_compile_options(--npu-arch=dav-${LIBRARY_ARCH})
include_directories(include)
macro(demo_add_executable name)
    add_executable(${name} ${ARGN})
endmacro()
if(LIBRARY_ARCH STREQUAL 2201)
    add_subdirectory(demos/1_old)
else()
    add_subdirectory(demos/2_new)
endif()
"""
PART = "set_source_files_properties({0}.cpp PROPERTIES LANGUAGE ASC)\ndemo_add_executable({1} {0}.cpp)\n"
LIBRARY = """#include "acl/acl.h"
__global__ __aicore__ void idle() {}
inline void launch() { aclInit(nullptr), aclrtSetDevice(0), idle<<<1, 0>>>(), aclrtSynchronizeDevice(); }
"""
MAIN = """#include "library.h"
int main(int, char** words) {
    std::string size;
    std::ifstream("../../demos/1_old/data/size.txt") >> size;
    launch();
    std::cerr << (size == words[1] ? "Compare success." : "Compare failed. Error count: 10") << std::endl;
}
"""
README = "```text\nsize=5\npython3 demos/1_old/gen_data.py $size\ncd output/bin\n./1_old $size\n./1_old 6\n```\n"
FILES = {
    "CMakeLists.txt": TOP,
    "include/library.h": LIBRARY,
    "demos/1_old/CMakeLists.txt": PART.format("old", "1_old"),
    "demos/1_old/old.cpp": MAIN,
    "demos/1_old/README.md": README,
    "demos/1_old/gen_data.py": "import os, sys\nos.mkdir('data')\nopen('data/size.txt', 'w').write(sys.argv[1])\n",
    "demos/2_new/CMakeLists.txt": PART.format("a", "2_new_a") + PART.format("b", "2_new_b"),
    "demos/2_new/a.cpp": MAIN,
    "demos/2_new/b.cpp": MAIN,
    "demos/2_new/README.md": "```sh\nbash build.sh -DLIBRARY_ARCH=3510\n./2_new_a 7\n```\n",
}


@pytest.fixture
def root(tmp_path):
    for name, text in FILES.items():
        write_file(tmp_path / name, text)
    return tmp_path.resolve()


def test_each_is_listed_by_its_target_with_the_chips_of_its_readme(root):
    listed = [(one["name"], one["socs"]) for one in ascbuild("list", "--json", cwd=root).json["programs"]]
    assert listed == [("1_old", ["ascend910b", "ascend910_93"]), ("2_new_a", ["ascend950"]), ("2_new_b", ["ascend950"])]


def test_the_soc_sets_the_projects_variable(root):
    (recipe,) = evaluate(root, root / "build", find_soc("ascend950"), {}, only=root / "demos/2_new/b.cpp").recipes
    assert (recipe.name, recipe.soc.name) == ("2_new_b", "ascend950")


def test_one_that_the_readme_does_not_show_runs_like_its_sibling(root):
    with Tree(root, root / "build") as tree:
        (scenario,) = find_scenarios(tree.programs[-1], {})
    assert ("2_new_b", "7") in scenario.runs


@pytest.mark.long
def test_it_starts_where_its_paths_lead_to_its_data(root):
    results = Project(root).test(["1_old"], backend="cpu").results
    assert [(one.case, one.status) for one in results] == [("1_old 5", "passed"), ("1_old 6", "failed")]
