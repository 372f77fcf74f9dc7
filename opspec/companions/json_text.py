"""JSON values, and on demand where each one stands in the text."""

import json
import re
from typing import Any

from opspec.companions.source import Extent, Malformed, Source

Key = str | int

_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_decode_at = json.JSONDecoder().raw_decode


def load_json(source: Source) -> Any:
    try:
        return json.loads(source.text)
    except json.JSONDecodeError as error:
        reason = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        raise source.malformed(
            Extent(error.pos, error.pos + 1),
            f"this is not valid JSON: {reason}",
            "look for a missing or extra comma, quote or bracket here; JSON has no comments",
        ) from None
    except (RecursionError, ValueError):
        raise source.malformed(
            Extent(0, 1),
            "this JSON nests too deeply, or holds a number that is too long to read",
            "restore the file from version control",
        ) from None


def children(text: str, start: int) -> dict[Key, Extent]:
    """The values of the object or array that opens at `start`, in valid JSON."""
    found: dict[Key, Extent] = {}
    position = _skip(text, start + 1)
    while text[position] not in "]}":
        key: Key = len(found)
        if text[start] == "{":
            key, position = _decode_at(text, position)
            position = _skip(text, position)
        found[key] = Extent(position, _decode_at(text, position)[1])
        position = _skip(text, found[key].end)
    return found


def extent_of(text: str, *keys: Key) -> Extent:
    """The value that `keys` lead to, or the last one on the way that exists."""
    extent = Extent(_skip(text, 0), len(text))
    for key in keys:
        inside = children(text, extent.start) if text[extent.start] in "[{" else {}
        if key not in inside:
            break
        extent = inside[key]
    return extent


def wrong_shape(source: Source, keys: tuple[Key, ...], expected: str, example: str) -> Malformed:
    """The fault of valid JSON that lacks a value, or has one of another kind."""
    place = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    subject = f"`{place.removeprefix('.')}`" if keys else "the whole file"
    extent = extent_of(source.text, *keys)
    is_missing = bool(keys) and extent == extent_of(source.text, *keys[:-1])
    message = f"{subject} must be {expected}{', and is missing' if is_missing else ''}"
    return source.malformed(extent, message, f"write it like {example}")


def _skip(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position
