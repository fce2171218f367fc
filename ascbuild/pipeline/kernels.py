"""Kernels that have no definition: what they are built from, and how an entry is found by its name."""

import os
import re
from dataclasses import dataclass, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path

from ascbuild.builder.programs.recipe import Recipe, Unit
from ascbuild.errors import OperatorError, RequestError
from ascbuild.files import digest, shown, write_file
from ascbuild.operators.bare_kernels import entry_globs
from ascbuild.operators.communication import communicates, out_of_scope
from ascbuild.operators.kernels import macros_after
from ascbuild.operators.model import Operator
from ascbuild.pipeline.framework_code import without_framework
from ascbuild.pipeline.program_builds import thread_options
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import Soc, families, find_soc
from ascbuild.source.facts import Entries, Entry

# Template arguments go into generated C++, so they hold only what types and numbers are written with.
_ENTRY = re.compile(
    r"(?:(?P<file>.+\.(?:cpp|cc|asc)):)?(?:::)?(?P<name>\w+(?:::\w+)*) *(?P<arguments><[\w :,<>*+.-]*>)?", re.ASCII
)


@dataclass(frozen=True, kw_only=True)
class KernelRecipe(Recipe):
    source: Path
    """The user's file. The one unit is that, or a copy of it with no framework's code."""


@dataclass(frozen=True)
class FoundEntry:
    entry: Entry
    recipe: KernelRecipe
    companions: tuple[Entry, ...]
    """It, and those that one program can launch as well."""


def kernel_recipe(workspace: Workspace, operator: Operator, soc: Soc | None) -> KernelRecipe:
    """For an operator that has a `bare_source`. Raises `UnsupportedError` if it communicates."""
    assert operator.bare_source
    return _buildable(workspace, _recipe(workspace, operator.name, operator.bare_source, soc))


def kernel_entries(workspace: Workspace, recipe: KernelRecipe) -> list[Entry]:
    """The `__global__` functions of a `kernel_recipe`. Raises `OperatorError` if its conditions leave none."""
    if entries := _read(workspace, recipe).defined:
        return entries
    source = shown(recipe.source, workspace.tree.root)
    raise OperatorError(
        f"{source} defines no __global__ function for {recipe.soc.name}; if it is for another chip, give --soc"
    )


def how_to_test(operator: Operator) -> str:
    return (
        f"{operator.name} has no definition, so `test` cannot make its arguments. Launch it from a Python test: "
        'ascbuild.Project(root).launch("ENTRY", blocks, *arguments)'
    )


def find_entry(workspace: Workspace, wanted: str, soc: Soc | None) -> FoundEntry:
    """`wanted` is a name, with any template arguments after it, and perhaps with its file and a colon before it."""
    parts = _ENTRY.fullmatch(wanted.strip()) if isinstance(wanted, str) else None
    if not parts:
        raise RequestError(f"{wanted!r} names no kernel; write it like 'scale', 'scale<half, 2>' or 'scale.cpp:scale'")
    recipe, entry = _only_holder(workspace, parts["file"], parts["name"], soc)
    recipe, arguments = _buildable(workspace, recipe), parts["arguments"] or ""
    if arguments and not entry.is_template:
        raise RequestError(f"{entry.where}: {entry.name} is not a template; leave out {arguments}")
    if not entry.is_template:
        defined = _read(workspace, recipe).defined
        names = [one.name for one in defined]
        return FoundEntry(entry, recipe, tuple(e for e in defined if not e.is_template and names.count(e.name) == 1))
    read = _read(workspace, recipe, entry.name + (arguments or "<>"))
    if not read.instance:
        fault = f"does not take {arguments}" if arguments else "needs its arguments"
        reason = f" ({read.refusal})" * bool(arguments and read.refusal)
        raise RequestError(
            f"{entry.where}: the template {entry.name} {fault}{reason}; name it like '{entry.name}<half>'"
        )
    return FoundEntry(read.instance, recipe, (read.instance,))


