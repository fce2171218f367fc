"""Options that restrict a connection. OpenSSH's own client must come to the same verdict on each."""

import shlex
import subprocess

import paramiko
import pytest

from ascbuild.errors import UnavailableError
from ascbuild.hosts.runner import processes
from ascbuild.hosts.ssh import config as ssh_config
from ascbuild.hosts.ssh.config import Endpoint
from ascbuild.hosts.ssh.connection import Connection
from ascbuild.hosts.ssh.host_keys import KnownHost
from tests.support.sshd import LOOPBACK, USER, Sshd, keygen, make_key, public


@pytest.fixture
def verdict(tmp_path, notes):
    """The transport, or None after a refusal that matches. `is_stricter` marks one that ssh need not share."""

    def verdict(server, refusal=None, is_stricter=False, **options):
        config, logins = server.config(tmp_path, BatchMode="yes", UpdateHostKeys="no", **options), server.logins
        resolved = subprocess.run(["ssh", "-G", "-F", config, "box"], capture_output=True)
        if b"Bad configuration option" in resolved.stderr:
            pytest.skip(f"this OpenSSH is too old for {', '.join(options)}")
        connection, transport = Connection(config, notes), None
        try:
            if refusal:
                with pytest.raises(UnavailableError, match=refusal):
                    connection.open(Endpoint("box", config))
                assert server.logins == logins
            else:
                transport = connection.open(Endpoint("box", config))
        finally:
            connection.close()
        # The default key exchange takes a third of a second.
        quick = [] if "KexAlgorithms" in options else ["-o", "KexAlgorithms=curve25519-sha256"]
        theirs = subprocess.run(["ssh", "-n", *quick, "-F", config, "box", "true"], capture_output=True, text=True)
        assert is_stricter or bool(theirs.returncode) == bool(refusal), theirs.stderr
        return transport

    return verdict


def certified_server(folder, kind="ed25519", *signing):
    authority, key = make_key(folder / "authority", kind), make_key(folder / "certified")
    keygen("-h", "-s", authority, "-I", "host", "-z", "7", "-n", LOOPBACK, *signing, f"{key}.pub")
    server = Sshd(folder / "server", f'HostKey "{key}"', f'HostCertificate "{key}-cert.pub"')
    server.known_hosts.write_text(f"@cert-authority * {public(authority)}\n")
    return server, authority, key


def test_revoked_host_keys(sshd, tmp_path, verdict):
    file, other = tmp_path / "revoked keys", public(sshd.key)
    verdict(sshd, "cannot be checked against RevokedHostKeys.*No such file", RevokedHostKeys=file)
    lists = {
        "": None,
        f"# comment\n\n{other} old\n": None,
        f"{other}\n  {public(sshd.host_key)} lost\n": "is revoked in .*revoked keys",
        "no key here\n": "'no key here' is not a public key",
        "SSHKRL\n\0cut": "cannot be checked",
    }
    for text, refusal in lists.items():
        file.write_text(text)
        verdict(sshd, refusal, RevokedHostKeys=file)
    for key, refusal in ((sshd.key, None), (sshd.host_key, "is revoked")):
        keygen("-k", "-f", file, f"{key}.pub")
        verdict(sshd, refusal, RevokedHostKeys=file)
    sshd.known_hosts.write_text("")
    verdict(sshd, "is revoked", RevokedHostKeys=file, StrictHostKeyChecking="no")


def test_revoked_certificates_and_authorities(tmp_path, verdict):
    (server, authority, key), file = certified_server(tmp_path), tmp_path / "revoked"
    with server:
        for listed in (authority, key, f"{key}-cert"):
            file.write_text(public(listed) + "\n")
            verdict(server, "is revoked", RevokedHostKeys=file)
        lines = {"serial: 8": None, "serial: 7": "is revoked", f"key: {public(authority)}": "is revoked"}
        for line, refusal in lines.items():
            (tmp_path / "lines").write_text(line + "\n")
            keygen("-k", "-s", f"{authority}.pub", "-f", file, tmp_path / "lines")
            verdict(server, refusal, RevokedHostKeys=file)


def test_an_authority_that_signs_with_sha1_must_be_allowed(tmp_path, verdict):
    with certified_server(tmp_path, "rsa", "-t", "ssh-rsa")[0] as server:
        verdict(server, "not in known_hosts")
        verdict(server, CASignatureAlgorithms="+ssh-rsa")


def test_known_hosts_command(sshd, tmp_path, verdict):
    program, lines, log = tmp_path / "look up", tmp_path / "lines", tmp_path / "log"
    program.write_text(f'#!/bin/sh\nprintf "%s|" "$@" >> {log}; echo >> {log}; exec cat {lines}\n')
    program.chmod(0o755)
    options = {"KnownHostsCommand": f"{shlex.quote(str(program))} %I %H '%t; $x' %f %K %n"}
    verdict(sshd, r"(?s)KnownHostsCommand failed \(exit status 1\).*No such file", **options)
    verdict(sshd, "KnownHostsCommand does not start", is_stricter=True, KnownHostsCommand=tmp_path / "absent")
    lines.write_text(f"@revoked * {public(sshd.host_key)}\n")
    verdict(sshd, "revoked in the output of KnownHostsCommand:1", **options)
    sshd.known_hosts.rename(lines)
    log.unlink()
    verdict(sshd, **options)
    order, ours, *theirs = log.read_text().splitlines()
    assert (order, ours) == (f"ORDER|[{LOOPBACK}]:{sshd.port}|NONE; $x|NONE|NONE|box|", theirs[-1])
    lines.write_text(f"* {public(sshd.key)}\n")
    verdict(sshd, "has changed", StrictHostKeyChecking="accept-new", **options)


