"""One libclang translation unit."""

import ctypes
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from clang import cindex

from ascbuild.errors import OperatorError
from ascbuild.source.facts import Message, Preprocessed
from ascbuild.source.nodes import Kind, Node, bind

_MAIN = "ascbuild-reader.cpp"
_KEEP_GOING = 0x200
# A fixed target keeps results, and the meaning of `long` and `char`, the same on every machine.
_FLAGS = ("-xc++", "-std=c++17", "--target=x86_64-linux-gnu", "-nostdinc", "-ferror-limit=0", "-fno-spell-checking")
_WARNINGS = ("-Wno-everything", "-W#pragma-messages", "-Wdeprecated-pragma")
_NOT_FOUND = "' file not found"
_SCOPES = {Kind.NAMESPACE, Kind.LINKAGE_SPEC}

_file_contents = bind(
    "clang_getFileContents", ctypes.c_void_p, cindex.TranslationUnit, cindex.File, ctypes.POINTER(ctypes.c_size_t)
)


@dataclass(frozen=True)
class Diagnostic:
    file: str
    line: int
    offset: int
    text: str
    is_error: bool

    def __str__(self) -> str:
        return f"{self.where}: {self.text}"

    @property
    def where(self) -> str:
        return f"{os.path.realpath(self.file)}:{self.line}"


class Unit:
    def __init__(self, text: str, args: Sequence[str], *, bodies: bool, edited: Mapping[str, bytes] = {}) -> None:
        self._request = (text, args, bodies)
        options = _KEEP_GOING | (0 if bodies else cindex.TranslationUnit.PARSE_SKIP_FUNCTION_BODIES)
        try:
            self._unit = cindex.Index.create().parse(
                _MAIN, [*_FLAGS, *(["-w"] if bodies else _WARNINGS), *args], [(_MAIN, text), *edited.items()], options
            )
        except cindex.TranslationUnitLoadError as error:
            raise OperatorError(f"libclang could not read this source at all:\n{text}") from error
        self._diagnostics = [_plain(diagnostic) for diagnostic in self._unit.diagnostics]
        errors = [diagnostic for diagnostic in self._diagnostics if diagnostic.is_error]
        self.errors = [error for error in errors if _NOT_FOUND not in error.text]
        self.missing_includes = list(dict.fromkeys(e.text.split("'")[1] for e in errors if _NOT_FOUND in e.text))

    def close(self) -> None:
        """Nodes refer to each other, so the collector would let hundreds of parsed units pile up."""
        cindex.conf.lib.clang_disposeTranslationUnit(self._unit)
        self._unit.obj = self._unit._as_parameter_ = None

    def with_files(self, contents: Mapping[str, bytes]) -> "Unit":
        """The same unit, parsed as if the files held these contents."""
        text, args, bodies = self._request
        return Unit(text, args, bodies=bodies, edited=contents)

    def files(self) -> dict[str, bytes]:
        """Each included file, as clang read it."""
        contents = {}
        for inclusion in self._unit.get_includes():
            size = ctypes.c_size_t()
            start = _file_contents(self._unit, inclusion.include, ctypes.byref(size))
            contents[inclusion.include.name] = ctypes.string_at(start, size.value)
        return contents

    def preprocessed(self) -> Preprocessed:
        messages = []
        for diagnostic in self._diagnostics:
            if not diagnostic.is_error and "@" in diagnostic.text:
                kind, _, text = diagnostic.text.partition("@")[2].partition(" ")
                messages.append(Message(kind, text.strip(), diagnostic.where))
        errors = [error.text for error in self.errors if error.file == _MAIN and "preprocessor" in error.text]
        return Preprocessed(messages, self.missing_includes, errors)

    @cached_property
    def declarations(self) -> list[Node]:
        """Everything at namespace scope, in order."""

        def walk(scope: Node) -> Iterator[Node]:
            for child in scope.children:
                if child.kind not in _SCOPES:
                    yield child
                elif not child.is_ours:
                    yield from walk(child)

        return list(walk(Node(self._unit.cursor)))

    def error_in(self, node: Node) -> Diagnostic | None:
        if not self.errors:
            return None
        start, end = node.cursor.extent.start, node.cursor.extent.end
        file = start.file.name if start.file else ""
        return next((e for e in self.errors if e.file == file and start.offset <= e.offset <= end.offset), None)


def _plain(diagnostic: cindex.Diagnostic) -> Diagnostic:
    """A libclang diagnostic must not outlive its unit."""
    place = diagnostic.location
    is_error = diagnostic.severity >= cindex.Diagnostic.Error
    return Diagnostic(place.file.name if place.file else "", place.line, place.offset, diagnostic.spelling, is_error)
