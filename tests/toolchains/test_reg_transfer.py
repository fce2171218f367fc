"""Register-level loads, stores and masks, against NumPy."""

import numpy as np
import pytest

PRELUDE = """#include "kernel_operator.h"
using namespace AscendC;
void unqualified(Reg::RegTensor<float>& a, float* x) { LoadAlign<float>(a, x); }
using namespace AscendC::MicroAPI;
constexpr auto UPDATE = PostLiteral::POST_MODE_UPDATE;
constexpr auto BLOCKS = DataCopyMode::DATA_BLOCK_COPY;
constexpr CastTrait plain{RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING, RoundMode::CAST_RINT};
template <class T> MaskReg first(uint32_t count) { return UpdateMask<T>(count); }
// Runs `body` with the input at x and the output at y, both in UB.
template <class T, class Body> void inUb(void* out, void* in, Body body) {
    uint8_t* ub = ascbuild::core().ub;
    __builtin_memcpy(ub, in, 1024);
    __builtin_memcpy(ub + 1024, out, 1024);
    RegTensor<T> a, b;
    body((T*)ub, (T*)(ub + 1024), a, b, CreateMask<T>(), UnalignReg());
    __builtin_memcpy(out, ub + 1024, 1024);
}
"""
UNTOUCHED = 0x55


def loaded(dist):
    return f"LoadAlign<T, LoadDist::DIST_{dist}>(a, x); StoreAlign(y, a, m)"


def stored(dist):
    return f"LoadAlign(a, x); c = first<uint8_t>(40); StoreAlign<T, StoreDist::DIST_{dist}>(y, a, c)"


def spaced(values, step, filler=0):
    result = np.full(len(values) * step, filler, values.dtype)
    result[::step] = values
    return result


def bits(x, count):
    return np.unpackbits(x, bitorder="little")[:count]


def packed(flags):
    return np.packbits(flags, bitorder="little")


