"""What host code learns of a chip when it asks the platform."""

from collections.abc import Iterator

from ascbuild.socs import Soc, chip_names, find_soc


def platform_sections(soc: Soc) -> dict[str, dict[str, str | int]]:
    """The sections of CANN's platform file that tiling reads, and one of ours for what CANN keeps in code."""
    return {
        "version": {
            "SoC_version": soc.chip,
            "Short_SoC_version": "Ascend" + soc.name.removeprefix("ascend").upper(),
            "NpuArch": soc.npu_arch,
        },
        "SoCInfo": {
            "ai_core_cnt": soc.cube_cores,
            "cube_core_cnt": soc.cube_cores,
            "vector_core_cnt": soc.vector_cores,
            "l2_size": soc.l2_mib << 20,
            **({"cube_vector_combine": soc.host.cube_and_vector} if soc.host.cube_and_vector else {}),
        },
        "AICoreintrinsicDtypeMap": {f"Intrinsic_{name}": dtypes for name, dtypes in soc.host.intrinsics.items()},
        "AICoreSpec": {
            "ub_size": soc.ub_bytes,
            "l1_size": soc.memories["L1"],
            "l0_a_size": soc.memories["L0A"],
            "l0_b_size": soc.memories["L0B"],
            "l0_c_size": soc.memories["L0C"],
            "fb0_size": soc.memories.get("fixpipe", 0),
            "bt_size": soc.memories.get("bias", 0),
            "vector_reg_width": soc.host.register_bytes,
        },
        "AICoreMemoryRates": {"l2_rate": soc.host.l2_bytes_per_cycle},
        "ascbuild": {
            "soc_version": soc.host.soc_version,
            "split_cores": int(soc.split_cores),
            "held_back_size": soc.host.held_back_bytes,
            "workspace_size": soc.host_workspace_bytes,
        },
    }


def platforms_header() -> str:
    """For program/host_api.cpp: each chip's name, and then a section, a key and a value for each figure."""
    chips = {soc.chip: soc for soc in map(find_soc, chip_names())}
    rows = (f'{{"{chip}", "{" ".join(_words(soc))}"}},' for chip, soc in chips.items())
    return " \\\n    ".join(["#define ASCBUILD_PLATFORMS", *rows]) + "\n"


def _words(soc: Soc) -> Iterator[str]:
    for section, figures in platform_sections(soc).items():
        for key, value in figures.items():
            yield f"{section} {key} {value}"
