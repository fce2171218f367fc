"""`--backend cpu --remote`, as a user runs it, and each way in which a host or a network lets them down."""

import json
import os
import pty
import select
import shlex
import signal
import subprocess
from contextlib import suppress

import numpy as np
import pytest

from tests.support.projects import ascbuild, command_line, edit, environment, write_scale
from tests.support.sshd import Sshd, free_port, make_key, public, wait_until

X = ("-i", "x=[1.0,2.0,3.0]:float32")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """`scale` works, and `spin` never returns."""
    root = tmp_path_factory.mktemp("it's $a 项目")
    write_scale(root)
    spin = write_scale(root, "spin") / "op_kernel/compute.h"
    edit(spin, "    AscendC::Muls", "    for (volatile int always = 1; always;) {}\n    AscendC::Muls")
    return root


@pytest.fixture
def arguments(root, build_dir, sshd, tmp_path):
    def arguments(*command, config=None, **options):
        place = ("--root", root, "--build-dir", build_dir, "--backend", "cpu", "--soc", "ascend910b")
        return (*command, *place, "--remote", "box", "--ssh-config", config or sshd.config(tmp_path, **options))

    return arguments


def assert_doubles(done):
    assert done.status == 0, done.err
    assert np.load(done.json["outputs"]["y"]["path"]).tolist() == [2, 4, 6]


@pytest.fixture
def next_run_is_clean(arguments, sshd):
    def check():
        sshd.wait_until_idle()
        assert_doubles(ascbuild(*arguments("run", "scale", *X, "--json")))
        sshd.wait_until_idle()

    return check


def start(*arguments, **streams):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(command_line(*arguments), env=environment(), text=True, start_new_session=True, **pipes)


def test_run_uploads_once_and_clean_empties_the_store(arguments, sshd, tmp_path):
    first, second = (ascbuild(*arguments("run", "scale", *X, "--json")) for _ in range(2))
    assert_doubles(first)
    assert_doubles(second)
    assert "uploaded 3 files to box" in first.err
    assert "upload" not in second.err
    sshd.wait_until_idle()
    cleaned = ascbuild("clean", "--remote", "box", "--ssh-config", sshd.config(tmp_path), "--json", cwd=tmp_path)
    assert (cleaned.status, cleaned.json["removed"]) == (0, [str(sshd.cache / "store")])
    assert [file for file in sshd.cache.rglob("*") if file.is_file()] == []


def test_a_test_run_through_a_jump_host_makes_one_connection(arguments, sshd, tmp_path):
    with Sshd(tmp_path / "gate") as gate:
        config = tmp_path / "config"
        config.write_text(gate.block("gate") + sshd.block(ProxyJump="gate"))
        done = ascbuild(*arguments("test", "scale", "--dtype", "float32", "--json", config=config))
        assert (done.status, gate.logins, sshd.logins) == (0, 1, 1)
    assert {result["status"] for result in done.json["results"]} <= {"passed", "skipped"}
    assert sum(result["status"] == "passed" for result in done.json["results"]) > 3


def test_a_kernel_that_never_returns_times_out(arguments, sshd):
    done = ascbuild(*arguments("test", "spin", "--dtype", "float32", "--shape", "8", "--timeout", "0.5", "--json"))
    (result,) = done.json["results"]
    assert (done.status, result["status"]) == (1, "failed")
    assert "spin/op_kernel/compute.h:5" in result["message"]
    assert "--remote box --ssh-config" in result["message"]
    sshd.wait_until_idle()


@pytest.mark.parametrize(
    ("mishap", "status", "message"),
    [("ctrl-c", 130, ""), ("kill", -9, ""), ("cut", 3, "connection to box was lost"), ("frozen", 3, "for 3 s")],
)
def test_a_run_that_is_broken_off(arguments, sshd, network, next_run_is_clean, mishap, status, message):
    options = {"Port": network.port, "ServerAliveInterval": mishap == "frozen" and 1}
    with start(
        *arguments("test", "spin", "--dtype", "float32", "--shape", "8", "--timeout", "900", **options)
    ) as child:
        wait_until(lambda: sshd.runs("launcher") or child.poll() is not None, 300)
        if mishap in ("cut", "frozen"):
            network.state = mishap
        else:
            os.killpg(child.pid, signal.SIGINT if mishap == "ctrl-c" else signal.SIGKILL)
        printed = child.communicate(timeout=120)[1]
    assert child.returncode == status, printed
    assert message in printed
    assert "Traceback" not in printed
    next_run_is_clean()


