"""Machines that run things for us, local or over SSH, behind the interface in `base`."""
