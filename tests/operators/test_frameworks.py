"""Trees as inference frameworks have them: shared headers, kernels with no definition, and communication."""

import pytest

from ascbuild.errors import UnsupportedError
from tests.operators.trees import CONFIGS, TENSORS, definition, kernel, names, open_tree, operator, target_of, write

MADE = "#define MAKE(T) __global__ __aicore__ void scale_##T(GM_ADDR x) {}\n"


def below(root, paths):
    return [str(path.relative_to(root)) for path in paths if ".ascbuild" not in path.parts]


def test_shared_headers_are_found_where_custom_or_the_build_has_them(tmp_path):
    shared = {
        "cmake/folders.cmake": "set(FOLDERS ${TOP}/support/device ${TOP}/stub ${TOP}/unused)",
        "common/include/base/rows.h": '#include "errors/report.h"',
        "common/src/base/rows.cpp": '#include "base/rows.h"',
        "utils/inc/errors/report.h": '#include "optional.h"',
        "support/device/lanes.h": "",
        "stub/optional.h": "",
        "unused/log/log.h": "",
    }
    own = {
        "op_host/demo_tiling.cpp": '#include "base/rows.h"\n#include "log/log.h"\nIMPL_OP_OPTILING(Demo).Tiling(T);',
        "op_kernel/demo.cpp": kernel("demo", before='#include "lanes.h"'),
    }
    operator(write(tmp_path, shared) / "moe/demo", own)
    target = target_of(tmp_path)
    assert below(tmp_path, target.host_include_dirs)[-3:] == ["moe/demo/op_host", "common/include", "utils/inc"]
    assert below(tmp_path, target.kernel_include_dirs) == ["moe/demo/op_kernel", "support/device"]
    assert names(target.host_sources) == ["demo_def.cpp", "demo_tiling.cpp", "rows.cpp"]


def test_a_function_of_a_shared_header_brings_the_file_that_defines_it(tmp_path):
    shared = {
        "build.sh": "",
        "cmake/folders.cmake": "",
        "common/include/plans.h": "\nint Prepare(int rows);\nint Spare();\nint Own();",
        "common/src/preparing.cpp": '#include "plans.h"\nint Prepare(int rows)\n{ return rows; }',
        "common/src/spare.cpp": '#include "plans.h"\nint Spare() { return 0; }',
        "common/src/other.cpp": '#include "plans.h"\nint Own() { return 0; }',
    }
    tiling = '#include "plans.h"\nint Own() { return Prepare(1); }\nIMPL_OP_OPTILING(Demo).Tiling(Own);'
    operator(write(tmp_path, shared) / "moe/demo", {"op_host/demo_tiling.cpp": tiling})
    assert names(target_of(tmp_path).host_sources) == ["demo_def.cpp", "demo_tiling.cpp", "preparing.cpp"]


def test_a_category_with_shared_code_of_its_own_still_has_the_tree_s(tmp_path):
    shared = {
        "build.sh": "",
        "cmake/folders.cmake": "set(FOLDERS ${TOP}/common/stub/op_tiling)",
        "common/include/base.h": "",
        "common/stub/op_tiling/bank.h": "",
        "common/stub/op_tiling/bank.cpp": '#include "bank.h"',
        "group/common/inc/report.h": "",
        "group/common/src/report.cpp": '#include "report.h"\n#include "base.h"\n#include "bank.h"',
    }
    own = {"op_host/demo_tiling.cpp": '#include "report.h"\nIMPL_OP_OPTILING(Demo).Tiling(T);'}
    operator(write(tmp_path, shared) / "group/demo", own)
    target = target_of(tmp_path)
    assert below(tmp_path, target.host_include_dirs)[-3:] == [
        "group/common/inc",
        "common/include",
        "common/stub/op_tiling",
    ]
    assert names(target.host_sources) == ["demo_def.cpp", "demo_tiling.cpp", "report.cpp", "bank.cpp"]


def test_kernels_that_are_launched_by_name_are_no_problem(tmp_path):
    files = {
        "lora/op_host/lora.cpp": '#include "aclrtlaunch_expand.h"',
        "lora/op_kernel/expand.cpp": kernel("expand", before='#include "part.cpp"'),
        "lora/op_kernel/part.cpp": kernel("part"),
        "lora/op_kernel/shrink.cpp": kernel("shrink"),
        "mask/op_kernel/mask_kernel.cpp": "__global__ __aicore__ void mask(GM_ADDR x, uint32_t count) {}",
        "made/entries.h": MADE,
        "made/scale.cpp": '#include "entries.h"\nMAKE(half)',
        "made/binding.cpp": '#include "entries.h"\n// MAKE is for kernels.',
        "plain/plain.cpp": kernel("plain"),
        "tiled/tiled.cpp": kernel("tiled", "GET_TILING_DATA(data, tiling);"),
    }
    with open_tree(write(tmp_path, files)) as tree:
        found = {one.name: one.bare_source and one.bare_source.name for one in tree.operators}
        problems = {problem.path.name: "Project.launch" in problem.message for problem in tree.problems}
    assert found == {
        "expand": "expand.cpp",
        "shrink": "shrink.cpp",
        "mask": "mask_kernel.cpp",
        "scale": "scale.cpp",
        "plain": "plain.cpp",
        "tiled": None,
    }
    assert problems == {"plain": True, "tiled": False}


@pytest.mark.parametrize(
    "files",
    [
        {"op_host/demo_def.cpp": definition("Demo", TENSORS + CONFIGS + 'MC2().HcclGroup("group");')},
        {"op_kernel/demo.cpp": kernel("demo", before='#include "peers.h"'), "op_kernel/peers.h": '#include "shmem.h"'},
    ],
)
def test_communication_is_out_of_scope(tmp_path, files):
    operator(tmp_path / "demo", files)
    with pytest.raises(UnsupportedError, match=r"communicates between devices.*out of ascbuild's scope"):
        target_of(tmp_path)
