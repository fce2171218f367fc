"""Times `sigmoid` on 16M float32 on the numpy backend against the same formula in NumPy, and measures its memory.

Run it as `python -m tests.benchmarks.numpy_backend`. Times are CPU seconds, the best of five.
"""

import tempfile
import time
import tracemalloc

import numpy as np

from ascbuild import Project
from tests.support.projects import OPS

ELEMENTS = 1 << 24


def best_time(run):
    times = []
    for _ in range(5):
        started = time.process_time()
        run()
        times.append(time.process_time() - started)
    return min(times)


def main():
    x = np.random.default_rng(0).uniform(-8, 8, ELEMENTS).astype(np.float32)
    with tempfile.TemporaryDirectory() as build_dir:
        project = Project(OPS, build_dir=build_dir)

        def run():
            return project.run("sigmoid", {"x": x}, backend="numpy").outputs["y"]

        def directly():
            return 1 / (1 + np.exp(-x))

        # This first call also reads the source, which later ones find in the cache.
        np.testing.assert_array_equal(run(), directly())
        ours, direct = best_time(run), best_time(directly)
        tracemalloc.start()
        run()
        peak = tracemalloc.get_traced_memory()[1] + x.nbytes
    print(f"Project.run: {ours:.3f} s; NumPy: {direct:.3f} s; ratio {ours / direct:.1f} (the target is at most 5)")
    print(f"peak memory: {peak / (2 * x.nbytes):.2f} times the input and output (the target is at most 3)")


if __name__ == "__main__":
    main()
