"""Whatever reaches a host with `ssh` reaches it here, and whatever ssh would refuse is refused."""

import shlex
import subprocess
from contextlib import contextmanager

import pytest

from ascbuild.errors import RequestError, UnavailableError
from ascbuild.hosts.runner import processes
from ascbuild.hosts.ssh import config as ssh_config
from ascbuild.hosts.ssh.config import Destination, parse_destination
from tests.support.programs import need
from tests.support.sshd import LOOPBACK, USER, Sshd, free_port, make_key, public, wait_until


@pytest.fixture
def home_of(connect):
    """Logs in and tells which server answered."""

    def home_of(config, name="box"):
        with connect(config, name) as host:
            return host.call(processes.run, ["printenv", "HOME"]).stdout.strip()

    return home_of


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("npu-1", ("npu-1", None, None)),
        ("me@corp.example@10.0.0.7:2222", ("10.0.0.7", "me@corp.example", 2222)),
        ("ssh://me@host:22", ("host", "me", 22)),
        ("me@[fe80::1]:23", ("fe80::1", "me", 23)),
        ("::1", ("::1", None, None)),
        ("abc:22", ("abc", None, 22)),
    ],
)
def test_destinations(text, parts):
    assert parse_destination(text) == Destination(*parts)


@pytest.mark.parametrize("text", ["", "-oProxyCommand=x", "a b", "a;b", "$(id)@h", "h:0", "h:70000", "h:x", "me@"])
def test_what_is_no_destination_is_a_bad_request(text):
    with pytest.raises(RequestError, match="is not a host"):
        parse_destination(text)


def test_include_match_and_explicit_user_and_port(sshd, tmp_path, home_of):
    (tmp_path / "included").write_text(sshd.block("*", Port=None, User="nobody-here"))
    config = tmp_path / "config"
    config.write_text(f"Include {tmp_path}/included\nMatch originalhost box\n  Port {sshd.port}\n")
    assert home_of(config, f"{USER}@box") == str(sshd.home)
    assert home_of(config, f"{USER}@{LOOPBACK}:{sshd.port}") == str(sshd.home)
    with pytest.raises(UnavailableError, match="authentication failed for nobody-here"):
        home_of(config)


def test_a_machine_without_the_ssh_program(sshd, tmp_path, home_of, monkeypatch):
    monkeypatch.setattr(ssh_config.shutil, "which", lambda *_, **__: None)
    config = sshd.config(tmp_path)
    assert home_of(config) == str(sshd.home)
    config.write_text("Include other\n")
    with pytest.raises(UnavailableError, match="install openssh-client"):
        home_of(config)


def test_a_bad_configuration_is_a_bad_request(tmp_path, home_of):
    need("ssh")
    with pytest.raises(RequestError, match="does not exist"):
        home_of(tmp_path / "config")
    (tmp_path / "config").write_text("NoSuchOption yes\n")
    with pytest.raises(RequestError, match=r"(?i)nosuchoption"):
        home_of(tmp_path / "config")
    (tmp_path / "config").write_text(f"HostName {LOOPBACK}\nPort {free_port()}\nIdentityFile ~nobody-here/key\n")
    with pytest.raises(RequestError, match="~nobody-here/key names no known home folder"):
        home_of(tmp_path / "config")
    (tmp_path / "config").write_text("Host box\n ProxyJump other\nHost other\n ProxyJump box\n")
    with pytest.raises(RequestError, match="circle"):
        home_of(tmp_path / "config")


def test_jump_hosts_and_proxy_commands(sshd, tmp_path, home_of):
    config = tmp_path / "config"
    with Sshd(tmp_path / "gate") as gate:
        blocks = [
            gate.block("gate"),
            gate.block("inner", ProxyJump="gate"),
            sshd.block("listed", ProxyJump="gate,inner"),
            sshd.block("nested", ProxyJump="inner"),
            sshd.block("piped", ProxyCommand=f"ssh -F {shlex.quote(str(config))} -W %h:%p gate"),
            sshd.block("closed", ProxyJump="gate", Port=free_port()),
            sshd.block("broken", ProxyCommand="sh -c 'echo no route to %n >&2'"),
        ]
        config.write_text("".join(blocks))
        for name, hops in (("listed", 2), ("nested", 2), ("piped", 1)):
            before = gate.logins
            assert home_of(config, name) == str(sshd.home)
            assert gate.logins == before + hops
        with pytest.raises(UnavailableError, match="through its jump host: Connect failed"):
            home_of(config, "closed")
        with pytest.raises(UnavailableError, match="its ProxyCommand said: no route to broken"):
            home_of(config, "broken")


@pytest.mark.parametrize("kind", ["rsa", "ecdsa"])
def test_other_kinds_of_key_after_one_that_is_refused(sshd, tmp_path, home_of, kind):
    key = make_key(tmp_path / "my key", kind)
    sshd.authorized_keys.write_text(public(key))
    config = tmp_path / "config"
    config.write_text(sshd.block() + f'  IdentityFile "{key}"\n')
    assert home_of(config) == str(sshd.home)


