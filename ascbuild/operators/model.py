"""What ascbuild knows about an operator. Paths are absolute; dtypes go by their `ascbuild.dtypes` names."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from ascbuild.dtypes import DTYPES
from ascbuild.kernel_types import CUBE_TYPES
from ascbuild.source.facts import TilingField as TilingField

Presence = Literal["required", "optional", "dynamic"]
AttrType = Literal["bool", "int", "float", "str", "list_bool", "list_int", "list_float", "list_list_int"]


@dataclass(frozen=True)
class TensorDef:
    """An input or output. Column i of every tensor's `dtypes` and `formats` is one accepted combination."""

    name: str
    presence: Presence
    dtypes: tuple[str, ...]
    formats: tuple[str, ...]
    computed_shape: bool = False
    """The kernel, not shape inference, decides this output's shape."""
    initial: tuple[tuple[str, str, float], ...] = ()
    """From `InitValue`: for each of the output's dtypes, the type and the value that it is filled with first."""
    value_dependence: str = ""
    """`required` or `optional`, for an input whose values host code reads."""
    unknown_shape_formats: tuple[str, ...] = ()
    scalar: str = ""
    """`scalar` or `scalar_list`, for an input that an aclnn caller gives as numbers."""
    scalar_type: str = ""
    """From `To`: the dtype that those numbers are converted to."""
    scalar_like: str = ""
    """From `To`: the input whose dtype they take."""
    contiguity: str = ""
    """`auto` or `ignore`: what aclnn does about an input that is a strided view."""
    version: int = 0
    """The first version of the aclnn function that has it."""

    @property
    def value_dependent(self) -> bool:
        return bool(self.value_dependence)


@dataclass(frozen=True)
class AttrDef:
    name: str
    type: AttrType
    required: bool
    default: Any = None
    version: int = 0

    @property
    def implied(self) -> Any:
        """The value when none is given. As in the vendor's builds, it is zero or empty if no default is stated."""
        blank = () if self.type.startswith("list") else {"bool": False, "str": ""}.get(self.type, 0)
        return blank if self.default is None else self.default


@dataclass(frozen=True)
class TensorType:
    name: str
    dtype: str
    format: str = "ND"
    any_of_width: bool = False
    """The binary serves every dtype of this width (`DtypeByte`)."""
    absent: bool = False
    """An optional tensor that this binary is built without: it gets no macros."""

    def accepts(self, dtype: str) -> bool:
        if self.any_of_width and dtype in DTYPES and self.dtype in DTYPES:
            return DTYPES[dtype].bits == DTYPES[self.dtype].bits
        return dtype == self.dtype


@dataclass(frozen=True)
class Variant:
    """One compiled combination of dtypes and formats, with an entry for each tensor of the definition."""

    name: str
    """Unique within its target, and safe as a file name."""
    inputs: tuple[TensorType, ...]
    outputs: tuple[TensorType, ...]

    def starts_with(self, dtype: str) -> bool:
        """Whether its first tensor, if it has any, takes the dtype."""
        return any(tensor.accepts(dtype) for tensor in (*self.inputs, *self.outputs)[:1])

    @property
    def macros(self) -> dict[str, str]:
        """The `DTYPE_*`, `ORIG_DTYPE_*` and `FORMAT_*` macros that the kernel is compiled with."""
        input_names = {tensor.name for tensor in self.inputs}
        named = [(tensor.name, tensor) for tensor in self.inputs]
        named += [(tensor.name + "_ref" * (tensor.name in input_names), tensor) for tensor in self.outputs]
        macros = {}
        for name, tensor in named:
            if tensor.absent:
                continue
            if tensor.dtype in DTYPES:
                macros[f"DTYPE_{name.upper()}"] = DTYPES[tensor.dtype].c_type
                macros[f"ORIG_DTYPE_{name.upper()}"] = DTYPES[tensor.dtype].ge_name
            macros[f"FORMAT_{name.upper()}"] = f"FORMAT_{tensor.format}"
        return macros


@dataclass(frozen=True)
class Operator:
    """An operator as discovery finds it. `socs` is empty when its definition is missing or unreadable."""

    name: str
    type: str
    path: Path
    socs: tuple[str, ...]
    kernels: tuple[Path, ...]
    dags: tuple[Path, ...]
    tiling_keys: tuple[Path, ...]
    structs: tuple[Path, ...]
    definition: Path | None = field(compare=False)
    """The first, if SoCs have their own. A target's operator has that of its SoC, and is still the same operator."""
    tiling: tuple[Path, ...]
    shape_inference: tuple[Path, ...]
    golden: Path | None
    cases: tuple[Path, ...]
    bare_source: Path | None = None
    """If it is only `__global__` functions, which need no definition to compile and to be launched: their file."""


@dataclass(frozen=True)
class Problem:
    """Something wrong with the operator or the file at this path."""

    path: Path
    message: str


