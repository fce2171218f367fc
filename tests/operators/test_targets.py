import json

import pytest

from ascbuild.errors import OperatorError, RequestError
from ascbuild.socs import find_soc
from tests.operators.trees import (
    CONFIGS,
    OLD_SOC,
    TENSORS,
    definition,
    kernel,
    keys_of,
    names,
    operator,
    target_of,
    write,
)

APT = definition(
    "Demo",
    TENSORS
    + """
    OpAICoreConfig config;
    AICore().AddConfig("ascend910b", config).AddConfig("future9", config);
    config.ExtendCfgInfo("opFile.value", "demo_apt").ExtendCfgInfo("opInterface.value", "launch");
    AICore().AddConfig("ascend950", config);
    """,
)


def test_entry_selection(tmp_path):
    folder = operator(tmp_path / "demo", {"op_host/demo_def.cpp": APT})
    old = target_of(tmp_path, soc=OLD_SOC)
    assert (old.entry_file.name, old.entry_function) == ("demo.cpp", "demo")
    with pytest.raises(OperatorError, match=r"missing: .*demo_apt\.cpp"):
        target_of(tmp_path)
    write(folder, {"op_kernel/demo_apt.cpp": '#include "entry_in_a_header.h"'})
    new = target_of(tmp_path)
    assert (new.entry_file.name, new.entry_function) == ("demo_apt.cpp", "launch")
    cmake = """
        set(NEW "ascend950" "mc62")
        # add_kernel_sources(KERNEL_SRC old.cpp)
        add_kernel_sources(KERNEL_SRC arch35/demo.cpp COMPUTE_UNITS ${NEW} AUTO_SYNC false OPTIONS "-mllvm -x" -DKEY=8)
    """
    write(folder, {"op_kernel/arch35/demo.cpp": kernel("launch", "TILING_KEY_IS(KEY);"), "CMakeLists.txt": cmake})
    new = target_of(tmp_path)
    assert new.entry_file == folder / "op_kernel/arch35/demo.cpp"
    assert (new.kernel_options, new.auto_sync) == (("-mllvm -x", "-DKEY=8"), False)
    assert keys_of(tmp_path) == [8]
    assert target_of(tmp_path, soc=OLD_SOC).auto_sync
    with pytest.raises(RequestError, match="it has ascend910b, future9, ascend950"):
        target_of(tmp_path, soc=find_soc("ascend310p"))


def test_the_repositorys_kernel_settings(tmp_path):
    entry = {"name": "Demo", "compute_units": ["ascend950"], "auto_sync": {"ascend950": False}}
    settings = json.dumps([entry | {"compile_options": {"ascend950": ["-g"]}}])
    operator(write(tmp_path, {"scripts/kernel/binary_config/ascendc_config.json": settings}) / "demo")
    target = target_of(tmp_path)
    assert (target.kernel_options, target.auto_sync) == (("-g",), False)


@pytest.mark.parametrize("root", [".", "math", "math/demo"])
def test_tiling_and_headers_in_other_folders(tmp_path, root):
    files = {
        "common/inc/op_kernel/base.h": "#define BASE 1",
        "common/inc/op_host/helper.h": "int help();",
        "common/inc/op_api/checks.h": "",
        "common/src/op_host/helper.cpp": "",
        "common/src/op_host/unused.cpp": "",
        "nn/other/op_kernel/arch35/x.h": '#include "../../third/y.h"\n#include "../../inc/base.h"',
        "nn/third/op_kernel/y.h": "#define THIRD 3",
        "nn/host/op_host/arch35/tiling.cpp": '#include "op_host/helper.h"\nIMPL_OP_OPTILING(Demo).Tiling(T);',
        "nn/host/op_host/arch22/old_tiling.cpp": "IMPL_OP_OPTILING(Demo).Tiling(T);",
        "nn/host/op_host/shape.cpp": "IMPL_OP_INFERSHAPE(Demo).InferShape(S);",
        "experimental/nn/host/op_host/rival.cpp": "IMPL_OP_OPTILING(Demo).Tiling(T);",
    }
    source = kernel("demo", "TILING_KEY_IS(BASE); TILING_KEY_IS(THIRD);", '#include "../other/arch35/x.h"')
    operator(write(tmp_path, files) / "math/demo", {"op_host/demo_tiling.cpp": None, "op_kernel/demo.cpp": source})
    root = tmp_path / root
    assert names(target_of(root).host_sources) == ["demo_def.cpp", "tiling.cpp", "shape.cpp", "helper.cpp"]
    assert names(target_of(root, soc=OLD_SOC).host_sources) == ["demo_def.cpp", "old_tiling.cpp", "shape.cpp"]
    assert keys_of(root) == [1, 3]
    assert any((folder / "checks.h").is_file() for folder in target_of(root).host_include_dirs)


