"""Calling an operator's reference implementation, and the hooks that come with it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ascbuild.backends.call import Array, Call
from ascbuild.dtypes import DTYPES
from ascbuild.errors import OperatorError
from ascbuild.operators.model import Target
from ascbuild.socs import Soc
from ascbuild.testing.cases import Case
from ascbuild.testing.data import USUAL_RANGE
from ascbuild.testing.user_code import UserFile, call_offering

Function = Callable[..., Any]


@dataclass(frozen=True)
class Golden:
    target: Target
    soc: Soc
    file: UserFile
    function: Function
    tolerances: Mapping[str, Any] = field(default_factory=dict)
    plugin: tuple[UserFile, Function] | None = None
    """Repairs random inputs to be valid."""
    pre_compare: Function | None = None
    compare: Function | None = None

    def call(self, case: Case) -> Call:
        call = case.call(self.target)
        if not self.plugin:
            return call
        file, function = self.plugin
        inputs = self._inputs(call)
        ranges = tuple(spec.value_range or USUAL_RANGE for spec in case.inputs.values())
        with file.blamed("the input plugin"):
            result = call_offering(function, inputs, self._keywords(call, case) | {"input_ranges": ranges})
            # A plugin may also repair its arguments in place and return nothing.
            repaired = inputs if result is None else list(result) if isinstance(result, list | tuple) else [result]
            named = {}
            for tensor, dtype, value in zip(self.target.inputs, call.signature.inputs, repaired, strict=False):
                members = [np.asarray(m).astype(DTYPES[dtype].numpy()) for m in _flatten(value) if m is not None]
                named[tensor.name] = members if tensor.presence == "dynamic" else next(iter(members), None)
        return case.call_with(self.target, named)

    def expected(self, call: Call, case: Case, count: int) -> list[Array | None]:
        """One array for each of the `count` output tensors, or None where the golden leaves it open."""
        try:
            results = self._results(call, case)
        except OperatorError as error:
            # The vendor's test kit passes no defaults, and some goldens cannot take the definition's.
            stated = {name: value for name, value in call.attrs.items() if name in case.attrs}
            if len(stated) == len(call.attrs):
                raise
            try:
                results = self._results(replace(call, attrs=stated), case)
            except OperatorError:
                raise error from None
        if len(results) < count or all(result is None for result in results[:count]):
            given = sum(result is not None for result in results)
            raise OperatorError(f"{self.file.label}: the golden returned {given} results for {count} outputs")
        return results[:count]

    def adjusted(self, call: Call, case: Case, tensors: list[Any]) -> list[Any]:
        """The outputs, then the goldens, after the spec's `pre_compare`."""
        if not self.pre_compare:
            return tensors
        copies = [None if tensor is None else tensor.copy() for tensor in tensors]
        with self.file.blamed("pre_compare"):
            result = call_offering(self.pre_compare, copies, self._keywords(call, case))
            changed = copies if result is None else list(_flatten(result))
            if len(changed) != len(tensors):
                raise ValueError(f"it must return the {len(tensors)} arrays that it was given")
        return changed

    def objections(self, call: Call, case: Case, tensors: list[Any]) -> list[str]:
        """What the spec's own `compare` finds wrong with the outputs, which are followed by the goldens."""
        assert self.compare
        with self.file.blamed("compare"):
            result = call_offering(self.compare, tensors, self._keywords(call, case))
            verdicts = list(result) if isinstance(result, list | tuple) else [result]
            if not verdicts:
                raise ValueError("it returned no verdict")
            failed = [verdict for verdict in verdicts if not verdict["pass"]]
        return [f"{self.file.label}: compare says no: {verdict.get('error_info') or verdict}" for verdict in failed]

    def _results(self, call: Call, case: Case) -> list[Array | None]:
        with self.file.blamed("the golden"):
            return list(_flatten(call_offering(self.function, self._inputs(call), self._keywords(call, case))))

    def _inputs(self, call: Call) -> list[Any]:
        """Copies, since user code may write to them."""
        copies = ([member.copy() for member in members] for members in call.members(self.target))
        pairs = zip(self.target.inputs, copies, strict=True)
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
        return keywords | {k: v for k, v in case.context.items() if not k.endswith("_ori_formats")} | call.attrs


def _flatten(result: Any) -> Iterator[Array | None]:
    if isinstance(result, list | tuple):
        for item in result:
            yield from _flatten(item)
    else:
        array = None if result is None else np.asarray(result)
        if array is not None and array.dtype.kind in "OUS":
            raise TypeError(f"it returned {type(result).__name__}, not an array of numbers")
        yield array
