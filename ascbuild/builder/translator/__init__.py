"""Compiles Ascend C with a C++ compiler: preprocesses it, rewrites what only bisheng reads, and compiles that.

It runs once for each source, so it imports nothing but the standard library, its own modules and `kernel_types`.
"""
