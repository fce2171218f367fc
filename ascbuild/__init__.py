"""Discover, compile, run and test Ascend C operators. Start from `Project`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ascbuild.version import VERSION

if TYPE_CHECKING:
    from ascbuild.backends.base import Stats as Stats
    from ascbuild.backends.findings import Finding as Finding
    from ascbuild.backends.tiled import TilingReport as TilingReport
    from ascbuild.builder.report import Artifact as Artifact
    from ascbuild.builder.report import CompileReport as CompileReport
    from ascbuild.builder.report import Failure as Failure
    from ascbuild.commands.doctor import Check as Check
    from ascbuild.commands.doctor import Diagnosis as Diagnosis
    from ascbuild.commands.install import Installation as Installation
    from ascbuild.commands.install import install as install
    from ascbuild.commands.list import Listing as Listing
    from ascbuild.commands.package import PackageReport as PackageReport
    from ascbuild.commands.run import RunResult as RunResult
    from ascbuild.commands.run_program import ProgramResult as ProgramResult
    from ascbuild.commands.selftest import Selftest as Selftest
    from ascbuild.commands.selftest import SelftestStep as SelftestStep
    from ascbuild.commands.show import Description as Description
    from ascbuild.commands.watch import Round as Round
    from ascbuild.errors import AscbuildError as AscbuildError
    from ascbuild.errors import OperatorError as OperatorError
    from ascbuild.errors import RequestError as RequestError
    from ascbuild.errors import ShapeRejectedError as ShapeRejectedError
    from ascbuild.errors import UnavailableError as UnavailableError
    from ascbuild.errors import UnsupportedError as UnsupportedError
    from ascbuild.operators.model import Operator as Operator
    from ascbuild.operators.model import Problem as Problem
    from ascbuild.operators.programs import Program as Program
    from ascbuild.progress import Progress as Progress
    from ascbuild.project import Project as Project
    from ascbuild.testing.failures.pattern import Pattern as Pattern
    from ascbuild.testing.failures.saving import Saved as Saved
    from ascbuild.testing.results import CaseResult as CaseResult
    from ascbuild.testing.results import Errors as Errors
    from ascbuild.testing.results import TestReport as TestReport
    from ascbuild.testing.results import Unverified as Unverified

__version__ = VERSION
# Loaded on first use, so that the command line starts quickly.
_LAZY = {
    "errors": "AscbuildError OperatorError RequestError ShapeRejectedError UnavailableError UnsupportedError",
    "progress": "Progress",
    "builder.report": "Artifact CompileReport Failure",
    "commands.list": "Listing",
    "commands.show": "Description",
    "commands.doctor": "Check Diagnosis",
    "commands.install": "Installation install",
    "commands.package": "PackageReport",
    "project": "Project",
    "commands.run": "RunResult",
    "commands.run_program": "ProgramResult",
    "operators.programs": "Program",
    "commands.selftest": "Selftest SelftestStep",
    "commands.watch": "Round",
    "backends.base": "Stats",
    "backends.findings": "Finding",
    "backends.tiled": "TilingReport",
    "testing.failures.pattern": "Pattern",
    "testing.failures.saving": "Saved",
    "operators.model": "Operator Problem",
    "testing.results": "CaseResult Errors TestReport Unverified",
}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = sorted(name for names in _LAZY.values() for name in names.split())

    def __getattr__(name: str) -> Any:
        for module, names in _LAZY.items():
            if name in names.split():
                return getattr(import_module(f"ascbuild.{module}"), name)
        raise AttributeError(f"module 'ascbuild' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
