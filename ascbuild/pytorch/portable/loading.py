"""What importing a wheel does."""

import json
from pathlib import Path
from typing import Any

import torch

from .aclnn import AclnnEngine, Api
from .calls import Remembered
from .devices import Npu, Simulator
from .interface import CATALOGUE, Interface
from .registration import register, tag_compile_caches
from .shape_program import ShapeProgram

_REMEDY = "make the wheel with --backward NAME=OTHER, which names the operator that is"


def load(folder: Path) -> dict[str, Any]:
    """Registers the operators of the Python package in that folder, and gives them by name."""
    catalogue = json.loads((folder / CATALOGUE).read_bytes())
    namespace, package = catalogue["namespace"], folder / catalogue["package"]
    library = package / catalogue["library"]
    api = Api(Npu(library, package) if catalogue["kind"] == "npu" else Simulator(library), catalogue["ids"])
    tag_compile_caches((package / "manifest.json").read_text(encoding="utf-8"))
    operators: dict[str, Any] = {}
    for entry in catalogue["operators"]:
        interface = Interface.from_json(entry["interface"])
        shapes = ShapeProgram(
            package / entry["program"], interface, entry["type"], entry["attr_types"], entry["platform"], api.ids
        )
        engine = AclnnEngine(api, entry["function"], entry["planner"], entry["parameters"], Remembered(shapes))
        backward = interface.gradient and _later(operators, interface.gradient.operator)
        register(f"{namespace}::{interface.name}", interface, engine, backward, _REMEDY)
        operators[interface.name] = getattr(getattr(torch.ops, namespace), interface.name)
    return operators


def _later(operators: dict[str, Any], name: str) -> Any:
    """An operator may come before its backward, or be that itself."""
    return lambda **given: operators[name](**given)
