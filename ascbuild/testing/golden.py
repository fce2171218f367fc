"""The operator's reference implementation, in either of the vendor's conventions: `__golden__` or `__spec__`."""

import inspect
import pkgutil
import sys
import traceback
import types
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.backends.call import Array, Call
from ascbuild.errors import OperatorError, UnavailableError
from ascbuild.operators.model import Target
from ascbuild.socs import Soc


class GoldenImportError(UnavailableError):
    """The golden needs a package that is not installed."""


@dataclass(frozen=True)
class Golden:
    file: Path
    label: str
    function: Callable[..., Any]
    tolerances: Mapping[str, Any]

    def expected(self, target: Target, soc: Soc, call: Call, case_name: str) -> list[Array | None]:
        """One array per output of the definition, or None where the golden leaves it open."""
        inputs = [None if array is None else array.copy() for array in call.inputs]
        keywords = _context(soc, call, case_name) | call.attrs
        with _blaming(self.file, self.label), np.errstate(all="ignore"):
            results = list(_flatten(self.function(*inputs, **_accepted(self.function, len(inputs), keywords))))
        if len(results) < len(target.outputs) or (results and all(result is None for result in results)):
            count = sum(result is not None for result in results)
            raise OperatorError(f"{self.label}: the golden returned {count} results for {len(target.outputs)} outputs")
        return results[: len(target.outputs)]


def load_golden(file: Path, label: str, target: Target) -> Golden:
    module = _execute(file, label)
    names = {name.replace("_", "").lower() for name in (target.operator.name, target.operator.type)}
    names.add(target.entry_function.replace("_", "").lower())

    def registered(table: Any) -> Any:
        entries = table if isinstance(table, dict) else {}
        ours = [value for key, value in entries.items() if str(key).replace("_", "").lower() in names]
        layer = [value for key, value in entries.items() if not str(key).startswith(("aclnn", "torch"))]
        entry = next(iter(ours or (layer if len(layer) == 1 else ())), None)
        if isinstance(entry, str) and not hasattr(module, entry):
            raise OperatorError(f"{label} registers '{entry}' but does not define it")
        return getattr(module, entry) if isinstance(entry, str) else entry

    spec = registered(getattr(module, "__spec__", None)) or getattr(module, f"{target.operator.type}TestSpec", None)
    layers = getattr(module, "__golden__", None)
    function = registered(layers.get("kernel")) if isinstance(layers, dict) else None
    with _blaming(file, label):
        function = getattr(spec, "golden", None) or function
        if isinstance(function, str):
            function = getattr(module, function, None) or pkgutil.resolve_name(function)
        if inspect.isclass(function):
            function = function()
    if not callable(function):
        example = f'__golden__ = {{"kernel": {{"{target.operator.name}": "FUNCTION"}}}}'
        raise OperatorError(f"{label} registers no kernel golden for {target.operator.name}; add {example}")
    tolerances = getattr(spec, "tolerance", None)
    return Golden(file, label, function, tolerances if isinstance(tolerances, dict) else {})


def _execute(file: Path, label: str) -> types.ModuleType:
    """Run the file as a module that can import its neighbours, leaving no bytecode in the user's tree."""
    module = types.ModuleType(f"ascbuild_golden_{uuid.uuid4().hex}")
    module.__file__ = str(file)
    before, writes_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(file.parent))
    sys.dont_write_bytecode = True
    try:
        with _blaming(file, label):
            exec(compile(file.read_bytes(), str(file), "exec", dont_inherit=True), module.__dict__)
    finally:
        sys.dont_write_bytecode = writes_bytecode
        sys.path.remove(str(file.parent))
        # Another operator may have a neighbour of the same name.
        for name in sys.modules.keys() - before:
            if Path(vars(sys.modules[name]).get("__file__") or "").parent == file.parent:
                del sys.modules[name]
    return module


@contextmanager
def _blaming(file: Path, label: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise GoldenImportError(f"{label} needs the Python package '{error.name}'; install it") from None
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(file)]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        place = f"{label}:{line}" if line else label
        raise OperatorError(f"{place}: the golden raised {type(error).__name__}: {error}") from None


def _context(soc: Soc, call: Call, case_name: str) -> dict[str, Any]:
    variant = call.signature.variant
    context: dict[str, Any] = {
        "testcase_name": case_name,
        "short_soc_version": soc.name.capitalize().replace("0b", "0B").replace("0p", "0P"),
        "full_soc_version": soc.chip,
        "input_dtypes": call.signature.inputs,
        "output_dtypes": call.signature.outputs,
        "input_ori_shapes": tuple(None if array is None else array.shape for array in call.inputs),
        "output_ori_shapes": tuple(call.output_shapes.get(tensor.name) for tensor in variant.outputs),
    }
    for side, tensors in (("input", variant.inputs), ("output", variant.outputs)):
        context[f"{side}_formats"] = context[f"{side}_ori_formats"] = tuple(tensor.format for tensor in tensors)
    return context


def _accepted(function: Callable[..., Any], positional: int, keywords: dict[str, Any]) -> dict[str, Any]:
    if isinstance(function, np.ufunc):
        return {}
    parameters = list(inspect.signature(function).parameters.values())
    taken = {p.name for p in parameters[:positional] if p.kind is p.POSITIONAL_OR_KEYWORD}
    takes_all = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)
    named = {parameter.name for parameter in parameters}
    return {name: value for name, value in keywords.items() if name not in taken and (takes_all or name in named)}


def _flatten(result: Any) -> Iterator[Array | None]:
    if isinstance(result, list | tuple):
        for item in result:
            yield from _flatten(item)
    else:
        array = None if result is None else np.asarray(result)
        if array is not None and array.dtype.kind in "OUS":
            raise TypeError(f"it returned {type(result).__name__}, not an array of numbers")
        yield array
