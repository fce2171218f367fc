import gc
import os
import signal
from pathlib import Path

import pytest
from filelock import FileLock

from ascbuild.builder.compiler import find_compiler
from ascbuild.capacity import default_jobs
from tests.support.kernels import KernelBuilder, build_support
from tests.support.projects import REPOSITORY

# A run that was started in the background ignores Ctrl-C, and so would the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Many containers set this, and each of hundreds of child processes would then compile ascbuild again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# NumPy would otherwise start threads that no test uses, and that a fork does not keep.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

# One that started late would leave the other CPUs idle at the end. The first three build what later files share: the
# programs' runtime, the stand-in, and the runtime of the compiler that logs. Two workers must not both set out to.
LONG_FILES = [
    "builder/test_programs.py",
    "backends/test_npu_commands.py",
    "builder/test_incremental.py",
    "cluster/test_spreading.py",
    "builder/test_always_clean.py",
    "builder/test_cann_builds.py",
    "backends/test_numpy_ops.py",
    "test_ops.py",
    "cli/test_new.py",
    "test_docs.py",
    "hosts/test_remote_npu.py",
    "hosts/test_remote_cpu.py",
    "test_user_files.py",
    "testing/test_search.py",
    "cluster/test_mishaps.py",
    "builder/test_mishaps.py",
    "backends/test_numpy_agreement.py",
    "testing/test_runner.py",
    "testing/test_updates.py",
    "testing/test_proof.py",
    "test_wheel.py",
    "test_matmul_op.py",
    "cli/test_watch.py",
]


def pytest_xdist_auto_num_workers():
    """One to spare, since tests of timeouts, logins and clusters mostly wait."""
    return default_jobs() + 1


def pytest_collection_modifyitems(items):
    """Workers take whole files, in this order."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        ranks = {REPOSITORY / "tests" / name: rank for rank, name in enumerate(LONG_FILES)}
        items.sort(key=lambda item: ranks.get(item.path, len(ranks)))


def pytest_collection_finish():
    """Modules and tests are never garbage, and tests that read C++ make the collector run often."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A folder that all workers of one test run see."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "shared"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture(scope="session", autouse=True)
def shared_cache():
    """One cache for all tests, and never the user's. A test that asserts which steps ran must not use it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASCBUILD_CACHE_DIR", str(REPOSITORY / ".pytest_cache/ascbuild"))
        patch.setenv("ASCBUILD_CACHE_SIZE", "2G")
        yield


@pytest.fixture(scope="session")
def support(shared_folder, shared_cache):
    """The folder with the launcher, the host runtime and the precompiled headers. Do not change it."""
    with FileLock(shared_folder / "support.lock"):
        return build_support(shared_folder / "support")


@pytest.fixture(scope="session", autouse=True)
def _warm_cache(request):
    """Parallel workers would each compile the runtime for their first test."""
    if "PYTEST_XDIST_WORKER" in os.environ:
        request.getfixturevalue("support")


@pytest.fixture(scope="session")
def build_kernel(support, shared_folder, tmp_path_factory):
    """Compiles C++ source with $CXX into a `tests.support.kernels.Library`."""
    return KernelBuilder(find_compiler(shared_folder), support, tmp_path_factory)


@pytest.fixture(scope="session")
def standin(shared_folder):
    """The root of a stand-in CANN 9 toolkit, shared by all workers. Do not change it."""
    from tests.standin.precompiled import precompile
    from tests.standin.toolkit import make_toolkit

    made = shared_folder / "standin.done"
    with FileLock(shared_folder / "standin.lock"):
        if not made.exists():
            made.write_text(str(precompile(make_toolkit(shared_folder / "Ascend"))))
    return Path(made.read_text())


@pytest.fixture(scope="session")
def build_dir(tmp_path_factory):
    """One build directory per worker, so that its tests compile the CPU runtime once between them."""
    return tmp_path_factory.mktemp("构建 目录")


@pytest.fixture(scope="session")
def build_program(shared_cache, tmp_path_factory):
    """Builds Ascend C source text, with its `main`, into a `tests.support.whole_programs.Program`."""
    from tests.support.whole_programs import ProgramBuilder

    return ProgramBuilder(tmp_path_factory.mktemp("构建 程序").resolve(), tmp_path_factory)
