"""A call for each golden.py that cannot take the default one, and has no case file to give another.

No definition states an op's shapes, or a required attribute's value. These were read from each
golden.py, as its user would, and show that nothing else stands between the file and its cases.
"""

from typing import Any

_IMAGES = (4, 4, 4, 4)
_TABLE = {"table": (2, 384), "em_x": (2, 3), "em": (2, 3, 4)}
_TABLE_INFO = {"table_info": [-1, 0, 1, 1, 1, 0]}

CALLS: dict[str, dict[str, Any]] = {
    "BatchToSpace": {"shape": _IMAGES, "values": {"crops": [0] * 4}, "attrs": {"block_size": 2}},
    "ClippedSwigluGrad": {"shape": {"grad_y": (4, 4)}},
    "DepthToSpace": {"shape": _IMAGES, "attrs": {"block_size": 2}},
    "DropOutV3": {"values": {"offset": [0, 0]}},
    "FusedMulApplyKerasMomentum": {"values": {"lr": 0.1, "momentum": 0.9, "x2": 1}},
    "GemmV3": {"shape": {"b": (8, 4)}},
    "LinearIndexV2": {"values": {"stride": 1}},
    "PadV3GradReplication": {"values": {"paddings": [1] * 4}},
    "RadixSort": {"shape": (32,)},
    "Scatter": {
        "shape": {"var": (2, 2, 8, 4), "indices": (2,), "updates": (2, 2, 1, 4)},
        "attrs": {"axis": 2},
    },
    "ScatterMaxWithArgmax": {"shape": {"indices": (4,)}},
    "SpaceToBatch": {"shape": _IMAGES, "values": {"paddings": [0] * 4}, "attrs": {"block_size": 2}},
    "SpaceToDepth": {"shape": _IMAGES, "attrs": {"block_size": 2}},
    "SparseApplyFtrl": {
        "values": {"indices": [0, 1, 2, 3], "lr": 0.1, "l1": 0, "l2": 0, "lr_power": -1}
    },
    "SquareSumV1": {"attrs": {"axis": [1]}},
    "TabulateFusion": {"shape": _TABLE, "values": _TABLE_INFO, "attrs": {"last_layer_size": 8}},
    "TabulateFusionGrad": {
        "shape": _TABLE | {"dy": (2, 4, 8), "descriptor": (2, 4, 8)},
        "values": _TABLE_INFO,
    },
    "TransposeBatchMatMul": {"shape": (2, 4, 4)},
}
