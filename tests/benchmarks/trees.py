"""Large trees made of our own operators."""

import shutil

from tests.support.projects import OPS

# The vector operators, which the recorded figures are of.
EXAMPLES = ["reduce_nansum", "sigmoid", "sinh", "threshold", "zeros_like"]


def write_tree(root, count, *, distinct=False):
    """Copies of the examples. Unless they are `distinct`, the shared cache serves them all from the first five."""
    for index in range(count):
        example = EXAMPLES[index % len(EXAMPLES)]
        folder = root / (example if index < len(EXAMPLES) else f"{example}_{index}")
        shutil.copytree(OPS / example, folder, ignore=shutil.ignore_patterns("__pycache__"))
        for source in folder.rglob("*.cpp") if distinct else ():
            source.write_text(f"{source.read_text()}\nstatic const int copy_{index} = {index};\n")
    return root
