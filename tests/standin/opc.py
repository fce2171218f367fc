"""asc_opc, and the Python functions that an adapter calls. It has the real one's bad habits: see README.md."""

import hashlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from collections import namedtuple
from pathlib import Path

from ascbuild.builder.cann.markers import read_markers
from ascbuild.dtypes import FORMAT_IDS, find_dtype
from ascbuild.kernel_types import CUBE_ONLY_TYPES, CUBE_TYPES
from ascbuild.operators.kernels import typed_keys
from ascbuild.operators.model import TensorType, Variant
from ascbuild.socs import find_soc
from tests.standin.programs import require_environment, start

_OPTIONS = {"main_func", "input_param", "soc_version", "output", "impl_mode", "simplified_key_mode", "op_mode"}
_ARCHS = {3510: "dav-c310-vec", 2201: "dav-c220-vec", 2002: "dav-m200", 3002: "dav-m300"}
_RATIOS = {"MIX_AIV_1_0": "0:1", "MIX_AIC_1_0": "1:0", "MIX_AIC_1_1": "1:1", "MIX_AIC_1_2": "1:2"}
# The kernel type and the ratio, as the runtime reads them from a binary.
_RECORDS = {"AIC_ONLY": (2,), "MIX_AIV_1_0": (5, 0, 1), "MIX_AIC_1_0": (4, 1, 0)}
_RECORDS |= {"MIX_AIC_1_1": (4, 1, 1), "MIX_AIC_1_2": (4, 1, 2)}
_SERVED = {"ignore": (0, 1), "false": (0,), "true": (1,)}
_TILING_MACROS = """
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) Struct name = ::ascbuild::loadTiling<Struct>(address);
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(%s, name, address)
"""
_FIELDS = (
    "kernel_name op_type inputs outputs attrs impl_mode origin_inputs origin_outputs param_type_dynamic mc2_ctx "
    "param_type_list init_value_list output_shape_depend_on_compute"
)
OpInfo = namedtuple("OpInfo", _FIELDS, defaults=[None] * 13)
_call = {}


def get_current_build_config(name):
    return {"enable_op_prebuild": False, "enable_deterministic_mode": 1}[name]


def register_operator(op_type, trans_bool_to_s8=True):
    return lambda function: function


def main():
    _, root, arguments, fault = start()
    require_environment(root)
    options = dict(word[2:].partition("=")[::2] for word in arguments[1:])
    if options.keys() != _OPTIONS:
        print(f"[ERROR] option {min(options.keys() ^ _OPTIONS)} is unknown or missing")
        return
    if not list(root.glob(f"*/data/platform_config/{options['soc_version']}.ini")):
        sys.exit(f"[ERROR] soc_version {options['soc_version']} is not supported")
    described = json.loads(Path(options["input_param"]).read_text())
    (binary,) = described["op_list"]
    _call.update(options, binary=json.loads(json.dumps(binary)), op_type=described["op_type"])
    spec = importlib.util.spec_from_file_location("adapter", arguments[0])
    adapter = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(adapter)
    values = [*binary["inputs"], *binary["outputs"], *(attr["value"] for attr in binary.get("attrs", []))]
    mode = options["impl_mode"].partition(",")[0]
    getattr(adapter, options["main_func"])(*values, binary["bin_filename"], impl_mode=mode)
    output = Path(options["output"], binary["bin_filename"] + ".o")
    if fault == "truncate":
        output.write_bytes(output.read_bytes()[:1000])
    if fault == "no_json":
        output.with_suffix(".json").unlink()


