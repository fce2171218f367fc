"""What the runner does about a kernel that hangs."""

import pytest

from ascbuild import Project
from ascbuild.backends import base
from tests.support.projects import edit, write_scale


@pytest.mark.parametrize(("timeout", "statuses"), [(None, ["failed"] * 3 + ["skipped"]), (1.0, ["failed"] * 4)])
def test_it_gives_up_after_three_timeouts_unless_the_user_set_the_limit(tmp_path, monkeypatch, timeout, statuses):
    monkeypatch.setattr(base, "DEFAULT_TIMEOUT", 1.0)
    edit(write_scale(tmp_path) / "op_kernel/scale.cpp", "TPipe pipe;", "for (;;) Barrier(); TPipe pipe;")
    shapes = [[1], [2], [3], [4]]
    report = Project(tmp_path).test(backend="cpu", dtypes="float32", shapes=shapes, jobs=1, timeout=timeout)
    assert ([result.status for result in report.results], report.exit_status) == (statuses, 1)
    assert [finding.kind for finding in report.results[0].findings] == ["timeout"]
    assert ("give a --timeout" in report.results[3].message) == (timeout is None)
