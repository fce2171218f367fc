"""The release. The wheel's metadata is read from here."""

VERSION = "0.1.0"
