"""The ACL runtime: what it does, and each misuse beside its mended twin."""

import re
import subprocess
from pathlib import Path

import pytest

from ascbuild.backends.cpu.program import run_program
from ascbuild.backends.programs import Invocation
from ascbuild.builder.places import Places
from ascbuild.errors import UnsupportedError
from ascbuild.socs import find_soc

SOURCE = Path(__file__).with_name("acl_program.asc").read_text()
CASES = re.findall(r"^void (\w+)\(\) \{", SOURCE, re.MULTILINE)

# The case, the kind, some of the message, the line's mark if it is not the case's own, and whether it ends the program.
FAULTS = [
    ("copy_overruns", "global-out-of-bounds", "4096 bytes from byte 4 of the device memory allocated at @allocation"),
    ("copy_exceeds_room", "bad-argument", "room for 16"),
    ("copy_overruns_host", "host-out-of-bounds", "from byte 32 of the host memory"),
    ("copy_is_swapped", "wrong-direction", "need ACL_MEMCPY_HOST_TO_DEVICE"),
    ("copy_to_host_as_device", "wrong-direction", "need ACL_MEMCPY_HOST_TO_HOST"),
    ("copy_within_host", "bad-argument", "fails with 207000"),
    ("fill_overruns", "global-out-of-bounds", "aclrtMemset"),
    ("host_reads_device", "wrong-memory", "host code uses byte 4 of the device memory", None, True),
    ("host_writes_device_to_file", "wrong-memory", "host code uses", None, True),
    ("host_overruns", "host-out-of-bounds", "byte 262144", None, True),
    ("host_crashes", "crash", "null pointer", None, True),
    ("host_spoils_heap", "crash", "damaged heap", None, True),
    ("host_overflows_stack", "crash", "stack overflow", None, True),
    ("host_asserts", "crash", "abort", None, True),
    ("host_pointer_argument", "wrong-memory", "argument 1 of kernel 'add' is not device memory", None, True),
    ("pinned_pointer_argument", "wrong-memory", "argument 2 of kernel 'add' is the host memory", None, True),
    ("no_blocks", "bad-argument", "0 blocks"),
    ("too_many_blocks", "bad-argument", "from 1 to 65535"),
    ("wrong_free", "bad-free", "call aclrtFree"),
    ("inner_free", "bad-free", "at byte 4"),
    ("double_free", "bad-free", "which was freed at"),
    ("thread_without_device", "no-device", "in each thread"),
    ("after_reset", "no-device", "given up at"),
    ("after_finalize", "no-device", "given up at"),
    ("destroyed_stream", "bad-handle", "the stream was destroyed at"),
    ("kernel_assert", "assertion", "holds", None, True),
    ("kernel_overruns", "global-out-of-bounds", "'argument 2' is the device memory allocated at", "store", True),
    ("kernel_writes_padding", "global-out-of-bounds", "write of 4096 bytes at byte 32", "store"),
    ("raw_overrun", "global-out-of-bounds", "byte 4096 of 'argument 1'"),
    ("host_in_struct", "wrong-memory", "the host memory", "store", True),
    ("freed_in_struct", "use-after-free", "which was freed at", "store", True),
    ("cores_race", "core-race", "'argument 2'", "store"),
    ("copy_after_free", "use-after-free", "the destination is the device memory"),
    ("launch_after_free", "use-after-free", "argument 2", None, True),
    ("host_after_free", "use-after-free", "host code uses the host memory", None, True),
    ("free_while_pending", "missing-wait", "aclrtFree frees the device memory"),
    ("read_before_waiting", "missing-wait", "aclrtMemcpy reads byte 0", "fetch"),
    ("raw_write_before_waiting", "missing-wait", "which kernel 'poke' at"),
    ("host_reads_early", "missing-wait", "host code uses byte 12"),
    ("host_saves_early", "missing-wait", "host code uses byte 0"),
    ("host_reuses_source", "missing-wait", "host code writes byte 12"),
    ("time_before_waiting", "missing-wait", "the end event"),
    ("streams_race", "stream-race", "aclrtMemcpyAsync reads byte 0"),
    ("unwritten_input", "uninitialized-read", "it comes to the host at @fetch", "load"),
    ("unwritten_two_kernels_back", "uninitialized-read", "it comes to the host at @fetch", "load"),
]
WARNINGS = [
    ("garbage_as_padding", "uninitialized-read", "may be only padding", "store"),
    ("unwritten_result", "output-unwritten", "32 of the 4096 bytes", "fetch"),
    ("leak", "left-behind", "4096 bytes from here are never freed", "allocation"),
    ("null_free", "failed-call", "the pointer is null"),
    ("forced_destruction", "discouraged", "which a device may now drop"),
    ("never_waits", "left-behind", "without waiting for kernel 'say'"),
]
SOUND = CASES[CASES.index("garbage_stays_in_workspace") : CASES.index("describe")]


