"""What `package` builds: the chosen operators and all that they depend on, and which go into which package."""

import os
from collections import defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ascbuild.builder.plan import Job
from ascbuild.builder.report import Failure
from ascbuild.errors import OperatorError, RequestError, UnsupportedError
from ascbuild.files import shown
from ascbuild.operators import Tree
from ascbuild.operators.model import Operator
from ascbuild.packaging.manifest import LeftOut
from ascbuild.packaging.npu_tree import check_packageable
from ascbuild.pipeline.workspace import NotOfferedError, Workspace
from ascbuild.socs import find_soc


def jobs_to_ship(
    workspace: Workspace, ops: Sequence[str], socs: Sequence[str], dtypes: Sequence[str]
) -> tuple[list[Job], list[Failure], list[LeftOut]]:
    """A dependency keeps every dtype: its user may call it with any."""
    chosen, failures = workspace.jobs(ops, socs, dtypes)
    jobs = {(job.target.operator, job.soc.name): job for job in chosen}
    missing, seen, waiting = [], set(), deque(chosen)
    while waiting:
        user = waiting.popleft()
        operator, soc = user.target.operator, user.soc.name
        for name in user.target.dependencies:
            needed = _find_dependency(workspace.tree, name, operator)
            if needed is None:
                reason = "no operator of that name under the root has an AI Core kernel"
                missing.append(LeftOut(operator.name, f"its dependency {name}", reason))
            elif needed != operator and (needed, soc) not in seen:
                seen.add((needed, soc))
                try:
                    job = workspace.job(needed, user.soc, ())
                except NotOfferedError as error:
                    missing.append(LeftOut(operator.name, f"its dependency {name} on {soc}", str(error)))
                except (OperatorError, UnsupportedError) as error:
                    failures.append(Failure(needed.name, soc, error))
                else:
                    if (needed, soc) not in jobs:
                        workspace.progress.note(f"adding {needed.name} for {soc}, which {operator.name} depends on")
                    jobs[needed, soc] = job
                    waiting.append(job)
    missing += _passed_over(workspace.tree.select(ops), socs, jobs)
    ordered = sorted(jobs.values(), key=lambda job: (job.target.operator.name, job.soc.name))
    _check_distinct(workspace.tree, ordered)
    return [replace(job, portable_root=workspace.tree.root) for job in ordered], failures, missing


def npu_groups(workspace: Workspace, jobs: list[Job]) -> list[list[Job]]:
    """The jobs of each npu package."""
    for job in jobs:
        check_packageable(job)
    if not (name := _tiled_per_soc(jobs)):
        return [jobs]
    workspace.progress.note(
        f"making one package for each SoC: {name} has different host code for each, and CANN loads one library"
    )
    return [[job for job in jobs if job.soc.name == soc] for soc in sorted({job.soc.name for job in jobs})]


def _passed_over(
    selected: Sequence[Operator], socs: Sequence[str], shipped: Collection[tuple[Operator, str]]
) -> Iterator[LeftOut]:
    covered = {*shipped, *((operator, "") for operator, _ in shipped)}
    for operator in selected:
        for soc in [find_soc(name).name for name in socs] or [""]:
            if (operator, soc) not in covered:
                part = f"its kernels{' for ' + soc if soc else ''}"
                yield LeftOut(operator.name, part, "it lacks the SoC or dtype asked for")


def _find_dependency(tree: Tree, name: str, user: Operator) -> Operator | None:
    """Of several that have the name, the one that lies nearest to its user."""
    try:
        found = tree.select([name])
    except RequestError:
        found = list(tree.operators)
    named = [operator for operator in found if name in (operator.name, operator.path.name)]
    return max(
        named, key=lambda one: (len(os.path.commonpath([one.path, user.path])), -len(one.path.parts)), default=None
    )


def _check_distinct(tree: Tree, jobs: Sequence[Job]) -> None:
    owners: dict[str, Operator] = {}
    for operator in (job.target.operator for job in jobs):
        for name in (operator.name, operator.type):
            if (other := owners.setdefault(name, operator)) != operator:
                raise RequestError(
                    f"{shown(other.path, tree.root)} and {shown(operator.path, tree.root)} are both {name}, "
                    "and a package can hold only one; choose operators by their paths"
                )


def _tiled_per_soc(jobs: Sequence[Job]) -> str | None:
    """An operator whose SoCs each register their own tiling. A package's one tiling library could keep only one."""
    sources: dict[str, set[frozenset[object]]] = defaultdict(set)
    for job in jobs:
        operator = job.target.operator
        registering = {*operator.tiling, *operator.shape_inference}
        sources[operator.name].add(frozenset(registering.intersection(job.target.host_sources)))
    return next((name for name, kinds in sources.items() if len(kinds) > 1), None)
