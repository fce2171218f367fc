"""The user's key files."""

import base64
import io
import os
from contextlib import suppress
from pathlib import Path

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa


def load_key(file: Path, passphrase: str | None) -> paramiko.PKey | None:
    """By cryptography, because paramiko's parser rejects some keys whose text happens to need no padding."""
    data, password = file.read_bytes(), os.fsencode(passphrase) if passphrase else None
    read = serialization.load_ssh_private_key if b"OPENSSH PRIVATE" in data else serialization.load_pem_private_key
    try:
        key = read(data, password)
    except (TypeError, ValueError, UnsupportedAlgorithm) as error:
        if password is None and "password" in str(error).lower():
            raise paramiko.PasswordRequiredException from None
        return None
    if isinstance(key, rsa.RSAPrivateKey):
        return paramiko.RSAKey(key=key)
    if isinstance(key, ec.EllipticCurvePrivateKey):
        return paramiko.ECDSAKey(vals=(key, key.public_key()))
    if isinstance(key, ed25519.Ed25519PrivateKey):
        plain = serialization.Encoding.PEM, serialization.PrivateFormat.OpenSSH, serialization.NoEncryption()
        return paramiko.Ed25519Key(file_obj=io.StringIO(key.private_bytes(*plain).decode()))
    return None


def public_blob(file: Path) -> bytes:
    with suppress(OSError, ValueError, IndexError):
        return base64.b64decode((file if file.suffix == ".pub" else Path(f"{file}.pub")).read_bytes().split()[1])
    return b""
