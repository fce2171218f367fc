"""The device worker against the stand-in runtime, on a kernel binary written for these tests."""

import os
import platform
import struct
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from ascbuild.backends.npu import device as device_module
from ascbuild.backends.npu.device import Device, explain_error
from ascbuild.builder.cann.toolkit import Toolkit
from ascbuild.errors import UnavailableError
from ascbuild.hosts.local import LocalHost
from ascbuild.resources import CPU_INCLUDE
from tests.standin.runtime import add_runtime
from tests.support.projects import REPOSITORY

VECTOR_MAGIC, MIXED_MAGIC = 0x41415246, 0x43554245
ADD, MIXED_ADD, SUM_LIST, ACCUMULATE, OVERRUN, WILD, ENDLESS = range(7)
WORKSPACE = {"size": 65536, "fill": b"\0"}

# Every kernel takes (x, optional bias, y, workspace, tiling), and the mixed one the ffts address before them.
KERNELS = r"""
#include <cstdio>
#include <ascbuild/kernel/runtime_abi.h>
struct StandinKernel { uint64_t key; uint32_t npuArch, magic, slots, hasFfts, workspaceSlot, systemWorkspaceBytes; };
extern "C" const StandinKernel* standin_find_kernel(uint64_t key) {
    static StandinKernel kernels[7];
    const uint32_t mixed = key == 1;
    if (key > 6) return nullptr;
    kernels[key] = {key, 2201, mixed ? 0x43554245u : 0x41415246u, 5 + mixed, mixed, 3 + mixed, 65536};
    return &kernels[key];
}
extern "C" void ascbuild_kernel(ascbuild::Context* context) {
    uint8_t* const* arguments = context->arguments + (context->tilingKey == 1);
    int32_t *x = (int32_t*)arguments[0], *bias = (int32_t*)arguments[1], *y = (int32_t*)arguments[2];
    const int32_t count = ((int32_t*)arguments[4])[0], step = ((int32_t*)arguments[4])[1];
    const uint64_t* list = (uint64_t*)x;
    for (int32_t i = context->core->index; i < count; i += context->coreCount) {
        switch (context->tilingKey) {
            case 0: case 1: y[i] = x[i] + step + (bias ? bias[i] : 0); break;
            case 2:
                y[i] = list[2] * 1000 + list[3] * 100;
                for (uint32_t k = 0; k < 3 * (list[1] >> 32); ++k) y[i] += ((int32_t*)list[list[0] / 8 + k])[i];
                break;
            case 3: y[i] += x[i]; std::printf("%d;", y[i]); break;
            case 4: y[i + 8] = 0; break;
            case 5: if (context->core->index == 1) y[i + 100000] = 0; break;
            case 6: for (volatile bool forever = true; forever;) {}
        }
    }
}
"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("device 设备")
    (folder / "old/python/site-packages/tbe").mkdir(parents=True)
    add_runtime(folder / "old")
    add_runtime(folder / "new")
    command = ["g++", "-std=c++17", "-shared", "-fPIC", f"-I{CPU_INCLUDE}", "-x", "c++", "-", "-o", folder / "K.o"]
    subprocess.run(command, input=KERNELS, text=True, check=True)
    return folder


class Bench:
    def __init__(self, files, host, log):
        self.files, self.host, self.log = files, host, log

    def open(self, release="new", index=0, **variables):
        root = self.files / release
        variables = {"LD_LIBRARY_PATH": str(root / "lib64"), "STANDIN_ACL_LOG": str(self.log)} | variables
        toolkit = Toolkit(str(root), "9.1.0", "", platform.machine(), variables, {}, (), (), (), "")
        self.device = Device(self.host, toolkit, index)
        return closing(self.device)

    def launch(self, key, buffers, slots, results, count=6, blocks=2, timeout=30, repeat=0, binary="K.o", **kernel):
        mixed = key == MIXED_ADD
        usual = {"magic": MIXED_MAGIC if mixed else VECTOR_MAGIC, "takes_sync_address": mixed}
        data = struct.pack("<ii", count, 100)
        return self.device.launch(
            timeout,
            repeat,
            kernel={"path": str(self.files / binary)} | usual | kernel,
            tiling={"key": key, "blocks": blocks, "data": data, "schedule_mode": 1, "local_memory": 0},
            buffers=buffers,
            slots=slots,
            results=results,
        )

    def add(self, key=ADD, **options):
        return self.launch(key, [given(range(6)), {"size": 24}, WORKSPACE], [0, None, 1, 2], [1], **options)

    def calls(self):
        return [line.split()[1] for line in self.log.read_text().splitlines()]

    def processes(self):
        return {int(line.split()[0]) for line in self.log.read_text().splitlines()}


@pytest.fixture
def bench(files, tmp_path):
    with LocalHost() as host:
        bench = Bench(files, host, tmp_path / "calls")
        yield bench
        if bench.log.exists():
            assert not [pid for pid in bench.processes() if Path(f"/proc/{pid}").exists()], "a worker was left behind"


def given(values):
    data = np.array(list(values), np.int32).tobytes()
    return {"size": len(data), "content": data}


def numbers(launched):
    assert launched.finding is None, launched.finding
    return np.frombuffer(launched.results[0], np.int32).tolist()


@pytest.mark.parametrize(
    ("release", "call"), [("new", "aclrtLaunchKernelWithHostArgs"), ("old", "rtKernelLaunchWithHandleV2")]
)
def test_one_worker_lays_out_every_kind_of_argument(bench, release, call):
    with bench.open(release) as device:
        assert (device.soc.chip, device.count, device.ai_cores) == ("Ascend910B3", 1, 20)
        assert numbers(bench.add()) == [100, 101, 102, 103, 104, 105]
        biased = bench.launch(ADD, [given(range(6)), given([7] * 6), {"size": 24}, WORKSPACE], [0, 1, 2, 3], [2])
        assert numbers(biased) == [107, 108, 109, 110, 111, 112]
        assert biased.overruns == [None] * 4
        in_place = bench.launch(ADD, [given(range(6)), WORKSPACE], [0, None, 0, 1], [0])
        assert numbers(in_place) == [100, 101, 102, 103, 104, 105]
        tensors = [given(range(6)), given([10] * 6), given([20] * 6), {"size": 24}, WORKSPACE]
        listed = bench.launch(SUM_LIST, tensors, [[[i, [2, 3]] for i in range(3)], None, 3, 4], [3])
        assert numbers(listed) == [2330, 2331, 2332, 2333, 2334, 2335]
        empty = bench.launch(ADD, [given([]), {"size": 4}, WORKSPACE], [0, None, 1, 2], [1], count=0)
        assert bytes(empty.results[0]) == b"\xfb" * 4
    with bench.open(release):
        assert numbers(bench.add(MIXED_ADD)) == [100, 101, 102, 103, 104, 105]
    assert len(bench.processes()) == 2
    assert bench.calls().count(call) == 6
    assert bench.calls().count("aclrtMalloc") == bench.calls().count("aclrtFree")
    assert bench.calls()[-2:] == ["aclrtResetDevice", "aclFinalize"]


def test_every_timed_launch_starts_from_the_initial_value(bench):
    buffers = [given([5]), {"size": 4, "fill": struct.pack("<i", -300)}, WORKSPACE]
    with bench.open():
        launched = bench.launch(ACCUMULATE, buffers, [0, None, 1, 2], [1], count=1, repeat=3)
    assert numbers(launched) == [-295]
    assert launched.printed == "-295;" * 4
    assert len(launched.times) == 3 and min(launched.times) > 0


@pytest.mark.parametrize(("key", "takes_sync_address"), [(ADD, True), (MIXED_ADD, False)])
def test_a_shifted_slot_fails(bench, key, takes_sync_address):
    with bench.open():
        assert bench.add(key, takes_sync_address=takes_sync_address).finding.kind == "device-fault"


def test_a_write_into_the_guard_is_located(bench):
    with bench.open():
        assert bench.add(OVERRUN).overruns == [None, 32, None]


@pytest.mark.parametrize("release", ["new", "old"])
def test_a_fault_and_a_timeout_each_cost_one_worker(bench, release):
    with bench.open(release):
        fault = bench.add(WILD).finding
        assert (fault.kind, fault.core) == ("device-fault", 1)
        assert fault.message.startswith("the kernel raised an exception on the device: access at byte")
        assert "(aclrtSynchronizeStreamWithTimeout returned 507035)" in fault.message
        assert fault.message.endswith("\n  Report:logged code 507035")
        timeout = bench.add(ENDLESS, timeout=0.2).finding
        assert timeout.kind == "timeout" and "within 0.2 s" in timeout.message and "--timeout" in timeout.message
        assert numbers(bench.add())[0] == 100
    assert len(bench.processes()) == 3


def test_a_runtime_that_is_stuck_is_killed(bench, monkeypatch):
    monkeypatch.setattr(device_module, "_GRACE_SECONDS", 0.2)
    with bench.open(STANDIN_ACL_FAULT="aclrtSynchronizeStreamWithTimeout:hang"):
        assert bench.add(timeout=0.1).finding.kind == "timeout"


def test_closing_ends_a_launch_in_progress_and_refuses_more(bench):
    errors = []

    def launch_twice():
        for _ in range(2):
            with bench.device.turn, pytest.raises(UnavailableError) as raised:
                bench.add(ENDLESS, timeout=600)
            errors.append(str(raised.value))

    with bench.open():
        thread = threading.Thread(target=launch_twice)
        thread.start()
        while thread.is_alive() and "aclrtSynchronizeStreamWithTimeout" not in bench.calls():
            thread.join(0.02)
    thread.join()
    assert errors == ["the run was interrupted"] * 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"STANDIN_DEVICES": "0"}, "the runtime sees no NPU"),
        ({"STANDIN_DEVICES": "4", "index": 4}, "no device 4: the runtime sees only devices 0 to 3"),
        ({"STANDIN_DEVICES": "4", "index": 2, "STANDIN_BUSY_DEVICE": "2"}, "cannot open device 2: .* may hold it"),
        ({"STANDIN_ACL_FAULT": "aclInit:507899"}, r"the driver failed.*\(aclInit returned 507899\)\n  EL0000"),
        ({"STANDIN_ACL_FAULT": "aclrtSetDevice:crash"}, "runtime failed on device 0: .*Segmentation fault"),
        ({"STANDIN_AI_CORES": "10"}, "10 AI cores, where a whole Ascend910B3 has 20"),
        ({"STANDIN_CHIP": "Ascend999"}, "'Ascend999', which this version of ascbuild does not know"),
        ({"LD_LIBRARY_PATH": "/nowhere"}, "cannot load libascendcl.so .* driver installed"),
    ],
)
def test_a_device_that_cannot_be_used_says_why(bench, options, expected):
    with pytest.raises(UnavailableError, match=expected):
        bench.open(**options)


@pytest.mark.parametrize("release", ["new", "old"])
def test_what_the_runtime_refuses_is_the_machines_fault_and_the_next_launch_works(bench, release):
    (bench.files / "cut.o").write_bytes((bench.files / "K.o").read_bytes()[:40])
    with bench.open(release):
        for options, expected in [
            ({"binary": "cut.o"}, "rejected the kernel binary"),
            ({"magic": 1}, "0x1 is no magic number"),
            ({"magic": MIXED_MAGIC}, "other cores than its magic"),
            ({"key": 99}, "no function for key 99"),
            ({"blocks": 0}, "rejected a parameter"),
        ]:
            with pytest.raises(UnavailableError, match=expected):
                bench.add(**options)
        with pytest.raises(UnavailableError, match="device 0: the device is out of memory"):
            bench.launch(ADD, [{"size": 3 << 30}], [0], [])
        assert numbers(bench.add())[0] == 100


def test_logs_stay_where_the_user_wants_them(bench, tmp_path):
    with bench.open(ASCEND_PROCESS_LOG_PATH=str(tmp_path / "logs")):
        assert bench.add(WILD).finding.message.endswith(f"CANN's logs are in {tmp_path / 'logs'}")
    assert list((tmp_path / "logs").rglob("plog-*.log"))


MISUSE = """
import ctypes, sys, threading
from ascbuild.hosts.runner import acl, arguments
runtime = acl.Acl()
def code(*call):
    try:
        runtime.call(*call)
    except acl.AclError as error:
        return error.code
