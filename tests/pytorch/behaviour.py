"""What must hold of the operators in `operators.py`, whoever serves them."""

import pytest
import torch
from torch.testing import assert_close

from tests.pytorch import operators


def check_every_kind_of_argument(blend):
    xs = [torch.nn.Parameter(torch.arange(3.0)), torch.arange(10.0)[::2]]
    calls = [
        ((xs, 0.5, [7, 2]), {"offset": 1}),
        ((xs[::-1], 3, [0, -4], torch.ones(1), [2, 0.25], "minus"), {"offset": -(2**20), "twice": True}),
        ((xs[1:], torch.tensor(0.5), torch.tensor([7, 2])), {"offset": 0, "gains": [3]}),
    ]
    for args, kwargs in calls:
        assert_close(blend(*args, **kwargs), operators.blend(*args, **kwargs))


def check_updates_in_place(descend):
    def start():
        return (
            torch.nn.Parameter(torch.arange(6.0).view(2, 3)),
            torch.arange(6.0).view(3, 2).T,
            torch.ones(1).expand(2, 3),
        )

    ours, theirs = start(), start()
    with torch.no_grad():
        assert descend(*ours) is None
        operators.descend(*theirs)
    assert_close(ours, theirs)
    assert ours[0]._version > 0
    with pytest.raises(RuntimeError, match="gradients cannot pass through it"):
        descend(ours[0] * 2, *ours[1:])


def check_a_computed_shape(positives):
    x = torch.tensor([[1.0, -2, 3], [-4, 5, -6]])
    assert_close(positives(x.T, y_shape=[6]), torch.tensor([1.0, 5, 3]))
    assert positives(-x.abs(), y_shape=[6]).shape == (0,)
    with pytest.raises(Exception, match="Call positives with y_shape="):
        positives(x)


def check_compiled(scale, blend, descend, positives):
    """One graph serves every size, with its gradients."""
    from torch._dynamo.testing import CompileCounterWithBackend

    def model(x, extra, var):
        ys, joined = blend([x.detach(), extra], 1, [0, 2], offset=3)
        descend(var, ys[0], ys[0] + 1)
        return scale(x, 3.0) * len(joined), positives(joined - 6, y_shape=joined.shape).sum()

    def twin(x, extra, var):
        ys, joined = operators.blend([x.detach(), extra], 1, [0, 2], offset=3)
        operators.descend(var, ys[0], ys[0] + 1)
        return x * 3 * len(joined), (joined - 6).relu().sum()

    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(model, backend=counter, dynamic=True, fullgraph=True)
    for size in (5, 37):
        results = []
        for function in (compiled, twin):
            x, var = torch.linspace(-1, 1, size, requires_grad=True), torch.zeros(size)
            y, total = function(x, torch.ones(size + 3), var)
            results.append((y, total, var, torch.autograd.grad(y.square().sum(), x)))
        assert_close(*results)
    assert counter.frame_count == 1