@dataclass(frozen=True)
class Target:
    """An operator on one SoC family: all that a driver needs to build it."""

    operator: Operator
    soc: str
    inputs: tuple[TensorDef, ...]
    outputs: tuple[TensorDef, ...]
    attrs: tuple[AttrDef, ...]
    variants: tuple[Variant, ...]
    entry_file: Path
    entry_function: str
    kernel_include_dirs: tuple[Path, ...]
    """With these, the includes that assume the vendor's installed layout resolve."""
    kernel_options: tuple[str, ...]
    """Device compiler options from the operator's CMake file."""
    auto_sync: bool
    host_sources: tuple[Path, ...]
    """What must be linked for shape inference and tiling on this SoC."""
    host_include_dirs: tuple[Path, ...]
    dependencies: tuple[str, ...]
    impl_mode: str = "high_performance"
    config: tuple[tuple[str, str], ...] = ()
    """The flags and `ExtendCfgInfo` items of the definition's config for this SoC, such as `opFile.value`."""
    host_defines: tuple[tuple[Path, str], ...] = ()
    """A host source, and a `NAME` or `NAME=VALUE` that its CMake target gives it."""
    aclnn_type: str = ""
    """The `ACLNNTYPE` of its CMake file: `aclnn`, `aclnn_inner` or `aclnn_exclude`."""
    bypasses_inner_call: bool = False
    """Its `ACLNNTYPE` is `aclnn_inner`, but its hand-written aclnn function launches the kernel itself."""
    read_by_host: tuple[str, ...] = ()
    """The inputs whose values host code is given, by the definition's `ValueDepend` or by a registration."""
    strict_formats: bool = False
    """From `FormatMatchMode`: aclnn does not take a tensor of another plain format for ND."""
    launches_empty: bool = False
    """From `LaunchWithZeroEleOutputTensors`."""

    def host_options(self, source: Path | None = None) -> tuple[str, ...]:
        """The `-D` options of a host source, or of them all."""
        return tuple(f"-D{define}" for file, define in self.host_defines if source in (None, file))

    @cached_property
    def looked_up(self) -> dict[Hashable, Any]:
        """Room for what `backends/signatures.py` works out: hashing a target would cost as much as the work."""
        return {}


@dataclass(frozen=True)
class TilingKey:
    key: int
    args: tuple[tuple[str, int], ...] = ()
    """Parameter names and values in declaration order; empty for a `TILING_KEY_IS` key."""
    template_args: tuple[str, ...] = ()
    """The same values as C++ template arguments."""
    kernel_type: str | None = None
    """Without its `KERNEL_TYPE_` prefix, such as `AIV_ONLY`."""
    tiling_struct: str | None = None
    """The struct that is registered for this key."""
    deterministic: bool | None = None
    group: int | None = None
    """Keys of one group share a device compile."""


@dataclass(frozen=True)
class TilingStruct:
    """A `BEGIN_TILING_DATA_DEF` struct, which only host code declares: a driver generates the kernel's copy."""

    name: str
    fields: tuple[TilingField, ...]


@dataclass(frozen=True)
class Kernel:
    """The entry of one variant, as the preprocessor sees it under that variant's macros."""

    keys: tuple[TilingKey, ...]
    host_structs: tuple[TilingStruct, ...]
    """Each after the structs that it contains. Empty when the kernel registers a struct of its own."""
    reads_key_macro: bool
    """The source uses `TILING_KEY_VAR`, or its key as a constant, so each key needs a compile of its own."""
    warnings: tuple[str, ...]
    default_struct: str | None = None
    """From `REGISTER_TILING_DEFAULT`."""
    compiled_as: Variant | None = None
    """The target's first variant that has these keys, and the same values for the macros that the source uses."""
    unused_macros: tuple[str, ...] = ()
    """Those that differ between such variants."""
    names_its_structs: bool = False
    """The source never uses plain `GET_TILING_DATA`, so keys with different structs can share a compile."""
    selected_structs: tuple[str, ...] = ()
    """From `ASCENDC_TPL_TILING_STRUCT_SEL`, which counts only beside a default struct."""
    inferred_type: str | None = None
    """For keys that have none, if the source has calls for cube cores."""
    asks_for_side: bool = False
    """Its code for cube cores is another than that for vector cores."""
    defines_aicore: bool = False
    """A source defines `__aicore__` for itself, as the device compiler spells it."""

    def cube_type(self, key: TilingKey) -> str | None:
        """The key's kernel type, if that has cube cores."""
        kind = key.kernel_type or self.inferred_type
        return kind if kind in CUBE_TYPES else None

    def struct_read_under(self, key: TilingKey) -> str | None:
        """What `GET_TILING_DATA` reads. It follows the key only for structs that host code registers."""
        return self.default_struct or key.tiling_struct
