"""`show`: what an operator's source says, with nothing executed."""

from dataclasses import dataclass, replace

from ascbuild.operators.model import Target, TilingKey, TilingStruct
from ascbuild.pipeline.session import Session
from ascbuild.source import Dag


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


def describe(session: Session, op: str, soc: str | None) -> Description:
    with session.open([soc]) as workspace:
        job = replace(workspace, cmake=None).one_job(op, soc)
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
