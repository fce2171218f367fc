"""op_build. Its aclnn functions exist to be compiled and linked, and report that they cannot run."""

import os
import re
import sys
from pathlib import Path

from tests.standin.programs import require_environment, start

_DECLARATION = 'extern "C" __attribute__((visibility("default"))) int aclnn{0}(void*, unsigned long, void*, void*)'


def main():
    _, root, arguments, _ = start()
    require_environment(root)
    if len(arguments) != 2 or not Path(arguments[1]).is_dir():
        sys.exit("usage: op_build LIBRARY FOLDER")
    op_types = {name.decode() for name in re.findall(rb"@op_def (\w+)\0", Path(arguments[0]).read_bytes())}
    if not op_types:
        sys.exit("[ERROR] No operator is registered!")
    for op_type in op_types:
        stem = Path(arguments[1], "aclnn_" + re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", op_type).lower())
        wanted = os.environ.get("OPS_ACLNN_GEN") != "0"
        stem.with_suffix(".h").write_text(f"#pragma once\n{_DECLARATION.format(op_type)};\n" * wanted)
        body = f'#include "{stem.name}.h"\n{_DECLARATION.format(op_type)} {{ return 561000; }}\n'
        stem.with_suffix(".cpp").write_text(body * wanted)
