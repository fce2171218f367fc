"""`--cluster` when the cluster, or an operator, goes wrong. Nothing here compiles."""

import shutil
import signal
import socket
import subprocess
from functools import partial

import dask.config
import psutil
import pytest
from distributed import Future

from ascbuild import Progress, Project, RequestError, UnavailableError
from ascbuild.cluster.client import connect
from ascbuild.cluster.running import run_tasks
from ascbuild.cluster.tasks import Needs, Task
from tests.support.dask_cluster import DaskCluster, meet, tls_variables
from tests.support.projects import REPOSITORY, ascbuild, command_line, environment, write_scale
from tests.support.sshd import LOOPBACK, wait_until

NUMPY = ("--backend", "numpy", "--shape", "1", "--dtype", "float32")
IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
# Above a golden are the server that forks goldens, the process of its operator, and the worker.
KILLS_ITS_WORKER = "import psutil, threading\npsutil.Process().parents()[2].kill()\nthreading.Event().wait()\n"
KILLS_ITS_PROCESS = """import psutil, threading
print("last words", file=open(f"/proc/{psutil.Process().parents()[1].pid}/fd/2", "a"), flush=True)
psutil.Process().parents()[1].kill()
threading.Event().wait()
"""


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("cluster"), allowed_failures=0) as cluster:
        yield cluster


@pytest.fixture
def cluster(scheduler):
    """With no workers at first."""
    yield scheduler
    scheduler.kill_workers()


def with_goldens(root, **goldens):
    for name, text in goldens.items():
        (write_scale(root, name) / "tests/assets/golden.py").write_text(text)
    return root


def run_tests(cluster, root, **variables):
    done = ascbuild(
        "test", *NUMPY, "--root", root, "--cluster", cluster.address, "--json", **cluster.variables | variables
    )
    return done.status, {result["op"]: (result["status"], result["message"]) for result in done.json["results"]}


@pytest.mark.long
def test_an_operator_that_kills_its_worker_or_its_process_is_a_result(cluster, tmp_path):
    cluster.add_worker("revived", "--nthreads", "3", restarts=True)
    with_goldens(tmp_path, deadly=KILLS_ITS_WORKER, crashing=KILLS_ITS_PROCESS)
    Project(tmp_path).new("innocent", kind="simt")
    status, results = run_tests(cluster, tmp_path, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="300s")
    assert (status, results["innocent"]) == (1, ("passed", ""))
    assert results["deadly"][0] == results["crashing"][0] == "error"
    assert "its worker died each time" in results["deadly"][1]
    assert "ended early (Killed)" in results["crashing"][1]
    assert "last words" in results["crashing"][1]


def test_a_result_that_dies_with_its_worker_is_made_again(cluster, tmp_path, monkeypatch):
    first, fetch = cluster.add_worker("first"), Future.result

    def too_late(future):
        if first.poll() is None:
            cluster.kill_workers()
            cluster.add_worker("second")
        return fetch(future)

    monkeypatch.setattr(Future, "result", too_late)
    task = Task("", partial(meet, str(tmp_path), 1), pack=lambda packer: packer.pack([__file__]))
    patient = dask.config.set({"distributed.comm.timeouts.connect": "300s"})
    with patient, cluster.configured_here(), connect(cluster.address, tmp_path, Progress()) as connected:
        assert run_tasks(connected, "losing", [task]) == [(None, "0", 1)]
    assert len(list(tmp_path.glob("call-*"))) == 2


def test_ctrl_c_cancels_the_work_and_leaves_the_worker(cluster, tmp_path):
    worker, mark = cluster.add_worker("patient"), tmp_path / "started"
    with_goldens(tmp_path, endless=f"import threading\nopen({str(mark)!r}, 'w')\nthreading.Event().wait()\n")
    command = command_line("test", *NUMPY, "--root", tmp_path, "--cluster", cluster.address)
    with subprocess.Popen(command, env=environment(**cluster.variables), stderr=subprocess.PIPE, text=True) as client:
        wait_until(lambda: mark.exists() or client.poll() is not None)
        assert psutil.Process(worker.pid).children()
        client.send_signal(signal.SIGINT)
        assert "Traceback" not in client.communicate()[1]
    assert client.returncode == 128 + signal.SIGINT
    wait_until(lambda: not psutil.Process(worker.pid).children())
    assert worker.poll() is None


