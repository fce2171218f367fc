"""Checking a server's key against known_hosts. paramiko's own reader knows neither markers nor wildcards."""

from __future__ import annotations

import base64
import hashlib
import hmac
import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path

from paramiko import PKey

from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import status_text
from ascbuild.hosts.runner import processes
from ascbuild.hosts.ssh.config import CERTIFIED, DEFAULT_PORT, Endpoint, fits, key_kind
from ascbuild.hosts.ssh.prompts import ask, can_ask
from ascbuild.hosts.ssh.server_key import ServerKey
from ascbuild.progress import Progress

_ACCEPTING = ("accept-new", "no", "false", "off")
_COMMAND = "the output of KnownHostsCommand"
_ASK_FOR_ANOTHER = "ask its administrator for a new one"


@dataclass(frozen=True)
class _Entry:
    marker: str
    kind: str
    blob: bytes
    place: str
    file: Path | None
    """None for a line that `KnownHostsCommand` printed."""


class KnownHost:
    """What the user's files and command know about one server."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        alias = endpoint.option("hostkeyalias")
        self._principal = (alias or endpoint.hostname).lower()
        self._name = self._principal if alias else self._with_port(self._principal)

    def preferred(self, supported: Sequence[str]) -> list[str]:
        """The algorithms that we can check come first, so that a server with several keys shows one of those."""
        own, portless = self._known("ORDER", None)
        kinds = {entry.kind for entry in _marked("", own) or _marked("", portless)}
        has_authority = bool(_marked("@cert-authority", own + portless))

        def rank(name: str) -> tuple[bool, bool]:
            return name.endswith(CERTIFIED) != has_authority, key_kind(name).removesuffix(CERTIFIED) not in kinds

        return sorted(self._endpoint.allowed("HostKeyAlgorithms", supported), key=rank)

    def check(self, shown: PKey, address: str | None, progress: Progress) -> None:
        """Returns only if the key is trusted. `address` is the server's, where the connection is direct."""
        key, endpoint = ServerKey(shown), self._endpoint
        if endpoint.is_too_short(key.kind, shown.get_bits()):
            raise self._refusal(f"has {shown.get_bits()} bits, fewer than RequiredRSASize; {_ASK_FOR_ANOTHER}")
        own, portless = self._known("HOSTNAME", key)
        by_address = []
        if address and endpoint.enabled("checkhostip", False) and not ip_address(address).is_loopback:
            by_address = self._entries(address := self._with_port(address), "ADDRESS", key)
        self._check_revocation(key, own + portless + by_address)
        authorities = [entry.blob for entry in _marked("@cert-authority", own + portless)]
        if key.authority in authorities and key.is_certified_for(self._principal, endpoint):
            return
        self._check_unchanged(key, self._name, own)
        if address and endpoint.enabled("stricthostkeychecking", True):
            self._check_unchanged(key, address, by_address)
        if key.blob not in [entry.blob for entry in _marked("", own + portless)]:
            self._confirm(key)
            self._remember(key, progress)

    def _with_port(self, name: str) -> str:
        return name if self._endpoint.port == DEFAULT_PORT else f"[{name}]:{self._endpoint.port}"

    def _known(self, reason: str, key: ServerKey | None) -> tuple[list[_Entry], list[_Entry]]:
        """Like ssh, take what is known about the bare name too when nothing is about this port. It can only vouch."""
        own = self._entries(self._name, reason, key)
        is_unlisted = self._name != self._principal and not _marked("", own)
        return own, self._entries(self._principal, reason, key) if is_unlisted else []

    def _entries(self, name: str, reason: str, key: ServerKey | None) -> list[_Entry]:
        endpoint, entries = self._endpoint, list[_Entry]()
        for file in (*endpoint.user_known_hosts, *endpoint.global_known_hosts):
            with suppress(FileNotFoundError, NotADirectoryError):
                entries += _read(file.read_text(encoding="utf-8-sig", errors="replace"), name, file)
        if command := endpoint.option("knownhostscommand"):
            kind, text, fingerprint = (*key.line.split(), key.fingerprint) if key else ["NONE"] * 3
            tokens = {"H": name, "I": reason, "t": kind, "K": text, "f": fingerprint}
            try:
                ran = processes.run([endpoint.expanded(word, **tokens) for word in shlex.split(command)])
            except (OSError, ValueError) as error:
                raise self._refusal(f"cannot be checked, since KnownHostsCommand does not start: {error}") from None
            if ran.status:
                failure = f"KnownHostsCommand failed ({status_text(ran.status)})\n{ran.stderr}"
                raise self._refusal(f"cannot be checked, since {failure.strip()}")
            entries += _read(ran.stdout, name, None)
        return entries

    def _check_revocation(self, key: ServerKey, entries: list[_Entry]) -> None:
        places = [entry.place for entry in _marked("@revoked", entries) if entry.blob in (key.blob, key.authority)]
        if name := self._endpoint.option("revokedhostkeys"):
            try:
                places += [name] * key.is_revoked_in(self._endpoint.path(name))
            except (OSError, ValueError) as error:
                raise self._refusal(f"cannot be checked against RevokedHostKeys {name}: {error}") from None
        if places:
            raise self._refusal(f"is revoked in {places[0]}; {_ASK_FOR_ANOTHER}")

    def _check_unchanged(self, key: ServerKey, name: str, entries: list[_Entry]) -> None:
        if (known := _marked("", entries)) and key.blob not in [entry.blob for entry in known]:
            file = known[0].file
            removal = " with: " + shlex.join(["ssh-keygen", "-R", name, "-f", str(file)]) if file else " there"
            raise self._refusal(
                f"has changed: it is now {key}, which differs from {known[0].place}. Someone may be intercepting "
                f"the connection. If its administrator confirms the new key, remove the old one{removal}"
            )

    def _refusal(self, reason: str) -> UnavailableError:
        return UnavailableError(f"the host key of {self._endpoint} {reason}")

    def _confirm(self, key: ServerKey) -> None:
        policy = (self._endpoint.option("stricthostkeychecking") or "ask").lower()
        if policy in _ACCEPTING:
            return
        unknown = f"the host key of {self._endpoint} is not in known_hosts: {key}"
        if policy != "ask" or not can_ask(self._endpoint):
            raise UnavailableError(
                f"{unknown}. Check it and connect once with ssh, or set StrictHostKeyChecking accept-new for this host"
            )
        if ask(f"{unknown}\nTrust it and continue (yes/no)? ", secret=False).lower() != "yes":
            raise self._refusal("was not accepted")

    def _remember(self, key: ServerKey, progress: Progress) -> None:
        name = self._name
        if self._endpoint.enabled("hashknownhosts", False):
            name = _hashed(name, os.urandom(hashlib.sha1().digest_size))
        for file in self._endpoint.user_known_hosts[:1]:
            try:
                file.parent.mkdir(mode=0o700, exist_ok=True)
                unfinished = file.is_file() and file.read_bytes()[-1:] not in (b"", b"\n")
                with file.open("a", encoding="utf-8") as stream:
                    stream.write("\n" * unfinished + f"{name} {key.plain_line}\n")
                progress.note(f"added the host key of {self._endpoint} to {file}: {key}")
            except OSError as error:
                progress.note(f"warning: cannot add the host key of {self._endpoint} to {file}: {error.strerror}")


def _marked(marker: str, entries: list[_Entry]) -> list[_Entry]:
    return [entry for entry in entries if entry.marker == marker]


def _read(text: str, name: str, file: Path | None) -> Iterator[_Entry]:
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split()
        marker = words.pop(0) if words and words[0].startswith("@") else ""
        # Like ssh, pass over lines that make no sense.
        with suppress(ValueError, IndexError):
            if not words[0].startswith("#") and _applies(words[0], name):
                yield _Entry(marker, words[1], base64.b64decode(words[2]), f"{file or _COMMAND}:{number}", file)


def _applies(patterns: str, name: str) -> bool:
    if patterns.startswith("|1|"):
        return patterns == _hashed(name, base64.b64decode(patterns.split("|")[2]))
    fitting = [pattern for pattern in patterns.lower().split(",") if fits(pattern.removeprefix("!"), name)]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


def _hashed(name: str, salt: bytes) -> str:
    return "|1|" + "|".join(
        base64.b64encode(part).decode() for part in (salt, hmac.digest(salt, name.encode(), "sha1"))
    )
