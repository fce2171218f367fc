"""The constraints that are counted as checked are in the calls that they are for."""

import os
import re
import subprocess
from collections import Counter
from functools import cache

import pytest

from ascbuild.resources import CPU_INCLUDE
from tests.support.projects import REPOSITORY
from tests.toolchains.constraint_tables import HEADERS, families, headers, message


def constraints(family):
    for group in families()[family].values():
        for constraint in group.constraints:
            yield group.calls.split(), constraint


@cache
def messages_in_calls(arch):
    command = [os.environ.get("CXX", "c++"), "-std=c++17", "-E", "-P", f"-I{CPU_INCLUDE}", f"-D__NPU_ARCH__={arch}"]
    command += [
        f"-include{CPU_INCLUDE}/ascbuild/{name}.h" for name in ("kernel/simt/groups", "program/grid") if arch == 3510
    ]
    command += ["-DASCBUILD_ROUTINES", "-xc++", str(CPU_INCLUDE / "ascbuild/kernel/api.h")]
    command += [f"-include{CPU_INCLUDE}/ascbuild/kernel/c_api/api.h"] * (arch in (2201, 3510))
    command += [f"-include{CPU_INCLUDE}/ascbuild/kernel/matmul/api.h"]
    command += [f"-include{CPU_INCLUDE}/ascbuild/kernel/tensor_api/api.h"] * (arch == 3510)
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return Counter(
        (call, says.replace("%%", "%")) for call, says in re.findall(r'"([\w:]+)" (": (?:[^"\\]|\\.)*")', text)
    )


@pytest.mark.parametrize("family", families())
def test_the_header_is_current(family):
    file = HEADERS / f"{family}.h"
    assert file.read_text() == headers()[file], "run: python -m tests.toolchains.test_calls_page"


@pytest.mark.parametrize("family", families())
def test_each_condition_is_in_each_of_its_calls(family):
    absent = [
        (call, constraint.says)
        for calls, constraint in constraints(family)
        for call in calls * constraint.is_generated
        if max(messages_in_calls(arch)[call, message(constraint)[0].replace("%%", "%")] for arch in constraint.arches)
        < len(constraint.forms.split())
    ]
    assert absent == []


@pytest.mark.parametrize("family", families())
def test_findings_are_of_kinds_that_the_manual_explains(family):
    known = {"compiler", *re.findall(r"`([a-z-]+)`", (REPOSITORY / "docs/checker.md").read_text())}
    assert {constraint.by or constraint.kind for _, constraint in constraints(family)} <= known
