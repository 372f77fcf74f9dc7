"""Judging a device's outputs by the vendor's accuracy standards. See docs/compare.md."""
