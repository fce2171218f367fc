"""The keys under which a generated aclnn function finds each binary. Its launcher compares them exactly."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ascbuild.builder.cann.parameters import key_tail, keyed_tensors
from ascbuild.operators.model import Target, Variant

# The operator type, the determinism and the precision; then the tensors.
_KEY = re.compile(r"(\w+/d=\d,p=\d)((?:/\d+,\d+)*)")


def keys_of(target: Target, variant: Variant, given: Sequence[str]) -> list[str]:
    """The toolkit's keys, and one for each other dtype of the definition that the variant serves.

    The toolkit names a `DtypeByte` binary by the integer type of its width alone. A binary for the very dtype wins.
    """
    if not _is_by_width(variant):
        return list(dict.fromkeys(given))
    servers = {key_tail(keyed_tensors(target, one)): one for one in target.variants if not _is_by_width(one)}
    for one in target.variants:
        tensors = keyed_tensors(target, one)
        for column in _served(target, one):
            typed = (
                replace(tensor, dtype=dtype, any_of_width=False) for tensor, dtype in zip(tensors, column, strict=True)
            )
            servers.setdefault(key_tail(typed), one)
    parsed = [found.groups() for found in map(_KEY.fullmatch, given) if found]
    lost = {head + tail for head, tail in parsed if servers.get(tail, variant) != variant}
    served = (head + tail for tail, server in servers.items() if server == variant for head, _ in parsed)
    return list(dict.fromkeys([*(key for key in given if key not in lost), *served]))


def unserved_dtypes(target: Target) -> list[tuple[str, ...]]:
    """The combinations of the definition that have no binary, which only a `*_binary.json` can cause."""
    served = {column for variant in target.variants for column in _served(target, variant)}
    return [column for column in _columns(target) if column not in served]


def _columns(target: Target) -> list[tuple[str, ...]]:
    lists = (tensor.dtypes for tensor in (*target.inputs, *target.outputs) if tensor.presence != "optional")
    return list(dict.fromkeys(zip(*lists, strict=False)))


def _served(target: Target, variant: Variant) -> Iterator[tuple[str, ...]]:
    tensors = keyed_tensors(target, variant)
    for column in _columns(target):
        if all(tensor.accepts(dtype) for tensor, dtype in zip(tensors, column, strict=True)):
            yield column


def _is_by_width(variant: Variant) -> bool:
    return any(tensor.any_of_width for tensor in (*variant.inputs, *variant.outputs))
