"""The `cpu` backend: the operator's real shape inference, tiling and kernel, on simulated cores."""
