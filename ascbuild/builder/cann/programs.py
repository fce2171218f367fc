"""Programs for a device: bisheng compiles host and device code together, as the toolkit's CMake package has it do."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ascbuild.builder.build import Builder, count
from ascbuild.builder.cann.description import toolchain
from ascbuild.builder.cann.driver import CannDriver, plain_name
from ascbuild.builder.cann.staging import Stage, stage_host_source
from ascbuild.builder.plan import JobPlan, merged
from ascbuild.builder.programs.build import BuiltProgram, ProgramBuild
from ascbuild.builder.programs.options import options_of, with_values
from ascbuild.builder.programs.recipe import Recipe, Unit
from ascbuild.builder.step import Step
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError, UnsupportedError
from ascbuild.files import digest

# Staged sources name their headers by relative paths.
_FOLDER_OPTIONS = ("-I", "-isystem", "-iquote", "-idirafter")
_LACKS_PROGRAMS = re.compile(r"(?:unknown|unsupported) (?:argument|option):? '--(?:npu-arch|asc-aicore-lang)")
_LEGACY_MACROS = ("HAVE_WORKSPACE", "HAVE_TILING")
# The first has the operators that CANN ships.
_ACLNN_LIBRARIES = ("opapi", "nnopbase", "ascendcl")


def build_for_device(
    builder: Builder, driver: CannDriver, recipes: Sequence[Recipe], *, dry_run: bool = False
) -> ProgramBuild:
    plans: dict[int, JobPlan] = {}
    programs = []
    for index, recipe in enumerate(recipes):
        which = digest(repr((str(recipe.home), recipe.name, recipe.flavour, recipe.has_main)))[:12]
        folder = driver.folder / "programs" / f"{plain_name(recipe.name)}-{which}" / recipe.soc.name
        try:
            if recipe.operators and not (recipe.generated or dry_run):
                raise UnsupportedError(f"{recipe.name} calls aclnn, so for a device only `ascbuild run` builds it")
            plans[index] = plan = _plan(builder, driver, recipe, folder)
            product = Path(plan.steps[-1].outputs[0])
            programs.append(BuiltProgram(recipe, product, (product,)))
        except (OperatorError, UnavailableError) as error:
            programs.append(BuiltProgram(recipe, folder, error=error))
    whole = merged(plans.values())
    if dry_run:
        return ProgramBuild(tuple(programs), whole.steps, Counter())
    outcomes = builder.execute(whole)
    for index, plan in plans.items():
        if failure := builder.failure(driver, plan, outcomes):
            cause: AscbuildError = failure.error
            if _LACKS_PROGRAMS.search(failure.log):
                cause = UnavailableError(
                    f"the bisheng of {driver.toolkit} has no --npu-arch, so it cannot build host and device code "
                    "together; install a newer toolkit"
                )
            programs[index] = replace(programs[index], products=(), error=cause, log=failure.log)
    return ProgramBuild(tuple(programs), whole.steps, count(outcomes) + Counter(failed=len(recipes) - len(plans)))


def _plan(builder: Builder, driver: CannDriver, recipe: Recipe, folder: Path) -> JobPlan:
    toolkit, stubs = driver.toolkit, folder / "launch"
    driver.chip_for(recipe.soc)
    parts, headers, api = [], list[Path](), folder / "api"
    generated = {api / name: content for name, content in recipe.generated}
    api_headers = [str(path) for path in generated if path.suffix != ".so"]
    # CANN's own scripts give a program that only calls aclnn to g++.
    is_plain = recipe.calls_aclnn and all(unit.language != "asc" for unit in recipe.units)
    compiler = toolkit.tool("g++" if is_plain else "bisheng")
    # Other units include the headers that those of an `ascendc_library` write.
    for index, unit in sorted(enumerate(dict.fromkeys(recipe.units)), key=lambda pair: not pair[1].stubs):
        if not unit.source.is_file():
            raise OperatorError(f"{unit.source} is among the program's sources, and there is no such file")
        stage = stage_host_source(unit.source, options_of(unit).include_dirs, folder / f"source-{index}")
        step = _compile(driver, compiler, recipe, unit, stage, folder / f"{index}.o")
        if recipe.calls_aclnn:
            # The package's headers come before those of CANN's operators of the same names.
            words = (compiler, f"-I{api}", *step.argv[1:], f"-I{toolkit.path('include/aclnnop')}")
            step = replace(step, argv=words, inputs=(*step.inputs, *api_headers))
        if unit.stubs:
            own = [stubs / f"aclrtlaunch_{entry}.h" for entry in builder.tree.reader.scan(unit.source).entries]
            step = replace(step, argv=(*step.argv, f"-DGEN_ACLRT={stubs}"), outputs=(*step.outputs, *map(str, own)))
            headers += own
        elif headers:
            step = replace(step, argv=(*step.argv, f"-I{stubs}"), inputs=(*step.inputs, *map(str, headers)))
        parts.append(stage.plan(step))
    plan = merged([JobPlan(generated, (), (), {}, stages=(api,) * bool(generated)), *parts])
    if not recipe.has_main:
        return plan
    objects, executable = [step.outputs[0] for step in plan.steps], folder / plain_name(recipe.name)
    uses_tiling = any(b"tiling/" in os.fsencode(text) for text in plan.files.values())
    offered = [name for name in toolchain().programs.tiling_libraries if uses_tiling and name in toolkit.libraries]
    argv = [compiler, *[f"--npu-arch=dav-{recipe.soc.npu_arch}"] * (not is_plain), *objects, "-o", str(executable)]
    if recipe.calls_aclnn:
        # A machine that builds may have no driver, whose library the runtime needs.
        argv += [f"-L{api}", "-Wl,--allow-shlib-undefined"]
        offered += ["cust_opapi"] * bool(recipe.operators)
        offered += (name for name in _ACLNN_LIBRARIES if name in toolkit.libraries)
    libraries = [name if "/" in name else f"-l{name}" for name in dict.fromkeys((*recipe.libraries, *offered))]
    argv += [f"-L{toolkit.path('lib64')}", *libraries]
    inputs = [*objects, *(str(path) for path in generated if path.suffix == ".so")]
    link = toolkit.step(f"{recipe.name} {recipe.soc.name} link", argv, inputs, [executable])
    return replace(plan, steps=(*plan.steps, link))


def _compile(driver: CannDriver, compiler: str, recipe: Recipe, unit: Unit, stage: Stage, output: Path) -> Step:
    toolkit, described = driver.toolkit, toolchain().programs
    options = options_of(unit)
    if unit.stubs and (legacy := [name for name in _LEGACY_MACROS if options.macros.get(name) is not None]):
        raise UnsupportedError(
            f"ascbuild does not implement {legacy[0]} for a device; build {recipe.name} there with cmake"
        )
    if forced := [name for name in options.includes if name.startswith("/")]:
        raise UnsupportedError(f"ascbuild does not implement -include for a device; write #include for {forced[0]}")
    own = [name for name, _ in with_values(unit.options, _FOLDER_OPTIONS) if name not in _FOLDER_OPTIONS]
    has_standard = unit.language == "c" or any(option.startswith("-std=") for option in own)
    argv = [compiler, *(f"-D{define}" for define in unit.defines)]
    argv += toolkit.include_flags(described.include_dirs, if_present=True)
    argv += [*[described.standard] * (not has_standard), *own, "-o", str(output), *["-c"] * ("-dc" not in own)]
    if unit.language == "asc":
        argv += [f"--npu-arch=dav-{recipe.soc.npu_arch}", "-x", "asc"]
    argv.append(f"./{stage.entry.relative_to(stage.folder)}")
    label = f"{recipe.name} {recipe.soc.name} {unit.source.name}"
    return toolkit.step(label, argv, stage.inputs, [output], folder=str(stage.folder))
