"""The vendor's custom-operator tree: binaries, host libraries and the three index files."""

import json
import posixpath
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ascbuild.builder.build import BuiltJob
from ascbuild.builder.cann.outputs import built_keys, deterministic_binary
from ascbuild.builder.cann.package_code import PLUGIN_LIBRARIES, PROTOTYPES
from ascbuild.builder.plan import Job
from ascbuild.errors import AscbuildError, OperatorError, UnavailableError
from ascbuild.packaging import layout
from ascbuild.packaging.binary_keys import keys_of
from ascbuild.packaging.contents import Contents
from ascbuild.packaging.manifest import Kernel, LeftOut, variant_types
from ascbuild.packaging.ops_info import op_file, ops_info_entry

Json = dict[str, Any]

_LAYOUT_MODES = ("simplifiedKeyMode", "optionalInputMode", "optionalOutputMode")
_SUPPORT_FIELDS = (
    *_LAYOUT_MODES, "implMode", "int64Mode", "simplifiedKey", "dynamicParamMode", "staticKey", "inputs", "outputs",
    "attrs", "opMode", "deterministic",
)  # fmt: skip
_MATCH_MODES = {
    "DtypeByte": "bit",
    "FormatDefault": "nd_agnostic",
    "FormatAgnostic": "static_nd_agnostic",
    "FormatFixed": "normal",
}


def check_packageable(job: Job) -> None:
    operator = job.target.operator
    if "_" in operator.type:
        raise OperatorError(
            f"the operator type {operator.type} has an underscore, where CANN's tools cut a binary's name to get its "
            "type; rename the type"
        )
    if not op_file(job.target).replace("-", "_").isidentifier():
        raise OperatorError(
            f"the opFile of {operator.type}, {op_file(job.target)!r}, names a folder and an index file in the package; "
            "keep it to letters, digits and underscores"
        )
    if not set(operator.tiling) & set(job.target.host_sources):
        raise OperatorError(
            f"{operator.name} has no tiling code for {job.soc.name}, so CANN could not launch it; "
            f"add IMPL_OP_OPTILING({operator.type})"
        )


def add_npu_tree(
    contents: Contents,
    built_jobs: Sequence[BuiltJob],
    libraries: Mapping[str, Path],
    shape_programs: Sequence[Path | AscbuildError],
    compiler_version: str,
) -> None:
    """`libraries` are the `host_outputs` of the driver's package plan."""
    contents.add(layout.VERSION, f"custom_opp_compiler_version={compiler_version}\n".encode())
    tiling = layout.tiling_library(contents.cpu)
    _add_host_code(contents, libraries, [built.job.target.operator.type for built in built_jobs])
    contents.add_link(layout.TILING_LINK, tiling)
    indexes: dict[str, Json] = {}
    for built, shapes in zip(built_jobs, shape_programs, strict=True):
        target, operator = built.job.target, built.job.target.operator
        kernels, described = _add_binaries(contents, built)
        contents.add_json(layout.operator_index(target.soc, op_file(target)), {"binList": [*map(_listing, described)]})
        indexes.setdefault(layout.ops_info(target.soc), {})[operator.type] = ops_info_entry(target)
        indexes.setdefault(layout.binary_index(target.soc), {})[operator.type] = _keyed(
            contents, built.job, kernels, described
        )
        programs = {"tiling": tiling}
        if isinstance(shapes, Path):
            programs["shapes"] = contents.add(f"ascbuild/{target.soc}/{operator.name}/shapes", shapes, executable=True)
        else:
            reason = "it does not build with the cpu toolchain, so --package needs output shapes given; CANN does not"
            contents.left_out.append(LeftOut(operator.name, "ascbuild's own shape program", reason))
        contents.add_operator(built.job, kernels, programs)
    for path, index in indexes.items():
        contents.add_json(path, index)


def _add_host_code(contents: Contents, products: Mapping[str, Path], op_types: Sequence[str]) -> None:
    libraries = {name: f"framework/{name}/{file}" for name, file in PLUGIN_LIBRARIES.items()}
    libraries |= {"tiling": layout.tiling_library(contents.cpu), "shape": layout.shape_library(contents.cpu)}
    libraries["api"] = layout.API_LIBRARY
    prototypes: dict[str, bytes] = {}
    for name, file in products.items():
        role, _, header = name.partition("/")
        if not header:
            contents.add(libraries[role], file, executable=True)
        elif role == "api":
            contents.add(f"{layout.API_HEADERS}/{header}", file)
        else:
            prototypes[header] = file.read_bytes()
    # The one header that a graph's author includes leads to the hand-written ones too.
    if stated := [name for name, text in prototypes.items() if name != PROTOTYPES and b"REG_OP" in text]:
        includes = "".join(f'#include "{name}"\n' for name in sorted(stated))
        prototypes[PROTOTYPES] = prototypes.get(PROTOTYPES, b"") + f"\n{includes}".encode()
    for name, text in prototypes.items():
        contents.add(f"{layout.PROTOTYPE_HEADERS}/{name}", text)
    if "tensorflow" in products:
        usual = {"isGray": False, "isHeavy": False}
        contents.add_json(layout.SUPPORTED_OPERATORS, dict.fromkeys(sorted(op_types), usual))


