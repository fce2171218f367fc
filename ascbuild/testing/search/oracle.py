"""What an operator's host code and golden make of a case. No kernel is launched."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from ascbuild.backends.call import MAX_ELEMENTS, Array, Shape, list_name
from ascbuild.backends.cpu.host_program import Answer, HostCode
from ascbuild.backends.cpu.host_request import encode_call
from ascbuild.builder.plan import Job
from ascbuild.errors import AscbuildError, ShapeNeededError, ShapeRejectedError, UnavailableError
from ascbuild.files import digest
from ascbuild.testing.cases import Case
from ascbuild.testing.data import USUAL_RANGE
from ascbuild.testing.golden import Golden
from ascbuild.testing.user_code import SlowCodeError

GOLDEN_ELEMENTS = 1 << 15
"""The golden is asked about nothing larger."""
HANDY_ELEMENTS = 2400
"""Nor, where there is a choice, about anything larger than this: some goldens loop in Python."""
TAME_FLOATS = (0.1, 0.9)
_HOST_SECONDS = 2
_GOLDEN_SECONDS = 20
_MOST_HANGS = 2


class Standing(IntEnum):
    """How far a case gets."""

    NO_SHAPES = 0
    NO_TILING = 1
    GOLDEN_RAISES = 2
    SIZES_DIFFER = 3
    """The golden's results and the inferred shapes do not agree."""
    ACCEPTED = 4


@dataclass(frozen=True)
class Reply:
    """Of host code."""

    standing: Standing = Standing.ACCEPTED
    refusal: str = ""
    needs_shapes: bool = False
    outputs: tuple[Shape, ...] = ()
    key: int | None = None
    tiling: str = ""
    """A digest of all that tiling chose."""

    def __bool__(self) -> bool:
        return self.standing == Standing.ACCEPTED

    @property
    def elements(self) -> int:
        return max(map(math.prod, self.outputs), default=0)

    @property
    def launches(self) -> bool:
        return bool(self) and (self.elements > 0 or not self.outputs)


