import os
import subprocess
import sys

import pytest

from ascbuild.source import Reader
from tests.operators.trees import operator, write


def keys(folder):
    reader = Reader(folder / "read")
    found = reader.preprocess(folder / "src/entry.cpp", [folder / "first", folder / "second"], {})
    reader.save()
    return [message.text for message in found.messages]


@pytest.fixture
def folder(tmp_path):
    write(tmp_path, {"src/entry.cpp": '#include "key.h"\nTILING_KEY_IS(KEY)', "second/key.h": "#define KEY 1"})
    assert keys(tmp_path) == ["1"]
    return tmp_path


def test_an_edit_that_keeps_size_and_time(folder):
    header = folder / "second/key.h"
    before = header.stat()
    header.write_text("#define KEY 2")
    os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert keys(folder) == ["2"]


@pytest.mark.parametrize("place", ["src", "first"])
def test_a_new_header_earlier_on_the_path(folder, place):
    assert keys(write(folder, {f"{place}/key.h": "#define KEY 3"})) == ["3"]


def test_a_header_that_goes_and_comes_back(folder):
    (folder / "second/key.h").unlink()
    assert keys(folder) == ["KEY"]
    assert keys(write(folder, {"second/key.h": "#define KEY 4"})) == ["4"]


@pytest.mark.parametrize("damage", [lambda data: data[:90], lambda data: data.replace(b'"text":"1"', b'"text":"9"')])
def test_a_damaged_cache(folder, damage):
    for file in (folder / "read").glob("*"):
        if file.is_file():
            file.write_bytes(damage(file.read_bytes()))
    assert keys(folder) == ["1"]


def test_a_warm_cache_does_not_load_libclang(tmp_path):
    operator(tmp_path / "demo")
    script = "import sys, pathlib; from tests.operators.trees import keys_of; keys_of(pathlib.Path(sys.argv[1]));"
    command = [sys.executable, "-c", script + "print('clang' in sys.modules)", tmp_path]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert [subprocess.check_output(command, text=True, env=environment) for _ in range(2)] == ["True\n", "False\n"]
