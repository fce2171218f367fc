"""Key files, and passwords that succeed. OpenSSH checks those against real accounts, so paramiko plays the server."""

import socket
import threading

import paramiko
import pytest

from ascbuild.hosts.ssh import login
from ascbuild.hosts.ssh.config import Endpoint
from ascbuild.hosts.ssh.connection import Connection
from ascbuild.hosts.ssh.login import load_key
from tests.support.programs import need
from tests.support.sshd import LOOPBACK, keygen, make_key, public


class Gatekeeper(paramiko.ServerInterface):
    """Wants each of `methods` in turn."""

    def __init__(self, methods):
        self.methods = list(methods)

    def get_allowed_auths(self, username):
        return self.methods[0]

    def judge(self, method, is_right):
        if not is_right or method != self.methods[0]:
            return paramiko.AUTH_FAILED
        self.methods.pop(0)
        return paramiko.AUTH_PARTIALLY_SUCCESSFUL if self.methods else paramiko.AUTH_SUCCESSFUL

    def check_auth_publickey(self, username, key):
        return self.judge("publickey", True)

    def check_auth_password(self, username, password):
        return self.judge("password", password == "密码")

    def check_auth_interactive(self, username, submethods):
        return paramiko.InteractiveQuery("", "", ("Code: ", False))

    def check_auth_interactive_response(self, responses):
        return self.judge("keyboard-interactive", responses == ["密码"])


@pytest.mark.parametrize(
    ("methods", "question"),
    [
        (["password"], f"me@{LOOPBACK}'s password: "),
        (["keyboard-interactive"], "(box) Code: "),
        (["publickey", "keyboard-interactive"], "(box) Code: "),
    ],
)
def test_a_second_try_at_the_secret_logs_in(tmp_path, monkeypatch, notes, methods, question):
    need("ssh")
    key, asked = make_key(tmp_path / "key"), []

    def ask(text, *, secret):
        asked.append((text, secret))
        return "wrong" if len(asked) == 1 else "密码"

    def serve():
        server = paramiko.Transport(listener.accept()[0])
        server.add_server_key(paramiko.Ed25519Key.from_private_key_file(str(key)))
        server.start_server(server=Gatekeeper(methods))

    monkeypatch.setattr(login, "ask", ask)
    monkeypatch.setattr(login, "can_ask", lambda endpoint: True)
    config = tmp_path / "config"
    with socket.create_server((LOOPBACK, 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        config.write_text(
            f"HostName {LOOPBACK}\nPort {listener.getsockname()[1]}\nUser me\nIdentityFile {key}\nIdentityAgent none\n"
            f"UserKnownHostsFile {tmp_path}/known\nGlobalKnownHostsFile none\nStrictHostKeyChecking accept-new\n"
        )
        connection = Connection(config, notes)
        try:
            assert connection.open(Endpoint("box", config)).is_authenticated()
        finally:
            connection.close()
    assert asked == [(question, True)] * 2


@pytest.mark.parametrize("options", [["-t", "ed25519"], ["-t", "ecdsa"], ["-t", "ecdsa", "-m", "PEM"]])
def test_key_files_load_whatever_their_padding(tmp_path, options):
    for length in range(8):
        file, passphrase = tmp_path / str(length), "口令 words" * (length == 7)
        comment = "x" * length + "密"
        keygen(*options, "-a", "1", "-N", passphrase, "-C", comment, "-f", file)
        assert load_key(file, passphrase).get_base64() == public(file).split()[1]
    assert load_key(file, "wrong") is None
    with pytest.raises(paramiko.PasswordRequiredException):
        load_key(file, None)
