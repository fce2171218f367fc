"""Discovery: the operators of a tree, their definitions, variants and tiling keys, as frozen dataclasses."""

from ascbuild.operators.model import (
    AttrDef,
    Kernel,
    Operator,
    Problem,
    Target,
    TensorDef,
    TensorType,
    TilingField,
    TilingKey,
    TilingStruct,
    Variant,
)
from ascbuild.operators.tree import Tree

__all__ = [
    "AttrDef",
    "Kernel",
    "Operator",
    "Problem",
    "Target",
    "TensorDef",
    "TensorType",
    "TilingField",
    "TilingKey",
    "TilingStruct",
    "Tree",
    "Variant",
]
