"""Packages import only those above them, and the top-level modules sit above them all."""

import ast
import re
from importlib.util import resolve_name

import pytest

import ascbuild
from tests.support.projects import REPOSITORY

ORDER = ["hosts", "source", "operators", "builder", "packaging", "backends", "testing", "cluster", "pipeline"]
ORDER += ["pytorch", "commands", "project", "cli"]
PACKAGE = REPOSITORY / "ascbuild"


def imported(source, package):
    """Full names, from statements at any depth and from calls of `import_module`."""
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                yield from (f"{resolve_name('.' * level + (module or ''), package)}.{alias.name}" for alias in names)
            case ast.Call(ast.Name("import_module") | ast.Attribute(attr="import_module"), [ast.Constant(name), *_]):
                yield resolve_name(name, package)


def forbidden(source, package):
    layer = package.partition(".")[2].partition(".")[0]
    later = ORDER[ORDER.index(layer) + 1 :] if layer else ORDER
    # What `ascbuild` itself exports is a way round to the API.
    barred = {*later, *ascbuild.__all__, "*", ""}
    parts = [[*name.split("."), ""] for name in imported(source, package)]
    return [".".join(words[:-1]) for words in parts if words[0] == "ascbuild" and words[1] in barred]


def test_imports_flow_one_way():
    files = set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py", PACKAGE / "__main__.py"}
    places = {file: ".".join(file.parent.relative_to(REPOSITORY).parts) for file in files}
    places[PACKAGE / "project.py"] = "ascbuild.project"
    assert {place.split(".")[1] for place in places.values() if "." in place} == set(ORDER)
    found = {file: forbidden(file.read_bytes(), place) for file, place in places.items()}
    assert {file: names for file, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("package", "source"),
    [
        ("ascbuild.hosts.ssh", "import ascbuild.source.reader"),
        ("ascbuild.builder", "def f():\n    from ascbuild.project import Project"),
        ("ascbuild.builder", "from ascbuild import testing"),
        ("ascbuild.commands", "if TYPE_CHECKING:\n    from ascbuild.project import Project"),
        ("ascbuild.builder.cann", "from ...backends import base"),
        ("ascbuild.builder", "from .. import cli"),
        ("ascbuild.testing", "from ascbuild import Project"),
        ("ascbuild.testing", "import ascbuild"),
        ("ascbuild.source", "importlib.import_module('ascbuild.cli')"),
        ("ascbuild", "from ascbuild.hosts import base"),
    ],
)
def test_each_way_round_is_caught(package, source):
    assert len(forbidden(source, package)) == 1


def test_the_manual_gives_the_same_order():
    assert re.findall(r"(?m)^  (\w+)(?:/|\.py) ", (REPOSITORY / "docs/architecture.md").read_text()) == ORDER
