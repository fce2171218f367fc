"""Logging in, in ssh's order: the agent's keys, key files, then the server's questions or a password."""

from __future__ import annotations

import base64
import copy
import io
import os
import socket
import termios
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import paramiko
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa
from paramiko.agent import AgentSSH

from ascbuild.errors import UnavailableError
from ascbuild.hosts.ssh.config import Endpoint, key_kind
from ascbuild.hosts.ssh.prompts import ask, can_ask

_METHODS = {
    "publickey": "pubkeyauthentication",
    "keyboard-interactive": "kbdinteractiveauthentication",
    "password": "passwordauthentication",
}

Attempt = Callable[[], list[str]]


class Login:
    def __init__(self, transport: paramiko.Transport, endpoint: Endpoint) -> None:
        self._transport, self._endpoint = transport, endpoint
        self._prompts = int(endpoint.option("numberofpasswordprompts") or 3) if can_ask(endpoint) else 0
        self._tried: list[str] = []
        self._offered = ["none"]

    def perform(self) -> None:
        endpoint = self._endpoint
        self._try(partial(self._transport.auth_none, endpoint.user))
        wanted = (endpoint.option("preferredauthentications") or ",".join(_METHODS)).split(",")
        methods = [name for name in wanted if name in _METHODS and endpoint.enabled(_METHODS[name], True)]
        with ExitStack() as stack:
            # A server may ask for several methods, one after the other.
            pending = {name: self._attempts(name, stack) for name in methods}
            while self._transport.is_active() and not self._transport.is_authenticated():
                attempt = next((a for name in methods if name in self._offered for a in pending[name]), None)
                if attempt is None:
                    break
                self._try(attempt)
        if not self._transport.is_authenticated():
            raise self._refusal()

    def _try(self, attempt: Attempt) -> None:
        try:
            self._offered = attempt()
        except paramiko.BadAuthenticationType as error:
            self._offered = error.allowed_types
        except paramiko.AuthenticationException as error:
            if "timeout" in str(error):
                raise TimeoutError from None
        except paramiko.SSHException:
            if self._transport.is_active():
                raise

    def _attempts(self, method: str, stack: ExitStack) -> Iterator[Attempt]:
        user = self._endpoint.user
        if method == "publickey":
            for label, key in self._keys(stack):
                option = self._ruling_out(key)
                self._tried.append(f"{label} (ruled out by {option})" if option else label)
                if not option:
                    yield partial(self._transport.auth_publickey, user, key)
            return
        for _ in range(self._prompts):
            self._tried.append(method)
            if method == "password":
                password = ask(f"{user}@{self._endpoint.hostname}'s password: ", secret=True)
                yield partial(self._transport.auth_password, user, password, fallback=False)
            else:
                yield self._interactively

    def _ruling_out(self, key: paramiko.PKey) -> str | None:
        """The option that forbids this key, if one does."""
        certificate = getattr(key, "public_blob", None)
        kind = certificate.key_type if certificate else key.get_name()
        accepted = self._endpoint.option("pubkeyacceptedalgorithms")
        if accepted and kind not in map(key_kind, accepted.split(",")):
            return "PubkeyAcceptedAlgorithms"
        return "RequiredRSASize" if self._endpoint.is_too_short(kind, key.get_bits()) else None

    def _interactively(self) -> list[str]:
        def answer(title: str, instructions: str, fields: Sequence[tuple[str, bool]]) -> list[str]:
            heading = "".join(f"{text}\n" for text in (title, instructions) if text)
            return [ask(f"{heading}({self._endpoint.alias}) {text}", secret=not echo) for text, echo in fields]

        # The time limit is for the server, and a person answers within this call.
        limit, self._transport.auth_timeout = self._transport.auth_timeout, None
        # paramiko asks on its own thread, where Ctrl-C would leave the terminal without echo.
        modes = termios.tcgetattr(0) if os.isatty(0) else None
        try:
            remaining: list[str] = self._transport.auth_interactive(self._endpoint.user, answer)
            return remaining
        finally:
            self._transport.auth_timeout = limit
            if modes:
                termios.tcsetattr(0, termios.TCSANOW, modes)

    def _keys(self, stack: ExitStack) -> Iterator[tuple[str, paramiko.PKey]]:
        """Keys that need a passphrase come last, so that nobody is asked for one that is not needed."""
        files = [file for file in self._endpoint.identity_files if file.exists()]
        held = {key.asbytes(): key for key in self._agent_keys(stack)}
        locked = []
        for file in files:
            if (blob := _public_blob(file)) in held:
                yield f"{file} in the agent", held.pop(blob)
                continue
            try:
                yield from self._with_certificates(file, load_key(file, None))
            except paramiko.PasswordRequiredException:
                locked.append(file)
        if not self._endpoint.enabled("identitiesonly", False):
            yield from (("the agent's keys", key) for key in held.values())
        for file in locked:
            yield from self._unlocked(file)

    def _unlocked(self, file: Path) -> Iterator[tuple[str, paramiko.PKey]]:
        for _ in range(self._prompts):
            if not (passphrase := ask(f"Enter passphrase for key '{file}': ", secret=True)):
                break
            if key := load_key(file, passphrase):
                yield from self._with_certificates(file, key)
                return
        self._tried.append(f"{file} (needs its passphrase: use a terminal, or ssh-add)")

    def _with_certificates(self, file: Path, key: paramiko.PKey | None) -> Iterator[tuple[str, paramiko.PKey]]:
        if key is None:
            self._tried.append(f"{file} (not an RSA, ECDSA or Ed25519 private key)")
            return
        yield str(file), key
        for certificate in filter(Path.exists, (Path(f"{file}-cert.pub"), *self._endpoint.certificate_files)):
            certified = copy.copy(key)
            with suppress(ValueError):
                certified.load_certificate(str(certificate))
                yield str(certificate), certified

    def _agent_keys(self, stack: ExitStack) -> Sequence[paramiko.PKey]:
        if not (address := self._endpoint.agent_socket):
            return ()
        connection, agent = stack.enter_context(socket.socket(socket.AF_UNIX)), AgentSSH()
        # A socket left by an agent that has ended is common, and ssh ignores it too.
        with suppress(OSError, paramiko.SSHException):
            connection.connect(address)
            agent._connect(connection)  # paramiko's public Agent reads only SSH_AUTH_SOCK, not IdentityAgent
        keys: Sequence[paramiko.PKey] = agent.get_keys()
        return keys

    def _refusal(self) -> UnavailableError:
        endpoint = self._endpoint
        tried = ", ".join(dict.fromkeys(self._tried)) or "nothing, since there is no key"
        if not self._transport.is_active():
            remedy = "It closed the connection; if the agent holds many keys, set IdentitiesOnly for this host"
        elif not self._prompts and {"password", "keyboard-interactive"} & set(self._offered):
            remedy = "It takes a password, which only a terminal can ask for; or install a key with ssh-copy-id"
        else:
            remedy = f"It takes: {', '.join(self._offered)}. Check User and IdentityFile in the SSH configuration"
        return UnavailableError(f"authentication failed for {endpoint.user} on {endpoint}; tried {tried}. {remedy}")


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


def _public_blob(file: Path) -> bytes:
    with suppress(OSError, ValueError, IndexError):
        return base64.b64decode((file if file.suffix == ".pub" else Path(f"{file}.pub")).read_bytes().split()[1])
    return b""