WIDE = "RegTensor<T, RegTraitNumTwo> w; uint32_t n = 50; c = UpdateMask<T, RegTraitNumTwo>(n); LoadAlign(w, x);"
INDICES = "RegTensor<u{0}> i; Arange((RegTensor<{0}>&)i, 0); c = CreateMask<{0}>(); Muls(i, i, {1}, c);"
# Element bits, the code, and the start of y given x. The rest of y must stay untouched.
CASES = [
    (32, loaded("NORM"), lambda x: x[:64]),
    (16, loaded("BRC_B16"), lambda x: x[:1].repeat(128)),
    (8, loaded("US_B8"), lambda x: x[:128].repeat(2)),
    (16, loaded("DS_B16"), lambda x: x[:256:2]),
    (16, loaded("UNPACK_B16"), lambda x: spaced(x[:64], 2)),
    (8, loaded("UNPACK4_B8"), lambda x: spaced(x[:64], 4)),
    (32, loaded("BLK"), lambda x: np.tile(x[:8], 8)),
    (32, loaded("E2B_B32"), lambda x: x[:8].repeat(8)),
    (64, stored("NORM"), lambda x: x[:5]),
    (8, stored("NORM_B32"), lambda x: x[:40]),
    (16, stored("FIRST_ELEMENT_B16"), lambda x: x[:1]),
    (16, stored("PACK_B32"), lambda x: x[:20:2]),
    (8, stored("PACK4_B32"), lambda x: x[:40:4]),
    (
        32,
        "DataCopy(a, x); c = CreateMask<T, MaskPattern::M4>(); DataCopy(y, a, c)",
        lambda x: spaced(x[:64:4], 4, UNTOUCHED * 0x01010101),
    ),
    (
        32,
        "LoadAlign<T, LoadDist::DIST_DINTLV_B32>(a, b, x); StoreAlign<T, StoreDist::DIST_INTLV_B32>(y, b, a, m)",
        lambda x: x[:128].reshape(-1, 2)[:, ::-1].ravel(),
    ),
    (
        32,
        "for (int i = 0; i < 2; ++i) { DataCopy<T, UPDATE>(a, x, 128); DataCopy<T, UPDATE>(y, a, 64, m); }",
        lambda x: np.r_[x[:64], x[128:192]],
    ),
    (16, "LoadAlign(a, x, CreateAddrReg<T>(2, 16, 1, 64)); StoreAlign(y, a, m)", lambda x: x[96:224]),
    (
        32,
        "c = first<T>(9); LoadAlign<T, BLOCKS>(a, x, 2, c); StoreAlign(y, a, m)",
        lambda x: np.r_[x[:8], x[16:24], np.zeros(48, x.dtype)],
    ),
    (32, "LoadAlign(a, x); c = first<T>(11); StoreAlign<T, BLOCKS>(y, a, 1, c)", lambda x: x[:11]),
    (64, f"{WIDE} Adds(w, w, 0xFFFFFFFF, c); StoreAlign(y, w, c)", lambda x: x[:50] + np.uint64(0xFFFFFFFF)),
    (
        64,
        f"{WIDE} StoreAlign((uint32_t*)y, (RegTensor<uint32_t>&)w.reg[1], c)",
        lambda x: x.view(np.uint32)[1:100:2].copy(),
    ),
    (
        64,
        f"{WIDE} RegTensor<int32_t> i; Arange(i, 0);"
        "Cast<int64_t, int32_t, plain>((RegTensor<int64_t, RegTraitNumTwo>&)w, i, c); StoreAlign(y, w, c)",
        lambda x: np.arange(50, dtype=np.uint64),
    ),
    (
        16,
        "UnalignReg l; x += 3; LoadUnAlignPre(l, x);"
        "for (int i = 0; i < 3; ++i) { LoadUnAlign(a, l, x, 21); StoreUnAlign(y, a, u, 21); }"
        "StoreUnAlignPost(y, u, 0)",
        lambda x: x[3:66],
    ),
    # Without StoreUnAlignPost, the last partial block never arrives.
    (16, "LoadAlign(a, x); StoreUnAlign(y, a, u, 21)", lambda x: x[:16]),
    (32, "Load(a, x + 1); Store(y, a, 7)", lambda x: x[1:8]),
    (
        32,
        "ClearSpr<SpecialPurposeReg::AR>(); c = CreateMask<T, MaskPattern::M3>(); for (int i = 0; i < 2; ++i) {"
        "LoadAlign(a, x + 64 * i); Squeeze<T, Reg::GatherMaskMode::STORE_REG>(b, a, c); StoreUnAlign(y, b, u); }"
        "StoreUnAlignPost(y, u); y[44] = GetSpr<SpecialPurposeReg::AR>()",
        lambda x: np.r_[x[:64:3], x[64:128:3], np.uint32([176])],
    ),
    (32, INDICES.format("int32_t", 3) + "Gather(a, x, i, m); StoreAlign(y, a, m)", lambda x: x[:192:3]),
    (
        32,
        INDICES.format("int32_t", 64) + "GatherB(a, x, i, m); StoreAlign(y, a, m)",
        lambda x: x[:128].reshape(8, 16)[:, :8].ravel(),
    ),
    (8, INDICES.format("int16_t", 1) + "LoadAlign(a, x); Scatter(y, a, i, c)", lambda x: x[:256:2]),
    (8, "LoadAlign(c, x); Not(c, c, m); StoreAlign(y, c)", lambda x: ~x[:32]),
    (8, "LoadAlign(c, x); LoadAlign(m, x + 32); MaskXor(c, c, m, m); StoreAlign(y, c)", lambda x: ~x[:32] & x[32:64]),
    (8, "LoadAlign<T, MaskDist::DIST_US>(c, x); StoreAlign(y, c)", lambda x: packed(bits(x, 128).repeat(2))),
    (8, "LoadAlign(c, x); StoreAlign<T, MaskDist::DIST_PACK>(y, c)", lambda x: packed(bits(x, 256)[::2])),
    (8, "LoadAlign(c, x); UnPack(c, c); StoreAlign(y, c)", lambda x: packed(spaced(bits(x, 128), 2))),
    (
        8,
        "LoadAlign(c, x); Pack<HighLowPart::HIGHEST>(c, c); StoreAlign(y, c)",
        lambda x: np.r_[np.zeros(16, np.uint8), packed(bits(x, 256)[::2])],
    ),
    (
        8,
        "LoadAlign(c, x); Interleave<half>(c, m, c, c); StoreAlign(y, c)",
        lambda x: packed(bits(x, 128).reshape(-1, 2).repeat(2, axis=0).ravel()),
    ),
    (8, "c = CreateMask<float, MaskPattern::VL8>(); StoreAlign(y, c)", lambda x: np.uint8([0x11] * 4 + [0] * 28)),
    (32, "c = first<T>(9); StoreUnAlign(y, c, u); StoreUnAlignPost(y, u, 0)", lambda x: np.uint32([0x1FF, 0])),
    # Inactive lanes may lie past the end of UB.
    (32, "LoadAlign(a, x); c = first<T>(8); StoreAlign(x + 63480, a, c); y[0] = x[63487]", lambda x: x[7:8]),
]
FAULTS = [
    ("LoadAlign(a, x + 1)", "ub-misaligned"),
    ("StoreAlign(y + 4, a, m)", "ub-misaligned"),
    ("LoadUnAlign(a, u, x + 1)", "ub-misaligned"),
    ("c = first<T>(9); StoreAlign(x + 63480, a, c)", "ub-out-of-bounds"),
    ("Duplicate(a, 70000); Scatter(y, b, a, m)", "ub-out-of-bounds"),
    ("Store(y, a, 65)", "bad-argument"),
]


def entry(name, width, body):
    return (
        f"void {name}(void* out, void* in) {{ using T = uint{width}_t; inUb<T>(out, in, "
        f"[](T* x, T* y, RegTensor<T>& a, RegTensor<T>& b, MaskReg m, UnalignReg u) {{ MaskReg c; {body}; }}); }}\n"
    )


@pytest.fixture(scope="module")
def library(build_kernel):
    entries = {f"fault{i}": (32, body) for i, (body, _) in enumerate(FAULTS)}
    entries |= {f"case{i}": case[:2] for i, case in enumerate(CASES)}
    return build_kernel(PRELUDE + "".join(entry(name, *rest) for name, rest in entries.items()), entries)


@pytest.mark.parametrize("index", range(len(CASES)), ids=[case[1][:70] for case in CASES])
def test_moves_exactly_the_documented_bytes(library, index):
    width, _, reference = CASES[index]
    x = np.random.default_rng(index).integers(0, 256, 1024, np.uint8)
    y, _ = library.run(f"case{index}", np.full(1024, UNTOUCHED, np.uint8), x)
    assert y.tobytes() == reference(x.view(f"uint{width}")).tobytes().ljust(1024, bytes([UNTOUCHED]))


@pytest.mark.parametrize("index", range(len(FAULTS)), ids=[body for body, _ in FAULTS])
def test_misuse_is_reported_at_its_line(library, index):
    finding = library.finding(f"fault{index}", np.zeros(1024, np.uint8), np.zeros(1024, np.uint8))
    assert (finding.kind, finding.line) == (FAULTS[index][1], PRELUDE.count("\n") + 1 + index)
