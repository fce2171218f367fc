"""Questions for the person at the terminal. Answers are used at once and kept nowhere."""

import getpass
import os
import sys

from ascbuild.hosts.ssh.config import Endpoint


def can_ask(endpoint: Endpoint) -> bool:
    return os.isatty(0) and not endpoint.enabled("batchmode", False)


def ask(question: str, *, secret: bool) -> str:
    """Empty if the input ends. A server may have written the question, so it loses its control characters."""
    question = "".join(character for character in question if character.isprintable() or character == "\n")
    if secret:
        try:
            return getpass.getpass(question)
        except EOFError:
            return ""
    print(question, end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()
