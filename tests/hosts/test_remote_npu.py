"""`--remote` on the npu backend, through the stand-in toolkit. Unless a test says so, only the host has one."""

import json
import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.support.projects import ascbuild, command_line, edit, environment, write_scale
from tests.support.signals import signal_through_another_thread
from tests.support.sshd import Sshd, free_port, wait_until

X = ("-i", "x=[1.0,2.0,3.0]:float32")
FLOAT32 = ("--dtype", "float32")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("远程 npu")
    write_scale(root)
    return root


@pytest.fixture
def arguments(root, build_dir, sshd, tmp_path, standin):
    """The host is `box`, or `far` through a jump host. Its prefix sets the toolkit, as a container would."""
    with Sshd(tmp_path / "gate") as gate:
        config = tmp_path / "config"
        config.write_text(gate.block("gate") + sshd.block("far", ProxyJump="gate") + sshd.block())

        def arguments(*command, address="box", **variables):
            variables = {"ASCEND_HOME_PATH": standin, "STANDIN_LOG": tmp_path / "host tools"} | variables
            prefix = json.dumps(["env", *(f"{name}={value}" for name, value in variables.items())])
            (root / "ascbuild.toml").write_text(f'[hosts.npu]\naddress = "{address}"\nprefix = {prefix}\n')
            return (*command, "--root", root, "--build-dir", build_dir, "--remote", "npu", "--ssh-config", config)

        yield arguments


