"""The settings in an operator's CMake files. Conditions are not evaluated: every command counts."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ascbuild import reads

_TOKEN = re.compile(r'#\[\[.*?\]\]|#[^\n]*|"(?:[^"\\]|\\.)*"|[()]|[^\s()#"]+', re.DOTALL)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_KEYWORDS = {
    "ACLNNTYPE", "AUTO_SYNC", "COMPUTE_UNIT", "COMPUTE_UNITS", "DEPENDENCIES", "DIR", "DISABLE_IN_OPP", "HOSTNAME",
    "IMPL_MODE", "KERNEL_DIR", "KERNEL_FILE", "KERNEL_SRC", "MODE", "OP_TYPE", "OPTIONS", "OPTYPE", "SIMPLIFIED_KEY",
    "TILING_DIR",
}  # fmt: skip

Arguments = dict[str, list[str]]


class CMake:
    def __init__(self, folder: Path) -> None:
        files = (folder / part / "CMakeLists.txt" for part in ("", "op_host", "op_kernel"))
        texts = (reads.read(file).decode("utf-8-sig", "replace") for file in files if reads.is_file(file))
        self._commands = list(_commands(text.replace("\r\n", "\n").replace("\r", "\n") for text in texts))

    def kernel_settings(self, op_type: str, soc: str) -> Arguments:
        """The arguments of the first `add_kernel_sources` that serves this SoC."""
        return next(self._serving("add_kernel_sources", op_type, soc), {})

    def kernel_file(self, op_type: str, soc: str) -> str | None:
        if source := self.kernel_settings(op_type, soc).get("KERNEL_SRC"):
            return source[0] if Path(source[0]).suffix else f"{source[0]}.cpp"
        for arguments in self._serving("npu_op_kernel_sources", op_type, soc):
            if arguments.get("KERNEL_FILE"):
                return str(Path(*arguments.get("KERNEL_DIR", []), arguments["KERNEL_FILE"][0]))
        return None

    def project_options(self, op_type: str, soc: str) -> list[str]:
        """The device compiler options of an msopgen project."""
        names = ("add_ops_compile_options", "npu_op_kernel_options")
        return [
            option
            for name in names
            for arguments in self._serving(name, op_type, soc)
            if {"ALL", op_type} & set(arguments[""])
            for option in arguments.get("OPTIONS", [])
        ]

    def tiling_folder(self, soc: str) -> str | None:
        for name, arguments in self._commands:
            if name.endswith("modules_sources"):
                folders = dict(zip(arguments.get("COMPUTE_UNIT", []), arguments.get("TILING_DIR", []), strict=False))
                if soc in folders:
                    return folders[soc]
        return None

    def aclnn_type(self, name: str) -> str:
        """`OPTYPE` and `ACLNNTYPE` are lists that go together."""
        for _, given in self._commands:
            if kinds := given.get("ACLNNTYPE"):
                return dict(zip(given.get("OPTYPE", []), kinds, strict=False)).get(name, kinds[0])
        return ""

    @property
    def dependencies(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for _, given in self._commands for name in given.get("DEPENDENCIES", [])))

    def _serving(self, command: str, op_type: str, soc: str) -> Iterator[Arguments]:
        for name, arguments in self._commands:
            units = arguments.get("COMPUTE_UNITS") or arguments.get("COMPUTE_UNIT") or [soc]
            if name == command and soc in map(str.lower, units) and op_type in arguments.get("OP_TYPE", [op_type]):
                yield arguments


def _commands(texts: Iterable[str]) -> Iterator[tuple[str, Arguments]]:
    variables: dict[str, str] = {}
    for text in texts:
        name, depth = "", 0
        words: list[str] = []
        for token in _TOKEN.findall(text):
            if token in ("(", ")"):
                depth += 1 if token == "(" else -1
                if depth == 0 and name == "set" and words:
                    variables[words[0]] = ";".join(words[1:])
                elif depth == 0 and name == "list" and words[:1] == ["APPEND"] and words[1:]:
                    variables[words[1]] = ";".join(filter(None, [variables.get(words[1]), *words[2:]]))
                elif depth == 0:
                    yield name, by_keyword(words)
            elif token[0] == "#":
                continue
            elif depth == 0:
                name, words = token.lower(), []
            else:
                expanded = _VARIABLE.sub(lambda found: variables.get(found[1], ""), token)
                words += expanded[1:-1].split(";") if token[0] == '"' else filter(None, expanded.split(";"))


def by_keyword(words: list[str]) -> Arguments:
    arguments: Arguments = {"": []}
    keyword = ""
    for word in words:
        if word in _KEYWORDS:
            keyword = word
        else:
            arguments.setdefault(keyword, []).append(word)
    return arguments
