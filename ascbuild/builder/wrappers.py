"""The generated source of a CPU kernel library, which includes the entry file and switches on the tiling key."""

import ctypes
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from ascbuild.builder.plan import Job
from ascbuild.builder.templates import render
from ascbuild.errors import UnsupportedError
from ascbuild.kernel_types import CUBE_ONLY_TYPES
from ascbuild.operators.model import Kernel, Target, TilingKey

Side = Literal["vector", "cube"]

# With its zero, a multiple of 8 bytes long, so that the size follows it at once.
_SIZE_TAG = "ascbuild tiling struct:"
# Each template key of a cube kernel is a large kernel of its own, and hundreds would take one compiler gigabytes.
_MOST_CUBE_KEYS = 32


def key_groups(kernel: Kernel, job: Job) -> list[list[TilingKey]]:
    """Keys share a library unless the preprocessor tells them apart, or they run on other cores."""
    groups: dict[object, list[TilingKey]] = {}
    soc = job.soc
    for key in kernel.keys:
        if job.key in (None, key.key) and (soc.split_cores or not kernel.cube_type(key)):
            struct = None if kernel.names_its_structs else kernel.struct_read_under(key)
            groups.setdefault((key.key if kernel.reads_key_macro else struct, kernel.cube_type(key)), []).append(key)
    if kernel.keys and not groups and job.key is None:
        raise UnsupportedError(f"the kernel's type is {kernel.keys[0].kernel_type}, and {soc.name} has no cube cores")
    return [part for keys in groups.values() for part in _parts(kernel, keys)]


def _parts(kernel: Kernel, keys: list[TilingKey]) -> list[list[TilingKey]]:
    size = _MOST_CUBE_KEYS if keys[0].template_args and kernel.cube_type(keys[0]) else len(keys)
    return [keys[first : first + size] for first in range(0, len(keys), size)]


def sides_of(kernel: Kernel, key: TilingKey) -> tuple[Side, ...]:
    """What its library is compiled for. Code that does not ask serves both kinds of core."""
    if not (kernel.asks_for_side and (kind := kernel.cube_type(key))):
        return ("vector",)
    return ("cube",) if kind in CUBE_ONLY_TYPES else ("vector", "cube")


def entry_symbol(target: Target) -> str:
    """The entry's name in a library: the wrapper renames one that the C library has too."""
    return target.entry_function + "_entry" * hasattr(ctypes.CDLL(None), target.entry_function)


def argument_count(target: Target) -> int:
    """The tensors, a buffer for shapes if the kernel computes any, the workspace and the tiling data."""
    return len(target.inputs) + len(target.outputs) + any(output.computed_shape for output in target.outputs) + 2


def largest_tiling_struct(libraries: Iterable[Path]) -> int | None:
    """The size of the largest one that these libraries register, if any."""
    size_after_tag = re.compile(_SIZE_TAG.encode() + rb"\0(.{8})", re.DOTALL)
    sizes = (size for library in libraries for size in size_after_tag.findall(library.read_bytes()))
    return max((int.from_bytes(size, "little") for size in sizes), default=None)


def wrapper_source(
    job: Job, kernel: Kernel, keys: list[TilingKey], barred_macros: Sequence[str] = (), entry_text: str | None = None
) -> str:
    """It includes the entry file, unless `entry_text` stands in for that."""
    target = job.target
    return render(
        "cpu/templates/kernel.cpp.j2",
        entry_file=target.entry_file,
        entry_text=entry_text,
        drops_asserts=job.drops_asserts,
        defines_aicore=kernel.defines_aicore,
        entry=target.entry_function,
        is_c_function=entry_symbol(target) != target.entry_function,
        argument_count=argument_count(target),
        structs=kernel.host_structs,
        tiling_struct=kernel.struct_read_under(keys[0]),
        measures_tiling=target.aclnn_type != "aclnn_exclude",
        size_tag=_SIZE_TAG,
        unregistered_structs=[*kernel.selected_structs, *(struct.name for struct in kernel.host_structs)],
        keys=keys,
        has_all_keys=len(keys) == len(kernel.keys),
        barred_macros=barred_macros,
        reads_key_macro=kernel.reads_key_macro,
        cube_type=kernel.cube_type(keys[0]),
        sides=sides_of(kernel, keys[0]),
    )
