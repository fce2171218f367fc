"""`doctor`'s packages and cache, and `--selftest` through the stand-in toolkit and a real sshd."""

import json
import os
import socket
from itertools import product

import pytest

from ascbuild import Project, install
from ascbuild.commands.new import catalogue
from ascbuild.commands.redaction import redacted
from ascbuild.socs import families
from tests.packaging.archives import TILING, package
from tests.support.projects import ascbuild
from tests.support.sshd import Sshd


def check(folder, name):
    (found,) = (check for check in Project(folder).doctor().checks if check.name == name)
    return found.ok, found.message


def test_packages_are_listed_with_what_keeps_cann_from_them(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("ASCEND_HOME_PATH", "/nonexistent")
    monkeypatch.delenv("ASCEND_CUSTOM_OPP_PATH", raising=False)
    assert check(tmp_path, "packages")[1].startswith("none installed")
    folder = install(package(tmp_path / "p.tar.gz")).path
    line = f"{folder}: scale (npu, ascend910b)"
    assert check(tmp_path, "packages") == (True, f"{line}; CANN finds it after `source {folder}/bin/set_env.bash`")
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", f"{folder}:{tmp_path}")
    assert check(tmp_path, "packages") == (True, f"{line}\n{tmp_path}: not made by ascbuild")
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", f"{tmp_path}/gone")
    (tmp_path / "ascbuild/vendors/acme" / TILING).unlink()
    ok, message = check(tmp_path, "packages")
    assert (ok, "gone: there is no such folder" in message) == (False, True)
    assert message.endswith("is missing from it; install it again")


def test_the_cache_has_its_size_or_its_remedy(tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", "/nonexistent")
    (tmp_path / "steps/0a").mkdir(parents=True)
    (tmp_path / f"steps/0a/{'b' * 40}-{'c' * 16}").write_bytes(bytes(2048))
    (tmp_path / "steps/0a/entry").write_text("not ours")
    for folder, size, ok, words in (
        (tmp_path, "3M", True, f"2.0 KiB of 3.0 MiB in {tmp_path}/steps"),
        (tmp_path, "0", True, "off"),
        (tmp_path, "lots", False, "give a size like 500M"),
        (tmp_path / "steps/0a/entry", "3M", False, "set ASCBUILD_CACHE_DIR"),
    ):
        monkeypatch.setenv("ASCBUILD_CACHE_DIR", str(folder))
        monkeypatch.setenv("ASCBUILD_CACHE_SIZE", size)
        found = check(tmp_path, "cache")
        assert (found[0], words in found[1]) == (ok, True), found


@pytest.fixture
def sshd(tmp_path):
    with Sshd(tmp_path / "server") as server:
        yield server


@pytest.fixture
def selftest(tmp_path, sshd, standin):
    """Only the host, `dragon`, has a toolkit. Gives the finished command and the report."""

    def selftest(*options, **variables):
        variables = {"ASCEND_HOME_PATH": standin} | variables
        prefix = json.dumps(["env", *(f"{name}={value}" for name, value in variables.items())])
        (root := tmp_path / "secret_project").mkdir()
        (root / "ascbuild.toml").write_text(f'soc = "ascend310p"\n[hosts.dragon]\naddress = "box"\nprefix = {prefix}\n')
        remote = ("--remote", "dragon", "--ssh-config", sshd.config(tmp_path))
        done = ascbuild("doctor", "--selftest", "--json", *remote, *options, cwd=root, ASCEND_HOME_PATH="/nonexistent")
        assert sorted(file.name for file in root.glob(".ascbuild/[!.]*")) == ["selftest.txt"], done.err
        assert sshd.logins == 1
        sshd.wait_until_idle()
        return done, (root / ".ascbuild/selftest.txt").read_text()

    return selftest


def steps(done):
    return [(step["kind"], step["stage"], step["status"]) for step in done.json["selftest"]["steps"]]


@pytest.mark.long
def test_a_remote_npu_gets_each_kind_that_its_chip_has_over_one_login(selftest):
    done, report = selftest("--device", "1", STANDIN_DEVICES=2, STANDIN_BUSY_DEVICE=0)
    stages = [*product(("queue", "matmul"), ("compile", "package", "launch")), ("runtime", "headers")]
    assert steps(done) == [(*stage, "passed") for stage in stages], report
    assert (done.status, done.json["soc"]) == (0, "Ascend910B3")
    assert report.startswith("ascbuild selftest on a remote host: 7 of 7 steps passed for the NPU\n")
    assert "8 cases from the package agree with the golden, on npu, directly and through aclnn" in report


def test_a_failure_is_reported_without_the_secrets_that_a_tool_printed(selftest, sshd, tmp_path):
    tool = tmp_path / "bin/g++"
    tool.parent.mkdir()
    tool.write_text('#!/bin/sh\necho "x.cpp:1:1: error: no licence for $LICENCE_TOKEN on $(uname -n)"; env; exit 1\n')
    tool.chmod(0o755)
    variables = {"LICENCE_TOKEN": "hunter2hunter2", "MIRROR": "https://ann:pa55@10.1.2.3/simple"}
    done, report = selftest(PATH=f"{tool.parent}:{os.environ['PATH']}", **variables)
    assert done.status == 1
    assert steps(done) == [
        ("queue", "compile", "failed"),
        ("queue", "package", "skipped"),
        ("queue", "launch", "skipped"),
        ("matmul", "compile", "failed"),
        ("matmul", "package", "skipped"),
        ("matmul", "launch", "skipped"),
        ("runtime", "headers", "unsupported"),
    ]
    assert "no licence for <secret>" in report
    for private in ("hunter2", "pa55", "10.1.2.3", "127.0.0.1", "dragon", "secret_project", str(sshd.home)):
        assert (private in done.out, private in report) == (True, False), private
    assert socket.gethostname() in ("localhost", "npu") or f"on {socket.gethostname()}" not in report


def test_every_chip_has_a_kind_to_try():
    assert [soc.name for soc in families() if not catalogue().kinds_for(soc.name)] == []


def test_the_npu_is_never_replaced_by_the_cpu(tmp_path):
    options = ("--backend", "npu", "--soc", "ascend950", "--report", "out/r.txt", "--json")
    done = ascbuild("doctor", "--selftest", *options, cwd=tmp_path, ASCEND_HOME_PATH="/nonexistent")
    assert done.status == 3
    kinds = ("elementwise", "reduce", "simt", "queue", "matmul")
    assert steps(done)[::3] == [(kind, "compile", "unsupported") for kind in kinds]
    report = (tmp_path / "out/r.txt").read_text()
    assert "0 of 15 steps passed" in report and "\n--backend npu --driver auto\n" in report


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("ann@lab in /home/bob/x, planned", "<user>@<host> in /home/<user>/x, planned"),
        ("Xs3cr3tX", "X<secret>X"),
        ("OBS_SK=abc DB_PASSWORD='a b' PWD=/x", "OBS_SK=<secret> DB_PASSWORD=<secret> PWD=/x"),
        ('{"API_KEY": "abc"}', '{"API_KEY": "<secret>"}'),
        ("Authorization: Bearer abc.def-123", "Authorization: Bearer <secret>"),
        ("to 192.168.0.1:22. fe80::1:2 c.d@example.com", "to <address>:22. <address> <address>"),
        ("a\n-----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY-----\nb", "a\n<secret>\nb"),
        ("CANN 8.0.RC3, 7.5.0.1.129, -DTILING_KEY=3, ge::DT_FLOAT at 12:30:59 as root on npu", None),
    ],
)
def test_redaction(text, public):
    private = {"ann": "<user>", "lab": "<host>", "s3cr3t": "<secret>", "root": "<user>", "npu": "<host>"}
    assert redacted(text, private) == (public or text)