def test_a_user_certificate(sshd, tmp_path, home_of):
    authority = make_key(tmp_path / "authority")
    subprocess.run(["ssh-keygen", "-q", "-s", authority, "-I", "me", "-n", USER, f"{sshd.key}.pub"], check=True)
    sshd.authorized_keys.write_text(f"cert-authority {public(authority)}")
    assert home_of(sshd.config(tmp_path)) == str(sshd.home)


@contextmanager
def agent_holding(key, address):
    with subprocess.Popen(
        ["ssh-agent", "-D", "-a", address.name], cwd=address.parent, stdout=subprocess.DEVNULL
    ) as agent:
        try:
            wait_until(address.exists)
            subprocess.run(["ssh-add", "-q", key], env={"SSH_AUTH_SOCK": address.name}, cwd=address.parent, check=True)
            yield
        finally:
            agent.terminate()


def test_the_agent(sshd, tmp_path, home_of, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    without_file = {"IdentityFile": tmp_path / "absent", "IdentityAgent": None}
    with agent_holding(sshd.key, tmp_path / "agent"):
        assert home_of(sshd.config(tmp_path, **without_file)) == str(sshd.home)
        with pytest.raises(UnavailableError, match="authentication failed"):
            home_of(sshd.config(tmp_path, **without_file, IdentitiesOnly="yes"))
    assert home_of(sshd.config(tmp_path, IdentityAgent=None)) == str(sshd.home)


def test_known_hosts_lines(sshd, tmp_path, home_of):
    config, name = sshd.config(tmp_path), f"[{LOOPBACK}]:{sshd.port}"
    key, other = public(sshd.host_key), public(make_key(tmp_path / "other"))
    trusted = [
        f"\ufeff{name} {key} 注释\r\n",
        f"# comment\nnonsense\n{name} ssh-ed25519 !\n@cert-authority *.example {other}\n{name} {other}\nx,{name} {key}",
        f"[127.0.0.?]:* {key}",
        f"{LOOPBACK} {key}",
    ]
    for text in trusted:
        sshd.known_hosts.write_text(text)
        assert home_of(config) == str(sshd.home)
    refused = {
        f"*,!{name},!{LOOPBACK} {key}": "is not in known_hosts: ssh-ed25519 SHA256:",
        f"[{LOOPBACK}]:1 {key}": "is not in known_hosts",
        f"{name} {key}\n@revoked * {key}": "is revoked in .*known_hosts:2",
        f"\n{name} {other}": "has changed.*known_hosts:2.*ssh-keygen -R",
    }
    logins = sshd.logins
    for text, message in refused.items():
        sshd.known_hosts.write_text(text)
        with pytest.raises(UnavailableError, match=message):
            home_of(config)
    with pytest.raises(UnavailableError, match="has changed"):
        home_of(sshd.config(tmp_path, StrictHostKeyChecking="no"))
    assert sshd.logins == logins


def test_accept_new_writes_a_hashed_line_that_ssh_and_we_can_read(sshd, tmp_path, home_of, notes):
    known = tmp_path / "new folder" / "known hosts"
    home_of(sshd.config(tmp_path, UserKnownHostsFile=known, StrictHostKeyChecking="accept-new", HashKnownHosts="yes"))
    assert "added the host key" in notes.lines[0]
    assert LOOPBACK not in known.read_text()
    strict = sshd.config(tmp_path, UserKnownHostsFile=known, StrictHostKeyChecking="yes")
    assert home_of(strict) == str(sshd.home)
    subprocess.run(["ssh", "-n", "-F", strict, "box", "true"], check=True)


def test_a_server_with_several_keys_shows_the_known_one(tmp_path, home_of):
    second = make_key(tmp_path / "second", "ecdsa")
    with Sshd(tmp_path / "server", f'HostKey "{second}"') as server:
        server.known_hosts.write_text(f"* {public(second)}")
        assert home_of(server.config(tmp_path)) == str(server.home)


@pytest.mark.parametrize(
    ("signing", "lines", "message"),
    [
        (["-n", LOOPBACK], "@cert-authority * {authority}", None),
        (["-n", "elsewhere"], "@cert-authority * {authority}", "not in known_hosts"),
        (["-n", LOOPBACK, "-V", "-2d:-1d"], "@cert-authority * {authority}", "not in known_hosts"),
        (["-n", LOOPBACK], "@cert-authority * {other}", "not in known_hosts"),
        (["-n", LOOPBACK], "@cert-authority * {authority}\n@revoked * {authority}", "is revoked"),
    ],
)
def test_host_certificates(tmp_path, home_of, signing, lines, message):
    authority, key = make_key(tmp_path / "authority"), make_key(tmp_path / "certified")
    subprocess.run(["ssh-keygen", "-q", "-h", "-s", authority, "-I", "host", *signing, f"{key}.pub"], check=True)
    with Sshd(tmp_path / "server", f'HostKey "{key}"', f'HostCertificate "{key}-cert.pub"') as server:
        server.known_hosts.write_text(lines.format(authority=public(authority), other=public(server.key)))
        if message:
            with pytest.raises(UnavailableError, match=message):
                home_of(server.config(tmp_path))
        else:
            assert home_of(server.config(tmp_path)) == str(server.home)
