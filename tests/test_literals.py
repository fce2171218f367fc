import math

import pytest

from ascbuild.errors import RequestError
from ascbuild.literals import parse_literal


def test_the_spellings_of_case_files():
    assert parse_literal("{'a': [1, (2.5, None)], 'b': TRUE}") == {"a": (1, (2.5, None)), "b": True}
    assert parse_literal("(-inf, float('inf'), -float('inf'))") == (-math.inf, math.inf, -math.inf)
    assert math.isnan(parse_literal("nan"))
    assert math.copysign(1, parse_literal("-0")) == -1


@pytest.mark.parametrize("text", ["open('x', 'w')", "9**9**9", "x", "(1,", "-'a'", "[" * 50 + "]" * 50, "(" * 9999, ""])
def test_anything_else_is_refused_unevaluated(text):
    with pytest.raises(RequestError):
        parse_literal(text)
