"""What the log of a program's failed step means."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ascbuild.builder.diagnostics import explain
from ascbuild.builder.missing import missing_in_program, runtime_names
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError

_NO_LIBRARY = re.compile(r"cannot find (?:-l)?([^\s:]+)")
_NO_MAIN = re.compile(r"undefined (?:reference to .main'|symbol: main$)", re.MULTILINE)
_NO_RUNTIME = re.compile(
    r"error: (?=.*(?:not declared|not been declared|does not name|undeclared|unknown type)).*?\W(acl\w+).*"
)
_HEADERS = {
    "aclprof": "acl/acl_prof.h",
    r"aclnn|acl\w*(?:Tensor|Scalar|Array|Executor|View|Storage)": "aclnn/aclnn_base.h",
    "": "acl/acl.h",
}
# The compiler would name the code that the translator wrote.
_REWORDED = {
    re.compile(r"ascbuild_(?:leniently|on_device)_|ascbuild::program::ValueOrAddress<(\w+)>"): r"\1",
    re.compile(r"(?<=error: ).*(?:ascbuild::program::Launch|'Launch'|DynamicBytes).*"): (
        "a launch's settings are <<<blocks, bytes of UB, stream>>>, or with --enable-simt <<<grid, threads, bytes of "
        "UB, stream>>>; one of these has another type"
    ),
    re.compile(r"(?<=error: ).*(?:\bascbuild_(?:type|element|aligned)_\d|declaredArray).*"): (
        "a variable in UB needs a complete type and a constant length; for a length that the launch gives, declare "
        "`extern __ubuf__ T name[];`"
    ),
}


def explain_program(logs: Iterable[str], root: Path, is_ours: Callable[[Path], bool]) -> AscbuildError:
    texts = []
    for log in logs:
        if library := _NO_LIBRARY.search(log) if "error: ld" in log or "linker command" in log else None:
            return UnavailableError(f"the program links the library {library[1]}, which this machine lacks")
        if _NO_MAIN.search(log):
            return OperatorError("the program has no main function; add one, or the source that has it")
        if (found := _NO_RUNTIME.search(log)) and found[1] in runtime_names():
            header = next(header for pattern, header in _HEADERS.items() if re.match(pattern, found[1]))
            log = f'{log[: found.start()]}error: {found[1]} is not declared; add #include "{header}"'
        for pattern, wording in _REWORDED.items():
            log = pattern.sub(wording, log)
        texts.append(log)
    return explain(texts, root, is_ours, missing_in_program, blames_us=True)
