"""Judging a program as its folder does: make the data, run it, and check the result."""
