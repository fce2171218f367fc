"""Short kernels in the C API, many to a library."""

import re
from dataclasses import dataclass

import numpy as np

from ascbuild.backends.cpu.protocol import Argument
from tests.support.kernels import Library

BYTES = 1024

# A body sees `x` and `y`, which hold the inputs, `z`, which holds zeros and is the output, and `fresh`, which nothing
# has written. Each is a pointer of the kernel's dtype into UB. EITHER takes the wrong value, and then the right one.
PRELUDE = """#include "c_api/asc_simd.h"
using i8 = int8_t; using u8 = uint8_t; using i16 = int16_t; using u16 = uint16_t; using i32 = int32_t;
using u32 = uint32_t; using u64 = uint64_t; using i64 = int64_t; using f16 = half; using f32 = float;
#define EITHER(wrong, right) (isWrong ? (wrong) : (right))
#define AS(T, pointer) ((T*)(pointer))
template <class T> T* at(int offset) { return (T*)asc_get_phy_buf_addr(offset); }
__attribute__((noinline)) void enter(u8* in) { asc_init(); asc_copy_gm2ub_sync(at<u8>(0), in, 3 * 1024); }
__attribute__((noinline)) void leave(u8* out) { asc_sync(); asc_copy_ub2gm_sync(out, at<u8>(2048), 1024); }
#define BEGIN(name, T) void name(u8* out, u8* in, T* gm) { const bool isWrong = in[3 * 1024]; \\
    T *x = at<T>(0), *y = at<T>(1024), *z = at<T>(2048), *fresh = at<T>(4096); enter(in); {
#define END ; } leave(out); }
"""


@dataclass(frozen=True)
class CKernels:
    library: Library
    source: str
    bodies: list

    @classmethod
    def build(cls, build_kernel, kernels, soc, prelude=""):
        """`kernels` are pairs of a dtype and a body."""
        kernels = list(kernels)
        texts = [f"BEGIN(k{number}, {dtype}) {body} END\n" for number, (dtype, body) in enumerate(kernels)]
        # The checker tells calls apart by their lines.
        source = PRELUDE + prelude + "".join(texts).replace("; ", ";\n")
        library = build_kernel(source, [f"k{number}" for number in range(len(kernels))], soc)
        return cls(library, source, [body for _, body in kernels])

    def launch(self, body, x, y=None, is_wrong=False, cores=1):
        """The kernel's `gm` starts with x too."""
        data = np.zeros(3 * BYTES + 1, np.uint8)
        for start, array in (0, x), (BYTES, x if y is None else y):
            data[start : start + array.nbytes] = array.view(np.uint8)
        data[-1] = is_wrong
        arguments = [
            Argument("out", "inout", BYTES, np.zeros(BYTES, np.uint8)),
            Argument("in", "in", data.nbytes, data),
            Argument("gm", "inout", BYTES, data[:BYTES].copy()),
        ]
        return self.library.launch_with(f"k{self.bodies.index(body)}", arguments, cores=cores)

    def assert_gives(self, body, x, y, expected):
        """The rest of z must still be zeros."""
        launched = self.launch(body, x, y)
        assert not launched.findings, launched.findings
        output = launched.buffers[0].view(expected.dtype)
        np.testing.assert_array_equal(output[: expected.size], expected.ravel())
        assert not output[expected.size :].any()

    def assert_finds(self, body, x, y, kind, blamed, message):
        """`blamed` is a part of the statement that the finding must be at."""
        assert not self.launch(body, x, y).findings
        (finding,) = self.launch(body, x, y, is_wrong=True).findings
        assert finding.kind == kind and re.search(message, finding.message), finding
        assert blamed in self.source.split("\n")[finding.line - 1], finding
