"""The vendor's kernel case CSV. A case file is data: nothing in it is evaluated."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ascbuild.backends.call import Shape, check_shape
from ascbuild.dtypes import find_dtype
from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.literals import parse_literal
from ascbuild.operators.model import Target, TensorDef
from ascbuild.socs import Soc
from ascbuild.testing.cases import Case, TensorSpec
from ascbuild.testing.data import ValueRange
from ascbuild.testing.results import Status

MAX_FILE_BYTES = 64 << 20
_REQUIRED = ("input_shapes", "input_dtypes")
_OUT_OF_REACH = ("manual_input_binaries", "manual_golden_binaries")
_SYNONYMS = {"axis": "axes", "axes": "axis"}

Row = dict[str, str]


def read_cases(file: Path, label: str, target: Target, soc: Soc, other_names: Sequence[str] = ()) -> list[Case]:
    """A broken row becomes a case that reports the row. Rows whose `op_name` is in `other_names` are left out."""
    cases = []
    for line, row, surplus in _rows(file, label):
        if _plain(row.get("op_name", "")) in map(_plain, other_names):
            continue
        name = row.get("testcase_name") or f"{file.stem}-{line}"
        try:
            if surplus:
                raise RequestError("it has more cells than the header; put quotes around cells that hold commas")
            case = _case(name, row, target)
            cases.append(replace(case, obstacle=("skipped", reason)) if (reason := _excluded(row, soc)) else case)
        except (RequestError, UnsupportedError) as error:
            status: Status = "unsupported" if isinstance(error, UnsupportedError) else "error"
            cases.append(Case(name, obstacle=(status, f"{label}:{line}: {error}")))
    return cases


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


def _rows(file: Path, label: str) -> list[tuple[int, Row, bool]]:
    """Line number, cells by column, and whether cells lie beyond the header."""
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise RequestError(f"{label} is over the limit of {MAX_FILE_BYTES >> 20} MiB for a case file")
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise RequestError(f"cannot read {label}: {error.strerror}") from None
    if "\0" in text:
        raise RequestError(f"{label} is not UTF-8 text; save it as 'CSV UTF-8'")
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            lines = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
        except csv.Error as error:
            raise RequestError(f"{label}:{reader.line_num}: {error}; look for an unclosed quote") from None
        for position, (_, cells) in enumerate(lines):
            header = [cell.lower().replace(" ", "_") for cell in cells]
            if all(column in header for column in _REQUIRED):
                return [
                    (line, dict(zip(header, values, strict=False)), any(values[len(header) :]))
                    for line, values in lines[position + 1 :]
                    if any(values) and values != cells and not values[0].startswith("#")
                ]
    raise RequestError(f"{label} is not a kernel case file: no header row has the columns {' and '.join(_REQUIRED)}")


def _cell(row: Row, column: str, default: Any = None) -> Any:
    try:
        return parse_literal(row[column]) if row.get(column) else default
    except RequestError as error:
        raise RequestError(f"{column}: {error}") from None


def _excluded(row: Row, soc: Soc) -> str | None:
    if not _cell(row, "is_enabled", True):
        return "is_enabled is off"
    series = [name.lower() for name in _words(row, "soc_series") if isinstance(name, str)]
    wanted = [name for name in series if not name.startswith("-")]
    ours = {soc.name, soc.chip.lower()}
    if (wanted and ours.isdisjoint(wanted)) or any(f"-{name}" in series for name in ours):
        return f"soc_series leaves out {soc.name}"
    return None


def _words(row: Row, column: str) -> tuple[Any, ...]:
    """A tuple of names; a single name may go without quotes."""
    text = row.get(column, "")
    value = text if text.replace("_", "").replace("-", "").isalnum() else _cell(row, column, ())
    return value if isinstance(value, tuple) else (value,)


def _case(name: str, row: Row, target: Target) -> Case:
    for column in _OUT_OF_REACH:
        if any(_words(row, column)):
            raise UnsupportedError(f"{column} is not supported")
    shapes = _shapes(row, "input_shapes", target.inputs)
    dtypes = _spread(_words(row, "input_dtypes"), target.inputs)
    ranges = _spread(_ranges(row), target.inputs)
    attributes = _cell(row, "attributes", {})
    if not isinstance(attributes, dict) or not all(isinstance(key, str) for key in attributes):
        raise RequestError("attributes must be a dict, like {'axes': [0], 'keep_dims': True}")
    attrs = {key: value for key, value in attributes.items() if not key.startswith(("!", "#", "@"))}
    declared = {attr.name for attr in target.attrs}
    inputs = {}
    for tensor in target.inputs:
        base = tensor.name.removesuffix("_in__")
        spellings = (tensor.name, base, f"{base}_in__", _SYNONYMS.get(base))
        constant = next((attrs.pop(key) for key in spellings if key in attrs and key not in declared), None)
        if tensor.name in shapes:
            if not isinstance(dtypes.get(tensor.name), str):
                raise RequestError(f"input_dtypes gives no dtype for '{tensor.name}'")
            dtype = find_dtype(dtypes[tensor.name]).name
            inputs[tensor.name] = TensorSpec(shapes[tensor.name] or (1,), dtype, ranges.get(tensor.name, ()), constant)
    output_dtypes = _spread(_words(row, "output_dtypes"), target.outputs)
    output_dtypes = {key: find_dtype(dtype).name for key, dtype in output_dtypes.items() if isinstance(dtype, str)}
    by_rule = row.get("output_shapes", "").strip("'\"").isalpha()
    return Case(name, inputs, attrs, output_dtypes, {} if by_rule else _shapes(row, "output_shapes", target.outputs))


def _is_flat(value: Any, is_item: Callable[[Any], bool]) -> bool:
    return isinstance(value, tuple) and all(map(is_item, value))


def _shapes(row: Row, column: str, tensors: Sequence[TensorDef]) -> dict[str, Shape]:
    if not row.get(column):
        return {}
    value = _cell(row, column)
    entries = (value,) if not isinstance(value, tuple) or _is_flat(value, lambda size: type(size) is int) else value
    if any(entry is not None for entry in entries[len(tensors) :]):
        raise RequestError(f"{column} has {len(entries)} entries, but the operator has {len(tensors)}")
    shapes = {}
    for tensor, entry in zip(tensors, entries, strict=False):
        if entry and _is_flat(entry, lambda member: isinstance(member, tuple)):
            raise UnsupportedError(f"'{tensor.name}' is a tensor list, which cases cannot pass yet")
        if entry is not None:
            shapes[tensor.name] = check_shape(tensor.name, entry)
    return shapes


def _ranges(row: Row) -> tuple[ValueRange, ...]:
    def is_bound(value: Any) -> bool:
        return value is None or isinstance(value, int | float)

    value = _cell(row, "input_data_ranges", ())
    entries = (value,) if value and _is_flat(value, is_bound) else value
    if not _is_flat(entries, lambda entry: entry is None or _is_flat(entry, is_bound)):
        raise RequestError("input_data_ranges must give numbers for each input, like ((-2, 2), (0, 1))")
    return tuple(entry or () for entry in entries)


def _spread(entries: tuple[Any, ...], tensors: Sequence[TensorDef]) -> dict[str, Any]:
    """Entries by tensor name. A single entry applies to all."""
    if len(entries) == 1:
        entries *= len(tensors)
    return {tensor.name: entry for tensor, entry in zip(tensors, entries, strict=False)}
