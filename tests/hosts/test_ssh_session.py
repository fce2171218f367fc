"""The runner on a host: how it starts, what it keeps, and that nothing outlives it."""

import os
import signal
import socket
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import HostLostError
from ascbuild.hosts.runner import processes, store
from ascbuild.hosts.ssh import transfers
from tests.support.sshd import LOOPBACK, Sshd, read_on, wait_until, write_on

IMPATIENT = {"ServerAliveInterval": 1, "ServerAliveCountMax": 2}
# The first sleep is orphaned, in a session of its own.
STUBBORN = ["sh", "-c", "(setsid sleep 600 >/dev/null 2>&1 &); trap '' HUP TERM; exec tail -f /dev/null"]


def write(path, size):
    path.write_bytes(os.urandom(size))
    return path


def stored_sizes(sshd):
    return sorted(file.stat().st_size for file in sshd.cache.glob("store/*"))


def test_a_prefix_and_a_python_reach_the_shell_as_text(sshd, tmp_path, connect):
    python = tmp_path / "my $python's; dir" / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    word = "$(echo no) `x` 'y' \"z\" *"
    with connect(sshd.config(tmp_path), prefix=("env", f"WORD={word}"), python=str(python)) as host:
        assert host.call(processes.run, ["printenv", "WORD"]).stdout == word + "\n"
        assert any(line.startswith(str(python)) for line in sshd.processes().values())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"python": "/bin/false"}, "has no Python 3.7 or newer"),
        ({"prefix": ("no-such-docker", "exec")}, r"(?s)exit status 127.*no-such-docker.*prefix"),
        ({"prefix": ("sh", "-c", '"$@" </dev/null', "sh")}, "must pass standard input on"),
    ],
)
def test_a_runner_that_cannot_start(sshd, tmp_path, connect, settings, message):
    with connect(sshd.config(tmp_path), **settings) as host, pytest.raises(UnavailableError, match=message):
        host.scratch()


def test_a_port_that_never_answers(sshd, tmp_path, connect):
    with socket.create_server((LOOPBACK, 0)) as silent:
        config = sshd.config(tmp_path, Port=silent.getsockname()[1], ConnectTimeout=1)
        with connect(config) as host, pytest.raises(UnavailableError, match="no answer within 1 s"):
            host.scratch()


def test_a_long_quiet_command_is_not_a_frozen_host(sshd, tmp_path, connect):
    with connect(sshd.config(tmp_path, **IMPATIENT)) as host:
        assert host.call(processes.run, ["sleep", "4.5"]).status == 0


@pytest.mark.parametrize("mishap", ["close", "cut", "frozen", "server killed", "guardian ended"])
def test_no_process_or_folder_is_left(sshd, network, tmp_path, connect, mishap):
    config = sshd.config(tmp_path, Port=network.port, **(IMPATIENT if mishap == "frozen" else {}))
    with ThreadPoolExecutor(1) as pool, connect(config) as host:
        server = int(host.call(processes.run, ["sh", "-c", "echo $PPID"]).stdout)
        guardian = int(Path(f"/proc/{server}/stat").read_text().rpartition(")")[2].split()[1])
        assert [stat.S_IMODE(run.stat().st_mode) for run in sshd.cache.glob("runs/*")] == [0o700]
        running = pool.submit(host.start_worker().request, processes.run, 600, argv=STUBBORN)
        wait_until(lambda: sshd.runs("tail") and sshd.runs("sleep"))
        action, message = {
            "close": (host.close, "was closed"),
            "cut": (lambda: setattr(network, "state", "cut"), "the connection to box was lost"),
            "frozen": (lambda: setattr(network, "state", "frozen"), "stopped answering.* for 2 s"),
            "server killed": (lambda: os.kill(server, signal.SIGKILL), "runner on box ended with status 137"),
            "guardian ended": (lambda: os.kill(guardian, signal.SIGTERM), "runner on box ended"),
        }[mishap]
        action()
        with pytest.raises(HostLostError, match=message):
            running.result()
        with pytest.raises(HostLostError, match=message):
            host.scratch()
    sshd.wait_until_idle()


def test_a_jump_host_that_freezes_during_a_transfer(sshd, network, tmp_path, connect):
    with Sshd(tmp_path / "inner") as inner:
        config = tmp_path / "config"
        config.write_text(sshd.block("gate", Port=network.port) + inner.block(ProxyJump="gate", **IMPATIENT))
        with connect(config) as host:
            folder = host.scratch()
            network.state = "frozen"
            with pytest.raises(HostLostError, match="stopped answering"):
                write_on(host, f"{folder}/large", bytes(32 << 20))
        inner.wait_until_idle()


