"""The device worker: it opens one device, and then serves launches until one fails.

A failed call answers `{"error": (call, code, details)}`, after which only `close` is of any use.
"""

from __future__ import annotations

import ctypes
import math
import os
from contextlib import suppress
from ctypes import byref, c_float, c_int64, c_uint32
from pathlib import Path
from typing import Any

from . import acl, arguments
from .calls import Failure

_GUARD_BYTES = 4096
_GUARD = 0xA5
# Unwritten memory must not look like a result: this is a huge negative number in every float format.
_UNWRITTEN = 0xFB
_LONGEST_WAIT_MS = 2**31 - 1


class Buffer:
    """Device memory of whole blocks, then a guard. It starts as `content`, or as repeats of `fill`.

    The guard ends some way past the blocks, and past byte `watched`.
    """

    def __init__(
        self,
        runtime: acl.Acl,
        size: int,
        content: bytearray | None = None,
        fill: bytearray | None = None,
        watched: int = 0,
    ) -> None:
        self._acl, self._size, self._end = runtime, size, arguments.whole_blocks(size)
        self._content, self._byte = content, _UNWRITTEN
        if fill and len(set(fill)) == 1:
            self._content, self._byte = None, fill[0]
        elif fill:
            self._content = (fill * -(-size // len(fill)))[:size]
        self._guard_end = max(self._end, watched) + _GUARD_BYTES
        self.address = runtime.handle("aclrtMalloc", self._guard_end, acl.HUGE_PAGES_FIRST)

    def reset(self) -> None:
        if not self._content:
            self._set(0, self._end, self._byte)
        else:
            source = acl.address_of(self._content)
            self._acl.call("aclrtMemcpy", self.address, self._end, source, len(source), acl.HOST_TO_DEVICE)
            self._set(len(source), self._end, self._byte)
        self._set(self._end, self._guard_end, _GUARD)

    def read(self) -> bytearray:
        return self._get(0, self._size)

    def has_changed(self) -> bool:
        return bool(self._content) and self.read() != self._content

    def overrun(self) -> int | None:
        """The offset of the first guard byte that was written."""
        written = self._get(self._end, self._guard_end - self._end).lstrip(bytes([_GUARD]))
        return self._guard_end - len(written) if written else None

    def _set(self, start: int, end: int, byte: int) -> None:
        if start < end:
            self._acl.call("aclrtMemset", self.address + start, end - start, byte, end - start)

    def _get(self, start: int, size: int) -> bytearray:
        data = bytearray(size)
        if size:
            self._acl.call("aclrtMemcpy", acl.address_of(data), size, self.address + start, size, acl.DEVICE_TO_HOST)
        return data


class Device:
    def __init__(self, index: int) -> None:
        self.acl, self.index = acl.Acl(), index
        self.acl.call("aclInit", None)
        count = c_uint32()
        self.acl.call("aclrtGetDeviceCount", byref(count))
        self.count = count.value
        if index >= self.count:
            seen = f"sees only devices 0 to {self.count - 1}" if self.count > 1 else "sees only device 0"
            raise Failure(
                f"there is no device {index}: the runtime {seen if self.count else 'sees no NPU'}; "
                "check `npu-smi info` and ASCEND_RT_VISIBLE_DEVICES"
            )
        self.acl.call("aclrtSetDevice", index)
        self.stream = self.acl.handle("aclrtCreateStream")
        self.events = [self.acl.handle("aclrtCreateEventWithFlag", acl.TIME_LINE_EVENT) for _ in range(2)]
        self.binaries: dict[str, tuple[int, bytearray]] = {}

    def ai_cores(self) -> int | None:
        count = c_int64()
        with suppress(acl.AclError):
            self.acl.call("aclGetDeviceCapability", self.index, acl.AI_CORE_COUNT, byref(count))
            return count.value
        return None

    def binary(self, path: str, magic: int) -> int:
        if path not in self.binaries:
            image = bytearray(Path(path).read_bytes())
            self.binaries[path] = self.acl.load_binary(image, magic), image
        return self.binaries[path][0]

    def run(self, launch_call: tuple[Any, ...], timeout: float) -> float:
        """The microseconds between events on either side of the kernel."""
        before, after = self.events
        self.acl.call("aclrtRecordEvent", before, self.stream)
        self.acl.call(*launch_call)
        self.acl.call("aclrtRecordEvent", after, self.stream)
        self.synchronize(timeout)
        milliseconds = c_float()
        self.acl.call("aclrtEventElapsedTime", byref(milliseconds), before, after)
        return round(milliseconds.value * 1e3, 3)

    def synchronize(self, timeout: float) -> None:
        self.acl.call("aclrtSynchronizeStreamWithTimeout", self.stream, min(math.ceil(timeout * 1e3), _LONGEST_WAIT_MS))


_device: Device


def opened() -> Device:
    return _device


def open_device(index: int) -> dict[str, Any]:
    global _device
    try:
        _device = Device(index)
    except acl.AclError as error:
        return {"error": error.args}
    return {
        "chip": _device.acl.text("aclrtGetSocName"),
        "count": _device.count,
        "ai_cores": _device.ai_cores(),
    }


def launch(
    kernel: dict[str, Any],
    tiling: dict[str, Any],
    buffers: list[dict[str, Any]],
    slots: list[Any],
    results: list[int],
    timeout: float,
    repeat: int,
) -> dict[str, Any]:
    """Launch once for the `results`, then `repeat` more times for the clock, each from the same starting memory.

    A slot is None, the number of a buffer, or a list of [number, shape] for a tensor list.
    """
    runtime = _device.acl
    memory: list[Buffer] = []
    try:
        binary = _device.binary(kernel["path"], kernel["magic"])
        for buffer in buffers:
            memory.append(Buffer(runtime, **buffer))
        sync_address = runtime.sync_address() if kernel["takes_sync_address"] else None
        row = [_resolved(slot, memory) for slot in slots]
        block = arguments.lay_out(row, tiling["data"], sync_address, runtime.overflow_address())
        call = runtime.launch_call(binary, _device.stream, block, tiling)

        def run() -> float:
            for placed in memory:
                placed.reset()
            return _device.run(call, timeout)

        run()
        answer = outcome(memory, results)
        answer["times"] = [run() for _ in range(repeat)]
        for placed in memory:
            runtime.call("aclrtFree", placed.address)
        return answer
    except acl.AclError as error:
        # Freeing could wait for a kernel that never ends; resetting the device gives the memory back.
        return {"error": error.args}
    finally:
        # The runtime prints what the kernel printed, through C's buffers.
        ctypes.CDLL(None).fflush(None)


def outcome(memory: list[Buffer], results: list[int]) -> dict[str, Any]:
    return {
        "results": [memory[number].read() for number in results],
        "overruns": [placed.overrun() for placed in memory],
        "overwritten": [n for n, placed in enumerate(memory) if n not in results and placed.has_changed()],
    }


def _resolved(slot: Any, memory: list[Buffer]) -> Any:
    if isinstance(slot, list):
        return [(memory[number].address, shape) for number, shape in slot]
    return 0 if slot is None else memory[slot].address


def close() -> None:
    """Each step is tried, because after a fault any of them may fail."""
    if "_device" not in globals():
        return
    runtime = _device.acl
    with suppress(acl.AclError):
        runtime.call("aclrtDestroyStreamForce", _device.stream)
    with suppress(acl.AclError):
        for event in _device.events:
            runtime.call("aclrtDestroyEvent", event)
        for binary, _ in _device.binaries.values():
            runtime.unload_binary(binary)
    with suppress(acl.AclError):
        runtime.call("aclrtResetDevice", _device.index)
    with suppress(acl.AclError):
        runtime.call("aclFinalize")


def host_variables() -> dict[str, str]:
    """Called on the host, outside any worker: what a toolkit's variables are laid over."""
    return dict(os.environ)
