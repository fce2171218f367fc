"""Finds a CANN install on this host and loads its environment. Nothing of it is run but its script and one import."""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

from . import processes
from .calls import Failure

UNKNOWN_VERSION = "unknown"
_CPU_DIR = f"{platform.machine()}-linux"
_PREFIXES = ("/usr/local/Ascend", "~/Ascend")
_ROOTS = ("cann", "ascend-toolkit/latest", "latest")
_TOOL_DIRS = ("{cpu}/ccec_compiler/bin", "compiler/ccec_compiler/bin", "tools/ccec_compiler/bin", "{cpu}/bin", "bin")
_TOOLKIT_TOOLS = {
    "bisheng": ("bisheng", "ccec"),
    "ld.lld": ("ld.lld",),
    "llvm-objdump": ("llvm-objdump",),
    "llvm-objcopy": ("llvm-objcopy",),
    "opc": ("asc_opc", "opc"),
}
_VERSION_FILES = ("{cpu}/ascend_toolkit_install.info", "share/info/asc-devkit/version.info")
_CHIP_FILES = "data/platform_config/*.ini"
_DRIVER_DIRS = ("driver/lib64", "driver/lib64/common", "driver/lib64/driver")
# What decides a build's result besides the tools themselves.
_FINGERPRINTED_DIRS = (
    "include", "pkg_inc", "{cpu}/include", "{cpu}/pkg_inc", "{cpu}/asc", "{cpu}/tikcpp", "{cpu}/ascendc", "lib64",
    "{cpu}/data/platform_config", "python/site-packages/asc_op_compile_base", "python/site-packages/asc_opc_tool",
    "python/site-packages/opc_tool", "python/site-packages/tbe/tikcpp",
    "opp/built-in/op_impl/ai_core/tbe/impl/ascendc/common",
    "opp/built-in/op_impl/ai_core/tbe/impl/ops_math/ascendc/common",
)  # fmt: skip
_FINGERPRINTED_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "HI_PYTHON")
_SHELL_VARIABLES = ("_", "SHLVL", "PWD", "OLDPWD")
_SCRIPT_SECONDS = 60
PLATFORM_MODULES = [f"{package}.common.platform.platform_info" for package in ("asc_op_compile_base", "tbe")]
_REMEDY = "Install the CANN toolkit, or set ASCEND_HOME_PATH to the folder that holds its lib64 and opp."


def find(home: str | None = None, probes: list[str] | None = None, python: str | None = None) -> dict[str, Any]:
    """The fields of `builder.cann.toolkit.Toolkit`. `probes` are paths below the root to test for."""
    root = _root(home)
    tools = _toolkit_tools(root)
    environment = _environment(root, tools)
    python, python_problem = _python(root, environment, [python, os.environ.get("HI_PYTHON")])
    others = {name: shutil.which(name, path=environment["PATH"]) for name in ("g++", "ar", "make")}
    tools.update((name, path) for name, path in {**others, "python": python}.items() if path)
    versions = (_setting(_below(root, name), "version") for name in _VERSION_FILES)
    version = next(filter(None, versions), UNKNOWN_VERSION)
    descriptions = [file for name in (_CPU_DIR, "compiler", "runtime") for file in (root / name).glob(_CHIP_FILES)]
    libraries = (re.fullmatch(r"lib(.+)\.(?:so|a)", file.name) for file in (root / "lib64").glob("lib*"))
    return {
        "root": str(root),
        "version": version,
        "compiler_version": _setting(root / "compiler/version.info", "version") or version,
        "cpu": platform.machine(),
        "environment": environment,
        "tools": tools,
        "chips": sorted({file.stem for file in descriptions}),
        "libraries": sorted({found[1] for found in libraries if found}),
        "present": [name for name in probes or [] if _below(root, name).exists()],
        "fingerprint": _fingerprint(root, version, tools),
        "python_problem": python_problem,
    }


def is_installed() -> bool:
    try:
        return bool(_root(None))
    except Failure:
        return False


def _below(root: Path, name: str) -> Path:
    return root / name.format(cpu=_CPU_DIR)


def _root(home: str | None) -> Path:
    """A named toolkit is never replaced by another one."""
    named = home or os.environ.get("ASCEND_HOME_PATH")
    if named:
        base = Path(named).expanduser().absolute()
        places = [base, *(base / name for name in _ROOTS)]
    else:
        programs = filter(None, map(shutil.which, ("asc_opc", "opc", "bisheng")))
        places = [folder for program in programs for folder in list(Path(program).absolute().parents)[1:4]]
        places += [Path(prefix, name).expanduser() for prefix in _PREFIXES for name in _ROOTS]
    for place in places:
        # The folder for one CPU has the same lib64 and tools as the root above it.
        if place.name not in (_CPU_DIR, "compiler", "tools") and _is_toolkit(place):
            return place
    where = " under ASCEND_HOME_PATH" if named else ""
    raise Failure(f"no CANN toolkit found{where}. Looked in: {', '.join(map(str, places))}. {_REMEDY}")


def _is_toolkit(root: Path) -> bool:
    try:
        has_compiler = (root / "opp").is_dir() and "bisheng" in _toolkit_tools(root)
        return has_compiler or (root / "lib64/libascendcl.so").exists()
    except PermissionError:
        raise Failure(f"this user may not read {root}; ask its owner for access, usually through HwHiAiUser") from None


def _toolkit_tools(root: Path) -> dict[str, str]:
    folders = os.pathsep.join(str(_below(root, name)) for name in _TOOL_DIRS)
    found = {
        tool: next(filter(None, (shutil.which(name, path=folders) for name in names)), None)
        for tool, names in _TOOLKIT_TOOLS.items()
    }
    found["op_build"] = shutil.which("op_build", path=str(root / "tools/opbuild"))
    return {tool: path for tool, path in found.items() if path}


