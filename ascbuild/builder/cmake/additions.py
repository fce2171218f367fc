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

# These say how a library is linked or which role it has, and each driver decides that itself.
_BUILD_MACRO = re.compile(r"(?:_GLIBCXX_USE_CXX11_ABI|_FORTIFY_SOURCE|OP_\w+_LIB|\w+_EXPORTS|google)(?:=.*)?")


def with_additions(target: Target, configured: Configuration, reader: Reader) -> Target | None:
    """None if the project does not build the operator."""
    operator = target.operator
    host_files = {file.resolve() for file in target.host_sources}
    # Shared sources alone do not show that a target is this operator's.
    registering = {
        file.resolve() for file in (operator.definition, *operator.tiling, *operator.shape_inference) if file
    }
    builders = [one for one in configured.targets if any(source.real in registering for source in one.sources)]
    # A library's settings come before those of a test that compiles the same source.
    builders = [one for one in builders if not one.is_executable] or builders
    nearby = [source for one in _linked_together(builders, configured.targets) for source in one.sources]
    entry_file = target.entry_file.resolve()
    kernel = next((source for one in configured.targets for source in one.sources if source.real == entry_file), None)
    if not (builders or kernel or any(Path(one).is_relative_to(operator.path) for one in configured.source_folders)):
        return None

    own = [source for source in nearby if source.real in host_files]
    generating = [call for call in configured.operator_calls if call.command == "npu_op_code_gen"]
    generator_dirs, generator_defines = _generator_settings(generating, registering)
    host_dirs = _joined(target.host_include_dirs, *(source.include_dirs for source in own), generator_dirs)
    extra = list(_needed(target, host_dirs, [source for source in nearby if source.real not in host_files], reader))
    sources = (*target.host_sources, *(source.real for source in extra))
    host_defines = tuple(
        (file, define)
        for file in sources
        for define in _defines([one for one in nearby if one.real == file.resolve()] or own[:1], generator_defines)
    )
    target = _with_kernel_settings(target, kernel, configured)
    # A header that host and kernel share needs the same folders on both sides.
    wider = _joined(target.kernel_include_dirs, *(source.include_dirs for source in own))
    closures = [reader.closure([target.entry_file], folders) for folders in (target.kernel_include_dirs, wider)]
    target = replace(
        target,
        host_sources=sources,
        host_include_dirs=_joined(host_dirs, *(source.include_dirs for source in extra)),
        host_defines=host_defines,
        kernel_include_dirs=target.kernel_include_dirs if closures[0] == closures[1] else wider,
    )
    return _with_definition_read_again(target, reader)


def _with_definition_read_again(target: Target, reader: Reader) -> Target:
    """Discovery read it without CMake's macros, which may choose its dtypes or its attributes."""
    file, op_type = target.operator.definition, target.operator.type
    if not file or not (macros := macros_after(target.host_options(file), {})):
        return target
    if not any(macros.keys() & _symbols(one).mentioned for one in reader.closure([file], target.host_include_dirs)):
        return target
    found = reader.definitions(file, target.host_include_dirs, {**HOST_MACROS, **macros})
    if op_type not in found.read:
        reason = found.refused.get(op_type) or found.first_error or f"{file}: its OP_ADD is not compiled"
        raise OperatorError(f"cannot read the definition of {op_type} with CMake's macros: {reason}")
    definition = Definition(file, found.read[op_type])
    if target.soc not in definition.socs:
        raise OperatorError(f"with CMake's macros, {file} does not name {target.soc}; choose another SoC with --soc")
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


def _with_kernel_settings(target: Target, kernel: Source | None, configured: Configuration) -> Target:
    operator, options = target.operator, list(target.kernel_options)
    if any(Path(folder).is_relative_to(operator.path) for folder in configured.source_folders):
        # These were read with no regard to conditions or to variables from other files.
        for option in CMake(operator.path).project_options(operator.type, target.soc):
            options.remove(option)
    folders = [*kernel.include_dirs] if kernel else []
    options += (f"-D{define}" for define in _defines([kernel] if kernel else [], ()))
    for call in configured.operator_calls:
        given = by_keyword(list(call.arguments))
        serves_soc = target.soc in map(str.lower, given.get("COMPUTE_UNIT") or [target.soc])
        if call.command != "npu_op_code_gen" and serves_soc and {"ALL", operator.type} & set(given[""]):
            include_dirs, defines, others = split_options(given.get("OPTIONS", []), Path(call.folder))
            folders += include_dirs
            options += (*(f"-D{define}" for define in defines), *others)
    searched = _joined(target.kernel_include_dirs, folders)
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
    return [define for define in by_name.values() if not _BUILD_MACRO.fullmatch(define)]


def _joined(known: Sequence[Path], *more: Iterable[Path]) -> tuple[Path, ...]:
    return tuple(dict.fromkeys((*known, *(folder for some in more for folder in some if reads.is_dir(folder)))))


def _needed(target: Target, folders: Sequence[Path], offered: Sequence[Source], reader: Reader) -> Iterator[Source]:
    """As a linker takes from an archive: a target also holds other operators, and code for other frameworks."""
    reached = reader.closure(target.host_sources, folders)
    helpers = {one.real: one for one in offered if one.language != "ASC" and _is_helper(one.real, reader)}
    while True:
        defined = {name for file in reached for name in _symbols(file).defined if file.suffix not in (".h", ".hpp")}
        declared = {name for file in reached for name in _symbols(file).declared}
        for file, source in helpers.items():
            # A member's name counts only in a header that both include: unrelated classes have namesakes.
            shared = set(reached).intersection(reader.closure([file], source.include_dirs))
            wanted = declared.union(*(_symbols(header).mentioned for header in shared)) - defined
            is_template = target.operator.type in reader.scan(file).tiling_templates
            if file not in reached and (is_template or _symbols(file).defined & wanted):
                break
        else:
            return
        yield source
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