def test_algorithms_are_those_that_the_configuration_allows(tmp_path, verdict):
    second = make_key(tmp_path / "second", "ecdsa")
    with Sshd(tmp_path / "server", f'HostKey "{second}"', "Ciphers aes128-gcm@openssh.com,aes256-ctr") as server:
        server.known_hosts.write_text(f"* {public(server.host_key)}\n* {public(second)}\n")
        assert verdict(server, HostKeyAlgorithms="-ssh-ed25519").host_key_type == "ecdsa-sha2-nistp256"
        used = verdict(server, Ciphers="-*gcm*", MACs="hmac-sha2-512", KexAlgorithms="curve25519-sha256")
        assert (used.host_key_type, used.local_cipher, used.local_mac) == ("ssh-ed25519", "aes256-ctr", "hmac-sha2-512")
        verdict(server, "for HostKeyAlgorithms it offers only.*allow one in", HostKeyAlgorithms="rsa-sha2-512")
        verdict(server, "for Ciphers it offers only", Ciphers="chacha20-poly1305@openssh.com")
        verdict(server, "for KexAlgorithms it offers only", KexAlgorithms="diffie-hellman-group1-sha1")
        verdict(server, r"user_key \(ruled out by PubkeyAcceptedAlgorithms", PubkeyAcceptedAlgorithms="ecdsa-*")


def test_rsa_keys_that_are_short_or_sign_with_sha1(tmp_path, verdict):
    keygen("-t", "rsa", "-b", "1024", "-N", "", "-C", "", "-f", key := tmp_path / "short")
    with Sshd(tmp_path / "old", f'HostKey "{key}"', "HostKeyAlgorithms ssh-rsa") as server:
        server.known_hosts.write_text(f"* {public(key)}\n")
        message = r"offers only ssh-rsa, which paramiko \S+ does not implement \(ssh-rsa signs with SHA-1"
        verdict(server, message, is_stricter=True, HostKeyAlgorithms="+ssh-rsa")
    with Sshd(tmp_path / "new", f'HostKey "{key}"') as server:
        server.authorized_keys.write_text(public(key))
        verdict(server, "ruled out by RequiredRSASize", IdentityFile=key, RequiredRSASize=2048)
        server.known_hosts.write_text(f"* {public(key)}\n")
        verdict(server, IdentityFile=key)
        verdict(server, "has 1024 bits, fewer than RequiredRSASize", RequiredRSASize=2048)


def test_the_route(sshd, verdict):
    verdict(sshd, BindAddress="127.0.0.2")
    assert sshd.log.read_text().count(f"Accepted publickey for {USER} from 127.0.0.2 ") == 2
    verdict(sshd, AddressFamily="inet")
    verdict(sshd, "cannot connect", AddressFamily="inet6")
    verdict(sshd, "does not implement BindInterface", is_stricter=True, BindInterface="lo")
    verdict(sshd, "does not implement ProxyUseFdpass", ProxyCommand="true", ProxyUseFdpass="yes")


def test_another_key_for_the_address(sshd, tmp_path, notes):
    """Nothing connects: ssh does not check an address on loopback, and neither do we."""
    with sshd.known_hosts.open("a") as lines:
        lines.write(f"[192.0.2.1]:{sshd.port} {public(sshd.key)}\n")

    def check(address, **options):
        known = KnownHost(Endpoint("box", sshd.config(tmp_path, **options)))
        known.check(paramiko.PKey.from_path(sshd.host_key), address, notes)

    check("192.0.2.1", CheckHostIP="no")
    check("192.0.2.2", CheckHostIP="yes")
    with pytest.raises(UnavailableError, match=r"has changed.*known_hosts:2.*-R '\[192"):
        check("192.0.2.1", CheckHostIP="yes")


def test_variables_reach_a_server_that_accepts_them(tmp_path, connect, monkeypatch):
    for name in ("OURS_SENT", "OURS_SET", "OURS_KEPT"):
        monkeypatch.setenv(name, "from here")
    with Sshd(tmp_path / "server", "AcceptEnv OURS_*") as server:
        config = server.config(tmp_path, SendEnv="OURS_S*", SetEnv='OURS_SET="数 $(x)=y" REFUSED=1')
        with connect(config) as host:
            printed = host.call(processes.run, ["printenv", "OURS_SENT", "OURS_SET", "OURS_KEPT", "REFUSED"]).stdout
    assert printed == "from here\n数 $(x)=y\n"


def test_without_the_ssh_program_a_restriction_is_not_ignored(tmp_path, monkeypatch):
    monkeypatch.setattr(ssh_config.shutil, "which", lambda *_, **__: None)
    (tmp_path / "config").write_text("Ciphers -aes128-ctr\n")
    with pytest.raises(UnavailableError, match="uses ciphers, which takes the ssh program"):
        Endpoint("box", tmp_path / "config")