def _environment(root: Path, tools: dict[str, str]) -> dict[str, str]:
    """What to lay over the host's own variables: the script's changes, and then what must hold without it."""
    scripts = [script for script in (root / "set_env.sh", root.parent / "set_env.sh") if script.is_file()]
    loaded = _source(scripts[0]) if scripts else {}
    # An 8.x script always selects `latest`, which may be another release than the one that was named.
    if os.path.realpath(loaded.get("ASCEND_HOME_PATH", "")) != os.path.realpath(str(root)):
        loaded = {}
    environment = {
        name: value for name, value in loaded.items() if os.environ.get(name) != value and name not in _SHELL_VARIABLES
    }
    environment.update(ASCEND_HOME_PATH=str(root), ASCEND_TOOLKIT_HOME=str(root), ASCEND_OPP_PATH=str(root / "opp"))
    driver = Path(_setting(Path("/etc/ascend_install.info"), "Driver_Install_Path_Param") or _PREFIXES[0])
    # The vendor's driver takes bisheng and ld.lld from PATH, where a system LLVM may come first.
    first = {
        "PATH": [str(Path(path).parent) for tool, path in tools.items() if tool != "op_build"],
        "LD_LIBRARY_PATH": [str(root / "lib64"), *(str(driver / name) for name in _DRIVER_DIRS)],
        "PYTHONPATH": [str(root / "python/site-packages")],
    }
    for name, folders in first.items():
        rest = loaded.get(name, os.environ.get(name, os.defpath if name == "PATH" else "")).split(os.pathsep)
        environment[name] = os.pathsep.join(dict.fromkeys(filter(None, folders + rest)))
    return environment


def _python(root: Path, environment: dict[str, str], settings: list[str | None]) -> tuple[str | None, str]:
    """The first interpreter that can import the toolkit's package; else the first of all, and what stops each.

    The first on PATH is often ascbuild's own, whose NumPy 2 CANN 8 cannot use. One that was named is never replaced.
    """
    folders = environment["PATH"].split(os.pathsep)
    # The toolkit's scripts split the interpreter's path at spaces.
    usual = [
        str(file)
        for folder in folders
        for file in sorted(Path(folder).glob("python3*"))
        if re.fullmatch(r"\S*/python3(\.\d+)?", str(file))
    ]
    named = list(filter(None, settings))
    found = filter(None, (shutil.which(name, path=environment["PATH"]) for name in named or usual))
    # Links in one folder lead to one environment. A link in another may be a virtual environment.
    unique: dict[object, str] = {}
    for path in found:
        unique.setdefault((Path(path).parent.resolve(), Path(path).resolve()), path)
    module = next(
        (one for one in PLATFORM_MODULES if (root / "python/site-packages" / one.split(".")[0]).exists()), "os"
    )
    probe = f"import sys; assert sys.version_info >= (3, 7), 'older than Python 3.7'; import {module}"
    problems = []
    for path in unique.values():
        with tempfile.TemporaryDirectory(prefix="ascbuild-") as scratch:
            ran = processes.run([path, "-B", "-c", probe], {**os.environ, **environment}, scratch, _SCRIPT_SECONDS)
        if ran.status == 0:
            return path, ""
        problems.append(f"{path}: {(ran.stderr.strip().splitlines() or ['it crashed or hung'])[-1]}")
    return next(iter(unique.values()), None), "; ".join(problems) or f"{' or '.join(named) or 'python3'} is not there"


def _source(script: Path) -> dict[str, str]:
    """In plain bash: the scripts expand unset variables, and some of their commands fail harmlessly."""
    inherited = {name: value for name, value in os.environ.items() if name not in ("SHELLOPTS", "BASH_ENV")}
    command = ["bash", "-c", 'source "$0" >&2; set +e; exec env -0', str(script)]
    done = processes.run(command, inherited, timeout=_SCRIPT_SECONDS, decode=os.fsdecode)
    if done.timed_out:
        raise Failure(f"{script} did not finish within {_SCRIPT_SECONDS} s; source it in bash to see why")
    if not done.stdout:
        raise Failure(f"{script} ended the shell that sourced it; repair the CANN install. {done.stderr}".strip())
    pairs = (entry.partition("=") for entry in done.stdout.split("\0") if entry)
    return {name: value for name, _, value in pairs}


def _setting(file: Path, key: str) -> str:
    try:
        found = re.search(rf"^{key}=(.+)$", file.read_text("utf-8", "replace"), re.IGNORECASE | re.MULTILINE)
    except OSError:
        return ""
    return found[1].strip() if found else ""


def _fingerprint(root: Path, version: str, tools: dict[str, str]) -> str:
    """By size and time, because a toolkit weighs gigabytes. A patch to any header or tool changes it."""
    facts: list[object] = [str(root), version, [os.environ.get(name) for name in _FINGERPRINTED_VARIABLES]]
    files = [path for tool, path in tools.items() if tool not in ("ar", "make", "python")]
    seen = set()
    for name in _FINGERPRINTED_DIRS:
        for folder, folders, names in os.walk(str(_below(root, name)), followlinks=True):
            real = os.path.realpath(folder)
            folders[:] = [] if real in seen else sorted(set(folders) - {"__pycache__"})
            files += [] if real in seen else [folder + "/" + name for name in sorted(names)]
            seen.add(real)
    for file in files:
        try:
            status = os.stat(file)  # noqa: PTH116  (building a Path costs more than the call)
        except OSError:
            continue
        facts.append((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return hashlib.sha256(ascii(facts).encode()).hexdigest()
