"""What `package` builds: the chosen operators, and all that they depend on."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ascbuild.builder.plan import Job
from ascbuild.builder.report import Failure
from ascbuild.errors import OperatorError, UnsupportedError
from ascbuild.operators.model import Operator
from ascbuild.packaging import selection
from ascbuild.packaging.manifest import LeftOut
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
            needed = selection.find_dependency(workspace.tree, name, operator)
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
    selection.check_distinct(workspace.tree, ordered)
    return [replace(job, portable_root=workspace.tree.root) for job in ordered], failures, missing


def _passed_over(
    selected: Sequence[Operator], socs: Sequence[str], shipped: Collection[tuple[Operator, str]]
) -> Iterator[LeftOut]:
    covered = {*shipped, *((operator, "") for operator, _ in shipped)}
    for operator in selected:
        for soc in [find_soc(name).name for name in socs] or [""]:
            if (operator, soc) not in covered:
                part = f"its kernels{' for ' + soc if soc else ''}"
                yield LeftOut(operator.name, part, "it lacks the SoC or dtype asked for")
