"""The body of each `__global__` function becomes a closure over its parameters, which is given to the runtime."""

from functools import cache
from typing import NamedTuple

from ascbuild.builder.translator.outline import ATTRIBUTES, Function
from ascbuild.builder.translator.preprocessed import Preprocessed
from ascbuild.builder.translator.sides import signs_of
from ascbuild.builder.translator.tokens import Tokens
from ascbuild.kernel_types import CUBE_TYPES, inferred_type

_TYPE_DECLARATION = "__ascbuild_kernel_type"
_MIXES = {
    "0:1": "MIX_AIV_1_0",
    "1:0": "MIX_AIC_1_0",
    "1:1": "MIX_AIC_1_1",
    "1:2": "MIX_AIC_1_2",
}
_LIMITS = ("__launch_bounds__", "__maxnreg__")
_QUALIFIERS = {
    *("const", "volatile", "__restrict", "__restrict__", "struct", "class", "enum", "union", "typename"),
    *("__gm__", "__ubuf__", "__kfc_workspace__"),
}
_BUILT_IN_TYPES = {"void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double"}


class KernelOptions(NamedTuple):
    has_split_cores: bool
    """Otherwise a kernel's type has no effect."""
    auto_sync: bool
    cleans_at_end: bool
    workspace_from_end: int
    """Where an `ascendc_library` says that its kernels take their workspace: 1 for the last parameter, or 0."""
    side: str = ""
    """`Vector` or `Cube`, where the source is compiled for each."""
    source_id: int = 0
    """Then it tells apart two sources' static kernels of one name."""
    multiplying: str = ""
    """For the vector side, the symbols of those kernels whose code for cube cores reaches an Mmad."""


class KernelType(NamedTuple):
    name: str | None
    """Without `KERNEL_TYPE_`."""
    is_open: bool = False
    """It holds only for those instances of the kernel that multiply."""


class Parameter(NamedTuple):
    type: list[int]
    name: str
    """Empty if it has none."""


def parameters_of(tokens: Tokens, function: Function) -> list[Parameter]:
    pieces = tokens.pieces(function.parameters + 1, tokens.partner(function.parameters))
    return [_parameter(tokens, piece) for piece in pieces if tokens.spelled(piece) != "void"]


def _parameter(tokens: Tokens, piece: range) -> Parameter:
    """Attributes and a default value are left out."""
    kept: list[int] = []
    for index in tokens.outermost(piece.start, piece.stop):
        if tokens[index] == "=":
            break
        if tokens[index] not in ATTRIBUTES and tokens[index - 1] not in ATTRIBUTES and tokens[index + 1] != "[":
            kept += range(index, max(index, tokens.partner(index)) + 1)
        elif tokens.is_name(index) and tokens[index + 1] == "[":
            return Parameter(kept, tokens[index])
    *before, last = kept or [-1]
    is_name = tokens.is_name(last) and tokens[last] not in _QUALIFIERS | _BUILT_IN_TYPES and tokens[last - 1] != "::"
    if is_name and any(tokens[index] not in _QUALIFIERS for index in before):
        return Parameter(before, tokens[last])
    return Parameter(kept, "")


def rewrite_kernels(source: Preprocessed, options: KernelOptions) -> None:
    tokens = source.tokens
    kernels = [one for one in source.outline.functions if one.is_kernel]
    if aicpu := next((one for one in kernels if "__aicpu__" in one.head), None):
        raise source.unsupported(aicpu.parameters, "kernels for the AI CPU")
    for kernel, kind in types_of(source, options).items():
        if "void" not in kernel.head:
            raise source.error(kernel.parameters, f"a __global__ function must return void; change {kernel.name}")
        assert kernel.body is not None
        _wrap(tokens, kernel, kernel.body, kind, options)


