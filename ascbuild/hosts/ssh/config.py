"""What the user's SSH configuration says about a destination."""

from __future__ import annotations

import getpass
import hashlib
import os
import re
import shlex
import shutil
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from ascbuild.errors import RequestError, UnavailableError
from ascbuild.hosts.runner import processes

DEFAULT_PORT = 22
CONNECT_SECONDS = 20.0
SILENCE_SECONDS = 30.0
CERTIFIED = "-cert-v01@openssh.com"

_WORD = r"[^\s'\"`$;&<>|(){}\[\],]+"
_DESTINATION = re.compile(
    rf"(?:ssh://)?(?:(?P<user>(?!-){_WORD})@)?"
    rf"(?:\[(?P<bracketed>[\w:.%]+)\]|(?P<bare>[0-9a-fA-F]*:[0-9a-fA-F]*:[\w:.%]*$)|(?P<host>(?!-)[\w.+/~=-]+))"
    r"(?::(?P<port>[0-9]{1,5}))?"
)
_DEFAULT_KEYS = ("~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519")
_NO = ("no", "false", "off")
# paramiko's reader would leave their lists and quotes unresolved.
_NEEDING_SSH = re.compile(r".*algorithms|.*keytypes|ciphers|macs|setenv|sendenv|knownhostscommand")


@dataclass(frozen=True)
class Destination:
    host: str
    user: str | None
    port: int | None


def parse_destination(text: str) -> Destination:
    found = _DESTINATION.fullmatch(text)
    if not found or not 0 < int(found["port"] or DEFAULT_PORT) < 1 << 16:
        raise RequestError(f"{text!r} is not a host; give an SSH alias, or [USER@]HOST[:PORT]")
    port = int(found["port"]) if found["port"] else None
    return Destination(found["bracketed"] or found["bare"] or found["host"], found["user"], port)


def fits(pattern: str, name: str) -> bool:
    """OpenSSH's patterns have `*` and `?`, and no `[...]`."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def key_kind(algorithm: str) -> str:
    """The kind of key that signs with an algorithm."""
    return re.sub(r"^rsa-sha2-\d+", "ssh-rsa", algorithm)


class Endpoint:
    """One SSH server, and how to reach it and log in."""

    def __init__(self, text: str, config_file: Path | None) -> None:
        destination = parse_destination(text)
        if config_file and not config_file.exists():
            raise RequestError(f"--ssh-config names {config_file}, which does not exist")
        self._options = _read_options(destination, config_file)
        self.alias = destination.host
        self.hostname = self.option("hostname") or destination.host
        self.port = destination.port or int(self.option("port") or DEFAULT_PORT)
        self.user = destination.user or self.option("user") or getpass.getuser()
        self.jumps = list(filter(None, (self.option("proxyjump") or "").split(",")))
        self.connect_seconds = float(self.option("connecttimeout") or 0) or CONNECT_SECONDS
        identities = self._options.get("identityfile", _DEFAULT_KEYS)
        self.identity_files = [self.path(name) for name in identities if name != "none"]
        self.certificate_files = [self.path(name) for name in self._options.get("certificatefile", ())]
        self.user_known_hosts = self._paths("userknownhostsfile", "~/.ssh/known_hosts")
        self.global_known_hosts = self._paths("globalknownhostsfile", "/etc/ssh/ssh_known_hosts")

    def __str__(self) -> str:
        address = f"{self.hostname} port {self.port}"
        return address if self.alias == self.hostname else f"{self.alias} ({address})"

    def option(self, name: str) -> str | None:
        value = self._options.get(name, ["none"])[0]
        return None if value == "none" else value

    def enabled(self, name: str, default: bool) -> bool:
        value = self.option(name)
        return default if value is None else value.lower() not in _NO

    def allowed(self, name: str, algorithms: Sequence[str]) -> list[str]:
        """Those of the algorithms that a list such as `Ciphers` has, in its order."""
        listed = self.option(name.lower())
        # paramiko knows this one only under its older name.
        names = re.sub(r"curve25519-sha256(?!@)", r"\g<0>@libssh.org", listed).split(",") if listed else algorithms
        return [algorithm for algorithm in dict.fromkeys(names) if algorithm in algorithms]

    def is_too_short(self, kind: str, bits: int) -> bool:
        return kind.startswith("ssh-rsa") and bits < int(self.option("requiredrsasize") or 1024)

    @property
    def variables(self) -> dict[bytes, bytes]:
        """What `SendEnv` and `SetEnv` offer to the server."""
        patterns = self._options.get("sendenv", ())
        sent = {name: value for name, value in os.environ.items() if any(fits(one, name) for one in patterns)}
        sent.update(setting.partition("=")[::2] for setting in self._options.get("setenv", ()))
        return {os.fsencode(name): os.fsencode(value) for name, value in sent.items()}

    @property
    def source_address(self) -> tuple[str, int] | None:
        """A socket of the other family cannot be bound to a family's wildcard, and so is passed over."""
        wildcard = {"inet": "0.0.0.0", "inet6": "::"}.get(self.option("addressfamily") or "")
        return (address, 0) if (address := self.option("bindaddress") or wildcard) else None

    @property
    def proxy_command(self) -> str | None:
        command = self.option("proxycommand")
        return command and self._expand(command, shlex.quote, {})

    @property
    def silence_seconds(self) -> float:
        """How long the host may say nothing before it counts as gone."""
        interval, count = self.option("serveraliveinterval") or 0, self.option("serveralivecountmax") or 3
        return float(interval) * max(int(count), 1) or SILENCE_SECONDS

    @property
    def agent_socket(self) -> str | None:
        named = self._options.get("identityagent", ["SSH_AUTH_SOCK"])[0]
        if named == "SSH_AUTH_SOCK" or re.fullmatch(r"\$\w+", named):
            return os.environ.get(named.lstrip("$"))
        return None if named == "none" else str(self.path(named))

    def _paths(self, name: str, default: str) -> list[Path]:
        # `ssh -G` joins these with spaces and quotes none, so a space only separates where a new path starts.
        listed = re.split(r" (?=[/~])", self._options.get(name, [default])[0])
        return [self.path(path) for path in listed if path != "none"]

    def path(self, text: str) -> Path:
        try:
            return Path(self.expanded(text)).expanduser()
        except RuntimeError:
            raise RequestError(f"{text} names no known home folder; correct the SSH configuration") from None

    def expanded(self, text: str, **tokens: str) -> str:
        """With `${VARIABLE}` and the `%` tokens replaced. `tokens` adds to those."""
        text = re.sub(r"\$\{(\w+)\}", lambda found: os.environ.get(found[1], found[0]).replace("%", "%%"), text)
        return self._expand(text, str, tokens)

    def _expand(self, text: str, quote: Callable[[str], str], more: dict[str, str]) -> str:
        here = socket.gethostname()
        tokens: dict[str, Callable[[], object]] = {
            "C": lambda: hashlib.sha1(f"{here}{self.hostname}{self.port}{self.user}".encode()).hexdigest(),
            "d": Path.home,
            "h": lambda: self.hostname,
            "i": os.getuid,
            "k": lambda: self.option("hostkeyalias") or self.alias,
            "L": lambda: here.partition(".")[0],
            "l": lambda: here,
            "n": lambda: self.alias,
            "p": lambda: self.port,
            "r": lambda: self.user,
            "u": getpass.getuser,
            "%": lambda: "%",
        }
        pattern = f"%([{''.join([*tokens, *more])}])"
        return re.sub(pattern, lambda token: quote(more.get(token[1]) or str(tokens[token[1]]())), text)


