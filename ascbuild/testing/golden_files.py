"""Finding the golden that a file registers, in either of the vendor's conventions: `__golden__` or `__spec__`."""

import inspect
import pkgutil
import types
from pathlib import Path
from typing import Any

from ascbuild.backends.base import DEFAULT_TIMEOUT
from ascbuild.errors import OperatorError, RequestError, unknown_name
from ascbuild.files import shown
from ascbuild.operators.model import Target
from ascbuild.socs import Soc
from ascbuild.testing.golden import Golden
from ascbuild.testing.user_code import UserFile


def load_golden(
    path: Path, root: Path, target: Target, soc: Soc, function_name: str | None = None, seconds: float = DEFAULT_TIMEOUT
) -> Golden:
    """The golden that the file registers for this operator, or else its function of the given name."""
    file = UserFile(path, shown(path, root), seconds)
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
        plugin_file = UserFile(neighbour, shown(neighbour, root), seconds)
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
    attrs = [attr.name + ("" if attr.required else f"={attr.implied!r}") for attr in target.attrs]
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
