"""Stands in for a device: runs AddCustom on each case in CASES, as a host program would.

Usage: python device.py CASES [--fixed]
"""

import json
import sys
from pathlib import Path

import numpy as np

BLOCK_BYTES = 32  # the device moves data in whole blocks of this size


def add_kernel(x, y, fixed):
    z = np.zeros_like(x)
    per_block = BLOCK_BYTES // x.itemsize
    # The bug: this rounds down, so a last block that is not full is never computed.
    blocks = x.size // per_block
    if fixed:
        blocks = (x.size + per_block - 1) // per_block
    end = blocks * per_block
    z[:end] = x[:end] + y[:end]
    return z


def main(cases, *options):
    for manifest_file in Path(cases).rglob("manifest.json"):
        folder, manifest = manifest_file.parent, json.loads(manifest_file.read_bytes())
        x, y = (np.fromfile(folder / entry["file"], entry["dtype"]) for entry in manifest["inputs"])
        output = folder / manifest["outputs"][0]["device_file"]
        output.parent.mkdir(exist_ok=True)
        add_kernel(x, y, fixed="--fixed" in options).tofile(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
