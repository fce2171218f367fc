"""Runs one case and gives its verdict."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ascbuild.backends.base import Execution, Prepared
from ascbuild.backends.call import Array, Call, list_name
from ascbuild.builder.plan import Job
from ascbuild.errors import (
    AscbuildError,
    HostCodeError,
    OpenShapeError,
    OperatorError,
    OutputTooLargeError,
    ShapeNeededError,
    ShapeRejectedError,
    UnavailableError,
    UnsupportedError,
)
from ascbuild.files import with_shown_paths
from ascbuild.hosts.base import HostLostError
from ascbuild.testing.cases import Case, Recorded
from ascbuild.testing.comparison import Standard, compare, decoded
from ascbuild.testing.doubts import second_thoughts
from ascbuild.testing.failures.evidence import Compared, Evidence, Tensors
from ascbuild.testing.golden import Golden
from ascbuild.testing.magnitudes import where_it_counts
from ascbuild.testing.results import CaseResult, Errors, Status
from ascbuild.testing.scale import one_result, probed_scale
from ascbuild.testing.updates import settle
from ascbuild.testing.user_code import MissingPackageError, SlowCodeError

# A golden that loops in Python may need minutes for our larger cases, which nobody asked for.
_GENERATED_SECONDS = 10


def status_of(error: AscbuildError) -> Status:
    if isinstance(error, MissingPackageError):
        return "skipped"
    return "unsupported" if isinstance(error, UnavailableError) else "error"


def over_limit(max_elements: int) -> str:
    return f"a tensor is over the limit of {max_elements} elements; raise --max-elements"


class _Verdict(NamedTuple):
    status: Status
    message: str = ""
    errors: Errors | None = None
    is_proof: bool = False
    compared: Sequence[Compared] = ()


@dataclass(frozen=True)
class Judge:
    label: str
    job: Job
    prepared: Prepared | None
    golden: Golden | AscbuildError | None
    """An error is reported only for cases whose kernel gives no finding."""
    root: Path
    method: str
    timeout: float
    max_elements: int
    is_patient: bool
    """The user has chosen a time limit, and so gets every case."""
    built_keys: set[int] = field(default_factory=set)
    too_slow: dict[int, str] = field(default_factory=dict)
    """The sizes of generated cases that the golden did not finish, each with its message."""

    def result(self, case: Case) -> CaseResult:
        if self.is_patient or not (case.is_vouched and case.origin == "generated" and isinstance(self.golden, Golden)):
            return self._result(case)
        if self.too_slow and case.elements * 2 > (least := min(self.too_slow)):
            case = replace(case, obstacle=case.obstacle or ("skipped", self.too_slow[least]))
        return replace(self, golden=self.golden.within(_GENERATED_SECONDS))._result(case)

    def _result(self, case: Case) -> CaseResult:
        case, result = self._first_taken(case)
        if result.status == "failed" and not (result.is_rejected or result.has_hung):
            return second_thoughts(case, result, self._attempt)
        return result

    def _first_taken(self, case: Case) -> tuple[Case, CaseResult]:
        """The first guess that neither the operator nor its golden refuses."""
        if case.obstacle or not (case.guessed or case.is_vouched or case.origin == "retyped"):
            return case, self._attempt(case)
        refusals: list[CaseResult] = []
        for guess in (case, *case.fallbacks):
            result = replace(self._attempt(guess), guessed=guess.guessed)
            if result.status in ("failed", "error") and (objection := self._golden_objection(guess)):
                refusals.insert(0, replace(result, status="skipped", message=objection, findings=()))
            elif result.status == "skipped" or result.is_rejected:
                refusals.append(result)
            else:
                return guess, result
        return case, refusals[0]

    def _golden_objection(self, case: Case) -> str:
        """Why the golden cannot take the case. A kernel is not to blame for what it does with a wrong guess."""
        if isinstance(self.golden, Golden):
            try:
                self.golden.expected(self.golden.call(case), case, 1)
            except SlowCodeError:
                pass
            except OperatorError as error:
                return with_shown_paths(str(error), self.root)
            except (AscbuildError, MemoryError):
                pass
        return ""

    def _attempt(self, case: Case) -> CaseResult:
        started, execution, errors = time.monotonic(), Execution({}), None
        is_proof = is_rejected = is_host_fault = False
        call: Call | None = None
        compared: Sequence[Compared] = ()
        missing: tuple[str, ...] = ()
        try:
            if case.obstacle:
                status, message = case.obstacle
            else:
                call = replace(self._call(case), max_output_elements=self.max_elements)
                execution = self._execute(case, call)
                self.built_keys.update(execution.built_keys)
                execution, (status, message, errors, is_proof, compared) = self._settled(case, call, execution)
        except HostLostError:
            raise
        except ShapeRejectedError as error:
            status, message, is_rejected = "failed" if case.is_promised else "skipped", str(error), True
        except ShapeNeededError as error:
            status, message = "error" if case.origin == "file" else "skipped", f"{error} by a case file or a golden"
        except OpenShapeError as error:
            status, message = "skipped" if case.guessed else "unsupported", str(error)
        except OutputTooLargeError as error:
            status, message = "skipped", f"{error}: {over_limit(self.max_elements)}"
        except SlowCodeError as error:
            status, message = "skipped" if case.is_vouched and case.origin == "generated" else "error", str(error)
            if status == "skipped":
                self.too_slow[case.elements] = message
        except AscbuildError as error:
            status, message = status_of(error), str(error)
            missing = error.missing if isinstance(error, UnsupportedError) else ()
            is_host_fault = isinstance(error, HostCodeError)
        except MemoryError:
            status, message = "unsupported", "this machine has too little memory for the case"
        message, has_failed = with_shown_paths(message, self.root), status == "failed" or is_host_fault
        result = CaseResult(self.label, self.job.soc.name, case.name, status, message, case.first_dtype)
        return replace(
            result,
            findings=execution.findings,
            errors=errors,
            tiling_key=execution.key,
            cores=execution.cores,
            function=execution.function,
            stats=execution.stats,
            warnings=execution.warnings,
            printed=execution.printed,
            seconds=time.monotonic() - started,
            missing=missing,
            is_proof=is_proof,
            is_rejected=is_rejected,
            evidence=self._evidence(case, call, execution, compared, has_failed) if call else None,
        )

    def _evidence(
        self, case: Case, call: Call, execution: Execution, compared: Sequence[Compared], has_failed: bool
    ) -> Evidence:
        def compare_anyway() -> Sequence[Compared]:
            if execution.outputs or not isinstance(self.golden, Golden):
                return self._verdict(case, call, replace(execution, findings=())).compared
            outputs = self.job.target.outputs
            if not execution.findings or not outputs or any(tensor.presence == "dynamic" for tensor in outputs):
                return ()
            expected = zip(outputs, self.golden.expected(call, case, len(outputs)), strict=True)
            return [Compared(tensor.name, None, array) for tensor, array in expected]

        tensors = Tensors(self.job.target, call, execution, compared, compare_anyway) if has_failed else None
        return Evidence(call.signature.variant, execution.tiled, tensors)

    def _call(self, case: Case) -> Call:
        if not isinstance(self.golden, Golden):
            return case.call(self.job.target)
        try:
            return self.golden.call(case)
        except OperatorError:
            # The input plugin is not to blame for a generated shape that the operator rejects too.
            if case.origin != "file" and self.prepared:
                with suppress(ShapeNeededError):
                    self.prepared.run(case.call(self.job.target), self.timeout)
            raise

    def _execute(self, case: Case, call: Call) -> Execution:
        """With no shape inference and no shapes in the case, outputs take the shapes of the golden's."""
        assert self.prepared
        try:
            return self.prepared.run(call, self.timeout)
        except ShapeRejectedError:
            with suppress(ShapeRejectedError):
                if scalars := case.with_scalars(call):
                    return self._execute(case, scalars)
            raise
        except ShapeNeededError:
            outputs = self.job.target.outputs
            if not isinstance(self.golden, Golden) or any(tensor.presence == "dynamic" for tensor in outputs):
                raise
        expected = zip(outputs, self.golden.expected(call, case, len(outputs)), strict=True)
        shapes = {tensor.name: array.shape for tensor, array in expected if array is not None}
        return self.prepared.run(replace(call, output_shapes=shapes | call.output_shapes), self.timeout)

    def _settled(self, case: Case, call: Call, execution: Execution) -> tuple[Execution, _Verdict]:
        """With the inputs that the golden says are updated among the outputs."""
        if not (isinstance(self.golden, Golden) and self.prepared):
            return execution, self._verdict(case, call, execution)
        settled = settle(self.golden, case, call, execution, partial(self._execute, case))
        verdict = replace(self, golden=settled.golden)._verdict(case, call, settled.execution)
        return settled.execution, verdict._replace(is_proof=verdict.is_proof and not settled.is_doubtful)

    def _verdict(self, case: Case, call: Call, execution: Execution) -> _Verdict:
        if execution.findings:
            return _Verdict("failed", "\n".join(finding.describe(self.root) for finding in execution.findings))
        if case.recorded:
            return self._recorded_verdict(case.recorded, execution)
        golden = self.golden
        if golden is None:
            return _Verdict("uncompared", "it ran, but the operator has no golden in tests/assets to compare with")
        if isinstance(golden, AscbuildError):
            raise golden
        count = len(execution.outputs)
        tensors = golden.adjusted(call, case, [*execution.outputs.values(), *golden.expected(call, case, count)])
        if not golden.hooks.compares:
            pairs = zip(tensors[:count], tensors[count:], strict=True)
            tensors[count:] = [one if one is None or actual is None else decoded(one, actual) for actual, one in pairs]
        inputs = call.named_inputs(self.job.target)
        compared = list(map(Compared, execution.outputs, tensors[:count], tensors[count:]))
        for position in range(count * case.is_enlarged):
            if (expected := tensors[count + position]) is not None:
                compute = partial(one_result, golden, case, position, count)
                tensors[count + position] = where_it_counts(tensors[position], expected, call, compute)
        if golden.hooks.compares:
            objections, errors = golden.objections(call, case, tensors), None
        else:
            verdicts = []
            for position, name in enumerate(execution.outputs):
                if (expected := tensors[count + position]) is not None:
                    closeness = case.closeness.get(list_name(name), (None, None, None))
                    probe = partial(probed_scale, golden, case, call, position, count)
                    standard = Standard(self.method, golden.hooks.tolerances, closeness, probe, execution.used_cube)
                    verdicts.append(compare(name, tensors[position], expected, standard, inputs))
                    compared[position] = compared[position]._replace(wrong=verdicts[-1].wrong)
            objections = [verdict.objection for verdict in verdicts if verdict.objection]
            errors = Errors.combined(verdict.errors for verdict in verdicts)
        if objections:
            return _Verdict("failed", "\n".join(objections), errors, compared=compared)
        if case.is_enlarged:
            return _Verdict("passed")
        if case.flaw:
            return _Verdict("skipped", case.flaw)
        # A constant, such as the axes of a reduction, is finite whatever the data is.
        drawn = {list_name(name) for name, spec in case.inputs.items() if spec.constant is None}
        has_data = not drawn or any(_has_magnitude(array) for name, array in inputs.items() if list_name(name) in drawn)
        is_telling = any(map(_is_telling, tensors[:count], tensors[count:]))
        return _Verdict("passed", "", errors, execution.has_launched and has_data and is_telling)

    def _recorded_verdict(self, recorded: Recorded, execution: Execution) -> _Verdict:
        compared, verdicts = [], []
        for name, written in recorded.outputs.items():
            expected = decoded(written, actual := execution.outputs[name])
            # A raw file keeps no shape, so a script has no reason to get that right.
            wanted = expected.reshape(actual.shape) if expected.size == actual.size else expected
            standard = Standard(self.method, has_long_sums=execution.used_cube)
            verdicts.append(compare(name, actual, wanted, standard, recorded.inputs))
            compared.append(Compared(name, actual, wanted)._replace(wrong=verdicts[-1].wrong))
        errors = Errors.combined(verdict.errors for verdict in verdicts)
        if objections := [verdict.objection for verdict in verdicts if verdict.objection]:
            return _Verdict("failed", "\n".join([*objections, recorded.note]), errors, compared=compared)
        if updated := execution.outputs.keys() - recorded.outputs.keys():
            return _Verdict("uncompared", f"it changed input '{min(updated)}', for which the script has no golden")
        has_data = not recorded.inputs or any(map(_has_magnitude, recorded.inputs.values()))
        is_telling = any(_is_telling(execution.outputs[name], wanted) for name, wanted in recorded.outputs.items())
        return _Verdict("passed", "", errors, execution.has_launched and has_data and is_telling)


def _has_magnitude(array: Array) -> bool:
    return bool((np.isfinite(array) & (array != 0)).any())


def _is_telling(actual: Array | None, wanted: Array | None) -> bool:
    """Unlike an output in which all has overflowed, or underflowed: it would be the same for many wrong kernels."""
    if actual is None or wanted is None or not np.isfinite(actual).any():
        return False
    return _has_magnitude(actual) or not _has_magnitude(wanted)
