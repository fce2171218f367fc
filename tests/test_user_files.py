"""ascbuild deletes only what it made, and never writes over a command's input."""

import os
import random
import shutil
from contextlib import suppress

import numpy as np
import pytest

from ascbuild import inventory
from ascbuild.builder.cache_space import CacheSpace
from ascbuild.files import write_files
from tests.support.projects import ascbuild, write_scale
from tests.support.sshd import Sshd

# Names like ascbuild's own, so that neither a suffix nor a prefix can pass for proof.
NAMES = ["notes.txt", "kernel.o", "x.so", "y2.npy", ".git/HEAD", "lock", "a.tmp", "b.part", "cpu/mine.h", "我的 文件"]
ONE = ("scale", "--soc", "ascend910b")
FEW = (*ONE, "--dtype", "float32")


class Planter:
    def __init__(self, seed):
        self.random, self.planted = random.Random(seed), {}

    def plant(self, top, count=6):
        """In the folder itself, and in folders below it."""
        folders = sorted(folder for folder, _, _ in os.walk(top))
        for folder in folders and [top, *self.random.choices(folders, k=count)]:
            file = (top / folder).resolve() / self.random.choice(NAMES)
            if not os.path.lexists(file):
                file.parent.mkdir(exist_ok=True)
                self.planted[file] = self.random.randbytes(8)
                file.write_bytes(self.planted[file])

    def lost(self):
        return [file for file, content in self.planted.items() if not file.is_file() or file.read_bytes() != content]


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}


def linked(root, other):
    (other / "thesis.tex").write_text("mine")
    (root / ".ascbuild").symlink_to(other)


def linked_to_empty(root, other):
    (root / ".ascbuild").symlink_to(other)


def shared(root, other):
    (other / "thesis.tex").write_text("mine")
    return other


PLACES = {
    "default": lambda root, other: None,
    "linked": linked,
    "linked to an empty folder": linked_to_empty,
    "the root": lambda root, other: root,
    "above the root": lambda root, other: root.parent,
    "empty": lambda root, other: other,
    "shared": shared,
    "new, with a space": lambda root, other: other / "a b",
}


@pytest.mark.parametrize(
    ("seed", "place"),
    [pytest.param(seed, place, marks=[pytest.mark.long] * (seed > 1)) for seed, place in enumerate(PLACES)],
)
def test_no_command_loses_a_file_in_or_around_the_build_directory(seed, place, tmp_path):
    root, other, prefix = tmp_path / "up/tree", tmp_path / "other", tmp_path / "prefix"
    root.mkdir(parents=True)
    other.mkdir()
    wanted = PLACES[place](root, other)
    where = ("--root", root, *(("--build-dir", wanted) if wanted else ()))
    # While the root is still empty, so that a marker in it would seem to vouch for all that comes later.
    ascbuild("list", *where)
    write_scale(root)
    planter = Planter(seed)
    planter.planted = {file: file.read_bytes() for file in (*files_in(root / "scale"), *other.glob("*.tex"))}
    commands = [
        ("new", "fresh"),
        ("list",),
        ("show", "scale"),
        ("compile", *FEW, "--toolchain", "cpu"),
        ("run", *ONE, "--backend", "cpu", "-i", "x=float32[8]"),
        ("test", *FEW, "--backend", "cpu", "--shape", "8", "--junit", other / "report.xml"),
        ("package", *FEW, "--toolchain", "cpu", "--out", tmp_path / "dist"),
        ("doctor",),
    ]
    planter.random.shuffle(commands)
    for command in [*commands, ("clean",), ("list",), ("clean",)]:
        done = ascbuild(*command, *(where[:2] if command[0] == "new" else where))
        assert done.status == 0, (command, done.out, done.err)
        assert planter.lost() == [], command
        if command[0] == "package":
            for _ in range(2):
                assert ascbuild("install", *tmp_path.glob("dist/*.tar.gz"), "--prefix", prefix, "--force").status == 0
                planter.plant(prefix)
        for top in (root, other, root / ".ascbuild", root.parent):
            planter.plant(top)
    ours = files_in(tmp_path) - planter.planted.keys() - files_in(prefix) - files_in(root / "fresh")
    assert {file.suffix or file.name for file in ours} <= {".xml", ".gz", ".ascbuild"}


@pytest.mark.parametrize("driver", ["opc", "bisheng"])
def test_a_device_build_spares_files_among_its_own(driver, tmp_path, standin):
    """The path has a space, so the sources are staged outside the build directory."""
    root = tmp_path / "a b"
    kernel = write_scale(root) / "op_kernel"
    (kernel / "unused.h").write_text("#pragma once\n")
    command = ("compile", *FEW, "--root", root, "--driver", driver)
    variables = {"ASCEND_HOME_PATH": standin, "ASCBUILD_CACHE_DIR": tmp_path / "cache"}
    assert ascbuild(*command, **variables).status == 0
    planter, stage = Planter(1), (root / ".ascbuild/cann").resolve()
    planter.plant(stage, 40)
    (kernel / "unused.h").unlink()
    (kernel / "compute.h").write_text((kernel / "compute.h").read_text() + "// edited\n")
    if driver == "opc":
        # It is free to remove anything in its working folder, so it does not start while the user's file is there.
        refused = ascbuild(*command, **variables)
        assert refused.status == 3 and "ascbuild did not make this file" in refused.err
        assert planter.lost() == []
        for file in [file for file in planter.planted if "opc_run" in file.parts]:
            file.unlink()
            with suppress(OSError):
                os.removedirs(file.parent)
            del planter.planted[file]
    assert ascbuild(*command, **variables).status == 0
    assert not list(stage.rglob("unused.h"))
    assert ascbuild("clean", "--root", root, **variables).status == 0
    assert files_in(stage) == planter.planted.keys()
    assert planter.lost() == []
    shutil.rmtree(stage)


