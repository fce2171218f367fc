"""bisheng compiles a source twice, and macros such as `__NPU_ARCH__` are undefined when it compiles for the host.

We compile once, so the text of the device's pass gets the host functions of the host's pass, and what only that has.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from ascbuild.builder.translator.outline import CLASS_KEYS, Declaration, Function
from ascbuild.builder.translator.preprocessed import Preprocessed
from ascbuild.builder.translator.tokens import Tokens

_Key = tuple[str, int, int]
_MISSING_KERNEL = "{ ::ascbuild::program::lackDeviceCode(); }"


def merged(device: Preprocessed, host: Preprocessed) -> str:
    ours, theirs = _declarations(device), _declarations(host)
    device_only = [one for key, one in ours.items() if key not in theirs]
    taken = {name for one in device_only if not _is_host_code(one.function) for name in _names(device.tokens, one)}
    differing: set[str] = set()
    added: list[str] = []
    replaced: set[str] = set()
    for key, declaration in theirs.items():
        names, function = _names(host.tokens, declaration), declaration.function
        if own := ours.get(key):
            if added:
                device.tokens.prepend(own.first, "".join(added) + device.marker(own.first))
                added.clear()
            _take_host_functions(device, own, host, declaration)
        elif function and function.is_kernel and function.body and not names & taken:
            added.append(_text(host, function.first, function.body - 1) + _MISSING_KERNEL)
        elif _is_host_code(function) or not (names & taken or (function and function.is_device and function.body)):
            added.append(_text(host, declaration.first, declaration.last))
            replaced |= names if _is_host_code(function) else set()
        shared = _shared_words(host.tokens, declaration)
        is_different = _differs(device, own, host, declaration, shared) if own else bool(names & taken)
        if shared and (is_different or not differing.isdisjoint(shared)):
            differing |= names
    for one in device_only:
        if _is_host_code(one.function) and _names(device.tokens, one) & replaced:
            device.tokens.erase(range(one.first, one.last + 1))
    _refuse_uses(host, differing)
    return device.tokens.edited() + "".join(added) + "\n"


def _declarations(source: Preprocessed) -> dict[_Key, Declaration]:
    found = source.outline.declarations
    return dict(zip(_keys(source, found), found, strict=True))


def _keys(source: Preprocessed, parts: Iterable[Declaration | Function]) -> Iterator[_Key]:
    seen = Counter[tuple[str, int]]()
    for part in parts:
        seen[place := source.place(part.first)] += 1
        yield *place, seen[place]


def _is_host_code(function: Function | None) -> bool:
    """A constexpr function serves both sides."""
    return function is not None and not function.is_device and "constexpr" not in function.head


def _take_host_functions(device: Preprocessed, own: Declaration, host: Preprocessed, theirs: Declaration) -> None:
    by_key = dict(zip(_keys(host, theirs.functions), theirs.functions, strict=True))
    for key, old in zip(_keys(device, own.functions), own.functions, strict=True):
        if not (_is_host_code(old) and (new := by_key.get(key))):
            continue
        if device.tokens.words[old.first : old.last + 1] != host.tokens.words[new.first : new.last + 1]:
            device.tokens.erase(range(old.first, old.last + 1))
            device.tokens.replace(old.last, _text(host, new.first, new.last) + device.marker(old.last))


def _text(source: Preprocessed, first: int, last: int) -> str:
    tokens = source.tokens
    return source.marker(first) + tokens.text[tokens.starts[first] : tokens.end(last)]


def _shared_words(tokens: Tokens, declaration: Declaration) -> list[str]:
    """Those of which there can be only one version: all but device functions and the bodies of host functions."""
    if (function := declaration.function) and (function.is_device or _is_host_code(function)):
        return []
    apart: set[int] = set()
    for member in declaration.functions:
        apart.update(range(member.first, member.last + 1) if member.is_device else ())
        apart.update(member.inside if _is_host_code(member) else ())
    return [tokens[index] for index in range(declaration.first, declaration.last + 1) if index not in apart]


def _differs(
    device: Preprocessed, own: Declaration, host: Preprocessed, theirs: Declaration, shared: list[str]
) -> bool:
    """Not if a class only gains constants and aliases on the device, which leave its objects as they are."""
    if shared == (words := _shared_words(device.tokens, own)):
        return False
    if (
        own.function
        or "{" not in words
        or "{" not in shared
        or words[: words.index("{")] != shared[: shared.index("{")]
    ):
        return True
    ours, hosts = (_members(source, one) for source, one in ((device, own), (host, theirs)))
    is_class = not set(CLASS_KEYS).isdisjoint(words[: words.index("{")]) and "enum" not in words[: words.index("{")]
    return not is_class or hosts != [one for one in ours if one in hosts or one[0] not in ("static", "using")]


def _members(source: Preprocessed, declaration: Declaration) -> list[list[str]]:
    members = source.outline.members(next(source.tokens.find("{", declaration.first)))
    return [words for one in members if (words := _shared_words(source.tokens, one))]


def _names(tokens: Tokens, declaration: Declaration) -> set[str]:
    """What it declares."""
    if declaration.function:
        return {declaration.function.name}
    first, last = declaration[:2]
    if "namespace" in tokens.words[first : first + 2]:
        return set()
    if tokens[first] == "template":
        first = (tokens.closing_angle(first + 1) or first) + 1
    pieces = tokens.pieces(first, last)
    if "enum" in tokens.words[first : first + 2]:
        for brace in tokens.find("{", first, last):
            pieces += tokens.pieces(brace + 1, tokens.partner(brace))
    names = set()
    for piece in pieces:
        ends = (one for one in tokens.outermost(piece.start, piece.stop) if tokens[one] in ("=", "[", "{", ":"))
        names |= {tokens[end - 1] for end in (next(ends, piece.stop), piece.stop) if _is_declared(tokens, end, piece)}
    return names - {"struct", "enum", "union", "class"}


def _is_declared(tokens: Tokens, end: int, piece: range) -> bool:
    return tokens.is_name(end - 1) and not any(tokens.find("=", piece.start, end - 1) if tokens[end - 2] != "}" else ())


def _refuse_uses(host: Preprocessed, differing: set[str]) -> None:
    tokens = host.tokens
    for function in filter(_is_host_code, host.outline.functions if differing else ()):
        for index in range(function.first, function.last):
            if tokens[index] in differing and tokens[index - 1] not in (".", "->"):
                raise host.unsupported(
                    index,
                    f"host code that uses {tokens[index]}, which an #if makes different for the host, where "
                    "__NPU_ARCH__ and its like are undefined",
                )
