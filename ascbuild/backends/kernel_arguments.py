"""Python values as the arguments of a `__global__` function, in the files of `toolchains/launch.asc.j2`."""

import math
import numbers
import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ascbuild.backends.call import Array
from ascbuild.dtypes import ALIASES, DTYPES, is_packed
from ascbuild.errors import RequestError
from ascbuild.source.facts import Entry, Parameter

_BYTES = (bytes, bytearray, memoryview)
# A pointer to one of these, as `GM_ADDR` is, says nothing of the elements.
_UNTYPED = ("", "uint8", "int8")


@dataclass
class _Buffer:
    """One allocation of global memory."""

    views: list[tuple[str, Array]]
    """By parameter: contiguous arrays that overlap, or else arrays of the very same elements."""

    @property
    def name(self) -> str:
        return " and ".join(name for name, _ in self.views)

    def offset(self, array: Array) -> int:
        return _address(array) - min(_address(one) for _, one in self.views)

    def content(self) -> bytearray:
        content = bytearray(max(self.offset(array) + array.nbytes for _, array in self.views))
        for _, array in self.views:
            content[self.offset(array) : self.offset(array) + array.nbytes] = array.tobytes()
        return content


class KernelArguments:
    """A kernel sees each array as C-contiguous. Contiguous arrays that overlap do so in global memory too."""

    def __init__(self, entry: Entry, values: Sequence[Any]) -> None:
        self._entry, self._values = entry, list[bytes | Array | None]()
        if len(values) != len(entry.parameters):
            listed = ", ".join(f"{one.type} {one.name}".replace("* ", "*") for one in entry.parameters)
            raise RequestError(
                f"{entry.where}: {entry.name} takes {len(entry.parameters)} arguments after the block count "
                f"({listed}), and got {len(values)}"
            )
        for position, (parameter, value) in enumerate(zip(entry.parameters, values, strict=True), 1):
            try:
                self._values.append(
                    _memory(parameter, value) if parameter.kind == "pointer" else _value(parameter, value)
                )
            except RequestError as error:
                raise RequestError(f"{entry.name}: argument {position}, {parameter.name}, {error}") from None
        named = zip(entry.parameters, self._values, strict=True)
        self.arrays = {one.name: value for one, value in named if isinstance(value, np.ndarray)}
        self._buffers = _buffers([(name, array) for name, array in self.arrays.items() if array.nbytes])
        self._sent = [buffer.content() for buffer in self._buffers]

    def request(self, entry_index: int, blocks: int, threads: int) -> list[bytes | bytearray]:
        """The parts of the file that the program reads."""
        parts: list[bytes | bytearray] = [_numbers(entry_index, blocks, threads, len(self._buffers))]
        places: dict[str, tuple[int, int]] = {}
        for number, (buffer, content) in enumerate(zip(self._buffers, self._sent, strict=True), 1):
            parts += [_numbers(len(name := buffer.name.encode())), name, _numbers(len(content)), content]
            places |= {name: (number, buffer.offset(array)) for name, array in buffer.views}
        for parameter, value in zip(self._entry.parameters, self._values, strict=True):
            if isinstance(value, bytes):
                parts += [_numbers(len(value)), value]
            else:
                parts.append(_numbers(*places.get(parameter.name, (0, 0))))
        return parts

    @property
    def result_size(self) -> int:
        return sum(map(len, self._sent))

    def update(self, result: bytes) -> None:
        """Gives the arrays what the kernel wrote: all of it, or with an error none."""
        changed, rest = [], memoryview(result)
        for buffer, sent in zip(self._buffers, self._sent, strict=True):
            now, rest = rest[: len(sent)], rest[len(sent) :]
            # What is written through a read-only array is still given back if a writable one has those bytes.
            for name, array in sorted(buffer.views, key=lambda view: not view[1].flags.writeable):
                part = slice(start := buffer.offset(array), start + array.nbytes)
                if sent[part] != now[part]:
                    self._check_change(buffer, name, array)
                    sent[part] = now[part]
                    changed.append((array, now[part]))
        for array, content in changed:
            # As plain bytes, which keeps a struct's padding and a NaN's payload.
            plain = np.dtype((np.void, array.itemsize))
            array.view(plain)[...] = np.frombuffer(content, plain).reshape(array.shape)

    def _check_change(self, buffer: _Buffer, name: str, array: Array) -> None:
        wrote = f"{self._entry.name} wrote to {name}"
        if not array.flags.writeable:
            raise RequestError(f"{wrote}, which is read-only; give a writable array")
        if any(stride == 0 and length > 1 for stride, length in zip(array.strides, array.shape, strict=True)):
            raise RequestError(f"{wrote}, whose elements share memory by broadcasting; give a copy")
        others = (view for other in self._buffers if other is not buffer for view in other.views)
        if clash := next((other for other, one in others if np.shares_memory(one, array)), None):
            raise RequestError(
                f"{wrote}, which overlaps {clash} with other strides, so that global memory cannot hold the two "
                "as they lie; give contiguous arrays, or a copy of one"
            )


