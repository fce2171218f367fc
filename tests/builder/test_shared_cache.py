"""What the shared cache serves to another checkout, and what it must not."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ascbuild import Project, RequestError, ShapeRejectedError
from ascbuild.builder import compiler
from ascbuild.builder.cache import Cache
from ascbuild.builder.cache_space import CacheSpace
from ascbuild.files import write_file
from tests.support.marked import LOGGING_COMPILER, Told, compile_tree, marks, set_mark, write_marked
from tests.support.projects import edit, write_scale
from tests.support.steps import Checkout


@pytest.fixture
def space(tmp_path):
    return CacheSpace(str(tmp_path / "cache"), 1 << 20)


def publish(checkout, space):
    Cache(space, checkout.ledger()).store(checkout.step, checkout.build())
    return checkout


def restore(checkout, space):
    return Cache(space, checkout.ledger()).restore(checkout.step)


def entries(space):
    return sorted(Path(space.folder).glob("??/*"))


@pytest.fixture
def theirs(tmp_path, space):
    return publish(Checkout(tmp_path / "theirs"), space)


@pytest.fixture
def ours(tmp_path):
    return Checkout(tmp_path / "a $b #c 算子/ours")


def test_a_hit_is_then_judged_by_this_checkout_s_files(theirs, ours, space):
    assert restore(ours, space)
    assert ours.current and ours.output.read_bytes() == theirs.output.read_bytes()
    theirs.header.unlink()
    assert ours.current
    edit(ours.header, "1", "2")
    assert not ours.current


@pytest.mark.parametrize("name", ["second/deep/value.h", "first/deep/value.h", "src/deep/value.h", "src/main.cpp"])
def test_other_text_or_a_shadowing_header_is_a_miss(theirs, ours, space, name):
    write_file(ours.folder / name, "#define VALUE 2\n")
    assert not restore(ours, space) and not ours.output.exists()


def test_another_compiler_or_flag_is_a_miss(theirs, ours, space):
    step = ours.step
    for ours.step in (replace(step, tool="newer"), replace(step, argv=(*step.argv, "-O1"))):
        assert not restore(ours, space)


def test_each_text_of_a_header_has_its_own_entry(theirs, space):
    first = theirs.output.read_bytes()
    edit(theirs.header, "1", "2")
    assert publish(theirs, space).output.read_bytes() != first
    edit(theirs.header, "2", "1")
    assert restore(theirs, space) and theirs.output.read_bytes() == first


def test_a_path_in_a_macro_is_not_taken_for_the_same(tmp_path, space):
    theirs, ours = (Checkout(tmp_path / name, f'-DDATA="{tmp_path / name}/data"') for name in ("theirs", "ours"))
    publish(theirs, space)
    assert not restore(ours, space)


def test_a_copy_that_still_includes_the_original_by_its_full_path_is_a_miss(tmp_path, ours, space):
    theirs = Checkout(tmp_path / "theirs")
    for checkout in (theirs, ours):
        write_file(checkout.folder / "src/outer.h", f'#include "{theirs.header}"\n')
    publish(theirs, space)
    edit(theirs.header, "1", "2")
    assert not restore(ours, space)


def test_an_entry_that_is_damaged_anywhere_is_dropped(theirs, ours, space):
    (entry,) = entries(space)
    whole = entry.read_bytes()
    for position in (*range(0, len(whole), len(whole) // 25), len(whole) - 1):
        for damaged in (whole[:position], whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :]):
            entry.write_bytes(damaged)
            assert not restore(ours, space)
            assert not (entry.exists() or ours.output.exists() or ours.current)


def test_writers_readers_and_trimming_at_once_never_yield_a_wrong_output(theirs, tmp_path, space):
    record, expected = theirs.ledger().find(theirs.step), theirs.output.read_bytes()
    tight = replace(space, limit=3 * entries(space)[0].stat().st_size)

    def churn(number):
        ours, hits = Checkout(tmp_path / str(number)), 0
        for _ in range(25):
            Cache(tight, theirs.ledger()).store(theirs.step, record)
            tight.trim()
            if restore(ours, tight):
                hits += 1
                assert ours.output.read_bytes() == expected
        return hits

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(churn, range(4))) == 100


def test_the_entries_that_went_unused_for_longest_give_way(theirs, space):
    (oldest,) = entries(space)
    small = replace(space, limit=int(3.9 * oldest.stat().st_size))
    for value in "234":
        for entry in entries(space):
            os.utime(entry, (0, entry.stat().st_mtime - 10))
        theirs.header.write_text("#define VALUE 1\n")
        assert restore(theirs, small)
        theirs.header.write_text(f"#define VALUE {value}\n")
        publish(theirs, small)
        small.trim()
    kept = []
    for value in "1234":
        theirs.header.write_text(f"#define VALUE {value}\n")
        kept += [value] * restore(theirs, small)
    assert kept == ["1", "3", "4"]


@pytest.mark.parametrize(("text", "size"), [("0", 0), ("500M", 500 << 20), ("1.5 GiB", 3 << 29), ("", 5 << 30)])
def test_the_size_is_configurable(monkeypatch, text, size):
    monkeypatch.setenv("ASCBUILD_CACHE_SIZE", text)
    assert CacheSpace.configured().limit == size


def test_a_bad_size_is_refused(monkeypatch):
    monkeypatch.setenv("ASCBUILD_CACHE_SIZE", "-1")
    with pytest.raises(RequestError, match="like 500M"):
        CacheSpace.configured()


def test_a_file_that_is_named_like_an_entry_is_left_alone(tmp_path, space):
    checkout = Checkout(tmp_path / "tree")
    Cache(space, checkout.ledger()).store(checkout.step, checkout.build())
    (entry,) = Path(space.folder).glob("??/*")
    mine = entry.rename(f"{entry}.bak")
    mine.write_text("mine")
    assert not Cache(space, checkout.ledger()).restore(checkout.step) and mine.exists()


def test_code_that_is_tuned_for_one_cpu_has_another_key_on_the_next(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", str(LOGGING_COMPILER))

    def identities(cpu, mischief=""):
        monkeypatch.setattr(compiler, "this_cpu", lambda: cpu)
        monkeypatch.setenv("COMPILER_MISCHIEF", mischief)
        found = compiler.find_compiler(tmp_path)
        return found.identity(["-O2"]), found.identity(["-march=native"])

    (plain, tuned), (plain_there, tuned_there) = identities("one"), identities("another")
    assert plain == plain_there and tuned != tuned_there
    # A wrapper, or the compiler's own default, can tune it with no flag in sight.
    assert identities("a third", 'set -- -D__AVX512F__ "$@"')[0] != plain


@pytest.mark.long
def test_a_fresh_checkout_compiles_nothing_and_names_its_own_files(tmp_path, monkeypatch):
    monkeypatch.setenv("CXX", str(LOGGING_COMPILER))
    kernel = write_scale(tmp_path / "theirs") / "op_kernel/scale.cpp"
    edit(kernel, "TPipe pipe;", 'TPipe pipe; printf("in %s\\n", __FILE__);')
    line = edit(kernel, "in.FreeTensor(a);", "y[1 << 12] = 0;")
    first = compile_tree(tmp_path / "theirs", dtypes="float32", socs="ascend910b")
    root = tmp_path / "elsewhere/我们 的"
    shutil.copytree(tmp_path / "theirs/scale", root / "scale")
    shutil.rmtree(tmp_path / "theirs")

    monkeypatch.setenv("COMPILER_LOG", str(tmp_path / "calls"))
    project = Project(root, build_dir=tmp_path / "out")
    again = project.compile(toolchain="cpu", dtypes="float32", socs="ascend910b")
    assert (again.built, again.cached, again.artifacts[0].sha256) == (0, len(again.steps), first.artifacts[0].sha256)
    assert not list(tmp_path.rglob("*.gch")), "nothing needed a precompiled header"

    ran = project.run("scale", {"x": np.ones(8, np.float32)}, backend="cpu", soc="ascend910b")
    assert [(found.file, found.line) for found in ran.findings] == [(root / "scale/op_kernel/scale.cpp", line)]
    assert f"in {root}/scale/op_kernel/scale.cpp" in ran.printed
    with pytest.raises(ShapeRejectedError, match=r"\s scale/op_host/scale_tiling.cpp:\d+: at most four"):
        project.run("scale", {"x": np.ones([1] * 5, np.float32)}, backend="cpu", soc="ascend910b")
    assert " -o " not in (tmp_path / "calls").read_text()


def test_a_cache_that_cannot_be_written_is_a_warning(tmp_path, monkeypatch):
    header = write_marked(tmp_path, "alpha") / "op_kernel/mark.h"
    compile_tree(tmp_path)
    set_mark(header, "second")
    compile_tree(tmp_path)
    monkeypatch.setenv("ASCBUILD_CACHE_DIR", str(header))
    set_mark(header, "third")
    assert marks(compile_tree(tmp_path, progress=(told := Told()))) == {"third"}
    assert sum("cannot write to the shared cache" in note for note in told.notes) == 1


def test_a_flag_that_may_bring_in_unseen_files_keeps_an_operator_out(tmp_path):
    for name, flag in (("alpha", "-DEXTRA=1"), ("beta", "-L/opt/lib")):
        write_file(write_marked(tmp_path, name) / "ascbuild.toml", f'flags = ["{flag}"]')
    steps = compile_tree(tmp_path, dry_run=True).steps
    assert {step.label.split()[0] for step in steps if not step.is_shared} == {"beta"}
