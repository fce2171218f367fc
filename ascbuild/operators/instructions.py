"""How a program's README or run.sh says to build and run it. The text is only read: none of it reaches a shell."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ascbuild.operators.programs import READMES, Program, text_of

MAKER, VERIFIER = "gen_data.py", "verify_result.py"
# A folder may have other names for them.
_VERIFIES = re.compile(r"(?i).*(?:verif|check|compar).*\.py")
_MAKES = re.compile(r"(?i)(?:.*_)?(?:gen|golden).*\.py")
_WITH_DEFAULT = re.compile(r"\$\{(\w+):?[-=]([^}]*)\}")
_EXAMPLE = re.compile(r"(?m)^\s*(?:(?:ba)?sh +|\./)run\.sh((?: +\w[\w.]*)+) *$")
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
    scripts: dict[str, list[Words]] = field(default_factory=dict)
    """The calls of MAKER and of VERIFIER, each a script's name and its arguments."""
    runs: list[Words] = field(default_factory=list)
    """Each an executable's name and its arguments."""
    is_in_build_folder: bool = True
    open_role: str = ""
    """MAKER or VERIFIER, if the last command was one of its calls."""


def read_instructions(program: Program) -> list[Instructions]:
    """The blocks that run something, from the first file that has any."""
    if program.is_lone:
        return []
    readmes = [text_of(program.home / name) for name in READMES]
    for text in readmes:
        # Commands may be shown as plain text, but so is anything else.
        found = _joined([_read_block(body, {}) for body in _shell_blocks(text, (*_SHELLS, "text"))])
        if not (program.is_file and any(run[0] == program.name for block in found for run in block.runs)):
            found = _joined([_read_block(body, {}) for body in _shell_blocks(text, _SHELLS)])
        if found:
            return [_for_sibling(block, program) for block in found]
    script = text_of(program.home / "run.sh")
    # After a `shift`, a position no longer says which argument it is.
    example = None if re.search(r"\bshift\b", script) else _EXAMPLE.search("\n".join(readmes))
    block = _read_block(script, {str(n): word for n, word in enumerate(example[1].split() if example else (), 1)})
    return [block] if block.runs or block.scripts else []


def _for_sibling(block: Instructions, program: Program) -> Instructions:
    """Of several executables that are named after their folder, a README may show only one."""
    names = [program.name, *(run[0] for run in block.runs)]
    if program.is_file and names[0] not in names[1:] and all(name.startswith(program.home.name) for name in names):
        block.runs.append((program.name, *block.runs[0][1:]))
    return block


def expanded(words: Sequence[str], shell: Mapping[str, str]) -> Words | None:
    """None if a variable has no known value."""
    done = tuple(_substituted(word, shell) for word in words)
    return None if any("$" in word for word in done) else done


def _substituted(word: str, shell: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return _substituted(shell[name], {n: v for n, v in shell.items() if n != name}) if name in shell else found[0]

    return _VARIABLE.sub(value, word)


def _shell_blocks(markdown: str, languages: Sequence[str]) -> Iterator[str]:
    parts = _FENCE.split(markdown + "\n")
    return (body for language, body in zip(parts[1::4], parts[2::4], strict=False) if language.lower() in languages)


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


def _read_block(text: str, positions: dict[str, str]) -> Instructions:
    block = Instructions(shell=positions)
    for line in text.replace("\\\n", " ").splitlines():
        for words in _commands(line):
            words = tuple(
                _WITH_DEFAULT.sub(lambda one: f"${{{one[1]}}}" if one[1] in block.shell else one[2], word)
                for word in words
            )
            while words and (found := _ASSIGNMENT.fullmatch(words[0])):
                block.shell.setdefault(found[1], found[2])
                block.remarks.setdefault(found[1], line.partition("#")[2])
                words = words[1:]
            if words and words[0] != "echo":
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
        if token and not token.strip(";&|()"):
            yield tuple(words[words[:1] == ["export"] :])
            words, is_redirected = [], False
        elif token and not token.strip("<>&"):
            words, is_redirected = words[: -1 if words[-1:] == ["2"] else None], True
        elif not is_redirected:
            words.append(token)


def _read_command(block: Instructions, word: str, arguments: Words) -> None:
    command, last_role = PurePosixPath(word), block.open_role
    block.open_role = ""
    if command.name == "cmake":
        found = filter(None, map(_DEFINITION.fullmatch, arguments))
        block.variables |= {one[1]: one[2] for one in found if not _OURS.match(one[1])}
    elif command.name.startswith("python") and arguments:
        _read_script(block, PurePosixPath(arguments[0]), arguments[1:], last_role)
    elif word.startswith("./") and not command.suffix and (command.name, *arguments) not in block.runs:
        block.runs.append((command.name, *arguments))
        if len(command.parts) > 1 and not block.scripts:
            block.is_in_build_folder = False


def _read_script(block: Instructions, script: PurePosixPath, arguments: Words, last_role: str) -> None:
    """Calls in a row all count, as for several outputs. A later one belongs to another case, or another branch."""
    role, pattern = (VERIFIER, _VERIFIES) if block.runs else (MAKER, _MAKES)
    if script.name in (MAKER, VERIFIER):
        role = script.name
    elif not pattern.fullmatch(script.name):
        return
    calls = block.scripts.setdefault(role, [])
    if script.name == role:
        calls[:] = [call for call in calls if call[0] == role]
    if not calls or (role == last_role and script.name == calls[0][0]):
        calls.append((script.name, *arguments))
        block.open_role, block.is_in_build_folder = role, script.parts[0] == ".."
