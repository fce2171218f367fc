"""What PyTorch needs to know about an operator, as plain data."""

from dataclasses import dataclass
from typing import Any, NamedTuple

CATALOGUE = "operators.json"
"""In a wheel, the file that describes its operators."""
TENSOR_OVERLOAD = "Tensor"
"""Takes tensors for the inputs that the default overload takes as numbers."""


class Input(NamedTuple):
    name: str
    is_list: bool
    numbers: str
    """Its type in the schema if it is given as numbers, such as `int[]` or `Scalar`. Otherwise empty."""
    converted_to: str
    """The dtype that those numbers take, or the input whose dtype they take, if the definition says."""
    is_read: bool
    """Host code is given its values."""
    is_written: bool


class Output(NamedTuple):
    name: str
    is_list: bool
    is_computed: bool
    """The kernel decides its shape, and shape inference gives a bound."""
    updates: int | None
    """The input that it is written to. It is then not returned."""


class Argument(NamedTuple):
    name: str
    role: str
    """`input`, `attr`, or for an output `dtype`, `count` or `shape`."""
    position: int
    """Among the definition's inputs, attributes or outputs."""
    default: Any


class Signature(NamedTuple):
    """For each input, and then each output."""

    dtypes: list[str]
    formats: list[str]


class Gradient(NamedTuple):
    """How to call the operator that is another's backward."""

    operator: str
    sources: dict[str, tuple[str, int]]
    """For its arguments, the forward's `argument`, returned `output` or `gradient` at a position, or `nothing`."""
    targets: list[int | None]
    """For each output that it returns, the forward's input that it is the gradient of."""


@dataclass(frozen=True)
class Interface:
    name: str
    inputs: list[Input]
    outputs: list[Output]
    arguments: list[Argument]
    """The inputs come first."""
    schemas: dict[str, str]
    """By overload, without the name. The default overload's is empty."""
    signatures: list[Signature]
    gradient: Gradient | None = None

    @property
    def tensor_names(self) -> list[str]:
        """In the order of a signature."""
        return [port.name for port in self.inputs] + [port.name for port in self.outputs]

    @property
    def returned(self) -> list[int]:
        return [position for position, output in enumerate(self.outputs) if output.updates is None]

    @property
    def shape_remedy(self) -> str:
        """For when no shape is inferred."""
        if names := [f"{argument.name}=" for argument in self.arguments if argument.role == "shape"]:
            return f"Call {self.name} with {' and '.join(names)}"
        return f"Make the shape inference of {self.name} set it"

    @staticmethod
    def from_json(document: dict[str, Any]) -> "Interface":
        rows = {"inputs": Input, "outputs": Output, "arguments": Argument, "signatures": Signature}
        fields: dict[str, Any] = document | {
            field: [kind(*row) for row in document[field]] for field, kind in rows.items()
        }
        fields["gradient"] = document["gradient"] and Gradient(*document["gradient"])
        return Interface(**fields)
