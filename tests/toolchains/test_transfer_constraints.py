"""The constraints in transfers.toml and scalar.toml."""

import itertools
import re

import numpy as np
import pytest

from tests.support.kernels import CompileError
from tests.support.twins import PRELUDE, Twins

SHOW = "; sync(); DataCopy(y, ub, 64)"
LOOP = "SetLoopModePara({%s}, DataCopyMVType::%s); %s; ResetLoopModePara(DataCopyMVType::%s)"
WIDE = "ub.ReinterpretCast<int64_t>(), global<int64_t>(in)"
LIST = "uint64_t words[] = {40, 1 | 2ul << 32, 3, 1, 5, uint64_t(in), uint64_t(in + 3)}, shape[1]; "
LIST += "__builtin_memcpy(out, words, sizeof words); "
BAD, UNDEFINED = "bad-argument", "uninitialized-read"


def loop_in(loops, copy="DataCopy(ub, x, 8)"):
    return LOOP % (loops, "OUT_TO_UB", copy, "OUT_TO_UB")


def loop_out(loops, copy="DataCopy(y, ub, 8)"):
    return LOOP % (loops, "UB_TO_OUT", copy, "UB_TO_OUT")


def nddma(loops):
    return f"DataCopy(ub, x, NdDmaParams<Int, 2>{{{{{loops}}}}})"


