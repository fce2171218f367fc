"""Ways in which public repositories are written, and errors that lie outside the user's lines."""

import pytest

from ascbuild.builder.diagnostics import Entry, explain
from ascbuild.builder.entry_text import rewritten
from ascbuild.source.scan import scan_text
from tests.support.projects import ascbuild, edit, write_scale

OWN_NAMES = """constexpr int ONE_BLOCK_SIZE = 3;
template <class A, class B> __aicore__ constexpr A min(A, B) { return 7; }
template <class A, class B> __aicore__ constexpr A max(const A&, const B&) { return 8; }
using namespace AscendC;
static_assert(min(1u, 2) == 7 && max(1, 2) == 8 && ONE_BLOCK_SIZE == 3 && F32_NEG_INF >> 23 == 0x1FF);
"""
CHOICES = """const half one = 1;
    const auto whole = data.count < 0 ? one : 2049;
    const auto wide = data.count < 0 ? one : 2049.0f;
    __gm__ uint8_t* const none = data.count > 0 ? 0 : x;
    static_assert(sizeof(whole) == 2 && sizeof(wide) == 4);
    data.factor *= (wide - static_cast<float>(whole)) * !none
    ASSERT(data.count > 0);
    TPipe pipe;"""
HOST_PART = """#include "acl/acl.h"
aclError Run(aclrtStream stream, uint8_t* x) {
#ifndef NEVER
    scale<<<1, nullptr, stream>>>(x, x, x, x);  // }
#endif
    return aclrtSynchronizeStream(stream);
}
int main() { aclInit("{"); }
"""
OWN_LOG = """#include "toolchain/slog.h"
#define OP_CHECK_IF(condition, report, leave) if (condition) { report; leave; }
#define OP_LOGE(context, text) \\
    dlog_event(OP, "quiet"); DlogRecord(OP, DLOG_ERROR, "own %s", text); DlogSub(OP, "part", DLOG_ERROR, "rank %d", 5)
"""


@pytest.fixture
def folder(tmp_path):
    return write_scale(tmp_path)


@pytest.fixture
def run(tmp_path, build_dir):
    options = ("--soc", "ascend910b", "--dtype", "float32", "--root", tmp_path, "--build-dir", build_dir)
    return lambda *arguments: ascbuild(*arguments, *options)


def test_an_operator_with_every_idiom_passes(run, folder):
    kernel = folder / "op_kernel/scale.cpp"
    edit(kernel, "using namespace AscendC;\n", OWN_NAMES)
    edit(kernel, "TPipe pipe;", CHOICES)
    edit(kernel, "a = in.DeQue<DTYPE_X>();", "in.DeQue();")
    kernel.write_text(kernel.read_text() + HOST_PART)
    headers = {"log/log.h": OWN_LOG, "register/op_impl_registry.h": "#error a stub for unit tests\n"}
    for name, text in headers.items():
        (header := folder / "include" / name).parent.mkdir(parents=True)
        header.write_text(text)
    (folder / "ascbuild.toml").write_text('include_dirs = ["include"]\n')
    done = run("test", "--shape", "40", "--json")
    assert (done.status, [result["status"] for result in done.json["results"]]) == (0, ["passed"])
    logged = str(run("test", "--shape", "1,1,1,1,8", "--json").json)
    assert ("own at most four axes" in logged, "[part] rank 5" in logged, "quiet" in logged) == (True, True, False)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("void scale(", "void scales(", "named scale, outside any namespace; it has scales"),
        ("GM_ADDR workspace, ", "", "scale must take 4 GM_ADDR parameters"),
    ],
)
def test_a_wrong_entry_is_explained_at_its_file(run, folder, old, new, said):
    edit(folder / "op_kernel/scale.cpp", old, new)
    done = run("compile")
    text = done.out + done.err
    assert (done.status, said in text, "op_kernel/scale.cpp: error: " in text) == (1, True, True)
    assert "ascbuild_" not in text


def test_an_error_that_passes_through_no_line_of_the_user_s_is_ours(tmp_path):
    entry = Entry(tmp_path / "k.cpp", "k", 4, ("k",), tmp_path / "build")

    def explained(*files):
        log = "".join(f"{tmp_path / file}:3:1: error: broken\n" for file in files)
        error = explain([log], tmp_path, lambda path: path != entry.file, entry=entry)
        return error.exit_status, str(error)

    status, text = explained("ours.h")
    assert (status, "a fault of ascbuild's" in text) == (3, True)
    assert explained("ours.h", "build/k.cpp") == (1, "k.cpp: error: after the end of this file: broken")
    assert explained("ours.h", "build/k.cpp", "k.cpp") == (1, "k.cpp:3: error: broken")