def _read_options(destination: Destination, config_file: Path | None) -> dict[str, list[str]]:
    """OpenSSH resolves its own configuration exactly, with Include and Match, and without connecting."""
    program = shutil.which("ssh") or shutil.which("ssh", path=os.defpath)
    if not program:
        return _read_without_ssh(destination, config_file or Path("~/.ssh/config").expanduser())
    command = [program, "-G", "-T"]
    for flag, value in (("-F", config_file), ("-l", destination.user), ("-p", destination.port)):
        command += [flag, str(value)] if value else []
    done = processes.run([*command, "--", destination.host], decode=os.fsdecode)
    if done.status:
        raise RequestError(f"ssh cannot use its configuration: {done.stderr.strip()}")
    options: dict[str, list[str]] = {}
    for line in done.stdout.splitlines():
        name, _, value = line.partition(" ")
        # The option's name before OpenSSH 8.5.
        options.setdefault(name.replace("pubkeyacceptedkeytypes", "pubkeyacceptedalgorithms"), []).append(value)
    return options


def _read_without_ssh(destination: Destination, file: Path) -> dict[str, list[str]]:
    from paramiko import SSHConfig, SSHException

    text = file.read_text(encoding="utf-8-sig", errors="replace") if file.exists() else ""
    if re.search(r"^\s*(include|match)\b", text, re.IGNORECASE | re.MULTILINE):
        raise UnavailableError(f"{file} uses Include or Match, which takes the ssh program; install openssh-client")
    try:
        found = SSHConfig.from_text(text).lookup(destination.host)
    except SSHException as error:
        raise RequestError(f"{file}: {error}") from None
    if needing := next(filter(_NEEDING_SSH.fullmatch, found), None):
        raise UnavailableError(f"{file} uses {needing}, which takes the ssh program; install openssh-client")
    return {name: value if isinstance(value, list) else [value] for name, value in found.items() if value}
