"""What shipped kernels use beyond the documented calls: the toolkit's own forms, and tables in global memory."""

import numpy as np
import pytest

from tests.support.slots import Statements, blank

PREAMBLE = """
#define AT(index) ((__ubuf__ float*)F(index).GetPhyAddr())
const __gm__ int32_t kTable[8] = {3, 1, 4, 1, 5, 9, 2, 6};
GlobalTensor<int32_t> global(const int32_t* address) {
    GlobalTensor<int32_t> tensor;
    tensor.SetGlobalBuffer((__gm__ int32_t*)address);
    return tensor;
}
"""
BODIES = {
    "reduce": """AscendCUtils::SetMaskCount<float>(); SetVectorMask<float, MaskMode::COUNTER>(0, 80);
        BlockReduceMaxIntrinsicsImpl(AT(0), AT(3), 1, 1, 1, 8); BlockReduceSumIntrinsicsImpl(AT(1), AT(3), 1, 1, 1, 8);
        AscendCUtils::SetMaskNorm<float>(); AscendCUtils::SetMask<float>(0, 5);
        DuplicateIntrinsicsImpl(AT(2), 7.0f, 2, 1, 1); AscendCUtils::ResetMask()""",
    "table": "DataCopy(I(0), global(kTable), 8); I(1).SetValue(0, global(kTable).GetValue(5))",
    "table_written": "DataCopy(global(kTable), I(0), 8)",
    "stack_read": "int32_t local[8] = {}; DataCopy(I(0), global(local), 8)",
    "short_series": "ArithProgression(I(0)[3], 10, 2, 8)",
    "long_series": "ArithProgression(I(0)[3], 10, 2, 9)",
}


@pytest.fixture(scope="module")
def run(build_kernel):
    return Statements(build_kernel, BODIES, "ascend910b", PREAMBLE)


def test_instructions_obey_the_mask_register(run):
    values = np.random.default_rng(0).integers(-50, 50, (10, 8)).astype("f4")
    largest, sums, filled, _ = run("reduce", blank(10), blank(10), blank(12), values)
    assert [list(largest), list(sums)] == [list(values.max(1)), list(values.sum(1))]
    assert list(np.flatnonzero(filled == 7)) == [0, 2, 8, 10]


def test_a_constant_table_is_global_memory_that_may_be_read(run):
    copied, element = run("table", blank(8, dtype="i4"), blank(1, dtype="i4"))
    assert (list(copied), list(element)) == ([3, 1, 4, 1, 5, 9, 2, 6], [9])
    assert [run.finding(name).kind for name in ("table_written", "stack_read")] == ["global-out-of-bounds"] * 2


def test_a_series_of_up_to_one_block_may_start_anywhere(run):
    assert list(run("short_series", blank(12, dtype="i4"))[0]) == [0, 0, 0, *range(10, 26, 2), 0]
    assert run.finding("long_series").kind == "ub-misaligned"
