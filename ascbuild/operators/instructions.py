"""How a program's README or run.sh says to build and run it. The text is only read: none of it reaches a shell."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ascbuild.operators.programs import READMES, Program, text_of

MAKER, VERIFIER = "gen_data.py", "verify_result.py"
_FENCE = re.compile(r"(?m)^[ \t>]*```+[ \t]*(\w*).*\n")
_SHELLS = ("", "bash", "sh", "shell", "console")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_DEFINITION = re.compile(r"-D(\w+)(?::\w+)?=(.*)", re.DOTALL)
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")
# ascbuild's own options decide the chip and what runs it.
_OURS = re.compile(r"CMAKE_(ASC_|BUILD_TYPE|INSTALL_|PREFIX_)|RUN_MODE|SOC_VERSION|ASCEND_")

Words = tuple[str, ...]


@dataclass
class Instructions:
    """One block of commands. Their words may still hold `$NAME`."""

    shell: dict[str, str] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)
    """The comment beside each variable."""
    variables: dict[str, str] = field(default_factory=dict)
    """CMake's."""
    scripts: dict[str, Words] = field(default_factory=dict)
    """The arguments of MAKER and VERIFIER."""
    runs: list[Words] = field(default_factory=list)
    """Each an executable's name and its arguments."""
    is_in_build_folder: bool = True


def read_instructions(program: Program) -> list[Instructions]:
    """The blocks that run something, from the first file that has any."""
    if not program.is_project:
        return []
    for name in (*READMES, "run.sh"):
        text = text_of(program.home / name)
        blocks = map(_read_block, [text] if name.endswith(".sh") else _shell_blocks(text))
        if found := _joined(list(blocks)):
            return found
    return []


def expanded(words: Sequence[str], shell: Mapping[str, str]) -> Words | None:
    """None if a variable has no known value."""
    done = tuple(_VARIABLE.sub(lambda found: shell.get(found[1] or found[2], found[0]), word) for word in words)
    return None if any("$" in word for word in done) else done


def _shell_blocks(markdown: str) -> Iterator[str]:
    parts = _FENCE.split(markdown + "\n")
    return (body for language, body in zip(parts[1::4], parts[2::4], strict=False) if language.lower() in _SHELLS)


def _joined(blocks: Sequence[Instructions]) -> list[Instructions]:
    """A README may give each step a block of its own."""
    whole = [block for block in blocks if block.runs]
    for position, block in enumerate(blocks):
        if block.runs and not block.variables and not block.scripts and len(whole) == 1:
            for other in (*blocks[:position], *blocks[position + 1 :]):
                block.shell, block.remarks = other.shell | block.shell, other.remarks | block.remarks
                block.variables, block.scripts = other.variables | block.variables, other.scripts | block.scripts
                block.is_in_build_folder &= other.is_in_build_folder
    return whole


def _read_block(text: str) -> Instructions:
    block = Instructions()
    for line in text.replace("\\\n", " ").splitlines():
        for words in _commands(line):
            while words and (found := _ASSIGNMENT.fullmatch(words[0])):
                block.shell.setdefault(found[1], found[2])
                block.remarks.setdefault(found[1], line.partition("#")[2])
                words = words[1:]
            if words:
                _read_command(block, words[0], words[1:])
    return block


def _commands(line: str) -> Iterator[Words]:
    """Without their redirections."""
    lexer = shlex.shlex(line.strip().removeprefix("$ "), posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        tokens = list(lexer)
    except ValueError:
        return
    words, is_redirected = list[str](), False
    for token in (*tokens, ";"):
        if token and not token.strip(";&|"):
            yield tuple(words[words[:1] == ["export"] :])
            words, is_redirected = [], False
        elif token and not token.strip("<>&"):
            words, is_redirected = words[: -1 if words[-1:] == ["2"] else None], True
        elif not is_redirected:
            words.append(token)


def _read_command(block: Instructions, word: str, arguments: Words) -> None:
    command = PurePosixPath(word)
    if command.name == "cmake":
        found = filter(None, map(_DEFINITION.fullmatch, arguments))
        block.variables |= {one[1]: one[2] for one in found if not _OURS.match(one[1])}
    elif command.name.startswith("python") and arguments:
        if (script := PurePosixPath(arguments[0])).name in (MAKER, VERIFIER):
            block.scripts.setdefault(script.name, arguments[1:])
            block.is_in_build_folder = script.parts[0] == ".."
    elif word.startswith("./") and not command.suffix and (command.name, *arguments) not in block.runs:
        block.runs.append((command.name, *arguments))
