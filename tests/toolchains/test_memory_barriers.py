"""A missing LocalMemBar is found where a result suffers, and nowhere else."""

import numpy as np
import pytest

from ascbuild.backends.cpu.launch import Launcher
from ascbuild.backends.cpu.protocol import Argument, Request

PRELUDE = """#include "kernel_operator.h"
using namespace AscendC;
using namespace AscendC::Reg;
using Floats = RegTensor<float>;
#define REGISTERS Floats a, b, c; MaskReg m = CreateMask<float>(), few = CreateMask<float, MaskPattern::VL8>()
#define BAR(first, then) LocalMemBar<MemType::VEC_##first, MemType::VEC_##then>()
__simd_vf__ void put(float* to, float* from) { REGISTERS; LoadAlign(c, from); StoreAlign(to, c, m); }
__simd_vf__ void get(float* to, float* from) { REGISTERS; LoadAlign(b, from); StoreAlign(to, b, m); }
// x, t and y are three registers' worth of UB each.
void inUb(float* data, void (*body)(float* x, float* t, float* y)) {
    float* ub = (float*)ascbuild::core().ub;
    __builtin_memcpy(ascbuild::writeUb(ub, 576, ascbuild::Pipe::Vector, ascbuild::Site::here()), data, 2304);
    body(ub, ub + 192, ub + 384);
    __builtin_memcpy(data, ub, 2304);
}
"""
STORED = "LoadAlign(a, x); StoreAlign(t, a, m);"
RELOADED = "LoadAlign(b, t); StoreAlign(y, b, m)"
RESTORED = "Duplicate(b, 7); StoreAlign(t, b, m)"
SWAP = "LoadAlign(a, x); LoadAlign(b, y); {} StoreAlign(x, b, m); StoreAlign(t, a, m)"
SUM = "for (int i = 0; i < 3; ++i) {{ {} LoadAlign(a, t); LoadAlign(b, x + 64 * i); Add({c}, a, b, m); "
SUM += "StoreAlign(t, {c}, m); }}"
# The body of a vector function, and the barrier that it lacks.
BODIES = [
    (f"{STORED} {RELOADED}", "STORE, LOAD"),
    (f"{STORED} BAR(STORE, LOAD); {RELOADED}", None),
    (f"{STORED} BAR(ALL, ALL); {RELOADED}", None),
    (f"{STORED} mem_bar(VST_VLD); {RELOADED}", None),
    (f"{STORED} BAR(LOAD, STORE); {RELOADED}", "STORE, LOAD"),
    (f"{STORED} BAR(STORE, STORE); {RELOADED}", "STORE, LOAD"),
    (f"BAR(STORE, LOAD); {STORED} {RELOADED}", "STORE, LOAD"),
    (f"{STORED} LoadAlign(a, t); StoreAlign(y, a, m)", None),
    (f"LoadAlign(a, x); StoreAlign(t + 8, a, few); {RELOADED}", "STORE, LOAD"),
    ("LoadAlign(a, x); StoreAlign(t + 8, a, few); LoadAlign(b, t); StoreAlign(y, b, few)", None),
    (f"LoadAlign(a, t); StoreAlign(t, a, m); {RELOADED}", None),
    (
        f"{STORED} RegTensor<int> i; Arange(i, 0); Gather(b, t, (RegTensor<uint32_t>&)i, m); StoreAlign(y, b, m)",
        "STORE, LOAD",
    ),
    (SUM.format("", c="c"), "STORE, LOAD"),
    (SUM.format("BAR(STORE, LOAD);", c="c"), None),
    (SUM.format("", c="a"), None),
    (f"{STORED} {RESTORED}", "STORE, STORE"),
    (f"{STORED} BAR(STORE, LOAD); {RESTORED}", "STORE, STORE"),
    (f"{STORED} BAR(STORE, STORE); {RESTORED}", None),
    (f"{STORED} Duplicate(a, 7); StoreAlign(t, a, m)", None),
    (f"{STORED} BAR(STORE, LOAD); LoadAlign(b, t); Add(c, b, b, m); StoreAlign(t, c, m)", None),
    ("LoadAlign(a, x); Store(t, a, 3); Duplicate(b, 7); Store(t + 3, b, 3)", None),
    (SWAP.format(""), "LOAD, STORE"),
    (SWAP.format("BAR(LOAD, STORE);"), None),
    ("LoadAlign(a, x); Add(b, a, a, m); StoreAlign(x, b, m); StoreAlign(y, a, m)", None),
]
# Other ways to run vector functions. The first of each pair has one, and the second has two.
CALLERS = [
    (f"REGISTERS; __VEC_SCOPE__ {{ {STORED} {RELOADED}; }}", "STORE, LOAD"),
    (f"REGISTERS; __VEC_SCOPE__ {{ {STORED} }} __VEC_SCOPE__ {{ {RELOADED}; }}", None),
    (f"REGISTERS; __VEC_SCOPE__ {{ {STORED} get(y, t); }}", "STORE, LOAD"),
    ("VF_CALL<put>(t, x); asc_vf_call<get>(y, t)", None),
    (f"[=] {{ REGISTERS; {STORED} {RELOADED}; }}()", "STORE, LOAD"),
    ("put(t, x); get(y, t)", None),
]
CASES = [(f"asc_vf_call<vf{i}>(x, t, y)", lacking) for i, (_, lacking) in enumerate(BODIES)] + CALLERS
POINTERS = "(float* x, float* t, float* y)"


@pytest.fixture(scope="module")
def library(build_kernel):
    source = PRELUDE
    for i, (call, _) in enumerate(CASES):
        source += f"__simd_vf__ void vf{i}{POINTERS} {{ REGISTERS; {BODIES[i][0]}; }} " if i < len(BODIES) else ""
        source += f"void case{i}(float* data) {{ inUb(data, []{POINTERS} {{ {call}; }}); }}\n"
    return build_kernel(source, [f"case{i}" for i in range(len(CASES))])


@pytest.mark.parametrize("index", range(len(CASES)), ids=[body[-70:] for body, _ in BODIES + CALLERS])
def test_a_barrier_is_asked_for_where_one_is_missing(library, index):
    data = np.arange(576, dtype=np.float32)
    request = Request(library.path, library.soc, index, 1, [Argument("data", "inout", data.nbytes, data)], 60)
    findings = Launcher(library.launcher).launch(request).findings
    call, lacking = CASES[index]
    line = 8 if "get(" in call else PRELUDE.count("\n") + 1 + index
    assert [(found.kind, found.line) for found in findings] == [("missing-membar", line)] * bool(lacking)
    for found in findings:
        assert "LocalMemBar<MemType::VEC_{}, MemType::VEC_{}>".format(*lacking.split(", ")) in found.message
