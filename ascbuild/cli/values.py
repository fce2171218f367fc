"""Tensors and shapes as the command line spells them."""

import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.backends.call import Array, Shape, check_shape
from ascbuild.cli.options import assignments
from ascbuild.dtypes import DTYPES, converted, find_dtype, is_coarse
from ascbuild.errors import RequestError
from ascbuild.literals import parse_literal
from ascbuild.testing.data import random_tensor

_RANDOM = re.compile(r"([A-Za-z]\w*)\s*\[(.*)\]")
_CONVERSION = re.compile(r"(.+):([A-Za-z]\w*)", re.DOTALL)


def parse_shape(name: str, text: str) -> Shape:
    """`4,1000`, `4x1000` or `[4, 1000]`."""
    return check_shape(name, parse_literal(re.sub(r"(?<=\d)\s*[x*]\s*(?=\d)", ",", text).strip() or "()"))


def parse_shapes(text: str) -> Sequence[int | str] | dict[str, Sequence[int | str]]:
    """One shape, or `x=8,768 gamma=768`, where a size may be a symbol."""
    if "=" not in text:
        return parse_shape("--shape", text)
    named = assignments("--shape", _named_parts(text))
    return {
        name: _items(sizes) if re.search(r"(?<![\w.])[^\W\d]", sizes) else parse_shape(name, sizes)
        for name, sizes in named.items()
    }


def parse_ranges(texts: Sequence[str]) -> dict[str, Sequence[float | str]]:
    """Each like `x=-300,300`, or several such."""
    named = assignments("--range", [part for text in texts for part in _named_parts(text)])
    return {
        name: [item if item[:1].isalpha() else parse_literal(item) for item in _items(pair)]
        for name, pair in named.items()
    }


def _named_parts(text: str) -> list[str]:
    return [part for part in re.split(r"[\s,;]+(?=[^\s,;=]+\s*=)", text.strip()) if part] or [text]


def _items(text: str) -> list[str]:
    return [item.strip(" \"'") for item in text.strip("[]() ").split(",")]


def parse_input(name: str, text: str, seed: int) -> Any:
    """`FILE.npy`, a literal, or `DTYPE[SHAPE]` for random data; `:DTYPE` after the first two converts."""
    if drawn := _RANDOM.fullmatch(text):
        random = np.random.default_rng([seed, zlib.crc32(name.encode(errors="replace"))])
        return random_tensor(random, parse_shape(name, drawn[2]), find_dtype(drawn[1]).name)
    conversion = _CONVERSION.fullmatch(text)
    source = conversion[1] if conversion else text
    is_literal = re.fullmatch(r"[\[(].*|[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan|true|false)", source, re.I | re.DOTALL)
    value = parse_literal(source) if is_literal and not source.endswith(".npy") else _load(name, Path(source))
    return _convert(name, value, find_dtype(conversion[2]).name) if conversion else value


def input_file(text: str) -> Path:
    """The file that an input's text names, if it names one."""
    conversion = _CONVERSION.fullmatch(text)
    return Path(os.path.expanduser(conversion[1] if conversion else text))  # noqa: PTH111  (this never raises)


def _load(name: str, file: Path) -> Array:
    try:
        # Mapping checks the header's shape against the file's length before anything is allocated.
        array = np.lib.format.open_memmap(file.expanduser(), mode="r")
    except OSError as error:
        raise RequestError(
            f"input '{name}': cannot read {file}: {error.strerror}. "
            "Give a .npy file, a literal like [0,2], or random data like float16[4,1000]."
        ) from None
    except Exception as error:  # A damaged header raises whatever its parser meets.
        problem = f"is truncated or is not a .npy file of numbers ({error}); write it again with numpy.save"
        problem += ", after numpy.fromfile for raw data or numpy.loadtxt for text"
        if zipfile.is_zipfile(file.expanduser()):
            problem = "is a zip archive, as .npz and .pt files are; save the one tensor with numpy.save"
        raise RequestError(f"input '{name}': {file} {problem}") from None
    if array.dtype.name not in DTYPES:
        remedy = "; save bfloat16 data as float32, and add ':bfloat16'" if array.dtype.kind == "V" else ""
        raise RequestError(f"input '{name}': {file} holds {array.dtype}, which is not a tensor dtype{remedy}")
    check_shape(name, array.shape)
    return np.array(array)


def _convert(name: str, value: Any, dtype: str) -> Array:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            source = np.asarray(value)
            result = converted(source, DTYPES[dtype].numpy())
    except (ValueError, TypeError, OverflowError):
        raise RequestError(f"input '{name}' is not a rectangular array of numbers") from None
    is_exact = DTYPES[dtype].is_integer or dtype == "bool"
    # float8_e8m0 has only positive values, and the 4-bit floats have no NaN.
    is_lost = is_coarse(dtype) and source.dtype.kind in "biuf" and (np.isnan(result) != np.isnan(source)).any()
    if is_lost or (is_exact and not np.array_equal(result, source)):
        raise RequestError(f"the values of input '{name}' do not fit {dtype}")
    return result
