"""What one variant's kernel holds: its keys, kernel types, tiling structs and DAGs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ascbuild.errors import OperatorError, UnsupportedError
from ascbuild.kernel_types import ASKS_FOR_SIDE, inferred_type
from ascbuild.operators.enumerators import HOST_MACROS
from ascbuild.operators.key_templates import DECIMAL, KeyTemplate, UnexpandedMacroError
from ascbuild.operators.model import Kernel, Target, TilingField, TilingKey, TilingStruct, Variant
from ascbuild.socs import Soc, foreign_arch_folders
from ascbuild.source import Dag, Message, Preprocessed, Reader, TilingStructs
from ascbuild.source.scan import type_words

_CONDITION = re.compile(r'((?:"[^"]*" ?)+)(.*)')


def kernel_macros(target: Target, variant: Variant, soc: Soc) -> dict[str, str]:
    return macros_after(target.kernel_options, soc.kernel_macros | variant.macros)


def macros_after(options: Sequence[str], macros: Mapping[str, str]) -> dict[str, str]:
    """What a compiler's `-D` and `-U` options make of these macros."""
    changed = dict(macros)
    for option in options:
        name, equals, value = option[2:].partition("=")
        if option.startswith("-D"):
            changed[name] = value if equals else "1"
        elif option.startswith("-U"):
            changed.pop(name, None)
    return changed


class Kernels:
    """One target's kernels. Many sources use few of a variant's macros or none, and such variants are read once."""

    def __init__(self, reader: Reader, target: Target, soc: Soc) -> None:
        self._reader, self._target, self._soc = reader, target, soc
        files = reader.closure([target.entry_file], target.kernel_include_dirs)
        words = {word for file in files for word in reader.scan(file).type_words}
        self._words = (*words, *type_words(" ".join(target.kernel_options)))
        foreign = foreign_arch_folders(soc)
        own = (file for file in files if file == target.entry_file or foreign.isdisjoint(file.parent.parts))
        self._inferred = inferred_type({sign for file in own for sign in reader.scan(file).core_signs})
        self._asks_for_side = any(ASKS_FOR_SIDE in reader.scan(file).core_signs for file in files)
        self._marks = {mark for file in files for mark in reader.scan(file).marks}
        self._read: dict[Variant, Kernel] = {}
        self._alike: dict[tuple[tuple[str, str], ...], list[Variant]] = defaultdict(list)
        for variant in target.variants:
            self._alike[self._used_macros(variant)].append(variant)
        self._differing: dict[tuple[tuple[str, str], ...], tuple[str, ...]] = defaultdict(tuple)
        for used, peers in self._alike.items():
            counts = Counter(macro for peer in peers for macro in peer.macros.items())
            self._differing[used] = tuple(sorted({name for (name, _), count in counts.items() if count < len(peers)}))

    def of(self, variant: Variant) -> Kernel:
        kernel = self._kernel(variant)
        model = next(one for one in self._peers(variant) if self._kernel(one).keys == kernel.keys)
        if self._soc.split_cores:
            kernel = replace(kernel, inferred_type=self._inferred, asks_for_side=self._asks_for_side)
        return replace(
            kernel,
            reads_key_macro=kernel.reads_key_macro or "constant_key" in self._marks,
            defines_aicore="defines_aicore" in self._marks,
            compiled_as=model,
            unused_macros=self._differing[self._used_macros(variant)],
        )

    def _used_macros(self, variant: Variant) -> tuple[tuple[str, str], ...]:
        return tuple(macro for macro in variant.macros.items() if macro[0].startswith(self._words))

    def _peers(self, variant: Variant) -> list[Variant]:
        return [*self._alike[self._used_macros(variant)], variant]

    def _kernel(self, variant: Variant) -> Kernel:
        if variant not in self._read:
            macros = kernel_macros(self._target, self._peers(variant)[0], self._soc)
            self._read[variant] = _read_kernel(self._reader, self._target, variant, macros)
        return self._read[variant]


