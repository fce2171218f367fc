import os

import pytest

from tests.support.kernels import KernelBuilder


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A folder that all workers of one test run see."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "shared"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session")
def build_kernel(shared_folder, tmp_path_factory):
    """Compiles C++ source with $CXX into a `tests.support.kernels.Library`."""
    return KernelBuilder(shared_folder, tmp_path_factory)


@pytest.fixture(scope="session")
def build_dir(tmp_path_factory):
    """One build directory per worker, so that its tests compile the CPU runtime once between them."""
    return tmp_path_factory.mktemp("构建 目录")
