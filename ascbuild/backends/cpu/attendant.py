"""Supervises a program that was started by hand. Its runtime starts this, with a socket as the input."""

import json
import os
import socket
import sys
from dataclasses import replace
from math import inf
from pathlib import Path

from ascbuild.backends.cpu.debugger import SAVED_OPERATORS
from ascbuild.backends.cpu.runtime_link import Hello
from ascbuild.backends.cpu.supervision import Supervision, Terms
from ascbuild.backends.findings import Finding
from ascbuild.builder.places import Places
from ascbuild.errors import AscbuildError
from ascbuild.socs import families, find_soc


def main() -> None:
    with socket.socket(fileno=0) as connection:
        supervision = Supervision(connection, _terms_for, _tell)
        try:
            supervision.serve(sets_status=True)
        except AscbuildError as error:
            print(f"ascbuild: {error}", file=sys.stderr)


def _terms_for(hello: Hello) -> Terms:
    soc, tile = find_soc(hello.chip) if hello.chip else families()[0], None
    if saved := os.environ.get(SAVED_OPERATORS):
        from ascbuild.backends.cpu.aclnn.service import load_service

        service = load_service(Path(saved))
        soc, tile = service.jobs[0].soc, service.tile
    print(
        f"ascbuild: this runs on a CPU simulator of {soc.chip}, under the checker, and not on an NPU", file=sys.stderr
    )
    executable = Path(f"/proc/{hello.process}/exe").resolve()
    # Only what ascbuild itself has built names its sources by placeholders.
    names = Path(f"{executable}.places")
    places = Places(tuple(map(tuple, json.loads(names.read_bytes())))) if names.exists() else Places()
    return Terms(executable, soc, places, check=True, timeout=inf, is_among_ours=names.exists(), tile=tile)


def _tell(finding: Finding, is_warning: bool) -> None:
    if finding.kind == "unsupported":
        finding = replace(finding, message=f"ascbuild does not implement {finding.message}")
    print("warning:" if is_warning else "error:", finding.describe(Path.cwd()), file=sys.stderr)