out, host = ctypes.byref(ctypes.c_void_p()), bytearray(64)
assert code("aclrtSetDevice", 0) == 100001
assert (code("aclInit", None), code("aclInit", None)) == (None, 100002)
assert code("aclrtMalloc", out, 64, 0) == 107002
runtime.call("aclrtSetDevice", 0)
assert code("aclrtMalloc", out, 0, 0) == 107000
assert code("aclrtMemcpy", acl.address_of(host), 64, acl.address_of(bytearray(64)), 64, acl.HOST_TO_DEVICE) == 107000
stream, memory = runtime.handle("aclrtCreateStream"), runtime.handle("aclrtMalloc", 65536, 0)
binary = runtime.load_binary(bytearray(open(sys.argv[1], "rb").read()), 0x41415246)
block = arguments.lay_out([memory, 0, ctypes.addressof(acl.address_of(host)), memory], bytes(8), None, 0)
tiling = {"key": 0, "blocks": 1, "schedule_mode": 0, "local_memory": 0}
assert code(*runtime.launch_call(binary, stream, block._replace(tiling=(32, 9999)), tiling)) == 107000
assert code(*runtime.launch_call(binary, stream, block, tiling | {"local_memory": 4096})) == 107000
assert code(*runtime.launch_call(binary, stream, block, tiling)) is None
assert code("aclrtSynchronizeStreamWithTimeout", stream, -1) == 507035
"""


def test_the_stand_in_refuses_misuse(files, tmp_path):
    variables = os.environ | {"LD_LIBRARY_PATH": str(files / "new/lib64"), "PYTHONPATH": str(REPOSITORY)}
    subprocess.run([sys.executable, "-c", MISUSE, files / "K.o"], env=variables, cwd=tmp_path, check=True)


def test_an_exception_report_gives_the_core_and_the_cause():
    details = (
        "EZ9999: Inner Error!\n"
        "EZ9999[PID: 7] aivec error, core id is 23, error code = 0x800000, errorStr: The address is out of range. "
        "fixp_error0 info: 0x1[FUNC:Report][FILE:proc.cc][LINE:12]\n"
        "        TraceBack (most recent call last):\n"
    )
    explained = explain_error("aclrtSynchronizeStreamWithTimeout", 507035, details)
    assert explained["message"] == "the kernel raised an exception on the device: The address is out of range"
    assert (explained["kind"], explained["core"], len(explained["details"])) == ("device-fault", 23, 2)
    assert "[FUNC" not in explained["details"][1]
    assert explain_error("aclrtSynchronizeStreamWithTimeout", 507034, "")["kind"] == "timeout"
    assert explain_error("aclrtMalloc", 123, "")["kind"] is None
