"""Formulas for output sizes. Here a Python function plays shape inference, and the answer is tried at other sizes."""

import itertools
from importlib.util import find_spec

import pytest

pytestmark = [pytest.mark.long, pytest.mark.skipif(not find_spec("torch"), reason="PyTorch is not installed")]

SIZES = [2, 3, 6, 19, 20, 21, 22, 40, 77, 200, 3001, 5000]


def traced(inference, *sizes):
    """A function of other sizes. It gives the output's shape, or None if PyTorch would trace again."""
    from torch._dynamo.source import LocalSource
    from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

    from ascbuild.pytorch.portable.calls import Member, Question
    from ascbuild.pytorch.portable.symbolic import shapes_for

    def infer(questions):
        shapes = (inference(*question.inputs[0][0].shape) for question in questions)
        return [ValueError() if shape is None else ((shape,),) for shape in shapes]

    env = ShapeEnv()
    symbols = [env.create_symbol(size, LocalSource(f"n{at}"), DimDynamic.DYNAMIC) for at, size in enumerate(sizes)]
    symbolic = tuple(env.create_symintnode(symbol, hint=size) for symbol, size in zip(symbols, sizes, strict=True))
    ((shape,),) = shapes_for(Question(0, ((Member(symbolic),),), (), (1,)), infer)

    def at(*others):
        values = dict(zip(symbols, others, strict=True))
        if not all(guard.expr.subs(values) for guard in env.guards):
            return None
        return tuple(size if isinstance(size, int) else int(size.node.expr.subs(values)) for size in shape)

    return at


GENERAL = {
    "transpose": lambda m, n: (n, m, 7),
    "flatten": lambda m, n: (m * n,),
    "concatenate": lambda m, n: (m + n + 4,),
    "broadcast": lambda m, n: (max(m, n), min(m, n)),
    "blocks": lambda m, n: (-(-m // 128), -(-n // 16) * 16),
    "window": lambda m, n: ((m - 3) // 2 + 1, n * 3 // 2) if m >= 3 else None,
    "halves": lambda m, n: (m, n // 2) if n % 2 == 0 else None,
    "equal": lambda m, n: (m,) if m == n else None,
}
PARTICULAR = {
    "capped": lambda m, n: (m, min(n, 4096)),
    "square": lambda m, n: (m, n * n),
    "rank": lambda m, n: (m, n) if n < 100 else (m,),
    "fixed": lambda m, n: (m,) if n == 20 else None,
}


@pytest.mark.parametrize("name", [*GENERAL, *PARTICULAR])
def test_a_formula_is_right_wherever_its_guards_hold(name):
    inference = (GENERAL | PARTICULAR)[name]
    at = traced(inference, 20, 20)
    for m, n in itertools.product(SIZES, SIZES):
        if expected := inference(m, n):
            assert at(m, n) == (expected if name in GENERAL or n == 20 else None)