class Oracle:
    def __init__(self, job: Job, host: HostCode, golden: Golden | None, replies: dict[str, Reply]) -> None:
        """`replies` are those that this host code gave before, and gains the new ones."""
        self.job, self.target, self.golden = job, job.target, golden
        self._host, self._replies, self._hangs = host, replies, 0
        self._has_waited = False
        self._results: dict[str, list[Array | None] | str] = {}

    def ask(self, cases: Sequence[Case]) -> list[Reply]:
        """With no shape inference, small cases get the golden's shapes, as they will when they run."""
        replies = self._ask_host(cases)
        for position, (case, reply) in enumerate(zip(cases, replies, strict=True)):
            if reply.needs_shapes and self.golden and case.elements <= HANDY_ELEMENTS:
                replies[position] = self._with_golden_shapes(case)
            shapes = zip((tensor.name for tensor in self.target.outputs), replies[position].outputs, strict=False)
            if replies[position] and case.splits_bytes(dict(shapes)):
                replies[position] = Reply(Standing.NO_TILING, "the last axis of a 4-bit tensor must be even")
        return replies

    def reply(self, case: Case) -> Reply:
        return self.ask([case])[0]

    def standing(self, case: Case) -> tuple[Standing, str]:
        """With the reason why it got no further. An unknown counts as accepted."""
        if not (reply := self.reply(case)):
            return reply.standing, reply.refusal
        if not reply.launches:
            return Standing.NO_TILING, "its outputs are empty"
        if not self.can_compute(case) or reply.elements > GOLDEN_ELEMENTS * 8:
            return Standing.ACCEPTED, ""
        if isinstance(results := self._tame_results(case), str):
            return Standing.GOLDEN_RAISES, results
        is_open = any(tensor.computed_shape for tensor in self.target.outputs)
        pairs = zip(results, reply.outputs, strict=False)
        if not is_open and any(array is not None and array.size != math.prod(shape) for array, shape in pairs):
            return Standing.SIZES_DIFFER, "sizes differ"
        return Standing.ACCEPTED, ""

    def first(self, cases: Sequence[Case], least: Standing = Standing.ACCEPTED) -> int | None:
        """The position of the first case that gets that far. The first is usually it, so it is asked alone."""
        for position, case in enumerate(cases):
            if position == 1:
                self._ask_host(cases)
            reply = self.reply(case)
            if reply.launches and (least <= Standing.GOLDEN_RAISES or self.standing(case)[0] >= least):
                return position
        return None

    def accepts(self, case: Case, least: Standing = Standing.ACCEPTED) -> bool:
        return self.first([case], least) is not None

    def is_handy(self, case: Case) -> bool:
        return max(case.elements, self.reply(case).elements // 8) <= HANDY_ELEMENTS

    def can_compute(self, case: Case) -> bool:
        return self.golden is not None and case.elements <= GOLDEN_ELEMENTS

    def vouches_for(self, case: Case) -> bool:
        """Whether the golden has computed it."""
        return self.can_compute(case) and self.standing(case)[0] >= Standing.SIZES_DIFFER and self.golden is not None

    def results(self, case: Case) -> list[Array | None] | None:
        """The golden's, for the case's own data."""
        results = self._computed(case)
        return None if isinstance(results, str) else results

    def tamed(self, case: Case) -> Case:
        """With data that nearly every operator takes: floats between 0 and 1, and integers all 1, else all 0."""
        ones = self._with_integers(case, 1)
        has_integers = any("int" in spec.dtype for spec in case.drawn.values())
        is_refused = has_integers and self.can_compute(case) and self.results(ones) is None
        return self._with_integers(case, 0) if is_refused else ones

    def _with_integers(self, case: Case, value: int) -> Case:
        inputs = dict(case.inputs)
        for name, spec in case.drawn.items():
            low, high = self.job.settings.ranges.get(list_name(name), ("", ""))
            if isinstance(low, str) or isinstance(high, str):
                low, high = (value, value) if "int" in spec.dtype else TAME_FLOATS
            inputs[name] = replace(spec, value_range=USUAL_RANGE if spec.dtype == "bool" else (low, high), order="any")
        return replace(case, name="", inputs=inputs)

    def _tame_results(self, case: Case) -> list[Array | None] | str:
        return self._computed(self.tamed(case))

    def _computed(self, case: Case) -> list[Array | None] | str:
        if (key := repr((case.inputs, case.context, self._key(case)))) not in self._results:
            self._results[key] = self._compute(case)
        return self._results[key]

    def _compute(self, case: Case) -> list[Array | None] | str:
        if not (golden := self.golden):
            return []
        count = len(self._ask_host([case])[0].outputs) or len(self.target.outputs) or 1
        try:
            return golden.within(_GOLDEN_SECONDS).expected(golden.call(case), case, count)
        except (AscbuildError, MemoryError) as error:
            # One that lacks a package, or that hangs, can tell nothing. The cases will report it.
            if isinstance(error, UnavailableError | SlowCodeError):
                self.golden, self._has_waited = None, isinstance(error, SlowCodeError)
                return []
            return str(error)

    def _with_golden_shapes(self, case: Case) -> Reply:
        if isinstance(results := self._tame_results(case), str):
            return Reply(Standing.GOLDEN_RAISES, results)
        pairs = zip(self.target.outputs, results, strict=False)
        shapes = {t.name: array.shape for t, array in pairs if array is not None and t.presence != "dynamic"}
        return self._ask_host([replace(case, output_shapes=shapes | case.output_shapes)])[0]

    def _ask_host(self, cases: Iterable[Case]) -> list[Reply]:
        keys, requests, refused = [], {}, {}
        for case in cases:
            keys.append(key := self._key(case))
            try:
                if key not in self._replies and key not in requests:
                    requests[key] = encode_call(self.target, self.job.soc, case.outline(self.target), _HOST_SECONDS)
            except AscbuildError as error:
                refused[key] = Reply(Standing.NO_SHAPES, str(error))
        while requests and self._hangs < _MOST_HANGS:
            answers = self._host.answer(list(requests.values()), _HOST_SECONDS)
            for key, answer in zip(list(requests), answers, strict=False):
                del requests[key]
                self._hangs += answer.has_hung
                (refused if answer.has_hung else self._replies)[key] = self._reply_of(answer)
        unasked = Reply(Standing.NO_SHAPES, "host code hangs")
        return [self._replies[key] if key in self._replies else refused.get(key, unasked) for key in keys]

    def _key(self, case: Case) -> str:
        """All of a case that host code sees."""
        read = self.target.read_by_host
        inputs = [
            (name, spec if list_name(name) in read else (spec.shape, spec.dtype)) for name, spec in case.inputs.items()
        ]
        rest = case.attrs, case.output_dtypes, case.output_shapes, case.formats, case.origins, case.output_origins
        return digest(repr((inputs, rest)))[:24]

    @property
    def is_settled(self) -> bool:
        """Unlike after a hang, which may have been a busy machine."""
        return not (self._hangs or self._has_waited)

    def _reply_of(self, answer: Answer) -> Reply:
        failure = answer.failure(self.target)
        if isinstance(failure, ShapeNeededError):
            return Reply(needs_shapes=True)
        outputs = tuple(shape for members in answer.output_shapes(self.target) for shape in members)
        has_shapes = "tiling" in answer.records["stage"]
        if failure and has_shapes and self._host.is_partial and not isinstance(failure, ShapeRejectedError):
            return Reply(outputs=outputs)
        if failure:
            return Reply(Standing.NO_TILING if has_shapes else Standing.NO_SHAPES, str(failure))
        if any(math.prod(shape) > MAX_ELEMENTS for shape in outputs):
            return Reply(Standing.NO_SHAPES, "an output is too large")
        tiling = answer.tiling(self.target)
        chosen = digest(repr((tiling.key, tiling.block_dim, tiling.data)))[:12]
        return Reply(outputs=outputs, key=tiling.key, tiling=chosen)