@pytest.mark.parametrize(
    ("source", "needs"),
    [
        ("int n = 3\nASSERT(n);", True),
        ("int n = f(g(1)) // why\nASCENDC_ASSERT(n, {});", True),
        ("if (a) ASSERT(b); else c();", True),
        ("f(); ASSERT(a) ASSERT(b); { ASSERT(c); }", False),
        ("if (f(a))\n ASSERT(b);\nf(); if (a) {} else ASSERT(c);", False),
        ("GET_TILING_DATA(a, b)\nASSERT(a);", False),
        ("#if A\nASSERT(a);\n#endif\n#define B \\\n ASSERT(b)\n#define C ASSERT(c)", False),
        ("int n = MY_ASSERT(1);", False),
    ],
)
def test_assertions_are_dropped_only_where_no_statement_can_stand(source, needs):
    assert scan_text(source.encode()).needs_empty_assert == needs


def test_a_rewritten_file_keeps_its_lines_and_its_text_that_is_not_code(tmp_path):
    file = tmp_path / "k.cpp"
    file.write_text('half h; // a ? h : 0;\nauto s = "a ? h : 0;";\n#define C(h) (a ? h : 0)\n')
    assert rewritten(file) is None
    file.write_text(f"{HOST_PART}int last;\n")
    assert rewritten(file).split("\n").index("int last;") == HOST_PART.count("\n")


def test_the_arrays_of_an_operator_that_uses_the_c_api_lie_in_ub(run, folder):
    kernel = folder / "op_kernel/scale.cpp"
    edit(kernel, "using namespace AscendC;\n", '#include "c_api/asc_simd.h"\nusing namespace AscendC;\n')
    original = kernel.read_text()
    start = original.index("    TPipe pipe;")
    body = """__ubuf__ float first[3], tile[64];
    static_assert(sizeof first == 12);
    asc_copy_gm2ub_sync(tile, (__gm__ float*)x, 160);
    asc_mul_scalar_sync(tile, tile, data.factor, 40);
    asc_copy_ub2gm_sync((__gm__ float*)y, tile, 160);
}
"""
    kernel.write_text(f"{original[:start]}if (GetBlockIdx() > 0) return;\n{body}")
    done = run("test", "--shape", "40", "--json")
    assert (done.status, [result["status"] for result in done.json["results"]]) == (0, ["passed"])


THREADS = """#pragma once
#include "kernel_operator.h"
__ubuf__ float factor[1];
__simt_vf__ __aicore__ inline void Reverse(__gm__ float* x, __ubuf__ float* kept, __gm__ float* y) {
    __ubuf__ float shared[40];
    const uint32_t own = threadIdx.x;
    shared[39 - own] = kept[own] = x[39 - own];
    AscendC::Simt::ThreadBarrier();
    y[own] = (shared[own] + kept[39 - own]) / 2 * factor[0];
}
"""
STARTS_THREADS = """    if (GetBlockIdx() > 0) return;
    factor[0] = data.factor;
    TPipe pipe;
    TBuf<> kept;
    pipe.InitBuffer(kept, 160);
    auto* const room = (__ubuf__ float*)kept.Get<float>().GetPhyAddr();
    Simt::VF_CALL<Reverse>(Simt::Dim3(40), (__gm__ float*)x, room, (__gm__ float*)y);
}
"""


def test_an_operators_threads_share_the_arrays_that_a_header_declares(tmp_path, build_dir, folder):
    kernel = folder / "op_kernel/scale.cpp"
    kernel.write_text(kernel.read_text().partition("    TPipe pipe;")[0] + STARTS_THREADS)
    (folder / "op_kernel/compute.h").write_text(THREADS)
    edit(
        folder / "op_host/scale_tiling.cpp",
        "context->SetTilingKey",
        "context->SetLocalMemorySize(160); context->SetTilingKey",
    )
    options = ("--soc", "ascend950", "--dtype", "float32", "--shape", "40", "--json", "--build-dir", build_dir)

    def results(*more):
        return [
            (one["status"], one["message"]) for one in ascbuild("test", *options, *more, cwd=tmp_path).json["results"]
        ]

    assert results() == [("passed", "")]
    ((status, message),) = results("--backend", "numpy")
    assert (status, "compute.h:3: the numpy backend" in message) == ("unsupported", True)
