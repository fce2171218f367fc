"""Lets `ReduceSum<float>(a, b)` find AscendC's function by its arguments, with no `using namespace`.

The device compiler does so. Before C++20, g++ takes the `<` for an operator unless it sees some template of that name.
"""

import re

from ascbuild.builder.translator.preprocessed import Preprocessed

_CAMEL_CASE = re.compile(r"[A-Z]\w*[a-z]")
_QUALIFIERS = ("::", ".", "->", "template")
_DECLARERS = ("class", "struct", "union", "using")


def declare_called_templates(source: Preprocessed) -> None:
    tokens = source.tokens
    if any(
        tokens[index + 1] == "namespace" and "AscendC" in tokens.words[index : index + 4]
        for index in tokens.find("using")
    ):
        return
    called = {
        tokens[index - 1]
        for function in source.outline.functions
        if function.is_device
        for index in tokens.find("<", function.inside.start, function.inside.stop)
        if _CAMEL_CASE.match(tokens[index - 1]) and tokens[index - 2] not in _QUALIFIERS
        if (end := tokens.closing_angle(index)) and tokens[end + 1] == "("
    }
    # Any other use may be of a class or a constant, whose name a function would clash with.
    for index, word in enumerate(tokens.words):
        if word in called and (tokens[index + 1] not in ("<", "(") or tokens[index - 1] in _DECLARERS):
            called.remove(word)
    for name in sorted(called):
        tokens.prepend(0, f"template <class> void {name}(struct ascbuild_no_argument*); ")
