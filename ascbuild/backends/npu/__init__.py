"""Runs the binaries that CANN built, on a device of any host."""
