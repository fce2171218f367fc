"""What every stand-in program does first."""

import json
import os
import signal
import sys
import time
from pathlib import Path


def start():
    """Records the call and acts out the common faults. Returns the root, the arguments and any other fault."""
    name, root, *arguments = sys.argv[1:]
    if log := os.environ.get("STANDIN_LOG"):
        with Path(log).open("a") as stream:
            stream.write(json.dumps([name, *arguments]) + "\n")
    tool, _, fault = os.environ.get("STANDIN_FAULT", "").partition(":")
    # Preprocessing goes on working, so that a fault reaches the compiles.
    if tool != name.removeprefix("asc_") or "-E" in arguments:
        fault = ""
    if fault == "fail":
        sys.exit(f"{name}: error: internal failure")
    if fault == "silent":
        sys.exit(0)
    if fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "hang":
        time.sleep(600)
    return name, Path(root), arguments, fault


def require_environment(root):
    """The real tools cannot load their libraries until set_env.sh has run."""
    searched = os.environ.get("LD_LIBRARY_PATH", "").split(":")
    if (root / "lib64").resolve() not in [Path(folder).resolve() for folder in searched]:
        sys.exit("error while loading shared libraries: libregister.so: cannot open shared object file")
    for name in ("ASCEND_HOME_PATH", "ASCEND_OPP_PATH"):
        if name not in os.environ:
            sys.exit(f"[ERROR] {name} is not set")
