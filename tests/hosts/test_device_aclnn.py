"""A program that calls aclnn on the npu backend, through the stand-in toolkit: here, and over a real sshd."""

import json

import pytest

from tests.support.projects import OPS, ascbuild, write_scale

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """The example of ops/threshold, turned to an operator that doubles."""
    root = tmp_path_factory.mktemp("设备 aclnn")
    (write_scale(root) / "examples").mkdir()
    text = (OPS / "threshold/examples/test_aclnn_threshold.cpp").read_text()
    text = text.replace("(x[i] > threshold ? 1.0f : 0.0f)", "x[i] * threshold").replace("Threshold", "Scale")
    (root / "scale/examples/call.cpp").write_text(text.replace("aclnn_threshold", "aclnnop/aclnn_scale"))
    return root


@pytest.mark.parametrize("is_remote", [False, True])
def test_the_operator_is_packaged_installed_privately_and_called(root, build_dir, standin, sshd, tmp_path, is_remote):
    log, home = tmp_path / "launches", tmp_path / "data"
    variables = {"ASCEND_HOME_PATH": standin, "STANDIN_ACLNN_LOG": log, "XDG_DATA_HOME": home}
    words = ["run", "scale/examples/call.cpp", "--build-dir", build_dir, "--json"]
    if is_remote:
        (tmp_path / "config").write_text(sshd.block())
        prefix = json.dumps(["env", *(f"{name}={value}" for name, value in variables.items())])
        (root / "ascbuild.toml").write_text(f'[hosts.npu]\naddress = "box"\nprefix = {prefix}\n')
        words += ["--remote", "npu", "--ssh-config", tmp_path / "config"]
        variables = {"ASCEND_HOME_PATH": "/nonexistent"}
    done = ascbuild(*words, cwd=root, **variables)
    assert (done.status, done.json.get("backend")) == (0, "npu"), done.out + done.err
    assert done.json["output"] == "passed: 4773 of 4773 elements are right\n"
    assert ([json.loads(line)["type"] for line in log.read_text().splitlines()], home.exists()) == (["Scale"], False)
