"""A package that has been verified and lies unpacked on this machine."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ascbuild.errors import RequestError, UnavailableError
from ascbuild.hosts.runner import packages
from ascbuild.hosts.runner.calls import REQUEST, Failure
from ascbuild.operators import Tree, model
from ascbuild.operators.model import Target, Variant
from ascbuild.packaging.checks import check_tree
from ascbuild.packaging.manifest import Kernel, Manifest, Operator, signature, variant_types
from ascbuild.packaging.wheel import is_wheel, unpack_wheel


@dataclass(frozen=True)
class Package:
    source: Path
    """As the user gave it."""
    folder: Path
    manifest: Manifest

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(operator.name for operator in self.manifest.operators))

    def socs(self, name: str) -> list[str]:
        return [operator.soc for operator in self.manifest.operators if operator.name == name]

    def find_in(self, tree: Tree) -> list[model.Operator]:
        """The sources of every operator that it holds."""
        try:
            return tree.select(self.names)
        except RequestError as error:
            raise RequestError(
                f"{self.source} is run with the definitions and cases under --root, and there: {error}"
            ) from None

    def lacks_operator(self, name: str, soc: str) -> str | None:
        if name not in self.names:
            return f"{self.source} does not hold {name}, only {', '.join(self.names)}"
        if soc not in self.socs(name):
            return f"{self.source} holds {name} for {', '.join(self.socs(name))}, not for {soc}"
        return None

    def operator(self, target: Target) -> Operator:
        """The shipped build of this target, which the caller knows to be there."""
        wanted = (target.operator.name, target.soc)
        shipped = next(one for one in self.manifest.operators if (one.name, one.soc) == wanted)
        built, defined = shipped.type + shipped.signature, target.operator.type + signature(target)
        if built != defined:
            raise RequestError(
                f"{self.source} holds {built}, and the tree defines {defined}; "
                "point --root at the sources that it was made from, or package again"
            )
        return shipped

    def kernels(self, target: Target, variant: Variant) -> list[Kernel]:
        return [kernel for kernel in self.operator(target).kernels if kernel.types == variant_types(variant)]

    def lacks(self, target: Target, what: str) -> str:
        held = ", ".join(dict.fromkeys(kernel.variant for kernel in self.operator(target).kernels))
        return f"{self.source} has no {what} kernel of {target.operator.name} for {target.soc}, only {held}"


@contextmanager
def open_package(source: Path, scratch: Path | None = None) -> Iterator[Package]:
    """A `.tar.gz`, `.run` or `.whl`, unpacked below `scratch` while the block lasts, or an installed folder."""
    if not (source.is_file() or source.is_dir()):
        raise RequestError(f"there is no package at {source}; make one with `ascbuild package`")
    with tempfile.TemporaryDirectory(prefix="package-", dir=scratch) as temporary:
        folder = source.absolute() if source.is_dir() else Path(temporary)
        try:
            with packages.refusing(str(source)):
                manifest = verify(source, folder)
        except Failure as failure:
            raise (RequestError if failure.status == REQUEST else UnavailableError)(str(failure)) from None
        except OSError as error:
            if error.filename and Path(error.filename).is_relative_to(source):
                raise RequestError(f"cannot read {error.filename}: {error.strerror}") from None
            remedy = f"free some space there, or set {'--build-dir' if scratch else 'TMPDIR'}"
            raise UnavailableError(f"cannot unpack {source} in {folder.parent}: {error.strerror}; {remedy}") from None
        yield Package(source, folder, manifest)


def verify(source: Path, folder: Path) -> Manifest:
    """Unpacks a file into the empty `folder`. Raises the runner's Refusal and Failure."""
    if source.is_dir():
        document = packages.check_folder(source)
    elif is_wheel(source):
        document = unpack_wheel(source, folder)
    else:
        document = packages.read_manifest(source)
        packages.unpack(source, document, folder)
    try:
        manifest = msgspec.convert(document, Manifest)
    except msgspec.ValidationError as error:
        raise packages.Refusal(f"its {packages.MANIFEST} is malformed ({error})") from None
    check_tree(folder, manifest)
    return manifest
