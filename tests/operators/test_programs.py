"""Finding programs, and reading how their folders build and run them. Nothing is compiled."""

import pytest

from ascbuild import Project, RequestError
from ascbuild.operators.instructions import MAKER, VERIFIER
from ascbuild.operators.scenarios import find_scenarios
from tests.support.projects import ascbuild, write_scale

KERNEL = "__global__ __aicore__ void step() {}\n"
MAIN = "int main(int, char**) { step<<<1, 0>>>(); }\n"
PROJECT = "project(demo LANGUAGES ASC)\nadd_executable(demo {})\n"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def test_list_tells_programs_from_operators_and_from_tools(tmp_path):
    write_scale(tmp_path)
    archs = 'set(CMAKE_ASC_ARCHITECTURES "dav-3510" CACHE STRING "dav-3510 or dav-2002 (dav-2201 not supported)")\n'
    files = {
        "lone.asc": KERNEL + MAIN,
        "pair/host.cpp": MAIN,
        "pair/step.asc": KERNEL,
        "nested/CMakeLists.txt": archs + PROJECT.format("src/main.cpp op_kernel/step.cpp") + 'file(WRITE ran "")\n',
        "nested/src/main.cpp": "int main() { ACLRT_LAUNCH_KERNEL(step)(1, nullptr); }",
        "nested/kernels/step.cpp": KERNEL,
        "nested/build/CMakeCache.txt": "",
        "nested/build/probe.cpp": "int main() {}",
        "halves/CMakeLists.txt": PROJECT.format("op_host/main.asc"),
        "halves/op_host/main.asc": '#include "../op_kernel/step.asc"\n' + MAIN,
        "halves/op_kernel/step.asc": KERNEL,
        "outer/CMakeLists.txt": PROJECT.format("main.cpp") + "ascendc_library(step STATIC ../pair/step.asc)",
        "outer/main.cpp": "int main() { Step(); }",
        "tools/convert.cpp": "// step<<<1, 0>>>();\nint main() {}",
    }
    write(tmp_path, files)
    listing = ascbuild("list", "--json", cwd=tmp_path).json
    assert ([operator["name"] for operator in listing["operators"]], listing["problems"]) == (["scale"], [])
    assert [tuple(program.values()) for program in listing["programs"]] == [
        ("halves", "halves", [], ["halves/op_host/main.asc", "halves/op_kernel/step.asc"]),
        ("lone", "lone.asc", [], ["lone.asc"]),
        ("nested", "nested", ["ascend950", "ascend310p"], ["nested/kernels/step.cpp", "nested/src/main.cpp"]),
        ("outer", "outer", [], ["outer/main.cpp"]),
        ("host", "pair/host.cpp", [], ["pair/host.cpp", "pair/step.asc"]),
    ]
    assert not list(tmp_path.rglob("ran"))
    with pytest.raises(RequestError, match="'lone' is a program"):
        Project(tmp_path).show("lone")


README = """# A sample
```cpp
./not_a_command
```
  ```bash
  SCENARIO_NUM=2   # {remark}
  mkdir -p build && cd build;
  cmake -DSCENARIO_NUM=$SCENARIO_NUM -DCMAKE_ASC_ARCHITECTURES=dav-2201 ..;make -j;
  python3 ../scripts/gen_data.py --mode=${{SCENARIO_NUM}}
  ./demo "a b" $SCENARIO_NUM 2>&1 | tee log; rm -rf $HOME
  python3 ../scripts/verify_result.py output/y.bin output/golden.bin > verdict
  ```
{table}
"""


def scenarios(folder, files, **given):
    scripts = {f"scripts/{name}": "\n" for name in (MAKER, VERIFIER)}
    write(folder, {"demo.asc": KERNEL + MAIN, "CMakeLists.txt": PROJECT.format("demo.asc")} | scripts | files)
    return find_scenarios(Project(folder).list().programs[0], given)


@pytest.mark.parametrize(
    ("cmake", "table", "maker", "remark", "values"),
    [
        ("set_property(CACHE SCENARIO_NUM PROPERTY STRINGS 2 5)", "", "", "", "25"),
        ('message(FATAL_ERROR "SCENARIO_NUM must be 1 to 3 on dav-2201, not ${SCENARIO_NUM}")', "", "", "", "123"),
        ('set(SCENARIO_NUM "1" CACHE STRING "ND2NZ case: 1=in 16 tiles, 2=whole")', "", "", "", "12"),
        ("", "| `SCENARIO_NUM` | `0`~`2` | fp16 in 4 tiles |", "", "", "012"),
        ("", "", 'parser.add_argument("--scenario", choices=range(2, 5))', "", "234"),
        ("", "", "", "1: shape [96, 1]  2: shape [1, 48]", "12"),
        ("", "", "", "", "2"),
        ("", "", "", "one of 7 or 8", "2"),
    ],
)
def test_scenarios_come_from_whatever_lists_them(tmp_path, cmake, table, maker, remark, values):
    files = {"README.md": README.format(remark=remark, table=table), "scripts/gen_data.py": maker + "\n"}
    found = scenarios(tmp_path, files | {"CMakeLists.txt": PROJECT.format("demo.asc") + cmake})
    assert [(one.name, one.variables, one.makers, one.runs, one.is_default) for one in found] == [
        (f"SCENARIO_NUM={n}", (("SCENARIO_NUM", n),), ((MAKER, f"--mode={n}"),), (("demo", "a b", n),), n == "2")
        for n in values
    ]
    assert found[0].verifiers == ((VERIFIER, "output/y.bin", "output/golden.bin"),)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk"])
