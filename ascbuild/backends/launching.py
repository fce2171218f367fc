"""The rules of a launch that hold for every backend that runs a compiled kernel."""

import signal
from collections.abc import Collection, Iterable

from ascbuild.backends.findings import Finding
from ascbuild.errors import OperatorError, ShapeRejectedError
from ascbuild.operators.model import Target
from ascbuild.packaging.omissions import generates_api

_MAX_BLOCKS = 65535
_LISTED_KEYS = 16
SHOWN_LINES = 10


def has_generated_call(target: Target) -> bool:
    """Whether CANN generates the function that launches the operator. docs/npu.md says what depends on it."""
    return (target.aclnn_type == "aclnn_inner" and not target.bypasses_inner_call) or generates_api(target)


def check_tiling_size(target: Target, size: int, room: int) -> None:
    """`room` is the binary's `opParaSize`: its largest registered struct and 8 bytes. aclnn rounds it up to words."""
    if size > -(-room // 8) * 8 and has_generated_call(target):
        raise OperatorError(
            f"the tiling of {target.operator.name} writes {size} bytes, but a generated aclnn call has room only for "
            f"the largest registered struct ({room - 8} bytes) and 8 more; register a struct that holds it all"
        )


def last_lines(printed: str) -> list[str]:
    """They are the nearest to a failure."""
    return printed.splitlines()[-SHOWN_LINES:]


def indented(lines: Iterable[str]) -> str:
    """Details that follow a message."""
    return "".join(f"\n  {line}" for line in lines)


def ending(status: int | None, timeout: float) -> str:
    """What host code did to end its process with `status`: negative for a signal, None for a timeout."""
    if status is None or status == -signal.SIGALRM:
        return f"did not return within {timeout:g} s"
    if status < 0:
        name = next((known.name for known in signal.Signals if known == -status), f"signal {-status}")
        return f"crashed with {name} ({signal.strsignal(-status)})"
    return f"ended the program with exit status {status}"


def rejected(stage: str, details: str) -> ShapeRejectedError:
    return ShapeRejectedError(f"{stage} rejected these inputs{':' + details if details else ' and logged no reason'}")


def check_blocks(target: Target, blocks: int) -> None:
    if blocks == 0:
        name = target.operator.name
        raise OperatorError(f"the tiling of {name} asked for 0 cores; it must call SetBlockDim with at least 1")
    if blocks > _MAX_BLOCKS:
        raise OperatorError(f"tiling asks for {blocks} blocks, and a launch takes at most {_MAX_BLOCKS}")


def missing_key(key: int, built: Collection[int]) -> Finding:
    listed = ", ".join(map(str, list(built)[:_LISTED_KEYS])) + ", ..." * (len(built) > _LISTED_KEYS)
    return Finding("tiling-key-missing", f"tiling chose key {key}, but the kernel was built for {listed or 'none'}")
