"""A SoC's config keys: the six flags, the keys that the vendor adds by itself, and the rest."""

from collections.abc import Mapping
from typing import NamedTuple

from opspec.model import Op, Target, snake_case


class Flag(NamedTuple):
    name: str  # in a spec
    key: str  # in a table
    setter: str  # in C++
    default: bool


FLAGS = (
    Flag("dynamic_compile_static", "dynamicCompileStatic.flag", "DynamicCompileStaticFlag", True),
    Flag("dynamic_format", "dynamicFormat.flag", "DynamicFormatFlag", True),
    Flag("dynamic_rank", "dynamicRankSupport.flag", "DynamicRankSupportFlag", True),
    Flag("dynamic_shape", "dynamicShapeSupport.flag", "DynamicShapeSupportFlag", True),
    Flag("need_check_support", "needCheckSupport.flag", "NeedCheckSupportFlag", False),
    Flag("precision_reduce", "precision_reduce.flag", "PrecisionReduceFlag", True),
)
DEFAULT_FLAGS: Mapping[str, str] = {flag.key: str(flag.default).lower() for flag in FLAGS}


def in_force(op_name: str, stated: Mapping[str, str], fallback: bool) -> dict[str, str]:
    """The flags, then the other stated keys sorted, then the automatic ones."""
    settings = {key: stated[key] for key in DEFAULT_FLAGS if key in stated}
    settings.update(sorted(stated.items()))
    for key, value in _automatic(op_name, stated, fallback).items():
        settings.setdefault(key, value)
    return settings


def stated_extras(op: Op, target: Target) -> dict[str, str]:
    """The keys beyond the flags that a source must state to give this target's settings."""
    automatic = _automatic(op.name, target.settings, op.fallback)
    return {
        key: value
        for key, value in sorted(target.settings.items())
        if key not in DEFAULT_FLAGS and automatic.get(key) != value
    }


def _automatic(op_name: str, stated: Mapping[str, str], fallback: bool) -> dict[str, str]:
    keys = {"aclnnSupport.value": "support_aclnn"} if fallback else {}
    keys["prebuildPattern.value"] = "Opaque"
    # Likely a slip in the vendor's generator, but its tables show it.
    if "jitCompile.flag" not in stated:
        keys["coreType.value"] = "AiCore"
    keys["opFile.value"] = keys["opInterface.value"] = snake_case(op_name)
    return keys
