"""The command line: parse, call one function, print."""

from ascbuild.cli.exits import main

__all__ = ["main"]
