"""Emitters: each turns the model into one kind of text."""