def _read_kernel(reader: Reader, target: Target, variant: Variant, macros: Mapping[str, str]) -> Kernel:
    def preprocess(epilogue: str) -> Preprocessed:
        return reader.preprocess(target.entry_file, target.kernel_include_dirs, macros, epilogue)

    found = preprocess("")
    records = _by_kind(found.messages)
    warnings: list[str] = []
    keys = typed_keys(found.messages, variant, warnings, found.missing_includes)

    registered = default_struct = next((message.text for message in records["default_struct"]), None)
    structs = _keyed_structs(keys, records["struct"], preprocess)
    host_structs: tuple[TilingStruct, ...] = ()
    if not (default_struct or records["no_struct"] or structs or any(key.tiling_struct for key in keys)):
        host_structs, structs, default_struct = _host_structs(reader, target)

    described = (replace(key, tiling_struct=key.tiling_struct or structs.get(key.key, default_struct)) for key in keys)
    return Kernel(
        keys=tuple(described),
        host_structs=host_structs,
        reads_key_macro=bool(records["key_macro"]),
        warnings=tuple(warnings),
        default_struct=registered,
        names_its_structs=not records["unnamed_struct"],
        selected_structs=tuple(sorted({key.tiling_struct for key in keys if key.tiling_struct and registered})),
    )


def typed_keys(
    messages: Sequence[Message], variant: Variant, warnings: list[str], missing_includes: Sequence[str] = ()
) -> list[TilingKey]:
    """The keys that the records declare, each with its kernel type."""
    records, missing = _by_kind(messages), list(missing_includes)
    if records["declaration"]:
        keys = _template_keys(records, variant, missing, warnings)
    else:
        keys = _plain_keys(records["keys"], missing, warnings)
    default_type = next((_kernel_type(message.text) for message in records["default_type"]), None)
    typed = (message.text.rpartition(",") for message in records["type"])
    types = {int(number[1]): _kernel_type(name) for key, _, name in typed if (number := DECIMAL.fullmatch(key))}
    return [replace(key, kernel_type=key.kernel_type or types.get(key.key, default_type)) for key in keys]


def _by_kind(messages: Sequence[Message]) -> dict[str, list[Message]]:
    records: dict[str, list[Message]] = defaultdict(list)
    for message in messages:
        records[message.kind].append(message)
    return records


def _kernel_type(text: str) -> str:
    return text.rpartition("KERNEL_TYPE_")[2].strip("() ")


def _template_keys(
    records: dict[str, list[Message]], variant: Variant, missing: list[str], warnings: list[str]
) -> list[TilingKey]:
    declaration = records["declaration"][0]
    try:
        template = KeyTemplate(declaration, next(iter(records["selections"]), None))
    except OperatorError as error:
        if not missing:
            raise
        # A macro that nothing defines is most likely in a toolkit header that ours do not stand in for.
        kind = UnsupportedError if isinstance(error, UnexpandedMacroError) else OperatorError
        raise kind(f"{error} (includes not found: {', '.join(missing)})") from None
    keys = template.keys(variant)
    warnings += template.warnings
    if not keys:
        warnings.append(
            f"{records['selections'][0].where}: no tiling key is left for {variant.name}. "
            "A selection is judged by its first value, so give each dtype an ASCENDC_TPL_ARGS_SEL of its own."
        )
    return keys


def _plain_keys(messages: list[Message], missing: list[str], warnings: list[str]) -> list[TilingKey]:
    keys: dict[int, TilingKey] = {}
    for message in messages:
        words = [word.strip() for word in message.text.split(",")]
        group = 1 + max((key.group or 0 for key in keys.values()), default=0) if len(words) > 1 else None
        for word in words:
            digits = re.match(r"[( ]*(\d+)", word)
            if digits:
                keys.setdefault(int(digits[1]), TilingKey(int(digits[1]), group=group))
            if not DECIMAL.fullmatch(word):
                outcome = f"reads the key '{word}' as {int(digits[1])}" if digits else f"skips the key '{word}'"
                warnings.append(f"{message.where}: the vendor's driver {outcome}. Write a decimal number or a macro.")
    if missing and not keys:
        warnings.append(f"no tiling keys were found, but these includes are missing: {', '.join(missing)}")
    return list(keys.values()) or [TilingKey(0)]


