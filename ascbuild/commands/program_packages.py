"""The operators that a program calls on a device reach it as they would any caller: in an installed package."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ascbuild.builder.programs.recipe import Recipe
from ascbuild.commands.package import PackageRequest, package_in
from ascbuild.errors import UnavailableError
from ascbuild.hosts.runner import installing
from ascbuild.packaging.layout import API_HEADERS, API_LIBRARY
from ascbuild.packaging.package import open_package
from ascbuild.pipeline.build_request import BuildRequest
from ascbuild.pipeline.workspace import Workspace

_VENDOR = "ascbuild_run"


def install_for(workspace: Workspace, recipe: Recipe) -> tuple[Recipe, dict[str, str]]:
    """The recipe with the package's headers and library, and the folder to put first in each variable.

    The prefix is private, and goes with the workspace.
    """
    with tempfile.TemporaryDirectory(prefix="ascbuild-") as folder:
        file = _package(workspace, recipe, Path(folder))
        recipe = replace(recipe, generated=tuple(_api_files(file).items()))
        host = workspace.host
        prefix = host.scratch()
        done = host.call(installing.install, file=host.upload(file), name=file.name, prefix=prefix, force=False)
    return recipe, done["environment"]


def _package(workspace: Workspace, recipe: Recipe, out: Path) -> Path:
    paths = tuple(dict.fromkeys(str(job.target.operator.path) for job in recipe.operators))
    wanted = BuildRequest(paths, (recipe.soc.chip,), (), "cann", "auto")
    report = package_in(workspace, PackageRequest(wanted, _VENDOR, "tar.gz", out, leave_out=("op_graph", "framework")))
    if report.build.failures:
        raise report.build.failures[0].error
    (file,) = report.packages
    return file


def _api_files(file: Path) -> dict[str, bytes]:
    """The vendor's scripts let a package's headers be included with `aclnnop/` and without."""
    with open_package(file) as package:
        if not (library := package.folder / API_LIBRARY).is_file():
            reasons = "; ".join(str(one) for one in package.manifest.left_out if "aclnn" in str(one))
            raise UnavailableError(f"the package has no aclnn library for the program to call; it lacks {reasons}")
        top = package.folder / API_HEADERS
        headers = {str(one.relative_to(top)): one.read_bytes() for one in sorted(top.rglob("*")) if one.is_file()}
        return (
            {f"aclnnop/{name}": text for name, text in headers.items()} | headers | {library.name: library.read_bytes()}
        )
