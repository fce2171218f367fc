"""What a program is built from, whichever toolchain builds it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ascbuild.builder.plan import Job
from ascbuild.socs import Soc


@dataclass(frozen=True)
class Unit:
    """One source, and how its project compiles it."""

    source: Path
    language: Literal["asc", "c++", "c"]
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[str, ...] = ()
    """Each `NAME` or `NAME=VALUE`."""
    options: tuple[str, ...] = ()
    """As bisheng, or for host code g++, is given them, without `--npu-arch`."""
    stubs: str = ""
    """The `ascendc_library` that it is in, whose kernels each get an `aclrtlaunch_NAME.h`."""


@dataclass(frozen=True)
class Recipe:
    """An executable. The sources of the project's own libraries are among its units."""

    name: str
    home: Path
    """The project's folder, or that of a lone file."""
    soc: Soc
    units: tuple[Unit, ...]
    libraries: tuple[str, ...] = ()
    """What it links from outside the project, as names for `-l` or as paths. The toolkit's are among them."""
    flavour: str = ""
    """Tells apart the builds of one project under different CMake variables, and can be a folder's name."""
    has_main: bool = True
    """If not, it is only kernels, which are compiled and not linked into anything that runs."""
    beside: tuple[Path, ...] = ()
    """The files that its project puts beside the executable, where the program may look for them."""
    calls_aclnn: bool = False
    operators: tuple[Job, ...] = field(default=(), hash=False)
    """Those of the tree that it calls through aclnn."""
    generated: tuple[tuple[str, str | bytes], ...] = ()
    """Files for those calls, by name: headers that every unit can include, and a `.cpp` or a `.so` to link."""
