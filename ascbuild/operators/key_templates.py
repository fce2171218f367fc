"""Tiling keys from `ASCENDC_TPL_ARGS_DECL` and `ASCENDC_TPL_SEL`, numbered as the vendor's driver numbers them."""

import re
from dataclasses import dataclass, replace
from itertools import product

from ascbuild.errors import OperatorError
from ascbuild.operators.enumerators import DTYPE_IDS, DTYPE_NAMES, FORMAT_IDS, FORMAT_NAMES
from ascbuild.operators.model import TilingKey, Variant
from ascbuild.source import Message

KERNEL_TYPES = {
    0: "AIV_ONLY", 1: "AIC_ONLY", 4: "MIX_AIV_1_0", 5: "MIX_AIC_1_0", 6: "MIX_AIC_1_1", 7: "MIX_AIC_1_2",
    8: "AICORE", 9: "VECTORCORE", 10: "MIX_AICORE", 11: "MIX_VECTOR_CORE",
}  # fmt: skip
DECIMAL = re.compile(r"[( ]*(0|[1-9]\d*)[uUlL]*[) ]*")
_ITEM = re.compile(r'@ ?(\w+) "([^"]*)"([^;@]*);')
_BINDING = re.compile(r"(inputs|outputs) ?:[( ]*(\d+)[) ]*")
_RANGE, _LIST, _MIX = 0, 1, 2
_KEY_BITS = 64
_MAX_VALUES = 1 << 20


class UnexpandedMacroError(OperatorError):
    """The declaration holds a macro that nothing defines."""


@dataclass(frozen=True)
class _Item:
    kind: str
    name: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class _Parameter:
    kind: str
    name: str
    bits: int
    values: list[int]
    tensor: tuple[str, int] | None

    def field(self, value: int) -> int:
        return self.values.index(value) if self.kind == "UINT" else value

    def template_argument(self, value: int) -> str:
        return f"TypeFromId<{value}>::type" if self.kind == "DATATYPE" else str(value)


