"""`kernel<<<settings>>>(arguments)` becomes a call of the kernel, made while its settings are pending.

So the compiler chooses among overloads, deduces templates and converts arguments as for any call. The kernel then
submits itself (kernels.py, program/launch.h).
"""

from collections.abc import Iterator
from typing import NamedTuple

from ascbuild.builder.translator.brackets import with_keywords
from ascbuild.builder.translator.outline import Function, before_template_arguments
from ascbuild.builder.translator.preprocessed import ENCODING, Preprocessed
from ascbuild.builder.translator.tokens import Tokens

_STATEMENT_WORDS = ("return", "else", "do")
_CONDITIONS = ("if", "while", "for", "switch", "constexpr")


class Launch(NamedTuple):
    kernel: range
    """The expression before `<<<`."""
    closing: int
    """The first `>` of `>>>`, after which come the arguments."""

    @property
    def settings(self) -> range:
        """With the chevrons."""
        return range(self.kernel.stop, self.closing + 3)


def launches_in(tokens: Tokens) -> Iterator[Launch]:
    for opening in tokens.find("<<<"):
        if tokens[opening - 1] != "operator" and (closing := _closing(tokens, opening)):
            yield Launch(range(_start_of_expression(tokens, opening - 1), opening), closing)


def without_settings(source: bytes) -> bytes:
    """Text that is not preprocessed, in which each launch is a plain call, and `[aicore]` a keyword."""
    tokens = Tokens(with_keywords(source.decode(ENCODING)), in_macros=True)
    for launch in launches_in(tokens):
        tokens.erase(launch.settings)
    return tokens.edited().encode(ENCODING)


def rewrite_launches(source: Preprocessed) -> None:
    tokens, launches = source.tokens, {launch.kernel.stop: launch for launch in launches_in(source.tokens)}
    for opening in tokens.find("<<<"):
        if tokens[opening - 1] != "operator" and not (opening in launches and launches[opening].kernel):
            raise source.error(opening, "a launch is written as kernel<<<blocks, bytes of UB, stream>>>(arguments)")
    _check_calls(source, launches)
    for kernel, closing in launches.values():
        called = tokens.spelled(kernel)
        tokens.erase((*kernel, closing + 1, closing + 2))
        tokens.replace(kernel.start, "(::ascbuild::program::Launch(::ascbuild::Site::here()")
        tokens.replace(kernel.stop, ", ")
        tokens.replace(closing, f"), {called}")
        tokens.append(tokens.partner(closing + 3), ")")


def _closing(tokens: Tokens, opening: int) -> int | None:
    """The last of its statement, since a setting may have nested template arguments."""
    found = None
    for index in tokens.outermost(opening + 1, len(tokens)):
        if tokens[index] in (";", ")", "}", "<<<"):
            break
        if tokens.words[index : index + 4] == [">", ">", ">", "("]:
            found = index
    return found


def _start_of_expression(tokens: Tokens, last: int) -> int:
    """Of a name, or of what gives a pointer to a kernel, such as `(*table)[i].kernel`."""
    start = last + 1
    while True:
        index = before_template_arguments(tokens, start - 1)
        if tokens[index] in (")", "]") and tokens[tokens.partner(index) - 1] not in _CONDITIONS:
            start = tokens.partner(index)
            continue
        if not tokens.is_name(index) or tokens[index] in _STATEMENT_WORDS:
            return start
        start = index - (tokens[index - 1] == "template")
        if tokens[start - 1] not in ("::", ".", "->"):
            return start
        start -= 1


def _check_calls(source: Preprocessed, launches: dict[int, Launch]) -> None:
    """What goes through a pointer, or has a name that is both a kernel's and not, is checked as the program runs."""
    tokens, functions = source.tokens, source.outline.functions
    kernels = {one.name for one in functions if one.is_kernel}
    others = {one.name for one in functions if not one.is_kernel and (one.body or "void" in one.head)}
    for opening, launch in launches.items():
        around = source.outline.function_around(opening)
        if around and around.is_device:
            raise source.error(opening, "only host code can launch a kernel")
        named = before_template_arguments(tokens, opening - 1)
        is_plain = tokens[named - 1] not in (".", "->") and around is not None
        if (name := tokens[named]) in others - kernels and is_plain and not _may_hide(tokens, around, launch, name):
            raise source.error(named, f"{name} is not a __global__ function, so it cannot be launched")
    for function in functions if (only_kernels := kernels - others) else ():
        for index in () if function.is_device else function.inside:
            if tokens[index] in only_kernels and _is_call_statement(tokens, index):
                name = tokens[index]
                raise source.error(index, f"{name} is a kernel; launch it as {name}<<<blocks, 0, stream>>>(...)")


def _may_hide(tokens: Tokens, function: Function | None, launch: Launch, name: str) -> bool:
    """Whether the function may have a variable of that name."""
    return function is not None and any(tokens.find(name, function.parameters, launch.kernel.start))


def _is_call_statement(tokens: Tokens, name: int) -> bool:
    last = tokens.closing_angle(name + 1) if tokens[name + 1] == "<" else name
    if last is None or tokens[last + 1] != "(":
        return False
    start = _start_of_expression(tokens, name)
    is_member = tokens[name - 1] in (".", "->")
    return not is_member and tokens[start - 1] in (";", "{", "}", ")", *_STATEMENT_WORDS)