def _keyed_structs(
    keys: list[TilingKey], registered: list[Message], preprocess: Callable[[str], Preprocessed]
) -> dict[int, str]:
    """The first `REGISTER_TILING_FOR_TILINGKEY` whose condition holds for each key, as `#if` judges it."""
    if not registered:
        return {}
    conditions: dict[str, str] = {}
    for message in registered:
        parts = _CONDITION.fullmatch(message.text)
        if parts is None:
            raise OperatorError(f"{message.where}: the condition of REGISTER_TILING_FOR_TILINGKEY must be a string")
        conditions.setdefault(parts[1].replace('"', ""), parts[2])
    lines = []
    for key in keys:
        for name, value in (("TILING_KEY_VAR", f"{key.key}UL"), *key.args):
            lines += [f"#undef {name}", f"#define {name} {value}"]
        for index, condition in enumerate(conditions):
            lines += [f"#if {condition}", f'#pragma message("@holds {key.key} {index}")', "#endif"]
    found = preprocess("\n".join(lines))
    if found.epilogue_errors and any(key.template_args for key in keys):
        # The vendor's driver does not look at the conditions of a kernel with template keys.
        return {}
    if found.epilogue_errors:
        raise OperatorError(
            f"{registered[0].where}: a condition of REGISTER_TILING_FOR_TILINGKEY is wrong: {found.epilogue_errors[0]}"
        )
    names = list(conditions.values())
    holding = [message.text.split() for message in found.messages if message.kind == "holds"]
    return {int(key): names[int(index)] for key, index in reversed(holding)}


def _host_structs(reader: Reader, target: Target) -> tuple[tuple[TilingStruct, ...], dict[int, str], str | None]:
    """The `BEGIN_TILING_DATA_DEF` structs, inner ones first; the one for each key that has its own; the default."""
    found = _declared_structs(reader, target)
    op_type = target.operator.type
    suffixes = {name.removeprefix(f"{op_type}_"): struct for name, struct in found.registered.items()}
    by_key = {int(suffix): struct for suffix, struct in suffixes.items() if suffix.isdecimal()}
    default = found.registered.get(op_type)
    ordered: dict[str, TilingStruct] = {}

    def add(name: str, outer: tuple[str, ...]) -> None:
        if name in found.fields and name not in ordered and name not in outer:
            for field in found.fields[name]:
                add(field.type, (*outer, name))
            ordered[name] = TilingStruct(name, tuple(found.fields[name]))
        elif name in found.refused and name not in found.fields:
            raise OperatorError(f"cannot read the tiling struct {name}: {found.refused[name]}")

    for name in filter(None, [default, *by_key.values()]):
        add(name, ())
    return tuple(ordered.values()), by_key, default


def _declared_structs(reader: Reader, target: Target) -> TilingStructs:
    merged = TilingStructs({}, {}, {})
    covered: set[Path] = set()
    for source in target.host_sources:
        reached = reader.closure([source], target.host_include_dirs)
        holders = {file for file in reached if {"host_struct", "registers_struct"} & set(reader.scan(file).marks)}
        if holders - covered:
            covered |= holders
            macros = macros_after(target.host_options(source), HOST_MACROS)
            found = reader.tiling_structs(source, target.host_include_dirs, macros)
            merged = TilingStructs(
                found.fields | merged.fields, found.refused | merged.refused, found.registered | merged.registered
            )
    return merged


def read_dags(reader: Reader, target: Target, variant: Variant, kernel: Kernel, soc: Soc) -> tuple[Dag, ...]:
    """The DAGs that the entry function uses, under all of its keys."""
    if not kernel.keys:
        return ()
    prologue = [
        f"struct {struct.name} {{ {' '.join(map(_member, struct.fields))} }};" for struct in kernel.host_structs
    ]
    prologue.append(f"#define ASCBUILD_TILING_STRUCT {kernel.keys[0].tiling_struct}")
    arguments = dict.fromkeys(", ".join(key.template_args) for key in kernel.keys)
    entries = [target.entry_function + (f"<{text}>" if text else "") for text in arguments]
    macros = kernel_macros(target, variant, soc)
    return tuple(reader.dags(target.entry_file, target.kernel_include_dirs, macros, "\n".join(prologue), entries))


def _member(field: TilingField) -> str:
    return f"{field.type} {field.name}{f'[{field.length}]' if field.length else ''};"
