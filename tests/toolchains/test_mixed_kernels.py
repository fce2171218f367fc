"""Cube cores, alone and with vector cores: who runs what, and the checker on their pipes and flags."""

import re
from pathlib import Path

import numpy as np
import pytest

from ascbuild import Project
from ascbuild.errors import UnsupportedError
from ascbuild.kernel_types import inferred_type, signs_in
from tests.support.projects import edit, write_scale

SOURCE = Path(__file__).with_name("mixed_program.asc").read_text()


@pytest.fixture(scope="module")
def program(build_program):
    return build_program(SOURCE)


def line_of(name):
    (line,) = (n for n, text in enumerate(SOURCE.split("\n"), 1) if re.search(rf";  // .*\b{name}\b", text))
    return line


# The side (1 for cube), GetBlockIdx/GetBlockNum, GetSubBlockIdx/GetSubBlockNum, and get_block_idx.
@pytest.mark.parametrize(
    ("kernel", "told"),
    [
        ("cubes", "1:0/2:0/1:0 1:1/2:0/1:1"),
        ("vectors", "2:0/2:0/1:0 2:1/2:0/1:1"),
        ("pairs", "1:0/2:0/1:0 2:0/2:0/1:0 1:1/2:0/1:1 2:1/2:0/1:1"),
        ("triples", "1:0/2:0/1:0 2:0/2:0/2:0 2:1/2:1/2:0 1:1/2:0/1:1 2:2/2:0/2:1 2:3/2:1/2:1"),
    ],
)
def test_each_kind_of_core_runs_its_own_side(program, kernel, told):
    assert program.output(kernel, "sound", 2).split("\n")[:3] == ["made once", f"{told} ", f"{len(told.split())} told"]


@pytest.mark.parametrize(
    ("kernel", "case", "blocks", "value"),
    [
        ("product", "sound", 1, 16),
        ("product", "unit_flags", 1, 16),
        ("queued", "sound", 1, 16),
        ("fused", "sound", 26, 17),
        ("fused", "relayed", 2, 17),
        ("fused", "all_meet", 2, 17),
    ],
)
def test_a_sound_kernel_has_no_finding(program, kernel, case, blocks, value):
    ending = program.run(kernel, case, blocks)
    assert (ending.findings, ending.warnings, ending.output.split("\n")[-2]) == ((), (), f"{value} to {value}")


@pytest.mark.parametrize(
    ("kernel", "case", "kind", "said"),
    [
        ("product", "overrun", "l1-out-of-bounds", "512-byte buffer"),
        ("product", "unwritten", "uninitialized-read", "L1"),
        ("product", "no_mte1", "missing-sync", "MTE2_MTE1"),
        ("product", "no_m", "missing-sync", "MTE1_M"),
        ("product", "no_fix", "missing-sync", "M_FIX"),
        ("product", "one_unit_flag", "missing-sync", "M_FIX"),
        ("product", "two_owners", "queue-misuse", "the same memory"),
        ("queued", "not_preset", "deadlock", "M_MTE1 with event ID 3"),
        ("queued", "exhausted", "memory-exhausted", "of L0A"),
        ("queued", "freed", "use-after-free", "after its FreeTensor"),
        ("fused", "no_flag", "core-race", "cube core 0"),
        ("fused", "wrong_pipe", "core-race", "on pipe FIX"),
        ("fused", "never_set", "deadlock", "waits for cube core 0"),
        ("fused", "one_answer", "deadlock", "waits for core 1, which does not set the flag [deadlock, cube core 0]"),
        ("fused", "overflow", "bad-argument", "counts only to 15"),
        ("fused", "left_over", "left-behind", "never waits for this flag"),
    ],
)
def test_a_fault_is_blamed_on_its_line(program, kernel, case, kind, said):
    ending = program.run(kernel, case, 1)
    found = (*ending.findings, *ending.warnings)[0]
    assert (found.kind, found.line) == (kind, line_of(case))
    assert said in found.describe(program.folder)


def test_a_flag_says_nothing_of_another_block(program):
    race = program.run("fused", "not_relayed", 2).findings[0]
    assert (race.kind, race.line) == ("core-race", line_of("no_flag"))


def test_a_cube_core_of_ascend950_writes_to_the_ub_of_its_vector_cores(build_program):
    program = build_program(SOURCE, "ascend950", defines=["HAS_DIRECT"])
    assert program.output("direct", "sound", 2).endswith("17 to 17\n")
    (race,) = program.run("direct", "early_ub", 1).findings
    assert (race.kind, race.line, race.tensor) == ("core-race", line_of("early_ub"), "UB")
    overrun = program.run("direct", "short_ub", 1).findings[0]
    assert (overrun.kind, overrun.line) == ("ub-out-of-bounds", line_of("short_ub"))
    (misled,) = program.run("direct", "not_to_ub", 1).findings
    assert (misled.kind, misled.line) == ("bad-argument", line_of("not_to_ub")) and "isToUB" in misled.message
    (clash,) = program.run("direct", "two_values", 1).findings
    assert (clash.kind, clash.line, clash.tensor) == ("core-race", line_of("two_values"), "L1")


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("LoadData(tile); MyMmad(x); TQue<TPosition::VECIN, 1> in;", None),
        ("Mmad(c, a, b, sizes);", "AIC_ONLY"),
        ("Mmad(c, a, b, sizes); TQue<TPosition::VECIN, 1> in;", "MIX_AIC_1_2"),
        ("REGIST_MATMUL_OBJ(&pipe, workspace, mm);", "MIX_AIC_1_2"),
        ("#define ASCENDC_CUBE_ONLY\nREGIST_MATMUL_OBJ(&pipe, workspace, mm);", "AIC_ONLY"),
    ],
)
def test_a_kernel_with_no_type_gets_that_of_its_calls(code, kind):
    assert inferred_type(signs_in(code)) == kind


def test_an_operator_has_both_sides(tmp_path, build_dir):
    kernel = write_scale(tmp_path, "two_sides") / "op_kernel/two_sides.cpp"
    edit(kernel, "AIV_ONLY", "MIX_AIC_1_2")
    sides = """#ifdef __DAV_C220_CUBE__
    CrossCoreSetFlag<2, PIPE_FIX>(0);
#else
    CrossCoreWaitFlag(0);
#endif
    TPipe pipe;"""
    edit(kernel, "TPipe pipe;", sides)
    edit(kernel, "GetBlockNum() * TILE", "GetBlockNum() * GetTaskRatio() * TILE")
    project, x = Project(tmp_path, build_dir=build_dir), np.arange(9000, dtype=np.float32)
    result = project.run("two_sides", {"x": x}, soc="ascend910b", backend="cpu")
    assert (result.findings, result.outputs["y"].tolist()) == ((), (2 * x).tolist())
    with pytest.raises(UnsupportedError, match="needs cube cores"):
        project.run("two_sides", {"x": x}, soc="ascend910b", backend="numpy")
