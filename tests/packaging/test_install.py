import itertools
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ascbuild import RequestError, UnavailableError, install
from ascbuild.hosts.local import LocalHost
from ascbuild.hosts.runner import installing
from ascbuild.packaging.makeself import find_makeself
from tests.packaging.archives import CPU, TILING, elf, members, package, snapshot, version_1, write
from tests.support.programs import need
from tests.support.projects import ascbuild, environment


def test_a_shell_can_evaluate_the_output(tmp_path):
    prefix = tmp_path / "算子'$(id)`id`\"*"
    done = ascbuild("install", package(tmp_path / "p.tar.gz"), "--prefix", prefix)
    assert done.status == 0, done.err
    folder = prefix / "vendors/acme"
    report = 'printf "%s\\n" "$ASCEND_CUSTOM_OPP_PATH" "$LD_LIBRARY_PATH"'
    for script in (done.out, (folder / "bin/set_env.bash").read_text()):
        ran = subprocess.run(
            ["/bin/sh", "-uc", script + report], env={"LD_LIBRARY_PATH": "/earlier"}, capture_output=True, text=True
        )
        assert ran.stdout.splitlines() == [str(folder), f"{folder}/op_api/lib:/earlier"], ran.stderr


def test_the_default_prefix_is_the_users_own(tmp_path):
    places = {"HOME": str(tmp_path), "XDG_DATA_HOME": "", "ASCEND_OPP_PATH": str(tmp_path / "opp")}
    done = ascbuild("install", package(tmp_path / "p.tar.gz"), "--json", **places)
    assert done.json["path"] == str(tmp_path / ".local/share/ascbuild/vendors/acme")
    assert (done.json["kind"], done.json["operators"]) == ("npu", ["scale"])
    assert not (tmp_path / "opp").exists()


@pytest.mark.parametrize(("name", "fault"), [("j.olsen", "'.o'"), ("a:b", "a colon"), ("my ops", "white space")])
def test_prefixes_that_break_the_loader_are_refused(tmp_path, name, fault):
    file = package(tmp_path / "p.tar.gz")
    with pytest.raises(RequestError, match=fault):
        install(file, tmp_path / name)
    assert not (tmp_path / name).exists()
    (tmp_path / name).mkdir()
    (tmp_path / "link").symlink_to(name)
    with pytest.raises(RequestError, match=fault):
        install(file, tmp_path / "link")


def test_a_dry_run_names_the_folder_that_an_install_takes(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    file = package(tmp_path / "p.tar.gz")
    planned = install(file, dry_run=True).path
    assert not (tmp_path / "data").exists()
    assert planned == install(file).path
    with pytest.raises(RequestError, match="white space"):
        install(file, tmp_path / "a b", dry_run=True)


def test_bad_requests(tmp_path):
    file = package(tmp_path / "p.tar.gz")
    for arguments, message in [
        ((tmp_path / "absent", tmp_path), "there is no package"),
        ((tmp_path, tmp_path), "is a folder"),
        ((file, file / "below"), "is not a folder"),
    ]:
        with pytest.raises(RequestError, match=message):
            install(*arguments)


def test_a_package_for_another_cpu_is_refused(tmp_path):
    other = "aarch64" if CPU == "x86_64" else "x86_64"
    manifest, files = version_1()
    files |= dict.fromkeys([TILING, TILING.replace(CPU, other), "op_api/lib/libcust_opapi.so"], elf(other))
    file = write(tmp_path / "p.tar.gz", members(manifest | {"cpu": other}, files))
    with pytest.raises(UnavailableError, match=f"holds code for {other}"):
        install(file, tmp_path)


def test_losing_anything_takes_force(tmp_path):
    prefix, file = tmp_path / "prefix", tmp_path / "p.tar.gz"
    install(package(file), prefix)
    assert install(package(file, names=["scale", "shift"], mark=b"2"), prefix).removed == ()
    (prefix / "vendors/acme/notes").write_text("mine")
    (prefix / "vendors/other").mkdir()
    before = snapshot(prefix)
    with pytest.raises(RequestError, match=r"remove scale ascend910b float16, shift.*--force"):
        install(package(file, dtypes=["float32"]), prefix)
    assert snapshot(prefix) == before
    assert install(file, prefix, force=True).removed == ("scale ascend910b float16", "shift")
    assert (prefix / "vendors/acme/notes").read_text() == "mine"
    assert not list(prefix.rglob("*shift*"))
    assert sorted(path.name for path in (prefix / "vendors").iterdir()) == ["acme", "other"]


def test_a_folder_that_ascbuild_did_not_make_takes_force(tmp_path):
    theirs = tmp_path / "vendors/acme/version.info"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    with pytest.raises(RequestError, match="did not install"):
        install(package(tmp_path / "p.tar.gz"), tmp_path)
    assert theirs.read_text() == "theirs"
    kept = install(tmp_path / "p.tar.gz", tmp_path, force=True).kept
    assert theirs.read_text() != "theirs"
    assert Path(kept, "version.info").read_text() == "theirs"


def test_a_file_that_the_user_changed_is_set_aside(tmp_path):
    file = package(tmp_path / "p.tar.gz")
    assert install(file, tmp_path).kept is None
    assert install(file, tmp_path).kept is None
    (tmp_path / "vendors/acme/version.info").write_text("edited")
    assert snapshot(Path(install(file, tmp_path).kept)) == {"version.info": b"edited"}


def test_running_out_of_room_leaves_the_old_install(tmp_path):
    install(package(tmp_path / "old.tar.gz"), tmp_path)
    before, large = snapshot(tmp_path / "vendors"), str(package(tmp_path / "new.tar.gz", mark=bytes(1 << 20)))
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, usual[1]))
    try:
        with pytest.raises(UnavailableError, match=r"cannot unpack .* free some space"):
            install(large, tmp_path)
        with pytest.raises(UnavailableError, match=r"cannot install in .* is unchanged"):
            LocalHost().call(installing.install, file=large, name="", prefix=str(tmp_path), force=False)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert snapshot(tmp_path / "vendors") == before


