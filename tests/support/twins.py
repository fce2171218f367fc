"""One-line kernels that are wrong in one argument, each compiled together with its mended twin."""

from dataclasses import dataclass

import numpy as np

from ascbuild.backends.cpu.protocol import Argument
from tests.support.kernels import Library

X = np.arange(100, 356, dtype=np.int32)

# `ub` holds minus ones, and nothing has written `fresh`. EITHER takes the wrong value, and then the right one.
PRELUDE = """#include "kernel_operator.h"
using namespace AscendC;
using Int = int32_t;
#define EITHER(wrong, right) (*isWrong ? (wrong) : (right))
template <class T> GlobalTensor<T> global(void* at) { GlobalTensor<T> t; t.SetGlobalBuffer((T*)at); return t; }
inline void sync() { PipeBarrier<PIPE_ALL>(); }
inline void loadElsewhere(LocalTensor<Int> ub, GlobalTensor<Int> x) { DataCopy(ub, x, 16); }
struct Bench {
    Bench() { pipe.InitBuffer(one, 1024); pipe.InitBuffer(other, 4096); Duplicate(one.Get<Int>(), -1, 256); sync(); }
    TPipe pipe;
    TBuf<> one, other;
};
#define KERNEL(name, ...) void name(Int* isWrong, Int* out, Int* in) { \\
    Bench bench; auto y = global<Int>(out), x = global<Int>(in); \\
    auto ub = bench.one.Get<Int>(), fresh = bench.other.Get<Int>(); __VA_ARGS__; }
"""


@dataclass(frozen=True)
class Twins:
    library: Library
    bodies: list
    helpers: str = ""

    @classmethod
    def build(cls, build_kernel, bodies, soc, helpers=""):
        bodies = list(bodies)
        names = [f"k{number}" for number in range(len(bodies))]
        kernels = "".join(f"KERNEL({name}, {body})\n" for name, body in zip(names, bodies, strict=True))
        return cls(build_kernel(PRELUDE + helpers + kernels, names, soc), bodies, helpers)

    def launch(self, body, is_wrong, output=None, cores=1):
        """y starts as zeros that the kernel may leave, unless `output` is another argument."""
        arguments = [
            Argument("wrong", "in", 4, np.int32([is_wrong])),
            output or Argument("y", "inout", X.nbytes, np.zeros_like(X)),
            Argument("x", "in", X.nbytes, X),
        ]
        return self.library.launch_with(f"k{self.bodies.index(body)}", arguments, cores=cores)

    def line(self, body):
        return (PRELUDE + self.helpers).count("\n") + self.bodies.index(body) + 1