def test_clean_leaves_nothing_of_a_build(tmp_path):
    write_scale(tmp_path)
    assert ascbuild("test", *FEW, "--backend", "cpu", "--shape", "8", cwd=tmp_path).status == 0
    assert ascbuild("clean", cwd=tmp_path).status == 0
    assert [path.name for path in tmp_path.iterdir()] == ["scale"]


def test_a_file_under_a_name_that_ascbuild_needs_is_kept(tmp_path):
    write_scale(tmp_path)
    ascbuild("list", cwd=tmp_path)
    (mine := tmp_path / ".ascbuild/compile_commands.json").write_text("mine")
    done = ascbuild("compile", *FEW, "--toolchain", "cpu", cwd=tmp_path)
    assert done.status == 3 and f"{mine}: ascbuild did not make this file" in done.err
    assert mine.read_text() == "mine"


def test_generated_sources_are_listed_mended_and_never_replace_the_users(tmp_path):
    inventory.start(top := tmp_path / "build")
    files = {top / "a/one.h": "one", top / "a/b/two.h": "two", top / "empty.h": ""}
    assert write_files(files.items()) and not write_files(files.items())
    for damage in ("tw", "two more"):
        (top / "a/b/two.h").write_text(damage)
        assert write_files(files.items()) and {path: path.read_text() for path in files} == files
    (mine := top / "a/mine.h").write_text("mine")
    with pytest.raises(FileExistsError, match="did not make this file"):
        write_files([(top / "new.h", "new"), (mine, "ours")])
    inventory.discard(top)
    assert (files_in(top), mine.read_text()) == ({mine}, "mine")


def test_the_cache_evicts_only_its_own(tmp_path):
    (entry := tmp_path / "ab" / f"{'c' * 40}-{'d' * 16}").parent.mkdir()
    entry.write_bytes(bytes(100))
    (tmp_path / "tally").mkdir()
    (tmp_path / "tally" / f"100-{'e' * 32}").touch()
    planter = Planter(2)
    planter.plant(tmp_path, 30)
    CacheSpace(str(tmp_path), 10).trim()
    assert not entry.exists()
    assert planter.lost() == []


def test_a_remote_clean_removes_only_uploads(tmp_path):
    write_scale(tmp_path)
    with Sshd(tmp_path / "server") as sshd:
        remote = ("--remote", "box", "--ssh-config", sshd.config(tmp_path))
        assert ascbuild("run", *ONE, "--backend", "cpu", "-i", "x=float32[8]", *remote, cwd=tmp_path).status == 0
        (store,) = (tmp_path / "server").rglob("store")
        planter = Planter(3)
        planter.plant(store.parent, 30)
        assert ascbuild("clean", *remote, cwd=tmp_path).status == 0
    assert planter.lost() == []
    assert files_in(store) <= planter.planted.keys()


@pytest.mark.parametrize(
    "arguments",
    [
        ("run", "scale", "-i", "x=y.npy", "--out", "."),
        ("run", "scale", "-i", "x=link.npy:float16", "--out", "."),
        ("test", "--cases", "c.csv", "--junit", "c.csv"),
        ("test", "--cases", "c.csv", "--html", "scale/../c.csv"),
        ("test", "--junit", "scale/op_kernel/scale.cpp"),
        ("test", "--html", "scale/tests/assets/golden.py"),
        ("test", "--junit", "ascbuild.toml"),
        ("test", "--junit", "r.xml", "--html", "r.xml"),
        ("doctor", "--selftest", "--report", "ascbuild.toml"),
    ],
)
def test_an_output_never_replaces_an_input(arguments, tmp_path, build_dir):
    write_scale(tmp_path)
    np.save(tmp_path / "y.npy", np.ones(8, np.float32))
    (tmp_path / "link.npy").symlink_to("y.npy")
    (tmp_path / "c.csv").write_text('input_shapes,input_dtypes\n"((8,),)","(\'float32\',)"\n')
    (tmp_path / "ascbuild.toml").write_text('soc = "ascend910b"\n')
    before = {file: file.read_bytes() for file in files_in(tmp_path)}
    done = ascbuild(*arguments, "--build-dir", build_dir, cwd=tmp_path)
    assert done.status == 2 and ("choose another" in done.err or "a file of its own" in done.err), done.err
    assert {file: file.read_bytes() for file in files_in(tmp_path)} == before
