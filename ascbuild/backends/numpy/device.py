"""The functions of the kernel headers that `ASCBUILD_NATIVE` marks.

Nearly all of the Ascend C API is interpreted from `toolchains/cpu/include`, so each instruction means the same on both
backends. These few walk memory piece by piece, or need wider numbers than NumPy has.
"""

from typing import Any, cast

import numpy as np

from ascbuild.backends.numpy.cores import Cores, run_threads, stop
from ascbuild.backends.numpy.repeats import execute
from ascbuild.source.interpreter.builtins import LIBRARY, copy_bytes, elementwise
from ascbuild.source.interpreter.linking import Declared, Native, plain
from ascbuild.source.interpreter.machine import Machine, Routine
from ascbuild.source.interpreter.masks import running, settled
from ascbuild.source.interpreter.memory import gather, row_of
from ascbuild.source.interpreter.numbers import Many, as_many, one_or_many
from ascbuild.source.interpreter.stops import FaultError, RefusedError
from ascbuild.source.interpreter.values import Address, Ref, null_access, raw

_BLOCK, _VECTOR = 32, 256
_FRACTION_BITS = {"bfloat16": 7, "float16": 10, "float32": 23, "float64": 52}


def _core_state(declared: Declared) -> Routine:
    result = declared.result

    def state(machine: Machine, _this: Any, _args: list[Any]) -> Ref:
        if result.element not in machine.statics:
            was_in_threads, machine.in_threads = machine.in_threads, False
            machine.statics[result.element] = [machine.made(result.element, zeroed=True)]
            machine.in_threads = was_in_threads
        return Ref(machine.statics[result.element], 0)

    return state


def _aligned(machine: Machine, _: Any, args: list[Any]) -> Any:
    address, _, alignment = args
    if type(address) is not Address:
        raise null_access()
    if type(address.offset) is Many or address.offset % alignment:
        offsets = running(as_many(address.offset, np.dtype(np.int64)), machine.mask)
        if (wrong := offsets[offsets % alignment != 0]).size:
            raise FaultError("ub-misaligned", f"UB offset {wrong[0]} is not a multiple of {alignment} bytes")
    return address


def _flushed(declared: Declared) -> Routine:
    dtype = declared.parameters[0].dtype
    unsigned, signed = (np.dtype(f"{kind}{dtype.itemsize}") for kind in "ui")
    smallest, sign = 1 << _FRACTION_BITS[dtype.name], 1 << 8 * dtype.itemsize - 1

    def flush(_: Machine, _this: Any, args: list[Any]) -> Any:
        bits = as_many(args[0], dtype).view(unsigned)
        # These two are the positive and the negative value that lie nearest to zero.
        if int(bits.min()) >= smallest and int(bits.view(signed).min()) >= smallest - sign:
            return args[0]
        is_tiny = bits & unsigned.type(sign - 1) < smallest
        return one_or_many(np.where(is_tiny, bits & unsigned.type(sign), bits).view(dtype))

    return flush


def _read(machine: Machine, place: Any, size: int) -> Any:
    address = raw(place)
    return address.memory.read_rows(address.offset, size, machine.mask)


def _write(machine: Machine, place: Any, block: Any) -> None:
    address = raw(place)
    address.memory.write_rows(address.offset, block, machine.mask)


def _blend(declared: Declared) -> Routine:
    (step,) = declared.template_values

    def blend(machine: Machine, _this: Any, args: list[Any]) -> None:
        target, active, inactive, mask = args
        chosen = settled(_read(machine, mask, _VECTOR)[:, :, ::step] != 0)
        if type(chosen) is bool:
            return _write(machine, target, _read(machine, active if chosen else inactive, _VECTOR))
        sides = (_read(machine, side, _VECTOR).view(f"u{step}") for side in (active, inactive))
        return _write(machine, target, np.where(chosen, *sides).view(np.uint8))

    return blend


def _write_active(declared: Declared) -> Routine:
    step, width, lanes = declared.template_values

    def write(machine: Machine, _this: Any, args: list[Any]) -> None:
        address, items, bits, _ = args
        active = _read(machine, bits, lanes * step)[:, :, ::step] != 0
        if not active.any():
            return
        count = int(np.flatnonzero(active.any(axis=(0, 1)))[-1]) + 1
        block = _read(machine, items, count * width)
        if not active[:, :, :count].all():
            old = _read(machine, address, count * width)
            block = np.where(active[:, :, :count].repeat(width, axis=2), block, old)
        _write(machine, address, block)

    return write


