"""The operator's reference implementation, in either of the vendor's conventions: `__golden__` or `__spec__`."""

import inspect
import pkgutil
import types
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ascbuild.backends.call import Array, Call
from ascbuild.dtypes import DTYPES
from ascbuild.errors import OperatorError, RequestError, unknown_name
from ascbuild.files import shown
from ascbuild.operators.model import Target
from ascbuild.socs import Soc
from ascbuild.testing.cases import Case
from ascbuild.testing.user_code import UserFile, call_offering

Function = Callable[..., Any]


@dataclass(frozen=True)
class Golden:
    target: Target
    soc: Soc
    file: UserFile
    function: Function
    tolerances: Mapping[str, Any] = field(default_factory=dict)
    plugin: tuple[UserFile, Function] | None = None
    """Repairs random inputs to be valid."""
    pre_compare: Function | None = None
    compare: Function | None = None

    def call(self, case: Case) -> Call:
        call = case.call(self.target)
        if not self.plugin:
            return call
        file, function = self.plugin
        inputs = self._inputs(call)
        ranges = tuple(spec.value_range for spec in case.inputs.values())
        with file.blamed("the input plugin"):
            result = call_offering(function, inputs, self._keywords(call, case) | {"input_ranges": ranges})
            # A plugin may also repair its arguments in place and return nothing.
            repaired = inputs if result is None else list(result) if isinstance(result, list | tuple) else [result]
            named = {}
            for tensor, dtype, value in zip(self.target.inputs, call.signature.inputs, repaired, strict=False):
                members = [np.asarray(m).astype(DTYPES[dtype].numpy()) for m in _flatten(value) if m is not None]
                named[tensor.name] = members if tensor.presence == "dynamic" else next(iter(members), None)
        return case.call_with(self.target, named)

    def expected(self, call: Call, case: Case, count: int) -> list[Array | None]:
        """One array for each of the `count` output tensors, or None where the golden leaves it open."""
        try:
            results = self._results(call, case)
        except OperatorError as error:
            # The vendor's test kit passes no defaults, and some goldens cannot take the definition's.
            stated = {name: value for name, value in call.attrs.items() if name in case.attrs}
            if len(stated) == len(call.attrs):
                raise
            try:
                results = self._results(replace(call, attrs=stated), case)
            except OperatorError:
                raise error from None
        if len(results) < count or all(result is None for result in results[:count]):
            given = sum(result is not None for result in results)
            raise OperatorError(f"{self.file.label}: the golden returned {given} results for {count} outputs")
        return results[:count]

    def adjusted(self, call: Call, case: Case, tensors: list[Any]) -> list[Any]:
        """The outputs, then the goldens, after the spec's `pre_compare`."""
        if not self.pre_compare:
            return tensors
        copies = [None if tensor is None else tensor.copy() for tensor in tensors]
        with self.file.blamed("pre_compare"):
            result = call_offering(self.pre_compare, copies, self._keywords(call, case))
            changed = copies if result is None else list(_flatten(result))
            if len(changed) != len(tensors):
                raise ValueError(f"it must return the {len(tensors)} arrays that it was given")
        return changed

    def objections(self, call: Call, case: Case, tensors: list[Any]) -> list[str]:
        """What the spec's own `compare` finds wrong with the outputs, which are followed by the goldens."""
        assert self.compare
        with self.file.blamed("compare"):
            result = call_offering(self.compare, tensors, self._keywords(call, case))
            verdicts = list(result) if isinstance(result, list | tuple) else [result]
            if not verdicts:
                raise ValueError("it returned no verdict")
            failed = [verdict for verdict in verdicts if not verdict["pass"]]
        return [f"{self.file.label}: compare says no: {verdict.get('error_info') or verdict}" for verdict in failed]

    def _results(self, call: Call, case: Case) -> list[Array | None]:
        with self.file.blamed("the golden"):
            return list(_flatten(call_offering(self.function, self._inputs(call), self._keywords(call, case))))

    def _inputs(self, call: Call) -> list[Any]:
        """Copies, since user code may write to them."""
        copies = ([member.copy() for member in members] for members in call.members(self.target))
        pairs = zip(self.target.inputs, copies, strict=True)
        return [members if tensor.presence == "dynamic" else next(iter(members), None) for tensor, members in pairs]

    def _keywords(self, call: Call, case: Case) -> dict[str, Any]:
        variant = call.signature.variant
        keywords: dict[str, Any] = {
            "testcase_name": case.name,
            "short_soc_version": "Ascend" + self.soc.name.removeprefix("ascend").upper(),
            "full_soc_version": self.soc.chip,
            "input_dtypes": call.signature.inputs,
            "output_dtypes": call.signature.outputs,
            "input_ori_shapes": tuple(None if array is None else array.shape for array in call.inputs),
            "output_ori_shapes": tuple(call.output_shapes.get(tensor.name) for tensor in variant.outputs),
        }
        for side, tensors in (("input", variant.inputs), ("output", variant.outputs)):
            formats = tuple(map(call.format_of, tensors))
            stated = case.context.get(f"{side}_ori_formats", formats)
            keywords |= {
                f"{side}_formats": formats,
                f"{side}_ori_formats": stated * len(tensors) if len(stated) == 1 else stated,
            }
        return keywords | {k: v for k, v in case.context.items() if not k.endswith("_ori_formats")} | call.attrs