def test_the_store_skips_what_it_has_and_replaces_what_is_damaged(sshd, tmp_path, connect, notes):
    config, file = sshd.config(tmp_path), write(tmp_path / "kernel.o", 200_000)
    for expected in (["uploaded 1 file to box, 195.3 KiB"], []):
        notes.lines.clear()
        with connect(config) as host:
            host.upload(file)
        assert notes.lines == expected
    (stored,) = sshd.cache.glob("store/*")
    write(stored, 200_000)
    with connect(config) as host:
        assert read_on(host, host.upload(file)) == file.read_bytes() == stored.read_bytes()


def test_content_that_does_not_fit_its_hash_is_not_stored(sshd, tmp_path, connect):
    piece = (store.Upload("0" * 64, "kernel.o", 5), 0, b"other")
    with connect(sshd.config(tmp_path)) as host, pytest.raises(UnavailableError, match="changed while"):
        host.call(store.receive, pieces=[piece])
    assert stored_sizes(sshd) == []


@pytest.mark.parametrize("linked", ["", "store", "runs", "runs/build-" + "0" * 16])
def test_what_the_user_keeps_in_the_store_or_behind_a_link_stays(sshd, tmp_path, connect, linked):
    theirs, link = tmp_path / "theirs", sshd.cache / linked
    planted = ["notes", "store/notes", "runs/mine/notes"] + ["0" * 64, "0" * 16 + "/notes"] * bool(linked)
    for name in planted:
        (theirs / name).parent.mkdir(parents=True, exist_ok=True)
        (theirs / name).write_text(name)
        os.utime((theirs / name).parent, (0, 0))
    link.parent.mkdir(parents=True)
    link.symlink_to(theirs)
    refusals = []
    with connect(sshd.config(tmp_path), store_mib=1) as host:
        for act in (
            lambda: host.upload(write(tmp_path / "large", 2 << 20)),
            lambda: host.call(store.stable_folder, "build-" + "0" * 16),
            lambda: host.call(store.clean),
        ):
            try:
                act()
            except UnavailableError as error:
                refusals.append(f"{link} is a link" in str(error))
    wait_until(lambda: not sshd.processes())
    assert (set(refusals), [(theirs / name).read_text() for name in planted]) == ({True} if linked else set(), planted)


def test_the_cap_and_clean_spare_what_a_run_is_using(sshd, tmp_path, connect):
    config = sshd.config(tmp_path)
    old, recent, new = (write(tmp_path / str(size), size) for size in (400_001, 400_002, 400_003))
    with connect(config, store_mib=1) as first, connect(config, store_mib=1) as second:
        places = first.upload_all([old, recent])
        for stored in sshd.cache.glob("store/*"):
            os.utime(stored, (0, 0))
        second.upload_all([recent, new])
        assert stored_sizes(sshd) == [400_002, 400_003]
        abandoned = sshd.cache / "runs" / ("a" * 16)
        abandoned.mkdir()
        for run in sshd.cache.glob("runs/*"):
            os.utime(run, (0, 0))
        assert second.call(store.clean).size == 400_002 + 400_003
        assert (stored_sizes(sshd), abandoned.exists()) == ([], False)
        assert [read_on(first, place) for place in places] == [old.read_bytes(), recent.read_bytes()]


def test_two_runs_upload_the_same_file_at_once(sshd, tmp_path, connect):
    config, file = sshd.config(tmp_path), write(tmp_path / "large", 9 << 20)

    def upload(_):
        with connect(config) as host:
            return Path(host.upload(file)).read_bytes() == file.read_bytes()

    with ThreadPoolExecutor(2) as pool:
        assert all(pool.map(upload, range(2)))
    assert stored_sizes(sshd) == [9 << 20]


def test_a_configured_folder_gets_a_private_part_for_this_user(sshd, tmp_path, connect):
    with connect(sshd.config(tmp_path), folder="~/shared data") as host:
        own = sshd.home / "shared data" / f"ascbuild-{os.getuid()}"
        assert Path(host.scratch()).is_relative_to(own)
    assert stat.S_IMODE(own.stat().st_mode) == 0o700


def test_long_transfers_show_progress(sshd, tmp_path, connect, notes, monkeypatch):
    monkeypatch.setattr(transfers, "_QUIET_SECONDS", 0)
    with connect(sshd.config(tmp_path)) as host:
        read_on(host, host.upload(write(tmp_path / "large", 5_000_000)))
    assert "uploading to box: 4.0 MiB of 4.8 MiB" in notes.lines
    assert any(line.startswith("receiving from box: ") and line.endswith(" of 4.8 MiB") for line in notes.lines)
