"""Runs PyTorch's calls of an operator through its generated aclnn functions."""

import ctypes
import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_float, c_int, c_int64, c_uint64, c_void_p
from dataclasses import dataclass
from typing import Any

import torch

from .calls import Call, Member, Question, Shape, Shapes, torch_dtype
from .devices import Device

_ARRAYS = {
    "int_array": ("IntArray", c_int64),
    "float_array": ("FloatArray", c_float),
    "bool_array": ("BoolArray", c_bool),
}
_NUMBERS = {"int": c_int64, "float": c_double, "bool": c_bool}


class Api:
    """The libraries are loaded by the first call, so a model can be imported and traced without them."""

    def __init__(self, device: Device, ids: dict[str, int]) -> None:
        self.device, self.ids = device, ids
        self._libraries: list[ctypes.CDLL] = []
        self._functions: dict[str, Any] = {}

    def call(self, name: str, *arguments: Any, result: Any = c_int) -> Any:
        """With no prototypes, each argument must be of its own C type."""
        if name not in self._functions:
            try:
                self._libraries = self._libraries or self.device.libraries()
            except OSError as error:
                remedy = "source CANN's set_env.sh" if self.device.type == "npu" else "make the wheel on a like machine"
                raise RuntimeError(f"cannot load {error}; {remedy}") from None
            function = next((getattr(one, name) for one in self._libraries if hasattr(one, name)), None)
            if function is None:
                raise RuntimeError(f"no library has {name}; make the wheel again, with the CANN that is in use")
            function.restype = result
            self._functions[name] = function
        return self._functions[name](*arguments)

    def require(self, name: str, *arguments: Any) -> None:
        if status := self.call(name, *arguments):
            said = (self.call("aclGetRecentErrMsg", result=c_char_p) or b"").decode(errors="replace").strip()
            raise RuntimeError(f"{name} failed with status {status}{': ' * bool(said)}{said}")


class _Handles:
    """Creates them, and leaves it to `undo` to destroy them."""

    def __init__(self, api: Api, undo: ExitStack) -> None:
        self._api, self._undo = api, undo

    def create(self, kind: str, *arguments: Any) -> c_void_p:
        if not (address := self._api.call(f"aclCreate{kind}", *arguments, result=c_void_p)):
            raise RuntimeError(f"aclCreate{kind} failed")
        self._undo.callback(self._api.call, f"aclDestroy{kind}", handle := c_void_p(address))
        return handle

    def array(self, kind: str, element: Any, values: Sequence[Any]) -> c_void_p:
        return self.create(kind, (element * len(values))(*values), c_uint64(len(values)))

    def tensor(self, tensor: torch.Tensor, dtype: str, layout: str) -> c_void_p:
        shape, ids = tuple(tensor.shape), self._api.ids
        longs, rank = c_int64 * len(shape), c_uint64(len(shape))
        # PyTorch's own stride for an axis of size 1 may be anything.
        sizes, strides = longs(*shape), longs(*(math.prod(shape[axis + 1 :]) for axis in range(len(shape))))
        view = sizes, rank, c_int(ids[dtype]), strides, c_int64(0), c_int(ids[layout])
        return self.create("Tensor", *view, sizes, rank, c_void_p(tensor.data_ptr()))

    def scalar(self, value: Any, dtype: str) -> c_void_p:
        held = torch.tensor(value, dtype=torch_dtype(dtype), device="cpu")
        return self.create("Scalar", c_void_p(held.data_ptr()), c_int(self._api.ids[dtype]))

    def list_of(
        self, kind: str, make: Callable[["_Handles", Any], c_void_p], items: Sequence[Any]
    ) -> tuple[c_void_p, list[c_void_p]]:
        """The list, and its members, which are destroyed with it."""
        with ExitStack() as inner:
            members = [make(_Handles(self._api, inner), item) for item in items]
            whole = self.array(f"{kind}List", c_void_p, members)
            inner.pop_all()
        return whole, members


