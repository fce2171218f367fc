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

from ascbuild import Project, RequestError, UnavailableError
from tests.support.cmake_projects import make_tiling_need_cmake
from tests.support.projects import ascbuild, command_line, edit, environment, write_scale
from tests.support.sshd import Sshd, free_port, make_key, public, wait_until

X = ("-i", "x=[1.0,2.0,3.0]:float32")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """`scale` works, and `spin` never returns."""
    root = tmp_path_factory.mktemp("it's $a 项目")
    make_tiling_need_cmake(root, write_scale(root))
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
def project(root, build_dir, sshd, tmp_path, notes):
    """The same through the API, which saves starting Python for each look."""

    def project(**options):
        config = sshd.config(tmp_path, **options)
        return Project(root, build_dir=build_dir, remote="box", ssh_config=config, progress=notes)

    return project


def double(project, count=3):
    x = np.arange(count, dtype=np.float32)
    assert np.array_equal(project.run("scale", {"x": x}, backend="cpu", soc="ascend910b").outputs["y"], 2 * x)


@pytest.fixture
def next_run_is_clean(project, sshd):
    def check():
        sshd.wait_until_idle()
        double(project())
        sshd.wait_until_idle()

    return check


def start(*arguments, **streams):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen(command_line(*arguments), env=environment(), text=True, start_new_session=True, **pipes)


def test_run_uploads_once_and_clean_empties_the_store(arguments, project, notes, sshd, tmp_path):
    first = ascbuild(*arguments("run", "scale", *X, "--json"))
    assert_doubles(first)
    assert "uploaded 3 files to box" in first.err
    double(project())
    assert not any("upload" in line for line in notes.lines)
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


def test_a_failure_is_replayed_there_and_saved_here(arguments, tmp_path):
    (tmp_path / "golden.py").write_text("def wrong(x, **kwargs):\n    return x\n")
    options = ("--dtype", "float32", "--shape", "9", "--golden", f"{tmp_path}/golden.py:wrong", "--json")
    (result,) = ascbuild(*arguments("test", "scale", *options)).json["results"]
    assert (result["patterns"][0]["file"], result["tiling"]["fields"]["count"]) == ("scale/op_kernel/scale.cpp", 9)
    assert np.load(result["saved"]["outputs"]["y"]).shape == (9,)
    assert " --remote " in result["saved"]["run"]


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


def test_a_connection_cut_during_the_upload(project, notes, network, next_run_is_clean):
    project(Port=network.port).clean_remote()
    network.sent, network.cut_after = 0, network.sent + 50_000
    with pytest.raises(UnavailableError, match="the connection to box was lost"):
        double(project(Port=network.port))
    assert any("backend cpu" in line for line in notes.lines)
    assert not any("uploaded" in line for line in notes.lines)
    next_run_is_clean()


def test_a_refused_connection_a_wrong_key_and_a_changed_host_key(arguments, project, tmp_path, next_run_is_clean):
    done = ascbuild(*arguments("run", "scale", *X, "--json", Port=free_port()))
    assert (done.status, list(done.json)) == (3, ["error"])
    assert "Connection refused. Check that sshd runs" in done.json["error"]
    other = make_key(tmp_path / "other")
    with pytest.raises(UnavailableError, match=r"authentication failed .* tried .*other\. It takes: publickey"):
        double(project(IdentityFile=other))
    (tmp_path / "stale").write_text(f"* {public(other)}")
    with pytest.raises(UnavailableError, match=r"host key of box .* has changed"):
        double(project(UserKnownHostsFile=tmp_path / "stale"))
    next_run_is_clean()


def test_a_full_disk_stops_a_binary_or_a_tensor(project, sshd, next_run_is_clean):
    limit = sshd.home / ".bashrc"
    for kilobytes, count in ((8, 3), (4096, 2_000_000)):
        limit.write_text(f"ulimit -f {kilobytes}\n")
        with pytest.raises(UnavailableError, match=r"there is no room on box.*ascbuild clean --remote box"):
            double(project(), count)
    limit.unlink()
    next_run_is_clean()


def test_a_login_script_that_prints_10_mb_on_each_stream(sshd, next_run_is_clean):
    script = "echo Welcome; head -c 10000000 /dev/urandom >&2; head -c 10000000 /dev/urandom; : > ~/sourced\n"
    (sshd.home / ".bashrc").write_text(script)
    next_run_is_clean()
    assert (sshd.home / "sourced").exists()


def test_remote_alone_means_the_npu(project, root, sshd, tmp_path):
    missing = f"on box: no CANN toolkit found.*{sshd.home}/Ascend"
    with pytest.raises(UnavailableError, match=missing):
        project().run("scale", {"x": [1.0]})
    with pytest.raises(UnavailableError, match=missing):
        project().compile("scale", socs="ascend910b")
    remote = ("--root", root, "--remote", "box", "--ssh-config", sshd.config(tmp_path))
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


@pytest.mark.long
def test_another_cpu_builds_on_the_host_incrementally_with_local_names(sshd, tmp_path):
    root = tmp_path / "my 项目"
    compute = write_scale(root) / "op_kernel/compute.h"
    edit(root / "scale/op_host/scale_def.cpp", "namespace ops", "#include <nlohmann/json_fwd.hpp>\nnamespace ops")
    disguise = tmp_path / "sitecustomize.py"
    disguise.write_text("import os\nreal = os.uname()\nos.uname = lambda: os.uname_result((*real[:4], 'riscv64'))\n")
    compiler, log = tmp_path / "host-c++", tmp_path / "compiled"
    compiler.write_text(
        f'#!/bin/sh\necho "$@" >> {shlex.quote(str(log))}\nexec {os.environ.get("CXX", "g++")} "$@" -O0\n'
    )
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
    with pytest.raises(UnavailableError, match=r"CPU is riscv64.*other has no C\+\+ compiler\. Install g\+\+ 11"):
        Project(root, remote="other", ssh_config=sshd.config(tmp_path)).compile(toolchain="cpu")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("hosts = 1", "one table per host"),
        ("[hosts.a]\nadress = 'b'", "Did you mean hosts.a.address"),
        ("[hosts.a]\nprefix = 'env \"x'", "No closing quotation"),
        ("[hosts.a]\nstore_mib = -1", "store_mib"),
        ("[hosts.a]\naddress = 'b; c'", "is not a host"),
    ],
)
def test_a_bad_host_table_is_a_bad_request(tmp_path, table, message):
    (tmp_path / "ascbuild.toml").write_text(table)
    with pytest.raises(RequestError, match=message):
        Project(tmp_path, remote="a", ssh_config=tmp_path / "absent").clean_remote()


def test_doctor_on_this_machine_leaves_nothing_and_names_remedies(tmp_path):
    done = ascbuild("doctor", cwd=tmp_path, ASCEND_HOME_PATH=str(tmp_path))
    assert (done.status, done.out.splitlines()[-1], list(tmp_path.iterdir())) == (0, "--backend auto takes cpu", [])
    assert "Install the CANN toolkit" in done.out
    bare = ascbuild("doctor", "--json", cwd=tmp_path, ASCEND_HOME_PATH=str(tmp_path), PATH="", CXX="")
    missing = {check["name"]: check["message"] for check in bare.json["checks"] if not check["ok"]}
    assert set(missing) == {"cpu compiler", "toolkit", "devices", "make", "g++"}
    assert "Install g++ 11" in missing["cpu compiler"]
