"""A program's aclnn calls on the CPU: the functions that it links, and the operators behind them."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ascbuild.backends.cpu.aclnn.description import describe
from ascbuild.backends.cpu.aclnn.service import OperatorService, save_built
from ascbuild.backends.cpu.aclnn.sources import header_texts, source_text
from ascbuild.backends.cpu.debugger import debug_program
from ascbuild.backends.cpu.program import run_program
from ascbuild.backends.launching import has_generated_call
from ascbuild.backends.programs import Ending, Invocation
from ascbuild.builder.build import Builder, BuiltJob
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.launched_keys import build_for_calls
from ascbuild.builder.plan import Job
from ascbuild.builder.programs.build import BuiltProgram
from ascbuild.builder.programs.recipe import Recipe
from ascbuild.errors import UnsupportedError


def with_functions(recipe: Recipe) -> Recipe:
    """The vendor's scripts let a package's headers be included with `aclnnop/` and without."""
    generated: dict[str, str] = {}
    for target in (job.target for job in recipe.operators):
        if not has_generated_call(target):
            why = f"its ACLNNTYPE is {target.aclnn_type}" if target.aclnn_type else "it has an op_api folder"
            raise UnsupportedError(
                f"{target.operator.name} has no generated aclnn function, since {why}, and ascbuild does not implement "
                "hand-written ones on cpu; use `ascbuild test` for the operator, or a device for this program",
                ["hand-written aclnn functions"],
            )
        for name, text in header_texts(target).items():
            generated |= {name: text, f"aclnnop/{name}": text}
    if recipe.operators:
        generated["aclnn.cpp"] = source_text((job.target, describe(job)) for job in recipe.operators)
    return replace(recipe, generated=tuple(generated.items()))


def run_with_operators(builder: Builder, driver: CpuDriver, program: BuiltProgram, invocation: Invocation) -> Ending:
    jobs = program.recipe.operators
    if driver.for_debugger:
        with tempfile.TemporaryDirectory(prefix="ascbuild-") as folder:
            save_built(builder.build(driver, jobs).jobs, saved := Path(folder, "operators"))
            return debug_program(program.executable, invocation, saved)
    known: dict[object, BuiltJob] = {}

    def build(job: Job) -> BuiltJob:
        if (key := (job.identity, job.variants)) not in known:
            (known[key],) = build_for_calls(builder, driver, [job])
        return known[key]

    service = OperatorService(jobs, build, invocation.timeout)
    return run_program(program.executable, program.recipe.soc, program.places, invocation, service.tile)