class KeyTemplate:
    def __init__(self, declaration: Message, selections: Message | None) -> None:
        self.warnings: list[str] = []
        self._where = declaration.where
        self._parameters = [self._declare(item) for item in self._items(declaration)]
        if len({parameter.name for parameter in self._parameters}) < len(self._parameters):
            raise self._error("two parameters have the same name")
        if (bits := sum(parameter.bits for parameter in self._parameters)) > _KEY_BITS:
            raise self._error(f"the parameters take {bits} bits, and a tiling key has {_KEY_BITS}")
        if selections is None:
            raise self._error("no ASCENDC_TPL_SEL selects keys from this declaration")
        self._where = selections.where
        groups: list[list[_Item]] = []
        for item in self._items(selections):
            if item.kind == "ARGS":
                groups.append([])
            elif not groups:
                raise self._error("each selection must be inside an ASCENDC_TPL_ARGS_SEL")
            else:
                groups[-1].append(item)
        self._compiles: dict[object, int] = {}
        self._selections = [self._select(list(dict.fromkeys(items))) for items in groups if items]
        seen = set()
        for key in self.keys():
            if key.key in seen:
                values = ", ".join(f"{name}={value}" for name, value in key.args)
                raise self._error(f"two ASCENDC_TPL_ARGS_SEL both select {values}; remove it from one")
            seen.add(key.key)

    def keys(self, variant: Variant | None = None) -> list[TilingKey]:
        """A selection that is tied to a tensor is kept or dropped whole, by its first value, as the driver does."""
        kept = [keys for keys in self._selections if variant is None or self._suits(keys[0], variant)]
        return [key for keys in kept for key in keys]

    def _suits(self, key: TilingKey, variant: Variant) -> bool:
        for parameter, (_, value) in zip(self._parameters, key.args, strict=True):
            if parameter.tensor:
                side, index = parameter.tensor
                tensors = variant.inputs if side == "inputs" else variant.outputs
                if index >= len(tensors):
                    raise self._error(f"{parameter.name} is tied to number {index} of {len(tensors)} {side}")
                tensor = tensors[index]
                names, actual = (
                    (DTYPE_NAMES, tensor.dtype) if parameter.kind == "DATATYPE" else (FORMAT_NAMES, tensor.format)
                )
                if not tensor.absent and names.get(value) != actual:
                    return False
        return True

    def _items(self, message: Message) -> list[_Item]:
        if stray := re.search(r"\w+", _ITEM.sub("", message.text)):
            raise UnexpandedMacroError(f"{message.where}: '{stray[0]}' is not a tiling-key macro that is defined here")
        return [
            _Item(kind, name, tuple(filter(None, map(str.strip, text.split(",")))))
            for kind, name, text in _ITEM.findall(message.text)
        ]

    def _declare(self, item: _Item) -> _Parameter:
        bindings = {word: found for word in item.words if (found := _BINDING.fullmatch(word))}
        tensor = next(((found[1], int(found[2])) for found in bindings.values()), None)
        numbers = self._numbers(replace(item, words=tuple(word for word in item.words if word not in bindings)))
        bits = 1 if item.kind == "BOOL" else 8
        if item.kind == "UINT" and numbers:
            bits, *numbers = numbers
        values = self._values(item, numbers)
        parameter = _Parameter(item.kind, item.name, bits, values, tensor)
        if (len(values) - 1 if item.kind == "UINT" else max(values)) >> bits:
            raise self._error(f"the values of {item.name} do not fit its {bits}-bit field")
        return parameter

    def _numbers(self, item: _Item) -> list[int]:
        ids = {"DATATYPE": DTYPE_IDS, "FORMAT": FORMAT_IDS}.get(item.kind, {})
        numbers = []
        for word in item.words:
            if word.removeprefix("C_") in ids:
                numbers.append(ids[word.removeprefix("C_")])
                continue
            if item.kind == "DATATYPE" and not DECIMAL.fullmatch(word):
                raise self._error(f"'{word}' in {item.name} is not a C_DT_* name")
            runs = re.findall(r"\d+", word)
            numbers += map(int, runs)
            misread = " and ".join(runs) or "nothing"
            warning = (
                f"{self._where}: the vendor's driver reads '{word}' in {item.name} as {misread}, "
                "while GET_TPL_TILING_KEY evaluates it, so their keys can differ. Write a decimal number."
            )
            if not DECIMAL.fullmatch(word) and warning not in self.warnings:
                self.warnings.append(warning)
        return numbers

    def _values(self, item: _Item, numbers: list[int]) -> list[int]:
        values = self._expand(item, numbers) if item.kind == "UINT" and numbers else numbers
        if not values:
            raise self._error(f"{item.name or item.kind} has no values; write them as decimal numbers")
        if len(set(values)) < len(values):
            raise self._error(f"{item.name} lists a value twice")
        return values

    def _expand(self, item: _Item, numbers: list[int]) -> list[int]:
        mode, *rest = numbers
        if mode == _LIST:
            return rest
        if mode not in (_RANGE, _MIX) or not rest or len(rest) <= 2 * rest[0]:
            raise self._error(
                f"{item.name} needs ASCENDC_TPL_UI_LIST and values, or UI_RANGE or UI_MIX, a count and that many pairs"
            )
        end = 1 + 2 * rest[0]
        spans = list(zip(rest[1:end:2], rest[2:end:2], strict=True))
        if sum(high - low for low, high in spans) > _MAX_VALUES:
            raise self._error(f"{item.name} has over {_MAX_VALUES} values")
        return [value for low, high in spans for value in range(low, high + 1)] + (rest[end:] if mode == _MIX else [])

    def _select(self, items: list[_Item]) -> list[TilingKey]:
        named = {item.name: item for item in items if item.name}
        extras = {item.kind: item for item in items if not item.name}
        if len(named) + len(extras) < len(items):
            raise self._error("an ASCENDC_TPL_ARGS_SEL names a parameter twice")
        if unknown := named.keys() - {parameter.name for parameter in self._parameters}:
            raise self._error(f"{min(unknown)} is selected but not declared")
        choices = [self._choices(parameter, named.get(parameter.name)) for parameter in self._parameters]
        shared = TilingKey(0)
        if item := extras.get("KERNEL_TYPE"):
            shared = replace(shared, kernel_type=self._kernel_type(self._values(item, self._numbers(item))[0]))
        if item := extras.get("TILING_STRUCT"):
            shared = replace(shared, tiling_struct=", ".join(item.words))
        if item := extras.get("DETERMINISTIC"):
            shared = replace(shared, deterministic=item.words in (("true",), ("1",)))
        return [self._key(values, shared) for values in product(*choices)]

    def _choices(self, parameter: _Parameter, item: _Item | None) -> list[int]:
        if item is None:
            raise self._error(f"an ASCENDC_TPL_ARGS_SEL leaves out {parameter.name}; each must name every parameter")
        values = self._values(item, self._numbers(item))
        if undeclared := set(values) - set(parameter.values):
            raise self._error(f"{parameter.name}={min(undeclared)} is selected but not declared")
        return values

    def _key(self, values: tuple[int, ...], shared: TilingKey) -> TilingKey:
        pairs = list(zip(self._parameters, values, strict=True))
        number, kernel_type, group = 0, shared.kernel_type, None
        for parameter, value in reversed(pairs):
            number = number << parameter.bits | parameter.field(value)
            if parameter.kind == "SHARED_KERNEL_TYPE":
                others = tuple(other for one, other in pairs if one is not parameter)
                kernel_type, group = (
                    self._kernel_type(value),
                    self._compiles.setdefault(others, len(self._compiles) + 1),
                )
        args = tuple((parameter.name, value) for parameter, value in pairs)
        template_args = tuple(parameter.template_argument(value) for parameter, value in pairs)
        return TilingKey(number, args, template_args, kernel_type, shared.tiling_struct, shared.deterministic, group)

    def _kernel_type(self, number: int) -> str:
        if number not in KERNEL_TYPES:
            raise self._error(f"{number} is not a kernel type; use a name such as ASCENDC_TPL_AIV_ONLY")
        return KERNEL_TYPES[number]

    def _error(self, reason: str) -> OperatorError:
        return OperatorError(f"{self._where}: {reason}")
