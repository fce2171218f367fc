"""What counts as out of date, judged with a real compiler on tiny sources."""

import os
from dataclasses import replace

import pytest

from ascbuild.files import let_settle, write_file
from tests.support.projects import edit
from tests.support.steps import Checkout


@pytest.fixture
def project(tmp_path):
    project = Checkout(tmp_path / "a $b #c 算子")
    assert not project.current
    project.build()
    assert project.current
    return project


def test_an_edit_that_keeps_size_and_time_is_seen(project):
    before = project.header.stat()
    project.header.write_text("#define VALUE 2\n")
    os.utime(project.header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not project.current


def test_a_remembered_hash_does_not_outlive_such_an_edit(project):
    let_settle()
    assert project.current
    test_an_edit_that_keeps_size_and_time_is_seen(project)


def test_touching_or_adding_unrelated_files_changes_nothing(project):
    project.header.touch()
    write_file(project.folder / "first/other.h", "")
    write_file(project.folder / "src/notes.txt", "")
    assert project.current


@pytest.mark.parametrize("shadow", ["first/deep/value.h", "src/deep/value.h"])
def test_a_new_header_that_takes_another_s_place_is_seen(project, shadow):
    write_file(project.folder / shadow, "#define VALUE 3\n")
    assert not project.current


def test_a_header_that_was_only_asked_about_is_seen_when_it_appears(project):
    project.header.write_text('#if __has_include("extra/tuning.h")\n#endif\n#define VALUE 1\n')
    project.build()
    assert project.current
    write_file(project.folder / "first/extra/tuning.h", "")
    assert "tuning.h is new" in project.ledger().why(project.step)


@pytest.mark.parametrize("harm", [os.remove, lambda path: os.truncate(path, 10)])
def test_a_lost_or_damaged_output_is_seen(project, harm):
    harm(project.step.outputs[0])
    assert not project.current


def test_another_flag_or_tool_is_seen(project):
    assert "compiler" in project.ledger().why(replace(project.step, tool="newer"))
    assert "command" in project.ledger().why(replace(project.step, argv=(*project.step.argv, "-O1")))


@pytest.mark.parametrize("name", ["second/deep/value.h", "src/main.cpp"])
def test_an_edit_during_the_build_leaves_the_step_out_of_date(project, name):
    file = project.folder / name
    project.build(meanwhile=lambda: file.write_text(file.read_text() + "// later\n"))
    assert not project.current
    edit(file, "// later\n", "")
    assert not project.current


def test_a_damaged_record_means_out_of_date(project):
    (record,) = (project.folder / "ledger").iterdir()
    record.write_bytes(record.read_bytes().replace(b"main.o", b"mail.o"))
    assert not project.current
