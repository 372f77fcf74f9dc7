"""A small C++ interpreter. It knows nothing of operator definitions."""
