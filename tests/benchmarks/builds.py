"""Times `compile`, `test`, `run`, `list` and `--help` against their baselines, in one run.

Run it as `python -m tests.benchmarks.builds FOLDER [ROW...]`, on an idle machine with ninja. FOLDER keeps the large
trees between runs: filling them takes several minutes and 8 GB. Times are by the clock, and medians unless cold.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from ascbuild import Project
from ascbuild.capacity import default_jobs
from tests.benchmarks import baselines
from tests.benchmarks.trees import write_tree
from tests.support.projects import command_line, environment

# A child of this process would inherit its peak.
PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def run(command, **variables):
    """The seconds that it took, and what it printed."""
    started = time.perf_counter()
    done = subprocess.run(command, env=environment(**variables), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return time.perf_counter() - started, done.stdout


def medians(*commands, times=9):
    """Taken in turns, so that a change in the machine's load hits all alike."""
    rounds = [[run(command)[0] for command in commands] for _ in range(times)]
    return map(statistics.median, zip(*rounds, strict=True))


def compile_line(root):
    return command_line("compile", "--toolchain", "cpu", "--root", root)


def show(work, ours, name, baseline, target, unit="s"):
    print(f"{work}: {ours:.3f} {unit}; {name}: {baseline:.3f} {unit}; {ours / baseline:.2f}x ({target})", flush=True)


class Benchmark:
    ROWS = ("help", "noop", "header", "test", "program", "scale", "cold")

    def __init__(self, folder, operators):
        self.folder, self.operators = folder, operators

    @cached_property
    def tree(self):
        return self._built(self.operators)

    def _built(self, count):
        root = self.folder / f"tree-{count}"
        if not root.exists():
            write_tree(root, count)
        # The first five fill the cache for the rest.
        run([*compile_line(root), *sorted(path.name for path in root.glob("*[a-z]") if path.name[0] != ".")])
        run(compile_line(root))
        return root

    def _baseline(self, tool):
        project = Project(self.tree)
        return tool(
            project.compile(toolchain="cpu").steps, project.build_dir, self.folder / tool.__name__, populate=True
        )

    def prepare(self):
        self._built(10 * self.operators)
        for tool in (baselines.ninja, baselines.scons):
            self._baseline(tool)

    def help(self):
        ours, typer = medians(command_line("--help"), [sys.executable, "-c", "import typer"])
        show("--help", ours, "import typer", typer, "at most 2.5x")

    def noop(self):
        ninja, scons = self._baseline(baselines.ninja), self._baseline(baselines.scons)
        assert "no work to do" in run(ninja)[1] and "is up to date" in run(scons)[1]
        print(summary := run(compile_line(self.tree))[1], end="")
        assert " 0 built, 0 cached" in summary
        ours, theirs = medians(compile_line(self.tree), ninja)
        show(f"no-op, {self.operators} operators", ours, "ninja", theirs, "at most 8x")
        show("plain SCons", *medians(scons, times=3), "ours", ours, "at least 10x")

    def header(self):
        self._edit("one header edit", "sinh/op_kernel/sinh_compute.h", compile_line(self.tree), (), 0.7)

    def test(self):
        command = command_line("test", "sinh", "--dtype", "float32", "--backend", "cpu", "--root", self.tree)
        self._edit("edit, then test", "sinh/op_kernel/sinh_apt.cpp", command, "float32", 1.5)

    def _edit(self, work, name, command, dtypes, target):
        """The baseline is the same compiler commands, started directly and as many at once."""
        steps = Project(self.tree).compile("sinh", toolchain="cpu", dtypes=dtypes, dry_run=True).steps
        kernels = [step for step in steps if step.outputs[0].endswith(".so")]
        direct = [[f"{word}.direct" if word in step.outputs else word for word in step.argv] for step in kernels]
        original, rounds = (self.tree / name).read_text(), []
        for _ in range(8):
            (self.tree / name).write_text(f"{original}// {uuid.uuid4()}\n")
            time.sleep(0.1)
            ours = run(command)[0]
            with ThreadPoolExecutor(default_jobs()) as pool:
                started = time.perf_counter()
                list(pool.map(run, direct))
                rounds.append((ours, time.perf_counter() - started))
        (self.tree / name).write_text(original)
        # The first round may have had to fetch the precompiled header.
        ours, compiler = map(statistics.median, zip(*rounds[1:], strict=True))
        show(work, ours, f"the compiler, {len(direct)} at once", compiler, f"{ours - compiler:.2f} s more, of {target}")

    def program(self):
        """The baseline is a plain C++ program with as many lines, compiled and run."""
        root = self.folder / "program"
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        run(command_line("new", "demo", "--kind", "program", "--root", root))
        (source,) = root.rglob("*.asc")
        original, plain, rounds = source.read_text(), self.folder / "plain.cpp", []
        plain.write_text(baselines.plain_program(original.count("\n")))
        for _ in range(8):
            # A comment would leave the object as it was, and spare the link.
            source.write_text(f'{original}const char* edit = "{uuid.uuid4()}";\n')
            time.sleep(0.1)
            ours = run(command_line("run", source, "--backend", "cpu", "--root", root))[0]
            executable = plain.with_suffix("")
            rounds.append((ours, run(["g++", plain, "-o", executable])[0] + run([executable])[0]))
        ours, compiler = map(statistics.median, zip(*rounds[1:], strict=True))
        show("edit, then run a program", ours, "g++, then run", compiler, "at most 3x")

    def scale(self):
        roots = self._built(10 * self.operators), self._built(self.operators)
        for work, line in (("list", lambda root: command_line("list", "--root", root)), ("no-op", compile_line)):
            commands, sizes = list(map(line, roots)), (f"{work}, {10 * self.operators} operators", self.operators)
            list(map(run, commands))
            large, small = medians(*commands, times=5)
            show(sizes[0], large, sizes[1], small, "at most 12x")
            large, small = (float(run([sys.executable, "-c", PEAK_MEMORY, *command])[1]) for command in commands)
            show(sizes[0], large, sizes[1], small, "at most 12x", "MB")

    def cold(self):
        folder, count = self.folder / "cold", self.operators // 10
        shutil.rmtree(folder, ignore_errors=True)
        root, cache = write_tree(folder / "first", count, distinct=True), {"ASCBUILD_CACHE_DIR": str(folder / "cache")}
        fresh = shutil.copytree(root, folder / "in/another/path")
        cold, summary = run(compile_line(root), **cache)
        print(summary, end="")
        warm, summary = run(compile_line(fresh), **cache)
        print(summary, end="")
        assert " 0 built" in summary
        steps = Project(root).compile(toolchain="cpu", dry_run=True).steps
        ninja = run([*baselines.ninja(steps, root / ".ascbuild", folder / "ninja"), f"-j{default_jobs()}"])[0]
        show(f"cold, {count} operators", cold, "ninja", ninja, "at most 1.15x")
        show("cold", cold, "a fresh checkout with the cache warm", warm, "at least 10x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("rows", nargs="*", help=f"any of {', '.join(Benchmark.ROWS)}; or prepare, to fill the trees")
    parser.add_argument("--operators", type=int, default=300, help="cold takes a tenth, and scale ten times as many")
    given = parser.parse_args()
    os.environ["ASCBUILD_CACHE_DIR"] = str(given.folder.resolve() / "cache")
    print(f"{default_jobs()} jobs, load average {os.getloadavg()[0]:.1f}")
    benchmark = Benchmark(given.folder.resolve(), given.operators)
    for row in given.rows or Benchmark.ROWS:
        getattr(benchmark, row)()


if __name__ == "__main__":
    main()
