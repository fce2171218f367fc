"""The Matmul API against NumPy, and its host tiling against the documented constraints."""

import itertools
import re
from pathlib import Path

import numpy as np
import pytest

from ascbuild.resources import CPU_INCLUDE

_LIST = (CPU_INCLUDE / "ascbuild/common/call_tilings.h").read_text().partition("ASCBUILD_CUBE_FIELDS(F)")[2]
FIELDS = re.findall(r"F\(int32_t, (\w+)\)", _LIST.partition("#define")[0])
BLOCKS, AHEAD, AWAITED, EARLY, NEVER_ENDS, SMALL = range(6)


@pytest.fixture(scope="module")
def program(build_program):
    return build_program(Path(__file__).with_name("matmul_program.asc").read_text())


def numbers(*shape, dtype=np.float16):
    """Small integers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(-8, 8, shape).astype(dtype)


def product(a, b):
    return a.astype(np.float32) @ b.astype(np.float32)


def fractals(matrix, width):
    return matrix.reshape(len(matrix), -1, width).transpose(1, 0, 2)


def launch(program, kernel, mode, shape, a, b, c, extra=(0,), **changes):
    m, n, k = shape
    tiling = dict.fromkeys(("usedCoreNum", "depthA1", "depthB1", "stepM", "stepN", "stepKa", "stepKb"), 1)
    tiling |= {"M": m, "N": n, "Ka": k, "Kb": k, "singleCoreM": m, "singleCoreN": n, "singleCoreK": k}
    tiling |= {"baseM": 16, "baseN": 32, "baseK": 64} | changes
    assert set(tiling) <= set(FIELDS)
    arrays = {"a": a, "b": b, "c": c, "extra": extra, "tiling": np.int32([tiling.get(name, 0) for name in FIELDS])}
    for name, array in arrays.items():
        np.asarray(array).tofile(program.folder / f"{name}.bin")
    return program.run(kernel, mode)


def result(program, kernel, mode, shape, a, b, c, *extra, **changes):
    ending = launch(program, kernel, mode, shape, a, b, c, *extra, **changes)
    assert (ending.status, ending.findings) == (0, ())
    return np.fromfile(program.folder / "c.bin", c.dtype).reshape(c.shape)


@pytest.mark.parametrize("mode", [0, 1, 3, 4], ids=["plain", "transposed", "added", "in atomic mode"])
def test_tails_on_every_axis_and_a_bias(program, mode):
    a, b, bias, c = numbers(75, 301), numbers(301, 43), numbers(43, dtype="f4"), numbers(75, 43, dtype="f4")
    stored = (a.T, b.T) if mode == 1 else (a, b)
    got = result(program, "half", mode, (75, 43, 301), *stored, c, bias, isBias=1, singleCoreM=32, usedCoreNum=3)
    np.testing.assert_array_equal(got, product(a, b) + bias + c * (mode >= 3))


@pytest.mark.parametrize(
    ("changes", "order"),
    [
        ({}, "00 10 01 11 02 12"),
        ({"iterateOrder": 1}, "00 01 02 10 11 12"),
        ({"stepN": 2, "depthB1": 2}, "00 01 10 11 02 12"),
        ({"iterateOrder": 1, "stepM": 2, "depthA1": 2}, "00 10 01 11 02 12"),
    ],
)
def test_blocks_come_in_the_tilings_order_and_a_tail_is_packed(program, changes, order):
    a, b = numbers(20, 64), numbers(64, 70)
    got = result(program, "half", 2, (20, 70, 64), a, b, np.zeros((6, 512), "f4"), **changes)
    for written, (row, column) in zip(got, order.split(), strict=True):
        block = product(a, b)[16 * int(row) :, 32 * int(column) :][:16, :32]
        np.testing.assert_array_equal(written, np.pad(block.ravel(), (0, 512 - block.size)))


def test_fractals_with_a_factor_for_each_column(program):
    a, b, factors = numbers(32, 96, dtype="i1"), numbers(96, 64, dtype="i1"), 2.0 ** -(np.arange(64) % 5)
    parameters = factors.astype("f4").view("u4").astype("u8")
    c = np.zeros((4, 32, 16), "f2")
    got = result(program, "fractals", 0, (32, 64, 96), fractals(a, 32), fractals(b, 32), c, parameters)
    np.testing.assert_array_equal(got, fractals((product(a, b) * factors).astype("f2"), 16))


@pytest.mark.parametrize(
    ("steps", "calls"),
    [
        ({"stepKb": 2, "depthB1": 2}, "0 0 128 32 2 0 40 32 " * 2 + "0 1 128 32 2 1 40 32 " * 2),
        ({"stepKb": 3, "stepN": 2, "depthB1": 6}, "0 0 168 64 "),
    ],
)
def test_a_callback_brings_whole_steps_and_a_policy_takes_the_sums_out(program, steps, calls):
    a, b, factors = numbers(20, 168, dtype="i1"), numbers(168, 64, dtype="i1"), 2.0 ** -(np.arange(64) % 5)
    parameters = factors.astype("f4").view("u4").astype("u8")
    ending = launch(program, "hooked", 0, (20, 64, 168), a, b, np.zeros((20, 64), "f2"), parameters, **steps)
    assert (ending.findings, ending.output.split()) == ((), calls.split())
    expected = np.roll(product(a, b) * factors, 32, axis=1).astype("f2")
    np.testing.assert_array_equal(np.fromfile(program.folder / "c.bin", "f2"), expected.ravel())


def test_bytes_in_l1_lie_in_strips_of_whole_squares(program):
    arguments = (16, 64, 48), numbers(16, 48, dtype="i1"), numbers(48, 64, dtype="i1"), np.zeros((16, 64), "i4")
    np.testing.assert_array_equal(result(program, "resident", 64, *arguments), product(*arguments[1:3]))
    assert launch(program, "resident", 48, *arguments).findings[0].line == program.line_of("// from L1")


def test_four_bit_integers(program):
    a, b = numbers(17, 66, dtype="i1"), numbers(66, 34, dtype="i1")
    packed = (matrix[:, ::2] & 15 | matrix[:, 1::2] << 4 for matrix in (a, b))
    got = result(program, "int4", 0, (17, 34, 66), *packed, np.zeros((17, 34), "i4"))
    np.testing.assert_array_equal(got, product(a, b))


def test_integer_sums_saturate(program):
    a, b, limits = numbers(16, 64, dtype="i1"), numbers(64, 32, dtype="i1"), np.iinfo("i4")
    packed = (matrix[:, ::2] & 15 | matrix[:, 1::2] << 4 for matrix in (a, b))
    bias = np.int32([limits.max - 5, limits.min + 5] * 16)
    exact = a.astype("i8") @ b + bias
    assert exact.max() > limits.max and exact.min() < limits.min
    got = result(program, "int4", 0, (16, 32, 64), *packed, np.zeros((16, 32), "i4"), bias, isBias=1)
    np.testing.assert_array_equal(got, exact.clip(limits.min, limits.max))


@pytest.mark.parametrize("mode", [BLOCKS, AHEAD, AWAITED])
def test_a_vector_core_gets_the_blocks(program, mode):
    a, b = numbers(48, 40), numbers(40, 32)
    got = result(program, "doubled", mode, (48, 32, 40), a, b, np.zeros((48, 32), "f4"))
    np.testing.assert_array_equal(got, 2 * product(a, b))


@pytest.mark.parametrize(
    ("mode", "kind", "line"),
    [
        (EARLY, "missing-sync", "// fetched"),
        (NEVER_ENDS, "deadlock", "// waited"),
        (SMALL, "ub-out-of-bounds", "// taken"),
    ],
)
def test_a_vector_cores_mistakes(program, mode, kind, line):
    ending = launch(program, "doubled", mode, (48, 32, 40), numbers(48, 40), numbers(40, 32), np.zeros((48, 32), "f4"))
    assert (kind, program.line_of(line)) in [(finding.kind, finding.line) for finding in ending.findings]


@pytest.mark.parametrize(("kernel", "of_b"), [("normal", 4), ("normal", 2), ("heads", 4), ("heads", 1)])
def test_batches(program, kernel, of_b):
    a, b, bias = numbers(4, 20, 24), numbers(of_b, 40, 24), numbers(4, 1, 40, dtype="f4")
    expected = product(a, b.repeat(4 // of_b, 0).transpose(0, 2, 1)) + bias
    layouts = {"BatchNum": 4, "isBias": 1}
    if kernel == "heads":
        a, b, expected = (array.transpose(1, 0, 2) for array in (a, b, expected))
        for start, array in (("ALayoutInfoB", a), ("BLayoutInfoB", b), ("CLayoutInfoB", expected)):
            layouts |= zip(FIELDS[FIELDS.index(start) :], (1, len(array), 1, *array.shape[1:]), strict=False)
    got = result(program, kernel, of_b, (20, 40, 24), a, b, np.zeros(expected.shape, "f4"), bias, **layouts)
    np.testing.assert_array_equal(got, expected)


@pytest.mark.parametrize(
    ("changes", "kind", "line", "words"),
    [
        ({"baseN": 24}, "bad-argument", "// registered", "multiple of 16"),
        ({"baseM": 256, "baseK": 256}, "bad-argument", "// registered", "L0A has 65536"),
        ({"baseM": 256, "baseN": 256}, "bad-argument", "// registered", "L0C has 131072"),
        ({"stepKa": 256, "depthA1": 256}, "bad-argument", "// registered", "L1 has"),
        ({"depthB1": 3}, "bad-argument", "// registered", "depthB1 is stepN x stepKb = 1"),
        ({"Ka": 256}, "global-out-of-bounds", "// computed", "read"),
        ({"usedCoreNum": 2, "singleCoreM": 16, "N": 16}, "core-race", "// computed", "also writes"),
    ],
)
def test_a_faulty_tiling(program, changes, kind, line, words):
    ending = launch(program, "half", 0, (32, 32, 64), numbers(32, 64), numbers(64, 32), np.zeros(1024, "f4"), **changes)
    finding = ending.findings[0]
    assert (finding.kind, finding.line) == (kind, program.line_of(line))
    assert words in finding.message


def test_our_tilings_cover_the_product_and_fit_the_core(program):
    sizes = (1, 100, 768, 30001)
    requests = list(itertools.product(sizes, sizes, sizes, (8, 16, 32), (1, 7, 24)))
    rows = np.array(program.output("tile", *itertools.chain(*requests)).split(), int).reshape(len(requests), -1)
    t, (m, n, k, bits, cores) = dict(zip(FIELDS, rows.T, strict=True)), np.array(requests).T
    rules = [
        t["usedCoreNum"] == -(-m // t["singleCoreM"]) * -(-n // t["singleCoreN"]),
        (t["usedCoreNum"] <= cores) & (t["singleCoreM"] <= m) & (t["singleCoreN"] <= n) & (t["singleCoreK"] == k),
        (m < 768) | (2 * t["usedCoreNum"] >= cores - 1),
        (t["baseM"] % 16 == 0) & (t["baseN"] % 16 == 0) & (t["baseK"] % np.maximum(16, 256 // bits) == 0),
        t["baseM"] * t["baseK"] * bits // 8 * t["dbL0A"] <= 65536,
        t["baseN"] * t["baseK"] * bits // 8 * t["dbL0B"] <= 65536,
        (t["baseM"] * t["baseN"] * 4 * t["dbL0C"] <= 131072) & (t["baseN"] * 4 <= 1024),
        np.isin(t["depthA1"] / t["stepM"] / t["stepKa"], (1, 2))
        & np.isin(t["depthB1"] / t["stepN"] / t["stepKb"], (1, 2)),
        (t["baseM"] * t["depthA1"] + t["baseN"] * t["depthB1"]) * t["baseK"] * bits // 8 + t["baseN"] * 4 <= 524288,
    ]
    assert [(number, requests[np.argmin(holds)]) for number, holds in enumerate(rules) if not holds.all()] == []
