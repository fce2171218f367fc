"""The stand-in for the toolkit's `common/platform/platform_info.py`: it tells libregister.so about one chip."""

import ctypes
import json
from pathlib import Path


def set_current_compile_soc_info(soc_version, core_type="AiCore", aicore_num=None, l1_fusion=None):
    facts = json.loads(Path(__file__).with_name("facts.json").read_text())
    if soc_version not in facts["chips"] or core_type not in ("AiCore", "VectorCore"):
        raise RuntimeError("no platform file")
    register = ctypes.CDLL("libregister.so")
    for label, figures in facts["chips"][soc_version].items():
        for key, value in figures.items():
            register.standin_set_platform(label.encode(), key.encode(), str(value).encode())
    for name, number in facts["numbers"].items():
        register.standin_set_number(name.encode(), number)
    return "success"
