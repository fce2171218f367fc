"""What the CPU headers lack is unsupported, by name. A user's mistake stays the user's."""

import shutil
import subprocess

import pytest

from ascbuild.builder.diagnostics import explain
from ascbuild.builder.missing import missing_name
from ascbuild.errors import OperatorError, UnsupportedError
from tests.support.projects import ascbuild, write_scale

PREAMBLE = """namespace AscendC {
template <class T> struct LocalTensor {};
enum class HardEvent { V_S }; enum class QuantMode_t { NoQuant };
template <class T> void Add(T) {}
namespace Reg {} namespace MicroAPI = Reg;
#include <climits>
}
namespace Ops::Base { struct BroadcastTilingParams {}; }
namespace mine { struct Helper {}; } template <int> struct Float16 { Float16(int); operator float(); };
"""
MISSING = {
    "constexpr long INT_MAX = 7;": "constants named like the macros of <climits>",
    "AscendC::Gemm(1);": "Gemm",
    "using namespace AscendC; Conv2D(T{});": "Conv2D",
    "using namespace AscendC; LoadDataUnzip<T>(T{});": "LoadDataUnzip",
    "AscendC::GemmTiling params;": "GemmTiling",
    "using namespace AscendC; LoadImageToLocalParams params;": "LoadImageToLocalParams",
    "AscendC::LocalTensor<T>().ToFile();": "LocalTensor::ToFile",
    "auto event = AscendC::QuantMode_t::VQF162B8_PRE;": "QuantMode_t::VQF162B8_PRE",
    "void entry(); entry<<<8, nullptr, nullptr>>>();": "kernel launches with <<<...>>>",
    "Ops::Base::BroadcastTilingParams().inStride;": "BroadcastTilingParams::inStride",
    "Ops::Base::MurmurHash(1);": "MurmurHash",
    "aclmdlExecute(0);": "aclmdlExecute",
    "asc_load_image_to_cbuf(1);": "asc_load_image_to_cbuf",
    '\n#include "lib/hccl/hccl.h"\n': "lib/hccl/hccl.h",
    '\n#include "matmul/tiling.h"\n': "matmul/tiling.h",
    '\n#include "impl/dav_c220/kernel_operator_mm_impl.h"\n': "impl/dav_c220/kernel_operator_mm_impl.h",
    "Float16<1> x(1); auto y = x ? 0 : x;": "?: between a 16-bit float and a number of another type",
}
MISTAKES = [
    "AscendC::Gemmm(1);",
    "Add(1);",
    "mine::Gemm(1);",
    "mine::Helper().ToFile();",
    "AscendC::MicroAPI::Gemm(1);",
    '\n#include "lib/matmul/matmull.h"\n',
    '\n#include "matmul.h"\n',
    '\n#include "impl/mine.h"\n',
]


@pytest.fixture(params=[name for name in ("g++", "clang++") if shutil.which(name)])
def explained(request, tmp_path):
    def run(body):
        source = tmp_path / "kernel.cpp"
        source.write_text(f"{PREAMBLE}template <class T> void run() {{ {body} }}\ntemplate void run<int>();\n")
        command = [request.param, "-std=c++17", "-fsyntax-only", "-fpermissive", "-w", source]
        log = subprocess.run(command, capture_output=True, text=True).stderr
        return explain([log], tmp_path, lambda path: path != source, missing_name)

    return run


@pytest.mark.parametrize("body", MISSING)
def test_a_name_of_the_vendor_s_is_unsupported(explained, body):
    error = explained(body)
    assert type(error) is UnsupportedError
    assert error.missing == (MISSING[body],)
    assert str(error) == f"kernel.cpp:{10 + body.startswith(chr(10))}: ascbuild does not implement {MISSING[body]}"


@pytest.mark.parametrize("body", MISTAKES)
def test_any_other_name_is_the_user_s_error(explained, body):
    assert type(explained(body)) is OperatorError


def test_a_test_run_ranks_what_is_missing(tmp_path, build_dir):
    calls = {
        "first": "AscendC::Gemm(y); AscendC::Conv2D(y);",
        "second": "AscendC::Gemm(y);",
        "third": "AscendC::SetCtrlSpr<53, 53>(1);",
    }
    for name, call in calls.items():
        write_scale(tmp_path, name)
        header = tmp_path / name / "op_kernel/compute.h"
        header.write_text(header.read_text().replace("AscendC::Muls", f"{call} AscendC::Muls"))
    command = [
        "test",
        "--backend",
        "cpu",
        "--dtype",
        "float32",
        "--shape",
        "8",
        "--root",
        tmp_path,
        "--build-dir",
        build_dir,
    ]
    done = ascbuild(*command, "--json")
    assert done.status == 3
    assert done.json["missing_calls"] == [
        {"name": "Gemm", "operators": ["first", "second"]},
        {"name": "Conv2D", "operators": ["first"]},
        {"name": "saturating integer arithmetic (CTRL[53])", "operators": ["third"]},
    ]
    lines = [line.split() for line in ascbuild(*command).out.splitlines()]
    assert lines[lines.index(["NOT", "IMPLEMENTED", "BLOCKS", "OPERATORS"]) + 1] == ["Gemm", "2", "first,", "second"]
