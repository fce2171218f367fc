"""What the pages of register-level and SIMT calls forbid does not compile, or is a finding at its line."""

import re

import numpy as np
import pytest

from ascbuild.backends.cpu.protocol import Argument
from tests.support.kernels import CompileError

PRELUDE = """#include "kernel_operator.h"
using namespace AscendC;
using namespace AscendC::Reg;
template <RoundMode round, RegLayout layout = RegLayout::ZERO>
constexpr CastTrait how{layout, SatMode::SAT, MaskMergeMode::ZEROING, round};
constexpr auto RINT = RoundMode::CAST_RINT;
constexpr auto KEEP = Reg::GatherMaskMode::STORE_REG;
constexpr DivSpecificMode exact{MaskMergeMode::ZEROING, true};
struct Registers {
    RegTensor<float> f, g; RegTensor<half> h; RegTensor<bfloat16_t> b; RegTensor<int32_t> i; RegTensor<uint32_t> u;
    RegTensor<int64_t> l, k; RegTensor<int64_t, RegTraitNumTwo> w, v; RegTensor<int8_t> c;
    MaskReg m = CreateMask<float>(); UnalignReg r;
    float *x = (float*)ascbuild::core().ub, *y = x + 256;
    Registers() { Arange(f, 1); Arange(h, 1); Arange(i, 0); Duplicate(u, 0); Store(x, f); Store(x + 64, f); settle(); }
    void settle() { LocalMemBar<MemType::VEC_ALL, MemType::VEC_ALL>(); }
};
"""
# A call that does not compile, its mended twin, and words of the error.
REFUSED = [
    ("Exp(i, i, m)", "Exp(f, f, m)", "Reg::Exp: it takes half or float"),
    ("Muls(b, b, 2.0f, m)", "Muls(h, h, 2.0f, m)", "not bfloat16_t"),
    ("Adds(f, f, 0.5, m)", "Adds(f, f, 0.5f, m)", "the scalar's type"),
    ("Mul(c, c, c, m)", "Add(c, c, c, m)", "16 bits or more"),
    ("And(f, f, f, m)", "And(u, u, u, m)", "bool or an integer"),
    ("Arange(u, 0)", "Arange(i, 0)", "signed integer"),
    ("Add<half>(f, f, f, m)", "Add<float>(f, f, f, m)", "must be the register's"),
    ("Sub<float, MaskMergeMode::MERGING>(f, f, f, m)", "Add<float, MaskMergeMode::MERGING>(f, f, f, m)", "only Mask"),
    ("Div<half, &exact>(h, h, h, m)", "Div<float, &exact>(f, f, f, m)", "exact algorithms"),
    ("ShiftLefts(i, i, 3, m)", "ShiftLefts(i, i, int16_t(3), m)", "int16_t"),
    ("ShiftRight(u, u, u, m)", "ShiftRight(u, u, i, m)", "signed integers"),
    ("Cast<half, float, how<RINT, RegLayout::UNKNOWN>>(h, f, m)", "Cast<half, float, how<RINT>>(h, f, m)", "RegLayout"),
    ("Truncate(f, f, m)", "Truncate<float, RINT>(f, f, m)", "RoundMode"),
    ("Reduce<ReduceType::SUM>(f, h, m)", "Reduce<ReduceType::SUM>(h, h, m)", "the source's type"),
    ("Interleave(l, k, l, k)", "Interleave(w, v, w, v)", "needs RegTraitNumTwo"),
    ("LoadAlign(h, x)", "LoadAlign(f, x)", "pointer's type"),
    ("LoadAlign(w, (int64_t*)x, AddrReg{})", "LoadAlign(l, (int64_t*)x, AddrReg{})", "does not take RegTraitNumTwo"),
    (
        "StoreAlign<float, PostLiteral::POST_MODE_NORMAL>(y, f, 64, m)",
        "StoreAlign<float, PostLiteral::POST_MODE_UPDATE>(y, f, 64, m)",
        "only POST_MODE_UPDATE",
    ),
    ("Gather(f, x, i, m)", "Gather(f, x, u, m)", "the indices are"),
    (
        "LocalMemBar<MemType::VEC_LOAD, MemType::VEC_LOAD>()",
        "LocalMemBar<MemType::VEC_LOAD, MemType::VEC_STORE>()",
        "no bar",
    ),
    ("asc_atomic_add((int16_t*)x, 1)", "asc_atomic_add((int32_t*)x, 1)", "asc_atomic_add: it takes"),
    ("Simt::AtomicOr(x, 1)", "Simt::AtomicOr((int*)x, 1)", "asc_atomic_or: it takes"),
]
CLEAR = "ClearSpr<SpecialPurposeReg::AR>();"
SQUEEZE, APPEND = "Squeeze<float, KEEP>(g, f, m);", "StoreUnAlign(y, g, r);"
LOADS = "LoadUnAlignPre(r, x + 1); LoadUnAlign(g, r, x + 1); {} LoadUnAlign(g, r, x + 17)"
RESULT = "settle(); LoadAlign(g, y); *out = *(float*)&g"
TWO_RUNS = "StoreUnAlign(y, f, r, 3); {} y += 5; StoreUnAlign(y, f, r, 3); StoreUnAlignPost(y, r, 0); y -= 11; "
# The same for a finding, with its kind.
FAULTS = [
    ("ShiftRights(i, i, int16_t(-1), m)", "ShiftRights(i, i, int16_t(0), m)", "bad-argument", "shift by -1"),
    (
        "Cast<float, uint32_t, how<RINT>>(f, u, m)",
        "Cast<float, int32_t, how<RINT>>(f, i, m)",
        "bad-argument",
        "a third",
    ),
    (
        "Cast<int32_t, float, how<RoundMode::CAST_ODD>>(i, f, m)",
        "Cast<half, float, how<RoundMode::CAST_ODD>>(h, f, m)",
        "bad-argument",
        "no such RoundMode",
    ),
    ("Interleave(g, g, f, f)", "Interleave(f, g, f, f)", "bad-argument", "one register"),
    ("ExpSub((RegTensor<float>&)h, h, h, m)", "ExpSub(f, f, f, m)", "bad-argument", "may not be a source"),
    (SQUEEZE + APPEND, CLEAR + SQUEEZE + APPEND, "bad-argument", "ClearSpr"),
    (CLEAR + SQUEEZE * 2, CLEAR + (SQUEEZE + APPEND) * 2, "bad-argument", "alternate with StoreUnAlign"),
    (CLEAR + SQUEEZE + APPEND * 2, CLEAR + SQUEEZE, "bad-argument", "alternate with Squeeze"),
    (LOADS.format(""), LOADS.format("LoadUnAlignPre(r, x + 17);"), "ub-misaligned", "LoadUnAlignPre"),
    ("++y; StoreUnAlign(y, m, r)", "y += 2; StoreUnAlign(y, m, r)", "ub-misaligned", "multiple of 8"),
    (
        "{ UnalignReg s; float* p = y; StoreUnAlign(p, f, s, 3); }" + RESULT,
        "{ UnalignReg s; float* p = y; StoreUnAlign(p, f, s, 3); StoreUnAlignPost(p, s, 0); }" + RESULT,
        "uninitialized-read",
        "call StoreUnAlignPost",
    ),
    (
        TWO_RUNS.format("") + RESULT,
        TWO_RUNS.format("StoreUnAlignPost(y, r, 0);") + RESULT,
        "uninitialized-read",
        "call StoreUnAlignPost",
    ),
    (
        "Scatter(y, f, u, m);" + RESULT,
        "Duplicate(f, 2); Scatter(y, f, u, m);" + RESULT,
        "uninitialized-read",
        "make the indices unique",
    ),
    ("asc_atomic_add((int64_t*)x, 1)", "asc_atomic_add((int64_t*)out, 1)", "bad-argument", "no 64-bit atomics"),
    ("asc_ldcg(x)", "asc_ldcg(out)", "bad-argument", "for global memory"),
    ("asc_dcci_single(x)", "asc_dcci_single(out)", "bad-argument", "in global memory"),
]
FIRST_LINE = PRELUDE.count("\n") + 1


