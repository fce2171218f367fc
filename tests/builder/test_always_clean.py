"""Whatever is done to a tree, an incremental build equals a clean one."""

import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from ascbuild.commands import compile as command
from ascbuild.files import digest, let_settle, write_file
from tests.support.marked import compile_tree, set_mark, write_marked


class Meddler:
    """Each public method is one kind of change."""

    def __init__(self, root, seed):
        self._root, self._random, self._history = root, random.Random(seed), []
        for name in ("alpha", "beta"):
            write_marked(root, name)
        write_file(root / "beta/op_kernel/inner/outer.h", '#include "../alpha/mark.h"\n')

    def _apply(self, kind):
        before = sources(self._root)
        getattr(self, kind)()
        self._history.append(before)

    def _pick(self, pattern):
        return self._random.choice(sorted(self._root.glob(pattern)) or [self._root / "alpha/op_kernel/mark.h"])

    def _number(self):
        return self._random.randrange(100, 1000)

    def edit_keeping_size_and_time(self):
        header = self._pick("[a-z]*/op_kernel/**/mark.h")
        before = header.exists() and header.stat()
        set_mark(header, f"m_{self._number()}")
        if before:
            os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))

    def edit_by_rename(self):
        write_file(self._root / "alpha/op_kernel/mark.h", f'#define MARK "m_{self._number()}"\n')

    def edit_host_header(self):
        self._pick("[a-z]*/op_host/side.h").write_text(f"static const int side = {self._number()};\n")

    def shadow(self):
        set_mark(self._root / "alpha/op_kernel/inner/mark.h", f"s_{self._number()}")

    def shadow_ours(self):
        """A kernel's own folder is searched before the toolkit's."""
        folder = self._pick("[a-z]*/op_kernel")
        write_file(folder / "kernel_operator.h", f"__attribute__((used)) static int ours = {self._number()};\n")

    def delete(self):
        self._pick("[a-z]*/op_kernel/**/mark.h").unlink(missing_ok=True)

    def change_flags(self):
        file = self._random.choice([self._root, self._root / "alpha", self._root / "beta"]) / "ascbuild.toml"
        file.write_text(f'flags = ["-DEXTRA={self._number() % 200}"]\n')

    def change_definition(self):
        file = self._pick("[a-z]*/op_host/*_def.cpp")
        file.write_text(file.read_text().replace("DT_FLOAT16", "DT_INT32").replace("DT_FLOAT,", "DT_INT8,"))

    def add_or_remove_operator(self):
        if (self._root / "gamma").exists():
            shutil.rmtree(self._root / "gamma")
        else:
            write_marked(self._root, "gamma")

    def revert(self):
        wanted = self._random.choice(self._history or [sources(self._root)])
        for path in sources(self._root).keys() - wanted.keys():
            path.unlink()
        for path, content in wanted.items():
            write_file(path, content)

    def damage_output(self):
        for file in self._random.sample(
            built := sorted(self._root.glob(".ascbuild/cpu/*-*/**/*o")), min(2, len(built))
        ):
            file.write_bytes(file.read_bytes()[::-1])

    def wipe_build_directory(self):
        shutil.rmtree(self._root / ".ascbuild")


def sources(root):
    files = (path for top in root.glob("[a-z]*") for path in (top, *top.rglob("*")))
    return {path: path.read_bytes() for path in files if path.is_file()}


def outcome(report):
    programs = [step.outputs[0] for step in report.steps if step.label.endswith("host program")]
    return {
        "kernels": [(one.op, one.variant, one.sha256, digest(one.path.read_bytes())) for one in report.artifacts],
        "programs": [digest(Path(path).read_bytes()) for path in programs],
        "failures": [(failure.op, str(failure.error)) for failure in report.failures],
        "steps": [step.label for step in report.steps],
    }


def clean_build(root, build_dir):
    """With no cache, and nothing kept but the launcher and the runtime, which no change here touches."""
    for folder in (*build_dir.glob("cpu/*-*/"), build_dir / "compiled", build_dir / "stage"):
        shutil.rmtree(folder, ignore_errors=True)
    for entry in build_dir.glob("read/" + "?" * 32):
        entry.unlink()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCBUILD_CACHE_SIZE", "0")
        return outcome(compile_tree(root, build_dir=build_dir))


KINDS = [name for name in vars(Meddler) if not name.startswith("_")]
SEEDS = (1, 2, 3)


def changes(seed):
    """Each seed has its share of the kinds, so that every kind comes up. It ends with a revert, for the cache."""
    chance = random.Random(seed)
    kinds = [*KINDS[seed % len(SEEDS) :: len(SEEDS)], chance.choice(KINDS)]
    return [*chance.sample(kinds, len(kinds)), "revert"]


@pytest.fixture(scope="module")
def clean_dir(tmp_path_factory):
    """With the launcher, the runtime and the precompiled headers, which only a step that runs brings."""
    folder = tmp_path_factory.mktemp("always clean")
    write_file(write_marked(folder / "other", "delta", os.urandom(8).hex()) / "op_host/side.h", f"// {os.urandom(8)}")
    compile_tree(folder / "other", build_dir=folder / "clean")
    return folder / "clean"


@pytest.mark.long
@pytest.mark.parametrize("seed", SEEDS)
def test_random_changes(seed, tmp_path, clean_dir, monkeypatch):
    root, calls = tmp_path / "tree", Counter()
    meddler = Meddler(root, seed)
    write_file(root / "alpha/op_kernel/inner/outer.h", '#include "mark.h"\n#include "kernel_operator.h"\n')
    compile_tree(root)

    def counting(function):
        return lambda *arguments: calls.update([function.__name__]) or function(*arguments)

    for name in ("compile_all", "compile_changed"):
        monkeypatch.setattr(command, name, counting(getattr(command, name)))
    done, expected, answered = [], {}, 0
    for kind in changes(seed):
        meddler._apply(kind)
        done.append(kind)
        let_settle()
        report = compile_tree(root)
        if (state := repr(sorted(sources(root).items()))) not in expected:
            expected[state] = clean_build(root, clean_dir)
        assert outcome(report) == expected[state], done
        calls["cached"] += report.cached
        if not report.failures:
            before = calls.total()
            again = compile_tree(root)
            assert (outcome(again), again.up_to_date) == (expected[state], len(again.steps)), done
            answered += calls.total() == before
    assert calls["cached"] and answered and calls["compile_changed"], "a fast path was never taken"
