"""Completing an operator's target from the CMake targets that compile its sources."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ascbuild import reads
from ascbuild.builder.cmake.configuration import Configuration
from ascbuild.builder.cmake.targets import CMakeTarget, Source, split_options
from ascbuild.builder.cmake.trace import Call
from ascbuild.errors import OperatorError
from ascbuild.operators import variants
from ascbuild.operators.cmake import CMake, by_keyword
from ascbuild.operators.definition import Definition
from ascbuild.operators.enumerators import HOST_MACROS
from ascbuild.operators.kernels import macros_after
from ascbuild.operators.model import Target
from ascbuild.reads import Seen
from ascbuild.source import Reader
from ascbuild.source.symbols import Symbols, symbols_of

# These say how a library is linked, which role it has or which compiler reads it. Each driver decides that itself.
_BUILD_MACRO = re.compile(
    r"_GLIBCXX_USE_CXX11_ABI|_FORTIFY_SOURCE|OP_\w+_LIB|\w+_EXPORTS|google|ASCENDC_CPU_DEBUG|__(?:CCE|NPU|DAV)_\w+"
)


def with_additions(target: Target, configured: Configuration, reader: Reader) -> Target | None:
    """None if the project does not build the operator."""
    operator, entry_file = target.operator, target.entry_file.resolve()
    # Shared sources alone do not show that a target is this operator's.
    registering = {one.resolve() for one in (operator.definition, *operator.tiling, *operator.shape_inference) if one}
    builders = [one for one in configured.targets if any(source.real in registering for source in one.sources)]
    # An executable that compiles the same source is a test of it.
    builders = [one for one in builders if not one.is_executable] or builders
    compiled = (source for one in configured.targets if not one.is_executable for source in one.sources)
    kernel = next((source for source in compiled if source.real == entry_file), None)
    was_entered = any(Path(folder).is_relative_to(operator.path) for folder in configured.source_folders)
    if not (builders or kernel or was_entered):
        return None

    nearby = [source for one in _linked_together(builders, configured.targets) for source in one.sources]
    completed = _with_host_settings(target, registering, nearby, configured.operator_calls, reader)
    completed = _with_kernel_settings(completed, kernel, configured.operator_calls, was_entered)
    # A header that host and kernel share needs the same folders on both sides.
    folders = completed.kernel_include_dirs
    wider = (*folders, *_joined(*(source.include_dirs for source in nearby if source.real in registering)))
    if reader.closure([entry_file], wider) != reader.closure([entry_file], folders):
        completed = replace(completed, kernel_include_dirs=wider)
    return _with_definition_read_again(completed, target.host_include_dirs, reader)


def _with_host_settings(
    target: Target, registering: set[Path], nearby: Sequence[Source], calls: Iterable[Call], reader: Reader
) -> Target:
    """Discovery guesses at folders and sources without regard to conditions, so what CMake says comes first."""
    found = {file.resolve(): file for file in target.host_sources}
    own = [source for source in nearby if source.real in registering]
    generator_dirs, generator_defines = _generator_settings(calls, registering)
    folders = _joined(*(source.include_dirs for source in own), generator_dirs)
    folders = tuple(dict.fromkeys((*folders, *target.host_include_dirs)))

    certain = [file for file in found if file in registering or any(source.real == file for source in nearby)]
    op_type = target.operator.type
    provided = {name for file in _needed(op_type, certain, folders, nearby, reader) for name in _symbols(file).defined}
    kept = [file for real, file in found.items() if real in certain or not _symbols(file).defined & provided]
    sources = (*kept, *_needed(op_type, [file.resolve() for file in kept], folders, nearby, reader))

    settings = {file: [one for one in nearby if one.real == file.resolve()] or own[:1] for file in sources}
    later = _joined(*(source.include_dirs for some in settings.values() for source in some))
    defines = tuple((file, one) for file, some in settings.items() for one in _defines(some, generator_defines))
    folders = tuple(dict.fromkeys((*folders, *later)))
    return replace(target, host_sources=sources, host_include_dirs=folders, host_defines=defines)


def _with_definition_read_again(target: Target, first_dirs: Sequence[Path], reader: Reader) -> Target:
    """Discovery read it without CMake's macros and folders, which may choose its dtypes or its attributes."""
    file, op_type = target.operator.definition, target.operator.type
    if not file:
        return target
    macros, reached = macros_after(target.host_options(file), {}), reader.closure([file], target.host_include_dirs)
    uses_macros = macros and any(macros.keys() & _symbols(one).mentioned for one in reached)
    if not uses_macros and reached == reader.closure([file], first_dirs):
        return target
    found = reader.definitions(file, target.host_include_dirs, {**HOST_MACROS, **macros})
    if op_type not in found.read:
        reason = found.refused.get(op_type) or found.first_error or f"{file}: its OP_ADD is not compiled"
        raise OperatorError(f"cannot read the definition of {op_type} with CMake's settings: {reason}")
    definition = Definition(file, found.read[op_type])
    if target.soc not in definition.socs:
        raise OperatorError(f"with CMake's settings, {file} does not name {target.soc}; choose another SoC with --soc")
    inputs, outputs = definition.tensors(target.soc)
    is_same = (inputs, outputs) == (target.inputs, target.outputs)
    return replace(
        target,
        inputs=inputs,
        outputs=outputs,
        attrs=definition.attrs(),
        variants=target.variants if is_same else variants.from_definition(inputs, outputs),
        config=tuple(definition.config(target.soc).items()),
    )


