"""Calling an operator's reference implementation, and the hooks that come with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from ascbuild.backends.call import Array, Call
from ascbuild.backends.in_place import works_in_place
from ascbuild.builder.plan import Job
from ascbuild.dtypes import DTYPES, converted
from ascbuild.errors import OperatorError
from ascbuild.operators.model import Target, TensorDef
from ascbuild.socs import Soc
from ascbuild.testing import golden_files
from ascbuild.testing.answers import Answer, Reading
from ascbuild.testing.cases import Case
from ascbuild.testing.data import USUAL_RANGE
from ascbuild.testing.golden_callables import UserCallable
from ascbuild.testing.golden_calls import Arguments
from ascbuild.testing.golden_files import Hooks
from ascbuild.testing.golden_finding import GoldenFile
from ascbuild.testing.golden_processes import GoldenProcesses
from ascbuild.testing.golden_text import GoldenText, digest_of, read_golden
from ascbuild.testing.user_code import SlowCodeError, UserFile

_R = TypeVar("_R")


@dataclass(frozen=True)
class Golden:
    target: Target
    soc: Soc
    source: GoldenFile
    hooks: Hooks
    processes: GoldenProcesses
    text: GoldenText
    reading: Reading = field(default_factory=Reading)

    @staticmethod
    def load(processes: GoldenProcesses, job: Job, file: UserFile, function: str | None = None) -> "Golden":
        """The golden that the file registers for this operator, or else its function of the given name."""
        target, operator = job.target, job.target.operator
        names = operator.name, operator.type, target.entry_function
        text = file.text if isinstance(file, UserCallable) else read_golden(file.path)
        parameters = (*(tensor.name for tensor in target.inputs), *(attr.name for attr in target.attrs))
        source = GoldenFile(file, function, *names, _has_own_folder(target), text.libraries, parameters)
        hooks = processes.call(file, golden_files.hooks, source)
        return Golden(target, job.soc, source, hooks, processes, text)

    @property
    def identity(self) -> str:
        """A digest of what decides its answers, which is the same wherever the files lie."""
        source = self.source
        choices = self.text.digest, source.function or "", source.name, source.type, source.entry
        return digest_of(choice.encode() for choice in choices)

    @property
    def words(self) -> frozenset[str]:
        return self.text.words

    @property
    def texts(self) -> tuple[str, ...]:
        return self.text.texts

    def within(self, seconds: float) -> "Golden":
        return replace(self, source=replace(self.source, file=replace(self.source.file, seconds=seconds)))

    def call(self, case: Case) -> Call:
        """With the inputs that the file's plugin, if it has one, makes of the random ones."""
        call = case.call(self.target)
        if not self.hooks.repairs_inputs:
            return call
        ranges = tuple(spec.value_range or USUAL_RANGE for spec in case.inputs.values())
        repaired = self._ask(golden_files.repaired, self._inputs(call), call, case, input_ranges=ranges)
        named = {}
        for tensor, dtype, arrays in zip(self.target.inputs, call.signature.inputs, repaired, strict=False):
            with np.errstate(all="ignore"):
                members = [converted(array, DTYPES[dtype].numpy()) for array in arrays]
            named[tensor.name] = members if tensor.presence == "dynamic" else next(iter(members), None)
        return case.call_with(self.target, named)

    def expected(self, call: Call, case: Case, count: int) -> list[Array | None]:
        """One array for each of the `count` output tensors, or None where the golden leaves it open."""
        results = self.reading.values(self.target, call, self.reading.answer_to(call) or self.answer(call, case))
        if self.hooks.task and all(output.optional for output in self.hooks.task.outputs[len(results) :]):
            results = [*results, *[None] * len(self.hooks.task.outputs[len(results) :])]
        if len(results) < count or all(result is None for result in results[:count]):
            given = sum(result is not None for result in results)
            raise OperatorError(f"{self.source.file.label}: the golden returned {given} results for {count} outputs")
        return results[:count]

    def answer(self, call: Call, case: Case, *, watches: bool = False) -> Answer:
        """Unless it `watches`, changes to the arguments are looked for only where inputs are known to be updated."""
        watches = watches or works_in_place(self.target) or self.reading.picks is not None
        try:
            return self._answer(call, case, watches)
        except OperatorError as error:
            # The vendor's test kit passes no defaults, and some goldens cannot take the definition's.
            stated = {name: value for name, value in call.attrs.items() if name in case.attrs}
            if len(stated) == len(call.attrs) or isinstance(error, SlowCodeError):
                raise
            try:
                return self._answer(replace(call, attrs=stated), case, watches)
            except OperatorError:
                raise error from None

    def divides_by_zero(self, call: Call, case: Case) -> bool:
        """False for a call that the golden refuses for another reason."""
        try:
            return self._ask(golden_files.divides_by_zero, self._inputs(call), call, case)
        except OperatorError:
            return False

    def adjusted(self, call: Call, case: Case, tensors: list[Any]) -> list[Any]:
        """The outputs, then the goldens, after the spec's `pre_compare` or by the rules of a task."""
        if self.hooks.adjusts:
            tensors = self._ask(golden_files.adjusted, tensors, call, case, self.target.outputs)
        if not self.hooks.task:
            return tensors
        actual, wanted = tensors[: len(tensors) // 2], tensors[len(tensors) // 2 :]
        return [*actual, *self.hooks.task.allowing(self._inputs(call), call.attrs, actual, wanted)]

    def objections(self, call: Call, case: Case, tensors: list[Any]) -> list[str]:
        """What the spec's own `compare` finds wrong with the outputs, which are followed by the goldens."""
        # As from the vendor's test kit, it may read the row's tolerances as text.
        pairs = tuple(row[:2] for row in case.closeness.values() if None not in row[:2])
        atol = next((row[2] for row in case.closeness.values() if row[2] is not None), "")
        context = SimpleNamespace(
            csv_fields={"precision_tolerances": str(pairs or ""), "absolute_precision": str(atol)}
        )
        return self._ask(golden_files.objections, tensors, call, case, compare_context=context)

    def _answer(self, call: Call, case: Case, watches: bool) -> Answer:
        return self._ask(golden_files.watched if watches else golden_files.answer, self._inputs(call), call, case)

    def _ask(
        self,
        function: Callable[..., _R],
        tensors: list[Any],
        call: Call,
        case: Case,
        defined: Sequence[TensorDef] = (),
        **more: Any,
    ) -> _R:
        """`defined` is what the tensors are, if not the inputs."""
        names = [tensor.name for tensor in defined or self.target.inputs]
        arguments = Arguments(tensors, names, call.attrs, self._keywords(call, case) | more)
        return self.processes.call(self.source.file, function, self.source, arguments)

    def _inputs(self, call: Call) -> list[Any]:
        pairs = zip(self.target.inputs, map(list, call.members(self.target)), strict=True)
        return [members if tensor.presence == "dynamic" else next(iter(members), None) for tensor, members in pairs]

    def _keywords(self, call: Call, case: Case) -> dict[str, Any]:
        variant = call.signature.variant
        keywords: dict[str, Any] = {
            "testcase_name": case.name,
            "short_soc_version": "Ascend" + self.soc.name.removeprefix("ascend").upper(),
            "full_soc_version": self.soc.chip,
            "input_dtypes": call.signature.inputs,
            "output_dtypes": call.signature.outputs,
            "input_ori_shapes": tuple(None if array is None else array.shape for array in call.inputs),
            "output_ori_shapes": tuple(call.output_shapes.get(tensor.name) for tensor in variant.outputs),
        }
        for side, tensors in (("input", variant.inputs), ("output", variant.outputs)):
            formats = tuple(map(call.format_of, tensors))
            stated = case.context.get(f"{side}_ori_formats", formats)
            keywords |= {
                f"{side}_formats": formats,
                f"{side}_ori_formats": stated * len(tensors) if len(stated) == 1 else stated,
            }
        return keywords | {k: v for k, v in case.context.items() if not k.endswith("_ori_formats")}


def starter_golden(target: Target) -> tuple[Path, str]:
    """Where a golden goes, and a text for it that lacks only the arithmetic."""
    file_name = "golden.py" if _has_own_folder(target) else f"{target.operator.name}_golden.py"
    name = target.operator.name if target.operator.name.isidentifier() else "operator"
    inputs = [tensor.name + "=None" * (tensor.presence == "optional") for tensor in target.inputs]
    attrs = [attr.name + ("" if attr.required else f"={attr.implied!r}") for attr in target.attrs]
    # Python allows no required parameter after an optional one.
    last_required = max((i for i, text in enumerate(inputs) if "=" not in text), default=0)
    inputs[:last_required] = [text.partition("=")[0] for text in inputs[:last_required]]
    parameters = ", ".join([*inputs, *(["*", *attrs] if attrs else []), "**kwargs"])
    outputs = ", ".join(tensor.name for tensor in target.outputs)
    return target.operator.path / "tests/assets" / file_name, (
        f'import numpy as np\n\n__golden__ = {{"kernel": {{{target.operator.name!r}: "{name}_golden"}}}}\n\n\n'
        f"def {name}_golden({parameters}):\n"
        f'    raise NotImplementedError("compute {outputs} with NumPy, in float64 where you can")\n'
    )


def _has_own_folder(target: Target) -> bool:
    return target.operator.path.name == target.operator.name
