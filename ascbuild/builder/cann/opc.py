"""The opc driver: the toolkit's own operator compiler, which always matches its headers and runtime."""

import json
import os
import re
from dataclasses import replace
from pathlib import PurePath

from ascbuild.builder.cann import description, parameters
from ascbuild.builder.cann.driver import CannDriver
from ascbuild.builder.plan import Binary, Job, JobPlan, merged
from ascbuild.builder.step import KernelCheck, Step
from ascbuild.builder.templates import render
from ascbuild.errors import UnsupportedError
from ascbuild.operators.model import Kernel, Variant

_SHELL_SYNTAX = re.compile(r"""[\s"'`$&|;<>()#\\*?]""")
_TILING_LIBRARY = "op_impl/ai_core/tbe/op_tiling/liboptiling.so"


class OpcDriver(CannDriver):
    route = "opc"

    def _plan_kernels(self, job: Job, kernels: dict[Variant, Kernel]) -> JobPlan:
        target, folder, stage = job.target, self._job_folder(job), self._stage(job)
        for needed in ("bisheng", "ld.lld", "make", "python"):
            self.toolkit.tool(needed)
        adapter = folder / "dynamic" / f"{target.entry_function}.py"
        files = {adapter: self._adapter(job)}
        variables = self.toolkit.build_environment | description.opc().environment | self._interpreter()
        # The compiler learns old-style tiling structs by loading the operator's own tiling library.
        library = merged([])
        if self._host_code.declares_tiling_structs(job):
            library = self._host_code.library([job], "tiling", folder / "opp" / _TILING_LIBRARY)
            variables["ASCEND_CUSTOM_OPP_PATH"] = str(folder / "opp")
        steps, binaries = [], []
        for variant in job.variants:
            work, parameter_file = folder / variant.name / "opc_run", folder / variant.name / "parameters.json"
            binary = work / "out" / f"{parameters.binary_name(target, variant)}.o"
            files[parameter_file] = parameters.parameter_file(target, variant)
            values = {"adapter": adapter, "function": target.entry_function, "parameters": parameter_file}
            values |= {"chip": self.chip_for(job.soc), "output": binary.parent, "impl_mode": target.impl_mode}
            step = Step(
                f"{target.operator.name} {job.soc.name} {variant.name}",
                (self.toolkit.tool("opc"), *(word.format(**values) for word in description.opc().arguments)),
                (*map(str, (adapter, parameter_file, *library.host_outputs.values())), *stage.inputs),
                (str(binary), str(binary.with_suffix(".json"))),
                self.toolkit.fingerprint + repr(description.opc().environment),
                environment=tuple(variables.items()),
                folder=str(work),
                empties_folder=True,
                kernel=KernelCheck(),
            )
            steps.append(step)
            binaries.append(Binary(variant, (), binary))
        return merged([replace(library, host_outputs={}), JobPlan(files, tuple(steps), tuple(binaries), {})])

    def _interpreter(self) -> dict[str, str]:
        """For scripts that honour HI_PYTHON and those that just run python3. The toolkit's own tools stay first."""
        if self.toolkit.is_provisional:
            return {}
        first = [str(PurePath(self.toolkit.tool(name)).parent) for name in ("bisheng", "ld.lld", "python")]
        return {"HI_PYTHON": self.toolkit.tool("python"), "PATH": ":".join([*first, self.toolkit.environment["PATH"]])}

    def _adapter(self, job: Job) -> str:
        target, stage = job.target, self._stage(job)
        options = parameters.kernel_options(target)
        if unsafe := next((one for one in options if _SHELL_SYNTAX.search(one.removeprefix("-mllvm "))), None):
            raise UnsupportedError(
                f"the toolkit's operator compiler would hand the option {unsafe!r} to a shell unquoted; "
                "move it into a header, or use --driver bisheng"
            )
        settings = {"auto_sync": parameters.auto_sync(target), "compile_options": {"__ALL__": options}}
        inputs = [f"input_{index}" for index in range(len(target.inputs))]
        outputs = [f"output_{index}" for index in range(len(target.outputs))]
        return render(
            "cann/templates/adapter.py.j2",
            package=description.opc().packages[PurePath(self.toolkit.tool("opc")).name],
            op_type=target.operator.type,
            function=target.entry_function,
            entry_file=os.path.relpath(stage.entry, stage.folder),
            # Every variant, so that --dtype changes no file.
            macros={parameters.binary_name(target, one): parameters.macro_flags(one) for one in target.variants},
            includes=self._toolkit_includes(job),
            impl_macro=parameters.impl_macro(target),
            settings=json.dumps(settings),
            inputs=inputs,
            outputs=outputs,
            tensors=[f"ascbuild_{name}" for name in inputs + outputs],
            attrs=[{"name": attr.name, "dtype": attr.type} for attr in target.attrs],
            attr_names=[f"attr_{index}" for index in range(len(target.attrs))],
            presences=[tensor.presence for tensor in (*target.inputs, *target.outputs)],
            init_values=[parameters.initial_values(output) for output in target.outputs],
            computed_shapes=[index for index, output in enumerate(target.outputs) if output.computed_shape],
        )