def _only_holder(workspace: Workspace, file: str | None, name: str, soc: Soc | None) -> tuple[KernelRecipe, Entry]:
    tree, seen = workspace.tree, list[str]()
    sources = {one: owner for one, owner in tree.bare_sources().items() if not file or _is_meant(one, Path(file))}
    last = name.rpartition("::")[2]
    likely = [one for one in sources if any(fnmatchcase(last, glob) for glob in entry_globs(one, tree.reader))]
    # A macro can hide a name from the text altogether, so the other files are read too before giving up.
    for some in (likely, [one for one in sources if one not in likely]):
        recipes = [_recipe(workspace, sources[one], one, soc) for one in some]
        entries = [(recipe, entry) for recipe in recipes for entry in _read(workspace, recipe).defined]
        seen += (entry.name for _, entry in entries)
        found = [pair for pair in entries if pair[1].name == name]
        found = found or [pair for pair in entries if pair[1].name.endswith(f"::{name}")]
        if len(found) == 1:
            return found[0]
        places = dict.fromkeys(f"'{shown(recipe.source, tree.root)}:{entry.name}'" for recipe, entry in found)
        if len(places) == 1:
            raise RequestError(f"{found[0][1].where}: {name} is overloaded; give each kernel a name of its own")
        if places:
            raise RequestError(f"'{name}' fits {len(found)} kernels; name one of {', '.join(places)}")
    if not file and tree.defines(name):
        raise RequestError(
            f"{name} is an operator with a definition, whose tiling makes its arguments; use Project.run"
        )
    if not sources:
        raise RequestError(f"{tree.root} has no {file or 'source'} with a __global__ function and no definition")
    raise RequestError(_unknown(name, seen, soc))


def _is_meant(source: Path, file: Path) -> bool:
    return source.parts[-len(file.parts) :] == file.parts


def _unknown(name: str, seen: list[str], soc: Soc | None) -> str:
    near = get_close_matches(name, dict.fromkeys(seen), n=4, cutoff=0.5)
    advice = f"the nearest: {', '.join(near)}" if near else f"there are: {', '.join(seen[:8]) or 'none'}"
    return f"no __global__ function is named '{name}'{f' for {soc.name}' if soc else ''}; {advice}"


def _recipe(workspace: Workspace, name: str, source: Path, soc: Soc | None) -> KernelRecipe:
    home = workspace.tree.folder_of(source).path
    settings = workspace.settings.for_operator(name, home)
    soc = soc or (find_soc(settings.soc) if settings.soc else workspace.device_soc) or _likeliest_soc(source)
    include_dirs = workspace.tree.bare_include_dirs(source, tuple(map(Path, settings.include_dirs)))
    defines = tuple(flag[2:] for flag in settings.flags if flag.startswith("-D"))
    options = tuple(flag for flag in settings.flags if not flag.startswith("-D"))
    unit = Unit(source, "asc", include_dirs, defines, (*thread_options(workspace, [source]), *options))
    return KernelRecipe(name, home, soc, (unit,), has_main=False, source=source)


def _likeliest_soc(source: Path) -> Soc:
    """The one that its folder is named for, as `ascend910b/`, `dav-2201/` and `arch35/` are, or else the newest."""
    folder = source.parent.name.lower()
    by_arch = (soc for soc in families() if folder in (f"dav-{soc.npu_arch}", *soc.arch_folders))
    return next((soc for soc in families() if soc.name == folder), None) or next(by_arch, families()[0])


def _buildable(workspace: Workspace, recipe: KernelRecipe) -> KernelRecipe:
    (unit,) = recipe.units
    if communicates(unit.source, unit.include_dirs, workspace.tree.reader):
        raise out_of_scope(recipe.name)
    if (text := without_framework(unit.source, unit.include_dirs, workspace.tree.reader)) is None:
        return recipe
    copy = workspace.build_dir / "kernels" / digest(str(unit.source))[:12] / unit.source.name
    name = os.fsencode(unit.source).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
    write_file(copy, b'#line 1 "%s"\n%s' % (name, text))
    return replace(recipe, units=(replace(unit, source=copy, include_dirs=(unit.source.parent, *unit.include_dirs)),))


def _read(workspace: Workspace, recipe: KernelRecipe, instance: str = "") -> Entries:
    (unit,) = recipe.units
    macros = macros_after([*(f"-D{define}" for define in unit.defines), *unit.options], recipe.soc.kernel_macros)
    return workspace.tree.reader.entries(recipe.source, unit.include_dirs, macros, instance)
