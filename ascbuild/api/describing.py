"""`list` and `show`: what the source says, with nothing executed."""

from dataclasses import dataclass

from ascbuild.api.workspace import Workspace
from ascbuild.errors import RequestError
from ascbuild.files import with_shown_paths
from ascbuild.operators.model import Operator, Problem, Target, TilingKey, TilingStruct
from ascbuild.source import Dag


@dataclass(frozen=True)
class Listing:
    """What `Project.list` found."""

    operators: tuple[Operator, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Description:
    """What `Project.show` read. `target` has the signature and the variants."""

    target: Target
    keys: tuple[TilingKey, ...]
    """Those of every variant."""
    host_structs: tuple[TilingStruct, ...]
    warnings: tuple[str, ...]
    dags: tuple[tuple[Dag, tuple[str, ...]], ...] = ()
    """Each DAG, with the names of the variants that use it."""


def list_operators(workspace: Workspace) -> Listing:
    tree = workspace.tree
    operators, found = tree.listing()
    problems = [Problem(problem.path, with_shown_paths(problem.message, tree.root)) for problem in found]
    problems += [Problem(workspace.settings.file, message) for message in workspace.unused_settings(operators)]
    try:
        return Listing(operators or tuple(tree.select([])), tuple(problems))
    except RequestError as nothing_found:
        return Listing((), (*problems, Problem(tree.root, str(nothing_found))))


def describe(workspace: Workspace, op: str, soc: str | None) -> Description:
    job = workspace.one_job(op, soc)
    kernels = [workspace.tree.kernel(job.target, variant, job.soc) for variant in job.variants]
    users: dict[Dag, list[str]] = {}
    for variant in job.variants if job.target.operator.dags else ():
        for dag in workspace.tree.dags(job.target, variant, job.soc):
            users.setdefault(dag, []).append(variant.name)
    return Description(
        job.target,
        tuple({key.key: key for kernel in kernels for key in kernel.keys}.values()),
        tuple(dict.fromkeys(struct for kernel in kernels for struct in kernel.host_structs)),
        tuple(dict.fromkeys(warning for kernel in kernels for warning in kernel.warnings)),
        tuple((dag, tuple(variants)) for dag, variants in users.items()),
    )
