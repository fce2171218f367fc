"""A program's output files beside their golden files."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.testing.data import float_info
from ascbuild.testing.programs.scratch import GOLDEN

_ROLE = re.compile(rf"{GOLDEN.pattern}|output|out(?![a-z])|result|actual|[_-]")
_FLIPPED_BIT = 0x40
# In steps of the dtype's precision. A program that has judged itself may know that its method is rougher.
_STEPS = {"float64": 1 << 20, "float32": 1 << 10}
_STEPS_OF_NARROW_FLOATS = 4
_ROUGHLY = 0.05


def paired(outputs: Iterable[Path], files: Iterable[Path]) -> list[tuple[Path, Path]]:
    """Each output with its golden: by what their names share, or as the only one of each."""
    results = [file for file in outputs if file.suffix == ".bin" and not GOLDEN.search(file.name)]
    goldens = {file.name: file for file in files if file.suffix == ".bin" and GOLDEN.search(file.name)}.values()
    pairs = [(one, golden) for one in results for golden in goldens if _bare(one) == _bare(golden)]
    return pairs or list(zip(results, goldens, strict=True)) if len(results) == len(goldens) == 1 else pairs


def difference(output: Path, golden: Path, dtypes: Mapping[Path, np.dtype], is_rough: bool) -> str | None:
    """In words. With no dtype for the golden, bytes are compared.

    `is_rough` is for a program that has compared them itself. It may know which part of a padded output counts.
    """
    ours, theirs = (np.fromfile(file, np.uint8) for file in (output, golden))
    if ours.size != theirs.size:
        return None if is_rough else f"{output.name} has {ours.size} bytes, and {golden.name} has {theirs.size}"
    if np.array_equal(ours, theirs) or (golden not in dtypes and is_rough):
        return None
    dtype = dtypes.get(golden, np.dtype(np.uint8))
    actual, expected = ours.view(dtype), theirs.view(dtype)
    if not (wrong := np.flatnonzero(~_close(actual, expected, is_rough))).size:
        return None
    unit, first = "element" if golden in dtypes else "byte", wrong[0]
    return (
        f"{output.name} differs from {golden.name} in {wrong.size} of {actual.size} {unit}s; "
        f"{unit} {first} is {actual[first]}, and should be {expected[first]}"
    )


def spoil(files: Sequence[Path]) -> None:
    """Changes every element by far, whatever its dtype."""
    for file in files:
        (np.fromfile(file, np.uint8) ^ np.uint8(_FLIPPED_BIT)).tofile(file)


def _close(actual: np.ndarray, expected: np.ndarray, is_rough: bool) -> Any:
    if "float" not in expected.dtype.name:
        is_near = is_rough and expected.dtype.kind in "iu"
        # Rounding may go either way, and 16-bit floats are often kept as integers.
        return np.maximum(actual, expected) - np.minimum(actual, expected) <= 1 if is_near else actual == expected
    steps = _STEPS.get(expected.dtype.name, _STEPS_OF_NARROW_FLOATS)
    tolerance = max(steps * float(float_info(expected.dtype.name).eps), _ROUGHLY * is_rough)
    with np.errstate(all="ignore"):
        wide = expected.astype(np.float64)
        sizes = np.abs(wide[np.isfinite(wide)])
        floor = tolerance * (sizes.mean() if sizes.size else 0)
        return np.isclose(actual.astype(np.float64), wide, tolerance, floor, equal_nan=True)


def _bare(file: Path) -> str:
    return _ROLE.sub("", file.stem.lower())
