"""Serves operators to PyTorch. Wheels hold a copy, so it imports only PyTorch and the standard library.

`loading`, `aclnn`, `devices` and `shape_program` run only in a wheel.
"""
