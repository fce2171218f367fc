"""A real Dask scheduler and workers on loopback, over TLS with a key made for the test."""

import datetime
import json
import os
import signal
import subprocess
import sys
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import dask.config
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.projects import REPOSITORY, environment
from tests.support.sshd import LOOPBACK, wait_until

# Left to itself, Dask listens everywhere, and finds its own address by aiming a socket at a public one.
_ONLY_LOOPBACK = f"""import sys
def check(event, arguments):
    if event in ("socket.bind", "socket.connect") and isinstance(arguments[1], tuple):
        assert arguments[1][0] == {LOOPBACK!r}, arguments
sys.addaudithook(check)
"""
_LISTENING = ["--host", LOOPBACK, "--protocol", "tls", "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]


def tls_variables(folder):
    """Dask's configuration for a new self-signed certificate, which serves every role."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.timezone.utc)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    day = datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
    pem = serialization.Encoding.PEM
    certificate_file, key_file = folder / "certificate.pem", folder / "key.pem"
    certificate_file.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    key_file.write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()))
    files = {"CA_FILE": certificate_file}
    for role in ("SCHEDULER", "WORKER", "CLIENT"):
        files |= {f"{role}__CERT": certificate_file, f"{role}__KEY": key_file}
    return {f"DASK_DISTRIBUTED__COMM__TLS__{name}": str(file) for name, file in files.items()}


def meet(folder, count, place):
    """A call for a worker, which ends only once `count` of its kind have started."""
    Path(folder, f"call-{os.getpid()}").touch()
    wait_until(lambda: len(list(Path(folder).glob("call-*"))) >= count)
    return place.device, place.mirror.parent.name, place.jobs


@cache
def _can_hide_folders():
    probe = ["unshare", "--map-root-user", "--mount", "mount", "-t", "tmpfs", "none", str(REPOSITORY)]
    if refusal := subprocess.run(probe, capture_output=True).returncode:
        warnings.warn("this system has no user namespaces, so workers can see the client's folder", stacklevel=1)
    return not refusal


class DaskCluster:
    """`variables` are what a client needs. To workers, the folder `hidden` is empty."""

    def __init__(self, folder, hidden=None, allowed_failures=3):
        self.folder, self._hidden, self._processes = folder, hidden, []
        (folder / "sitecustomize.py").write_text(_ONLY_LOOPBACK)
        self.variables = tls_variables(folder) | {"PYTHONPATH": f"{folder}:{REPOSITORY}"}
        self._allowed_failures = allowed_failures

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler",
            [sys.executable, "-m", "distributed.cli.dask_scheduler", "--port", "0", "--scheduler-file", file],
            DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES=str(self._allowed_failures),
            DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES="[]",
        )
        try:
            self._wait(self.scheduler, lambda: file.exists() and file.read_text().endswith("}"))
        except BaseException:
            self.__exit__()
            raise
        self.address = json.loads(file.read_text())["address"]
        return self

    def __exit__(self, *exception):
        for process in reversed(self._processes):
            self.kill(process)

    def add_worker(self, name, *options, restarts=False, **variables):
        """Returns its process once it has joined. Its files are below `folder / name`."""
        command = [sys.executable, "-m", "distributed.cli.dask_worker", self.address, "--name", name, "--nthreads", "1"]
        command += ["--nanny" if restarts else "--no-nanny", "--local-directory", self.folder / name, *options]
        if self._hidden and _can_hide_folders():
            hide = 'mount -t tmpfs none "$0" && exec "$@"'
            command = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, self._hidden, *command]
        worker = self._start(name, command, DASK_DISTRIBUTED__WORKER__HTTP__ROUTES="[]", **variables)
        self._wait(worker, lambda: "Registered to" in worker.log.read_text())
        return worker

    def configured_here(self):
        """A context in which this process can be a client."""
        names = {name: name.removeprefix("DASK_").lower().replace("__", ".") for name in self.variables}
        return dask.config.set({names[name]: value for name, value in self.variables.items() if "DASK_" in name})

    def kill_workers(self):
        for worker in self._processes[1:]:
            self.kill(worker)
        log = self.scheduler.log
        wait_until(lambda: log.read_text().count("Remove worker") >= log.read_text().count("Register worker"))

    def _start(self, name, command, **variables):
        # The profiler alone would cost more than the tests do.
        quiet = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False", "DASK_TEMPORARY_DIRECTORY": str(self.folder)}
        log = self.folder / f"{name}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, *_LISTENING],
                cwd=self.folder,
                env=environment(**self.variables | quiet | variables),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        process.log = log
        self._processes.append(process)
        return process

    @staticmethod
    def _wait(process, is_ready):
        wait_until(lambda: is_ready() or process.poll() is not None, seconds=300)
        assert process.poll() is None, process.log.read_text()

    @staticmethod
    def kill(process):
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