def source(bodies):
    return PRELUDE + "".join(
        f"struct Case{i} : Registers {{ void run(float* out) {{ {body}; }} }}; "
        f"void case{i}(float* out) {{ Case{i}().run(out); }}\n"
        for i, body in enumerate(bodies)
    )


NEGATIVE_SHIFT = "Duplicate(i, -1); ShiftLeft(u, u, i, m); *out = ((uint32_t*)&u)[0]"
SATURATIONS = [f"{first} *out = __float2half_rn_sat(1e9f)" for first in ("", "SetCtrlSpr<60, 60>(0);")]
BODIES = [body for fault in FAULTS for body in fault[:2]] + [NEGATIVE_SHIFT, *SATURATIONS] + [row[1] for row in REFUSED]


@pytest.fixture(scope="module")
def library(build_kernel):
    return build_kernel(source(BODIES), [f"case{i}" for i in range(len(BODIES))])


def launch(library, index):
    return library.launch_with(f"case{index}", [Argument("out", "inout", 32, np.zeros(8, np.float32))])


# In parts, since clang gives up after twenty errors.
@pytest.mark.parametrize("rows", [REFUSED[start : start + 12] for start in range(0, len(REFUSED), 12)])
def test_what_the_device_lacks_does_not_compile(build_kernel, rows):
    with pytest.raises(CompileError) as raised:
        build_kernel(source(row[0] for row in rows), [])
    errors = "\n".join(re.findall(r"error: static.*", str(raised.value)))
    assert [words for _, _, words in rows if words not in errors] == []


@pytest.mark.parametrize("index", range(len(FAULTS)), ids=[fault[0][:70] for fault in FAULTS])
def test_misuse_is_reported_at_its_line_and_its_twin_is_not(library, index):
    (finding,) = launch(library, 2 * index).findings
    assert (finding.kind, finding.line) == (FAULTS[index][2], FIRST_LINE + 2 * index)
    assert FAULTS[index][3] in finding.message
    assert launch(library, 2 * index + 1).findings == ()


def test_a_negative_shift_gives_no_zero(library):
    assert launch(library, BODIES.index(NEGATIVE_SHIFT)).buffers[0].view(np.float32)[0] != 0


def test_a_conversion_that_fails_to_saturate_is_a_warning(library):
    lacking, mended = (launch(library, BODIES.index(body)).warnings for body in SATURATIONS)
    assert [warning.line for warning in lacking] == [FIRST_LINE + BODIES.index(SATURATIONS[0])]
    assert "discouraged" not in [warning.kind for warning in mended]
