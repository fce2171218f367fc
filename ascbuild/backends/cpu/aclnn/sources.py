"""The generated headers and source of operators' aclnn functions."""

from collections.abc import Iterable, Sequence

from ascbuild.builder.templates import render
from ascbuild.operators.aclnn import functions_of, headers_of
from ascbuild.operators.model import Target


def header_texts(target: Target) -> dict[str, str]:
    functions = functions_of(target)
    texts = {}
    for header in headers_of(target):
        declarations = (text for one in functions if one.header == header for text in one.declarations)
        texts[header] = render("cpu/templates/aclnn.h.j2", declarations=dict.fromkeys(declarations))
    return texts


def source_text(described: Iterable[tuple[Target, Sequence[str]]]) -> str:
    """Each operator comes with its description."""
    operators = [(words, functions_of(target)) for target, words in described]
    return render("cpu/templates/aclnn.cpp.j2", operators=operators)
