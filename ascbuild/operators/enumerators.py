"""Every `ge::DataType` and `ge::Format`: definitions also name some that no kernel is compiled for."""

from ascbuild.dtypes import DTYPES

_OTHER_DTYPES = {
    13: "string", 14: "dual_sub_int8", 15: "dual_sub_uint8", 18: "qint8", 19: "qint16", 20: "qint32", 21: "quint8",
    22: "quint16", 23: "resource", 24: "string_ref", 25: "dual", 26: "variant", 28: "undefined", 32: "uint2",
    38: "float6_e3m2", 39: "float6_e2m3", 42: "hifloat4", 43: "max",
}  # fmt: skip
DTYPE_NAMES = {dtype.ge_id: dtype.name for dtype in DTYPES.values()} | _OTHER_DTYPES
DTYPE_IDS = {DTYPES[name].ge_name if name in DTYPES else f"DT_{name.upper()}": n for n, name in DTYPE_NAMES.items()}

FORMAT_NAMES = dict(enumerate([
    "NCHW", "NHWC", "ND", "NC1HWC0", "FRACTAL_Z", "NC1C0HWPAD", "NHWC1C0", "FSR_NCHW", "FRACTAL_DECONV", "C1HWNC0",
    "FRACTAL_DECONV_TRANSPOSE", "FRACTAL_DECONV_SP_STRIDE_TRANS", "NC1HWC0_C04", "FRACTAL_Z_C04", "CHWN",
    "FRACTAL_DECONV_SP_STRIDE8_TRANS", "HWCN", "NC1KHKWHWC0", "BN_WEIGHT", "FILTER_HWCK", "HASHTABLE_LOOKUP_LOOKUPS",
    "HASHTABLE_LOOKUP_KEYS", "HASHTABLE_LOOKUP_VALUE", "HASHTABLE_LOOKUP_OUTPUT", "HASHTABLE_LOOKUP_HITS",
    "C1HWNCoC0", "MD", "NDHWC", "FRACTAL_ZZ", "FRACTAL_NZ", "NCDHW", "DHWCN", "NDC1HWC0", "FRACTAL_Z_3D", "CN", "NC",
    "DHWNC", "FRACTAL_Z_3D_TRANSPOSE", "FRACTAL_ZN_LSTM", "FRACTAL_Z_G", "RESERVED", "ALL", "NULL", "ND_RNN_BIAS",
    "FRACTAL_ZN_RNN", "NYUV", "NYUV_A", "NCL", "FRACTAL_Z_WINO", "C1HWC0", "FRACTAL_NZ_C0_16", "FRACTAL_NZ_C0_32",
    "FRACTAL_NZ_C0_2", "FRACTAL_NZ_C0_4", "FRACTAL_NZ_C0_8", "END",
]))  # fmt: skip
FORMAT_IDS = {f"FORMAT_{name}": number for number, name in FORMAT_NAMES.items()}

HOST_MACROS = {
    macro: ",".join(f"{name}={number}" for name, number in ids.items())
    for macro, ids in (("ASCBUILD_DATA_TYPES", DTYPE_IDS), ("ASCBUILD_FORMATS", FORMAT_IDS))
}
"""What fills the enumerations in the reader's `op_def.h`."""
