"""A test case: what to feed an operator, described without the data unless a script made that."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np

from ascbuild.backends.binding import complete_attrs, make_call
from ascbuild.backends.call import Array, Call, Origin, Shape, check_shape, list_name
from ascbuild.backends.signatures import Signature, signature_for
from ascbuild.dtypes import find_dtype, is_packed
from ascbuild.errors import RequestError
from ascbuild.operators.model import Target
from ascbuild.testing.data import (
    Order,
    ValueRange,
    collapses,
    constant_tensor,
    ordered_tensor,
    random_tensor,
    special_tensor,
    varies,
)
from ascbuild.testing.results import Status

_MOST_READ = 1 << 16


@dataclass(frozen=True)
class TensorSpec:
    shape: Shape
    dtype: str
    value_range: ValueRange = ()
    constant: Any = None
    special: str | None = None
    """One of `data.SPECIAL_VALUES`, mixed into the data."""
    order: Order | None = None
    """Without one, the range is drawn as in the vendor's case files, where its bounds make up a quarter."""
    twin: str | None = None
    """The earlier input whose data it repeats."""
    may_be_scalar: bool = False
    """A row gave it no axis, or a bare number. TTK stores that as one element, and host code may want either."""


@dataclass(frozen=True, eq=False)
class Recorded:
    """The tensors that a script wrote, by the definition's names."""

    inputs: dict[str, Array]
    outputs: dict[str, Array]
    note: str
    """For a failure: where they come from, and how the attributes were chosen."""


