"""In the device worker: a call through an installed package's aclnn library, as a C++ caller makes it.

`plan` and then `launch` answer as `device.launch` does. They are two requests so that a crash names its phase.
"""

from __future__ import annotations

import ctypes
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_float, c_int, c_int64, c_uint64, c_void_p
from typing import Any

from . import acl, device
from .calls import OPERATOR, Failure

_SIZES = POINTER(c_int64)
_CREATORS: dict[str, tuple[Any, ...]] = {
    "Tensor": (_SIZES, c_uint64, c_int, _SIZES, c_int64, c_int, _SIZES, c_uint64, c_void_p),
    "Scalar": (c_void_p, c_int),
    **dict.fromkeys(("TensorList", "ScalarList", "IntArray", "FloatArray", "BoolArray"), (c_void_p, c_uint64)),
}
_ELEMENTS: dict[str, Any] = {"IntArray": c_int64, "FloatArray": c_float, "BoolArray": c_bool}
_NUMBERS: dict[str, Any] = {"double": c_double, "float": c_float, "bool": c_bool}


class _Call:
    """An argument is a C type and None, a number, a text, a list, or the fields that `_handle` reads."""

    def __init__(self, library: str, name: str, arguments: list[Any], buffers: list[dict[str, Any]]) -> None:
        self._acl, self._name = device.opened().acl, name
        self._base, self._library = acl.load("libnnopbase.so"), _load(library)
        self.memory = [device.Buffer(self._acl, **buffer) for buffer in buffers]
        self._handles: list[tuple[str, int]] = []
        self._tensors: dict[int, int] = {}
        self._arguments = [self._argument(*argument) for argument in arguments]
        self._executor, self._size = c_void_p(), c_uint64()

    def plan(self) -> None:
        for placed in self.memory:
            placed.reset()
        self._check(self._name + "GetWorkspaceSize", *self._arguments, byref(self._size), byref(self._executor))

    def launch(self, timeout: float, watched: int) -> None:
        size = self._size.value
        if size:
            self.memory.append(device.Buffer(self._acl, size, watched=watched))
            self.memory[-1].reset()
        workspace, stream = c_void_p(self.memory[-1].address if size else None), c_void_p(device.opened().stream)
        self._check(self._name, workspace, self._size, self._executor, stream)
        device.opened().synchronize(timeout)

    def workspace_size(self) -> int:
        return self._size.value

    def shape(self, buffer: int) -> list[int]:
        """The few bytes that it allocates are for C++'s `delete[]`, and so are never freed."""
        sizes, rank = _SIZES(), c_uint64()
        self._base.aclGetViewShape(c_void_p(self._tensors[buffer]), byref(sizes), byref(rank))
        return list(sizes[: rank.value])

    def release(self) -> None:
        for kind, handle in self._handles:
            getattr(self._base, "aclDestroy" + kind)(c_void_p(handle))
        for placed in self.memory:
            self._acl.call("aclrtFree", placed.address)

    def _check(self, name: str, *arguments: Any) -> None:
        if not hasattr(self._library, name):
            raise Failure(f"the package declares {name}, and its library does not export it", OPERATOR)
        code = getattr(self._library, name)(*arguments)
        if code:
            raise acl.AclError(name, code, self._acl.text("aclGetRecentErrMsg"))

    def _argument(self, c_type: str, value: Any) -> Any:
        if value is None:
            return c_void_p()
        if c_type == "char*":
            return c_char_p(value.encode())
        if not c_type.endswith("*"):
            # A narrower integer travels in the same register or stack slot.
            return _NUMBERS.get(c_type, c_int64)(value)
        kind = c_type[len("acl") : -1]
        self._handles.append((kind, self._handle(kind, value)))
        return c_void_p(self._handles[-1][1])

    def _handle(self, kind: str, value: Any) -> int:
        """A list owns its members."""
        if kind == "Tensor":
            shape, rank = value["shape"], len(value["shape"])
            strides = [1] * rank
            for axis in reversed(range(rank - 1)):
                strides[axis] = strides[axis + 1] * max(shape[axis + 1], 1)
            sizes, address = (c_int64 * rank)(*shape), self.memory[value["buffer"]].address
            view = (sizes, rank, value["dtype"], (c_int64 * rank)(*strides), 0, value["format"])
            self._tensors[value["buffer"]] = self._create(kind, *view, sizes, rank, address)
            return self._tensors[value["buffer"]]
        if kind == "Scalar":
            return self._create(kind, acl.address_of(bytearray(value["bytes"])), value["dtype"])
        if kind in _ELEMENTS:
            return self._create(kind, (_ELEMENTS[kind] * len(value))(*value), len(value))
        members = [self._handle(kind[: -len("List")], member) for member in value]
        return self._create(kind, (c_void_p * len(members))(*members), len(members))

    def _create(self, kind: str, *arguments: Any) -> int:
        function = getattr(self._base, "aclCreate" + kind)
        function.argtypes, function.restype = _CREATORS[kind], c_void_p
        handle = function(*arguments)
        if not handle:
            raise Failure(f"aclCreate{kind} failed: {self._acl.text('aclGetRecentErrMsg') or 'it gave no reason'}")
        return int(handle)


_call: _Call


def plan(library: str, name: str, arguments: list[Any], buffers: list[dict[str, Any]]) -> dict[str, Any]:
    """`{"refused": (call, code, details)}` leaves the worker fit for the next call."""
    global _call
    try:
        _call = _Call(library, name, arguments, buffers)
        try:
            _call.plan()
        except acl.AclError as error:
            if error.args[0] != name + "GetWorkspaceSize":
                raise
            _call.release()
            return {"refused": error.args}
        return {"workspace": _call.workspace_size()}
    except acl.AclError as error:
        return {"error": error.args}
    finally:
        ctypes.CDLL(None).fflush(None)


def launch(results: list[int], computed: list[int], watched: int, timeout: float) -> dict[str, Any]:
    """`computed` are the buffers whose shapes the kernel decides. A workspace has the last of the overruns."""
    try:
        _call.launch(timeout, watched)
        answer = device.outcome(_call.memory, results)
        answer["shapes"] = [_call.shape(number) for number in computed]
        _call.release()
        return answer
    except acl.AclError as error:
        return {"error": error.args}
    finally:
        ctypes.CDLL(None).fflush(None)


def _load(library: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(library)
    except OSError as error:
        raise Failure(f"cannot load the package's aclnn library ({error}); try --launch direct") from None
