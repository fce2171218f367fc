"""Runs `python -m ascbuild` in a fork of an interpreter that has done the imports, which are most of a short command.

Each run is still a process of its own, with its own folder, environment and ending.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import queue
import re
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_LIBRARIES = ["filelock", "ml_dtypes", "nlohmann_json", "rich.console", "rich.table"]
_TEMPLATE_FOLDERS = ("cpu/templates/", "cann/templates/", "reader/")


class Starters:
    """Two take turns, so that one command and the next differ in their hash seeds, as a user's do."""

    def __init__(self, environment):
        self._environment, self._idle = environment, queue.SimpleQueue()
        for _ in range(2):
            self._idle.put(None)

    def run(self, arguments, folder, environment):
        """The status, output and errors; or None, where only a new interpreter will do or both are busy."""
        if "MISHAP" not in environment and _read_at_start(environment) != _read_at_start(self._environment):
            return None
        try:
            starter = self._idle.get_nowait() or self._start()
        except queue.Empty:
            return None
        with tempfile.TemporaryDirectory() as scratch:
            streams = [f"{scratch}/out", f"{scratch}/err"]
            print(json.dumps([arguments, str(folder), environment, streams]), file=starter.stdin, flush=True)
            status = int(starter.stdout.readline())
            self._idle.put(starter)
            return status, *(Path(name).read_text() for name in streams)

    def _start(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        starter = subprocess.Popen([sys.executable, "-m", __name__], env=self._environment, **pipes)
        atexit.register(starter.communicate)
        return starter


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(("PYTHON", "LC_", "LANG", "LD_"))}


def _warm_up():
    """Imports and reads what is the same for every command. Dask is slow to load, and its tests cannot use a fork."""
    import ascbuild
    from ascbuild.builder import compiler, templates
    from ascbuild.resources import forwarding_headers

    for module in pkgutil.walk_packages(ascbuild.__path__, "ascbuild."):
        if not re.search("__main__|cluster", module.name):
            importlib.import_module(module.name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    for name in templates._environment().list_templates(["j2"]):
        if name.startswith(_TEMPLATE_FOLDERS):
            templates._environment().get_template(name)
    compiler.description()
    forwarding_headers()
    # A command may have another $TMPDIR.
    tempfile.tempdir = None


def _fork_for_each_request():
    """Returns only in a child, with its request."""
    for line in sys.stdin:
        if not (child := os.fork()):
            return json.loads(line)
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    sys.exit()


if __name__ == "__main__":
    _warm_up()
    gc.freeze()
    sys.argv[1:], folder, environment, streams = _fork_for_each_request()
    for descriptor, name in enumerate([os.devnull, *streams]):
        os.dup2(os.open(name, os.O_RDWR | os.O_CREAT | os.O_APPEND), descriptor)
    os.chdir(folder)
    sys.path[0] = folder
    os.environ.clear()
    os.environ.update(environment)
    if "MISHAP" in environment:
        sys.orig_argv[1:3] = ["-m", "ascbuild"]
        sys.path += environment["PYTHONPATH"].split(":")
        importlib.import_module("tests.support.mishaps.sitecustomize")
    runpy.run_module("ascbuild", run_name="__main__", alter_sys=True)
