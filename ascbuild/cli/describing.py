"""`list` and `show`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ascbuild.cli import options
from ascbuild.cli.terminal import counted, paint, project_of, say, say_json, say_table
from ascbuild.errors import RequestError
from ascbuild.files import shown

if TYPE_CHECKING:
    from ascbuild.commands.show import Description
    from ascbuild.operators.model import Operator
    from ascbuild.operators.programs import Program

_SHOWN_KEYS = 16
_PART_NAMES = {
    "kernels": "kernel",
    "dags": "dag",
    "tiling_keys": "key",
    "structs": "struct",
    "definition": "def",
    "tiling": "tiling",
    "shape_inference": "shape",
    "golden": "golden",
    "cases": "cases",
}


def list_operators(*, common: options.Local) -> None:
    """List the operators and programs in a tree, and their SoCs.

    Example: ascbuild list --root ops-math
    """
    project = project_of(common)
    listing = project.list()
    operators = [_operator_json(operator, project.root) for operator in listing.operators]
    problems = [{"path": shown(p.path, project.root), "message": p.message} for p in listing.problems]
    programs = [_program_json(program, project.root) for program in listing.programs]
    if common.as_json:
        say_json({"operators": operators, "programs": programs, "problems": problems})
        return
    if common.verbose:
        for operator in operators:
            say(f"{operator['name']} ({operator['type']}) for {', '.join(operator['socs'])}")
            say_table(_part_rows(operator), indent="  ")
    elif operators:
        rows = [["NAME", "TYPE", "SOCS", "PARTS", "PATH"]]
        for operator in operators:
            parts = " ".join(name for key, name in _PART_NAMES.items() if operator[key])
            rows.append([operator["name"], operator["type"], ",".join(operator["socs"]), parts, operator["path"]])
        say_table(rows)
    if programs:
        rows = [["PROGRAM", "SOCS", "PATH", *["SOURCES"] * common.verbose]]
        for one in programs:
            sources = [" ".join(one["sources"])] * common.verbose
            rows.append([one["name"], ",".join(one["socs"]) or "any", one["path"], *sources])
        say_table(rows)
    for problem in problems:
        place = f"{paint('problem:', 'yellow')} {problem['path']}: " if operators or programs else ""
        say(place + problem["message"])
    if operators or programs:
        counts = {"operator": operators, "program": programs, "problem": problems}
        say(", ".join(counted(len(found), noun) for noun, found in counts.items() if found))


def show(
    *,
    op: options.Op,
    soc: options.Soc = None,
    as_mermaid: Annotated[
        bool, Option("--mermaid", help="Print only the DAGs, as Mermaid blocks in Markdown.")
    ] = False,
    common: options.Local,
) -> None:
    """Show an operator's signature, variants, tiling and DAG.

    Example: ascbuild show sinh --soc ascend910b
    """
    project = project_of(common)
    description = project.show(op, soc=soc)
    document = _description_json(description, project.root)
    if common.as_json:
        say_json(document)
        return
    target = description.target
    if as_mermaid:
        if not description.dags:
            raise RequestError(f"{target.operator.name} has no DAG on {target.soc}, so there is nothing to draw")
        say("\n\n".join(f"{', '.join(d['variants'])}:\n\n```mermaid\n{d['mermaid']}\n```" for d in document["dags"]))
        return
    say(f"{target.operator.name} ({target.operator.type}) on {target.soc}; it supports {', '.join(document['socs'])}")
    say(f"entry: {target.entry_function} in {document['entry']['file']}")
    for title, tensors, read in (("inputs", target.inputs, target.read_by_host), ("outputs", target.outputs, ())):
        rows = [
            [t.name, t.presence + ", value read by tiling" * (t.name in read), ", ".join(dict.fromkeys(t.dtypes))]
            for t in tensors
        ]
        _section(title, rows)
    _section("attributes", ([a.name, a.type, "required" if a.required else f"= {a.implied!r}"] for a in target.attrs))
    _section("variants", ([variant["name"], _variant_text(variant)] for variant in document["variants"]))
    keys = description.keys if common.verbose else description.keys[:_SHOWN_KEYS]
    rows = [[str(key.key), " ".join(f"{n}={v}" for n, v in key.args), key.kernel_type or ""] for key in keys]
    _section("tiling keys", rows)
    if hidden := len(description.keys) - len(keys):
        say(f"  ... and {hidden} more; -v shows them all")
    structs = {struct.name: struct.fields for struct in description.host_structs}
    rows = [
        [name, " ".join(f"{f.type} {f.name}{f'[{f.length}]' if f.length else ''};" for f in structs.get(name, ()))]
        for name in document["tiling_structs"]
    ]
    _section("tiling struct", rows)
    first = description.dags[0][1][0] if description.dags else ""
    drawn = [dag for dag in document["dags"] if common.verbose or first in dag["variants"]]
    for dag in drawn:
        say(f"\nDAG of {', '.join(dag['variants'])}")
        say(indent(dag["drawing"], "  "))
    if hidden := len(document["dags"]) - len(drawn):
        say(f"  ... and {hidden} more, of other variants; -v shows them all")
    _section("files", _part_rows(document["files"]))
    for warning in description.warnings:
        say(f"{paint('warning:', 'yellow')} {warning}")


def _section(title: str, rows: Iterable[list[str]]) -> None:
    if table := list(rows):
        say(f"\n{title}")
        say_table(table, indent="  ")


def _variant_text(variant: dict[str, Any]) -> str:
    def side(tensors: list[dict[str, Any]]) -> str:
        return ", ".join(
            f"{t['name']}: {'the width of ' * t['any_of_width']}{t['dtype']}"
            + ("" if t["format"] == "ND" else f" {t['format']}")
            for t in tensors
        )

    return f"{side(variant['inputs'])} -> {side(variant['outputs'])}"


def _part_rows(operator: dict[str, Any]) -> list[list[str]]:
    return [
        [name, file]
        for key, name in _PART_NAMES.items()
        for file in ([operator[key]] if isinstance(operator[key], str) else operator[key] or ())
    ]


def _operator_json(operator: Operator, root: Path) -> dict[str, Any]:
    document = {"name": operator.name, "type": operator.type, "path": shown(operator.path, root), "socs": operator.socs}
    parts = {key: getattr(operator, key) for key in _PART_NAMES}
    return document | {
        key: [shown(file, root) for file in part] if isinstance(part, tuple) else part and shown(part, root)
        for key, part in parts.items()
    }


def _program_json(program: Program, root: Path) -> dict[str, Any]:
    sources = [shown(file, root) for file in program.sources]
    return {"name": program.name, "path": shown(program.path, root), "socs": program.socs, "sources": sources}


def _description_json(description: Description, root: Path) -> dict[str, Any]:
    from ascbuild.operators.drawing import draw, mermaid

    target = description.target
    files = _operator_json(target.operator, root)
    return {
        **{key: files.pop(key) for key in ("name", "type", "path", "socs")},
        "soc": target.soc,
        "entry": {"file": shown(target.entry_file, root), "function": target.entry_function},
        **{
            side: [asdict(tensor) | {"value_dependent": tensor.value_dependent} for tensor in getattr(target, side)]
            for side in ("inputs", "outputs")
        },
        "read_by_host": target.read_by_host,
        **{key: list(map(asdict, getattr(target, key))) for key in ("attrs", "variants")},
        "tiling_keys": [
            {"key": key.key, "args": dict(key.args), "kernel_type": key.kernel_type, "tiling_struct": key.tiling_struct}
            for key in description.keys
        ],
        "tiling_structs": list(dict.fromkeys(key.tiling_struct for key in description.keys if key.tiling_struct)),
        "dags": [
            {
                "variants": variants,
                "nodes": [{"name": n.name, "functor": n.functor, "operands": n.operands} for n in dag.nodes],
                "drawing": draw(dag),
                "mermaid": mermaid(dag),
            }
            for dag, variants in description.dags
        ],
        "files": files,
        "warnings": description.warnings,
    }
