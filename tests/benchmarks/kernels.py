"""Times three kernels on 16M float32, and a matrix product, on the cpu backend, against NumPy in the same run.

Run it as `python -m tests.benchmarks.kernels [BUILD_DIR]`. Each time is the best of five.

- launch: the CPU time of the child processes of one `Project.run`. That is tiling, and the launcher as it loads the
  input from a file, runs the kernel and saves the output.
- user: the part of that outside the operating system, so the kernel and the checker without files or page faults.
- run: the whole `Project.run` by the clock, with the check that the build is up to date.

The product is a program of the basic API, on float16 of 1024 x 1024 x 1024, against NumPy's on float32. Its times are
those of the whole process.
"""

import resource
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from ascbuild import Project
from tests.support.projects import OPS
from tests.support.whole_programs import ProgramBuilder
from tests.toolchains.test_cube_calls import SOURCE, halves, launch, result

ELEMENTS = 1 << 24
TURNS = 5
TARGETS = {False: 4, True: 10}
PRODUCT_TARGETS = {False: 5, True: 10}
LN2 = np.float32(np.log(2))

# The kernel of sinh also blends in a series near zero, which takes 16 more passes that this formula leaves out.
FORMULAS = {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "sinh": lambda x: np.exp(x - LN2) - np.exp(-x - LN2),
    "threshold": lambda x: (x > 0).astype(np.float32),
}


def best(clocks, work):
    """How far each of the clocks moves during `work`, at the least."""
    moves = []
    for _ in range(TURNS):
        started = np.array(clocks())
        work()
        moves.append(clocks() - started)
    return np.min(moves, axis=0)


def launch_clocks():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return children.ru_utime + children.ru_stime, children.ru_utime, time.perf_counter()


def print_row(name, check, target, run, direct):
    cells = "".join(f"{1000 * ours:7.0f} ms {ours / direct:5.1f}x" for ours in best(launch_clocks, run))
    print(f"{name:10}{'checker' if check else '--no-check':12}{1000 * direct:5.0f} ms{cells}  {target}x")


def time_product(build_dir):
    folders = SimpleNamespace(mktemp=lambda name: build_dir / name)
    program = ProgramBuilder(build_dir / "programs", folders)(SOURCE)
    shape, a, b, expected = halves(1024, 1024, 1024)
    assert not launch(program, "Tiled", shape, a, b, expected).findings
    np.testing.assert_array_equal(result(program, expected), expected)
    direct = best(time.process_time, partial(np.matmul, a.astype(np.float32), b.astype(np.float32)))
    for check, target in PRODUCT_TARGETS.items():
        print_row("matmul", check, target, partial(program.run, "Tiled", *shape, expected.nbytes, check=check), direct)


def main(build_dir):
    x = np.random.default_rng(0).uniform(-8, 8, ELEMENTS).astype(np.float32)
    project = Project(OPS, build_dir=build_dir)
    print(f"{'':22}{'NumPy':>8}{'launch':>17}{'user':>17}{'run':>17}  target")
    for name, formula in FORMULAS.items():
        for check, target in TARGETS.items():
            run = partial(project.run, name, {"x": x}, backend="cpu", check=check)
            # This first call also compiles.
            outcome = run()
            assert not outcome.findings, outcome.findings
            np.testing.assert_allclose(outcome.outputs["y"], formula(x), rtol=1e-5, atol=1e-6)
            print_row(name, check, target, run, best(time.process_time, partial(formula, x)))
    time_product(Path(build_dir).resolve())
    print(f"np.sinh, which is one pass: {1000 * best(time.process_time, partial(np.sinh, x)):.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else scratch)
