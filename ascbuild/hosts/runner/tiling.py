"""The tiling worker: one operator's tiling library, called through `libregister.so` for one chip.

It loads no other library, because a built-in tiling function of the same name would win.
"""

from __future__ import annotations

import ctypes
import hashlib
import importlib
import importlib.util
import json
import math
import re
from ctypes import c_char_p, c_size_t, c_uint32, c_void_p
from dataclasses import dataclass
from typing import Any

from .calls import OPERATOR, Failure
from .cann_logs import readable
from .toolkit import PLATFORM_MODULES

_ANSWER_BYTES = 1 << 16
_ENTRY_ECHO = re.compile(r"PyInterface\w* failed")
_REFUSAL = re.compile(r"tiling (parse )?failed", re.IGNORECASE)

_do_tiling: Any


@dataclass(frozen=True)
class Tiling:
    key: int
    blocks: int
    data: bytes
    workspace_sizes: list[int]
    clears_outputs: bool
    """True unless tiling turns it off. In a generated aclnn call it starts as false."""
    schedule_mode: int
    local_memory: int


def load(library: str, chip: str) -> None:
    global _do_tiling
    _set_chip(chip)
    try:
        register = ctypes.CDLL("libregister.so")
        _do_tiling, add_library = register.DoOpTilingForCompile, register.TbeLoadSoAndSaveToRegistry
    except (OSError, AttributeError) as error:
        raise Failure(f"cannot use the toolkit's libregister.so ({error}); ascbuild needs CANN 8.1 or newer") from None
    _do_tiling.argtypes, _do_tiling.restype = (*[c_char_p] * 7, c_size_t, c_void_p, c_char_p), c_char_p
    add_library.argtypes, add_library.restype = (c_char_p,), c_uint32
    try:
        ctypes.CDLL(library)
    except OSError as error:
        if "undefined symbol" in str(error):
            raise Failure(f"the tiling library lacks some of its code: {error}", OPERATOR) from None
        raise Failure(f"cannot load the tiling library ({error}); was it built for this CPU and CANN?") from None
    # CANN's own caller ignores the status too; a library that did not register shows in `tile`.
    add_library(library.encode("utf-8", "surrogateescape"))


def _set_chip(chip: str) -> None:
    module = next((one for one in PLATFORM_MODULES if importlib.util.find_spec(one.split(".")[0])), PLATFORM_MODULES[0])
    try:
        platform = importlib.import_module(module)
    except Exception as error:  # With NumPy 2, CANN 8 raises AttributeError.
        raise Failure(f"the toolkit's {module} does not load ({error}); `ascbuild doctor` has the remedy") from None
    try:
        platform.set_current_compile_soc_info(chip, "AiCore")
    except RuntimeError as error:
        raise Failure(f"the toolkit does not know the chip {chip} ({error}); install a newer CANN") from None


def tile(
    op_type: str,
    compile_info: dict[str, Any],
    inputs: list[Any],
    outputs: list[Any],
    attrs: list[dict[str, Any]],
    capacity: int,
) -> Tiling | list[str]:
    """What `device.launch` needs, or the reasons why the operator refused."""
    for tensor in inputs:
        for instance in tensor if isinstance(tensor, list) else [tensor]:
            _name_non_finite(instance or {}, "const_value")
    for attr in attrs:
        _name_non_finite(attr, "value")
    info = _encoded(compile_info)
    answer = ctypes.create_string_buffer(_ANSWER_BYTES + 2 * capacity)
    request = info, hashlib.sha1(info).hexdigest().encode(), _encoded(inputs), _encoded(outputs)
    extra = _encoded({"op_name": op_type, "deterministic": 0})
    status = _do_tiling(
        op_type.encode(), *request, _encoded(attrs) if attrs else None, answer, len(answer), None, extra
    )
    ctypes.CDLL(None).fflush(None)
    # The status says only whether an error was logged, which tiling may do and still succeed.
    if not answer.value:
        return _reasons(op_type, status)
    result = json.loads(answer.value)
    key, blocks, data = result["tiling_key"], result["block_dim"], bytes.fromhex(result["tiling_data"])
    optional = (result.get(name, 0) for name in ("schedule_mode", "local_memory_size"))
    return Tiling(key, blocks, data, result["workspaces"], result["clear_atomic"], *optional)


def _reasons(op_type: str, status: bytes | None) -> list[str]:
    """Why the operator's tiling said no. Raises if CANN never got as far as calling it."""
    reported = json.loads((status or b"{}").decode("utf-8", "replace")).get("error_messages") or []
    messages = [_text(item.get("errormsg", "")) for item in reported]
    messages = [message for message in messages if not _ENTRY_ECHO.search(message)]
    if any(map(_REFUSAL.search, messages)):
        return readable(message for message in messages if not re.search(f"Op {op_type} tiling failed", message))
    if messages:
        raise Failure("\n  ".join([f"CANN could not call the tiling of {op_type}:", *readable(messages)]))
    raise Failure(
        f"CANN found no tiling for {op_type} in its library. A direct launch needs both .Tiling and .TilingParse "
        f"in IMPL_OP_OPTILING({op_type}), or AICore().SetTiling in the definition."
    )


def _text(message: Any) -> str:
    return ", ".join(f"{k}: {v}" for k, v in message.items()) if isinstance(message, dict) else str(message)


def _name_non_finite(table: dict[str, Any], key: str) -> None:
    """JSON has no infinity or NaN, so CANN takes a null, and its name under another key."""

    def name(value: Any) -> str | None:
        return str(value) if isinstance(value, float) and not math.isfinite(value) else None

    value = table.get(key)
    if isinstance(value, list) and any(map(name, value)):
        table[key + "_null_desc"] = [name(item) for item in value]
        table[key] = [None if name(item) else item for item in value]
    elif name(value):
        table[key + "_null_desc"], table[key] = name(value), None


def _encoded(value: Any) -> bytes:
    return json.dumps(value, allow_nan=False).encode()
