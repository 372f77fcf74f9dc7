"""Checking a call against the model, and running the op's reference on it."""