# A body, the kind of its finding, and words of the message.
ASCEND950 = {
    "DataCopy(ub, x, DataCopyParams(EITHER(4096, 4095), 0, 0, 0))": (BAD, "blockCount 4096 is over"),
    "DataCopyPad(y, ub, DataCopyExtParams(EITHER(4096, 2), 4, 0, 0, 0))": (BAD, "blockCount 4096 is over"),
    "DataCopyExtParams(EITHER(65536, 65535), 4, 0, 0, 0)": (BAD, "65536 does not fit this 16-bit"),
    "DataCopyParams(1, EITHER(70000, 65535), 0, 0)": (BAD, "70000 does not fit this 16-bit"),
    "DataCopyParams(EITHER(2, 1), 1, -1, 0)": (BAD, "-1 does not fit"),
    "DataCopyPadParams(true, 0, EITHER(256, 255), 0)": (BAD, "256 does not fit this 8-bit"),
    "DataCopy(ub, global<Int>((char*)in + EITHER(2, 4)), 8)": (BAD, "not aligned to its elements of 4"),
    "DataCopy(global<half>((char*)out + EITHER(1, 2)), ub.ReinterpretCast<half>(), {1, 1, 0, 0})": (BAD, "aligned"),
    "struct Three { Int x[3]; }; if (*isWrong) DataCopy(ub.ReinterpretCast<Three>(), global<Three>(in), 8)": (
        BAD, "elements of 12 bytes"
    ),
    "DataCopy(ub[8], ub[EITHER(0, 16)], 32)" + SHOW: (UNDEFINED, "overwrites its source before it has read it"),
    "DataCopyPad(ub, x, DataCopyExtParams(1, EITHER(-4, 4), 0, 0, 0), {})": (BAD, "blockLen 4294967292 is over"),
    "DataCopyPad(ub, x, DataCopyExtParams(1, EITHER(7, 28), 0, 0, 0), {})": (BAD, "blockLen 7 is not a multiple"),
    "DataCopyPad(ub, x[8], DataCopyExtParams(2, 8, EITHER(-12, -8), 0, 0), {})": (BAD, "srcStride is -12"),
    "DataCopyPad(ub[8], x, DataCopyExtParams(EITHER(2, 1), 8, 0, -1, 0), {})": (BAD, "stride in UB is -1"),
    "DataCopyPad(y[8], ub, DataCopyExtParams(2, 8, 0, EITHER(-8, 0), 0))": (BAD, "dstStride is -8"),
    "DataCopyPad(ub, x, {1, 4, 0, 0, 0}, {true, EITHER(9, 8), 0, 0})": (BAD, "padding of 36 bytes"),
    "DataCopyPad(fresh, x, {60, 4, 0, 0, 0}, {EITHER(false, true), 0, 1, 0}); sync(); DataCopy(y, fresh, 8)": (
        UNDEFINED, "without isPad"
    ),
    "if (*isWrong) SetPadValue(half(1)); else SetPadValue(1); DataCopyPad(ub, x, {1, 4, 0, 0, 0}, {false, 1, 0, 0})"
    + SHOW: (UNDEFINED, "SetPadValue with a value of the tensor's dtype"),
    "SetPadValue(1); DataCopyPad(fresh, x, {1, 4, 0, 0, 0}, {EITHER(true, false), 0, 0, 5});"
    "DataCopyPad(ub, x, {1, 4, 0, 0, 0}, {false, 0, 1, 0})" + SHOW: (UNDEFINED, "without isPad"),
    f"DataCopyPad({WIDE}, {{1, 8, 0, 0, 0}}, {{true, 0, 0, EITHER(5, 0)}})" + SHOW: (UNDEFINED, "64-bit elements only"),
    loop_in("EITHER(1u << 21, 2u), 1, 32, 32, 0, 0"): (BAD, "loop1Size is 2097152"),
    loop_in("1, EITHER(2u, 1u), 0, 0, 32, 1u << 21"): (BAD, "loop 2 has a stride of 2097152 bytes in UB"),
    loop_out("2, 1, EITHER(48u, 64u), 36, 0, 0"): (BAD, "round it up to a multiple of 32"),
    loop_in("2, 1, EITHER(-32ul, 4ul), 32, 0, 0"): (BAD, "-32 bytes in global memory"),
    loop_in("2, 1, 64, EITHER(64u, 32u), 0, 0", "DataCopy(ub, x, {2, 1, 0, 1})"): (BAD, "some bytes twice"),
    loop_out("2, 2, 32, 64, 64, EITHER(48u, 32u)"): (BAD, "some bytes twice"),
    "if (!*isWrong) SetAtomicAdd<Int>(); " + loop_out("2, 1, 32, 0, 0, 0") + "; SetAtomicNone()": (BAD, "twice"),
    nddma("{1, 4}, {1, 4}, {4, EITHER(0u, 1u)}"): (BAD, "loopSize[1] is 0"),
    nddma("{1, -4ul}, {1, 4}, {4, EITHER(2u, 1u)}"): (BAD, "loopSrcStride[1] is -4"),
    nddma("{1, 4}, {1, 1u << 20}, {4, EITHER(2u, 1u)}"): (BAD, "loopDstStride[1] is 1048576"),
    nddma("{1, 4}, {1, EITHER(4u, 5u)}, {4, 2}, {0, 0}, {1, 0}"): (BAD, "dimension 1 lands among"),
    nddma("{1, 4}, {EITHER(2u, 4u), 3}, {4, 2}"): (BAD, "dimension 1 lands among"),
    f"DataCopy({WIDE}, NdDmaParams<int64_t, 1>{{{{{{1}}, {{1}}, {{2}}, {{EITHER(1, 0)}}}}, 7}})": (BAD, "only with 0"),
    "const NdDmaParams<Int, 1> row{{{1}, {1}, {8}}}; DataCopy(fresh, y, row); sync(); DataCopy(y, ub, 8); sync();"
    "if (!*isWrong) NdDmaDci(); DataCopy(fresh, y, row)": ("stale-cache", "call NdDmaDci"),
    "TBuf<> rest; bench.pipe.InitBuffer(rest, TOTAL_UB_SIZE - 5120 - EITHER(0, 32)); Fill(y, 9, 1)": (
        "ub-exhausted", "call it before InitBuffer"
    ),
    "Fill(y, 8, 1); Fill(y[8], 8, EITHER(2, 1))": ("missing-sync", "MTE3_V"),
    "Fill(y, 8, 1); TBuf<> late; bench.pipe.InitBuffer(late, 32); if (!*isWrong) sync();"
    "DataCopy(late.Get<Int>(), x, 8)": ("missing-sync", "MTE3_MTE2"),
    "LocalTensor<Int> kept(TPosition::VECCALC, EITHER(5120, 16384), 8); Duplicate(kept, 3, 8); InitOutput(y, 8, 1);"
    "sync(); DataCopy(y[8], kept, 8)": (UNDEFINED, "filling global memory overwrites"),
    "LocalTensor<Int>(EITHER(TPosition::GM, TPosition::VECIN), 0, 8)": (BAD, "no places in a core"),
    "LocalTensor<Int>(TPosition::VECIN, EITHER(16, 32), 8)": ("ub-misaligned", "address 16"),
    "LocalTensor<Int>(TPosition::VECIN, TOTAL_UB_SIZE - 32, EITHER(32, 8))": ("ub-out-of-bounds", "counts elements"),
    "LocalTensor<Int>(TPosition::A1, EITHER(8, 32), 8)": ("misaligned", "not a multiple of 32"),
    "const uint32_t sizes[9] = {}; ShapeInfo(EITHER(9, 8), sizes)": (BAD, "at most 8 dimensions"),
    LIST + "ListTensorDesc(out, 56, EITHER(3, 2))": (BAD, "has 2 tensors in 56 bytes"),
    LIST + "ListTensorDesc list; if (!*isWrong) list.Init(out); list.GetDataPtr<Int>(0)": (BAD, "call Init first"),
    LIST + "ListTensorDesc(out).GetDataPtr<Int>(EITHER(2, 1))": (BAD, "tensor 2 of a list of 2"),
    LIST + "TensorDesc<Int> one; if (!*isWrong) one.SetShapeAddr(shape); ListTensorDesc(out).GetDesc(one, 0)": (
        BAD, "SetShapeAddr"
    ),
    "Mutex::Lock<PIPE_V>(EITHER(32, AllocMutexID())); Mutex::Unlock<PIPE_V>(0)": (BAD, "mutex ID 32"),
    "Mutex::Lock<PIPE_V>(EITHER(0, AllocMutexID())); Mutex::Unlock<PIPE_V>(0)": ("discouraged", "from AllocMutexID"),
    "Mutex::Lock<PIPE_V>(AllocMutexID()); if (*isWrong) Mutex::Unlock<PIPE_S>(0); Mutex::Unlock<PIPE_V>(0)": (
        BAD, "has not locked"
    ),
    "Mutex::Lock<PIPE_MTE2>(AllocMutexID()); loadElsewhere(ub, x); Mutex::Unlock<PIPE_MTE2>(0); if (!*isWrong) sync();"
    "Mutex::Lock<PIPE_MTE2>(0); DataCopy(ub, x[8], 8); Mutex::Unlock<PIPE_MTE2>(0)": ("missing-sync", "PipeBarrier"),
    "for (int i = 0; i < 29; ++i) { auto id = AllocMutexID(); if (!*isWrong) ReleaseMutexID(id); }": (
        "events-exhausted", "all 28"
    ),
    "ReleaseMutexID(AllocMutexID() + EITHER(1, 0))": (BAD, "mutex ID 1 is not allocated"),
    'printf(EITHER("%d %d", "%d %%"), 1); sync()': (BAD, "takes 2 values, and is given 1"),
    'printf(EITHER("%s %d", "%s %f"), "is", 1.5f); sync()': (BAD, "value 2 does not suit"),
    "SetCtrlSpr<60, 60>(EITHER(2, 1))": (BAD, "2 does not fit in bits 60 to 60"),
    "DumpTensor(ub[EITHER(1, 8)], 0, 1)": ("ub-misaligned", "offset 4"),
    "out[0] = Std::sqrt(EITHER(-1.0f, 0.0f))": (BAD, "root of a negative"),
}  # fmt: skip

