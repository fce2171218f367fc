import pytest

from ascbuild.socs import families, find_soc


@pytest.mark.parametrize(
    ("name", "family", "chip", "vector_cores"),
    [
        ("ascend910b", "ascend910b", "Ascend910B1", 48),
        ("ASCEND910B4", "ascend910b", "Ascend910B4", 40),
        ("Ascend950", "ascend950", "Ascend950PR_9599", 72),
        ("ascend910_9362", "ascend910_93", "Ascend910_9362", 40),
    ],
)
def test_short_and_full_names_in_any_case(name, family, chip, vector_cores):
    soc = find_soc(name)
    assert (soc.name, soc.chip, soc.vector_cores) == (family, chip, vector_cores)


def test_families_run_from_newest_to_oldest():
    assert [soc.name for soc in families()] == ["ascend950", "ascend910_93", "ascend910b", "ascend310b", "ascend310p"]
