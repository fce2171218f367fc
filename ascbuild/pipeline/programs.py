"""The one way from recipes to runs of programs, for `run`, `test` and `Project.launch`."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from ascbuild.backends.programs import Ending, Invocation
from ascbuild.builder.build import Builder, Driver
from ascbuild.builder.cann.toolkit import Toolkit, find_toolkit
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.programs.build import BuiltProgram, ProgramBuild, build_programs
from ascbuild.builder.programs.recipe import Recipe
from ascbuild.errors import RequestError, UnavailableError, UnsupportedError
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.toolchains import choose_driver, cpu_driver, make_builder
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import Soc

PROGRAM_TIMEOUT = 300.0


@dataclass(frozen=True)
class ProgramRunner:
    name: str
    """The backend's."""
    soc: Soc | None
    """The device's chip, if there is a device."""
    build: Callable[[Sequence[Recipe]], Sequence[BuiltProgram]]
    run: Callable[[BuiltProgram, Invocation], Ending]


def build_recipes(
    builder: Builder, driver: Driver, recipes: Sequence[Recipe], *, dry_run: bool = False
) -> ProgramBuild:
    if isinstance(driver, CpuDriver):
        if any(recipe.operators for recipe in recipes):
            from ascbuild.pipeline.program_calls import with_functions

            recipes = list(map(with_functions, recipes))
        return build_programs(builder, driver, recipes, dry_run=dry_run)
    from ascbuild.builder.cann.programs import build_for_device

    return build_for_device(builder, driver, recipes, dry_run=dry_run)


def choose_runner(workspace: Workspace, choice: BackendChoice, jobs: int | None = None) -> ProgramRunner:
    """As for operators, `auto` takes a device if there is one, and a named backend never falls back."""
    if choice.name == "numpy":
        raise UnsupportedError("the numpy backend runs only operators; a program needs a compiler and --backend cpu")
    if choice.name == "cpu" or choice.gdb:
        return _on_cpu(workspace, choice, jobs, "")
    toolkit = None
    try:
        toolkit = find_toolkit(workspace.host)
        soc = _device_soc(workspace, toolkit, choice)
    except UnavailableError as error:
        if choice.needs_device or not workspace.host.is_local:
            raise
        reason = f"{toolkit} has no usable NPU ({str(error).splitlines()[0]})" if toolkit else "no CANN toolkit"
        return _on_cpu(workspace, choice, jobs, f"{reason}, ")
    return _on_device(workspace, choice, jobs, toolkit, soc)


def _device_soc(workspace: Workspace, toolkit: Toolkit, choice: BackendChoice) -> Soc:
    """The device is let go again, since the program opens it."""
    from ascbuild.backends.npu.device import Device

    with closing(Device(workspace.host, toolkit, choice.device or 0)) as device:
        workspace.progress.note(f"backend npu: {device} is {device.soc.chip}, with {toolkit}")
        return device.soc


def _on_device(
    workspace: Workspace, choice: BackendChoice, jobs: int | None, toolkit: Toolkit, soc: Soc
) -> ProgramRunner:
    from ascbuild.backends.npu.program import DevicePrograms

    driver, builder = choose_driver(workspace, "cann", "bisheng", found=toolkit), make_builder(workspace, jobs)

    def run(built: BuiltProgram, invocation: Invocation) -> Ending:
        if (wanted := built.recipe.soc).npu_arch != soc.npu_arch:
            raise UnavailableError(f"the device is {soc.chip} ({soc.name}), and cannot run a program for {wanted.name}")
        reader, units = workspace.tree.reader, built.recipe.units
        sources = [file for unit in units for file in reader.closure([unit.source], unit.include_dirs)]
        variables = dict(toolkit.environment)
        for name, folder in invocation.search_first.items():
            variables[name] = ":".join(filter(None, (folder, variables.get(name))))
        device = DevicePrograms(workspace.host, replace(toolkit, environment=variables), choice.device)
        return device.run(built.executable, sources, invocation)

    return ProgramRunner("npu", soc, lambda recipes: build_recipes(builder, driver, recipes).programs, run)


def _on_cpu(workspace: Workspace, choice: BackendChoice, jobs: int | None, reason: str) -> ProgramRunner:
    from ascbuild.backends.cpu.debugger import debug_program
    from ascbuild.backends.cpu.program import run_program

    if not workspace.host.is_local:
        raise RequestError("on the cpu backend, a program runs on this machine; drop --remote, or use --backend npu")
    driver, builder = cpu_driver(workspace), make_builder(workspace, jobs)
    driver.watches_threads, driver.for_debugger = choice.check, bool(choice.gdb)
    notice = f"found {driver.compiler}; kernels run on simulated cores, not on an NPU"
    workspace.progress.note(f"backend cpu: {reason}{notice}")

    def run(built: BuiltProgram, invocation: Invocation) -> Ending:
        if built.recipe.operators:
            from ascbuild.pipeline.program_calls import run_with_operators

            return run_with_operators(builder, driver, built, invocation)
        if choice.gdb:
            return debug_program(built.executable, invocation)
        return run_program(built.executable, built.recipe.soc, built.places, invocation)

    return ProgramRunner("cpu", None, lambda recipes: build_recipes(builder, driver, recipes).programs, run)
