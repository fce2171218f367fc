"""CANN's runtime through ctypes: `libascendcl.so`, and `libruntime.so` for the calls that CANN 8.1 lacks."""

from __future__ import annotations

import ctypes
from ctypes import (
    POINTER,
    Structure,
    Union,
    byref,
    c_char_p,
    c_float,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

from .arguments import Block
from .calls import Failure

HUGE_PAGES_FIRST = 0
HOST_TO_DEVICE, DEVICE_TO_HOST = 1, 2
AI_CORE_COUNT = 0
TIME_LINE_EVENT = 8
MAGIC_OPTION = 2
SCHEDULE_MODE_ATTRIBUTE, LOCAL_MEMORY_ATTRIBUTE = 1, 2
NOT_SUPPORTED = 207000


class Value(Union):
    _fields_ = (("byte", c_uint8), ("word", c_uint32), ("reserved", c_uint32 * 4))


class Option(Structure):
    """aclrtBinaryLoadOption and aclrtLaunchKernelAttr."""

    _fields_ = (("id", c_int), ("value", Value))


class Options(Structure):
    """aclrtBinaryLoadOptions and aclrtLaunchKernelCfg."""

    _fields_ = (("items", POINTER(Option)), ("count", c_size_t))


class Placeholder(Structure):
    """aclrtPlaceHolderInfo and rtHostInputInfo_t."""

    _fields_ = (("slot", c_uint32), ("data", c_uint32))


class DeviceBinary(Structure):
    """rtDevBinary_t."""

    _fields_ = (("magic", c_uint32), ("version", c_uint32), ("data", c_void_p), ("length", c_uint64))


class Arguments(Structure):
    """rtArgsEx_t."""

    _fields_ = (
        ("data", c_void_p),
        ("lists", POINTER(Placeholder)),
        ("size", c_uint32),
        ("tiling_slot", c_uint32),
        ("tiling_data", c_uint32),
        ("list_count", c_uint16),
        ("has_tiling", c_uint8),
        ("is_on_device", c_uint8),
        ("reserved", c_uint8 * 4),
    )


class TaskConfiguration(Structure):
    """rtTaskCfgInfo_t."""

    _fields_ = (
        ("before", c_uint8 * 2),
        ("schedule_mode", c_uint8),
        ("between", c_uint8 * 9),
        ("local_memory", c_uint32),
    )


_OUT = POINTER(c_void_p)
# The parameters of each call that returns an error code.
CALLS: dict[str, tuple[Any, ...]] = {
    "aclInit": (c_char_p,),
    "aclFinalize": (),
    "aclGetDeviceCapability": (c_uint32, c_int, POINTER(c_int64)),
    "aclrtGetDeviceCount": (POINTER(c_uint32),),
    "aclrtSetDevice": (c_int32,),
    "aclrtResetDevice": (c_int32,),
    "aclrtCreateStream": (_OUT,),
    "aclrtDestroyStreamForce": (c_void_p,),
    "aclrtSynchronizeStreamWithTimeout": (c_void_p, c_int32),
    "aclrtMalloc": (_OUT, c_size_t, c_int),
    "aclrtFree": (c_void_p,),
    "aclrtMemcpy": (c_void_p, c_size_t, c_void_p, c_size_t, c_int),
    "aclrtMemset": (c_void_p, c_size_t, c_int32, c_size_t),
    "aclrtCreateEventWithFlag": (_OUT, c_uint32),
    "aclrtRecordEvent": (c_void_p, c_void_p),
    "aclrtEventElapsedTime": (POINTER(c_float), c_void_p, c_void_p),
    "aclrtDestroyEvent": (c_void_p,),
    "aclrtBinaryLoadFromData": (c_void_p, c_size_t, POINTER(Options), _OUT),
    "aclrtBinaryGetFunctionByEntry": (c_void_p, c_uint64, _OUT),
    "aclrtBinaryUnLoad": (c_void_p,),
    "aclrtGetHardwareSyncAddr": (_OUT,),
    "aclrtCtxGetFloatOverflowAddr": (_OUT,),
    "aclrtLaunchKernelWithHostArgs": (
        *(c_void_p, c_uint32, c_void_p, POINTER(Options)),
        *(c_void_p, c_size_t, POINTER(Placeholder), c_size_t),
    ),
    "rtRegisterAllKernel": (POINTER(DeviceBinary), _OUT),
    "rtDevBinaryUnRegister": (c_void_p,),
    "rtGetC2cCtrlAddr": (POINTER(c_uint64), POINTER(c_uint32)),
    "rtCtxGetOverflowAddr": (_OUT,),
    "rtKernelLaunchWithHandleV2": (
        *(c_void_p, c_uint64, c_uint32, POINTER(Arguments)),
        *(c_void_p, c_void_p, POINTER(TaskConfiguration)),
    ),
}
TEXT_CALLS = ("aclGetRecentErrMsg", "aclrtGetSocName")


class AclError(Exception):
    def __init__(self, call: str, code: int, details: str) -> None:
        super().__init__(call, code, details)
        self.code = code


def address_of(data: bytearray) -> Any:
    """A `void*` argument that keeps `data` alive."""
    return (c_uint8 * len(data)).from_buffer(data)


class Acl:
    """Releases differ in what they export, so each choice tests for the symbol and never for the version."""

    def __init__(self) -> None:
        self._acl = load("libascendcl.so")
        self._launches = self._has("aclrtBinaryLoadFromData") and self._has("aclrtLaunchKernelWithHostArgs")
        self._functions: dict[str, Any] = {}

    def call(self, name: str, *arguments: Any) -> None:
        if name not in self._functions:
            library = load("libruntime.so") if name.startswith("rt") else self._acl
            if not hasattr(library, name):
                raise Failure(f"this CANN runtime has no {name}; ascbuild needs CANN 8.1 or newer")
            function = self._functions[name] = getattr(library, name)
            function.argtypes, function.restype = CALLS[name], c_int
        code = self._functions[name](*arguments)
        if code:
            raise AclError(name, code, self.text("aclGetRecentErrMsg"))

    def handle(self, name: str, *arguments: Any) -> int:
        """Make a call that has one `void**` parameter, which `arguments` leaves out, and return what it wrote."""
        result, position = c_void_p(), CALLS[name].index(_OUT)
        self.call(name, *arguments[:position], byref(result), *arguments[position:])
        return result.value or 0

    def text(self, name: str) -> str:
        function = getattr(self._acl, name)
        function.argtypes, function.restype = (), c_char_p
        return (function() or b"").decode("utf-8", "replace")

    def sync_address(self) -> int:
        if self._has("aclrtGetHardwareSyncAddr"):
            return self.handle("aclrtGetHardwareSyncAddr")
        address = c_uint64()
        self.call("rtGetC2cCtrlAddr", byref(address), byref(c_uint32()))
        return address.value

    def overflow_address(self) -> int:
        """0 on a chip that keeps no overflow status."""
        newer = "aclrtCtxGetFloatOverflowAddr"
        try:
            return self.handle(newer if self._has(newer) else "rtCtxGetOverflowAddr")
        except AclError as error:
            if error.code != NOT_SUPPORTED:
                raise
            return 0

    def load_binary(self, image: bytearray, magic: int) -> int:
        """`image` must live until the binary is unloaded."""
        if self._launches:
            options = Options((Option * 1)(Option(MAGIC_OPTION, Value(word=magic))), 1)
            return self.handle("aclrtBinaryLoadFromData", address_of(image), len(image), byref(options))
        binary = DeviceBinary(magic, 0, ctypes.addressof(address_of(image)), len(image))
        return self.handle("rtRegisterAllKernel", byref(binary))

    def unload_binary(self, binary: int) -> None:
        self.call("aclrtBinaryUnLoad" if self._launches else "rtDevBinaryUnRegister", binary)

    def launch_call(self, binary: int, stream: int, block: Block, tiling: dict[str, Any]) -> tuple[Any, ...]:
        """The arguments of the `call` that launches, made beforehand so that timing does not count their making."""
        data, key, blocks = address_of(block.data), tiling["key"], tiling["blocks"]
        schedule_mode, local_memory = tiling["schedule_mode"], tiling["local_memory"]
        if self._launches:
            function = self.handle("aclrtBinaryGetFunctionByEntry", binary, key)
            attributes = [Option(SCHEDULE_MODE_ATTRIBUTE, Value(byte=schedule_mode))]
            if local_memory:
                attributes.append(Option(LOCAL_MEMORY_ATTRIBUTE, Value(word=local_memory)))
            options = Options((Option * len(attributes))(*attributes), len(attributes))
            places = _placeholders([block.tiling, *block.lists])
            name = "aclrtLaunchKernelWithHostArgs"
            return name, function, blocks, stream, byref(options), data, len(data), places, len(places)
        lists = _placeholders(block.lists) if block.lists else None
        arguments = Arguments(ctypes.cast(data, c_void_p), lists, len(data), *block.tiling, len(block.lists), 1)
        configuration = TaskConfiguration(schedule_mode=schedule_mode, local_memory=local_memory)
        return "rtKernelLaunchWithHandleV2", binary, key, blocks, byref(arguments), None, stream, byref(configuration)

    def _has(self, name: str) -> bool:
        return hasattr(self._acl, name)


def _placeholders(offsets: list[tuple[int, int]]) -> Any:
    return (Placeholder * len(offsets))(*(Placeholder(*pair) for pair in offsets))


def load(name: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(name)
    except OSError as error:
        raise Failure(f"cannot load {name} ({error}); are the CANN runtime and the NPU driver installed?") from None
