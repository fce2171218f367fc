"""One run of a program between its folder's scripts, and the verdict on it."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascbuild.backends.programs import Ending, Invocation
from ascbuild.errors import OperatorError
from ascbuild.files import shown
from ascbuild.operators.instructions import MAKER, VERIFIER
from ascbuild.operators.programs import Program
from ascbuild.operators.scenarios import Scenario, find_script
from ascbuild.testing.golden_processes import GoldenProcesses
from ascbuild.testing.programs import result_files, scratch
from ascbuild.testing.programs.statements import fault_of, stated_failure, states_success
from ascbuild.testing.results import Status
from ascbuild.testing.script_watching import ScriptEnd, run_script
from ascbuild.testing.user_code import UserFile

_NO_EVIDENCE = (
    "it ran to its end, and nothing says whether its result is right; have it print `test pass!` or `test failed!`, "
    f"or add scripts/{VERIFIER}"
)
_SHOWN_LINES = 6


class Verdict(NamedTuple):
    status: Status
    message: str
    ending: Ending


@dataclass(frozen=True)
class Trial:
    program: Program
    scenario: Scenario
    arguments: Sequence[str]
    root: Path
    timeout: float
    check: bool
    seed: int
    processes: GoldenProcesses
    provided: Mapping[Path, Path]
    """The files that its project puts beside the executable, by their names there."""

    def judge(self, run: Callable[[Invocation], Ending]) -> Verdict:
        with tempfile.TemporaryDirectory(prefix="ascbuild-") as name:
            copy = Path(name).resolve() / self.program.home.name
            working = copy / "build" if self.scenario.is_in_build_folder and self.program.is_project else copy
            scratch.fill(copy, self.program, working, self.provided)
            dtypes = self._make_data(copy, working)
            before = scratch.stamps(copy)
            ending = run(Invocation(self.arguments, working, self.timeout, self.check))
            if fault := fault_of(ending, self.root):
                return Verdict("failed", fault, ending)
            outputs = [file for file, stamp in scratch.stamps(copy).items() if stamp != before.get(file)]
            # A golden that the program itself writes counts too.
            pairs = result_files.paired(outputs, sorted({*before, *outputs}, key=lambda file: working in file.parents))
            status, message = self._verify(copy, working, outputs, pairs, ending) or _compare(pairs, dtypes, ending)
        if status == "passed" and ending.launches == 0:
            return Verdict("uncompared", "it launched no kernel, so its result says nothing of one", ending)
        return Verdict(status, message, ending)

    def _make_data(self, copy: Path, working: Path) -> Mapping[Path, np.dtype]:
        if not (script := find_script(self.program, MAKER)):
            return {}
        end = self._run(script, self.scenario.maker or (), copy, working, watch=True)
        if end.problem:
            raise OperatorError(_with_printed(end.problem, end))
        return end.dtypes

    def _verify(
        self, copy: Path, working: Path, outputs: Sequence[Path], pairs: Sequence[tuple[Path, Path]], ending: Ending
    ) -> tuple[Status, str] | None:
        """None if there is no script, or if it would accept anything."""
        if not (script := find_script(self.program, VERIFIER)):
            return None
        given = self.scenario.verifier
        calls = [given] if given is not None else [tuple(map(str, pair)) for pair in pairs] or [()]

        def objection() -> str | None:
            for end in (self._run(script, arguments, copy, working) for arguments in calls):
                if end.problem or stated_failure(end.printed):
                    return _with_printed(end.problem or f"{shown(script, self.root)} finds the result wrong", end)
            return None

        if message := objection():
            return "failed", message
        # The script has proved something only if it can fail.
        results = [file for file in outputs if not scratch.GOLDEN.search(file.name)]
        result_files.spoil(results)
        try:
            return ("passed", "") if results and objection() else None
        finally:
            result_files.spoil(results)

    def _run(self, script: Path, arguments: Sequence[str], copy: Path, working: Path, watch: bool = False) -> ScriptEnd:
        file = UserFile(copy / script.relative_to(self.program.home), shown(script, self.root), self.timeout)
        with self.processes.apart(file) as apart:
            return apart.call(file, run_script, file, arguments, working, copy, self.root, self.seed, watch)


def _compare(pairs: Sequence[tuple[Path, Path]], dtypes: Mapping[Path, np.dtype], ending: Ending) -> tuple[Status, str]:
    says_so = states_success(ending.output)
    if differences := list(filter(None, (result_files.difference(*pair, dtypes, says_so) for pair in pairs))):
        return "failed", "\n".join(differences)
    has_data = any(golden.stat().st_size for _, golden in pairs)
    return ("passed", "") if says_so or has_data else ("uncompared", _NO_EVIDENCE)


def _with_printed(message: str, end: ScriptEnd) -> str:
    lines = end.printed.strip().splitlines()
    half = _SHOWN_LINES // 2
    return "\n  ".join([message, *(lines if len(lines) <= _SHOWN_LINES else [*lines[:half], "...", *lines[-half:]])])
