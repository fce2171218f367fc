import pytest

from ascbuild.hosts.ssh.host import SshHost
from ascbuild.settings import HostSettings
from tests.support.notes import Notes
from tests.support.sshd import Network, Sshd


@pytest.fixture
def notes():
    return Notes()


@pytest.fixture
def sshd(tmp_path):
    with Sshd(tmp_path / "server") as server:
        yield server


@pytest.fixture
def network(sshd):
    with Network(sshd.port) as proxy:
        yield proxy


@pytest.fixture
def connect(notes):
    def connect(config, name="box", **settings):
        return SshHost(name, HostSettings(**settings), config, notes)

    return connect
