"""Which jobs go into which package."""

import os
from collections import defaultdict
from collections.abc import Sequence

from ascbuild.builder.plan import Job
from ascbuild.errors import RequestError
from ascbuild.files import shown
from ascbuild.hosts.runner.packages import VENDOR
from ascbuild.operators import Tree
from ascbuild.operators.model import Operator
from ascbuild.packaging.manifest import Kind


def check_vendor(vendor: str) -> None:
    if not VENDOR.fullmatch(vendor):
        raise RequestError(
            f"{vendor!r} cannot name a vendor; start with a letter, and use at most 64 letters, digits, '_' and '-'"
        )


def find_dependency(tree: Tree, name: str, user: Operator) -> Operator | None:
    """Of several that have the name, the one that lies nearest to its user."""
    try:
        found = tree.select([name])
    except RequestError:
        found = list(tree.operators)
    named = [operator for operator in found if name in (operator.name, operator.path.name)]
    return max(
        named, key=lambda one: (len(os.path.commonpath([one.path, user.path])), -len(one.path.parts)), default=None
    )


def check_distinct(tree: Tree, jobs: Sequence[Job]) -> None:
    owners: dict[str, Operator] = {}
    for operator in (job.target.operator for job in jobs):
        for name in (operator.name, operator.type):
            if (other := owners.setdefault(name, operator)) != operator:
                raise RequestError(
                    f"{shown(other.path, tree.root)} and {shown(operator.path, tree.root)} are both {name}, "
                    "and a package can hold only one; choose operators by their paths"
                )


def tiled_per_soc(jobs: Sequence[Job]) -> str | None:
    """An operator whose SoCs each register their own tiling. A package's one tiling library could keep only one."""
    sources: dict[str, set[frozenset[object]]] = defaultdict(set)
    for job in jobs:
        operator = job.target.operator
        registering = {*operator.tiling, *operator.shape_inference}
        sources[operator.name].add(frozenset(registering.intersection(job.target.host_sources)))
    return next((name for name, kinds in sources.items() if len(kinds) > 1), None)


def package_name(vendor: str, kind: Kind, jobs: Sequence[Job], cpu: str) -> str:
    return f"{vendor}-{kind}-{'+'.join(sorted({job.soc.name for job in jobs}))}-linux-{cpu}"
