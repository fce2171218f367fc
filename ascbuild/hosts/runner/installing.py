"""Installing a package. `ascbuild install` calls this on any host, and a `.run` installer carries a copy."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from . import folders, packages
from .calls import REQUEST, Failure

ENVIRONMENT_SCRIPT = "bin/set_env.bash"
API_FOLDER = "op_api/lib"
# C libraries before glibc 2.28 have no function for this system call.
_RENAMEAT2 = {"x86_64": 316, "aarch64": 276}
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_SHOWN = 8


def install(file: str, name: str, prefix: str | None, force: bool) -> dict[str, Any]:
    """`name` is what messages call the file."""
    with packages.refusing(name):
        manifest = packages.read_manifest(Path(file))
        target = Path(destination(prefix, manifest["vendor"], manifest["kind"]))
        if manifest.get("cpu") != os.uname().machine:
            raise Failure(
                f"{name} holds code for {manifest.get('cpu')}, and this machine is {os.uname().machine}; "
                "make the package on a machine of the same kind"
            )
        with _work_folder(target) as work:
            removed = _losses(target, manifest, force)
            packages.unpack(Path(file), manifest, work / "new", durable=True)
            environment = _environment(target, manifest)
            if environment:
                folders.write(str(work / "new" / ENVIRONMENT_SCRIPT), os.fsencode(exports(environment) + "\n"))
            _swap(work / "new", target, work / "old")
    return {"path": str(target), "kind": manifest["kind"], "environment": environment, "removed": removed}


def default_prefix() -> Path:
    return Path(os.path.expanduser(os.environ.get("XDG_DATA_HOME") or "~/.local/share"), "ascbuild")  # noqa: PTH111


def exports(environment: dict[str, str]) -> str:
    """Shell lines that put each folder first in its variable, leaving no empty entry."""
    return "\n".join(
        f'export {name}={shlex.quote(folder)}"${{{name}:+:${name}}}"' for name, folder in environment.items()
    )


def destination(prefix: str | None, vendor: str, kind: str) -> str:
    # Unlike Path.expanduser, this leaves an unknown ~user as it is.
    vendors = Path(os.path.realpath(os.path.expanduser(prefix or default_prefix()))) / "vendors"  # noqa: PTH111
    for folder in (vendors, *vendors.parents):
        if os.path.lexists(folder) and not folder.is_dir():
            raise Failure(f"{folder} is not a folder; choose another prefix", REQUEST)
    target = str(vendors.resolve() / vendor)
    faults = {
        "'.o'": ".o" in target,
        "a colon or a semicolon": ":" in target or ";" in target,
        "white space": any(map(str.isspace, target)),
    }
    for what, found in faults.items():
        if found and kind == "npu":
            raise Failure(
                f"CANN cannot load operators from {target}, because the path contains {what}; choose another prefix",
                REQUEST,
            )
    return target


@contextmanager
def _work_folder(target: Path) -> Iterator[Path]:
    """Beside the target, so that a rename reaches it. One install at a time uses a prefix."""
    work = target.with_name(f".installing-{target.name}")

    def tidy() -> None:
        if os.path.lexists(work / "old") and not os.path.lexists(target):
            (work / "old").rename(target)
        folders.remove(str(work))

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # A file system without locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            tidy()
            work.mkdir()
            try:
                yield work
            finally:
                tidy()
        finally:
            os.close(descriptor)
    except PermissionError:
        raise Failure(f"this user may not write to {target.parent}; choose another prefix") from None
    except OSError as error:
        raise Failure(
            f"cannot install in {target.parent}: {error.strerror}. What was installed there is unchanged; "
            "free some space, or choose another prefix."
        ) from None


def _losses(target: Path, manifest: dict[str, Any], force: bool) -> list[str]:
    """What installing would take away."""
    if not os.path.lexists(target) or (target.is_dir() and not any(target.iterdir())):
        return []
    try:
        old = packages.parse_manifest((target / packages.MANIFEST).read_bytes())
    except (OSError, packages.Refusal, Failure):
        lost = ["everything in it, which this ascbuild did not install"]
    else:
        kept = packages.contents(manifest) if old["kind"] == manifest["kind"] else set()
        lost = _lost_kernels(packages.contents(old), kept)
        if old["kind"] != manifest["kind"]:
            lost = [f"the {old['kind']} build of {what}" for what in lost]
        known = {packages.MANIFEST, ENVIRONMENT_SCRIPT, *old["files"], *old["links"]}
        present = (str(path.relative_to(target)) for path in target.rglob("*") if not path.is_dir())
        lost += [f"the added file {path}" for path in sorted(set(present) - known)]
    if lost and not force:
        listed = ", ".join(lost[:_SHOWN]) + (f" and {len(lost) - _SHOWN} more" if lost[_SHOWN:] else "")
        raise Failure(
            f"installing replaces {target}, and would remove {listed}. "
            "Add --force to do so, or package under another --vendor to keep both.",
            REQUEST,
        )
    return lost


def _lost_kernels(old: set[tuple[str, str, str]], new: set[tuple[str, str, str]]) -> list[str]:
    """Each loss by its shortest name: an operator, one of its SoCs, or one variant."""
    remaining = {kernel[:length] for kernel in new for length in (1, 2, 3)}
    shortest = (next(kernel[:n] for n in (1, 2, 3) if kernel[:n] not in remaining) for kernel in old - new)
    return sorted({" ".join(map(str, names)) for names in shortest})


def _environment(target: Path, manifest: dict[str, Any]) -> dict[str, str]:
    if manifest["kind"] != "npu":
        return {}
    environment = {"ASCEND_CUSTOM_OPP_PATH": str(target)}
    if any(path.startswith(f"{API_FOLDER}/") for path in manifest["files"]):
        environment["LD_LIBRARY_PATH"] = str(target / API_FOLDER)
    return environment


def _swap(new: Path, target: Path, aside: Path) -> None:
    if os.path.lexists(target):
        if _exchange(new, target):
            return
        # NFS cannot exchange. If the second rename never comes, `_work_folder` puts the old one back.
        target.rename(aside)
    new.rename(target)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two paths in one step. False where the system cannot."""
    number = _RENAMEAT2.get(os.uname().machine)
    if number is None:
        return False
    here, word = ctypes.c_long(_AT_FDCWD), ctypes.c_long
    call = ctypes.CDLL(None, use_errno=True).syscall
    if call(word(number), here, os.fsencode(first), here, os.fsencode(second), word(_RENAME_EXCHANGE)) == 0:
        return True
    code = ctypes.get_errno()
    if code in (errno.EINVAL, errno.ENOSYS, errno.EOPNOTSUPP, errno.EPERM):
        return False
    raise OSError(code, os.strerror(code), str(second))
