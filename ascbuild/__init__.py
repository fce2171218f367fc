"""Discover, compile, run and test Ascend C operators. Start from `Project`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ascbuild.errors import (
    AscbuildError,
    OperatorError,
    RequestError,
    ShapeRejectedError,
    UnavailableError,
    UnsupportedError,
)
from ascbuild.progress import Progress
from ascbuild.version import VERSION

if TYPE_CHECKING:
    from ascbuild.backends.base import Stats
    from ascbuild.backends.findings import Finding
    from ascbuild.builder.report import Artifact, CompileReport, Failure
    from ascbuild.commands.doctor import Check, Diagnosis
    from ascbuild.commands.install import Installation, install
    from ascbuild.commands.list import Listing
    from ascbuild.commands.package import PackageReport
    from ascbuild.commands.run import RunResult
    from ascbuild.commands.selftest import Selftest, SelftestStep
    from ascbuild.commands.show import Description
    from ascbuild.operators.model import Operator, Problem
    from ascbuild.project import Project
    from ascbuild.testing.results import CaseResult, Errors, TestReport, Unverified

__version__ = VERSION
__all__ = [
    "Artifact",
    "AscbuildError",
    "CaseResult",
    "Check",
    "CompileReport",
    "Description",
    "Diagnosis",
    "Errors",
    "Failure",
    "Finding",
    "Installation",
    "Listing",
    "Operator",
    "OperatorError",
    "PackageReport",
    "Problem",
    "Progress",
    "Project",
    "RequestError",
    "RunResult",
    "Selftest",
    "SelftestStep",
    "ShapeRejectedError",
    "Stats",
    "TestReport",
    "UnavailableError",
    "UnsupportedError",
    "Unverified",
    "install",
]
# Loaded on first use, so that the command line starts quickly.
_LAZY = {
    "builder.report": "Artifact CompileReport Failure",
    "commands.list": "Listing",
    "commands.show": "Description",
    "commands.doctor": "Check Diagnosis",
    "commands.install": "Installation install",
    "commands.package": "PackageReport",
    "project": "Project",
    "commands.run": "RunResult",
    "commands.selftest": "Selftest SelftestStep",
    "backends.base": "Stats",
    "backends.findings": "Finding",
    "operators.model": "Operator Problem",
    "testing.results": "CaseResult Errors TestReport Unverified",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _LAZY.items():
            if name in names.split():
                return getattr(import_module(f"ascbuild.{module}"), name)
        raise AttributeError(f"module 'ascbuild' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
