"""`list`: the operators and programs in a tree, with nothing executed."""

from dataclasses import dataclass

from ascbuild.errors import RequestError
from ascbuild.files import with_shown_paths
from ascbuild.operators.model import Operator, Problem
from ascbuild.operators.programs import Program
from ascbuild.pipeline.session import Session


@dataclass(frozen=True)
class Listing:
    """What `Project.list` found."""

    operators: tuple[Operator, ...]
    problems: tuple[Problem, ...]
    programs: tuple[Program, ...] = ()


def list_operators(session: Session) -> Listing:
    with session.open() as workspace:
        tree = workspace.tree
        operators, found, programs = tree.listing()
        problems = [Problem(problem.path, with_shown_paths(problem.message, tree.root)) for problem in found]
        problems += [Problem(workspace.settings.file, message) for message in workspace.unused_settings(operators)]
        try:
            return Listing(operators if operators or programs else tuple(tree.select([])), tuple(problems), programs)
        except RequestError as nothing_found:
            return Listing((), (*problems, Problem(tree.root, str(nothing_found))))
