"""The logs of CANN steps, as one error that names the user's own files."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ascbuild.builder.cann.part_sources import API
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.builder.diagnostics import explain
from ascbuild.builder.step import Step
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError

_UNDEFINED = r"undefined (?:reference to .|symbol:? )(?:\w+ )*"
_MISSING_ATVOSS = re.compile(r"error: '?((?:op_common/)?atvoss/[\w./]+)(?:' file not found|: No such file)")
_MISSING_MODULE = re.compile(r"(?:ModuleNotFoundError|ImportError)\W.*|No module named \S+")
_PLACE = re.compile(r"^(In file included from | +from |)([^\s:][^:\n]*)(?=:\d+[:,]|: In |: At )", re.MULTILINE)
_COMPILE_ERROR = re.compile(r"^/.*:\d+:\d+: (?:fatal )?error: ", re.MULTILINE)
_LINKER_LINE = re.compile(r"^.*(?:ld\.lld|undefined (?:symbol|reference)).*\n?", re.MULTILINE)
_EXCEPTION = re.compile(r"^(?:\[ERROR\].*|\w*(?:Exception|Error): .*)", re.MULTILINE)
_SHOWN_EXCEPTIONS = 4
_OPBASE_REMEDY = """\
Get opbase (the cann/opbase repository) and add it in ascbuild.toml:
    include_dirs = ["opbase/pkg_inc/op_common", "opbase/include/op_common", "opbase/pkg_inc", "opbase/include"]
    host_sources = ["opbase/src/op_common/atvoss/elewise/elewise_tiling.cpp", ...]  # those that the tiling calls"""


def explain_steps(
    failed: Sequence[tuple[Step, str]], origins: Mapping[Path, Path], root: Path, toolkit: Toolkit, folder: Path
) -> AscbuildError:
    logs = [restore_paths(log, origins, step.folder) for step, log in failed]
    for log in logs:
        if missing := _MISSING_ATVOSS.search(log):
            return UnavailableError(
                f"the operator needs atvoss ({missing[1]}), which {toolkit} lacks. {_OPBASE_REMEDY}"
            )
        if missing := re.search(f"{_UNDEFINED}Ops::Base::[^'\n]*", log):
            return UnavailableError(f"{toolkit} lacks host code of atvoss: {missing[0]}. {_OPBASE_REMEDY}")
        if toolkit.python_problem and "Traceback" in log and not _COMPILE_ERROR.search(log):
            return UnavailableError(f"{toolkit.python_advice}, or use --driver bisheng")
        if missing := _MISSING_MODULE.search(log):
            return UnavailableError(
                f"the toolkit's operator compiler cannot start: {missing[0]}\nInstall CANN's Python requirements for "
                f"{toolkit.tools.get('python')}, name another Python in HI_PYTHON, or use --driver bisheng."
            )

    def is_ours(path: Path) -> bool:
        return path not in users and not (path.is_relative_to(root) and not path.is_relative_to(folder))

    users = {path.resolve() for path in origins.values()}
    error = explain(map(_cause, logs), root, is_ours)
    notes = _remedies(failed, toolkit) if isinstance(error, OperatorError) else []
    return OperatorError("\n".join([str(error), *notes])) if notes else error


def _remedies(failed: Sequence[tuple[Step, str]], toolkit: Toolkit) -> list[str]:
    notes = []
    if link := next((step for step, log in failed if "-shared" in step.argv and re.search(_UNDEFINED, log)), None):
        remedy = "define it, or add its source to `host_sources` in ascbuild.toml"
        if link.part == API:
            remedy = "define it under op_api/, or install CANN's ops package if it belongs to a built-in operator"
        notes.append(f"Neither {Path(link.outputs[0]).name} nor {toolkit} defines that; {remedy}.")
    parts = sorted({step.part for step, _ in failed if step.part})
    return notes + [f"To package without {part}/, give --leave-out {part}." for part in parts]


def restore_paths(text: str, origins: Mapping[Path, Path], folder: str | None = None) -> str:
    """Where a line starts with a staged copy, it gets the original. Relative names are read from `folder`."""

    def original(place: re.Match[str]) -> str:
        path = Path(os.path.normpath(Path(folder or "/", place[2])))
        return f"{place[1]}{origins[path]}" if path in origins else place[0]

    return _PLACE.sub(original, text)


def _cause(log: str) -> str:
    """The operator compiler ignores a failed compile, then fails to link and reports that in a Python traceback."""
    if _COMPILE_ERROR.search(log):
        return _LINKER_LINE.sub("", log)
    return "\n".join(list(dict.fromkeys(_EXCEPTION.findall(log)))[:_SHOWN_EXCEPTIONS]) or log
