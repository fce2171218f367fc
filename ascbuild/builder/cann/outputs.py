"""Checks a device binary against its kernel JSON, since the toolkit's tools may exit 0 after failing."""

import json
import re
from pathlib import Path

import msgspec

from ascbuild.builder.step import KernelCheck
from ascbuild.files import digest

_TILING_SIZE = re.compile(r"Contents of section \.ascendc_tiling\..*\n *\w+ ([0-9a-f]{8}) ([0-9a-f]{8})")
_KEY_SUFFIX = re.compile(r"_(\d+)(?:_mix_ai[cv])?$")


class KernelFunction(msgspec.Struct, rename="camel"):
    """An item of a kernel JSON's `kernelList`."""

    kernel_name: str = ""
    tiling_key: int | None = None
    kernel_type: str = ""
    task_ration: str | None = None
    cross_core_sync: int | None = None

    @property
    def key(self) -> int | None:
        named = _KEY_SUFFIX.search(self.kernel_name)
        return int(named[1]) if named and self.tiling_key is None else self.tiling_key


class _Support(msgspec.Struct):
    deterministic: str | None = None
    op_debug_config: str | None = None


class KernelDescription(msgspec.Struct, rename="camel", kw_only=True):
    """What every reader of a kernel JSON needs."""

    kernel_list: list[KernelFunction]
    sha256: str | None = None
    magic: str = ""
    support_info: _Support = msgspec.field(default_factory=_Support)

    @property
    def keys(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(function.key for function in self.kernel_list if function.key is not None))


def finish_kernel(check: KernelCheck, binary: Path, kernel_json: Path, log: str) -> str | None:
    """Writes the JSON if it is ours to write. Returns what is wrong, as a phrase that follows a tool's name."""
    data = binary.read_bytes()
    if check.draft:
        sizes = [int.from_bytes(bytes.fromhex(low + high), "little") for low, high in _TILING_SIZE.findall(log)]
        if not sizes:
            return "left no size of the tiling struct in the binary; try --driver opc"
        facts = {"sha256": digest(data), "opParaSize": max(sizes) + 8}
        kernel_json.write_text(json.dumps(json.loads(check.draft) | facts, indent=2))
    try:
        described = msgspec.json.decode(kernel_json.read_bytes(), type=KernelDescription)
    except msgspec.DecodeError as error:
        return f"wrote a kernel JSON that cannot be used: {error}"
    if not data.startswith(b"\x7fELF") or described.sha256 != digest(data):
        return "wrote a damaged binary: it is not the ELF file that its JSON describes"
    if not (keys := described.keys) or not described.magic:
        return f"wrote a kernel JSON that lists no {'magic' if keys else 'tiling key'}"
    # A symbol's name ends in its key, and the string table ends each name with a zero.
    present = {int(key) for key in re.findall(rb"_(\d+)(?:_mix_ai[cv])?\0", data)}
    if missing := sorted({*check.keys, *keys} - (present & set(keys))):
        return f"left tiling key {missing[0]} out of the binary"
    return None


def built_keys(binary: Path) -> tuple[int, ...]:
    return _described(binary).keys


def deterministic_binary(binary: Path) -> Path | None:
    """Where the toolkit has put the binary for deterministic mode, if this one does not serve that mode too."""
    has_twin = _described(binary).support_info.deterministic == "false"
    return binary.with_stem(f"{binary.stem}_deterministic") if has_twin else None


def _described(binary: Path) -> KernelDescription:
    return msgspec.json.decode(binary.with_suffix(".json").read_bytes(), type=KernelDescription)
