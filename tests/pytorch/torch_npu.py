"""A stand-in for torch_npu: tensors on the device `npu`, in the stand-in toolkit's memory.

As in torch_npu, PyTorch's own operators wait in a queue that reading `Stream.npu_stream` empties, and a tensor may have
a layout that its strides do not show. An operator runs on the CPU, once the kernels launched before it have.
"""

import ctypes
import math
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import torch
from torch.utils._pytree import tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

ND, FRACTAL_NZ = 2, 29

_setup_privateuseone_for_python_backend("npu")
_acl = ctypes.CDLL("libascendcl.so")
_on_cpu = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)
_queue, _formats, _streams = [], {}, []


def _call(name, *arguments):
    assert getattr(_acl, name)(*arguments) == 0, name


class Stream:
    def __init__(self):
        if not _streams:
            _call("aclInit", None)
            _call("aclrtSetDevice", 0)
        self.handle = ctypes.c_void_p()
        _call("aclrtCreateStream", ctypes.byref(self.handle))

    @property
    def npu_stream(self):
        while _queue:
            _call("aclrtSynchronizeStream", self.handle)
            _queue.pop(0)()
        return self.handle.value


def _current_stream():
    if not _streams:
        _streams.append(Stream())
    return _streams[-1]


def _synchronize():
    _call("aclrtSynchronizeStream", ctypes.c_void_p(_current_stream().npu_stream))


@contextmanager
def _stream(stream):
    _synchronize()
    _streams.append(stream)
    yield
    _synchronize()
    _streams.pop()


@contextmanager
def _device(index):
    assert index == 0
    yield


npu = SimpleNamespace(
    Stream=Stream, current_stream=_current_stream, device=_device, is_initialized=lambda: bool(_streams), stream=_stream
)


def get_npu_format(tensor):
    return _formats.get(tensor.untyped_storage().data_ptr(), ND)


def npu_format_cast(tensor, acl_format):
    """FRACTAL_NZ is played by the reverse order."""
    cast = torch.empty(tensor.shape, dtype=tensor.dtype, device="npu")
    _formats[cast.data_ptr()] = acl_format
    source, target = _host(tensor), _host(cast)
    _queue.append(lambda: target.copy_(source.flatten().flip(0).view(target.shape)))
    return cast


def _placed(tensor, storage, offset, size, stride):
    """Setting a tensor's fields is the same on every device."""
    return torch.ops.aten.set_.source_Storage_storage_offset.redispatch(_on_cpu, tensor, storage, offset, size, stride)


def _host(tensor):
    if tensor.device.type == "cpu":
        return tensor
    own = tensor.untyped_storage()
    storage = torch._C._construct_storage_from_data_pointer(own.data_ptr(), torch.device("cpu"), own.nbytes())
    return _placed(torch.empty(0, dtype=tensor.dtype), storage, tensor.storage_offset(), tensor.shape, tensor.stride())


def _empty_strided(size, stride, dtype=None, **_):
    _current_stream()
    dtype, address = dtype or torch.float32, ctypes.c_void_p()
    room = dtype.itemsize * (1 + sum((n - 1) * step for n, step in zip(size, stride, strict=True)) if all(size) else 1)
    _call("aclrtMalloc", ctypes.byref(address), ctypes.c_size_t(room), 0)
    storage = torch._C._construct_storage_from_data_pointer(address.value, torch.device("npu", 0), room)
    return _placed(torch._C._acc.create_empty_tensor((0,), dtype), storage, 0, size, stride)


def _empty(size, **options):
    return _empty_strided(size, [math.prod(size[axis + 1 :]) for axis in range(len(size))], **options)


def _copy_from(source, target, non_blocking=False):
    views = tree_map_only(torch.Tensor, _host, (target, source))
    _queue.append(lambda: views[0].copy_(views[1]))
    if "cpu" in (source.device.type, target.device.type):
        _synchronize()
    return target


_library = torch.library.Library("aten", "IMPL", "PrivateUse1")
_library.impl("empty.memory_format", _empty)
_library.impl("empty_strided", _empty_strided)
_library.impl("_copy_from", _copy_from)
for _name in ("as_strided", "view", "_reshape_alias"):
    _library.impl(_name, partial(getattr(torch.ops.aten, _name).default.redispatch, _on_cpu))