def _copy_in(machine: Machine, _: Any, args: list[Any]) -> None:
    target, source, state = _aligned(machine, None, [args[0], None, _BLOCK]), args[1], args[4].get()
    shape = {
        key: machine.uniform(value, "the shape of a copy") for key, value in (args[2].get() | args[3].get()).items()
    }
    size, left, right = shape["rows.bytes"], shape["padding.left"], shape["padding.right"]
    uses_value, element_bytes = shape["padding.uses_value"], shape["padding.element_bytes"]
    loops = [loop[f"LoopModeParams.loop{level}Size"] for loop in state["copies.loops"] for level in (1, 2)]
    if any(turns != 1 for turns in loops) or shape["padding.is_compact"]:
        raise RefusedError("a copy in loop mode or compact mode")
    if max(left, right) > _BLOCK:
        raise FaultError("bad-argument", "the padding of a copy is over the limit of 32 bytes")
    if source is None:
        raise null_access()
    padded = -(-(left + size + right) // _BLOCK) * _BLOCK
    value = machine.uniform(state["copies.pad_value"], "a padding value").to_bytes(8, "little")
    for row in range(shape["rows.count"] if size else 0):
        to = Address(target.memory, target.offset + row * shape["rows.target_step"])
        data = Address(source.memory, source.offset + row * shape["rows.source_step"])
        if padded > size:
            if uses_value or left:
                filler = np.frombuffer(value if uses_value else b"\xff" * 8, np.uint8)[None, None, :]
            else:
                filler = _read(machine, data, element_bytes)
            _write(machine, to, filler[:, :, np.arange(padded) % element_bytes])
        copy_bytes(machine, Address(to.memory, to.offset + left), data, size)


def _spread(declared: Declared) -> Routine:
    dtype = np.dtype(f"u{declared.parameters[0].element.size}")

    def spread(machine: Machine, _this: Any, args: list[Any]) -> None:
        tile, source, layout, first, count, _ = args
        fields = layout.get()
        rank = machine.uniform(fields["spread.rank"], "a rank")
        shape, strides = (
            [machine.uniform(one_or_many(column), "a shape") for column in np.moveaxis(block.view(np.int64), 2, 0)]
            for block in (
                _read(machine, at, 8 * rank) for at in (fields["spread.shape"], Ref(fields, "spread.strides"))
            )
        )
        position = first + np.arange(machine.uniform(count, "the length of a tile"))[None, :]
        offsets = np.zeros((1, position.shape[1]), np.int64)
        for length, stride in zip(reversed(shape), reversed(strides), strict=True):
            position, index = np.divmod(position, length)
            offsets = offsets + index * (stride * dtype.itemsize) if stride else offsets
        if source is None:
            raise null_access()
        _write(machine, tile, row_of(gather(source.memory, source.offset + offsets, dtype, machine.mask)))

    return spread


def _high_product(a: Any, b: Any) -> Any:
    """The upper half of the product of two integers of one type."""
    if a.itemsize < 8:
        wide = f"{a.dtype.kind}8"
        return (a.astype(wide) * b.astype(wide) >> np.array(8 * a.itemsize, wide)).astype(a.dtype)
    half, low = np.uint64(32), np.uint64(0xFFFFFFFF)
    x, y = a.astype(np.uint64), b.astype(np.uint64)
    first = (x >> half) * (y & low) + ((x & low) * (y & low) >> half)
    second = (x & low) * (y >> half) + (first & low)
    high = ((x >> half) * (y >> half) + (first >> half) + (second >> half)).astype(a.dtype)
    # A negative factor was read as 2^64 more than it is.
    return high - b * (a < 0) - a * (b < 0)


def _magic_and_shift(declared: Declared) -> Routine:
    of = declared.parameters[2]

    def both(divisor: int) -> tuple[int, int]:
        shift = max(divisor - 1, 0).bit_length()
        return divisor and (((1 << shift) - divisor) << 8 * of.size) // divisor + 1, shift

    def prepare(machine: Machine, _this: Any, args: list[Any]) -> None:
        results = np.frompyfunc(both, 1, 2)(as_many(args[2], of.dtype))
        for place, values in zip(args, results, strict=False):
            of.store(place, one_or_many(values.astype(of.dtype)), machine.mask)

    return prepare


def _barrier(machine: Machine, _this: Any, _args: list[Any]) -> None:
    """Threads run in step, so all that reach a barrier together have nothing to wait for."""
    if machine.mask is not True and (machine.mask.any(axis=1) != machine.mask.all(axis=1)).any():
        raise RefusedError("a barrier that threads reach by different paths")


MARKED: dict[str, Native] = {
    "core_state": _core_state,
    "keep_core_index": plain(lambda machine, _this, args: cast(Cores, machine).keep_index(*args)),
    "stop": plain(stop),
    "run_threads": plain(run_threads),
    "barrier": plain(_barrier),
    "aligned": plain(_aligned),
    "flushed": _flushed,
    "exponential": LIBRARY["__builtin_expf"],
    "execute": plain(execute),
    "copy_in": plain(_copy_in),
    "spread": _spread,
    "blend": _blend,
    "write_active": _write_active,
    # These work in 128 bits, which NumPy lacks.
    "high_product": elementwise(_high_product),
    "magic_and_shift": _magic_and_shift,
    # Only the cpu backend checks memory and synchronisation. Work here takes effect in program order.
    "checks_only": plain(lambda _machine, _this, args: args[0]),
}
KERNEL_NATIVES = LIBRARY | MARKED
