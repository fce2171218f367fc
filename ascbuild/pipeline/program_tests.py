"""`test` of programs: a result for each run of each scenario."""

import shlex
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from ascbuild.builder.programs.build import BuiltProgram
from ascbuild.capacity import default_jobs
from ascbuild.errors import AscbuildError, UnsupportedError
from ascbuild.files import with_shown_paths
from ascbuild.hosts.base import HostLostError
from ascbuild.operators.instructions import Words
from ascbuild.operators.programs import Program
from ascbuild.operators.scenarios import Scenario, find_scenarios
from ascbuild.pipeline.program_builds import (
    Configured,
    Selection,
    check_idle,
    configure_all,
    label_of,
    settings_of,
    socs_for,
)
from ascbuild.pipeline.programs import PROGRAM_TIMEOUT, ProgramRunner
from ascbuild.pipeline.workspace import NotOfferedError, Workspace
from ascbuild.socs import find_soc
from ascbuild.testing.golden_processes import GoldenProcesses
from ascbuild.testing.judge import status_of
from ascbuild.testing.programs.trial import Trial
from ascbuild.testing.results import CaseResult, OperatorSummary, Unverified
from ascbuild.testing.runner import Verdicts
from ascbuild.testing.selection import keyword_filter
from ascbuild.testing.suites import left_out

_ONLY_CASE = "run"


@dataclass(frozen=True)
class ProgramTests:
    workspace: Workspace
    runner: ProgramRunner
    socs: Sequence[str]
    variables: Mapping[str, str]
    keyword: str | None
    seed: int
    timeout: float | None
    check: bool
    jobs: int | None
    options: Sequence[str]
    """Those that a command needs to repeat a case."""

    def judge(self, selection: Selection) -> Verdicts:
        workspace = replace(self.workspace, device_soc=self.runner.soc and find_soc(self.runner.soc.name))
        skipped = [one for one in selection.programs if settings_of(workspace, one).skip]
        wanted = [
            (program, scenario, soc)
            for program in selection.programs
            if program not in skipped
            for soc in socs_for(workspace, program, self.socs, selection.is_narrow)
            for scenario in self._scenarios(program)
        ]
        configured = configure_all(workspace, wanted, self.jobs or default_jobs())
        check_idle(configured, self.variables)
        results = self._results(configured)
        # A scenario that its project keeps for another chip is not owed on this one.
        ran = {result.op for result in results if result.status != "skipped"}
        refused = {(one.label, one.scenario.name) for one in configured if isinstance(one.error, NotOfferedError)}
        owed = (one for one in results if (one.op, one.case) not in refused or one.op not in ran)
        gaps = [_gap(one) for one in owed if one.status in ("skipped", "uncompared")]
        results += map(self._left_out, skipped)
        pairs = dict.fromkeys((result.op, result.soc) for result in results)
        return Verdicts(results, [OperatorSummary(*pair, is_program=True) for pair in pairs], gaps)

    def _scenarios(self, program: Program) -> list[Scenario]:
        scenarios = find_scenarios(program, self.variables)
        if not self.keyword:
            return scenarios
        matches = keyword_filter(self.keyword)
        named = [one for one in scenarios if self.keyword == (one.name or _ONLY_CASE)]
        return named or [one for one in scenarios if matches(f"{program.name} {one.name}")]

    def _left_out(self, program: Program) -> CaseResult:
        reason = left_out(settings_of(self.workspace, program).skip or "")
        return CaseResult(label_of(self.workspace, program), "".join(program.socs[:1]), "all", "skipped", reason)

    def _results(self, configured: Sequence[Configured]) -> list[CaseResult]:
        recipes = list(dict.fromkeys(recipe for one in configured for recipe in one.recipes))
        built = dict(zip(recipes, self.runner.build(recipes) if recipes else (), strict=True))
        cases = [(one, *run) for one in configured for run in _runs(one, [built[recipe] for recipe in one.recipes])]
        progress = self.workspace.progress
        # Programs on a device would take each other's memory.
        pool = ThreadPoolExecutor(1 if self.runner.soc else self.jobs or default_jobs())
        progress.start("testing", len(cases))
        try:
            with closing(GoldenProcesses()) as processes:
                futures = [pool.submit(self._result, processes, *case) for case in cases]
                for future in as_completed(futures):
                    progress.advance(f"{future.result().op} {future.result().case} ({future.result().status})")
        except BaseException:
            self.workspace.host.children.end()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
            progress.finish()
        return [future.result() for future in futures]

    def _result(
        self, processes: GoldenProcesses, one: Configured, name: str, built: BuiltProgram | None, arguments: Words
    ) -> CaseResult:
        root, started = self.workspace.tree.root, time.monotonic()
        result = CaseResult(one.label, one.soc.name, name, "error", repeat=self._command(one))
        timeout = self.timeout or settings_of(self.workspace, one.program).timeout or PROGRAM_TIMEOUT
        trial = Trial(one.program, one.scenario, arguments, root, timeout, self.check, self.seed, processes, one.files)
        try:
            if error := one.error or (built and built.error):
                raise error
            assert built
            with self.workspace.host.children.collecting():
                status, message, ending = trial.judge(partial(self.runner.run, built))
        except HostLostError:
            raise
        except AscbuildError as error:
            missing = error.missing if isinstance(error, UnsupportedError) else ()
            status = "skipped" if isinstance(error, NotOfferedError) else status_of(error)
            return replace(result, status=status, message=with_shown_paths(str(error), root), missing=missing)
        if any(finding.kind == "unsupported" for finding in ending.findings):
            status = "unsupported"
        return replace(
            result,
            status=status,
            message=message + f"\nrepeat with: {result.repeat}" * (status == "failed"),
            findings=ending.findings,
            warnings=ending.warnings,
            printed=ending.output,
            seconds=time.monotonic() - started,
            is_proof=status == "passed",
        )

    def _command(self, one: Configured) -> str:
        words = ["ascbuild", "test", one.label, *self.options]
        words += ["--soc", one.soc.name if one.soc == find_soc(one.soc.name) else one.soc.chip]
        words += [word for pair in self.variables.items() for word in ("-D", "=".join(pair))]
        return shlex.join([*words, *["-k", one.scenario.name] * bool(one.scenario.name)])


def _gap(result: CaseResult) -> Unverified:
    reason = result.message.partition("\n")[0]
    return Unverified(result.op, result.soc, None, reason if result.case == _ONLY_CASE else f"{result.case}: {reason}")


def _runs(one: Configured, built: Sequence[BuiltProgram]) -> Iterator[tuple[str, BuiltProgram | None, Words]]:
    """Each executable runs as the instructions say, and otherwise once, with no arguments."""
    is_only = len(built) == 1 and not one.program.is_file
    runs = [
        (executable, words)
        for executable in built
        for words in [run for run in one.scenario.runs if run[0] == executable.recipe.name or is_only]
        or [(executable.recipe.name,)]
    ]
    for executable, words in runs:
        name = " ".join(filter(None, (one.scenario.name, *words * (len(runs) > 1))))
        yield name or _ONLY_CASE, executable, words[1:]
    if not built:
        yield one.scenario.name or _ONLY_CASE, None, ()
