"""bisheng lets a host function and a device function share a name and parameters. The device's gets another name."""

from collections.abc import Iterator

from ascbuild.builder.translator.outline import Function
from ascbuild.builder.translator.preprocessed import Preprocessed

_PREFIX = "ascbuild_on_device_"
_TYPE_WORDS = {"int", "long", "short", "char", "double"}


def rename_namesakes(source: Preprocessed) -> None:
    tokens = source.tokens
    free = list(_free_functions(source))
    on_host = {signature for signature, function in free if not function.is_device}
    names = {one.name for signature, one in free if one.is_device and not one.is_kernel and signature in on_host}
    # A call of a member looks the same.
    members = {one.name for one in set(source.outline.functions) - {one for _, one in free} if one.is_device}
    for name in names - members:
        for function in (one for one in source.outline.functions if one.is_device):
            for use in tokens.find(name, function.first, function.last):
                if tokens[use - 1] not in (".", "->") and tokens.words[use - 2 : use] != ["AscendC", "::"]:
                    tokens.replace(use, _PREFIX + name)


def _free_functions(source: Preprocessed) -> Iterator[tuple[tuple[str, ...], Function]]:
    """Each after its namespaces, its name and its parameters' types."""
    tokens, scopes = source.tokens, list[str]()
    for declaration in source.outline.declarations:
        if tokens[declaration.last] == "{":
            scopes.append(tokens.spelled(range(declaration.first, declaration.last)))
        elif declaration.first == declaration.last and tokens[declaration.last] == "}":
            scopes = scopes[:-1]
        elif (function := declaration.function) and tokens[function.parameters - 2] != "::":
            pieces = tokens.pieces(function.parameters + 1, tokens.partner(function.parameters))
            types = (_type(tokens.words[piece.start : piece.stop]) for piece in pieces)
            yield (*scopes, function.name, *types), function


def _type(words: list[str]) -> str:
    words = [word for word in words[: words.index("=") if "=" in words else None] if word != "const"]
    is_named = len(words) > 1 and words[-1].isidentifier() and words[-1] not in _TYPE_WORDS and words[-2] != "::"
    return " ".join(words[: -1 if is_named else None])
