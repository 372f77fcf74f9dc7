"""Reads ascendc_config.json, a repository's compile options by op and SoC."""

from typing import Any, NamedTuple

from opspec.companions.json_text import children, extent_of, load_json, wrong_shape
from opspec.companions.source import Extent, Source

_ENTRY = '{"name": "Add", "compute_units": ["ascend910b"], "auto_sync": true}'


class ConfigEntry(NamedTuple):
    position: int
    auto_sync: dict[str, bool | None]  # for each SoC that it lists; None where it states none


class AscendcConfig(NamedTuple):
    source: Source
    entries: dict[str, list[ConfigEntry]]  # by op

    def entry_extents(self) -> list[Extent]:
        return list(children(self.source.text, extent_of(self.source.text).start).values())


def parse_ascendc_config(source: Source) -> AscendcConfig:
    """Raises Malformed."""
    document = load_json(source)
    if type(document) is not list:
        raise wrong_shape(source, (), "a list", f"[{_ENTRY}]")
    entries: dict[str, list[ConfigEntry]] = {}
    for position, entry in enumerate(document):
        if type(entry) is not dict:
            raise wrong_shape(source, (position,), "an object", _ENTRY)
        if type(name := entry.get("name")) is not str:
            raise wrong_shape(source, (position, "name"), "a string", _ENTRY)
        socs = entry.get("compute_units", [])
        if type(socs) is not list or not all(type(soc) is str for soc in socs):
            raise wrong_shape(source, (position, "compute_units"), "a list of SoCs", _ENTRY)
        auto_sync = {soc: _auto_sync(entry.get("auto_sync"), soc) for soc in socs}
        entries.setdefault(name, []).append(ConfigEntry(position, auto_sync))
    return AscendcConfig(source, entries)


def _auto_sync(stated: Any, soc: str) -> bool | None:
    value = stated.get(soc) if type(stated) is dict else stated
    return value if type(value) is bool else None
