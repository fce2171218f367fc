"""Letting CMake evaluate a project, with our package in place of the toolkit's."""
