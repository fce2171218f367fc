"""The markers of `common/markers.h` and the Python that answers them stay in step."""

import re

from ascbuild.backends.numpy import device, host
from ascbuild.resources import TOOLCHAINS

PACKAGE = TOOLCHAINS.parent / "ascbuild"


def marked(macro):
    files = (file for file in TOOLCHAINS.rglob("*") if file.suffix in (".h", ".cpp", ".j2"))
    return {name for file in files for name in re.findall(rf"(?<!define ){macro}\(([\w.]+)\)", file.read_text())}


def test_every_native_function_is_marked_and_every_marked_one_is_there():
    assert marked("ASCBUILD_NATIVE") == {*device.MARKED, *host.MARKED}


def test_python_knows_the_marked_fields_and_no_others():
    python = "".join(file.read_text() for file in (PACKAGE / "backends/numpy").glob("*.py"))
    fields = {name for name in marked("ASCBUILD_KNOWN") if "." in name}
    owners = "|".join({name.partition(".")[0] for name in fields})
    assert set(re.findall(rf'"((?:{owners})\.\w+)"', python)) == fields