def load_golden(path: Path, root: Path, target: Target, soc: Soc, function_name: str | None = None) -> Golden:
    """The golden that the file registers for this operator, or else its function of the given name."""
    file = UserFile(path, shown(path, root))
    module = file.execute()
    if function_name:
        if not callable(function := getattr(module, function_name, None)):
            defined = (name for name, value in vars(module).items() if inspect.isfunction(value))
            raise RequestError(f"{file.label}: {unknown_name('function', function_name, defined)}")
        return Golden(target, soc, file, function)
    spec = _registered(module, file, target, getattr(module, "__spec__", None))
    spec = spec or getattr(module, f"{target.operator.type}TestSpec", None)
    function = getattr(spec, "golden", None) or _kernel_entry(module, file, target, "__golden__")
    with file.blamed("finding the golden"):
        if isinstance(function, str):
            function = getattr(module, function, None) or pkgutil.resolve_name(function)
        if inspect.isclass(function):
            function = function()
    if not callable(function):
        example = f'__golden__ = {{"kernel": {{"{target.operator.name}": "FUNCTION"}}}}'
        raise OperatorError(f"{file.label} registers no kernel golden for {target.operator.name}; add {example}")
    repair = getattr(spec, "customize_inputs", None) or _kernel_entry(module, file, target, "__input__")
    plugin_file = file
    if not repair and (neighbour := path.with_name("input.py")).is_file():
        plugin_file = UserFile(neighbour, shown(neighbour, root))
        repair = _kernel_entry(plugin_file.execute(), plugin_file, target, "__input__")
    tolerances = getattr(spec, "tolerance", None)
    return Golden(
        target,
        soc,
        file,
        function,
        tolerances if isinstance(tolerances, dict) else {},
        (plugin_file, repair) if repair else None,
        getattr(spec, "pre_compare", None),
        getattr(spec, "compare", None),
    )


def starter_golden(target: Target) -> tuple[Path, str]:
    """Where a golden goes, and a text for it that lacks only the arithmetic."""
    file_name = "golden.py" if _has_own_folder(target) else f"{target.operator.name}_golden.py"
    name = target.operator.name if target.operator.name.isidentifier() else "operator"
    inputs = [tensor.name + "=None" * (tensor.presence == "optional") for tensor in target.inputs]
    attrs = [attr.name + ("" if attr.required else f"={attr.default!r}") for attr in target.attrs]
    # Python allows no required parameter after an optional one.
    last_required = max((i for i, text in enumerate(inputs) if "=" not in text), default=0)
    inputs[:last_required] = [text.partition("=")[0] for text in inputs[:last_required]]
    parameters = ", ".join([*inputs, *(["*", *attrs] if attrs else []), "**kwargs"])
    outputs = ", ".join(tensor.name for tensor in target.outputs)
    return target.operator.path / "tests/assets" / file_name, (
        f'import numpy as np\n\n__golden__ = {{"kernel": {{{target.operator.name!r}: "{name}_golden"}}}}\n\n\n'
        f"def {name}_golden({parameters}):\n"
        f'    raise NotImplementedError("compute {outputs} with NumPy, in float64 where you can")\n'
    )


def _has_own_folder(target: Target) -> bool:
    return target.operator.path.name == target.operator.name


def _kernel_entry(module: types.ModuleType, file: UserFile, target: Target, table: str) -> Any:
    layers = getattr(module, table, None)
    return _registered(module, file, target, layers.get("kernel")) if isinstance(layers, dict) else None


def _registered(module: types.ModuleType, file: UserFile, target: Target, table: Any) -> Any:
    """The table's entry for this operator. In an operator's own folder, the only kernel entry may have any key."""
    operator = target.operator
    names = {name.replace("_", "").lower() for name in (operator.name, operator.type, target.entry_function)}
    entries = table if isinstance(table, dict) else {}
    ours = [value for key, value in entries.items() if str(key).replace("_", "").lower() in names]
    layer = [value for key, value in entries.items() if not str(key).startswith(("aclnn", "torch"))]
    entry = next(iter(ours or (layer if len(layer) == 1 and _has_own_folder(target) else ())), None)
    if isinstance(entry, str) and not hasattr(module, entry):
        raise OperatorError(f"{file.label} registers '{entry}' but does not define it")
    return getattr(module, entry) if isinstance(entry, str) else entry


def _flatten(result: Any) -> Iterator[Array | None]:
    if isinstance(result, list | tuple):
        for item in result:
            yield from _flatten(item)
    else:
        array = None if result is None else np.asarray(result)
        if array is not None and array.dtype.kind in "OUS":
            raise TypeError(f"it returned {type(result).__name__}, not an array of numbers")
        yield array
