"""From preprocessed Ascend C to preprocessed C++."""

import re

from ascbuild.builder.translator.address_registers import pass_counters
from ascbuild.builder.translator.arrays import CUBE_SPACES, rewrite_arrays
from ascbuild.builder.translator.choices import SIXTEEN_BITS, type_choices
from ascbuild.builder.translator.constructors import initialise_members
from ascbuild.builder.translator.divisions import defer_divisions
from ascbuild.builder.translator.kernels import KernelOptions, rewrite_kernels
from ascbuild.builder.translator.launches import rewrite_launches
from ascbuild.builder.translator.lookups import declare_called_templates
from ascbuild.builder.translator.namesakes import rename_namesakes
from ascbuild.builder.translator.outline import DEVICE_KEYWORDS, KEYWORDS_WITH_ARGUMENTS
from ascbuild.builder.translator.preprocessed import MARKER, Preprocessed, path_of
from ascbuild.builder.translator.specializations import rewrite_specializations
from ascbuild.builder.translator.stubs import add_stubs
from ascbuild.builder.translator.tokens import LITERAL

_KEYWORDS = {*DEVICE_KEYWORDS, "__aicpu__", "__ubuf__", "__kfc_workspace__", *CUBE_SPACES}
_KEYWORD = re.compile(rf"({LITERAL})|\b(?:{'|'.join(_KEYWORDS)})\b")


def translate(
    source: Preprocessed, options: KernelOptions, *, has_stubs: bool, is_clang: bool
) -> tuple[str, list[str]]:
    """The text, and the declarations of its kernels' stubs."""
    tokens = source.tokens
    # The compiler would blame what is written around a kernel's body.
    for brace in (index for index in tokens.find("{") if tokens.partner(index) == index):
        raise source.error(brace, "this { is never closed; a } is missing somewhere after it")
    _erase_keywords(source)
    if not is_clang:
        _rewrite_for_gcc(source)
    rename_namesakes(source)
    rewrite_kernels(source, options)
    for index, word in enumerate(tokens.words):
        if word in KEYWORDS_WITH_ARGUMENTS:
            tokens.erase(range(index, tokens.partner(index + 1) + 1))
        elif word == "__ssbuf__":
            raise source.unsupported(index, f"{word}, the memory that the cores of an AI core share")
    stubs = add_stubs(source) if has_stubs else []
    declare_called_templates(source)
    rewrite_arrays(source)
    pass_counters(source)
    rewrite_launches(source)
    for function in source.outline.functions:
        if function.is_device and "__host_aicore__" not in function.head:
            defer_divisions(tokens, function)
    if SIXTEEN_BITS.search(" ".join(tokens.words)):
        for function in source.outline.functions:
            if function.is_device or SIXTEEN_BITS.search(" ".join(tokens.words[function.first : function.last])):
                type_choices(tokens, function.inside)
    return _without_keywords_in_ours(tokens.edited(), source), stubs


def with_arrays_in_ub(source: Preprocessed, *, is_clang: bool) -> str:
    """For an operator, whose entry is called as it is."""
    _erase_keywords(source)
    if not is_clang:
        _rewrite_for_gcc(source)
    rewrite_arrays(source)
    return _without_keywords_in_ours(source.tokens.edited(), source)


def _rewrite_for_gcc(source: Preprocessed) -> None:
    """The C++ that the device compiler takes because it is clang."""
    rewrite_specializations(source)
    initialise_members(source)


def _erase_keywords(source: Preprocessed) -> None:
    source.tokens.erase(index for index, word in enumerate(source.tokens.words) if word in _KEYWORDS)


def _without_keywords_in_ours(text: str, source: Preprocessed) -> str:
    """In those of our headers that come after the prelude."""
    ours = tuple(f"{folder}/" for folder in source.our_folders)
    parts, position, is_ours = [], 0, False
    for marker in MARKER.finditer(text):
        part = text[position : marker.start()]
        parts.append(_KEYWORD.sub(r"\1", part) if is_ours and "__" in part else part)
        position, is_ours = marker.start(), path_of(marker[2]).startswith(ours)
    return "".join(parts) + text[position:]