ASCEND910B = {
    'printf(EITHER("%.2f", "%f"), 1.5f); sync()': ("discouraged", "no widths, precisions"),
    "DumpTensor(LocalTensor<Int>(TPosition::VECCALC, 0, 7681), 0, EITHER(7681, 7680))": ("discouraged", "over 30 KB"),
    "DataCopyPad(y, ub, DataCopyExtParams(1, EITHER(7, 28), 0, 0, 0))": (BAD, "blockLen 7 is not a multiple"),
    "DataCopyExtParams(2, 4, EITHER(1l << 32, 1l << 31), 0, 0)": (BAD, "does not fit this 32-bit"),
    "if (*isWrong) Fill(global<int8_t>(out), 4, 0); else Fill(y, 1, 0)": (BAD, "elements of 2 or 4 bytes"),
    # With no padding asked for, the rest of the block repeats the first element.
    "DataCopyPad(ub, x, {1, 4, 0, 0, 0}, {false, 0, EITHER(7, 0), 0})" + SHOW: (UNDEFINED, "without isPad"),
}
ASCEND310B = {
    "if (*isWrong) SetAtomicAdd<int8_t>(); else SetAtomicAdd<Int>(); SetAtomicNone()": (BAD, "atomic copies take"),
    "if (*isWrong) SetAtomicMax<float>()": (BAD, "can only add"),
    f"if (*isWrong) DataCopyPad({WIDE}, {{1, 8, 0, 0, 0}}, {{}})": (BAD, "does not copy 64-bit elements"),
}
BY_SOC = {"ascend950": ASCEND950, "ascend910b": ASCEND910B, "ascend310b": ASCEND310B}

