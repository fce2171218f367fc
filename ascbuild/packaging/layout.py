"""Where CANN looks for things, below a vendor's folder."""

_TBE = "op_impl/ai_core/tbe"
KERNELS = f"{_TBE}/kernel"
TILING_LINK = f"{_TBE}/op_tiling/liboptiling.so"
API_LIBRARY = "op_api/lib/libcust_opapi.so"
API_HEADERS = "op_api/include"
PROTOTYPE_HEADERS = "op_proto/inc"
SUPPORTED_OPERATORS = "framework/tensorflow/npu_supported_ops.json"
VERSION = "version.info"

CORE_TYPES = {"MIX": 0, "AiCore": 1, "VectorCore": 2, "MIX_AICORE": 3, "MIX_VECTOR_CORE": 4, "MIX_AIV": 4}
"""The number that `binary_index` has for a kernel JSON's `coreType`."""


def tiling_library(cpu: str) -> str:
    return f"{_TBE}/op_tiling/lib/linux/{cpu}/libcust_opmaster_rt2.0.so"


def shape_library(cpu: str) -> str:
    return f"op_proto/lib/linux/{cpu}/libcust_opsproto_rt2.0.so"


def ops_info(soc: str) -> str:
    return f"{_TBE}/config/{soc}/aic-{soc}-ops-info.json"


def binary_index(soc: str) -> str:
    """What generated aclnn functions choose a binary from."""
    return f"{KERNELS}/config/{soc}/binary_info_config.json"


def operator_index(soc: str, op_file: str) -> str:
    """What hand-written aclnn functions choose a binary from. They find it by the `opFile` in `ops_info`."""
    return f"{KERNELS}/config/{soc}/{op_file}.json"
