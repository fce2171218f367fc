"""Taking names, addresses and secrets out of text that is meant for strangers."""

import re
from collections.abc import Mapping

from ascbuild.hosts.base import Host
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import privacy

# These say nothing about a machine, and are words of ordinary messages too.
_HARMLESS = ("", "/", "root", "localhost", "npu", "cpu", "cann")
_SHAPES = {
    r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)": "<secret>",
    r"(?<=://)[^/\s]+(?=@)": "<secret>",
    r"\b(Bearer|Basic) [\w.+/=~-]{8,}": r"\1 <secret>",
    r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\.?\w)": "<address>",
    r"(?<![\w:])(?:[0-9a-f]{1,4}:){5,7}[0-9a-f]{1,4}(?![\w:])": "<address>",
    r"(?<![\w:])(?:[0-9a-f]{4}:)(?:[0-9a-f]{1,4}:){0,5}(?::[0-9a-f]{1,4}){1,6}(?![\w:])": "<address>",
    r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+": "<address>",
    r"(?<=/home/)[^/\s]+": "<user>",
}
_ASSIGNMENT = re.compile(r"""(?<!\w)([A-Z]\w*)(=|": "|': ')("[^"\n]*"|'[^'\n]*'|[^\s"']+)""")


def private_words(host: Host) -> dict[str, str]:
    """Those of this machine and of the host, each with what to write in its place."""
    words = dict.fromkeys(host.private_names, "<host>")
    for machine in (LocalHost(), host):
        words |= machine.call(privacy.private_words)
    return words


def redacted(text: str, private: Mapping[str, str]) -> str:
    """`private` gives what to write for each word or path that is known to be private. Others go by their shape."""
    if words := sorted((word for word in private if word not in _HARMLESS), key=len, reverse=True):
        # A name may be part of an innocent word, and a secret may not.
        edges = {word: "{}" if private[word] == "<secret>" else r"(?<![^\W_]){}(?![^\W_])" for word in words}
        pattern = "|".join(edges[word].format(re.escape(word)) for word in words)
        text = re.sub(pattern, lambda found: private[found[0]], text)
    for shape, replacement in _SHAPES.items():
        text = re.sub(shape, replacement, text)
    return _ASSIGNMENT.sub(lambda found: f"{found[1]}{found[2]}<secret>" if _is_secret(found[1]) else found[0], text)


def _is_secret(variable: str) -> bool:
    return bool(privacy.SECRET_NAME.search(variable)) and "TILING_KEY" not in variable
