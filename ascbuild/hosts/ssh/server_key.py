"""The key that a server shows, its certificate, and whether `RevokedHostKeys` lists either."""

import base64
import hashlib
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from paramiko import Message, PKey

from ascbuild.hosts.runner import processes
from ascbuild.hosts.ssh.config import CERTIFIED, Endpoint, fits

_KRL_MAGIC = b"SSHKRL\n\0"


class ServerKey:
    def __init__(self, key: PKey) -> None:
        self.kind, self.blob = key.get_name(), key.asbytes()
        self.fingerprint = "SHA256:" + _text(hashlib.sha256(self.blob).digest()).rstrip("=")
        self.plain_line = f"{self.kind} {_text(self.blob)}"
        self._shown = key.public_blob.key_blob if key.public_blob else self.blob
        self.line = f"{Message(self._shown).get_text()} {_text(self._shown)}"
        """With its certificate, if it has one."""
        self._certificate, self.authority = None, b""
        with suppress(ValueError, UnsupportedAlgorithm):
            if isinstance(found := _load(self.line), serialization.SSHCertificate):
                self._certificate, self.authority = found, _blob(found.signature_key())

    def __str__(self) -> str:
        return f"{self.kind} {self.fingerprint}"

    def is_certified_for(self, name: str, endpoint: Endpoint) -> bool:
        """Whether `authority` vouches for it as the key of that host, now."""
        if not (certificate := self._certificate):
            return False
        try:
            certificate.verify_cert_signature()
        except InvalidSignature:
            return False
        # The signature follows the authority's key, and starts with the name of its algorithm.
        algorithm = Message(Message(self._shown.rpartition(self.authority)[2]).get_string()).get_text()
        names = [principal.decode(errors="replace") for principal in certificate.valid_principals]
        return (
            certificate.type == serialization.SSHCertificateType.HOST
            and certificate.valid_after <= time.time() < certificate.valid_before
            and not certificate.critical_options
            and (not names or any(fits(pattern.lower(), name) for pattern in names))
            and bool(endpoint.allowed("CASignatureAlgorithms", [algorithm]))
        )

    def is_revoked_in(self, file: Path) -> bool:
        """The file is a KRL or a list of keys. Raises ValueError if it is neither."""
        content = file.read_bytes()
        if not content.startswith(_KRL_MAGIC):
            lines = map(str.strip, content.decode(errors="replace").split("\n"))
            listed = {_listed_key(line) for line in lines if line and not line.startswith("#")}
            return not listed.isdisjoint((self.blob, self.authority))
        with tempfile.NamedTemporaryFile("w", buffering=1) as shown:
            print(self.line, file=shown)
            asked = processes.run(["ssh-keygen", "-Q", "-f", str(file), shown.name])
        if asked.status not in (0, 1):
            raise ValueError(asked.stderr.strip())
        return asked.status == 1


def _listed_key(line: str) -> bytes:
    """A certificate stands for its key."""
    with suppress(ValueError, UnsupportedAlgorithm):
        kind, text, *_ = line.split()
        if kind.endswith(CERTIFIED) and isinstance(found := _load(line), serialization.SSHCertificate):
            return _blob(found.public_key())
        if Message(blob := base64.b64decode(text, validate=True)).get_text() == kind:
            return blob
    raise ValueError(f"{line[:40]!r} is not a public key")


def _load(line: str) -> serialization.SSHCertificate | serialization.SSHPublicKeyTypes:
    return serialization.load_ssh_public_identity(line.encode())


def _blob(key: serialization.SSHPublicKeyTypes) -> bytes:
    line = key.public_bytes(serialization.Encoding.OpenSSH, serialization.PublicFormat.OpenSSH)
    return base64.b64decode(line.split()[1])


def _text(blob: bytes) -> str:
    return base64.b64encode(blob).decode()
