"""Runs PyTorch's calls of an operator on a backend, as `run` does."""

import sys
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ascbuild.backends import call as backend
from ascbuild.backends.base import Execution, time_limit
from ascbuild.backends.binding import complete_attrs
from ascbuild.backends.call import UNKNOWN_RANK, Array, member_names
from ascbuild.backends.cpu.host_program import Answer, HostCode
from ascbuild.backends.cpu.host_request import encode_call
from ascbuild.backends.findings import Finding
from ascbuild.dtypes import DTYPES
from ascbuild.errors import OperatorError, RequestError, ShapeNeededError
from ascbuild.pipeline.resident import Held, Resident
from ascbuild.pytorch.interfaces import interface_of, usable_signatures
from ascbuild.pytorch.portable.calls import Call, Member, Question, Remembered, Shapes
from ascbuild.pytorch.portable.registration import tag_compile_caches
from ascbuild.testing.torch_tensors import to_array, to_tensor


class ProjectEngine:
    refusal: type[Exception] = RequestError

    def __init__(self, resident: Resident, op: str, soc: str | None, timeout: float | None) -> None:
        self._resident, self._op, self._soc, self._timeout = resident, op, soc, timeout
        self._seen = resident.held(op, soc)
        self.target, self.interface = self._seen.job.target, interface_of(self._seen.job)
        self._adopt(self._seen)

    def infer(self, questions: Sequence[Question]) -> list[Shapes | Exception]:
        self._refresh()
        return self._answers(questions)

    def run(self, call: Call) -> list[list[torch.Tensor]]:
        held = self._resident.held(self._op, self._soc, self._signatures[call.signature].variant)
        if held.job.target != self.target:
            self._refresh()
            held = self._resident.held(self._op, self._soc, self._signatures[call.signature].variant)
        members = [
            [_array(one, dtype) for one in own] for own, dtype in zip(call.inputs, call.types.dtypes, strict=False)
        ]
        request = self._call(call.signature, members, call.attrs, call.counts, call.shapes)
        try:
            done = self._resident.launch(held, request, self._timeout)
        except ShapeNeededError as error:
            raise self._needs_shape(error) from None
        self._report(done, held.backend)
        for tensor, port, own in zip(self.target.inputs, self.interface.inputs, call.inputs, strict=True):
            for name, member in zip(member_names(tensor, len(own)), own, strict=True):
                if port.is_written and name in done.outputs:
                    self._update(name, member, done.outputs[name])
        return [self._results(call, position, done) for position in self.interface.returned]

    def _results(self, call: Call, position: int, done: Execution) -> list[torch.Tensor]:
        tensor = self.target.outputs[position]
        arrays = [done.outputs[name] for name in member_names(tensor, call.counts[position])]
        if tensor.presence == "optional" and not tensor.computed_shape and arrays[0].shape == (0,):
            # One that the attributes leave out comes back empty, and a traced graph expects the inferred shape.
            (shapes,) = self.infer([call.question(has_values=True)])
            arrays = arrays if isinstance(shapes, Exception) else [np.zeros(shapes[position][0], arrays[0].dtype)]
        return [to_tensor(array).to(call.device, call.output_dtype(position)) for array in arrays]

    def _refresh(self) -> None:
        if (held := self._resident.held(self._op, self._soc)) is self._seen:
            return
        if interface_of(held.job) != self.interface:
            raise RequestError(
                f"the definition of {self.interface.name} has changed since it was registered; call torch_op again"
            )
        self._adopt(held)

    def _adopt(self, held: Held) -> None:
        self._seen, self.target, self._signatures = held, held.job.target, usable_signatures(held.job)
        self._answers = Remembered(self._ask)
        if isinstance(held.host_code, HostCode):
            tag_compile_caches(held.host_code.identity)

    def _call(
        self,
        signature: int,
        members: list[list[Array]],
        attrs: Sequence[Any],
        counts: Sequence[int],
        given: Shapes | None = None,
    ) -> backend.Call:
        target, shapes = self.target, dict[str, backend.Shape]()
        for position, (tensor, count) in enumerate(zip(target.outputs, counts, strict=True)):
            updates = self.interface.outputs[position].updates
            known = [UNKNOWN_RANK] * count if updates is None else [one.shape for one in members[updates]]
            shapes |= dict(zip(member_names(tensor, count), given[position] if given else known, strict=True))
        return backend.Call(
            self._signatures[signature],
            tuple(next(iter(own), None) for own in members),
            complete_attrs(target, {attr.name: value for attr, value in zip(target.attrs, attrs, strict=True)}),
            shapes,
            {
                one.name: tuple(own)
                for one, own in zip(target.inputs, members, strict=True)
                if one.presence == "dynamic"
            },
        )

    def _ask(self, questions: Sequence[Question]) -> list[Shapes | Exception]:
        job, code = self._seen.job, self._seen.host_code
        if not isinstance(code, HostCode):
            raise code or AssertionError
        timeout, answers = time_limit(job, self._timeout), list[Answer]()
        requests = [self._request(question, timeout) for question in questions]
        while len(answers) < len(requests):
            answers += code.answer(requests[len(answers) :], timeout)
        failures = (answer.failure(self.target) for answer in answers)
        return [
            self._needs_shape(failure)
            if isinstance(failure, ShapeNeededError)
            else failure or answer.output_shapes(self.target)
            for answer, failure in zip(answers, failures, strict=True)
        ]

    def _request(self, question: Question, timeout: float) -> bytes:
        dtypes = self._signatures[question.signature].inputs
        named = zip(self.target.inputs, question.inputs, strict=True)
        members = [[_array(one, dtype) for one in own] for own, dtype in zip(question.inputs, dtypes, strict=True)]
        unknown = {tensor.name for tensor, own in named if any(one.values is None for one in own)}
        target = replace(self.target, read_by_host=tuple(set(self.target.read_by_host) - unknown))
        call = self._call(question.signature, members, question.attrs, question.counts)
        return encode_call(target, self._seen.job.soc, call, timeout, tiles=False)

    def _needs_shape(self, error: ShapeNeededError) -> RequestError:
        return RequestError(f"{error}. {self.interface.shape_remedy}")

    def _report(self, done: Execution, backend_name: str) -> None:
        def described(findings: Sequence[Finding]) -> list[str]:
            return [finding.describe(Path.cwd()) for finding in findings]

        sys.stdout.write(done.printed)
        if done.findings:
            raise OperatorError(
                "\n".join([f"{self.interface.name} failed on {backend_name}:", *described(done.findings)])
            )
        for line in described(done.warnings):
            warnings.warn(f"{self.interface.name}: {line}", RuntimeWarning, stacklevel=1)

    def _update(self, name: str, tensor: torch.Tensor, array: Array) -> None:
        if array.nbytes != tensor.nbytes:
            raise OperatorError(
                f"{self.interface.name} updates '{name}' in place, but its shape inference changes that from "
                f"{list(tensor.shape)} to {list(array.shape)}; give the output another name"
            )
        if array.size:
            tensor.copy_(to_tensor(array.reshape(-1).view(np.uint8)).view(tensor.dtype).reshape(tensor.shape))


def _array(member: Member | torch.Tensor, dtype: str) -> Array:
    """One whose values are not known takes no memory."""
    if not isinstance(member, Member):
        backend.check_shape("input", tuple(member.shape))
        return np.asarray(to_array(member), order="C")
    if member.values is None:
        return np.broadcast_to(np.zeros((), DTYPES[dtype].numpy()), member.shape)
    return np.array(member.values).astype(DTYPES[dtype].numpy()).reshape(member.shape)