def types_of(source: Preprocessed, options: KernelOptions) -> dict[Function, KernelType]:
    """Of the kernels that it defines."""
    tokens = source.tokens
    kernels = [one for one in source.outline.functions if one.is_kernel and one.body is not None]
    declared = list(tokens.find(_TYPE_DECLARATION))
    for_all = [index for index in declared if not any(index in kernel.inside for kernel in kernels)]
    types: dict[Function, KernelType] = {}
    inferred = cache(lambda: inferred_type(signs_of(source, in_comments=False)))
    for kernel in kernels:
        own = [index for index in declared if index in kernel.inside]
        kind = _type_of(source, kernel, next(iter(own or for_all), None)) if options.has_split_cores else None
        if options.has_split_cores and kind is None and inferred():
            # The text's calls may belong to another kernel, or to a template that this one does not use.
            types[kernel] = KernelType(inferred(), len(kernels) > 1 or "template" in kernel.head)
        else:
            types[kernel] = KernelType(kind)
    return types


def _type_of(source: Preprocessed, kernel: Function, declaration: int | None) -> str | None:
    tokens = source.tokens
    if (mix := _argument(tokens, kernel, "__mix__")) is not None:
        shares = [share.strip("() uU") for share in mix.split(",")]
        if not all(map(str.isdigit, shares)):
            raise source.unsupported(kernel.parameters, "__mix__ with anything but plain numbers")
        if not (kind := _MIXES.get(":".join(shares))):
            raise source.error(kernel.parameters, "__mix__ takes (1, 0), (0, 1), (1, 1) or (1, 2)")
        return kind
    if "__cube__" in kernel.head or "__vector__" in kernel.head:
        return "AIC_ONLY" if "__cube__" in kernel.head else "AIV_ONLY"
    if declaration is None:
        return None
    if not (kind := tokens[tokens.partner(declaration + 1) - 1]).startswith("KERNEL_TYPE_"):
        raise source.error(declaration, "a kernel's type must be written as one of the names KERNEL_TYPE_...")
    return kind.removeprefix("KERNEL_TYPE_")


def _argument(tokens: Tokens, kernel: Function, keyword: str) -> str | None:
    for index in tokens.find(keyword, kernel.first, kernel.parameters):
        return tokens.spelled(range(index + 2, tokens.partner(index + 1)))
    return None


def _wrap(tokens: Tokens, kernel: Function, body: int, kind: KernelType, options: KernelOptions) -> None:
    parameters, tag = parameters_of(tokens, kernel), f"ascbuild_kernel_{options.source_id}"
    types = f"1u << KERNEL_TYPE_{kind.name}" if kind.name else "0"
    if kind.is_open and options.side == "Vector":
        types = f'::ascbuild::program::isAmong<{tag}>("{options.multiplying}") ? {types} : 0'
    fields = (
        f'"{kernel.name}"',
        "::ascbuild::Site::here()",
        types,
        *(str(flag).lower() for flag in (options.auto_sync, options.cleans_at_end)),
        *(f"({_argument(tokens, kernel, keyword) or -1})" for keyword in _LIMITS),
    )
    # As variables they can stay in registers. In the closure, a watched build would announce each use.
    held = [name for words, name in parameters if name and tokens[words[-1]] != "..."]
    captures = "".join(f", ascbuild_{name} = {name}" for name in held)
    start = "".join(f"decltype({name}) {name} = ascbuild_{name};" for name in held)
    for position, (words, name) in enumerate(parameters):
        if name and any(tokens[index] == "__kfc_workspace__" for index in words):
            start += f"::ascbuild::program::takeWorkspace({name});"
        elif name and position == len(parameters) - options.workspace_from_end:
            start += f"{name} = ::ascbuild::program::takeWorkspace({name});"
    passed = (f"{name}{'...' * (tokens[words[-1]] == '...')}" if name else "0" for words, name in parameters)
    enter = "::ascbuild::program::enter"
    if options.side and kind.name in CUBE_TYPES:
        enter = f"struct {tag} {{}}; {enter}<::ascbuild::program::Side::{options.side}, {tag}>"
    entering = f"{enter}({{{', '.join(fields)}}}"
    tokens.prepend(body, f"{{ {entering}, [={captures}]() mutable -> void ")
    tokens.append(body, start)
    tokens.append(kernel.last, "".join(f", {one}" for one in passed) + "); }")
    for index in kernel.inside:
        if tokens[index] in ("__func__", "__FUNCTION__"):
            tokens.replace(index, fields[0])
