"""Operators as PyTorch's. `interfaces` and `gradients` do not import PyTorch, so a wheel can be made without it."""