# Runs the loops that y describes, and says whether the simulator takes them to overlap.
OVERLAP = (
    "for (Int* one = out; one != out + 256; one += 8) one[7] = ascbuild::classic::routine::rowsOverlap("
    "LoopModeParams(one[0], one[1], 0, one[3], 0, one[4]), {uint32_t(one[2]), 0, 0, one[5] + one[6]}, one[6])"
)

NEAREST = "static constexpr NdDmaConfig nearest{true}, wide{false, 256}; "
REJECTED = {
    "ascend950": {
        "MultiCopyLoopInfo<6> loops": "one to five dimensions",
        NEAREST + f"DataCopy<int64_t, 1, nearest>({WIDE}, {{}})": "nearest value",
        NEAREST + "DataCopy<Int, 1, wide>(ub, x, {})": "at most 255",
        "SetPadValue<Int, TPosition::A1>(0)": "VECIN, VECOUT or MAX",
        "SetAtomicAdd<uint32_t>()": "atomic copies do not take this dtype",
        "SetCtrlSpr<48, 50>(0)": "a kernel may set bit 48",
        "GetCtrlSpr<8, 6>()": "the lower one first",
        "Mutex::Lock<PIPE_ALL>(0)": "held by one pipe",
        "DumpTensor(global<double>(in), 0, 1)": "cannot print double",
        "Std::max(1, 2u)": "two values of one type",
        "Std::abs(1u)": "signed integer or a float",
        "Std::sqrt(4)": "float or int64_t",
        f"Std::make_tuple({', '.join('0' * 65)})": "at most 64 values",
        "Std::tuple<Int[2]> pair": "cannot hold an array",
    },
    "ascend310b": {
        "DataCopyPad<Int, PaddingMode::Compact>(y, ub, DataCopyExtParams{})": "Compact does not exist",
        "SetPadValue(0)": "SetPadValue: it does nothing on this SoC",
        "Fill(y, 8, 0)": "Fill: it does nothing on this SoC",
    },
}


@pytest.fixture(scope="module")
def twins(build_kernel):
    return {soc: Twins.build(build_kernel, [*bodies, OVERLAP], soc) for soc, bodies in BY_SOC.items()}


@pytest.mark.parametrize(
    ("soc", "body"),
    [
        pytest.param(soc, body, id=f"{soc}-{number}")
        for soc, bodies in BY_SOC.items()
        for number, body in enumerate(bodies)
    ],
)
def test_a_violation_is_found_at_its_line_and_its_twin_is_clean(twins, soc, body):
    kind, words = BY_SOC[soc][body]
    wrong = twins[soc].launch(body, True)
    (finding,) = wrong.warnings if kind == "discouraged" else wrong.findings
    assert (finding.kind, finding.file.name, finding.line) == (kind, "kernel.cpp", twins[soc].line(body))
    assert words in finding.message
    mended = twins[soc].launch(body, False)
    assert (mended.findings, mended.warnings) == ((), ())


def test_loops_overlap_exactly_when_two_rows_share_a_byte(twins):
    random, verdicts = np.random.default_rng(0), set()
    for _ in range(8):
        cases = random.integers([1, 1, 1, 0, 0, 0, 1, 0], [4, 4, 4, 40, 90, 12, 5, 1], (32, 8), np.int32)
        library = twins["ascend950"].library
        _, judged, _ = library.run(library.entries[-1], np.int32([0]), cases, np.int32([0]))
        for inners, outers, rows, inner, outer, gap, size, overlaps in judged.tolist():
            places = itertools.product(range(inners), range(outers), range(rows), range(size))
            written = [i * inner + o * outer + row * (size + gap) + byte for i, o, row, byte in places]
            assert overlaps == (len(set(written)) < len(written))
            verdicts.add(overlaps)
    assert verdicts == {0, 1}


@pytest.mark.parametrize("soc", REJECTED)
def test_what_the_types_show_does_not_compile(build_kernel, soc):
    source = PRELUDE + "".join(f"KERNEL(k{number}, {body})\n" for number, body in enumerate(REJECTED[soc]))
    with pytest.raises(CompileError) as raised:
        build_kernel(source, [], soc)
    errors = "\n".join(re.findall(r"error: .*", str(raised.value)))
    assert [words for words in REJECTED[soc].values() if words not in errors] == []