def test_a_connection_cut_during_the_upload(arguments, sshd, network, next_run_is_clean):
    with start(*arguments("doctor")[:1], *arguments(Port=network.port)[-4:]) as measuring:
        measuring.communicate()
    network.sent, network.cut_after = 0, network.sent + 50_000
    done = ascbuild(*arguments("run", "scale", *X, "--json", Port=network.port))
    assert (done.status, "uploaded" in done.err) == (3, False)
    assert "the connection to box was lost" in done.json["error"]
    assert "backend cpu" in done.err
    next_run_is_clean()


def test_a_refused_connection_a_wrong_key_and_a_changed_host_key(arguments, sshd, tmp_path, next_run_is_clean):
    other = make_key(tmp_path / "other")
    (tmp_path / "stale").write_text(f"* {public(other)}")
    for options, message in (
        ({"Port": free_port()}, "Connection refused. Check that sshd runs"),
        ({"IdentityFile": other}, f"tried {other}. It takes: publickey"),
        ({"UserKnownHostsFile": tmp_path / "stale"}, "has changed"),
    ):
        done = ascbuild(*arguments("run", "scale", *X, "--json", **options))
        assert (done.status, list(done.json)) == (3, ["error"])
        assert message in done.json["error"]
    next_run_is_clean()


def test_a_full_disk(arguments, sshd, next_run_is_clean):
    limit = sshd.home / ".bashrc"
    for kilobytes, x in ((8, X), (4096, ("-i", "x=float32[2000000]"))):
        limit.write_text(f"ulimit -f {kilobytes}\n")
        done = ascbuild(*arguments("run", "scale", *x))
        assert done.status == 3
        assert "there is no room on box" in done.err
        assert "ascbuild clean --remote box" in done.err
    limit.unlink()
    next_run_is_clean()


def test_a_login_script_that_prints_10_mb_on_each_stream(sshd, next_run_is_clean):
    script = "echo Welcome; head -c 10000000 /dev/urandom >&2; head -c 10000000 /dev/urandom; : > ~/sourced\n"
    (sshd.home / ".bashrc").write_text(script)
    next_run_is_clean()
    assert (sshd.home / "sourced").exists()


def test_remote_alone_means_the_npu(root, build_dir, sshd, tmp_path):
    remote = ("--root", root, "--build-dir", build_dir, "--remote", "box", "--ssh-config", sshd.config(tmp_path))
    for command in (("run", "scale", *X), ("compile", "scale")):
        done = ascbuild(*command, *remote, "--json")
        assert done.status == 3
        assert "on box: no CANN toolkit found" in done.json["error"]
        assert str(sshd.home / "Ascend") in done.json["error"]
    assert list(sshd.cache.glob("store/*")) == []
    doctor = ascbuild("doctor", *remote, "--json")
    assert (doctor.status, doctor.json["host"], doctor.json["backend"]) == (0, "box", None)
    assert {check["name"] for check in doctor.json["checks"] if not check["ok"]} >= {"toolkit", "devices"}


def converse(arguments, answers):
    """Runs the program on a terminal, and types each answer once its question has appeared."""
    ours, theirs = pty.openpty()
    screen, pending = "", list(answers.items())
    with start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs) as child:
        os.close(theirs)
        with suppress(OSError):
            while select.select([ours], [], [], 120)[0]:
                screen += os.read(ours, 4096).decode(errors="replace")
                if pending and screen.endswith(pending[0][0]):
                    os.write(ours, pending.pop(0)[1].encode() + b"\n")
        os.close(ours)
    return child.returncode, screen


