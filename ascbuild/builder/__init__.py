"""Operators become a plan of commands, which SCons runs."""
