"""Neither remembering nor reading ahead ever changes what is listed."""

import os
import shutil

import pytest

from ascbuild import Project
from ascbuild.operators import Tree
from tests.support.projects import edit, write_scale


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr("ascbuild.source.ahead._FILES_PER_HELPER", 1)
    for name in ("alpha", "beta"):
        write_scale(tmp_path / "tree", name)
    return Project(tmp_path / "tree")


def socs(project):
    return {operator.name: operator.socs for operator in project.list().operators}


def test_an_unchanged_tree_is_not_read_again(project, monkeypatch):
    first = project.list()
    monkeypatch.delattr(Tree, "operators")
    assert project.list() == first
    assert len(first.operators) == 2


def test_edits_additions_and_removals_are_seen(project):
    project.list()
    definition = project.root / "alpha/op_host/alpha_def.cpp"
    before = definition.stat()
    edit(definition, "ascend910b", "ascend310p")
    os.utime(definition, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert socs(project)["alpha"] == ("ascend310p", "ascend950")
    write_scale(project.root, "gamma")
    assert list(socs(project)) == ["alpha", "beta", "gamma"]
    shutil.rmtree(project.root / "beta")
    assert list(socs(project)) == ["alpha", "gamma"]


def test_a_header_outside_the_root_is_never_taken_for_granted(project, tmp_path):
    definition = project.root / "alpha/op_host/alpha_def.cpp"
    edit(definition, "namespace ops {", '#include "../../../chip.h"\nnamespace ops {')
    edit(definition, '"ascend910b"', "CHIP")
    for chip in ("ascend310p", "ascend310b"):
        (tmp_path / "chip.h").write_text(f'#define CHIP "{chip}"\n')
        assert socs(project)["alpha"][0] == chip