def test_a_readme_as_windows_saves_it_reads_the_same(tmp_path, encoding):
    text = README.format(remark="场景 1-2", table="")
    saved = scenarios(tmp_path / "saved", {"README.md": text.replace("\n", "\r\n").encode(encoding)})
    assert (saved, len(saved)) == (scenarios(tmp_path / "clean", {"README.md": text}), 2)


def test_a_given_variable_chooses_one_scenario_and_reaches_the_scripts(tmp_path):
    (one,) = scenarios(tmp_path, {"README.md": README.format(remark="1-4", table="")}, SCENARIO_NUM="7")
    assert (one.variables, one.makers) == ((("SCENARIO_NUM", "7"),), ((MAKER, "--mode=7"),))


def test_each_block_of_a_readme_is_a_scenario(tmp_path):
    block = "```bash\ncmake {} ..\npython3 ../scripts/gen_data.py {}\n./demo\n```\n"
    files = {"README.md": block.format("", "") + block.format("-DFAST=ON", "--fast") + block.format("", "")}
    assert [(one.name, one.makers[0][1:]) for one in scenarios(tmp_path, files)] == [("", ()), ("FAST=ON", ("--fast",))]
    assert [one.makers for one in scenarios(tmp_path, files, FAST="ON")] == [((MAKER, "--fast"),)]


def test_a_script_is_told_the_arch_that_is_tested(tmp_path):
    (one,) = scenarios(tmp_path, {"README.md": "```sh\npython ../scripts/gen_data.py --arch=dav-2201\n./demo\n```"})
    assert one.for_arch(3510).makers == ((MAKER, "--arch=dav-3510"),)


def test_a_run_script_serves_where_there_is_no_readme(tmp_path):
    script = "cmake -B build -DRUN_MODE=${RUN_MODE} \\\n -DTILE=8\npython3 scripts/gen_data.py\n./demo_bbit\n"
    (one,) = scenarios(tmp_path, {"run.sh": script})
    assert (one.variables, one.runs, one.is_in_build_folder) == ((("TILE", "8"),), (("demo_bbit",),), False)


def test_with_no_instructions_a_scripts_option_follows_cmakes_variable(tmp_path):
    files = {
        "CMakeLists.txt": PROJECT.format("demo.asc") + "add_definitions(-DN=${SCENARIO_NUM})",
        "scripts/gen_data.py": 'parser.add_argument("-scenarioNum", choices=(0, 1))\n',
    }
    assert [(one.variables, one.makers[0][1:]) for one in scenarios(tmp_path, files)] == [
        ((("SCENARIO_NUM", n),), ("-scenarioNum", n)) for n in "01"
    ]


def test_calls_of_a_script_in_a_row_all_count(tmp_path):
    script = """python3 scripts/gen_data.py 1
    echo next
    python3 scripts/gen_data.py 2
    ./demo
    python3 scripts/verify_result.py a
    python3 scripts/verify_result.py b
    if false; then python3 scripts/verify_result.py other; fi
    """
    (one,) = scenarios(tmp_path, {"run.sh": script})
    assert (one.makers, one.verifiers) == (((MAKER, "1"), (MAKER, "2")), ((VERIFIER, "a"), (VERIFIER, "b")))


def test_a_run_script_takes_its_values_from_its_defaults_and_from_the_readmes_example(tmp_path):
    script = """WIDTH="${WIDTH:-4}"; KIND=$2
    python3 check_machine.py
    python3 gen_inputs.py $WIDTH $KIND
    (export LD_LIBRARY_PATH=`pwd` && ./${UNKNOWN}_npu $KIND)
    python3 "${HERE}/compare.py"
    """
    files = dict.fromkeys(("check_machine.py", "gen_inputs.py", "compare.py"), "\n")
    (one,) = scenarios(
        tmp_path, files | {"run.sh": script, "README.md": "bash run.sh [MODE] [KIND]\nbash run.sh cpu wide"}
    )
    assert (one.makers, one.runs[0][1:], one.verifiers) == (
        (("gen_inputs.py", "4", "wide"),),
        ("wide",),
        (("compare.py",),),
    )