def _linked_together(builders: Sequence[CMakeTarget], targets: Sequence[CMakeTarget]) -> list[CMakeTarget]:
    """The builders, the libraries that take them in, and what either needs."""
    libraries = {one.name: one for one in targets if not one.is_executable}
    names = {one.name for one in builders}
    found = [*builders, *(one for one in libraries.values() if one.name not in names and names & set(one.linked))]
    for one in found:
        found += (libraries[name] for name in one.needed if name in libraries and libraries[name] not in found)
    return found


def _with_kernel_settings(target: Target, kernel: Source | None, calls: Iterable[Call], was_entered: bool) -> Target:
    operator, options = target.operator, list(target.kernel_options)
    # Discovery read these from the operator's CMake files, with no regard to conditions or to other files.
    for option in CMake(operator.path).project_options(operator.type, target.soc) if was_entered else ():
        options.remove(option)
    folders = [*kernel.include_dirs] if kernel else []
    for define in _defines([kernel] if kernel else [], ()):
        if not any(define.partition("=")[0] in variant.macros for variant in target.variants):
            options.append(f"-D{define}")
    for call in calls:
        given = by_keyword(list(call.arguments))
        serves_soc = target.soc in map(str.lower, given.get("COMPUTE_UNIT") or [target.soc])
        if call.command != "npu_op_code_gen" and serves_soc and {"ALL", operator.type} & set(given[""]):
            include_dirs, defines, others = split_options(given.get("OPTIONS", []), Path(call.folder))
            folders += include_dirs
            options += (*(f"-D{define}" for define in defines), *others)
    searched = tuple(dict.fromkeys((*target.kernel_include_dirs[:1], *_joined(folders), *target.kernel_include_dirs)))
    return replace(target, kernel_options=tuple(options), kernel_include_dirs=searched)


def _generator_settings(calls: Iterable[Call], files: set[Path]) -> tuple[list[Path], list[str]]:
    """`npu_op_code_gen` compiles the definitions by itself, with its COMPILE_OPTIONS."""
    for call in calls:
        if "COMPILE_OPTIONS" in call.arguments and files & {Path(call.folder, one).resolve() for one in call.arguments}:
            return split_options(call.arguments[call.arguments.index("COMPILE_OPTIONS") :], Path(call.folder))[:2]
    return [], []


def _defines(sources: Sequence[Source], others: Iterable[str]) -> list[str]:
    """A file may be in several libraries. Where they disagree on a macro, the first counts."""
    by_name: dict[str, str] = {}
    for define in (*(define for source in sources for define in source.defines), *others):
        by_name.setdefault(define.partition("=")[0], define)
    return [define for name, define in by_name.items() if not _BUILD_MACRO.fullmatch(name)]


def _joined(*lists: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(folder for some in lists for folder in some if reads.is_dir(folder)))


def _needed(
    op_type: str, sources: Sequence[Path], folders: Sequence[Path], offered: Sequence[Source], reader: Reader
) -> Iterator[Path]:
    """As a linker takes from an archive: a target also holds other operators, and code for other frameworks."""
    reached = reader.closure(sources, folders)
    helpers = {one.real: one for one in offered if one.language == "CXX" and _is_helper(one.real, reader)}
    while True:
        defined = {name for file in reached for name in _symbols(file).defined if file.suffix not in (".h", ".hpp")}
        declared = {name for file in reached for name in _symbols(file).declared}
        for file, source in helpers.items():
            # A member's name counts only in a header that both include: unrelated classes have namesakes.
            shared = set(reached).intersection(reader.closure([file], source.include_dirs))
            wanted = declared.union(*(_symbols(header).mentioned for header in shared)) - defined
            is_template = op_type in reader.scan(file).tiling_templates
            if file not in reached and (is_template or _symbols(file).defined & wanted):
                break
        else:
            return
        yield file
        reached = list(dict.fromkeys((*reached, *reader.closure([file], (*folders, *source.include_dirs)))))


def _is_helper(file: Path, reader: Reader) -> bool:
    if not reads.is_file(file):
        return False
    scan = reader.scan(file)
    return not (scan.defines or scan.tiles or scan.infers or {"entry", "main"} & set(scan.marks))


def _symbols(file: Path) -> Symbols:
    return _symbols_when(file, reads.look(os.fspath(file)))


@lru_cache(4096)
def _symbols_when(file: Path, seen: Seen) -> Symbols:
    return symbols_of(reads.read(file))
