"""The local and the SSH host behave alike."""

import ast
import hashlib
import os
import random
import signal
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import HostLostError, WorkerLostError
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import loader, processes, programs
from tests.support.sshd import read_on, wait_until, write_on

AWKWARD = "a b'\"$(touch pwned)`x`;*\\\n数据-"


@pytest.fixture(params=["local", "ssh"])
def host(request, tmp_path, connect):
    chosen = LocalHost() if request.param == "local" else connect(request.getfixturevalue("sshd").config(tmp_path))
    with chosen:
        yield chosen


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] in "ZX"
    except OSError:
        return True


def test_commands_get_their_arguments_environment_and_folder_as_text(host):
    folder = f"{host.scratch()}/{AWKWARD}"
    write_on(host, f"{folder}/file", b"")
    script = 'printf "%s|" "$1" "$WORD" "$PWD"; echo oops >&2; exit 7'
    done = host.call(processes.run, ["/bin/sh", "-c", script, "sh", AWKWARD], {"WORD": AWKWARD}, folder)
    assert done == processes.Completed(7, f"{AWKWARD}|{AWKWARD}|{folder}|", "oops\n", False)
    with pytest.raises(UnavailableError, match="no-such-program: No such file"):
        host.call(processes.run, ["no-such-program"])


def test_a_timeout_ends_the_children_of_a_command(host):
    done = host.call(processes.run, ["sh", "-c", "setsid sleep 600 & echo $!; wait"], timeout=1)
    assert (done.timed_out, done.status) == (True, -signal.SIGKILL)
    wait_until(lambda: is_gone(int(done.stdout)))


def test_closing_a_local_host_ends_its_programs_and_no_others(tmp_path):
    def start(host, name):
        argv = ["sh", "-c", 'touch "$0"; until [ -e "$0.end" ]; do sleep 0.01; done', str(tmp_path / name)]
        return pool.submit(host.call, programs.run, argv=argv, files={}, wanted=[], timeout=60, keep_tail=False)

    with ThreadPoolExecutor(2) as pool, LocalHost() as closed, LocalHost() as other:
        ended, spared = start(closed, "ended"), start(other, "spared")
        wait_until(lambda: (tmp_path / "ended").exists() and (tmp_path / "spared").exists())
        closed.close()
        for future in (ended, start(closed, "late")):
            with pytest.raises(HostLostError, match="interrupted"):
                future.result()
        (tmp_path / "spared.end").touch()
        assert spared.result().status == 0


def test_threads_move_their_own_bytes_through_private_scratch(host):
    folder = host.scratch()
    assert stat.S_IMODE(Path(folder).stat().st_mode) == 0o700

    def round_trip(size):
        data = random.Random(size).randbytes(size)
        write_on(host, f"{folder}/{size}", data)
        return read_on(host, f"{folder}/{size}") == data

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(round_trip, [0, 1, 65_535, 65_536, 3_000_001, 5_000_000, 7, 8]))
    host.close()
    assert not Path(folder).exists()


def test_uploads_keep_names_content_and_execute_bits(host, tmp_path):
    contents = {AWKWARD: b"data", "empty": b"", "twin": b"data", "tool": b"data", "large": os.urandom(9 << 20)}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "tool").chmod(0o755)
    places = map(Path, host.upload_all([tmp_path / name for name in contents]))
    found = {place.name: (hashlib.md5(place.read_bytes()).digest(), os.access(place, os.X_OK)) for place in places}
    assert found == {name: (hashlib.md5(content).digest(), name == "tool") for name, content in contents.items()}


def test_a_worker_keeps_its_process_and_its_printing_apart(host):
    worker = host.start_worker({"WORD": "kept", "PATH": os.defpath})
    first = worker.request(processes.run, 60, argv=["sh", "-c", "echo $PPID $WORD; echo noise >> /proc/$PPID/fd/1"])
    second = worker.request(processes.run, 60, argv=["sh", "-c", "echo $PPID $WORD"])
    assert first.value == second.value
    assert (first.printed, second.printed) == ("noise\n", "")
    pid, word = first.value.stdout.split()
    assert word == "kept"
    with pytest.raises(UnavailableError, match="No such file"):
        worker.request(processes.run, 60, argv=["no-such-program"])
    host.close()
    wait_until(lambda: is_gone(pid))


def test_a_worker_that_hangs_or_dies_is_reported(host):
    worker = host.start_worker()
    pid = worker.request(processes.run, 60, argv=["sh", "-c", "echo $PPID"]).value.stdout.strip()
    with pytest.raises(WorkerLostError, match=r"did not answer within 0\.2 s") as hung:
        worker.request(processes.run, 0.2, argv=["sleep", "600"])
    assert hung.value.timed_out
    assert is_gone(pid)
    with pytest.raises(WorkerLostError, match="ended early: Killed") as died:
        host.start_worker().request(processes.run, 60, argv=["sh", "-c", "kill -KILL $PPID"])
    assert not died.value.timed_out


def test_the_runner_needs_only_the_standard_library_and_the_syntax_of_python_37():
    for name, text in loader.sources().items():
        for node in ast.parse(text, name, feature_version=(3, 7)).body:
            if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level):
                module = getattr(node, "module", node.names[0].name)
                assert module.partition(".")[0] in sys.stdlib_module_names, f"{name} imports {module}"
