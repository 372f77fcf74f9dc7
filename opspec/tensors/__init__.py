"""Tensors in NumPy and in files."""
