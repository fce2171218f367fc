"""paramiko's transport, held to the algorithms that the SSH configuration allows."""

from collections.abc import Sequence
from typing import Any, cast

import paramiko

from ascbuild.hosts.ssh.config import CERTIFIED, Endpoint
from ascbuild.hosts.ssh.host_keys import KnownHost

_WINDOW_BYTES = 16 << 20
_PACKET_BYTES = 128 << 10
# Each option, with paramiko's names for our list and for the server's.
_LISTS = {
    "KexAlgorithms": ("preferred_kex", "kex_algo_list"),
    "HostKeyAlgorithms": ("preferred_keys", "server_key_algo_list"),
    "Ciphers": ("preferred_ciphers", "server_encrypt_algo_list"),
    "MACs": ("preferred_macs", "server_mac_algo_list"),
}


class Transport(paramiko.Transport):  # type: ignore[misc]
    # In place of paramiko's properties, which cannot be set, and always put plain keys before certificates.
    preferred_kex = preferred_keys = preferred_ciphers = preferred_macs = preferred_pubkeys = cast(Sequence[str], ())

    def __init__(self, stream: Any, endpoint: Endpoint, known: KnownHost) -> None:
        super().__init__(stream, default_window_size=_WINDOW_BYTES, default_max_packet_size=_PACKET_BYTES)
        self.auth_timeout = endpoint.connect_seconds
        self.banner_timeout = self.handshake_timeout = 2 * endpoint.connect_seconds
        self._offered: dict[str, list[str]] = {}
        self._supported = {option: getattr(super(Transport, self), ours) for option, (ours, _) in _LISTS.items()}
        for option, (ours, _) in _LISTS.items():
            setattr(self, ours, endpoint.allowed(option, self._supported[option]))
        self.preferred_keys = known.preferred(self._supported["HostKeyAlgorithms"])
        # GCM needs no separate MAC, which makes it the fastest for tensors.
        self.preferred_ciphers = sorted(self.preferred_ciphers, key=lambda name: "gcm" not in name)
        self.preferred_pubkeys = [
            name
            for name in super().preferred_pubkeys
            if endpoint.allowed("PubkeyAcceptedAlgorithms", [name, name + CERTIFIED])
        ]

    def _really_parse_kex_init(self, *arguments: Any, **options: Any) -> Any:
        """paramiko's own error does not say what the server offered."""
        self._offered = super()._really_parse_kex_init(*arguments, **options)
        return self._offered

    def disagreement(self) -> str | None:
        """Why no algorithm suits both sides, if that is so."""
        for option, (ours, theirs) in _LISTS.items():
            if (offered := self._offered.get(theirs)) and set(offered).isdisjoint(getattr(self, ours)):
                only = f"for {option} it offers only {', '.join(filter(str.isprintable, offered))}"
                if usable := [name for name in offered if name in self._supported[option]]:
                    return f"{only}. Of those, paramiko has {', '.join(usable)}; allow one in your SSH configuration"
                why = " (ssh-rsa signs with SHA-1)" * ("ssh-rsa" in offered)
                return (
                    f"{only}, which paramiko {paramiko.__version__} does not implement{why}. "
                    f"Ask its administrator to enable another, such as {self._supported[option][0]}"
                )
        return None
