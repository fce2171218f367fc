"""Installing a package. `ascbuild install` calls this on any host, and a `.run` installer carries a copy."""

from __future__ import annotations

import ctypes
import errno
import fcntl
import hashlib
import os
import shlex
import shutil
import tempfile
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
            packages.unpack(Path(file), manifest, work / "unpacking", durable=True)
            environment = _environment(target, manifest)
            if environment:
                folders.write(str(work / "unpacking" / ENVIRONMENT_SCRIPT), _script(environment))
            (work / "unpacking").rename(work / "new")
            _carry_over(target, work / "new")
            _swap(work / "new", target, work / "old")
            kept = _clear(work, target)
    return {"path": str(target), "kind": manifest["kind"], "environment": environment, "removed": removed, "kept": kept}


def place(files: dict[str, str], prefix: str, vendor: str) -> dict[str, str]:
    """Copies the files of a verified npu package into a scratch folder. Returns the variables that lead CANN there."""
    target = Path(destination(prefix, vendor, "npu"))
    for path, source in files.items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, str(target / path))
    return _environment(target, {"kind": "npu", "files": files})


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

    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(target.parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # A file system without locks.
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            _clear(work, target)
            work.mkdir(exist_ok=True)
            try:
                yield work
            finally:
                _clear(work, target)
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
    """The kernels that installing would take away."""
    if not os.path.lexists(target) or (target.is_dir() and not any(target.iterdir())):
        return []
    old, lost = _installed(target), []
    if old:
        same_kind = old["kind"] == manifest["kind"]
        lost = _lost_kernels(packages.contents(old), packages.contents(manifest) if same_kind else set())
        lost = lost if same_kind else [f"the {old['kind']} build of {what}" for what in lost]
    if (lost or not old) and not force:
        listed = ", ".join(lost[:_SHOWN]) + (f" and {len(lost) - _SHOWN} more" if lost[_SHOWN:] else "")
        harm = f"remove {listed}" if old else "move aside everything in it, which this ascbuild did not install"
        raise Failure(
            f"installing replaces {target}, and would {harm}. "
            "Add --force to do so, or package under another --vendor to keep both.",
            REQUEST,
        )
    return lost


def _installed(folder: Path) -> dict[str, Any] | None:
    try:
        return packages.parse_manifest((folder / packages.MANIFEST).read_bytes())
    except (OSError, packages.Refusal, Failure):
        return None


def _carry_over(target: Path, new: Path) -> None:
    """Links what the user has added to an install into the next one, where that does not need the name."""
    old = _installed(target)
    if old:
        shipped = {packages.MANIFEST, ENVIRONMENT_SCRIPT, *old["files"], *old["links"]}
        for name in _files(target) - shipped:
            # What cannot be linked is left for `_clear` to keep.
            with suppress(OSError):
                (new / name).parent.mkdir(parents=True, exist_ok=True)
                os.link(target / name, new / name, follow_symlinks=False)


def _clear(work: Path, target: Path) -> str | None:
    """Removes our part of the work folder, however far an install got. Returns where anything else now is."""
    if os.path.lexists(work / "old") and not os.path.lexists(target):
        (work / "old").rename(target)
    folders.remove(str(work / "unpacking"))
    kept = None
    for folder in (work / "new", work / "old"):
        _remove_install(folder, target)
        if os.path.lexists(folder):
            kept = Path(tempfile.mkdtemp(prefix="kept-", dir=str(target.parent.parent)), target.name)
            folder.rename(kept)
    with suppress(OSError):
        work.rmdir()
    return str(kept) if kept else None


def _remove_install(folder: Path, target: Path) -> None:
    """Removes the files that are as they were installed, and those that the target has too."""
    if folder.is_symlink() or not folder.is_dir():
        return
    manifest = _installed(folder)
    # The manifest goes last, since it vouches for the rest.
    for name in sorted(_files(folder), key=lambda name: name == packages.MANIFEST):
        path, twin = folder / name, target / name
        is_carried = os.path.lexists(twin) and os.path.samestat(path.lstat(), twin.lstat())
        if is_carried or (manifest and _is_as_installed(path, name, manifest, target)):
            path.unlink()
    for below, _, _ in os.walk(folder, topdown=False):
        with suppress(OSError):
            Path(below).rmdir()


def _is_as_installed(path: Path, name: str, manifest: dict[str, Any], target: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return path.is_symlink() and os.readlink(path) == manifest["links"].get(name)
    if name in manifest["files"]:
        return bool(hashlib.sha256(path.read_bytes()).hexdigest() == manifest["files"][name]["sha256"])
    is_script = name == ENVIRONMENT_SCRIPT and path.read_bytes() == _script(_environment(target, manifest))
    return is_script or name == packages.MANIFEST


def _files(folder: Path) -> set[str]:
    """Links count as files, and are not followed."""
    paths = (Path(above, name) for above, below, files in os.walk(folder) for name in (*below, *files))
    return {str(path.relative_to(folder)) for path in paths if path.is_symlink() or not path.is_dir()}


def _script(environment: dict[str, str]) -> bytes:
    return os.fsencode(exports(environment) + "\n")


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
        # NFS cannot exchange. If the second rename never comes, `_clear` puts the old one back.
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
