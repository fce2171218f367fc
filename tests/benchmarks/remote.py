"""What --remote costs on loopback, next to the local run and to scp: `python -m tests.benchmarks.remote`.

Each figure is the best of a few turns, and the two sides of a comparison alternate, so that load hits both.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from ascbuild.hosts.ssh.host import SshHost
from ascbuild.progress import Progress
from ascbuild.settings import HostSettings
from tests.support.projects import ascbuild, write_scale
from tests.support.sshd import Sshd, read_on, write_on

TURNS = 5
TENSOR_BYTES = 256 << 20
CASES = 200


def best_times(*actions):
    times = [[] for _ in actions]
    for _ in range(TURNS):
        for action, taken in zip(actions, times, strict=True):
            started = time.perf_counter()
            action()
            taken.append(time.perf_counter() - started)
    return [min(taken) for taken in times]


def compare_commands(command, remote):
    """The local and the remote time, once everything is built and uploaded."""

    def run(*more, may_upload=False):
        done = ascbuild(*command, *more)
        assert done.status == 0, done.err
        assert may_upload or "uploaded" not in done.err

    run(*remote, may_upload=True)
    return best_times(run, lambda: run(*remote))


def compare_transfers(folder, config):
    """Both sides connect, then move the bytes to a file on the host and back."""
    tensor, file = os.urandom(TENSOR_BYTES), folder / "tensor"
    file.write_bytes(tensor)

    def scp():
        subprocess.run(["scp", "-q", "-F", config, file, f"box:{folder}/there"], check=True)
        subprocess.run(["scp", "-q", "-F", config, f"box:{folder}/there", folder / "back"], check=True)

    def ours():
        with SshHost("box", HostSettings(), config, Progress()) as host:
            path = f"{host.scratch()}/tensor"
            write_on(host, path, tensor)
            assert read_on(host, path) == tensor

    return best_times(scp, ours)


def main():
    with tempfile.TemporaryDirectory() as name, Sshd(Path(name, "server")) as server:
        folder = Path(name)
        write_scale(folder / "ops")
        config = server.config(folder)
        place = ("scale", "--root", folder / "ops", "--backend", "cpu")
        remote = ("--remote", "box", "--ssh-config", config)
        local, there = compare_commands(("run", *place, "-i", "x=float32[1000]"), remote)
        print(f"repeat run, no upload: {there:.2f} s against {local:.2f} s locally, {there - local:+.2f} s (aim: 1 s)")
        scp, ours = compare_transfers(folder, config)
        print(f"256 MB there and back: {ours:.2f} s against {scp:.2f} s with scp, {ours / scp:.2f}x (aim: 2x)")
        shapes = [word for size in range(1, CASES + 1) for word in ("--shape", size)]
        local, there = compare_commands(("test", *place, "--dtype", "float32", *shapes), remote)
        print(f"{CASES} small cases: {there:.2f} s against {local:.2f} s locally, {there / local:.2f}x (aim: 1.5x)")
    print(f"{len(os.sched_getaffinity(0))} CPUs, load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