def _numbers(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}Q", *values)


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _buffers(arrays: list[tuple[str, Array]]) -> list[_Buffer]:
    contiguous: list[_Buffer] = []
    strided: dict[object, _Buffer] = {}
    end = 0
    for name, array in sorted(arrays, key=lambda named: _address(named[1])):
        if not array.flags.c_contiguous:
            layout = (_address(array), array.shape, array.strides, array.itemsize)
            strided.setdefault(layout, _Buffer([])).views.append((name, array))
            continue
        if _address(array) >= end:
            contiguous.append(_Buffer([]))
        contiguous[-1].views.append((name, array))
        end = max(end, _address(array) + array.nbytes)
    return [*contiguous, *strided.values()]


def _memory(parameter: Parameter, value: Any) -> Array | None:
    if value is None:
        return None
    array = np.frombuffer(value, np.uint8) if isinstance(value, _BYTES) else _view(value)
    if array is None:
        raise RequestError(f"is a pointer, so it takes an array, bytes or None, not {_kind(value)}")
    if array.dtype.hasobject or array.dtype.kind in "UmM" or not array.dtype.isnative:
        raise RequestError(f"cannot hold an array of dtype {array.dtype}; convert it with astype")
    given, wanted = array.dtype, parameter.dtype
    if is_packed(ALIASES.get(given.name, given.name)):
        raise RequestError(f"holds {given.name}, of which a kernel sees two in a byte; give uint8, the earlier one low")
    if wanted not in _UNTYPED and given.name not in (wanted, "uint8") and not given.names:
        # Integers of the same width may stand for bits, as they do for bfloat16 where NumPy is alone.
        is_bits = given.kind == "u" or (given.kind == "i" and not DTYPES[wanted].is_float)
        if not (is_bits and given.itemsize * 8 == DTYPES[wanted].bits):
            raise RequestError(f"points to {wanted}, and the array holds {given.name}; convert it with astype")
    return array


def _view(value: Any) -> Array | None:
    """An array on the value's own memory, if it is an array, a tensor or a struct."""
    if isinstance(value, np.ndarray | np.void):
        return np.asarray(value)
    torch = sys.modules.get("torch")
    if not (torch and isinstance(value, torch.Tensor)):
        return None
    name = str(value.dtype).removeprefix("torch.")
    if value.device.type != "cpu" or value.layout != torch.strided or name not in DTYPES:
        raise RequestError(f"takes a dense CPU tensor of a dtype that NumPy has, not one of {name} on {value.device}")
    integers = {1: torch.uint8, 2: torch.int16}.get(value.element_size(), value.dtype)
    array: Array = value.detach().view(integers).numpy().view(DTYPES[name].numpy())
    return array


def _value(parameter: Parameter, value: Any) -> bytes:
    array = _view(value)
    if parameter.kind == "number":
        return _number(parameter.dtype, array[()] if array is not None and not array.ndim else value)
    if array is not None and not array.dtype.hasobject and array.dtype.isnative:
        content = array.tobytes()
    elif isinstance(value, _BYTES) or hasattr(value, "_fields_"):
        content = bytes(value)
    else:
        raise RequestError(f"is a {parameter.type}, so it takes bytes or a NumPy structured scalar, not {_kind(value)}")
    if len(content) != parameter.size:
        raise RequestError(
            f"is a {parameter.type} of {parameter.size} bytes, and got {len(content)}; "
            "a NumPy dtype has C's padding with align=True"
        )
    return content


def _number(name: str, value: Any) -> bytes:
    dtype, is_float = DTYPES[name].numpy(), DTYPES[name].is_float
    number = value.item() if isinstance(value, np.generic) else value
    if not isinstance(number, int | float if is_float else int):
        raise RequestError(
            f"is of type {name}, so it takes {'a number' if is_float else 'an integer'}, not {_kind(value)}"
        )
    if is_float:
        high = float(DTYPES[name].info().max)
        low, is_special = -high, isinstance(number, float) and not math.isfinite(number)
    else:
        low, high = (0, 1) if name == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        is_special = False
    if not is_special and not low <= number <= high:
        raise RequestError(f"is of type {name}, which holds {low} to {high}, not {number}")
    return np.array(float(number) if is_float else number, dtype).tobytes()


def _kind(value: Any) -> str:
    return repr(value) if value is None or isinstance(value, numbers.Number) else f"a {type(value).__name__}"
