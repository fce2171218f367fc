import pytest

from ascbuild.errors import RequestError
from ascbuild.settings import ProjectSettings


def test_the_nearest_setting_wins(tmp_path):
    (tmp_path / "op/include").mkdir(parents=True)
    text = '# 设置\r\nsoc = "ascend950"\r\ntimeout = 5\r\n[operators.op]\r\ntimeout = 6\r\nshapes = [[1]]\r\n'
    (tmp_path / "ascbuild.toml").write_bytes(text.encode("utf-8-sig"))
    (tmp_path / "op/ascbuild.toml").write_text('shapes = [[2, 3]]\ninclude_dirs = ["include"]\n')
    settings = ProjectSettings(tmp_path).for_operator("op", tmp_path / "op")
    assert (settings.soc, settings.timeout, settings.shapes) == ("ascend950", 6, ((2, 3),))
    assert settings.include_dirs == (str(tmp_path / "op/include"),)
    assert ProjectSettings(tmp_path).for_operator("other", tmp_path / "other").timeout == 5


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("shape = [[1]]", "unknown key 'shape'. Did you mean shapes"),
        ("[operators.op]\ntimout = 1", "Did you mean operators.op.timeout"),
        ("shapes = [1, 2]", "`shapes[0]`"),
        ("timeout = -1", "`timeout`"),
        ('soc = "Ascend910B"', "first-generation"),
        ('include_dirs = ["nowhere"]', "does not exist"),
        ("operators = 3", "[operators.NAME]"),
        ("soc = ascend950", "line 1"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, words):
    (tmp_path / "ascbuild.toml").write_text(text)
    with pytest.raises(RequestError, match=r"ascbuild\.toml") as raised:
        ProjectSettings(tmp_path)
    assert words in str(raised.value)
