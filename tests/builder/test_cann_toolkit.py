"""Finding a toolkit, and choosing by what is found."""

import os
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from ascbuild import Project
from ascbuild.backends.npu.declarations import check_declarations
from ascbuild.builder.cann.toolkit import find_toolkit
from ascbuild.errors import AscbuildError, UnavailableError
from ascbuild.files import write_file
from ascbuild.hosts.local import LocalHost
from tests.standin.toolkit import make_toolkit
from tests.support.projects import ascbuild, write_scale


@pytest.fixture(scope="module")
def old_toolkit(tmp_path_factory):
    return make_toolkit(tmp_path_factory.mktemp("home") / "Ascend", "8.1.RC1")


@pytest.fixture
def nowhere(tmp_path):
    write_scale(tmp_path)
    return {"ASCEND_HOME_PATH": "", "HOME": str(tmp_path), "cwd": tmp_path}


def test_a_9x_toolkit_and_its_own_tools_come_first(standin, tmp_path, monkeypatch):
    (tmp_path / "ld.lld").touch(mode=0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("SHELLOPTS", "errexit:nounset")
    monkeypatch.setenv("UNRELATED_TOKEN", "private")
    toolkit = find_toolkit(LocalHost(), str(standin))
    assert (toolkit.root, toolkit.version, Path(toolkit.tools["opc"]).name) == (str(standin), "9.1.0", "asc_opc")
    assert toolkit.environment["PATH"].split(":")[0] == str(Path(toolkit.tools["ld.lld"]).parent)
    assert Path(toolkit.tools["ld.lld"]).is_relative_to(standin)
    assert toolkit.environment["ASCEND_AICPU_PATH"] == str(standin)
    assert "UNRELATED_TOKEN" not in toolkit.environment


def test_an_8x_toolkit_is_found_in_the_home_folder(old_toolkit, monkeypatch):
    monkeypatch.delenv("ASCEND_HOME_PATH", raising=False)
    monkeypatch.setenv("HOME", str(old_toolkit.parents[2]))
    toolkit = find_toolkit(LocalHost())
    assert (toolkit.root, toolkit.version, toolkit.compiler_version) == (str(old_toolkit), "8.1.RC1", "7.7.0.1.238")
    assert Path(toolkit.tools["opc"]).name == "opc"


def test_a_named_toolkit_is_never_replaced(old_toolkit, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(old_toolkit.parents[2]))
    monkeypatch.setenv("ASCEND_HOME_PATH", str(tmp_path))
    with pytest.raises(UnavailableError, match=f"under ASCEND_HOME_PATH. Looked in: {tmp_path}"):
        find_toolkit(LocalHost())


def test_the_toolkits_tools_get_a_python_that_can_import_them(old_toolkit, tmp_path, monkeypatch):
    ours, theirs = tmp_path / "venv/python3", tmp_path / "conda/python3.9"
    for file, numpy in ((ours, 2), (theirs, 1)):
        file.parent.mkdir()
        file.write_text(f'#!/bin/sh\nSTANDIN_NUMPY={numpy} exec {sys.executable} "$@"\n')
        file.chmod(0o755)
    monkeypatch.setenv("PATH", f"{ours.parent}:{theirs.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("ASCEND_HOME_PATH", str(old_toolkit))
    project = Project(write_scale(tmp_path))

    def shown():
        return next((check.ok, check.message) for check in project.doctor().checks if check.name == "cann python")

    assert shown() == (True, str(theirs))
    assert project.compile(socs="ascend910b", dtypes="float32").exit_status == 0

    monkeypatch.setenv("HI_PYTHON", str(ours))
    (failure,) = project.compile(socs="ascend910b", dtypes="float32").failures
    assert shown() == (False, str(failure.error).removesuffix(", or use --driver bisheng"))
    assert failure.error.exit_status == 3 and f"{ours}: AttributeError: `np.float_`" in str(failure.error)

    host = LocalHost()
    host.python = sys.executable
    assert find_toolkit(host).tools["python"] == sys.executable


@pytest.mark.long
def test_8x_builds_with_both_drivers_rebuilds_when_patched_and_lacks_the_950(old_toolkit, tmp_path):
    write_scale(tmp_path)

    def build(*options):
        options = ("--dtype", "float32", "--json", *options)
        return ascbuild("compile", *options, cwd=tmp_path, ASCEND_HOME_PATH=str(old_toolkit))

    assert build("--soc", "ascend910b", "--driver", "bisheng").status == 0
    both = build("--soc", "ascend910b", "--soc", "ascend950")
    assert (both.status, [artifact["soc"] for artifact in both.json["artifacts"]]) == (3, ["ascend910b"])
    assert "does not support ascend950" in both.json["error"] and "ascend910b" in both.json["error"]

    with next(old_toolkit.glob("*/tikcpp/tikcfw/kernel_operator.h")).open("a") as header:
        header.write("#error patched\n")
    patched = build("--soc", "ascend910b")
    assert patched.status != 0 and "patched" in patched.json["error"]


def test_the_ctypes_declarations_are_compiled_against_the_toolkits_headers(standin, tmp_path):
    headers = ("ascbuild/acl/types.h", "ascbuild/acl/runtime.h", "standin/acl.h")
    text = "".join((standin / "include" / header).read_text() for header in headers)
    text, host = "typedef int aclError;\n" + re.sub("#include <ascbuild.*", "", text), LocalHost()
    toolkit = find_toolkit(host, str(standin))
    assert re.match(r"\d\d+ assertions hold; the headers lack .*rtArgsEx_t", check_declarations(host, toolkit))
    toolkit = replace(toolkit, root=str(tmp_path))
    with pytest.raises(UnavailableError, match="reads no headers"):
        check_declarations(host, toolkit)
    changes = {
        "LINE 0x00000008U": ("LINE 4", "ACL_EVENT_TIME_LINE"),
        "addrOffset, dataOffset": ("dataOffset, addrOffset", "addrOffset"),
        "(uint32_t* count)": ("(uint64_t*)", "aclrtGetDeviceCount"),
        "aclInit(const char* configPath)": ("aclInit(const char*, int)", "aclInit"),
        "(void*, uint32_t": ("(void*, uint64_t", "aclrtLaunchKernelWithHostArgs"),
    }
    for old, (new, _) in changes.items():
        text = text.replace(old, new)
    write_file(tmp_path / "include/acl/acl.h", text)
    with pytest.raises(AscbuildError, match="declarations differ") as raised:
        check_declarations(host, toolkit)
    assert [name for _, name in changes.values() if name not in str(raised.value)] == []


def test_no_toolkit_exits_3_and_lists_where_it_looked(nowhere):
    for options in (("--toolchain", "cann"), ("--driver", "opc")):
        done = ascbuild("compile", *options, **nowhere)
        assert done.status == 3
        assert "/usr/local/Ascend/cann" in done.err and f"{nowhere['HOME']}/Ascend/ascend-toolkit/latest" in done.err


def test_auto_says_why_it_took_the_cpu(nowhere):
    done = ascbuild("compile", "--dry-run", "--json", **nowhere)
    assert (done.json["toolchain"], done.json["provisional"]) == ("cpu", False)
    assert "no CANN toolkit found" in done.err


def test_a_driver_does_not_go_with_the_cpu_toolchain(nowhere):
    assert ascbuild("compile", "--toolchain", "cpu", "--driver", "opc", **nowhere).status == 2
    assert "bisheng" in ascbuild("compile", "--driver", "bishen", **nowhere).err


@pytest.mark.parametrize(("driver", "word"), [("opc", "--main_func=scale"), ("bisheng", "-DTILING_KEY_VAR=0UL")])
def test_a_dry_run_without_a_toolkit_is_provisional(driver, word, nowhere):
    done = ascbuild("compile", "--toolchain", "cann", "--driver", driver, "--dry-run", "--json", **nowhere)
    assert (done.status, done.json["provisional"]) == (0, True) and "provisional" in done.err
    assert sum(word in step["argv"] for step in done.json["steps"]) == 2
    assert not (nowhere["cwd"] / ".ascbuild/cann").exists()
