"""Discovery: the operators of a tree, their definitions, variants and tiling keys, as frozen dataclasses."""

from ascbuild.operators.tree import Tree

__all__ = ["Tree"]
