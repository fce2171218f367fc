"""Kernels that are one statement each, over tensors that lie in fixed slots of UB."""

import numpy as np

SLOT_BYTES = 1024
SLOTS = 6

HARNESS = f"""#include "kernel_operator.h"
using namespace AscendC;
template <class T> LocalTensor<T> slot(int index) {{
    return LocalTensor<T>(TPosition::VECCALC, index * {SLOT_BYTES}, {SLOT_BYTES} / sizeof(T));
}}
#define F(index) slot<float>(index)
#define H(index) slot<half>(index)
#define I(index) slot<int32_t>(index)
#define U(index) slot<uint32_t>(index)
#define B(index) slot<bool>(index)
#define SCRATCH slot<uint8_t>({SLOTS})
template <void (*body)()> void over(uint8_t* image) {{
    GlobalTensor<uint8_t> global;
    global.SetGlobalBuffer(image);
    DataCopy(slot<uint8_t>(0), global, {SLOTS * SLOT_BYTES});
    PipeBarrier<PIPE_ALL>();
    body();
    PipeBarrier<PIPE_ALL>();
    DataCopy(global, slot<uint8_t>(0), {SLOTS * SLOT_BYTES});
}}
"""


class Statements:
    """`bodies` maps a name to C++. Calling one with arrays, a slot each, gives the slots as it left them."""

    def __init__(self, build_kernel, bodies, soc="ascend950", preamble="", entries=()):
        functions = "".join(f"void run_{name}() {{ {body}; }}\n" for name, body in bodies.items())
        entries = [*entries, *(f"over<run_{name}>" for name in bodies)]
        self.library = build_kernel(HARNESS + preamble + functions, entries, soc, ["-O0"])

    def __call__(self, name, *arrays):
        (image,) = self.library.run(f"over<run_{name}>", _image(arrays))
        return [
            row[: array.nbytes].view(array.dtype).reshape(array.shape)
            for row, array in zip(image, arrays, strict=False)
        ]

    def printed(self, name, *arrays):
        return self.library.launch(f"over<run_{name}>", _image(arrays)).printed

    def finding(self, name, *arrays):
        return self.library.finding(f"over<run_{name}>", _image(arrays))


def _image(arrays):
    image = np.zeros((SLOTS, SLOT_BYTES), np.uint8)
    for row, array in zip(image, arrays, strict=False):
        row[: array.nbytes] = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    return image


def blank(*shape, dtype="f4"):
    return np.zeros(shape, dtype)


def assert_close(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(actual, np.broadcast_to(expected, actual.shape), rtol=tolerance, atol=tolerance)