def compile_op(source, function, info, options, code_channel, settings):
    soc, meta = find_soc(_call["soc_version"]), Path.cwd() / f"kernel_meta_{info.kernel_name}"
    meta.mkdir()
    extra = json.loads(settings).get("compile_options", {}).get("__ALL__", [])
    command = ["bisheng", "-c", "-O3", *options, *extra, "-DASCENDC_TPL_KERNEL", "--cce-aicore-only"]
    command += ["--cce-auto-sync"] * (json.loads(settings).get("auto_sync") is not False)
    command += ["-D__DAV_C310__"] * (soc.npu_arch == 3510)
    arch = f"--cce-aicore-arch={_ARCHS[soc.npu_arch]}"
    _run([*command, arch, "-E", "-D__CHECK_FEATURE_AT_PRECOMPILE", "-DASCENDC_TPL_PRE", source, "-o", meta / "scan.i"])
    records = read_markers((meta / "scan.i").read_text(errors="replace"))
    sides = [
        tuple(TensorType(one["param_name"], find_dtype(one["dtype"]).name, one["format"]) for one in side)
        for side in (info.inputs, info.outputs)
    ]
    keys = typed_keys(records, Variant("", *sides), [])
    types = {key.kernel_type for key in keys}
    is_mix = soc.split_cores and bool(types & _RATIOS.keys() or ("AIC_ONLY" in types and len(types) > 1))

    struct = next((record.text for record in records if record.kind == "default_struct"), None)
    tiling = _TILING_MACROS % (struct or "StandinTiling") + ("" if struct else _host_structs())
    # Keys share a compile unless the preprocessor tells them apart, which keeps tests fast.
    stage = Path(source).resolve().parent
    apart = any(b"TILING_KEY_VAR" in path.read_bytes() for path in stage.rglob("*.*"))
    objects = []
    of_side = {"aiv": [key for key in keys if key.kernel_type not in CUBE_ONLY_TYPES]}
    of_side["aic"] = [key for key in keys if key.kernel_type in CUBE_TYPES]
    groups = [(side, group) for side, own in of_side.items() for group in ([[key] for key in own] if apart else [own])]
    for side, group in filter(lambda pair: pair[1], groups):
        wrapper = meta / f"{info.kernel_name}_{group[0].key}_{side}_kernel.cpp"
        entries = "".join(_entry(key, function, info, soc, is_mix, side) for key in group)
        run_config = "" if objects else "OpSystemRunCfg g_opSystemRunCfg;\n"
        wrapper.write_text(f'{tiling}\n#include "{source}"\n{run_config}{entries}')
        objects.append(wrapper.with_suffix(".o"))
        macros = [f"-D{function}={function}_0_tilingkey", *[f"-DTILING_KEY_VAR={group[0].key}UL"] * apart]
        macros.append(arch.replace("-vec", "-cube") if side == "aic" else arch)
        _run([*command, *macros, wrapper, "-o", objects[-1]], check=False)
    binary = Path(_call["output"], f"{info.kernel_name}.o")
    _run(["ld.lld", "-m", "aicorelinux", "-Ttext=0", *objects, "-static", "-o", binary])
    dump = subprocess.run(["llvm-objdump", "-s", binary], capture_output=True, text=True).stdout
    words = re.findall(r"section \.ascendc_tiling\..*\n \w+ (\w{8})", dump)
    size = max((int.from_bytes(bytes.fromhex(word), "little") for word in words), default=4096)
    modes = {binary: "ignore"}
    if any(record.kind == "deterministic" for record in records):
        modes = {binary: "false", shutil.copy(binary, binary.with_stem(f"{binary.stem}_deterministic")): "true"}
    for file, mode in modes.items():
        file.with_suffix(".json").write_text(
            json.dumps(_kernel_json(info, soc, keys, is_mix, file, size, mode), indent=2)
        )


def _run(argv, check=True):
    """Through a shell, unquoted, as the real makefile does."""
    if subprocess.run(" ".join(map(str, argv)), shell=True).returncode and check:
        raise Exception(f"An error occurred during the {argv[0]} phase")


def _host_structs():
    library = Path(os.environ.get("ASCEND_CUSTOM_OPP_PATH", ""), "op_impl/ai_core/tbe/op_tiling/liboptiling.so")
    if not library.is_file():
        raise Exception("do not find the tiling struct: no tiling library is registered")
    pieces = re.findall(rb"@tiling (\d+) ([^\0]*)", library.read_bytes())
    return "\n".join(text.decode() for _, text in sorted(set(pieces), key=lambda piece: int(piece[0])))