@dataclass(frozen=True)
class Case:
    """Members of a tensor list appear in `inputs` and `output_shapes` as `NAME.0`, `NAME.1` and so on."""

    name: str
    inputs: dict[str, TensorSpec] = field(default_factory=dict)
    attrs: dict[str, Any] = field(default_factory=dict)
    output_dtypes: dict[str, str] = field(default_factory=dict)
    output_shapes: dict[str, Shape] = field(default_factory=dict)
    formats: dict[str, str] = field(default_factory=dict)
    context: dict[str, Any] = field(default_factory=dict)
    """Keyword arguments for the golden alone."""
    closeness: dict[str, tuple[float | None, ...]] = field(default_factory=dict)
    """Per output, the rtol, ptol and atol that the case file gives for the `close` method."""
    shape: Shape | None = None
    """The bare `--shape` that gives a generated case."""
    origin: Literal["file", "typed", "generated", "retyped"] = "file"
    """A row of a case file, a shape that the user gave, or one of ours, which nobody promised to be valid."""
    obstacle: tuple[Status, str] | None = None
    """The status and message of a case that cannot be run."""
    guessed: dict[str, Any] = field(default_factory=dict)
    """The constant inputs and attributes whose values come from `conventions`."""
    fallbacks: tuple["Case", ...] = ()
    """The same case with other guesses, for when the operator or its golden refuses these."""
    overwrites: dict[str, str] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    output_origins: dict[str, Origin] = field(default_factory=dict)
    """These three as in `Call`."""
    seed: int = 0
    is_vouched: bool = False
    """The golden has computed a case of this form. If it raises on this one, then we have gone outside its contract."""
    unchecked: tuple[str, ...] = ()
    """The inputs whose shapes we chose, and that host code would let have any."""
    unconfirmed: tuple[str, ...] = ()
    """The integer inputs whose range we chose, and that nothing confirms."""
    is_extra: bool = False
    """It was generated beside case files, which know the operator's contract better."""
    is_enlarged: bool = False
    """Its data is that of `magnitudes`."""
    recorded: Recorded | None = None
    """Its data, and its golden."""

    @property
    def drawn(self) -> dict[str, TensorSpec]:
        """The inputs that are not constants."""
        return {name: spec for name, spec in self.inputs.items() if spec.constant is None}

    def everywhere(self, **changes: Any) -> "Case":
        """With the same changes to its fallbacks."""
        return replace(self, **changes, fallbacks=tuple(replace(other, **changes) for other in self.fallbacks))

    def with_inputs(self, changed: Mapping[str, TensorSpec]) -> "Case":
        fallbacks = tuple(other.with_inputs(changed) for other in self.fallbacks)
        return replace(self, inputs={**self.inputs, **changed}, fallbacks=fallbacks)

    def with_scalars(self, call: Call) -> Call | None:
        """The same call, where the inputs that may be scalars had no axis before they were stored."""
        origins = {name: call.origins.get(name, Origin()) for name, spec in self.inputs.items() if spec.may_be_scalar}
        scalars = {name: replace(origin, shape=()) for name, origin in origins.items() if origin.shape is None}
        return replace(call, origins=call.origins | scalars) if scalars else None

    @property
    def first_dtype(self) -> str | None:
        return next((spec.dtype for spec in self.inputs.values()), next(iter(self.output_dtypes.values()), None))

    @property
    def elements(self) -> int:
        """Those of its largest tensor."""
        shapes = (*(spec.shape for spec in self.inputs.values()), *self.output_shapes.values())
        return max(map(math.prod, shapes), default=0)

    @property
    def is_promised(self) -> bool:
        return self.origin in ("file", "typed")

    @property
    def has_varied_data(self) -> bool:
        """Unlike a case of empty tensors, or of one extreme value."""
        return any(0 not in spec.shape and varies(spec.value_range) for spec in self.drawn.values())

    @property
    def flaw(self) -> str | None:
        """Why its data cannot tell a right kernel from a wrong one."""
        specs = list(self.drawn.values())
        if not specs or not all(collapses(spec.value_range, spec.dtype) for spec in specs):
            return None
        (low, high), dtype = specs[0].value_range[:2], specs[0].dtype
        return f"it proves nothing, since {dtype} cannot hold values from {low} to {high}; change input_data_ranges"

    def splits_bytes(self, outputs: Mapping[str, Shape] | None = None) -> bool:
        """Whether a row of 4-bit elements ends within a byte, which operators rule out, though few check it."""
        typed = [(spec.dtype, spec.shape) for spec in self.inputs.values()]
        shapes = self.output_shapes if outputs is None else outputs
        typed += [(self.output_dtypes.get(list_name(name), ""), shape) for name, shape in shapes.items()]
        return any(is_packed(dtype) and (1, *shape)[-1] % 2 for dtype, shape in typed)

    def dtype_in(self, target: Target) -> str | None:
        """The dtype that it verifies. None for one that only reports an obstacle."""
        if self.obstacle and not self.first_dtype:
            return None
        try:
            return leading_dtype(target, self.signature(target))
        except RequestError:
            return self.first_dtype

    def signature(self, target: Target) -> Signature:
        dtypes = {list_name(name): spec.dtype for name, spec in self.inputs.items()}
        return signature_for(target, dtypes, self.output_dtypes, self.formats)

    def call(self, target: Target) -> Call:
        """The data follows from the case's name and seed, so a case repeats exactly."""
        if self.recorded:
            return self.call_with(target, dict(self.recorded.inputs))
        named = zlib.crc32(self.name.encode(errors="replace"))
        random = np.random.default_rng([named, self.seed] if self.seed else named)
        tensors: dict[str, Array] = {}
        for name, spec in self.inputs.items():
            tensors[name] = tensors[spec.twin].copy() if spec.twin else _tensor(random, name, spec)
        return self.call_with(target, tensors)

    def outline(self, target: Target) -> Call:
        """Enough to ask host code, and quick at any size: only the inputs that it reads have data."""
        members: dict[str, list[Array]] = {}
        for name, spec in self.inputs.items():
            if list_name(name) in target.read_by_host and math.prod(spec.shape) <= _MOST_READ:
                array = _tensor(np.random.default_rng(0), name, spec)
            else:
                array = _blank(spec.shape, spec.dtype)
            members.setdefault(list_name(name), []).append(array)
        if missing := [t.name for t in target.inputs if t.presence != "optional" and t.name not in members]:
            raise RequestError(f"input '{missing[0]}' is missing")
        firsts = tuple(members[t.name][0] if t.name in members else None for t in target.inputs)
        lists = {t.name: tuple(members[t.name]) for t in target.inputs if t.presence == "dynamic"}
        attrs = complete_attrs(target, self.attrs)
        return self._described(Call(self.signature(target), firsts, attrs, self.output_shapes, lists))

    def call_with(self, target: Target, inputs: dict[str, Any]) -> Call:
        signature = self.signature(target)
        output_dtypes = dict(zip((tensor.name for tensor in target.outputs), signature.outputs, strict=True))
        call = make_call(target, inputs, self.attrs, output_dtypes, self.output_shapes)
        return self._described(replace(call, signature=signature))

    def _described(self, call: Call) -> Call:
        origins, outputs = self.origins, self.output_origins
        return replace(call, formats=self.formats, overwrites=self.overwrites, origins=origins, output_origins=outputs)


@lru_cache(maxsize=64)
def _blank(shape: Shape, dtype: str) -> Array:
    """It takes no memory."""
    return np.broadcast_to(np.zeros((), find_dtype(dtype).numpy()), check_shape("an input", shape))


def _tensor(random: np.random.Generator, name: str, spec: TensorSpec) -> Array:
    if spec.constant is not None:
        return constant_tensor(name, spec.constant, spec.shape, spec.dtype)
    if spec.special:
        return special_tensor(random, spec.shape, spec.dtype, spec.special)
    if spec.order:
        return ordered_tensor(random, spec.shape, spec.dtype, spec.value_range, spec.order)
    return random_tensor(random, spec.shape, spec.dtype, spec.value_range)


def leading_dtype(target: Target, signature: Signature) -> str | None:
    """That of the first tensor which every case has."""
    pairs = zip((*target.inputs, *target.outputs), (*signature.inputs, *signature.outputs), strict=True)
    return next((dtype for tensor, dtype in pairs if tensor.presence != "optional"), None)
