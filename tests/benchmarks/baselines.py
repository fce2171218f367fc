"""The commands of an ascbuild plan, for ninja and for plain SCons.

Their outputs go to a folder of their own. With POPULATE set, each command only creates its output, so that a tool
comes to believe in a large build without the hours of compiling.
"""

import json
import os
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from ascbuild.builder.ledger import Ledger
from ascbuild.files import write_file

SCONSTRUCT = """import json, os
environment = Environment(tools=[], ENV=dict(os.environ))
for output, inputs, headers, line in json.load(open("steps.json")):
    environment.Depends(environment.Command(output, inputs, line.replace("$", "$$")), headers)
"""


def ninja(steps, build_dir, folder, *, populate=False):
    """The command that brings `folder` up to date."""
    lines = ["rule link", "  command = $line", "rule compile", "  command = $line", "  deps = gcc"]
    for step, headers in _moved(steps, build_dir, folder):
        lines.append(f"build {step.outputs[0]}: {'compile' if step.depfile else 'link'} {' '.join(step.needs)}")
        lines.append(f"  line = {_line(step).replace('$', '$$')}")
        if step.depfile:
            lines.append(f"  depfile = {step.depfile}")
            write_file(Path(step.depfile), f"{step.outputs[0]}: {' '.join((*step.inputs, *headers))}\n")
    write_file(folder / "build.ninja", "\n".join(lines) + "\n")
    return _populated(["ninja", "-C", str(folder)], populate)


def scons(steps, build_dir, folder, *, populate=False):
    """It is told each step's headers, which is quicker than letting it scan for them."""
    rows = [(step.outputs[0], step.needs, headers, _line(step)) for step, headers in _moved(steps, build_dir, folder)]
    write_file(folder / "steps.json", json.dumps(rows))
    write_file(folder / "SConstruct", SCONSTRUCT)
    return _populated([sys.executable, "-m", "SCons", "-Q", "-C", str(folder)], populate)


def _moved(steps, build_dir, folder):
    """Each step with its outputs in `folder`, and the headers that it read when ascbuild ran it."""
    ledger = Ledger(build_dir)
    made = [path for step in steps for path in (*step.outputs, step.depfile) if path]
    # A precompiled header is looked for beside the header that it stands for.
    preludes = [step.outputs[0].removesuffix(".gch") for step in steps if step.is_aid]
    moves = {path: f"{folder}{path.removeprefix(str(build_dir))}" for path in (*made, *preludes)}
    for prelude in preludes:
        write_file(Path(moves[prelude]), Path(prelude).read_bytes())

    def move(words):
        return tuple(moves.get(word, word) for word in words)

    for step in steps:
        argv = move(step.outputs[0] if word == "output" else word for word in step.argv)
        changes = {"inputs": move(step.inputs), "outputs": move(step.outputs)}
        moved = replace(step, argv=argv, depfile=moves.get(step.depfile), aid=moves.get(step.aid), **changes)
        yield moved, list(ledger.find(step).headers.digests)


def _line(step):
    return f'if [ "$POPULATE" ]; then : > {step.outputs[0]}; else exec {shlex.join(step.argv)}; fi'


def _populated(command, populate):
    if populate:
        subprocess.run(command, env=os.environ | {"POPULATE": "1"}, check=True, stdout=subprocess.DEVNULL)
    return command


def plain_program(lines):
    """C++ of that length, which uses <vector> and <iostream>."""
    start = ["#include <iostream>", "#include <vector>", "int main() {", "    std::vector<float> x(64, 1);"]
    end = ["    std::cout << x[0] << std::endl;", "}"]
    steps = [f"    x[{n % 64}] += x[{(n + 1) % 64}];" for n in range(lines - len(start) - len(end))]
    return "\n".join([*start, *steps, *end, ""])