def test_experimental_overlays_the_main_tree(tmp_path):
    source = kernel("demo", "TILING_KEY_IS(A); TILING_KEY_IS(B);", '#include "../a/x.h"\n#include "../b/x.h"')
    write(tmp_path, {"common/inc/x.h": "", "nn/a/op_kernel/x.h": "#define A 1", "nn/b/op_kernel/x.h": "#define B 2"})
    for scope in ("math", "experimental/math"):
        operator(tmp_path / scope / "demo", {"op_kernel/demo.cpp": source})
    assert keys_of(tmp_path, "experimental/math/demo") == [1, 2]
    write(tmp_path, {"experimental/nn/b/op_kernel/x.h": "#define B 7"})
    assert keys_of(tmp_path, "experimental/math/demo") == [1, 7]
    assert keys_of(tmp_path, "math/demo") == [1, 2]


def test_cmake_pairs_socs_with_tiling_folders(tmp_path):
    files = {
        "op_host/demo_tiling.cpp": None,
        "op_host/arch35/new_tiling.cpp": "IMPL_OP_OPTILING(Demo).Tiling(T);",
        "op_host/arch22/old_tiling.cpp": "IMPL_OP_OPTILING(Demo).Tiling(T);",
        "op_host/op_api/aclnn_tiling.cpp": "",
        "CMakeLists.txt": "add_all_modules_sources(COMPUTE_UNIT ascend910b TILING_DIR arch35 DEPENDENCIES a b)",
    }
    operator(tmp_path / "demo", files)
    target = target_of(tmp_path, soc=OLD_SOC)
    assert (names(target.host_sources), target.dependencies) == (["demo_def.cpp", "new_tiling.cpp"], ("a", "b"))


def test_a_dependency_lends_its_host_headers_and_tiling_templates(tmp_path):
    files = {"op_host/demo_tiling.cpp": '#include "lent.h"\nIMPL_OP_OPTILING(Demo).Tiling(T);'}
    operator(tmp_path / "nn/demo", files | {"CMakeLists.txt": "add_modules_sources(DEPENDENCIES utils)"})
    lent = {"lent.cpp": "", "big.cpp": "REGISTER_TILING_TEMPLATE(Demo, Big, 1);", "other.cpp": ""}
    lent |= {"lent.h": "class Lent {};", "lent_arch35.cpp": "", "via.h": '#include "lent.h"'}
    lent["members.cpp"] = '#include "via.h"\nvoid Lent::Run() {}'
    write(tmp_path, {"common/inc/x.h": "", "nn/utils/op_kernel/x.h": ""})
    write(tmp_path / "nn/utils/op_host", lent)
    linked = ["big.cpp", "demo_def.cpp", "demo_tiling.cpp", "lent.cpp", "lent_arch35.cpp", "members.cpp"]
    assert sorted(names(target_of(tmp_path).host_sources)) == linked


TWO_INPUTS = """
    Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_INT64, ge::DT_INT64})
        .Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_NCHW});
    Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT, ge::DT_BF16, ge::DT_FLOAT, ge::DT_INT64, ge::DT_INT64});
    Output("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_INT64, ge::DT_INT64, ge::DT_INT64});
"""


def test_variants_from_columns(tmp_path):
    operator(tmp_path / "demo", {"op_host/demo_def.cpp": definition("Demo", TWO_INPUTS + CONFIGS)})
    variants = target_of(tmp_path).variants
    assert [one.name for one in variants] == ["float32", "float32-int64", "int64", "int64-NCHW"]
    assert variants[1].macros["DTYPE_X_REF"] == "int64_t"


def test_variants_from_binary_json(tmp_path):
    wide = {"dtype": "double", "format": "ND", "dtype_match_mode": "DtypeByte"}
    binary = {"inputs": [[wide], None], "outputs": [wide]}
    name = "op_host/config/ascend950/demo_binary.json"
    files = {
        "op_host/demo_def.cpp": definition("Demo", TWO_INPUTS + CONFIGS),
        name: "\ufeff" + json.dumps({"op_list": [binary, binary]}),
    }
    operator(tmp_path / "demo", files)
    (variant,) = target_of(tmp_path).variants
    assert variant.name == "float64"
    assert variant.inputs[0].accepts("int64")
    assert "DTYPE_BIAS" not in variant.macros
    assert len(target_of(tmp_path, soc=OLD_SOC).variants) == 4
    write(tmp_path / "demo", {name: '{"op_list": ['})
    with pytest.raises(OperatorError, match=r"demo_binary\.json"):
        target_of(tmp_path)
