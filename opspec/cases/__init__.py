"""Test cases for a device kernel: inputs and golden outputs in a folder."""
