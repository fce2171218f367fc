"""printf, assert and clock in a program, where host code and kernels share their names."""

import pytest

SOURCE = r"""#include <cassert>
#include "acl/acl.h"
#include "kernel_operator.h"
struct Pool { __aicore__ Pool() { Init(); } EXTERN_IMPL_BUFPOOL(Pool, AscendC::TPosition::VECCALC, 2); };
constexpr int checked(int value) { assert(value > 0); return value; }
static_assert(checked(1) == 1);
__global__ __vector__ void worded(int value) { assert(value != 'w', "it is %d\n", value); }
#include <cassert>
#include <ctime>
__global__ __vector__ void plain(int value) { assert(value != 'p'); }
__global__ __vector__ void prints(int value) {
    printf("device %d %d\n", int64_t(1) << 40, clock());
    if (value == 's') AscendC::SyncAll();
}
int main(int, char** arguments) {
    const int choice = arguments[1][0];
    assert(choice != 'h');
    if (choice == 'm') ascendc_assert(choice == 0, "%c", choice);
    const int length = printf("host %*d %.1f\t|\n", 3, 7, 0.25f);
    printf("%d %d\n", length, std::clock() > 1 && clock() > 1);
    aclInit(nullptr);
    aclrtSetDevice(0);
    worded<<<1, nullptr, nullptr>>>(choice);
    plain<<<1, nullptr, nullptr>>>(choice);
    prints<<<1, nullptr, nullptr>>>(choice);
    aclrtSynchronizeDevice();
    aclrtResetDevice(0);
    aclFinalize();
}
"""


@pytest.fixture(scope="module")
def program(build_program):
    return build_program(SOURCE)


def test_each_side_has_its_own_printf_and_clock(program):
    ending = program.run("-")
    assert sorted(ending.output.splitlines()) == ["15 1", "device 1099511627776 1", "host   7 0.2\t|"]
    assert [(warning.kind, warning.line) for warning in ending.warnings] == [("not-timed", program.line_of("device"))]


@pytest.mark.parametrize(
    ("choice", "message"), [("w", "assertion failed: value != 'w': it is 119"), ("p", "assertion failed: value != 'p'")]
)
def test_a_kernels_assert_is_a_finding_whichever_header_came_last(program, choice, message):
    (finding,) = program.run(choice).findings
    assert (finding.kind, finding.line) == ("assertion", program.line_of(f"value != '{choice}'"))
    assert finding.message.startswith(message)


@pytest.mark.parametrize(("choice", "words"), [("h", "`choice != 'h''"), ("m", "`choice == 0: m'")])
def test_the_hosts_assert_aborts(program, choice, words):
    ending = program.run(choice)
    assert [(finding.kind, finding.core) for finding in ending.findings] == [("crash", None)]
    assert words in ending.output


def test_a_vector_kernel_that_meets_other_cores_is_only_warned(program):
    ending = program.run("s")
    assert (ending.status, ending.findings) == (0, ())
    assert any("__mix__(0, 1)" in warning.message for warning in ending.warnings)
