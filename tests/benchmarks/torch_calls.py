"""Times calls of `Project.torch_op` on small tensors, on the cpu backend under the checker.

Run it as `python -m tests.benchmarks.torch_calls [BUILD_DIR]`. "second" is the call after the one that compiles, and
"later" the median of those after it, both by the clock. "CPU" is the mean of the later ones, with child processes.

A product whose sides are not multiples of 16 reads padding, which the checker clears by launching twice more.
"""

import resource
import statistics
import sys
import tempfile
import time

import torch

from ascbuild import Project
from tests.support.projects import OPS

TURNS = 30
TARGET_MS = 10


def cpu_time():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def timed(operator, *arguments):
    started = time.perf_counter()
    operator(*arguments)
    return 1000 * (time.perf_counter() - started)


def main(build_dir):
    project, x = Project(OPS, build_dir=build_dir), torch.linspace(-2, 2, 1024).view(32, 32)
    extra = {"matmul_silu": (x,), "reduce_nansum": ([1],)}
    rows = [(operator.name, x, *extra.get(operator.name, ())) for operator in project.list().operators]
    print(f"{'':24}{'second':>10}{'later':>10}{'CPU':>10}  target {TARGET_MS} ms")
    for name, *arguments in [*rows, ("matmul_silu", x[:7], x)]:
        operator = project.torch_op(name, backend="cpu")
        operator(*arguments)
        second, started = timed(operator, *arguments), cpu_time()
        later = statistics.median(timed(operator, *arguments) for _ in range(TURNS))
        times = second, later, 1000 * (cpu_time() - started) / TURNS
        print(f"{name:15}{list(arguments[0].shape)!s:9}" + "".join(f"{one:7.1f} ms" for one in times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if len(sys.argv) > 1 else folder)
