"""Inputs as people save them, and the stated limits."""

import os
import threading

import numpy as np
import pytest

from ascbuild import Project, RequestError
from ascbuild.cli.values import parse_input
from tests.support.projects import write_scale


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize(
    "array", [np.array(2.5, np.float16), np.zeros((0, 3), np.int8), np.eye(3, dtype=">f4")[::-1].T, np.array([True])]
)
def test_every_form_of_npy_file_reads_the_same(tmp_path, array, version):
    with (tmp_path / "X 1:2.NPY").open("wb") as file:
        np.lib.format.write_array(file, array, version)
    np.testing.assert_array_equal(parse_input("x", file.name, 0), array, strict=True)


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (lambda file: np.savez(file, a=[1]), "is a zip archive"),
        (lambda file: np.savetxt(file, [[1, 2]]), "is not a .npy file"),
        (lambda file: np.ones(64, np.float32).tofile(file), "raw data"),
    ],
)
def test_another_format_is_refused_with_the_way_to_convert_it(tmp_path, write, words):
    with (tmp_path / "x.npy").open("wb") as file:
        write(file)
    with pytest.raises(RequestError, match=words):
        parse_input("x", file.name, 0)


def test_a_tensor_past_the_limit_is_refused_before_it_is_read(tmp_path):
    # The file is sparse, and would take 256 GiB of memory.
    np.lib.format.open_memmap(tmp_path / "x.npy", "w+", np.float32, (1 << 36,))
    with pytest.raises(RequestError, match="over the limit of 25 axes and 2147483648 elements"):
        parse_input("x", str(tmp_path / "x.npy"), 0)
    (tmp_path / "x.npy").unlink()


@pytest.mark.parametrize(
    ("rows", "words"),
    [("x" * (64 << 20), "64 MiB"), ("(1,),float32\n" * 100_000, "100000 lines"), ("x" * 131_073, "shorten the cell")],
    ids=["bytes", "lines", "cell"],
)
def test_a_case_file_past_a_limit_is_refused_even_from_a_pipe(tmp_path, rows, words):
    write_scale(tmp_path)
    os.mkfifo(pipe := tmp_path / "cases.csv")
    writer = threading.Thread(target=pipe.write_text, args=[f"input_shapes,input_dtypes\n{rows}"], daemon=True)
    writer.start()
    with pytest.raises(RequestError, match=words):
        Project(tmp_path).test(backend="numpy", cases=pipe)
    writer.join()
