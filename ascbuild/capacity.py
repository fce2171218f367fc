"""This machine's CPUs and memory, of which a process in a container may use only a part."""

import math
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile
from pathlib import Path

from ascbuild.files import digest

_MEMORY_PER_JOB = 512 << 20
_CPU_FACTS = ("vendor_id", "cpu family", "model", "flags", "Features", "CPU implementer", "CPU part")


@cache
def this_cpu() -> str:
    with Path("/proc/cpuinfo").open(errors="replace") as lines:
        return cpu_identity(lines)


def cpu_identity(cpuinfo: Iterable[str]) -> str:
    """A digest of the first CPU's model and instruction sets, from lines that keep their endings."""
    return digest("".join(line for line in takewhile(str.strip, cpuinfo) if line.startswith(_CPU_FACTS)))


def is_tuned(argv: Iterable[str]) -> bool:
    """With an option like `-march=native`, the same command makes other code on another CPU."""
    return any("=native" in word for word in argv)


def default_jobs(system: Path = Path("/")) -> int:
    """As many as there are CPUs for us, and memory for a compiler each. `system` holds `proc` and `sys`."""
    limits = [len(os.sched_getaffinity(0))]
    if available := re.search(r"^MemAvailable: *(\d+) kB", _text(system / "proc/meminfo"), re.MULTILINE):
        limits.append(int(available[1]) * 1024 // _MEMORY_PER_JOB)
    for group in _control_groups(system):
        quota = _numbers(group, "cpu.max") or _numbers(group, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(quota) == 2:
            limits.append(math.ceil(quota[0] / quota[1]))
        # The group's usage is not subtracted: most of it is file cache, which gives way.
        limits += [size // _MEMORY_PER_JOB for size in _numbers(group, "memory.max", "memory.limit_in_bytes")]
    return max(min(limits), 1)


def _control_groups(system: Path) -> Iterator[Path]:
    """Ours in each hierarchy, and those above them, whose limits bind too. A container sees only the last."""
    for line in _text(system / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        group = Path(name.lstrip("/"))
        yield from (system / "sys/fs/cgroup" / controllers / part for part in (group, *group.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    """No limit is written `max` or `-1`."""
    return [int(word) for name in names for word in _text(group / name).split() if word.isdecimal()]


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="replace")
    except OSError:
        return ""
