"""Runs an operator's own C++ with no compiler: an interpreter in which a value may be an array of many."""
