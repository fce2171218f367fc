"""Code that runs on a host. It is sent there as text and imported from memory, under another package name.

So it needs Python 3.7, the standard library and relative imports only, and has no `__file__`.
"""
