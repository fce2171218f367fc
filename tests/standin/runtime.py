"""The stand-in's device side: the libraries of the runtime and of aclnn, and the platform package."""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import msgspec
from filelock import FileLock

from ascbuild.dtypes import DTYPES, FORMAT_IDS
from ascbuild.files import digest
from ascbuild.platform_figures import platform_sections
from ascbuild.resources import CPU_INCLUDE, CPU_TOOLCHAIN, TOOLCHAINS
from ascbuild.socs import find_soc

SOURCES = Path(__file__).with_name("runtime_sources")
CACHE = Path(__file__).resolve().parents[2] / ".pytest_cache" / "standin"
FLAGS = ["-std=c++17", "-w", "-fPIC", "-shared", "-fsigned-char", f"-I{CPU_INCLUDE}", f"-I{CPU_TOOLCHAIN}"]
OLD_ABI = "-D_GLIBCXX_USE_CXX11_ABI=0"


def add_runtime(root):
    """A root with the package `tbe` is an 8.x one, and its libascendcl.so lacks the calls that 8.1 lacks."""
    root = Path(root)
    packages, libraries = root / "python/site-packages", root / "lib64"
    is_old = (packages / "tbe").is_dir()
    libraries.mkdir(parents=True, exist_ok=True)
    for name, built in _libraries(is_old).items():
        (libraries / name).unlink(missing_ok=True)
        shutil.copy(built, libraries / name)
    rows = [
        f"{s.chip} {s.npu_arch} {s.cube_cores} {s.vector_cores} {s.count(s.vector_kind)}"
        + "".join(f" {s.memories.get(name, 0)}" for name in ("UB", "L1", "L0A", "L0B", "L0C", "bias", "fixpipe"))
        + "\n"
        for s in _chips()
    ]
    (libraries / "standin_chips.txt").write_text("".join(rows))
    platform = packages / ("tbe" if is_old else "asc_op_compile_base") / "common/platform"
    platform.mkdir(parents=True, exist_ok=True)
    for package in (platform, platform.parent, platform.parent.parent):
        (package / "__init__.py").touch()
    shutil.copy(SOURCES / "platform_info.py", platform)
    numbers = {"dtype" + name.replace("float64", "double"): dtype.ge_id for name, dtype in DTYPES.items()}
    numbers |= {"format" + name: number for name, number in FORMAT_IDS.items()}
    chips = {soc.chip: platform_sections(soc) for soc in _chips() if not (is_old and soc.name == "ascend950")}
    facts = json.dumps({"chips": chips, "numbers": numbers, "families": {soc.chip: soc.name for soc in _chips()}})
    (platform / "facts.json").write_text(facts)
    (libraries / "standin_facts.json").write_text(facts)


def _chips():
    table = msgspec.toml.decode((TOOLCHAINS / "socs.toml").read_bytes())
    return [find_soc(chip) for family in table.values() for cores in family["cores"] for chip in cores["chips"]]


@cache
def _libraries(is_old):
    host_runtime = [file for file in sorted((CPU_TOOLCHAIN / "runtime/host").glob("*.cpp")) if file.name != "main.cpp"]
    # One translation unit reads the standard headers once.
    together = [word for file in host_runtime for word in ("-include", file)]
    runtime = _library("libruntime.so", "runtime.cpp", "-O1", "-ldl")
    release = ["-DSTANDIN_CANN_8"] if is_old else []
    register = _library("libregister.so", "register.cpp", OLD_ABI, *together, "-ldl")
    nnopbase = _library("libnnopbase.so", "nnopbase.cpp", OLD_ABI, runtime, register, "-ldl")
    return {
        "libruntime.so": runtime,
        "libascendcl.so": _library("libascendcl.so", "ascendcl.cpp", *release, runtime),
        "libregister.so": register,
        "libnnopbase.so": nnopbase,
        "libopapi.so": _library("libopapi.so", "opapi.cpp", nnopbase),
    }


def _library(name, source, *arguments):
    """Built again only when a file that it read has changed."""
    command = ["g++", *FLAGS, f"-Wl,-soname,{name}", "-Wl,-rpath,$ORIGIN", str(SOURCES / source), *map(str, arguments)]
    folder = CACHE / digest(repr(command))[:16]
    folder.mkdir(parents=True, exist_ok=True)
    library, depfile, stamp = folder / name, folder / "read.d", folder / "stamp"

    def read():
        words = depfile.read_text().replace("\\\n", " ").replace("\\ ", "\0").split()[1:]
        files = [Path(word.replace("\0", " ")) for word in words]
        return digest(repr([file.exists() and file.read_bytes() for file in files]))

    with FileLock(folder / "lock"):
        if not stamp.exists() or stamp.read_text() != read():
            stamp.unlink(missing_ok=True)
            subprocess.run([*command, "-MMD", "-MT", "x", "-MF", depfile, "-o", folder / "new"], check=True)
            (folder / "new").replace(library)
            stamp.write_text(read())
    return library