@dataclass(frozen=True)
class AclnnEngine:
    api: Api
    function: str
    planner: str
    parameters: list[tuple[str, int, str]]
    """Of the planner: `input`, `attr` or `output`, the position among those, and the kind of C type."""
    infer: Callable[[Sequence[Question]], list[Shapes | Exception]]
    refusal: type[Exception] = RuntimeError

    def run(self, call: Call) -> list[list[torch.Tensor]]:
        interface, device = call.interface, self.api.device
        if call.device.type != device.type:
            raise RuntimeError(
                f"{interface.name} is from a wheel for {device.type} tensors, and was given tensors on {call.device}; "
                f"move them with .to('{device.type}')"
            )
        with device.entered(call.device), ExitStack() as undo:
            is_known = call.shapes or not interface.returned
            (shapes,) = [call.shapes or ()] if is_known else self.infer([call.question(has_values=True)])
            if isinstance(shapes, Exception):
                raise shapes
            inputs = [
                members if port.numbers else list(map(device.plain, members))
                for port, members in zip(interface.inputs, call.inputs, strict=True)
            ]
            outputs = {
                at: [_allocated(shape, call.output_dtype(at), call.device) for shape in shapes[at]]
                for at in interface.returned
            }
            written = self._launch(call, _Handles(self.api, undo), inputs, outputs)
            _copy_back(call, inputs)
            return [
                list(map(self._cut, members, written[at])) if interface.outputs[at].is_computed else members
                for at, members in outputs.items()
            ]

    def _launch(
        self, call: Call, handles: _Handles, inputs: list[list[Any]], outputs: dict[int, list[torch.Tensor]]
    ) -> dict[int, list[c_void_p]]:
        """Gives the handles of the outputs' members."""
        arguments, written = [], {}
        for role, position, kind in self.parameters:
            if role == "attr":
                arguments.append(_attribute(handles, kind, call.attrs[position]))
                continue
            members, column = (
                (inputs[position], position) if role == "input" else (outputs[position], len(inputs) + position)
            )
            argument, own = _tensors(handles, kind, members, call.types.dtypes[column], call.types.formats[column])
            arguments.append(argument)
            if role == "output":
                written[position] = own
        size, executor = c_uint64(), c_void_p()
        self.api.require(self.planner, *arguments, byref(size), byref(executor))
        # PyTorch reuses memory in the stream's order, so this and the copies of inputs need not outlive the call.
        workspace = torch.empty(size.value, dtype=torch.uint8, device=call.device)
        address = c_void_p(workspace.data_ptr() if size.value else None)
        self.api.require(self.function, address, size, executor, c_void_p(self.api.device.stream()))
        return written

    def _cut(self, room: torch.Tensor, handle: c_void_p) -> torch.Tensor:
        """To the shape that the kernel computed. The function has waited for it."""
        sizes, rank = POINTER(c_int64)(), c_uint64()
        self.api.require("aclGetViewShape", handle, byref(sizes), byref(rank))
        shape = sizes[: rank.value]
        ctypes.CDLL(None).free(sizes)
        if math.prod(shape) > room.numel():
            raise RuntimeError(f"{self.function} reported the shape {shape} for an output of {list(room.shape)}")
        return room.view(-1)[: math.prod(shape)].view(shape).clone()


def _allocated(shape: Shape, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """An optional output that the attributes leave out has no axes, and nothing writes it."""
    return (torch.empty if shape else torch.zeros)(shape, dtype=dtype, device=device)


def _attribute(handles: _Handles, kind: str, value: Any) -> Any:
    if kind in _ARRAYS:
        return handles.array(*_ARRAYS[kind], value)
    # The function may keep the pointer until the launch, which the list of arguments outlives.
    return ctypes.create_string_buffer(value.encode()) if kind == "str" else _NUMBERS[kind](value)


def _tensors(
    handles: _Handles, kind: str, members: list[Any], dtype: str, layout: str
) -> tuple[c_void_p, list[c_void_p]]:
    """The argument, and the handles of its tensors."""
    if kind == "tensor_list":
        return handles.list_of("Tensor", lambda inner, one: inner.tensor(one, dtype, layout), members)
    if not members:
        return c_void_p(), []
    if kind == "tensor":
        return (handle := handles.tensor(members[0], dtype, layout)), [handle]
    values = (members[0].values or ()) if isinstance(members[0], Member) else members[0].flatten().tolist()
    if kind == "scalar_list":
        return handles.list_of("Scalar", lambda inner, one: inner.scalar(one, dtype), values)[0], []
    if kind != "scalar":
        return handles.array(*_ARRAYS[kind], values), []
    if len(values) != 1:
        raise RuntimeError(f"an input that the definition calls a Scalar takes one number, not {len(values)}")
    return handles.scalar(values[0], dtype), []


def _copy_back(call: Call, inputs: list[list[Any]]) -> None:
    """What the kernel wrote to copies. An expanded tensor cannot be written, so it counts as read-only if it may be."""
    updated = {output.updates for output in call.interface.outputs}
    for position, port in enumerate(call.interface.inputs):
        for given, used in zip(call.inputs[position], inputs[position], strict=True) if port.is_written else ():
            is_expanded = any(size > 1 and not stride for size, stride in zip(given.shape, given.stride(), strict=True))
            if used is not given and (position in updated or not is_expanded):
                given.copy_(used)
