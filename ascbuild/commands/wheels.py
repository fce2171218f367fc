"""What `package --format wheel` adds to a package: aclnn functions for every operator, and how PyTorch calls them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from ascbuild.backends.cpu.aclnn.standalone import plan_standalone
from ascbuild.backends.npu.shapes import ShapeInference, build_shape_inference
from ascbuild.builder.build import Builder, BuiltJob, Driver
from ascbuild.builder.cpu import CpuDriver
from ascbuild.builder.plan import Job, JobPlan
from ascbuild.builder.report import Failure
from ascbuild.commands.package_jobs import jobs_to_ship
from ascbuild.dtypes import DTYPES, FORMAT_IDS
from ascbuild.errors import AscbuildError, OperatorError, RequestError, UnavailableError, UnsupportedError, unknown_name
from ascbuild.operators.aclnn import function_of
from ascbuild.packaging import layout
from ascbuild.packaging.contents import Contents
from ascbuild.packaging.manifest import LeftOut
from ascbuild.packaging.wheel import Wheel
from ascbuild.pipeline.toolchains import cpu_driver
from ascbuild.pipeline.workspace import Workspace
from ascbuild.platform_figures import platform_sections
from ascbuild.pytorch.gradients import Backward, with_gradient
from ascbuild.pytorch.interfaces import interface_of
from ascbuild.pytorch.portable.interface import CATALOGUE, Interface


class WheelMaker:
    def __init__(self, workspace: Workspace, wheel: Wheel, backwards: Mapping[str, str]) -> None:
        self._workspace, self.wheel = workspace, wheel
        self._backwards = {self._name(op): Backward.parse(text) for op, text in backwards.items()}

    def jobs_to_ship(
        self, ops: Sequence[str], socs: Sequence[str], dtypes: Sequence[str]
    ) -> tuple[list[Job], list[Failure], list[LeftOut]]:
        """Each gets a generated function, since the parameters of a hand-written one follow no rule.

        An operator that cannot be called so is left out, unless it was named.
        """
        ops = [*ops, *(backward.op for backward in self._backwards.values() if ops)]
        jobs, failures, left_out = jobs_to_ship(self._workspace, ops, socs, dtypes)
        kept, named = list[Job](), self._workspace.named(ops)
        for job in (replace(job, target=replace(job.target, aclnn_type="aclnn")) for job in jobs):
            try:
                interface_of(job)
                function_of(job.target)
            except (OperatorError, UnsupportedError) as error:
                if job.target.operator in named or (not kept and job.identity == jobs[-1].identity):
                    raise
                left_out.append(LeftOut(job.target.operator.name, f"its kernels for {job.soc.name}", str(error)))
            else:
                kept.append(job)
        return kept, failures, left_out

    def groups(self, jobs: Sequence[Job], driver: Driver) -> list[list[Job]]:
        """A wheel has one build of each operator. The simulator can be another chip for each, and a device cannot."""
        names = [job.target.operator.name for job in jobs]
        for name in self._backwards.keys() - set(names):
            raise RequestError(f"--backward is for operators of the wheel: {unknown_name('operator', name, names)}")
        if (
            not isinstance(driver, CpuDriver)
            and not driver.toolkit.is_provisional
            and "op_build" not in driver.toolkit.tools
        ):
            raise UnavailableError(f"a wheel calls aclnn functions, and {driver.toolkit} has no op_build to make them")
        groups = [[job for job in jobs if job.soc.name == soc] for soc in sorted({job.soc.name for job in jobs})]
        groups = [list(jobs)] if isinstance(driver, CpuDriver) and len(set(names)) == len(names) else groups
        # A backward that does not fit is better told before the build than after it.
        for group in groups:
            self._interfaces(group)
        return groups

    def shape_programs(self, builder: Builder, jobs: Sequence[Job]) -> list[ShapeInference]:
        """They run where the wheel is installed, which is like the host if there is one."""
        found = build_shape_inference(builder, jobs, like=cpu_driver(self._workspace))
        for inference in found:
            if isinstance(error := inference.program, AscbuildError):
                raise UnavailableError(
                    f"a wheel needs the shape inference of {inference.job.target.operator.name} to allocate its "
                    f"outputs, and that does not build with the cpu toolchain:\n{error}"
                )
        return found

    def writer(self, contents: Contents, jobs: Sequence[Job]) -> Callable[[Path], None]:
        if contents.kind == "cpu":
            contents.left_out = [part for part in contents.left_out if part.op]
        return partial(self._write, contents, jobs)

    def _write(self, contents: Contents, jobs: Sequence[Job], file: Path) -> None:
        # A wheel cannot hold a link. The only one is for compiling at run time.
        contents.links.clear()
        interfaces = self._interfaces(jobs)
        catalogue = {
            "namespace": self.wheel.module,
            "kind": contents.kind,
            "package": self.wheel.package,
            "library": next(path for path in contents.files if Path(path).name == Path(layout.API_LIBRARY).name),
            "ids": {name: dtype.ge_id for name, dtype in DTYPES.items()} | FORMAT_IDS,
            "operators": [_entry(contents, job, interface) for job, interface in zip(jobs, interfaces, strict=True)],
        }
        self.wheel.write(contents, {CATALOGUE: catalogue}, [one.name + one.schemas[""] for one in interfaces], file)

    def _name(self, pattern: str) -> str:
        found = self._workspace.tree.select([pattern])
        if len(found) > 1:
            raise RequestError(f"'{pattern}' fits {len(found)} operators; name one")
        return found[0].name

    def _interfaces(self, jobs: Sequence[Job]) -> list[Interface]:
        by_name = {job.target.operator.name: job for job in jobs}
        found = {name: interface_of(job) for name, job in by_name.items()}
        for name, backward in ((name, backward) for name, backward in self._backwards.items() if name in found):
            if (other := self._name(backward.op)) not in found:
                raise RequestError(f"{other}, the backward of {name}, lacks the SoC or dtype that was asked for")
            found[name] = with_gradient(found[name], found[other], by_name[other].target, backward.renamed)
        return list(found.values())


def cpu_library(driver: CpuDriver, built_jobs: Sequence[BuiltJob]) -> JobPlan:
    """`host_outputs` has it by its path in the package. It finds the rest where a cpu package has that."""
    standalone = plan_standalone(driver, built_jobs)
    return replace(standalone.plan, host_outputs={standalone.library: standalone.files[standalone.library]})


def _entry(contents: Contents, job: Job, interface: Interface) -> dict[str, Any]:
    target, function = job.target, function_of(job.target)
    programs = next(one.programs for one in contents.operators if one.name == target.operator.name)
    return {
        "interface": asdict(interface),
        "type": target.operator.type,
        "attr_types": [attr.type for attr in target.attrs],
        "function": function.name,
        "planner": function.planner,
        "parameters": [(parameter.role, parameter.index, parameter.kind) for parameter in function.parameters],
        "program": programs["host" if contents.kind == "cpu" else "shapes"],
        "platform": platform_sections(job.soc),
    }
