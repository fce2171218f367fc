import pytest

from ascbuild import Project
from ascbuild.errors import RequestError
from ascbuild.settings import HostSettings, ProjectSettings, Settings, _hints
from tests.support.projects import ascbuild, write_scale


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
        ("soc = ascend950", 'line 1, column 7)\n  soc = ascend950\nText needs "quotes"'),
        ("soc = \u201cascend950\u201d", "left double quotation mark; type the plain ASCII one"),
        ("shapes = [[4\uff0c1000]]", "fullwidth comma"),
        ("timeout =\u00a05", "no-break space"),
        ('timeout = "60"', "`timeout`: Expected `float`, got `str`. Write it like timeout = 60"),
        (
            '[operators.op]\nflags = "-DX"',
            '`operators.op.flags`: Expected `array`, got `str`. Write it like flags = ["',
        ),
        ('SOC = "ascend950"', "Did you mean soc?"),
        ("attributes = {}", "Did you mean attrs?"),
        ("[operator.op]", "Did you mean operators?"),
        ('backend = "cpu"', "an option of the commands: give --backend"),
        ('[hosts.lab]\nsoc = "ascend950"', "'hosts.lab.soc'. Move it above the first [table]"),
        ('[hosts.lab]\nadress = "x"', "Did you mean hosts.lab.address?"),
        ('prefix = "env"', "Move it under [hosts.NAME]"),
        ("[operators.op]\nzzz = 1", "unknown key 'operators.op.zzz'. Choose from: soc, "),
        pytest.param("shapes = " + "[" * 100_000, "nested too deep", id="deep"),
        pytest.param("#" * (16 << 20) + "\n", "over the limit of 16 MiB", id="large"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, text, words):
    (tmp_path / "ascbuild.toml").write_text(text, encoding="utf-8")
    with pytest.raises(RequestError, match=r"ascbuild\.toml") as raised:
        ProjectSettings(tmp_path)
    assert words in str(raised.value)


def test_every_key_has_an_example_that_is_accepted(tmp_path):
    def lines(kind):
        return [f"{key} = {_hints()['examples'][key]}" for key in kind.__struct_fields__]

    (tmp_path / "common/inc").mkdir(parents=True)
    (tmp_path / "common/util.cpp").touch()
    (tmp_path / "ascbuild.toml").write_text("\n".join([*lines(Settings), "[hosts.lab]", *lines(HostSettings)]))
    assert ProjectSettings(tmp_path).hosts["lab"].prefix == ("docker", "exec", "-i", "cann")


def test_an_operators_own_file_cannot_name_hosts(tmp_path):
    (tmp_path / "ascbuild.toml").write_text("[hosts.lab]")
    with pytest.raises(RequestError, match=r"belong in the ascbuild\.toml at the root"):
        ProjectSettings(tmp_path / "above").for_operator("op", tmp_path)


def test_a_table_for_no_operator_is_refused(tmp_path):
    write_scale(tmp_path)
    write_scale(tmp_path, "shift")
    (tmp_path / "ascbuild.toml").write_text("[operators.Scale]\n[operators.shift]\n")
    message = "[operators.Scale] has no effect: unknown operator 'Scale'. Did you mean scale?"
    (problem,) = Project(tmp_path).list().problems
    assert (problem.path.name, problem.message.startswith(message)) == ("ascbuild.toml", True)
    for command in ("show", "test", "compile"):
        done = ascbuild(command, "scale", cwd=tmp_path)
        assert done.status == 2 and done.err.splitlines()[-1].startswith(f"error: ascbuild.toml: {message}")


def test_a_mistyped_attribute_or_input_names_the_file(tmp_path):
    settings = write_scale(tmp_path) / "ascbuild.toml"
    settings.write_text("attrs = { facter = 2 }")
    (result,) = Project(tmp_path).test(backend="numpy").results
    assert result.message == "ascbuild.toml, for scale: unknown attribute 'facter'. Did you mean factor?"
    settings.write_text("inputs = { X = [1] }")
    with pytest.raises(RequestError, match=r"ascbuild\.toml, for scale: unknown input 'X'\. Did you mean x\?"):
        Project(tmp_path).test(backend="numpy")
