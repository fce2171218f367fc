"""Evaluates each operator that a unit registers with `OP_ADD`."""

from ascbuild.source.bindings import Kind
from ascbuild.source.evaluator import Evaluator
from ascbuild.source.facts import Recordings
from ascbuild.source.initialization import UntypedBracesError
from ascbuild.source.unit import Unit
from ascbuild.source.values import RefusedError

_PREFIX = "ascbuild_operator_"


def record_definitions(unit: Unit) -> Recordings:
    recordings = Recordings({}, {}, str(unit.errors[0]) if unit.errors else None)
    for variable in unit.declarations:
        if variable.kind != Kind.VARIABLE or not variable.name.startswith(_PREFIX):
            continue
        op_type = variable.name.removeprefix(_PREFIX)
        try:
            recordings.read[op_type] = Evaluator(unit).value_of(variable).recording()
        except RecursionError:
            recordings.refused[op_type] = f"{variable.where}: its calls nest too deeply"
        except RefusedError as error:
            if isinstance(error, UntypedBracesError) and (respelled := _name_the_class(unit, error)):
                return record_definitions(respelled)
            missing = f" (includes not found: {', '.join(unit.missing_includes)})" if unit.missing_includes else ""
            recordings.refused[op_type] = f"{error.where or variable.where}: {error}{missing}"
    return recordings


def _name_the_class(unit: Unit, error: UntypedBracesError) -> Unit | None:
    """The unit with `Class{...}` for each `{...}`, unless a macro wrote the braces."""
    files, name = unit.files(), error.type_name.replace("(anonymous namespace)::", "").encode()
    starts = [(node.file, node.cursor.extent.start.offset) for node in error.lists]
    for file, offset in sorted(starts, reverse=True):
        before, after = files[file][:offset], files[file][offset:]
        if not after.startswith(b"{") or before.endswith(name):
            return None
        files[file] = before + name + after
    return unit.with_files(files)
