"""C++ in, plain data out. libclang is imported only when the cache cannot answer."""

from ascbuild.source.facts import Dag, Message, Preprocessed, Recording, Recordings, TilingStructs
from ascbuild.source.reader import Reader
from ascbuild.source.scan import Scan

__all__ = ["Dag", "Message", "Preprocessed", "Reader", "Recording", "Recordings", "Scan", "TilingStructs"]
