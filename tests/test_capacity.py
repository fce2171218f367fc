import os

import pytest

from ascbuild.capacity import default_jobs
from ascbuild.files import write_file

V2 = {"proc/self/cgroup": "0::/pods/ours\n"}
V1 = {"proc/self/cgroup": "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n"}
CPU = "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_"


@pytest.mark.parametrize(
    ("files", "jobs"),
    [
        ({}, 16),
        ({"proc/meminfo": "MemTotal: 99999999 kB\nMemAvailable:    2100000 kB\n"}, 4),
        ({"proc/meminfo": "MemAvailable: 1000 kB\n"}, 1),
        (V2 | {"sys/fs/cgroup/pods/ours/cpu.max": "max 100000\n", "sys/fs/cgroup/pods/ours/memory.max": "max\n"}, 16),
        (V2 | {"sys/fs/cgroup/pods/ours/cpu.max": "250000 100000\n"}, 3),
        (V2 | {"sys/fs/cgroup/pods/ours/cpu.max": "800000 100000", "sys/fs/cgroup/pods/cpu.max": "200000 100000"}, 2),
        (V2 | {"sys/fs/cgroup/memory.max": str(3 << 30)}, 6),
        (V1 | {CPU + "quota_us": "-1\n", CPU + "period_us": "100000\n"}, 16),
        (V1 | {CPU + "quota_us": "500000\n", CPU + "period_us": "100000\n"}, 5),
        (V1 | {"sys/fs/cgroup/memory/docker/abc/memory.limit_in_bytes": str(1 << 30)}, 2),
    ],
)
def test_the_tightest_limit_decides(tmp_path, monkeypatch, files, jobs):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(16)))
    for name, text in files.items():
        write_file(tmp_path / name, text)
    assert default_jobs(tmp_path) == jobs
