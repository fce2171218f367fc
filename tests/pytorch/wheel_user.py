"""A user of the wheel `acme_ops`, in a process that cannot import ascbuild. The argument is its kind."""

import ctypes
import json
import os
import sys
from pathlib import Path

sys.modules["ascbuild"] = None

import acme_ops  # noqa: E402
import pytest  # noqa: E402
import torch  # noqa: E402
from torch.testing import assert_close  # noqa: E402

from tests.pytorch import behaviour  # noqa: E402

ops = torch.ops.acme_ops


def on_the_simulator():
    behaviour.check_every_kind_of_argument(ops.blend)
    behaviour.check_updates_in_place(ops.descend)
    behaviour.check_a_computed_shape(ops.positives)
    behaviour.check_compiled(ops.scale, ops.blend, ops.descend, ops.positives)
    x = torch.linspace(-1, 1, 4, dtype=torch.float16, requires_grad=True)
    torch.library.opcheck(acme_ops.scale, (x, 3.0))
    with pytest.raises(RuntimeError, match=r"(?s)aclnnScaleGetWorkspaceSize failed .*at most four axes"):
        ops.scale(torch.ones(1, 1, 1, 1, 1))
    with pytest.raises(RuntimeError, match="the shape inference of blend rejected these inputs"):
        ops.blend([torch.ones(2, 2)], 0, [0, 0], offset=0)
    assert ops.scale(torch.ones(0, 2)).shape == (0, 2)


def on_the_stand_in():
    import torch_npu

    x = torch.arange(6.0).view(2, 3)
    on_device = x.to("npu")
    with pytest.raises(RuntimeError, match="from a wheel for npu tensors, and was given tensors on cpu"):
        ops.scale(x)
    # The copy that makes it contiguous is still in the queue when the kernel is planned.
    assert_close(ops.scale(on_device.T, 3).cpu(), 3 * x.T)
    assert_close(ops.scale(torch_npu.npu_format_cast(on_device, torch_npu.FRACTAL_NZ)).cpu(), 2 * x)
    first, second = torch_npu.npu.current_stream(), torch_npu.npu.Stream()
    with torch_npu.npu.stream(second):
        assert_close(ops.scale(ops.scale(on_device)).cpu(), 4 * x)
    launches = [json.loads(line) for line in Path(os.environ["STANDIN_ACLNN_LOG"]).read_text().splitlines()]
    streams = [launch["stream"] for launch in launches]
    assert streams == [first.npu_stream] * 2 + [second.npu_stream] * 2
    xs, arguments = [x[0], x[1, :2]], (0.5, [7, 2], None, [2, 3], "minus")
    ys, joined = ops.blend([one.to("npu") for one in xs], *arguments, offset=1)
    assert_close(([y.cpu() for y in ys], joined.cpu()), behaviour.operators.blend(xs, *arguments, offset=1))
    var, moment = x.to("npu"), x.T.contiguous().to("npu").T
    ops.descend(var, moment, on_device)
    assert_close((var.cpu(), moment.cpu()), (-0.5 * x, 1.5 * x))
    assert_close(ops.positives((x - 3).to("npu"), y_shape=[6]).cpu(), torch.tensor([1.0, 2]))
    with pytest.raises(RuntimeError, match=r"aclnnScaleGetWorkspaceSize failed with status \d+: "):
        ops.scale(torch.ones(1, 1, 1, 1, 1).to("npu"))
    assert ctypes.CDLL("libnnopbase.so").standin_live_handles() == 0


{"cpu": on_the_simulator, "npu": on_the_stand_in}[sys.argv[1]]()
