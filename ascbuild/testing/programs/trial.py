"""One run of a program between its folder's scripts, and the verdict on it."""

import os
import re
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
from ascbuild.operators.programs import Program, text_of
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
_TOO_MUCH = "it printed more than is kept, so a line that says it failed could be missed; have it print less"
_RUNS_COMMAND = re.compile(r"\b(?:system|popen)\s*\(")
_LOG = re.compile(r"(?:\./)?[\w.-]+\.log")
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
            copy = scratch.place(Path(name).resolve(), self.program, self._top)
            working = copy / "build" if self.scenario.is_in_build_folder and not self.program.is_lone else copy
            # Then its scripts make the data in its own folder.
            elsewhere = scratch.starting_folder(copy, self.program, self._top)
            working = copy if elsewhere else working
            scratch.fill(copy, self.program, working, self.provided)
            dtypes = self._make_data(copy, working)
            before = scratch.stamps(copy)
            ending = run(Invocation(self.arguments, elsewhere or working, self.timeout, self.check))
            if fault := fault_of(ending, self.root):
                return Verdict("failed", fault, ending)
            outputs = [file for file, stamp in scratch.stamps(copy).items() if stamp != before.get(file)]
            # A golden that the program itself writes counts too.
            pairs = result_files.paired(outputs, sorted({*before, *outputs}, key=lambda file: working in file.parents))
            status, message = self._verify(copy, working, outputs, pairs, ending) or _compare(pairs, dtypes, ending)
        if status == "passed" and ending.launches == 0:
            return Verdict("uncompared", "it launched no kernel, so its result says nothing of one", ending)
        return Verdict(status, message, ending)

    @property
    def _top(self) -> Path:
        """Of the user's tree: the repository, or else the root."""
        home = self.program.home
        top = next((folder for folder in (home, *home.parents) if (folder / ".git").exists()), home)
        return self.root if top.is_relative_to(self.root) else top

    def _is_ours_to_run(self, name: str) -> bool:
        """Whether the folder has that script, and the program does not run it itself."""
        home = self.program.home
        if not find_script(self.program, name):
            return False
        texts = map(text_of, (*self.program.sources, *home.glob("*.h"), *home.glob("*/*.h")))
        return not any(_RUNS_COMMAND.search(text) and re.search(rf'/{name}[ "]', text) for text in texts)

    def _make_data(self, copy: Path, working: Path) -> Mapping[Path, np.dtype]:
        dtypes: dict[Path, np.dtype] = {}
        for call in self.scenario.makers or [(MAKER,)] * self._is_ours_to_run(MAKER):
            end = self._run(call, copy, working, watch=True)
            if end.problem:
                raise OperatorError(_with_printed(end.problem, end))
            dtypes |= end.dtypes
        return dtypes

    def _verify(
        self, copy: Path, working: Path, outputs: Sequence[Path], pairs: Sequence[tuple[Path, Path]], ending: Ending
    ) -> tuple[Status, str] | None:
        """None if there is no script, or if it would accept anything."""
        if not (self.scenario.verifiers or self._is_ours_to_run(VERIFIER)):
            return None
        calls = self.scenario.verifiers or [(VERIFIER, *map(str, pair)) for pair in pairs] or [(VERIFIER,)]
        # The instructions have a shell keep what the program prints, for the script to read.
        for name in {word for call in calls for word in call[1:] if _LOG.fullmatch(word)}:
            if not os.path.lexists(working / name):
                (working / name).write_text(ending.output, errors="replace")

        def objection() -> str | None:
            for call in calls:
                if (end := self._run(call, copy, working)).problem or stated_failure(end.printed):
                    script = shown(self._script(call), self.root)
                    return _with_printed(end.problem or f"{script} finds the result wrong", end)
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

    def _script(self, call: Sequence[str]) -> Path:
        script = find_script(self.program, call[0])
        assert script
        return script

    def _run(self, call: Sequence[str], copy: Path, working: Path, watch: bool = False) -> ScriptEnd:
        script = self._script(call)
        file = UserFile(copy / script.relative_to(self.program.home), shown(script, self.root), self.timeout)
        with self.processes.apart(file) as apart:
            return apart.call(file, run_script, file, call[1:], working, copy, self._top, self.seed, watch)


def _compare(pairs: Sequence[tuple[Path, Path]], dtypes: Mapping[Path, np.dtype], ending: Ending) -> tuple[Status, str]:
    says_so = not ending.is_cut and states_success(ending.output)
    if differences := list(filter(None, (result_files.difference(*pair, dtypes, says_so) for pair in pairs))):
        return "failed", "\n".join(differences)
    has_data = any(golden.stat().st_size for _, golden in pairs)
    if says_so or has_data:
        return "passed", ""
    return "uncompared", _TOO_MUCH if ending.is_cut else _NO_EVIDENCE


def _with_printed(message: str, end: ScriptEnd) -> str:
    lines = end.printed.strip().splitlines()
    half = _SHOWN_LINES // 2
    return "\n  ".join([message, *(lines if len(lines) <= _SHOWN_LINES else [*lines[:half], "...", *lines[-half:]])])
