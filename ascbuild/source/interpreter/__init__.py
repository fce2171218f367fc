"""Runs lowered C++, on one value or on many at once: definitions, and host code and kernels for the numpy backend."""
