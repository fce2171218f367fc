"""C++ text as tokens, and edits to it that leave every line its number."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import compress, count

LITERAL = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"""
_COMMENT = r"//(?:\\\r?\n|[^\n])*|/\*.*?\*/"
_DIRECTIVE = rf"^[ \t]*#(?:\\\r?\n|{LITERAL}|{_COMMENT}|[^\n])*"
_WORD = "|".join(
    (
        r'(?:u8|[uUL])?R"(?P<fence>[^\s()\\]{0,16})\(.*?\)(?P=fence)"',
        rf"(?:u8|[uUL])?(?:{LITERAL})",
        r"\.?[0-9](?:[eEpP][-+]|'\w|[\w.])*",
        r"(?:[\w$]|[^\0-\x7f]|\\[uU])+",
        # A `>` stays alone, since it may close a template's arguments.
        r"<<<|::|->|\.\.\.|<<=?|[-+*/%^&|=!<>]=|&&|\|\||[^\s\\]",
    )
)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_BRACKETS = {*_OPENERS, *_OPENERS.values()}
_KEPT = re.compile(r"[^\n]")


class Tokens:
    def __init__(self, text: str, spans: Iterable[tuple[int, int]] | None = None, *, in_macros: bool = False) -> None:
        """Of the `spans`, or of the whole text. Directives are passed over, unless it looks `in_macros`."""
        self.text = text
        self.words: list[str] = []
        self.starts: list[int] = []
        for start, end in [(0, len(text))] if spans is None else spans:
            words, starts = (_split if spans is None else _split_part)(text[start:end], in_macros)
            self.words += words
            self.starts += map(start.__add__, starts)
        self._partners = _paired(self.words)
        self._before: dict[int, str] = {}
        self._instead: dict[int, str] = {}
        self._after: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, index: int) -> str:
        """Empty beyond either end."""
        return self.words[index] if 0 <= index < len(self.words) else ""

    def is_name(self, index: int) -> bool:
        return self[index].isidentifier()

    def partner(self, index: int) -> int:
        """The bracket that matches this one. Any other token is its own partner."""
        return self._partners.get(index, index)

    def end(self, index: int) -> int:
        return self.starts[index] + len(self.words[index])

    def find(self, word: str, first: int = 0, end: int | None = None) -> Iterator[int]:
        try:
            while True:
                yield (first := self.words.index(word, first, len(self) if end is None else end))
                first += 1
        except ValueError:
            return

    def outermost(self, first: int, end: int) -> Iterator[int]:
        """The tokens that no brackets in the range enclose. An opening one stands for its whole group."""
        while first < end:
            yield first
            first = max(first, self.partner(first)) + 1

    def pieces(self, first: int, end: int) -> list[range]:
        """A list of declarators or parameters, split at the commas that are not among a template's arguments."""
        pieces, depth, is_value = [], 0, False
        for index in self.outermost(first, end):
            word = self.words[index]
            is_value = is_value or (word == "=" and not depth)
            if word == "<" and not (is_value and self.closing_angle(index) is None):
                depth += 1
            elif word == ">" and depth:
                depth -= 1
            elif word == "," and not depth:
                pieces.append(range(first, index))
                first, is_value = index + 1, False
        return [*pieces, range(first, end)] if first < end else pieces

    def closing_angle(self, index: int) -> int | None:
        """The `>` for this `<`, if its statement has one."""
        depth = 0
        for other in self.outermost(index, len(self)):
            if (word := self.words[other]) in (";", "<<<", *_OPENERS):
                break
            if not (depth := depth + (word == "<") - (word == ">")):
                return other
        return None

    def spelled(self, indices: Iterable[int]) -> str:
        """On one line, as written but for the edits to single tokens."""
        text, last = "", None
        for index in indices:
            text += " " * (last not in (None, self.starts[index])) + self._instead.get(index, self.words[index])
            last = self.end(index)
        return text.strip()

    def is_replaced(self, index: int) -> bool:
        return index in self._instead

    def replace(self, index: int, text: str) -> None:
        self._instead[index] = text

    def erase(self, indices: Iterable[int]) -> None:
        for index in indices:
            self._instead[index] = _KEPT.sub(" ", self.words[index])

    def prepend(self, index: int, text: str) -> None:
        self._before[index] = self._before.get(index, "") + text

    def append(self, index: int, text: str) -> None:
        self._after[index] = self._after.get(index, "") + text

    def edited(self) -> str:
        parts, position = [], 0
        for index in sorted({*self._before, *self._instead, *self._after}):
            parts += [self.text[position : self.starts[index]], self._before.get(index, "")]
            parts += [self._instead.get(index, self.words[index]), self._after.get(index, "")]
            position = self.end(index)
        return "".join(parts) + self.text[position:]


def _split(text: str, in_macros: bool) -> tuple[list[str], list[int]]:
    """The words, and where each starts."""
    skipped = _COMMENT if in_macros else f"{_DIRECTIVE}|{_COMMENT}"
    pattern = re.compile(f"{skipped}|(?P<word>{_WORD})", re.MULTILINE | re.DOTALL | re.ASCII)
    found = [one for one in pattern.finditer(text) if one.lastgroup]
    return [one["word"] for one in found], [one.start() for one in found]


# A source is preprocessed for the host and for each kind of core, and its headers mostly come out the same.
_split_part = lru_cache(1 << 14)(_split)


def _paired(words: list[str]) -> dict[int, int]:
    """A bracket that nothing matches is left for the compiler to report."""
    partners: dict[int, int] = {}
    opened: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    for index in compress(count(), map(_BRACKETS.__contains__, words)):
        if (word := words[index]) in opened:
            opened[word].append(index)
        elif waiting := opened[_OPENERS[word]]:
            partners[index] = opener = waiting.pop()
            partners[opener] = index
    return partners
