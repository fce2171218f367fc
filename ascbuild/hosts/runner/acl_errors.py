"""Turns ACL's error codes, messages and logs into something that a person can act on."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, Iterable

_SHOWN_LINES = 6
_LINE_CHARACTERS = 400
_LOG_BYTES = 1 << 20

_TIMEOUTS = {107019, 107020, 507014, 507034, 507046, 507047, 507048}
_FAULTS = {
    **dict.fromkeys((507015, 507035, 507049), "raised an exception"),
    **dict.fromkeys((507016, 507036, 507050), "hit a trap, as a failed assert does"),
    **dict.fromkeys((507042, 507044), "read out of bounds"),
    **dict.fromkeys((507043, 507045), "wrote out of bounds"),
    **dict.fromkeys((207003, 207016, 207017), "overflowed"),
}
_HEALTH = "check `npu-smi info`"
_ENVIRONMENT = {
    **dict.fromkeys((100000, 107000), "the runtime rejected a parameter"),
    107001: "there is no such device; check --device and ASCEND_RT_VISIBLE_DEVICES",
    107002: "the runtime has no context on the device",
    207000: "this chip or driver does not support the call",
    **dict.fromkeys((200000, 207001, 207018), f"the device is out of memory; {_HEALTH} for other users, or use less"),
    207004: f"there is no device; {_HEALTH}, and in a container that /dev/davinci* are passed in",
    207006: "no permission to use the device; the user must be in the driver's group, usually HwHiAiUser",
    507008: f"the driver did not name the chip; {_HEALTH}, and in a container that /dev/davinci* are passed in",
    507010: f"the device stopped answering; {_HEALTH}",
    507033: f"the device could not be set up; {_HEALTH}, as another container may hold it",
    **dict.fromkeys((507053, 507054, 507055), f"the device's memory is faulty; {_HEALTH}"),
    507899: f"the driver failed; {_HEALTH}, and that the driver's version suits this CANN",
}
_REJECTED_BINARY = "the runtime rejected the kernel binary; was it built by this CANN release, for this chip?"
_LOADING_CALLS = ("aclrtBinaryLoadFromData", "aclrtBinaryGetFunctionByEntry", "rtRegisterAllKernel")
# What CANN puts around every line: level, module, time, source position and thread in front, and position behind.
_DECORATION = re.compile(r"^\[ERROR\].*?\[[\w.]+:\d+\]\s*(\d+ )?|\[FUNC:\w*\]\[FILE:[^]]*\]\[LINE:\d+\]")


def explain(call: str, code: int, details: str) -> dict[str, Any]:
    """`kind` is that of the finding when the kernel is to blame, and None when the machine is."""
    core = re.search(r"core id is (\d+)", details)
    cause = re.search(r"errorStr: ?(.+?)\.?(?: fixp_error|\[FUNC:|$)", details, re.MULTILINE)
    kind = "timeout" if code in _TIMEOUTS else "device-fault" if code in _FAULTS else None
    if kind == "timeout":
        message = "the kernel did not return"
    elif kind:
        message = f"the kernel {_FAULTS[code]} on the device" + (f": {cause.group(1).strip()}" if cause else "")
    elif call in _LOADING_CALLS and code in (100000, 107000, 507000, 507027):
        message = _REJECTED_BINARY
    else:
        message = _ENVIRONMENT.get(code, "the CANN runtime failed")
    return {
        "kind": kind,
        "message": message,
        "source": f"{call} returned {code}",
        "core": int(core.group(1)) if core else None,
        "details": readable(details.splitlines()),
    }


def logged_errors(folder: str) -> list[str]:
    """The first errors in the host and device logs under `folder`: the later ones are their echoes."""
    lines: list[str] = []
    for file in sorted(Path(folder).rglob("*.log")):
        with file.open(encoding="utf-8", errors="replace") as stream:
            lines += [line for line in stream.readlines(_LOG_BYTES) if line.startswith("[ERROR]")]
    return readable(lines)


def readable(lines: Iterable[str]) -> list[str]:
    plain = (_DECORATION.sub("", line).strip()[:_LINE_CHARACTERS] for line in lines)
    return [line for line in dict.fromkeys(plain) if line and not line.startswith("TraceBack")][:_SHOWN_LINES]
