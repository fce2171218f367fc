"""Ctrl-C, closing and sudden death end an operation and all its processes, in a program that uses the API too."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from ascbuild import AscbuildError, Project, signals
from ascbuild.files import write_file
from ascbuild.hosts.runner import processes
from ascbuild.source import bindings
from tests.support.projects import environment, write_scale
from tests.support.sshd import wait_until


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def slow_compiler(tmp_path, monkeypatch):
    """Gives the id of its child, once there is one. It must not be left to finish."""
    program, mark = tmp_path / "c++", tmp_path / "c++.pid"
    program.write_text('#!/bin/sh\nsleep 30 & echo $! > "$0.pid"\nwait\ntouch "$0.finished"\n')
    program.chmod(0o755)
    monkeypatch.setenv("CXX", str(program))
    write_scale(tmp_path)
    yield lambda: int(wait_until(lambda: mark.exists() and mark.read_text()))
    assert not (tmp_path / "c++.finished").exists()
    wait_until(lambda: is_gone(int(mark.read_text())), seconds=20)


@pytest.mark.parametrize("method", ["compile", "test", "doctor"])
def test_ctrl_c_that_another_thread_takes_ends_the_call(tmp_path, slow_compiler, method):
    def take_it():
        slow_compiler()
        signal.pthread_kill(threading.get_ident(), signal.SIGINT)

    with ThreadPoolExecutor(1) as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(take_it)
        getattr(Project(tmp_path), method)()


def test_ctrl_c_while_a_child_is_being_started_ends_it(monkeypatch):
    start, children = subprocess.Popen._execute_child, []

    def interrupted(child, *arguments):
        start(child, *arguments)
        children.append(child.pid)
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess.Popen, "_execute_child", interrupted)
    with pytest.raises(KeyboardInterrupt):
        processes.run(["sleep", "30"])
    assert is_gone(children[0])


def test_closing_a_project_ends_what_other_threads_do_with_it(tmp_path, slow_compiler):
    with ThreadPoolExecutor(1) as pool:
        with Project(tmp_path) as project:
            testing = pool.submit(project.test, backend="cpu")
            slow_compiler()
        assert isinstance(testing.exception(), AscbuildError)


def test_ctrl_c_within_a_finalizer_is_raised_again():
    class Garbage:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    waited = []
    with pytest.raises(KeyboardInterrupt), signals.heeded():
        Garbage()
        waited.append(threading.Event().wait(30))
    assert not waited


def test_ctrl_c_within_a_walk_by_libclang_leaves_no_half_result_behind(tmp_path, monkeypatch):
    unit = bindings.cindex.Index.create().parse("a.cpp", unsaved_files=[("a.cpp", "int a; int b;")])
    interrupted = type(bindings._collect)(lambda *_: signal.raise_signal(signal.SIGINT))
    monkeypatch.setattr(bindings, "_collect", interrupted)
    # With no nudge, which may come too late.
    monkeypatch.setattr(signal, "pthread_kill", lambda *_: None)
    with pytest.raises(KeyboardInterrupt), signals.heeded():
        write_file(tmp_path / "record", repr(bindings.children(unit.cursor)))
    assert not list(tmp_path.iterdir())


def test_ctrl_c_that_is_caught_or_made_an_error_still_ends_the_call():
    with pytest.raises(KeyboardInterrupt), signals.heeded():
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        raise ValueError


def test_the_program_keeps_its_own_handling_of_signals():
    heard, (reader, writer), hook = [], os.pipe(), sys.unraisablehook
    os.set_blocking(writer, False)
    handler, descriptor = signal.signal(signal.SIGINT, lambda *_: heard.append(1)), signal.set_wakeup_fd(writer)
    try:
        with signals.heeded():
            signal.raise_signal(signal.SIGINT)
            assert (heard, os.read(reader, 9)) == ([1], bytes([signal.SIGINT]))
    finally:
        assert signal.set_wakeup_fd(descriptor) == writer
        signal.signal(signal.SIGINT, handler)(0, None)
    assert (heard, sys.unraisablehook, signal.getsignal(signal.SIGURG)) == ([1, 1], hook, signal.SIG_DFL)


HELPER = """from ascbuild.hosts.runner import processes
processes.end_with_parent()
processes.run(["sh", "-c", "echo $PPID $$ >&2; exec sleep 600"], errors=2)
"""
DYING_PARENT = """import os, signal, sys
from ascbuild.hosts.runner import processes
kill, left = os.kill, int(sys.argv[2])
def send(pid, number):
    global left
    if (left := left - 1) < 0:
        kill(os.getpid(), signal.SIGKILL)
    kill(pid, number)
os.kill = send
with processes.helper([sys.executable, "-c", sys.argv[1]]):
    input()
"""


@pytest.mark.parametrize("signals_sent", [0, 1])
def test_a_parent_that_is_killed_while_it_ends_a_helper_leaves_nothing(signals_sent):
    command = [sys.executable, "-c", DYING_PARENT, HELPER, str(signals_sent)]
    with subprocess.Popen(command, env=environment(), stdin=subprocess.PIPE, stderr=subprocess.PIPE) as parent:
        helper, its_child = map(int, parent.stderr.readline().split())
        parent.stdin.write(b"\n")
        parent.stdin.close()
    assert parent.returncode == -signal.SIGKILL
    wait_until(lambda: is_gone(helper) and is_gone(its_child))