# Is killed just before its Nth use of the file system.
KILLED = """
import itertools, os, signal, sys
from ascbuild.hosts.runner import installing
file, prefix, last = sys.argv[1:]
count = itertools.count()
def hook(event, _):
    if event.startswith(("open", "os.", "shutil.", "ctypes.")) and event != "os.kill" and next(count) == int(last):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(hook)
installing.install(file, file, prefix, False)
"""


def test_a_kill_at_any_point_leaves_one_whole_install(tmp_path):
    old, new = (package(tmp_path / f"{mark}.tar.gz", mark=mark.encode()) for mark in ("old", "new"))
    folder = tmp_path / "vendors/acme"
    states = []
    for file in (new, old):
        install(file, tmp_path)
        states.append(snapshot(folder))
    seen = []
    for last in itertools.count(0, 7):
        ran = subprocess.run([sys.executable, "-S", "-c", KILLED, new, tmp_path, str(last)], env=environment())
        seen.append(states.index(snapshot(folder)))
        if ran.returncode != -signal.SIGKILL:
            break
        install(old, tmp_path)
        assert [path.name for path in folder.parent.iterdir()] == ["acme"]
    assert ran.returncode == 0
    assert seen == sorted(seen, reverse=True) and seen.count(0) > 1 and seen.count(1) > 1


def test_without_an_exchange_the_old_install_comes_back(tmp_path, monkeypatch):
    monkeypatch.setattr(installing, "_RENAMEAT2", {})
    file = tmp_path / "p.tar.gz"
    install(package(file), tmp_path)
    install(package(file, mark=b"2"), tmp_path)
    before, rename = snapshot(tmp_path / "vendors"), Path.rename
    assert before[f"acme/{TILING}"].endswith(b"2")

    def interrupted(path, target):
        if path.name == "new":
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        install(package(file, mark=b"3"), tmp_path)
    assert snapshot(tmp_path / "vendors") == before


def wrapped(archive, folder, mask=0o022):
    need("makeself")
    folder.mkdir()
    usual = os.umask(mask)
    try:
        return find_makeself(None).wrap(archive, "acme.run", folder)
    finally:
        os.umask(usual)


def test_the_self_extracting_installer(tmp_path):
    archive = package(tmp_path / "p.tar.gz")
    installer = wrapped(archive, tmp_path / "one")
    assert installer.read_bytes() == wrapped(archive, tmp_path / "another one", 0o077).read_bytes()

    def run(*arguments):
        return subprocess.run([installer, *arguments], cwd=tmp_path, capture_output=True, text=True)

    install(package(tmp_path / "more.tar.gz", names=["scale", "shift"]), tmp_path / "prefix")
    refused = run("--quiet", f"--install-path={tmp_path}/prefix")
    assert refused.returncode == 2 and "would remove shift" in refused.stderr
    done = run("--install-path=prefix", "--quiet", "--force")
    assert done.returncode == 0 and done.stdout.endswith("SUCCESS\n"), done.stderr
    assert f"export ASCEND_CUSTOM_OPP_PATH={tmp_path}/prefix/vendors/acme" in done.stdout
    installed = snapshot(tmp_path / "prefix")
    assert install(installer, tmp_path / "prefix").removed == ()
    assert snapshot(tmp_path / "prefix") == installed
    assert "--install-path" in run("--help").stdout
    assert run("--check").returncode == 0
    assert run("--install-pth=typo").returncode == 2

    installer.write_bytes(installer.read_bytes()[:-12000])
    assert run("--install-path=cut").returncode != 0
    with pytest.raises(RequestError, match="cut short"):
        install(installer, tmp_path / "cut")
    assert not (tmp_path / "cut").exists()
