"""Format version 1, written by plain code that uses nothing of ascbuild.

Every release must open what this makes. Never change it to suit the product: a new version gets a new function.
"""

import hashlib
import io
import json
import os
import tarfile

CPU = os.uname().machine
TBE = "op_impl/ai_core/tbe"
TILING = f"{TBE}/op_tiling/lib/linux/{CPU}/libcust_opmaster_rt2.0.so"
LINK = f"{TBE}/op_tiling/liboptiling.so"
INDEX = f"{TBE}/kernel/config/ascend910b/binary_info_config.json"


def elf(cpu=CPU):
    return b"\x7fELF" + bytes(14) + {"x86_64": 62, "aarch64": 183}[cpu].to_bytes(2, "little")


def version_1(names=("scale",), dtypes=("float32", "float16"), mark=b""):
    """The manifest and the files of an npu package. A file is bytes or a JSON value."""
    info, index, operators = {}, {}, []
    files = {"version.info": b"custom_opp_compiler_version=9.1.0\n", TILING: elf() + mark}
    files |= {INDEX: index, f"{TBE}/config/ascend910b/aic-ascend910b-ops-info.json": info}
    files["op_api/lib/libcust_opapi.so"] = elf()
    for name in names:
        op_type, kernels, listed = name.title(), [], []
        info[op_type] = {"opFile": {"value": name}}
        index[op_type] = {"simplifiedKeyMode": 0, "binaryList": []}
        files[f"{TBE}/kernel/config/ascend910b/{name}.json"] = {"binList": listed}
        for number, dtype in enumerate(dtypes):
            stem = f"ascend910b/{name}/{op_type}_{number}"
            files[f"{TBE}/kernel/{stem}.o"] = b"kernel" + mark
            files[f"{TBE}/kernel/{stem}.json"] = {"kernelList": [{"kernelName": f"{op_type}_{number}_0"}]}
            key = f"{op_type}/d=0,p=0/{number},2/{number},2"
            index[op_type]["binaryList"].append({"coreType": 2, "simplifiedKey": [key], "binPath": f"{stem}.o"})
            listed.append({"binInfo": {"jsonFilePath": f"{stem}.json"}})
            types = [f"{dtype}:ND"] * 2
            kernels.append({"variant": dtype, "types": types, "keys": [0], "path": f"{TBE}/kernel/{stem}.o"})
        operator = {"name": name, "type": op_type, "soc": "ascend910b", "signature": "(x; factor: float) -> (y)"}
        operators.append(operator | {"kernels": kernels, "programs": {"tiling": TILING}, "dependencies": []})
    manifest = {
        "format": "ascbuild-package",
        "format_version": 1,
        "ascbuild_version": "0.1.0",
        "vendor": "acme",
        "kind": "npu",
        "cpu": CPU,
        "toolchain": {"name": "cann", "version": "9.1.0"},
        "socs": ["ascend910b"],
        "operators": operators,
        "left_out": [{"op": None, "part": "kernel sources", "reason": "not needed"}],
        "links": {LINK: f"lib/linux/{CPU}/libcust_opmaster_rt2.0.so"},
    }
    return manifest, files


def version_1_cpu():
    """The same for a cpu package, with every field that version 1 has. Its programs are those that it names."""
    folder = "cpu/ascend950/scale"
    programs = {"host": f"{folder}/host", "launcher": "cpu/launcher"}
    kernels = [
        {"variant": "float32", "types": ["float32:ND", "absent"], "keys": [key], "path": f"{folder}/float32.{key}.so"}
        for key in (1, 2**64 - 1)
    ]
    paths = (*programs.values(), *(kernel["path"] for kernel in kernels))
    files = {path: elf() + path.encode() for path in paths}
    operator = {"name": "scale", "type": "Scale", "soc": "ascend950", "signature": "(x) -> (y)", "kernels": kernels}
    manifest = version_1()[0] | {
        "kind": "cpu",
        "toolchain": {"name": "gcc", "version": "12.2"},
        "socs": ["ascend950"],
        "operators": [operator | {"programs": programs, "dependencies": ["cast"]}],
        "left_out": [{"op": "scale", "part": "framework/", "reason": "not built"}],
        "files": {
            path: {
                "sha256": hashlib.sha256(item).hexdigest(),
                "size": len(item),
                "executable": path in programs.values(),
            }
            for path, item in files.items()
        },
        "links": {},
    }
    return manifest, files


def as_installer(archive, file):
    """What a reader sees of a `.run`: a script that says how long it is, then a tar file that holds the archive."""
    with file.open("wb") as stream:
        stream.write(b'#!/bin/sh\nskip="3"\nexit 1\n')
        with tarfile.open(fileobj=stream, mode="w|") as outer:
            outer.add(archive, "./package.tar.gz")
    return file


def members(manifest, files):
    """Names with their bytes, or with a link's target."""
    data = {path: item if isinstance(item, bytes) else json.dumps(item).encode() for path, item in files.items()}
    listed = {path: {"sha256": hashlib.sha256(item).hexdigest(), "size": len(item)} for path, item in data.items()}
    whole = {"manifest.json": json.dumps({"files": listed} | manifest).encode(), **data, **manifest["links"]}
    return [(f"vendors/acme/{path}", item) for path, item in whole.items()]


def write(file, entries):
    with tarfile.open(file, "w:gz") as archive:
        for name, item in entries:
            member = item if isinstance(item, tarfile.TarInfo) else tarfile.TarInfo()
            member.name = name
            if isinstance(item, str):
                member.type, member.linkname = tarfile.SYMTYPE, item
            elif isinstance(item, bytes):
                member.size = len(item)
            archive.addfile(member, io.BytesIO(item) if isinstance(item, bytes) else None)
    return file


def package(file, **options):
    return write(file, members(*version_1(**options)))


def snapshot(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
