"""The aclnn library that needs no ascbuild, called through ctypes in this very process."""

import ctypes
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ascbuild.backends.cpu.aclnn.standalone import plan_standalone
from ascbuild.dtypes import DTYPES
from ascbuild.pipeline.toolchains import cpu_driver, make_builder
from ascbuild.pipeline.workspace import open_workspace
from ascbuild.progress import Progress
from tests.support.aclnn_operators import write_operators

pytestmark = pytest.mark.long
HALF = np.float16(0.5)
Pointer, Size = ctypes.c_void_p, ctypes.c_uint64


class Library:
    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))
        self.c.aclGetRecentErrMsg.restype = ctypes.c_char_p

    def make(self, name, *arguments):
        function = getattr(self.c, f"aclCreate{name}")
        function.restype = Pointer
        return Pointer(function(*arguments))

    def tensor(self, array, address=None):
        shape, rank = (ctypes.c_int64 * array.ndim)(*array.shape), Size(array.ndim)
        strides = (ctypes.c_int64 * array.ndim)(*(stride // array.itemsize for stride in array.strides))
        dtype, data = DTYPES[array.dtype.name].ge_id, Pointer(address or array.ctypes.data)
        return self.make("Tensor", shape, rank, dtype, strides, Size(0), 2, shape, rank, data)

    def call(self, name, *arguments):
        """Its status and its message."""
        size, executor = Size(), Pointer()
        status = getattr(self.c, f"aclnn{name}GetWorkspaceSize")(*arguments, ctypes.byref(size), ctypes.byref(executor))
        workspace = np.empty(size.value, np.uint8)
        status = status or getattr(self.c, f"aclnn{name}")(Pointer(workspace.ctypes.data), size, executor, None)
        return status, (self.c.aclGetRecentErrMsg() or b"").decode()

    def blend(self, x, state, y, gain=HALF, mode=None, address=None):
        parts = self.make("TensorList", (Pointer * 2)(self.tensor(x), self.tensor(x)), Size(2))
        scalar = self.make("Scalar", gain.tobytes(), DTYPES[gain.dtype.name].ge_id)
        picks = self.make("IntArray", (ctypes.c_int64 * 2)(10, 20), Size(2))
        tensors = self.tensor(x, address), parts, None, scalar, picks, self.tensor(state)
        return self.call("Blend", *tensors, ctypes.c_double(1), mode, self.tensor(y))


@pytest.fixture(scope="module")
def library(tmp_path_factory, build_dir):
    root, folder = write_operators(tmp_path_factory.mktemp("aclnn")), tmp_path_factory.mktemp("别处 lib")
    (root / "ascbuild.toml").write_text("[operators.blend]\ntimeout = 3\n")
    with open_workspace(root, build_dir, Progress()) as workspace:
        driver, builder = cpu_driver(workspace), make_builder(workspace, None)
        jobs, _ = workspace.jobs([], [], [])
        standalone = plan_standalone(driver, builder.build(driver, jobs).jobs)
        builder.run(driver, standalone.plan)
    for name, file in standalone.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
        (folder / name).chmod(0o700 if name in standalone.executables else 0o600)
    return Library(folder / standalone.library)


def test_views_scalars_and_updates_from_several_threads(library):
    def check(gain):
        x = np.arange(120, dtype="f4").reshape(2, 3, 4, 5).transpose(2, 0, 1, 3)[:, :, 1:, :4]
        whole, y = np.ones((*x.shape, 2), "f4"), np.zeros(x.shape, "f4")
        assert library.blend(x, whole[..., 0], y, gain) == (0, "")
        np.testing.assert_array_equal(y, x * (float(gain) + 2) + 33)
        np.testing.assert_array_equal(whole, np.stack([x + 1, np.ones_like(x)], -1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(check, [HALF, np.float64(-1.25), np.int8(-3), np.uint64(7), np.bool_(True)]))


def test_an_output_may_lie_where_an_input_does(library):
    x, state = np.arange(6, dtype="f4"), np.zeros(6, "f4")
    assert library.blend(x, state, x) == (0, "")
    np.testing.assert_array_equal(x, np.arange(6) * 2.5 + 33)


def test_strides_initial_values_and_computed_shapes(library):
    x, kept, tally = np.arange(-4, 8, dtype="f4")[::3], np.zeros(4, "f4"), np.zeros(1, "f4")
    out, shape, rank = library.tensor(kept), ctypes.POINTER(ctypes.c_int64)(), Size()
    status, message = library.call("Positives", library.tensor(x), library.tensor(x), out, library.tensor(tally))
    assert (status, "give the input 'unused' AutoContiguous()" in message) == (561000, True), message
    assert library.call("Positives", library.tensor(x), None, out, library.tensor(tally)) == (0, "")
    library.c.aclGetViewShape(out, ctypes.byref(shape), ctypes.byref(rank))
    assert (shape[: rank.value], list(kept), list(tally)) == ([2], [2, 5, 0, 0], [12])


@pytest.mark.parametrize(
    ("fault", "status", "words"),
    [
        ({"mode": b"reject"}, 561002, "no such blend"),
        ({"mode": b"crash"}, 561002, "use of a null pointer"),
        ({"mode": b"key"}, 561003, "key 9"),
        ({"mode": b"overrun"}, 361001, "global-out-of-bounds: read of 4 bytes at byte 32 of 'x'"),
        ({"mode": b"spin"}, 361001, "timeout"),
        ({"address": 64}, 361001, "cannot read the caller's memory"),
        ({"gain": np.complex64(1)}, 161002, "gain is ACL_COMPLEX64, which cannot become ACL_FLOAT"),
    ],
)
def test_a_fault_is_a_status_and_leaves_nothing_behind(library, tmp_path, monkeypatch, fault, status, words):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    x, state, y = np.ones(6, "f4"), np.zeros(6, "f4"), np.zeros(6, "f4")
    failed, message = library.blend(x, state, y, **fault)
    assert (failed, words in message, y.any(), list(tmp_path.iterdir())) == (status, True, False, []), message
    assert (library.blend(x, state, y), y[0]) == ((0, ""), 35.5)
