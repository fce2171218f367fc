"""Packages import only those above them."""

import ast

from tests.support.projects import REPOSITORY

ORDER = ["hosts", "source", "operators", "builder", "packaging", "backends", "testing", "cluster", "api", "cli"]


def test_imports_flow_one_way():
    package = REPOSITORY / "ascbuild"
    assert {init.parent.name for init in package.glob("*/__init__.py")} <= set(ORDER)
    upward = []
    for file in set(package.rglob("*.py")) - {package / "__init__.py", package / "__main__.py"}:
        layer = file.relative_to(package).parts[0]
        later = ORDER[ORDER.index(layer) + 1 :] if layer in ORDER else ORDER
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = (f"{getattr(node, 'module', '')}.{alias.name}".strip(".") for alias in node.names)
                upward += [(file.name, n) for n in names if n.startswith("ascbuild.") and n.split(".")[1] in later]
    assert upward == []
