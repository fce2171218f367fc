"""The command line: parse, call one function, print."""

from ascbuild.cli.app import main

__all__ = ["main"]
