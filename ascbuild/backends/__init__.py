"""Backends prepare an operator once, then run many calls of it."""
