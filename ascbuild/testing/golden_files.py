"""In a child process: calls of a golden and of its hooks."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ascbuild.backends.call import same_bytes
from ascbuild.dtypes import converted
from ascbuild.testing.answers import Answer
from ascbuild.testing.golden_calls import Arguments, members_of
from ascbuild.testing.golden_finding import OUTPUT_HOOK, GoldenFile, load
from ascbuild.testing.golden_tolerances import tolerances_of
from ascbuild.testing.task_rules import Task
from ascbuild.testing.torch_tensors import to_array, watching_divisors

_Array = NDArray[Any]


@dataclass(frozen=True)
class Hooks:
    """What a file has besides the golden."""

    tolerances: Mapping[str, Any] = field(default_factory=dict)
    repairs_inputs: bool = False
    adjusts: bool = False
    compares: bool = False
    task: Task | None = None


def hooks(source: GoldenFile) -> Hooks:
    loaded = load(source)
    tolerances = tolerances_of(getattr(loaded.spec, "tolerance", None), source.file.label)
    adjusts, compares = (bool(getattr(loaded.spec, name, None)) for name in ("pre_compare", "compare"))
    tolerances |= loaded.task.tolerances if loaded.task else {}
    return Hooks(tolerances, bool(loaded.plugin), adjusts or bool(loaded.finish), compares, loaded.task)


def answer(source: GoldenFile, arguments: Arguments) -> Answer:
    loaded = load(source)
    with source.file.blamed("the golden"):
        return Answer(list(_flatten(loaded.call(loaded.function, source, arguments).result)), {})


def watched(source: GoldenFile, arguments: Arguments) -> Answer:
    """With the arguments that the golden changed."""
    loaded = load(source)
    with source.file.blamed("the golden"):
        called = loaded.call(loaded.function, source, replace(arguments, must_last=True))
        before = members_of(arguments.tensors)
        after = [converted(to_array(member), old.dtype) for member, old in zip(called.members, before, strict=True)]
        changed = {n: member for n, member in enumerate(after) if not same_bytes(member, before[n])}
        return Answer(list(_flatten(called.result)), changed)


def divides_by_zero(source: GoldenFile, arguments: Arguments) -> bool:
    loaded, met = load(source), list[bool]()

    def report(*_: object) -> None:
        met.append(True)

    with source.file.blamed("the golden"), np.errstate(divide="call", call=report), watching_divisors(report):
        try:
            loaded.call(loaded.function, source, arguments)
        except Exception as error:
            met.append(isinstance(error, ZeroDivisionError))
    return any(met)


def repaired(source: GoldenFile, arguments: Arguments) -> list[list[_Array]]:
    """The members of each input."""
    loaded = load(source)
    assert loaded.plugin
    with loaded.plugin[0].blamed("the input plugin"):
        result, inputs, _ = loaded.call(loaded.plugin[1], source, arguments)
        # A plugin may also repair its arguments in place and return nothing.
        values = inputs if result is None else list(result) if isinstance(result, list | tuple) else [result]
        lengths = [len(value) if isinstance(value, list) else 1 for value in arguments.tensors]
        if len(values) == sum(lengths) > len(lengths):
            # The members of a tensor list may come back one by one, among the other inputs.
            members = iter(values)
            values = [list(islice(members, length)) for length in lengths]
        return [[member for member in _flatten(value) if member is not None] for value in values]


def adjusted(source: GoldenFile, arguments: Arguments) -> list[Any]:
    loaded = load(source)
    given, count, changed = arguments.tensors, len(arguments.tensors) // 2, list[Any]()
    with source.file.blamed(OUTPUT_HOOK if loaded.finish else "pre_compare"):
        for part in (given[:count], given[count:]) if loaded.finish else (given,):
            names = arguments.names if len(arguments.names) == len(part) else ()
            function = loaded.finish or loaded.spec.pre_compare
            result, tensors, _ = loaded.call(function, source, replace(arguments, tensors=part, names=names))
            if len(results := list(_flatten(tensors if result is None else result))) != len(part):
                raise ValueError(f"it must return the {len(part)} arrays that it was given")
            changed += results
    return changed


def objections(source: GoldenFile, arguments: Arguments) -> list[str]:
    loaded = load(source)
    with source.file.blamed("compare"):
        result = loaded.call(loaded.spec.compare, source, arguments).result
        verdicts = list(result) if isinstance(result, list | tuple) else [result]
        if not verdicts:
            raise ValueError("it returned no verdict")
        failed = [verdict for verdict in verdicts if not verdict["pass"]]
    return [f"{source.file.label}: compare says no: {verdict.get('error_info') or verdict}" for verdict in failed]


def _flatten(result: Any) -> Iterator[_Array | None]:
    if isinstance(result, list | tuple):
        for item in result:
            yield from _flatten(item)
    else:
        array = None if result is None else to_array(result)
        if array is not None and array.dtype.kind in "OUS":
            raise TypeError(f"it returned {type(result).__name__}, not an array of numbers")
        yield array