def _binary_files(contents: Contents, built: BuiltJob) -> Iterator[tuple[str, tuple[str, ...], Path]]:
    """For a kernel that cares about determinism the toolkit builds a second binary, which only aclnn launches."""
    assert built.plan
    for binary in built.plan.binaries:
        name, types = binary.variant.name, variant_types(binary.variant)
        yield name, types, binary.path
        if (second := deterministic_binary(binary.path)) and second.is_file():
            yield f"{name}_deterministic", (*types, "deterministic"), second
        elif second:
            part = f"the deterministic binary of {name} on {built.job.soc.name}"
            reason = "it stayed on the host that built it; package on that host"
            contents.left_out.append(LeftOut(built.job.target.operator.name, part, reason))


def _add_binaries(contents: Contents, built: BuiltJob) -> tuple[list[Kernel], list[Json]]:
    kernels, documents = [], []
    for name, types, file in _binary_files(contents, built):
        described = json.loads(file.with_suffix(".json").read_bytes())
        if missing := {"binFileName", "coreType", "supportInfo"} - described.keys():
            raise UnavailableError(
                f"the toolkit wrote no {min(missing)} in the JSON of {file}, and a package's index needs it; "
                "try the other --driver"
            )
        stem = f"{built.job.soc.name}/{op_file(built.job.target)}/{described['binFileName']}"
        described["filePath"] = f"{stem}.json"
        contents.add_json(f"{layout.KERNELS}/{stem}.json", described)
        path = contents.add(f"{layout.KERNELS}/{stem}.o", file)
        kernels.append(Kernel(name, types, built_keys(file), path))
        documents.append(described)
    return kernels, documents


def _listing(described: Json) -> Json:
    return _some(described["supportInfo"], _SUPPORT_FIELDS) | {"binInfo": {"jsonFilePath": described["filePath"]}}


def _keyed(contents: Contents, job: Job, kernels: Sequence[Kernel], documents: Sequence[Json]) -> Json:
    """An operator's entry in the index by key. Keys ignore optional tensors, and the loader takes the first match."""
    binaries = []
    owners: dict[str, str] = {}
    variants = {variant.name + twin: variant for variant in job.target.variants for twin in ("", "_deterministic")}
    for kernel, described in zip(kernels, documents, strict=True):
        given = described["supportInfo"].get("simplifiedKey") or []
        keys = keys_of(job.target, variants[kernel.variant], [given] if isinstance(given, str) else given)
        if keys and all(key in owners for key in keys):
            part = f"variant {kernel.variant} on {job.soc.name}, for generated aclnn calls"
            reason = f"they cannot tell it from {owners[keys[0]]}; hand-written ones can"
            contents.left_out.append(LeftOut(job.target.operator.name, part, reason))
            continue
        entry = {
            "coreType": layout.CORE_TYPES.get(described["coreType"], -1),
            "simplifiedKey": [key for key in keys if key not in owners],
            "binPath": posixpath.relpath(f"/{kernel.path}", f"/{layout.KERNELS}"),
            "jsonPath": described["filePath"],
        }
        if (described["coreType"], described.get("taskRation")) == ("MIX", "tilingKey"):
            entry["multiKernelType"] = 1
        binaries.append(entry)
        owners = dict.fromkeys(keys, kernel.variant) | owners
    support = documents[0]["supportInfo"]
    params = {side: [*map(_parameter, filter(None, support.get(side) or []))] for side in ("inputs", "outputs")}
    if support.get("attrs") is not None:
        params["attrs"] = [_some(attr, ("name", "mode")) for attr in support["attrs"]]
    return {"dynamicRankSupport": True, **_some(support, _LAYOUT_MODES), "params": params, "binaryList": binaries}


def _parameter(tensor: Json | list[Json]) -> Json | list[Any]:
    if isinstance(tensor, list):
        return [_parameter(tensor[0])]
    modes = {f"{what}Mode": tensor.get(f"{what}_match_mode") for what in ("dtype", "format")}
    renamed = {key: _MATCH_MODES.get(mode, mode) for key, mode in modes.items() if mode}
    return _some(tensor, ("name", "index", "paramType")) | renamed


def _some(document: Json, keys: Sequence[str]) -> Json:
    return {key: document[key] for key in keys if document.get(key) is not None}