@pytest.fixture(scope="module")
def program(build_program):
    return build_program(SOURCE.replace("CASES", " ".join(f"CASE({name})" for name in CASES)))


def line_of(program, mark):
    return program.line_of(f"// @{mark}" if f"// @{mark}" in SOURCE else f"void {mark}()")


def assert_one(program, found, case, kind, words, mark=None):
    assert [(one.kind, one.line) for one in found] == [(kind, line_of(program, mark or case))], found
    assert found[0].file == program.folder / "main.asc"
    assert re.sub(r"@(\w+)", lambda place: f"main.asc:{line_of(program, place[1])}", words) in found[0].message


def assert_clean(program, case):
    ending = program.run(case, "mended")
    assert (ending.status, ending.findings, ending.warnings) == (0, (), ()), ending


@pytest.mark.parametrize("row", FAULTS, ids=lambda row: row[0])
def test_a_misuse_is_found_at_its_line(program, row):
    ending = program.run(row[0])
    assert_one(program, ending.findings, *row[:4])
    assert ending.status == (None if row[4:] else 0)
    assert_clean(program, row[0])


@pytest.mark.parametrize("row", WARNINGS, ids=lambda row: row[0])
def test_what_may_be_harmless_is_a_warning(program, row):
    ending = program.run(row[0])
    assert (ending.status, ending.findings) == (0, ())
    assert_one(program, ending.warnings, *row)
    assert_clean(program, row[0])


@pytest.mark.parametrize("case", SOUND)
def test_sound_use_gives_the_right_values_and_no_finding(program, case):
    assert_clean(program, case)


def test_work_has_not_run_until_something_waits_for_it(program):
    unchecked = program.run("read_before_waiting", check=False)
    assert (unchecked.output, unchecked.findings, unchecked.status) == ("got 0\n", (), 0)
    assert program.run("read_before_waiting", "mended", check=False).output == "got 1024\n"


def test_an_assert_on_a_stale_result_names_the_missing_wait(program):
    assert [one.kind for one in program.run("assert_before_waiting").findings] == ["crash", "missing-wait"]


@pytest.mark.parametrize("case", ["host_hangs", "kernel_hangs"])
def test_a_timeout_says_where_the_program_was(program, case):
    ending = program.run(case, timeout=0.5)
    assert_one(program, ending.findings, case, "timeout", "within 0.5 s")
    assert ending.status is None


def test_output_keeps_its_order_and_the_status_is_the_programs(program):
    ending = program.run("chatter")
    assert (ending.output, ending.status, ending.launches) == ("before\nlaunched\nkernel 1\nafter\n", 3, 1)


def test_the_middle_of_huge_output_is_left_out(program):
    output = program.output("flood")
    assert len(output) < 9 << 20 and "bytes of output are left out" in output and output.endswith("the end\n")


def test_an_attached_program_is_shown_on_both_streams(program, capfd):
    built = program.built
    invocation = Invocation(["chatter"], program.folder, float("inf"), is_attached=True)
    ending = run_program(built.executable, built.recipe.soc, built.places, invocation)
    assert capfd.readouterr() == ("before\nkernel 1\nafter\n", "launched\n")
    assert "launched\n" in ending.output


def test_the_device_is_the_chip_that_was_built_for(program):
    assert program.output("describe") == "Ascend910B1 48 host\n"
    with pytest.raises(
        UnsupportedError, match=r"main\.asc:\d+: ascbuild does not implement aclrtSetDevice for device 1"
    ):
        program.run("second_device")


def test_on_a_board_host_and_device_share_their_memory(program):
    def on_board(case):
        return run_program(program.built.executable, find_soc("ascend310b"), Places(), Invocation([case], Path(), 60))

    assert on_board("describe").output == "Ascend310B1 1 device\n"
    for case in ("host_reads_device", "pinned_pointer_argument", "copy_is_swapped"):
        ending = on_board(case)
        assert (ending.status, ending.findings) == (0, ())
    assert [one.kind for one in on_board("unwritten_input").findings] == ["uninitialized-read"]


def test_a_program_that_is_started_by_hand_is_checked_too(program):
    def start(*arguments):
        return subprocess.run([program.built.executable, *arguments], input="y", capture_output=True, text=True)

    heard = start("echo")
    assert (heard.returncode, heard.stdout) == (0, "heard y\n")
    assert "CPU simulator of Ascend910B1" in heard.stderr
    faulty = start("unwritten_input")
    assert faulty.returncode == 1 and "[uninitialized-read, core 0]" in faulty.stderr
