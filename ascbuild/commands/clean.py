"""`clean`."""

from ascbuild import signals
from ascbuild.builder import folder
from ascbuild.errors import RequestError, os_errors_explained
from ascbuild.hosts.runner import store
from ascbuild.pipeline.session import Session


@os_errors_explained()
@signals.heeded()
def clean_build(session: Session) -> bool:
    return folder.remove(session.build_dir, session.progress)


def clean_uploads(session: Session) -> tuple[str, int]:
    if session.remote is None:
        raise RequestError("there is no remote host to clean; name one with --remote HOST")
    with session.host() as host:
        cleaned = host.call(store.clean)
    return cleaned.folder, cleaned.size
