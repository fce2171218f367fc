"""The programs that a CMake project builds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ascbuild import reads
from ascbuild.builder.cmake.chips import chip_of, is_chip_option, presets_for
from ascbuild.builder.cmake.configuration import configure
from ascbuild.builder.cmake.failures import ConfigureError
from ascbuild.builder.cmake.installation import PACKAGE_DIR
from ascbuild.builder.cmake.targets import CMakeTarget, Source
from ascbuild.builder.cmake.variables import Variable, check_names
from ascbuild.builder.programs.recipe import Recipe, Unit
from ascbuild.errors import RequestError, UnsupportedError
from ascbuild.files import digest
from ascbuild.operators.programs import arch_variable
from ascbuild.socs import Soc

__all__ = ["ConfigureError", "Evaluation", "OtherSocError", "Variable", "evaluate"]

# How a project that makes bisheng its C++ compiler says that a source is Ascend C.
_ASC_OPTION = re.compile(r"(?:^| )(?:-x ?(?:asc|cce)|--asc-aicore-lang|--cce-aicore-lang)(?= |$)")
_OWN_ARCH = re.compile(rb"\bNPU_ARCH\b")
_PRUNING = PACKAGE_DIR / "evaluation/pruning.cmake"
_OLDER_RUN_MODE = re.compile(rb"\bRUN_MODE\b")


class OtherSocError(RequestError):
    """The project names its arch outright, and it is not the one that was asked for."""


@dataclass(frozen=True)
class Evaluation:
    recipes: tuple[Recipe, ...]
    """One for each executable, and for each library with Ascend C sources that no executable takes in."""
    variables: tuple[Variable, ...]
    idle: Mapping[str, str]
    """For each given variable that had no effect, a message that says why."""
    warnings: tuple[str, ...]
    folder: Path
    """The project's binary folder, where its README has the user run the program."""
    written: tuple[Path, ...]
    """The files that it put there, such as a copy of acl.json."""


def evaluate(
    project: Path, build_dir: Path, soc: Soc | None, variables: Mapping[str, str], only: Path | None = None
) -> Evaluation:
    """With no `soc`, the project's own arch counts. CMake starts only if something that it looked at has changed.

    With `only`, a source, the recipes are those that have it, and the project's other folders need not configure.
    """
    check_names(variables)
    project = project.resolve()
    if not reads.is_file(top_file := project / "CMakeLists.txt"):
        raise RequestError(f"{project} has no CMakeLists.txt")
    presets = presets_for(soc) if soc else {}
    # Its mode `cpu`, which some have as their default, is for the toolkit's debugger.
    if _OLDER_RUN_MODE.search(text := reads.read(top_file)) and (b"SOC_VERSION" in text or b"ASCEND" in text):
        presets["RUN_MODE"] = "npu"
    if soc and _OWN_ARCH.search(text) and b"dav-" in text:
        presets["NPU_ARCH"] = f"dav-{soc.npu_arch}"
    if soc and (variable := arch_variable(project, only.parent if only else project)):
        presets[variable] = str(soc.npu_arch)
    configured = configure(project, build_dir.resolve(), presets, variables)
    if configured.fault and only:
        pruning = {"CMAKE_PROJECT_TOP_LEVEL_INCLUDES": str(_PRUNING), "ASCBUILD_ONLY": str(only.parent)}
        configured = configure(project, build_dir.resolve(), presets | pruning, variables)
    if configured.fault:
        raise configured.fault.error()

    by_name = {target.name: target for target in configured.targets}
    parts = {name: _with_linked(target, by_name) for name, target in by_name.items()}
    linked = {name for target in configured.targets for name in target.linked}
    flavour = digest(repr(sorted(variables.items())))[:12] if variables else ""
    if only:
        real = only.resolve()
        by_name = {name: one for name, one in by_name.items() if any(source.real == real for source in one.sources)}
    recipes = [
        _recipe(parts[name], project, soc, flavour)
        for name, target in by_name.items()
        if target.is_executable
        or (name not in linked and any(_language(one) == "asc" for part in parts[name] for one in part.sources))
    ]
    wanted = [recipe for recipe in recipes if soc in (None, recipe.soc)]
    if soc and recipes and not wanted:
        other = recipes[0].soc
        raise OtherSocError(
            f"{top_file} builds for dav-{other.npu_arch}, not for {soc.name}; leave out --soc, or give {other.name}"
        )
    return Evaluation(
        tuple(wanted), configured.variables, configured.idle, configured.warnings, configured.folder, configured.written
    )


def _with_linked(target: CMakeTarget, by_name: Mapping[str, CMakeTarget]) -> list[CMakeTarget]:
    names = [target.name]
    for name in names:
        names += (linked for linked in by_name[name].linked if linked not in names)
    return [by_name[name] for name in names]


def _recipe(parts: Sequence[CMakeTarget], project: Path, soc: Soc | None, flavour: str) -> Recipe:
    sources = [source for part in parts for source in part.sources]
    chips = {chip_of(source.options, soc) for source in sources if _language(source) == "asc"} or {chip_of((), soc)}
    if len({chip.npu_arch for chip in chips}) > 1:
        archs = " and ".join(sorted({f"dav-{chip.npu_arch}" for chip in chips}))
        raise UnsupportedError(f"ascbuild does not implement a program for two archs, and {parts[0].name} has {archs}")
    return Recipe(
        name=parts[0].name,
        home=project,
        soc=min(chips, key=lambda chip: chip.chip),
        units=tuple(dict.fromkeys(_unit(source, part) for part in parts for source in part.sources)),
        libraries=tuple(dict.fromkeys(_located(name, part) for part in parts for name in part.libraries)),
        flavour=flavour,
        has_main=parts[0].is_executable,
    )


def _unit(source: Source, target: CMakeTarget) -> Unit:
    if source.is_generated and not source.path.exists():
        raise UnsupportedError(
            f"ascbuild does not implement a project's custom commands, and one makes {source.path.name} for "
            f"{target.name}. Build the project with cmake and make: `ascbuild doctor` says how."
        )
    options = [option for option in source.options if not is_chip_option(option)]
    while "-x" in options:
        del options[options.index("-x") : options.index("-x") + 2]
    return Unit(
        source=source.path,
        language=_language(source),
        include_dirs=source.include_dirs,
        defines=source.defines,
        options=tuple(option for option in options if not _ASC_OPTION.fullmatch(option)),
        stubs=target.name if source.has_stubs else "",
    )


def _language(source: Source) -> Literal["asc", "c++", "c"]:
    if source.language == "ASC" or source.path.suffix == ".asc" or _ASC_OPTION.search(" ".join(source.options)):
        return "asc"
    if source.language not in ("C", "CXX"):
        raise UnsupportedError(f"ascbuild does not implement the language {source.language}, of {source.path}")
    return "c" if source.language == "C" else "c++"


def _located(library: str, target: CMakeTarget) -> str:
    """A recipe has no folders to search, so a library in one of the project's goes by its path."""
    files = (folder / f"lib{library}{suffix}" for folder in target.library_dirs for suffix in (".so", ".a"))
    return str(next(filter(reads.is_file, files), library))
