"""Programs of the system that some tests need. `tests/set-up` installs them, where it may."""

import os
import shutil

import pytest


def need(*names):
    """The path of the first. Skips the test if any is missing."""
    paths = [shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin:/sbin") for name in names]
    if None in paths:
        pytest.skip(f"{names[paths.index(None)]} is not installed")
    return paths[0]
