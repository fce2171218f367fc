"""Checking a server's key against known_hosts. paramiko's own reader knows neither markers nor wildcards."""

from __future__ import annotations

import base64
import hashlib
import hmac
import os
import re
import shlex
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from paramiko import PKey

from ascbuild.errors import UnavailableError
from ascbuild.hosts.ssh.config import DEFAULT_PORT, Endpoint
from ascbuild.hosts.ssh.prompts import ask, can_ask
from ascbuild.progress import Progress

_CERTIFIED = "-cert-v01@openssh.com"
_ACCEPTING = ("accept-new", "no", "false", "off")


@dataclass(frozen=True)
class _Entry:
    marker: str
    kind: str
    blob: bytes
    file: Path
    line: int


class KnownHost:
    """The known_hosts lines that apply to one server."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        alias = endpoint.option("hostkeyalias")
        self._principal = (alias or endpoint.hostname).lower()
        plain = alias or endpoint.port == DEFAULT_PORT
        self._name = self._principal if plain else f"[{self._principal}]:{endpoint.port}"
        files = (*endpoint.user_known_hosts, *endpoint.global_known_hosts)
        self._entries = [entry for file in files for entry in _entries(file, self._name)]
        # Like ssh, take what is known about the bare name when nothing is about this port. It can only vouch.
        unlisted = not plain and not self._marked("")
        self._portless = [entry for file in files for entry in _entries(file, self._principal)] if unlisted else []

    def preferred(self, algorithms: Sequence[str]) -> tuple[str, ...]:
        """The kinds of key that we can check come first, so that a server with several shows one of those."""
        known = {entry.kind for entry in self._marked("") or self._portless}
        plain = [name for name in algorithms if not name.endswith(_CERTIFIED)]
        plain.sort(key=lambda name: ("ssh-rsa" if name.startswith("rsa-") else name) not in known)
        has_authority = any(entry.marker == "@cert-authority" for entry in (*self._entries, *self._portless))
        return (*(name + _CERTIFIED for name in plain if has_authority), *plain)

    def check(self, key: PKey, progress: Progress) -> None:
        """Returns only if the key is trusted."""
        blob, authority = key.asbytes(), self._signer(key)
        described = f"{key.get_name()} {_fingerprint(blob)}"
        entries = (*self._entries, *self._portless)
        for entry in entries:
            if entry.marker == "@revoked" and entry.blob in (blob, authority):
                raise UnavailableError(
                    f"the host key of {self._endpoint} is revoked in {entry.file}:{entry.line}; "
                    "ask its administrator for a new one"
                )
        if any((entry.marker, entry.blob) in (("", blob), ("@cert-authority", authority)) for entry in entries):
            return
        if known := self._marked(""):
            removal = shlex.join(["ssh-keygen", "-R", self._name, "-f", str(known[0].file)])
            raise UnavailableError(
                f"the host key of {self._endpoint} has changed: it is now {described}, which differs from "
                f"{known[0].file}:{known[0].line}. Someone may be intercepting the connection. "
                f"If its administrator confirms the new key, remove the old one with: {removal}"
            )
        self._confirm(described)
        self._remember(key, described, progress)

    def _marked(self, marker: str) -> list[_Entry]:
        return [entry for entry in self._entries if entry.marker == marker]

    def _signer(self, key: PKey) -> bytes | None:
        """The key of the authority that signed this one, if its certificate is valid for this host now."""
        if not key.public_blob:
            return None
        text = key.public_blob.key_type.encode() + b" " + base64.b64encode(key.public_blob.key_blob)
        with suppress(ValueError, InvalidSignature, UnsupportedAlgorithm):
            certificate = serialization.load_ssh_public_identity(text)
            assert isinstance(certificate, serialization.SSHCertificate)
            certificate.verify_cert_signature()
            names = [name.decode() for name in certificate.valid_principals]
            if (
                certificate.type == serialization.SSHCertificateType.HOST
                and certificate.valid_after <= time.time() < certificate.valid_before
                and not certificate.critical_options
                and (not names or any(_fits(name, self._principal) for name in names))
            ):
                form = serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH
                return base64.b64decode(certificate.signature_key().public_bytes(*form).split()[1])
        return None

    def _confirm(self, described: str) -> None:
        policy = (self._endpoint.option("stricthostkeychecking") or "ask").lower()
        if policy in _ACCEPTING:
            return
        unknown = f"the host key of {self._endpoint} is not in known_hosts: {described}"
        if policy != "ask" or not can_ask(self._endpoint):
            raise UnavailableError(
                f"{unknown}. Check it and connect once with ssh, or set StrictHostKeyChecking accept-new for this host"
            )
        if ask(f"{unknown}\nTrust it and continue (yes/no)? ", secret=False).lower() != "yes":
            raise UnavailableError(f"the host key of {self._endpoint} was not accepted")

    def _remember(self, key: PKey, described: str, progress: Progress) -> None:
        name = self._name
        if self._endpoint.enabled("hashknownhosts", False):
            name = _hashed(name, os.urandom(hashlib.sha1().digest_size))
        for file in self._endpoint.user_known_hosts[:1]:
            try:
                file.parent.mkdir(mode=0o700, exist_ok=True)
                unfinished = file.is_file() and file.read_bytes()[-1:] not in (b"", b"\n")
                with file.open("a", encoding="utf-8") as stream:
                    stream.write("\n" * unfinished + f"{name} {key.get_name()} {key.get_base64()}\n")
                progress.note(f"added the host key of {self._endpoint} to {file}: {described}")
            except OSError as error:
                progress.note(f"warning: cannot add the host key of {self._endpoint} to {file}: {error.strerror}")


def _entries(file: Path, name: str) -> Iterator[_Entry]:
    try:
        lines = file.read_text(encoding="utf-8-sig", errors="replace").split("\n")
    except (FileNotFoundError, NotADirectoryError):
        return
    for number, line in enumerate(lines, 1):
        words = line.split()
        marker = words.pop(0) if words and words[0].startswith("@") else ""
        # Like ssh, pass over lines that make no sense.
        with suppress(ValueError, IndexError):
            if not words[0].startswith("#") and _applies(words[0], name):
                yield _Entry(marker, words[1], base64.b64decode(words[2]), file, number)


def _applies(patterns: str, name: str) -> bool:
    if patterns.startswith("|1|"):
        return patterns == _hashed(name, base64.b64decode(patterns.split("|")[2]))
    fitting = [pattern for pattern in patterns.split(",") if _fits(pattern.removeprefix("!"), name)]
    return bool(fitting) and not any(pattern.startswith("!") for pattern in fitting)


def _fits(pattern: str, name: str) -> bool:
    return bool(re.fullmatch(re.escape(pattern.lower()).replace(r"\*", ".*").replace(r"\?", "."), name))


def _hashed(name: str, salt: bytes) -> str:
    return "|1|" + "|".join(
        base64.b64encode(part).decode() for part in (salt, hmac.digest(salt, name.encode(), "sha1"))
    )


def _fingerprint(blob: bytes) -> str:
    return "SHA256:" + base64.b64encode(hashlib.sha256(blob).digest()).decode().rstrip("=")
