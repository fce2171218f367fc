"""The default SoC of a build that names none, on a machine with a device."""

from contextlib import closing
from dataclasses import replace

from ascbuild.builder.cann.toolkit import find_toolkit, local_toolkit
from ascbuild.errors import UnavailableError
from ascbuild.hosts.base import HostLostError
from ascbuild.pipeline.workspace import Workspace
from ascbuild.socs import find_soc


def with_device_soc(workspace: Workspace) -> Workspace:
    """The host's chip becomes the default SoC. A host that only builds has none, which is no error."""
    # Opening a device takes seconds, which a project that names its SoC need not spend.
    if workspace.settings.for_operator("", workspace.tree.root).soc:
        return workspace
    toolkit = local_toolkit() if workspace.host.is_local else find_toolkit(workspace.host)
    if toolkit is None:
        return workspace
    from ascbuild.backends.npu.device import Device

    try:
        with closing(Device(workspace.host, toolkit)) as device:
            return replace(workspace, device_soc=find_soc(device.soc.name))
    except HostLostError:
        raise
    except UnavailableError:
        return workspace
