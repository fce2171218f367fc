"""The command line of a `.run` installer."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from pathlib import Path

from . import installing, packages
from .calls import UNAVAILABLE, Failure


def main(payload: str, name: str, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog=name, allow_abbrev=False, description="Install these custom operators.")
    parser.add_argument(
        "--install-path", metavar="DIR", help="install in DIR/vendors (default: ~/.local/share/ascbuild)"
    )
    parser.add_argument("--install-for-all", action="store_true", help="let every user read the files")
    parser.add_argument("--force", action="store_true", help="remove installed operators that this package lacks")
    parser.add_argument("--quiet", "-q", action="store_true", help="ask no questions; this installer never does")
    parser.add_argument("--verify", action="store_true", help="check every file, and install nothing")
    options = parser.parse_args(arguments)
    if options.install_for_all:
        os.umask(0o022)
    try:
        if options.verify:
            with packages.refusing(name), tempfile.TemporaryDirectory() as folder:
                packages.unpack(Path(payload), packages.read_manifest(Path(payload)), Path(folder))
        else:
            _report(**installing.install(payload, name, options.install_path, options.force))
    except (Failure, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else UNAVAILABLE
    # Scripts written for CANN's own installers look for this word.
    print("SUCCESS")
    return 0


def _report(path: str, kind: str, environment: dict[str, str], removed: list[str], kept: str | None) -> None:
    for what in removed:
        print(f"removed {what}")
    if kept:
        print(f"moved files that ascbuild did not install to {kept}")
    print(f"installed the {kind} package in {path}")
    if environment:
        print(f"Set this, or source {path}/{installing.ENVIRONMENT_SCRIPT}:\n{installing.exports(environment)}")
    else:
        print("It runs on the CPU only, through ascbuild's --package; CANN cannot load it.")
