"""The body of each `__global__` function becomes a closure over its parameters, which is given to the runtime."""

from typing import NamedTuple

from ascbuild.builder.translator.outline import ATTRIBUTES, Function
from ascbuild.builder.translator.preprocessed import Preprocessed
from ascbuild.builder.translator.tokens import Tokens

_TYPE_DECLARATION = "__ascbuild_kernel_type"
_CUBE_TYPES = {f"KERNEL_TYPE_{name}" for name in ("AIC_ONLY", "MIX_AIC_1_0", "MIX_AIC_1_1", "MIX_AIC_1_2")}
_MIXES = {
    "0:1": "KERNEL_TYPE_MIX_AIV_1_0",
    "1:0": "KERNEL_TYPE_MIX_AIC_1_0",
    "1:1": "KERNEL_TYPE_MIX_AIC_1_1",
    "1:2": "KERNEL_TYPE_MIX_AIC_1_2",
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
    declared = list(tokens.find(_TYPE_DECLARATION))
    for_all = [index for index in declared if not any(index in kernel.inside for kernel in kernels)]
    for kernel in kernels:
        if kernel.body is None:
            continue
        if "void" not in kernel.head:
            raise source.error(kernel.parameters, f"a __global__ function must return void; change {kernel.name}")
        own = [index for index in declared if index in kernel.inside]
        kind = _type_of(source, kernel, next(iter(own or for_all), None)) if options.has_split_cores else None
        if kind in _CUBE_TYPES:
            raise source.unsupported(kernel.parameters, "kernels for cube cores")
        _wrap(tokens, kernel, kernel.body, kind, options)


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
        return "KERNEL_TYPE_AIC_ONLY" if "__cube__" in kernel.head else "KERNEL_TYPE_AIV_ONLY"
    if declaration is None:
        return None
    if not (kind := tokens[tokens.partner(declaration + 1) - 1]).startswith("KERNEL_TYPE_"):
        raise source.error(declaration, "a kernel's type must be written as one of the names KERNEL_TYPE_...")
    return kind


def _argument(tokens: Tokens, kernel: Function, keyword: str) -> str | None:
    for index in tokens.find(keyword, kernel.first, kernel.parameters):
        return tokens.spelled(range(index + 2, tokens.partner(index + 1)))
    return None


def _wrap(tokens: Tokens, kernel: Function, body: int, kind: str | None, options: KernelOptions) -> None:
    parameters = parameters_of(tokens, kernel)
    fields = (
        f'"{kernel.name}"',
        "::ascbuild::Site::here()",
        f"1u << {kind}" if kind else "0",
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
    entering = f"::ascbuild::program::enter({{{', '.join(fields)}}}"
    tokens.prepend(body, f"{{ {entering}, [={captures}]() mutable -> void ")
    tokens.append(body, start)
    tokens.append(kernel.last, "".join(f", {one}" for one in passed) + "); }")
    for index in kernel.inside:
        if tokens[index] in ("__func__", "__FUNCTION__"):
            tokens.replace(index, fields[0])
