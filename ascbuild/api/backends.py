"""Choosing a backend. `auto` says what it chose and why; a named one never falls back."""

from ascbuild.api.toolchains import cpu_driver, make_builder
from ascbuild.api.workspace import Workspace
from ascbuild.backends.base import Backend
from ascbuild.backends.cpu.backend import CpuBackend
from ascbuild.errors import RequestError, UnavailableError, unknown_name

BACKENDS = ("auto", "npu", "cpu", "numpy")


def choose_backend(workspace: Workspace, backend: str, jobs: int | None) -> Backend:
    if backend not in BACKENDS:
        raise RequestError(unknown_name("backend", backend, BACKENDS))
    if backend not in ("auto", "cpu"):
        raise UnavailableError(f"this version of ascbuild has no {backend} backend; use --backend cpu")
    driver = cpu_driver(workspace)
    workspace.progress.note(f"backend cpu: found {driver.compiler}; kernels run on simulated cores, not on an NPU")
    return CpuBackend(make_builder(workspace, jobs), driver)
