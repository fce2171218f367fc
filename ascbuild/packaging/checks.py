"""Faults that hashes cannot show. CANN's loader only warns of these, and the call then fails far from its cause."""

import re
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from ascbuild.builder.cann.outputs import KernelDescription, KernelFunction
from ascbuild.hosts.runner.packages import Refusal
from ascbuild.packaging import layout
from ascbuild.packaging.manifest import Manifest, Operator

_T = TypeVar("_T")
_ELF_MACHINES = {62: "x86_64", 183: "aarch64"}
_PROGRAMS = {"cpu": ("host", "launcher"), "npu": ("tiling",)}
_DEFAULT_KEY = re.compile(r"/d=0,p=0(/|$)")
_CUSTOM_KEY_MODE = 2
_KERNEL_TYPES = {"MIX", "MIX_AIC", "AiCore", "VectorCore", "MIX_AICORE", "MIX_VECTOR_CORE"}


class _Binary(Struct, rename="camel"):
    core_type: int
    simplified_key: list[str]
    bin_path: str
    multi_kernel_type: int = 0


class _Keyed(Struct, rename="camel"):
    binary_list: list[_Binary]
    simplified_key_mode: int = 0


class _BinInfo(Struct, rename="camel"):
    json_file_path: str


class _Listing(Struct, rename="camel"):
    bin_info: _BinInfo


class _Listed(Struct, rename="camel"):
    bin_list: list[_Listing]


def elf_cpu(file: Path) -> str | None:
    with file.open("rb") as stream:
        header = stream.read(20)
    return _ELF_MACHINES.get(int.from_bytes(header[18:], "little")) if header.startswith(b"\x7fELF") else None


def check_tree(folder: Path, manifest: Manifest) -> None:
    """Raises Refusal."""
    tree = _Tree(folder, manifest)
    if not manifest.operators:
        raise Refusal("it holds no operator")
    for operator in manifest.operators:
        for role in {*_PROGRAMS[manifest.kind], *operator.programs}:
            tree.file(operator.programs.get(role, f"the {role} program of {operator.name}"))
        for kernel in operator.kernels:
            tree.file(kernel.path)
    if manifest.kind == "cpu":
        native = list(manifest.files)
    else:
        native = [path for path in manifest.files if path.endswith(".so")]
        tree.file(layout.tiling_library(manifest.cpu))
        for soc in manifest.socs:
            infos = tree.read(layout.ops_info(soc), dict[str, dict[str, dict[str, str]]])
            index = tree.read(layout.binary_index(soc), dict[str, _Keyed])
            for operator in (operator for operator in manifest.operators if operator.soc == soc):
                if operator.type not in index or "value" not in infos.get(operator.type, {}).get("opFile", {}):
                    raise Refusal(f"an index for {soc} lacks {operator.type}")
                _check_listed(tree, operator, infos[operator.type]["opFile"]["value"])
                _check_keyed(tree, operator, index[operator.type])
    for path in native:
        if (cpu := elf_cpu(folder / path)) != manifest.cpu:
            raise Refusal(f"{path} is built for {cpu or 'no known CPU'}, and the package is for {manifest.cpu}")


class _Tree:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._folder, self.files = folder, manifest.files

    def file(self, path: str) -> Path:
        if path not in self.files:
            raise Refusal(f"it needs {path}, and lacks it")
        return self._folder / path

    def read(self, path: str, kind: type[_T]) -> _T:
        try:
            return msgspec.json.decode(self.file(path).read_bytes(), type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Refusal(f"{path} is malformed ({error})") from None

    def kernel_json(self, binary: str) -> KernelDescription:
        self.file(binary)
        if binary.find(".o") != len(binary) - 2:
            raise Refusal(f"CANN would not find the JSON of {binary}, as it cuts the path at the first '.o'")
        described = self.read(f"{binary[:-2]}.json", KernelDescription)
        if described.sha256 not in (None, self.files[binary].sha256):
            raise Refusal(f"{binary} is not the binary that its JSON describes")
        return described


def _check_listed(tree: _Tree, operator: Operator, op_file: str) -> None:
    index = layout.operator_index(operator.soc, op_file)
    listed = (entry.bin_info.json_file_path for entry in tree.read(index, _Listed).bin_list)
    binaries = {f"{layout.KERNELS}/{path.removesuffix('.json')}.o" for path in listed}
    if differing := binaries ^ {kernel.path for kernel in operator.kernels}:
        raise Refusal(f"{index} and the manifest disagree on {min(differing)}")
    for binary in binaries:
        tree.kernel_json(binary)


def _check_keyed(tree: _Tree, operator: Operator, keyed: _Keyed) -> None:
    if not keyed.binary_list:
        raise Refusal(f"{layout.binary_index(operator.soc)} has no binary for {operator.type}")
    owners: dict[str, str] = {}
    for binary in keyed.binary_list:
        path = binary.bin_path
        functions = tree.kernel_json(f"{layout.KERNELS}/{path}").kernel_list
        if binary.core_type not in layout.CORE_TYPES.values():
            raise Refusal(f"{path} has a core type that CANN does not know")
        if binary.multi_kernel_type and not all(map(_is_typed, functions)):
            raise Refusal(f"{path} mixes kernel types, and its JSON does not give the type and ratio of every key")
        is_usual = keyed.simplified_key_mode != _CUSTOM_KEY_MODE and not path.endswith("_deterministic.o")
        if is_usual and not any(map(_DEFAULT_KEY.search, binary.simplified_key)):
            raise Refusal(f"{path} has no d=0,p=0 key, the one that aclnn calls ask for")
        for key in binary.simplified_key:
            if owners.setdefault(key, path) != path:
                raise Refusal(f"{owners[key]} and {path} share the key {key}")


def _is_typed(function: KernelFunction) -> bool:
    synchronised = function.kernel_type != "MIX" or function.cross_core_sync is not None
    named = function.tiling_key is not None and function.task_ration is not None
    return named and synchronised and function.kernel_type in _KERNEL_TYPES
