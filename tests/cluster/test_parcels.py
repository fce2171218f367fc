"""What is packed for a worker, and how paths change on the way."""

from pathlib import Path

import pytest

from ascbuild import UnsupportedError
from ascbuild.cluster import relocation
from ascbuild.cluster.parcel import Packer
from ascbuild.cluster.sources import golden_files


def unpacked(parcel, packer, folder):
    (folder / "store").mkdir(parents=True)
    for hashed, content in packer.contents.items():
        (folder / "store" / hashed).write_bytes(content)
    parcel.unpack(folder / "store", folder / "mirror")
    return folder / "mirror"


def test_a_path_leads_to_the_same_bytes_through_links_and_dots(tmp_path):
    here = tmp_path / "here"
    (here / "deep/er").mkdir(parents=True)
    (here / "empty").mkdir()
    (here / "deep/file.h").write_text("deep")
    (here / "absolute").symlink_to(here / "deep/er")
    (here / "relative.h").symlink_to("empty/../absolute/../file.h")
    (here / "loop").symlink_to("loop")
    packer, paths = Packer(), [here / "absolute/../file.h", here / "relative.h"]
    parcel = packer.pack([*paths, here / "loop", here / "missing"])
    here.rename(tmp_path / "gone")
    mirror = unpacked(parcel, packer, tmp_path / "there")
    assert [Path(f"{mirror}{path}").read_text() for path in paths] == ["deep", "deep"]
    assert list(parcel.files) == [str(here / "deep/file.h")]


def test_a_damaged_copy_is_dropped_and_never_built_from(tmp_path):
    (tmp_path / "file.h").write_text("right")
    packer = Packer()
    parcel = packer.pack([tmp_path / "file.h"])
    packer.contents = dict.fromkeys(packer.contents, b"wrong")
    with pytest.raises(OSError, match="damaged"):
        unpacked(parcel, packer, tmp_path / "there")
    assert not list((tmp_path / "there/store").iterdir())


def test_a_golden_from_elsewhere_takes_only_what_it_imports(tmp_path):
    texts = {"golden.py": "import helper, numpy", "helper.py": "from tools.a import b", "tools/a.py": "b = ("}
    for name, text in (texts | {"private.py": "", "tools/key.pem": ""}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    files = golden_files(tmp_path / "golden.py", tmp_path / "op/tests")
    assert {str(file.relative_to(tmp_path)) for file in files if file.exists()} == set(texts)


def test_paths_move_into_the_mirror_and_come_back_in_texts_and_errors():
    there = relocation.loads(relocation.dumps([Path("/a/\udcff.h"), Path("b"), "/a"]), "/mirror")
    assert there == [Path("/mirror/a/\udcff.h"), Path("b"), "/a"]
    sent = [there[0], UnsupportedError(f"{there[0]}:1: no Matmul", ["Matmul"])]
    path, error = relocation.loads(relocation.dumps(sent, {"/mirror": ""}))
    assert (path, str(error), error.missing) == (Path("/a/\udcff.h"), "/a/\udcff.h:1: no Matmul", ("Matmul",))
