"""Limits that more than one reader enforces. All are listed in docs/limits.md."""

MAX_FILE_BYTES = 16 * 2**20
MAX_NESTING = 64
MAX_ROWS = 20_000
MAX_TENSORS = 512
# Rows times tensors on one SoC: each limit alone still allows a table of gigabytes.
MAX_CELLS = 500_000