def test_calls_at_once_get_their_own_npu_and_folder_and_never_wait_for_ever(cluster, tmp_path):
    cluster.add_worker("devices", "--nthreads", "4", "--resources", "NPU=2")
    with cluster.configured_here(), connect(cluster.address, tmp_path, Progress()) as connected:
        places = run_tasks(connected, "meeting", [Task("", partial(meet, str(tmp_path), 2), Needs(npu=True))] * 3)
        devices, folders, jobs = map(set, zip(*places, strict=True))
        assert (devices, len(folders), jobs) == ({0, 1}, 2, {2})
        cluster.kill_workers()
        with dask.config.set({"distributed.comm.timeouts.connect": "1ms"}):
            (starved,) = run_tasks(connected, "waiting", [Task("", repr)])
    assert isinstance(starved, UnavailableError)
    assert "every worker that could take it has gone" in str(starved)


def test_workers_must_exist_and_have_this_ascbuild(cluster, tmp_path):
    project, other = Project(with_goldens(tmp_path / "ops", scale="")), tmp_path / "other"
    for folder in ("ascbuild", "toolchains"):
        shutil.copytree(REPOSITORY / folder, other / folder)
    with (other / "toolchains/socs.toml").open("a") as table:
        table.write("# edited\n")

    def refused(pattern):
        with cluster.configured_here(), pytest.raises(UnavailableError, match=pattern):
            project.compile(cluster=cluster.address)

    refused("has no workers; start some")
    (other / "ascbuild").rename(other / "aside")
    (other / "ascbuild.py").write_text("raise ModuleNotFoundError(\"No module named 'ascbuild'\")")
    cluster.add_worker("other", PYTHONPATH=f"{cluster.folder}:{other}")
    refused(r"worker tls://\S+ cannot run ascbuild \(No module named 'ascbuild'\).*Install the same")
    (other / "ascbuild.py").unlink()
    (other / "aside").rename(other / "ascbuild")
    refused(r"worker tls://\S+ has ascbuild \S+ \(\w+\), and this machine has")


def test_a_client_needs_a_certificate_that_the_cluster_accepts(cluster, tmp_path):
    place = ["--root", with_goldens(tmp_path, scale=""), "--cluster", cluster.address]
    for variables in ({}, tls_variables(tmp_path)):
        done = ascbuild("compile", *place, **variables | IMPATIENT)
        assert done.status == 3
        assert "cannot connect to a Dask scheduler" in done.err


def test_an_unreachable_scheduler_and_a_missing_dask_are_explained(tmp_path):
    with socket.socket() as unanswered:
        unanswered.bind((LOOPBACK, 0))
        address = f"tcp://{LOOPBACK}:{unanswered.getsockname()[1]}"
        command = ["test", "--root", with_goldens(tmp_path, scale=""), "--cluster", address, "--json"]
        done = ascbuild(*command, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="100ms")
        assert done.status == 3
        assert done.json["error"].startswith(f"cannot connect to a Dask scheduler at {address}")

        (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['distributed'] = None")
        done = ascbuild(*command, PYTHONPATH=f"{tmp_path}:{REPOSITORY}")
        assert done.status == 3
        assert "pip install 'ascbuild[cluster]'" in done.json["error"]


@pytest.mark.parametrize("address", ["", " ", "tcp://", "tcp://name", "name:port", "smoke://name:1", ":8786"])
def test_what_is_no_address_is_refused(address, tmp_path):
    with pytest.raises(RequestError, match="like tcp://HOST:8786"):
        Project(with_goldens(tmp_path, scale="")).compile(cluster=address)


def test_options_that_do_not_go_with_a_cluster_are_refused(cluster, tmp_path):
    root = with_goldens(tmp_path, scale="")
    with pytest.raises(RequestError, match="drop --cluster"):
        Project(root).compile(cluster=cluster.address, dry_run=True)
    with pytest.raises(RequestError, match="drop --device"):
        Project(root).test(cluster=cluster.address, device=1)
    assert ascbuild("test", "--root", root, "--cluster", cluster.address, "--dry-run").status == 2


def test_results_so_far_outlive_the_scheduler(tmp_path):
    with DaskCluster(tmp_path) as cluster, cluster.configured_here():
        cluster.add_worker("orphaned", "--nthreads", "2")
        progress = Progress()
        progress.advance = lambda _: cluster.kill(cluster.scheduler)
        tasks = [Task("ends", partial(meet, str(tmp_path), 1)), Task("never does", partial(meet, str(tmp_path), 3))]
        with connect(cluster.address, tmp_path, progress) as connected:
            ended, lost = run_tasks(connected, "losing", tasks)
    assert ended[::2] == (None, 1)
    assert isinstance(lost, UnavailableError)
    assert "went away" in str(lost)
