"""`Project.launch` on the npu backend, through the stand-in toolkit and a real sshd."""

import json

import numpy as np

from ascbuild import Project
from tests.operators.trees import write

KERNEL = """#include "kernel_operator.h"
#include "../shared/count.h"
extern "C" __global__ __aicore__ void scale(GM_ADDR x, half factor) {
    AscendC::GlobalTensor<float> data;
    data.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
    for (int i = 0; i < kCount; ++i) {
        data.SetValue(i, data.GetValue(i) * float(factor));
    }
}
"""


def test_the_arrays_go_to_the_device_and_come_back(tmp_path, standin, sshd):
    (tmp_path / "config").write_text(sshd.block())
    prefix = json.dumps(["env", f"ASCEND_HOME_PATH={standin}", "STANDIN_DEVICES=2"])
    files = {
        "ascbuild.toml": f'[hosts.npu]\naddress = "box"\nprefix = {prefix}\n',
        "kernels/scale.cpp": KERNEL,
        "shared/count.h": "constexpr int kCount = 8;",
    }
    project = Project(write(tmp_path / "a tree", files), remote="npu", ssh_config=tmp_path / "config")
    x = np.arange(8, dtype=np.float32)
    result = project.launch("scale", 1, x, 1.5, device=1)
    assert (result.backend, result.findings) == ("npu", ())
    np.testing.assert_array_equal(x, np.arange(8) * 1.5)
