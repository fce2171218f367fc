"""`--shard I/N`."""

from xml.etree import ElementTree

import pytest

from ascbuild import Project, RequestError
from tests.support.projects import ascbuild, edit, write_scale

NAMES = ["alpha", "beta", "delta", "gamma", "omega"]


@pytest.fixture(scope="module")
def project(tmp_path_factory, build_dir):
    root = tmp_path_factory.mktemp("shards")
    for name in NAMES:
        write_scale(root, name)
    edit(root / "omega/op_host/omega_def.cpp", 'Output("y")', "Output(undeclared)")
    return Project(root, build_dir=build_dir)


def operators_of(report):
    labels = " ".join(step.label for step in report.steps)
    return [name for name in NAMES if name in labels] + [failure.op for failure in report.failures]


def test_shards_are_disjoint_complete_and_even(project):
    plans = [project.compile(toolchain="cpu", dtypes="float32", dry_run=True, shard=f"{i}/3") for i in (1, 2, 3)]
    assert list(map(operators_of, plans)) == [["alpha", "gamma"], ["beta", "omega"], ["delta"]]
    assert [plan.exit_status for plan in plans] == [0, 1, 0]


def test_the_deal_ignores_the_order_of_the_arguments(project):
    for ops in (["alpha", "beta"], ["beta", "alpha"]):
        assert operators_of(project.dry_run(ops, backend="cpu", dtypes="float32", shard="2/2")) == ["beta"]


def test_a_shard_runs_only_its_own_cases(project):
    report = project.test(backend="cpu", keyword="float32-1", shard="3/3")
    assert [(result.op, result.status) for result in report.results] == [("delta", "passed")]
    assert (report.exit_status, report.empty_shard) == (0, False)


def test_an_empty_shard_passes_and_says_that_nothing_ran(project, tmp_path):
    place = ["--root", project.root, "--build-dir", project.build_dir]
    reports = ["--junit", tmp_path / "junit.xml", "--html", tmp_path / "page.html"]
    done = ascbuild("test", "alpha", "--shard", "2/2", *reports, *place)
    assert (done.status, done.out) == (0, "no case ran: all that were selected belong to other shards\n")
    assert not list(ElementTree.parse(tmp_path / "junit.xml").iter("testcase"))
    assert "No case ran" in (tmp_path / "page.html").read_text()
    done = ascbuild("compile", "alpha", "--shard", "2/2", "--json", *place)
    assert (done.status, done.json["built"], done.json["artifacts"]) == (0, 0, [])
    assert "shard 2/2: 0 of 1 operators" in done.err


def test_a_keyword_must_match_in_some_shard(project):
    def status(keyword, ops="[ab]*"):
        return project.test(ops, backend="cpu", keyword=keyword, shard="2/2").exit_status

    assert (status("alpha"), status("mistyped")) == (0, 3)
    # A named operator must be verified, by the shard that has it.
    assert status("alpha", ["alpha", "beta"]) == 3


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1/0", "2", "a/b", "-1/2", "1/2/3", ""])
def test_a_bad_shard_is_refused(project, shard):
    with pytest.raises(RequestError, match="I from 1 to N"):
        project.compile(shard=shard)