def test_a_terminal_is_asked_about_an_unknown_key_and_for_a_passphrase(sshd, tmp_path):
    key = make_key(tmp_path / "locked", passphrase="open sesame 芝麻")
    sshd.authorized_keys.write_text(public(key))
    sshd.known_hosts.write_text("")
    command = ("clean", "--root", tmp_path, "--remote", "box", "--ssh-config", sshd.config(tmp_path, IdentityFile=key))
    status, screen = converse(command, {"(yes/no)? ": "no"})
    assert (status, "was not accepted" in screen, sshd.known_hosts.read_text()) == (3, True, "")
    status, screen = converse(command, {"(yes/no)? ": "yes", "': ": "wrong", "locked': ": "open sesame 芝麻"})
    assert status == 0, screen
    assert "sesame" not in screen
    assert public(sshd.host_key) in sshd.known_hosts.read_text()
    assert "needs its passphrase" in ascbuild(*command).err


def test_a_password_is_asked_for_only_on_a_terminal(tmp_path):
    # The server gets to check a password for a user that does not exist, so no account is needed.
    with Sshd(tmp_path / "server", "PasswordAuthentication yes", "PubkeyAuthentication no") as server:
        config = server.config(tmp_path, User="ascbuild-nobody", NumberOfPasswordPrompts=1)
        command = ("clean", "--root", tmp_path, "--remote", "box", "--ssh-config", config)
        status, screen = converse(command, {"'s password: ": "hunter2"})
        assert (status, "tried password" in screen, "hunter2" in screen) == (3, True, False)
        assert "Failed password for invalid user ascbuild-nobody" in server.log.read_text()
        assert "only a terminal can ask for" in ascbuild(*command).err


def test_another_cpu_builds_on_the_host_incrementally_with_local_names(sshd, tmp_path):
    root = tmp_path / "my 项目"
    compute = write_scale(root) / "op_kernel/compute.h"
    disguise = tmp_path / "sitecustomize.py"
    disguise.write_text("import os\nreal = os.uname()\nos.uname = lambda: os.uname_result((*real[:4], 'riscv64'))\n")
    compiler, log = tmp_path / "host-c++", tmp_path / "compiled"
    compiler.write_text(f'#!/bin/sh\necho "$@" >> {shlex.quote(str(log))}\nexec {os.environ.get("CXX", "g++")} "$@"\n')
    compiler.chmod(0o755)
    prefix = json.dumps(["env", f"PYTHONPATH={tmp_path}", f"CXX={compiler}"])
    (root / "ascbuild.toml").write_text(f'[hosts.other]\naddress = "box"\nprefix = {prefix}\nfolder = "~/a b"\n')
    place = (
        "--root",
        root,
        "--soc",
        "ascend910b",
        "--remote",
        "other",
        "--ssh-config",
        sshd.config(tmp_path),
        "--json",
    )

    def run():
        log.write_text("")
        done = ascbuild("run", "scale", *X, "--backend", "cpu", *place)
        return done, [line for line in log.read_text().splitlines() if " -o " in line]

    done, commands = run()
    assert_doubles(done)
    assert "building on other: its CPU is riscv64" in done.err
    assert all(f"-o {sshd.home}/a b/" in command for command in commands)
    assert done.err.count("uploaded") == 1
    done, commands = run()
    assert (done.status, commands, "uploaded" in done.err) == (0, [], False)

    line = edit(compute, "    AscendC::Muls", "    *(volatile int*)8 = 1; AscendC::Muls")
    done, commands = run()
    assert (done.status, len(commands), "uploaded 1 file " in done.err) == (1, 1, True)
    assert [(one["file"], one["line"]) for one in done.json["findings"]] == [("scale/op_kernel/compute.h", line)]

    edit(compute, "*(volatile int*)8 = 1;", "misspelt();")
    done = ascbuild("compile", "--toolchain", "cpu", "--dtype", "float32", *place)
    assert done.status == 1
    assert done.json["error"].startswith(f"scale/op_kernel/compute.h:{line}: error: ")
    assert list(sshd.home.glob("a b/*/runs/*")) == []

    compiler.unlink()
    done, _ = run()
    assert done.status == 3
    assert "other has no C++ compiler. Install g++ 11" in done.json["error"]
