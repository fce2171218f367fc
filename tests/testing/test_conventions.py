"""The values that generated cases give to arguments which nobody has set."""

import pytest

from ascbuild.operators.model import AttrDef, TensorDef
from ascbuild.testing.conventions import guesses, has_convention


def constant(name):
    return TensorDef(name, "required", ("int64",), ("ND",), value_dependence="required")


def attr(name, kind):
    return AttrDef(name, kind, required=True)


@pytest.mark.parametrize(
    ("argument", "shape", "values"),
    [
        (constant("axes"), (4, 1000), [[1], 1]),
        (constant("concat_dim"), (3, 130, 5), [[1], 1]),
        (attr("dim", "int"), (333, 3), [0]),
        (attr("dim", "list_int"), (3, 3, 3), [[2]]),
        (attr("axis", "int"), (), [0]),
        (attr("perm", "list_int"), (2, 3, 5), [[2, 1, 0]]),
        (constant("paddings"), (9,), [[[1, 1]], [1, 1], [[0, 0]], [0, 0]]),
        (attr("paddings", "list_list_int"), (9,), [[[1, 1]], [[0, 0]]]),
        (attr("k", "int"), (9, 2), [2]),
        (attr("size", "int"), (4, 9), [5]),
    ],
)
def test_a_guess_has_the_type_of_its_argument(argument, shape, values):
    assert [guess[argument.name] for guess in guesses([argument], shape)] == values


@pytest.mark.parametrize("shape", [(0,), (1,), (2, 3, 5, 7), (3, 130, 5)])
def test_slices_and_splits_stay_within_the_shape(shape):
    names = ("begin", "size", "size_splits", "split_dim")
    guess = guesses([constant(name) for name in names], shape)[0]
    assert all(begin + size <= whole for begin, size, whole in zip(guess["begin"], guess["size"], shape, strict=True))
    assert sum(guess["size_splits"]) == shape[guess["split_dim"][0]]


def test_floats_rise_in_the_definitions_order():
    arguments = [attr("low", "float"), attr("axis", "int"), attr("middle", "float"), attr("high", "float")]
    assert guesses(arguments, (4,)) == [{"low": 0.25, "axis": 0, "middle": 0.5, "high": 0.75}]


@pytest.mark.parametrize("argument", [constant("table"), attr("embedding_dim", "int"), attr("axis", "str")])
def test_other_arguments_are_not_guessed(argument):
    assert not has_convention(argument)
