"""The bisheng driver: one compile for each tiling key and kind of core, then the link, with no vendor Python."""

import json
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ascbuild import reads, records
from ascbuild.builder.cann import description, parameters
from ascbuild.builder.cann.description import Chip, KernelType, Release
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.cann.failures import restore_paths
from ascbuild.builder.cann.markers import read_markers
from ascbuild.builder.plan import Binary, Job, JobPlan, merged
from ascbuild.builder.step import KernelCheck, Step
from ascbuild.builder.templates import render
from ascbuild.errors import OperatorError, UnavailableError, UnsupportedError
from ascbuild.operators.kernels import typed_keys
from ascbuild.operators.model import Kernel, TilingKey, Variant
from ascbuild.source import Message

_SUFFIXES = {"cube": "_mix_aic", "vector": "_mix_aiv"}


@dataclass(frozen=True)
class _Unit:
    """One compile."""

    key: TilingKey
    type: KernelType
    side: str
    symbol: str
    output: Path


class BishengDriver(CannDriver):
    route = "bisheng"

    def scan(self, job: Job) -> JobPlan:
        self.chip_for(job.soc)
        if self.toolkit.is_provisional:
            return merged([])
        return self._stage(job).plan(*(step for variant in job.variants for step in self._preprocessing(job, variant)))

    def kernels(self, job: Job, guess: Callable[[Variant], Kernel]) -> dict[Variant, Kernel]:
        kernels = {}
        for variant in job.variants:
            kernels[variant] = guess(variant) if self.toolkit.is_provisional else self._read_kernel(job, variant)
            self._check_offered(job, kernels[variant])
        return kernels

    def _preprocessing(self, job: Job, variant: Variant) -> list[Step]:
        stage, steps = self._stage(job), []
        for side in self._chip_flags(job).archs:
            output = self._variant_folder(job, variant) / f"{side}.i"
            options = description.bisheng().preprocess
            argv = self._command(
                job, variant, side, stage.entry, output, options, parameters.kernel_options(job.target)
            )
            steps.append(self._step(job, f"{variant.name} keys", argv, stage.inputs, [output]))
        return steps

    def _markers(self, job: Job, variant: Variant) -> list[Message]:
        """Preprocessed text runs to megabytes, so what it holds is kept beside it."""

        def markers(file: Path) -> list[Message]:
            return records.remembered(
                file.with_suffix(".markers"),
                list[Message],
                lambda: read_markers(reads.read(file).decode(errors="replace")),
            )

        steps = self._preprocessing(job, variant)
        return list(dict.fromkeys(found for step in steps for found in markers(Path(step.outputs[0]))))

    def _read_kernel(self, job: Job, variant: Variant) -> Kernel:
        origins = self._stage(job).origins
        records = [
            Message(one.kind, one.text, restore_paths(f"{one.where}:", origins)[:-1])
            for one in self._markers(job, variant)
        ]
        if any(record.kind == "deterministic" for record in records):
            raise self._refusal(job, "uses ENABLE_DETERMINISTIC, which takes two binaries")
        default = next((record.text for record in records if record.kind == "default_struct"), None)
        warnings: list[str] = []
        keys = typed_keys(records, variant, warnings)
        if not default:
            keys = [replace(key, tiling_struct=None) for key in keys]
        described = (replace(key, tiling_struct=key.tiling_struct or default) for key in keys)
        return Kernel(tuple(described), (), True, tuple(warnings))

    def _check_offered(self, job: Job, kernel: Kernel) -> None:
        if not kernel.keys:
            raise OperatorError("\n".join(kernel.warnings))
        for key in kernel.keys:
            if key.kernel_type is None:
                raise self._refusal(job, "declares no kernel type with KERNEL_TASK_TYPE_DEFAULT")
            kind = description.bisheng().kernel_types.get(key.kernel_type)
            if kind is None or not set(kind.sides) <= self._chip_flags(job).archs.keys():
                raise self._refusal(job, f"has the kernel type {key.kernel_type} on {job.soc.name}")
            if kernel.host_structs or not key.tiling_struct:
                raise self._refusal(job, "registers no tiling struct with REGISTER_TILING_DEFAULT")
            if key.deterministic is not None:
                raise self._refusal(job, "selects keys by determinism, which takes two binaries")

    def _refusal(self, job: Job, reason: str) -> UnsupportedError:
        return UnsupportedError(
            f"the bisheng driver cannot build {job.target.operator.name}: it {reason}. Use --driver opc."
        )

    def _plan_kernels(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan:
        return merged(self._plan_variant(job, variant, kernel) for variant, kernel in kernels.items())

    def _plan_variant(self, job: Job, variant: Variant, kernel: Kernel) -> JobPlan:
        target, stage, chip = job.target, self._stage(job), self._chip_flags(job)
        name, folder = parameters.binary_name(target, variant), self._variant_folder(job, variant)
        wrapper, header, binary = folder / f"{name}_kernel.cpp", folder / f"{name}_tiling_data.h", folder / f"{name}.o"
        types = {key.key: description.bisheng().kernel_types[key.kernel_type or ""] for key in kernel.keys}
        is_mix = len({kind.sides for kind in types.values()}) > 1 or any(kind.suffixed for kind in types.values())
        units = []
        for key in kernel.keys:
            for side in types[key.key].sides:
                suffix = _SUFFIXES[side] if types[key.key].suffixed else ""
                output = folder / f"{name}{suffix}_{key.key}.o"
                units.append(_Unit(key, types[key.key], side, f"{name}_{key.key}{suffix}", output))

        count = len(target.inputs) + len(target.outputs) + any(output.computed_shape for output in target.outputs)
        tensors = [f"ascbuild_tensor_{index}" for index in range(count)]
        slots = ["ascbuild_ffts"] * (is_mix and chip.ffts) + [*tensors, "ascbuild_workspace", "ascbuild_tiling"]
        slots += ["ascbuild_overflow"] * chip.overflow_status
        structs = self._structs(job, variant, kernel)
        files = {
            header: render(
                "cann/templates/tiling_data.h.j2",
                default_struct=structs[0],
                # The compiler for these chips cannot take `const` on global memory.
                const="" if chip.overflow_status else "const",
            ),
            wrapper: render(
                "cann/templates/kernel.cpp.j2",
                entry_file=os.path.relpath(stage.entry, folder),
                common_header=self._release.common_header,
                function=target.entry_function,
                chip=chip,
                units=units,
                tensors=tensors,
                parameters=slots,
                selected_structs=sorted({key.tiling_struct or "" for key in kernel.keys} - {structs[0]}),
                has_lists=any(tensor.presence == "dynamic" for tensor in (*target.inputs, *target.outputs)),
                has_inputs=bool(target.inputs),
                has_outputs=bool(target.outputs),
            ),
        }
        steps = [
            self._compile(job, variant, unit, wrapper, header, slots.index("ascbuild_workspace")) for unit in units
        ]
        draft = json.dumps(parameters.draft_kernel_json(target, variant, types, is_mix))
        link = self._link(job, variant, [str(unit.output) for unit in units], binary, structs)
        steps.append(replace(link, kernel=KernelCheck(tuple(types), draft)))
        return JobPlan(files, tuple(steps), (Binary(variant, tuple(types), binary),), {})

    def _structs(self, job: Job, variant: Variant, kernel: Kernel) -> tuple[str, ...]:
        """The default one comes first."""
        records = [] if self.toolkit.is_provisional else self._markers(job, variant)
        registered = [one.text for kind in ("default_struct", "struct") for one in records if one.kind == kind]
        return tuple(dict.fromkeys([*registered, *(key.tiling_struct or "" for key in kernel.keys)]))

    def _compile(
        self, job: Job, variant: Variant, unit: _Unit, wrapper: Path, header: Path, workspace_slot: int
    ) -> Step:
        chip, function, key = self._chip_flags(job), job.target.entry_function, unit.key
        options = parameters.kernel_options(job.target)
        late = [chip.replaced_options[option] for option in options if option in chip.replaced_options]
        late += [f"-DWORKSPACE_PARAM_OFFSET={workspace_slot}"] * chip.workspace_offset
        late += self._release.compile_macros
        kept = [option for option in options if option not in chip.replaced_options]
        argv = self._command(job, variant, unit.side, wrapper, unit.output, late, kept, header)
        symbol = [f"-Dauto_gen_{function}_kernel={unit.symbol}", *unit.type.macros]
        of_key = [f"-DTILING_KEY_VAR={key.key}UL", f"-D{function}={function}_{key.key}_tilingkey"]
        argv += filter(None, [chip.type_macros.get(key.kernel_type or "")])
        argv += symbol + of_key if job.soc.split_cores else of_key + symbol
        inputs = (str(wrapper), str(header), *self._stage(job).inputs)
        label = f"{variant.name} key {key.key}" + f" {unit.side}" * (len(unit.type.sides) > 1)
        return self._step(job, label, argv, inputs, [unit.output])

    def _command(
        self,
        job: Job,
        variant: Variant,
        side: str,
        source: Path,
        output: Path,
        late_options: Iterable[str],
        options: list[str],
        tiling_header: Path | None = None,
    ) -> list[str]:
        target, chip, release = job.target, self._chip_flags(job), self._release
        argv = [self.toolkit.tool("bisheng"), "-c", chip.optimise, *parameters.macro_flags(variant), "-x", "cce"]
        argv += [*self._toolkit_includes(job), f"-I{self._stage(job).folder / 'common'}"]
        argv += [parameters.impl_macro(target), "-DDETERMINISTIC_MODE=1"]
        argv += [f"-D{target.impl_mode.upper()}_"] * chip.impl_mode_macro
        argv += _words(description.bisheng().auto_sync if parameters.auto_sync(target) else ())
        argv += [option for option in options if not option.startswith("-mllvm ")]
        argv += ["--cce-disable-kernel-global-attr-check", *self.toolkit.include_flags(release.include_dirs)]
        if release.version_header in self.toolkit.present:
            argv.append(f"-include{self.toolkit.path(release.version_header)}")
        argv += ["-DASCENDC_TPL_KERNEL", *late_options, str(source), f"--cce-aicore-arch={chip.archs[side]}"]
        argv += [*chip.arch_macros, "--cce-aicore-only", "-o", str(output)]
        argv += _words([*chip.flags, *(option for option in options if option.startswith("-mllvm "))])
        argv += ["-include", str(tiling_header)] if tiling_header else []
        return [*argv, "-std=c++17", *chip.last_flags]

    def _link(self, job: Job, variant: Variant, objects: list[str], binary: Path, structs: Iterable[str]) -> Step:
        linker, flags, name = (self.toolkit.tool("ld.lld"), "-m", "aicorelinux"), self._release.link_flags, str(binary)
        discard_locals = [] if "-g" in parameters.kernel_options(job.target) else ["-x"]
        argv = [*linker, "-r", "-Ttext=0", *flags, *discard_locals, *objects, "-static", "-o", name]
        then = (
            (*linker, "-Ttext=0", name, "-static", "-o", name, *flags),
            *((self.toolkit.tool("llvm-objdump"), "-s", "-j", f".ascendc_tiling.{one}", name) for one in structs),
            (self.toolkit.tool("llvm-objcopy"), "--remove-section=.ascendc_tiling.*", name),
        )
        step = self._step(job, f"{variant.name} link", argv, objects, [binary, binary.with_suffix(".json")])
        return replace(step, then=then)

    def _step(self, job: Job, what: str, argv: list[str], inputs: Iterable[str], outputs: list[Path]) -> Step:
        return self.toolkit.step(f"{job.target.operator.name} {job.soc.name} {what}", argv, inputs, outputs)

    def _variant_folder(self, job: Job, variant: Variant) -> Path:
        return self._job_folder(job) / variant.name / "bisheng"

    def _chip_flags(self, job: Job) -> Chip:
        chip = description.bisheng().chips.get(str(job.soc.npu_arch))
        if chip is None:
            raise self._refusal(job, f"is wanted for {job.soc.name}, where a kernel cannot declare its type")
        return chip

    @cached_property
    def _release(self) -> Release:
        for release in description.bisheng().releases:
            if release.marker in self.toolkit.present:
                return release
        raise UnavailableError(f"{self.toolkit} has no Ascend C headers; install the whole toolkit")


def _words(options: Iterable[str]) -> list[str]:
    return [word for option in options for word in option.split(" ", 1)]
