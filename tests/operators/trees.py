"""Small generated operator trees."""

from pathlib import Path

from ascbuild.operators import Tree
from ascbuild.socs import find_soc

SOC = find_soc("ascend950")
OLD_SOC = find_soc("ascend910b")
TENSORS = """
    Input("x").DataType({ge::DT_FLOAT, ge::DT_FLOAT16});
    Output("y").Follow("x");
"""
CONFIGS = 'AICore().AddConfig("ascend950").AddConfig("ascend910b");'


def definition(op_type, body=TENSORS + CONFIGS, before=""):
    return f"""#include "register/op_def_registry.h"
{before}
namespace ops {{
class {op_type} : public OpDef {{
public:
    explicit {op_type}(const char* name) : OpDef(name) {{
{body}
    }}
}};
OP_ADD({op_type});
}}
"""


def kernel(name, body="", before=""):
    signature = f'extern "C" __global__ __aicore__ void {name}(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling)'
    return f'#include "kernel_operator.h"\n{before}\n{signature} {{\n{body}\n}}\n'


def write(folder: Path, files):
    """A file whose text is None is left out."""
    for name, text in files.items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    return folder


def operator(folder: Path, files=None, op_type=None):
    """A complete operator named for its folder, with `files` added or replaced."""
    name = folder.name
    op_type = op_type or name.title().replace("_", "")
    usual = {
        f"op_host/{name}_def.cpp": definition(op_type),
        f"op_host/{name}_tiling.cpp": f"IMPL_OP_OPTILING({op_type}).Tiling(Tile);",
        f"op_kernel/{name}.cpp": kernel(name),
    }
    return write(folder, usual | (files or {}))


def open_tree(root: Path):
    return Tree(root, root / ".ascbuild")


def target_of(root, pattern="demo", soc=SOC):
    with open_tree(root) as tree:
        return tree.target(*tree.select([pattern]), soc)


def kernels_of(root, pattern="demo", soc=SOC):
    with open_tree(root) as tree:
        target = tree.target(*tree.select([pattern]), soc)
        return {variant.name: tree.kernel(target, variant, soc) for variant in target.variants}


def keys_of(root, pattern="demo"):
    return [key.key for key in kernels_of(root, pattern)["float32"].keys]


def names(files):
    return [file.name for file in files]
