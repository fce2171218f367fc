"""`run`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.backends.arrays import save_array
from ascbuild.backends.base import Stats
from ascbuild.backends.binding import make_call
from ascbuild.backends.call import Array, Call, check_shape
from ascbuild.backends.findings import Finding
from ascbuild.backends.tiled import TilingReport
from ascbuild.builder.plan import Job
from ascbuild.dtypes import find_dtype
from ascbuild.errors import OperatorError, RequestError, os_errors_explained, unknown_name
from ascbuild.files import check_output
from ascbuild.literals import Typed
from ascbuild.pipeline.backend_choice import BackendChoice
from ascbuild.pipeline.launching import open_pipeline
from ascbuild.pipeline.session import Session
from ascbuild.settings import check_limits
from ascbuild.testing.torch_tensors import is_torch, to_array


@dataclass(frozen=True)
class RunResult:
    """What `Project.run` gives. `output` is the safe way to its arrays."""

    op: str
    backend: str
    soc: str
    outputs: dict[str, Array]
    """Empty when a finding ended the run, and not to be trusted when there is any."""
    findings: tuple[Finding, ...]
    tiling_key: int | None
    cores: int
    printed: str
    """By the kernel."""
    kernel_times_us: tuple[float, ...] = ()
    """On an NPU, the time of each launch that `repeat` asked for."""
    stats: Stats | None = None
    warnings: tuple[Finding, ...] = ()
    tiling: TilingReport | None = None
    """With a finding, or with `show_tiling`."""

    @property
    def exit_status(self) -> int:
        return 1 if self.findings else 0

    def output(self, name: str | None = None) -> Array:
        """The output of that name, or the only one. Raises `OperatorError` if the kernel gave any finding."""
        if self.findings:
            lines = (finding.describe(Path.cwd()) for finding in self.findings)
            raise OperatorError("\n".join([f"{self.op} failed on {self.backend}:", *lines]))
        if name is None and len(self.outputs) != 1:
            raise RequestError(f"{self.op} has {len(self.outputs)} outputs; name one of {', '.join(self.outputs)}")
        if name is not None and name not in self.outputs:
            raise RequestError(unknown_name("output", name, self.outputs))
        return self.outputs[name or next(iter(self.outputs))]

    def save(self, folder: str | os.PathLike[str], *, sparing: Sequence[Path] = ()) -> dict[str, Path]:
        """One `NAME.npy` per output. Floats that the format lacks are widened to float32, which is exact.

        It writes nothing, and raises `RequestError`, if an output would replace a file in `sparing`.
        """
        paths = {name: Path(folder).resolve() / f"{Path(name).name}.npy" for name in self.outputs}
        for path in paths.values():
            check_output(path, sparing)
        for name, array in self.outputs.items():
            with os_errors_explained():
                save_array(paths[name], array)
        return paths


@dataclass(frozen=True)
class Arguments:
    inputs: Mapping[str, Any]
    attrs: Mapping[str, Any]
    output_dtypes: Mapping[str, str]
    output_shapes: Mapping[str, Sequence[int]]

    def call(self, job: Job) -> Call:
        texts = {attr.name for attr in job.target.attrs if attr.type == "str"}
        attrs = {
            name: v.read(name in texts) if isinstance(v, Typed) else _as_arrays(name, v)
            for name, v in self.attrs.items()
        }
        return make_call(
            job.target,
            job.settings.inputs | {name: _as_arrays(name, value) for name, value in self.inputs.items()},
            job.settings.attrs | attrs,
            {name: _dtype_name(dtype) for name, dtype in self.output_dtypes.items()},
            {name: check_shape(name, shape) for name, shape in self.output_shapes.items()},
        )


@dataclass(frozen=True)
class RunRequest:
    op: str
    soc: str | None
    arguments: Arguments
    backend: BackendChoice
    package: Path | None
    timeout: float | None


def run_operator(session: Session, request: RunRequest) -> RunResult:
    check_limits(None, request.timeout)
    with session.open([request.soc], package=request.package) as workspace:
        # A mistyped name must not have to wait for a device.
        workspace.tree.select([request.op])
        with open_pipeline(workspace, request.backend, [request.soc] if request.soc else []) as pipeline:
            job = pipeline.workspace.one_job(request.op, request.soc)
            call = request.arguments.call(job)
            done = pipeline.launch(job, call, request.timeout)
            tiled = done.tiled if done.findings or pipeline.shows_tiling else None
            tiling = pipeline.tilings.read(tiled, job, call.signature.variant) if tiled else None
    return RunResult(
        job.target.operator.name,
        pipeline.name,
        job.soc.name,
        done.outputs,
        done.findings,
        done.key,
        done.cores,
        done.printed,
        done.kernel_times_us,
        done.stats,
        done.warnings,
        tiling,
    )


def _as_arrays(name: str, value: Any) -> Any:
    """Another library's tensor keeps its dtype, where plain numbers take the first that the operator offers."""
    if is_torch(value, "Tensor"):
        return _from_torch(name, value)
    if isinstance(value, list | tuple) or is_torch(value, "ParameterList"):
        return [_as_arrays(name, one) if hasattr(one, "__array__") and not np.isscalar(one) else one for one in value]
    return np.asarray(value) if hasattr(value, "__array__") else value


def _from_torch(name: str, tensor: Any) -> Array:
    try:
        return to_array(tensor)
    except (TypeError, RuntimeError) as error:
        cause = str(error).partition("\n")[0]
        raise RequestError(f"'{name}' must be a dense tensor with values, of a dtype that NumPy has: {cause}") from None


def _dtype_name(dtype: Any) -> str:
    """Of a name, or of NumPy's or PyTorch's own object."""
    return find_dtype(dtype.__name__ if isinstance(dtype, type) else str(dtype).removeprefix("torch.")).name
