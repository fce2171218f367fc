"""Starting a child that can open no socket, and write only in one folder. That also holds for all that it starts.

Linux applies seccomp and Landlock to one thread and its children, with no privileges. So a thread that is used for
nothing else confines itself and starts the child.
"""

import ctypes
import errno
import os
import platform
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

_libc = ctypes.CDLL(None, use_errno=True)

_PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS, _SECCOMP_MODE_FILTER = 22, 38, 2
_SOCKET_CALLS = {"x86_64": (0xC000003E, 41), "aarch64": (0xC00000B7, 198)}
"""For each machine, its AUDIT_ARCH and the number of `socket`."""
_IO_URING_SETUP = 425
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _REMOVE_AND_MAKE = 1 << 1, 0x1FF0
_RIGHTS_BY_VERSION = {2: 1 << 13, 3: 1 << 14}
"""Later versions of Landlock also govern moving between folders, and truncating."""


def confines_writes() -> bool:
    """Linux has Landlock from 5.13 on."""
    return _landlock_version() > 0


def confined(folder: Path, start: Callable[[], T]) -> T:
    """What `start` returns. Writes are left free unless `confines_writes`."""

    def work() -> T:
        _checked(_libc.prctl(_PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0))))
        _forbid_sockets()
        if confines_writes():
            _forbid_writes_outside(folder)
        return start()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, work).result()


def _forbid_sockets() -> None:
    if platform.machine() not in _SOCKET_CALLS:
        raise OSError(errno.ENOSYS, f"the system calls of {platform.machine()} are not known")
    machine, socket = _SOCKET_CALLS[platform.machine()]
    load, if_equal, give = 0x20, 0x15, 0x06
    program = (
        (load, 0, 0, 4),
        (if_equal, 0, 4, machine),
        (load, 0, 0, 0),
        (if_equal, 2, 0, socket),
        (if_equal, 1, 0, _IO_URING_SETUP),
        (give, 0, 0, 0x7FFF0000),
        (give, 0, 0, 0x00050000 | errno.EACCES),
    )
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *instruction) for instruction in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    _checked(_libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), header))


def _forbid_writes_outside(folder: Path) -> None:
    later = (right for version, right in _RIGHTS_BY_VERSION.items() if version <= _landlock_version())
    rights = _WRITE_FILE | _REMOVE_AND_MAKE | sum(later)
    ruleset = _checked(_call(_CREATE_RULESET, struct.pack("Q", rights), 8, 0))
    try:
        for path, allowed in ((folder, rights), (os.devnull, _WRITE_FILE)):
            opened = os.open(path, os.O_PATH)
            try:
                _checked(_call(_ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, opened), 0))
            finally:
                os.close(opened)
        _checked(_call(_RESTRICT_SELF, ruleset, 0))
    finally:
        os.close(ruleset)


def _landlock_version() -> int:
    return _call(_CREATE_RULESET, 0, 0, 1)


def _call(*arguments: int | bytes) -> int:
    return int(_libc.syscall(*(ctypes.c_long(one) if isinstance(one, int) else one for one in arguments)))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
