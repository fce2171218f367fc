"""The wheel is whole: it works with no checkout in sight."""

import os
import subprocess
import sys
import zipfile

from tests.support.projects import REPOSITORY, write_scale


def test_the_wheel_tests_an_operator_from_another_folder(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=REPOSITORY, check=True
    )
    (wheel,) = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    assert (tmp_path / "site/ascbuild/py.typed").exists()
    root = write_scale(tmp_path / "tree").parent

    def ascbuild(*arguments):
        command = [sys.executable, "-m", "ascbuild", *arguments, "--root", root]
        variables = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.run(
            command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    assert ascbuild("test", "--backend", "cpu", "-k", "float32-7").endswith("1 passed on cpu\n")
    commands = ascbuild("compile", "--toolchain", "cpu", "--dry-run")
    assert str(tmp_path / "site/ascbuild/toolchains") in commands
    assert str(REPOSITORY / "toolchains") not in commands
