"""bisheng for host and device code together. What it builds runs on ascbuild's own ACL runtime, not on lib64's."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.standin.programs import require_environment

REPOSITORY = Path(__file__).resolve().parents[2]
_OPTION = re.compile(
    r"-(c|dc|g|O[023]|fPIC|o|x|std=c\+\+\d\d|[DUILlW].+)|--(npu-arch=dav-(2002|2201|3002|3510)|enable-simt|cce-.+)"
)


def compile_program(root, arguments):
    require_environment(root)
    is_new = bool(list(root.glob("*/asc")))
    for word in (word for word in arguments if word.startswith("-")):
        if not _OPTION.fullmatch(word) or (word.startswith("--npu-arch") and not is_new):
            return f"bisheng: error: unknown argument: '{word}'"
        if (
            word.startswith("-l")
            and word[2:] not in ("m", "dl", "pthread")
            and not list(root.glob(f"lib64/lib{word[2:]}.*"))
        ):
            return f"ld.lld: error: unable to find library {word}"
    if "asc" in arguments and not any(word.startswith("--npu-arch") for word in arguments):
        return "bisheng: error: Ascend C needs --npu-arch"
    words = [word.replace("-DGEN_ACLRT=", "--launch-headers=") for word in arguments]
    words = [word for word in words if not word.startswith((f"-I{root}", f"-L{root}"))]
    command = [sys.executable, "-m", "ascbuild.builder.programs.compiler", f"--home={root.parent}/programs", *words]
    variables = {"PYTHONPATH": str(REPOSITORY), "ASCBUILD_CACHE_DIR": str(REPOSITORY / ".pytest_cache/ascbuild")}
    # With the g++ that may be in the toolkit's bin/, the cache would have no runtime.
    variables["PATH"] = os.environ["PATH"].replace(f"{root}/bin:", "")
    return subprocess.run(command, env=os.environ | variables).returncode