@pytest.fixture(autouse=True)
def no_toolkit_here(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("ASCEND_HOME_PATH", "/nonexistent")
    monkeypatch.setenv("ASCBUILD_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "remote-npu-cache"))


def tools_run(log):
    """The commands since the last look."""
    lines = log.read_text().splitlines() if log.exists() else []
    log.write_text("")
    return lines


def test_the_host_builds_incrementally_runs_and_tests(arguments, root, sshd, tmp_path):
    log, compute = tmp_path / "host tools", root / "scale/op_kernel/compute.h"
    compute.write_text(compute.read_text() + "// Makes this test's first build a real one.\n")
    compiled = ascbuild(*arguments("compile", *FLOAT32, "--json"))
    assert (compiled.status, compiled.json["toolchain"]) == (0, "cann"), compiled.err
    (artifact,) = compiled.json["artifacts"]
    assert artifact["soc"] == "ascend910b"
    assert Path(artifact["path"]).read_bytes().startswith(b"\x7fELF")
    assert any(str(sshd.cache) in line for line in tools_run(log))

    done = ascbuild(*arguments("run", "scale", *X, "--json"))
    assert (done.status, done.json["backend"]) == (0, "npu"), done.err
    assert np.load(done.json["outputs"]["y"]["path"]).tolist() == [2, 4, 6]
    logins = sshd.logins
    tested = ascbuild(*arguments("test", *FLOAT32, "--shape", "3000", "--shape", "2,5", "--json", address="far"))
    assert [result["status"] for result in tested.json["results"]] == ["passed"] * 2
    assert (tools_run(log), "uploaded" in tested.err, sshd.logins) == ([], False, logins + 1)
    sshd.wait_until_idle()


@pytest.mark.parametrize(("toolchain", "address"), [("cann", "far"), ("cpu", "box")])
def test_a_package_is_made_installed_and_tested_there(arguments, sshd, tmp_path, toolchain, address):
    options = ("--toolchain", toolchain, "--soc", "ascend910b", "--out", tmp_path / "dist", "--json")
    made = ascbuild(*arguments("package", "scale", *FLOAT32, *options, address=address))
    assert made.status == 0, made.err
    (package,) = made.json["packages"]
    place = list(arguments(address=address))
    del place[place.index("--build-dir") : place.index("--remote")]
    logins, target = sshd.logins, sshd.home / "$ops&`x`/vendors/customize"
    rehearsed = ascbuild("install", package, "--prefix", "~/ops", "--dry-run", "--json", *place)
    assert (rehearsed.json["remote"]["uploads"], sshd.logins) == ([package], logins)
    installed = ascbuild("install", package, "--prefix", "~/$ops&`x`", "--json", *place)
    assert (installed.status, installed.json["path"]) == (0, str(target)), installed.err
    assert any(target.rglob("*.so"))
    tested = ascbuild(*arguments("test", "scale", "--package", package, *FLOAT32, "--shape", "3000", "--json"))
    ends = [(result["status"], result["function"]) for result in tested.json["results"]]
    assert ends == [("passed", "aclnnScale" if toolchain == "cann" else None)], tested.err
    sshd.wait_until_idle()


@pytest.mark.parametrize("driver", ["opc", "bisheng"])
def test_diagnostics_name_local_files(arguments, root, sshd, driver):
    compute = write_scale(root, f"broken_{driver}") / "op_kernel/compute.h"
    line = edit(compute, "AscendC::Muls(", "AscendC::Misspelt(")
    try:
        command = ("compile", f"broken_{driver}", *FLOAT32, "--soc", "ascend910b", "--driver", driver, "--json")
        done = ascbuild(*arguments(*command))
    finally:
        compute.parents[1].rename(root / f".broken_{driver}")
    assert done.status == 1
    assert done.json["error"].startswith(f"broken_{driver}/op_kernel/compute.h:{line}: error: "), done.err
    assert str(sshd.home) not in done.json["error"]


def test_a_toolkit_here_builds_here(arguments, standin, tmp_path):
    here = {"ASCEND_HOME_PATH": str(standin), "STANDIN_LOG": str(tmp_path / "our tools")}
    done = ascbuild(*arguments("run", "scale", "-i", "x=[1.0,2.0]:float16", "--json"), **here)
    assert done.status == 0, done.err
    assert np.load(done.json["outputs"]["y"]["path"]).tolist() == [2, 4]
    assert tools_run(tmp_path / "our tools")
    assert tools_run(tmp_path / "host tools") == []


def test_another_chip_is_refused_before_anything_is_uploaded(arguments, sshd):
    done = ascbuild(*arguments("run", "scale", *X, "--soc", "ascend950"))
    assert done.status == 3
    assert "Ascend910B3" in done.err
    assert list(sshd.cache.glob("store/*")) == []
    doctor = ascbuild(*arguments("doctor", "--json", STANDIN_DEVICES=2)).json
    checks = {check["name"]: check["message"] for check in doctor["checks"] if check["ok"]}
    assert doctor["backend"] == "npu"
    assert checks["devices"].startswith("2; device 0 is Ascend910B3")
    assert checks["cann compiler"].endswith("on npu")


@pytest.mark.long
def test_a_compiler_that_hangs_is_ended_by_a_timeout_or_ctrl_c(arguments, root, sshd, tmp_path):
    compute = root / "scale/op_kernel/compute.h"
    compute.write_text(compute.read_text() + "// Makes the kernel stale.\n")
    command = ("compile", "scale", *FLOAT32, "--soc", "ascend910b")
    hanging = command_line(*arguments(*command, STANDIN_FAULT="opc:hang"))
    to_the_group = [(os.killpg, signal.SIGINT), (os.killpg, signal.SIGTERM)]
    for send, number in [*to_the_group, (signal_through_another_thread, signal.SIGTERM)]:
        with subprocess.Popen(hanging, env=environment(), stderr=subprocess.PIPE, start_new_session=True) as child:
            wait_until(lambda: any("asc_opc" in line for line in sshd.processes().values()), 300)
            send(child.pid, number)
            assert b"Traceback" not in child.communicate(timeout=120)[1]
        assert child.returncode == 128 + number
        sshd.wait_until_idle()
    done = ascbuild(*arguments(*command, "--timeout", "1", STANDIN_FAULT="opc:hang"))
    assert (done.status, "took over 1 s" in done.err) == (3, True)
    sshd.wait_until_idle()


@pytest.mark.parametrize("backend", ["auto", "cpu"])
def test_a_dry_run_lists_uploads_and_commands_without_connecting(root, tmp_path, backend):
    config = tmp_path / "config"
    config.write_text(f"Host box\n HostName 127.0.0.1\n Port {free_port()}\n")
    place = ("--root", root, "--build-dir", tmp_path / "build", "--remote", "box", "--ssh-config", config)
    done = ascbuild("run", "scale", *X, "--backend", backend, *place, "--dry-run", "--json")
    assert done.status == 0, done.err
    uploads = {Path(path).name for path in done.json["remote"]["uploads"]}
    hosts = {step.get("host") for step in done.json["steps"]}
    if backend == "cpu":
        assert (uploads, hosts) == ({"launcher", "host", "float32.so"}, {None})
    else:
        assert (uploads >= {"scale.cpp", "compute.h", "scale_tiling.cpp"}, hosts) == (True, {"box"})
    printed = ascbuild("test", "scale", "--backend", backend, *place, "--dry-run").out
    assert "upload to box: " in printed
    assert printed.count("on box: tile and launch ") == 2
