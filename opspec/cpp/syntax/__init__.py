"""Parsing with tree-sitter, into a small tree that is quick to evaluate."""
