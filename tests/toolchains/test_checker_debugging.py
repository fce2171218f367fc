"""printf, DumpTensor, assert, and code that a SoC lacks."""

import numpy as np
import pytest

from ascbuild.backends.cpu.protocol import Argument
from ascbuild.builder.diagnostics import explain
from ascbuild.errors import OperatorError
from ascbuild.resources import TOOLCHAINS
from tests.support.kernels import CompileError

SOURCE = r"""#include "kernel_operator.h"
void prints() {
    printf("%d %ld %x %u|%5.2f %f|%s %c 100%%\n", int64_t(1) << 40, -2, int8_t(-1), 7u,
           half(1.5), bfloat16_t(2), "%d", 'c');
}
void dumps(int16_t* x) {
    AscendC::GlobalTensor<int16_t> global;
    global.SetGlobalBuffer(x);
    AscendC::LocalTensor<half> local(AscendC::TPosition::VECCALC, 64, 16);
    AscendC::Duplicate(local, half(0.5), 16);
    AscendC::DumpTensor(local, 7, 2);
    const uint32_t shape[] = {2, 3};
    AscendC::DumpTensor(global, 8, 5, AscendC::ShapeInfo(2, shape));
}
void asserts(int16_t* x) { ascendc_assert(x[1] > 0, "x is %d\n", x[1]); }
void lucky(uint8_t* y) { y[0] = 0xFB; y[1] = 0; }
void idle(uint8_t* y) {}
"""
X = np.int16([0, -1, 2, 3, 4, 5])


@pytest.fixture(scope="module")
def library(build_kernel):
    return build_kernel(SOURCE, ["prints", "dumps", "asserts", "lucky", "idle"], "ascend910b")


def test_printf_goes_by_each_values_own_type(library):
    assert library.launch("prints").printed == "1099511627776 -2 ff 7| 1.50 2.000000|%d c 100%\n"


def test_dump_tensor_prints_values_in_their_shape(library):
    lines = library.launch("dumps", X).printed.splitlines()
    assert lines == [
        "DumpTensor: desc=7, addr=0x40, data_type=float16, position=UB, dump_size=2, core=0",
        "[0.500000, 0.500000]",
        "DumpTensor: desc=8, addr=0x0, data_type=int16, position=GM, dump_size=5, core=0",
        "shape is [2, 3], dumpSize is 5, data is not enough.",
        "[[0,-1,2],",
        "[3,4,-]]",
    ]


def test_a_failed_assert_has_its_message(library):
    finding = library.finding("asserts", X)
    assert (finding.line, finding.message) == (15, "assertion failed: x[1] > 0: x is -1")


def test_an_output_that_equals_the_filler_is_still_written(library):
    assert library.launch_with("lucky", [Argument("y", "out", 2)]).findings == ()
    (finding,) = library.launch_with("idle", [Argument("y", "out", 2)]).findings
    assert finding.message.startswith("2 of the 2 bytes of 'y' are never written")


def test_what_the_soc_lacks_is_named_at_its_line(build_kernel, tmp_path):
    source = """#include "kernel_operator.h"
void registers() { AscendC::MicroAPI::RegTensor<float> value; }
__simt_vf__ void threads() {}
void dtype(AscendC::LocalTensor<bfloat16_t> x) { AscendC::Add(x, x, x, 8); }
"""
    with pytest.raises(CompileError) as raised:
        build_kernel(source, [], "ascend910b")
    error = explain([str(raised.value)], tmp_path, lambda path: path.is_relative_to(TOOLCHAINS))
    assert isinstance(error, OperatorError)
    reported = {line.split(":")[1]: line for line in str(error).splitlines() if "kernel.cpp:" in line}
    assert "this SoC has no register-level API" in reported["2"]
    assert "this SoC has no SIMT threads" in reported["3"]
    assert "Add does not take this dtype on this SoC" in reported["4"]
