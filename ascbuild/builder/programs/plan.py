"""From a recipe to the files and steps that build it for the CPU."""

import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from ascbuild import reads
from ascbuild.builder.compiler import description
from ascbuild.builder.cpu import SIMT_ARCH, CpuDriver, Setting
from ascbuild.builder.places import Places
from ascbuild.builder.programs.options import Options, options_of
from ascbuild.builder.programs.recipe import Recipe, Unit
from ascbuild.builder.programs.steps import Steps, library_flags, stubs_of
from ascbuild.builder.programs.survey import Survey, survey
from ascbuild.builder.step import Step
from ascbuild.files import digest
from ascbuild.includes import IncludeScanner


@dataclass(frozen=True)
class PlannedUnit:
    unit: Unit
    options: Options
    survey: Survey


@dataclass(frozen=True)
class ProgramPlan:
    units: tuple[PlannedUnit, ...]
    steps: tuple[Step, ...]
    executable: Path
    products: tuple[Path, ...]
    """The executable, or the objects of a recipe that has no `main`."""
    places: Places


class Planner:
    def __init__(self, driver: CpuDriver) -> None:
        self._driver, self._scanner = driver, IncludeScanner()
        self.steps = Steps(driver)

    def executable(self, recipe: Recipe, is_watched: bool = False) -> Path:
        name = re.sub(r"[^\w.+-]|^\.", "_", recipe.name)[:100]
        which = digest(repr((str(recipe.home), recipe.name, recipe.flavour, recipe.has_main)))[:12]
        kind = recipe.soc.chip + "-watched" * is_watched + "-debug" * self._driver.for_debugger
        return self._driver.folder / "programs" / f"{name}-{which}" / kind / name

    def plan(self, recipe: Recipe) -> ProgramPlan:
        soc = recipe.soc
        units = [self._read(unit, recipe.has_main) for unit in dict.fromkeys(recipe.units)]
        has_threads = soc.npu_arch == SIMT_ARCH and any(one.survey.has_threads for one in units)
        is_watched = has_threads and (self._driver.watches_threads or any(one.survey.may_spin for one in units))
        executable = self.executable(recipe, is_watched)
        folder = executable.with_name(f"{executable.name}.parts")
        used = [path for one in units for path in (*one.options.include_dirs, one.unit.source.parent)]
        setting = self._driver.setting(recipe.home, folder, used)
        if self._driver.for_debugger:
            # gdb must find the sources by the names in the executable.
            setting = Setting(Places(), (), is_shared=False)
        objects = [folder / f"{index}-{one.unit.source.stem[:100]}.o" for index, one in enumerate(units)]
        stubs = tuple(str(stubs_of(path)) for one, path in zip(units, objects, strict=True) if one.unit.stubs)
        steps: list[Step] = []
        parts: list[Step] = []
        generated = folder / "generated"
        for name, text in recipe.generated:
            self.steps.files[file := generated / name] = text
            if file.suffix == ".cpp":
                label, output = f"{recipe.name} {soc.name} {name}", file.with_suffix(".o")
                parts.append(self.steps.host_object(label, setting, Unit(file, "c++"), Options([]), output))
        # Other units include what the kernels' units write.
        for one, output in sorted(zip(units, objects, strict=True), key=lambda pair: not pair[0].unit.stubs):
            unit, options, label = one.unit, one.options, f"{recipe.name} {soc.name} {one.unit.source.name}"
            declared = () if unit.stubs else stubs
            options = replace(options, include_dirs=[*options.include_dirs, *[generated] * bool(recipe.generated)])
            if wanted := one.survey.stub_headers if stubs else ():
                headers = self._stub_headers(output.with_suffix(".stubs"), wanted, declared)
                options = replace(options, include_dirs=[*options.include_dirs, headers])
            if unit.language == "asc":
                *aids, step = self.steps.ascend_object(label, setting, soc, unit, options, output, is_watched)
                steps += aids
            else:
                # As CANN's scripts build them. Some lack a `return`, which only optimised code does not survive.
                options = replace(options, flags=[*["-O0"] * recipe.calls_aclnn, *options.flags])
                step = self.steps.host_object(label, setting, unit, options, output)
            parts.append(replace(step, inputs=(*step.inputs, *declared)) if wanted else step)
        if not recipe.has_main:
            return ProgramPlan(
                tuple(units), (*steps, *parts), next(iter(objects), executable), tuple(objects), setting.places
            )
        # With it, a program that is started by hand gives its findings their lines.
        self.steps.files[Path(f"{executable}.places")] = json.dumps(setting.places.pairs)
        for file in (one for one in recipe.beside if one.name != executable.name):
            self.steps.files[executable.with_name(file.name)] = os.fsdecode(reads.read(file))
        libraries = [self.steps.runtime, *[self.steps.atomics] * is_watched]
        libraries += [self.steps.host_api] if any(one.survey.uses_host_api for one in units) else []
        # The generated functions stand in for those of an installed package.
        foreign = [name for name in recipe.libraries if not (recipe.operators and "cust_opapi" in name)]
        flags = [*library_flags(foreign), *dict.fromkeys(f for one in units for f in one.options.flags)]
        link = self.steps.link(f"{recipe.name} {soc.name} link", setting, [*parts, *libraries], flags, executable)
        # The libraries take longest, so they start first.
        return ProgramPlan(tuple(units), (*libraries, *steps, *parts, link), executable, (executable,), setting.places)

    def _read(self, unit: Unit, has_main: bool) -> PlannedUnit:
        options = replace(options_of(unit), runs_host_code=has_main)
        options.flags += description().debug_flags * self._driver.for_debugger
        return PlannedUnit(unit, options, survey(unit.source, options, self._scanner))

    def _stub_headers(self, folder: Path, names: tuple[str, ...], declared: tuple[str, ...]) -> Path:
        """Which kernels a unit has is known only once it is preprocessed, so each header declares them all."""
        includes = ["<ascbuild/program/stubs.h>", *(f'"../{Path(path).name}"' for path in declared)]
        for name in names:
            self.steps.files[folder / name] = "".join(f"#include {header}\n" for header in includes)
        return folder
