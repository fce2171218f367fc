"""A test case: what to feed an operator, described without the data."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ascbuild.backends.call import Call, Shape, Signature, check_shape, make_call, matching_signatures, signatures
from ascbuild.dtypes import DTYPES
from ascbuild.errors import RequestError
from ascbuild.operators.model import Target
from ascbuild.settings import Settings
from ascbuild.testing.data import ValueRange, constant_tensor, random_tensor
from ascbuild.testing.results import Status

# One element, tails that end inside a block and inside a register, several cores, and several tiles on each core.
# The four-dimensional ones also serve operators whose tiling takes no other rank.
GENERATED_SHAPES: tuple[Shape, ...] = (
    (1,),
    (7,),
    (256,),
    (3, 333),
    (1, 1, 1, 1),
    (2, 3, 5, 7),
    (4, 8, 33, 129),
    (1_500_007,),
)
_GENERATED_INTEGERS = (-100, 100)


@dataclass(frozen=True)
class TensorSpec:
    shape: Shape
    dtype: str
    value_range: ValueRange = ()
    constant: Any = None


@dataclass(frozen=True)
class Case:
    name: str
    inputs: dict[str, TensorSpec] = field(default_factory=dict)
    attrs: dict[str, Any] = field(default_factory=dict)
    output_dtypes: dict[str, str] = field(default_factory=dict)
    output_shapes: dict[str, Shape] = field(default_factory=dict)
    generated: bool = False
    """Nobody promised that the operator takes these shapes."""
    obstacle: tuple[Status, str] | None = None
    """The status and message of a case that cannot be run."""

    @property
    def first_dtype(self) -> str | None:
        return next((spec.dtype for spec in self.inputs.values()), next(iter(self.output_dtypes.values()), None))

    def signature(self, target: Target) -> Signature:
        dtypes = {name: spec.dtype for name, spec in self.inputs.items()}
        return matching_signatures(target, dtypes, self.output_dtypes)[0]

    def call(self, target: Target) -> Call:
        """The data follows from the case's name, so a case repeats exactly."""
        random = np.random.default_rng(zlib.crc32(self.name.encode()))
        inputs = {
            name: random_tensor(random, spec.shape, spec.dtype, spec.value_range)
            if spec.constant is None
            else constant_tensor(name, spec.constant, spec.shape, spec.dtype)
            for name, spec in self.inputs.items()
        }
        names = (tensor.name for tensor in target.outputs)
        output_dtypes = dict(zip(names, self.signature(target).outputs, strict=True))
        return make_call(target, inputs, self.attrs, output_dtypes, self.output_shapes)


def generate_cases(target: Target, settings: Settings, shapes: Sequence[Shape]) -> list[Case]:
    """Every dtype combination at every shape, with all inputs of that shape and optional ones left out."""
    needed = [f"inputs.{t.name}" for t in target.inputs if t.value_dependent and t.presence != "optional"]
    needed += [f"attrs.{attr.name}" for attr in target.attrs if attr.required]
    given = {f"inputs.{name}" for name in settings.inputs} | {f"attrs.{name}" for name in settings.attrs}
    if missing := [name for name in needed if name not in given]:
        message = f"cannot invent {', '.join(missing)}; set that in ascbuild.toml, or add a case file"
        return [Case("generated", obstacle=("skipped", message))]
    if unknown := settings.inputs.keys() - {tensor.name for tensor in target.inputs}:
        raise RequestError(f"ascbuild.toml sets inputs.{min(unknown)}, but {target.operator.name} has no such input")
    cases = {}
    for signature in signatures(target):
        dtypes = (*signature.inputs, *signature.outputs)
        label = dtypes[0] if len(set(dtypes)) == 1 else "-".join(dtypes)
        outputs = {tensor.name: dtype for tensor, dtype in zip(target.outputs, signature.outputs, strict=True)}
        for shape in shapes:
            inputs = {
                tensor.name: _generated_spec(tensor.name, dtype, shape, settings)
                for tensor, dtype in zip(target.inputs, signature.inputs, strict=True)
                if tensor.presence != "optional" or tensor.name in settings.inputs
            }
            name = f"{label}-{'x'.join(map(str, shape)) or 'scalar'}"
            cases[name] = Case(name, inputs, dict(settings.attrs), outputs, generated=True)
    return list(cases.values())


def _generated_spec(name: str, dtype: str, shape: Shape, settings: Settings) -> TensorSpec:
    if name in settings.inputs:
        return TensorSpec(np.asarray(settings.inputs[name], object).shape, dtype, constant=settings.inputs[name])
    is_integer = dtype in DTYPES and "int" in dtype
    return TensorSpec(check_shape(name, shape), dtype, _GENERATED_INTEGERS if is_integer else ())