def _entry(key, function, info, soc, is_mix, side):
    symbol = f"{info.kernel_name}_{key.key}" + f"_mix_{side}" * (is_mix and key.kernel_type in _RATIOS)
    kind, *ratio = _RECORDS.get(key.kernel_type, (3,))
    records = ", ".join(map(str, [1, 4, kind, 0, *([3, 4, *ratio] if ratio else [])]))
    tensors = [tensor["param_name"] for tensor in info.inputs + info.outputs]
    tensors += ["shapes"] * bool(info.output_shape_depend_on_compute)
    slots = ["ffts"] * (is_mix and soc.npu_arch == 2201) + [*tensors, "workspace", "tiling"]
    slots += ["overflow"] * (soc.npu_arch == 2002)
    arguments = f"<{', '.join(key.template_args)}>" if key.template_args else ""
    return (
        f'extern "C" void {symbol}({", ".join(f"GM_ADDR {name}" for name in slots)}) {{\n'
        "    AscendC::SetSysWorkspaceForce(workspace);\n"
        f"    {function}{arguments}({', '.join(tensors)}, workspace + AscendC::RESERVED_WORKSPACE, tiling);\n"
        f"}}\nSTANDIN_ENTRY({symbol})\n"
        f'__attribute__((used, section(".ascend.meta.{symbol}"))) static const uint16_t {symbol}_meta[]{{{records}}};\n'
    )


def _kernel_json(info, soc, keys, is_mix, binary, tiling_size, deterministic):
    name, magic = info.kernel_name, "RT_DEV_BINARY_MAGIC_ELF"
    listed = [{"kernelName": f"{name}_{key.key}"} for key in keys]
    if is_mix:
        core = {"coreType": "MIX", "intercoreSync": 1, "magic": magic, "taskRation": "tilingKey"}
        for entry, key in zip(listed, keys, strict=True):
            entry.update(tilingKey=key.key, kernelType="MIX_AIC", crossCoreSync=int(key.kernel_type in _RATIOS))
            entry.update(taskRation=_RATIOS.get(key.kernel_type, "1:0" if key.kernel_type == "AIC_ONLY" else "0:1"))
    elif keys[0].kernel_type == "AIC_ONLY":
        core = {"coreType": "AiCore", "core_type": "AIC", "magic": magic + "_AICUBE"}
    elif soc.npu_arch == 2002:
        core = {"coreType": "AiCore", "magic": magic}
    else:
        core = {"coreType": "VectorCore", "core_type": "AIV", "magic": magic + "_AIVEC" * soc.split_cores}
    required = [one for one in info.inputs + info.outputs if one["paramType"] != "optional"]
    pairs = "".join(f"/{_key_dtype(one).ge_id},{FORMAT_IDS[one['format']]}" for one in required)
    precision = 2 if info.impl_mode == "high_precision" else 1
    layout = {"optionalInputMode": "gen_placeholder", "optionalOutputMode": "gen_placeholder"}
    layout |= {"dynamicParamMode": "folded_with_desc"} if info.param_type_dynamic else {}
    initial = [
        {"dtype": value["type"], "init_value": value["value"]}
        if (value := text and json.loads(text)[output["dtype"]])
        else None
        for output, text in zip(info.outputs, info.init_value_list, strict=True)
    ]
    support = {
        "implMode": info.impl_mode,
        "int64Mode": False,
        "simplifiedKeyMode": 0,
        "simplifiedKey": [
            f"{_call['op_type']}/d={d},p={p}{pairs}" for d in _SERVED[deterministic] for p in (precision, 0)
        ],
        **layout,
        **{side: tensors for side, tensors in _call["binary"].items() if side != "bin_filename"},
        "opMode": "dynamic",
        "deterministic": deterministic,
    }
    return {
        "binFileName": binary.stem,
        "binFileSuffix": ".o",
        "kernelName": name,
        "blockDim": -1,
        **core,
        "opParaSize": tiling_size + 8,
        "parameters": [None] * len(info.inputs) + initial + [None],
        "sha256": hashlib.sha256(binary.read_bytes()).hexdigest(),
        "workspace": {"num": 1, "size": [-1], "type": [0]},
        "kernelList": listed,
        **layout,
        "compileInfo": {},
        "supportInfo": support,
    }


def _key_dtype(tensor):
    dtype = find_dtype(tensor["dtype"])
    return find_dtype(f"int{dtype.bits}") if tensor.get("dtype_match_mode") == "DtypeByte" else dtype
