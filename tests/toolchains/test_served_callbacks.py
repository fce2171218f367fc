"""A Matmul whose callbacks and tiling its vector cores take from their cube core."""

from pathlib import Path

import numpy as np
import pytest

SOUND, TWICE, EARLY, STRAY, UNSERVED, PADDED = range(6)
A = (np.arange(32 * 48) % 7 - 3).reshape(32, 48)
B = (np.arange(48 * 32) % 11 - 5).reshape(48, 32)

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def program(build_program):
    return build_program(Path(__file__).with_name("served_callbacks.asc").read_text())


@pytest.mark.parametrize(("mode", "times"), [(SOUND, 1), (TWICE, 2)])
def test_they_run_as_they_were_compiled_for_the_cube(program, mode, times):
    b = B.reshape(3, 16, 32)[[2, 0, 1]].reshape(48, 32)
    expected = np.pad(times * A @ b, ((0, 0), (0, 8)), constant_values=-1)
    np.testing.assert_array_equal(np.array(program.output(mode).split(), float).reshape(32, 40), expected)


@pytest.mark.parametrize(
    ("mode", "kind", "line"),
    [
        (EARLY, "missing-sync", "// used"),
        (STRAY, "global-out-of-bounds", "// fetched"),
        (UNSERVED, "deadlock", "// reg"),
    ],
)
def test_they_are_checked(program, mode, kind, line):
    finding = program.run(mode).findings[0]
    assert (finding.kind, finding.line) == (kind, program.line_of(line))


def test_rows_from_the_workspace_are_padded_with_zeros(program):
    stored = np.array(program.output(PADDED).split(), float)[:256].reshape(16, 16)
    np.testing.assert_array_equal(stored, np.pad((A @ B)[:16, :13], ((0, 0), (0, 3))))
